"""The functions of values that variables are built from, one class for each.

An operation says what it computes on plain values and on symbols, where it has no value, and how
it reads in a derivation. The engine knows nothing else about it, unless a rule asks for its class.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Mapping, Sequence
from fractions import Fraction
from math import prod
from typing import TYPE_CHECKING, Any, ClassVar

from probkit.budget import spend
from probkit.distributions.finite import exactly_ordered
from probkit.engine.gaps import Gap, is_missing, missing, unwrapped, with_gaps, without_nan
from probkit.errors import InputError, LimitError, UndefinedError
from probkit.numbers import rounding
from probkit.numbers.arithmetic import expression, power
from probkit.numbers.comparison import is_zero
from probkit.numbers.conversion import as_outcome, is_number
from probkit.numbers.lazy import has_symbols, holds_symbolic, is_symbolic, sympy
from probkit.numbers.notation import literal, show
from probkit.values import Value

if TYPE_CHECKING:
    from probkit.engine.infinite.latents import Latents


def bracketed(name: str) -> str:
    """A name as part of a longer one."""
    return f"({name})" if " " in name else name


def shown(values: Sequence[Any]) -> str:
    """A few values for a message. The symbol of a variable means nothing to the user."""
    return " and ".join("a number" if has_symbols(v) else literal(v) for v in values[:3])


class Operation(Value):
    needs_numbers: ClassVar[bool] = False
    is_associative: ClassVar[bool] = False
    """May nested uses of it be taken as one, of all their operands?"""

    stored_kinds: ClassVar[frozenset[type]] = frozenset([int, bool, str])
    """The types of result that are outcomes as they stand."""

    def _key(self) -> Hashable:
        return tuple(self.__dict__.values())

    def fits(self, kinds: set[type]) -> bool:
        """Is `function` right for labels of these types?"""
        return not self.needs_numbers

    def function(self) -> Callable[..., Any]:
        """What it computes on plain values, as a function that is quick to map over a column."""
        raise NotImplementedError

    def on_symbols(self, values: Sequence[Any], latents: Latents | None) -> Any:
        """What it computes where values hold sympy expressions, with any gaps of its own."""
        return self.function()(*values)

    def text(self, *operands: str) -> str:
        """How it reads, given how its operands do."""
        raise NotImplementedError

    @property
    def is_symbolic(self) -> bool:
        """Does it hold a sympy expression itself?"""
        return holds_symbolic(self._key())

    def outcome(self, result: Any) -> Any:
        """A result in the form that outcomes are stored in."""
        return result if has_symbols(result) and not is_number(result) else as_outcome(result)

    def inherited(self, values: Sequence[Any]) -> tuple[Sequence[Any], list[Gap]]:
        """The operands' bare values, and those of their gaps that the result has too."""
        return unwrapped(values)

    def refusal(self, values: Sequence[Any], error: Exception) -> Exception:
        """What to tell the user when Python cannot apply it to these values."""
        if not self.needs_numbers:
            return InputError(f"{shown(values)} have no order")
        return InputError(
            f"arithmetic needs numbers, and the outcomes include {shown(values)}: use map, "
            "joint(X, Y).map for two variables, or then to draw from a distribution"
        )

    def at(self, values: Sequence[Any], latents: Latents | None = None) -> Any:
        """The outcome at any values. An error does not raise, but makes the outcome missing."""
        values, gaps = self.inherited(values)
        if is_missing(gaps):
            return with_gaps(None, gaps)
        try:
            if self.needs_numbers and not all(map(is_number, values)):
                raise TypeError
            if self.is_symbolic or holds_symbolic(tuple(values)):
                (result,), own = unwrapped([self.on_symbols(values, latents)])
            else:
                result, own = self.function()(*values), []
            result, gaps = self.outcome(result), gaps + own
        except ZeroDivisionError:
            result = missing(UndefinedError(f"the variable divides by zero at {shown(values)}"))
        except (TypeError, LookupError) as error:
            result = missing(self.refusal(values, error))
        except LimitError:
            raise
        except Exception as error:
            result = missing(error)
        return with_gaps(result, gaps) if gaps else result


class Constant(Operation):
    value: Any

    def __init__(self, value: object) -> None:
        self._set(value=value)

    def function(self) -> Callable[..., Any]:
        return lambda: self.value

    def text(self, *operands: str) -> str:
        return show(self.value)


