"""Symbols and textbook models that the tests share."""

from functools import cache

import sympy
from sympy import exp, log, oo, pi, sqrt

from probkit import Categorical, Continuous

t, mu, v, a, b, p, q, n, x = sympy.symbols("theta mu v a b p q n x")

_DENSITIES = {
    "rayleigh": (x / a**2 * exp(-(x**2) / (2 * a**2)), 0, oo),
    "maxwell": (sqrt(2 / pi) * x**2 * exp(-(x**2) / (2 * a**2)) / a**3, 0, oo),
    "pareto": (a * b**a / x ** (a + 1), b, oo),
    "lognormal": (exp(-((log(x) - mu) ** 2) / (2 * v)) / (x * sqrt(2 * pi * v)), 0, oo),
    "power": (a * x ** (a - 1), 0, 1),
    "shifted": (a * exp(-a * (x - b)), b, oo),
    "laplace": (exp(-abs(x - mu) / b) / (2 * b), -oo, oo),
    "cauchy": (1 / (pi * (1 + (x - t) ** 2)), -oo, oo),
    "logistic": (exp(t - x) / (1 + exp(t - x)) ** 2, -oo, oo),
    "gumbel": (exp((mu - x) / b - exp((mu - x) / b)) / b, -oo, oo),
    "weibull": (a / b * (x / b) ** (a - 1) * exp(-((x / b) ** a)), 0, oo),
    "lindley": (t**2 * (1 + x) * exp(-t * x) / (1 + t), 0, oo),
    "parabola": ((1 + t * (3 * x**2 - 1)) / 2, -1, 1),
    "mixture": (t * exp(-x) + (1 - t) * 2 * exp(-2 * x), 0, oo),
}

LINKAGE = Categorical({1: (2 + t) / 4, 2: (1 - t) / 4, 3: (1 - t) / 4, 4: t / 4})
HARDY_WEINBERG = Categorical({"AA": t**2, "Aa": 2 * t * (1 - t), "aa": (1 - t) ** 2})


@cache
def density(name):
    formula, *support = _DENSITIES[name]
    return Continuous(formula, x, support=support)


def on_data(derivation, data):
    """The symbolic result with these observations put in."""
    names = derivation.symbols
    values = {}
    for place, row in enumerate(data, 1):
        if isinstance(row, tuple):
            values |= {names["x"][place, c]: sympy.S(part) for c, part in enumerate(row, 1)}
        else:
            values[names["x"][place]] = sympy.S(row)
    counts = {names["N"]: len(data)} | ({names["k"]: sum(data)} if "k" in names else {})
    return {s: e.subs(counts).doit().xreplace(values) for s, e in derivation.result.items()}
