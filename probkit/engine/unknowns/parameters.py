"""Facts about the user's own symbols, such as "the median is 3", solved one symbol at a time.

A fact is solved only by undoing functions that are one to one, so no other solution is lost.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import sympy

from probkit.budget import spend
from probkit.engine.unknowns.cases import Fact
from probkit.engine.unknowns.equations import is_zero
from probkit.engine.unknowns.quantities import Quantity, quantities, sides_of
from probkit.errors import InputError, UndefinedError, UnsupportedError
from probkit.numbers.algebra import cancelled, expanded, factored, size
from probkit.numbers.comparison import allows, sign
from probkit.numbers.large import substituted
from probkit.numbers.notation import show
from probkit.symbolic.terms import linear_form

_LIKELY = tuple(map(sympy.Rational, ("1/2", "1/4", "3/4", "1/10", "1/1000", 1, 0, 2, -1, 1000)))


class Parameter(NamedTuple):
    """A symbol, with the one value at which a fact holds."""

    fact: Fact
    symbol: sympy.Symbol
    value: sympy.Expr

    def put_in(self, amount: sympy.Expr) -> sympy.Expr:
        spend(300 * size(amount) * size(self.value), "solving the facts", "use fewer symbols")
        values = {self.symbol: self.value}
        return substituted(amount, values) if self.value.is_Rational else amount.subs(values)

    def is_solution(self) -> bool:
        gap = self.put_in(self.fact.amount - self.fact.value)
        return not gap.has(sympy.nan, sympy.zoo) and is_zero(gap)


def with_parameters(
    amount: sympy.Expr, facts: Sequence[Fact]
) -> tuple[sympy.Expr, Sequence[Fact], list[Parameter]]:
    """The question and the other facts, with the symbols that were solved for put in."""
    found: list[Parameter] = []
    own = quantities(*sides_of(amount, facts))
    if any(n.free_symbols for q in own for tail in q.monomial.tails for n in tail.numbers):
        return amount, facts, found  # a value would not reach the inside of an event
    values: dict[sympy.Symbol, sympy.Expr] = {}
    while new := next(_solutions(amount, facts), None):
        found.append(new)
        values = {x: new.put_in(value) for x, value in values.items()} | {new.symbol: new.value}
        for x, value in values.items():
            if _breaks_assumptions(x, value):
                raise InputError(f"the facts need {x} = {show(value)}, which {x} cannot be")
        facts = [_given(new, fact) for fact in facts if fact != new.fact]
        amount = new.put_in(amount)
        if any(map(_has_no_value, sides_of(amount, facts))):
            raise UndefinedError(
                f"the facts need {new.symbol} = {show(new.value)}, where the question or another "
                "fact has no finite value"
            )
    return amount, facts, found


def trial_values(fact: Fact, x: sympy.Symbol) -> Iterator[sympy.Expr]:
    """Likely values of x, and those at which the fact's own value is a likely one."""
    yield from (value for value in _LIKELY if allows(x, value))
    for likely in _LIKELY if fact.value.free_symbols == {x} else ():
        if (value := isolated(fact.value, likely, x)) is not None and allows(x, value):
            yield value


def _given(parameter: Parameter, fact: Fact) -> Fact:
    left, right = map(parameter.put_in, fact)
    gap = left - right
    if not gap.free_symbols and not _has_no_value(gap) and not is_zero(gap):
        raise InputError(
            f"the facts need {parameter.symbol} = {show(parameter.value)}, but also {fact}"
        )
    return Fact(left, right)


def _has_no_value(amount: sympy.Expr) -> bool:
    pieces = amount.has(sympy.Piecewise)
    return not pieces and bool(amount.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo))


