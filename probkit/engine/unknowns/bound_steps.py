"""The working of `bounds`: for each end, an inequality and a space that comes close to it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import sympy

from probkit.derivation.steps import Note, Step
from probkit.engine.unknowns.cases import Case
from probkit.engine.unknowns.covariances import (
    Semidefinite,
)
from probkit.engine.unknowns.deduction import Deduction, as_result
from probkit.engine.unknowns.equations import (
    Equation,
    Solved,
    is_zero,
)
from probkit.engine.unknowns.line import order, sign_of
from probkit.engine.unknowns.moment_problem import MomentProblem, Site
from probkit.engine.unknowns.pieces import Partition
from probkit.engine.unknowns.region_steps import at_an_outcome, combination, is_never_negative
from probkit.engine.unknowns.regions import Bound, Certificate
from probkit.engine.unknowns.steps import Lines, Statement
from probkit.engine.unknowns.value_steps import (
    case_steps,
    evaluation_step,
    last_value,
    opening_steps,
    reasoning_steps,
    with_solutions,
    without_repeats,
)
from probkit.numbers.algebra import cancelled, expanded
from probkit.numbers.conversion import Number
from probkit.numbers.notation import show


def steps_to_bounds(deduction: Deduction) -> list[Step]:
    ends, steps = deduction.bounds(), opening_steps(deduction)
    for side, (case, bound) in zip((-1, 1), ends, strict=True):
        steps += _one_end(deduction, case, bound, side)
    line = [ends[0][1].value, " ≤ ", deduction.question, " ≤ ", ends[1][1].value]
    shown = [step.conclusion for step in steps if step.conclusion is not None]
    return [*without_repeats(steps), Statement("So", [line], _are_shown, shown, result=_ends)]


def _ends(lines: Lines) -> tuple[Number, Number]:
    return as_result(lines[0][0]), as_result(lines[0][-1])


def _last_over(bottom: sympy.Expr, lines: Lines) -> Number:
    return as_result(cancelled(lines[-1][-1] / bottom))


def _are_shown(lines: Lines, shown: Sequence[Number]) -> bool:
    ends = lines[0][0], lines[0][-1]
    return order(*ends) <= 0 and all(end.is_infinite or as_result(end) in shown for end in ends)


def _one_end(deduction: Deduction, case: Case, bound: Bound, side: int) -> list[Step]:
    proof, amount = bound.proof, deduction.top / deduction.bottom
    which = "upper" if side > 0 else "lower"
    if bound.value.is_infinite:
        return [Note(f"The facts set no {which} bound. That is not rechecked.")]
    if proof is None:
        return case_steps(deduction, case, bound.value)
    record = case.system.substituted().record
    if isinstance(proof, Semidefinite):
        free, rest = proof.quantity, with_solutions(amount, record)[0]
        ends = (end for end in (proof.spans[0][0], proof.spans[-1][1]) if not end.is_infinite)
        end = next(end for end in ends if is_zero(rest.xreplace({free: end}) - bound.value))
        known = [*record, Solved(Equation(free - end), free, end)]
        reason = f"The {which} bound is where {free} = {show(end)}."
        steps = reasoning_steps(deduction, case.noting(proof), [amount])
        return [*steps, evaluation_step(amount, known, bound.value, reason)]
    if not isinstance(proof, Certificate) or proof.scale < 0 or proof.top / proof.bottom != amount:
        text = f"A linear programme gives the {which} bound. That is not rechecked."
        return [Statement(text, [[bound.value]], result=last_value)]
    # The prices of the programme turn the facts into an inequality that holds at every outcome.
    top, bottom, sign = proof.top, proof.bottom, " ≤ " if side > 0 else " ≥ "
    limit = expanded(side * combination(proof.optimum.prices, proof.rows)[0] + bound.value * bottom)
    lines = [[at_an_outcome(top), sign, at_an_outcome(limit)], [top, sign, limit]]
    text = f"For the {which} bound, the first line holds at every outcome. Take means."
    is_plain = limit / bottom == bound.value
    result = partial(_last_over, bottom) if is_plain else None
    return [
        *reasoning_steps(deduction, case, [limit / bottom]),
        Statement(text, lines, _is_inequality, proof.partition, result=result),
        *[evaluation_step(limit / bottom, record, bound.value)] * (not is_plain),
        _example(proof, bound.value),
    ]


def _is_inequality(lines: Lines, partition: Partition) -> bool:
    left, sign, right = lines[1]
    return is_never_negative(right - left if sign == " ≤ " else left - right, partition)


def _example(proof: Certificate, value: sympy.Expr) -> Step:
    masses = proof.optimum.masses
    total = sympy.Add(*[mass for site, mass in masses.items() if not site.x.is_infinite])
    if total == 0:
        return Note("Ever wider distributions come close to that, which is not rechecked.")
    lines = [[_site_text(proof.partition, s), " = ", cancelled(masses[s] / total)] for s in masses]
    is_reached = all(piece.is_point or x not in (piece.low, piece.high) for piece, x in masses)
    how = "this space fits the facts, and gives" if is_reached else "spaces like this come close to"
    reason = f"No better bound holds: {how} {show(value)}."
    return Statement(reason, lines, _is_example, list(masses), proof, value)


def _site_text(partition: Partition, site: Site) -> str:
    (piece, x), name = site, partition.variable
    relation = "just above" if x == piece.low else "just below" if x == piece.high else "="
    relation = "tends to" if x.is_infinite else "=" if piece.is_point else relation
    where = ", ".join(partition.events_text(piece) + [f"{name} {relation} {show(x)}"] * bool(name))
    return f"{where} with a vanishing mass: mass × top power" if x.is_infinite else f"P({where})"


def _is_example(lines: Lines, sites: Sequence[Site], proof: Certificate, value: sympy.Expr) -> bool:
    rows = [proof.bottom, *[row.amount for row in proof.rows]]
    problem = MomentProblem(proof.partition, proof.top, rows)
    masses = [line[-1] for line in lines]
    columns = [
        [mass * entry for entry in problem.column(s)] for mass, s in zip(masses, sites, strict=True)
    ]
    top, bottom, *others = (sympy.Add(*row) for row in zip(*columns, strict=True))
    return all(sign_of(mass) >= 0 for mass in masses) and all(
        map(is_zero, [top - value * bottom, *others])
    )
