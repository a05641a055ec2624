"""Which values some quantities can have together, in one probability space.

A region is asked about a system of equations. It says what else they force, offers values to try
for what they leave free, and gives the range of an amount.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import sympy
from sympy.polys.matrices import DomainMatrix

from probkit.engine.unknowns.equations import ContradictionError, Equation, System
from probkit.engine.unknowns.line import between, order
from probkit.engine.unknowns.moment_problem import Exclusion, MomentProblem, Optimum, exclusions
from probkit.engine.unknowns.pieces import Partition, terms_of
from probkit.engine.unknowns.quantities import Quantity, has_parameters, in_means, linear_form
from probkit.errors import UnsupportedError


class Bound(NamedTuple):
    """One end of a range, and the proof of it, which is of the region's own kind.

    An amount that the algebra fixes needs none.
    """

    value: sympy.Expr
    proof: object = None


UNRECORDED = "a proof in several parts"


class Forced(NamedTuple):
    """Amounts that are 0 in every space that satisfies a system, and the reasons why."""

    amounts: Sequence[sympy.Expr]
    reasons: Sequence[object]
    region: Region


class Region(ABC):
    is_sure = True
    """If not, the facts may rule out more, or everything, at some values of their symbols."""

    def coordinates(self, amount: sympy.Expr) -> sympy.Expr:
        """The amount, in the quantities that the region is described by."""
        return amount

    @abstractmethod
    def forced(self, system: System) -> Forced:
        """Raises `ContradictionError` if it finds that no space satisfies the system."""

    def undecided(self, system: System) -> list[Quantity]:
        """Those that need values before `forced` is sure to find any contradiction."""
        return []

    @abstractmethod
    def trials(self, system: System, quantity: Quantity) -> Iterator[list[sympy.Expr]]:
        """Equations that fix a free quantity, and that some space is likely to satisfy."""

    @abstractmethod
    def bounds(self, system: System, top: sympy.Expr, bottom: sympy.Expr) -> tuple[Bound, Bound]:
        """Of top/bottom, which the system leaves open."""


def not_linear() -> UnsupportedError:
    return UnsupportedError(
        "the range is not found, because the question or a fact multiplies quantities that the "
        "facts leave open: state more of them"
    )


def depends_on_symbols() -> UnsupportedError:
    return UnsupportedError(
        "the range depends on how the symbols in the facts compare: give them values"
    )


def inner_values(low: sympy.Expr, high: sympy.Expr) -> list[sympy.Expr]:
    if not order(low, high):
        return [low]
    middle = between(low, high)
    return [middle, between(middle, high), between(low, middle)]


class Elimination(NamedTuple):
    """Outcomes that are ruled out, and the rows that the prices belong to."""

    exclusion: Exclusion
    rows: Sequence[Equation]


class Certificate(NamedTuple):
    """The optimum of top over measures that fit the rows, and give bottom the mean `scale`."""

    partition: Partition
    rows: Sequence[Equation]
    top: sympy.Expr
    bottom: sympy.Expr
    scale: int
    optimum: Optimum


class Mixtures(Region):
    """Events, and at most one variable: every distribution on the pieces that they make."""

    def __init__(
        self, partition: Partition, means: Sequence[Quantity], is_sure: bool = True
    ) -> None:
        self.partition, self.means, self.is_sure = partition, means, is_sure

    def coordinates(self, amount: sympy.Expr) -> sympy.Expr:
        return in_means(amount)

    def forced(self, system: System) -> Forced:
        reasons: list[Elimination] = []
        partition, is_sure = self.partition, True

        def exclude(rows: list[Equation]) -> None:
            nonlocal partition
            for step in exclusions(partition, [row.amount for row in rows]):
                reasons.append(Elimination(step, rows))
                partition = step.after

        try:
            exclude(system.rows)
        except UnsupportedError:
            plain = [row for row in system.rows if not has_parameters(row.amount)]
            if plain == system.rows and not any(p.low.free_symbols for p in partition.pieces):
                raise
            is_sure = False
            symbolic = [[row] for row in system.rows if row not in plain]
            for some in (plain, *symbolic, *[plain + rows for rows in symbolic]):
                with suppress(UnsupportedError):
                    exclude(some)
        if not partition.pieces:
            raise ContradictionError
        region = Mixtures(partition, self.means, is_sure)
        return Forced(region._identities() if reasons else [], reasons, region)

    def _identities(self) -> list[sympy.Expr]:
        """The linear forms that are 0 at every outcome of the pieces."""
        means = [sympy.S.One, *self.means]
        forms, table = list(map(terms_of, means)), []
        for piece in self.partition.pieces:
            parts = list(map(piece.polynomial, forms))
            table += [[part.coefficient(n) for part in parts] for n in range(max(map(len, parts)))]
        matrix = DomainMatrix.from_list_sympy(len(table), len(means), table, extension=True)
        kernel = matrix.to_field().nullspace(divide_last=True).to_Matrix()
        return list(kernel * sympy.Matrix(means))

    def trials(self, system: System, quantity: Quantity) -> Iterator[list[sympy.Expr]]:
        ends = [sympy.S.Zero, sympy.S.One]
        if self.is_sure:
            ends = [end.value for end in self.bounds(system, quantity, sympy.S.One)]
        return ([quantity - value] for value in inner_values(*ends))

    def bounds(self, system: System, top: sympy.Expr, bottom: sympy.Expr) -> tuple[Bound, Bound]:
        """A quotient is linear among the measures that give its bottom the mean 1, or -1."""
        if linear_form(top) is None or linear_form(bottom) is None:
            raise not_linear()
        if not self.is_sure:
            raise depends_on_symbols()
        amounts, ends = [row.amount for row in system.rows], []
        for side in (-1, 1):
            best = Bound(-sympy.oo)
            for scale in (1, -1)[: 2 - _is_probability(bottom, self.partition)]:
                problem = MomentProblem(
                    self.partition, side * scale * top, [*amounts, scale * bottom]
                )
                found = problem.solve([*[sympy.S.Zero] * len(amounts), sympy.S.One])
                if order(found.value, best.value) > 0:
                    proof = Certificate(self.partition, system.rows, top, bottom, scale, found)
                    best = Bound(found.value, proof if best.value == -sympy.oo else UNRECORDED)
                elif found.value != -sympy.oo:
                    best = Bound(best.value, UNRECORDED)
            ends.append(best._replace(value=side * best.value))
        return ends[0], ends[1]


def _is_probability(amount: sympy.Expr, partition: Partition) -> bool:
    terms = terms_of(amount)
    return all(piece.polynomial(terms) in ((), (1,)) for piece in partition.pieces)
