"""A sum without a closed form, as an exact number with certified digits."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from heapq import heappop, heappush
from itertools import count
from math import lcm
from typing import Any, NamedTuple

import sympy
from flint import arb

from probkit.budget import bounded
from probkit.errors import UnsupportedError
from probkit.numbers.analytic import Function
from probkit.numbers.asymptotics import NoBoundError, Term, require
from probkit.numbers.basic_functions import (
    LowerShare,
    UpperShare,
    derivative,
    in_basic_functions,
    pay,
    unit,
)
from probkit.numbers.branches import KINKS, resolved
from probkit.numbers.certified import Accumulation
from probkit.numbers.dummies import Dummy
from probkit.numbers.indicator import Indicator
from probkit.numbers.quadrature import DivergenceError, integrals, integrated
from probkit.numbers.rounding import ceiling, floor
from probkit.numbers.tails import Tail, doublings

_K = sympy.Symbol("k", integer=True)
_J = Dummy("j", integer=True, nonnegative=True)
_T = Dummy("t", positive=True)
_BLOCK = 16  # a run of so few terms is added up one by one
_LONG = 500  # and from so many, an integral may stand for them
_MAX_PERIOD = 30


@bounded
def certified_sum(term: sympy.Expr, k: sympy.Symbol, low: Any, high: Any) -> sympy.Expr:
    """The sum over the whole numbers from low to high, if it is proved to converge absolutely.

    The ends are constants, and may be infinite. The term holds only k.

    >>> k = sympy.Symbol("k")
    >>> total = certified_sum(1 / (k**3 + 1), k, 0, sympy.oo)
    >>> total, total.evalf(10)
    (Sum(1/(k**3 + 1), (k, 0, oo)), 1.686503342)
    """
    return CertifiedSum.proved(term, k, ceiling(_constant(low)), floor(_constant(high)))


def _constant(end: Any) -> sympy.Expr:
    if (end := sympy.sympify(end, strict=True)).free_symbols:
        raise UnsupportedError(f"a sum that ends at {end} has no closed form here: use a number")
    return end


class CertifiedSum(Accumulation):
    """What `certified_sum` returns, apart from a constant factor."""

    variable, notation, letters = _K, sympy.Sum, "k"

    def __new__(cls, body: sympy.Basic, low: sympy.Expr, high: sympy.Expr) -> Any:
        empty = low > high or (low.is_infinite and low == high)
        return sympy.S.Zero if empty else super().__new__(cls, body, low, high)

    def _enclosures(self, bits: int) -> Iterator[arb]:
        body, low, high = self.args
        try:
            yield from _sums([_Run(*run, bits) for run in _runs(body.formula, low, high)], bits)
        except NoBoundError as error:
            divergent = isinstance(error, DivergenceError)
            raise (self._divergent() if divergent else self._unproved()) from None


@lru_cache(maxsize=64)
def _runs(term: sympy.Expr, low: Any, high: Any) -> list[tuple[sympy.Expr, int | None]]:
    """Terms in j, each with a length or None for no end, whose sums from 0 add up to the whole."""
    if low.is_infinite and high.is_infinite:
        return _runs(term, low, sympy.S.NegativeOne) + _runs(term, sympy.S.Zero, high)
    place = high - _J if low.is_infinite else low + _J
    moved = in_basic_functions(in_basic_functions(term, _K).xreplace({_K: place}), _J)
    return [(moved, None if (high - low).is_infinite else int(high - low) + 1)]


class _Run:
    """The terms from j = 0 on, and balls around the sums of stretches of them."""

    def __init__(self, term: sympy.Expr, length: int | None, bits: int) -> None:
        self.term, self.length, self._bits = term, length, bits
        self._function = Function(term, _J)

    def first_tail(self) -> int:
        """The first place from which the rest has a bound."""
        for n in doublings(64):
            if self.rest(2**n).is_finite():
                return int(2**n)
            if Tail(_J, 2**n).diverges(self.term):
                raise DivergenceError
        raise NoBoundError

    def between(self, start: int, stop: int) -> arb:
        """The sum for start <= j < stop: tight for a few terms, and else only a bound."""
        if stop - start > _BLOCK:
            return (stop - start) * self._function.at(arb(start).union(stop - 1))
        found = sum(map(self._function.at, range(start, stop)), arb(0))
        require(found.is_finite())
        return found

    @cached_property
    def _smooth(self) -> _EulerMaclaurin | None:
        with suppress(NoBoundError, UnsupportedError):
            return _EulerMaclaurin(_residue_class(self.term, 1, 0), self._bits)
        return None

    def at_once(self, start: int, stop: int, scale: arb) -> arb | None:
        """The sum of a long stretch that changes slowly, to the digits that the scale calls for."""
        if start > 0 and stop - start > _LONG and self._smooth:
            with suppress(NoBoundError):
                return self._smooth.between(start, stop, scale)
        return None

    def rest(self, start: int) -> arb:
        """The sum from the start. A falling scale adds at most its first value to its area."""
        tail, found = Tail(_J, start), arb.nan()
        with suppress(NoBoundError, UnsupportedError):
            terms = tail.of(self.term)
            found = sum((tail.integral([t]) + tail.bounded([t]) * unit() for t in terms), arb(0))
            # Where the terms fall only as a power, no number of them would give ten digits.
            if start >= 64 and terms and tail.slope(terms[0].scale)[1]:
                smooth = _smooth_parts(resolved(self.term, tail.sign_of), start)
                sums = [_EulerMaclaurin(part, self._bits).rest(first) for part, first in smooth]
                found = min(found, sum(sums, arb(0)), key=arb.rad)
        return found


def _smooth_parts(term: sympy.Expr, start: int) -> list[tuple[sympy.Expr, int]]:
    """A tail by the remainders of j, which makes floors and remainders smooth: terms and starts."""
    periods = [2 for power in term.atoms(sympy.Pow) if power.base.is_negative]
    for part in term.atoms(sympy.floor, sympy.Mod):
        ratio = part.args[0] / part.args[1] if isinstance(part, sympy.Mod) else part.args[0]
        periods.append(ratio.as_numer_denom()[1])
    require(all(sympy.S(period).is_Integer for period in periods))
    require((period := lcm(*map(int, periods))) <= min(_MAX_PERIOD, start // 8))
    return [(_residue_class(term, period, r), -((r - start) // period)) for r in range(period)]


@lru_cache(maxsize=64)
def _residue_class(term: sympy.Expr, period: int, remainder: int) -> sympy.Expr:
    pay(20_000)
    moved = term.xreplace({_J: period * _J + remainder})
    moved = moved.replace(sympy.floor, lambda z: sympy.floor(sympy.expand(z)))
    waves = (part.has(_J) for part in moved.atoms(sympy.sin, sympy.cos))
    require(not (any(waves) or moved.has(*KINKS, Indicator, LowerShare, UpperShare)))
    return moved.xreplace({_J: _T})


@lru_cache(maxsize=32)
def _derivatives(term: sympy.Expr, order: int) -> list[sympy.Expr]:
    """The term and its derivatives, with the steep factors outside so that their slopes cancel."""
    powers = (factor.as_base_exp() for factor in sympy.Mul.make_args(term) if factor.has(_T))
    steep = [b**n for b, n in powers if isinstance(b, sympy.gamma) or n.has(_T)]
    rate = sympy.Add(*[derivative(factor, _T) / factor for factor in steep])
    found = [term / sympy.Mul(*steep)]
    while len(found) <= order:
        found.append(derivative(found[-1], _T) + rate * found[-1])
    return [sympy.Mul(*steep, factor) for factor in found]


class _EulerMaclaurin:
    """The sum of a smooth term as its integral, corrections at the ends and a bounded error."""

    def __init__(self, term: sympy.Expr, bits: int) -> None:
        self._bits, order = bits, 2 * min(2 + bits // 80, 5)
        self._slopes = _derivatives(term, order)
        self._functions = [Function(slope, _T) for slope in self._slopes]
        evens = range(2, order + 1, 2)
        self._weights = {n: arb.bernoulli(n) / arb.fac_ui(n) for n in evens}
        self._error = self._weights[order] * arb(0, 1)  # times the area under the last derivative

    def _correction(self, end: int) -> arb:
        slopes = (weight * self._functions[n - 1].at(end) for n, weight in self._weights.items())
        return self._functions[0].at(end) / 2 - sum(slopes, arb(0))

    def between(self, start: int, stop: int, scale: arb) -> arb | None:
        """For start <= j < stop; None if the term is not smooth enough there."""
        term, whole = self._functions[0], arb(start).union(stop)
        error = self._error * (stop - start) * self._functions[-1].at(whole)
        scale = scale.max(term.at(whole.mid()).abs_lower() * _LONG)
        if not (error.rad() < scale * arb(2) ** -self._bits and term.at(whole).is_finite()):
            return None
        area = integrated(term, arb(start), arb(stop), self._bits, scale)
        found = area + self._correction(start) - self._correction(stop) + error
        return found if found.is_finite() else None

    def rest(self, start: int) -> arb:
        tail = Tail(_T, start)
        sizes = [Term(abs(arb(c)), scale) for c, scale in tail.of(self._slopes[-1])]
        found = self._correction(start) + self._error * tail.integral(sizes)
        # The integral is the costly part, so it is found no more closely than the rest.
        useful = min(self._bits, max(found.rel_accuracy_bits(), 0) + start.bit_length() + 4)
        *_, area = integrals([(self._slopes[0].xreplace({_T: _T + start}), sympy.oo)], _T, useful)
        require((found + area).is_finite())
        return found + area


class _Block(NamedTuple):
    priority: float
    serial: int
    ball: arb
    run: _Run
    start: int
    stop: int | None


def _sums(runs: list[_Run], bits: int) -> Iterator[arb]:
    """Ever narrower balls around the total. The stretch with the widest ball is halved each time.

    So a distant peak is found, and terms that add nothing are never visited.
    """
    total, scale, serial = arb(0), arb(0), count()
    blocks: list[_Block] = []

    def add(run: _Run, start: int, stop: int | None) -> None:
        nonlocal total, scale
        pay(100 + (stop or start).bit_length() // 200)
        found = run.rest(start) if stop is None else run.between(start, stop)
        if found.is_finite() and (found.is_exact() or (stop and stop - start <= _BLOCK)):
            total, scale = total + found, scale + found.abs_lower()
        else:
            width = float(found.rad().log()) if found.is_finite() else float("inf")
            heappush(blocks, _Block(-width, next(serial), found, run, start, stop))

    for run in runs:
        add(run, 0, stop := run.length or run.first_tail())
        if run.length is None:
            add(run, stop, None)
    for step in count(1):
        allowed = (scale * arb(2) ** -bits).max(total.rad())
        done = not blocks or (
            blocks[0].ball.is_finite() and blocks[0].ball.rad() * len(blocks) <= allowed
        )
        if done or step % (1 + len(blocks) // 8) == 0:
            yield sum((block.ball for block in blocks), total)
        if done:
            return
        *_, rough, run, start, end = heappop(blocks)
        is_level = rough.abs_lower() > 0
        if end and is_level and (found := run.at_once(start, end, scale)) is not None:
            total, scale = total + found, scale + found.abs_lower()
            continue
        middle = start * (4 if start >= 64 else 2) if end is None else (start + end) // 2
        add(run, start, middle)
        add(run, middle, end)
