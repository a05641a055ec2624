"""A measure with symbols in it: each row of the finite engine's table is integrated by itself."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import Any, NamedTuple

import sympy

from probkit.budget import spend
from probkit.distributions.finite import require_distinct
from probkit.distributions.infinite import symbols_of_point
from probkit.distributions.protocol import Distribution
from probkit.engine.gaps import Gap
from probkit.engine.infinite.latents import Latents
from probkit.engine.measure import Measure, Values, impossible, require_number
from probkit.engine.relations import related
from probkit.errors import LimitError, UndefinedError, UnsupportedError
from probkit.numbers.algebra import size
from probkit.numbers.arithmetic import expression
from probkit.numbers.certified import Certified
from probkit.numbers.comparison import is_zero, sign
from probkit.numbers.conversion import Number, is_number
from probkit.numbers.messages import named
from probkit.numbers.normal_forms import tidy
from probkit.symbolic.cells import cell_of
from probkit.symbolic.integrate.facts import divergence
from probkit.symbolic.singularities import poles, where_finite
from probkit.symbolic.terms import ZERO, sums_by_key

_STEPS_PER_ROW = 300


class Row(NamedTuple):
    values: Values
    weight: sympy.Expr
    conditions: tuple[sympy.Basic, ...]
    zeros: tuple[sympy.Expr, ...] = ()
    """Amounts that are observed to be 0, each of which makes the weight a density."""
    gaps: tuple[Gap, ...] = ()


class Mixture(Measure):
    def __init__(self, rows: list[Row], latents: Latents) -> None:
        self.rows, self.latents = rows, latents

    @property
    def is_density(self) -> bool:
        return self.latents.has_seen_density or any(row.zeros for row in self.rows)

    def integral(self, change: Callable[[Row], Row]) -> sympy.Expr:
        """The total weight of the changed rows."""
        return self._by_wholeness(list(map(change, self.rows)), self._total)

    def _total(self, rows: list[Row]) -> sympy.Expr:
        """Rows with the same conditions go together."""
        weights = sums_by_key(((row.conditions, row.zeros), row.weight) for row in rows)
        live = ((key, weight) for key, weight in weights.items() if sympy.false not in key[0])
        return self.latents.added(self.latents.expect(weight, *key) for key, weight in live)

    def _by_wholeness(
        self, rows: list[Row], compute: Callable[[list[Row]], sympy.Expr]
    ) -> sympy.Expr:
        """If a count is said to equal a symbol t, the cases in which t is whole and is not."""
        latents = self.latents
        spend(_STEPS_PER_ROW * len(rows), "a symbolic table this large", "ask about fewer values")
        parts = sympy.Tuple(*[part for row in rows for part in (row.weight, *row.conditions)])
        equations = {e: counted(e, latents) for e in parts.atoms(sympy.Eq, sympy.Ne)}
        t = next(sympy.ordered(set().union(*equations.values())), None)
        if t is None:
            return compute(rows)
        latents.known[wholeness(t)] = None
        try:
            whole = self._by_wholeness(rows, compute)
        finally:
            del latents.known[wholeness(t)]
        settled = {
            e: sympy.S(e.func is sympy.Ne) for e, symbols in equations.items() if t in symbols
        }
        rest = [
            row._replace(
                weight=row.weight.xreplace(settled),
                conditions=tuple(c.xreplace(settled) for c in row.conditions),
            )
            for row in rows
        ]
        otherwise = self._by_wholeness(rest, compute)
        cases = whole.args if isinstance(whole, sympy.Piecewise) else [(whole, sympy.true)]
        pieces, reached = [], wholeness(t)
        for value, where in cases:
            pieces += [(value, reached & where)] * (value != otherwise)
            reached &= ~where
        return sympy.Piecewise(*pieces, (otherwise, True))

    @cached_property
    def _mass(self) -> sympy.Expr:
        try:
            mass = tidy(self.integral(lambda row: row))
        except UndefinedError:
            if not self.is_density:
                raise
            raise UnsupportedError(
                "the density of the value that is given is infinite: give a variable that passes "
                "through it, as X == 0 for X**2 == 0"
            ) from None
        return sympy.S.Zero if is_null(mass) else mass

    def mass(self) -> sympy.Expr:
        return self._mass

    def share(self, change: Callable[[Row], Row]) -> sympy.Expr:
        if self._mass == 0:
            raise impossible()
        rows = list(map(change, self.rows))
        found = self._by_wholeness(
            rows, lambda some: self.latents.quotient(self._total(some), self._mass)
        )
        return self._outside_gaps(found)

    def _outside_gaps(self, value: sympy.Expr) -> sympy.Expr:
        """nan where the parameters make a variable divide by 0, unless the formula does so too."""
        if not self.latents.excluded:
            return value
        own = poles(value)
        hidden = (
            where
            for where in self.latents.excluded
            if not any(
                isinstance(c, sympy.Eq) and c.lhs - c.rhs in own for c in sympy.And.make_args(where)
            )
        )
        pieces = value.args if value.is_Piecewise else [(value, True)]
        return sympy.Piecewise((sympy.nan, sympy.Or(*hidden)), *pieces)

    def expect(self, function: Callable[..., Any]) -> sympy.Expr:
        def scaled(row: Row) -> Row:
            return row._replace(
                weight=row.weight * expression(require_number(function(*row.values)))
            )

        if self._mass == 0:
            raise impossible()
        parts = self._signed_parts(function)
        try:
            return where_finite(self.share(scaled), parts)
        except UndefinedError:  # one stretch diverges, and another may do so the other way
            with suppress(LimitError, UnsupportedError):
                self._signed_parts(function, always=True)
            raise

    def _signed_parts(self, function: Callable[..., Any], always: bool = False) -> list[sympy.Expr]:
        """The positive and negative parts of a mean, where its absolute convergence is in doubt.

        A variable at a time, a mean can come out finite though that of |value| is not: the ratio
        of two standard Gaussians has no mean, yet over the numerator it averages 0.
        """
        latents = self.latents

        values = [expression(require_number(function(*row.values))) for row in self.rows]
        pairs = zip(self.rows, values, strict=True)
        doubts = [(r, v) for r, v in pairs if latents.among(v) and not self._is_tame(r, v)]
        if all(v.is_nonnegative for _, v in doubts) or all(v.is_nonpositive for _, v in doubts):
            return []
        row, value = doubts[0]
        laws = latents.laws_behind([value, row.weight, *row.conditions, *row.zeros])
        if (
            not always
            and len(doubts) == sum(len(symbols_of_point(point)) for _, point in laws) == 1
        ):
            return []  # the integral over one variable is checked tail by tail

        @cache
        def part(side: int) -> sympy.Expr:
            def signed(row: Row) -> Row:
                value = expression(function(*row.values))
                value = abs(value) if value.has(sympy.I) else value
                inside = sympy.sympify(related(">", side * value, 0))
                return Row((), row.weight * value, (*row.conditions, inside), row.zeros)

            return Mixture([row for row, _ in doubts], latents).integral(signed)

        if error := divergence(part):
            raise error
        return [part(1), part(-1)]

    def _is_tame(self, row: Row, value: sympy.Expr) -> bool:
        """Is the mean known to converge? A likelihood or a Jacobian can make a light tail heavy."""
        latents = self.latents
        spend(20 * size(value), "a symbolic table this large", "ask about fewer values")
        slopes = (zero.diff(x) for zero in row.zeros for x in latents.reals_among(zero))
        steady = not any(map(latents.among, slopes))
        seen = (latents.laws[x] for x in latents.reals_among(row.zeros))
        children = (law.formula(x) for law, x in seen if latents.among(list(law.free_symbols)))
        return steady and all(map(latents.has_all_moments, [value, *latents.densities, *children]))

    def require_mean(self) -> sympy.Expr:
        values = (expression(require_number(row.values[0])) for row in self.rows)
        is_sure = all(map(self._is_tame, self.rows, values))
        return ZERO if is_sure else where_finite(ZERO, [self.mean()])

    def over(self, evidence: Measure) -> sympy.Expr:
        return self._outside_gaps(self.latents.quotient(self.mass(), evidence.mass()))

    def covariance(self) -> Number:
        if any(
            is_number(v) and expression(v).has(sympy.I) for row in self.rows for v in row.values
        ):
            raise UnsupportedError("a variable with complex values has a mean, but no covariance")
        return self._outside_gaps(expression(super().covariance()))  # in which a pole may cancel

    def chance(
        self, event: Callable[..., Any], at: Callable[..., Sequence[Any]] = lambda *_: ()
    ) -> sympy.Expr:
        """The probability of a condition on the values, times the density of `at` at zero."""

        def narrowed(row: Row) -> Row:
            condition = sympy.sympify(event(*row.values), strict=True)
            conditions = (*row.conditions, *[condition] * (condition is not sympy.true))
            return Row(row.values, row.weight, conditions, (*row.zeros, *at(*row.values)))

        return self.share(narrowed)

    def probability(self) -> sympy.Expr:
        return self.chance(lambda event: event)

    def only(self, *places: int) -> Mixture:
        """The measure of some of the targets."""
        rows = [row._replace(values=tuple(row.values[i] for i in places)) for row in self.rows]
        return Mixture(rows, self.latents)

    def stand_in(self, place: int) -> Any:
        """A new symbol, or a tuple of them, for any value that one target may have."""

        def like(values: list[Any]) -> Any:
            if isinstance(values[0], tuple):
                return tuple(like(list(parts)) for parts in zip(*values, strict=True))
            if not all(map(is_number, values)):
                raise UnsupportedError("labels cannot be known together with an endless variable")
            whole = all(expression(value).is_integer for value in values)
            return sympy.Dummy("y", real=True, integer=whole or None)

        return like([row.values[place] for row in self.rows])

    def by_last(self) -> dict[Any, Measure] | None:
        if any(self.latents.among(row.values[-1]) for row in self.rows):
            return None
        require_distinct({row.values[-1] for row in self.rows})
        return self.by_spelling()

    def by_spelling(self) -> dict[Any, Measure]:
        """As `by_last`, though two values may be equal at some value of their symbols."""
        groups: dict[Any, list[Row]] = {}
        for row in self.rows:
            groups.setdefault(row.values[-1], []).append(row._replace(values=row.values[:-1]))
        parts = {value: Mixture(rows, self.latents) for value, rows in groups.items()}
        return {value: part for value, part in parts.items() if part.mass() != 0}

    def distribution(self) -> Distribution[Any, Any]:
        from probkit.engine.infinite.pushforward import distribution_of, reweighted_shares

        if (family := reweighted_shares(self)) is not None:
            return family
        if self._mass == 0:
            raise impossible()
        return distribution_of(self)

    def stand_in_law(self) -> Distribution[Any, Any]:
        law, known = self.distribution(), self.latents.known
        for need in law.conditions():
            if need not in known and self.latents.splitter().all_of([~need], cell_of(known)):
                raise another_form(~need)
        return law


def another_form(where: sympy.Basic) -> UnsupportedError:
    return UnsupportedError(
        f"the distribution has another form where {named(where)}: give the symbols values, or "
        "assumptions that rule that out"
    )


def is_null(mass: sympy.Expr) -> bool:
    """Is a probability 0? An integral with no closed form may be, so its sign must be proved."""
    if not mass.free_symbols:
        return is_zero(mass)
    for number in mass.atoms(Certified):
        sign(number)  # which raises if it cannot be told from 0
    return bool(mass == 0)


def wholeness(symbol: sympy.Symbol) -> sympy.Basic:
    return sympy.Eq(symbol, sympy.floor(symbol))


def counted(equation: sympy.Basic, latents: Latents) -> set[sympy.Symbol]:
    """The symbol that an equation says a count equals, unless it is known to be whole."""
    sides = equation.args if isinstance(equation, sympy.Eq | sympy.Ne) else ()
    return {
        symbol
        for symbol, count in zip(sides, sides[::-1], strict=True)
        if symbol.is_Symbol
        and not symbol.is_integer
        and not latents.among(symbol)
        and wholeness(symbol) not in latents.known
        and latents.among(count)
        and count.xreplace(
            {
                c.lhs: sympy.Dummy(integer=True)
                for c in latents.known
                if c.is_Equality and c == wholeness(c.lhs)
            }
        ).is_integer
    }
