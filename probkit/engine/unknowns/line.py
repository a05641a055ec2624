"""Exact points on the real line: the roots of a polynomial, and points between them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cmp_to_key
from itertools import count, pairwise
from typing import Any

import sympy
from flint import arb, fmpq, fmpq_poly

from probkit.display import shortened
from probkit.errors import UnsupportedError
from probkit.numbers.algebra import expanded, factored
from probkit.numbers.comparison import sign
from probkit.numbers.polynomials import pay


def sign_of(amount: sympy.Expr) -> int:
    """-1, 0 or 1, for every value of the symbols, or else a refusal."""
    if (found := sign(amount)) is None and (found := sign(factored(amount))) is None:
        raise UnsupportedError(
            f"the answer depends on the sign of {shortened(str(factored(amount)))}: put in "
            "numbers for what it holds"
        )
    return found


def order(left: sympy.Expr, right: sympy.Expr) -> int:
    """The sign of left - right, either of which may be infinite."""
    if left == right:
        return 0
    if left.is_infinite or right.is_infinite:
        return sign_of(left) if left.is_infinite else -sign_of(right)
    return sign_of(left - right)


def ascending(points: Iterable[sympy.Expr]) -> list[sympy.Expr]:
    """The points in order, each once."""
    found = sorted(dict.fromkeys(points), key=cmp_to_key(order))
    return found[:1] + [b for a, b in pairwise(found) if order(a, b)]


def real_roots(polynomial: sympy.Expr, x: sympy.Symbol) -> list[sympy.Expr]:
    """In order, each once. A root that takes more than a square root to write is refused."""
    roots = []
    pay(5000)
    for factor in sympy.Mul.make_args(factored(polynomial)):
        base = factor.as_base_exp()[0]
        if not base.has(x):
            continue
        pay(100 * max((int(p.exp) for p in base.atoms(sympy.Pow) if p.base == x), default=0))
        *high, b, c = (poly := sympy.Poly(base, x)).all_coeffs()
        if len(high) > 1:
            if not (poly.domain.is_ZZ or poly.domain.is_QQ) or root_intervals([*high, b, c][::-1]):
                raise UnsupportedError(
                    f"this needs a root of an equation of degree {len(high) + 1}"
                )
            continue
        sign_of(poly.LC())  # refuses one that may be 0
        if not high:
            roots.append(expanded(-c / b))
        elif sign_of(gap := factored(b**2 - 4 * high[0] * c)) >= 0:
            roots += [expanded((s * sympy.sqrt(gap) - b) / (2 * high[0])) for s in (-1, 1)]
    return ascending(roots)


def root_intervals(coefficients: Sequence[sympy.Rational]) -> list[tuple[sympy.Expr, sympy.Expr]]:
    """Rationals on both sides of each real root, in order and apart. The constant comes first."""
    pay(len(coefficients) ** 2 * (3000 + max(map(bits_of, coefficients))))
    roots: Any = fmpq_poly([fmpq(c.p, c.q) for c in coefficients]).complex_roots()
    balls = (root.real for root, _ in roots if root.imag.is_zero())
    parts = ((_exactly(ball.mid()), _exactly(ball.rad())) for ball in balls)
    return sorted((middle - radius, middle + radius) for middle, radius in parts)


def _exactly(point: arb) -> sympy.Expr:
    digits, exponent = map(int, point.man_exp())
    return digits * sympy.Integer(2) ** exponent


def bits_of(number: sympy.Expr) -> int:
    return sum((abs(n.p) | n.q).bit_length() for n in number.atoms(sympy.Rational))


def between(low: sympy.Expr, high: sympy.Expr) -> sympy.Expr:
    """A point well inside an interval: a short rational, unless the ends have symbols."""
    if low.is_infinite or high.is_infinite:
        if low.is_infinite and high.is_infinite:
            return sympy.S.Zero
        end, side = (high, -1) if low.is_infinite else (low, 1)
        return (
            end + side if end.free_symbols else sympy.Integer(int(end)) + side * (2 + abs(int(end)))
        )
    middle = (low + high) / 2
    if middle.free_symbols or (high - low).free_symbols:
        return middle
    whole = bits_of(middle)
    for bits in count():
        pay(300 + ((whole + bits) // 200) ** 2)
        scaled = middle * 2**bits
        close = scaled if scaled.is_Rational else sympy.Rational(scaled.evalf(20 + whole + bits))
        point = sympy.Rational(round(Fraction(close.p, close.q)), 2**bits)
        if 3 * low + high < 4 * point < low + 3 * high:
            return point
    raise AssertionError
