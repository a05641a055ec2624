"""The distribution that a cdf describes: its jumps are point masses, and its slope is a density."""

from __future__ import annotations

from contextlib import suppress
from itertools import pairwise
from typing import Any

import sympy

from probkit.distributions.categorical import Categorical
from probkit.distributions.continuous import derived
from probkit.distributions.formulas import read_formula, read_limits, read_variables
from probkit.distributions.mixed import Mixed
from probkit.distributions.pieces import Piece, pieces_of
from probkit.distributions.protocol import Distribution
from probkit.errors import InputError, UnsupportedError
from probkit.numbers.comparison import provably_zero, sign
from probkit.numbers.messages import named
from probkit.numbers.normal_forms import tidy
from probkit.symbolic.cells import cell_of
from probkit.symbolic.integrate.assumptions import renaming
from probkit.symbolic.limits import limit
from probkit.symbolic.positivity import essential, never_negative
from probkit.symbolic.singularities import is_smooth
from probkit.symbolic.terms import ONE, ZERO

_USE_LESS = "end each piece with <, so that the point belongs to the piece on its right"


def from_cdf(cdf: Any, x: Any, support: Any) -> Distribution[Any, Any]:
    """Symbols are taken to be positive where the formula needs it, and that becomes a condition."""
    (x,) = read_variables([x])
    formula, ((low, high),) = read_formula(cdf, "cdf", x), read_limits([support], 1)
    cases = [case.cond for case in formula.args] if formula.is_Piecewise else []
    breaks = [c.gts for c in cases if getattr(c, "lts", None) == x]
    ends = [end for end in (low, *breaks, high) if not end.is_infinite]
    known = [c for a, b in pairwise(ends) if (c := b - a > 0).free_symbols]  # as they are written
    outside = [(ZERO, x < low)] * (low != -sympy.oo) + [(ONE, x >= high)] * (high != sympy.oo)
    whole = sympy.Piecewise(*outside, (formula, True))
    with suppress(UnsupportedError):
        return _described(whole, x, known)
    guesses = [s > 0 for s in sympy.ordered(whole.free_symbols - {x}) if s.is_positive is None]
    found = _described(whole, x, known + guesses)
    for guess in list(guesses):
        with suppress(UnsupportedError, InputError):
            found = _described(whole, x, known + [g for g in guesses if g != guess])
            guesses.remove(guess)
    return found


def _described(cdf: sympy.Expr, x: sympy.Symbol, known: list[Any]) -> Distribution[Any, Any]:
    names = {**renaming(cdf, [], [], [], known), x: (t := sympy.Dummy(x.name, real=True))}
    back = {new: old for old, new in names.items()}
    facts = [condition.xreplace(names) for condition in known]
    if any(test.has(x) for test in cdf.atoms(sympy.Eq, sympy.Ne, sympy.KroneckerDelta)):
        raise InputError(f"a cdf has no value of its own at a point: {_USE_LESS}")
    pieces = pieces_of(cdf.xreplace(names), t, -sympy.oo, sympy.oo, facts)
    atoms = _jumps(cdf.xreplace(names), t, pieces, facts)
    needs: list[sympy.Basic] = []
    for low, high, form in pieces:
        region = sympy.And(t > low, t < high)
        if (found := never_negative(form.diff(t), region, [t], facts)) is None:
            raise InputError(f"the cdf falls somewhere between {named(low)} and {named(high)}")
        needs += found
    needs += [mass >= 0 for mass in atoms.values() if sign(mass) is None]
    conditions = [*known, *[need.xreplace(back) for need in needs]]
    atoms = {point.xreplace(back): mass.xreplace(back) for point, mass in atoms.items()}
    rising = [i for i, (*_, form) in enumerate(pieces) if form.has(t)]
    if not rising:
        return Categorical(atoms)
    pieces = [tuple(part.xreplace(back) for part in piece) for piece in pieces]
    share, passed, slopes, areas = tidy(1 - sympy.Add(*atoms.values())), ZERO, [], []
    for i, (low, high, form) in enumerate(pieces[: rising[-1] + 1]):
        passed += atoms.get(low, ZERO)
        if i >= rising[0]:
            where = x < high if i < rising[-1] else True
            slopes.append((tidy(form.diff(x) / share), where))
            areas.append(((form - passed) / share, where))
    bounds = pieces[rising[0]][0], pieces[rising[-1]][1]
    conditions = essential([*conditions, *[share > 0] * (sign(share) is None)], [])
    density = derived(
        sympy.Piecewise(*slopes), [x], [bounds], conditions, area=sympy.Piecewise(*areas)
    )
    return Mixed(atoms, density) if atoms else density  # type: ignore[arg-type]  # it has one variable


def _jumps(
    cdf: sympy.Expr, x: sympy.Symbol, pieces: list[Piece], known: list[sympy.Basic]
) -> dict[sympy.Expr, sympy.Expr]:
    """The mass at each break, once the cdf is seen to run from 0 to 1."""
    atoms, level = {}, ZERO
    for low, high, form in pieces:
        if not is_smooth(form, x, cell_of([*known, x > low, x < high])):
            raise UnsupportedError(
                f"the cdf may jump between {named(low)} and {named(high)}: write each jump "
                "as a piece of a Piecewise, or give endless masses to Discrete"
            )
        start = limit(form, x, low, 1)
        jump = tidy(start - level)
        if start.is_infinite or not provably_zero(jump):
            if low.is_infinite:
                raise InputError(
                    f"far to the left the cdf tends to {named(start)}, not 0: say where it starts, "
                    "with support=(low, high)"
                )
            if sign(jump) == -1:
                raise InputError(f"the cdf falls at {named(low)}")
            if not (there := cdf.subs(x, low)).has(sympy.Piecewise) and not provably_zero(
                there - start
            ):
                raise InputError(
                    f"at its jump at {named(low)} a cdf has the value on the right: end the piece "
                    "before it with <, not <="
                )
            atoms[low] = jump
        elif not low.is_infinite and _differs(cdf.subs(x, low), start):
            raise InputError(f"the cdf has a value of its own at {named(low)}: {_USE_LESS}")
        level = limit(form, x, high, -1)
    if level.is_infinite or not provably_zero(level - 1):
        raise InputError(f"far to the right the cdf tends to {named(level)}, not 1")
    return atoms


def _differs(value: sympy.Expr, level: sympy.Expr) -> bool:
    """A formula that has no value at a point, as exp(-1/x) at 0, stands for its limit."""
    unknown = value.has(sympy.Piecewise, sympy.nan, sympy.zoo, sympy.AccumBounds)
    return not unknown and not provably_zero(value - level)
