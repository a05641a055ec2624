"""Exact numbers that have no closed form, and are read through balls that provably hold them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, ClassVar

import sympy
from flint import arb, ctx

from probkit.budget import bounded, steps_left, within
from probkit.errors import LimitError, UndefinedError, UnsupportedError
from probkit.numbers.basic_functions import pay
from probkit.numbers.enclosure import enclose, precision
from probkit.numbers.messages import named
from probkit.numbers.notation import latex, show

_FIRST_BITS = 24


def as_float(ball: arb, bits: int) -> sympy.Float:
    mantissa, exponent = map(int, ball.mid().man_exp())
    return sympy.Float((int(mantissa < 0), abs(mantissa), exponent), precision=bits)


class Certified(sympy.Expr):  # type: ignore[misc]  # sympy has no types
    """A real number that gives a ball around itself by `_ball_`."""

    is_commutative = is_real = True

    def _eval_evalf(self, bits: int) -> sympy.Float | None:
        if self.free_symbols:
            return None
        for extra in (8, 64, 300, 1200):
            found = enclose(self, bits + extra)
            if found.is_finite() and found.rel_accuracy_bits() >= bits:
                return as_float(found, bits)
            if bits < _FIRST_BITS:  # sympy is only guessing at a sign
                return None
        raise UnsupportedError(f"cannot certify the digits of {named(self)}")

    def __complex__(self) -> complex:
        """sympy sorts a sum's terms by their digits to print it, unless this is a TypeError."""
        try:
            return complex(float(self.evalf()))
        except (LimitError, UnsupportedError) as error:
            raise TypeError(str(error)) from error

    def _sign(self) -> int:
        """0 if it is not quickly proved."""
        with suppress(UnsupportedError, LimitError):
            found = arb(0) if self.free_symbols else enclose(self, _FIRST_BITS)
            return (found > 0) - (found < 0)
        return 0

    def _eval_is_extended_positive(self) -> bool | None:
        return {1: True, -1: False}.get(self._sign())

    def _eval_is_extended_negative(self) -> bool | None:
        return {1: False, -1: True}.get(self._sign())


class Body(sympy.Atom):  # type: ignore[misc]  # sympy has no types
    """An integrand or a term, as an atom: no substitution or rewriting reaches its variable."""

    def __new__(cls, formula: sympy.Expr) -> Any:
        atom = super().__new__(cls)
        atom.formula = formula
        return atom

    def __getnewargs__(self) -> tuple[sympy.Expr]:
        return (self.formula,)

    def _hashable_content(self) -> tuple[sympy.Expr]:
        return (self.formula,)

    def _sympystr(self, printer: Any) -> str:
        return show(self.formula)


@dataclass
class _Best:
    bits: int = 0
    ball: arb = field(default_factory=arb.nan)


@lru_cache(maxsize=512)
def _best(number: Accumulation) -> _Best:
    return _Best()


class Accumulation(Certified):
    """A sum or an integral. Its arguments are its body and its two ends."""

    variable: ClassVar[sympy.Symbol]
    notation: ClassVar[type[sympy.Expr]]
    letters: ClassVar[str]

    @classmethod
    def proved(cls, formula: Any, variable: sympy.Symbol, low: Any, high: Any) -> sympy.Expr:
        """The number, once a first ball has shown that it exists."""
        formula, low, high = (sympy.sympify(part, strict=True) for part in (formula, low, high))
        if others := formula.free_symbols - {variable}:
            names = ", ".join(sorted(symbol.name for symbol in others))
            raise UnsupportedError(f"this has no closed form in {names}: use numbers")
        # With constants outside, a density divided by its own integral has the total 1 exactly.
        scale, rest = formula.as_independent(variable, as_Add=False)
        if scale == 0:
            return scale
        if not enclose(scale, _FIRST_BITS).is_finite():
            scale, rest = sympy.S.One, formula
        number = cls(Body(rest.xreplace({variable: cls.variable})), low, high)
        if isinstance(number, cls):
            number._require_value()
            if not number.free_symbols and enclose(number, _FIRST_BITS).is_zero():
                return sympy.S.Zero
        return scale * number

    def _require_value(self) -> None:
        if not enclose(self, _FIRST_BITS).is_finite():
            raise self._unproved()

    def _unproved(self) -> UnsupportedError:
        return UnsupportedError(
            f"{named(self, 160)} has no closed form here, and no bound was found to "
            "prove that it is real and converges absolutely"
        )

    def _divergent(self) -> UndefinedError:
        return UndefinedError(f"{named(self, 160)} diverges")

    @property
    def is_number(self) -> bool:
        return not self.free_symbols

    def _enclosures(self, bits: int) -> Iterator[arb]:
        """Balls around it, until one has about this many bits."""
        raise NotImplementedError

    @bounded
    def _ball_(self, values: Mapping[sympy.Symbol, arb] | None = None) -> arb:
        """The narrowest ball found with a share of the budget that grows with the precision."""
        best, bits = _best(self), -(-ctx.prec // 8) * 8

        def refine() -> None:
            pay(bits**2)  # for the nodes of a quadrature rule
            with precision(bits + self._guard_bits()):
                for found in self._enclosures(bits):
                    if found.is_finite() and not found.rad() >= best.ball.rad():
                        best.ball = found

        if best.bits < bits:
            share = 1_200_000 + 40_000 * bits
            if share < steps_left() and best.ball.is_finite():
                with suppress(LimitError):
                    within(share, refine)
            else:
                refine()
            best.bits = bits
        return best.ball

    def _guard_bits(self) -> int:
        """Large numbers cancel, as in the square of x - 1000000 multiplied out."""
        parts = (self.args[0].formula, *self.args[1:])
        sizes = ((abs(n.p) // n.q).bit_length() for e in parts for n in e.atoms(sympy.Rational))
        return 40 + min(2 * max(sizes, default=0), 300)

    def _written(self) -> sympy.Expr:
        body, low, high = self.args
        taken = {symbol.name for symbol in self.free_symbols}
        name = next(letter for letter in self.letters if letter not in taken)
        plain = sympy.Symbol(name, **self.variable.assumptions0)
        formula = (
            body.formula
            if plain == self.variable
            else body.formula.xreplace({self.variable: plain})
        )
        return sympy.Expr.__new__(self.notation, formula, sympy.Tuple(plain, low, high))

    def _sympystr(self, printer: Any) -> str:
        return show(self._written())

    def _pretty(self, printer: Any) -> Any:
        return printer._print(self._written())

    def _latex(self, printer: Any) -> str:
        text = latex(self._written())
        return text if printer._print_level == 1 else rf"\left({text}\right)"
