"""Array types and small array routines that the text code shares."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Integers: TypeAlias = NDArray[np.signedinteger[Any]]
Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]


def run_starts(ordered: Integers) -> Mask:
    """Where each run of equal values begins."""
    starts = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts


def joined(pieces: Iterable[Sequence[NDArray[Any]]], *kinds: type) -> list[NDArray[Any]]:
    """Each piece has an array of each kind. Those of one kind are joined into one flat array."""
    buffers = [bytearray() for _ in kinds]  # they grow in place: a list would double the memory
    for piece in pieces:
        for buffer, kind, part in zip(buffers, kinds, piece, strict=True):
            buffer += np.ascontiguousarray(part, kind).data
    return list(map(np.frombuffer, buffers, kinds))


def ranges(lows: Integers, sizes: Integers) -> Integers:
    """low, low + 1, ... for each low and size, end to end."""
    rows = np.repeat(lows - (np.cumsum(sizes) - sizes), sizes)
    rows += np.arange(len(rows))
    return rows
