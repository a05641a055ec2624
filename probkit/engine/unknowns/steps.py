"""The kinds of step in reasoning from stated facts. Each is rechecked from what it holds."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from textwrap import wrap
from typing import Any, TypeAlias

import sympy

from probkit.derivation.formulas import formula_latex, formula_text
from probkit.derivation.steps import Step
from probkit.display import latex_text
from probkit.engine.unknowns.quantities import quantities

Line: TypeAlias = Sequence["str | sympy.Expr"]
"""Words, signs and amounts, one after another."""

Lines: TypeAlias = Sequence[Any]
"""Those of a step, as its check reads them."""

_SIGNS = {sign: sign for sign in (" = ", " < ", " > ", " - ", "X", "P(", "(", ")", ")/")} | {
    " ≈ ": r" \approx ",
    " ≤ ": r" \le ",
    " ≥ ": r" \ge ",
}
_MAX_LINES = 16
_MAX_TERMS = 12
_WIDTH = 110


def _in_order(amount: sympy.Expr) -> list[sympy.Expr]:
    """The terms as a book has them: 1 - P(A) - P(B) + P(A, B)."""
    terms = sorted(amount.as_ordered_terms(), key=lambda t: [q.rank for q in quantities(t)][::-1])
    if len(terms) > 1 and terms[0].could_extract_minus_sign() and not quantities(terms[0]):
        terms.append(terms.pop(0))
    return terms


def written(amount: sympy.Expr, write: Callable[[object], str] = formula_text) -> str:
    """As text or as LaTeX. Of a long sum, only the ends."""
    apart = amount.is_Add and not amount.has(sympy.erf, sympy.erfc)  # Φ takes in a constant term
    terms = list(map(write, _in_order(amount))) if apart else [write(amount)]
    if len(terms) > _MAX_TERMS:
        terms[_MAX_TERMS - 2 : -1] = ["..." if write is formula_text else r"\cdots"]
    return " + ".join(terms).replace(" + -", " - ").replace(" -  ", " - ")


class Statement(Step):
    """Some lines, and the check of them: a function, with the values that the lines show."""

    statements: tuple[Line, ...]
    check: Callable[..., bool] | None
    arguments: tuple[object, ...]
    result: Callable[[Sequence[Any]], object] | None
    """Reads the conclusion from the lines."""

    def __init__(
        self,
        reason: str,
        statements: Sequence[Line],
        check: Callable[..., bool] | None = None,
        *arguments: object,
        result: Callable[[Sequence[Any]], object] | None = None,
    ) -> None:
        self._set(reason=reason, statements=tuple(statements), result=result)
        self._set(check=check, arguments=arguments)

    def _shown(self) -> Sequence[Line]:
        if (extra := len(self.statements) - _MAX_LINES) > 0:
            return [*self.statements[: _MAX_LINES - 1], [f"... and {extra + 1} more"]]
        return self.statements

    def lines(self) -> list[str]:
        texts = ("".join(p if isinstance(p, str) else written(p) for p in s) for s in self._shown())
        return [line for text in texts for line in wrap(text, _WIDTH, subsequent_indent="    ")]

    def latex_lines(self) -> list[str]:
        def typeset(part: str | sympy.Expr) -> str:
            return (
                _SIGNS.get(part) or latex_text(part)
                if isinstance(part, str)
                else written(part, formula_latex)
            )

        return ["".join(map(typeset, line)) for line in self._shown()]

    def holds(self) -> bool:
        return self.check is None or self.check(self.statements, *self.arguments)

    @property
    def conclusion(self) -> object:
        return self.result and self.result(self.statements)
