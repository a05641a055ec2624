"""The last step of a public call that gives a number."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import Any, ParamSpec, TypeVar

from probkit.budget import bounded
from probkit.numbers.lazy import is_symbolic

A = ParamSpec("A")
R = TypeVar("R")


def _handed_over(result: Any) -> Any:
    if type(result) is Fraction or not is_symbolic(result):
        return result
    from probkit.numbers.cancellation import readable

    return readable(result)


def answering(function: Callable[A, R]) -> Callable[A, R]:
    """As `bounded`, and the caller gets a number whose `float` is right."""
    return bounded(function, _handed_over)
