"""What any model that gives each token a float can do: score sentences and corpora."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import partial

import numpy as np

from probkit.distributions.parameters import POSITIVE
from probkit.errors import InputError
from probkit.ngram.back_off_table import BackOffTable
from probkit.ngram.conventions import UNKNOWN_ID, Conventions, NGram
from probkit.ngram.estimator import natural_log
from probkit.ngram.evaluation import Evaluation, Powers
from probkit.ngram.vocabulary import Vocabulary
from probkit.numbers.conversion import NumberLike, measured
from probkit.numbers.notation import literal
from probkit.text.arrays import Floats, Integers, Mask, run_starts
from probkit.text.corpus import Corpus, Encoded, Found, look_up
from probkit.text.tokenizers import Sentence, Token
from probkit.values import Value

LONG_SENTENCE = 2000  # tokens: from here arrays are quicker than a loop


class LanguageModel(Value, ABC):
    """The calls that an `NGramModel` and an `ArpaModel` share."""

    conventions: Conventions

    @property
    def order(self) -> int:
        return self.conventions.order

    @property
    @abstractmethod
    def vocabulary(self) -> Vocabulary:
        """V: the words that the model predicts."""

    @abstractmethod
    def _knows(self, token: Token) -> bool: ...

    @abstractmethod
    def _known(self, tokens: list[Token]) -> Mask: ...

    @property
    @abstractmethod
    def _table(self) -> BackOffTable | None:
        """The model in its quickest form, if it has one."""

    def _table_for_bulk(self) -> BackOffTable | None:
        return self._table

    def _scored_without_table(self, tokens: int) -> None:
        """For a model that decides by its use when to build its table."""

    @abstractmethod
    def _token_logs(self, text: Encoded) -> Floats:
        """The natural logarithm of each token's probability; NaN if undefined, and 0 for `<s>`."""

    def _raise_undefined(self, ngram: NGram) -> None:
        """Raise the error that says why this n-gram has no probability."""

    def _powers(self, text: Encoded) -> Powers | None:
        return None

    def _ngram(self, word: Token, given: Iterable[Token]) -> NGram:
        if isinstance(word, list) or (isinstance(word, tuple) and self._is_ngram(word)):
            raise InputError(
                f"expected one word, not {literal(word)}: sentence_probability takes several"
            )
        ngram = (*self.conventions.context(given), self.conventions.token(word))
        for token in ngram:
            parts = token.split() if isinstance(token, str) else ()
            if len(parts) > 1 and not self._knows(token) and all(map(self._knows, parts)):
                raise InputError(
                    f"{literal(token)} is {len(parts)} words: write probability("
                    f"{literal(parts[-1])}, given={literal(parts[:-1])}), or sentence_probability"
                )
        return ngram

    def _is_ngram(self, word: NGram) -> bool:
        """A tuple may be one token, such as a word with its tag."""
        return not self._knows(word) and all(map(self._knows, word))

    def log_probability(self, sentence: Sentence, base: NumberLike = 2) -> float:
        """The logarithm of a sentence's probability, in bits unless another base is given."""
        unit, table, padded = log_of_base(base), self._table, self.conventions.padded(sentence)
        if table is None or len(padded) > LONG_SENTENCE:
            return self._sentence_log(padded) / unit
        return sum(table.sentence_logs(table.numbered(padded))[self.conventions.start :]) / unit

    def _sentence_log(self, padded: list[Token]) -> float:
        return self.log_probabilities([padded], math.e)[0]

    def log_probabilities(
        self, corpus: Corpus, base: NumberLike = 2, *, encoding: str | None = None
    ) -> list[float]:
        """`log_probability` of each sentence, much faster than one at a time."""
        unit, conventions = log_of_base(base), self.conventions
        if table := self._table_for_bulk():
            score = partial(_sentence_logs, table, conventions)
            parts = look_up(
                corpus, conventions.tokenizer, table.index, table.stranger, score, encoding
            )
        else:
            text = conventions.read(corpus, encoding, skip_blank=False).encoded()
            parts = [self.sentence_logs(text)]
            self._scored_without_table(len(text.ids))
        logs: list[float] = (np.concatenate([np.zeros(0), *parts]) / unit).tolist()
        return logs

    def sentence_logs(self, text: Encoded) -> Floats:
        """The natural logarithm of the probability of sentences that have their markers."""
        logs = self._token_logs(text)
        sums = _sums(logs, text.lengths)
        if np.isnan(sums).any():
            self._require_defined(text, logs, _first_stops(logs, text.sentence_numbers()))
        return sums

    def _require_defined(self, text: Encoded, logs: Floats, stops: Integers) -> None:
        undefined = stops[np.isnan(logs[stops])]
        if len(undefined):
            self._raise_undefined(self._ngram_at(text, undefined[0]))

    def _ngram_at(self, text: Encoded, place: int) -> NGram:
        starts = np.cumsum(text.lengths) - text.lengths
        first = max(starts[starts.searchsorted(place, "right") - 1], place - self.order + 1)
        return tuple(text.words[word] for word in text.ids[first : place + 1])

    def perplexity(self, corpus: Corpus, *, encoding: str | None = None) -> float:
        """P(corpus) ** (-1/N) over the N predicted tokens; `inf` if one has probability 0."""
        return self.evaluate(corpus, encoding=encoding).perplexity

    def evaluate(self, corpus: Corpus, *, encoding: str | None = None) -> Evaluation:
        """The perplexity of a corpus, with the figures behind it."""
        text = self.conventions.read(corpus, encoding).encoded()
        tokens = len(text.ids) - self.conventions.start * len(text.lengths)
        if not tokens:
            raise InputError("the corpus is empty: there is no token to predict")
        logs = self._token_logs(text)
        stops = _first_stops(logs, text.sentence_numbers())
        zeros = stops[logs[stops] == -np.inf]
        if not len(zeros):
            self._require_defined(text, logs, stops)
        is_known = self._known(text.words)
        is_known[: UNKNOWN_ID + 1] = True, True, False
        known = is_known[text.ids]
        return Evaluation(
            log_probability=-np.inf if len(zeros) else float(logs.sum()),
            known_log_probability=float(logs[known].sum()),
            sentences=len(text.lengths),
            tokens=tokens,
            unknown=len(known) - int(known.sum()),
            first_zero=self._ngram_at(text, zeros[0]) if len(zeros) else None,
            powers=self._powers(text),
        )


