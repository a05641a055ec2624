"""The n-gram language model."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Generic, Unpack, cast, overload

from probkit.derivation.working import Derivation
from probkit.distributions.categorical import Categorical
from probkit.distributions.data import Seed, generator
from probkit.distributions.parameters import PROBABILITY
from probkit.distributions.protocol import W, W_co
from probkit.errors import InputError, LimitError, UnsupportedError
from probkit.io.files import PathLike
from probkit.io.models import State, load_state, save_state
from probkit.ngram.arpa.writer import write_arpa
from probkit.ngram.back_off_table import BackOffTable
from probkit.ngram.book import BookCounts, BookProbabilities, table_conventions
from probkit.ngram.conventions import NGram
from probkit.ngram.counts import NGramCounts
from probkit.ngram.derivations import (
    explanation,
    logarithm_working,
    perplexity_working,
    summary,
    word_working,
)
from probkit.ngram.estimator import Estimator
from probkit.ngram.evaluation import Powers
from probkit.ngram.fitted import Fitted
from probkit.ngram.language_model import LONG_SENTENCE, LanguageModel
from probkit.ngram.options import (
    CorpusOptions,
    CountOptions,
    FitOptions,
    ReadingOptions,
    fitted,
    only,
    smoother_of,
)
from probkit.ngram.smoothing.base import RelativeFrequency, Smoother
from probkit.ngram.state import KIND, estimator_from, estimator_state
from probkit.ngram.trained import Trained
from probkit.ngram.vocabulary import Vocabulary
from probkit.ngram.weights import best_weights
from probkit.numbers.arithmetic import product, settled
from probkit.numbers.conversion import NumberLike, RationalLike, rational, whole_number
from probkit.text.arrays import Floats, Mask
from probkit.text.corpus import Corpus, Encoded
from probkit.text.tokenizers import END, START, Sentence, Token

if TYPE_CHECKING:
    import sympy

MAX_GENERATED = 10**7
_TOKENS_PER_CALL = 2000  # setting up the arrays takes as long as scoring this many
_ENTRIES_PER_TOKEN = 16  # a model is in steady use once it has scored a token for so many n-grams


class NGramModel(LanguageModel, Trained, Generic[W_co]):
    """P(w1 ... wn) as the product of each word's probability after the `order - 1` before it.

    >>> lm = NGramModel.fit(["I am Sam", "Sam I am", "I do not like green eggs and ham"], order=2)
    >>> lm.probability("am", given=["I"]), lm.sentence_probability("I am Sam")
    (Fraction(2, 3), Fraction(1, 9))
    """

    _estimator: Estimator
    _tokens_scored = 0

    def __init__(self, *arguments: object, **options: object) -> None:
        raise InputError("a model is made by NGramModel.fit(sentences, order=2)")

    @classmethod
    def _of(cls, estimator: Estimator) -> NGramModel[Any]:
        model = cls.__new__(cls)
        model._set(_estimator=estimator, conventions=estimator.conventions)
        return model

    @overload
    @classmethod
    def fit(
        cls, corpus: Corpus, order: int, smoothing: None = None, **options: Unpack[CorpusOptions]
    ) -> NGramModel[Fraction]: ...
    @overload
    @classmethod
    def fit(
        cls, corpus: Corpus, order: int, smoothing: Smoother[W], **options: Unpack[CorpusOptions]
    ) -> NGramModel[W]: ...
    @classmethod
    def fit(
        cls, corpus: Corpus, order: int, smoothing: Smoother[Any] | None = None, **options: Any
    ) -> NGramModel[Any]:
        """Count a list of sentences, or a `Path` with one a line.

        The options are `tokenizer="words"`, `lowercase=False`, `start=True`, `end=None`,
        `count_start=False`, `unknown="token"`, `vocabulary=None`, `min_count=1`,
        `vocabulary_size=None` and, for a file, `encoding=None`.
        """
        smoother = smoother_of(smoothing)
        only(options, CorpusOptions, "fit")
        reading = {
            name: options.pop(name) for name in options.keys() - CountOptions.__annotations__
        }
        return cls._of(fitted(NGramCounts(corpus, order, **reading), smoother, **options))

    @overload
    @classmethod
    def from_counts(
        cls,
        counts: NGramCounts | Mapping[Any, int],
        smoothing: None = None,
        **options: Unpack[FitOptions],
    ) -> NGramModel[Fraction]: ...
    @overload
    @classmethod
    def from_counts(
        cls,
        counts: NGramCounts | Mapping[Any, int],
        smoothing: Smoother[W],
        **options: Unpack[FitOptions],
    ) -> NGramModel[W]: ...
    @classmethod
    def from_counts(
        cls,
        counts: NGramCounts | Mapping[Any, int],
        smoothing: Smoother[Any] | None = None,
        **options: Any,
    ) -> NGramModel[Any]:
        """A model of merged `NGramCounts`, or of a book's table. A cell not given is undefined.

        >>> table = {("i",): 2533, ("i", "want"): 827}
        >>> NGramModel.from_counts(table).probability("want", given=["i"])
        Fraction(827, 2533)
        """
        smoother = smoother_of(smoothing)
        if isinstance(counts, NGramCounts):
            return cls._of(fitted(counts, smoother, **only(options, CountOptions, "from_counts")))
        size = options.pop("vocabulary_size", None)
        conventions = table_conventions(counts, **only(options, ReadingOptions, "a book's table"))
        return cls._of(BookCounts(counts, conventions, smoother, size))

    @overload
    @classmethod
    def from_probabilities(
        cls, table: Mapping[Any, RationalLike], **options: Unpack[ReadingOptions]
    ) -> NGramModel[Fraction]: ...
    @overload
    @classmethod
    def from_probabilities(
        cls, table: Mapping[Any, NumberLike], **options: Unpack[ReadingOptions]
    ) -> NGramModel[sympy.Expr]: ...
    @classmethod
    def from_probabilities(cls, table: Mapping[Any, NumberLike], **options: Any) -> NGramModel[Any]:
        """A model of a book's table of P(last word | the others). A cell not given is undefined.

        >>> table = {("<s>", "i"): "0.25", ("i", "want"): "0.33"}
        >>> NGramModel.from_probabilities(table, end=False).sentence_probability("i want")
        Fraction(33, 400)
        """
        conventions = table_conventions(table, **only(options, ReadingOptions, "a book's table"))
        return cls._of(BookProbabilities(table, conventions))

    @overload
    def with_smoothing(self, smoothing: None) -> NGramModel[Fraction]: ...
    @overload
    def with_smoothing(self, smoothing: Smoother[W]) -> NGramModel[W]: ...
    def with_smoothing(self, smoothing: Smoother[Any] | None) -> NGramModel[Any]:
        """The same counts under another smoother. Nothing is counted again."""
        return self._of(self._estimator.with_smoother(smoother_of(smoothing)))

    @property
    def smoothing(self) -> Smoother[W_co] | None:
        smoother = self._estimator.smoother
        return None if isinstance(smoother, RelativeFrequency) else smoother

    @property
    def vocabulary(self) -> Vocabulary:
        return self._estimator.vocabulary

    @property
    def vocabulary_size(self) -> int:
        """The |V| in the formulas, which `vocabulary_size=` may have set."""
        return self._estimator.size

    @property
    def counts(self) -> NGramCounts:
        return self._fitted("a table of all counts").counts

    @property
    def discounts(self) -> dict[int, tuple[W_co, ...]]:
        """The discounts in use at each order, for a smoother that has any."""
        found: Iterable[tuple[int, tuple[Any, ...]]] = (
            (order, tuple(value for name, value in setting.parameters.items() if name[0] in "dD"))
            for order, setting in enumerate(self._estimator.settings, 1)
        )
        return {order: discounts for order, discounts in found if discounts}

    @property
    def fallbacks(self) -> tuple[str, ...]:
        """A sentence for each order whose counts could not supply its discounts."""
        return self._estimator.fallbacks

    def _fitted(self, what: str) -> Fitted:
        if not isinstance(self._estimator, Fitted):
            raise UnsupportedError(f"a book's partial table cannot give {what}: use NGramModel.fit")
        return self._estimator

    def probability(self, word: Token, given: Iterable[Token] = ()) -> W_co:
        """P(word | given). Only the last `order - 1` words of `given` matter."""
        result: W_co = self._estimator.conditional(self._ngram(word, given))
        return result

    def distribution(self, given: Iterable[Token] = ()) -> Categorical[Token, W_co]:
        """The distribution of the next word, over the vocabulary."""
        return self._estimator.distribution(self._ngram(END, given)[:-1])

    def sentence_probability(self, sentence: Sentence) -> W_co:
        """The product of each word's probability after the words before it."""
        factors = self._estimator.factors(self.conventions.padded(sentence))
        return cast(W_co, settled(product(value for _, value in factors)))

    def _sentence_log(self, padded: list[Token]) -> float:
        if len(padded) > LONG_SENTENCE:
            return super()._sentence_log(padded)
        return self._estimator.sentence_log(padded)

    def explain(self, sentence: Sentence, *, most: int | None = None) -> Derivation[W_co]:
        """The sentence's probability, with the counts, discounts and weights behind each factor.

        It works out as many distinct factors as fit a page, or the first `most`.
        """
        most = None if most is None else whole_number(most, "most")
        return explanation(self._estimator, [self.conventions.padded(sentence)], most)

    # What `probkit.explain` shows for each method, from its result and its arguments.

    def _explain_probability(
        self, _: object, word: Token, given: Iterable[Token] = ()
    ) -> Derivation[W_co]:
        return word_working(self._estimator, self._ngram(word, given))

    def _explain_sentence_probability(self, _: object, sentence: Sentence) -> Derivation[W_co]:
        return self.explain(sentence)

    def _explain_log_probability(
        self, result: float, sentence: Sentence, base: NumberLike = 2
    ) -> Derivation[float]:
        return logarithm_working(self.explain(sentence), base, result)

    def _explain_perplexity(
        self, result: float, corpus: Corpus, *, encoding: str | None = None
    ) -> Derivation[float]:
        text = self.conventions.read(corpus, encoding).encoded()
        return perplexity_working(self._estimator, text, result)

    def stupid_backoff(
        self, word: Token, given: Iterable[Token] = (), *, factor: RationalLike = "0.4"
    ) -> Fraction:
        """The word's relative frequency after the longest ending of `given` that it follows.

        Each word dropped from the context costs a `factor`. The scores do not sum to 1, and the
        model's smoother plays no part (Brants et al., 2007).

        >>> NGramModel.fit(["I am Sam", "Sam I am"], 3).stupid_backoff("am", given=["and", "I"])
        Fraction(2, 5)
        """
        ngram, cost = (
            self._ngram(word, given),
            PROBABILITY.read(rational(factor, "factor"), "factor"),
        )
        for dropped in range(len(ngram)):
            if self._unsmoothed.count(ngram[dropped:]):
                return Fraction(cost**dropped * self._unsmoothed.conditional(ngram[dropped:]))
        return Fraction(0)

    @cached_property
    def _unsmoothed(self) -> Estimator:
        return self._estimator.with_smoother(RelativeFrequency())

    def best_weights(self, held_out: Corpus, *, encoding: str | None = None) -> tuple[float, ...]:
        """The `Interpolation` weights that make held-out text most likely, highest order first.

        If the model already interpolates, its `unigram=` and `unseen=` are kept. A token that has
        probability 0 under all weights, as an unknown word may, is left out.

        >>> lm = NGramModel.fit(["I am Sam", "Sam I am"], order=2)
        >>> lm.best_weights(["I am Sam"]), lm.best_weights(["am I"])
        ((1.0, 0.0), (0.0, 1.0))
        """
        return best_weights(self._estimator, self.conventions.read(held_out, encoding).encoded())

    def generate(
        self, *, seed: Seed = None, max_tokens: int = 100, given: Iterable[Token] | None = None
    ) -> list[Token]:
        """Words drawn one by one until `</s>`, from the start of a sentence or after `given`."""
        random, most = generator(seed), whole_number(max_tokens, "max_tokens")
        if most > MAX_GENERATED and not self.conventions.end:
            raise LimitError(f"max_tokens={most:,} is past the limit of {MAX_GENERATED:,}")
        context = self._ngram(END, [START] if given is None else given)[:-1]
        tokens: list[Token] = []
        while len(tokens) < most and (token := self._estimator.draw(context, random)) != END:
            tokens.append(token)
            context = self.conventions.recent((*context, token))
        return tokens

    def save(self, path: PathLike) -> None:
        """Write the model. If that fails, a file that was there stays whole."""
        save_state(path, KIND, self.state())

    @classmethod
    def load(cls, path: PathLike) -> NGramModel[Fraction]:
        """Read a model that `save` wrote. The file holds no code."""
        return load_state(path, {KIND: cls.from_state})

    def state(self) -> State:
        """What `save` writes, for a model that is saved as part of another."""
        return estimator_state(self._estimator)

    @classmethod
    def from_state(cls, state: State) -> NGramModel[Fraction]:
        return cls._of(estimator_from(state))

    def write_arpa(self, path: PathLike) -> None:
        """Write the model as an ARPA file, gzipped if the name ends in `.gz`."""
        write_arpa(self._fitted("an ARPA file"), path)

    def _knows(self, token: Token) -> bool:
        return self._estimator.knows(token)

    def _known(self, tokens: list[Token]) -> Mask:
        return self._estimator.known(tokens)

    @cached_property
    def _table(self) -> BackOffTable | None:
        return self._estimator.back_off_table

    def _table_for_bulk(self) -> BackOffTable | None:
        """One text is scored sooner from the counts. A model in steady use repays its table."""
        in_use = self._tokens_scored * _ENTRIES_PER_TOKEN > self._estimator.entries
        return self._table if in_use or "_table" in vars(self) else None

    def _scored_without_table(self, tokens: int) -> None:
        self._set(_tokens_scored=self._tokens_scored + tokens + _TOKENS_PER_CALL)

    def _token_logs(self, text: Encoded) -> Floats:
        table = vars(self).get("_table")  # only if it is built
        return table.text_logs(text) if table else self._estimator.token_logs(text)

    def _raise_undefined(self, ngram: NGram) -> None:
        self._estimator.conditional(ngram)

    def _powers(self, text: Encoded) -> Powers:
        return partial(self._estimator.powers, text)

    def _key(self) -> Hashable:
        return self._estimator

    def __reduce__(self) -> tuple[Any, ...]:
        return self._of, (self._estimator,)

    def __repr__(self) -> str:
        return f"<NGramModel: {'; '.join([summary(self._estimator), *self.fallbacks[:5]])}>"
