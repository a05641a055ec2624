"""Distributions with finitely many outcomes, kept as integer weights over one denominator."""

from __future__ import annotations

import sys
from abc import abstractmethod
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, cmp_to_key, partial
from itertools import accumulate, chain, islice, repeat
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from probkit.budget import DEFAULT_LIMIT, bounded, spend
from probkit.display import html_table
from probkit.distributions.data import label, number
from probkit.distributions.parameters import COUNT
from probkit.distributions.protocol import Distribution, T_co, W_co
from probkit.errors import InputError, UnsupportedError
from probkit.numbers.answers import answering
from probkit.numbers.arithmetic import expression, power, ratio, settled, total
from probkit.numbers.comparison import compare, representatives, sign
from probkit.numbers.conversion import Number, as_outcome, exact, is_number
from probkit.numbers.decimals import to_decimal
from probkit.numbers.float_literals import called, kinds_in
from probkit.numbers.lazy import has_symbols, holds_symbols, is_symbolic, sympy
from probkit.numbers.logarithms import log_sum
from probkit.numbers.notation import literal, show
from probkit.numbers.rational import LongFraction, over_one_denominator
from probkit.numbers.watching import watched

if TYPE_CHECKING:
    from probkit.distributions.categorical import Categorical

U = TypeVar("U")

_RATIONAL = frozenset([int, bool, Fraction, LongFraction])
_GENERATING = "this generating function", "use fewer outcomes"

exactly_ordered = cmp_to_key(compare)


class Weights(NamedTuple):
    """The mass of x is `table[x] / total`.

    Weights are all integers, or all sympy's. Those are over 1, or over their sum if that is a long
    constant, which each mass would otherwise hold.
    """

    table: dict[Any, Any]
    total: Any

    @classmethod
    def of(cls, outcomes: Iterable[Any], masses: list[Number]) -> Weights:
        """Masses of outcomes, which may repeat."""
        weights: list[Any]
        if all(isinstance(mass, Fraction | int) for mass in masses):
            weights, denominator = over_one_denominator(masses)
        else:
            weights, denominator = list(map(expression, masses)), 1
        return cls(merged(zip(unified(list(outcomes)), weights, strict=True)), denominator)


