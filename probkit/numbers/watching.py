"""A user's function that may meet a symbol, called on a plain value.

Python finds `3 == a` False and `a - 3` true, though the symbol may stand for 3. So such a function
runs with its calls into sympy watched, and those questions are refused.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from itertools import chain, islice, pairwise
from types import CodeType, FrameType
from typing import TYPE_CHECKING, Any, NamedTuple

from probkit.errors import UnsupportedError
from probkit.numbers.arithmetic import expression
from probkit.numbers.closures import LIBRARIES, MAX_SEARCHED, held_by, may_meet_sympy
from probkit.numbers.comparison import is_zero, sign
from probkit.numbers.conversion import exact, is_number
from probkit.numbers.lazy import has_symbols, holds_symbolic, is_symbolic, sympy
from probkit.numbers.messages import named

if TYPE_CHECKING:
    from dis import Instruction

_BY_PIVOTS = ("rank", "rref", "nullspace", "columnspace", "rowspace", "__eq__", "__ne__")
_DECORATORS = "sympy.core.decorators"
_BRANCHES = "asks whether a formula is true"
_EQUALITY = "uses == or in on a formula"
# Compiled functions make no call that could be watched.
_UNSEEN_TESTS = frozenset(
    [
        "bool",
        "any",
        "all",
        "filter",
        "not_",
        "truth",
        "compress",
        "takewhile",
        "dropwhile",
        "filterfalse",
        "count_nonzero",
        "nonzero",
        "where",
        "logical_not",
        "logical_and",
        "logical_or",
    ]
)


def package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


class TruthTest(NamedTuple):
    """The instruction whose result `if`, `not`, `and` or `or` takes as true or false."""

    offsets: range
    step: Instruction

    def subjects(self, frame: FrameType) -> Iterable[Any]:
        """What it may give, if it reads a name, an attribute or an item."""
        from inspect import getattr_static

        step, own = self.step, frame.f_locals
        owners = chain(own.values(), map(frame.f_globals.get, frame.f_code.co_names))
        if step.opname == "LOAD_ATTR":
            return [getattr_static(owner, step.argval, None) for owner in owners]
        if step.opname == "BINARY_SUBSCR" or step.argrepr == "[]":
            tables = (owner for owner in owners if isinstance(owner, dict | list | tuple))
            return [item for table in tables for item in islice(held_by(table), MAX_SEARCHED)]
        names = frame.f_globals if step.opname == "LOAD_GLOBAL" else own
        return [names.get(step.argval)] if isinstance(step.argval, str) else []


@lru_cache(maxsize=256)
def _truth_tests(code: CodeType) -> list[TruthTest]:
    from dis import get_instructions

    steps = (s for s in get_instructions(code) if s.opname not in ("COPY", "EXTENDED_ARG"))
    return [
        TruthTest(range(step.offset, test.offset), step)
        for step, test in pairwise(steps)
        if any(word in test.opname for word in ("IF_TRUE", "IF_FALSE", "UNARY_NOT", "TO_BOOL"))
    ]


def _may_be_zero(value: Any) -> bool:
    return sign(value) in (0, None) if has_symbols(value) else is_zero(value)


def _arguments(frame: FrameType) -> list[Any]:
    return [frame.f_locals.get(local) for local in frame.f_code.co_varnames[:2]]


def operands_of(frame: FrameType) -> list[Any]:
    """The first arguments of a call, and what those that are tuples hold."""
    return [x for part in _arguments(frame) for x in (part if type(part) is tuple else [part])]


def misreadings(frame: FrameType, operands: list[Any]) -> Iterator[str]:
    """What sympy answers for a formula as if it had no special values: gcd(k, 3) is 1."""
    name = frame.f_code.co_name
    if package_of(frame) != "sympy":
        return
    matrices = (x for x in operands if isinstance(x, sympy.MatrixBase))
    if name in _BY_PIVOTS and any(matrix.free_symbols for matrix in matrices):
        yield "asks whether an entry of a matrix is 0"
    if not any(map(has_symbols, operands)):
        return
    if name in ("__eq__", "__ne__") and any(map(_is_truth, operands)):
        yield _EQUALITY
    if name in ("gcd", "lcm") and any(is_number(x) and expression(x).is_integer for x in operands):
        yield f"takes the {name} of a formula"
    is_remainder = name == "__mod__" or any(operand is sympy.Mod for operand in operands)
    if is_remainder and any(map(_scales_remainder, operands)):
        yield "takes a remainder of a multiple of one, which sympy gets wrong"


def _is_truth(value: Any) -> bool:
    return type(value) is bool or value is sympy.true or value is sympy.false


def _scales_remainder(value: Any) -> bool:
    products = value.atoms(sympy.Mul) if isinstance(value, sympy.Basic) else ()
    return any(isinstance(factor, sympy.Mod) for product in products for factor in product.args)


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
            left, right = _arguments(frame)
            if is_symbolic(left) and is_number(left) and is_number(right) and left != right:
                pair = expression(exact(left)), expression(exact(right))
                labels = all(side.is_Symbol for side in pair)
                self.faults += [_EQUALITY] * (not labels and _may_be_zero(pair[0] - pair[1]))
        self.faults += misreadings(frame, operands_of(frame))

    def left(self, frame: FrameType, returned: Any) -> None:
        """That call has ended. Of a formula, `is_positive` and the like may be None."""
        name = frame.f_code.co_name
        self.faults += [_BRANCHES] * (name == "ask" and returned is None)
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
            converts = module == "sympy.core.sympify" or frame.f_code.co_name == "__class__"
            if outermost or (decorated and not converts):
                self._at_entry = False
                self.entered(frame)
        return self._leave if outermost else None

    def in_function(self, frame: FrameType, event: str, argument: Any) -> Any:
        for test in _truth_tests(frame.f_code):
            self.faults += [_BRANCHES] * any(map(self.is_doubtful, test.subjects(frame)))
        return self.in_function

    def _leave(self, frame: FrameType, event: str, returned: Any) -> Any:
        if event == "return" and (caller := frame.f_back):
            self._in_library = False
            if any(caller.f_lasti in test.offsets for test in _truth_tests(caller.f_code)):
                self.faults += [_BRANCHES] * self.is_doubtful(returned)
            self._has_doubtful |= self._tests_unseen and self.is_doubtful(returned)
            self.left(frame, returned)
        return self._leave


class _PlainWatch(Watch):
    def require_no_fault(self) -> None:
        if self.faults:
            raise UnsupportedError(
                f"the function {self.faults[0]}, and so goes by a formula's spelling: use the "
                "variable itself, as in X == a, or use sympy.Eq and sympy.Piecewise"
            )

    def in_function(self, frame: FrameType, event: str, argument: Any) -> Any:
        super().in_function(frame, event, argument)
        if event == "return":  # before a cache keeps the result, to give it unwatched next time
            self.require_no_fault()
        return self.in_function


def _watching(function: Callable[[Any], Any], value: Any) -> Any:
    watch = _PlainWatch()
    result = watch.call(function, value)
    watch.require_no_fault()
    return result


def watched(function: Callable[[Any], Any], values: Iterable[Any] = ()) -> Callable[[Any], Any]:
    """The function, made to refuse those questions. It will be called on these values."""
    doubtful = "sympy" in sys.modules and (
        may_meet_sympy(function) or any(map(holds_symbolic, values))
    )
    return partial(_watching, function) if doubtful else function


def holds(found: Any) -> bool:
    """Is the result of a user's test true, or other than 0?"""
    if has_symbols(found) and (not is_number(found) or sign(found) is None):
        raise UnsupportedError(
            f"the test gives {named(found)}, whose truth depends on its symbols: give them values"
        )
    return not is_zero(found) if is_symbolic(found) and is_number(found) else bool(found)
