"""The distributions of order statistics, from the cdf of one draw."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cmp_to_key
from itertools import accumulate, pairwise
from typing import Any

from probkit.budget import spend
from probkit.distributions.categorical import weighted
from probkit.distributions.continuous import derived
from probkit.distributions.countable import Countable
from probkit.distributions.density import Density
from probkit.distributions.families.binomial import Binomial
from probkit.distributions.finite import Finite, Weights, exactly_ordered
from probkit.distributions.parameters import COUNT
from probkit.distributions.protocol import Distribution
from probkit.engine.graph import Apply, Node, Source
from probkit.engine.operations import Item
from probkit.engine.samples.statistics import Rank, Statistic
from probkit.errors import UnsupportedError
from probkit.numbers.arithmetic import expression, power, settled, total
from probkit.numbers.comparison import sign
from probkit.numbers.conversion import Number, is_number
from probkit.numbers.lazy import sympy
from probkit.numbers.notation import show

_NEARER = "use a rank that is nearer an end"


def _unknown_law(what: str) -> UnsupportedError:
    return UnsupportedError(f"there is no formula for {what}: give the sample's size as a number")


def at_most(chance: Any, size: Any, rank: Rank) -> Any:
    """P(the order statistic <= x), if one draw is at most x with this chance."""
    if chance in (0, 1):
        return chance
    place = rank.among(size)
    if isinstance(size, int) and isinstance(place, int) and isinstance(chance, Fraction):
        return 1 - Binomial(size, chance).cdf(place - 1)
    below, above = expression(place), expression(size + 1 - place)
    if not below.is_Integer and not above.is_Integer:
        raise _unknown_law("a symbolic rank among draws that can tie")

    def fewer_than(count: sympy.Expr, p: Any) -> Any:
        spend(3000 * int(count) + 400 * int(count) ** 2, "this order statistic", _NEARER)
        ways = (sympy.ff(size, c) / sympy.factorial(c) for c in range(count))
        return total(w * power(p, c) * power(1 - p, size - c) for c, w in enumerate(ways))

    if above.is_Integer and not (below.is_Integer and below < above):
        return fewer_than(above, 1 - chance)
    return 1 - fewer_than(below, chance)


def _is_table(law: Finite[Any, Any]) -> bool:
    return law.table_cost() is not None and all(map(is_number, law.support))


def _table(law: Finite[Any, Any]) -> tuple[list[Any], list[Any]]:
    """The outcomes in order, and the cdf before the first and at each."""
    items = sorted(law.items(), key=lambda item: exactly_ordered(item[0]))
    masses = [mass for _, mass in items[:-1]]
    return [x for x, _ in items], [0, *map(settled, accumulate(masses)), 1]


def _tabulated(outcomes: Sequence[Any], masses: list[Number]) -> Distribution[Any, Any]:
    return weighted(*Weights.of(outcomes, masses))


def one_rank(law: Distribution[Any, Any], size: Any, rank: Rank) -> Distribution[Any, Any]:
    if isinstance(law, Density):
        return law.order_statistic(rank.among(size), size)
    if isinstance(law, Countable):
        return CountableRank(law, size, rank)
    if not isinstance(law, Finite) or not _is_table(law):
        raise _unknown_law(f"the order statistics of {law!r}")
    outcomes, areas = _table(law)
    spend(300 * len(areas), "this order statistic", "use fewer outcomes")
    areas = [at_most(area, size, rank) for area in areas]
    return _tabulated(outcomes, [b - a for a, b in pairwise(areas)])


def joint_ranks(
    law: Distribution[Any, Any], size: Any, ranks: Sequence[Rank]
) -> dict[Statistic, Node]:
    """With a symbolic size, the sample is taken to be so large that no two of them coincide."""
    by_place = {rank.among(size): rank for rank in ranks}
    places = sorted(by_place, key=cmp_to_key(lambda a, b: _order(by_place[a], by_place[b], size)))
    if len(places) == 1:
        nodes: Sequence[Node] = [Source(one_rank(law, size, ranks[0]))]
    else:
        if isinstance(law, Density):
            source = Source(_joint_density(law, size, places))
        elif isinstance(law, Finite) and _is_table(law) and places == [1, size]:
            source = Source(_both_ends(law, size))
        else:
            raise _unknown_law(f"several order statistics of {law!r}")
        nodes = [Apply(Item(i), [source]) for i in range(len(places))]
    return {rank: nodes[places.index(rank.among(size))] for rank in ranks}


def _order(first: Rank, second: Rank, size: Any) -> int:
    if (found := sign(first.among(size) - second.among(size))) is not None:
        return found
    if not isinstance(first.place, int) or not isinstance(second.place, int):
        raise UnsupportedError(
            f"which of the ranks {show(first.among(size))} and {show(second.among(size))} is the "
            "lower depends on their symbols: give them values"
        )
    return first.from_top - second.from_top


def _joint_density(law: Density, size: Any, places: Sequence[Any]) -> Distribution[Any, Any]:
    """n! Π f(x) × Π mass^count/count!, over the gaps between the points and the draws in each."""
    points, (low, high) = [law.point(f"x{i}") for i in range(len(places))], law.bounds
    counts = [expression(b - a - 1) for a, b in pairwise([0, *places, size + 1])]
    spend(sum(20 * int(n) for n in counts if n.is_Integer), "these order statistics", _NEARER)
    gaps = [settled(b - a) for a, b in pairwise([0, *map(law._area, points), 1])]
    ways = settled(sympy.factorial(size) / sympy.Mul(*map(sympy.factorial, counts)))
    density = sympy.Mul(ways, *map(law.formula, points), *map(power, gaps, counts))
    conditions = [*law.conditions(), *[c for count in counts for c in COUNT.conditions(count)]]
    return derived(density, points, [(start, high) for start in (low, *points[:-1])], conditions)


def _both_ends(law: Finite[Any, Any], size: Any) -> Distribution[Any, Any]:
    """The least and the largest, from the probability that all the draws lie in an interval."""
    outcomes, areas = _table(law)
    spend(3000 * len(outcomes) ** 2, "the least and the largest together", "use fewer outcomes")

    def within(i: int, j: int) -> Number:
        return power(settled(areas[j + 1] - areas[i]), size) if i <= j else Fraction(0)

    pairs = [(i, j) for j in range(len(outcomes)) for i in range(j + 1)]
    masses = [
        within(i, j) - within(i + 1, j) - within(i, j - 1) + within(i + 1, j - 1) for i, j in pairs
    ]
    return _tabulated([(outcomes[i], outcomes[j]) for i, j in pairs], masses)


class CountableRank(Countable):
    """One order statistic of draws that take endlessly many whole values."""

    law: Countable
    size: Any
    rank: Rank
    has_closed_cdf = True

    def __init__(self, law: Countable, size: Any, rank: Rank) -> None:
        self._keep(law=law, size=size, rank=rank)

    @property
    def least(self) -> Any:
        return self.law.least

    @property
    def most(self) -> Any:
        return self.law.most

    @property
    def free_symbols(self) -> set[sympy.Symbol]:
        return self.law.free_symbols.union(
            *[expression(n).free_symbols for n in (self.size, self.rank.place)]
        )

    def conditions(self) -> list[sympy.Basic]:
        return self.law.conditions()

    def point(self, name: str = "k") -> Any:
        return self.law.point(name)

    def region(self, x: Any) -> sympy.Basic:
        return self.law.region(x)

    def formula(self, x: Any) -> sympy.Expr:
        law, j, k = self.law, self.point(), self.point()
        area = law.over(law.formula(j), j, [j <= k], known=[*law.conditions(), law.region(k)])
        upper, lower = (
            at_most(settled(a), self.size, self.rank) for a in (area, area - law.formula(k))
        )
        return (upper - lower).xreplace({k: expression(x)})

    def _cdf(self, x: Any) -> Number:
        result: Number = at_most(self.law.cdf(x), self.size, self.rank)
        return result

    def __repr__(self) -> str:
        place, size = show(self.rank.among(self.size)), show(self.size)
        return f"<order statistic {place} of {size} draws from {self.law!r}>"