def _solutions(amount: sympy.Expr, facts: Sequence[Fact]) -> Iterator[Parameter]:
    """Facts in few symbols come first, and so do the symbols that the question holds."""
    plain = [fact for fact in facts if not sympy.Tuple(*fact).has(Quantity)]
    for fact in sorted(plain, key=lambda fact: len(sympy.Tuple(*fact).free_symbols)):
        symbols = sympy.ordered((fact.amount - fact.value).free_symbols)
        for x in sorted(symbols, key=lambda x: not amount.has(x)):
            for gap in _forms(fact):
                with suppress(UnsupportedError):
                    value = isolated(gap, sympy.S.Zero, x)
                    if value is not None and (found := Parameter(fact, x, value)).is_solution():
                        yield found


def _forms(fact: Fact) -> Iterator[sympy.Expr]:
    """Amounts that are 0 wherever the fact holds."""
    yield fact.amount - fact.value
    if not sympy.Tuple(*fact).has(sympy.Piecewise):
        yield factored(fact.amount) - factored(fact.value)
        factors = sympy.Mul.make_args(sympy.numer(factored(fact.amount - fact.value)))
        yield sympy.Mul(*[f for f in factors if not (sign(f) or isinstance(f, sympy.exp))])


def isolated(side: sympy.Expr, value: sympy.Expr, x: sympy.Symbol) -> sympy.Expr | None:
    """What x must be if side = value; None if that is not found, or x might be something else."""
    if side == x or not side.has(x):
        return value if side == x else None
    spend(300 * size(side), "solving the facts", "use fewer symbols")
    constant, moving = side.as_independent(x, as_Add=True)
    terms = [term.as_independent(x, as_Add=False) for term in sympy.Add.make_args(moving)]
    scale, (inner, *others) = sympy.Add(*[c for c, _ in terms]), {part for _, part in terms}
    if inner != side and not others and sign(scale):
        return isolated(inner, (value - constant) / scale, x)
    if undone := _undone(side, value, x):
        return isolated(*undone, x)
    if not side.is_rational_function(x):
        return None
    top = expanded(sympy.numer(cancelled(side - value)))  # a quotient of two lines has one root
    rest, slopes = linear_form(top, [x]) or (0, {})
    return -rest / slopes[x] if sign(slopes.get(x, 0)) else None


def _undone(
    side: sympy.Expr, value: sympy.Expr, x: sympy.Symbol
) -> tuple[sympy.Expr, sympy.Expr] | None:
    """The equation side = value without its outermost function, if that is one to one."""
    if isinstance(side, sympy.Piecewise):
        pieces = {piece for piece, _ in side.args if not _has_no_value(piece)}
        pieces = {piece for piece in pieces if piece.has(x) or not sign(piece - value)}
        return (pieces.pop(), value) if len(pieces) == 1 else None
    if isinstance(side, sympy.log):
        return side.args[0], sympy.exp(value)
    if isinstance(side, sympy.erfc):
        return sympy.erf(side.args[0]), 1 - value
    if isinstance(side, sympy.erf):
        return (side.args[0], sympy.erfinv(value)) if sign(1 - value**2) == 1 else None
    base, power = side.as_base_exp()
    if not base.has(x):
        rises = sign(base) == sign(value) == 1 and sign(base - 1)
        return (power, sympy.log(value) / sympy.log(base)) if rises else None
    if power == 1 or power.has(x) or not sign(power) or (turn := sign(value)) is None:
        return None
    if turn == 0:
        return (base, value) if sign(power) == 1 else None
    if power.is_odd or (turn == 1 and (sign(base) == 1 or (power.is_Rational and power.q > 1))):
        return base, turn * (turn * value) ** (1 / power)
    return None


def _breaks_assumptions(x: sympy.Symbol, value: sympy.Expr) -> bool:
    side = sign(value)
    ruled_out = {1: x.is_nonpositive, 0: x.is_nonzero, -1: x.is_nonnegative}
    if side is not None and ruled_out[side]:
        return True
    return bool(x.is_integer and value.is_number and not is_zero(value - sympy.floor(value)))
