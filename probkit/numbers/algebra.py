"""The one gateway to costly algebra. Each operation is paid for by its size before it starts.

`expanded` and `cancelled` raise `LimitError` if they do not fit the budget. `factored` and
`simplified` only improve a form, so past a size they return what they were given.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

import sympy

from probkit.budget import bounded, within
from probkit.errors import LimitError
from probkit.numbers.arithmetic import power
from probkit.numbers.comparison import compare
from probkit.numbers.dummies import is_polynomial
from probkit.numbers.polynomials import Field, is_arithmetic, pay

T = TypeVar("T")

_OPTIONAL_STEPS = 500_000
_STEPS_TO_SIMPLIFY = 3_000_000
_INFINITIES = (sympy.oo, -sympy.oo, sympy.zoo, sympy.nan)


@lru_cache(maxsize=4096)
def size(value: sympy.Basic) -> int:
    """The number of nodes in the expression's tree."""
    return 1 + sum([size(part) if part._args else 1 for part in value._args])


def attempt(work: Callable[[], T], otherwise: T, steps: int = _OPTIONAL_STEPS) -> T:
    """The result of optional work, unless it takes more than a small share of the budget."""
    try:
        return within(steps, work)
    except (LimitError, ZeroDivisionError):
        return otherwise


def is_finite_formula(value: sympy.Expr) -> bool:
    """Is it free of infinities, apart from those inside functions and the limits of sums?"""
    if is_arithmetic(value):
        return all(map(is_finite_formula, value.args))
    return not value.is_Atom or value not in _INFINITIES


def is_rational_function(value: sympy.Expr) -> bool:
    """Is it made of symbols and rationals by arithmetic alone?"""
    if is_arithmetic(value):
        return all(map(is_rational_function, value.args))
    return bool(value.is_Symbol or value.is_Rational)


def inside(value: sympy.Expr, change: Callable[[sympy.Expr], sympy.Expr]) -> sympy.Expr:
    """The expression with a change made to the arguments of its outermost functions and powers."""
    if is_arithmetic(value):
        pay(10 * len(value.args))
        parts = tuple(inside(part, change) for part in value.args)
    elif value.is_Pow or isinstance(value, sympy.Function):
        parts = tuple(change(p) if isinstance(p, sympy.Expr) else p for p in value.args)
    else:
        return value
    # Building it again would work out what was left unevaluated for being too long.
    return value if parts == value.args else value.func(*parts)


@bounded
def expanded(value: sympy.Expr, *, deep: bool = True) -> sympy.Expr:
    """The expression as a sum of products; if `deep`, the arguments of functions too.

    >>> x, y = sympy.symbols("x y")
    >>> expanded((x + y) ** 2 / x + sympy.exp(x * (1 + y)))
    x + 2*y + exp(x)*exp(x*y) + y**2/x
    """
    if value.is_Atom or not is_finite_formula(value):
        return value
    value = inside(value, expanded) if deep else value
    field = Field(value, whole=set(_kept_whole(value)))
    top, bottom = field.quotient(value)
    if len(bottom) > 1:
        return value
    terms = field.terms(top, bottom)
    if any(u.is_Pow and u.base.is_Add for u in field.unknowns):  # the square of a root is a sum
        terms = [expanded(term, deep=False) if _holds_sum(term) else term for term in terms]
    return sympy.Add(*terms)


def _kept_whole(value: sympy.Expr) -> list[sympy.Expr]:
    """The parts that would put a sum in a denominator, or bring in one that was not there."""
    if value.is_Pow and value.base.is_Add and not (value.exp.is_Rational and value.exp > 0):
        return [value]
    if is_arithmetic(value):
        return [whole for part in value.args for whole in _kept_whole(part)]
    return [value] if isinstance(value, sympy.gamma | sympy.factorial) else []


def _holds_sum(term: sympy.Expr) -> bool:
    powers = (factor.as_base_exp() for factor in sympy.Mul.make_args(term))
    return any(base.is_Add and n.is_Integer and n > 0 for base, n in powers)


@bounded
def cancelled(value: sympy.Expr) -> sympy.Expr:
    """The expression as one quotient in lowest terms, with both sides multiplied out.

    >>> x = sympy.Symbol("x")
    >>> cancelled((x**2 - 1) / (2 * x + 2) + 1 / x)
    (x**2 - x + 2)/(2*x)
    """
    if value.is_Atom or not is_finite_formula(value):
        return value
    field = Field(value)
    try:
        top, bottom = field.lowest_terms(value)
    except ZeroDivisionError:
        return sympy.nan
    scale = bottom.leading_coefficient()
    (a, above), (b, below) = (field.expression(side / scale).primitive() for side in (top, bottom))
    return (a / b).p * above / ((a / b).q * below)


