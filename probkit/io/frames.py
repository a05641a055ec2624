"""Arrays, series and data frames, from NumPy, pandas, Polars or Arrow, as plain columns.

They are known by their attributes, so none of those libraries is imported for a plain list.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from probkit.display import listed
from probkit.errors import InputError
from probkit.numbers.notation import literal

T = TypeVar("T")

COUNT_NAMES = ("count", "proportion")
"""What `value_counts` calls its result."""

_MISSING_TYPES = {"NoneType", "NAType", "NaTType", "MaskedConstant"}


def is_missing(value: Any) -> bool:
    """Is this None, NaN, pandas' NA or NaT, or a masked item?"""
    return type(value).__name__ in _MISSING_TYPES or (
        hasattr(value, "is_integer") and value != value
    )


class Frame:
    """Named columns of one length. A missing value is None, and a row is a dict."""

    def __init__(self, names: Sequence[Hashable], columns: Iterable[Any]) -> None:
        self.names = tuple(names)
        if len(set(self.names)) < len(self.names):
            raise InputError(f"two columns have one name, among {listed(self.names, literal)}")
        self.columns = list(map(read_column, columns))
        """Each is an array of numbers with none missing, or else a list."""

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def __getitem__(self, row: int) -> dict[Hashable, Any]:
        return {name: column[row] for name, column in zip(self.names, self.columns, strict=True)}

    def __iter__(self) -> Iterator[dict[Hashable, Any]]:
        rows = zip(*map(_listed, self.columns), strict=True)
        return (dict(zip(self.names, row, strict=True)) for row in rows)

    def complete_lists(self) -> list[list[Any]]:
        """The columns as lists, of which none may lack a value."""
        named = zip(self.names, self.columns, strict=True)
        return [_complete(column, f"column {literal(name)}") for name, column in named]


def read_frame(table: Any) -> Frame | None:
    """A data frame or an array of rows, by column. None for anything else."""
    if hasattr(table, "collect") and hasattr(table, "explain"):
        raise InputError("a lazy frame holds no rows yet: pass frame.collect()")
    if hasattr(table, "toarray"):
        raise InputError("a sparse matrix is not read: pass matrix.toarray()")
    if hasattr(table, "column_names"):  # Arrow
        return Frame(table.column_names, [table[name] for name in table.column_names])
    if hasattr(table, "get_columns"):  # Polars
        return Frame(table.columns, table.get_columns())
    if hasattr(table, "iloc") and table.ndim == 2:  # pandas
        return Frame(table.columns.tolist(), [column for _, column in table.items()])
    if fields := getattr(getattr(table, "dtype", None), "names", None):
        return Frame(fields, [table[field] for field in fields]) if table.ndim == 1 else None
    if hasattr(table, "ravel") and table.ndim == 2:
        import numpy as np

        columns = np.asarray(table).T if isinstance(table, np.matrix) else table.T
        return Frame(range(len(columns)), columns)
    return None


def plain_list(values: T, name: str) -> T | list[Any]:
    """A series, an array or a one-column frame as a list, in which no value may be missing.

    Anything else is unchanged. `name` says what the values are, for an error.
    """
    if _is_column(values):
        return _complete(read_column(values), name)
    if hasattr(values, "ravel") or (frame := read_frame(values)) is None:
        return values
    if len(frame.names) != 1:
        raise InputError(
            f"{name} must be one column, not a whole table: pick one of "
            f"{listed(frame.names, literal)}, as in table[name]"
        )
    return _complete(frame.columns[0], name)


def may_be_counts(series: Any) -> bool:
    """Is this a pandas series whose index may be what its values count?"""
    if not hasattr(series, "iloc") or series.ndim != 1:
        return False
    index = series.index
    if series.name in COUNT_NAMES:
        return type(index).__name__ != "RangeIndex" or index.name is not None
    grouped = series.name is None and any(index.names)  # as from groupby(...).size()
    return series.dtype.kind in "iu" and (grouped or index.dtype.kind in "Ob")


def _is_column(values: Any) -> bool:
    if hasattr(values, "to_pylist"):
        return not hasattr(values, "column_names")
    return hasattr(values, "dtype") and len(getattr(values, "shape", ())) == 1


def read_column(values: Any) -> Any:
    """An array if all the values are numbers, and otherwise a list with None for the missing."""
    import numpy as np

    from probkit.io.floats import in_double_precision

    if not hasattr(values, "dtype") and not hasattr(values, "to_pylist"):
        return _with_none(list(values))
    array = values.to_numpy() if hasattr(values, "to_list") else np.asanyarray(values)
    kind = array.dtype.kind
    if (double := in_double_precision(array)) is not array:
        array = values = double
    complete = not np.ma.is_masked(array) if hasattr(array, "mask") else True
    if kind in "iubf" and complete and not (kind == "f" and np.isnan(array).any()):
        return np.asarray(array)
    # A library's own list keeps whole numbers and dates as they are, where its array may not.
    own = next(name for name in ("to_pylist", "to_list", "tolist") if hasattr(values, name))
    return _with_none(getattr(values, own)())


def _with_none(items: list[Any]) -> list[Any]:
    if set(map(type, items)) <= {str, int, bool, type(None)}:
        return items
    return [None if is_missing(item) else item for item in items]


def _listed(column: Any) -> list[Any]:
    items: list[Any] = column if isinstance(column, list) else column.tolist()
    return items


def _complete(column: Any, name: str) -> list[Any]:
    if isinstance(column, list) and type(None) in set(map(type, column)):
        row = next(place for place, value in enumerate(column) if value is None)
        raise InputError(
            f"row {row:,} of {name}, counting from 0, is missing: drop that row, or fill it in"
        )
    return _listed(column)
