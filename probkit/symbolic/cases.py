"""Conditions and piecewise expressions, split into disjoint cells."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import sympy

from probkit.budget import spend
from probkit.errors import UnsupportedError
from probkit.numbers.algebra import size
from probkit.numbers.messages import named
from probkit.symbolic.cells import Cell, Claim, symbols_of
from probkit.symbolic.domains import extended, partial_parts
from probkit.symbolic.inequalities import UNSOLVED
from probkit.symbolic.terms import is_thin

_STEPS_PER_ROW = 300
TOO_MANY_CASES = "use fewer variables or conditions, or ask for a mean, which adds term by term"
BRANCHING = (sympy.Piecewise, sympy.Abs, sympy.Max, sympy.Min, sympy.sign, sympy.Heaviside)
ROUNDING = (sympy.floor, sympy.ceiling, sympy.Mod)
KINKS = (*BRANCHING, *ROUNDING)
"""The functions that are not smooth."""


def _compared(left: sympy.Expr, operator: str, right: sympy.Expr | int) -> sympy.Basic:
    return sympy.Rel(left, right, operator, evaluate=False)


def _branches(part: sympy.Expr) -> Iterator[tuple[list[sympy.Basic], sympy.Expr]]:
    """The conditions under which an expression takes each of its forms.

    They are disjoint, except in a `Piecewise`, where the first that holds counts.
    """
    if isinstance(part, sympy.Piecewise):
        yield from (([condition], piece) for piece, condition in part.args)
        yield [sympy.true], sympy.S.Zero
    elif isinstance(part, sympy.Max | sympy.Min):
        beats = ">" if isinstance(part, sympy.Max) else "<"
        for i, best in enumerate(part.args):
            rivals = [(j, rival) for j, rival in enumerate(part.args) if j != i]
            yield [_compared(best, beats + "=" * (j > i), rival) for j, rival in rivals], best
    elif isinstance(part, sympy.Abs):
        yield [_compared(part.args[0], ">=", 0)], part.args[0]
        yield [_compared(part.args[0], "<", 0)], -part.args[0]
    else:
        for operator, sample in ((">", 1), ("==", 0), ("<", -1)):
            yield [_compared(part.args[0], operator, 0)], part.func(sample, *part.args[1:])


def corners(part: sympy.Expr) -> list[sympy.Expr]:
    """Amounts of which one is 0 wherever a function that is not smooth changes its form."""
    if isinstance(part, sympy.Mod):
        return [part]
    if isinstance(part, ROUNDING):
        return [part - part.args[0]]
    spend(_STEPS_PER_ROW * len(part.args) ** 2, "finding the corners", TOO_MANY_CASES)
    conditions = sympy.Tuple(*[c for branch, _ in _branches(part) for c in branch])
    return [relation.lhs - relation.rhs for relation in conditions.atoms(sympy.Rel)]


def _branching_part(value: sympy.Basic) -> sympy.Expr | None:
    parts = sympy.preorder_traversal(value)
    return next((p for p in parts if isinstance(p, BRANCHING) and symbols_of(p)), None)


class Splitter(NamedTuple):
    reals: frozenset[sympy.Symbol]
    """The variables of integration: a cell that is flat in one of them is dropped."""

    def keeping_flats(self) -> Splitter:
        """A flat cell matters as long as a delta may put all the mass on it."""
        return self._replace(reals=frozenset())

    def narrowed(self, cell: Cell, claims: list[Claim]) -> list[Cell]:
        """The cell where the claims hold too, or nothing."""
        if self.reals and any(kind == "==" and is_thin(a, self.reals) for a, kind in claims):
            return []
        found = cell.where(claim for claim in claims if claim is not UNSOLVED)
        spend(_STEPS_PER_ROW * len(cell), "splitting the region", TOO_MANY_CASES)
        if found is None or found.is_empty(self.reals):
            return []
        if UNSOLVED in claims:
            raise UnsupportedError(
                "a condition on a power of a negative number is not solved, nor one on a sine or "
                "tangent beyond two turns of 0"
            )
        return [found]

    def all_of(self, conditions: list[sympy.Basic], cell: Cell) -> list[Cell]:
        """Disjoint cells that make up the part of the cell where every condition holds."""
        spend(_STEPS_PER_ROW * len(conditions), "splitting the region", TOO_MANY_CASES)
        plain = dict.fromkeys(filter(_is_plain, conditions))
        cells = self.narrowed(cell, list(map(_claim, plain)))
        for condition in conditions:
            if condition not in plain:
                cells = [part for whole in cells for part in self._where(condition, whole)]
        return cells

    def _where(self, condition: sympy.Basic, cell: Cell) -> list[Cell]:
        if condition is sympy.true or condition is sympy.false:
            return [cell] if condition else []
        if isinstance(condition, sympy.And):
            return self.all_of(list(condition.args), cell)
        if isinstance(condition, sympy.Or):
            return self._any_of(list(condition.args), cell)
        if condition.is_Relational:
            return self._relation(condition, cell)
        simpler = condition.to_nnf(simplify=False) if hasattr(condition, "to_nnf") else condition
        if simpler == condition:
            raise UnsupportedError(f"the condition {named(condition)} is not made of comparisons")
        return self.all_of([simpler], cell)

    def _any_of(self, options: list[sympy.Basic], cell: Cell) -> list[Cell]:
        spend(100 * len(options) ** 2, "splitting the region", TOO_MANY_CASES)
        # An option needs a value wherever a later one may have one.
        doubts = {option: partial_parts(option) for option in options}
        options = sorted(options, key=lambda option: len(doubts[option]))
        options = [
            x if all(doubts[x] <= doubts[y] for y in options[i:]) else extended(x, self.reals)
            for i, x in enumerate(options)
        ]
        firsts = ([*[~other for other in options[:i]], first] for i, first in enumerate(options))
        return [part for conditions in firsts for part in self.all_of(conditions, cell)]

    def _relation(self, condition: sympy.Basic, cell: Cell) -> list[Cell]:
        left, right = condition.args
        if condition.rel_op == "!=":
            return self._any_of([_compared(left, operator, right) for operator in "<>"], cell)
        amount, relation = _claim(condition)
        for term in sympy.Add.make_args(amount) if relation != "==" else ():
            scale, extreme = term.as_coeff_Mul()
            if isinstance(extreme, sympy.Max | sympy.Min):
                spend(
                    100 * len(extreme.args) * size(amount), "splitting the region", TOO_MANY_CASES
                )
                # Which one is the largest does not matter to whether any is large enough.
                each = [_compared(amount - term + scale * a, relation, 0) for a in extreme.args]
                any_will_do = isinstance(extreme, sympy.Max) == (scale > 0)
                return (self._any_of if any_will_do else self.all_of)(each, cell)
        forms = self.forms(amount, cell)
        return [part for piece, form in forms for part in self.narrowed(piece, [(form, relation)])]

    def forms(self, value: sympy.Basic, cell: Cell) -> Iterator[tuple[Cell, sympy.Basic]]:
        """Disjoint cells, each with the form that the value has there: no abs, max or pieces."""
        pending = [(cell, value)]
        while pending:
            cell, value = pending.pop()
            spend(steps := 20 * size(value), "splitting the region", TOO_MANY_CASES)
            part = _branching_part(value)
            if part is None:
                yield cell, value
                continue
            left = [cell]
            for conditions, piece in _branches(part):
                for inside in (c for whole in left for c in self.all_of(conditions, whole)):
                    spend(steps, "splitting the region", TOO_MANY_CASES)
                    pending.append((inside, value.xreplace({part: piece})))
                if isinstance(part, sympy.Piecewise):
                    left = [c for whole in left for c in self.all_of([~conditions[0]], whole)]


def _is_plain(condition: sympy.Basic) -> bool:
    one_claim = condition.is_Relational and condition.rel_op != "!="
    return bool(one_claim) and _branching_part(condition) is None


def _claim(condition: sympy.Basic) -> Claim:
    left, right = condition.args
    if condition.rel_op == "==":
        return left - right, "=="
    amount = left - right if ">" in condition.rel_op else right - left
    return amount, ">=" if "=" in condition.rel_op else ">"
