"""sympy and FLINT, imported on first use: a small rational calculation needs neither."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["dummies", "flint", "has_symbols", "holds_symbols", "is_symbolic", "sympy"]


class _LazyModule:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> object:
        if attribute.startswith("__"):  # introspection must not trigger the import
            raise AttributeError(attribute)
        found = getattr(import_module(self._name), attribute)
        setattr(self, attribute, found)
        return found


if TYPE_CHECKING:
    import flint
    import sympy

    from probkit.numbers import dummies
else:
    dummies = _LazyModule("probkit.numbers.dummies")
    flint = _LazyModule("flint")
    sympy = _LazyModule("sympy")


def is_symbolic(value: object) -> bool:
    """Is this a sympy object? Does not import sympy to find out."""
    return "sympy" in sys.modules and isinstance(value, sympy.Basic)


def holds_symbolic(value: object) -> bool:
    return any(map(holds_symbolic, value)) if type(value) is tuple else is_symbolic(value)


def has_symbols(value: object) -> bool:
    """Is this a formula, and not a constant or a label?"""
    return is_symbolic(value) and bool(getattr(value, "free_symbols", None))


def holds_symbols(outcome: object) -> bool:
    """Is this a formula, or a tuple with one in it?"""
    return any(map(holds_symbols, outcome)) if type(outcome) is tuple else has_symbols(outcome)
