"""The global maximum, one parameter at a time.

Each parameter is maximised for every value of those that are left, and put back in, which gives
the profile likelihood of the rest. The maximum of that is the maximum of the whole.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

import sympy

from probkit.budget import require, spend, steps_left
from probkit.derivation.lines import EQUALS, Line, Statement, derivative
from probkit.derivation.steps import Note
from probkit.errors import LimitError, UndefinedError, UnsupportedError
from probkit.estimation.order_statistics import Median
from probkit.estimation.problem import Found, Problem, not_unique
from probkit.estimation.sample import SampleSigns
from probkit.estimation.solvers.certified import highest_peak, joint_peak
from probkit.estimation.solvers.closed_form import Boundary, Peak, ScoreSigns, peak_of
from probkit.estimation.solvers.least_squares import Residual, least_squares
from probkit.estimation.solvers.whole import last_rise, rounded_inwards
from probkit.estimation.steps import Assumption, Rewriting, Score, between, hat, slope_of, varying
from probkit.numbers.algebra import factored, size
from probkit.numbers.large import substituted
from probkit.numbers.roots import Root
from probkit.symbolic.cases import BRANCHING
from probkit.symbolic.concavity import is_concave
from probkit.symbolic.logarithms import with_split_logs
from probkit.symbolic.maxima import Curve
from probkit.symbolic.regions import End, Ends, ends_of, projection
from probkit.symbolic.singularities import is_finite
from probkit.symbolic.terms import ZERO, linear_form, separated

_MAX_UNKNOWNS = 24


def _has_corners(objective: sympy.Expr, *unknowns: sympy.Symbol) -> bool:
    """A piece that the observation alone selects is no corner."""
    parts = objective.atoms(*BRANCHING)
    places = (sympy.Tuple(*[c for _, c in p.args]) if p.is_Piecewise else p for p in parts)
    return any(place.has(*unknowns) for place in places)


def _shares_added(objective: sympy.Expr) -> sympy.Expr:
    """A root that is put back in often leaves terms a/(a + b) and b/(a + b), whose sum is 1."""
    groups = sympy.sift(
        sympy.Add.make_args(objective), lambda term: term.as_numer_denom()[1].primitive()[1]
    )
    sums = ((below, sympy.Add(*terms)) for below, terms in groups.items())
    return sympy.Add(*[min(s, factored(s), key=size) if below.is_Add else s for below, s in sums])


def _centred(objective: sympy.Expr, t: sympy.Symbol, signs: SampleSigns) -> sympy.Expr | None:
    """The component x, if t enters only as a negative multiple of the sum of |x - t|."""
    parts = {inner: c for inner, c in separated(objective, [t]).items() if inner != 1}
    for x in signs.sample.point:
        weight = parts.get(signs.sample.summed(abs(x - t)))
        if len(parts) == 1 and weight is not None and signs.of(weight) == -1:
            return x
    return None


@dataclass(frozen=True, repr=False, eq=False)
class LeastDistances(Statement):
    """A sum of distances is least at a median."""

    objective: sympy.Expr
    unknown: sympy.Symbol
    signs: SampleSigns
    location: sympy.Expr

    def parts(self) -> list[Line]:
        return [[hat(self.unknown), EQUALS, self.location]]

    def holds(self) -> bool:
        x = _centred(self.objective, self.unknown, self.signs)
        return x is not None and self.signs.sample.ordered(Median, x) == self.location


class Profile:
    """One run of the method. It adds its steps to the problem's."""

    def __init__(self, problem: Problem) -> None:
        if len(problem.unknowns) > _MAX_UNKNOWNS:
            raise UnsupportedError(
                f"{len(problem.unknowns)} parameters are past the limit of {_MAX_UNKNOWNS}, "
                "which only a table of free masses may pass"
            )
        self._problem, self._steps, self._sample = problem, problem.steps, problem.sample
        self._objective, self._signs = problem.objective, problem.signs
        self._left = list(problem.unknowns)
        self._solved: list[tuple[sympy.Symbol, sympy.Expr | Ends]] = []
        self._equations: Found = {}

    def maximum(self, residual: Residual | None) -> tuple[Found, Found]:
        """Each estimate, and each as it was found, in terms of other estimates."""
        if residual is not None:
            self._by_least_squares(residual)
        while self._left:
            methods = (
                self._one_value,
                self._flat,
                self._by_median,
                self._in_closed_form,
                self._by_ratio,
                self._relaxed,
            )
            if not any(method(t) for method in methods for t in self._left):
                self._last_resort_within_limit()
        found: Found = {}
        for t, place in reversed(self._solved):
            value = self._only_point(t, place, found) if isinstance(place, Ends) else place
            found[t] = self._readable(value.xreplace(found)) if value.has(*found) else value
            if not is_finite(found[t]):
                raise not_unique(t, ["at the other estimates it changes nothing"])
        found |= self._equations
        stages = {t: place for t, place in self._solved if not isinstance(place, Ends)}
        return {t: found[t] for t in self._problem.unknowns}, stages

    def _readable(self, value: sympy.Expr) -> sympy.Expr:
        unwieldy = value.has(sympy.Sum, Root) or not is_finite(value)
        return value if unwieldy else self._problem.signs.upright(value)

    def _ends(self, t: sympy.Symbol) -> Ends:
        ends = ends_of(t, self._signs.cell)
        return rounded_inwards(ends) if t in self._problem.whole else ends

    def _drop(self, t: sympy.Symbol, place: sympy.Expr | Ends) -> None:
        self._solved.append((t, place))
        self._left.remove(t)
        self._signs = self._signs.within(projection(t, self._signs.cell))

    def _fix(self, t: sympy.Symbol, location: sympy.Expr) -> None:
        self._drop(t, location)
        self._put_in({t: location}, f"With that {t} put in")

    def _put_in(self, values: Found, reason: str) -> None:
        if self._left:
            before, left, name = self._objective, tuple(self._left), self._problem.name
            after = varying(
                _shares_added(with_split_logs(before.xreplace(values), self._signs)), left
            )
            self._steps.append(Rewriting(reason, name, before, values, after, left, self._signs))
            self._objective = after

    def _state_scores(self, *unknowns: sympy.Symbol) -> Found:
        scores = {t: slope_of(self._objective, t) for t in unknowns}
        reason = f"The score in {', '.join(map(str, unknowns))}"
        self._steps.append(Score(reason, self._problem.name, self._objective, scores))
        return scores

    def _by_least_squares(self, residual: Residual) -> None:
        self._state_scores(*residual.unknowns)
        solution, left_over = least_squares(self._problem, residual)
        for t in reversed(solution):  # the intercept is written in terms of the slopes
            self._drop(t, solution[t])
        self._put_in({self._sample.summed(residual.square): left_over}, "With the least sum put in")

    def _one_value(self, t: sympy.Symbol) -> bool:
        """A range of one point, or of whole numbers that has none, leaves nothing to compare."""
        low, high = (end.value for end in self._ends(t))
        if not all(end.is_number and end.is_finite for end in (low, high)) or low < high:
            return False
        known = self._sample.counts is not None
        objective = self._sample.spelled_out(self._objective) if known else ZERO
        height = -sympy.oo if low > high else substituted(objective, {t: low})
        if height.is_infinite and height.is_number:
            raise self._problem.impossible()
        if not is_finite(height):  # it may be 0 × log(0)
            raise UnsupportedError(f"{t} can only be {low}, where the log has a pole: put that in")
        self._steps.append(Note(f"The range holds just one value of {t}"))
        self._fix(t, low)
        return True

    def _flat(self, t: sympy.Symbol) -> bool:
        """A parameter that changes nothing has an estimate only if its range is one point."""
        if self._objective.has(t):
            return False
        self._drop(t, self._ends(t))
        return True

    def _only_point(self, t: sympy.Symbol, ends: Ends, found: Found) -> sympy.Expr:
        low, high = (End(end.value.xreplace(found), end.closed) for end in ends)
        if low.value.is_infinite or high.value.is_infinite or factored(high.value - low.value) != 0:
            shown = (end._replace(value=self._sample.spelled_out(end.value)) for end in (low, high))
            same = f"the {self._problem.what} is the same wherever "
            raise not_unique(t, [same, *between(t, Ends(*shown))])
        self._steps.append(Note(f"That leaves one value of {t} at which the data are possible"))
        return low.value

    def _by_median(self, t: sympy.Symbol) -> bool:
        x = _centred(self._objective, t, self._signs)
        if x is None or t in self._problem.whole or any(e.value.is_finite for e in self._ends(t)):
            return False
        reason = f"The slope in {t} counts the observations above it less those below"
        reason += ", so a median is the maximum"
        if self._sample.counts is None:
            reason += ". For an even N it is not unique"
        elif len(set(middle := self._sample.middle(x))) > 1:
            medians = Ends(*(End(value, True) for value in middle))
            raise not_unique(t, ["every median is one, and those are ", *between(t, medians)])
        location = self._sample.ordered(Median, x)
        self._problem.state_statistics()
        self._steps.append(LeastDistances(reason, self._objective, t, self._signs, location))
        self._fix(t, location)
        return True

    def _in_closed_form(self, t: sympy.Symbol) -> bool:
        if _has_corners(self._objective, t):
            return False
        spend(1500 * size(self._objective), "finding the score's signs", "use fewer distinct terms")
        others, name = tuple(other for other in self._left if other != t), self._problem.name
        score, ends = self._objective.diff(t), self._ends(t)
        peak = peak_of(score, t, ends, self._signs, others)
        if peak is None or (others and _has_corners(peak.location, *others)):
            return False
        if t in self._problem.whole and not (peak.end or peak.location.is_integer):
            return False
        regression = self._sample.covariates and self._sample.counts is not None
        moving = any(total.has(*others) for total in peak.location.atoms(sympy.Sum))
        if regression and moving and self._has_one_peak():  # Newton's method takes all at once
            return False
        self._require_reached(t, peak)
        self._problem.needs += peak.needs
        self._state_scores(t)
        self._steps.append(ScoreSigns.of(name, score, t, ends, self._signs, others, peak))
        if peak.end is None and self._sample.counts is None and any(end.closed for end in ends):
            self._steps.append(Boundary.of(peak.sign_factor, t, ends))
        self._fix(t, peak.location)
        return True

    def _relaxed(self, t: sympy.Symbol) -> bool:
        """Drop a bound that holds t back only for some values of the others.

        A maximum over the wider range that obeys the bound is the maximum, and the caller checks.
        """
        logs = [log.args[0] for log in self._objective.atoms(sympy.log) if log.has(t)]
        if len(self._left) < 2 or self._sample.counts is None or t in self._problem.whole:
            return False
        if not logs or not all(linear_form(argument, [t]) for argument in logs):
            return False
        narrow = self._signs
        self._signs = narrow.within(projection(t, narrow.cell)).given((a, ">") for a in logs)
        with suppress(UndefinedError):
            if is_concave(self._objective, [t], self._signs) and self._in_closed_form(t):
                self._problem.has_gaps = True
                return True
        self._signs = narrow
        return False

    def _require_reached(self, t: sympy.Symbol, peak: Peak) -> None:
        if peak.end is None:
            return
        height = self._objective.xreplace({t: peak.location})
        unbounded = peak.location.is_finite is not False and not is_finite(height)
        if unbounded and len(set(self._ends(t))) == 1:  # there is nowhere to rise from
            raise self._problem.impossible()
        if unbounded or not peak.end.closed:
            towards = self._sample.spelled_out(peak.location)
            raise self._problem.no_maximum(t, towards, unbounded=unbounded)

    def _by_ratio(self, t: sympy.Symbol) -> bool:
        if self._left != [t] or t not in self._problem.whole:
            return False
        step = last_rise(self._problem, self._objective, t, self._ends(t), self._signs)
        if step is not None:
            self._steps.append(step)
            self._drop(t, step.location)
        return step is not None

    def _last_resort_within_limit(self) -> None:
        self._sample.spelled_out(self._objective)  # this has limits, and advice, of its own
        try:
            self._last_resort()
        except LimitError:  # the advice of ball arithmetic is about digits, not about data
            hint = "round the data, so that fewer values are distinct"
            require(steps_left() + 1, "certifying the maximum", hint)

    def _last_resort(self) -> None:
        problem, t, pinned = self._problem, self._left[0], dict.fromkeys(self._left, sympy.pi)
        ends = [end.value for other in self._left for end in self._ends(other)]
        numeric = all(self._sample.settles(v.xreplace(pinned)) for v in (self._objective, *ends))
        smooth = not _has_corners(self._objective, *self._left)
        whole = any(amount.has(*self._left) for amount in problem.whole)
        # With covariates, Newton's method can tell that the data are separated.
        unbounded = all(end.is_infinite for end in ends) and self._sample.covariates
        jointly = numeric and smooth and not whole and (len(self._left) > 1 or unbounded)
        if jointly and (step := joint_peak(problem, self._objective, self._left, self._signs)):
            self._state_scores(*self._left)
            self._steps.append(step)
            self._solved, self._left = [*self._solved, *step.location.items()], []
            return None
        if numeric and len(self._left) == 1:
            objective = self._sample.spelled_out(self._objective)
            curve = Curve(
                objective, t, self._ends(t), self._has_one_peak(objective), t in problem.whole
            )
            maxima = highest_peak(problem, curve)
            if smooth:
                self._state_scores(t)
            self._steps.append(maxima)
            return self._drop(t, maxima.location)
        if numeric or problem.support or problem.has_gaps or whole or not smooth:
            advice = "" if numeric else ", give the others values, or give data"
            raise UnsupportedError(
                f"no exact method proves where the {problem.what} is highest in "
                f"{', '.join(map(str, self._left))}: estimate fewer symbols, with "
                f"parameters=[...]{advice or ' and values for the others'}"
            )
        return self._leave_equations()

    def _has_one_peak(self, *spelled_out: sympy.Expr) -> bool:
        forms = (self._objective, *spelled_out)
        return self._problem.has_one_peak or any(
            is_concave(f, self._left, self._signs) for f in forms
        )

    def _leave_equations(self) -> None:
        """At a closed end the score need not be 0, so it is clipped to the room that is left."""
        name, lines = self._problem.name, list[Line]()
        for t, score in self._state_scores(*self._left).items():
            lines.append([derivative(name, t), EQUALS, ZERO])
            for side, end in (pair for pair in self._ends(t).sides() if pair[1].closed):
                score = (sympy.Max if side == 1 else sympy.Min)(
                    end.value - t, score, evaluate=False
                )
                outward = " ≤ 0 there" if side == 1 else " ≥ 0 there"
                lines.append(
                    [
                        "or on the boundary ",
                        t,
                        EQUALS,
                        end.value,
                        ", if ",
                        derivative(name, t),
                        outward,
                    ]
                )
            self._equations[t] = sympy.Eq(score, 0, evaluate=False)
        doubt = "A solution is the global maximum, and that there is one in the range"
        if not self._has_one_peak():
            doubt = "That a solution in the range is the maximum"
        reason = f"No closed form is found. {doubt} is assumed, not proved: give data= for a proof"
        self._steps.append(Assumption(reason, lines))
        self._left = []
