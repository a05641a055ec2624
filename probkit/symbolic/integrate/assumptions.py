"""A problem restated for integration: no floors of reals, and symbols that know their signs."""

from __future__ import annotations

from collections.abc import Sequence

import sympy

from probkit.errors import UnsupportedError
from probkit.numbers.dummies import Dummy
from probkit.numbers.large import substituted
from probkit.numbers.messages import named
from probkit.symbolic.cells import cell_of, inequality, symbols_of
from probkit.symbolic.domains import extended, is_extensible

_GUARDS = (sympy.Piecewise, sympy.Or, sympy.Not, sympy.ITE, sympy.Xor)


def without_rounding(
    integrand: sympy.Expr,
    region: Sequence[sympy.Basic],
    zeros: Sequence[sympy.Expr],
    reals: list[sympy.Symbol],
    wholes: list[sympy.Symbol],
) -> tuple[sympy.Expr, list[sympy.Basic], list[sympy.Expr]]:
    """The floor of a real variable is one more whole variable, which is added to `wholes`."""
    problem = sympy.Tuple(integrand, sympy.Tuple(*region), sympy.Tuple(*zeros))
    steps: list[sympy.Basic] = []
    for part in list(sympy.ordered(problem.atoms(sympy.floor, sympy.ceiling, sympy.Mod)))[::-1]:
        if not symbols_of(part).isdisjoint(reals):
            wholes.append(k := sympy.Dummy("k", integer=True))
            if isinstance(part, sympy.Mod):
                inner, form = part.args[0] / part.args[1], part.args[0] - part.args[1] * k
            else:
                turn = 1 if isinstance(part, sympy.floor) else -1
                inner, form = turn * part.args[0], turn * k
            guards = sympy.Tuple(problem, *steps).atoms(*_GUARDS)
            if any(guard.has(part) for guard in guards):  # its bounds hold where it is unused too
                if not is_extensible(inner, reals):
                    raise UnsupportedError(f"{named(part)} may have no value where it is not used")
                inner = extended(inner, reals)
            problem = problem.xreplace({part: form})
            steps = [*[step.xreplace({part: form}) for step in steps], inner >= k, inner < k + 1]
    return problem[0], [*problem[1], *steps], list(problem[2])


def renaming(
    problem: sympy.Basic,
    region: Sequence[sympy.Basic],
    reals: list[sympy.Symbol],
    wholes: list[sympy.Symbol],
    known: Sequence[sympy.Basic],
    zeros: Sequence[sympy.Expr] = (),
) -> dict[sympy.Symbol, sympy.Symbol]:
    """Stand-ins that carry what is known of each symbol as assumptions, for sympy to use."""
    facts, everything = cell_of(known), cell_of([*known, *region])
    whole = {
        *wholes,
        *(c.lhs for c in known if isinstance(c, sympy.Eq) and c.rhs == sympy.floor(c.lhs)),
    }
    names = {}
    for symbol in sympy.ordered(symbols_of(problem) | {*reals, *wholes}):
        source = everything if symbol in reals or symbol in wholes else facts
        wanted = {"integer" if symbol in whole else "real": True}
        pinned = any(substituted(zero, {symbol: 0}) == 0 for zero in zeros)
        if symbol in reals and not pinned and source.implies(inequality(symbol, False)):
            wanted["positive"] = True  # one point does not change an integral, but for a delta
        elif symbol not in wholes and source.implies(inequality(symbol, True)):
            wanted["positive"] = True
        elif source.implies(inequality(symbol, False)):
            wanted["nonnegative"] = True
        if symbol.is_Symbol and not all(getattr(symbol, f"is_{name}") for name in wanted):
            names[symbol] = Dummy(symbol.name, **{**symbol.assumptions0, **wanted})
    return names
