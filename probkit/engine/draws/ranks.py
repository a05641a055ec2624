"""The mean total of the highest or lowest items of a draw, without its distribution."""

from __future__ import annotations

from fractions import Fraction
from itertools import pairwise
from math import comb

from probkit.budget import spend
from probkit.distributions.finite import merged
from probkit.engine.draws.features import Ranked
from probkit.engine.draws.repeats import sequences
from probkit.engine.draws.tallies import pay_to_read
from probkit.engine.graph import Urn
from probkit.engine.plan import InapplicableError, Rule
from probkit.numbers.arithmetic import ratio, total
from probkit.numbers.conversion import Number


class TailSums(Rule):
    """Each step up from one value to the next adds to every kept item that is at least as high.

    The number of items that are so high is binomial, or hypergeometric.
    """

    name = "tail sums"

    def __init__(self, urn: Urn, feature: Ranked) -> None:
        self.urn, self.feature = urn, feature

    def run(self, *values: Number) -> Number:
        size, replace = self.urn.size, self.urn.replace
        start, stop, population = self.feature.start, self.feature.stop, self.urn.population
        pay_to_read(self.urn, 1)
        counts = merged((self.feature.read(item), n) for item, n in population.items())
        if not all(isinstance(value, int | Fraction) for value in counts):
            raise InapplicableError
        items = sum(counts.values())
        each = 5 + (size * items.bit_length() / 500) ** 1.6
        spend(len(counts) * (stop + 1) * each, "this mean", "draw fewer items")
        ordered, draws = sorted(counts, reverse=True), sequences(items, size, replace)
        terms, high = [ordered[0] * (stop - start) * draws], 0
        for value, below in pairwise(ordered):
            high += counts[value]
            # With m items this high, the kept places from m on fall short of it.
            short = sum(
                (stop - max(m, start))
                * comb(size, m)
                * sequences(high, m, replace)
                * sequences(items - high, size - m, replace)
                for m in range(stop)
            )
            terms.append((below - value) * short)
        return ratio(total(terms), draws)
