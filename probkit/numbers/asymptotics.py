"""Arithmetic on enclosures of a function of u that hold for every u from a start to infinity.

An enclosure is a sum of terms, each a coefficient times a scale. A scale is the exponential of a
sum of multiples of u^p log(u)^q and of log(log(u)), so u^3, 2^-u, exp(-u^2) and u! are scales.
A coefficient or a multiple is a rational, or else a ball in which some function of u stays.
Rationals cancel exactly, so the small difference of two large parts is not lost.
"""

from __future__ import annotations

from contextlib import suppress
from functools import cmp_to_key
from typing import Any, NamedTuple, TypeAlias

from flint import arb, fmpq

from probkit.numbers.basic_functions import pay, unit

Real: TypeAlias = Any  # fmpq or arb
Basis: TypeAlias = tuple[Real, Real, int]  # the powers of u, log(u) and log(log(u))
Scale: TypeAlias = dict[Basis, Real]


class Term(NamedTuple):
    coefficient: Real
    scale: Scale


Terms: TypeAlias = list[Term]

LOG: Basis = (0, 1, 0)
LOG_LOG: Basis = (0, 0, 1)
ONE = fmpq(1)
_MAX_TERMS = 4


class NoBoundError(ArithmeticError):
    """No enclosure was found from this start. There may be one from a later start."""


def require(fact: object) -> None:
    if not fact:
        raise NoBoundError


def constant(number: Real) -> Terms:
    """A bounded function, or a constant."""
    if isinstance(number, arb):
        require(number.is_finite())
        if number.is_exact() and abs(number.man_exp()[1]) < 200:
            number = number.fmpq()
    return [] if number == 0 else [Term(number if isinstance(number, arb) else fmpq(number), {})]


def monomial(p: Real, q: Real = 0) -> Scale:
    """u^p log(u)^q."""
    return {basis: fmpq(n) for basis, n in ((LOG, p), (LOG_LOG, q)) if n != 0}


def joined(a: Scale, b: Scale, power: Real = 1) -> Scale:
    """a × b^power."""
    found = dict(a)
    for basis, multiple in b.items():
        if power == -1 and a.get(basis) is multiple:  # one ball stands for one function
            del found[basis]
            continue
        more = multiple if power == 1 else multiple * power
        found[basis] = found[basis] + more if basis in found else more
        if found[basis] == 0:
            del found[basis]
    return found


def growth(scale: Scale) -> int:
    """1 if it seems to grow and -1 if it seems to fall. Bounds are proved by `Beyond.span`."""
    return 0 if not scale else 1 if arb(scale[max(scale)]).mid() > 0 else -1


def _larger_first(a: Term, b: Term) -> int:
    return growth(joined(b.scale, a.scale, -1))


def scaled(terms: Terms, number: Real) -> Terms:
    return [] if number == 0 else [Term(c * number, scale) for c, scale in terms]


def _above_all(terms: Terms) -> Term:
    """A sum as one term, whose scale has the largest multiple of each basis, all being positive."""
    bases = {basis for _, scale in terms for basis in scale}
    top = {b: max(arb(scale.get(b, 0)).upper() for _, scale in terms) for b in bases}
    return Term(sum(c * unit() for c, _ in terms), joined({}, top))


