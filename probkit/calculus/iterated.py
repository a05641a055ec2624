"""The integral or sum of an expression over a region of any number of variables."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

import sympy

from probkit.calculus.cases import Splitter
from probkit.calculus.cells import Cell, inequality, symbols_of
from probkit.calculus.elimination import Eliminator, Parts, gathered
from probkit.calculus.pieces import assembled
from probkit.calculus.solving import solved
from probkit.errors import UndefinedError, UnsupportedError
from probkit.work import Budget

# What one inequality of one cell costs, in the steps by which tables are measured.
_STEPS_PER_UNIT = 300
_MAX_VARIABLES_TO_REORDER = 3


def integrate(
    integrand: sympy.Expr,
    region: Sequence[sympy.Basic],
    *,
    reals: Iterable[sympy.Symbol] = (),
    wholes: Iterable[sympy.Symbol] = (),
    zeros: Sequence[sympy.Expr] = (),
    known: Sequence[sympy.Basic] = (),
    needs: list[sympy.Basic] | None = None,
    budget: Budget | None = None,
) -> sympy.Expr:
    """Integrate over the real variables and sum over the whole ones, where all of `region` holds.

    Each of `zeros` multiplies the integrand by a Dirac delta, which gives a density. Other symbols
    are parameters that meet the `known` conditions; the result may be piecewise in them. If
    `needs` is a list, conditions on which convergence depends are assumed and added to it.

    >>> x, y = sympy.symbols("x y")
    >>> integrate(x * y, [x > 0, y > 0, x + y < 1], reals=[x, y])
    1/24
    """
    reals, wholes, budget = list(reals), list(wholes), budget or Budget()
    integrand, region, zeros = _without_rounding(integrand, region, zeros, reals, wholes)
    whole_problem = sympy.Tuple(integrand, *region, *zeros, *known)
    names = _renaming(whole_problem, region, reals, wholes, known)
    back = {new: old for old, new in names.items()}

    def renamed(values: Iterable[sympy.Basic]) -> list[sympy.Basic]:
        return [sympy.sympify(value, strict=True).xreplace(names) for value in values]

    variables = renamed(reals + wholes)
    splitter = Splitter(frozenset(renamed(reals)), spender(budget))
    eliminator = Eliminator(splitter, None if needs is None else [])
    facts = cell_of([c for c in renamed(known) if not isinstance(c, sympy.Eq)])
    # sympy drops x >= 0 for a symbol that it knows to be so, and that is a bound.
    start = facts.including(inequality(x, False) for x in variables if x.is_nonnegative)
    parts: list[tuple[Cell, sympy.Expr]] = []
    for whole in splitter.all_of(renamed(region), start or facts):
        for cell, (value, *amounts) in splitter.forms(
            sympy.Tuple(*renamed([integrand, *zeros])), whole
        ):
            if value != 0:
                parts += _with_zeros(eliminator, variables, cell, value, amounts)
    simple = gathered(
        part for cell, value in parts for part in _simplified(eliminator, cell, value)
    )
    result = assembled(simple, facts, splitter).xreplace(back)
    if needs is not None:
        needs += [need.xreplace(back) > 0 for need in dict.fromkeys(eliminator.needs or ())]
    if result.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.I):
        raise UndefinedError(
            "the value is infinite or not real somewhere with positive probability: "
            "look for a division by 0, or a root or logarithm of a negative number"
        )
    return result


def _without_rounding(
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
            problem = problem.xreplace({part: form})
            steps = [*[step.xreplace({part: form}) for step in steps], inner >= k, inner < k + 1]
    return problem[0], [*problem[1], *steps], list(problem[2])


def spender(budget: Budget) -> Callable[[int], None]:
    hint = "use fewer variables or conditions, or ask for a mean, which adds term by term"
    return lambda units: budget.spend(units * _STEPS_PER_UNIT, "splitting the region", hint)


def cell_of(conditions: Iterable[sympy.Basic]) -> Cell:
    """What the plain inequalities among the conditions say."""
    flat = (part for condition in conditions for part in sympy.And.make_args(condition))
    plain = (c for c in flat if c.is_Relational and c.rel_op in ("<", "<=", ">", ">="))
    return Cell().including(inequality(c.gts - c.lts, "=" not in c.rel_op) for c in plain) or Cell()


def _renaming(
    problem: sympy.Basic,
    region: Sequence[sympy.Basic],
    reals: list[sympy.Symbol],
    wholes: list[sympy.Symbol],
    known: Sequence[sympy.Basic],
) -> dict[sympy.Symbol, sympy.Symbol]:
    """Stand-ins that carry what is known of each symbol as assumptions, for sympy to use."""
    facts, everything = cell_of(known), cell_of([*known, *region])
    whole = {
        *wholes,
        *(c.lhs for c in known if isinstance(c, sympy.Eq) and c.rhs == sympy.floor(c.lhs)),
    }
    for equation in sympy.Tuple(*region).atoms(sympy.Eq):  # in P(N == k), k is whole
        symbols = symbols_of(equation)
        sides = [side for side in equation.args if side.is_Symbol and side.is_integer is None]
        if symbols.isdisjoint(reals) and not symbols.isdisjoint(wholes):
            stand_ins = {side: sympy.Dummy(integer=True) for side in {*sides, *wholes}}
            whole.update(sides * bool((equation.lhs - equation.rhs).xreplace(stand_ins).is_integer))
    names = {}
    for symbol in sympy.ordered(symbols_of(problem) | {*reals, *wholes}):
        source = everything if symbol in reals or symbol in wholes else facts
        wanted = {"integer" if symbol in whole else "real": True}
        if symbol in reals and source.implies(inequality(symbol, False)):
            wanted["positive"] = True  # one point does not change an integral
        elif symbol not in wholes and source.implies(inequality(symbol, True)):
            wanted["positive"] = True
        elif source.implies(inequality(symbol, False)):
            wanted["nonnegative"] = True
        if symbol.is_Symbol and not all(getattr(symbol, f"is_{name}") for name in wanted):
            names[symbol] = sympy.Dummy(symbol.name, **{**symbol.assumptions0, **wanted})
    return names


def _with_zeros(
    eliminator: Eliminator,
    variables: list[sympy.Symbol],
    cell: Cell,
    value: sympy.Expr,
    amounts: list[sympy.Expr],
) -> Parts:
    """δ(g(x)) puts x at each root of g, and divides by |g'(x)|."""
    if not amounts:
        yield from _without_all(eliminator, variables, {cell: value}).items()
        return
    amount, splitter = amounts[0], eliminator.splitter
    candidates = [x for x in variables if x in splitter.reals and x in symbols_of(amount)]
    if not candidates:  # no spread here, so no density
        return
    x = min(
        candidates, key=lambda x: (x in symbols_of(amount.diff(x)), len(symbols_of(amount.diff(x))))
    )
    others = [variable for variable in variables if variable != x]
    for case in solved(amount, "==", x):
        equation = next((a for a, relation in case if relation == "==" and a.has(x)), None)
        if equation is None:
            continue
        root = {x: sympy.expand_mul(x - equation / equation.diff(x))}
        bounded = cell.where(claim for claim in case if claim[0] != equation)
        for part in [] if bounded is None else eliminator.replaced(bounded, x, root[x]):
            density = (value / sympy.Abs(amount.diff(x))).xreplace(root)
            rest = sympy.Tuple(density, *amounts[1:]).xreplace(root)
            for piece, (inner, *later) in splitter.forms(rest, part):
                yield from _with_zeros(eliminator, others, piece, inner, later)


