"""The integral or sum of an expression over a region of any number of variables."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import Any, NamedTuple

import sympy

from probkit.budget import spend, steps_left, within
from probkit.errors import LimitError, UndefinedError, UnsupportedError
from probkit.numbers.algebra import size
from probkit.numbers.comparison import pay_for_signs
from probkit.numbers.large import substituted
from probkit.numbers.messages import named
from probkit.symbolic.cases import TOO_MANY_CASES, Splitter
from probkit.symbolic.cells import (
    Cell,
    Claim,
    cell_of,
    inequality,
    narrowed_to,
    symbols_of,
    without_floor,
)
from probkit.symbolic.integrate.assumptions import renaming, without_rounding
from probkit.symbolic.integrate.elimination import Definite, Eliminator, Parts
from probkit.symbolic.integrate.facts import DivergenceError, divergence
from probkit.symbolic.piecewise import assembled
from probkit.symbolic.signs import Signs
from probkit.symbolic.singularities import (
    Point,
    is_finite,
    roots,
    with_special_values,
    without_zero_powers,
)
from probkit.symbolic.terms import ZERO, sums_by_key

_MAX_VARIABLES_TO_REORDER = 3
_MAX_VARIABLES_TO_CERTIFY = 4

_FOLLOWS = "one of the values follows from the others: drop it"


def integrate(
    integrand: sympy.Expr,
    region: Sequence[sympy.Basic],
    *,
    reals: Iterable[sympy.Symbol] = (),
    wholes: Iterable[sympy.Symbol] = (),
    zeros: Sequence[sympy.Expr] = (),
    independent: bool = False,
    known: Sequence[sympy.Basic] = (),
    needs: list[sympy.Basic] | None = None,
    record: list[Definite] | None = None,
) -> sympy.Expr:
    """Integrate over the real variables and sum over the whole ones, where all of `region` holds.

    If no order gives a closed form in time, the last sum or integral is left as a certified number.

    Each of `zeros` multiplies the integrand by a Dirac delta, which gives a density. A part where
    one zero follows from the others has none: it counts as 0, or is refused if they must be
    `independent`. Other symbols are parameters that meet the `known` conditions; the result may be
    piecewise in them, and is nan for values at which it diverges. If `needs` is a list, conditions
    on which convergence depends are assumed and added to it. If `record` is one, it gets each
    definite integral or sum in closed form, innermost first.

    >>> x, y = sympy.symbols("x y")
    >>> integrate(x * y, [x > 0, y > 0, x + y < 1], reals=[x, y])
    1/24
    """
    integrand = without_zero_powers(sympy.S(integrand))
    problem = _Problem(integrand, [*region], [*reals], [*wholes], [*zeros], [*known], independent)
    suspects: list[sympy.Expr] = []
    steps = 2 * steps_left() // 3 if problem.is_certifiable else steps_left()
    try:
        result = within(steps, lambda: _evaluated(problem, needs, False, record, suspects))
    except (LimitError, UnsupportedError) as refusal:
        if isinstance(refusal, LimitError) and not problem.is_certifiable:
            raise
        try:
            result = _evaluated(problem, needs, certifies=True, suspects=suspects)
        except UnsupportedError:
            raise refusal from None
    if result is sympy.nan:
        raise _divergence(problem, needs)
    # A density, as a function of a private symbol, states where it fails in its conditions.
    # Those cannot leave out a value of a count, which has positive probability.
    symbols = symbols_of(sympy.Tuple(result, *suspects))
    private = [symbol for symbol in symbols if symbol.is_Dummy]
    counts = [symbol for symbol in private if symbol.is_integer] if zeros and private else None
    if needs is None and symbols and counts != []:
        result = with_special_values(result, Signs(cell_of(known)), problem.at, suspects, counts)
    return result


class _Problem(NamedTuple):
    integrand: sympy.Expr
    region: list[sympy.Basic]
    reals: list[sympy.Symbol]
    wholes: list[sympy.Symbol]
    zeros: list[sympy.Expr]
    known: list[sympy.Basic]
    independent: bool

    @property
    def is_certifiable(self) -> bool:
        """If so, steps are kept back for that, in case its closed form is too long."""
        variables = {*self.reals, *self.wholes}
        is_cdf = len(variables) == len(self.reals) == 1  # whose ends may hold symbols
        parts = sympy.Tuple(self.integrand, *self.zeros, *([] if is_cdf else self.region))
        return len(variables) <= _MAX_VARIABLES_TO_CERTIFY and symbols_of(parts) <= variables

    def at(self, point: Point) -> sympy.Expr:
        """The result where a parameter has one value."""
        region, known = ([sympy.S(c) for c in cs] for cs in (self.region, self.known))
        sides = [side for c in sympy.Tuple(*region, *known).atoms(sympy.Rel) for side in c.args]
        if not is_finite(substituted(sympy.Tuple(self.integrand, *sides), point)):
            raise UndefinedError("the problem itself has no meaning there")
        if sympy.false in (known := [c.xreplace(point) for c in known]):
            raise UndefinedError("that value is not allowed")
        return integrate(
            substituted(self.integrand, point),
            [c.xreplace(point) for c in region],
            reals=self.reals,
            wholes=self.wholes,
            zeros=[zero.xreplace(point) for zero in self.zeros],
            independent=self.independent,
            known=known,
        )


def _divergence(problem: _Problem, needs: list[sympy.Basic] | None) -> UndefinedError:
    def part(side: int) -> sympy.Expr:
        region = [*problem.region, sympy.Gt(side * problem.integrand, 0, evaluate=False)]
        if (
            found := _evaluated(problem._replace(region=region), None, certifies=True)
        ) is sympy.nan:
            raise DivergenceError
        return found

    if needs is not None:
        return DivergenceError()
    with suppress(UnsupportedError, TypeError):
        if error := divergence(part):
            return error
    return UndefinedError("the sum or integral diverges: it has no finite value")


def _evaluated(
    problem: _Problem,
    needs: list[sympy.Basic] | None,
    certifies: bool = False,
    record: list[Definite] | None = None,
    suspects: list[sympy.Expr] | None = None,
) -> sympy.Expr:
    """The result for parameters in general, with nan wherever it diverges."""
    reals, wholes, known = problem.reals, list(problem.wholes), problem.known
    integrand, region, zeros = without_rounding(
        problem.integrand, problem.region, problem.zeros, reals, wholes
    )
    whole_problem = sympy.Tuple(integrand, *region, *zeros, *known)
    nodes = size(whole_problem)
    spend(5000 + nodes * (100 + min(nodes // 20, 200)), "this integral", TOO_MANY_CASES)
    pay_for_signs(sympy.Tuple(*zeros))
    names = renaming(whole_problem, region, reals, wholes, known, zeros)
    back = {new: old for old, new in names.items()}

    def renamed(values: Iterable[sympy.Basic]) -> list[sympy.Basic]:
        return [_renamed(sympy.sympify(value, strict=True), names) for value in values]

    variables = renamed(reals + wholes)
    splitter = Splitter(frozenset(renamed(reals)))
    assumed: list[sympy.Expr] | None = None if needs is None else []
    steps: list[Definite] | None = None if record is None else []
    counts = frozenset(renamed(wholes))
    is_brief = certifies and problem.is_certifiable
    private = (x for x in symbols_of(sympy.Tuple(*zeros)) if x.is_Dummy and not problem.independent)
    point = frozenset(renamed(private))
    eliminator = Eliminator(splitter, assumed, point, counts, certifies, steps, is_brief)
    facts = cell_of([c for c in renamed(known) if not isinstance(c, sympy.Eq)])
    # Results are stated in linear conditions, which must be seen to follow: r² < 1 is -1 < r < 1.
    facts = narrowed_to(facts, [part for part, _ in _simplified(eliminator, facts, ZERO)])
    # sympy drops x >= 0 for a symbol that it knows to be so, and that is a bound.
    start = facts.including(inequality(x, False) for x in variables if x.is_nonnegative)
    parts: list[tuple[Cell, sympy.Expr]] = []
    early = splitter.keeping_flats() if zeros else splitter
    # With nothing to integrate, terms are split one by one, and their cases meet only once.
    terms = [integrand] if variables else sympy.Add.make_args(integrand)
    amounts = [sympy.Tuple(*renamed([term, *zeros])) for term in terms]
    for whole, amount in product(early.all_of(renamed(region), start or facts), amounts):
        for cell, (value, *rest) in _forms(early, amount, whole):
            if value != 0:
                parts += _with_zeros(eliminator, variables, cell, value, rest, problem.independent)
    simple = sums_by_key(
        part for cell, value in parts for part in _simplified(eliminator, cell, value)
    )
    result = assembled(simple, facts, splitter, suspects).xreplace(back)
    if suspects:
        suspects[:] = [amount.xreplace(back) for amount in suspects]
    if record is not None:
        record += [Definite(*sympy.Tuple(*step).xreplace(back)) for step in steps or ()]
    if needs is not None:
        needs += [need.xreplace(back) > 0 for need in dict.fromkeys(assumed or ())]
    bases = [p for p in integrand.atoms(sympy.Pow) if p.base.is_Rational and p.base < 0]
    alternates = bases and all(power.exp.is_integer for power in bases)
    is_unreal = result.has(sympy.I) and not sympy.Tuple(*amounts).has(sympy.I)
    if alternates and is_unreal:
        raise UnsupportedError("there is no exact method for a sum whose signs come in runs")
    if is_unreal or not is_finite(result.xreplace({sympy.nan: ZERO})):
        if zeros:
            raise UnsupportedError("the density of the value that is given is infinite")
        if result.free_symbols:
            raise UnsupportedError(
                "the formula fails at some values of its symbols: give them values"
            )
        raise UndefinedError(
            "the value is infinite or not real somewhere with positive probability: "
            "look for a division by 0, or a root or logarithm of a negative number"
        )
    return result


def _forms(splitter: Splitter, amounts: sympy.Tuple, whole: Cell) -> Iterator[tuple[Cell, Any]]:
    """A case may put a 0 into p**k, which then has cases of its own."""
    for cell, form in splitter.forms(amounts, whole):
        split = without_zero_powers(form) if form is not amounts else form
        yield from [(cell, form)] if split is form else splitter.forms(split, cell)


def _renamed(value: sympy.Basic, names: Point) -> sympy.Basic:
    """Cells decide a linear inequality, and sooner than sympy does."""
    if value.is_Relational and all(
        term.as_coeff_Mul()[1].is_Atom for side in value.args for term in sympy.Add.make_args(side)
    ):
        return value.func(*[side.xreplace(names) for side in value.args], evaluate=False)
    try:
        return value.xreplace(names)
    except TypeError:  # sympy compares what it now knows to be complex
        raise UnsupportedError(f"there is no exact method for {named(value)}") from None


def _with_zeros(
    eliminator: Eliminator,
    variables: list[sympy.Symbol],
    cell: Cell,
    value: sympy.Expr,
    amounts: list[sympy.Expr],
    independent: bool,
    is_first: bool = True,
) -> Parts:
    """δ(g(x)) puts x at each root of g, and divides by |g'(x)|."""
    reals = eliminator.splitter.reals
    if not amounts:
        if not cell.is_empty(reals):
            yield from _without_all(eliminator, variables, {cell: value}).items()
        return
    amount, splitter = amounts[0], eliminator.splitter.keeping_flats()
    may_follow = independent and not is_first
    if symbols_of(amount).isdisjoint(reals):  # no spread here, so no density
        may_hold = may_follow and splitter.narrowed(cell, [(amount, "==")])
        if amount == 0 or any(not part.is_empty(reals) for part in may_hold or ()):
            raise UnsupportedError(_FOLLOWS)
        return
    flats = eliminator._replace(splitter=splitter)
    unsolved = [x for x in variables if x in reals]
    for claims, x, found in list(_solutions(amount, unsolved, splitter, cell, may_follow)):
        others, bounded = [variable for variable in variables if variable != x], cell.where(claims)
        for part in [] if bounded is None else flats.replaced(bounded, x, found):
            density = value / sympy.Abs(amount.diff(x))
            there = substituted(sympy.Tuple(density, *amounts[1:]), {x: found})
            for piece, (inner, *later) in splitter.forms(there, part):
                yield from _with_zeros(eliminator, others, piece, inner, later, independent, False)


