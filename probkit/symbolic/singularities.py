"""Where a formula breaks down, and the values of a symbol at which that happens."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress

import sympy

from probkit.errors import UndefinedError, UnsupportedError
from probkit.numbers.algebra import expanded, factored
from probkit.numbers.certified import Certified
from probkit.numbers.large import substituted
from probkit.symbolic.cells import Cell, Claim, cell_of, symbols_of
from probkit.symbolic.inequalities import solved
from probkit.symbolic.signs import Signs
from probkit.symbolic.terms import ZERO, polynomial_in

Point = dict[sympy.Symbol, sympy.Expr]

_MAX_POLES = 20
_SMOOTH = (
    sympy.sin,
    sympy.cos,
    sympy.erf,
    sympy.tanh,
    sympy.exp,
    sympy.log,
    sympy.atan,
    sympy.cosh,
    sympy.sinh,
    sympy.erfc,
    sympy.asin,
    sympy.acos,
)


def is_finite(value: sympy.Basic) -> bool:
    """Is it free of nan and infinities, apart from the limits of a certified sum or integral?"""
    if value.is_Atom or isinstance(value, Certified):
        return value not in (sympy.nan, sympy.zoo, sympy.oo, -sympy.oo)
    return not isinstance(value, sympy.AccumBounds) and all(map(is_finite, value.args))


def is_smooth(amount: sympy.Expr, x: sympy.Symbol, cell: Cell) -> bool:
    """Has it no jump, corner or pole inside the cell?"""
    inside = Signs(Cell(row._replace(strict=True) if row.involves(x) else row for row in cell))
    functions = [f for f in amount.atoms(sympy.Function) if f.has(x)]
    powers = (p for p in amount.atoms(sympy.Pow) if not (p.exp.is_Integer and p.exp > 0))
    bases = [p.base for p in powers] + [f.args[0] for f in functions if isinstance(f, sympy.log)]
    bases += [
        1 + s * f.args[0]
        for f in functions
        if isinstance(f, sympy.asin | sympy.acos)
        for s in (1, -1)
    ]
    return all(isinstance(f, _SMOOTH) for f in functions) and all(
        0 not in inside.possible(base) for base in bases if base.has(x)
    )


def divisors(value: sympy.Basic) -> list[sympy.Expr]:
    """The irreducible amounts in symbols that the value divides by or takes a logarithm of."""
    amounts = {p.base for p in value.atoms(sympy.Pow) if not p.exp.is_nonnegative}
    amounts.update(logarithm.args[0] for logarithm in value.atoms(sympy.log))
    amounts.update(p.exp + 1 for p in value.atoms(sympy.Pow) if p.base == 0 and p.exp.is_integer)
    doubtful = (a for a in amounts if symbols_of(a) and not a.is_nonzero)
    bases = {f.as_base_exp()[0] for a in doubtful for f in sympy.Mul.make_args(factored(a))}
    never = sympy.gamma | sympy.factorial | sympy.exp
    return list(sympy.ordered(b for b in bases if symbols_of(b) and not isinstance(b, never)))


def poles(value: sympy.Basic) -> set[sympy.Expr]:
    """The `divisors`, with both signs, at whose zeros the value is sure to fail, in any piece."""
    if not value.free_symbols:
        return set()
    if isinstance(value, sympy.Piecewise):
        found = [poles(piece) for piece, _ in value.args if piece is not sympy.nan]
        return set.intersection(*found or [set()])
    found = list(map(poles, value.args))
    if isinstance(value, sympy.log) or (value.is_Pow and value.exp.is_negative):
        own = (f.as_base_exp() for f in sympy.Mul.make_args(factored(value.args[0])))
        found.append({side * base for base, n in own if n.is_positive for side in (1, -1)})
    return set().union(*found)


def roots(amount: sympy.Expr, x: sympy.Symbol) -> Iterator[tuple[list[Claim], sympy.Expr | None]]:
    """The cases of amount == 0: what else must hold, and the value of x, or None for any value."""
    for case in solved(amount, "==", x):
        equation = next((a for a, relation in case if relation == "==" and a.has(x)), None)
        if equation is None:
            yield case, None
        else:
            root = sympy.expand_mul(x - equation / equation.diff(x))
            yield [claim for claim in case if claim != (equation, "==")], root


def without_zero_powers(value: sympy.Expr) -> sympy.Expr:
    """0**k in pieces, as when a probability of 0 is put into p**k."""

    def pieces(power: sympy.Pow) -> sympy.Expr:
        return sympy.Piecewise((0, power.exp > 0), (1, power.exp >= 0), (sympy.nan, True))

    zeros = [power for power in value.atoms(sympy.Pow) if power.base == 0]
    try:
        return value.xreplace({power: pieces(power) for power in zeros})
    except TypeError:  # a condition would compare nan
        raise UnsupportedError("a power of 0 is compared: declare its exponent positive") from None


def with_special_values(
    formula: sympy.Expr,
    signs: Signs,
    at: Callable[[Point], sympy.Expr],
    suspects: Iterable[sympy.Expr] = (),
    within: Collection[sympy.Symbol] | None = None,
) -> sympy.Expr:
    """The formula, with a piece for each allowed value of a symbol at which it fails.

    (exp(t) - 1)/t fails at 0. It may also fail where one of the `suspects` is 0, which its working
    divided by. `at` works the problem out again at such a point, or raises if it has no answer.
    If `within` names some symbols, the values of the others are not looked at.
    """
    pieces: dict[sympy.Basic, sympy.Expr] = {}
    suspects = list(suspects)
    stated = formula.xreplace({sympy.nan: ZERO})  # a nan piece is a stated condition
    for amount in dict.fromkeys([*suspects, *divisors(formula), *_first_poles(formula)]):
        if within is not None and not symbols_of(amount) <= set(within):
            continue
        if amount.has(sympy.I) or 0 not in signs.possible(amount):
            continue
        for point, where in _zeros(amount, signs):
            there = substituted(stated, point)
            if (amount in suspects or not _has_value(there, signs)) and where not in pieces:
                with suppress(UndefinedError):
                    if (special := at(point)) != there:
                        pieces[where] = special
    if not pieces:
        return formula
    rest = formula.args if isinstance(formula, sympy.Piecewise) else [(formula, True)]
    return sympy.Piecewise(*[(value, where) for where, value in pieces.items()], *rest)


def _first_poles(value: sympy.Expr) -> list[sympy.Expr]:
    """Amounts that are 0 at the first few poles of each Γ(z) and 0^z, for a whole z."""
    zs = [power.exp + 1 for power in value.atoms(sympy.Pow) if power.base == 0]
    zs += [gamma.args[0] for gamma in value.atoms(sympy.gamma)]
    zs = [z for z in sympy.ordered(zs) if z.is_integer and symbols_of(z)]
    return [z + j for z in zs for j in range(min(2 - min(z.as_coeff_Add()[0], 0), _MAX_POLES))]


def _has_value(value: sympy.Expr, signs: Signs) -> bool:
    """0**k has one unless k can be negative where its piece is used."""
    for piece, where in value.args if isinstance(value, sympy.Piecewise) else [(value, sympy.true)]:
        powers = [power.exp for power in piece.atoms(sympy.Pow) if power.base == 0]
        if not is_finite(piece) or any(-1 in signs.assuming([where]).possible(k) for k in powers):
            return False
        signs = signs.assuming([~where])
    return True


def with_vanishing_logarithms(formula: sympy.Expr, known: Sequence[sympy.Basic]) -> sympy.Expr:
    """The formula, with 0 log 0 = 0 wherever the known conditions allow that to happen."""
    infinite = sympy.Dummy()

    def at(point: Point) -> sympy.Expr:
        zeros = (g for g in formula.atoms(sympy.log) if expanded(g.args[0].xreplace(point)) == 0)
        try:
            value = formula.xreplace(dict.fromkeys(zeros, infinite)).xreplace(point)
            there = [c.xreplace(point) for c in known]
        except TypeError:  # a condition compares what has no value
            value = sympy.nan
        if value.has(infinite) or not is_finite(value):
            raise UndefinedError("it is infinite there")
        return with_vanishing_logarithms(value, there)

    return with_special_values(formula, Signs(cell_of(known)), at)


def _zeros(amount: sympy.Expr, signs: Signs) -> list[tuple[Point, sympy.Basic]]:
    """The allowed points at which the amount is 0, each with the condition for being there."""
    terms = [term.as_coeff_Mul() for term in sympy.Add.make_args(amount)]
    if all(c > 0 and t.is_Pow and t.base.is_Symbol and t.exp.is_even for c, t in terms):
        origin = {t.base: ZERO for _, t in terms}
        return [(origin, sympy.And(*[sympy.Eq(x, 0) for x in origin]))]
    for x in sympy.ordered(symbols_of(amount)):
        with suppress(UnsupportedError):
            cases = list(roots(amount, x))
            if all(root is not None and all(a.has(x) for a, _ in rest) for rest, root in cases):
                found = (
                    (signs.cell.where([*rest, (x - root, "==")]), root) for rest, root in cases
                )
                allowed = (root for cell, root in found if cell is not None and not cell.is_empty())
                equations = (({x: root}, sympy.Eq(x, root)) for root in allowed)
                return [(point, where) for point, where in equations if where is not sympy.false]
    # x y = 1 has the one root x = 1/y, as it is never met where y = 0.
    for x in sympy.ordered(symbols_of(amount)):
        if (line := polynomial_in(amount, x, 1)) and line[0].is_nonzero:
            return [({x: -line[0] / line[1]}, sympy.Eq(amount, 0))]
    return []


def where_finite(value: sympy.Expr, parts: Iterable[sympy.Basic]) -> sympy.Expr:
    """The value, but nan wherever a piece of one of the parts that it was made from is not finite.

    Algebra would hide that: two equal means cancel, even where neither exists.
    """
    failing = sympy.Or(*[where for part in parts for where in failures(part)])
    if failing in (sympy.false, sympy.Or(*failures(value))):
        return value
    return sympy.Piecewise((sympy.nan, failing), (value, True))


def with_poles(value: sympy.Expr, parts: Iterable[sympy.Basic]) -> sympy.Expr:
    """The value, but nan at each pole of its parts that has cancelled."""
    shown = poles(value)
    lost = (x for part in parts for x in (poles(part) - shown).intersection(divisors(part)))
    return sympy.Piecewise((sympy.nan, sympy.Or(*[sympy.Eq(x, 0) for x in lost])), (value, True))


def failures(value: sympy.Basic) -> list[sympy.Basic]:
    """The conditions under which it is, or has a piece that is, nan or infinite."""
    found = [sympy.true] * (value is sympy.nan)
    for function in value.atoms(sympy.Piecewise):
        found += where_used(function, lambda piece: piece.is_Atom and not is_finite(piece))
    return found


def where_used(function: sympy.Piecewise, test: Callable[[sympy.Expr], bool]) -> list[sympy.Basic]:
    """For each piece that passes the test, the whole condition under which it is the value."""
    conditions = [where for _, where in function.args]
    return [
        sympy.And(where, *[~earlier for earlier in conditions[:place]])
        for place, (piece, where) in enumerate(function.args)
        if test(piece)
    ]


def where_zero(value: sympy.Expr, symbols: Collection[sympy.Symbol]) -> sympy.Basic:
    """Where a piece of the value is 0, or has a factor in one of these symbols that is."""
    found, reached = [], sympy.true
    for piece, where in value.args if value.is_Piecewise else [(value, sympy.true)]:
        signs = Signs(cell_of([reached & where]))
        factors = divisors(sympy.Pow(sympy.numer(piece), -1, False)) if piece.has(*symbols) else []
        own = (f for f in factors if f.has(*symbols) and not isinstance(f, sympy.binomial))
        zeros = (sympy.Eq(factor, 0) for factor in own if 0 in signs.possible(factor))
        found.append(reached & where & sympy.Or(piece == 0, *zeros))
        reached &= ~where
    return sympy.Or(*found)


def stated_divisors(
    formula: sympy.Expr, variables: Collection[sympy.Symbol], known: Sequence[sympy.Basic]
) -> list[sympy.Basic]:
    """That the formula does not divide by 0, for the amounts that hold only its other symbols."""
    signs = Signs(cell_of(known))
    free = (amount for amount in divisors(formula) if symbols_of(amount).isdisjoint(variables))
    return [sympy.Ne(amount, 0) for amount in free if 0 in signs.possible(amount)]
