"""Bayesian choice between language models, one for each class."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import compress
from typing import Any, Self, TypeVar, overload

import numpy as np

from probkit.classify.classes import Classes, Prior, RationalPrior, read_classes
from probkit.classify.classifier import Classifier, Clues, L, W_co
from probkit.classify.features import read_documents, tokens_of
from probkit.classify.float_filter import ROUNDING, Estimates
from probkit.derivation.steps import Equation, Step
from probkit.derivation.terms import Term
from probkit.display import listed
from probkit.distributions.protocol import W
from probkit.errors import InputError
from probkit.io.models import State, require, tokens_from, tokens_state
from probkit.ngram import AddAlpha, NGramCounts, NGramModel, Smoother
from probkit.ngram.conventions import MARKERS, UNKNOWN_ID, Conventions, phrase
from probkit.ngram.fitted import Fitted
from probkit.ngram.options import smoother_of
from probkit.ngram.state import estimator_state, smoother_from
from probkit.numbers.arithmetic import power, product
from probkit.numbers.conversion import Number, whole_number
from probkit.numbers.lazy import sympy
from probkit.numbers.notation import literal, show
from probkit.text.arrays import Floats, Integers, ranges
from probkit.text.corpus import Encoded, Indexed
from probkit.text.tokenizers import UNKNOWN, Sentence, Token, Tokenizer, TokenizerLike
from probkit.text.word_index import WordIndex

K = TypeVar("K")

_ADD_ONE = AddAlpha(1)
_LONG_DOCUMENT = 1000  # tokens: from here one document is quicker as a batch
# A smoother's floats cancel only in count - discount, and are used only where that is at least
# 1e-5 (`Fitted.suits_floats`). So each order adds a relative error below this to a probability.
_ERROR_PER_ORDER = 1e-10


class NGramClassifier(Classifier[Sentence, L, W_co]):
    """Scores a class by P(c) times the document's probability under that class's n-gram model.

    >>> words = ["the", "other", "with", "le", "elle", "lequel"]
    >>> languages = ["en", "en", "en", "fr", "fr", "fr"]
    >>> NGramClassifier.fit(words, languages, order=2, tokenizer="characters").predict("either")
    'en'
    """

    _saved_as = "NGramClassifier"
    _why_a_product = "by the chain rule, with each history cut to the model's order"
    _models: tuple[Fitted, ...]
    """Each has tables for only the words of its class, though all have one vocabulary."""

    @overload
    @classmethod
    def fit(
        cls, documents: Iterable[Sentence], labels: Iterable[K], *, order: int = ...,
        smoothing: Smoother[Fraction] | None = ..., prior: RationalPrior = ...,
        tokenizer: TokenizerLike = ..., lowercase: bool = ..., start: bool = ...,
        end: bool | None = ..., min_count: int = ...,
    ) -> NGramClassifier[K, Fraction]: ...  # fmt: skip
    @overload
    @classmethod
    def fit(
        cls, documents: Iterable[Sentence], labels: Iterable[K], *, order: int = ...,
        smoothing: Smoother[Any] | None = ..., prior: Prior = ...,
        tokenizer: TokenizerLike = ..., lowercase: bool = ..., start: bool = ...,
        end: bool | None = ..., min_count: int = ...,
    ) -> NGramClassifier[K, sympy.Expr]: ...  # fmt: skip
    @classmethod
    def fit(
        cls,
        documents: Iterable[Sentence],
        labels: Iterable[K],
        *,
        order: int = 2,
        smoothing: Smoother[Any] | None = _ADD_ONE,
        prior: Prior = None,
        tokenizer: TokenizerLike = "words",
        lowercase: bool = False,
        start: bool = True,
        end: bool | None = None,
        min_count: int = 1,
    ) -> NGramClassifier[K, Any]:
        """A model of each class's documents, each of which is one sentence to it.

        The models share the vocabulary of all the documents, or their scores would not compare.
        """
        least, batch = whole_number(min_count, "min_count", least=1), read_documents(documents)
        classes, places = read_classes(labels, len(batch), prior)
        conventions = Conventions.of(order, start, end, Tokenizer(tokenizer, lowercase))
        text = _without_rare(conventions.read(batch, skip_blank=False).encoded(), least)
        shared, smoother = WordIndex(text.words), smoother_of(smoothing)
        fitted = []
        for name, own in zip(classes.labels, _by_class(text, places), strict=True):
            if own.ids.max(initial=0) < UNKNOWN_ID:
                raise InputError(f"the documents labelled {literal(name)} have no tokens")
            fitted.append(_model_of(NGramCounts.of_text(conventions, own), smoother, shared))
        models = tuple(fitted)
        made: NGramClassifier[Any, Any] = cls._made(classes, _models=models)
        return made

    @overload
    def with_smoothing(self, smoothing: None) -> NGramClassifier[L, Fraction]: ...
    @overload
    def with_smoothing(self, smoothing: Smoother[W]) -> NGramClassifier[L, W]: ...
    def with_smoothing(self, smoothing: Smoother[Any] | None) -> NGramClassifier[L, Any]:
        """The same counts under another smoother. Nothing is recounted."""
        models = tuple(model.with_smoother(smoother_of(smoothing)) for model in self._models)
        return self._made(self._classes, _models=models)

    @cached_property
    def models(self) -> Mapping[L, NGramModel[W_co]]:
        """The language model of each class."""
        return _Models(dict(zip(self.labels, self._models, strict=True)))

    def likelihood(self, word: Hashable, *, given: L, after: Iterable[Hashable] = ()) -> W_co:
        """P(word | the words before it, c)."""
        model = NGramModel._of(self._models[self._classes.place_of(given)])
        found: W_co = self._out(model.probability(word, after))
        return found

    @property
    def _conventions(self) -> Conventions:
        return self._models[0].conventions

    @cached_property
    def _smoother_is_rational(self) -> bool:
        return isinstance(self._models[0].conditional((UNKNOWN,)), Fraction)

    @property
    def _is_rational(self) -> bool:
        return self._smoother_is_rational and super()._is_rational

    def _padded(self, example: Sentence) -> list[Token]:
        return self._conventions.padded(tokens_of(example, self._conventions.tokenizer))

    def _clues(self, example: Sentence) -> Clues:
        return Counter(self._conventions.ngrams(self._padded(example)))

    def _phrase(self, clue: Any) -> tuple[str, str]:
        return phrase(clue[-1:]), phrase(clue[:-1])

    def _conditional(self, clue: Any, place: int) -> Number:
        return self._models[place].conditional(clue)

    def _steps(self, clue: Any, place: int, factor: Term) -> list[Step]:
        name = show(self.labels[place])
        *parts, last = self._models[place].steps(clue)
        assert isinstance(last, Equation)
        steps = [*parts, Equation(last.reason, factor, *last.sides[1:])]
        return [
            Equation(f"{s.reason}, in {name}", *s.sides) if isinstance(s, Equation) else s
            for s in steps
        ]

    def _likelihoods(self, clues: Clues, places: Sequence[int]) -> list[Number]:
        # One factor at a time, since those after a zero need not be defined.
        return [
            product(power(self._conditional(clue, place), n) for clue, n in clues.items())
            for place in places
        ]

    def _notes(self, example: Sentence) -> list[str]:
        models = zip(self.labels, self._models, strict=True)
        fallbacks = [f"In {show(name)}, {note}" for name, lm in models for note in lm.fallbacks]
        if len(fallbacks) > 4:
            fallbacks[3] += f"; the models' `fallbacks` have {len(fallbacks) - 4:,} more"
        return [f"A language model for each class: {self._description()}", *fallbacks[:4]]

    def _examples(self, examples: Iterable[Sentence]) -> Sequence[Sentence]:
        return read_documents(examples)

    def _estimates(self, examples: Sequence[Sentence]) -> Estimates | None:
        if not self._smoother_is_rational:
            return None
        conventions = self._conventions
        text = conventions.read(examples, skip_blank=False).encoded()
        logs = np.full((len(examples), len(self.labels)), -np.inf)
        for place in self._possible:
            logs[:, place] = NGramModel._of(self._models[place]).sentence_logs(text)
        return Estimates(logs, self._errors(logs, text.lengths[:, None]))

    def _estimate(self, example: Sentence) -> tuple[Floats, float] | None:
        padded = self._padded(example)
        if len(padded) > _LONG_DOCUMENT or not self._smoother_is_rational:
            return super()._estimate(example)
        logs = np.full(len(self.labels), -np.inf)
        for place in self._possible:
            logs[place] = self._models[place].sentence_log(padded)
        return logs, float(self._errors(logs, np.array(len(padded))).max())

    def _errors(self, logs: Floats, lengths: Integers) -> Floats:
        # The terms of a sum have one sign, so its size bounds the sum of their sizes.
        sizes = np.where(np.isfinite(logs), np.abs(logs), 0)
        words = lengths - self._conventions.start - self._conventions.end
        return (words + 2) * (self._conventions.order * _ERROR_PER_ORDER + sizes * ROUNDING)

    def _state(self) -> State:
        words = tokens_state(self._models[0].lexicon.vocabulary.words)
        return {"words": words, "models": list(map(estimator_state, self._models))}

    @classmethod
    def _from_state(cls, classes: Classes, state: State) -> Self:
        saved = state["models"]
        # A file may leave the vocabulary to its models, each of which then lists all of it.
        shared = WordIndex(tokens_from(state.get("words", saved[0]["counts"]["words"])))
        require(shared.words[: len(MARKERS)] == MARKERS, "its markers")
        models = []
        for part in saved:
            counts = NGramCounts.from_state(part["counts"])
            require(all(map(shared.numbers.__contains__, counts.words)), "its words")
            models.append(_model_of(counts.compact(), smoother_from(part["smoothing"]), shared))
            require(models[-1].size == part["size"], "its vocabulary")
        kinds = {(model.conventions, model.smoother) for model in models}
        require(len(models) == len(classes.labels) and len(kinds) == 1, "its language models")
        require(len(shared.numbers) == len(shared.words), "its words")
        return cls._made(classes, _models=tuple(models))

    def _model_key(self) -> Hashable:
        models = self._models
        return models[0].smoother, models[0].vocabulary, tuple(model.counts for model in models)

    def _description(self) -> str:
        model = self._models[0]
        return f"{model.conventions}, smoothing={model.smoother!r}, |V| = {model.size:,}"


def _model_of(counts: NGramCounts, smoother: Smoother[Any], shared: WordIndex) -> Fitted:
    return Fitted(counts, smoother, "token", None, shared)


def _without_rare(text: Encoded, least: int) -> Encoded:
    """The text with `<unk>` for each word that occurs fewer times than this."""
    kept = np.bincount(text.ids, minlength=len(text.words)) >= least
    kept[: len(MARKERS)] = True
    numbers = np.where(kept, np.cumsum(kept, dtype=np.int32) - 1, UNKNOWN_ID)
    return Encoded(list(compress(text.words, kept.tolist())), numbers[text.ids], text.lengths)


def _by_class(text: Encoded, places: Integers) -> Iterator[Indexed]:
    """The documents of each class, over the markers and the words that the class uses."""
    starts = np.cumsum(text.lengths) - text.lengths
    for documents in np.split(places.argsort(kind="stable"), np.bincount(places).cumsum()[:-1]):
        ids = text.ids[ranges(starts[documents], text.lengths[documents])]
        used, ids = np.unique(np.append(np.arange(len(MARKERS)), ids), return_inverse=True)
        words = list(map(text.words.__getitem__, used.tolist()))
        yield Indexed(WordIndex(words), ids[len(MARKERS) :], text.lengths[documents])


class _Models(Mapping[K, NGramModel[Any]]):
    """A class's model gets tables over the whole vocabulary when it is first asked for."""

    def __init__(self, compact: dict[K, Fitted]) -> None:
        self._compact = compact
        self._whole: dict[K, NGramModel[Any]] = {}

    def __getitem__(self, label: K) -> NGramModel[Any]:
        if label not in self._whole:
            model = self._compact[label]
            counts = model.counts.renumbered(model.lexicon.vocabulary.words, UNKNOWN_ID)
            self._whole[label] = NGramModel.from_counts(counts, model.smoother)
        return self._whole[label]

    def __iter__(self) -> Iterator[K]:
        return iter(self._compact)

    def __len__(self) -> int:
        return len(self._compact)

    def __repr__(self) -> str:
        return f"{{{listed(self, lambda label: f'{literal(label)}: {self[label]!r}', most=5)}}}"
