"""An inequality or equation, rewritten as cases that bound one variable directly."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import TypeAlias

import sympy

from probkit.budget import spend
from probkit.errors import UnsupportedError
from probkit.numbers.algebra import factored, size
from probkit.numbers.comparison import sign
from probkit.numbers.messages import named
from probkit.symbolic.cells import Claim, Relation, distributed
from probkit.symbolic.terms import degree_in

Cases: TypeAlias = "list[list[Claim]]"
"""Disjoint alternatives, each a list of claims that all hold."""

UNSOLVED: Claim = (sympy.Dummy("unsolved"), ">")
"""Marks a case that was not solved. That is an error only where the case can occur."""

_HALF_TURNS = 4
_ALWAYS: Cases = [[]]
# Rising functions, each with its inverse and the size that it tends to.
_BOUNDED = {sympy.atan: (sympy.tan, sympy.pi / 2), sympy.erf: (sympy.erfinv, sympy.S.One)}
_MAX_DEGREE = 12
_SIGN_TESTS: list[tuple[int, Relation, int]] = [(1, ">", 1), (-1, ">", -1), (1, "==", 0)]


def solved(amount: sympy.Expr, relation: Relation, x: sympy.Symbol) -> Cases:
    """The claim as cases whose claims are free of x, or have the form ±(x - bound).

    It inverts powers, exp and log, factors polynomials and quotients, and completes squares.
    """
    spend(500 + 30 * size(amount), "solving the conditions", "use simpler or fewer of them")
    parts: defaultdict[sympy.Expr, sympy.Expr] = defaultdict(lambda: sympy.S.Zero)
    for term in distributed(amount):
        coefficient, inner = term.as_independent(x, as_Add=False)
        parts[inner] += coefficient
    rest = parts.pop(sympy.S.One, sympy.S.Zero)
    varying = [(inner, c) for inner, c in parts.items() if (factored(c) if c.is_Add else c) != 0]
    if not varying:
        return [[(rest, relation)]]
    inner, coefficient = varying[0]
    if (
        len(varying) > 1
        or inner.is_Mul
        or (inner.is_Pow and inner.exp.is_Integer and inner.exp < 0)
    ):
        return _by_factors(amount, relation, x)
    return (
        _when(coefficient, ">", lambda: _isolated(inner, 1, -rest / coefficient, relation, x))
        + _when(-coefficient, ">", lambda: _isolated(inner, -1, -rest / coefficient, relation, x))
        + _when(coefficient, "==", lambda: [[(rest, relation)]])
    )


def _when(amount: sympy.Expr, relation: Relation, then: Callable[[], Cases]) -> Cases:
    """The cases under a guard. They are not built if it is false, as they may not be real."""
    known = sign(amount)
    if known is None:
        return [[(amount, relation), *case] for case in then()]
    return then() if known in {">": (1,), ">=": (0, 1), "==": (0,)}[relation] else []


def _both(first: Cases, second: Cases) -> Cases:
    spend(20 * len(first) * len(second), "solving the conditions", "use simpler or fewer of them")
    return [one + other for one in first for other in second]


def _isolated(
    inner: sympy.Expr, side: int, level: sympy.Expr, relation: Relation, x: sympy.Symbol
) -> Cases:
    """side × (inner - level) in the relation to 0."""

    def at(argument: sympy.Expr, bound: sympy.Expr, turn: int = 1) -> Cases:
        return solved(side * turn * (argument - bound), relation, x)

    def inner_is_above() -> Cases:
        return _ALWAYS if side > 0 and relation != "==" else []

    if inner == x:
        return [[(side * (x - level), relation)]]
    if isinstance(inner, sympy.log):
        return at(inner.args[0], sympy.exp(level))
    if isinstance(inner, sympy.cot):
        turned = sympy.tan(inner.args[0] - sympy.pi / 2, evaluate=False)
        return _periodic(turned, -side, -level, relation, x)
    if isinstance(inner, sympy.sin | sympy.cos | sympy.tan):
        return _periodic(inner, side, level, relation, x)
    if isinstance(inner, sympy.erfinv):
        return at(inner.args[0], sympy.erf(level))
    if isinstance(inner, sympy.asin):  # which reaches its bounds
        reach, crossing = sympy.pi / 2, lambda: at(inner.args[0], sympy.sin(level))
        inside = _when(reach - level, ">=", lambda: _when(reach + level, ">=", crossing))
        below = _when(level - reach, ">", lambda: _ALWAYS * (side < 0 and relation != "=="))
        return inside + below + _when(-reach - level, ">", inner_is_above)
    if type(inner) in _BOUNDED:
        inverse, reach = _BOUNDED[type(inner)]
        inside = _when(
            reach - level,
            ">",
            lambda: _when(reach + level, ">", lambda: at(inner.args[0], inverse(level))),
        )
        below = _when(level - reach, ">=", lambda: _ALWAYS * (side < 0 and relation != "=="))
        return inside + below + _when(-reach - level, ">=", inner_is_above)
    base, exponent = inner.as_base_exp()
    if not base.has(x):

        def reached() -> Cases:
            inside = _when(level, ">", lambda: at(exponent * sympy.log(base), sympy.log(level)))
            return inside + _when(-level, ">=", inner_is_above)

        def vanishing() -> Cases:  # 0**0 is 1
            zero = _both(solved(exponent, ">", x), [[(-side * level, relation)]])
            return zero + _both(solved(exponent, "==", x), [[(side * (1 - level), relation)]])

        alternating = _when(-base, ">", lambda: [[UNSOLVED]])
        return _when(base, ">", reached) + _when(base, "==", vanishing) + alternating
    direction = None if exponent.has(x) or exponent == 1 else sign(exponent)
    if not direction:
        raise _unsolvable(inner - level)
    if exponent.is_odd and direction > 0:
        above = _when(level, ">=", lambda: at(base, level ** (1 / exponent)))
        return above + _when(-level, ">", lambda: at(base, -((-level) ** (1 / exponent))))

    def from_root() -> Cases:
        root = sympy.S.Zero if level.is_nonpositive else level ** (1 / exponent)
        if not exponent.is_even or direction < 0:
            return at(base, root, direction)
        right = _both(solved(base, ">=", x), at(base, root))
        return right + _both(solved(-base, ">", x), at(-base, root))

    attained: Relation = ">=" if direction > 0 else ">"
    cases = _when(level, attained, from_root) + _when(
        -level, ">" if direction > 0 else ">=", inner_is_above
    )
    if exponent.is_integer and not (exponent.is_even and direction > 0):
        # These cases hold for a base of 0 or more. Below that, the sign depends on the exponent.
        return _both(solved(base, ">=", x), cases) + _both(solved(-base, ">", x), [[UNSOLVED]])
    return cases


def _periodic(
    wave: sympy.Expr, side: int, level: sympy.Expr, relation: Relation, x: sympy.Symbol
) -> Cases:
    """Half a turn at a time, on which the function only rises or only falls."""
    angle = wave.args[0] + sympy.pi / 2 * int(isinstance(wave, sympy.cos))

    def half_turn(k: int) -> Cases:
        phase = angle - k * sympy.pi
        if isinstance(wave, sympy.tan):
            found = solved(side * (phase - sympy.atan(level)), relation, x)
        else:

            def crossing() -> Cases:
                return solved(side * ((-1) ** abs(k) * phase - sympy.asin(level)), relation, x)

            found = _when(1 - level, ">=", lambda: _when(1 + level, ">=", crossing))
            found += _when(-side * level - 1, ">", lambda: _ALWAYS * (relation != "=="))
        inside = _both(solved(phase + sympy.pi / 2, ">=", x), solved(sympy.pi / 2 - phase, ">", x))
        return _both(inside, found)

    reach = (2 * _HALF_TURNS + 1) * sympy.pi / 2
    beyond = _both(solved(angle - reach, ">=", x) + solved(-angle - reach, ">", x), [[UNSOLVED]])
    return beyond + [case for k in range(-_HALF_TURNS, _HALF_TURNS + 1) for case in half_turn(k)]


def _by_factors(amount: sympy.Expr, relation: Relation, x: sympy.Symbol) -> Cases:
    factors = [f.as_base_exp() for f in sympy.Mul.make_args(factored(sympy.together(amount)))]
    factors = [(base, e) if e.is_Integer else (base**e, sympy.S.One) for base, e in factors]
    varying = [(base, exponent) for base, exponent in factors if base.has(x)]
    if len(varying) == 1 and varying[0][1] == 1 and not _is_simple(varying[0][0], x):
        others = sympy.Mul(*[base**exponent for base, exponent in factors if not base.has(x)])
        degree = degree_in(varying[0][0], x)
        polynomial = (
            None if degree is None or degree > 4 * _MAX_DEGREE else varying[0][0].as_poly(x)
        )
        if polynomial is None or not 2 <= polynomial.degree() <= _MAX_DEGREE:
            raise _unsolvable(amount)
        if polynomial.degree() == 2:
            return _by_square(polynomial, others, relation, x)
        if not (polynomial.domain.is_ZZ or polynomial.domain.is_QQ):
            raise _unsolvable(amount)
        roots = [(x - root, sympy.S.One) for root in polynomial.real_roots()]
        factors = [(others * polynomial.LC(), sympy.S.One), *roots]
    return _by_signs(factors, relation, x)


def _is_simple(amount: sympy.Expr, x: sympy.Symbol) -> bool:
    """Does x occur in one place only, once like terms are gathered?"""
    inners = {term.as_independent(x, as_Add=False)[1] for term in distributed(amount)} - {1}
    return len(inners) == 1 and not inners.pop().is_Mul


def _by_square(
    quadratic: sympy.Poly, scale: sympy.Expr, relation: Relation, x: sympy.Symbol
) -> Cases:
    a, b, c = quadratic.all_coeffs()

    def completed() -> Cases:
        return solved(scale * (a * (x + b / (2 * a)) ** 2 + c - b**2 / (4 * a)), relation, x)

    linear = _when(a, "==", lambda: solved(scale * (b * x + c), relation, x))
    return _when(a, ">", completed) + _when(-a, ">", completed) + linear


def _by_signs(
    factors: list[tuple[sympy.Expr, sympy.Integer]], relation: Relation, x: sympy.Symbol
) -> Cases:
    signed: dict[int, Cases] = {1: _ALWAYS, -1: []}
    zero: Cases = []
    for base, exponent in factors:
        known = sign(base)
        above, below, at = (
            solved(turn * base, test, x) if known is None else _ALWAYS * (known == wanted)
            for turn, test, wanted in _SIGN_TESTS
        )
        if exponent > 0:
            zero += _both(signed[1] + signed[-1], at)
        flip = -1 if exponent.is_odd else 1
        signed = {s: _both(signed[s], above) + _both(signed[s * flip], below) for s in signed}
    return {">": signed[1], ">=": signed[1] + zero, "==": zero}[relation]


def _unsolvable(amount: sympy.Expr) -> UnsupportedError:
    return UnsupportedError(
        f"there is no exact method to find where {named(amount)} is positive: a condition must be "
        "linear, factor, or be built of powers, exp and log"
    )
