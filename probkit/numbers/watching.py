"""A user's function that may meet a symbol, called on a plain value.

Python finds `3 == a` False, though the symbol may stand for 3. So such a function runs with its
calls into sympy watched, and that question is refused.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice, pairwise
from types import CodeType, FrameType, FunctionType
from typing import Any, NamedTuple

from probkit.errors import UnsupportedError
from probkit.numbers.comparison import is_zero
from probkit.numbers.conversion import exact, is_number
from probkit.numbers.lazy import has_symbols, is_symbolic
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


def _may_meet_sympy(*held: Any) -> bool:
    found = list(held)
    for value in found:
        if is_symbolic(value):
            return True
        found += islice(_held_by(value), _MAX_SEARCHED - len(found))
    return False


class TruthTest(NamedTuple):
    """The instruction whose result `if`, `not`, `and` or `or` takes as true or false."""

    offsets: range
    argument: Any
    """The name of a variable, if it reads or writes one."""


@lru_cache(maxsize=256)
def truth_tests(code: CodeType) -> list[TruthTest]:
    from dis import get_instructions

    steps = (s for s in get_instructions(code) if s.opname not in ("COPY", "EXTENDED_ARG"))
    return [
        TruthTest(range(step.offset, test.offset), step.argval)
        for step, test in pairwise(steps)
        if any(word in test.opname for word in ("IF_TRUE", "IF_FALSE", "UNARY_NOT", "TO_BOOL"))
    ]


def refuse_equality(frame: FrameType, *_: Any) -> None:
    """Raise if the frame is the user's ==, and spelling would make it wrong."""
    asked = frame.f_code.co_name in ("__eq__", "__ne__") and frame.f_back
    if not asked or package_of(asked) in LIBRARIES:
        return
    left, right = (frame.f_locals.get(name) for name in frame.f_code.co_varnames[:2])
    if not (is_symbolic(left) and is_number(left) and is_number(right)) or left == right:
        return
    pair = exact(left), exact(right)
    formulas = sum(map(has_symbols, pair))
    if formulas == 1 or (not formulas and is_zero(pair[0] - pair[1])):
        raise UnsupportedError(
            f"the function uses == or in on {named(pair[0])} and {named(pair[1])}, which Python "
            "compares by their spelling: compare the variable itself, as in X == a"
        )


def _watching(function: Callable[[Any], Any], value: Any) -> Any:
    previous = sys.gettrace()
    sys.settrace(refuse_equality)
    try:
        return function(value)
    finally:
        sys.settrace(previous)


def watched(function: Callable[[Any], Any], *values: Any) -> Callable[[Any], Any]:
    """The function, made to refuse an == that is wrong. It will be called on these values."""
    doubtful = "sympy" in sys.modules and _may_meet_sympy(function, *values)
    return partial(_watching, function) if doubtful else function
