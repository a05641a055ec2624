"""Integrals and sums, each with its limits and, where there is a short one, its antiderivative."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import sympy

from probkit.budget import spend, within
from probkit.derivation.steps import Equation, Step
from probkit.derivation.terms import PRODUCT, QUOTIENT, Literal, Term
from probkit.errors import ProbkitError, VerificationError
from probkit.numbers.algebra import size
from probkit.numbers.arithmetic import settled
from probkit.numbers.comparison import equivalent, provably_zero
from probkit.numbers.conversion import Number
from probkit.numbers.dummies import is_polynomial
from probkit.symbolic.integrate.assumptions import renaming
from probkit.symbolic.integrate.elimination import Definite
from probkit.symbolic.integrate.iterated import integrate
from probkit.symbolic.integrate.polynomials import polynomial_integral
from probkit.symbolic.limits import limit
from probkit.working.notation import added
from probkit.working.regions import Region
from probkit.working.steps import Group

_MAX_SIZE = 70
_MAX_TERMS = 200
_STEPS_FOR_ANTIDERIVATIVE = 600_000


def _form(value: sympy.Basic) -> Literal:
    return Literal(value)


def conditions(claims: Sequence[sympy.Basic]) -> tuple[str, str]:
    """Conditions as text and LaTeX, with x > 0 and x < 1 run together."""
    from probkit.derivation.formulas import formula_latex, formula_text

    ordered = [c.reversed if isinstance(c, sympy.Gt | sympy.Ge) else c for c in claims]
    chains: list[list[Any]] = []
    for claim in ordered:
        less = isinstance(claim, sympy.Lt | sympy.Le)
        open_chains = (
            c for c in chains if less and len(c) == 1 and isinstance(c[0], sympy.Lt | sympy.Le)
        )
        for pair in open_chains:
            if pair[0].rhs == claim.lhs and claim.lhs.free_symbols:
                pair.append(claim)
                break
            if claim.rhs == pair[0].lhs and claim.rhs.free_symbols:
                pair.insert(0, claim)
                break
        else:
            chains.append([claim])

    def written(show: Any) -> str:
        tails = ([show(c)[len(show(c.lhs)) :] for c in chain[1:]] for chain in chains)
        return ", ".join(
            "".join([show(c[0]), *tail]) for c, tail in zip(chains, tails, strict=True)
        )

    return written(formula_text), written(formula_latex)


def _solved_form(claim: sympy.Basic) -> sympy.Basic:
    """1 - 4 x > 0 reads better as x < 1/4."""
    amount = claim.lhs
    for x in sorted(amount.free_symbols, key=lambda s: (not s.is_Dummy, s.name)):
        if is_polynomial(amount, x) and (slope := amount.diff(x)).is_Rational and slope != 0:
            ends = x, sympy.expand_mul(x - amount / slope)
            return claim.func(*ends[:: 1 if slope > 0 else -1], evaluate=False)
    return claim


class OverRegion(Term):
    """An integral or a sum over several variables. Its value is worked out from what it shows."""

    region: Region

    def __init__(self, region: Region) -> None:
        self._set(region=region._replace(models=()))

    @cached_property
    def value(self) -> Number:
        return integrated(self.region)

    @property
    def binding(self) -> int:
        return QUOTIENT

    def _parts(self) -> tuple[list[bool], Literal, list[Literal], tuple[str, str]]:
        region = self.region
        reals = [_form(x) for x in reversed(region.variables) if not x.is_integer]
        signs = [bool(x.is_integer) for x in region.variables]
        return signs, _form(region.value * region.density), reals, conditions(region.conditions)

    def text(self) -> str:
        signs, body, reals, (where, _) = self._parts()
        start = "".join("Σ" if whole else "∫" for whole in signs) + f"[{where}]" * bool(where)
        return " ".join([start, body.text_within(QUOTIENT), *[f"d{x.text()}" for x in reals]])

    def latex(self) -> str:
        signs, body, reals, (_, where) = self._parts()
        start = r"\!".join(r"\sum" if whole else r"\int" for whole in signs)
        steps = "".join(rf"\, d{x.latex()}" for x in reals)
        return rf"\mathop{{{start}}}\limits_{{{where}}} {body.latex_within(QUOTIENT)}{steps}"

    def filled(self) -> Term:
        return self


def integrated(region: Region, record: list[Definite] | None = None) -> sympy.Expr:
    return integrate(
        region.value * region.density,
        region.conditions,
        reals=[x for x in reversed(region.variables) if not x.is_integer],
        wholes=[x for x in reversed(region.variables) if x.is_integer],
        known=region.known,
        record=record,
    )


class Between(Term):
    """∫ or Σ of a formula between two limits. With an antiderivative, it is rechecked by that."""

    x: sympy.Symbol
    ends: tuple[sympy.Expr, sympy.Expr]
    body: sympy.Expr
    known: tuple[sympy.Basic, ...]
    antiderivative: sympy.Expr | None

    def __init__(
        self, step: Definite, known: Sequence[sympy.Basic], antiderivative: Any = None
    ) -> None:
        self._set(x=step.x, ends=(step.low, step.high), body=step.integrand)
        self._set(known=(*known, *step.cell), antiderivative=antiderivative)

    def _limits(self, x: sympy.Symbol) -> list[sympy.Basic]:
        (low, high), less = self.ends, sympy.Le if x.is_integer else sympy.Lt
        return [less(low, x)] * (not low.is_infinite) + [less(x, high)] * (not high.is_infinite)

    @cached_property
    def value(self) -> Number:
        x = self.x
        if self.antiderivative is not None:
            slope = self._assuming(self.antiderivative.diff(x) - self.body, self._limits(x))[0]
            if not provably_zero(slope):
                raise VerificationError(f"{self.filled()} has no antiderivative of {self}")
            return self.filled().value
        if (terms := self._terms()) is not None:
            return sympy.Add(*terms)
        one = sympy.S.One
        return integrated(Region(self.body, one, self._limits(x), [x], [*self.known]))

    def _terms(self) -> list[sympy.Expr] | None:
        """Those of a short sum."""
        x, (low, high) = self.x, self.ends
        if not x.is_integer or not (high - low).is_Integer or high - low >= _MAX_TERMS:
            return None
        spend(300 * size(self.body) * (1 + int(high - low)), "this sum", "use fewer terms")
        return [self.body.xreplace({x: low + k}) for k in range(high - low + 1)]

    def _assuming(self, value: Any, more: Sequence[sympy.Basic] = ()) -> tuple[Any, Any]:
        """The value in symbols that carry what is known of them, and the way back."""
        names = renaming(sympy.Tuple(value), [], [], [], [*self.known, *more])
        return value.xreplace(names), {new: old for old, new in names.items()}

    def with_antiderivative(self, result: sympy.Expr) -> Between:
        """The integral up to a point, less its constant, if that is short and checks out."""
        x, t = self.x, sympy.Dummy(self.x.name, real=True)
        inside = [*self.known, *self._limits(t)]
        found = polynomial_integral(self.body, x, sympy.S.Zero, t)
        if found is None:
            found = integrate(self.body, [*self._limits(x), x < t], reals=[x], known=inside)
        if is_polynomial(found, t) or size(found) < _MAX_SIZE:
            found = sympy.expand(found, power_exp=False, power_base=False, log=False)
        found = found.as_independent(t, as_Add=True)[1].xreplace({t: x})
        found = (
            found if is_polynomial(found, x) else min(found, sympy.factor_terms(found), key=size)
        )
        if size(found) > _MAX_SIZE or found.has(sympy.Piecewise, sympy.uppergamma, sympy.betainc):
            return self
        step = Definite(x, *self.ends, self.body, result, ())
        checked = Between(step, self.known, found)
        return checked if equivalent(checked.value, result) else self

    @property
    def binding(self) -> int:
        return QUOTIENT

    def text(self) -> str:
        x, low, high = (_form(part).text() for part in (self.x, *self.ends))
        body = _form(self.body).text_within(QUOTIENT)
        return (
            f"Σ[{x} = {low}..{high}] {body}"
            if self.x.is_integer
            else f"∫[{low}..{high}] {body} d{x}"
        )

    def latex(self) -> str:
        x, low, high = (_form(part).latex() for part in (self.x, *self.ends))
        body = _form(self.body).latex_within(PRODUCT)
        if self.x.is_integer:
            return rf"\sum_{{{x} = {low}}}^{{{high}}} {body}"
        return rf"\int_{{{low}}}^{{{high}}} {body} \, d{x}"

    def filled(self) -> Term:
        if (terms := self._terms()) is not None and len(terms) < 7:
            return added(map(Literal, terms))
        return self if self.antiderivative is None else Across(self)


class Across(Term):
    """An antiderivative, between its limits."""

    integral: Between

    def __init__(self, integral: Between) -> None:
        self._set(integral=integral)

    @cached_property
    def value(self) -> Number:
        whole = self.integral
        parts = sympy.Tuple(whole.antiderivative, whole.x, *whole.ends)
        (function, x, low, high), back = whole._assuming(parts)

        def at(end: sympy.Expr, inward: int) -> sympy.Expr:
            found = sympy.nan if end.is_infinite else function.xreplace({x: end})
            return limit(function, x, end, inward) if found.has(sympy.nan, sympy.zoo) else found

        return (at(high, -1) - at(low, 1)).xreplace(back)

    def _forms(self) -> list[Literal]:
        return [_form(part) for part in (self.integral.antiderivative, *self.integral.ends)]

    def text(self) -> str:
        return "[{}] from {} to {}".format(*[part.text() for part in self._forms()])

    def latex(self) -> str:
        return r"\left[{}\right]_{{{}}}^{{{}}}".format(*[part.latex() for part in self._forms()])

    def filled(self) -> Term:
        return self


def between(step: Definite, known: Sequence[sympy.Basic]) -> Between:
    plain = Between(step, known)
    if not step.x.is_integer and not step.value.has(sympy.nan) and size(step.integrand) < _MAX_SIZE:
        with suppress(ProbkitError):
            return within(_STEPS_FOR_ANTIDERIVATIVE, lambda: plain.with_antiderivative(step.value))
    return plain


class Inner(Equation):
    """An inner integral, with the values of the other variables for which it has those limits."""

    where: tuple[str, str]

    def __init__(self, integral: Between, value: Number, where: Sequence[sympy.Basic]) -> None:
        super().__init__("", integral, integral.filled(), value)
        self._set(where=conditions(where))

    def lines(self) -> list[str]:
        *lines, last = super().lines()
        return [*lines, last + f",  for {self.where[0]}" * bool(self.where[0])]

    def latex_lines(self) -> list[str]:
        *lines, last = super().latex_lines()
        return [*lines, last + rf", \quad \text{{for }} {self.where[1]}" * bool(self.where[1])]


def stage(steps: list[Definite], known: Sequence[sympy.Basic]) -> Step:
    """The inner integrals or sums over one variable."""
    given = {_solved_form(c.func(c.lhs - c.rhs, 0)) for c in known if c.is_Relational}
    lines = []
    for step in steps:
        claims = [_solved_form(claim) for claim in sympy.ordered(step.cell) if claim.is_Relational]
        own = [claim for claim in claims if claim not in given and claim.atoms(sympy.Dummy)]
        lines.append(Inner(between(step, known), settled(step.value), own))
    x, parts = steps[0].x, ", in each part of the region" * (len(steps) > 1)
    return Group(f"{'Sum' if x.is_integer else 'Integrate'} over {x.name}{parts}.", lines, most=12)
