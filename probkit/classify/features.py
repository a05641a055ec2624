"""The features of a document: its tokens, or runs of them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from operator import itemgetter
from typing import Any, TypeAlias

import numpy as np

from probkit.distributions.data import label
from probkit.errors import InputError
from probkit.io.models import State
from probkit.numbers.conversion import whole_number
from probkit.numbers.notation import literal
from probkit.text.arrays import Integers, joined, ranges, run_starts
from probkit.text.corpus import Encoded, encode, end_to_end, look_up, renamed, sentences_of
from probkit.text.hash_table import HashTable
from probkit.text.tokenizers import Sentence, Token, Tokenizer
from probkit.text.word_index import WordIndex
from probkit.values import Value

Ngrams: TypeAlias = int | tuple[int, int]
Bags: TypeAlias = tuple[Integers, Integers]
"""The numbers of the features of some documents, end to end, and how many each document has."""

_AT_ONCE = 1 << 16  # keys: few enough to stay in the processor's cache


def read_documents(documents: Iterable[Sentence]) -> list[Sentence]:
    """A collection of documents as a list."""
    if isinstance(documents, str):
        raise InputError(
            f"documents is a list, not a str: write [{literal(documents)}] for one document, or "
            "documents, labels = read_labelled(path) for a file"
        )
    if isinstance(documents, set | frozenset):
        raise InputError("documents must be in order, as their labels are: pass a list, not a set")
    array: Any = documents  # NumPy's, or a sparse one
    if hasattr(array, "dtype") and len(array.shape) == 2 and np.issubdtype(array.dtype, np.number):
        raise InputError(
            "documents are texts or lists of tokens, and a matrix of numbers may be counts: pass "
            "the texts themselves, or matrix.tolist() if each number is a token"
        )
    return list(sentences_of(documents, "documents"))


def tokens_of(document: Sentence, tokenizer: Tokenizer) -> list[Token]:
    """The tokens of one document, in the form in which `encode` stores them."""
    tokens = tokenizer(document)
    kinds = set(map(type, tokens))
    if list in kinds:
        raise InputError(
            f"{literal(tokens)} is a list of documents, not of tokens: use predict_many"
        )
    return tokens if kinds <= {str} else list(map(label, tokens))


class Features(Value):
    """A feature is a token, or a tuple of 2 or more tokens in a row.

    >>> Features(Tokenizer(), (1, 2))("not bad")
    ['not', 'bad', ('not', 'bad')]
    """

    tokenizer: Tokenizer
    shortest: int
    longest: int

    def __init__(self, tokenizer: Tokenizer, ngrams: Ngrams | Sequence[int]) -> None:
        ends = ngrams if isinstance(ngrams, tuple | list) else (ngrams, ngrams)
        sizes = [whole_number(end, "ngrams", least=1) for end in ends]
        if len(sizes) != 2 or sizes[0] > sizes[1]:
            raise InputError(
                f"ngrams is a length such as 2, or (shortest, longest), not {literal(ngrams)}"
            )
        self._set(tokenizer=tokenizer, shortest=sizes[0], longest=sizes[1])

    def __call__(self, document: Sentence) -> list[Token]:
        tokens = tokens_of(document, self.tokenizer)
        if self.longest == 1:
            return tokens
        features: list[Token] = []
        for n in range(self.shortest, min(self.longest, len(tokens)) + 1):
            features += tokens if n == 1 else zip(*[tokens[i:] for i in range(n)], strict=False)
        return features

    def named(self, feature: Any) -> Token:
        """One feature that the user typed, in the form in which it is counted."""
        read, fold = label(feature), self.tokenizer.fold
        return tuple(map(fold, read)) if self.longest > 1 and type(read) is tuple else fold(read)

    def encode(self, documents: Sequence[Sentence]) -> Encoded:
        """The features of many documents, as arrays."""
        tokens = encode(documents, self.tokenizer)
        return tokens if self.longest == 1 else _ngrams(tokens, self.shortest, self.longest)

    def looked_up(self, documents: Sequence[Sentence], index: WordIndex, missing: int) -> Bags:
        """Each feature's number in the index, or `missing`."""
        if self.longest == 1:
            return end_to_end(look_up(documents, self.tokenizer, index, missing, itemgetter(0, 1)))
        encoded = self.encode(documents)
        return encoded.ids_in(index.numbers, missing), encoded.lengths

    def state(self) -> State:
        return {"tokenizer": self.tokenizer.state(), "ngrams": [self.shortest, self.longest]}

    @classmethod
    def from_state(cls, state: State) -> Features:
        return cls(Tokenizer(**state["tokenizer"]), state["ngrams"])

    def _key(self) -> Hashable:
        return self.tokenizer, self.shortest, self.longest

    def __repr__(self) -> str:
        sizes = self.longest if self.shortest == self.longest else (self.shortest, self.longest)
        return repr(self.tokenizer) + f", ngrams={sizes}" * (self.longest > 1)


