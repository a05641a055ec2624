"""Conditional probabilities from the complete counts of a corpus."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator
from fractions import Fraction
from functools import cached_property
from itertools import filterfalse
from random import Random
from typing import Any

import numpy as np

from probkit.derivation.steps import Equation, Step
from probkit.distributions.categorical import Categorical, weighted
from probkit.distributions.finite import Weights
from probkit.errors import InputError, UndefinedError, UnsupportedError
from probkit.io.models import State
from probkit.ngram.back_off_table import BackOffTable, Order
from probkit.ngram.bulk import back_off_numbers, token_logs
from probkit.ngram.conventions import MARKERS, START_ID, UNKNOWN_ID, NGram, phrase
from probkit.ngram.counts import NGramCounts
from probkit.ngram.estimator import Estimator, require_numeric, unseen_context
from probkit.ngram.exact import Arithmetic, Cell, Exact, conditional, estimate, working
from probkit.ngram.mixture_table import MixtureTable
from probkit.ngram.smoothing.base import BackOff, Smoother
from probkit.ngram.statistics import Statistics
from probkit.ngram.urns import Choices, ExactUrn
from probkit.ngram.vocabulary import Lexicon, UnknownRule, Vocabulary
from probkit.numbers.arithmetic import expression
from probkit.numbers.comparison import equivalent
from probkit.numbers.conversion import Number
from probkit.text.arrays import Floats, Mask
from probkit.text.corpus import Encoded, pieces_of
from probkit.text.hash_table import HashTable
from probkit.text.tokenizers import Token
from probkit.text.word_index import WordIndex

_PIECE = 1 << 18  # tokens scored at a time, which bounds the memory


class Fitted(Estimator):
    counts: NGramCounts
    lexicon: Lexicon
    statistics: Statistics

    def __init__(
        self,
        counts: NGramCounts,
        smoother: Smoother[Any],
        unknown: UnknownRule,
        size: int | None,
        shared: WordIndex | None = None,
    ) -> None:
        if not counts.levels[0].counts[UNKNOWN_ID:].any():
            raise InputError("the corpus is empty: a model needs at least one word")
        lexicon = Lexicon(counts, unknown, size, shared)
        statistics = Statistics(counts, smoother, lexicon.size)
        self._set(counts=counts, lexicon=lexicon, statistics=statistics, smoother=smoother)
        self._set(conventions=counts.conventions, settings=statistics.settings, size=lexicon.size)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.lexicon.words())

    @cached_property
    def _arithmetic(self) -> Arithmetic:
        return Arithmetic(self.smoother, self.settings, self.size)

    @cached_property
    def _choices(self) -> Choices:
        self.require_named_words()
        return Choices(self.statistics, self._arithmetic, self.lexicon.members)

    def require_named_words(self) -> None:
        if self.size > len(self.lexicon.members):
            raise UndefinedError(
                f"vocabulary_size={self.size} leaves words of V without names, so they cannot be "
                "listed or drawn: name them with vocabulary="
            )

    def suits_floats(self) -> bool:
        """Can floats follow the formula without underflow or cancellation? Symbols raise."""
        parameters = [p for setting in self.settings for p in setting.parameters.values()]
        for parameter in parameters:
            require_numeric(parameter)
        return all(map(_suits_floats, parameters))

    def knows(self, token: Token) -> bool:
        return self.lexicon.knows(token)

    def known(self, tokens: list[Token]) -> Mask:
        return self.lexicon.vocabulary.of_tokens(tokens, -1) >= 0

    def count(self, ngram: NGram) -> int:
        cells = self._cells(ngram[:-1], self.lexicon.number(ngram[-1]))
        return cells[-1].occurrences if len(cells) == len(ngram) else 0

    def _cells(self, context: NGram, word: int | None = None) -> list[Cell]:
        """A cell for each ending of the context that has counts after it, the shortest first."""
        statistics, contexts = self.statistics, [0]
        for token in context:
            contexts = statistics.advance(contexts, self.lexicon.number(token))
        rows = [0] if word is None else statistics.advance(contexts, word)
        cells = []
        for order, row in enumerate(contexts, 1):
            followers = statistics.followers(order, row)
            if not followers.total:
                break
            count = statistics.counts[order - 1].item(rows[order]) if order < len(rows) else 0
            cells.append(Cell(count, row, followers))
        return cells

    def conditional(self, ngram: NGram) -> Number:
        word = self.lexicon.number(ngram[-1])
        value = estimate(self._arithmetic, self._cells(ngram[:-1], word), len(ngram))
        if value is None:
            raise unseen_context(ngram[:-1])
        if self.lexicon.has[word]:
            return value
        return Fraction(0) if self._arithmetic.is_rational else expression(0)

    def steps(self, ngram: NGram) -> list[Step]:
        word, value = self.lexicon.number(ngram[-1]), self.conditional(ngram)
        if not self.lexicon.has[word]:
            return [Equation(f'"{phrase(ngram[-1:])}" is not in V', conditional(ngram, value), 0)]
        return working(self._arithmetic, self._cells(ngram[:-1], word), ngram, value)

    def distribution(self, context: NGram) -> Categorical[Token, Any]:
        cells, asked = self._cells(context), len(context) + 1
        masses, kinds = self._choices.masses(cells, asked)
        if masses[0] is None:
            raise unseen_context(context)
        weights, whole = Weights.of(range(len(masses)), masses)
        words = map(self.counts.words.__getitem__, self.lexicon.members.tolist())
        table = dict(zip(words, map(weights.__getitem__, kinds.tolist()), strict=True))
        for marker in filter(table.__contains__, MARKERS):
            table[marker] = table.pop(marker)  # moves it to the end, as in `vocabulary`
        may_lose_mass = len(cells) < asked and not self.smoother.backs_off
        if may_lose_mass and not equivalent(sum(table.values()), whole):
            raise unseen_context(context)
        return weighted(table, whole)

    def draw(self, context: NGram, random: Random) -> Token:
        if not self._arithmetic.is_rational:
            raise UnsupportedError(
                f"exact sampling needs rational parameters, unlike {self.smoother}"
            )
        cells, urn = self._cells(context), ExactUrn(self._choices, random)
        if not cells:
            return self.counts.words[urn.any_word()]
        seen = len(cells) > len(context)
        draw = self.smoother.draw if seen else self.smoother.draw_after_unseen
        try:
            return self.counts.words[draw(Exact(self._arithmetic, cells), urn)]
        except UndefinedError:
            raise unseen_context(context) from None

    def token_logs(self, text: Encoded) -> Floats:
        if not self.suits_floats():
            return super().token_logs(text)
        ids, lengths = self.lexicon.numbers(text.words)[text.ids], text.lengths
        pieces = (
            token_logs(self.statistics, *p) for p in pieces_of(ids, lengths, _PIECE) if len(p[0])
        )
        logs = np.concatenate([np.zeros(0), *pieces])
        logs[~self.lexicon.has[ids] & ~np.isnan(logs)] = -np.inf
        logs[ids == START_ID] = 0
        return logs

    @cached_property
    def _sentence_table(self) -> BackOffTable | MixtureTable | None:
        if isinstance(self.smoother, BackOff) or not self.suits_floats():
            return self.back_off_table
        return MixtureTable(self.statistics, self.lexicon.has)

    def sentence_log(self, padded: list[Token]) -> float:
        if table := self._sentence_table:
            logs = table.sentence_logs(self.lexicon.numbered(padded))[self.conventions.start :]
            if math.isnan(total := sum(logs)):  # a product stops at its first zero
                total = next(filterfalse(math.isfinite, logs))
            if not math.isnan(total):
                return total
        return super().sentence_log(padded)  # it says which factor is undefined

    def back_off_numbers(self) -> Iterator[tuple[Floats, Floats]]:
        """For each order, the logarithms of the probabilities and of the weights."""
        for order, (logs, weights) in enumerate(back_off_numbers(self.statistics), 1):
            yield np.where(self.lexicon.has[:-1], logs, -np.inf) if order == 1 else logs, weights

    @cached_property
    def back_off_table(self) -> BackOffTable | None:
        if not isinstance(self.smoother, BackOff) or not self.suits_floats():
            return None
        numbers, orders = self.back_off_numbers(), []
        unigrams, weights = next(numbers)
        for keys, (logs, above) in zip(self.statistics.keys[1:], numbers, strict=True):
            # The unigrams' last entry, here and below, is for a word that is in no table.
            orders.append(
                Order(HashTable.of([keys]), np.append(logs, np.nan), np.append(weights, 0))
            )
            weights = above
        lexicon, uncounted = self.lexicon, np.array([-np.inf])
        if lexicon.has[lexicon.nothing]:
            uncounted = token_logs(self.statistics, np.array([lexicon.nothing]), np.array([1]))
        return BackOffTable(lexicon.index, lexicon.stranger, np.append(unigrams, uncounted), orders)

    @property
    def entries(self) -> int:
        return sum(map(len, self.statistics.keys))

    def with_smoother(self, smoother: Smoother[Any]) -> Fitted:
        return Fitted(self.counts, smoother, self.lexicon.unknown, self.size, self.lexicon.shared)

    def description(self) -> str:
        return f"unknown={self.lexicon.unknown!r}, {self.counts.total(1):,} training tokens"

    def state(self) -> State:
        return {"counts": self.counts.state(), "unknown": self.lexicon.unknown, "size": self.size}

    def _key(self) -> Hashable:
        return self.smoother, self.lexicon.unknown, self.size, self.vocabulary, self.counts

    def __reduce__(self) -> tuple[Any, ...]:
        lexicon = self.lexicon
        return Fitted, (self.counts, self.smoother, lexicon.unknown, self.size, lexicon.shared)


def _suits_floats(parameter: Number) -> bool:
    """Is it far from underflow, and not so near a whole count that their difference is lost?"""
    if parameter == 0 or not 1e-20 < parameter < 1e20:
        return bool(parameter == 0)
    return not 0 < abs(parameter - max(1, round(float(parameter)))) < 1e-5
