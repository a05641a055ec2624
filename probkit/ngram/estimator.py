"""Where a model's conditional probabilities come from: a corpus, or a book's table."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from random import Random
from typing import Any

import numpy as np

from probkit.derivation.steps import Step
from probkit.distributions.categorical import Categorical
from probkit.errors import InputError, UndefinedError
from probkit.io.models import State
from probkit.ngram.back_off_table import BackOffTable
from probkit.ngram.conventions import Conventions, NGram, phrase
from probkit.ngram.smoothing.base import Setting, Smoother
from probkit.ngram.vocabulary import Vocabulary
from probkit.numbers.arithmetic import expression
from probkit.numbers.conversion import Number
from probkit.numbers.lazy import has_symbols, sympy
from probkit.numbers.notation import show
from probkit.numbers.rational import float_log
from probkit.text.arrays import Floats, Mask
from probkit.text.corpus import Encoded
from probkit.text.tokenizers import Token
from probkit.values import Value


class Estimator(Value, ABC):
    """An n-gram here is a word after just the context that the model looks at."""

    conventions: Conventions
    smoother: Smoother[Any]
    settings: list[Setting]
    size: int

    @property
    @abstractmethod
    def vocabulary(self) -> Vocabulary: ...

    @abstractmethod
    def knows(self, token: Token) -> bool: ...

    def known(self, tokens: list[Token]) -> Mask:
        return np.fromiter(map(self.knows, tokens), bool, len(tokens))

    @abstractmethod
    def count(self, ngram: NGram) -> int: ...

    @abstractmethod
    def conditional(self, ngram: NGram) -> Any:
        """P(last word | the others), or an `UndefinedError`."""

    @abstractmethod
    def steps(self, ngram: NGram) -> list[Step]:
        """The working for `conditional`."""

    @abstractmethod
    def distribution(self, context: NGram) -> Categorical[Token, Any]: ...

    @abstractmethod
    def with_smoother(self, smoother: Smoother[Any]) -> Estimator: ...

    @abstractmethod
    def description(self) -> str:
        """The source, and the rule for unknown words."""

    @abstractmethod
    def state(self) -> State: ...

    @property
    def back_off_table(self) -> BackOffTable | None:
        """The model in its quickest form, if it has one. Building it costs as much as counting."""
        return None

    @property
    def entries(self) -> int:
        """How many n-grams the model holds."""
        return 0

    @property
    def fallbacks(self) -> tuple[str, ...]:
        return tuple(setting.fallback for setting in self.settings if setting.fallback)

    def draw(self, context: NGram, random: Random) -> Token:
        return self.distribution(context).sample(1, seed=random)[0]

    def factors(self, padded: list[Token]) -> Iterator[tuple[NGram, Number]]:
        """The factors of the chain rule, up to the first that is zero."""
        conditional = cache(self.conditional)
        for ngram in self.conventions.ngrams(padded):
            yield ngram, conditional(ngram)
            if conditional(ngram) == 0:
                return

    def sentence_log(self, padded: list[Token]) -> float:
        """The natural logarithm of the product of the `factors`."""
        return math.fsum(natural_log(value) for _, value in self.factors(padded))

    def powers(self, text: Encoded) -> Counter[Number]:
        """How often each factor occurs in a text in which none is undefined."""
        ngrams = Counter(
            ngram for padded in text.sentences() for ngram in self.conventions.ngrams(padded)
        )
        powers: Counter[Number] = Counter()
        for ngram, times in ngrams.items():
            powers[self.conditional(ngram)] += times
        return powers

    def token_logs(self, text: Encoded) -> Floats:
        """The natural logarithm of each token's probability; NaN if undefined, and 0 for `<s>`."""

        @cache
        def logarithm(ngram: NGram) -> float:
            try:
                return natural_log(self.conditional(ngram))
            except UndefinedError:
                return np.nan

        logs: list[float] = []
        for padded in text.sentences():
            logs += [0.0] * self.conventions.start + list(
                map(logarithm, self.conventions.ngrams(padded))
            )
        return np.array(logs)


def require_numeric(value: Number) -> None:
    if has_symbols(value):
        raise InputError(
            f"{show(value)} has symbols, so the model has no floats or samples: give them values, "
            "or use sentence_probability"
        )


def natural_log(value: Number) -> float:
    if isinstance(value, Fraction):
        return float_log(value)
    require_numeric(value)
    return float(sympy.log(expression(value))) if value != 0 else -np.inf


def unseen_context(context: NGram) -> UndefinedError:
    return UndefinedError(
        f'no word follows "{phrase(context)}" in the counts, so the probabilities after it are '
        "0/0 or do not sum to 1: use smoothing=, such as AddAlpha(1) or KneserNey()"
    )
