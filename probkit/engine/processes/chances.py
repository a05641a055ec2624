"""The probabilities of a chain's moves, and the values of their symbols at which a move is lost.

First-step equations are solved for general values. At p = 0 a state may have no way out, and the
general solution is then wrong or 0/0, so the problem is worked again there.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from probkit.budget import spend
from probkit.distributions.finite import Finite
from probkit.engine.chains import Equations, Moves
from probkit.engine.measure import impossible
from probkit.errors import UndefinedError, UnsupportedError
from probkit.numbers.arithmetic import expression, settled
from probkit.numbers.comparison import equivalent, sign
from probkit.numbers.conversion import Number, exact
from probkit.numbers.lazy import has_symbols, sympy

if TYPE_CHECKING:
    from probkit.symbolic.signs import Signs

Point = dict[Any, Any]

_MAX_CASES = 30  # beyond this many, the answer states its condition
_FEW_DIVISORS = 6  # with more, it is quicker to work every case than to prove them all non-zero


class Chances:
    """One working of a problem, with some symbols given the values in `point`."""

    def __init__(self, point: Point | None = None) -> None:
        self.point = point or {}
        self.equations: list[Equations] = []
        self.formulas: dict[sympy.Expr, None] = {}
        """The probabilities that still hold symbols."""
        self.divisors: list[Number] = []
        """The answer holds wherever none of these is 0."""
        self.poles: list[sympy.Expr] = []
        """Divisors that can be 0 though no move is lost."""
        self.totals: dict[sympy.Basic, None] = {}
        """That each table's masses sum to 1, where they do not by themselves."""
        self.is_rational = True

    def of(self, model: Finite[Any, Any]) -> dict[Any, Number]:
        """The probability of each outcome that can occur."""
        if model.is_rational:
            return dict(model.items())
        self.is_rational = False
        spend(300 * len(model.weights().table), "listing the states", "use fewer states")
        masses = {x: exact(settled(mass.xreplace(self.point))) for x, mass in model.items()}
        sums = (c.xreplace(self.point) for c in model.conditions() if isinstance(c, sympy.Eq))
        self.totals.update(dict.fromkeys(sums))
        self.formulas.update(dict.fromkeys(filter(has_symbols, masses.values())))
        return {x: mass for x, mass in masses.items() if has_symbols(mass) or sign(mass)}

    def solved(self, meaning: str, rows: Moves, constants: dict[Any, Number]) -> Equations:
        self.equations.append(equations := Equations(meaning, rows, constants))
        if self.formulas:
            self.divisors += equations.divisors()
        return equations

    def doubts(self) -> list[sympy.Expr]:
        """The factors of the divisors that may be 0."""
        return (
            _doubts([*self.divisors, *self.poles], signs_of(self.formulas)) if self.formulas else []
        )

    def stated(self, formula: sympy.Expr) -> sympy.Expr:
        """The formula with its condition, unless it shows that by what it divides by."""
        shown = _doubts([sympy.denom(formula)], signs_of(self.formulas))
        hidden = [sympy.Ne(doubt, 0) for doubt in self.doubts() if not {doubt, -doubt} & {*shown}]
        pieces = formula.args if formula.is_Piecewise else [(formula, True)]
        return sympy.Piecewise(*[(x, sympy.And(c, *hidden)) for x, c in pieces], (sympy.nan, True))

    def special_cases(self) -> list[Point] | None:
        """The allowed points at which some moves are lost, each after those that contain it.

        None if they are too many, or cannot be solved for.
        """
        if any(formula.has(sympy.Piecewise) for formula in self.formulas):
            raise UnsupportedError("a chance that is in pieces may be 0: give its symbols values")
        points: dict[frozenset[Any], Point] = {frozenset(): {}}
        pending: list[Point] = [{}]
        found = []
        for point in pending:
            chances = [settled(p.xreplace(point)) for p in self.formulas]
            signs = signs_of(chances)
            possible = [signs.possible(p) for p in chances]
            if {-1} in possible or sympy.false in [c.xreplace(point) for c in self.totals]:
                continue
            if point and all(p == 0 or 1 in own for p, own in zip(chances, possible, strict=True)):
                found.append(point)
            for factor in _doubts([*chances, *[x.xreplace(point) for x in self.poles]], signs):
                symbols = sympy.ordered(factor.free_symbols)
                x = next((x for x in symbols if factor.diff(x).is_Rational), None)
                if x is None or len(points) > _MAX_CASES:
                    return None
                root = {x: sympy.expand_mul(x - factor / factor.diff(x))}
                new = {
                    y: sympy.expand_mul(value.xreplace(root)) for y, value in point.items()
                } | root
                if points.setdefault(frozenset(new.items()), new) is new:
                    pending.append(new)
        return found


def signs_of(chances: Iterable[sympy.Expr]) -> Signs:
    from probkit.symbolic.cells import cell_of
    from probkit.symbolic.signs import Signs

    return Signs(cell_of([c for p in filter(has_symbols, chances) for c in (p >= 0, p <= 1)]))


def _doubts(amounts: Iterable[Any], signs: Signs) -> list[sympy.Expr]:
    """The factors of the amounts that are not proved to be other than 0."""
    from probkit.numbers.algebra import size
    from probkit.symbolic.singularities import divisors

    tops = (
        sympy.numer(settled(amount)) for amount in dict.fromkeys(amounts) if has_symbols(amount)
    )
    factors = dict.fromkeys(f for top in tops for f in divisors(sympy.Pow(top, -1, False)))
    # The search for a sign tries the ends of each symbol's range, and does not pay for itself.
    work = sum(size(factor) * 3 ** len(factor.free_symbols) for factor in factors)
    spend(200 * work, "finding where a move is lost", "use fewer symbols")
    return [factor for factor in factors if 0 in signs.possible(factor)]


def everywhere(work: Callable[[Chances], Number], chances: Chances) -> Number:
    """The result of the work, right at every value that its symbols are allowed."""
    value = work(chances)
    if chances.is_rational:
        return settled(value)
    formula = settled(expression(value))
    suspects = len(chances.divisors) + len(chances.poles)
    if not chances.formulas or (suspects <= _FEW_DIVISORS and not chances.doubts()):
        return formula
    if (points := chances.special_cases()) is None:
        return chances.stated(formula)
    pieces: list[tuple[sympy.Expr, sympy.Basic]] = [(formula, sympy.true)]
    for point in points:
        try:
            special = settled(expression(work(Chances(point))).xreplace(point))
        except UndefinedError as error:
            if error.args == impossible().args:
                continue  # like any conditional formula, it presumes that its condition can hold
            special = sympy.nan
        there = next(value for value, where in pieces if _holds(where, point)).xreplace(point)
        if not _agree(there, special):
            pieces.insert(0, (special, sympy.And(*map(sympy.Eq, point, point.values()))))
    return sympy.Piecewise(*pieces)


def _holds(condition: sympy.Basic, point: Point) -> bool:
    equations = condition.atoms(sympy.Eq)
    return all(sympy.expand_mul((e.lhs - e.rhs).xreplace(point)) == 0 for e in equations)


def _agree(there: sympy.Expr, special: sympy.Expr) -> bool:
    """A pole says already that a time is infinite, or that there is no value."""
    if special is sympy.nan:
        return bool(there.has(sympy.nan, sympy.zoo))
    if there.has(sympy.nan, sympy.zoo):
        return bool(there.has(sympy.zoo) and special == sympy.oo)
    with suppress(UnsupportedError):
        return equivalent(there, special)
    return False
