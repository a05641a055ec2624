"""Add-one (Laplace) and add-alpha (Lidstone) smoothing."""

from __future__ import annotations

from fractions import Fraction
from typing import Any, overload

from probkit.distributions.parameters import NON_NEGATIVE
from probkit.distributions.protocol import W_co
from probkit.ngram.evidence import Evidence, Quantity
from probkit.ngram.smoothing.base import Setting, Smoother, Spectrum, Urn
from probkit.numbers.conversion import NumberLike, RationalLike
from probkit.numbers.lazy import sympy


class AddAlpha(Smoother[W_co]):
    """P(w | h) = (c(h w) + alpha) / (c(h *) + alpha |V|).

    >>> from probkit.ngram import NGramModel
    >>> lm = NGramModel.fit(["I am Sam", "Sam I am"], order=2, smoothing=AddAlpha(1))
    >>> lm.probability("am", given=["I"])
    Fraction(3, 7)
    """

    title = "Add-alpha"
    alpha: W_co

    @overload
    def __init__(self: AddAlpha[Fraction], alpha: RationalLike = 1) -> None: ...
    @overload
    def __init__(self: AddAlpha[sympy.Expr], alpha: sympy.Expr) -> None: ...
    def __init__(self, alpha: NumberLike = 1) -> None:
        self._set(alpha=NON_NEGATIVE.read(alpha, "alpha"))

    def arguments(self) -> dict[str, Any]:
        return {"alpha": self.alpha}

    def setting(self, order: int, highest: int, spectrum: Spectrum) -> Setting:
        return Setting(self.arguments())

    def probability(self, at: Evidence) -> Quantity:
        alpha = at.parameters["alpha"]
        return (at.count + alpha) / (at.total + alpha * at.size)

    def weight(self, at: Evidence) -> Quantity:
        alpha = at.parameters["alpha"]
        return alpha / (at.total + alpha * at.size)

    def after_unseen(self, at: Evidence) -> Quantity | None:
        return None if self.alpha == 0 else 1 / at.size

    def draw(self, at: Evidence, urn: Urn) -> int:
        counted = urn.chance(at.total / (at.total + at.parameters["alpha"] * at.size))
        return urn.follower(at)[0] if counted else urn.any_word()

    def draw_after_unseen(self, at: Evidence, urn: Urn) -> int:
        return super().draw_after_unseen(at, urn) if self.alpha == 0 else urn.any_word()
