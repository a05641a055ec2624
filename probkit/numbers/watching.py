"""A user's function that may meet a symbol, called on a plain value.

Python finds `3 == a` False and `a - 3` true, though the symbol may stand for 3. So such a function
runs with its calls into sympy watched, and those questions are refused.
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
from probkit.numbers.arithmetic import expression
from probkit.numbers.comparison import is_zero, sign
from probkit.numbers.conversion import exact, is_number
from probkit.numbers.lazy import has_symbols, is_symbolic, sympy
from probkit.values import Value

LIBRARIES = ("sympy", "mpmath", "probkit", "fractions")
_MAX_SEARCHED = 200
_DECORATORS = "sympy.core.decorators"
_BRANCHES = "asks whether a formula is true"
_EQUALITY = "uses == or in on a formula"
# Python's own functions make no call that could be watched.
_UNSEEN_TESTS = frozenset(["bool", "any", "all", "filter"])


def package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        yield from _names(inner) if isinstance(inner, CodeType) else ()


def _held_by(value: Any) -> Iterator[Any]:
    if isinstance(value, FunctionType):
        if str(value.__module__).partition(".")[0] not in LIBRARIES:
            names = list(_names(value.__code__))
            yield from map(value.__globals__.get, names)
            yield from [sympy.Symbol] * ("Symbol" in names or "symbols" in names)
            yield from (value.__defaults__, value.__kwdefaults__)
            for cell in value.__closure__ or ():
                with suppress(ValueError):  # it is not filled yet
                    yield cell.cell_contents
    elif isinstance(value, partial):
        yield from (value.func, value.args, value.keywords)
    elif isinstance(value, Value):  # such as a distribution
        yield from getattr(value, "free_symbols", ())
    elif isinstance(value, dict | list | tuple | set | frozenset):
        yield from value.values() if isinstance(value, dict) else value


def _may_meet_sympy(*held: Any) -> bool:
    found = list(held)
    for value in found:
        if is_symbolic(value) or value is sympy.Symbol:
            return True
        found += islice(_held_by(value), _MAX_SEARCHED - len(found))
    return False


class TruthTest(NamedTuple):
    """The instruction whose result `if`, `not`, `and` or `or` takes as true or false."""

    offsets: range
    argument: Any
    """The name of a variable, if it reads or writes one."""


@lru_cache(maxsize=256)
def _truth_tests(code: CodeType) -> list[TruthTest]:
    from dis import get_instructions

    steps = (s for s in get_instructions(code) if s.opname not in ("COPY", "EXTENDED_ARG"))
    return [
        TruthTest(range(step.offset, test.offset), step.argval)
        for step, test in pairwise(steps)
        if any(word in test.opname for word in ("IF_TRUE", "IF_FALSE", "UNARY_NOT", "TO_BOOL"))
    ]


def _may_be_zero(value: Any) -> bool:
    return sign(value) in (0, None) if has_symbols(value) else is_zero(value)


class Watch:
    """One call of a function, which notes what it asks that only a value could answer."""

    def __init__(self) -> None:
        self.faults: list[str] = []
        self._in_library = self._at_entry = self._tests_unseen = self._has_doubtful = False

    def call(self, function: Callable[[Any], Any], argument: Any) -> Any:
        previous = sys.gettrace()
        sys.settrace(self._enter)
        try:
            result = function(argument)
        finally:
            sys.settrace(previous)
        self.faults += [_BRANCHES] * (self._tests_unseen and self._has_doubtful)
        return result

    def entered(self, frame: FrameType) -> None:
        """The frame is a call that the function makes into a library."""
        if frame.f_code.co_name in ("__eq__", "__ne__"):
            left, right = (frame.f_locals.get(name) for name in frame.f_code.co_varnames[:2])
            if is_symbolic(left) and is_number(left) and is_number(right) and left != right:
                pair = expression(exact(left)), expression(exact(right))
                labels = all(side.is_Symbol for side in pair)
                self.faults += [_EQUALITY] * (not labels and _may_be_zero(pair[0] - pair[1]))

    def left(self, frame: FrameType, returned: Any) -> None:
        """That call has ended. Of a formula, `is_positive` and the like may be None."""
        name = frame.f_code.co_name
        is_open = (name == "getit" and returned is None) or (name == "equals" and not returned)
        self.faults += [_BRANCHES] * (is_open and has_symbols(frame.f_locals.get("self")))

    def is_doubtful(self, value: Any) -> bool:
        """To Python, any formula is true."""
        if not is_symbolic(value) or (value.is_Atom and not value.is_Symbol):
            return False
        return _may_be_zero(value) if is_number(value) else has_symbols(value)

    def _enter(self, frame: FrameType, event: str, argument: Any) -> Any:
        module, outermost = frame.f_globals.get("__name__"), not self._in_library
        if outermost:
            if package_of(frame) not in LIBRARIES:
                self._tests_unseen |= not _UNSEEN_TESTS.isdisjoint(frame.f_code.co_names)
                return self.in_function(frame, event, argument)
            self._in_library = self._at_entry = True
            frame.f_trace_lines = False
        # An operator is reached through decorators, which first convert its operand.
        if self._at_entry and module != _DECORATORS:
            decorated = frame.f_back and frame.f_back.f_globals.get("__name__") == _DECORATORS
            if outermost or (decorated and module != "sympy.core.sympify"):
                self._at_entry = False
                self.entered(frame)
        return self._leave if outermost else None

    def in_function(self, frame: FrameType, event: str, argument: Any) -> Any:
        for test in _truth_tests(frame.f_code):
            if isinstance(test.argument, str):
                self.faults += [_BRANCHES] * self.is_doubtful(frame.f_locals.get(test.argument))
        return self.in_function

    def _leave(self, frame: FrameType, event: str, returned: Any) -> Any:
        if event == "return" and (caller := frame.f_back):
            self._in_library = False
            if any(caller.f_lasti in test.offsets for test in _truth_tests(caller.f_code)):
                self.faults += [_BRANCHES] * self.is_doubtful(returned)
            self._has_doubtful |= self._tests_unseen and self.is_doubtful(returned)
            self.left(frame, returned)
        return self._leave


def _watching(function: Callable[[Any], Any], value: Any) -> Any:
    watch = Watch()
    result = watch.call(function, value)
    if watch.faults:
        raise UnsupportedError(
            f"the function {watch.faults[0]}, and Python goes by its spelling: compare the "
            "variable itself, as in X == a, or use sympy.Eq and sympy.Piecewise"
        )
    return result


def watched(function: Callable[[Any], Any], *values: Any) -> Callable[[Any], Any]:
    """The function, made to refuse those questions. It will be called on these values."""
    doubtful = "sympy" in sys.modules and _may_meet_sympy(function, *values)
    return partial(_watching, function) if doubtful else function
