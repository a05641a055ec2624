"""Pictures of distributions, behind the `plot` extra."""

from __future__ import annotations

from typing import TYPE_CHECKING

from probkit.errors import UnsupportedError

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def axes(ax: Axes | None) -> Axes:
    """The given axes, or those of a new figure."""
    if ax is not None:
        return ax
    try:
        from matplotlib import pyplot
    except ImportError:
        raise UnsupportedError(
            'plotting needs matplotlib: install probkit\'s "plot" extra, or pip install matplotlib'
        ) from None
    return pyplot.subplots(layout="constrained")[1]
