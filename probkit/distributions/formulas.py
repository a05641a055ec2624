"""What a user's density and a user's mass function share: a formula, and bounds on its symbols."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

from probkit.distributions.density import read_bound, within
from probkit.distributions.infinite import Infinite
from probkit.distributions.parameters import NON_NEGATIVE, POSITIVE
from probkit.distributions.protocol import T_co
from probkit.errors import InputError
from probkit.numbers.arithmetic import expression
from probkit.numbers.conversion import NumberLike, exact
from probkit.numbers.lazy import is_symbolic, sympy
from probkit.numbers.notation import literal, show

Bounds = tuple[NumberLike, NumberLike]


class Formula(Infinite[T_co]):
    density: sympy.Expr
    """The pdf or pmf on the support, as an expression in `variables`."""
    variables: tuple[sympy.Symbol, ...]
    _limits: tuple[tuple[sympy.Expr, sympy.Expr], ...]
    _conditions: tuple[sympy.Basic, ...]

    def _validate(
        self, density: sympy.Expr, variables: Any, limits: Any, conditions: Any, normalize: bool
    ) -> None:
        from probkit.distributions.validation import validated

        self._hold(density, variables, limits, ())
        widths = [high - low for low, high in limits if not (low.is_infinite or high.is_infinite)]
        free = [width for width in widths if width.free_symbols.isdisjoint(variables)]
        room = NON_NEGATIVE if self.is_discrete else POSITIVE
        conditions = [*conditions, *[c for width in free for c in room.conditions(width)]]
        density, conditions = validated(self, conditions, normalize)
        self._hold(density, variables, limits, conditions)

    def _hold(self, density: sympy.Expr, variables: Any, limits: Any, conditions: Any) -> None:
        self._set(density=density, variables=variables, _limits=limits)
        parameters = {"pmf" if self.is_discrete else "pdf": density, "support": limits}
        self._set(_conditions=tuple(conditions), _parameters=parameters)

    @property
    def free_symbols(self) -> set[sympy.Symbol]:
        return super().free_symbols - set(self.variables)

    def conditions(self) -> list[sympy.Basic]:
        return list(self._conditions)

    def _values(self, x: Any) -> dict[sympy.Symbol, sympy.Expr]:
        parts = x if isinstance(x, tuple | list) else [x]
        return dict(zip(self.variables, map(expression, parts), strict=True))

    def formula(self, x: Any) -> sympy.Expr:
        from probkit.numbers.large import substituted

        values = self._values(x)
        is_numeric = all(value.is_number for value in values.values())
        return substituted(self.density, values) if is_numeric else self.density.xreplace(values)

    def region(self, x: Any) -> sympy.Basic:
        values = self._values(x)
        limits = ([end.xreplace(values) for end in pair] for pair in self._limits)
        return sympy.And(
            *[within(v, *pair) for v, pair in zip(values.values(), limits, strict=True)]
        )

    def moment_scales(self) -> Sequence[sympy.Expr] | None:
        ends = [end for pair in self._limits for end in pair]
        bounded = all(not end.is_infinite and not end.has(*self.variables) for end in ends)
        return ends if bounded else None

    def _key(self) -> Hashable:
        places = self._values(sympy.symbols(f"#:{len(self.variables)}"))
        return self.is_discrete, sympy.Tuple(self.density, *self._limits).xreplace(places)

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, Formula) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key())


def read_variables(symbols: Sequence[Any]) -> tuple[sympy.Symbol, ...]:
    plain = all(is_symbolic(v) and isinstance(v, sympy.Symbol) for v in symbols)
    if not symbols or not plain or len(set(symbols)) < len(symbols):
        given = literal(symbols[0] if len(symbols) == 1 else tuple(symbols))
        raise InputError(f"each variable must be a sympy Symbol of its own, not {given}")
    return tuple(symbols)


def read_formula(formula: Any, name: str, x: Any) -> sympy.Expr:
    if callable(formula) and not is_symbolic(formula):
        raise InputError(f"{name} must be a sympy expression: call the function on {show(x)}")
    return expression(exact(formula))


def read_limits(
    pairs: Any, count: int, *, single: bool = False
) -> tuple[tuple[sympy.Expr, sympy.Expr], ...]:
    """A low and a high end for each variable. With `single`, the two may be equal."""

    def ends(pair: Any) -> Any:
        if pair is None:
            return -sympy.oo, sympy.oo
        return (pair.start, pair.end) if isinstance(pair, sympy.Interval) else pair

    pairs = list(map(ends, pairs)) if isinstance(pairs, tuple | list) else []
    if len(pairs) != count or not all(isinstance(p, tuple | list) and len(p) == 2 for p in pairs):
        raise InputError(
            "support must be (low, high), or a list of one such pair for each variable"
        )
    limits = tuple((read_bound(low), read_bound(high)) for low, high in pairs)
    for low, high in limits:
        if (low == high and (low.is_infinite or not single)) or (high - low).is_extended_negative:
            raise InputError(f"the support from {show(low)} to {show(high)} is empty")
    return limits
