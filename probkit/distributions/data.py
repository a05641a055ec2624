"""Observations, given as a sequence or as a mapping from observation to count."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from random import Random
from typing import Any, TypeAlias

from probkit.errors import InputError
from probkit.numbers.arithmetic import ratio, total
from probkit.numbers.printing import literal
from probkit.numbers.reading import Number, as_outcome, measured, whole_number

Data: TypeAlias = Iterable[Any] | Mapping[Any, int]
Seed: TypeAlias = int | Random | None


def generator(seed: Seed) -> Random:
    """The source of randomness for `seed=`. None means unpredictable."""
    if isinstance(seed, Random):
        return seed
    if seed is not None and not hasattr(seed, "__index__"):
        raise InputError(f"seed must be an int or a random.Random, not {literal(seed)}")
    return Random(None if seed is None else int(seed))


def label(observation: object) -> Any:
    """An observation that may be anything. A list or an array is the tuple of its items."""
    if isinstance(observation, list) or getattr(observation, "ndim", 0) > 0:
        observation = tuple(observation)  # type: ignore[arg-type]  # an array iterates
    return as_outcome(observation, data=True)


def number(observation: Any) -> Any:
    """An observation that must be a number."""
    return observation if type(observation) is int else as_outcome(measured(observation))


def vector(observation: Any) -> tuple[Any, ...]:
    """An observation that must be a sequence of numbers."""
    if isinstance(observation, str) or not hasattr(observation, "__getitem__"):
        raise InputError(f"each observation must be a list of numbers, not {literal(observation)}")
    return tuple(map(number, observation))


def tally(data: Data, read: Callable[[Any], Any] = label) -> Counter[Any]:
    """How often each observation occurs. One listed with a count of 0 is kept."""
    if not isinstance(data, Iterable):
        raise InputError(
            f"data must be a list of observations or a mapping to counts, not {literal(data)}"
        )
    if isinstance(data, Mapping):
        pairs = [
            (item, count if type(count) is int and count >= 0 else _count(item, count))
            for item, count in data.items()
        ]
    else:
        items = list(data)
        try:
            pairs = list(Counter(items).items())
        except TypeError:  # rows given as lists
            pairs = [(item, 1) for item in items]
    counts: Counter[Any] = Counter()
    for item, count in pairs:
        counts[read(item)] += count
    return counts


def _count(item: object, count: Any) -> int:
    return whole_number(count, f"the count of {literal(item)}")


def observed(data: Data, read: Callable[[Any], Any] = number) -> Counter[Any]:
    """The observations to fit to: at least one."""
    counts = +tally(data, read)
    if not counts:
        raise InputError("there are no observations to fit to")
    return counts


def require_all(counts: Iterable[Any], allowed: Callable[[Any], object], what: str) -> None:
    """Refuse an observation that the family can never produce."""
    for observation in counts:
        if not allowed(observation):
            raise InputError(f"each observation must be {what}, and {literal(observation)} is not")


def average(counts: Counter[Any], statistic: Callable[[Any], Any] = lambda x: x) -> Number:
    """The mean of a statistic over the observations."""
    return ratio(total(statistic(x) * count for x, count in counts.items()), counts.total())


def dimension(counts: Iterable[tuple[Any, ...]]) -> int:
    """The length that all the vectors share."""
    lengths = sorted(set(map(len, counts)))
    if len(lengths) > 1 or lengths == [0]:
        raise InputError(f"the observations must have one length above 0, not lengths {lengths}")
    return lengths[0]
