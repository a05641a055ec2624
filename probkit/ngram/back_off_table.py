"""A back-off model with all its numbers worked out, in hash tables: the quickest form to score.

log P(w | h) is the number listed for h w, or else the weight of h plus log P(w | h less its first
word). Keys and rows are as in `tables`, but in any order.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from probkit.ngram.conventions import START_ID
from probkit.ngram.tables import SHIFT, packed
from probkit.text.arrays import Floats, Integers
from probkit.text.corpus import Encoded, pieces_of
from probkit.text.hash_table import MULTIPLIER, HashTable
from probkit.text.threads import in_parallel
from probkit.text.tokenizers import Token
from probkit.text.word_index import WordIndex

_PIECE = 1 << 16  # tokens scored at a time


class Order(NamedTuple):
    """The n-grams of one order above the first, with natural logarithms."""

    table: HashTable
    logs: Floats
    """NaN for an n-gram that is only a context, and once more at the end for row -1."""
    context_weights: Floats
    """For each row of the order below."""


class BackOffTable:
    """`unigrams` has a logarithm for each number in `index`, and for that of a `stranger`."""

    def __init__(
        self, index: WordIndex, stranger: int, unigrams: Floats, orders: Sequence[Order]
    ) -> None:
        self.index, self.stranger, self.unigrams, self.orders = index, stranger, unigrams, orders

    def __reduce__(self) -> tuple[Any, ...]:
        return BackOffTable, (self.index, self.stranger, self.unigrams, self.orders)

    def token_logs(self, ids: Integers, lengths: Integers) -> Floats:
        """The logarithm for each token of some sentences."""
        logs = self.unigrams.take(ids)
        continues = np.ones(len(ids) + 1, bool)
        continues[0] = continues[np.cumsum(lengths)] = False
        places = continues.nonzero()[0]
        contexts = ids.take(places - 1)
        for table, listed, weights in self.orders:
            rows = table.find([packed(contexts, ids.take(places))])
            found = listed.take(rows)
            absent = np.isnan(found).nonzero()[0]
            found[absent] = logs.take(places.take(absent)) + weights.take(contexts.take(absent))
            logs[places] = found
            places += 1
            longer = ((rows >= 0) & continues.take(places)).nonzero()[0]
            places, contexts = places.take(longer), rows.take(longer)
        return logs

    def text_logs(self, text: Encoded) -> Floats:
        """The same for sentences that have their own numbering. `<s>` gets 0."""
        ids = self.index.of_tokens(text.words, self.stranger)[text.ids]
        pieces = in_parallel(lambda p: self.token_logs(*p), pieces_of(ids, text.lengths, _PIECE))
        return np.where(ids == START_ID, 0, np.concatenate([np.zeros(0), *pieces]))

    @cached_property
    def _views(self) -> tuple[Any, list[tuple[Any, ...]]]:
        """Python reads one item of a `memoryview` several times as fast as one of an array."""
        orders = [
            (t.shift, len(t.slots) - 1, t.slots.data, t.keys[0].data, logs.data, weights.data)
            for t, logs, weights in self.orders
        ]
        return self.unigrams.data, orders

    def numbered(self, tokens: Iterable[Token]) -> list[int]:
        return list(map(self.index.numbers.get, tokens, repeat(self.stranger)))

    def sentence_logs(self, ids: list[int]) -> list[float]:
        """`token_logs` of one sentence. Arrays would cost more to set up than it takes."""
        unigrams, orders = self._views
        logs = [unigrams[word] for word in ids]
        last = len(ids) - 1
        contexts = zip(range(1, last + 1), ids, strict=False)
        for shift, mask, slots, keys, listed, weights in orders:
            longer = []
            for place, context in contexts:
                # The search of `HashTable.find`, inline: a call would take as long again.
                key = context << SHIFT | ids[place]
                slot, step = key * MULTIPLIER >> shift & mask, 0
                while (row := slots[slot]) >= 0 and keys[row] != key:
                    step += 1
                    slot = slot + step & mask
                if (log := listed[row]) == log:
                    logs[place] = log
                else:
                    logs[place] += weights[context]
                if row >= 0 and place < last:
                    longer.append((place + 1, row))
            if not longer:
                break
            contexts = longer  # type: ignore[assignment]  # pairs, as before
        return logs
