"""A derivation of an estimate, which can also draw the curve that it maximised."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import sympy

from probkit.derivation.steps import Step
from probkit.derivation.working import Derivation
from probkit.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from probkit.estimation.problem import Problem


class Estimate(Derivation[dict[sympy.Expr, sympy.Expr]]):
    """`result` maps each parameter to its estimate, or to the `Eq` that it solves."""

    _problem: Problem | None

    def __init__(
        self,
        title: str,
        steps: Iterable[Step],
        result: dict[sympy.Expr, sympy.Expr],
        symbols: Mapping[str, sympy.Expr],
        problem: Problem | None = None,
    ) -> None:
        super().__init__(title, steps, result, symbols)
        self._set(_problem=problem)

    def plot(self, ax: Axes | None = None, *, parameter: sympy.Symbol | None = None) -> Axes:
        """The likelihood, or the posterior, over its maximum, against one parameter.

        That is the first, unless `parameter` names another. The rest stay at their estimates.
        """
        from probkit.estimation.curves import draw

        chosen = next(iter(self.result)) if parameter is None else parameter
        if chosen not in self.result:
            raise InputError(f"parameter must be one of {list(self.result)}, not {parameter!r}")
        if self._problem is None or not all(value.is_number for value in self.result.values()):
            raise InputError(
                "a curve needs data=, a value for every other symbol, and no discrete prior"
            )
        return draw(self._problem, self.result, chosen, ax)
