"""Intervals that provably contain a sympy constant, computed by FLINT's ball arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from functools import partial, reduce
from math import lgamma, prod
from threading import RLock

import sympy
from flint import acb, arb, ctx

from probkit.budget import spend
from probkit.errors import UnsupportedError
from probkit.numbers.branches import branches
from probkit.numbers.messages import named

# Functions whose ball method has the same meaning, with the ball as the only argument.
_METHODS = {
    **{name: name for name in ("exp", "log", "erf", "erfc", "erfi", "erfinv", "gamma", "floor")},
    **{name: name for name in ("sin", "cos", "tan", "cot", "asin", "acos", "atan", "zeta")},
    **{name: name for name in ("sinh", "cosh", "tanh", "asinh", "acosh", "atanh")},
    "Abs": "__abs__",
    "Ei": "ei",
    "LambertW": "lambertw",
    "ceiling": "ceil",
    "factorial": "fac",
    "loggamma": "lgamma",
    "sign": "sgn",
}

# Functions whose cost grows faster than the square of the precision, and how fast.
_SERIES = dict.fromkeys(("gamma", "loggamma", "factorial", "beta", "binomial", "expint"), 0.7)
_SERIES |= dict.fromkeys(("besseli", "besselk", "lowergamma", "uppergamma"), 0.7)
_SERIES |= dict.fromkeys(("zeta", "polygamma", "betainc", "betainc_regularized"), 7)
_SERIES |= dict.fromkeys(("erf", "erfc", "erfi", "erfinv", "Ei"), 0.05)

_FAR = 2**20
_MAX_SHARP_BITS = 2000

_lock = RLock()


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Work at this many bits. FLINT has one precision for the process, so threads take turns."""
    with _lock, ctx.workprec(bits):
        yield


def _pay(steps: float) -> None:
    spend(steps, "certifying the digits", "ask for fewer digits")


def _steps(name: str) -> float:
    """The cost of one function at the current precision."""
    words = ctx.prec / 64
    if name in ("Add", "Mul", "Max", "Min", "Abs", "floor", "ceiling", "sign"):
        return 15 + float(words**1.3) / 20
    if name in _SERIES:
        return 300 + float(words**2.2) * _SERIES[name]
    return 20 + float(words**1.5)


