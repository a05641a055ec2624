"""Signs and equality of exact values: proved, or reported as undecided."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import chain, count, islice
from random import Random
from typing import Any

from probkit.budget import bounded, spend
from probkit.errors import InputError, UnsupportedError
from probkit.numbers.arithmetic import expression
from probkit.numbers.conversion import Number, NumberLike, exact, infinite_sign, is_number
from probkit.numbers.lazy import has_symbols, is_symbolic, sympy
from probkit.numbers.messages import named
from probkit.numbers.rational import integer_product

_QUICK_BITS = (24, 64, 256)
_PATIENT_BITS = (1024, 4096, 16384, 65536)
_PATIENT_STEPS = 2_500_000
_FEW_TERMS = 10


def _numeric_sign(constant: sympy.Expr, precisions: tuple[int, ...]) -> int | None:
    from probkit.numbers.enclosure import enclose

    for bits in precisions:
        ball = enclose(constant, bits)
        if ball > 0 or ball < 0 or ball.is_zero():
            return (ball > 0) - (ball < 0)
    return None


def provably_zero(value: sympy.Expr) -> bool:
    """Does algebra reduce the expression to 0, wherever it has a value? False proves nothing."""
    from probkit.numbers.identities import agree

    if value.is_Atom or value.has(sympy.zoo):
        return bool(value == 0)
    return agree(value, sympy.S.Zero)


def sign(value: Number | int) -> int | None:
    """-1, 0 or 1; None for a formula whose symbols leave it open.

    The sign of a constant is certified. If that is not possible, this raises.
    """
    if isinstance(value, (int, Fraction)):
        top = value.numerator
        return (top > 0) - (top < 0)
    if value.is_Rational or value in (sympy.oo, -sympy.oo):
        return bool(value > 0) - bool(value < 0)
    if value.free_symbols:
        pay_for_signs(value)
        return 1 if value.is_positive else -1 if value.is_negative else 0 if value.is_zero else None
    found = _numeric_sign(value, _QUICK_BITS)
    if found is None:
        from probkit.numbers.algebra import attempt

        patient = partial(_numeric_sign, value, _PATIENT_BITS)
        found = 0 if provably_zero(value) else attempt(patient, None, _PATIENT_STEPS)
    if found is None:
        raise UnsupportedError(
            f"cannot decide the sign of {named(value)}: it is not real, or it is "
            "too close to 0 and no identity shows that it is 0"
        )
    return found


def pay_for_signs(value: sympy.Basic) -> None:
    """To find the sign of a polynomial in one symbol, sympy isolates the roots of its slope."""
    long = (part for part in value.atoms(sympy.Add) if len(part.args) > _FEW_TERMS)
    steps = sum(100 * len(part.args) ** 3 for part in long if len(part.free_symbols) == 1)
    sums = (p for part in value.atoms(sympy.Add) for p in part.atoms(sympy.Pow) if p.base.is_Add)
    typed = (p for p in sums if p.exp.is_Integer and p.free_symbols and not p.has(sympy.Dummy))
    steps += 15 * max((int(p.exp) ** 2 for p in typed if p.base.is_real), default=0)
    spend(steps, "the sign of this polynomial", "use smaller parameters")


def is_zero(value: Number | int) -> bool:
    """Is it 0, however it is spelled? A formula is if it is at every value of its symbols.

    Raises if a constant in it can be told neither from 0 nor to be 0.
    """
    if not is_symbolic(value) or value.is_Atom:  # type: ignore[union-attr]  # it is sympy's
        return bool(value == 0)
    from probkit.numbers.algebra import factored

    whole = expression(value)
    factors = sympy.Mul.make_args(factored(whole) if whole.free_symbols else whole)
    constants = (factor for factor in factors if not factor.free_symbols)
    return any(
        all(sign(part) == 0 for part in (c.as_real_imag() if c.has(sympy.I) else [c]))
        for c in constants
    )


def compare(left: Number | int, right: Number | int) -> int:
    """The sign of left - right. Raises if symbols leave it open."""
    if isinstance(left, int | Fraction) and isinstance(right, int | Fraction):
        (a, b), (c, d) = left.as_integer_ratio(), right.as_integer_ratio()
        return sign(a - c if b == d else integer_product([a, d]) - integer_product([c, b])) or 0
    found = sign(left - right)
    if found is None:
        raise UnsupportedError(
            f"which of {named(left)} and {named(right)} is larger depends on their symbols: "
            "give them values"
        )
    return found


def allows(symbol: sympy.Symbol, value: sympy.Expr) -> bool:
    """Is the value known to meet the symbol's assumptions?"""
    facts = getattr(symbol, "assumptions0", {}).items()
    return all(getattr(value, f"is_{fact}") == holds for fact, holds in facts)


