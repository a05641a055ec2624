"""Whatever the user calls a number, read exactly or refused."""

from __future__ import annotations

import numbers
import re
from collections.abc import Hashable
from decimal import Decimal
from fractions import Fraction
from math import inf, isfinite
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias, TypeVar, overload

from probkit.budget import spend
from probkit.display import shortened
from probkit.errors import InputError, LimitError
from probkit.numbers.lazy import is_symbolic, sympy
from probkit.numbers.messages import named
from probkit.numbers.rational import (
    LongFraction,
    coprime_fraction,
    fraction,
    integer_of,
    integer_power,
    printable_fraction,
)

if TYPE_CHECKING:
    import numpy

RationalLike: TypeAlias = (
    "int | float | str | Fraction | Decimal | numpy.integer[Any] | numpy.floating[Any]"
)
NumberLike: TypeAlias = "RationalLike | sympy.Expr"
Number: TypeAlias = "Fraction | sympy.Expr"

T = TypeVar("T")
E_co = TypeVar("E_co", covariant=True)

MAX_FLOAT_DIGITS = 10
MAX_EXPONENT = 1_000_000

_DECIMAL = (
    r"(?P<sign>[-+]?)\s*(?=\.?[0-9])(?P<whole>[1-9][0-9]{0,2}(?:,[0-9]{3})+|[0-9]*)"
    r"(?:\.(?P<places>[0-9]*))?"
    r"(?:(?:[eE]|\s*[x×*·]\s*10(?:\^|\*\*))(?P<exponent>[-+]?[0-9]+))?\s*(?P<percent>%?)"
)


class Symbolic(Protocol[E_co]):
    """A sympy expression, by its shape. To mypy `sympy.Expr` is `Any`, which admits every slip."""

    @property
    def is_number(self) -> object: ...
    def __neg__(self) -> E_co: ...


class Written(NamedTuple):
    """A decimal as it is written: `mantissa` × 10 ** `unit`, and its notation."""

    mantissa: int
    unit: int
    scientific: bool
    percent: bool
    grouped: bool

    @property
    def value(self) -> Fraction:
        scale = integer_power(10, abs(self.unit))
        return fraction(self.mantissa, scale) if self.unit < 0 else fraction(self.mantissa * scale)


def read_decimal(text: str) -> Written:
    """Parse "0.95", "5%", "6.8e10", "6.8 × 10^10" or "261,741"."""
    match = re.fullmatch(_DECIMAL, text.strip().replace("−", "-"))
    if not match:
        raise InputError(
            f'{shortened(text)!r} is not a number: write it like "1/3", "0.95", "5%" or "6.8e10", '
            "or pass a sympy expression"
        )
    sign, whole, places, exponent, percent = match.groups("")
    power = integer_of(exponent.lstrip("+-") or "0") * (-1 if exponent.startswith("-") else 1)
    if abs(power) > MAX_EXPONENT:
        raise LimitError(f"the exponent of {shortened(text)!r} is past ±{MAX_EXPONENT:,}")
    mantissa = integer_of(whole.replace(",", "") + places) * (-1 if sign == "-" else 1)
    unit = power - len(places) - 2 * bool(percent)
    return Written(mantissa, unit, bool(exponent), bool(percent), "," in whole)


def _read_text(text: str) -> Fraction:
    top, slash, bottom = text.partition("/")
    try:
        value = read_decimal(top).value
        divisor = read_decimal(bottom).value if slash else None
    except InputError:
        value, divisor = read_decimal(text).value, None  # fails too, and names the whole text
    if divisor is None:
        return value
    if not divisor:
        raise InputError(f"{shortened(text)!r} divides by zero")
    return fraction(value.numerator * divisor.denominator, value.denominator * divisor.numerator)


def _read_float(value: Any, *, measured: bool) -> Fraction:
    if not isfinite(value):
        raise InputError(f"{value} is not a finite number")
    written = read_decimal(str(value))
    if measured or len(str(abs(written.mantissa)).rstrip("0")) <= MAX_FLOAT_DIGITS:
        return written.value
    rounded, simple = f"{float(value):.{MAX_FLOAT_DIGITS}g}", written.value.limit_denominator(10**4)
    close = abs(simple - written.value) <= abs(written.value) / 10**12
    likely = rounded if len(rounded) < 9 or not close else str(simple)
    raise InputError(
        f'the float {value} is probably a rounded result: write "{likely}" in quotes or as a '
        f'Fraction, or "{value}" if you mean exactly that'
    )


def _read_expression(value: sympy.Basic, *, measured: bool) -> Number:
    if not isinstance(value, sympy.Expr) or value.is_Matrix:
        raise InputError(f"{value} is not a number")
    if value.is_Rational:
        return coprime_fraction(int(value.p), int(value.q))
    if value.is_Symbol and value.is_real:
        return value
    if not value.is_Atom:
        from probkit.numbers.algebra import size

        spend(10 * size(value), "reading this formula", "use a shorter one")
    if held := value.atoms(sympy.UnevaluatedExpr):
        value = value.xreplace({part: part.args[0] for part in held})
    if value.has(sympy.frac):
        value = value.replace(sympy.frac, lambda x: x - sympy.floor(x))
    if floats := value.atoms(sympy.Float):
        # A Float of more than double precision has more digits than its float().
        doubles = {f: float(f) if f._prec <= 53 else f for f in floats}
        value = value.xreplace(
            {f: sympy.Rational(_read_float(d, measured=measured)) for f, d in doubles.items()}
        )
    if value.is_Rational:
        return coprime_fraction(int(value.p), int(value.q))
    if value.has(sympy.nan, sympy.zoo) or _is_off_the_line(value):
        raise InputError(f"{named(value)} is not a finite real number")
    return _with_special_angles(value)


