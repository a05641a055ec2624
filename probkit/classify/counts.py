"""How often each feature occurs in each class, and the probabilities that add-alpha makes of it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np

from probkit.classify.classes import Classes
from probkit.derivation.terms import Named, Term
from probkit.display import listed
from probkit.distributions.categorical import Categorical, weighted
from probkit.distributions.finite import Weights
from probkit.errors import LimitError, UndefinedError, UnsupportedError
from probkit.io.models import State, require, tokens_from, tokens_state
from probkit.numbers.arithmetic import power, product_of_powers, ratio
from probkit.numbers.conversion import Number, whole_number
from probkit.numbers.lazy import flint
from probkit.numbers.notation import literal, show
from probkit.numbers.rational import coprime_fraction
from probkit.text.arrays import Floats, Integers
from probkit.text.tokenizers import UNKNOWN, Token
from probkit.text.word_index import WordIndex
from probkit.values import Immutable, Value

Unknown: TypeAlias = Literal["drop", "smooth", "token"]
UNKNOWN_RULES: tuple[Unknown, ...] = ("drop", "smooth", "token")

DEFAULT_LIMIT = 100_000_000
"""The cells, features × classes, that a table may have unless `limit=` says otherwise."""
MAX_COUNT = 2**53  # so that counts are exact as floats too
_MANY_FACTORS = 500
_FACTORED_AT_ONCE = 2**64


class Counts(Value):
    """A row for each feature and a column for each class, and a last row of 0 for any other."""

    features: list[Token]
    table: Integers
    totals: tuple[int, ...]
    """What the counts of each class are out of."""
    size: int
    """The number of features, |V|. A book's table may list only some of them."""

    def __init__(
        self, features: list[Token], table: Integers, totals: Iterable[int], size: int
    ) -> None:
        self._set(features=features, table=table, totals=tuple(totals), size=size)

    @classmethod
    def tallied(
        cls, features: list[Token], rows: Integers, places: Integers, classes: int, limit: int
    ) -> Counts:
        """The counts of occurrences, each of which is a feature's row and a class's place."""
        if len(features) * classes > whole_number(limit, "limit"):
            raise LimitError(
                f"{len(features):,} features in {classes:,} classes are past limit={limit:,} "
                "cells: check that the labels are the classes, or raise limit="
            )
        cells = rows * np.int64(classes)
        cells += places
        table = np.bincount(cells, minlength=(len(features) + 1) * classes).reshape(-1, classes)
        return cls(features, table, table.sum(axis=0).tolist(), len(features))

    def out_of(self, totals: Iterable[int]) -> Counts:
        return Counts(self.features, self.table, totals, self.size)

    def with_unknown_token(self) -> Counts:
        """The same counts, with `<unk>` among the features."""
        if UNKNOWN in self.features:
            return self
        table = np.vstack([self.table, self.table[-1]])
        return Counts([*self.features, UNKNOWN], table, self.totals, self.size + 1)

    @cached_property
    def index(self) -> WordIndex:
        return WordIndex(self.features)

    @cached_property
    def rows(self) -> dict[Token, int]:
        return self.index.numbers

    def _key(self) -> Hashable:
        rows = zip(self.features, map(tuple, self.table.tolist()), strict=False)
        return frozenset(rows), self.totals, self.size

    def state(self) -> State:
        features = tokens_state(self.features)
        return {
            "features": features,
            "counts": self.table[:-1],
            "totals": self.totals,
            "size": self.size,
        }

    @classmethod
    def from_state(cls, state: State, classes: int, binary: bool = False) -> Counts:
        features, table, totals = tokens_from(state["features"]), state["counts"], state["totals"]
        require(
            table.shape == (len(set(features)), classes) == (len(features), len(totals)),
            "its counts",
        )
        require(
            all(type(n) is int and 0 <= n <= MAX_COUNT for n in (*totals, state["size"])),
            "its totals",
        )
        used = table.max(axis=0) if binary else table.sum(axis=0, dtype=float)
        require(
            table.min() >= 0 and (used <= totals).all() and state["size"] >= len(features),
            "its counts",
        )
        return cls(features, np.vstack([table, np.zeros(classes, np.int64)]), totals, state["size"])


