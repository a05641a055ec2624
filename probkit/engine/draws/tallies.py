"""The joint table of any features of a draw, built up by how many of each kind of item it has.

The population is cut into blocks of items that the features do not tell apart. Going through the
blocks, a state is the number of items drawn so far and what each feature has seen of them, and
its weight is the number of ordered draws that lead there.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from math import comb
from typing import Any, NamedTuple

from probkit.budget import spend
from probkit.distributions.finite import merged
from probkit.engine.draws.features import Position, Ranked, Repeats, Total, in_order, summary
from probkit.engine.draws.repeats import sequences, spreads, united
from probkit.engine.graph import Urn
from probkit.numbers.conversion import as_outcome
from probkit.numbers.lazy import flint

Tests = dict[int, Callable[[Any], bool]]
"""By position in the list of features, a test that the evidence requires one to pass."""

TOO_MANY = (
    "read the draw through count, pattern, count_distinct, highest or total, with fewer of them "
    "in one query, or draw fewer items"
)
_STEPS_PER_MOVE = 9
_UNSEEN = object()


class _Block(NamedTuple):
    """`groups` groups of `size` items. Only a `Repeats` feature tells the groups apart."""

    reads: tuple[Any, ...]
    size: int
    groups: int
    closes: tuple[bool, ...]
    """For each feature: is this the last block with its key?"""


def _steps_for(values: Iterable[Any]) -> int:
    """How many times longer they take to hash and to add than whole numbers do."""
    return 1 if set(map(type, values)) <= {int, bool, str, tuple, object} else 5


def pay_to_read(urn: Urn, features: int) -> None:
    steps = 3 * _steps_for(urn.population) * features
    spend(steps * len(urn.population), "reading the population", TOO_MANY)


def _blocks(urn: Urn, features: list[Any]) -> list[_Block]:
    kinds = merged(
        (tuple([f.read(item) for f in features]), n) for item, n in urn.population.items()
    )
    spend(30 * len(kinds), "sorting the population", TOO_MANY)
    keyed = [i for i, feature in enumerate(features) if isinstance(feature, Repeats)]
    sharing = Counter((i, kind[i]) for kind in kinds for i in keyed)
    groups: Counter[tuple[tuple[Any, ...], int]] = Counter()
    for kind, size in kinds.items():
        alone = keyed and all(sharing[i, kind[i]] == 1 for i in keyed)
        reads = tuple([_UNSEEN if alone and i in keyed else read for i, read in enumerate(kind)])
        groups[reads, size] += 1
    ranked = [i for i, feature in enumerate(features) if isinstance(feature, Ranked)]
    ordered = list(groups)
    if ranked:
        ranks = {
            key: n for n, key in enumerate(in_order([reads[ranked[0]] for reads, _ in groups]))
        }
        ordered.sort(key=lambda group: ranks[group[0][ranked[0]]])
    elif keyed:  # a key stays in the state until its last block, so keep the commonest together
        most = max(keyed, key=lambda i: len({reads[i] for reads, _ in groups}))
        firsts = {key: n for n, key in enumerate(dict.fromkeys(reads[most] for reads, _ in groups))}
        ordered.sort(key=lambda group: firsts[group[0][most]])
    last = {(i, reads[i]): n for n, (reads, _) in enumerate(ordered) for i in keyed}
    return [
        _Block(
            reads,
            size,
            groups[reads, size],
            tuple(last.get(pair) == n for pair in enumerate(reads)),
        )
        for n, (reads, size) in enumerate(ordered)
    ]


def _start(feature: Any) -> Any:
    if isinstance(feature, Repeats):
        return summary(feature.detail, ()), frozenset()
    if isinstance(feature, Position):
        return _UNSEEN
    return () if isinstance(feature, Ranked) and not feature.summed else 0


def _advanced(
    feature: Any, state: Any, read: Any, closes: bool, drawn: int, m: int, spread: Any
) -> Any:
    """A feature's state after m more items, which it reads alike, when `drawn` came before."""
    if isinstance(feature, Total):
        return state + read * m
    if isinstance(feature, Ranked):
        kept = max(0, min(drawn + m, feature.stop) - max(drawn, feature.start))
        return state + (read * kept if feature.summed else (read,) * kept)
    if isinstance(feature, Position):
        return state
    closed, still_open = state
    if read is _UNSEEN:
        return united(feature.detail, closed, spread[feature.detail]), still_open
    counts = dict(still_open)
    count = counts.pop(read, 0) + m
    if count and closes:
        closed = united(feature.detail, closed, summary(feature.detail, (count,)))
    elif count:
        counts[read] = 1 if feature.detail == "distinct" else count
    return closed, frozenset(counts.items())