def _with_special_angles(formula: sympy.Expr) -> sympy.Expr:
    """sympy takes atan(k) to be irrational, and so not 0, for every whole k. That case is apart."""
    points = {sympy.asin: 0, sympy.atan: 0, sympy.acos: 1}
    cases: dict[sympy.Expr, sympy.Expr] = {}
    for angle in formula.atoms(*points):
        (x,), point = angle.args, points[type(angle)]
        if x.free_symbols and x.is_rational:
            split = sympy.Piecewise((0, sympy.Eq(x, point)), (angle, True))
            cases |= {angle: split, split: split}  # a formula may be read twice
    return formula.xreplace(cases)


def _is_off_the_line(value: sympy.Expr) -> bool:
    """sympy finds that from the value's digits, which may take long, so its parts go first."""
    from probkit.numbers.algebra import is_finite_formula

    if value.has(sympy.oo, -sympy.oo) and not is_finite_formula(value) and value.is_infinite:
        return True
    partial = sympy.log, sympy.asin, sympy.acos, sympy.acosh, sympy.atanh, sympy.LambertW
    roots = (power for power in value.atoms(sympy.Pow) if not power.exp.is_Integer)
    parts = *roots, *value.atoms(sympy.I, sympy.Symbol, *partial)
    return not all(part.is_extended_real for part in parts) and value.is_extended_real is False


def _read(value: object, *, measured: bool) -> Number:
    if type(value) is Fraction or type(value) is LongFraction:
        return printable_fraction(value)
    if isinstance(value, int):
        return fraction(value)
    if isinstance(value, str):
        return _read_text(value)
    if is_symbolic(value):
        return _read_expression(value, measured=measured)
    if hasattr(value, "_sympy_"):
        return _read_expression(value._sympy_(), measured=measured)
    if isinstance(value, Decimal):
        return _read_text(str(value))
    if isinstance(value, numbers.Rational):
        return fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, numbers.Real):
        return _read_float(value, measured=measured)
    if _is_numpy_scalar(value):
        return _read(value.item(), measured=measured)  # type: ignore[attr-defined]  # just checked
    raise InputError(f"expected a number, not the {type(value).__name__} {shortened(repr(value))}")


def _is_numpy_scalar(value: object) -> bool:
    return type(value).__module__ == "numpy" and getattr(value, "shape", None) == ()


@overload
def exact(value: RationalLike) -> Fraction: ...
@overload
def exact(value: sympy.Expr) -> sympy.Expr: ...
def exact(value: NumberLike) -> Number:
    """The number as a `Fraction` or, if it is not rational, as a sympy expression.

    A float of at most 10 significant digits means that decimal. Any other float is refused.

    >>> exact("5%"), exact(0.1), exact("1/3")
    (Fraction(1, 20), Fraction(1, 10), Fraction(1, 3))
    """
    return _read(value, measured=False)


def measured(value: NumberLike) -> Number:
    """As `exact`, for data: any finite float means the decimal that it prints as."""
    return _read(value, measured=True)


def infinite_sign(value: object) -> int:
    """1 for Python's or sympy's infinity, -1 for its negative, and 0 for anything else."""
    if isinstance(value, float) or is_symbolic(value):
        return int(value == inf) - int(value == -inf)
    return 0


def rational(value: NumberLike, name: str) -> Fraction:
    """As `exact`, for an argument that cannot be symbolic or irrational."""
    number = exact(value)
    if not isinstance(number, Fraction):
        raise InputError(f"{name} must be a rational number, not {number}")
    return number


def whole_number(value: NumberLike, name: str, least: int = 0) -> int:
    """An argument that counts something."""
    if type(value) is int and value >= least:
        return value
    number = exact(value)
    if not isinstance(number, Fraction) or number.denominator != 1 or number < least:
        raise InputError(f"{name} must be a whole number, {least} or more, not {named(number, 60)}")
    return number.numerator


def one_of(value: T, name: str, choices: tuple[T, ...]) -> T:
    """An argument that names one of a few choices."""
    if value not in choices:
        options = ", ".join(map(repr, choices))
        raise InputError(f"{name} must be one of {options}, not {shortened(repr(value))}")
    return value


def is_number(value: object) -> bool:
    """Is this outcome a number, rather than a label?"""
    if isinstance(value, int | Fraction):
        return True
    return is_symbolic(value) and isinstance(value, sympy.Expr)


def as_outcome(value: Any, *, data: bool = False) -> Any:
    """The one form in which an outcome is stored, so that equal numbers are one outcome.

    Labels stay as they are. Whole numbers become `int`, other numbers what `exact` makes of them
    (or `measured`, for `data`). A tuple is read item by item.
    """
    kind = type(value)
    if kind is int or kind is str or kind is bool:
        return value
    if kind is tuple:
        return tuple([as_outcome(item, data=data) for item in value])
    if _is_numpy_scalar(value) and not isinstance(value, numbers.Number):
        return value.item()
    if is_symbolic(value) and (value is sympy.true or value is sympy.false):
        return bool(value)
    if isinstance(value, int):  # an IntEnum is a label too
        return value
    if isinstance(value, numbers.Real | Decimal) or is_number(value) or hasattr(value, "_sympy_"):
        number = _read(value, measured=data)
        whole = isinstance(number, Fraction) and number.denominator == 1
        return number.numerator if whole else number
    if hasattr(value, "_node"):
        raise InputError(
            "a random variable or an event cannot be an outcome. For a function of two variables, "
            "write joint(X, Y).map(f), or use arithmetic on them"
        )
    if not isinstance(value, Hashable):
        raise InputError(
            f"an outcome must be hashable, and the {kind.__name__} {shortened(repr(value))} is "
            "not: use a tuple or a frozenset"
        )
    return value
