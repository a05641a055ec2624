"""Timings beside the peers: `python -m tests.benchmarks [PATTERN ...]`. Nothing here asserts.

Each `time_*.py` has a function `rows()` that yields `Row`s. Every run is a fresh process, so
caches are cold and the peak memory is that run's own.
"""

from collections.abc import Callable
from typing import NamedTuple


class Row(NamedTuple):
    work: str
    contenders: dict[str, Callable]
    """By name, "probkit" first. Each does its untimed set-up and returns the function to time.

    That function returns its answer as a number, so that the contenders can be compared, or None.
    A set-up that raises ImportError or FileNotFoundError marks the contender as missing.
    """
    goal: float | None = 2
    """How many times as fast as the fastest peer probkit should be."""
    repeats: int = 3
    timeout: float = 60
