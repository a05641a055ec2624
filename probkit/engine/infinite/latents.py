"""Continuous and countable variables, which pass through the finite engine as symbols."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import sympy

from probkit.budget import spend
from probkit.distributions.countable import Countable
from probkit.distributions.infinite import symbols_of_point
from probkit.distributions.pieces import jumps_of
from probkit.distributions.protocol import Distribution
from probkit.engine.gaps import Gap
from probkit.engine.graph import fingerprint
from probkit.engine.infinite.gaussians import GaussianPart, reduced
from probkit.engine.infinite.long_polynomials import LongPolynomial, mean_of_long
from probkit.errors import InputError, UndefinedError
from probkit.numbers.arithmetic import expression, total
from probkit.numbers.comparison import allows, sample_points
from probkit.numbers.conversion import as_outcome, is_number
from probkit.numbers.dummies import Dummy
from probkit.numbers.large import substituted
from probkit.numbers.lazy import has_symbols
from probkit.numbers.normal_forms import tidy
from probkit.numbers.rounding import ceiling
from probkit.symbolic.cases import KINKS, Splitter
from probkit.symbolic.cells import Cell, cell_of, interval, symbols_of, threshold
from probkit.symbolic.integrate.facts import Facts
from probkit.symbolic.integrate.iterated import integrate
from probkit.symbolic.piecewise import quotient
from probkit.symbolic.singularities import is_finite, where_finite
from probkit.symbolic.terms import sums_by_key

Law = tuple[Distribution[Any, Any], Any]  # with its symbol, or its tuple of them


_SHARES = 5
_BOUNDED = (sympy.sin, sympy.cos, sympy.atan, sympy.tanh, sympy.erf, sympy.erfc, sympy.sign)
_POLYNOMIAL = (
    sympy.Add,
    sympy.Mul,
    sympy.Abs,
    sympy.Max,
    sympy.Min,
    sympy.floor,
    sympy.ceiling,
    sympy.Mod,
)

_FEWER = "use fewer variables"


class Latents:
    """The symbols of one query, their distributions, and what is known of the parameters."""

    def __init__(self, with_zero: bool = False) -> None:
        self._with_zero = with_zero
        """Does the point 0 count in a support that starts there? It has probability 0."""
        self.laws: dict[sympy.Symbol, Law] = {}
        self.known: dict[sympy.Basic, None] = {}
        self.likelihoods: list[sympy.Expr] = []
        """Factors of the weight of every outcome."""
        self.densities: list[sympy.Expr] = []
        """Of the observed children. Unlike a probability, one may be unbounded."""
        self.has_seen_density = False
        """Is a child's density among the weights, with or without symbols?"""
        self.excluded: dict[sympy.Basic, None] = {}
        """Values of the parameters at which a variable divides by 0, or a wait never ends."""
        self.verified: set[Hashable] = set()
        """Each function of the user's with a formula that it has been seen to agree with."""
        self.observed: set[sympy.Expr] = set()
        """The amounts that are given to be 0."""
        self.edges: list[Gap] = []
        """Points at which a child has no distribution. One counts only if it is given."""
        self._doubts: dict[Hashable, list[Gap]] = {}

    def new(self, distribution: Distribution[Any, Any]) -> Any:
        """A fresh draw from the distribution."""
        spend(200, "this query", _FEWER)
        self.admit(distribution)
        if isinstance(distribution, Countable) and distribution.is_certain:
            return as_outcome(distribution.least)
        point = distribution.point(
            f"{'k' if distribution.is_discrete else 'x'}{len(self.laws) + 1}"
        )
        if self._with_zero:
            positive = (x for x in symbols_of_point(point) if x.is_positive)
            closed = {x: Dummy(x.name, nonnegative=True) for x in positive}
            parts = sympy.Tuple(*sympy.flatten([point])).xreplace(closed)
            point = tuple(parts) if isinstance(point, tuple) else parts[0]
        self.laws.update(dict.fromkeys(symbols_of_point(point), (distribution, point)))
        return point

    def admit(self, distribution: Distribution[Any, Any]) -> None:
        """Note what a distribution tells of its parameters."""
        if distribution.free_symbols:
            self.known.update(
                dict.fromkeys(c for c in distribution.conditions() if not self.among(c))
            )

    def gaps_of(self, model: Distribution[Any, Any]) -> list[Gap]:
        """Where the variables in a child's parameters make it no distribution."""
        if (key := fingerprint(model)) not in self._doubts:
            self._doubts[key] = self._out_of_range(model) if model.free_symbols else []
        return self._doubts[key]

    def _out_of_range(self, model: Distribution[Any, Any]) -> list[Gap]:
        doubts = [condition for condition in model.conditions() if self.among(condition)]
        laws = self.laws_behind(doubts)
        facts = cell_of([*self.known, *[law.region(point) for law, point in laws]])
        splitter = self.splitter(self.reals_among(doubts))
        error = InputError(
            "the parent can take values for which its child is no "
            f"{repr(model).partition('(')[0]} distribution, with a parameter out of range or a "
            "negative density: rule them out with given="
        )
        gaps: list[Gap] = []
        for doubt in doubts:
            (gaps if splitter.all_of([~doubt], facts) else self.edges).append(Gap(~doubt, error))
        return gaps

    def points(
        self, symbols: set[sympy.Symbol], constants: Iterable[sympy.Rational]
    ) -> Iterator[dict[sympy.Symbol, sympy.Expr]]:
        """Values for the symbols: across each variable's range, and at and beside the constants."""
        laws = self.laws_behind(symbols)
        free = symbols.union(*[model.free_symbols for model, _ in laws]) - self.laws.keys()
        beside = (c + step for c in sorted(constants)[:8] for step in (0, sympy.S.Half))
        small = map(sympy.Integer, range(7 if any(x.is_integer for x in symbols) else 0))
        marks = [*dict.fromkeys([*small, *[mark for c in beside for mark in (c, -c)]])]
        for turn, point in zip(range(_SHARES + len(marks)), sample_points(free), strict=False):
            for model, x in laws:
                parts = symbols_of_point(x)
                for i, part in enumerate(parts):
                    ends = interval(cell_of([model.region(x).xreplace(point)]), part)
                    place = (turn + 2 * (len(point) + i)) % _SHARES
                    found = _spread(*ends, place) if turn < _SHARES else marks[turn - _SHARES]
                    point[part] = sympy.floor(found) if part.is_integer else found
                allowed = all(allows(part, point[part]) for part in parts)
                if not allowed or model.region(x).xreplace(point) is not sympy.true:
                    break
            else:
                yield point

    def among(self, value: Any) -> set[sympy.Symbol]:
        """The symbols of random variables that a value holds."""
        if isinstance(value, tuple | list):
            return set().union(*map(self.among, value))
        return self.laws.keys() & symbols_of(value) if has_symbols(value) else set()

    def is_count(self, value: Any) -> bool:
        """Is it a whole-valued function of one countable variable, and of nothing else?"""
        whole = has_symbols(value) and is_number(value) and value.is_integer
        return bool(whole) and len(value.free_symbols) == len(self.among(value)) == 1

    def reals_among(self, value: Any) -> set[sympy.Symbol]:
        return {symbol for symbol in self.among(value) if not symbol.is_integer}

    def has_counts(self, value: Any) -> bool:
        return any(symbol.is_integer for symbol in self.among(value))

    def laws_behind(self, values: Iterable[sympy.Basic]) -> list[Law]:
        """The laws of the symbols in the values, and of their ancestors, parents first."""
        found: set[sympy.Symbol] = set()
        pending = self.among(list(values))
        while pending:
            distribution, point = self.laws[pending.pop()]
            found.update(symbols_of_point(point))
            pending |= self.among(list(distribution.free_symbols)) - found
        ordered = (self.laws[symbol] for symbol in sorted(found, key=lambda s: s.dummy_index))
        return list({id(law): law for law in ordered}.values())

    def has_all_moments(self, value: sympy.Basic) -> bool:
        """Is it bounded by a polynomial in variables whose families say that they have?"""
        if not self.among(value) or isinstance(value, _BOUNDED):
            return True
        if value in self.laws:
            scales = self.laws[value][0].moment_scales()
            return scales is not None and all(map(self.has_all_moments, scales))
        if isinstance(value, sympy.Piecewise):
            return all(self.has_all_moments(piece) for piece, _ in value.args)
        if isinstance(value, sympy.exp):
            return bool(value.exp.is_nonpositive)
        if value.is_Pow and value.exp.is_negative:
            return bool((value.base - 1).is_nonnegative)
        tame = isinstance(value, _POLYNOMIAL) or (value.is_Pow and value.exp.is_nonnegative)
        steep = value.is_Pow and self.among(value.exp)
        return tame and not steep and all(map(self.has_all_moments, value.args))

    def ends(
        self, zero: sympy.Expr, jumps: bool = False
    ) -> Iterator[tuple[sympy.Expr, sympy.Expr]]:
        """The ends of supports that can hold weight where an amount is 0.

        Each is an amount that is 0 at that end, with the slope of the first as one moves inward.
        With `jumps`, a density that jumps ends there from both sides.
        """
        for x in () if zero.has(*KINKS) else self.reals_among(zero):
            model, point = self.laws[x]
            rows = cell_of([model.region(point)])
            ends = [(threshold(row, x), row.slope(x)) for row in rows if row.slope(x)]
            if jumps and self.reals_among(zero) == {x} and not isinstance(point, tuple):
                ends += [(at, side) for at in jumps_of(model.formula(x), x) for side in (1, -1)]
            for end, inward in ends + [(sympy.S.Zero, 1)] * bool(x.is_nonnegative):
                there = substituted(zero, {x: end})
                if is_finite(there) and not self.reals_among(there):
                    is_open = end == 0 and x.is_positive  # sympy would find x == 0 false
                    yield there if is_open else x - end, inward * zero.diff(x)

    def range_of(self, x: sympy.Symbol) -> tuple[sympy.Expr, sympy.Expr]:
        """The constant bounds of a variable's support."""
        model, point = self.laws[x]
        low, high = interval(cell_of([model.region(point)]), x)
        return sympy.S.Zero if x.is_nonnegative and low.is_infinite else low, high

    def splitter(self, reals: Iterable[sympy.Symbol] = ()) -> Splitter:
        return Splitter(frozenset(reals))

    def expect(
        self,
        value: sympy.Expr,
        conditions: Sequence[sympy.Basic] = (),
        zeros: Sequence[sympy.Expr] = (),
    ) -> sympy.Expr:
        """E[value; conditions], times the density of each of `zeros` at 0."""
        if long := value.atoms(LongPolynomial):
            if not conditions and not zeros and (mean := mean_of_long(value, self)) is not None:
                return mean
            value = value.xreplace({polynomial: polynomial.written_out() for polynomial in long})
        # Terms in different variables, as a mixture has, would only multiply each other's cases.
        groups = sums_by_key((frozenset(self.among(t)), t) for t in sympy.Add.make_args(value))
        if len(groups) > 2 and sum(map(len, groups)) == len(frozenset().union(*groups)):
            with suppress(UndefinedError):  # two that diverge may have a parent, and cancel
                means = [self.expect(part, conditions, zeros) for part in groups.values()]
                if sum(mean.has(sympy.nan) for mean in means) < 2:
                    return self.added(means)
        laws = self.laws_behind([value, *conditions, *zeros])
        if not laws and not conditions and not zeros and not value.has(sympy.Piecewise):
            return value
        plain = len(laws) == 1 and conditions and not zeros and not self.among(value)
        if plain and (chance := self._by_cdf(*laws[0], conditions)) is not None:
            return value * chance
        normal = self.linear_gaussians(laws)
        others = [law for law in laws if not any(law is taken for taken in normal)]
        spend(20 * len(others) ** 2, "this joint density", _FEWER)
        density = sympy.Mul(*[model.formula(point) for model, point in others])
        region = [model.region(point) for model, point in others]
        symbols = [symbol for _, point in others[::-1] for symbol in symbols_of_point(point)]
        whole = GaussianPart(value, list(conditions), list(zeros), {})
        parts = (
            reduced(whole, normal, self._facts(region, () if zeros else symbols))
            if normal
            else [whole]
        )
        return self.added(
            integrate(
                part.value * density * part.density(),
                [*region, *part.conditions],
                reals=[*list(part.variances)[::-1], *[s for s in symbols if not s.is_integer]],
                wholes=[s for s in symbols if s.is_integer],
                zeros=part.zeros,
                independent=self.observed.issuperset(zeros),
                known=list(self.known),
            )
            for part in parts
        )

    def _facts(self, region: list[sympy.Basic], symbols: Iterable[sympy.Symbol]) -> Facts:
        reals = frozenset(symbol for symbol in symbols if not symbol.is_integer)
        return Facts(cell_of([*self.known, *region]), reals)

    def _by_cdf(self, model: Any, x: Any, conditions: Sequence[sympy.Basic]) -> sympy.Expr | None:
        """The probability of intervals with constant ends, from the family's own closed form."""
        whole = sympy.Tuple(*conditions)
        if not model.has_closed_cdf or symbols_of(whole) != {x} or whole.has(sympy.Eq, sympy.Ne):
            return None
        cells = self.splitter([x] * (not x.is_integer)).all_of(list(conditions), Cell())
        if not all(row.slope(x) for cell in cells for row in cell):
            return None
        chance = sympy.S.Zero
        for cell in cells:
            areas = {1: sympy.S.Zero, -1: sympy.S.One}
            for row in cell:
                side, end = row.slope(x) or 0, threshold(row, x)
                excluded = x.is_integer and row.strict == (side < 0)
                areas[side] = model.cdf(ceiling(end) - 1 if excluded else end)
            chance += areas[-1] - areas[1]
        return chance

    def linear_gaussians(self, laws: list[Law]) -> list[Law]:
        """The Gaussians that touch other variables' laws only through the means of Gaussians."""
        taken: list[Law] = []
        barred: set[sympy.Symbol] = set()
        for law in laws[::-1]:
            model, point = law
            form = model.gaussian_form()
            if form is not None and barred.isdisjoint(symbols_of_point(point)):
                taken.append(law)
                mean, spread = (sympy.Tuple(*sympy.flatten(part)) for part in form)
                barred |= self.among(spread) | self.curved_in(mean)
            else:
                barred |= self.among(list(model.free_symbols))
        return taken[::-1]

    def curved_in(self, amounts: Iterable[sympy.Expr]) -> set[sympy.Symbol]:
        """The variables that are not just added in. A step has the slope 0, and is no line."""
        return {
            x
            for amount in amounts
            for x in self.among(amount)
            if any(kink.has(x) for kink in amount.atoms(*KINKS)) or self.among(amount.diff(x))
        }

    def added(self, values: Iterable[sympy.Expr]) -> sympy.Expr:
        """The sum of results that may be piecewise in the parameters."""
        terms = list(values)
        whole = expression(total(terms))
        return where_finite(self.by_cases(whole), terms) if len(terms) > 1 else whole

    def by_cases(self, value: sympy.Expr) -> sympy.Expr:
        """As one `Piecewise`, of the cases that the parameters are allowed."""
        return integrate(value, [], known=list(self.known)) if value.has(sympy.Piecewise) else value

    def quotient(self, top: Any, bottom: Any) -> sympy.Expr:
        top, bottom = expression(top), expression(bottom)
        if bottom == 1 or not (top.has(sympy.Piecewise) or bottom.has(sympy.Piecewise)):
            return tidy(top / bottom)
        return quotient(top, bottom, cell_of(self.known), self.splitter())


def _spread(low: sympy.Expr, high: sympy.Expr, place: int) -> sympy.Expr:
    """One of a few points between two ends. Towards an infinite end they go far."""
    share, reach = sympy.Rational(2 * place + 1, 2 * _SHARES + 1), sympy.Rational(3**place, 2)
    if not low.is_infinite:
        return low + (reach if high.is_infinite else share * (high - low))
    return (-1) ** place * reach if high.is_infinite else high - reach
