"""The text of a query, answered by probkit and on a grid of quantiles in floating point."""

import operator
import re
from fractions import Fraction
from functools import cache, reduce

import numpy as np
import sympy
from scipy import stats

import probkit as pk

FUNCTIONS = ["asin", "atan", "cos", "exp", "floor", "log", "sin", "sqrt", "tan"]
# A query reads at most one of Z, U, S and T, whose grids are fine.
SOURCES = {
    "Z": (pk.Gaussian(0, sd=1), stats.norm(), 4000),
    "U": (pk.Uniform(0, 1), stats.uniform(), 4000),
    "S": (pk.Uniform(-1, 2), stats.uniform(-1, 3), 4200),
    "T": (pk.Exponential(1), stats.expon(), 4000),
    "V": (pk.Uniform(0, 1), stats.uniform(), 64),
    "B": (pk.Bernoulli("1/3"), stats.bernoulli(1 / 3), 2),
    "D": (pk.Die(3), stats.randint(1, 4), 3),
    "N": (pk.Poisson(1), stats.poisson(1), 12),
    "K": (pk.Poisson("1/20"), stats.poisson(1 / 20), 6),
    "G": (pk.Geometric("3/4"), stats.geom(3 / 4), 14),
}
RAREST_CONDITION = 0.02


class NoOracleError(Exception):
    """The right answer is not known, as when few points of the grid meet the condition."""


def _lifted(function):
    def apply(*operands):
        arrays = [np.asarray(getattr(operand, "values", operand), float) for operand in operands]
        result = function(*arrays)
        defined = reduce(operator.and_, map(np.isfinite, [result, *arrays]))
        return Grid(np.where(defined, result, np.nan))

    return apply


def _compared(relation):
    return _lifted(lambda a, b: relation(np.where(abs(a - b) < 1e-11, 0, a - b), 0))


class Grid:
    """A variable's value at each point, with an axis for each source. It is nan where undefined."""

    __hash__ = None

    def __init__(self, values):
        self.values, self.indicator = values, self

    def map(self, function):
        return _lifted(function)(self)

    def __invert__(self):
        return 1 - self

    def __and__(self, other):
        """False if either is, though the other have no value."""
        return Grid(np.where((self.values == 0) | (other.values == 0), 0, (self * other).values))

    def union(self, other):
        return ~(~self & ~other)

    __eq__, __ne__ = _compared(operator.eq), _compared(operator.ne)
    __lt__, __le__ = _compared(operator.lt), _compared(operator.le)
    __gt__, __ge__ = _compared(operator.gt), _compared(operator.ge)
    __add__ = __radd__ = _lifted(operator.add)
    __mul__ = __rmul__ = _lifted(operator.mul)
    __sub__, __rsub__ = _lifted(operator.sub), _lifted(lambda a, b: b - a)
    __truediv__, __rtruediv__ = _lifted(operator.truediv), _lifted(lambda a, b: b / a)
    __pow__, __abs__, __neg__ = _lifted(operator.pow), _lifted(abs), _lifted(operator.neg)


@cache
def _axis(name):
    """The values of a source and their weights."""
    _, law, size = SOURCES[name]
    shape = [size if other == name else 1 for other in SOURCES]
    if hasattr(law, "pmf"):
        values = law.support()[0] + np.arange(size)
        return values.reshape(shape), law.pmf(values).reshape(shape)
    edges = np.linspace(0, 1, size + 1)
    if np.isinf(law.support()[1]):  # closer together in the tails
        edges = (1 - np.cos(np.pi * edges)) / 2
    return law.ppf((edges[1:] + edges[:-1]) / 2).reshape(shape), np.diff(edges).reshape(shape)


def _mean(variable, given=None):
    values, kept = np.broadcast_arrays(variable.values, 1.0 if given is None else given.values)
    read = [name for name, size in zip(SOURCES, values.shape, strict=True) if size > 1]
    weights = reduce(operator.mul, [_axis(name)[1] for name in read], kept)
    if weights.sum() < RAREST_CONDITION:
        raise NoOracleError
    return (np.where(weights == 0, 0, values) * weights).sum() / weights.sum()


def on_grid(query, t=0):
    """The answer to about two decimals, or nan if there is none."""
    names = {name: Grid(_axis(name)[0]) for name in SOURCES}
    names |= {name: getattr(np, re.sub("^a", "arc", name)) for name in FUNCTIONS}
    names |= {"t": float(t), "F": operator.truediv}
    names |= {"max_of": _lifted(np.maximum), "min_of": _lifted(np.minimum), "P": _mean, "E": _mean}
    names["Var"] = lambda x, given=None: _mean(x * x, given) - _mean(x, given) ** 2
    names["cdf"] = lambda x, at: _mean(x <= at)
    with np.errstate(all="ignore"):
        return float(eval(query, names))


def in_probkit(query, t):
    names = {name: getattr(pk, name) for name in pk.__all__}
    names |= {name: getattr(sympy, name) for name in [*FUNCTIONS, "pi", "oo"]}
    names |= {name: pk.RandomVariable(law) for name, (law, _, _) in SOURCES.items()}
    names |= {"RV": pk.RandomVariable, "F": Fraction, "t": t, "x": sympy.Symbol("x")}
    names["cdf"] = lambda x, at: x.distribution().cdf(at)
    return eval(query, names)