class Joint(Operation):
    """The tuple of the operands."""

    def function(self) -> Callable[..., Any]:
        return lambda *values: values

    def text(self, *operands: str) -> str:
        return f"({', '.join(operands)})"


class Item(Operation):
    """One item of a tuple, or a slice of it."""

    index: Any

    def __init__(self, index: object) -> None:
        self._set(index=index)

    def _key(self) -> Hashable:
        return repr(self.index) if isinstance(self.index, slice) else (self.index,)

    def function(self) -> Callable[..., Any]:
        return operator.itemgetter(self.index)

    def text(self, *operands: str) -> str:
        index = self.index
        if not isinstance(index, slice):
            return f"{bracketed(operands[0])}[{show(index)}]"
        ends = ("" if end is None else show(end) for end in (index.start, index.stop, index.step))
        return f"{bracketed(operands[0])}[{':'.join(ends).removesuffix(':')}]"

    def refusal(self, values: Sequence[Any], error: Exception) -> Exception:
        return InputError(f"{shown(values)} is an outcome with no item [{literal(self.index)}]")


class Linear(Operation):
    """offset + Σ coefficient × operand."""

    needs_numbers = is_associative = True
    coefficients: tuple[Any, ...]
    offset: Any

    def __init__(self, coefficients: Sequence[Any], offset: Any = 0) -> None:
        self._set(coefficients=tuple(coefficients), offset=offset)

    def function(self) -> Callable[..., Any]:
        coefficients, offset = self.coefficients, self.offset
        if coefficients == (1, 1) and offset == 0:
            return operator.add
        return lambda *values: sum(map(operator.mul, coefficients, values), offset)

    def on_symbols(self, values: Sequence[Any], latents: Latents | None) -> Any:
        pairs = zip(self.coefficients, values, strict=True)
        return sympy.Add(self.offset, *[expression(c) * expression(value) for c, value in pairs])

    def text(self, *operands: str) -> str:
        terms = list(map(_scaled, self.coefficients, operands))
        if self.offset != 0 or not terms:
            terms.insert(0 if terms and terms[0][0] == "-" else len(terms), show(self.offset))
        return " + ".join(terms).replace(" + -", " - ")


def _scaled(coefficient: Any, name: str) -> str:
    if coefficient == 1:
        return name
    if is_symbolic(coefficient) or abs(coefficient.numerator) != 1:
        return f"{bracketed(show(coefficient))} × {bracketed(name)}"
    divisor = f" / {coefficient.denominator}" if coefficient.denominator > 1 else ""
    return ("-" if coefficient < 0 else "") + bracketed(name) + divisor


class _Infix(Operation):
    needs_numbers = True
    sign: ClassVar[str]

    def text(self, *operands: str) -> str:
        return f" {self.sign} ".join(map(bracketed, operands))


class Product(_Infix):
    sign, is_associative = "×", True

    def function(self) -> Callable[..., Any]:
        return lambda *values: prod(values)

    def on_symbols(self, values: Sequence[Any], latents: Latents | None) -> Any:
        return sympy.Mul(*map(expression, values))


class Quotient(_Infix):
    sign = "/"

    def function(self) -> Callable[..., Any]:
        return Fraction

    def formula(self, top: sympy.Expr, bottom: sympy.Expr) -> sympy.Expr:
        return top / bottom

    def on_symbols(self, values: Sequence[Any], latents: Latents | None) -> Any:
        from probkit.engine.infinite.domains import gaps_of_power

        top, bottom = map(expression, values)
        if is_zero(bottom):
            raise ZeroDivisionError
        return with_gaps(self.formula(top, bottom), gaps_of_power(bottom, sympy.S.NegativeOne))


class WholeQuotient(Quotient):
    sign = "//"

    def function(self) -> Callable[..., Any]:
        return operator.floordiv

    def formula(self, top: sympy.Expr, bottom: sympy.Expr) -> sympy.Expr:
        return rounding.floor(top / bottom)


class Remainder(Quotient):
    sign = "%"

    def function(self) -> Callable[..., Any]:
        return operator.mod

    def formula(self, top: sympy.Expr, bottom: sympy.Expr) -> sympy.Expr:
        return rounding.remainder(top, bottom)


