"""A proof by Descartes' rule of signs that a sum of digammas and logs falls through 0 at most once.

Its slope is a quotient of polynomials, since ψ'(z + 1) = ψ'(z) - 1/z².
"""

from __future__ import annotations

from collections import defaultdict
from itertools import groupby

import sympy
from flint import fmpq, fmpq_poly

from probkit.numbers.algebra import differentiated, is_rational_function
from probkit.numbers.polynomials import pay
from probkit.symbolic.cells import distributed
from probkit.symbolic.tails import Tail

_MAX_SHIFT = 1500
Quotient = tuple[fmpq_poly, fmpq_poly]


def falls_once(value: sympy.Expr, x: sympy.Symbol, low: sympy.Expr) -> bool:
    """Is its sign above `low` proved to change at most once, and from + to -?"""
    slope = _as_quotient(differentiated(value, x), x) if low.is_Rational else None
    if slope is None:
        return False
    shifted = (side(fmpq_poly([_number(low), 1])).coeffs() for side in slope)
    above, below = ([s for s, _ in groupby(1 if c > 0 else -1 for c in cs if c)] for cs in shifted)
    signs = [sign * below[0] for sign in above] if len(below) == 1 else []
    if signs == [-1, 1]:  # it falls, and then rises to its limit
        return bool(Tail(value, x, sympy.oo, -1).limit().is_nonpositive)
    return signs == [-1]


def _number(value: sympy.Rational) -> fmpq:
    return fmpq(int(value.p), int(value.q))


def _polynomial(value: sympy.Expr, x: sympy.Symbol) -> fmpq_poly:
    return fmpq_poly(list(map(_number, reversed(sympy.Poly(value, x).all_coeffs()))))


def _as_quotient(slope: sympy.Expr, x: sympy.Symbol) -> Quotient | None:
    terms: list[Quotient] = []
    weights: defaultdict[int, fmpq] = defaultdict(fmpq)  # of ψ'(x + k), by k
    for term in distributed(slope):
        c, kernel = term.as_coeff_Mul()
        if (
            kernel.func == sympy.polygamma
            and kernel.args[0] == 1
            and (kernel.args[1] - x).is_Integer
        ):
            weights[int(kernel.args[1] - x)] += _number(c)
        elif is_rational_function(term):
            above, below = term.as_numer_denom()
            terms.append((_polynomial(above, x), _polynomial(below, x)))
        else:
            return None
    if not weights or sum(weights.values()) != 0 or max(weights) - min(weights) > _MAX_SHIFT:
        return None
    passed = fmpq()
    pay((max(weights) - min(weights)) ** 2)
    for k in range(min(weights), max(weights)):
        passed += weights[k]
        terms += [(fmpq_poly([passed]), fmpq_poly([k, 1]) ** 2)] if passed else []
    while len(terms) > 1:  # in pairs, so that the long products are few
        pairs = zip(terms[::2], terms[1::2], strict=False)
        terms = [(a * d + c * b, b * d) for (a, b), (c, d) in pairs] + terms[len(terms) // 2 * 2 :]
    return terms[0] if terms else None
