"""Linear programmes, solved exactly by the simplex method, with the certificate of each answer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

import sympy
from sympy.polys.constructor import construct_domain

from probkit.budget import spend
from probkit.engine.unknowns.line import sign_of

Column = Sequence[sympy.Expr]
"""The gain of one unit of a variable, and then its coefficient in each equation."""


class Programme:
    """The greatest Σ gain × x over x >= 0 such that the columns add up to the totals.

    `prices` has a multiplier for each equation. If there is an optimum, they price every column at
    its gain or more, and the totals at `value`. If the equations have no solution, they price every
    column at 0 or more, and the totals below 0.
    """

    status: Literal["optimal", "infeasible", "unbounded"]

    def __init__(self, columns: Sequence[Column], totals: Sequence[sympy.Expr]) -> None:
        self._width, height = len(columns), len(totals)
        spend(3000 + 10 * height * (self._width + height), *_WORK)
        entries = list({*totals, *[entry for column in columns for entry in column]})
        self._field, numbers = construct_domain(entries, field=True, extension=True)
        number = dict(zip(entries, numbers, strict=True))
        zero, one = self._field.zero, self._field.one
        # Each equation gets a column of its own, to start from. These record the row operations.
        self._rows = []
        for i, total in enumerate(totals):
            row = [number[column[i + 1]] for column in columns]
            row += [one if i == j else zero for j in range(height)] + [number[total]]
            if self._sign(row[-1]) < 0:
                row = [-entry for entry in row]
            self._rows.append(row)
        self.basis = [self._width + i for i in range(height)]
        costs = [zero] * (self._width + height + 1)
        for row in self._rows:
            costs = [cost - entry for cost, entry in zip(costs, row, strict=True)]
        self._costs = costs
        self._optimise()
        if self._sign(self._costs[-1]) < 0:
            self.status = "infeasible"
        else:
            self._drop_starting_columns()
            self._price([number[column[0]] for column in columns] + [zero] * (height + 1))
            self.status = "optimal" if self._optimise() else "unbounded"
        *self.prices, self.value = map(self._field.to_sympy, self._costs[self._width :])

    @property
    def weights(self) -> dict[int, sympy.Expr]:
        """The variables that are not 0, by the places of their columns."""
        pairs = zip(self.basis, self._rows, strict=True)
        return {j: self._field.to_sympy(row[-1]) for j, row in pairs if row[-1] and j < self._width}

    def share(self, place: int) -> list[sympy.Expr]:
        """The multipliers that tell how much of a basic column goes to make up any other."""
        return list(
            map(self._field.to_sympy, self._rows[self.basis.index(place)][self._width : -1])
        )

    def _sign(self, entry: Any) -> int:
        if self._field.is_QQ or not entry:
            return 0 if not entry else 1 if entry > 0 else -1
        spend(3000, *_WORK)
        return sign_of(self._field.to_sympy(entry))

    def _price(self, gains: list[Any]) -> None:
        self._costs = [-gain for gain in gains]
        for j, row in zip(self.basis, self._rows, strict=True):
            if gains[j]:
                self._costs = [c + gains[j] * e for c, e in zip(self._costs, row, strict=True)]

    def _drop_starting_columns(self) -> None:
        for i, row in enumerate(self._rows):
            if self.basis[i] >= self._width:
                j = next((j for j in range(self._width) if self._sign(row[j])), None)
                if j is not None:
                    self._pivot(i, j)

    def _optimise(self) -> bool:
        """False if there is no greatest value. After many steps, Bland's rule prevents a cycle."""
        steepest = 3 * len(self._rows) if self._field.is_QQ else 0
        while True:
            better = (j for j in range(self._width) if self._sign(self._costs[j]) < 0)
            steepest -= 1
            j = (
                min(better, key=self._costs.__getitem__, default=None)
                if steepest > 0
                else next(better, None)
            )
            if j is None:
                return True
            best, least = None, None
            for i in sorted(range(len(self._rows)), key=self.basis.__getitem__):
                row = self._rows[i]
                if self._sign(row[j]) > 0:
                    room = row[-1] / row[j]
                    if best is None or self._sign(room - least) < 0:
                        best, least = i, room
            if best is None:
                return False
            self._pivot(best, j)

    def _pivot(self, i: int, j: int) -> None:
        chosen, scale = self._rows[i], self._rows[i][j]
        used = [(k, entry / scale) for k, entry in enumerate(chosen) if entry]
        others = [row for row in (*self._rows, self._costs) if row[j] and row is not chosen]
        words = (
            max(e.height_bits() for _, e in used) // 64 if hasattr(scale, "height_bits") else None
        )
        size = 300 if words is None else 3 + words + words**2 // 100
        spend(3 * len(chosen) + size * len(used) * len(others), *_WORK)
        for row in others:
            factor = row[j]
            for k, entry in used:
                row[k] -= factor * entry
        for k, entry in used:
            chosen[k] = entry
        self.basis[i] = j


_WORK = ("the linear programme", "use fewer unknowns or facts")
