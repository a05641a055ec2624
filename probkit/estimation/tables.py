"""A finite table of masses, whose likelihood is a product of powers of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy

from probkit.budget import spend
from probkit.derivation.lines import EQUALS, Line
from probkit.display import listed
from probkit.distributions.categorical import Categorical
from probkit.distributions.data import Data, label, number, observed, require_all, tally, vector
from probkit.distributions.families.beta import Dirichlet
from probkit.distributions.families.multinomial import Multinomial
from probkit.distributions.finite import require_distinct
from probkit.distributions.parameters import COUNT
from probkit.errors import InputError, UnsupportedError
from probkit.estimation.problem import Problem
from probkit.estimation.steps import Assumption, Likelihood, varying
from probkit.numbers.algebra import expanded, factored
from probkit.numbers.arithmetic import expression
from probkit.numbers.lazy import has_symbols
from probkit.numbers.messages import named
from probkit.numbers.notation import literal, show
from probkit.symbolic.logarithms import logarithm
from probkit.symbolic.signs import vanishes
from probkit.symbolic.terms import linear_form, separated


@dataclass(frozen=True)
class Table:
    """The outcomes of a single trial, their masses, and how often each was seen."""

    outcomes: list[Any]
    masses: list[sympy.Expr]
    seen: list[int] | None
    is_grouped: bool = False
    """Do some rows stand for an observation that is known only to be one of several outcomes?"""

    @classmethod
    def of(cls, model: object, data: Data | None = None) -> Table | None:
        """The model as a table, if it is one."""
        if isinstance(model, Multinomial):
            seen = None if data is None else _trial_counts(data, len(model.p), model.n)
            return cls(list(range(1, len(model.p) + 1)), list(map(expression, model.p)), seen)
        if not isinstance(model, Categorical):
            return None
        weights, total = model.weights()
        if any(has_symbols(x) and x.has(*model.free_symbols) for x in weights):
            raise UnsupportedError(f"the outcomes of {model!r} move with its parameters")
        require_distinct(list(weights))
        masses = {x: expression(weight) / total for x, weight in weights.items()}
        if data is None:
            return cls(list(masses), list(masses.values()), None)
        read = number if model.is_numeric else label
        counts = observed(
            data, lambda x: x if isinstance(x, sympy.Set) else read(x), fractional=False
        )
        groups = [x for x in counts if isinstance(x, sympy.Set) and model.is_numeric]
        masses |= {g: sympy.Add(*[m for x, m in masses.items() if x in g]) for g in groups}
        require_all(counts, lambda x: masses.get(x, 0) != 0, f"one of {listed(weights, literal)}")
        return cls(list(masses), list(masses.values()), [counts[x] for x in masses], bool(groups))

    @classmethod
    def of_family(cls, family: type, data: Data | None, prior: object) -> Table:
        """A mass theta[outcome] for each outcome of the data, or each component of the prior."""
        seen: dict[Any, int] | None = None
        if data is not None:
            seen = dict(enumerate(_trial_counts(data), 1) if family is Multinomial else tally(data))
            if not any(seen.values()):
                raise InputError("there are no observations to fit to")
        if prior is not None and not isinstance(prior, Dirichlet):
            raise InputError(
                f"the prior of a free {family.__name__} must be a Dirichlet, not {prior!r}"
            )
        if seen and prior is not None and len(set(prior.a)) > 1 and not isinstance(data, Mapping):
            seen = _sorted(seen)
        outcomes = list(seen or range(1, len(getattr(prior, "a", ())) + 1))
        _pay_for_rows(len(outcomes))
        theta = sympy.IndexedBase("theta")
        masses = [theta[x if type(x) is int else sympy.Symbol(show(x))] for x in outcomes]
        if len(set(masses)) < len(masses):
            raise InputError(
                "two outcomes print alike, so they cannot name parameters: relabel them"
            )
        return cls(outcomes, masses, None if seen is None else list(seen.values()))

    @cached_property
    def symbols(self) -> set[sympy.Expr]:
        return {s for m in self.masses for s in ([m] if m.is_Indexed else m.free_symbols)}

    def moving(self, parameters: Sequence[sympy.Expr]) -> list[int]:
        """The places of the masses that hold a parameter."""
        own = set(parameters)
        return [n for n, m in enumerate(self.masses) if m in own or own & m.free_symbols]

    def is_free(self, parameters: Sequence[sympy.Expr], prior: object) -> bool:
        """Is each parameter one mass, with at most one more mass to take up the rest?"""
        own, moving = set(parameters), [self.masses[n] for n in self.moving(parameters)]
        rest = [mass for mass in moving if mass not in own]
        plain = not any(t.is_integer or t.is_nonpositive for t in own if t.is_Symbol)
        if self.is_grouped or not plain or len(moving) - len(rest) != len(own) or own - {*moving}:
            return False
        if isinstance(prior, Dirichlet) and not rest and prior.dimension != len(moving):
            raise InputError(
                f"the prior has {prior.dimension} components, for {len(moving)} outcomes: give it "
                "one for each, and name an outcome that was never seen in the data, as {outcome: 0}"
            )
        fits = prior is None or (
            isinstance(prior, Dirichlet) and prior.dimension == len(self.masses)
        )
        return fits and (
            not rest or (len(rest) == 1 and own.isdisjoint(sympy.Add(*moving).free_symbols))
        )


def _pay_for_rows(rows: int) -> None:
    spend(1000 * rows, "a symbol for each outcome", "use Categorical.fit, which only counts")


def _sorted(seen: dict[Any, int]) -> dict[Any, int]:
    """Which component of a prior an outcome gets must not depend on the order of the data."""
    try:
        return dict(sorted(seen.items()))
    except TypeError:
        raise InputError(
            f"the outcomes {literal(list(seen))} cannot be sorted to match the prior's components: "
            "give the data as {outcome: count}, in the prior's order"
        ) from None


def _trial_counts(data: Data, width: int | None = None, n: object = None) -> list[int]:
    """The totals of vectors of counts, each of n trials."""
    rows = observed(data, vector, fractional=False)
    first = next(iter(rows))
    width, trials = width or len(first), n if isinstance(n, int) else sum(first)
    require_all(
        rows,
        lambda row: len(row) == width and all(map(COUNT.admits, row)) and sum(row) == trials,
        f"{width} counts that sum to {trials}",
    )
    return [sum(row[place] * times for row, times in rows.items()) for place in range(width)]


def state_counts(problem: Problem, table: Table) -> list[sympy.Expr]:
    """The counts, or symbols for them, after a step that says which is which."""
    sample, seen = problem.sample, table.seen
    _pay_for_rows(len(table.masses))
    names = [sample.counted(place + 1) for place in range(len(table.masses))]
    counts = names if seen is None else list(map(sympy.Integer, seen))
    lines: list[Line] = [
        [name, *([] if seen is None else [EQUALS, count]), f" for {show(outcome)}"]
        for name, count, outcome in zip(names, counts, table.outcomes, strict=True)
    ]
    problem.steps.append(
        Assumption(f"The counts of the outcomes, in {sample.size} trials in all", lines)
    )
    return counts


def state_table(problem: Problem, table: Table) -> None:
    """Give the problem the objective of a table whose masses are tied together."""
    spend(
        30_000 * len(table.masses), "a table whose masses are tied together", "merge some outcomes"
    )
    counts = state_counts(problem, table)
    _substitute_constraint(problem, table)
    problem.settle_signs(sympy.Add(*[sympy.Dummy() * mass for mass in table.masses]))
    if table.seen is None:
        problem.learn([(sympy.Add(*counts), ">")])
    pairs = [
        (k, problem.inner(mass)) for k, mass in zip(counts, table.masses, strict=True) if k != 0
    ]
    if problem.has_gaps:  # the pieces of the range on which an observed mass is 0 do not matter
        problem.has_gaps = False
        problem.restrict([*problem.claims, *[(mass, ">") for _, mass in pairs if mass != 0]])
        problem.needs += [(k, ">") for k, mass in pairs if mass != 0]
    added = sympy.Add(*[k * logarithm(mass, problem.signs) for k, mass in pairs if mass != 0])
    problem.objective = varying(added, problem.unknowns)
    is_whole = 1 not in separated(added, problem.unknowns)
    state_product(problem, [pair for pair in pairs if problem.varies(pair[1])], is_whole)


def state_product(
    problem: Problem, pairs: Sequence[tuple[sympy.Expr, sympy.Expr]], is_whole: bool
) -> None:
    terms = tuple((k, sympy.log(mass, evaluate=False)) for k, mass in pairs)
    reason = "The likelihood of the trials D, which are independent, and its logarithm"
    problem.steps.append(Likelihood(reason, terms, problem.objective, problem.unknowns, is_whole))


def _substitute_constraint(problem: Problem, table: Table) -> None:
    """Use "the masses sum to 1" to write one parameter in terms of the rest."""
    for excess in (constraint.xreplace(problem.tied) for constraint in problem.constraints):
        if vanishes(excess):
            continue
        if not problem.varies(excess):
            raise InputError(
                "the parameters cannot sum both to what the table leaves and to what the prior "
                "asks: give the prior a component for each outcome"
            )
        # (p + q + r)² = 1 has a second solution, which only turns every sign round.
        turned = {t: -t for t in problem.unknowns}
        even = all(vanishes(m - m.xreplace(turned)) for m in map(problem.inner, table.masses))
        signs = problem.signs.given([(t, ">=") for t in problem.unknowns] if even else [])
        signs = signs.given(c for c in problem.claims if c[0].is_Symbol)
        factors = (f.as_base_exp()[0] for f in sympy.Mul.make_args(factored(excess)))
        zeros = [f for f in factors if 0 in signs.possible(f)]
        forms = [
            (t, linear_form(zeros[0], [t])) for t in reversed(problem.unknowns) if len(zeros) == 1
        ]
        lines = [(t, form[0], form[1][t]) for t, form in forms if form and t in form[1]]
        if not (lines := [line for line in lines if line[2].is_Rational]):
            raise UnsupportedError(
                f"the masses sum to 1 only where {named(excess)} = 0: write one symbol in terms of "
                "the others, so that they always do"
            )
        t, rest, slope = lines[0]
        problem.claims += [(s, ">=") for s in problem.unknowns if even]
        reason = "The masses sum to 1" + ", and the parameters are taken to be 0 or more" * even
        problem.steps.append(Assumption(reason, [[t, EQUALS, expanded(-rest / slope)]]))
        problem.tie(t, expanded(-rest / slope))
