"""A back-off model whose numbers come from an ARPA file."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import NoReturn, cast

import numpy as np

from probkit.errors import InputError
from probkit.io.files import PathLike, name_of
from probkit.ngram.arpa.parser import read_contents
from probkit.ngram.arpa.tables import back_off_table
from probkit.ngram.back_off_table import BackOffTable
from probkit.ngram.conventions import END_ID, MARKERS, START_ID, Conventions
from probkit.ngram.language_model import LanguageModel
from probkit.ngram.vocabulary import Vocabulary
from probkit.text.arrays import Floats, Mask
from probkit.text.corpus import Encoded
from probkit.text.tokenizers import Token, Tokenizer, TokenizerLike


class ArpaModel(LanguageModel):
    """P(w | h) is the file's number for h w, or else the weight of h times P(w | h').

    It scores in floats. `read_arpa` makes one.
    """

    _numbers: BackOffTable

    def __init__(self, numbers: BackOffTable, tokenizer: Tokenizer) -> None:
        unigrams = numbers.unigrams
        start, end = not np.isnan(unigrams[START_ID]), bool(np.isfinite(unigrams[END_ID]))
        unigrams[np.isnan(unigrams)] = unigrams[START_ID] = -np.inf
        conventions = Conventions.of(len(numbers.orders) + 1, start, end, tokenizer)
        self._set(conventions=conventions, _numbers=numbers)

    @property
    def _table(self) -> BackOffTable:
        return self._numbers

    @cached_property
    def vocabulary(self) -> Vocabulary:
        words, possible = self._table.index.words, np.isfinite(self._table.unigrams)
        markers = [marker for number, marker in enumerate(MARKERS) if possible[number]]
        return Vocabulary(markers + words[len(MARKERS) :])

    def probability(self, word: Token, given: Iterable[Token] = ()) -> float:
        """P(word | given). Only the last `order - 1` words of `given` matter."""
        ids = self._table.numbered(self._ngram(word, given))
        return 0.0 if ids[-1] == START_ID else math.exp(self._table.sentence_logs(ids)[-1])

    def _knows(self, token: Token) -> bool:
        return token in self._table.index.numbers

    def _known(self, tokens: list[Token]) -> Mask:
        return self._table.index.of_tokens(tokens, -1) >= 0

    def _token_logs(self, text: Encoded) -> Floats:
        return self._table.text_logs(text)

    def _key(self) -> Hashable:
        table = self._table
        arrays = [table.unigrams, *(a for t, *rest in table.orders for a in (*t.keys, *rest))]
        return self.conventions, tuple(table.index.words), tuple(a.tobytes() for a in arrays)

    def __repr__(self) -> str:
        ngrams = len(self._table.unigrams) + sum(order.table.size for order in self._table.orders)
        return f"<ArpaModel: {self.conventions}, |V| = {len(self.vocabulary)}, {ngrams:,} n-grams>"


def missing_function(text: str) -> NoReturn:
    """Stands for a tokenizer function, which a file cannot hold."""
    raise InputError(
        "this ARPA file is of a model whose tokenizer was a function, which the file does not "
        "hold: pass it again as read_arpa(path, tokenizer=...), or score lists of tokens"
    )


def read_arpa(
    path: PathLike,
    *,
    tokenizer: TokenizerLike | None = None,
    lowercase: bool | None = None,
    encoding: str | None = None,
) -> ArpaModel:
    """Read an ARPA file, or one in IRSTLM's iARPA format, compressed or not.

    Text is split as it was in training if probkit wrote the file, and otherwise at whitespace.

    >>> import tempfile
    >>> from probkit.ngram import KneserNey, NGramModel
    >>> lm = NGramModel.fit(["I am Sam", "Sam I am"], order=2, smoothing=KneserNey())
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     lm.write_arpa(f"{folder}/sam.arpa")
    ...     round(read_arpa(f"{folder}/sam.arpa").probability("am", given=["I"]), 6)
    0.670536
    """
    contents = read_contents(path, encoding)
    stated = missing_function if contents.rule == "function" else cast(TokenizerLike, contents.rule)
    lowercase = contents.lowercase if lowercase is None else lowercase
    chosen = Tokenizer(stated if tokenizer is None else tokenizer, lowercase)
    return ArpaModel(back_off_table(contents, name_of(path)), chosen)
