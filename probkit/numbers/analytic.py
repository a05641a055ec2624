"""A real function of one variable, compiled to FLINT's complex balls.

Quadrature bounds its error by the size of the function on a box around the path, which is sound
only if the function is analytic there. So where `analytic` is set, a box that may hold a branch
cut or a kink gives a ball that is not finite. So does a point where the function is not real.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from operator import add, mul
from typing import TypeAlias

import sympy
from flint import acb, arb, ctx

from probkit.errors import UnsupportedError
from probkit.numbers.basic_functions import SHARE, LowerShare, UpperShare, derivative, pay, unit
from probkit.numbers.branches import KINKS, truth
from probkit.numbers.enclosure import ball, incomplete_beta, incomplete_gamma
from probkit.numbers.indicator import Indicator
from probkit.numbers.logarithms import log_of
from probkit.numbers.messages import named

Compiled: TypeAlias = Callable[[acb, bool], acb]

NAN = acb(arb.nan(), arb.nan())
_STEEP = 8  # a power from which the factors of a product are enclosed together
_STEPS = {"Add": 6, "Mul": 6, "Pow": 12, "exp": 12, "gamma": 30, "erf": 70, "erfc": 70}
_STEPS |= {"log": 15, "sin": 15, "cos": 15, "loggamma": 30, "Indicator": 40, "polygamma": 60}
_STEPS |= dict.fromkeys(("Abs", "Max", "Min", "floor", "Piecewise", "sign", "atan"), 20)
_STEPS_OF_OTHERS = 300


def _is_wide(z: acb) -> bool:
    return bool(z.rel_accuracy_bits() < ctx.prec - 24) and not z.is_exact()


def _if_positive(function: Callable[..., acb]) -> Callable[..., acb]:
    """A function that is real and analytic where its last argument has a positive real part."""
    return lambda *balls: function(*balls) if balls[-1].real > 0 else NAN


def _incomplete_gamma(*, upper: bool, regularized: bool) -> Callable[..., acb]:
    def function(a: acb, z: acb) -> acb:
        if z.is_zero() and a.real > 0:
            return (acb(1) if regularized else a.gamma()) * int(upper)
        if a.is_zero() and z.real > 0 and regularized:
            return acb(int(not upper))
        if not z.real > 0 or (not a.real > 0 and (regularized or not upper)):
            return NAN
        if not (a.imag.is_zero() and z.imag.is_zero()):
            return (z.gamma_upper if upper else z.gamma_lower)(a, int(regularized))
        if regularized and a.rad() > 0.25:
            return acb(unit())
        return acb(incomplete_gamma(a.real, z.real, upper=upper, regularized=regularized))

    return function


def _incomplete_beta(*, regularized: bool) -> Callable[..., acb]:
    """For real balls only: the bounds on a box come from its slope."""

    def function(*balls: acb) -> acb:
        a, b, *ends = (part.real for part in balls)
        real = all(part.imag.is_zero() for part in balls)
        if not (real and a > 0 and b > 0 and all(0 < z < 1 or z in (0, 1) for z in ends)):
            return NAN
        if regularized and a.rad() + b.rad() > 0.25:
            return acb(arb(0, 1))
        return acb(incomplete_beta(a, b, *ends, regularized=regularized))

    return function


def _polygamma(n: acb, z: acb) -> acb:
    if n.is_zero():
        return z.digamma()
    if not (n.real.is_integer() and n.real > 0):
        return NAN
    if _is_wide(z):  # the sum of 1/(z + j)^(n + 1) is its integral, to within its variation
        error = acb(arb(0, 1), arb(0, 1) * (not z.imag.is_zero())) / z.real.lower() ** (n + 1)
        return (-1) ** (n + 1) * (n + 1).gamma() * (z**-n / n + error)
    pay(3 * ctx.prec)
    return z.polygamma(n)


_SMOOTH: dict[str, Callable[..., acb]] = {
    **{name: getattr(acb, name) for name in ("exp", "sin", "cos", "erf", "erfc", "erfi", "gamma")},
    "log": _if_positive(acb.log),
    "loggamma": _if_positive(acb.lgamma),
    "atan": lambda z: z.atan() if z.real != 0 or abs(z.imag) < 1 else NAN,
    "polygamma": _if_positive(_polygamma),
    "zeta": _if_positive(acb.zeta),
    "expint": _if_positive(lambda n, z: z.expint(n)),
    "besseli": _if_positive(lambda n, z: z.bessel_i(n)),
    "besselk": _if_positive(lambda n, z: z.bessel_k(n)),
    "lowergamma": _incomplete_gamma(upper=False, regularized=False),
    "uppergamma": _incomplete_gamma(upper=True, regularized=False),
    "LowerShare": _incomplete_gamma(upper=False, regularized=True),
    "UpperShare": _incomplete_gamma(upper=True, regularized=True),
    "betainc": _incomplete_beta(regularized=False),
    "betainc_regularized": _incomplete_beta(regularized=True),
}
_PIECEWISE_SMOOTH: dict[str, Callable[..., acb]] = {
    "Abs": acb.real_abs,
    "sign": acb.real_sgn,
    "floor": acb.real_floor,
    "Max": acb.real_max,
    "Min": acb.real_min,
}
# FLINT sums a series for these, which is far too wide on a wide ball. Their slopes are elementary.
_BY_SLOPE = (sympy.lowergamma, sympy.uppergamma, sympy.betainc, sympy.betainc_regularized)


class Function:
    """An expression in one symbol, to be evaluated at the precision at which it was made."""

    def __init__(self, value: sympy.Expr, x: sympy.Symbol, *, centred: bool = True) -> None:
        self._x, self._steps, self._is_centred = x, 20.0, centred
        self._compiled = self._compile(value)
        self._steps *= 0.5 + (ctx.prec / 500) ** 1.7

    def __call__(self, z: acb, analytic: bool = False) -> acb:
        pay(self._steps)
        return self._compiled(z, analytic)

    def at(self, point: arb | int) -> arb:
        found = self(acb(point))
        return found.real if found.is_finite() else arb.nan()

    def _compile(self, value: sympy.Expr) -> Compiled:
        if value == self._x:
            return lambda z, _: z
        if not value.has(self._x):
            constant = acb(ball(value, {SHARE: unit()}))
            return lambda z, _: constant
        pay(150)
        if self._is_centred and (isinstance(value, sympy.exp) or value.is_Mul or value.is_Pow):
            factors = sympy.Mul.make_args(value)
            if steep := [factor for factor in factors if self._is_steep(factor)]:
                others = [self._compile(factor) for factor in factors if factor not in steep]
                return _combined(mul, [self._centred(steep), *others])
        if (value.is_Pow or isinstance(value, sympy.log)) and self._is_exponential_sum(
            value.args[0]
        ):
            return self._by_logarithms(value)
        if isinstance(value, _BY_SLOPE) and not any(
            a.has(self._x) for a in value.args[: len(value.args) // 2]
        ):
            return self._by_slope(value)
        return self._plain(value)

    def _plain(self, value: sympy.Expr) -> Compiled:
        name = type(value).__name__
        self._steps += _STEPS.get(name, _STEPS_OF_OTHERS * (name != "Mod") + 30)
        if value.is_Add:
            return self._sum(value)
        if value.is_Mul:
            return _combined(mul, [self._compile(factor) for factor in value.args])
        if value.is_Pow:
            return self._power(*value.args)
        if isinstance(value, sympy.Piecewise):
            return self._piecewise(value)
        if isinstance(value, Indicator):
            holds, count = value.args[0], self._exactly(value.args[1])
            return lambda z, analytic: NAN if analytic else _indicator(holds, count(z, False))
        if isinstance(value, sympy.Mod):
            top, modulus = map(self._exactly, value.args)
            return lambda z, analytic: _remainder(top(z, analytic), modulus(z, analytic), analytic)
        if name in _PIECEWISE_SMOOTH:
            return _kinked(_PIECEWISE_SMOOTH[name], [self._exactly(a) for a in value.args])
        if name not in _SMOOTH:
            shown = named(value.xreplace({self._x: sympy.Symbol("x")}), 60)
            raise UnsupportedError(f"there is no certified way to sum or integrate {shown}")
        function, parts = _SMOOTH[name], [self._compile(a) for a in value.args]
        if len(parts) == 1:
            return lambda z, analytic: _finite(function, parts[0](z, analytic))
        return lambda z, analytic: _finite(function, *[part(z, analytic) for part in parts])

    def _exactly(self, value: sympy.Expr) -> Compiled:
        """Divided last, so that k/3 is exactly 1 at k = 3."""
        top, bottom = map(self._compile, value.as_numer_denom())
        return lambda z, analytic: top(z, analytic) / bottom(z, analytic)

    def _sum(self, value: sympy.Expr) -> Compiled:
        number, rest = value.as_independent(self._x, as_Add=True)
        weight, term = rest.as_independent(self._x, as_Add=False)
        # 1 + erf(z) and 2 - erfc(z) lose every digit where z is far below 0.
        if isinstance(term, sympy.erf) and weight in (number, -number) and not number.has(SHARE):
            scale, inner = number, -weight / number * term.args[0]
        elif isinstance(term, sympy.erfc) and number == -2 * weight and not number.has(SHARE):
            scale, inner = -weight, -term.args[0]
        else:
            return _combined(add, [self._compile(term) for term in value.args])
        tail = self._plain(sympy.erfc(inner, evaluate=False))
        return _combined(mul, [self._compile(scale), tail])

    def _power(self, base: sympy.Expr, exponent: sympy.Expr) -> Compiled:
        if isinstance(base, sympy.gamma) and exponent.is_Integer and exponent < 0:
            inner, times = self._compile(base.args[0]), -int(exponent)
            self._steps += _STEPS["gamma"]
            return lambda z, analytic: inner(z, analytic).rgamma() ** times
        below, above = self._compile(base), self._compile(exponent)
        if exponent.is_Integer:
            n = int(exponent)
            return lambda z, analytic: below(z, analytic) ** n
        whole, never_negative = exponent.is_integer, base.is_nonnegative

        def power(z: acb, analytic: bool) -> acb:
            b, e = below(z, analytic), above(z, analytic)
            if b.real > 0:
                return b**e
            if analytic or not b.is_finite():
                return NAN
            if whole and (e.is_exact() or b.real < 0):
                return b**e if e.is_exact() else (-b) ** e * arb(0, 1)
            return acb(b.abs_upper()) ** e * unit() if never_negative and e.real > 0 else NAN

        return power

    def _piecewise(self, value: sympy.Piecewise) -> Compiled:
        relations = value.atoms(sympy.core.relational.Relational)
        gaps = {(gap := r.lhs - r.rhs): self._exactly(gap) for r in relations if r.has(self._x)}
        keys = {r: gaps.get(r.lhs - r.rhs) or self._compile(r.lhs - r.rhs) for r in relations}
        pieces = [(self._compile(piece), where) for piece, where in value.args]

        def piecewise(z: acb, analytic: bool) -> acb:
            def sign(relation: sympy.Basic) -> int | None:
                gap = keys[relation](z, analytic)
                return 1 if gap.real > 0 else -1 if gap.real < 0 else 0 if gap.is_zero() else None

            found = []
            for piece, where in pieces:
                holds = truth(where, sign)
                if holds is None and analytic:
                    break
                if holds is not False:
                    found.append(piece(z, analytic))
                if holds:
                    return reduce(acb.union, found)
            return NAN

        return piecewise

    def _is_steep(self, factor: sympy.Expr) -> bool:
        base, exponent = factor.as_base_exp()
        if not factor.has(self._x) or factor.has(*KINKS, Indicator, LowerShare, UpperShare):
            return False
        if exponent.has(self._x):
            return bool(base.is_positive)
        return isinstance(base, sympy.gamma) or bool(
            exponent.is_Rational and abs(exponent) > _STEEP
        )

    def _centred(self, factors: list[sympy.Expr]) -> Compiled:
        """A product as its value at the centre, times what its logarithmic slope allows.

        Ball by ball, x^3000 (1 - x)^7000 would be wide beyond use even at its own peak.
        """
        plain = _combined(mul, [self._plain(factor) for factor in factors])
        try:
            slope = Function(_log_slope(factors, self._x), self._x, centred=False)
        except UnsupportedError:
            return plain

        def centred(z: acb, analytic: bool) -> acb:
            if _is_wide(z):
                centre = z.mid()
                found = plain(centre, False) * (slope(z, True) * (z - centre)).exp()
                if found.is_finite():
                    return found
            return plain(z, analytic)

        return centred

    def _is_exponential_sum(self, value: sympy.Expr) -> bool:
        grows = any(part.has(self._x) for part in value.atoms(sympy.exp))
        return bool(value.is_Add and grows and all(term.is_positive for term in value.args))

    def _by_logarithms(self, value: sympy.Expr) -> Compiled:
        """A power or logarithm of such as 1 + exp(x), whose own ball holds 0 if x is wide."""
        plain, logs = self._plain(value), [log_of(term) for term in value.args[0].args]
        parts = [Function(part, self._x) for part in (*value.args[1:], *logs)]

        def function(z: acb, analytic: bool) -> acb:
            found = plain(z, analytic)
            if found.is_finite() or analytic or not z.imag.is_zero():
                return found
            balls = [part.at(z.real) for part in parts]
            if not all(map(arb.is_finite, balls)):
                return NAN
            # The sum is at least its largest term, and at most that times the number of terms.
            size = reduce(arb.max, balls[-len(logs) :]) + unit() * arb(len(logs)).log()
            return acb((balls[0] * size).exp() if value.is_Pow else size)

        return function

    def _by_slope(self, value: sympy.Expr) -> Compiled:
        plain = self._plain(value)
        if value.has(*KINKS):
            return plain
        slope = Function(derivative(value, self._x), self._x)

        def centred(z: acb, analytic: bool) -> acb:
            if not (analytic or _is_wide(z)):
                return plain(z, False)
            return plain(z.mid(), False) + slope(z, True) * (z - z.mid())

        return centred


def _log_slope(factors: list[sympy.Expr], x: sympy.Symbol) -> sympy.Expr:
    terms = []
    first: dict[sympy.Expr, sympy.Expr] = {}
    for base, exponent in (factor.as_base_exp() for factor in factors):
        if exponent.has(x):
            terms.append(derivative(exponent, x) * sympy.log(base))
        if not isinstance(base, sympy.gamma):
            terms.append(exponent * derivative(base, x) / base)
            continue
        # By the mean value theorem, so that the large parts of gamma(x + 2)/gamma(x) cancel.
        (z,) = base.args
        near = first.setdefault(z.as_independent(x, as_Add=True)[1], z)
        weight, gap = exponent * derivative(z, x), z - near
        terms.append(weight * sympy.polygamma(0, near, evaluate=False))
        terms.append(weight * gap * sympy.polygamma(1, near + SHARE * gap, evaluate=False))
    return sympy.Add(*terms)


def _combined(operator: Callable[[acb, acb], acb], parts: list[Compiled]) -> Compiled:
    def pair(left: Compiled, right: Compiled) -> Compiled:
        return lambda z, analytic: operator(left(z, analytic), right(z, analytic))

    half = len(parts) // 2
    if not half:
        return parts[0]
    return pair(_combined(operator, parts[:half]), _combined(operator, parts[half:]))


def _finite(function: Callable[..., acb], *balls: acb) -> acb:
    """FLINT gives sin(nan) as [-1, 1], which would hide that the argument has no value."""
    return function(*balls) if all(map(acb.is_finite, balls)) else NAN


def _kinked(method: Callable[..., acb], parts: list[Compiled]) -> Compiled:
    def function(z: acb, analytic: bool) -> acb:
        balls = [part(z, analytic) for part in parts]
        if not all(map(acb.is_finite, balls)):
            return NAN
        if len(balls) == 1:
            return method(balls[0], analytic=analytic)
        return reduce(lambda a, b: method(a, b, analytic=analytic), balls)

    return function


def _remainder(top: acb, modulus: acb, analytic: bool) -> acb:
    times = (top / modulus).real_floor(analytic=analytic)
    if not times.is_finite():
        return NAN
    return top - modulus * times if times.is_exact() else modulus * unit()


def _indicator(holds: Callable[[int], bool], count: acb) -> acb:
    if not count.is_exact():
        return acb(unit()) if count.is_finite() else NAN
    whole = count.unique_fmpz()
    return NAN if whole is None else acb(int(holds(int(whole))))