class Beyond:
    """The operations on enclosures, for u from `start` on. The start is at least 4."""

    def __init__(self, start: int) -> None:
        self.start = arb(start)
        self._log = self.start.log()

    def add(self, *parts: Terms) -> Terms:
        """The sum, with its largest term first."""
        terms = [term for part in parts for term in part]
        pay(60 * len(terms) * len(terms).bit_length())
        terms.sort(key=cmp_to_key(_larger_first))
        merged: Terms = []
        for term in terms:
            if merged and not joined(merged[-1].scale, term.scale, -1):
                term = Term(merged.pop().coefficient + term.coefficient, term.scale)
            merged += [] if term.coefficient == 0 else [term]
        if len(merged) > _MAX_TERMS:
            least = merged[_MAX_TERMS - 1 :]
            try:
                merged[_MAX_TERMS - 1 :] = [self.collapsed(least)]
            except NoBoundError:  # their scales are too close to put in order
                merged[_MAX_TERMS - 1 :] = [_above_all(least)]
        return merged

    def times(self, a: Terms, b: Terms) -> Terms:
        if not (a and b):
            return []
        # Built on one top scale, the terms share its balls, which then cancel between them.
        top = joined(a[0].scale, b[0].scale)
        a, b = ([Term(c, joined(s, side[0].scale, -1)) for c, s in side] for side in (a, b))
        return self.add([Term(c * d, joined(top, joined(s, t))) for c, s in a for d, t in b])

    def collapsed(self, terms: Terms) -> Term:
        """A sum as one term, of the scale of its first."""
        if not terms:
            return Term(fmpq(0), {})
        (first, top), *rest = terms
        return Term(sum((c * self.span(joined(s, top, -1)) for c, s in rest), first), top)

    def bounded(self, terms: Terms) -> arb:
        """A ball around all its values."""
        found = sum((c * self.span(scale) for c, scale in terms), arb(0))
        require(found.is_finite())
        return found

    def sign(self, terms: Terms) -> int | None:
        with suppress(NoBoundError):
            first = self.collapsed(terms).coefficient
            return 1 if first > 0 else -1 if first < 0 else None if terms else 0
        return None

    def at_start(self, scale: Scale) -> arb:
        parts = (
            c * self.start**p * self._log**q * self._log.log() ** r
            for (p, q, r), c in scale.items()
        )
        return sum(parts, arb(0)).exp()

    def span(self, scale: Scale) -> Real:
        """A ball around all the values of a scale that does not rise."""
        if not scale:
            return ONE
        pay(150 * len(scale))
        require(scale[LOG_LOG] < 0 if set(scale) == {LOG_LOG} else self.slope(scale)[0] < 0)
        return unit() * self.at_start(scale)

    def slope(self, scale: Scale) -> tuple[arb, bool]:
        """A ball around d log(scale)/d log(u), and True; or else an upper bound, and False."""
        slow = scale.get(LOG, 0) + scale.get(LOG_LOG, 0) * unit() / self._log
        fast = [
            Term(c * n, monomial(p, q - lower))
            for (p, q, r), c in scale.items()
            if (p, q, r) not in (LOG, LOG_LOG)
            for lower, n in enumerate((p, q))
            if n != 0
        ]
        if not fast:
            return slow, True
        terms = self.add(fast, constant(slow))
        if not terms or growth(terms[0].scale) <= 0:
            return self.bounded(terms), True
        first, top = self.collapsed(terms)
        require(first < 0)
        self.span(joined({}, top, -1))  # so the top is least at the start
        return arb(first).upper() * self.at_start(top), False

    def integral(self, terms: Terms) -> arb:
        """A ball around its integral from the start to infinity."""
        total = arb(0)
        for coefficient, scale in terms:
            slope, is_two_sided = self.slope(scale)
            require(slope < -1)
            area = self.at_start(scale) * self.start / (-1 - slope)
            total += coefficient * area * (1 if is_two_sided else unit())
        require(total.is_finite())
        return total

    def _relative(self, terms: Terms) -> tuple[Term, Terms, arb]:
        """A sum as first × (1 + rest), with a ball around 1 + θ rest for θ from 0 to 1."""
        require(terms and terms[0].coefficient != 0)
        first, *others = terms
        rest = [Term(c / first.coefficient, joined(s, first.scale, -1)) for c, s in others]
        return first, rest, 1 + unit() * self.bounded(rest)

    def power(self, terms: Terms, exponent: Real) -> Terms:
        """A constant power."""
        whole = isinstance(exponent, fmpq) and exponent.q == 1
        if whole and exponent > 0 and (exponent == 2 or not self.sign(terms)):
            half = terms if exponent < 4 else self.power(terms, fmpq(exponent.p // 2))
            square = self.times(half, half) if exponent > 1 else constant(ONE)
            return self.times(square, terms) if exponent.p % 2 else square
        (first, scale), rest, near = self._relative(terms)
        require(near > 0 and (whole or first > 0))
        small = whole and abs(exponent) < 100
        size = constant(first ** int(exponent.p) if small else arb(first) ** exponent)
        leading = [Term(size[0].coefficient, joined({}, scale, exponent))]
        # The mean value theorem, here and in `log` and `exp`.
        change = scaled(rest, exponent * near ** (exponent - 1))
        return self.times(leading, self.add(constant(ONE), change))

    def log(self, terms: Terms) -> Terms:
        (first, scale), rest, near = self._relative(terms)
        require(near > 0 and first > 0)
        parts = [
            Term(c * unit(), monomial(0, 1)) if r else Term(c, monomial(p, q))  # log log u < log u
            for (p, q, r), c in scale.items()
        ]
        return self.add(parts, constant(arb(first).log()), scaled(rest, 1 / near))

    def exp(self, terms: Terms) -> Terms:
        scale: Scale = {}
        size, falling, beyond = arb(1), [], []
        for term in terms:
            powers = term.scale.get(LOG, fmpq(0)), term.scale.get(LOG_LOG, fmpq(0))
            if growth(term.scale) < 0:
                falling.append(term)
            elif not term.scale:
                size *= arb(term.coefficient).exp()
            elif set(term.scale) <= {LOG, LOG_LOG} and not any(isinstance(n, arb) for n in powers):
                p, q = (int(n.p) if n.q == 1 else n for n in powers)  # an int hashes faster
                scale = joined(scale, {(p, q, 0): term.coefficient})
            else:
                beyond.append(term)
        if beyond:
            scale, size = joined(scale, self._majorant(beyond)), size * unit()
        change = scaled(falling, (unit() * self.bounded(falling)).exp())
        return self.times([Term(constant(size)[0].coefficient, scale)], [Term(ONE, {}), *change])

    def _majorant(self, exponent: Terms) -> Scale:
        """A scale above the exponential of something, such as -2^u, that is not itself one."""
        first, top = self.collapsed(exponent)
        require(first < 0)
        for p in (2, 1, fmpq(1, 8)):
            with suppress(NoBoundError):
                most = arb(self.span(joined(monomial(p), top, -1))).upper()
                return {(p, 0, 0): (arb(first).upper() / most).upper()}
        raise NoBoundError