def _without_all(
    eliminator: Eliminator, variables: list[sympy.Symbol], cells: dict[Cell, sympy.Expr]
) -> dict[Cell, sympy.Expr]:
    """The variables go cheapest first. If one has no method, another goes before it."""
    while variables and cells:
        failures = []
        for x in sorted(variables, key=lambda x: _cost(eliminator, x, cells)):
            others = [variable for variable in variables if variable != x]
            try:
                fewer = gathered(p for c, v in cells.items() for p in eliminator.without(x, c, v))
                if len(others) < _MAX_VARIABLES_TO_REORDER:
                    return _without_all(eliminator, others, fewer)
            except UnsupportedError as failure:
                failures.append(failure)
            else:
                variables, cells = others, fewer
                break
        else:
            raise failures[0]
    return cells


def _cost(
    eliminator: Eliminator, x: sympy.Symbol, cells: dict[Cell, sympy.Expr]
) -> tuple[int, ...]:
    curved = parts = pinned = 0
    for cell in cells:
        rows = [row for row in cell if row.involves(x)]
        slopes = [row.slope(x) for row in rows]
        curved += slopes.count(None)
        parts += max(sum(s > 0 for s in slopes if s), 1) * max(sum(s < 0 for s in slopes if s), 1)
        pinned += any(row.negated()._replace(strict=False) in cell for row in rows)
    return -pinned, curved, x not in eliminator.splitter.reals, parts


def _simplified(eliminator: Eliminator, cell: Cell, value: sympy.Expr) -> Parts:
    """Conditions on the parameters, such as sqrt(t) < 1, made linear where they can be."""
    curved = (row for row in cell if len(row.direction) == 1)
    symbols = {s for row in curved for s in symbols_of(row.amount) if row.slope(s) is None}
    cells = [cell]
    if len(symbols) == 1:
        with suppress(UnsupportedError):
            cells = eliminator.linearised(cell, symbols.pop())
    return ((part, value) for part in cells)
