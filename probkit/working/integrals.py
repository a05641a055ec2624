"""The lessons that integrate or sum over continuous and countable variables."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import permutations
from typing import Any

import sympy

from probkit.derivation.steps import Equation, Step
from probkit.derivation.terms import Literal, Term
from probkit.distributions.families.gaussian import Gaussian
from probkit.engine.graph import Node, shape_of
from probkit.engine.plan import Query, Rule
from probkit.engine.rules import Mean, Probability
from probkit.errors import UnsupportedError
from probkit.numbers.algebra import size
from probkit.numbers.arithmetic import expression, settled
from probkit.numbers.comparison import provably_zero
from probkit.numbers.dummies import is_polynomial
from probkit.symbolic.cases import Splitter
from probkit.symbolic.cells import cell_of
from probkit.symbolic.integrate.elimination import Definite
from probkit.symbolic.integrate.iterated import integrate
from probkit.working.calculus import Between, OverRegion, between, conditions, integrated, stage
from probkit.working.lessons import Lesson, Teacher
from probkit.working.names import Names
from probkit.working.notation import Phi, Quantity, added
from probkit.working.regions import Region, regions

# What closes a family's sum or integral, where no antiderivative is shown.
_KNOWN = {
    "Beta": " It is a beta integral.",
    "Binomial": " Use the binomial theorem.",
    "Gamma": " It is a gamma integral.",
    "Geometric": " Use the geometric series.",
    "NegativeBinomial": " Use the negative binomial series.",
    "Poisson": " Use the series for exp.",
}


def worked(quantity: str, parts: Sequence[Region], reason: str) -> Lesson:
    """The total of some regions' integrals, from the innermost out."""
    whole = sum_over(parts)
    if not isinstance(whole, sympy.Piecewise):
        return _worked(quantity, parts, reason, whole)
    before: list[Step] = []
    for value, claims in _pieces(whole, parts[0].known):
        if value.free_symbols:
            narrowed = [part._replace(known=[*part.known, *claims]) for part in parts]
            own = _worked(
                quantity,
                narrowed,
                f"Where {conditions(claims)[0]}: {reason[0].lower()}{reason[1:]}",
                value,
            )
            own.write(Quantity(quantity, value), [])
            before += [*own.before, *own.steps]
    setup = added(
        OverRegion(part) if part.variables else Literal(integrated(part)) for part in parts
    )
    sides = [setup] * any(part.variables for part in parts) + [Literal(whole)]
    return Lesson("Put the cases together." if before else reason, sides, before=before)


def _pieces(value: sympy.Expr, known: Sequence[Any]) -> Iterator[tuple[sympy.Expr, list[Any]]]:
    """The formulas that hold over intervals, each with all of its conditions."""
    earlier = sympy.true
    for piece, where in value.args if value.is_Piecewise else [(value, sympy.true)]:
        claims, earlier = sympy.And.make_args(earlier & where), earlier & ~where
        if claims == {sympy.true}:
            yield piece, []
        elif all(claim.is_Relational and not claim.has(sympy.Eq, sympy.Ne) for claim in claims):
            yield piece, _needed(list(sympy.ordered(claims)), known)


def where_observable(observed: Sequence[Node], teacher: Teacher) -> list[Any]:
    """The open range of the symbols outside which the observed values have density 0, if one."""
    parts = regions(None, (), observed, teacher)
    if not parts or not all(part.is_density for part in parts):
        return []
    whole = sum_over(parts)
    if not whole.is_Piecewise or sum(piece != 0 for piece, _ in whole.args) != 1:
        return []
    return [
        c.strict for piece, claims in _pieces(whole, parts[0].known) if piece != 0 for c in claims
    ]


