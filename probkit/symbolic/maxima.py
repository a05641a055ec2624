"""The global maximum of a function of one variable: every peak and both ends, compared."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import sympy
from flint import arb

from probkit.errors import UnsupportedError
from probkit.numbers.algebra import attempt, differentiated, expanded, size
from probkit.numbers.comparison import compare
from probkit.numbers.enclosure import ball, precision
from probkit.numbers.polynomials import pay
from probkit.numbers.roots import Root
from probkit.numbers.rounding import ceiling, floor
from probkit.symbolic.cases import BRANCHING, corners
from probkit.symbolic.cells import Cell
from probkit.symbolic.regions import End, Ends
from probkit.symbolic.roots import (
    BITS,
    SignChart,
    closed_roots,
    inner_point,
    sign_chart,
    simplest_near,
    strictly_between,
)
from probkit.symbolic.signs import Signs, vanishes
from probkit.symbolic.singularities import divisors, is_finite
from probkit.symbolic.tails import STARTS, Tail


class Curve(NamedTuple):
    """A continuous function of x alone, which is smooth but for corners, between two ends.

    >>> x = sympy.Symbol("x", real=True)
    >>> curve = Curve(x**3 - 3 * x, x, Ends(End(sympy.S(-2), True), End(sympy.S(3), True)))
    >>> [peak.value for peak in curve.peaks()], curve.highest(curve.peaks())
    ([-1, 3], [End(value=3, closed=True)])
    """

    value: sympy.Expr
    x: sympy.Symbol
    ends: Ends
    has_one_peak: bool = False
    """Is the slope's sign known to change at most once, from + to -?"""
    whole: bool = False
    """Does x take whole values only? Then the ends are whole too."""

    def peaks(self) -> list[End]:
        """The local maxima, and the ends that the function rises towards."""
        points, signs = self._slope_chart()
        if 0 in signs:
            raise UnsupportedError(f"no maximum is proved: a whole interval of {self.x} is flat")
        inside = [p for p, turn in zip(points, pairwise(signs), strict=True) if turn == (1, -1)]
        if self.whole:  # the best whole number is next to a peak
            inside = [side(p) for p in inside for side in (floor, ceiling)]
        peaks = [self.ends.low] * (signs[0] < 0) + [End(point, True) for point in inside]
        return list(dict.fromkeys(peaks + [self.ends.high] * (signs[-1] > 0)))

    def _slope_chart(self) -> SignChart:
        x, (low, high) = self.x, (end.value for end in self.ends)
        amounts = {a for part in self.value.atoms(*BRANCHING) for a in corners(part) if a.has(x)}
        pay(300 * len(amounts) * size(self.value))
        breaks = {root for a in amounts for root in closed_roots(a, x, Signs(Cell()))}
        below = divisors(sympy.Tuple(*amounts))
        poles = {root for a in below for root in closed_roots(a, x, Signs(Cell()))}
        if strictly_between(poles, low, high):
            raise UnsupportedError(f"there is no exact method for a maximum in {x} across poles")
        chart, before = SignChart([], []), None
        for left, right in pairwise([low, *strictly_between(breaks, low, high), high]):
            form = self._form_at(inner_point(left, right))
            if not is_finite(form) or (before is not None and self._jumps(before - form, left)):
                raise UnsupportedError(
                    f"there is no exact method for a maximum in {x} across jumps"
                )
            points, signs = sign_chart(differentiated(form, x), x, left, right, self.has_one_peak)
            chart, before = SignChart([*chart.points, *points, right], chart.signs + signs), form
        return SignChart(chart.points[:-1], chart.signs)

    def _jumps(self, change: sympy.Expr, point: sympy.Expr) -> bool:
        may_jump = self.value.has(sympy.Piecewise, sympy.sign, sympy.Heaviside)
        return may_jump and not vanishes(change.xreplace({self.x: point}))

    def _form_at(self, point: sympy.Expr) -> sympy.Expr:
        """The smooth formula that the function has around a point."""
        at = {self.x: point}

        def form(part: sympy.Expr) -> sympy.Expr:
            if isinstance(part, sympy.Piecewise):
                return next(piece for piece, where in part.args if where.xreplace(at))
            if isinstance(part, sympy.Abs):
                return part.args[0] * (compare(part.args[0].xreplace(at), 0) or 1)
            if isinstance(part, sympy.Max | sympy.Min):
                best = part.xreplace(at)
                return next(a for a in part.args if compare(a.xreplace(at), best) == 0)
            return part.xreplace(at)

        return self.value.replace(lambda part: isinstance(part, BRANCHING), form)

    def height(self, point: sympy.Expr, bits: int = BITS) -> arb:
        with precision(bits):
            return ball(self.value, {self.x: ball(point)})

    def highest(self, peaks: list[End]) -> list[End]:
        """The peaks that no other is proved to be above. One of unknown height is among them."""
        heights = {peak: self.height(peak.value, 2 * BITS) for peak in peaks}
        return [p for p in peaks if not any(heights[p] < other for other in heights.values())]

    def is_unbounded(self, end: End) -> bool:
        """Is the function proved to rise without bound towards this end?"""
        with precision(BITS):
            tail = Tail(self.value, self.x, end.value, 1 if end == self.ends.low else -1)
            return any(map(tail.is_unbounded_beyond, STARTS))

    def is_as_high(self, a: sympy.Expr, b: sympy.Expr) -> bool:
        """Is the function proved equal at two points, by a symmetry or by algebra?"""
        mirrored = self.value.xreplace({self.x: simplest_near(a + b) - self.x})
        if attempt(lambda: expanded(mirrored - self.value) == 0, False):
            return True
        exact = not (a + b).has(Root) and size(self.value) < 200
        return exact and compare(*(self.value.xreplace({self.x: p}) for p in (a, b))) == 0