class _Tally:
    def __init__(self, urn: Urn, features: list[Any], tests: Tests) -> None:
        self.urn, self.features = urn, features
        self.blocks = _blocks(urn, features)
        self.details = {feature.detail for feature in features if isinstance(feature, Repeats)}
        self.places: defaultdict[int, list[int]] = defaultdict(list)
        for i, feature in enumerate(features):
            if isinstance(feature, Position):
                self.places[feature.place].append(i)
        only_ranked = all(isinstance(feature, Ranked) for feature in features)
        self.horizon = max(feature.stop for feature in features) if only_ranked else urn.size
        """Once this many items are drawn, the rest make no difference."""
        self.carried = self._choose_carried()
        self.tests = {
            i: t for i, t in tests.items() if isinstance(features[i], Total) and i != self.carried
        }
        top = 0 if self.carried is None else max(block.reads[self.carried] for block in self.blocks)
        summed = [i for i, f in enumerate(features) if isinstance(f, Total | Ranked)]
        self.bulk: float = _steps_for(block.reads[i] for block in self.blocks for i in summed)
        """How many times a plain move one with fractions, or with polynomial weights, costs."""
        self.bulk += top * self.horizon * (100 + urn.size) / 100_000

    def _choose_carried(self) -> int | None:
        """A sum of small whole numbers leaves the state, for the exponent of polynomial weights."""
        for i, feature in enumerate(self.features):
            if isinstance(feature, Total) or (isinstance(feature, Ranked) and feature.summed):
                reads = {block.reads[i] for block in self.blocks}
                small = all(type(read) is int and 0 <= read < 20 * len(reads) for read in reads)
                if small and len(reads) > 2 and len(self.blocks) * self.horizon**2 > 300:
                    return i
        return None

    def table(self) -> dict[tuple[Any, ...], int]:
        one = 1 if self.carried is None else flint.fmpz_poly([1])
        layers: dict[int, dict[tuple[Any, ...], Any]] = {
            0: {tuple(map(_start, self.features)): one}
        }
        later = sum(self.urn.population.values())
        lasts = {i: b for b in self.blocks for i in self.tests if b.reads[i] != 0}
        for block in self.blocks:
            later -= block.size * block.groups
            done = layers.pop(self.urn.size, {})
            moves = [
                (d, states, list(self._moves(block, d, later, len(states))))
                for d, states in layers.items()
                if states
            ]
            layers = defaultdict(dict, {self.urn.size: done})
            for drawn, states, options in moves:
                for after, m, spread, ways in options:
                    self._move(block, drawn, m, spread, ways, states, layers[after])
            for i in (i for i in lasts if lasts[i] is block):  # this total is now final
                for drawn, states in layers.items():
                    layers[drawn] = {s: w for s, w in states.items() if self.tests[i](s[i])}
        return merged(
            row for pair in layers[self.urn.size].items() for row in self._finished(*pair)
        )

    def _moves(
        self, block: _Block, drawn: int, later: int, states: int
    ) -> Iterator[tuple[int, int, Any, int]]:
        """Each way to take m of the block: the new number drawn, m, how they repeat, the orders."""
        left, items = self.urn.size - drawn, block.size * block.groups
        least = left if not later else 0 if self.urn.replace else max(0, left - later)
        most = left if self.urn.replace else min(left, items)
        replace, is_cut = self.urn.replace, self.horizon < self.urn.size
        price = int(_STEPS_PER_MOVE * (states * self.bulk + self.urn.size // 200)) * (
            1 + len(self.places)
        )
        beyond = sequences(items + later, left, replace) if is_cut else 0
        for m in range(least, min(most, self.horizon - drawn - is_cut) + 1):
            if is_cut:
                rest = comb(left, m) * sequences(later, left - m, replace)
                beyond -= sequences(items, m, replace) * rest
            for spread, ways in spreads(self.details, block.groups, block.size, m, replace):
                spend(price, "counting the draws", TOO_MANY)
                yield drawn + m, m, spread, ways
        if beyond:
            yield self.urn.size, -1, None, beyond

    def _move(
        self,
        block: _Block,
        drawn: int,
        m: int,
        spread: Any,
        ways: int,
        states: dict[tuple[Any, ...], Any],
        into: dict[tuple[Any, ...], Any],
    ) -> None:
        """An m of -1 stands for enough to reach the horizon, with `ways` already complete."""
        left, carried = self.urn.size - drawn, self.carried
        count = left if m < 0 else m
        seen = list(zip(self.features, block.reads, block.closes, strict=True))
        for state, weight in states.items():
            new = [
                _advanced(feature, old, read, closes, drawn, count, spread)
                for old, (feature, read, closes) in zip(state, seen, strict=True)
            ]
            if carried is not None:
                weight, new[carried] = weight.left_shift(new[carried]), 0
            for after, placings in self._placed(new, block, left, m):
                more = weight * (ways * placings)
                into[after] = into[after] + more if after in into else more

    def _placed(
        self, state: list[Any], block: _Block, left: int, m: int
    ) -> Iterator[tuple[tuple[Any, ...], int]]:
        """Each choice of watched places for the m items, with the ways to place the rest."""
        free = [indices for indices in self.places.values() if state[indices[0]] is _UNSEEN]
        if not free:
            yield tuple(state), comb(left, m) if m >= 0 else 1
            return
        for taken in range(max(0, m - left + len(free)), min(m, len(free)) + 1):
            spend(_STEPS_PER_MOVE * comb(len(free), taken), "counting the draws", TOO_MANY)
            for chosen in combinations(free, taken):
                new = list(state)
                for i in (i for indices in chosen for i in indices):
                    new[i] = block.reads[i]
                yield tuple(new), comb(left - len(free), m - taken)

    def _finished(
        self, state: tuple[Any, ...], weight: Any
    ) -> Iterator[tuple[tuple[Any, ...], int]]:
        values = [
            self._value(feature, part) for feature, part in zip(self.features, state, strict=True)
        ]
        if self.carried is None:
            yield tuple(values), weight
            return
        for total, ways in enumerate(weight.coeffs()):
            if ways:
                values[self.carried] = total
                yield tuple(values), int(ways)

    def _value(self, feature: Any, state: Any) -> Any:
        if isinstance(feature, Ranked) and feature.rising and not feature.summed:
            return state[::-1]
        if not isinstance(feature, Repeats):
            return state if isinstance(feature, Position) else as_outcome(state)
        closed, still_open = state
        return united(
            feature.detail, closed, summary(feature.detail, tuple(n for _, n in still_open))
        )


def tallied(urn: Urn, features: list[Any], tests: Tests) -> dict[tuple[Any, ...], int]:
    """The number of ordered draws that give each tuple of the features' values."""
    return _Tally(urn, features, tests).table()
