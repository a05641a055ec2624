"""A smoother's formula on arrays of n-grams, in floats."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

from probkit.ngram.evidence import Evidence, Followers, Quantity, Raw
from probkit.ngram.smoothing.base import BackOff
from probkit.ngram.statistics import Statistics
from probkit.ngram.tables import contexts_of, find, packed, taken, words_of
from probkit.ngram.walk import Walk
from probkit.text.arrays import Floats, Integers, run_starts

_AT_ONCE = 1 << 15  # n-grams: few enough to stay in the processor's cache
_PIECE = 1 << 17
_TINY = 1e-200  # far below what a count gives, and far above where floats lose digits


class NGrams:
    """Some n-grams of one order, with the model's numbers for them.

    Their sorted `keys` are in these `rows` of the model's table, and `links` leads from each to
    its suffix among the n-grams `below`.
    """

    def __init__(
        self,
        statistics: Statistics,
        keys: Integers,
        rows: Integers,
        below: NGrams | None,
        links: Integers,
    ) -> None:
        self.statistics, self.below, self.links = statistics, below, links
        self.order: int = below.order + 1 if below else 1
        self.counts = taken(statistics.counts[self.order - 1], rows, 0)
        self._is_absent = rows < 0
        starts = run_starts(contexts_of(keys))
        self._firsts = starts.nonzero()[0].astype(np.int32)
        self.contexts = contexts_of(keys[starts])
        """The distinct contexts, as rows of the model's table below."""
        self.followers = statistics.followers_of_each(self.order, self.contexts)
        self.owners = np.cumsum(starts, dtype=np.int32) - 1
        """For each n-gram, its place in `contexts`."""

    def _evaluated(
        self,
        formula: Callable[[Bulk], Quantity],
        otherwise: Callable[[Bulk], Quantity],
        places: Integers | None = None,
    ) -> Floats:
        """A formula where the context was seen, and another elsewhere. NaN means undefined."""
        values = np.empty(len(self.counts if places is None else places))
        for first in range(0, len(values), _AT_ONCE):
            some = slice(first, first + _AT_ONCE)
            at = Bulk(self, some if places is None else places[some])
            with np.errstate(all="ignore"):  # in branches that are not chosen
                seen = formula(at)
            seen = np.nan if seen is None else seen
            values[some] = np.where(at.followers.total > 0, seen, otherwise(at))
        return values

    @cached_property
    def probabilities(self) -> Floats:
        """After a context of this length."""
        return self._evaluated(self.statistics.smoother.probability, Bulk.after_unseen_below)

    @cached_property
    def after_unseen(self) -> Floats:
        """The probabilities after a longer context that was never seen."""
        smoother = self.statistics.smoother
        if smoother.backs_off:
            return self.probabilities
        return self._evaluated(smoother.after_unseen, Bulk.after_unseen_below)

    @property
    def shares(self) -> Floats:
        return self._evaluated(self.statistics.smoother.share, lambda _: np.nan)

    @cached_property
    def log_weights(self) -> Floats:
        """For each context, the logarithm of what it hands down to the order below."""
        weight = self.statistics.smoother.weight
        return logarithms(self._evaluated(weight, lambda _: 1.0, self._firsts))

    @cached_property
    def logs(self) -> Floats:
        """The natural logarithms of `probabilities`, also where those underflow."""
        logs = logarithms(self.probabilities)
        if isinstance(self.statistics.smoother, BackOff):
            # A word that keeps no count of its own has a product of weights, which can be tiny.
            handed = (self._is_absent | (self.probabilities < _TINY)).nonzero()[0]
            below, uniform = self.below, -math.log(self.statistics.size)
            lower = below.logs[self.links[handed]] if below else uniform
            logs[handed] = lower + self.log_weights[self.owners[handed]]
        return logs

    def forget_far_below(self) -> None:
        """Free the orders that a back-off formula will not read again."""
        if self.below and isinstance(self.statistics.smoother, BackOff):
            self.below.below = None


