"""What a user's function holds or names, searched for formulas."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import islice
from types import CodeType, FunctionType, ModuleType
from typing import Any

from probkit.numbers.lazy import is_symbolic, sympy
from probkit.values import Value

LIBRARIES = ("sympy", "mpmath", "probkit", "fractions")
MAX_SEARCHED = 1000
_PLAIN = frozenset([int, bool, float, str, Fraction, type(None)])


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        yield from _names(inner) if isinstance(inner, CodeType) else ()


def _is_users(definition: FunctionType | ModuleType | type) -> bool:
    name = definition.__name__ if isinstance(definition, ModuleType) else definition.__module__
    package = str(name).partition(".")[0]
    return package not in LIBRARIES and package not in sys.stdlib_module_names


def held_by(value: Any) -> Iterable[Any]:
    if isinstance(value, FunctionType):
        return _named_by(value) if _is_users(value) else ()
    if isinstance(value, type):
        return (*vars(value).values(), *value.__bases__) if _is_users(value) else ()
    if isinstance(value, Value):  # such as a distribution
        return getattr(value, "free_symbols", ())
    if isinstance(value, ModuleType):  # only what a function names in it counts
        return ()
    if isinstance(value, dict | list | tuple | set | frozenset):  # a key is a label
        return value.values() if isinstance(value, dict) else value
    if type(value).__module__ == "numpy" and str(getattr(value, "dtype", "")) == "object":
        return value.flat  # type: ignore[no-any-return]  # hidden from the garbage collector
    return gc.get_referents(value)


def _named_by(function: FunctionType) -> Iterator[Any]:
    names = list(_names(function.__code__))
    for found in map(function.__globals__.get, names):
        is_module = isinstance(found, ModuleType) and _is_users(found)
        yield from map(vars(found).get, names) if is_module else [found]
    yield from [sympy.Symbol] * ("Symbol" in names or "symbols" in names)
    yield from (function.__defaults__, function.__kwdefaults__, *(function.__closure__ or ()))


def may_meet_sympy(function: Any) -> bool:
    """True also if it holds too much to search."""
    found, seen = [function], set()
    for value in found:
        if is_symbolic(value) or value is sympy.Symbol or len(found) > MAX_SEARCHED:
            return True
        if type(value) not in _PLAIN and id(value) not in seen:
            seen.add(id(value))
            found += islice(held_by(value), MAX_SEARCHED)
    return False