class Conditionals(Immutable):
    """P(feature | c) = (count + α) / (total + α × outcomes), and the rule for unseen features."""

    counts: Counts
    classes: Classes
    alpha: Number
    unknown: Unknown
    outcomes: int
    """|V|; or 2, if each feature is by itself present or absent."""
    _binary: bool

    def __init__(
        self,
        counts: Counts,
        classes: Classes,
        alpha: Number,
        unknown: Unknown,
        binary: bool = False,
    ) -> None:
        counts = counts.with_unknown_token() if unknown == "token" else counts
        self._set(counts=counts, classes=classes, alpha=alpha, unknown=unknown, _binary=binary)
        self._set(outcomes=2 if binary else counts.size)

    @staticmethod
    def _smoothed(count: Any, total: Any, alpha: Any, outcomes: Any) -> tuple[Any, Any]:
        """The numerator and denominator, for exact numbers, terms or float arrays."""
        return count + alpha, total + alpha * outcomes

    @cached_property
    def unseen_row(self) -> int:
        """The row that stands for a feature outside the vocabulary."""
        return self.counts.rows[UNKNOWN] if self.unknown == "token" else len(self.counts.features)

    def known(self, features: Iterable[Token]) -> Iterable[Token]:
        """The features as the rule for unseen ones leaves them."""
        rows = self.counts.rows
        if self.unknown == "drop":
            return filter(rows.__contains__, features)
        return (
            features
            if self.unknown == "smooth"
            else (f if f in rows else UNKNOWN for f in features)
        )

    def queried(self, feature: Token) -> Token:
        """A feature that the user asks about."""
        for kept in self.known([feature]):
            return kept
        raise UndefinedError(
            f'{literal(feature)} was never seen in training, and unknown="drop" leaves it out of '
            'every score: fit with unknown="smooth" or "token" to give it a probability'
        )

    def count(self, feature: Token, place: int) -> int:
        return int(self.counts.table[self.counts.rows.get(feature, -1), place])

    def _parts(self, count: Any, place: int) -> tuple[Any, Any]:
        whole = isinstance(self.alpha, Fraction) and self.alpha.denominator == 1
        alpha = self.alpha.numerator if whole else self.alpha
        top, bottom = self._smoothed(count, self.counts.totals[place], alpha, self.outcomes)
        if bottom == 0:
            raise UndefinedError(
                f"nothing was counted in {literal(self.classes.labels[place])}, so with alpha=0 "
                "its probabilities are 0/0: use alpha=1"
            )
        return top, bottom

    def of_count(self, count: int, place: int) -> Number:
        return ratio(*self._parts(count, place))

    def product(self, counts: Integers, times: Integers | None, place: int) -> Number:
        """The product of the probabilities of these counts, each to the power `times`, or 1."""
        if not len(counts):
            return Fraction(1)
        distinct, which = np.unique(counts, return_inverse=True)
        powers = np.bincount(which, times).astype(np.int64).tolist()
        tops, bottom = self._parts(distinct.astype(object), place)
        if isinstance(self.alpha, Fraction) and sum(powers) > _MANY_FACTORS and all(tops):
            scale = self.alpha.denominator
            if (base := int(bottom * scale)) < _FACTORED_AT_ONCE:
                return _over_power(list(map(int, tops * scale)), powers, base)
        return ratio(product_of_powers(zip(tops, powers, strict=True)), power(bottom, sum(powers)))

    def formula(self, count: Term, place: int, names: tuple[str, str]) -> Term:
        """The working for a count. `names` are those of the total and of the vocabulary."""
        total = Named(f"{names[0]}({show(self.classes.labels[place])})", self.counts.totals[place])
        if self.alpha == 0:
            return count / total
        outcomes = 2 if self._binary else Named(f"|{names[1]}|", self.outcomes)
        top, bottom = self._smoothed(count, total, Named("α", self.alpha, r"\alpha"), outcomes)
        quotient: Term = top / bottom
        return quotient

    def distribution(self, place: int) -> Categorical[Token, Any]:
        """P(feature | c) over the whole vocabulary."""
        counts = self.counts.table[:-1, place].astype(object)
        if len(counts) < self.counts.size or counts.sum() < self.counts.totals[place]:
            raise UnsupportedError("the table lists only some words: ask for each with likelihood")
        tops, _ = self._parts(counts, place)
        return weighted(Weights.of(self.counts.features, tops.tolist()).table)

    def logs_of(self, table: Integers) -> Floats:
        """The logarithms for a table of counts. A dropped feature adds 0."""
        totals = np.array(self.counts.totals, float)
        logs, bottoms = self._smoothed(table, totals, float(self.alpha), float(self.outcomes))
        with np.errstate(divide="ignore", invalid="ignore"):
            logs /= bottoms
            found: Floats = np.log(logs, out=logs)
        if self.unknown == "drop":
            found[-1] = 0
        return found

    @cached_property
    def logs(self) -> Floats:
        return self.logs_of(self.counts.table)

    def unseen_note(self, features: Iterable[Token]) -> list[str]:
        """What became of the features that training never saw, if there are any."""
        unseen = [f for f in dict.fromkeys(features) if f not in self.counts.rows]
        fate = {
            "drop": "dropped",
            "smooth": "smoothed from a count of 0",
            "token": f"read as {UNKNOWN}",
        }
        return [f"Unseen in training, so {fate[self.unknown]}: {listed(unseen, show)}"] * bool(
            unseen
        )


def _over_power(tops: list[int], powers: list[int], bottom: int) -> Fraction:
    """Π (top / bottom) ** power. Primes are cancelled first: a long gcd would cost far more."""
    above: list[tuple[int, int]] = []
    below: list[tuple[int, int]] = []
    for factor, times in flint.fmpz(bottom).factor():
        prime, excess = int(factor), -times * sum(powers)
        for place, exponent in enumerate(powers):
            while tops[place] % prime == 0:
                tops[place] //= prime
                excess += exponent
        (above if excess > 0 else below).append((prime, abs(excess)))
    above += zip(tops, powers, strict=True)
    return coprime_fraction(int(product_of_powers(above)), int(product_of_powers(below)))