def _recorded(region: Region) -> tuple[sympy.Expr, list[Definite]]:
    """Its value and its integrals, with neighbours joined and curved conditions solved."""
    record: list[Definite] = []
    value, steps = integrated(region, record), list[Definite]()
    for step in sorted(record, key=lambda step: _place(step, record)):
        step = step._replace(cell=tuple(c for c in step.cell if c is not sympy.true))
        if not all(is_polynomial(c.lhs) and sympy.total_degree(c.lhs) < 2 for c in step.cell):
            where, cells = sympy.S.One, []
            with suppress(UnsupportedError):
                where = integrate(where, step.cell, known=region.known)
                cells = [claims for piece, claims in _pieces(where, region.known) if piece == 1]
            if where == 0 or (not cells and where.has(sympy.Eq)):
                continue
            if len(cells) == 1:
                step = step._replace(cell=tuple(c.func(c.lhs - c.rhs, 0) for c in cells[0]))
        if step.x != record[0].x:  # it is the sum of some inner integrals
            step = step._replace(integrand=min(step.integrand, settled(step.integrand), key=size))
        steps.append(step)
    return value, _joined(steps)


def _joined(steps: list[Definite]) -> list[Definite]:
    for a, b in permutations(steps if len(steps) < 16 else (), 2):
        alike = (a.x, a.integrand, a.cell) == (b.x, b.integrand, b.cell)
        if alike and not b.low.is_infinite and a.high + int(bool(a.x.is_integer)) == b.low:
            both = a._replace(high=b.high, value=a.value + b.value)
            return _joined([both if step is a else step for step in steps if step is not b])
    return steps


def _place(step: Definite, record: list[Definite]) -> tuple[int, float]:
    """By variable, and then from left to right."""
    first = next(i for i, other in enumerate(record) if other.x == step.x)
    return first, float(step.low) if step.low.is_number else 0


def _needed(claims: Sequence[sympy.Basic], known: Sequence[Any]) -> list[Any]:
    """The claims, less those that the others imply."""
    kept = list(claims)
    for claim in claims:
        others = [other for other in kept if other is not claim]
        if not Splitter(frozenset()).all_of([~claim], cell_of([*known, *others])):
            kept = others
    return kept


def sum_over(parts: Sequence[Region]) -> sympy.Expr:
    value: sympy.Expr = settled(sympy.Add(*map(integrated, parts)))
    several = value.has(sympy.Piecewise) and len(parts) > 1
    return integrate(value, [], known=parts[0].known) if several else value


def _worked(quantity: str, parts: Sequence[Region], reason: str, value: sympy.Expr) -> Lesson:
    last, before = list[Term](), list[Step]()
    setups: list[Term] = []
    for region in parts:
        own, record = _recorded(region)
        stages: dict[sympy.Symbol, list[Definite]] = {}
        outer: list[Definite] = []
        for step in record:
            is_inner = sympy.Tuple(step.value, *step.cell).has(*region.variables)
            (stages.setdefault(step.x, []) if is_inner else outer).append(step)
        setups.append(OverRegion(region) if region.variables else Literal(own))
        is_whole = outer and _agree(sympy.Add(*[step.value for step in outer]), own)
        inner = [stage(steps, region.known) for steps in stages.values() if len(record) < 16]
        # A part of a curved region may be empty, and then its limits mean nothing.
        if is_whole and len(record) < 16 and all(step.holds() for step in inner):
            before += inner
            last += [between(step, region.known) for step in outer]
        else:
            last.append(setups[-1])
    sides = [added(last), added(last).filled(), Literal(value)]
    if not before:
        return Lesson(reason, sides)
    setup = Equation(reason, Quantity(quantity, value), added(setups))
    outermost = {
        f"{'Sum' if t.x.is_integer else 'Integrate'} over {t.x.name}."
        for t in last
        if isinstance(t, Between)
    }
    return Lesson(
        outermost.pop() if len(outermost) == 1 else "Put the parts together.",
        sides,
        before=[setup, *before],
    )


def _agree(left: sympy.Expr, right: sympy.Expr) -> bool:
    return (
        not right.has(sympy.Piecewise) and not left.has(sympy.nan) and provably_zero(left - right)
    )


