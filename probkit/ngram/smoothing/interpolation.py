"""Linear interpolation with fixed weights."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, Literal, overload

from probkit.distributions.parameters import PROBABILITY, read_vector
from probkit.distributions.protocol import W_co
from probkit.errors import InputError
from probkit.ngram.evidence import Evidence, Quantity, sum_of
from probkit.ngram.smoothing.add_alpha import AddAlpha
from probkit.ngram.smoothing.base import RelativeFrequency, Setting, Smoother, Spectrum, Urn
from probkit.numbers.arithmetic import total
from probkit.numbers.comparison import equivalent
from probkit.numbers.conversion import NumberLike, RationalLike, one_of
from probkit.numbers.lazy import sympy
from probkit.numbers.notation import literal, show

_PLAIN = RelativeFrequency()


class Interpolation(Smoother[W_co]):
    """P(w | u v) = λ3 f(w | u v) + λ2 f(w | v) + λ1 f(w), where f is the relative frequency.

    The weights go from the highest order to the unigram, and sum to 1. `unigram=` smooths the
    last term. An unseen context's weight passes to the next lower order, or is lost with
    `unseen="zero"`.

    >>> from probkit.ngram import NGramModel
    >>> lm = NGramModel.fit(["I am Sam"], order=2, smoothing=Interpolation(["0.8", "0.2"]))
    >>> lm.probability("am", given=["I"])
    Fraction(17, 20)
    """

    title = "Interpolation"
    weights: tuple[W_co, ...]
    unigram: AddAlpha[W_co] | None
    unseen: Literal["pass", "zero"]

    @overload
    def __init__(
        self: Interpolation[Fraction],
        weights: Sequence[RationalLike],
        unigram: AddAlpha[Fraction] | None = None,
        *,
        unseen: Literal["pass", "zero"] = "pass",
    ) -> None: ...
    @overload
    def __init__(
        self: Interpolation[sympy.Expr],
        weights: Sequence[NumberLike],
        unigram: AddAlpha[Any] | None = None,
        *,
        unseen: Literal["pass", "zero"] = "pass",
    ) -> None: ...
    def __init__(
        self,
        weights: Sequence[NumberLike],
        unigram: AddAlpha[Any] | None = None,
        *,
        unseen: Literal["pass", "zero"] = "pass",
    ) -> None:
        shares = read_vector(weights, "the weights", PROBABILITY)
        if not equivalent(total(shares), 1):
            raise InputError(
                f"the weights sum to {show(total(shares))}, not 1: make the last "
                f"{show(1 - total(shares[:-1]))}, or correct the others"
            )
        if unigram is not None and not isinstance(unigram, AddAlpha):
            raise InputError(f"unigram must be None or like AddAlpha(1), not {literal(unigram)}")
        self._set(
            weights=shares, unigram=unigram, unseen=one_of(unseen, "unseen", ("pass", "zero"))
        )

    def arguments(self) -> dict[str, Any]:
        return {"weights": self.weights, "unigram": self.unigram, "unseen": self.unseen}

    def setting(self, order: int, highest: int, spectrum: Spectrum) -> Setting:
        if len(self.weights) != highest:
            raise InputError(
                f"order={highest} needs {highest} weights, from the highest order to the "
                f"unigram, not {len(self.weights)}"
            )
        weights = {f"lambda{highest - place}": w for place, w in enumerate(self.weights)}
        return Setting(weights | (self.unigram.arguments() if self.unigram else {}))

    @property
    def backs_off(self) -> bool:
        return self.unseen == "pass"

    def _terms(self, at: Evidence, highest: int) -> list[tuple[Quantity, Smoother[Any], Evidence]]:
        """Each weight with its estimate. The first also takes the weights up to `highest`."""
        weight = sum_of(at.parameters[f"lambda{n}"] for n in range(highest, at.order - 1, -1))
        if at.order == 1:
            return [(weight, self.unigram or _PLAIN, at)]
        return [(weight, _PLAIN, at), *self._terms(at.shorter, at.order - 1)]

    def _mixture(self, at: Evidence, highest: int) -> Quantity:
        return sum_of(w * part.probability(level) for w, part, level in self._terms(at, highest))

    def probability(self, at: Evidence) -> Quantity:
        return self._mixture(at, len(self.weights))

    def weight(self, at: Evidence) -> Quantity:
        return 1

    def share(self, at: Evidence) -> Quantity:
        return self._mixture(at, at.order)

    def after_unseen(self, at: Evidence) -> Quantity:
        return self.probability(at) if self.backs_off else self.share(at)

    def draw(self, at: Evidence, urn: Urn) -> int:
        left = 1
        for weight, part, level in self._terms(at, len(self.weights)):  # noqa: B007
            if urn.chance(weight / left):
                break
            left -= weight
        return part.draw(level, urn)