def merged(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    """The total weight of each outcome."""
    table: dict[Any, Any] = {}
    for outcome, weight in pairs:
        table[outcome] = table[outcome] + weight if outcome in table else weight
    return table


def unified(outcomes: list[Any]) -> list[Any]:
    """The outcomes with one spelling for each number: log(2) + log(3) is log(6)."""
    if "sympy" not in sys.modules or not any(
        issubclass(k, sympy.Basic) for k in kinds_in(outcomes)
    ):
        return outcomes
    same = representatives(_leaves(outcomes))

    def respelled(x: Any) -> Any:
        return tuple(map(respelled, x)) if type(x) is tuple else same.get(x, x)

    return list(map(respelled, outcomes)) if same else outcomes


def _leaves(outcomes: Iterable[Any]) -> Iterator[Any]:
    for x in outcomes:
        yield from _leaves(x) if type(x) is tuple else [x]


def _equality(left: Any, right: Any) -> sympy.Basic:
    """The condition for two outcomes to be one."""
    if isinstance(left, tuple) and isinstance(right, tuple) and len(left) == len(right):
        return sympy.And(*map(_equality, left, right))
    if is_number(left) and is_number(right):
        apart = sign(left - right)
        return (
            sympy.Eq(expression(left), expression(right)) if apart is None else sympy.S(not apart)
        )
    return sympy.S(bool(left == right))


def require_distinct(outcomes: Collection[Any]) -> None:
    """Refuse outcomes of which two are one at some value of their symbols."""
    formulas = [outcome for outcome in outcomes if holds_symbols(outcome)]
    spend(100 * len(formulas) * len(outcomes), "telling the outcomes apart", "use numbers")
    for formula in formulas:
        for other in outcomes:
            if other is not formula and _equality(formula, other) is not sympy.false:
                raise UnsupportedError(
                    f"the answer depends on whether the outcomes {show(formula)} and "
                    f"{show(other)} differ: give their symbols values"
                )


def read_operand(value: object, numeric: bool) -> Any:
    """What an outcome is compared with. Beside numbers, text is a number too."""
    if numeric and isinstance(value, str):
        return as_outcome(exact(value))
    return as_outcome(tuple(value) if isinstance(value, list) else value)


class Finite(Distribution[T_co, W_co]):
    """A distribution with finitely many outcomes. Two are equal when their masses are."""

    @abstractmethod
    def _tabulate(self) -> Weights: ...

    def table_cost(self) -> int | None:
        """The steps that listing the outcomes takes; None if their number is a symbol."""
        return 0

    def as_trials(self) -> tuple[int, Sequence[Fraction]] | None:
        """If an outcome is the count of each category in n trials: n, and the rational chances."""
        return None

    def weights(self) -> Weights:
        """The table of weights. It may list outcomes of weight 0, and must not be changed."""
        if "_weights" not in self.__dict__:
            cost = self.table_cost()
            if cost is None:
                raise UnsupportedError(f"the outcomes of {self!r} cannot be listed: use pmf(x)")
            work = f"listing the outcomes of this {type(self).__name__}"
            spend(cost, work, "use the distribution's pmf or cdf")
            self._set(_weights=self._tabulate())
        found: Weights = self.__dict__["_weights"]
        return found

    @property
    def is_rational(self) -> bool:
        """Are all masses rational numbers, so that answers are `Fraction`s?"""
        return _RATIONAL.issuperset(map(type, self._parameters.values()))

    def _stored(self, value: Number, whole: bool) -> Any:
        return as_outcome(value) if whole else value

    def _out(self, value: Number | int) -> Any:
        if isinstance(value, int | Fraction):
            return settled(value) if self.is_rational else expression(value)
        return value

    def _at(self, x: Any) -> Number:
        table, denominator = self.weights()
        if self._has_symbolic_outcomes or holds_symbols(x):
            return self._at_symbol(x)
        if x not in table and any(map(is_symbolic, _leaves([x]))):
            *known, x = unified([*table, x])
            table = dict(zip(known, table.values(), strict=True))
        return ratio(table.get(x, 0), denominator)

    def _read_datum(self, observation: Any) -> Any:
        return number(observation) if self.is_numeric else label(observation)

    @answering
    def pmf(self, x: object) -> W_co:
        """P(X = x); 0 off the support."""
        outcome = read_operand(x, self.is_numeric)
        unknown = has_symbols(outcome) and self.is_numeric
        result: W_co = self._out(self._at_symbol(outcome) if unknown else self._at(outcome))
        return result

    def _at_symbol(self, x: sympy.Expr) -> sympy.Expr:
        pieces = [(expression(mass), _equality(x, v)) for v, mass in self._items()]
        if self._has_symbolic_outcomes:  # several may equal x at once
            return sympy.Add(*[sympy.Piecewise(piece, (0, True)) for piece in pieces])
        return sympy.Piecewise(*pieces, (0, True))

    @cached_property
    def _has_symbolic_outcomes(self) -> bool:
        return "sympy" in sys.modules and any(map(holds_symbols, self.weights().table))

    def _items(self) -> list[tuple[Any, Any]]:
        table, denominator = self.weights()
        masses = {weight: ratio(weight, denominator) for weight in set(table.values())}
        return [(x, masses[weight]) for x, weight in table.items() if masses[weight] != 0]

    @bounded
    def items(self, *, limit: int = DEFAULT_LIMIT) -> list[tuple[T_co, W_co]]:
        """Each outcome of the support with its mass."""
        return self._items()

    @property
    def support(self) -> tuple[T_co, ...]:
        """The outcomes whose mass is not 0."""
        return tuple(outcome for outcome, weight in self.weights().table.items() if weight != 0)

    @cached_property
    def _cumulative(self) -> tuple[list[Any], Callable[[int], Any]]:
        """The outcomes in order, and the weight of the first so many."""
        try:
            symbolic = any(map(is_symbolic, self.support))
            outcomes: list[Any] = list(self.support)
            outcomes.sort(key=exactly_ordered if symbolic else None)
        except TypeError:
            raise InputError(f"the outcomes of {self!r} have no order") from None
        weights = list(map(self.weights().table.__getitem__, outcomes))
        if self.is_rational:
            return outcomes, list(accumulate(weights, initial=0)).__getitem__
        return outcomes, partial(_leading_total, weights)

    def _cdf(self, x: Any) -> Number:
        bound = read_operand(x, self.is_numeric)
        outcomes, running = self._cumulative
        try:
            if isinstance(bound, tuple):  # a vector's cdf bounds each component
                below = (v for v in outcomes if all(a <= b for a, b in zip(v, bound, strict=True)))
                return total(map(self._at, below))
            if self.is_numeric:
                count = bisect_right(outcomes, exactly_ordered(bound), key=exactly_ordered)
            else:
                count = bisect_right(outcomes, bound)
        except (TypeError, ValueError):
            raise InputError(f"the outcomes of {self!r} do not compare with {literal(x)}") from None
        return ratio(running(count), self.weights().total)

    def _quantile(self, q: Number) -> Any:
        outcomes, running = self._cumulative
        if isinstance(outcomes[0], tuple):
            raise InputError("a vector has no quantiles: ask for those of one component")
        wanted = exactly_ordered(q * self.weights().total)
        counts = range(1, len(outcomes) + 1)
        return outcomes[bisect_left(counts, wanted, key=lambda n: exactly_ordered(running(n)))]

    def _expect(self, statistic: Callable[[Any], Any]) -> Number:
        table, denominator = self.weights()
        return ratio(total(statistic(x) * weight for x, weight in table.items()), denominator)

    def _raw_moment(self, order: Any) -> Number:
        each = 20 + order * order // 1000 if isinstance(order, int) else 2000
        spend(each * len(self.weights().table), "this moment", "ask for one of lower order")
        return super()._raw_moment(order)

    def _is_count(self) -> bool:
        return all(map(COUNT.admits, self.support)) if self.is_numeric else False

    def _pgf(self, z: sympy.Expr) -> Number:
        spend(1000 * len(self.weights().table), *_GENERATING)
        return super()._pgf(z)

    def _mgf(self, t: sympy.Expr) -> Number:
        spend(1000 * len(self.weights().table), *_GENERATING)
        return super()._mgf(t)

    def _components(self) -> range:
        outcomes = self.weights().table
        lengths = {len(x) if isinstance(x, tuple) else None for x in outcomes}
        if len(lengths) > 1 or None in lengths or not all(all(map(is_number, x)) for x in outcomes):
            raise InputError(
                f"the outcomes of {self!r} are not numbers or vectors of numbers: "
                "turn them into numbers with map"
            )
        return range(lengths.pop() or 0)

    def _mean(self) -> Any:
        if self.is_numeric:
            return self._expect(lambda x: x)
        return [self._expect(lambda x, i=i: x[i]) for i in self._components()]  # type: ignore[misc]  # binds i

    def _variance(self) -> Any:
        if not self.is_numeric:
            return super()._variance()
        return self._expect(lambda x: x * x) - power(self._mean(), 2)

    def _covariance(self) -> Any:
        if self.is_numeric:
            return super()._covariance()
        means = self._mean()

        def between(i: int, j: int) -> Number:
            return self._expect(lambda x: x[i] * x[j]) - means[i] * means[j]

        return [[between(i, j) for j in range(len(means))] for i in range(len(means))]

    @bounded
    def modes(self) -> tuple[T_co, ...]:
        table = self.weights().table
        require_distinct(self.support if self._has_symbolic_outcomes else ())
        best = max(table.values(), key=None if self.is_rational else exactly_ordered)
        return tuple(outcome for outcome, weight in table.items() if compare(weight, best) == 0)

    def _entropy(self) -> sympy.Expr:
        require_distinct(self.support if self._has_symbolic_outcomes else ())
        table, denominator = self.weights()
        repeats = Counter(table.values())
        bits = denominator.bit_length() if isinstance(denominator, int) else 0
        spend(len(repeats) * (400 + bits // 20), "this entropy", "use fewer outcomes")
        terms = ((-w * times, ratio(w, denominator)) for w, times in repeats.items() if w != 0)
        return log_sum(terms, denominator)

    @bounded
    def map(self, function: Callable[[T_co], U]) -> Categorical[U, W_co]:
        """The distribution of `function(X)`."""
        from probkit.distributions.categorical import weighted

        table, whole = self.weights()
        function = watched(function, table)
        images = unified([as_outcome(called(function, x)) for x in self.support])
        return weighted(merged(zip(images, map(table.get, self.support), strict=True)), whole)

    @cached_property
    def _running_weights(self) -> tuple[list[Any], list[int]]:
        if not self.is_rational:
            raise UnsupportedError(f"exact sampling needs rational masses, unlike {self!r}")
        table = self.weights().table
        return list(table), list(accumulate(table.values()))

    def _sample(self, n: int, random: Random) -> list[Any]:
        outcomes, running = self._running_weights
        end = running[-1]
        spend(n * (end.bit_length() // 500), "sampling", "ask for fewer samples")
        bits = map(random.getrandbits, repeat((end - 1).bit_length()))
        tickets = islice(filter(end.__gt__, bits), n)
        if end > 4 * n:
            return list(map(outcomes.__getitem__, map(partial(bisect_right, running), tickets)))
        owners = list(chain.from_iterable(map(repeat, outcomes, self.weights().table.values())))
        return list(map(owners.__getitem__, tickets))

    @cached_property
    @bounded
    def _masses(self) -> Hashable:
        if self.table_cost() is None:
            return type(self), self._key()
        return frozenset((x, as_outcome(_expanded(mass))) for x, mass in self._items())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Finite):
            return NotImplemented
        same = type(self) is type(other) and self._key() == other._key()
        return same or self._masses == other._masses

    def __hash__(self) -> int:
        return hash(self._masses)

    def _repr_html_(self) -> str | None:
        cost = self.table_cost()
        if cost is None or cost > 10_000:
            return None
        table, denominator = self.weights()
        masses = ((x, ratio(weight, denominator)) for x, weight in table.items() if weight != 0)
        rows = ([show(x), show(mass), _decimal(mass)] for x, mass in masses)
        return html_table(self._caption(), ["outcome", "mass", "decimal"], rows)

    def _caption(self) -> str:
        return repr(self)


def _leading_total(weights: list[Any], count: int) -> Number:
    spend(50 * count, "adding these masses", "use fewer outcomes")
    return total(weights[:count])


def _expanded(mass: Number) -> Number:
    if isinstance(mass, Fraction):
        return mass
    from probkit.numbers.algebra import expanded

    return expanded(mass)


def _decimal(mass: Number) -> str:
    return "" if has_symbols(mass) else to_decimal(mass, 4)