def _far_tail(shape: arb, x: arb) -> arb:
    """Γ(shape, x) by parts. What remains is between 0 and twice the next term.

    So far out, FLINT turns to slow quadrature for the digits that exp(-x) loses anyway.
    """
    series, term = arb(0), arb(1)
    for k in range(1, 2 + ctx.prec // 10):
        series, term = series + term, term * (shape - k) / x
    return ((shape - 1) * x.log() - x).exp() * (series + term * arb(1, 1))


def incomplete_gamma(shape: arb, x: arb, *, upper: bool, regularized: bool = False) -> arb:
    """One tail of the gamma integral. With a large shape, FLINT may get only the other one."""
    if x > _FAR * (abs(shape) + 1) and shape > 0 and ctx.prec < 4096:
        tail, whole = _far_tail(shape, x), shape.gamma()
        return (tail if upper else whole - tail) / (whole if regularized else 1)
    own, other = (x.gamma_upper, x.gamma_lower) if upper else (x.gamma_lower, x.gamma_upper)
    if shape > 100:
        _pay(6 * ctx.prec)
    found = own(shape, int(regularized))
    if found.rel_accuracy_bits() >= ctx.prec // 2 or not shape > 0:
        return found
    rest = (1 if regularized else shape.gamma()) - other(shape, int(regularized))
    return rest if rest.rad() < found.rad() or not found.is_finite() else found


def _beta_tail(a: arb, b: arb, x: arb, regularized: bool) -> arb:
    """Up to x. Near a narrow peak its series is long, yet far quicker than FLINT's quadrature."""
    if a + b > 150 and x != 0:
        p, q, terms = float(a), float(b), 16
        while 0 < x < 1 and min(p, q) > 0 and p + q < _FAR**2 and terms < _FAR // 20:
            size = lgamma(p + q + terms) - lgamma(p + q) - lgamma(p + 1 + terms) + lgamma(p + 1)
            if size + terms * float(x.log()) < -0.7 * ctx.prec:
                _pay(terms * (1 + ctx.prec / 200))
                series = acb(x).hypgeom([a + b, 1], [a + 1], n=terms).real
                whole = _FUNCTIONS["beta"](a, b) if regularized else 1
                return x**a * (1 - x) ** b * series / (a * whole)
            terms += terms // 4
        _pay(10_000 * (ctx.prec / 64) ** 2.4)
    return x.beta_lower(a, b, int(regularized))


def incomplete_beta(a: arb, b: arb, low: arb, high: arb, *, regularized: bool = False) -> arb:
    """From the tails on either side of the mean. Across it, FLINT turns to slow quadrature."""

    def tail(a: arb, b: arb, x: arb) -> arb:
        ends = [x.lower(), x.upper()] if 0 < x < 1 and x.rad() > 0 else [x]  # it rises with x
        return reduce(arb.union, [_beta_tail(a, b, end, regularized) for end in ends])

    mean = a.max(arb(0)) / (a.max(arb(0)) + b) if b > 0 else arb.nan()
    if low > mean and high > mean:
        return tail(b, a, 1 - low) - tail(b, a, 1 - high)
    if high > mean:
        whole = 1 if regularized else _FUNCTIONS["beta"](a, b)
        return whole - tail(b, a, 1 - high) - tail(a, b, low)
    return tail(a, b, high) - tail(a, b, low)


def _polygamma(order: arb, x: arb) -> arb:
    if order.is_zero():
        return x.digamma()
    if not (order.is_integer() and order > 0):
        return arb.nan()
    return (order + 1).cos_pi() * order.fac() * (order + 1).zeta(x)


_FUNCTIONS: dict[str, Callable[..., arb]] = {
    "Add": lambda *terms: sum(terms, arb(0)),
    "Mul": lambda *factors: prod(factors, start=arb(1)),
    "Pow": lambda base, exponent: base**exponent,
    "Max": lambda *balls: reduce(arb.max, balls),
    "Min": lambda *balls: reduce(arb.min, balls),
    "Pi": arb.pi,
    "Exp1": arb.const_e,
    "EulerGamma": arb.const_euler,
    "Catalan": arb.const_catalan,
    "GoldenRatio": lambda: (1 + arb(5).sqrt()) / 2,
    "atan2": arb.atan2,
    "besseli": lambda order, x: x.bessel_i(order),
    "besselk": lambda order, x: x.bessel_k(order),
    "beta": lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma(),
    "betainc": incomplete_beta,
    "betainc_regularized": partial(incomplete_beta, regularized=True),
    "binomial": lambda n, k: n.fac() * (k + 1).rgamma() * (n - k + 1).rgamma(),
    "expint": lambda order, x: x.expint(order),
    "lowergamma": partial(incomplete_gamma, upper=False),
    "polygamma": _polygamma,
    "uppergamma": partial(incomplete_gamma, upper=True),
}


def _rational(value: sympy.Rational) -> arb:
    return arb(int(value.p)) / int(value.q)


def _between(low: sympy.Rational, high: sympy.Rational) -> arb:
    return _rational(low).union(_rational(high))


def ball(constant: sympy.Expr, values: Mapping[sympy.Symbol, arb] | None = None) -> arb:
    """A ball around the constant at FLINT's current precision; not finite if it is not real.

    `values` gives a ball for each symbol. An expression with a method `_ball_` supplies its own,
    and is passed the values if it holds symbols.
    """
    if constant.is_Rational:
        return _rational(constant)
    if values and constant in values:
        return values[constant]
    if hasattr(constant, "_ball_"):
        own: arb = constant._ball_(values) if constant.free_symbols else constant._ball_()
        return own
    if isinstance(constant, sympy.CRootOf) and constant.is_real:
        _pay(ctx.prec**2)
        error = sympy.Rational(1, 2**ctx.prec)
        centre = constant.eval_rational(dx=error)
        return _between(centre - error, centre + error)
    name = type(constant).__name__
    _pay(_steps(name))
    if name == "Mul" and any(hasattr(f.as_base_exp()[0], "_ball_") for f in constant.args):
        return prod((_sharp(factor, values) for factor in constant.args), start=arb(1))
    if name in _FUNCTIONS:
        return _FUNCTIONS[name](*[ball(part, values) for part in constant.args])
    if name in _METHODS and len(constant.args) == 1:
        result: arb = getattr(ball(constant.args[0], values), _METHODS[name])()
        return result
    if isinstance(constant, sympy.Piecewise):
        return _piecewise(constant, values)
    if constant is sympy.I or constant.is_infinite or constant is sympy.nan:
        return arb.nan()
    raise UnsupportedError(f"there is no certified way to evaluate {named(constant)}")


def _sharp(factor: sympy.Expr, values: Mapping[sympy.Symbol, arb] | None) -> arb:
    """A closed form wins back the digits that it cancels, which an integral beside it could not."""
    found, bits = ball(factor, values), ctx.prec
    if not any(
        part.is_Symbol or hasattr(part, "_ball_") for part in sympy.preorder_traversal(factor)
    ):
        while found.rel_accuracy_bits() < ctx.prec - 20 and bits < _MAX_SHARP_BITS:
            found = enclose(factor, bits := 4 * bits)
    return found


def _piecewise(value: sympy.Piecewise, values: Mapping[sympy.Symbol, arb] | None) -> arb:
    def sign(gap: sympy.Expr) -> int | None:
        found = ball(gap, values)
        return 1 if found > 0 else -1 if found < 0 else 0 if found.is_zero() else None

    return reduce(arb.union, [ball(piece, values) for piece in branches(value, sign)])


def enclose(constant: sympy.Expr, bits: int) -> arb:
    """A ball around the constant, computed with this many bits."""
    with precision(bits):
        return ball(constant)


def midpoint(interval: arb) -> Fraction:
    """The centre of a finite ball."""
    mantissa, exponent = interval.mid().man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)
