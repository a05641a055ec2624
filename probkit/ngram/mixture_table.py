"""A model that does not back off, with its numbers worked out for scoring one sentence at a time.

A word that never follows a seen context has the context's weight times a share, which belongs to
the longest ending of the n-gram that was counted. Rows are those of the count tables.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from probkit.ngram.bulk import NGrams, logarithms
from probkit.ngram.statistics import Statistics
from probkit.ngram.tables import SHIFT, words_of
from probkit.text.arrays import Floats, Mask


class _Order(NamedTuple):
    """Natural logarithms. Python reads a `memoryview` several times as fast as an array."""

    firsts: Sequence[int]
    """For each row of the order below, where the n-grams that follow it begin."""
    weights: Sequence[float]
    """For each row of the order below."""
    words: Sequence[int]
    logs: Sequence[float]
    shares: Sequence[float]
    after_unseen: Sequence[float]


class MixtureTable:
    """`in_vocabulary` has an entry for each word, and a last for a word that is in no table."""

    def __init__(self, statistics: Statistics, in_vocabulary: Mask) -> None:
        self._backs_off = statistics.smoother.backs_off
        self._orders: list[_Order] = []
        below, words = None, np.arange(len(in_vocabulary))
        for keys, _, links in statistics.levels:
            if below:
                ngrams = NGrams(statistics, keys, np.arange(len(keys)), below, links)
            else:
                keys = words
                ngrams = NGrams(statistics, keys, np.append(words[:-1], -1), None, 0 * words)
            weights = np.zeros(len(below.counts) if below else 1)
            weights[ngrams.contexts] = ngrams.log_weights
            firsts = keys.searchsorted(np.arange(len(weights) + 1) << SHIFT).astype(np.int32)
            numbers: list[Floats] = [ngrams.logs, np.zeros(0), np.zeros(0)]
            if ngrams.order < statistics.order:
                numbers[1:] = logarithms(ngrams.shares), logarithms(ngrams.after_unseen)
            if not below:  # NaN, which means undefined, stays
                numbers = [n + np.where(in_vocabulary[: len(n)], 0, -np.inf) for n in numbers]
            columns: list[Any] = [firsts, weights, words_of(keys), *numbers]
            self._orders.append(_Order(*(column.data for column in columns)))
            below = ngrams

    def sentence_logs(self, ids: list[int]) -> list[float]:
        """The logarithm for each token of one sentence; NaN if it is undefined."""
        (unigrams, *higher), logs = self._orders, []
        rows: list[int] = []  # of the counted n-grams that end at the latest word
        for place, word in enumerate(ids):
            contexts, rows, longest, seen = rows, [word], unigrams, 0
            log = unigrams.logs[word]
            for context, order in zip(contexts, higher, strict=False):
                firsts, weights, words, listed, _, _ = order
                if (low := firsts[context]) == (high := firsts[context + 1]):
                    break
                seen += 1
                if (row := bisect_left(words, word, low, high)) < high and words[row] == word:
                    log, longest = listed[row], order
                    rows.append(row)
                else:
                    log = weights[context] + longest.shares[rows[-1]]
            if seen < place and seen < len(higher) and not self._backs_off:
                log = longest.after_unseen[rows[-1]]
            logs.append(log)
        return logs
