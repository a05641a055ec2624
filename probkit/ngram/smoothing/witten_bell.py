"""Witten-Bell smoothing: a context that has met many different words expects more."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from probkit.ngram.evidence import Evidence, Quantity
from probkit.ngram.smoothing.base import BackOff, Setting, Spectrum


class WittenBell(BackOff[Fraction]):
    """P(w | h) = (c(h w) + T P(w | h')) / (c(h *) + T), where T different words follow h.

    >>> from probkit.ngram import NGramModel
    >>> NGramModel.fit(["a a b"], order=1, smoothing=WittenBell()).probability("a")
    Fraction(8, 15)
    """

    title = "Witten-Bell"

    def arguments(self) -> dict[str, Any]:
        return {}

    def setting(self, order: int, highest: int, spectrum: Spectrum) -> Setting:
        return Setting({})

    def own(self, at: Evidence) -> Quantity:
        return at.count / (at.total + at.types)

    def weight(self, at: Evidence) -> Quantity:
        return at.types / (at.total + at.types)