def factored(value: sympy.Expr) -> sympy.Expr:
    """The expression as a product over one denominator, unless it is too large for that.

    >>> x = sympy.Symbol("x")
    >>> factored(x - 1 / x)
    (x - 1)*(x + 1)/x
    """
    if value.is_Atom or not is_finite_formula(value):
        return value
    return attempt(lambda: _factored(value), value)


@lru_cache(maxsize=1024)
def _factored(value: sympy.Expr) -> sympy.Expr:
    field = Field(value)
    number, factors = sympy.S.One, []
    for base, times in field.powers(value):
        if not base.is_Add:
            factors.append(power(base, times))
            continue
        for side, n in zip(field.lowest_terms(base), (times, -times), strict=True):
            content, powers = field.factors(side)
            if content == 0 and n < 0:
                raise ZeroDivisionError
            number *= power(content, n)
            factors += [factor ** (n * m) for factor, m in powers]
    more, rest = sympy.Mul(*factors).as_coeff_Mul()
    return scaled(number * more, rest)


def scaled(number: sympy.Expr, value: sympy.Expr) -> sympy.Expr:
    """number × value, which sympy would multiply out if the value is a sum."""
    if value.is_Add and abs(number) != 1 and number != 0:
        return sympy.Mul(number, value, evaluate=False)
    return number * value


@lru_cache(maxsize=256)
def real_zeros(value: sympy.Expr, x: sympy.Symbol) -> tuple[tuple[sympy.Expr, ...], bool]:
    """The real zeros and poles of its linear and quadratic factors, and whether it has no others.

    Its only symbol is x.
    """
    found, complete = [], True
    for factor in sympy.Mul.make_args(factored(value)):
        base, exponent = factor.as_base_exp()
        if not factor.has(x):
            continue
        pay(3000)
        powers = (p.exp for p in base.atoms(sympy.Pow) if p.has(x))
        low = exponent.is_Integer and is_polynomial(base, x) and all(n <= 2 for n in powers)
        if not low or len(coefficients := sympy.Poly(base, x).all_coeffs()) > 3:
            complete = False
        elif len(coefficients) == 2:
            found.append(-coefficients[1] / coefficients[0])
        elif len(coefficients) == 3:
            a, b, c = coefficients
            if compare(b**2 - 4 * a * c, 0) >= 0:
                found += [(way * sympy.sqrt(b**2 - 4 * a * c) - b) / (2 * a) for way in (-1, 1)]
    return tuple(found), complete


@lru_cache(maxsize=256)
def differentiated(value: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
    """The derivative."""
    pay(600 * size(value))
    return value.diff(x)


def simplified(value: sympy.Expr) -> sympy.Expr:
    """What `sympy.simplify` makes of a short expression. It is slow: try the others first."""
    return attempt(lambda: _simplified(value), value, _STEPS_TO_SIMPLIFY)


def _simplified(value: sympy.Expr) -> sympy.Expr:
    nodes = size(value)
    longest = max(((abs(n.p) | n.q).bit_length() for n in value.atoms(sympy.Rational)), default=0)
    pay(20_000 + 4000 * nodes + 30 * nodes**2 + longest**2 // 10)
    # sympy multiplies out what it meets, and reads exp(9000) and (n + 9000)! as of degree 9,000.
    for part in value.atoms(sympy.Function, sympy.Pow):
        arguments = part.args[1:] if part.is_Pow else part.args
        numbers = [abs(n.p) for argument in arguments for n in argument.atoms(sympy.Rational)]
        pay(3 * max(numbers, default=0) ** 3)
    pay(_STEPS_TO_SIMPLIFY * value.has(sympy.CRootOf))  # it refines them without end
    pay(30_000 * len(value.atoms(sympy.sin, sympy.cos, sympy.tan)) ** 3)
    for part in {value, *value.atoms(sympy.Add)}:
        terms = sum(map(len, Field(part, generic=True).quotient(part)))
        pay(300 * terms**2)
    return sympy.simplify(value)


def cancels(value: sympy.Expr) -> bool:
    """Is it 0 as a rational function of its parts, wherever it has a value?"""
    if value.is_Atom or not is_finite_formula(value):
        return bool(value == 0)
    high = {p for p in value.atoms(sympy.Pow) if p.base.is_Add and p.exp.is_Integer and p.exp > 20}
    if high and Field(value, generic=True, whole=high).quotient(value)[0].is_zero():
        return True
    for _ in range(3):
        field = Field(value, generic=True)
        top = field.quotient(value)[0]
        if top.is_zero() or not any(u.is_Pow or u is sympy.I for u in field.unknowns):
            return bool(top.is_zero())
        # Writing it out applies what the field does not know, such as sqrt(2)**2 = 2.
        value, before = field.expression(top), value
        if value == before:
            break
    return bool(value == 0)
