"""The few functions in which integrands and terms are written for ball arithmetic."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

import sympy
from flint import arb

from probkit.budget import spend
from probkit.errors import UnsupportedError
from probkit.numbers.dummies import Dummy
from probkit.numbers.logarithms import log_of

SHARE = Dummy("θ", positive=True)
"""In each place where it stands, some number from 0 to 1."""


def unit() -> arb:
    """Some number from 0 to 1."""
    return arb(0.5, 0.5)


class LowerShare(sympy.Function):  # type: ignore[misc]  # sympy has no types
    """lowergamma(a, z)/gamma(a), which lies between 0 and 1 however large its parts are."""


class UpperShare(sympy.Function):  # type: ignore[misc]  # sympy has no types
    """uppergamma(a, z)/gamma(a)."""


def _gamma(z: sympy.Expr) -> sympy.Expr:
    return sympy.gamma(z, evaluate=False)


def _asin(z: sympy.Expr) -> sympy.Expr:
    return 2 * sympy.atan(z / (1 + sympy.sqrt(1 - z**2)))


def in_basic_functions(value: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
    """The same function of x, in the few terms that the compiler and the tail bounds know."""
    exp, log, sqrt = sympy.exp, sympy.log, sympy.sqrt
    rules: dict[str, Callable[..., sympy.Expr]] = {
        "factorial": lambda n: _gamma(n + 1),
        "binomial": lambda n, k: _gamma(n + 1) / _gamma(k + 1) / _gamma(n - k + 1),
        "beta": lambda a, b: _gamma(a) * _gamma(b) / _gamma(a + b),
        "RisingFactorial": lambda a, n: _gamma(a + n) / _gamma(a),
        "FallingFactorial": lambda a, n: _gamma(a + 1) / _gamma(a - n + 1),
        "harmonic": lambda n, s=1: (
            sympy.digamma(n + 1) + sympy.EulerGamma
            if s == 1
            else sympy.zeta(s) - sympy.zeta(s, n + 1)
        ),
        "lowergamma": lambda a, z: _gamma(a) * LowerShare(a, z),
        "uppergamma": lambda a, z: _gamma(a) * UpperShare(a, z),
        "sinh": lambda z: (exp(z) - exp(-z)) / 2,
        "cosh": lambda z: (exp(z) + exp(-z)) / 2,
        "sech": lambda z: 2 / (exp(z) + exp(-z)),
        "tanh": lambda z: 1 - 2 / (exp(2 * z) + 1),
        "asinh": lambda z: log(z + sqrt(z**2 + 1)),
        "acosh": lambda z: log(z + sqrt(z - 1) * sqrt(z + 1)),
        "atanh": lambda z: (log(1 + z) - log(1 - z)) / 2,
        "tan": lambda z: sympy.sin(z) / sympy.cos(z),
        "cot": lambda z: sympy.cos(z) / sympy.sin(z),
        "asin": _asin,
        "acos": lambda z: sympy.pi / 2 - _asin(z),
        "ceiling": lambda z: -sympy.floor(-z),
        "frac": lambda z: z - sympy.floor(z),
        "Heaviside": lambda z, at=sympy.S.Half: sympy.Piecewise((0, z < 0), (1, z > 0), (at, True)),
        "KroneckerDelta": lambda a, b: sympy.Piecewise((1, sympy.Eq(a, b)), (0, True)),
        "log": lambda z: log_of(z).replace(log, _log) if z.is_Mul or z.is_Pow else _log(z),
    }

    def has_rule(part: sympy.Basic) -> bool:
        is_incomplete = isinstance(part, sympy.lowergamma | sympy.uppergamma)
        return type(part).__name__ in rules and (part.args[0] if is_incomplete else part).has(x)

    try:
        return value.replace(has_rule, lambda part: rules[type(part).__name__](*part.args))
    except TypeError:
        raise UnsupportedError("a formula compares a number that is not real") from None


def _log(z: sympy.Expr) -> sympy.Expr:
    whole = isinstance(z, sympy.gamma) and z.args[0].is_positive
    return sympy.loggamma(z.args[0], evaluate=False) if whole else sympy.log(z, evaluate=False)


def pay(steps: float) -> None:
    """Charge the evaluation of a sum or an integral to the budget."""
    spend(steps, "certifying the digits of a sum or an integral", "ask for fewer digits")


@lru_cache(maxsize=512)
def derivative(value: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
    """The slope of a smooth function, in basic functions."""
    pay(1500 * sum(part.has(x) for part in sympy.preorder_traversal(value)))
    return in_basic_functions(value.diff(x), x)
