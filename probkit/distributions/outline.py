"""What tells one family from another: its support, and how it changes from point to point."""

from __future__ import annotations

from contextlib import suppress
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, NamedTuple

import sympy

from probkit.distributions import families
from probkit.distributions.protocol import Distribution
from probkit.errors import InputError
from probkit.numbers.algebra import cancelled, factored, size
from probkit.numbers.gammas import cancelled_gammas, in_gammas
from probkit.numbers.normal_forms import tidy
from probkit.numbers.polynomials import pay
from probkit.symbolic.terms import polynomial_in


class Outline(NamedTuple):
    """A density or mass function, up to a constant factor."""

    x: Any
    """A symbol or, for a vector of probabilities, the symbols of all but its last component."""
    bounds: tuple[sympy.Expr, sympy.Expr]
    change: sympy.Expr
    """f'(x)/f(x) for a density, and a tuple of those for a vector.

    For masses, it is the ratio of the next to that x above the least.
    """

    @classmethod
    def of(cls, formula: sympy.Expr, x: Any, bounds: tuple[Any, Any] = (0, 1)) -> Outline:
        """From the formula that holds within the bounds. A whole x means masses.

        A tuple x is a vector of probabilities. Its last item is a symbol, or 1 less the others.
        """
        if isinstance(x, tuple):
            formula = formula.xreplace({x[-1]: 1 - sympy.Add(*x[:-1])})
            slopes = (_relative_slope(formula, share) for share in x[:-1])
            return cls(x[:-1], bounds, sympy.Tuple(*slopes))
        if not x.is_integer:
            return cls(x, bounds, _relative_slope(formula, x))
        formula = formula.as_independent(x, as_Add=False)[1]
        here, following = (factored(formula.xreplace({x: x + bounds[0] + j})) for j in (0, 1))
        (a, here), (b, following) = here.as_coeff_Mul(), following.as_coeff_Mul()  # may be long
        ratio = b / a * cancelled_gammas(in_gammas(following / here, generic=True))
        return cls(x, bounds, sympy.powsimp(ratio))

    def line(self, multiplier: sympy.Expr | int) -> list[sympy.Expr] | None:
        """[constant, slope] of the change times the multiplier, if that is a straight line."""
        line = polynomial_in(cancelled(self.change * multiplier), self.x, 1)
        return line and list(map(tidy, line))

    def quotient(self, root: sympy.Expr | int = 1) -> list[list[sympy.Expr]] | None:
        """[[a, b], [c, d]] if the change is (a + b x)/(c + d x + x²), which `root` divides."""
        top, bottom = sympy.fraction(cancelled(self.change * root))
        line, square = polynomial_in(top, self.x, 1), polynomial_in(bottom * root, self.x, 2)
        if line is None or square is None or square[2] == 0:
            return None
        return [[tidy(c / square[2]) for c in part[:2]] for part in (line, square)]

    def logarithm(self) -> Outline:
        """That of log(X), for a density on the positive numbers."""
        u = sympy.Dummy("u", real=True)
        change = cancelled(1 + self.x * self.change).xreplace({self.x: sympy.exp(u)})
        return Outline(u, (-sympy.oo, sympy.oo), change)

    def family(self) -> Distribution[Any, Any] | None:
        """The built-in distribution with this outline, if there is one."""
        is_vector = isinstance(self.x, tuple)
        kind = is_vector, not is_vector and bool(self.x.is_integer)
        for family in _families():
            if (hasattr(family, "dimension"), family.is_discrete) == kind:
                with suppress(InputError):  # parameters out of range
                    if (found := family.recognised(self)) is not None:
                        return found
        return None


def _relative_slope(formula: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
    pay(3000 * size(formula))
    powers = (f.as_base_exp() for f in sympy.Mul.make_args(sympy.factor_terms(formula)))
    return sympy.Add(*[(exponent * sympy.log(base)).diff(x) for base, exponent in powers])


@cache
def _families() -> list[type[Distribution[Any, Any]]]:
    """Those that can be recognised, from every file of `families`."""
    files = iter_modules(families.__path__, f"{families.__name__}.")
    return [
        family
        for module in (import_module(file.name) for file in files)
        for family in vars(module).values()
        if isinstance(family, type)
        and family.__module__ == module.__name__
        and "recognised" in vars(family)
    ]
