"""The values and quantiles of a density in floats, for samples and pictures."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple

import mpmath
import numpy as np
import sympy
from flint import arb
from numpy.polynomial import chebyshev
from sympy.printing.pycode import PythonCodePrinter

from probkit.budget import spend
from probkit.distributions.infinite import Infinite, symbols_of_point
from probkit.distributions.pieces import pieces_of
from probkit.distributions.sampling import Floats
from probkit.numbers.algebra import size
from probkit.numbers.enclosure import ball, precision
from probkit.symbolic.integrate.iterated import integrate

if TYPE_CHECKING:
    from probkit.distributions.density import Density

_NODES = chebyshev.chebpts1(24)
_FIT = np.linalg.inv(chebyshev.chebvander(_NODES, len(_NODES) - 1))
_GRID = np.linspace(-1, 1, 513)
_REACH = 6  # exp(π sinh 6) is 1e275
_CHECKS = 50
_WORK = "sampling", "ask for fewer samples"


def _float_at(value: sympy.Expr, point: dict[sympy.Symbol, float], accuracy: int) -> float:
    """A value by balls, which neither overflow nor lose their digits unseen."""
    for bits in (accuracy + 40, 512, 2048):
        with precision(bits):
            found = ball(value, {x: arb(at) for x, at in point.items()})
        if found.rel_accuracy_bits() > accuracy or abs(found) < 1e-320:
            break
    return float(found)


def floats_along(value: sympy.Expr, x: sympy.Symbol, places: list[float]) -> list[float]:
    """A piecewise function at each place, to the few digits that a picture needs."""
    pieces = pieces_of(value, x, -sympy.oo, sympy.oo)
    starts = [float(low) for low, _, _ in pieces]
    spend(20 * len(places) * max(size(form) for *_, form in pieces), "this plot", "simplify it")
    return [_float_at(pieces[bisect_right(starts, at) - 1][2], {x: at}, 20) for at in places]


class _Panel(NamedTuple):
    """The cdf over a range of s, as a Chebyshev series, where x = start + width × stretch(s)."""

    start: float
    width: float
    endless: bool
    low: float
    high: float
    slope: Floats
    area: Floats

    def quantiles(self, areas: Floats) -> Floats:
        """From a table, and then by Newton's method within the table's cell."""
        table = np.maximum.accumulate(chebyshev.chebval(_GRID, self.area))
        cell = table.searchsorted(areas).clip(1, len(_GRID) - 1)
        u = np.interp(areas, table, _GRID)
        for _ in range(2):
            slope = np.maximum(chebyshev.chebval(u, self.slope), 1e-300)
            u = (u - (chebyshev.chebval(u, self.area) - areas) / slope).clip(
                _GRID[cell - 1], _GRID[cell]
            )
        s = (self.low + self.high + u * (self.high - self.low)) / 2
        growth = np.exp(np.pi * np.sinh(s if self.width > 0 else -s))
        found: Floats = self.start + self.width * (growth if self.endless else 1 / (1 + 1 / growth))
        return found


def _panels(
    form: sympy.Expr, x: sympy.Symbol, low: sympy.Expr, high: sympy.Expr
) -> Iterator[_Panel]:
    """The double-exponential substitution makes a tail or an infinite end smooth and short."""
    endless, s = bool(low.is_infinite or high.is_infinite), sympy.Dummy(real=True)
    start, width = (high, -1) if low.is_infinite else (low, 1 if endless else high - low)
    growth = sympy.exp(sympy.pi * sympy.sinh(-s if low.is_infinite else s))
    point = start + width * (growth if endless else growth / (1 + growth))
    speed = abs(width) * sympy.pi * sympy.cosh(s) * growth / (1 if endless else (1 + growth) ** 2)
    with sympy.evaluate(False):
        density = form.xreplace({x: point}) * speed
    pending = [(float(a), a + 1.0) for a in range(-_REACH, _REACH)][::-1]
    while pending:
        spend(30 * len(_NODES) * size(density), "sampling", "use a smoother density")
        a, b = pending.pop()
        nodes = (a + b + _NODES * (b - a)) / 2
        heights = [_float_at(density, {s: at}, 55) for at in nodes.tolist()]
        slope = _FIT @ np.nan_to_num(heights) * (b - a) / 2
        if abs(slope[-3:]).max() > 1e-15 and b - a > 1e-9:
            pending += [((a + b) / 2, b), (a, (a + b) / 2)]
        else:
            area = chebyshev.chebint(slope, lbnd=-1)
            yield _Panel(float(start), float(width), endless, a, b, slope, area)


def quantiles(model: Density, levels: Floats) -> Floats:
    """In floats, by integrating the density. Its total shows whether a narrow peak was missed."""
    spend(2 * len(levels), *_WORK)
    x, panels = sympy.Dummy("x", real=True), list[_Panel]()
    for low, high, form in pieces_of(model.formula(x), x, *model.bounds):
        ends = [low, sympy.S.Zero, high] if low.is_infinite and high.is_infinite else [low, high]
        for a, b in pairwise(ends) if form != 0 else ():
            panels += _panels(form, x, a, b)
    sums = np.cumsum([0, *[max(panel.area.sum(), 0) for panel in panels]])
    if not abs(sums[-1] - 1) < 1e-11:
        return np.array([x for (x,) in by_closed_cdfs(model, levels[:, None])])
    owners, found = sums.searchsorted(levels * sums[-1], "right") - 1, np.empty(len(levels))
    for i in np.unique(owners):
        found[owners == i] = panels[i].quantiles(levels[owners == i] * sums[-1] - sums[i])
    return found


def by_closed_cdfs(model: Infinite[Any], levels: Floats) -> list[tuple[float, ...]]:
    """For each row of levels, each component in turn, from its cdf given those before it."""
    point = model.point()
    parts, t = symbols_of_point(point), sympy.Dummy("t", real=True)
    cdfs = []
    for i, part in enumerate(parts):
        region = [model.region(point), part <= t]
        whole = integrate(model.formula(point), region[:1], reals=parts[i:])
        area = integrate(model.formula(point), region, reals=parts[i:])
        spend(len(levels) * (100 + 3 * size(area)), *_WORK)
        cdfs.append(_Cdf([t, *parts[:i]], area, whole))

    def draw(row: list[float]) -> tuple[float, ...]:
        values: list[float] = []
        for level, cdf in zip(row, cdfs, strict=True):
            values.append(cdf.quantile(level, values))
        return tuple(values)

    return list(map(draw, levels.tolist()))


class _Cdf:
    """A cdf in its first symbol given the others, as an area and the whole that it is part of."""

    def __init__(self, symbols: list[sympy.Symbol], area: sympy.Expr, whole: sympy.Expr) -> None:
        self._symbols, self._area, self._whole = symbols, area, whole
        self._area_in_floats = in_floats(symbols, area)
        self._whole_in_floats = in_floats(symbols[1:], whole)
        self._checks: float = _CHECKS

    def _in_balls(self, formula: sympy.Expr, *values: float) -> float:
        spend(20 * size(formula), *_WORK)
        return _float_at(formula, dict(zip(self._symbols, values, strict=True)), 45)

    def quantile(self, level: float, earlier: list[float]) -> float:
        """Floats may overflow or cancel. Balls check the first few, and all after a bad one."""
        area = partial(self._in_balls, self._area)
        self._checks -= 1
        with suppress(ArithmeticError, TypeError, ValueError):
            found = _solved(self._area_in_floats, earlier, level * self._whole_in_floats(*earlier))
            if self._checks < 0:
                return found
            whole = self._in_balls(self._whole, 0, *earlier)
            if abs(area(found, *earlier) - level * whole) < 1e-11 * whole:
                return found
        self._checks = inf
        return _solved(area, earlier, level * self._in_balls(self._whole, 0, *earlier))


def in_floats(symbols: list[sympy.Symbol], value: sympy.Expr) -> Callable[..., float]:
    """The expression as a quick, approximate function."""
    value = value.replace(
        sympy.betainc_regularized, lambda a, b, *ends: sympy.betainc(a, b, *ends) / sympy.beta(a, b)
    )
    plain = PythonCodePrinter({"fully_qualified_modules": False, "allow_unknown_functions": True})
    quick = sympy.lambdify(symbols, value, "math", printer=plain, dummify=True)
    careful = sympy.lambdify(symbols, value, "mpmath", dummify=True)

    def function(*values: float) -> float:
        try:
            return float(quick(*values))
        except (NameError, OverflowError):  # math lacks a function, or the range
            return float(careful(*map(mpmath.mpf, values)))

    return function


def _solved(area: Callable[..., float], earlier: list[float], level: float) -> float:
    def cdf(at: float) -> float:
        return area(at, *earlier)

    low, high = -1.0, 1.0
    while cdf(low) > level and low > -inf:
        low, high = 2 * low, low
    while cdf(high) <= level and high < inf:
        low, high = high, 2 * high
    while low < (middle := (low + high) / 2) < high and high - low > 1e-13 * abs(middle):
        low, high = (low, middle) if cdf(middle) > level else (middle, high)
    return high
