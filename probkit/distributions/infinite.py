"""Distributions with infinitely many outcomes: a formula on a region, answering in sympy."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from probkit.budget import bounded
from probkit.display import latex_text, shortened
from probkit.distributions.protocol import Distribution, T_co
from probkit.errors import UndefinedError
from probkit.numbers.arithmetic import expression
from probkit.numbers.lazy import sympy
from probkit.numbers.notation import latex, literal


class Infinite(Distribution[T_co, "sympy.Expr"]):
    """Moments and entropy come from the formula, unless the family knows a closed form."""

    is_discrete: ClassVar[bool] = False

    def over(
        self, integrand: sympy.Expr, x: Any, conditions: Sequence[sympy.Basic] = (), **options: Any
    ) -> sympy.Expr:
        """The integral or sum over the support, where the conditions hold."""
        from probkit.symbolic.integrate.iterated import integrate

        variables = {"wholes" if self.is_discrete else "reals": symbols_of_point(x)}
        options = {"known": self.conditions(), **variables, **options}
        return integrate(integrand, [self.region(x), *conditions], **options)

    def _expect(self, statistic: Callable[[Any], sympy.Expr]) -> sympy.Expr:
        from probkit.symbolic.integrate.facts import divergence

        value = expression(statistic(x := self.point()))
        term = value * self.formula(x)
        try:
            return self.over(term, x)
        except UndefinedError as error:
            cause = divergence(lambda side: self.over(term, x, [side * value > 0]))
            raise cause or error from None

    def _or_nan(self, statistic: Callable[[Any], sympy.Expr]) -> sympy.Expr:
        """An expectation that is nan where it diverges, with symbols or without."""
        x = self.point()
        try:
            return self.over(expression(statistic(x)) * self.formula(x), x)
        except UndefinedError:
            return sympy.nan

    def _mgf(self, t: sympy.Expr) -> sympy.Expr:
        return self._or_nan(lambda x: sympy.exp(t * x)).xreplace({sympy.nan: sympy.oo})

    def _mean(self) -> Any:
        return self._raw_moment(1)

    def _variance(self) -> Any:
        from probkit.symbolic.singularities import where_finite

        if not self.is_numeric:
            return super()._variance()
        mean = self._mean()  # first, since without it there is no variance
        square = self._raw_moment(2)
        return where_finite(self._assembled(square - mean**2), [square, mean])

    def _assembled(self, value: sympy.Expr) -> sympy.Expr:
        """A sum of piecewise formulas as one, with its cases in order."""
        from probkit.symbolic.integrate.iterated import integrate

        if not value.has(sympy.Piecewise):
            return value
        return integrate(value, [], known=self.conditions())

    def _entropy(self) -> sympy.Expr:
        from probkit.distributions.information import expected_log

        return -expected_log(self, [(self, 1)])

    def _on_support(self, x: Any) -> sympy.Expr:
        inside = self.region(x)
        if inside is sympy.false:
            return sympy.S.Zero
        value = self.formula(x)
        if value.has(sympy.nan, sympy.zoo, sympy.AccumBounds):
            value = self._at_singular_point(x)
        return value if inside is sympy.true else sympy.Piecewise((value, inside), (0, True))

    def _at_singular_point(self, x: Any) -> sympy.Expr:
        if self.formula(x).has(sympy.nan, sympy.AccumBounds):
            raise UndefinedError(f"the density of {self!r} has no value at {literal(x)}")
        return sympy.oo

    def _repr_latex_(self) -> str | None:
        """The formula of a number's mass or density, under its name."""
        if isinstance(self.point(), tuple):
            return None
        name = next(
            n
            for n in ("k", "j") * self.is_discrete + ("x", "t", "u")
            if n not in map(str, self.free_symbols)
        )
        x = sympy.Symbol(name)
        where = "" if (inside := self.region(x)) is sympy.true else rf", \quad {latex(inside)}"
        formula = f"{'P' if self.is_discrete else 'f'}({name}) = {latex(self.formula(x))}{where}"
        return rf"$\displaystyle {latex_text(shortened(repr(self)))} \qquad {formula}$"

    @bounded
    def map(self, function: Callable[[Any], Any]) -> Distribution[Any, sympy.Expr]:
        """The distribution of `function(X)`. The function is passed a symbol."""
        from probkit.variables.random_variable import RandomVariable

        found: Distribution[Any, sympy.Expr] = RandomVariable(self).map(function).distribution()
        return found


def symbols_of_point(x: Any) -> list[sympy.Symbol]:
    """The symbols that vary. One component of a vector may follow from the others."""
    return [part for part in (x if isinstance(x, tuple) else [x]) if part.is_Dummy]
