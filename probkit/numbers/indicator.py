"""A Python predicate on whole numbers, as a sympy function that is 1 or 0."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy

from probkit.display import latex_text, printable
from probkit.numbers.watching import holds, watched


class Predicate(sympy.Atom):  # type: ignore[misc]  # sympy has no types
    """A Python function inside an expression. It pickles if the function does."""

    def __new__(cls, function: Callable[[int], object], name: str) -> Any:
        atom = super().__new__(cls)
        atom.function, atom.name = function, name
        return atom

    def __getnewargs__(self) -> tuple[Callable[[int], object], str]:
        return self.function, self.name

    def _hashable_content(self) -> tuple[str, int]:
        return self.name, id(self.function)

    def __call__(self, count: int) -> bool:
        return holds(watched(self.function)(count))

    def _sympystr(self, printer: Any) -> str:
        return printable(self.name)


class Indicator(sympy.Function):  # type: ignore[misc]  # sympy has no types
    """1 where a predicate holds of a whole number, and 0 where it does not."""

    is_integer = is_nonnegative = is_commutative = True

    @classmethod
    def eval(cls, predicate: Predicate, count: sympy.Expr) -> sympy.Expr | None:
        return sympy.Integer(int(predicate(int(count)))) if count.is_Integer else None

    def _eval_power(self, exponent: sympy.Expr) -> sympy.Expr | None:
        return self if exponent.is_positive else None

    def _eval_evalf(self, bits: int) -> None:
        return None

    def _sympystr(self, printer: Any) -> str:
        return "[{}({})]".format(*map(printer._print, self.args))

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        name, count = latex_text(self.args[0].name), printer._print(self.args[1])
        return rf"\left[{name}\left({count}\right)\right]" + (f"^{{{exp}}}" if exp else "")


def indicator(
    predicate: Callable[[int], object], count: sympy.Expr, name: str | None = None
) -> sympy.Expr:
    """1 if the predicate holds of the count, else 0. It is called with an `int`.

    >>> k = sympy.Symbol("k", integer=True)
    >>> prime = indicator(sympy.isprime, k)
    >>> prime, prime.subs(k, 7), prime.subs(k, 8)
    ([isprime(k)], 1, 0)
    """
    own = getattr(predicate, "__name__", "")
    return Indicator(Predicate(predicate, name or (own if own.isidentifier() else "holds")), count)
