"""From the sections of an ARPA file to the tables that score text."""

from __future__ import annotations

import math

import numpy as np

from probkit.errors import InputError
from probkit.ngram.arpa.parser import Contents, Section
from probkit.ngram.back_off_table import BackOffTable, Order
from probkit.ngram.conventions import UNKNOWN_ID, phrase
from probkit.ngram.tables import contexts_of, packed
from probkit.text.arrays import Floats, Integers
from probkit.text.hash_table import HashTable
from probkit.text.threads import in_parallel
from probkit.text.word_index import WordIndex

_AT_ONCE = 1 << 16  # n-grams: few enough to stay in the processor's cache


def back_off_table(contents: Contents, name: str) -> BackOffTable:
    """A marker that the file does not list has the logarithm NaN. It uses up the sections."""
    index, sections = contents.vocabulary, contents.sections
    for section in sections:
        for column in (section.logs, section.weights):
            column *= math.log(10)
    first = sections.pop(0)
    _require_distinct(first.ngrams[0], first, index, name)
    unigrams, weights = np.full(index.size, np.nan), np.zeros(index.size)
    unigrams[first.ngrams[0]] = first.logs
    if sections:
        weights[first.ngrams[0]] = first.weights
    orders: list[Order] = []
    while sections:
        section = sections.pop(0)
        keys, logs = _keys(orders, section.ngrams), section.logs
        if len(absent := (keys < 0).nonzero()[0]):
            ngrams = section.ngrams[:, absent]
            keys[absent] = packed(_restored(orders, ngrams[:-1]), ngrams[-1])
            weights = _extended(weights, orders[-1].table.size, 0)
        _require_distinct(keys, section, index, name)
        if contents.is_interpolated:
            lower = _last_logs(
                BackOffTable(index, UNKNOWN_ID, unigrams, orders), section.ngrams[1:]
            )
            logs = np.logaddexp(logs, weights[contexts_of(keys)] + lower).clip(max=0)
        logs, above = np.append(logs, np.nan), section.weights
        del section  # it would set the peak of memory
        orders.append(Order(HashTable.of([keys]), logs, weights))
        weights = above
    return BackOffTable(index, UNKNOWN_ID, unigrams, orders)


def _require_distinct(keys: Integers, section: Section, index: WordIndex, name: str) -> None:
    ordered = np.sort(keys)
    if len(repeated := ordered[1:][ordered[1:] == ordered[:-1]]):
        ngram = section.ngrams[:, (keys == repeated[0]).argmax()]
        raise InputError(f'{name} lists "{phrase(index.words[n] for n in ngram)}" more than once')


def _keys(orders: list[Order], ngrams: Integers) -> Integers:
    """The key of each n-gram of the next order. It is negative if the context is not listed."""
    keys = np.empty(ngrams.shape[1], np.int64)

    def fill(first: int) -> None:
        rows, *middle, last = ngrams[:, first : first + _AT_ONCE]
        for order, words in zip(orders, middle, strict=True):
            rows = order.table.find([packed(rows, words)])
        keys[first : first + _AT_ONCE] = packed(rows, last)

    list(in_parallel(fill, range(0, len(keys), _AT_ONCE)))
    return keys


def _restored(orders: list[Order], ngrams: Integers) -> Integers:
    """Pruning may leave out an n-gram that is the context of another. It is put back, empty."""
    rows: Integers = ngrams[0]
    for place, words in enumerate(ngrams[1:]):
        table, logs, weights = orders[place]
        weights = _extended(weights, int(rows.max()) + 1, 0)
        rows = table.add([packed(rows, words)])
        orders[place] = Order(table, _extended(logs, table.size + 1, np.nan), weights)
    return rows


def _extended(values: Floats, size: int, filling: float) -> Floats:
    return np.append(values, np.full(max(0, size - len(values)), filling))


def _last_logs(table: BackOffTable, ngrams: Integers) -> Floats:
    """log P(last word | the others) for each n-gram."""
    order, size = ngrams.shape
    return table.token_logs(ngrams.T.ravel(), np.full(size, order))[order - 1 :: order]
