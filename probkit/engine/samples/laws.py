"""The joint distribution of a sample's statistics, as plain nodes that take their place."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from probkit.distributions.categorical import weighted
from probkit.distributions.families.binomial import Binomial
from probkit.distributions.families.gamma import Gamma
from probkit.distributions.finite import Finite
from probkit.distributions.protocol import Distribution
from probkit.engine.functions import Kernel
from probkit.engine.gaps import Gap, Truth
from probkit.engine.graph import Apply, Child, Node, Source, ancestors
from probkit.engine.measure import measure
from probkit.engine.operations import Linear, Product
from probkit.engine.relations import related
from probkit.engine.samples.order import joint_ranks, one_rank
from probkit.engine.samples.rewrite import (
    Replacement,
    lifted,
    listed,
    members_apart,
    replaced,
    statistics_of,
)
from probkit.engine.samples.statistics import (
    Draws,
    PowerSum,
    Present,
    Rank,
    Spread,
    Statistic,
    raised,
    read,
    size_gaps,
    special_sizes,
)
from probkit.engine.unknowns.space import no_distribution
from probkit.errors import UnsupportedError
from probkit.numbers.arithmetic import expression, ratio
from probkit.numbers.comparison import sign
from probkit.numbers.conversion import as_outcome, is_number
from probkit.numbers.lazy import is_symbolic, sympy
from probkit.numbers.notation import show

if TYPE_CHECKING:
    from probkit.engine.infinite.latents import Latents


_SMALL_TABLE = 100_000


def without_samples(roots: Sequence[Node]) -> Sequence[Node]:
    """The same variables, with the same joint distribution, built from plain draws."""
    roots = lifted(roots)
    return replaced(roots, _plain) if statistics_of(roots) else roots


def require_one_law(roots: Sequence[Node]) -> None:
    """Refuse a symbolic size that may be so small that the general distribution breaks down."""
    for sample, statistics in statistics_of(roots).items():
        if not is_symbolic(sample.size):
            continue
        sizes = [k for k in special_sizes(sample.size, statistics) if not sign(sample.size - k)]
        if sizes and not _holds_at(sizes, sample, statistics):
            last = sizes[-1]
            raise UnsupportedError(
                f"the distribution has another form where {show(sample.size)} is {last}: write "
                f'{show(sample.size)} as m{f" + {last}" * bool(last)}, with m = Symbol("m", '
                "integer=True, positive=True), or ask for P, which gives that case a piece"
            )


def _holds_at(sizes: list[int], sample: Draws, statistics: list[Statistic]) -> bool:
    """Do the families that stand for the statistics allow these sizes?"""
    if any(isinstance(statistic, Rank) for statistic in statistics):
        return False
    n = sympy.Dummy("n", integer=True)
    nodes = ancestors(list(_plain(Draws(sample.law, n), statistics).values()))
    needs = [
        c for node in nodes if isinstance(node, Source) for c in node.distribution.conditions()
    ]
    return all(c.xreplace({n: sympy.S(k)}) is not sympy.false for c in needs for k in sizes)


def _plain(sample: Draws, statistics: list[Statistic]) -> Replacement:
    if isinstance(sample.law, Node):
        raise no_distribution()
    if isinstance(sample.size, int):
        with suppress(UnsupportedError):
            if sample.size:
                return _by_formula(sample, statistics)
        return listed(sample, sample.size, statistics)
    if (apart := members_apart(sample, statistics)) is not None:
        return dict(zip(apart, replaced(list(apart.values()), _plain), strict=True))
    return (_by_size if sample.parents else _by_formula)(sample, statistics)


def _law_of_one(sample: Draws, statistics: Sequence[Statistic]) -> Distribution[Any, Any]:
    """The distribution of the one function of a draw that all the statistics are about."""
    values = {(statistic.reads, getattr(statistic, "power", 1)) for statistic in statistics}
    if len(values) > 1:
        raise _no_joint_law()
    ((reads, power),) = values
    value = raised(read(sample.fresh(), reads), power)
    return value.distribution if isinstance(value, Source) else measure([value], []).stand_in_law()


def _no_joint_law() -> UnsupportedError:
    return UnsupportedError(
        "these statistics of a sample have no known distribution unless its size is a number: give "
        "it one, ask for E or Var of sums, or use normal_approximation"
    )


def _by_formula(sample: Draws, statistics: Sequence[Statistic]) -> Replacement:
    kinds, size = set(map(type, statistics)), sample.size
    if not (kinds == {Rank} or kinds <= {PowerSum, Spread}):
        raise _no_joint_law()
    law = _law_of_one(sample, statistics)
    if ranks := [statistic for statistic in statistics if isinstance(statistic, Rank)]:
        return joint_ranks(law, size, ranks)
    total, spread = _sum_and_spread(law, size, Spread in kinds)
    return {
        statistic: spread if isinstance(statistic, Spread) else total for statistic in statistics
    }


def _sum_and_spread(law: Distribution[Any, Any], n: Any, both: bool) -> tuple[Node, Node]:
    if pair := _two_values(law):
        low, step, chance = pair
        count = Source(Binomial(n, chance))
        others = Apply(Linear([-1], n), [count])
        spread = Apply(Linear([as_outcome(ratio(step**2, n))]), [Apply(Product(), [count, others])])
        return Apply(Linear([step], as_outcome(n * low)), [count]), spread
    if (summed := law.sum_of_draws(n)) is None or (
        both and (law.gaussian_form() is None or n == 1)
    ):
        raise _no_joint_law()
    total = Source(summed)
    # Cochran's theorem: of Gaussians, the spread is a scaled χ² that is independent of the sum.
    shape = expression(n - 1) / 2 if both else None
    return total, Source(Gamma(shape, rate=1 / (2 * law.variance()))) if both else total


def _is_short(law: Finite[Any, Any]) -> bool:
    return (cost := law.table_cost()) is not None and cost <= _SMALL_TABLE


def _two_values(law: Distribution[Any, Any]) -> tuple[Any, Any, Any] | None:
    """One value, the step to the other and that one's probability, if there are just two."""
    if not isinstance(law, Finite) or not _is_short(law):
        return None
    if len(table := law.items()) != 2 or not all(map(is_number, law.support)):
        return None
    (low, _), (high, chance) = table
    return low + 0, high - low, chance


