"""A maximum with no closed form, proved on the data by ball arithmetic."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import sympy

from probkit.derivation.lines import EQUALS, SO, Line, Markup, Statement, bracketed
from probkit.errors import UndefinedError, UnsupportedError
from probkit.estimation.problem import Found, Problem, not_unique, plain
from probkit.estimation.sample import SampleSigns
from probkit.estimation.steps import hat
from probkit.numbers.decimals import to_decimal
from probkit.numbers.enclosure import ball, midpoint, precision
from probkit.numbers.notation import show
from probkit.symbolic.concavity import is_concave, rises_along
from probkit.symbolic.logarithms import with_split_logs
from probkit.symbolic.maxima import Curve
from probkit.symbolic.newton import Ray, peak_of
from probkit.symbolic.regions import End, ends_of
from probkit.symbolic.roots import BITS, UncertifiedError
from probkit.symbolic.terms import linear_form

_NARROW = "narrow the range with a Uniform prior in derive_map"
_MAX_FOLDS = 3


@dataclass(frozen=True, repr=False, eq=False)
class LocalMaxima(Statement):
    """All the local maxima, with the highest."""

    name: Markup
    curve: Curve
    peaks: list[End]
    location: sympy.Expr

    def parts(self) -> list[Line]:
        curve = self.curve
        heights = ((p.value, to_decimal(midpoint(curve.height(p.value)), 8)) for p in self.peaks)
        lines: list[Line] = [[self.name, bracketed(at), f" ≈ {value}"] for at, value in heights]
        return [*lines[:-1], [*lines[-1], SO, hat(curve.x), EQUALS, self.location]]

    def holds(self) -> bool:
        best = [End(self.location, True)]
        return self.curve.peaks() == self.peaks and self.curve.highest(self.peaks) == best


def highest_peak(problem: Problem, curve: Curve) -> LocalMaxima:
    """The step that finds the maximum in the one parameter that is left."""
    t, what = curve.x, problem.what
    try:
        peaks = curve.peaks()
    except UncertifiedError as error:
        raise UnsupportedError(
            f"the sign of the score in {t} cannot be certified {error.args[0]}, so no maximum is "
            f"proved to be the highest: {_NARROW}"
        ) from None
    for end in (peak for peak in peaks if not curve.height(peak.value).is_finite()):
        if (unbounded := curve.is_unbounded(end)) or (len(peaks) == 1 and not end.closed):
            raise problem.no_maximum(t, end.value, unbounded=unbounded)
        raise UnsupportedError(
            f"the {what} rises as {t} goes to {end.value}, to a height that cannot be certified: "
            f"{_NARROW}"
        )
    best, *tied = curve.highest(peaks)
    if tied:
        where: Line = [f"the {what} is as high at ", best.value, " as at ", tied[0].value]
        if best.closed and tied[0].closed and curve.is_as_high(best.value, tied[0].value):
            raise not_unique(t, where)
        raise UnsupportedError(plain(["the maximum may not be unique: to 30 digits ", *where]))
    if not best.closed:
        raise problem.no_maximum(t, best.value, unbounded=False)
    which = (
        "the whole numbers next to each local maximum" if curve.whole else "all the local maxima"
    )
    reason = f"Every change of sign of the score is isolated. These are {which}, ends included"
    return LocalMaxima(reason, problem.name, curve, peaks, best.value)


@dataclass(frozen=True, repr=False, eq=False)
class JointMaximum(Statement):
    """The certified root of all the scores at once."""

    objective: sympy.Expr
    signs: SampleSigns
    location: Found

    def parts(self) -> list[Line]:
        return [[hat(t), EQUALS, value] for t, value in self.location.items()]

    def holds(self) -> bool:
        objective = self.signs.sample.spelled_out(self.objective)
        with precision(2 * BITS):
            point = {t: ball(self.signs.sample.spelled_out(v)) for t, v in self.location.items()}
            scores = (self.signs.sample.spelled_out(self.objective.diff(t)) for t in point)
            stationary = all(ball(score, point).contains(0) for score in scores)
            return stationary and ball(objective, point).is_finite()


def joint_peak(
    problem: Problem, objective: sympy.Expr, unknowns: list[sympy.Symbol], signs: SampleSigns
) -> JointMaximum | None:
    """The step that finds the maximum in several parameters; None if concavity is not proved."""
    names, peaks, why = ", ".join(map(str, unknowns)), [], "the objective is concave"
    for piece, within in _pieces(objective, unknowns, signs):
        changes = _changes_of_variables(unknowns, within)
        piece = signs.sample.spelled_out(piece)
        forms = ((c, with_split_logs(piece.xreplace(c), within) if c else piece) for c in changes)
        concave = (f for f in forms if problem.has_one_peak or is_concave(f[1], unknowns, within))
        change, form = next(concave, (None, None))
        if change is None:
            return None
        found = peak_of(form, unknowns, within.cell)
        if isinstance(found, Ray):
            if rises_along(form, {t: -step for t, step in zip(unknowns, found, strict=True)}):
                raise not_unique(names, [f"nothing changes in the direction {show(tuple(found))}"])
            raise UndefinedError(
                f"the {problem.what} has no maximum, as the data are separated: it keeps rising as "
                f"({names}) moves in the direction {show(tuple(found))}"
            )
        if found is None:
            raise UnsupportedError(
                f"no root of the score in {names} can be certified inside the range: the maximum "
                "may be on its boundary, or not exist, or not be unique"
            )
        at = dict(zip(unknowns, found, strict=True))
        peaks.append({t: change.get(t, t).xreplace(at) for t in unknowns})
        why = (
            "the objective is concave once the parameters are divided by the scale"
            if change
            else why
        )
    if len(peaks) > 1:
        why = "the objective is concave on each piece of the range, and lower on the others"
        peaks = _highest(signs.sample.spelled_out(objective), peaks, names)
    reason = f"Their root, certified. It is the global maximum, as {why}"
    return JointMaximum(reason, objective, signs, peaks[0]) if peaks else None


def _highest(objective: sympy.Expr, peaks: list[Found], names: str) -> list[Found]:
    with precision(BITS):
        heights = [ball(objective, {t: ball(v) for t, v in peak.items()}) for peak in peaks]
    best = [p for p, h in zip(peaks, heights, strict=True) if not any(h < o for o in heights)]
    if len(best) > 1:
        raise UnsupportedError(f"the maximum in {names} may not be unique: declare their signs")
    return best


def _pieces(
    objective: sympy.Expr, unknowns: list[sympy.Symbol], signs: SampleSigns
) -> Iterator[tuple[sympy.Expr, SampleSigns]]:
    """The objective on each side of every line on which a log of a square is infinite."""
    squares = {p for log in objective.atoms(sympy.log) for p in sympy.Mul.make_args(log.args[0])}
    powers = (p.base for p in sympy.ordered(squares) if p.is_Pow and p.exp.is_even)
    folds = [b for b in powers if b.has(*unknowns) and linear_form(b, unknowns) and not signs.of(b)]
    if not folds or len(folds) > _MAX_FOLDS:
        yield objective, signs
        return
    for sides in product((1, -1), repeat=len(folds)):
        cell = signs.cell.where((side * b, ">") for side, b in zip(sides, folds, strict=True))
        if cell is not None and not cell.is_empty():
            yield with_split_logs(objective, signs.within(cell)), signs.within(cell)


def _changes_of_variables(unknowns: list[sympy.Symbol], signs: SampleSigns) -> Iterator[Found]:
    """A family with a location and a scale is concave, if at all, in location/scale and 1/scale."""
    yield {}
    ends = {t: tuple(end.value for end in ends_of(t, signs.cell)) for t in unknowns}
    locations = [t for t in unknowns if ends[t] == (-sympy.oo, sympy.oo)]
    scales = [t for t in unknowns if t not in locations]
    if len(scales) == 1 and scales[0].is_positive and ends[scales[0]] == (0, sympy.oo):
        for power in (-1, -2, 1):  # it may be given as itself, as a variance or as its inverse
            yield {scales[0]: scales[0] ** power} | {t: t / scales[0] for t in locations}
