"""How often each n-gram occurs in a corpus."""

from __future__ import annotations

import hashlib
from collections.abc import Hashable, Iterator
from functools import cached_property
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np

from probkit.display import MAX_ROWS, html_table
from probkit.errors import InputError
from probkit.io.models import State, require, tokens_from, tokens_state
from probkit.ngram.conventions import MARKERS, START_ID, Conventions, NGram, phrase
from probkit.ngram.levels import combined, counted, levels_from, levels_state
from probkit.ngram.tables import Level, find_one, spelled
from probkit.numbers.conversion import whole_number
from probkit.numbers.notation import literal
from probkit.text.arrays import Integers
from probkit.text.corpus import Corpus, Indexed
from probkit.text.tokenizers import START, Token, Tokenizer, TokenizerLike
from probkit.text.word_index import WordIndex, index_of, numbered
from probkit.values import Value

_MERGE_AT = 8  # times the size of the first of the parts to be merged
_SPELLED_AT_ONCE = 1 << 12


class _Part(NamedTuple):
    vocabulary: WordIndex
    levels: list[Level]
    size: int

    @classmethod
    def of(cls, vocabulary: WordIndex, levels: list[Level]) -> _Part:
        return cls(vocabulary, levels, sum(len(level.keys) for level in levels))


class NGramCounts(Value):
    """The counts of a corpus's n-grams, of every order up to `order`. They add, and they pickle.

    >>> counts = NGramCounts(["I am Sam"], order=2) + NGramCounts(["Sam I am"], order=2)
    >>> counts["I", "am"], counts["Sam"], counts.count_of_counts(2)
    (2, 2, {1: 6, 2: 1})
    """

    conventions: Conventions
    _parts: list[_Part]
    """Tables whose sum this is. They are merged when it is first read."""

    def __init__(
        self,
        corpus: Corpus,
        order: int,
        *,
        tokenizer: TokenizerLike = "words",
        lowercase: bool = False,
        start: bool = True,
        end: bool | None = None,
        count_start: bool = False,
        encoding: str | None = None,
    ) -> None:
        conventions = Conventions.of(
            order, start, end, Tokenizer(tokenizer, lowercase), count_start
        )
        text = conventions.read(corpus, encoding)
        self._set(
            conventions=conventions,
            _parts=[_Part.of(text.vocabulary, counted(text, conventions.order))],
        )

    @classmethod
    def _of(cls, conventions: Conventions, words: list[Token], levels: list[Level]) -> NGramCounts:
        return cls._sum_of(conventions, [_Part.of(WordIndex(words), levels)])

    @classmethod
    def of_text(cls, conventions: Conventions, text: Indexed) -> NGramCounts:
        """The counts of a text that already has its markers. Its ids are overwritten."""
        return cls._sum_of(
            conventions, [_Part.of(text.vocabulary, counted(text, conventions.order))]
        )

    @classmethod
    def _sum_of(cls, conventions: Conventions, parts: list[_Part]) -> NGramCounts:
        counts = cls.__new__(cls)
        counts._set(conventions=conventions, _parts=parts)
        return counts

    @property
    def _whole(self) -> _Part:
        if len(self._parts) > 1:
            self._set(_parts=[_merged(self._parts)])
        return self._parts[0]

    @property
    def word_index(self) -> WordIndex:
        return self._whole.vocabulary

    @property
    def words(self) -> list[Token]:
        """By number, the markers first."""
        return self._whole.vocabulary.words

    @property
    def levels(self) -> list[Level]:
        return self._whole.levels

    @property
    def order(self) -> int:
        return self.conventions.order

    @property
    def index(self) -> dict[Token, int]:
        """The number of each word."""
        return self._whole.vocabulary.numbers

    def __getitem__(self, ngram: Token | NGram) -> int:
        """The count of a word or of a tuple of words; 0 if it never occurs."""
        tokens = list(
            map(self.conventions.token, ngram if isinstance(ngram, tuple | list) else [ngram])
        )
        while tokens[:2] == [START, START]:
            del tokens[0]
        if len(tokens) > self.order:
            raise InputError(
                f'"{phrase(tokens)}" has {len(tokens)} words, but the counts stop at '
                f"order={self.order}: count again with order={len(tokens)}"
            )
        row = 0
        for level, token in zip(self.levels, tokens, strict=False):
            row = find_one(level.keys, row, self.index.get(token, len(self.words)))
        if not tokens:
            return self.total(1)
        return int(self.levels[len(tokens) - 1].counts[row]) if row >= 0 else 0

    def __contains__(self, ngram: Token | NGram) -> bool:
        return self[ngram] > 0

    def __len__(self) -> int:
        return self.distinct()

    def __iter__(self) -> Iterator[NGram]:
        """The n-grams of the highest order."""
        rows = np.flatnonzero(self.predicted())
        pieces = np.array_split(rows, len(rows) // _SPELLED_AT_ONCE + 1)
        return chain.from_iterable(self._ngrams(self.order, some) for some in pieces)

    def predicted(self, order: int | None = None) -> Integers:
        """The counts in one table. `<s>` is never predicted, so as a rule it is not a unigram."""
        order = self._order(order)
        counts = self.levels[order - 1].counts
        has_start = order > 1 or self.conventions.count_start
        return counts if has_start else np.append(0, counts[START_ID + 1 :])

    def _order(self, order: int | None) -> int:
        order = self.order if order is None else whole_number(order, "order", least=1)
        if order > self.order:
            raise InputError(f"there are no {order}-grams: the counts stop at order={self.order}")
        return order

    def total(self, order: int | None = None) -> int:
        """How many n-grams of this order (by default the highest) occur, with repeats."""
        return int(self.predicted(order).sum())

    def distinct(self, order: int | None = None) -> int:
        """How many different n-grams of this order occur."""
        return int(np.count_nonzero(self.predicted(order)))

    def count_of_counts(self, order: int | None = None) -> dict[int, int]:
        """For each count r above 0, how many n-grams of this order occur r times."""
        counts, numbers = np.unique(self.predicted(order), return_counts=True)
        return {r: n for r, n in zip(counts.tolist(), numbers.tolist(), strict=True) if r}

    def items(self, order: int | None = None) -> list[tuple[NGram, int]]:
        """Each n-gram of this order with its count."""
        return self._rows(self._order(order), np.flatnonzero(self.predicted(order)))

    def most_common(self, n: int, order: int | None = None) -> list[tuple[NGram, int]]:
        """The n most frequent n-grams of this order, with their counts."""
        n = min(whole_number(n, "n"), self.distinct(order))
        return self._rows(self._order(order), np.argsort(-self.predicted(order), kind="stable")[:n])

    def _rows(self, order: int, rows: Integers) -> list[tuple[NGram, int]]:
        counts = self.levels[order - 1].counts[rows].tolist()
        return list(zip(self._ngrams(order, rows), counts, strict=True))

    def _ngrams(self, order: int, rows: Integers) -> Iterator[NGram]:
        columns = spelled([level.keys for level in self.levels[:order]], rows)
        return zip(*(map(self.words.__getitem__, c.data) for c in columns), strict=True)

    def renumbered(self, words: list[Token], missing: int) -> NGramCounts:
        """The counts over another list of words. A word that it lacks counts as `missing`."""
        numbers = numbered(self.words, index_of(words), missing)
        return self._of(self.conventions, words, combined([(self.levels, numbers)], len(words)))

    def _seen(self) -> list[Token]:
        """The words that occur, apart from the markers."""
        occur = self.levels[0].counts[len(MARKERS) :] > 0
        return list(compress(self.words[len(MARKERS) :], occur.tolist()))

    def compact(self) -> NGramCounts:
        """The same counts, with no room kept for a word that never occurs."""
        words = MARKERS + self._seen()
        return self if len(words) == len(self.words) else self.renumbered(words, START_ID)

    def __add__(self, other: NGramCounts) -> NGramCounts:
        if not isinstance(other, NGramCounts):
            raise InputError(f"counts add to counts, not to {literal(other)}: use model.counts")
        if other.conventions != self.conventions:
            raise InputError(
                f"counts with {self.conventions} do not add to counts with {other.conventions}: "
                "count every shard with the same options"
            )
        # Merging at every + would make `sum` quadratic. As in a log-structured merge tree, the last
        # parts are merged only once they far outweigh the first of them.
        parts, size = self._parts + other._parts, 0
        for first in reversed(range(len(parts))):
            size += parts[first].size
            if size >= _MERGE_AT * parts[first].size:
                parts[first:] = [_merged(parts[first:])]
                size = parts[first].size
        return self._sum_of(self.conventions, parts)

    def __radd__(self, other: int) -> NGramCounts:
        """`sum` starts from 0."""
        return self if other == 0 else self + other  # type: ignore[operator]  # to raise

    @cached_property
    def _contents(self) -> Hashable:
        """The same whichever order the words were met in."""
        words = MARKERS + sorted(self._seen(), key=repr)
        digest = hashlib.sha256()
        for keys, counts, _ in self.renumbered(words, START_ID).levels:
            digest.update(np.concatenate([[len(keys)], keys, counts]).tobytes())
        return self.conventions, tuple(words), digest.digest()

    def _key(self) -> Hashable:
        return self._contents

    def __reduce__(self) -> tuple[Any, ...]:
        return self._of, (self.conventions, self.words, self.levels)

    def state(self) -> State:
        """What a saved model holds."""
        return {
            "conventions": self.conventions.state(),
            "words": tokens_state(self.words),
            "levels": levels_state(self.levels),
        }

    @classmethod
    def from_state(cls, state: State) -> NGramCounts:
        conventions, words = (
            Conventions.from_state(state["conventions"]),
            tokens_from(state["words"]),
        )
        counts = cls._of(conventions, words, levels_from(state["levels"]))
        require(len(counts.levels) == conventions.order, "its order")
        require(len(counts.index) == len(words) == len(counts.levels[0].keys), "its words")
        require(words[: len(MARKERS)] == MARKERS, "its markers")
        return counts

    def __repr__(self) -> str:
        return (
            f"<NGramCounts: {self.total(1):,} tokens, {self.distinct():,} distinct "
            f"{self.order}-grams, {self.conventions}>"
        )

    def _repr_html_(self) -> str:
        rows = ([phrase(ngram), f"{count:,}"] for ngram, count in self.most_common(MAX_ROWS + 1))
        caption = f"{self.distinct():,} distinct {self.order}-grams in {self.total(1):,} tokens"
        return html_table(caption, [f"{self.order}-gram", "count"], rows)


def _merged(parts: list[_Part]) -> _Part:
    index = index_of(dict.fromkeys(chain.from_iterable(part.vocabulary.words for part in parts)))
    tables = [(part.levels, numbered(part.vocabulary.words, index, 0)) for part in parts]
    return _Part.of(WordIndex(list(index)), combined(tables, len(index)))
