"""A density that the user writes down, in one variable or jointly in several."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from probkit.budget import bounded
from probkit.distributions.density import Density, VectorDensity, read_bound
from probkit.distributions.formulas import (
    Bounds,
    Formula,
    read_formula,
    read_limits,
    read_variables,
)
from probkit.numbers.comparison import provably_zero
from probkit.numbers.conversion import Number, NumberLike
from probkit.numbers.lazy import sympy
from probkit.numbers.notation import literal


class Continuous(Formula[Any]):
    """The density `pdf`, a sympy expression in `x`, on `support=(low, high)` and 0 elsewhere.

    It must integrate to 1, unless `normalize=True` scales it. For a joint density give a tuple of
    symbols and a pair of bounds for each, which may depend on the other symbols.

    >>> x, y = sympy.symbols("x y")
    >>> Continuous(x**2, x, support=(0, 1), normalize=True).mean()
    3/4
    >>> Continuous(2, (x, y), support=[(0, 1), (0, x)]).mean()
    (2/3, 1/3)
    """

    def __new__(cls, pdf: Any = None, x: Any = None, *options: Any, **named: Any) -> Any:
        kind = cls if cls is not Continuous else _Joint if isinstance(x, tuple | list) else OnLine
        return super().__new__(kind)

    @bounded
    def __init__(
        self,
        pdf: NumberLike,
        x: sympy.Symbol | Sequence[sympy.Symbol],
        support: Bounds | Sequence[Bounds] | None = None,
        normalize: bool = False,
    ) -> None:
        joint = isinstance(x, tuple | list)
        variables = read_variables(tuple(x) if joint else [x])
        pairs = [support] * len(variables) if support is None or not joint else support
        limits = read_limits(pairs, len(variables))
        self._validate(read_formula(pdf, "pdf", x), variables, limits, [], normalize)

    _is_derived = False

    def _on_support(self, x: Any) -> sympy.Expr:
        """Where a derived density's pieces meet, its formula may hold both or neither."""
        parts = x if isinstance(x, tuple) else (x,)
        has_breaks = self._is_derived and self.density.has(
            sympy.Piecewise, sympy.floor, sympy.ceiling
        )
        if has_breaks and any(part.is_number for part in parts):
            from probkit.distributions.pieces import breaks_at, value_at_break

            own = self.variables if isinstance(x, tuple) else self.variables[0]
            shape = sympy.Tuple(self.density, self.region(own))
            if not breaks_at(shape, dict(zip(self.variables, parts, strict=True))):
                return super()._on_support(x)
            t = sympy.Dummy(real=True)  # along a line that follows no edge
            line = tuple(part + t / 997**i for i, part in enumerate(parts))
            point = line if isinstance(x, tuple) else line[0]
            whole = sympy.Piecewise((self.formula(point), self.region(point)), (0, True))
            if (found := value_at_break(whole, t)) is not None:
                return found
        return super()._on_support(x)

    def __repr__(self) -> str:
        single = isinstance(self, Density)
        x, limits = (
            (self.variables[0], self._limits[0]) if single else (self.variables, list(self._limits))
        )
        return f"Continuous({literal(self.density)}, {literal(x)}, support={literal(limits)})"

    if TYPE_CHECKING:  # the two kinds supply these

        def pdf(self, x: Any) -> sympy.Expr: ...
        @property
        def support(self) -> sympy.Set: ...
        def point(self, name: str = "x") -> Any: ...
        def _at(self, x: Any) -> sympy.Expr: ...
        def _mean(self) -> Any: ...
        def _sample(self, n: int, random: Any) -> list[Any]: ...


class OnLine(Continuous, Density):
    """A `Continuous` in one variable."""

    _closed_cdf: sympy.Expr | None = None

    @property
    def bounds(self) -> tuple[sympy.Expr, sympy.Expr]:
        return self._limits[0]

    def _area(self, x: sympy.Expr) -> sympy.Expr:
        known = self._closed_cdf
        return super()._area(x) if known is None else known.xreplace({self.variables[0]: x})

    def _cdf(self, x: Any) -> sympy.Expr:
        if self.has_closed_cdf:
            return super()._cdf(x)
        t, bound = self.point(), read_bound(x)
        return self.over(self.formula(t), t, [t <= bound])

    def _quantile(self, q: Number) -> sympy.Expr:
        from probkit.distributions.pieces import beside, pieces_of
        from probkit.symbolic.cases import KINKS, ROUNDING
        from probkit.symbolic.terms import is_thin

        if q not in (0, 1) or not self.density.has(*KINKS):
            return super()._quantile(q)
        t = self.point()
        pieces = pieces_of(self.formula(t), t, *self.bounds, self.conditions())
        *ends, form = [piece for piece in pieces if not provably_zero(piece[2])][-1 if q else 0]
        if form.free_symbols - {t} and not is_thin(form, [t]):
            raise self._lacks("the end of its mass until its symbols have values")
        end, u = ends[int(q)], sympy.Dummy(real=True)
        is_stepped = form.has(*ROUNDING) and not end.is_infinite
        if is_stepped and beside(form.xreplace({t: end + u}), u, -1 if q else 1) == 0:
            raise self._lacks("the end of its mass, where a step of it may be 0")
        return end

    @bounded
    def modes(self) -> tuple[float, ...]:
        from probkit.distributions.inversion import modes_of

        return modes_of(self)


class _Joint(Continuous, VectorDensity):
    @property
    def dimension(self) -> int:
        return len(self.variables)


def derived(
    density: sympy.Expr,
    variables: Any,
    limits: Any,
    conditions: Any,
    kind: type[OnLine] = OnLine,
    area: sympy.Expr | None = None,
) -> Continuous:
    """A density that probkit has worked out, and so need not check. `area` is its cdf."""
    found: Continuous = object.__new__(kind if len(variables) == 1 else _Joint)
    found._hold(density, tuple(variables), tuple(limits), conditions)
    found._set(_is_derived=True, _closed_cdf=area, has_closed_cdf=area is not None)
    return found