class Bulk(Evidence):
    """The evidence for some of the n-grams."""

    def __init__(self, ngrams: NGrams, places: Integers | slice) -> None:
        self._below, self._links = ngrams.below, ngrams.links[places]
        self.order, self.raw_size = ngrams.order, ngrams.statistics.size
        self.raw_count = ngrams.counts[places]
        self.followers = _picked(ngrams.followers, ngrams.owners[places].astype(np.intp))
        parameters = ngrams.statistics.settings[self.order - 1].parameters
        self.parameters = {name: float(value) for name, value in parameters.items()}

    def number(self, label: str, raw: Raw) -> Quantity:
        return raw

    @cached_property
    def shorter(self) -> Bulk:
        assert self._below is not None
        return Bulk(self._below, self._links)

    def lower(self) -> Quantity:
        return self._below.probabilities.take(self._links) if self._below else 1 / self.raw_size

    def after_unseen_below(self) -> Quantity:
        return self._below.after_unseen.take(self._links) if self._below else 1 / self.raw_size

    def by_count(self, options: Sequence[Quantity]) -> Quantity:
        places = np.minimum(self.raw_count, len(options) - 1)
        return np.choose(places, options) if np.ndim(options[-1]) else np.take(options, places)

    def when(
        self, condition: Raw, then: Callable[[], Quantity], otherwise: Callable[[], Quantity]
    ) -> Quantity:
        return np.where(condition, then(), otherwise())


def _picked(followers: Followers, places: Integers) -> Followers:
    total, types, histogram, below = followers
    columns = histogram.T.take(places, axis=0).T
    return Followers(total[places], types[places], columns, below and _picked(below, places))


def logarithms(probabilities: Floats) -> Floats:
    """`-inf` for 0, without a warning."""
    with np.errstate(divide="ignore"):
        return np.log(probabilities)


def back_off_numbers(statistics: Statistics) -> Iterator[tuple[Floats, Floats]]:
    """For each order, the logarithms of every n-gram's probability and of its weight as a context.

    Nothing follows the highest order, so it has no weights.
    """
    below: NGrams | None = None
    for order, (keys, _, suffixes) in enumerate(statistics.levels, 1):
        # No order reads the highest, so it is done a piece at a time, in far less memory.
        pieces = len(keys) // _PIECE + 1 if order == statistics.order else 1
        weights, logs = np.zeros(len(below.counts) if below else 0), []
        for rows in np.array_split(np.arange(len(keys), dtype=np.int32), pieces):
            some = slice(rows[0], rows[-1] + 1) if len(rows) else rows
            ngrams = NGrams(statistics, keys[some], rows, below, suffixes[some])
            ngrams.forget_far_below()
            logs.append(ngrams.logs)
            if below:
                weights[ngrams.contexts] = ngrams.log_weights
        if below:
            yield below.logs, weights
        below = ngrams
    yield np.concatenate(logs), np.zeros(0)


def token_logs(statistics: Statistics, ids: Integers, lengths: Integers) -> Floats:
    """The logarithm for each token of some padded sentences. Each distinct n-gram is done once."""
    is_met = np.zeros(ids.max() + 1, bool)
    is_met[ids] = True
    words, ranks = is_met.nonzero()[0], np.empty(len(is_met), np.int32)
    ranks[words] = np.arange(len(words))  # in the model's order, so that keys come out sorted
    walk = Walk(ranks.take(ids), lengths, len(words))
    keys, links, ngrams = words, words, None
    logs, asked = np.empty(len(ids)), _orders_asked(lengths, statistics.order)
    for order, table in enumerate(statistics.keys, 1):
        rows = find(table, keys)
        ngrams = NGrams(statistics, keys, rows, ngrams, links)
        ngrams.forget_far_below()
        places = walk.places.astype(np.intp)
        found = ngrams.logs.repeat(walk.counts)
        if not statistics.smoother.backs_off:
            cut_short = logarithms(ngrams.after_unseen).repeat(walk.counts)
            found = np.where(asked[places] == order, found, cut_short)
        logs[places] = found  # a longer n-gram overwrites this, if the model has its context
        if order < statistics.order:
            keys, _, links = walk.extend(rows >= 0)
            keys = packed(rows.take(contexts_of(keys)), words.take(words_of(keys)))
    return logs


def _orders_asked(lengths: Integers, order: int) -> Integers:
    """The length of each token's n-gram, which the start of its sentence may cut short."""
    places: Integers = np.arange(1, lengths.sum() + 1)
    places -= np.repeat(np.cumsum(lengths) - lengths, lengths)
    return places.clip(max=order).astype(np.int8)
