"""One computed value, what the slide prints for it, and how the two compare."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

from probkit import Derivation, check, equivalent
from probkit.derivation.steps import Equation
from probkit.derivation.terms import Term


class Finding(NamedTuple):
    quantity: str
    value: Any
    printed: str
    verdict: str
    reason: str = ""
    """Why they differ; empty if they agree."""
    routine: bool = False
    """One of a table's many cells, which is shown on request or if it differs."""

    @property
    def agrees(self) -> bool:
        return self.verdict in ("exact", "rounded")


Findings: TypeAlias = Iterator[Finding | Derivation[Any]]
Example: TypeAlias = Callable[[], Findings]


def number(
    quantity: str, value: Any, printed: str, why: str = "", routine: bool = False
) -> Finding:
    """A value against printed digits. `why` is added to the reason if they differ."""
    verdict = check(value, printed)
    cause = "The digits are cut off: it rounds to" if verdict.kind == "truncated" else "It comes to"
    reason = "" if verdict else f"{cause} {verdict.expected}. {why}".strip()
    return Finding(quantity, value, printed, verdict.kind, reason, routine)


def statement(quantity: str, value: Any, printed: str, meaning: Any, why: str = "") -> Finding:
    """A value against a printed formula or label, which stands for `meaning`."""
    same = value == meaning if isinstance(value, str) else equivalent(value, meaning)
    return Finding(quantity, value, printed, "exact" if same else "wrong", "" if same else why)


def calculation(title: str, reason: str, formula: Term, value: Any) -> Derivation[Any]:
    """One line of working, for a value that has no `explain` of its own."""
    return Derivation(title, [Equation(reason, formula, value)], value)
