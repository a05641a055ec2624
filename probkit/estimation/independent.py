"""Several models of independent quantities, as one model of the vector of them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import sympy

from probkit.budget import spend
from probkit.distributions.categorical import Categorical
from probkit.distributions.data import Data, observed, require_all, vector
from probkit.distributions.finite import merged
from probkit.distributions.protocol import Distribution
from probkit.errors import InputError


class Independent:
    """It answers what a derivation asks of a distribution, and no more."""

    def __init__(self, parts: Sequence[Distribution[Any, Any]]) -> None:
        if len({part.is_discrete for part in parts}) != 1:
            raise InputError("a list of models must be all discrete or all continuous")
        if any(isinstance(part, Categorical) or hasattr(part, "dimension") for part in parts):
            raise InputError("each model in a list must be a family of numbers, such as Poisson")
        spend(20_000 * len(parts), "a list of models", "use one model, with covariates=")
        self.parts, self.dimension, self.is_discrete = parts, len(parts), parts[0].is_discrete
        self.parameters = dict(enumerate(parts))
        self.free_symbols = set().union(*[part.free_symbols for part in parts])

    def conditions(self) -> list[sympy.Basic]:
        return [condition for part in self.parts for condition in part.conditions()]

    def formula(self, point: Sequence[sympy.Expr]) -> sympy.Expr:
        return sympy.Mul(*[part.formula(x) for part, x in zip(self.parts, point, strict=True)])

    def region(self, point: Sequence[sympy.Expr]) -> sympy.Basic:
        return sympy.And(*[part.region(x) for part, x in zip(self.parts, point, strict=True)])

    def likelihood(self, data: Data) -> sympy.Expr:
        rows = observed(data, vector, fractional=False)
        require_all(rows, lambda row: len(row) == self.dimension, f"{self.dimension} numbers")
        columns = (merged((row[n], k) for row, k in rows.items()) for n in range(self.dimension))
        return sympy.Mul(*[p.likelihood(c) for p, c in zip(self.parts, columns, strict=True)])

    def __repr__(self) -> str:
        return repr(list(self.parts))
