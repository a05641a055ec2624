"""A user's function that may meet a symbol, called on a plain value.

Python finds `3 == a` False, though the symbol may stand for 3. So such a function runs with its
calls into sympy watched, and that question is refused.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from types import CodeType, FrameType, FunctionType
from typing import Any

from probkit.errors import UnsupportedError
from probkit.numbers.conversion import is_number
from probkit.numbers.lazy import has_symbols
from probkit.numbers.messages import named

LIBRARIES = ("sympy", "mpmath", "probkit", "fractions")
_MAX_SEARCHED = 200


def package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        yield from _names(inner) if isinstance(inner, CodeType) else ()


def _held_by(value: Any) -> Iterator[Any]:
    if isinstance(value, FunctionType):
        if str(value.__module__).partition(".")[0] not in LIBRARIES:
            yield from map(value.__globals__.get, _names(value.__code__))
            yield from (value.__defaults__, value.__kwdefaults__)
            for cell in value.__closure__ or ():
                with suppress(ValueError):  # it is not filled yet
                    yield cell.cell_contents
    elif isinstance(value, partial):
        yield from (value.func, value.args, value.keywords)
    elif isinstance(value, dict | list | tuple | set | frozenset):
        yield from value.values() if isinstance(value, dict) else value


def _may_meet_symbols(function: Callable[[Any], Any]) -> bool:
    found: list[Any] = [function]
    for value in found:
        if has_symbols(value):
            return True
        found += islice(_held_by(value), _MAX_SEARCHED - len(found))
    return False


def refuse_equality(frame: FrameType, *_: Any) -> None:
    """Raise if the frame is the user's == between a formula and a number."""
    if frame.f_code.co_name in ("__eq__", "__ne__") and (caller := frame.f_back):
        pair = [frame.f_locals.get(name) for name in frame.f_code.co_varnames[:2]]
        formulas = list(filter(has_symbols, pair))
        if len(formulas) == 1 and package_of(caller) not in LIBRARIES and all(map(is_number, pair)):
            raise UnsupportedError(
                f"the function uses == or in on {named(formulas[0])} and a number, which depends "
                "on its symbols: compare the variable itself, as in X == a"
            )


def _watching(function: Callable[[Any], Any], value: Any) -> Any:
    previous = sys.gettrace()
    sys.settrace(refuse_equality)
    try:
        return function(value)
    finally:
        sys.settrace(previous)


def watched(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """The function, made to refuse to ask whether a formula equals a number."""
    doubtful = "sympy" in sys.modules and _may_meet_symbols(function)
    return partial(_watching, function) if doubtful else function
