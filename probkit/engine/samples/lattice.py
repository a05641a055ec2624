"""Evenly spaced points that hold all the values of a discrete variable."""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

import sympy

from probkit.distributions.counting import Counting
from probkit.distributions.discrete import Discrete
from probkit.distributions.finite import Finite
from probkit.engine.graph import Node, components, linear, number_family, shape_of
from probkit.engine.infinite.derived import DerivedCountable
from probkit.engine.measure import measure
from probkit.engine.processes.waiting_time import WaitingTime
from probkit.engine.rewrite import linear_terms
from probkit.engine.samples.statistics import Draws, PowerSum
from probkit.errors import InputError, UnsupportedError
from probkit.numbers.arithmetic import expression
from probkit.symbolic.cells import Cell

_MAX_SEARCHED = 12


class Lattice(NamedTuple):
    """start + step × a whole number."""

    start: sympy.Expr
    step: sympy.Expr

    def midway(self, cut: sympy.Expr, closed: bool) -> sympy.Expr:
        """Half a step below the first point that is above the cut or, if `closed`, at it."""
        place = sympy.expand((cut - self.start) / self.step)
        first = sympy.ceiling(place) if closed else sympy.floor(place) + 1
        return sympy.expand(self.start + (first - sympy.S.Half) * self.step)


def _common_step(*amounts: Any) -> sympy.Expr:
    """The greatest amount of which all are whole multiples."""
    sizes = [abs(expression(amount)) for amount in amounts if amount != 0]
    ratios = [size / sizes[0] for size in sizes]
    if not all(ratio.is_Rational for ratio in ratios):
        raise _no_lattice()
    return sizes[0] * sympy.gcd_list(ratios) if sizes else sympy.S.Zero


def _no_lattice() -> InputError:
    return InputError(
        "a continuity correction is for a variable whose values are evenly spaced, such as a "
        "count: leave it out"
    )


def lattice_of(node: Node) -> Lattice:
    terms, offset = linear_terms(node)
    known: dict[Hashable, Lattice] = {}
    start, steps = expression(offset), set()
    for group in components(list(terms)):  # the steps of dependent terms may go together
        term, scale = group[0], terms[group[0]]
        if len(group) > 1:
            term, scale = linear({part: terms[part] for part in group}), 1
        if (shape := shape_of([term])) not in known:
            known[shape] = _of_term(term)
        start += expression(scale) * known[shape].start
        steps.add(expression(scale) * known[shape].step)
    return Lattice(start, _common_step(*steps))


def _of_term(node: Node) -> Lattice:
    if isinstance(node.operation, PowerSum) and isinstance(sample := node.parents[0], Draws):
        start, step = lattice_of(node.operation.of([sample.fresh()]))
        if step != 0 and (start / step).is_integer:
            return Lattice(sympy.S.Zero, step)
        size = lattice_of(sample.size) if sample.parents else Lattice(sample.size, sympy.S.Zero)
        return Lattice(size.start * start, _common_step(size.step * start, step))
    law = number_family(node) or measure([node], []).distribution()
    if isinstance(law, Finite) and not isinstance(law, Counting):
        first, *others = map(expression, law.support)
        return Lattice(first, _common_step(*[other - first for other in others]))
    if not law.is_discrete:
        raise _no_lattice()
    if not isinstance(law, DerivedCountable | WaitingTime | Discrete):
        is_certain = law.variance() == 0
        return Lattice(expression(law.mean() if is_certain else 0), sympy.S(int(not is_certain)))
    unit = _unit_of(law) if isinstance(law, DerivedCountable) else sympy.S.One
    first = 0
    with suppress(UnsupportedError):
        first = law.least
    # Its values are multiples of the unit, which is the step if two of them are neighbours.
    taken = (law.pmf(first + unit * k) != 0 for k in range(_MAX_SEARCHED))
    if not any(map(all, pairwise(taken))):
        raise UnsupportedError(
            "the step of this variable is not known, so a continuity correction is not made: "
            "write it as a multiple of a count"
        )
    return Lattice(sympy.S.Zero, unit)


def _unit_of(law: DerivedCountable) -> sympy.Expr:
    """An amount of which every value is a whole multiple."""
    splitter, scales = law._mixture.latents.splitter(), []
    for row in law._mixture.rows:
        for _, form in splitter.forms(expression(row.values[0]), Cell()):
            for term in sympy.Add.make_args(form):
                scale, whole = term.as_independent(*term.atoms(sympy.Dummy), as_Add=False)
                if not whole.is_integer:
                    raise _no_lattice()
                scales.append(scale)
    return _common_step(*scales)