def sample_points(symbols: set[sympy.Symbol]) -> Iterator[dict[sympy.Symbol, sympy.Rational]]:
    """Values for the symbols that meet their assumptions: small, large, whole and negative."""
    random = Random(0)
    pools = [
        [sympy.Rational(k, 23) for k in range(1, 23)],
        [sympy.Integer(k) for k in range(1, 14)],
        [sympy.Rational(k, 3) for k in range(-20, 21) if k],
    ]
    for attempt in count():
        point = {}
        for symbol in sympy.ordered(symbols):
            candidates = [*random.sample(pools[attempt % 3], 8), *random.sample(pools[2], 40)]
            point[symbol] = next((v for v in candidates if allows(symbol, v)), symbol)
        yield point


def differs(left: sympy.Expr, right: sympy.Expr, attempts: int = 18) -> bool:
    """Do they provably differ at one of a few points, or where one changes its formula?

    False proves nothing.
    """
    from probkit.numbers.algebra import attempt, is_rational_function
    from probkit.numbers.branches import switches
    from probkit.numbers.counterexamples import differ_at, edge_points

    symbols = left.free_symbols | right.free_symbols
    amounts = switches(left) | switches(right)
    # Symbols such as P(A) and P(A, B) limit each other's values. Only a rational function is sure
    # to differ from 0 within those limits if it does so outside them.
    is_rational = is_rational_function(left - right)
    tied = [s for s in symbols if hasattr(s, "example") and (not is_rational or s.has_aliases)]

    def search() -> bool:
        usual = islice(sample_points(symbols), attempts if symbols else 1)
        seeds = islice(sample_points(symbols), min(attempts, 3) if amounts else 0)
        edges = (point for seed in seeds for point in edge_points(amounts, seed))
        with suppress(UnsupportedError):
            points = enumerate(chain(usual, edges))
            allowed = (point | {s: s.example(seed) for s in tied} for seed, point in points)
            return any(differ_at(left, right, point) for point in allowed)
        return False

    return attempt(search, False, _PATIENT_STEPS)


@bounded
def equivalent(a: NumberLike, b: NumberLike) -> bool:
    """Are two exact values or formulas equal? Raises `UnsupportedError` if that stays undecided.

    True rests on an algebraic proof, and False on a point where the two provably differ. Points
    at which either has no value do not count.

    >>> p = sympy.Symbol("p")
    >>> equivalent(1 - (1 - p) ** 2, p * (2 - p)), equivalent("1/3", "0.33")
    (True, False)
    """
    if infinite_sign(a) or infinite_sign(b):
        if any(has_symbols(x) and x.has(sympy.oo, -sympy.oo) for x in (a, b)):  # type: ignore[union-attr]  # it is sympy's
            raise UnsupportedError("a formula may be infinite at only some values: give it values")
        return infinite_sign(a) == infinite_sign(b)
    if any(getattr(side, "is_Matrix", False) for side in (a, b)):
        return _equivalent_matrices(a, b)
    left, right = exact(a), exact(b)
    if isinstance(left, Fraction) and isinstance(right, Fraction):
        return left == right
    left, right = expression(left), expression(right)
    difference = left - right
    if not (left.free_symbols or right.free_symbols or difference.has(sympy.Sum, sympy.Product)):
        return sign(difference) == 0
    from probkit.numbers.identities import agree

    if differs(left, right):
        return False
    if agree(left, right):
        return True
    raise UnsupportedError(
        f"cannot decide whether {named(left, 60)} equals {named(right, 60)}: they "
        "agree wherever they were tried. Assumptions such as Symbol('x', positive=True) may help"
    )


def _equivalent_matrices(a: sympy.Matrix, b: sympy.Matrix) -> bool:
    if getattr(a, "shape", None) != getattr(b, "shape", None):
        raise InputError("a matrix can be compared only with a matrix of the same shape")
    return all(map(equivalent, sympy.Matrix(a), sympy.Matrix(b)))


def representatives(values: Iterable[Any]) -> dict[Any, Any]:
    """For each irrational constant that equals another value in a different spelling, that one."""
    from probkit.numbers.enclosure import enclose, precision

    balls = {}
    numbers = (v for v in dict.fromkeys(values) if is_number(v) and not has_symbols(v))
    for value in sorted(numbers, key=is_symbolic):
        with suppress(UnsupportedError):
            if (ball := enclose(expression(value), 256)).is_finite():
                with precision(256):
                    balls[value] = ball.lower(), ball.upper()
                    # Python must see a whole number as one, in a set or as an index.
                    if is_symbolic(value) and (whole := ball.unique_fmpz()) is not None:
                        balls.setdefault(int(whole), (ball.lower(), ball.upper()))
    # Only values whose balls overlap can be equal.
    clusters: list[list[Any]] = []
    reach = None
    for value, (low, high) in sorted(balls.items(), key=lambda item: item[1][0]):
        if reach is None or low > reach:
            clusters.append([])
        clusters[-1].append(value)
        reach = high if reach is None else max(reach, high)
    found, rank = {}, {value: (is_symbolic(value), place) for place, value in enumerate(balls)}
    for cluster in clusters:
        distinct: list[Any] = []
        for value in sorted(cluster, key=rank.__getitem__):
            spend(1000 * len(distinct), "telling these outcomes apart", "use fewer outcomes")
            same = next((other for other in distinct if compare(other, value) == 0), None)
            if same is None:
                distinct.append(value)
            else:
                found[value] = same
    return found