def _solutions(
    amount: sympy.Expr, reals: list[sympy.Symbol], splitter: Splitter, cell: Cell, may_follow: bool
) -> Iterator[tuple[list[Claim], sympy.Symbol, sympy.Expr]]:
    """The sheets on which the amount is 0: what holds on each, and one variable's value there."""
    slopes = {x: symbols_of(amount.diff(x)) for x in reals if x in symbols_of(amount)}
    x = min(slopes, key=lambda x: (x in slopes[x], len(slopes[x])))
    for claims, found in roots(amount, x):
        if found is not None:
            yield claims, x, found
        elif splitter.narrowed(cell, claims):  # which raises if this is where solving gave up
            # x drops out, as it does from x y at y = 0, and the delta falls to another variable.
            equations = (a for a, relation in claims if relation == "==")
            other = next((a for a in equations if not symbols_of(a).isdisjoint(reals)), None)
            if other is not None:
                rest = [claim for claim in claims if claim != (other, "==")]
                for more, y, root in _solutions(other, reals, splitter, cell, may_follow):
                    yield rest + more, y, root
            elif may_follow:
                raise UnsupportedError(_FOLLOWS)


def _without_all(
    eliminator: Eliminator, variables: list[sympy.Symbol], cells: dict[Cell, sympy.Expr]
) -> dict[Cell, sympy.Expr]:
    """The variables go cheapest first. If one has no method, another goes before it."""
    while variables and cells:
        failures, record = [], eliminator.record if eliminator.record is not None else []
        recorded = len(record)
        for x in sorted(variables, key=lambda x: _cost(eliminator, x, cells)):
            others = [variable for variable in variables if variable != x]
            try:
                fewer = sums_by_key(
                    p for c, v in cells.items() for p in eliminator.without(x, c, v)
                )
                if len(others) < _MAX_VARIABLES_TO_REORDER:
                    return _without_all(eliminator, others, fewer)
            except (LimitError, UnsupportedError) as failure:
                if isinstance(failure, LimitError) and not eliminator.is_brief:
                    raise
                failures.append(failure)
                del record[recorded:]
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
    cell = Cell().including(map(without_floor, cell)) or cell
    curved = (row for row in cell if len(symbols_of(row.amount)) == 1)
    symbols = {s for row in curved for s in symbols_of(row.amount) if row.slope(s) is None}
    cells = [cell]
    if len(symbols) == 1:
        with suppress(UnsupportedError):
            cells = eliminator.linearised(cell, symbols.pop())
    return ((part, value) for part in cells)