def _by_size(sample: Draws, statistics: Sequence[Statistic]) -> Replacement:
    """Given its size, the sample is like any other."""
    first, *others = statistics
    if all(isinstance(statistic, PowerSum) for statistic in statistics):
        plain: Statistic = PowerSum((), least=min(statistic.least for statistic in statistics))
    elif others or not isinstance(first.least, int):
        raise _no_joint_law()
    elif isinstance(first, Rank):
        plain = Rank((), first.place, first.from_top)
    else:
        plain = Spread((), first.least)
    child = Child(sample.size, SizeKernel(_law_of_one(sample, statistics), plain))
    return {
        s: child if s.least == plain.least else Apply(Present(s.least), [child, sample.size])
        for s in statistics
    }


class SizeKernel(Kernel):
    """From the size of a sample to the distribution of one statistic."""

    def __init__(self, law: Distribution[Any, Any], statistic: Statistic) -> None:
        self.law, self.statistic = law, statistic
        if isinstance(statistic, PowerSum) and not statistic.least:
            self.summand = law

    def __call__(self, value: Any) -> Distribution[Any, Any]:
        for where, error in size_gaps(value, self.statistic.least):
            if where:
                raise error
        if value == 0:
            return weighted({0: 1})
        return measure([Apply(self.statistic, [Draws(self.law, value)])], []).distribution()

    def cases(
        self, value: Any, latents: Latents
    ) -> tuple[list[tuple[Truth, Distribution[Any, Any]]], list[Gap]]:
        statistic, gaps = self.statistic, size_gaps(value, self.statistic.least)
        if any(gap.where is True for gap in gaps):
            return [(True, weighted({0: 1}))], gaps
        enough = related(">=", value, max(statistic.least, 1))
        try:
            law = self._in_general(value)
        except UnsupportedError as error:  # a size that leaves no value is the first thing to say
            return [(True, weighted({0: 1}))], [*gaps, Gap(enough, error)]
        if isinstance(statistic, PowerSum) and self._holds_when_empty:
            return [(True, law)], gaps
        return [
            (enough, law),
            (related("<", value, max(statistic.least, 1)), weighted({0: 1})),
        ], gaps

    @cached_property
    def _holds_when_empty(self) -> bool:
        """Binomial(n, p) is a distribution at n = 0, and Gamma(n, rate) is not."""
        size = sympy.Dummy("n", integer=True, nonnegative=True)
        return not any(condition.has(size) for condition in self._in_general(size).conditions())

    def _in_general(self, size: sympy.Expr) -> Distribution[Any, Any]:
        if isinstance(self.statistic, Rank):
            return one_rank(self.law, size, self.statistic)
        if isinstance(self.statistic, PowerSum):
            if (pair := _two_values(self.law)) and pair[:2] == (0, 1):
                return Binomial(size, pair[2])
            if (summed := self.law.sum_of_draws(size)) is not None:
                return summed
        raise _no_joint_law()