def _sentence_logs(table: BackOffTable, conventions: Conventions, text: Found) -> Floats:
    ids, lengths = conventions.marked(text)
    logs = table.token_logs(ids, lengths)
    if conventions.start:
        logs[np.cumsum(lengths) - lengths] = 0
    return _sums(logs, lengths)


def _sums(logs: Floats, lengths: Integers) -> Floats:
    """Each sentence's logarithm. A product stops at a zero, even if a later factor is undefined."""
    sentences = np.repeat(np.arange(len(lengths)), lengths)
    sums = np.bincount(sentences, logs, len(lengths)).astype(float)
    if np.isnan(sums).any():
        stops = _first_stops(logs, sentences)
        sums[sentences[stops]] = logs[stops]
    return sums


def _first_stops(logs: Floats, sentences: Integers) -> Integers:
    """In each sentence that has one, the first token whose probability is 0 or undefined."""
    stops = np.flatnonzero(~np.isfinite(logs))
    return stops[run_starts(sentences[stops])]


def log_of_base(base: NumberLike) -> float:
    """The answer is a float, so the base may be one too, such as `math.e`."""
    if (type(base) is int or type(base) is float) and 1 < base < math.inf:
        return math.log(base)
    number = POSITIVE.read(measured(base), "the base of a logarithm")
    if not (unit := natural_log(number)):
        raise InputError("the base of a logarithm cannot be 1")
    return unit