class Weight(Query):
    """E[node; events], or their probability, jointly with what is observed."""

    def __init__(
        self,
        node: Node | None,
        events: Sequence[Node],
        observed: Sequence[Node],
        is_density: bool,
    ) -> None:
        super().__init__([*([node] if node else []), *events, *observed], ())
        self.node, self.events, self.observed, self.is_density = node, events, observed, is_density

    @classmethod
    def of_evidence(cls, observed: Sequence[Node], teacher: Teacher) -> Weight:
        parts = regions(None, (), observed, teacher)
        return cls(None, (), observed, any(part.is_density for part in parts))

    def rules(self) -> Iterator[Rule]:
        yield from ()

    def shape(self) -> Hashable:
        return type(self), self.node is None, len(self.events), shape_of(self.nodes)

    def called(self, names: Names, given: str) -> str:
        events = names.events([*self.events, *self.observed])
        sign = "f" if self.is_density else "P"
        if self.node is None:
            return f"{sign}({events}{given})"
        return f"E[{names.text(self.node)}; {events}{given}]"


def _reason(parts: Sequence[Region], is_mean: bool) -> str:
    variables = [x for region in parts for x in region.variables]
    if not variables:
        return "Put the known values into the formulas for the masses or densities."
    whole, joint = all(x.is_integer for x in variables), any(len(r.models) > 1 for r in parts)
    law = "joint " * joint + ("mass" if whole else "density")
    verb = "Sum" if whole else "Integrate"
    if not is_mean and any(region.value.has(*variables) for region in parts):
        known = ", ".join(dict.fromkeys(x.name for x in variables))
        return f"{verb} its probability given {known}, times the {law}."
    if not is_mean and any(region.is_density for region in parts):
        return f"{verb} the other variables out of the joint density."
    return f"{verb} the value times the {law}." if is_mean else f"{verb} the {law} over the event."


def integral(query: Probability | Mean | Weight, teacher: Teacher) -> Lesson | None:
    if query.given:
        return None
    if isinstance(query, Weight):
        node, events, observed = query.node, query.events, query.observed
    else:
        node, observed = query.nodes[0] if isinstance(query, Mean) else None, ()
        events = query.nodes if node is None else ()
    if not (parts := regions(node, events, observed, teacher)):
        return Lesson("It is 0 wherever the variables can be.", Literal(0))
    if node is None and len(parts) == 1 and (lesson := _standardised(parts[0])):
        return lesson
    lesson = worked(teacher.quantity(query), parts, _reason(parts, node is not None))
    families = {type(model).__name__ for part in parts for model in part.models}
    first = lesson.formula()[0]  # type: ignore[index]  # a list of sides
    if len(families) == 1 and isinstance(first, Between) and first.filled() is first:
        lesson.reason += _KNOWN.get(families.pop(), "")
    return lesson


def ratio_of_integrals(query: Probability | Mean, teacher: Teacher) -> Lesson | None:
    if not query.given:
        return None
    mean = isinstance(query, Mean)
    bottom = Weight.of_evidence(query.given, teacher)
    dense = bottom.is_density
    top = Weight(query.nodes[0] if mean else None, () if mean else query.nodes, query.given, dense)
    reason = f"Divide by the {'density' if dense else 'probability'} of the condition."
    return Lesson(reason, lambda evidence, joint: joint / evidence, [bottom, top])


def _standardised(region: Region) -> Lesson | None:
    model = region.models[0] if len(region.models) == len(region.variables) == 1 else None
    if not isinstance(model, Gaussian) or region.value != 1:
        return None
    value, record = _recorded(region)
    if not record or not _agree(sympy.Add(*[step.value for step in record]), value):
        return None
    mean, sd = Literal(model.mean()), Literal(model.sd())

    def area(standard: Any) -> Term:
        def across(low: sympy.Expr, high: sympy.Expr) -> Term:
            top = Literal(1) if high.is_infinite else Phi([standard(high)])
            return top if low.is_infinite else top - Phi([standard(low)])

        return added(across(step.low, step.high) for step in record)

    def spelled(end: sympy.Expr) -> Term:
        shifted = Literal(end) - mean if mean.value != 0 else Literal(end)
        return shifted / sd if sd.value != 1 else shifted

    sides = [area(spelled), area(lambda end: settled(expression(spelled(end).value)))]
    reason = "Standardise to (x - mean)/sd. Φ is the cdf of the standard Gaussian."
    return Lesson(reason, sides)
