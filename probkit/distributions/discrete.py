"""A mass function that the user writes down."""

from __future__ import annotations

from typing import Any

from probkit.budget import bounded
from probkit.distributions.countable import Countable
from probkit.distributions.formulas import (
    Bounds,
    Formula,
    read_formula,
    read_limits,
    read_variables,
)
from probkit.distributions.parameters import WHOLE
from probkit.errors import InputError
from probkit.numbers.conversion import NumberLike
from probkit.numbers.lazy import dummies, sympy
from probkit.numbers.notation import literal


class Discrete(Formula[int], Countable):
    """The mass `pmf`, a sympy expression in `k`, on the whole numbers of `support=(low, high)`.

    It must sum to 1, unless `normalize=True` scales it.

    >>> k = sympy.Symbol("k")
    >>> Discrete(k / 3**k, k, support=(1, sympy.oo), normalize=True).mean()
    2
    """

    @bounded
    def __init__(
        self, pmf: NumberLike, k: sympy.Symbol, support: Bounds, normalize: bool = False
    ) -> None:
        if isinstance(k, tuple | list):
            raise InputError(
                "Discrete takes one symbol. A joint mass function is a table of tuples, such as "
                "Categorical.from_counts({(x, y): x + y for x in range(3) for y in range(3)}), "
                "and X, Y = V[0], V[1] are the parts of its variable V"
            )
        variables, limits = read_variables([k]), read_limits([support], 1, single=True)
        ends = [
            WHOLE.read(end, "an end of the support") for end in limits[0] if not end.is_infinite
        ]
        conditions = [condition for end in ends for condition in WHOLE.conditions(end)]
        self._validate(read_formula(pmf, "pmf", k), variables, limits, conditions, normalize)

    @property
    def least(self) -> sympy.Expr:
        return self._limits[0][0]

    @property
    def most(self) -> sympy.Expr:
        return self._limits[0][1]

    def point(self, name: str = "k") -> sympy.Symbol:
        return dummies.Dummy(name, integer=True, nonnegative=self.least.is_nonnegative or None)

    def _at(self, x: Any) -> sympy.Expr:
        return self._result(super()._at(x))

    def __repr__(self) -> str:
        parts = map(literal, (self.density, self.variables[0], self._limits[0]))
        return "Discrete({}, {}, support={})".format(*parts)