def _raised(base: Any, exponent: Any) -> Any:
    is_short = type(base) is type(exponent) is int and exponent * base.bit_length() < 1000
    return base**exponent if is_short and exponent >= 0 else power(base, exponent)


class Power(_Infix):
    sign = "^"

    def function(self) -> Callable[..., Any]:
        return _raised

    def on_symbols(self, values: Sequence[Any], latents: Latents | None) -> Any:
        from probkit.engine.infinite.domains import gaps_of_power

        return with_gaps(power(*values), gaps_of_power(*map(expression, values)))


class Magnitude(Operation):
    needs_numbers = True

    def function(self) -> Callable[..., Any]:
        return abs

    def on_symbols(self, values: Sequence[Any], latents: Latents | None) -> Any:
        from probkit.numbers.prices import built

        return built(sympy.Abs, [values[0]])

    def text(self, *operands: str) -> str:
        return f"|{operands[0]}|"


class Extreme(Operation):
    """The largest or the least of the operands."""

    is_associative = True
    largest: bool

    def __init__(self, largest: bool) -> None:
        self._set(largest=largest)

    def function(self) -> Callable[..., Any]:
        choose = max if self.largest else min
        return lambda *values: choose(values)

    def on_symbols(self, values: Sequence[Any], latents: Latents | None) -> Any:
        if not all(map(is_number, values)):
            raise TypeError
        choose, kind = (max, sympy.Max) if self.largest else (min, sympy.Min)
        parts = [part for v in values for part in (v.args if isinstance(v, kind) else [v])]
        constants = [part for part in parts if not has_symbols(part)]
        best = [choose(constants, key=exactly_ordered)] if constants else []
        if len(constants) == len(parts):
            return best[0]
        spend(100 * len(parts), "this extreme", "use fewer variables")
        return kind(*map(expression, best), *filter(has_symbols, parts), evaluate=False)

    def text(self, *operands: str) -> str:
        return f"{'max' if self.largest else 'min'}({', '.join(operands)})"


class Lookup(Operation):
    """A function that probkit has worked out as a table, such as E(X, given=Y)."""

    table: Mapping[Any, Any]
    errors: Mapping[Any, Exception]
    """Why it has no value at some outcomes."""
    _has_symbols: bool

    def __init__(self, table: Mapping[Any, Any], errors: Mapping[Any, Exception]) -> None:
        self._set(table=table, errors=errors, _has_symbols=any(map(has_symbols, table.values())))

    def _key(self) -> Hashable:
        return id(self.table)

    def function(self) -> Callable[..., Any]:
        return self.table.__getitem__

    @property
    def is_symbolic(self) -> bool:
        return self._has_symbols

    def on_symbols(self, values: Sequence[Any], latents: Latents | None) -> Any:
        found = self.table[values[0]]
        return _with_failures(found) if has_symbols(found) else found

    def text(self, *operands: str) -> str:
        return f"g({operands[0]})"

    def refusal(self, values: Sequence[Any], error: Exception) -> Exception:
        ruled_out = UndefinedError(f"the condition rules out {shown(values)}, where this is asked")
        return self.errors.get(values[0], ruled_out)


class Formula(Operation):
    """A function that probkit has worked out as a formula in a symbol, or in a tuple of them."""

    point: Any
    formula: sympy.Expr

    def __init__(self, point: Any, formula: sympy.Expr) -> None:
        self._set(point=point, formula=formula)

    def on_symbols(self, values: Sequence[Any], latents: Latents | None) -> Any:
        parts = map(expression, sympy.flatten(values))
        point = dict(zip(sympy.flatten([self.point]), parts, strict=True))
        return _with_failures(self.formula.xreplace(point))

    def text(self, *operands: str) -> str:
        return f"g({operands[0]})"


def _with_failures(answer: sympy.Expr) -> Any:
    """An answer whose pieces without a value have become gaps."""
    from probkit.symbolic.singularities import failures

    error = UndefinedError("it has no value at some outcomes of the variable that is given")
    gaps = [Gap(where, error) for where in failures(answer)]
    return with_gaps(without_nan(answer).xreplace({sympy.nan: sympy.S.Zero}), gaps)
