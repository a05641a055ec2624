"""The user's data, read as rows of numbers: each observation, followed by its covariates."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import sympy

from probkit.budget import spend
from probkit.distributions.categorical import Categorical
from probkit.distributions.data import Data, number, observed, plain_data, require_all, vector
from probkit.distributions.density import VectorDensity
from probkit.distributions.families.beta import Dirichlet
from probkit.distributions.protocol import Distribution
from probkit.errors import InputError
from probkit.estimation.independent import Independent
from probkit.numbers.lazy import has_symbols
from probkit.numbers.notation import literal

if TYPE_CHECKING:
    from probkit.estimation.api import Covariates

AnyDistribution = Distribution[Any, Any]
Row = tuple[Any, ...]
_READING = "reading the data", "use fewer distinct observations"


class Observations(NamedTuple):
    exact: Mapping[Row, int]
    censored: Mapping[Row, int] = {}
    """Rows whose observation is an interval that the value is known to lie in."""

    @property
    def symbols(self) -> set[sympy.Symbol]:
        """Those that stand for observations, as k does in "k successes"."""
        items = (x for row in (*self.exact, *self.censored) for x in row if has_symbols(x))
        return set().union(*[item.free_symbols for item in items])


def dimension_of(model: AnyDistribution) -> int | None:
    return model.dimension if isinstance(model, VectorDensity | Independent) else None


def shaped(model: AnyDistribution, point: tuple[sympy.Expr, ...]) -> Any:
    """The point as the model's formula takes it."""
    return point[0] if dimension_of(model) is None else point


def covariates_of(model: AnyDistribution, covariates: Covariates) -> list[sympy.Symbol]:
    """The symbols that take a value of their own in each observation."""
    many = isinstance(covariates, Iterable) and not isinstance(covariates, str)
    symbols = [] if covariates is None else list(covariates) if many else [covariates]
    own = model.free_symbols
    if not all(isinstance(s, sympy.Symbol) and s in own and symbols.count(s) == 1 for s in symbols):
        raise InputError(
            f"covariates must be among the model's own symbols {literal(sorted(own, key=str))}, "
            "as [x], or with data as {x: its value in each observation}"
        )
    return symbols


def read(
    model: AnyDistribution, data: Data | None, covariates: Covariates, unknowns: list[sympy.Symbol]
) -> Observations | None:
    """None if there are no data, so that the sample stays symbolic."""
    if covariates and isinstance(covariates, Mapping) == (data is None):
        raise InputError(
            "give values for both or for neither: data=[...] with covariates={x: [...]}, or "
            "covariates=[x] alone"
        )
    if data is None:
        return None
    dimension = dimension_of(model)

    def response(item: Any) -> Row:
        if type(item) is not int:
            spend(20, *_READING)
        if isinstance(item, sympy.Set) and dimension is None:
            return (_interval(item),)
        return (number(item),) if dimension is None else vector(item)

    if isinstance(covariates, Mapping) and covariates:
        rows: Mapping[Row, int] = _joined(data, covariates, response)
    else:
        one = vector if dimension else lambda item: response(item)[0]
        rows = {
            x if dimension else (x,): n for x, n in observed(data, one, fractional=False).items()
        }
    exact = {row: n for row, n in rows.items() if not isinstance(row[0], sympy.Interval)}
    width = len(covariates) if isinstance(covariates, Mapping) else 0
    points = {row[: len(row) - width] for row in exact}
    if model.is_discrete and not isinstance(model, Categorical):
        values = (x for point in points for x in point if not has_symbols(x))
        require_all(values, lambda x: isinstance(x, int), "a whole number")
    require_all(points, lambda point: len(point) == (dimension or 1), f"{dimension} numbers")
    if isinstance(model, Dirichlet):
        require_all(points, lambda point: sum(point) == 1, "shares that sum to exactly 1")
    found = Observations(exact, {row: n for row, n in rows.items() if row not in exact})
    if shared := sorted({*map(str, found.symbols)} & {*map(str, unknowns)}):
        raise InputError(f"the data cannot hold {shared[0]}, which is to be estimated")
    return found


def _interval(item: sympy.Set) -> Any:
    """With its ends read exactly, as observations are. Interval(2, 2) is the observation 2."""
    if isinstance(item, sympy.FiniteSet) and len(item) == 1:
        return number(item.args[0])
    if not isinstance(item, sympy.Interval):
        raise InputError(f"an observation must be a number or one sympy.Interval, not {item}")
    ends = (end if end.is_infinite else number(end) for end in (item.start, item.end))
    return sympy.Interval(*ends, item.left_open, item.right_open)


def _joined(data: Data, covariates: Mapping[sympy.Symbol, Any], response: Any) -> Counter[Row]:
    columns = [plain_data(column) for column in (data, *covariates.values())]
    if any(isinstance(c, Mapping | set | str) or not isinstance(c, Iterable) for c in columns):
        raise InputError(
            "with covariates, the data and each covariate must be a list, in one order"
        )
    observations, *values = map(list, columns)
    if not observations or any(len(column) != len(observations) for column in values):
        raise InputError(
            f"there are {len(observations)} observations, and each covariate needs a value for "
            f"each: the lengths are {literal([len(column) for column in values])}"
        )
    spend(sum(20 for column in values for x in column if type(x) is not int), *_READING)
    rows = zip(observations, *values, strict=True)
    return Counter((*response(y), *map(number, rest)) for y, *rest in rows)
