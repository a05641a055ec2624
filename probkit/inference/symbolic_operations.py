"""Operations on values that are irrational, or stand for a continuous or countable variable."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import sympy

from probkit.distributions.finite import exactly_ordered
from probkit.errors import UnsupportedError
from probkit.inference.graph import Operation
from probkit.inference.operations import COMPARISONS, read_beside
from probkit.numbers.arithmetic import expression
from probkit.numbers.comparing import compare
from probkit.numbers.lazy import has_symbols
from probkit.numbers.reading import exact, is_number


def symbolic_function(operation: Operation) -> Callable[..., Any] | None:
    """The function for the operation, if the plain one would not do."""
    kind, data = operation
    if kind == "compare":
        return lambda value: related(data[0], value, read_beside(value, data[1]))
    if kind in COMPARISONS:
        return partial(related, kind)
    if kind == "isin":
        return lambda value: sympy.Or(*[related("==", value, read_beside(value, m)) for m in data])
    if kind == "linear":
        return lambda *values: sympy.Add(data[1], *map(_product, data[0], values))
    if kind in ("map", "test"):
        return lambda value: _as_value(kind, called(data, value))
    return _FUNCTIONS.get(kind)


def _product(*values: Any) -> sympy.Expr:
    return sympy.Mul(*map(expression, values))


def _divided(top: Any, bottom: Any) -> sympy.Expr:
    if bottom == 0:
        raise ZeroDivisionError
    return expression(top) / expression(bottom)


def _extreme(choose: Callable[..., Any], combine: Callable[..., Any], *values: Any) -> Any:
    if not any(map(has_symbols, values)):
        return choose(values, key=exactly_ordered)
    return combine(*map(expression, values), evaluate=False)


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "*": _product,
    "/": _divided,
    "//": lambda top, bottom: sympy.floor(_divided(top, bottom)),
    "%": lambda top, bottom: sympy.Mod(expression(top), expression(bottom)),
    "max": partial(_extreme, max, sympy.Max),
    "min": partial(_extreme, min, sympy.Min),
    "and": sympy.And,
    "or": sympy.Or,
    "not": sympy.Not,
}


def related(sign: str, left: Any, right: Any) -> Any:
    """left `sign` right, as a bool if there are no symbols, and else as a condition."""
    if sign in ("==", "!=") and isinstance(left, tuple) and isinstance(right, tuple):
        same = len(left) == len(right) and sympy.And(*map(partial(related, "=="), left, right))
        return same if sign == "==" else sympy.Not(same)
    if not is_number(left) or not is_number(right):
        return COMPARISONS[sign](left, right)
    difference = expression(left) - expression(right)
    if not difference.free_symbols:
        return COMPARISONS[sign](compare(difference, 0), 0)
    return sympy.Rel(expression(left), expression(right), sign, evaluate=False)


def indicator(condition: sympy.Basic) -> sympy.Expr:
    return sympy.Piecewise((1, condition), (0, True))


def _as_value(kind: str, result: Any) -> Any:
    """A test gives a condition and a map a number, whichever the function returned."""
    if not has_symbols(result):
        return result
    if kind == "test":
        return related("!=", result, 0) if is_number(result) else result
    return result if is_number(result) else indicator(result)


class Unknown:
    """A symbol on its way through the user's function.

    sympy's `k % 2 == 0` asks whether two formulas are spelled alike, and is simply False. Here it
    is a condition, and `if` on it raises.
    """

    __hash__ = None  # type: ignore[assignment]  # a lookup would miss, silently
    _op_priority = 100  # sympy leaves mixed arithmetic to the operand with the higher one

    def __init__(self, value: sympy.Expr) -> None:
        self._value = value

    def _sympy_(self) -> sympy.Expr:
        return self._value

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._value, name)

    def __repr__(self) -> str:
        return str(self._value)

    def __bool__(self) -> bool:
        raise TypeError("the truth of a symbol is not known")


def _arithmetic(function: Callable[..., Any], reflected: bool) -> Callable[..., Any]:
    def method(*operands: Any) -> Unknown:
        values = [expression(exact(operand)) for operand in operands]
        return Unknown(function(*(values[::-1] if reflected else values)))

    return method


def _comparing(sign: str) -> Callable[..., Any]:
    def method(self: Unknown, other: Any) -> Any:
        return related(sign, self._value, other if isinstance(other, str) else exact(other))

    return method


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "neg", "pos", "abs"):
    setattr(Unknown, f"__{_name}__", _arithmetic(getattr(operator, _name), reflected=False))
    setattr(Unknown, f"__r{_name}__", _arithmetic(getattr(operator, _name), reflected=True))
for _sign, _function in COMPARISONS.items():
    setattr(Unknown, f"__{_function.__name__}__", _comparing(_sign))


def _wrapped(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_wrapped, value))
    # A continuous variable equals any one thing with probability 0, so False is right for it.
    plain = not has_symbols(value) or (value.is_Symbol and not value.is_integer)
    return value if plain else Unknown(value)


def called(function: Callable[[Any], Any], value: Any) -> Any:
    """The user's function at a value that may hold symbols."""
    try:
        result = function(_wrapped(value))
    except (TypeError, KeyError) as error:
        if not sympy.Tuple(*filter(has_symbols, value if isinstance(value, tuple) else [value])):
            raise
        raise UnsupportedError(
            "on a continuous or countable variable the function is passed a symbol, and it failed "
            f"({error}): use sympy.exp for math.exp, and sympy.Piecewise for if and else"
        ) from error
    return result._sympy_() if isinstance(result, Unknown) else result
