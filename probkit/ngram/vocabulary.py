"""The words that a model predicts."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import repeat
from typing import Literal, TypeAlias, overload

import numpy as np

from probkit.display import listed
from probkit.errors import InputError
from probkit.ngram.conventions import MARKERS, UNKNOWN_ID
from probkit.ngram.counts import NGramCounts
from probkit.numbers.conversion import one_of, whole_number
from probkit.numbers.notation import literal
from probkit.text.arrays import Integers
from probkit.text.tokenizers import END, UNKNOWN, Token, token_list
from probkit.text.word_index import WordIndex
from probkit.values import Value

UnknownRule: TypeAlias = Literal["token", "zero"]


class Vocabulary(Value, Sequence[Token]):
    """V: a sequence of distinct words that compares as a set, and in which `in` is quick."""

    _words: Sequence[Token]

    def __init__(self, words: Iterable[Token]) -> None:
        self._set(_words=tuple(words))

    @cached_property
    def _members(self) -> frozenset[Token]:
        return frozenset(self._words)

    @overload
    def __getitem__(self, place: int) -> Token: ...
    @overload
    def __getitem__(self, place: slice) -> Sequence[Token]: ...
    def __getitem__(self, place: int | slice) -> Token:
        return self._words[place]

    def __len__(self) -> int:
        return len(self._words)

    def __iter__(self) -> Iterator[Token]:
        return iter(self._words)

    def __contains__(self, word: object) -> bool:
        return word in self._members

    def _key(self) -> Hashable:
        return self._members

    def __eq__(self, other: object) -> bool:
        return (
            self._members == other if isinstance(other, set | frozenset) else super().__eq__(other)
        )

    __hash__ = Value.__hash__

    def __repr__(self) -> str:
        return f"<Vocabulary of {len(self):,}: {listed(self, literal, most=20)}>"


class Lexicon:
    """Which of the counted words are in V, and what becomes of any other.

    Models that share a vocabulary each count only their own words. `shared` lists all of them.
    """

    def __init__(
        self, counts: NGramCounts, unknown: UnknownRule, size: int | None, shared: WordIndex | None
    ) -> None:
        self.index, self.shared, conventions = counts.word_index, shared, counts.conventions
        self.vocabulary = shared or self.index
        self.unknown = one_of(unknown, "unknown", ("token", "zero"))
        counted = bool(counts.levels[0].counts[UNKNOWN_ID])
        markers = [conventions.count_start, conventions.end, counted]
        words = self.vocabulary.size - len(MARKERS)
        size = None if size is None else _book_size(size, words + sum(markers))
        if size == words + sum(markers) and not counted:  # the book's V has no room for <unk>
            self.unknown = "zero"
        markers[UNKNOWN_ID] |= self.unknown == "token"
        self.nothing = self.index.size
        """The number of a word that is in no table."""
        self.stranger = UNKNOWN_ID if self.unknown == "token" else self.nothing
        """The number that a word outside V is given."""
        self.has = np.ones(self.nothing + 1, bool)
        self.has[: len(MARKERS)], self.has[self.nothing] = markers, shared is not None
        self.size = size or words + sum(markers)

    @cached_property
    def members(self) -> Integers:
        """The numbers of the counted words that are in V."""
        return np.flatnonzero(self.has[: self.nothing])

    def knows(self, token: Token) -> bool:
        return token in self.vocabulary.numbers

    def number(self, token: Token) -> int:
        return self.index.numbers.get(token, self.nothing if self.knows(token) else self.stranger)

    def numbered(self, tokens: list[Token]) -> list[int]:
        """`number` of each token of one sentence."""
        if self.shared is None:
            return list(map(self.index.numbers.get, tokens, repeat(self.stranger)))
        own, known = self.index.numbers, self.shared.numbers
        return [own.get(t, self.nothing) if t in known else self.stranger for t in tokens]

    def numbers(self, tokens: list[Token]) -> Integers:
        if self.shared is None:
            return self.index.of_tokens(tokens, self.stranger)
        is_known = self.shared.of_tokens(tokens, -1) >= 0
        return np.where(is_known, self.index.of_tokens(tokens, self.nothing), self.stranger)

    def words(self) -> list[Token]:
        """V, with the markers last."""
        markers = [word for number, word in enumerate(MARKERS) if self.has[number]]
        return self.vocabulary.words[len(MARKERS) :] + markers


def _book_size(size: int, needed: int) -> int:
    size = whole_number(size, "vocabulary_size", least=1)
    if not needed <= size < 2**53:
        raise InputError(
            f"vocabulary_size={literal(size)} does not fit the {needed:,} words that the model "
            f"predicts, {END} included unless end=False: the probabilities would not sum to 1"
        )
    return size


def restricted(
    counts: NGramCounts, vocabulary: Iterable[Token] | None, min_count: int, unknown: UnknownRule
) -> NGramCounts:
    """The counts over the chosen words, with every other word counted as `<unk>`."""
    min_count = whole_number(min_count, "min_count", least=1)
    if vocabulary is None and min_count == 1:
        return counts
    if vocabulary is None:
        frequent = np.flatnonzero(counts.levels[0].counts >= min_count).tolist()
        chosen = list(map(counts.words.__getitem__, frequent))
    elif min_count > 1:
        raise InputError("vocabulary= and min_count= both choose the words: give one of them")
    else:
        if isinstance(vocabulary, set | frozenset | dict):
            vocabulary = sorted(
                vocabulary, key=repr
            )  # a set's order would change what a seed draws
        chosen = list(map(counts.conventions.token, token_list(vocabulary, "vocabulary= must be")))
    result = counts.renumbered(list(dict.fromkeys(MARKERS + chosen)), UNKNOWN_ID)
    if unknown == "zero" and result[UNKNOWN] > counts[UNKNOWN]:
        outside = (word for word in counts.words if word not in result.index)
        raise InputError(
            f'unknown="zero" has no {UNKNOWN} for the training words outside the vocabulary '
            f'({listed(outside, literal, most=3)}): use unknown="token"'
        )
    return result
