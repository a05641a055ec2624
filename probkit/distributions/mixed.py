"""Distributions that have both a density and point masses."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from random import Random
from typing import Any

from probkit.display import listed
from probkit.distributions.density import Density, read_bound
from probkit.distributions.finite import exactly_ordered
from probkit.distributions.infinite import Infinite
from probkit.errors import UndefinedError, UnsupportedError
from probkit.numbers.answers import answering
from probkit.numbers.arithmetic import expression
from probkit.numbers.comparison import compare, sign
from probkit.numbers.conversion import Number, NumberLike, exact
from probkit.numbers.lazy import sympy
from probkit.numbers.notation import show


class Mixed(Infinite[float]):
    """A few points with masses of their own, and the rest of the probability spread by a density.

    It comes from `Distribution.from_cdf`, or from a variable such as `min_of(X, 2)`.
    """

    atoms: Mapping[sympy.Expr, sympy.Expr]
    """The mass of each point that has one."""
    density: Density
    """The distribution of X, given that it is none of those points."""

    def __init__(self, atoms: Mapping[sympy.Expr, sympy.Expr], density: Density) -> None:
        self._set(atoms=dict(atoms), density=density)
        self._set(_parameters={"atoms": tuple(atoms.items()), "density": density})

    @property
    def _share(self) -> sympy.Expr:
        return self._result(1 - sympy.Add(*self.atoms.values()))

    def components(self) -> Sequence[tuple[Any, sympy.Expr]]:
        return [*self.atoms.items(), (self.density, self._share)]

    @property
    def free_symbols(self) -> set[sympy.Symbol]:
        return super().free_symbols | self.density.free_symbols

    def conditions(self) -> list[sympy.Basic]:
        return self.density.conditions()

    @property
    def support(self) -> sympy.Set:
        """The points, and the interval outside which the density is 0."""
        return self.density.support | sympy.FiniteSet(*self.atoms)

    def formula(self, x: Any) -> sympy.Expr:
        raise self._lacks("one formula, as it has both a density and point masses")

    region = formula

    def _weighted(self, at_point: Callable[[sympy.Expr], Any], spread: Number) -> sympy.Expr:
        points = (mass * at_point(point) for point, mass in self.atoms.items())
        return sympy.Add(*points, self._share * spread)

    def _where(self, x: sympy.Expr, test: Callable[[Any, Any], sympy.Basic]) -> Callable[..., Any]:
        def indicator(point: sympy.Expr) -> sympy.Expr:
            side = sign(x - point)
            holds = test(x, point) if side is None else test(side, 0)
            return sympy.Piecewise((1, holds), (0, True))

        return indicator

    @answering
    def pmf(self, x: NumberLike) -> sympy.Expr:
        """P(X = x), which is 0 except at the points that have mass."""
        return self._weighted(self._where(expression(exact(x)), sympy.Eq), sympy.S.Zero)

    @answering
    def pdf(self, x: NumberLike) -> sympy.Expr:
        """The slope of the cdf between its jumps. It integrates to less than 1."""
        return self._result(self._share * self.density.pdf(x))

    def _at(self, x: Any) -> sympy.Expr:
        mass = self.pmf(x)
        if mass.has(sympy.Piecewise):
            raise UnsupportedError(f"whether {show(x)} has a mass or a density depends on symbols")
        return self.pdf(x) if mass == 0 else mass

    def _cdf(self, x: Any) -> Number:
        reached = self._where(read_bound(x), sympy.Ge)
        return self._assembled(self._weighted(reached, self.density.cdf(x)))

    def _quantile(self, q: Number) -> sympy.Expr:
        passed = sympy.S.Zero
        for point in sorted(self.atoms, key=exactly_ordered):
            spread = self._share * self.density.cdf(point)
            if compare(passed + spread, q) >= 0 and sign(spread) != 0:
                break
            passed += self.atoms[point]
            if compare(passed + spread, q) >= 0:
                return point
        return self.density.quantile(self._result((q - passed) / self._share))

    def _expect(self, statistic: Callable[[Any], sympy.Expr]) -> sympy.Expr:
        return self._weighted(statistic, self.density._expect(statistic))

    def _mgf(self, t: sympy.Expr) -> sympy.Expr:
        mgf = self._weighted(lambda point: sympy.exp(t * point), self.density.mgf(t))
        return self._result(sympy.piecewise_fold(mgf))

    def _entropy(self) -> sympy.Expr:
        if all(sign(mass) is None for mass in self.atoms.values()):
            raise UnsupportedError("it has an entropy only if its point masses are 0: use numbers")
        raise UndefinedError("a distribution with both a density and point masses has no entropy")

    def _sample(self, n: int, random: Random) -> list[float]:
        import numpy as np

        from probkit.distributions.sampling import numpy_generator

        rng = numpy_generator(random)
        places = np.cumsum(list(map(float, self.atoms.values()))).searchsorted(
            rng.random(n), "right"
        )
        draws, spread = np.array([*map(float, self.atoms), 0.0])[places], places == len(self.atoms)
        draws[spread] = self.density._floats(int(spread.sum()), rng)
        found: list[float] = draws.tolist()
        return found

    def _key(self) -> Hashable:
        return frozenset(self.atoms.items()), self.density

    def _repr_latex_(self) -> None:
        return None

    def __repr__(self) -> str:
        masses = listed(self.atoms, lambda point: f"{show(self.atoms[point])} at {show(point)}")
        return f"<a distribution with a density, and mass {masses}>"