def _ngrams(tokens: Encoded, shortest: int, longest: int) -> Encoded:
    """Each order is numbered from the one below, so only distinct n-grams become tuples."""
    words = np.fromiter(tokens.words, object, len(tokens.words))
    longest = min(longest, int(tokens.lengths.max(initial=0)))
    sizes = {n: np.maximum(tokens.lengths - (n - 1), 0) for n in range(1, longest + 1)}
    lengths = sum((sizes[n] for n in range(shortest, longest + 1)), np.zeros_like(tokens.lengths))
    starts, filled = np.cumsum(tokens.lengths) - tokens.lengths, np.cumsum(lengths) - lengths
    names: list[Token] = []
    columns, ids, features = [words], tokens.ids, np.empty(lengths.sum(), np.int32)
    for n, size in sizes.items():
        if n > 1:  # each n-gram of the order below is extended, but for the last in its document
            keys = np.delete(ids, np.cumsum(sizes[n - 1])[sizes[n - 1] > 0] - 1).astype(np.int64)
            keys *= len(words)
            keys += tokens.ids.take(ranges(starts + (n - 1), size))
            keys, ids = _ranked(keys)
            columns = [
                *(column[keys // len(words)] for column in columns),
                words[keys % len(words)],
            ]
        if n >= shortest:
            features[ranges(filled, size)] = ids + len(names)
            filled += size
            names += tokens.words if n == 1 else zip(*(c.tolist() for c in columns), strict=True)
    found = Encoded(names, features, lengths)
    # A token that is itself a tuple may spell the same feature as an n-gram.
    return renamed(found, names) if tuple in set(map(type, tokens.words)) else found


def _ranked(keys: Integers) -> tuple[Integers, Integers]:
    """`np.unique` with its inverse, whose indirect sort is several times as slow."""
    distinct = np.sort(keys)
    distinct = distinct[run_starts(distinct)]
    table, pieces = HashTable.of([distinct]), np.array_split(keys, len(keys) // _AT_ONCE + 1)
    [ranks] = joined(([table.find([piece])] for piece in pieces), np.int32)
    return distinct, ranks


def once_each(ids: Integers, lengths: Integers) -> Bags:
    """The ids and lengths of the same documents with their repeats left out."""
    bits = int(ids.max(initial=0)).bit_length()
    firsts = np.arange(len(lengths) + 1) << bits  # each document's least key
    kind = np.promote_types(np.min_scalar_type(firsts[-1]), np.uint32)  # narrow keys sort faster
    keys = np.repeat(firsts[:-1].astype(kind), lengths)
    keys |= ids.astype(kind)
    keys.sort()
    kept = keys[run_starts(keys)].astype(np.intp)
    ends = kept.searchsorted(firsts)
    kept &= (1 << bits) - 1
    return kept, np.diff(ends)
