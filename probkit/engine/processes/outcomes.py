"""The value of a query's nodes at one way for its run to end.

A tally is not known there, so it is an unknown of a polynomial. A test of it is answered from what
the states keep track of; if that is too little, the value is missing and its gap says what to add.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import reduce
from math import inf, lcm, prod
from typing import Any, NamedTuple, TypeAlias

from probkit.budget import spend
from probkit.distributions.finite import merged
from probkit.engine.gaps import Partial, missing
from probkit.engine.operations import (
    Extreme,
    Item,
    Joint,
    Linear,
    Magnitude,
    Operation,
    Power,
    Product,
    Quotient,
    Remainder,
    WholeQuotient,
)
from probkit.engine.relations import (
    COMPARISONS,
    Comparison,
    Endless,
    Membership,
    Relation,
    read_beside,
)
from probkit.errors import UndefinedError, UnsupportedError
from probkit.numbers.arithmetic import ratio
from probkit.numbers.comparison import sign
from probkit.numbers.conversion import as_outcome, is_number
from probkit.numbers.lazy import is_symbolic

Powers: TypeAlias = tuple[int, ...]
"""A product of tallies, as their places in order: (0, 0, 1) is T₀² T₁."""

_MAX_DEGREE = 64
NEVER = "the wait may never end, or the count never stop"
IF_FINITE = "rule that out, as in given=T < sympy.oo"


class Polynomial:
    """In the tallies, and not a constant."""

    __slots__ = ("terms",)

    def __init__(self, terms: dict[Powers, Any]) -> None:
        self.terms = terms

    def __add__(self, other: Any) -> Any:
        return polynomial([*self.terms.items(), *terms_of(other).items()])

    def __mul__(self, other: Any) -> Any:
        left, right = self.terms.items(), terms_of(other).items()
        each = 10 + max(map(len, self.terms))
        spend(each * len(left) * len(right), "multiplying the waits", "use lower powers")
        return polynomial((tuple(sorted(a + b)), x * y) for a, x in left for b, y in right)

    __radd__, __rmul__ = __add__, __mul__


def polynomial(terms: Iterable[tuple[Powers, Any]]) -> Any:
    kept = {powers: scale for powers, scale in merged(terms).items() if scale != 0}
    return Polynomial(kept) if any(kept) else as_outcome(kept.get((), 0))


def terms_of(value: Any) -> dict[Powers, Any]:
    return value.terms if isinstance(value, Polynomial) else {(): value}


class Form(NamedTuple):
    """Σ coefficient × tally, or its remainder if there is a modulus."""

    coefficients: tuple[tuple[int, Any], ...]
    modulus: int = 0


class Need(Exception):
    """The states must keep a form exactly, at least where it is between two bounds."""

    def __init__(self, form: Form, low: Any = -inf, high: Any = inf) -> None:
        self.form, self.low, self.high = form, low, high


def is_open(value: Any) -> bool:
    """Is it, or does it hold, a polynomial or an infinity?"""
    return any(map(is_open, value)) if type(value) is tuple else type(value) in (Polynomial, float)


class Outcome:
    """`kept` has the final value of each form that is kept: ±inf beyond its bounds."""

    def __init__(self, kept: dict[Form, Any], bounds: dict[Form, tuple[Any, Any]]) -> None:
        self.kept, self.bounds = kept, bounds

    def at(self, operation: Operation, values: Sequence[Any]) -> Any:
        if not any(map(is_open, values)):
            return operation.at(values)
        for value in values:
            if type(value) is Partial:
                return value
        spend(300, "going through the ways to end", "use variables with fewer values")
        return self.tried(lambda: self._applied(operation, values))

    def tried(self, work: Callable[[], Any]) -> Any:
        try:
            return work()
        except (Need, UndefinedError, UnsupportedError) as error:
            return missing(error)

    def _applied(self, operation: Operation, values: Sequence[Any]) -> Any:
        first, last = values[0], values[-1]
        if isinstance(operation, Joint) or (isinstance(operation, Item) and type(first) is tuple):
            return operation.function()(*values)
        if all(is_number(value) or type(value) in (Polynomial, float) for value in values):
            found = self._numeric(operation, values, first, last)
            if found is not None:
                return found
        return operation.at(list(map(self.exactly, values)))

    def _numeric(self, operation: Operation, values: Sequence[Any], first: Any, last: Any) -> Any:
        """None if the operation needs the operands' exact values."""
        match operation:
            case Linear():
                pairs = zip(operation.coefficients, values, strict=True)
                return _sum([operation.offset, *map(times, pairs)])
            case Product():
                return times(values)
            case Power() if type(last) is int and 0 <= last <= _MAX_DEGREE:
                return times([first] * last)
            case Quotient() if type(operation) is Quotient and not is_open(last) and sign(last):
                return times([first, ratio(1, last)])
            case Endless():
                return operation.function()(first if type(first) is float else 0)
            case Comparison() if type(first) is float and is_number(operation.operand):
                return COMPARISONS[operation.sign](first, 0)
            case Membership() if type(first) is float:
                return False
            case Comparison() if isinstance(
                mark := read_beside(0, operation.operand), int | Fraction
            ):
                return COMPARISONS[operation.sign](self._placed(first, mark, mark), mark)
            case Membership() if not operation.is_symbolic and not any(
                map(is_symbolic, operation.members)
            ):
                marks = set(filter(is_number, (read_beside(0, m) for m in operation.members)))
                return bool(marks) and self._placed(first, min(marks), max(marks)) in marks
            case Relation():
                return COMPARISONS[operation.sign](self._side(first, last), 0)
            case Extreme():
                side = 1 if operation.largest else -1
                return reduce(lambda a, b: a if side * self._side(a, b) >= 0 else b, values)
            case Magnitude():
                return times([-1 if self._side(first, 0) < 0 else 1, first])
            case Remainder() | WholeQuotient() if type(last) is int and type(first) is Polynomial:
                rest = self._remainder(first, last) if last else None
                if rest is None or isinstance(operation, Remainder):
                    return rest
                return (first + -rest) * Fraction(1, last)
        return None

    def _side(self, left: Any, right: Any) -> Any:
        """A number with the sign of left - right. Two waits that never end are equal."""
        if float not in (type(left), type(right)):
            return self._placed(left + right * -1, 0, 0)
        a, b = (value if type(value) is float else 0 for value in (left, right))
        return (a > b) - (a < b)

    def _placed(self, value: Any, low: Any, high: Any) -> Any:
        """The value itself if it is from low to high, and otherwise any on the same side."""
        terms = terms_of(value)
        if any(map(is_symbolic, terms.values())):
            raise UnsupportedError("first-step equations compare a wait with rational numbers only")
        if type(value) is not Polynomial or max(map(len, terms)) > 1:
            return value if type(value) is float else self.exactly(value)
        slopes = sorted((powers[0], slope) for powers, slope in terms.items() if powers)
        scale, offset = Fraction(slopes[0][1]), terms.get((), 0)
        form = Form(tuple((k, as_outcome(slope / scale)) for k, slope in slopes))
        low, high = sorted([(low - offset) / scale, (high - offset) / scale])
        least, most = self.bounds.get(form, (inf, -inf))
        if low < least or high > most:
            raise Need(form, low, high)
        return self.kept[form] * scale + offset

    def _remainder(self, value: Polynomial, modulus: int) -> Any:
        terms = value.terms
        if any(map(is_symbolic, terms.values())) or max(map(len, terms)) > 1:
            return None
        scale = lcm(*[slope.denominator for slope in terms.values()])
        slopes = sorted((powers[0], slope * scale) for powers, slope in terms.items() if powers)
        if (form := Form(tuple(slopes), abs(modulus) * scale)) not in self.kept:
            raise Need(form, 0, 0)
        return as_outcome((Fraction(self.kept[form], scale) + terms.get((), 0)) % modulus)

    def exactly(self, value: Any) -> Any:
        if type(value) is tuple:
            return tuple(map(self.exactly, value))
        if type(value) is float:
            raise UndefinedError(f"{NEVER}, and then this has no value: {IF_FINITE}")
        if type(value) is not Polynomial:
            return value
        terms = value.terms.items()
        return as_outcome(sum(scale * prod(map(self._tally, powers)) for powers, scale in terms))

    def _tally(self, place: int) -> Any:
        form = Form(((place, 1),))
        if type(self.kept.get(form, inf)) is float:
            raise Need(form)
        return self.kept[form]


def _sum(values: Sequence[Any]) -> Any:
    ends = {value for value in values if type(value) is float}
    if len(ends) > 1:
        raise UndefinedError(f"{NEVER}, and then this is oo - oo: {IF_FINITE}")
    return ends.pop() if ends else polynomial(t for v in values for t in terms_of(v).items())


def times(values: Sequence[Any]) -> Any:
    """The product. 0 × oo is 0, as in the mean of T × (T < oo).indicator."""
    if any(type(value) is not Polynomial and value == 0 for value in values):
        return 0
    if float not in map(type, values):
        return _sum([prod(values)])
    if not all(isinstance(value, int | Fraction | float) for value in values):
        raise UnsupportedError(f"{NEVER}, and then this may be infinite: {IF_FINITE}")
    return inf * prod(1 if value > 0 else -1 for value in values)
