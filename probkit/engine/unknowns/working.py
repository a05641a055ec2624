"""The working of `deduce` and `bounds`, written from the record of how they found their answer.

Each step is built by one function and rechecked by the one after it, which reads the amounts from
the lines that are shown.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import sympy

from probkit.derivation.steps import Note, Step
from probkit.display import listed
from probkit.engine.operations import bracketed
from probkit.engine.unknowns.cases import Case, Choice, Fact, cases_of
from probkit.engine.unknowns.covariances import (
    Constant,
    Rescaled,
    Semidefinite,
    covariance,
    invariants,
    spans_of,
)
from probkit.engine.unknowns.deduction import Deduction, as_result
from probkit.engine.unknowns.equations import (
    Equation,
    Solved,
    alternatives,
    as_quotient,
    is_zero,
    multiplied_out,
    without_root,
)
from probkit.engine.unknowns.line import order, sign_of
from probkit.engine.unknowns.moment_problem import MomentProblem, Site
from probkit.engine.unknowns.parameters import Parameter
from probkit.engine.unknowns.pieces import Partition, terms_of
from probkit.engine.unknowns.quantities import (
    ONE,
    Monomial,
    Quantity,
    in_means,
    linear_form,
    mean_of,
    quantities,
    sides_of,
    without_placeholders,
)
from probkit.engine.unknowns.regions import Bound, Certificate, Elimination, Mixtures
from probkit.engine.unknowns.steps import Line, Statement, written
from probkit.numbers.algebra import cancelled, expanded
from probkit.numbers.arithmetic import settled
from probkit.numbers.conversion import Number
from probkit.numbers.logarithms import with_logs_cancelled
from probkit.numbers.notation import show

Lines = Sequence[Any]

_LEGEND = Note("An event in brackets is 1 if it happens, and otherwise 0.")


def steps_to_value(deduction: Deduction) -> list[Step]:
    value, steps = deduction.value(), _opening(deduction)
    if deduction.parameters and not deduction.question.has(Quantity):
        value, known = settled(with_logs_cancelled(value)), deduction.parameters
        line = [deduction.question, " = ", value]
        return [*steps, Statement("Put that in.", [line], _is_put_in, known, result=_last)]
    for case in deduction.cases:
        steps += _to_value(deduction, case, value)
    return _without_repeats(steps)


def steps_to_bounds(deduction: Deduction) -> list[Step]:
    ends, steps = deduction.bounds(), _opening(deduction)
    for side, (case, bound) in zip((-1, 1), ends, strict=True):
        steps += _one_end(deduction, case, bound, side)
    line = [ends[0][1].value, " ≤ ", deduction.question, " ≤ ", ends[1][1].value]
    shown = [step.conclusion for step in steps if step.conclusion is not None]
    return [*_without_repeats(steps), Statement("So", [line], _are_shown, shown, result=_ends)]


def _ends(lines: Lines) -> tuple[Number, Number]:
    return as_result(lines[0][0]), as_result(lines[0][-1])


def _last(lines: Lines) -> Number:
    return as_result(lines[-1][-1])


def _last_over(bottom: sympy.Expr, lines: Lines) -> Number:
    return as_result(cancelled(lines[-1][-1] / bottom))


def _are_shown(lines: Lines, shown: Sequence[Number]) -> bool:
    ends = lines[0][0], lines[0][-1]
    return order(*ends) <= 0 and all(end.is_infinite or as_result(end) in shown for end in ends)


def _without_repeats(steps: list[Step]) -> list[Step]:
    """What two cases or two bounds share is said once, and so is what brackets mean."""
    steps = list({repr(step): step for step in steps}.values())
    first = next((i for i, step in enumerate(steps) if "[" in repr(step)), None)
    if first is not None and _LEGEND not in steps:
        steps.insert(first, _LEGEND)
    return steps


def _opening(deduction: Deduction) -> list[Step]:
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


def _put_in(amount: sympy.Expr, known: Sequence[Solved]) -> tuple[sympy.Expr, list[Solved]]:
    """The amount with each solution put in, in turn, and those that were used."""
    used = []
    for step in known:
        if amount.has(step.quantity):
            amount = amount.xreplace({step.quantity: step.value})
            used.append(step)
    return amount, used


def _reasoning(deduction: Deduction, case: Case, amounts: Sequence[sympy.Expr]) -> Iterator[Step]:
    """The inferences, and the solutions that they or the amounts need, in the order of finding."""
    record = case.system.substituted().record
    wanted = list(amounts)
    for _, reason in case.inferences:
        if isinstance(reason, Choice):
            wanted += [equation.amount for equation in reason.equations]
        elif isinstance(reason, Semidefinite):
            wanted += [covariance(x, y) for names, _ in reason.blocks for x in names for y in names]
    needed = {step for amount in wanted for step in _put_in(amount, record)[1]}
    for place in reversed(range(len(record))):
        if record[place] in needed:
            needed.update(_put_in(record[place].equation.amount, record[:place])[1])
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
    known = _put_in(sides[0] - sides[1], known)[1]
    lines = [line]
    if known and place is None:
        lines.insert(0, [sides[0], " = ", sides[1]])
    elif known:
        lines.insert(0, [_with_numbers(sides[0], known), " = ", _with_numbers(sides[1], known)])
    yield Statement(reason, lines, _is_solution, sides[0] - sides[1], known)


def _is_solution(lines: Lines, amount: sympy.Expr, known: Sequence[Solved]) -> bool:
    """Is the equation, with what is known, a multiple of quantity - value?"""
    quantity, _, value = lines[-1]
    rest = without_root(as_quotient(_put_in(amount, known)[0])[0])
    scale = cancelled(rest / (quantity - value))
    return not is_zero(scale) and not scale.has(Quantity)


def _with_numbers(amount: sympy.Expr, known: Sequence[Solved]) -> sympy.Expr:
    """The amount with values in place of its quantities, but with the arithmetic still to do."""
    values = {q: expanded(_put_in(q, known)[0]) for q in quantities(amount)}
    return amount.xreplace({q: q.standing_for(value) for q, value in values.items() if value != q})


def _evaluation(
    amount: sympy.Expr, known: Sequence[Solved], value: sympy.Expr, reason: str = ""
) -> Step:
    known = _put_in(amount, known)[1]
    sides = [amount, *[_with_numbers(amount, known)] * (not amount.is_Symbol), settled(value)]
    sides = list({written(side): side for side in sides}.values())
    line = [part for side in sides for part in (" = ", side)][1:]
    return Statement(reason or "Put in what is known.", [line], _is_value, known, result=_last)


def _is_value(lines: Lines, known: Sequence[Solved]) -> bool:
    *sides, value = map(without_placeholders, lines[0][::2])
    return all(is_zero(_put_in(side, known)[0] - value) for side in sides)


def _to_value(deduction: Deduction, case: Case, value: sympy.Expr) -> list[Step]:
    amount, record = deduction.top / deduction.bottom, case.system.substituted().record
    return [*_reasoning(deduction, case, [amount]), _evaluation(amount, record, value)]


def _inference(deduction: Deduction, reason: object, known: Sequence[Solved]) -> Step:
    if isinstance(reason, Elimination):
        return _exclusion(reason)
    if isinstance(reason, Semidefinite):
        return _semidefinite(reason)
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
    amounts = [as_quotient(_put_in(equation.amount, known)[0])[0] for equation in choice.equations]
    kept = {r.chosen for c in deduction.cases for _, r in c.inferences if isinstance(r, Choice)}
    lines: list[Line] = [[amount, " = ", sympy.S.Zero] for amount in amounts]
    for option in choice.options:
        constant, rest = _monic(option).as_independent(Quantity, as_Add=True)
        remark = "" if option in kept else ", which no space allows"
        lines.append(
            ["either " if len(lines) == len(amounts) else "or ", rest, " = ", -constant, remark]
        )
    earlier = [Fact(step.quantity, step.value) for step in known]
    reason = f"From {_cited(choice.equations)}, with what is known:"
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


def _cited(equations: Sequence[Equation]) -> str:
    places = sorted({e.fact + 1 for e in equations if e.fact is not None})
    return listed(places, "({})".format) or "the above"


def _at_an_outcome(amount: sympy.Expr) -> sympy.Expr:
    """The variable whose mean is a linear form, where [A] is 1 if A happens and otherwise 0."""
    new = {}
    for quantity in quantities(amount):
        events, factors = quantity.monomial.indicator, quantity.monomial.factors
        indicator = 1 if events == ONE else mean_of(events).standing_for(str(events))
        variables = (mean_of(Monomial(factors=(x,))).standing_for(bracketed(x)) for x in factors)
        new[quantity] = sympy.Mul(indicator, *variables)
    value = amount.xreplace(new)
    return settled(value) if linear_form(value) is None else value


def _combination(prices: Sequence[sympy.Expr], rows: Sequence[Equation]) -> tuple[sympy.Expr, str]:
    pairs = [(price, row) for price, row in zip(prices, rows, strict=False) if price != 0]
    return expanded(sympy.Add(*[p * row.amount for p, row in pairs])), _cited([r for _, r in pairs])


def _never_negative(amount: sympy.Expr, partition: Partition) -> bool:
    terms = terms_of(multiplied_out(amount))
    return all(piece.keeps_nonnegative(piece.polynomial(terms)) for piece in partition.pieces)


def _exclusion(reason: Elimination) -> Step:
    prices, before, after = reason.exclusion
    whole, cited = _combination(prices, reason.rows)
    amount = whole.as_content_primitive()[1]
    points = [piece for piece in after.pieces if piece not in before.pieces]
    gone = [piece for piece in before.pieces if piece not in after.pieces]
    lines: list[Line] = [
        [_at_an_outcome(amount), " ≥ ", sympy.S.Zero],
        [amount, " = ", sympy.S.Zero],
    ]
    lines.append(
        [f"so these have probability 0: {listed(gone, lambda p: f'({before.text(p)})', 6)}"]
    )
    if points:
        lines.append([f"apart from {listed(points, lambda p: f'({before.text(p)})', 6)}"])
    text = f"This variable is never negative, and by {cited} its mean is 0."
    return Statement(text, lines, _is_exclusion, reason)


def _is_exclusion(lines: Lines, reason: Elimination) -> bool:
    amount, (prices, before, after) = lines[1][0], reason.exclusion
    terms = terms_of(amount)
    zeros = tuple(zero for piece in before.pieces for zero in piece.zeros(piece.polynomial(terms)))
    follows = not cancelled(amount / _combination(prices, reason.rows)[0]).has(Quantity)
    is_zero_mean = lines[1][-1] == 0
    return follows and is_zero_mean and _never_negative(amount, before) and zeros == after.pieces


def _semidefinite(reason: Semidefinite) -> Step:
    lines: list[Line] = []
    for names, block in reason.blocks:
        last = next((m for m in invariants(block)[::-1] if m != 0), sympy.S.Zero)
        lines.append([f"of {', '.join(names)}: ", last, " ≥ ", sympy.S.Zero])
    lines += [[low, " ≤ ", reason.quantity, " ≤ ", high] for low, high in reason.spans]
    text = (
        "No sum of variables has a negative variance, so a covariance matrix has no negative minor."
    )
    return Statement(text, lines, _are_spans, [block for _, block in reason.blocks])


def _are_spans(lines: Lines, blocks: Sequence[sympy.Matrix]) -> bool:
    x, shown = sympy.Dummy(real=True), lines[len(blocks) :]
    found = spans_of([block.xreplace({shown[0][2]: x}) for block in blocks], x)
    return found == [(line[0], line[-1]) for line in shown]


def _one_end(deduction: Deduction, case: Case, bound: Bound, side: int) -> list[Step]:
    proof, amount = bound.proof, deduction.top / deduction.bottom
    which = "upper" if side > 0 else "lower"
    if bound.value.is_infinite:
        return [Note(f"The facts set no {which} bound. That is not rechecked.")]
    if proof is None:
        return _to_value(deduction, case, bound.value)
    record = case.system.substituted().record
    if isinstance(proof, Semidefinite):
        free, rest = proof.quantity, _put_in(amount, record)[0]
        ends = (end for end in (proof.spans[0][0], proof.spans[-1][1]) if not end.is_infinite)
        end = next(end for end in ends if is_zero(rest.xreplace({free: end}) - bound.value))
        known = [*record, Solved(Equation(free - end), free, end)]
        reason = f"The {which} bound is where {free} = {show(end)}."
        steps = _reasoning(deduction, case.noting(proof), [amount])
        return [*steps, _evaluation(amount, known, bound.value, reason)]
    if not isinstance(proof, Certificate) or proof.scale < 0 or proof.top / proof.bottom != amount:
        text = f"A linear programme gives the {which} bound. That is not rechecked."
        return [Statement(text, [[bound.value]], result=_last)]
    # The prices of the programme turn the facts into an inequality that holds at every outcome.
    top, bottom, sign = proof.top, proof.bottom, " ≤ " if side > 0 else " ≥ "
    limit = expanded(
        side * _combination(proof.optimum.prices, proof.rows)[0] + bound.value * bottom
    )
    lines = [[_at_an_outcome(top), sign, _at_an_outcome(limit)], [top, sign, limit]]
    text = f"For the {which} bound, the first line holds at every outcome. Take means."
    is_plain = limit / bottom == bound.value
    result = partial(_last_over, bottom) if is_plain else None
    return [
        *_reasoning(deduction, case, [limit / bottom]),
        Statement(text, lines, _is_inequality, proof.partition, result=result),
        *[_evaluation(limit / bottom, record, bound.value)] * (not is_plain),
        _example(proof, bound.value),
    ]


def _is_inequality(lines: Lines, partition: Partition) -> bool:
    left, sign, right = lines[1]
    return _never_negative(right - left if sign == " ≤ " else left - right, partition)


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
