"""A corpus as arrays of word numbers, with no Python statement run for each token."""

from __future__ import annotations

import io
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from itertools import count, groupby, islice
from operator import iadd
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from probkit.distributions.data import label
from probkit.errors import InputError
from probkit.io.frames import plain_list
from probkit.io.lines import line_ends, read_lines, read_utf8
from probkit.numbers.notation import literal
from probkit.text.arrays import Integers, joined
from probkit.text.scanner import can_scan, scan
from probkit.text.spans import Spans, utf8
from probkit.text.threads import in_parallel
from probkit.text.tokenizers import Sentence, Token, Tokenizer
from probkit.text.word_index import WordIndex, WordTable, numbered

T = TypeVar("T")
Corpus: TypeAlias = Iterable[Sentence] | os.PathLike[str]

# A batch is small enough to stay in the processor's cache.
BATCH_BYTES = 1 << 18
_BATCH_TOKENS = 1 << 13  # as Python objects


class Encoded(NamedTuple):
    """Sentences end to end. Token i is `words[ids[i]]`, and sentence j has `lengths[j]` tokens."""

    words: list[Token]
    """Each distinct token, in order of first appearance."""
    ids: Integers
    lengths: Integers

    def ids_in(self, index: Mapping[Token, int], missing: int) -> Integers:
        """The tokens by another numbering, with `missing` for those that it lacks."""
        return numbered(self.words, index, missing)[self.ids]

    def sentences(self) -> Iterator[list[Token]]:
        """Each sentence as a list of tokens."""
        tokens = map(self.words.__getitem__, self.ids.tolist())
        return (list(islice(tokens, length)) for length in self.lengths.tolist())

    def sentence_numbers(self) -> Integers:
        """For each token, the sentence that it belongs to."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)


class Indexed(NamedTuple):
    """An `Encoded` whose words need not have been made into Python's strings."""

    vocabulary: WordIndex
    ids: Integers
    lengths: Integers

    def encoded(self) -> Encoded:
        return Encoded(self.vocabulary.words, self.ids, self.lengths)


class _Lines(NamedTuple):
    """Sentences in UTF-8, with a line end between each two."""

    data: bytes
    skip_blank: bool

    def scanned(self, tokenizer: Tokenizer) -> tuple[Spans, Integers]:
        spans, lengths = scan(self.data, tokenizer)
        return spans, lengths[lengths > 0] if self.skip_blank else lengths


_Batch: TypeAlias = _Lines | list[list[Token]]


def sentences_of(corpus: Corpus, name: str = "a corpus") -> Iterable[Sentence]:
    """The sentences of an iterable or a column, or the lines of a file that are not blank."""
    if isinstance(corpus, io.TextIOBase):
        return (line.rstrip("\r\n") for line in corpus)
    if isinstance(corpus, os.PathLike):
        return filter(str.strip, read_lines(corpus))
    if isinstance(corpus, str):
        raise InputError(
            f"{name} is a list of sentences or a Path, not a str: write [{literal(corpus)}] for "
            f"one sentence, text.splitlines() for one a line, or Path({literal(corpus)}) for a file"
        )
    corpus = plain_list(corpus, name)
    if not isinstance(corpus, Iterable) or isinstance(corpus, bytes | Mapping):
        raise InputError(f"{name} is a list of sentences or a Path, not {literal(corpus)}")
    return corpus


def whole_lines(block: bytes, size: int) -> Iterator[bytes]:
    """Some lines at a time, each lot of about this size and without its last line end."""
    first = 0
    while (end := block.find(b"\n", first + size)) >= 0:
        yield block[first:end]
        first = end + 1
    if first < len(block):
        yield block[first:].removesuffix(b"\n")


def _batches(
    corpus: Corpus, tokenizer: Tokenizer, skip_blank: bool, encoding: str | None
) -> Iterator[_Batch]:
    if isinstance(corpus, os.PathLike):
        if can_scan(tokenizer):
            for block in read_utf8(corpus, encoding=encoding):
                yield from (_Lines(data, True) for data in whole_lines(block, BATCH_BYTES))
            return
        corpus, skip_blank = read_lines(corpus, encoding=encoding), True
    elif encoding is not None:
        raise InputError("encoding= is for a Path: these sentences are already text")
    sentences, size = iter(sentences_of(corpus)), 64
    while batch := list(islice(sentences, size)):
        if can_scan(tokenizer) and (data := _as_lines(batch)) is not None:
            yield _Lines(data, skip_blank)
            share = (len(data) + 1) / BATCH_BYTES
        else:
            if skip_blank:
                batch = [line for line in batch if not isinstance(line, str) or line.strip()]
            yield (lists := list(map(tokenizer.split, batch)))
            share = (sum(map(len, lists)) + size) / _BATCH_TOKENS
        size = min(int(size / share) + 1, 16 * size)


def _as_lines(batch: list[Any]) -> bytes | None:
    try:
        data = utf8("\n".join(batch))
    except TypeError:  # some are lists of tokens
        return None
    if line_ends(data) < len(batch):
        return data
    return utf8("\n".join([text.replace("\n", " ") for text in batch]))


def encode(corpus: Corpus, tokenizer: Tokenizer) -> Encoded:
    """Tokenize and number the sentences, reading them once.

    >>> encode(["to be, or", ["to", "be"]], Tokenizer())
    Encoded(words=['to', 'be', ',', 'or'], ids=array([0, 1, 2, 3, 0, 1]...), lengths=array([4, 2]))
    """
    return indexed(corpus, tokenizer).encoded()


