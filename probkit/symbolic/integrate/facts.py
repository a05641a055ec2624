"""The facts that a method needs. Each is proved, or else the region is split on it."""

from __future__ import annotations

from collections.abc import Callable

import sympy

from probkit.errors import UndefinedError
from probkit.numbers.algebra import factored
from probkit.numbers.comparison import is_zero
from probkit.symbolic.cases import KINKS
from probkit.symbolic.cells import Cell, symbols_of
from probkit.symbolic.signs import Signs
from probkit.symbolic.terms import is_thin


class DivergenceError(UndefinedError):
    """Passes from a method to the loop over cells, where the cell's value becomes nan."""


class UndecidedError(Exception):
    """A method needs the sign of an amount. It is run again wherever the amount has each sign."""

    def __init__(self, amount: sympy.Expr) -> None:
        self.amount = amount


def divergence(part: Callable[[int], sympy.Expr]) -> UndefinedError | None:
    """Why an integral has no value, from its positive part, `part(1)`, and its negative one."""
    infinite = []
    for side in (1, -1):
        try:
            part(side)
        except UndefinedError:
            infinite.append(side)
    if len(infinite) == 1:
        where = "+" if infinite == [1] else "-"
        return UndefinedError(f"the value is infinite: its sum or integral diverges to {where}oo")
    message = "the value is undefined: its sum or integral diverges both upward and downward"
    return UndefinedError(message) if infinite else None


class Facts(Signs):
    def __init__(
        self,
        cell: Cell,
        reals: frozenset[sympy.Symbol] = frozenset(),
        needs: list[sympy.Expr] | None = None,
        is_brief: bool = False,
    ) -> None:
        super().__init__(cell)
        self.reals = reals
        """Variables still to be integrated, at a few of whose values anything may hold."""
        self.needs = needs
        """If a list, an amount that must be positive and may not be is noted there, and assumed."""
        self.is_brief = is_brief
        """The result is bound for quadrature, so one special function beats many plain terms."""

    def sign(self, amount: sympy.Expr | int) -> int | None:
        """1 if the amount is never negative, -1 if never positive, 0 if it is 0; else None."""
        return self.of(sympy.S(amount))

    def strict_sign(self, amount: sympy.Expr) -> int | None:
        """As `sign`, for a method that fails at 0: there the region is split."""
        found = self.sign(amount)
        return 0 if found and self.is_zero(amount) else found

    def _strict(self, amount: sympy.Expr) -> frozenset[int]:
        signs = self.possible(amount)
        return (
            signs - {0} if len(signs) > 1 and 0 in signs and is_thin(amount, self.reals) else signs
        )

    def _open_factors(self, amount: sympy.Expr) -> list[sympy.Expr]:
        powers = (factor.as_base_exp() for factor in sympy.Mul.make_args(factored(amount)))
        return [base for base, exponent in powers if len(self._strict(base**exponent)) > 1]

    def is_positive(self, amount: sympy.Expr) -> bool:
        signs = self._strict(amount)
        if 1 not in signs or len(signs) == 1:
            return 1 in signs
        if not (doubtful := self._open_factors(amount)):
            return self._strict(factored(amount)) == {1}
        if self.needs is None:
            raise UndecidedError(doubtful[0])
        if -1 not in signs:  # for b**2, it is enough that b is
            self.needs += [(self.of(base) or 1) * base for base in doubtful]
            return True
        # The same sign, without the factors whose sign is known.
        parts = ((*f.as_base_exp(), f) for f in sympy.Mul.make_args(factored(amount)))
        self.needs.append(sympy.Mul(*[self.of(f) or (b if e.is_odd else f) for b, e, f in parts]))
        return True

    def is_nonzero(self, amount: sympy.Expr) -> bool:
        """Is that proved, with no need of cases?"""
        return 0 not in self._strict(amount)

    def is_zero(self, amount: sympy.Expr) -> bool:
        if amount.has(sympy.I):
            return all(map(self.is_zero, amount.as_real_imag()))
        signs = self._strict(amount)
        if 0 not in signs or len(signs) == 1:
            return 0 in signs
        doubtful = [base for base in self._open_factors(amount) if 0 in self._strict(base)]
        if doubtful and self.needs is None:
            raise UndecidedError(doubtful[0])
        return not doubtful and self.possible(factored(amount)) == {0}

    def cannot_divide(self, amount: sympy.Expr) -> bool:
        """Is an amount 0, by which a method would divide?

        Where it is 0 at only some values of its symbols, the formula shows that. But a wave may
        hide it, as sin(π n)/n is simply 0 for a whole n, so there the region is split.
        """
        signs = (power for power in amount.atoms(sympy.Pow) if power.base.is_negative)
        is_wave = amount.has(sympy.I) or any(symbols_of(power) for power in signs)
        parts = amount.atoms(sympy.Symbol, sympy.Function)
        if is_wave and any(part.is_integer or isinstance(part, KINKS) for part in parts):
            return self.is_zero(amount)
        return is_zero(amount)

    def converges_if(self, amount: sympy.Expr) -> None:
        if not self.is_positive(amount):
            raise DivergenceError
