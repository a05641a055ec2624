"""How m items, drawn in order from groups of one size, can fall into those groups."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Set
from math import comb, factorial, perm, prod
from operator import sub
from typing import Any

from probkit.budget import spend
from probkit.engine.draws.features import Detail, summary
from probkit.numbers.lazy import flint
from probkit.numbers.rational import integer_power

_HINT = "count_distinct() and pattern()[0] take far fewer steps than the whole pattern"


def united(detail: Detail, first: Any, second: Any) -> Any:
    """The summary of two sets of keys that have none in common."""
    if detail == "pattern":
        return tuple(sorted(first + second, reverse=True))
    return first + second if detail == "distinct" else max(first, second)


def spreads(
    details: Set[Detail], groups: int, size: int, m: int, replace: bool
) -> Iterator[tuple[dict[str, Any], int]]:
    """Each summary of the multiplicities, by detail, with the number of sequences that have it."""
    if groups == 1 or m < 2:
        pattern = (m,) * (m > 0)
        yield {d: summary(d, pattern) for d in details}, sequences(groups * size, m, replace)
    elif details == {"distinct"}:
        spend(min(m, groups) ** 2 * (1 + m // 1000) // 4, "counting the draws", "draw fewer")
        yield from (({"distinct": d}, n) for d, n in _by_distinct(groups, size, m, replace) if n)
    elif details == {"largest"}:
        spend(m**3 // 100, "counting the draws", "draw fewer")
        yield from (({"largest": k}, n) for k, n in _by_largest(groups, size, m, replace) if n)
    else:
        for pattern in _partitions(m, groups, m if replace else size):
            spend(30 + 2 * len(pattern) + m**2 // 2000, "listing the patterns", _HINT)
            yield {d: summary(d, pattern) for d in details}, _with(pattern, groups, size, replace)


def sequences(items: int, m: int, replace: bool) -> int:
    """The ways to draw m of the items in order."""
    spend((m * items.bit_length()) ** 1.3 / 500, "counting the draws", "draw fewer")
    if replace or m > items:
        return integer_power(items, m) if replace else 0
    return perm(items, m) if m < 2000 else int(flint.fmpz(items - m + 1).rising(m))


def _by_distinct(groups: int, size: int, m: int, replace: bool) -> Iterator[tuple[int, int]]:
    """By inclusion and exclusion: sequences that use all of d groups are a d-th difference."""
    within = [sequences(j * size, m, replace) for j in range(min(m, groups) + 1)]
    for d in range(1, len(within)):
        within = list(map(sub, within[1:], within))
        yield d, comb(groups, d) * within[0]


def _by_largest(groups: int, size: int, m: int, replace: bool) -> Iterator[tuple[int, int]]:
    """Sequences with at most k of a group: a power of one group's series, cut off after k."""
    series, before = [flint.fmpq(1)], 0
    for k in range(1, (m if replace else min(m, size)) + 1):
        series.append(flint.fmpq(sequences(size, k, replace), factorial(k)))
        if 2 * k > m:  # no two groups can both have k
            rest = sequences((groups - 1) * size, m - k, replace)
            yield k, groups * comb(m, k) * sequences(size, k, replace) * rest
        else:
            at_most = int((flint.fmpq_poly(series).pow_trunc(groups, m + 1)[m] * factorial(m)).p)
            yield k, at_most - before
            before = at_most


def _partitions(m: int, most_parts: int, largest: int) -> Iterator[tuple[int, ...]]:
    stack: list[tuple[tuple[int, ...], int]] = [((), m)]
    while stack:
        parts, left = stack.pop()
        room, cap = most_parts - len(parts), parts[-1] if parts else largest
        if not left:
            yield parts
        elif cap == 1:
            stack += [(parts + (1,) * left, 0)] * (left <= room)
        else:
            stack += [((*parts, k), left - k) for k in range(-(-left // room), min(left, cap) + 1)]


def _with(pattern: tuple[int, ...], groups: int, size: int, replace: bool) -> int:
    alike = Counter(pattern).items()
    choices = perm(groups, len(pattern)) * prod(sequences(size, k, replace) ** n for k, n in alike)
    symmetries = prod(factorial(k) ** n * factorial(n) for k, n in alike)
    return int(factorial(sum(pattern)) * choices // symmetries)
