"""The working of `deduce`, written from the record of how it found its answer.

Each step is built by one function and rechecked by the one after it, which reads the amounts from
the lines that are shown.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import sympy

from probkit.derivation.steps import Note, Step
from probkit.engine.unknowns.cases import Case, Choice, Fact, cases_of
from probkit.engine.unknowns.covariances import (
    Constant,
    Rescaled,
    Semidefinite,
    covariance,
)
from probkit.engine.unknowns.deduction import Deduction, as_result
from probkit.engine.unknowns.equations import (
    Solved,
    alternatives,
    as_quotient,
    is_zero,
    without_root,
)
from probkit.engine.unknowns.parameters import Parameter
from probkit.engine.unknowns.quantities import (
    Quantity,
    in_means,
    quantities,
    sides_of,
    without_placeholders,
)
from probkit.engine.unknowns.region_steps import citation, exclusion_step, semidefinite_step
from probkit.engine.unknowns.regions import Elimination, Mixtures
from probkit.engine.unknowns.steps import Line, Lines, Statement, written
from probkit.numbers.algebra import cancelled, expanded
from probkit.numbers.arithmetic import settled
from probkit.numbers.conversion import Number
from probkit.numbers.logarithms import with_logs_cancelled

_LEGEND = Note("An event in brackets is 1 if it happens, and otherwise 0.")


def steps_to_value(deduction: Deduction) -> list[Step]:
    value, steps = deduction.value(), opening_steps(deduction)
    if deduction.parameters and not deduction.question.has(Quantity):
        value, known = settled(with_logs_cancelled(value)), deduction.parameters
        line = [deduction.question, " = ", value]
        return [*steps, Statement("Put that in.", [line], _is_put_in, known, result=last_value)]
    for case in deduction.cases:
        steps += case_steps(deduction, case, value)
    return without_repeats(steps)


def last_value(lines: Lines) -> Number:
    return as_result(lines[-1][-1])


def without_repeats(steps: list[Step]) -> list[Step]:
    """What two cases or two bounds share is said once, and so is what brackets mean."""
    steps = list({repr(step): step for step in steps}.values())
    first = next((i for i, step in enumerate(steps) if "[" in repr(step)), None)
    if first is not None and _LEGEND not in steps:
        steps.insert(first, _LEGEND)
    return steps


def opening_steps(deduction: Deduction) -> list[Step]:
    steps: list[Step] = [
        Statement(f"Solve for {x}.", [[a, " = ", b], [x, " = ", value]], _is_parameter)
        for (a, b), x, value in deduction.parameters
    ]
    steps += [step for lemma in deduction.lemmas for step in steps_to_value(lemma)]
    lines = [[f"({i}) ", a, " = ", b] for i, (a, b) in enumerate(deduction.facts, 1)]
    if lines:
        steps.append(Statement("The facts are now" if steps else "The facts are", lines))
    if isinstance(deduction.cases[0].region, Mixtures):
        sides = sides_of(deduction.amount, deduction.facts)
        if lines := [[q, " = ", in_means(q)] for q in quantities(*sides) if q.kind != "mean"]:
            steps.append(Statement("By definition,", lines, _are_definitions))
    return steps


def _is_parameter(lines: Lines) -> bool:
    return Parameter(Fact(*lines[0][::2]), *lines[1][::2]).is_solution()


def _is_put_in(lines: Lines, parameters: Sequence[Parameter]) -> bool:
    amount, _, value = lines[0]
    for parameter in parameters:
        amount = parameter.put_in(amount)
    return is_zero(amount - value)


def _are_definitions(lines: Lines) -> bool:
    return all(is_zero(in_means(left) - right) for left, _, right in lines)


def with_solutions(amount: sympy.Expr, known: Sequence[Solved]) -> tuple[sympy.Expr, list[Solved]]:
    """The amount with each solution put in, in turn, and those that were used."""
    used = []
    for step in known:
        if amount.has(step.quantity):
            amount = amount.xreplace({step.quantity: step.value})
            used.append(step)
    return amount, used


def reasoning_steps(
    deduction: Deduction, case: Case, amounts: Sequence[sympy.Expr]
) -> Iterator[Step]:
    """The inferences, and the solutions that they or the amounts need, in the order of finding."""
    record = case.system.substituted().record
    wanted = list(amounts)
    for _, reason in case.inferences:
        if isinstance(reason, Choice):
            wanted += [equation.amount for equation in reason.equations]
        elif isinstance(reason, Semidefinite):
            wanted += [covariance(x, y) for names, _ in reason.blocks for x in names for y in names]
    needed = {step for amount in wanted for step in with_solutions(amount, record)[1]}
    for place in reversed(range(len(record))):
        if record[place] in needed:
            needed.update(with_solutions(record[place].equation.amount, record[:place])[1])
    for place in range(len(record) + 1):
        for solved, reason in case.inferences:
            if solved == place:
                yield _inference(deduction, reason, record[:place])
        if place < len(record) and record[place] in needed:
            yield from _solution(deduction, case, record[place], record[:place])


def _solution(
    deduction: Deduction, case: Case, step: Solved, known: Sequence[Solved]
) -> Iterator[Step]:
    place, line = step.equation.fact, [step.quantity, " = ", step.value]
    if place is not None and deduction.facts[place] == (step.quantity, step.value):
        return
    if place is None:
        reason, sides = "Hence", (step.equation.amount, sympy.S.Zero)
    else:
        reason, sides = (
            f"By ({place + 1}),",
            tuple(map(case.region.coordinates, deduction.facts[place])),
        )
    known = with_solutions(sides[0] - sides[1], known)[1]
    lines = [line]
    if known and place is None:
        lines.insert(0, [sides[0], " = ", sides[1]])
    elif known:
        lines.insert(0, [_with_numbers(sides[0], known), " = ", _with_numbers(sides[1], known)])
    yield Statement(reason, lines, _is_solution, sides[0] - sides[1], known)


def _is_solution(lines: Lines, amount: sympy.Expr, known: Sequence[Solved]) -> bool:
    """Is the equation, with what is known, a multiple of quantity - value?"""
    quantity, _, value = lines[-1]
    rest = without_root(as_quotient(with_solutions(amount, known)[0])[0])
    scale = cancelled(rest / (quantity - value))
    return not is_zero(scale) and not scale.has(Quantity)


def _with_numbers(amount: sympy.Expr, known: Sequence[Solved]) -> sympy.Expr:
    """The amount with values in place of its quantities, but with the arithmetic still to do."""
    values = {q: expanded(with_solutions(q, known)[0]) for q in quantities(amount)}
    return amount.xreplace({q: q.standing_for(value) for q, value in values.items() if value != q})


def evaluation_step(
    amount: sympy.Expr, known: Sequence[Solved], value: sympy.Expr, reason: str = ""
) -> Step:
    known = with_solutions(amount, known)[1]
    sides = [amount, *[_with_numbers(amount, known)] * (not amount.is_Symbol), settled(value)]
    sides = list({written(side): side for side in sides}.values())
    line = [part for side in sides for part in (" = ", side)][1:]
    return Statement(reason or "Put in what is known.", [line], _is_value, known, result=last_value)


def _is_value(lines: Lines, known: Sequence[Solved]) -> bool:
    *sides, value = map(without_placeholders, lines[0][::2])
    return all(is_zero(with_solutions(side, known)[0] - value) for side in sides)


def case_steps(deduction: Deduction, case: Case, value: sympy.Expr) -> list[Step]:
    amount, record = deduction.top / deduction.bottom, case.system.substituted().record
    return [*reasoning_steps(deduction, case, [amount]), evaluation_step(amount, record, value)]


def _inference(deduction: Deduction, reason: object, known: Sequence[Solved]) -> Step:
    if isinstance(reason, Elimination):
        return exclusion_step(reason)
    if isinstance(reason, Semidefinite):
        return semidefinite_step(reason)
    if isinstance(reason, Choice):
        return _choice(deduction, reason, known)
    if isinstance(reason, Constant):
        line = [covariance(reason.name, reason.name), " = ", sympy.S.Zero]
        return Statement(
            f"{reason.name} is constant, so its covariances are 0.", [line], _is_value, known
        )
    assert isinstance(reason, Rescaled)
    text = f"The scale of {reason.name} changes nothing here, so take its variance to be 1."
    return Statement(text, [], _is_harmless, reason, deduction.facts, deduction.amount)


def _is_harmless(lines: Lines, step: Rescaled, facts: Sequence[Fact], amount: sympy.Expr) -> bool:
    return step.is_harmless(facts, amount)


def _choice(deduction: Deduction, choice: Choice, known: Sequence[Solved]) -> Step:
    amounts = [
        as_quotient(with_solutions(equation.amount, known)[0])[0] for equation in choice.equations
    ]
    kept = {r.chosen for c in deduction.cases for _, r in c.inferences if isinstance(r, Choice)}
    lines: list[Line] = [[amount, " = ", sympy.S.Zero] for amount in amounts]
    for option in choice.options:
        constant, rest = _monic(option).as_independent(Quantity, as_Add=True)
        remark = "" if option in kept else ", which no space allows"
        lines.append(
            ["either " if len(lines) == len(amounts) else "or ", rest, " = ", -constant, remark]
        )
    earlier = [Fact(step.quantity, step.value) for step in known]
    reason = f"From {citation(choice.equations)}, with what is known:"
    return Statement(
        reason, lines, _are_alternatives, [*deduction.facts, *earlier], deduction.amount
    )


def _monic(option: sympy.Expr) -> sympy.Expr:
    scale = option.coeff(quantities(option)[0])
    return expanded(option / scale) if scale.is_Rational and scale else option


def _are_alternatives(lines: Lines, facts: Sequence[Fact], asked: sympy.Expr) -> bool:
    options = [line for line in lines if isinstance(line[0], str)]
    found = alternatives([line[0] for line in lines[: -len(options)]])
    refuted = ([*facts, Fact(line[1], line[3])] for line in options if line[4])
    same = found is not None and set(map(_monic, found)) == {line[1] - line[3] for line in options}
    return same and not any(cases_of(some, asked) for some in refuted)