def indexed(
    corpus: Corpus,
    tokenizer: Tokenizer,
    first: Sequence[str] = (),
    *,
    skip_blank: bool = False,
    encoding: str | None = None,
) -> Indexed:
    """As `encode`, but the `first` words take the first numbers, even if they are absent."""
    batches = groupby(_batches(corpus, tokenizer, skip_blank, encoding), type)
    parts = [_indexed(alike, kind, tokenizer, first) for kind, alike in batches]
    if len(parts) == 1:
        return parts[0]
    nothing = Encoded(list(first), *end_to_end([]))
    words, ids, lengths = _joined([nothing, *map(Indexed.encoded, parts)])
    return Indexed(WordIndex(words), ids, lengths)


def _indexed(
    batches: Iterable[Any], kind: type, tokenizer: Tokenizer, first: Sequence[str] = ()
) -> Indexed:
    """Batches that are all of one kind."""
    if kind is _Lines:
        table = WordTable()
        table.add(Spans.of(list(first)))
        scanned = in_parallel(lambda lines: lines.scanned(tokenizer), batches)
        ids, lengths = end_to_end((table.add(spans), lengths) for spans, lengths in scanned)
        return Indexed(WordIndex(table), ids, lengths)
    numbering = _Numbering()
    numbering(list(first))
    ids, lengths = end_to_end((numbering(_flat(lists)), _lengths(lists)) for lists in batches)
    encoded = Encoded(list(numbering.index), ids, lengths)
    if set(map(type, encoded.words)) - {str}:
        encoded = renamed(encoded, list(map(label, encoded.words)))
    if tokenizer.lowercase:
        encoded = renamed(encoded, list(map(tokenizer.fold, encoded.words)))
    return Indexed(WordIndex(encoded.words), encoded.ids, encoded.lengths)


class Found(NamedTuple):
    """Some sentences, with their tokens numbered by a given index."""

    ids: Integers
    lengths: Integers
    encoded: Callable[[], Encoded]
    """The same sentences with their own words, which an error may need to quote."""


def look_up(
    corpus: Corpus,
    tokenizer: Tokenizer,
    index: WordIndex,
    missing: int,
    then: Callable[[Found], T],
    encoding: str | None = None,
) -> list[T]:
    """What `then` makes of each batch of sentences. It may run on several threads at once."""

    def done(batch: _Batch) -> T:
        def encoded() -> Encoded:
            return _indexed([batch], type(batch), tokenizer).encoded()

        if isinstance(batch, _Lines):
            spans, lengths = batch.scanned(tokenizer)
            return then(Found(index.of_spans(spans, missing), lengths, encoded))
        ids = None
        if index.is_text and not tokenizer.lowercase:  # then no token needs another spelling
            with suppress(TypeError):  # `encoded` says what is wrong with the token
                ids = numbered(_flat(batch), index.numbers, missing)
        ids = encoded().ids_in(index.numbers, missing) if ids is None else ids
        return then(Found(ids, _lengths(batch), encoded))

    batches = groupby(_batches(corpus, tokenizer, False, encoding), type)
    # Work on Python objects holds the interpreter's lock, so threads would only slow it.
    results = (in_parallel(done, b) if kind is _Lines else map(done, b) for kind, b in batches)
    return [result for some in results for result in some]


class _Numbering:
    """Gives each new token the next number."""

    def __init__(self) -> None:
        self.index: defaultdict[Token, int] = defaultdict(count().__next__)

    def __call__(self, tokens: list[Token]) -> Integers:
        try:
            return np.fromiter(map(self.index.__getitem__, tokens), np.int32, len(tokens))
        except TypeError as error:
            raise InputError(f"a token must be text or another hashable value: {error}") from None


def _flat(lists: list[list[Token]]) -> list[Token]:
    return reduce(iadd, lists, [])


def _lengths(lists: list[list[Token]]) -> Integers:
    return np.fromiter(map(len, lists), np.int64, len(lists))


def end_to_end(pieces: Iterable[tuple[Integers, Integers]]) -> tuple[Integers, Integers]:
    """The ids and the lengths of several batches, each as one array."""
    ids, lengths = joined(pieces, np.int32, np.int64)
    return ids, lengths


def pieces_of(ids: Integers, lengths: Integers, size: int) -> Iterator[tuple[Integers, Integers]]:
    """The inverse of `end_to_end`: whole sentences, about `size` tokens at a time."""
    ends = np.cumsum(lengths)
    cuts = np.unique(ends.searchsorted(np.arange(size, len(ids), size)) + 1)
    pieces = zip(np.split(ids, ends[cuts - 1]), np.split(lengths, cuts), strict=True)
    return (piece for piece in pieces if len(piece[1]))


def _joined(parts: Iterable[Encoded]) -> Encoded:
    """The sentences of all the parts, under one numbering."""
    numbering = _Numbering()
    ids, lengths = end_to_end((numbering(part.words)[part.ids], part.lengths) for part in parts)
    return Encoded(list(numbering.index), ids, lengths)


def renamed(encoded: Encoded, names: list[Token]) -> Encoded:
    """Each word under its new name. Words with one name become one word."""
    return _joined([encoded._replace(words=names)])
