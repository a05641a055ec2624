"""The limit on work, which turns a hang into an error that says how to restate the question.

A public call opens one budget, and everything that it calls spends from that one. Work is paid for
by its size before it starts, so the same call is answered or refused on every machine.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from fractions import Fraction
from functools import wraps
from math import log10
from typing import ParamSpec, TypeVar

from probkit.errors import InputError, LimitError

A = ParamSpec("A")
R = TypeVar("R")

DEFAULT_LIMIT = 10_000_000
"""The steps that a call may take, unless `limit=` says otherwise.

A step is about one call of a small Python function.
"""


class _Budget:
    __slots__ = ("adjustable", "left", "limit")

    def __init__(self, limit: int, adjustable: bool) -> None:
        self.limit = self.left = limit
        self.adjustable = adjustable


# Each thread has its own.
_open: ContextVar[_Budget | None] = ContextVar("budget", default=None)


def bounded(function: Callable[A, R], finish: Callable[[R], R] | None = None) -> Callable[A, R]:
    """Give a public function a budget: its `limit=`, or that of the call that it is part of.

    `finish` gets the result of a call that is part of no other.
    """
    adjustable = "limit" in (function.__kwdefaults__ or ())

    @wraps(function)
    def call(*arguments: A.args, **options: A.kwargs) -> R:
        if _open.get() is not None:
            return function(*arguments, **options)
        limit = options.get("limit", DEFAULT_LIMIT) if adjustable else DEFAULT_LIMIT
        token = _open.set(_Budget(_whole(limit), adjustable))
        try:
            result = function(*arguments, **options)
        finally:
            _open.reset(token)
        return finish(result) if finish else result

    return call


def _whole(limit: object) -> int:
    if type(limit) is int and limit > 0:
        return limit
    with suppress(ValueError, ZeroDivisionError):
        if (number := Fraction(str(limit).replace(",", ""))) > 0 and number.denominator == 1:
            return number.numerator
    raise InputError(f"limit must be a whole number, 1 or more, not {limit!r}")


def steps_left() -> int:
    budget = _open.get()
    return DEFAULT_LIMIT if budget is None else budget.left


def require(steps: float, work: str, hint: str) -> None:
    """Refuse work that will not fit."""
    budget = _open.get() or _Budget(DEFAULT_LIMIT, adjustable=False)
    if steps > budget.left:
        digits = log10(budget.limit - budget.left + int(steps))
        needed = f"{10 ** (digits % 1):.1f}e{int(digits)}"
        bound = f"limit={budget.limit:,}" if budget.adjustable else f"the limit of {budget.limit:,}"
        remedy = f"{hint}, or raise limit=" if budget.adjustable else hint
        raise LimitError(f"{work} takes at least {needed} steps, past {bound}: {remedy}")


def spend(steps: float, work: str, hint: str) -> None:
    """Pay for work that is about to start. `work` and `hint` make up the refusal."""
    budget = _open.get()
    if budget is None or steps > budget.left:
        require(steps, work, hint)
    else:
        budget.left -= int(steps)


def within(steps: int, work: Callable[[], R]) -> R:
    """Do work that may be given up. It gets only this many of the steps that are left."""
    budget = _open.get()
    if budget is None:
        return bounded(lambda: within(steps, work))()
    reserve = max(budget.left - steps, 0)
    budget.left -= reserve
    try:
        return work()
    finally:
        budget.left += reserve
