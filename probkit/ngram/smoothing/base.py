"""What a smoother provides, and the relative frequencies that are no smoothing at all."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping
from fractions import Fraction
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, TypeAlias

from probkit.distributions.protocol import W_co
from probkit.errors import UndefinedError
from probkit.ngram.evidence import Evidence, Quantity
from probkit.numbers.conversion import Number
from probkit.numbers.notation import literal
from probkit.values import Value

Spectrum: TypeAlias = Callable[[int], list[int]]
"""Given r, how many n-grams of one order have the count 0, 1, ..., r."""


class Setting(NamedTuple):
    """A smoother's parameters at one order."""

    parameters: Mapping[str, Number]
    counts_told_apart: int = 1
    """The formula treats this count and all higher ones alike."""
    fallback: str = ""
    """Why the parameters are not those that were asked for, if they are not."""


class Urn(Protocol):
    """The exact random choices from which a smoother draws a word's number."""

    def chance(self, probability: Quantity) -> bool: ...

    def any_word(self) -> int: ...

    def follower(self, at: Evidence) -> tuple[int, Evidence]:
        """A word in proportion to its count after the context, and the evidence for it."""

    def unseen_word(self, at: Evidence, propose: Callable[[], int]) -> int:
        """A word from the lower order, which `propose` draws, that never followed the context."""


class Smoother(Value, ABC, Generic[W_co]):
    """A rule that turns counts into probabilities of type W."""

    title: ClassVar[str]
    continuation: ClassVar[bool] = False
    """Do the lower orders count the different words before an n-gram, and not the n-gram?"""
    looks_below: ClassVar[bool] = False
    """Does the formula use `Followers.below`?"""

    @abstractmethod
    def arguments(self) -> dict[str, Any]:
        """The keyword arguments that make this smoother."""

    @abstractmethod
    def setting(self, order: int, highest: int, spectrum: Spectrum) -> Setting: ...

    @abstractmethod
    def probability(self, at: Evidence) -> Quantity:
        """P(word | context), for a context that was seen."""

    @abstractmethod
    def draw(self, at: Evidence, urn: Urn) -> int:
        """A word with that probability."""

    @abstractmethod
    def weight(self, at: Evidence) -> Quantity:
        """A word that never follows this seen context has the weight times its `share`."""

    def share(self, at: Evidence) -> Quantity:
        """The part of that probability that the n-gram without its first word decides."""
        return 1

    @property
    def backs_off(self) -> bool:
        """Is an unseen context the same as its longest ending that was seen?"""
        return False

    def after_unseen(self, at: Evidence) -> Quantity | None:
        """P(word | an unseen context), from its longest seen ending. None if it is undefined."""
        return self.probability(at) if self.backs_off else None

    def draw_after_unseen(self, at: Evidence, urn: Urn) -> int:
        if not self.backs_off:
            raise UndefinedError("no distribution follows it")
        return self.draw(at, urn)

    def _key(self) -> Hashable:
        return tuple(self.arguments().values())

    def __repr__(self) -> str:
        shown = (
            f"{name}={_typed(value)}"
            for name, value in self.arguments().items()
            if value is not None
        )
        return f"{type(self).__name__}({', '.join(shown)})"


def _typed(value: object) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_typed, value))}]"
    return literal(value)


class RelativeFrequency(Smoother[Fraction]):
    """P(w | h) = c(h w) / c(h *): the maximum-likelihood estimate."""

    title = "Relative frequency"

    def arguments(self) -> dict[str, Any]:
        return {}

    def setting(self, order: int, highest: int, spectrum: Spectrum) -> Setting:
        return Setting({})

    def probability(self, at: Evidence) -> Quantity:
        return at.count / at.total

    def weight(self, at: Evidence) -> Quantity:
        return 0

    def draw(self, at: Evidence, urn: Urn) -> int:
        return urn.follower(at)[0]

    def __repr__(self) -> str:
        return "None"


class BackOff(Smoother[W_co]):
    """P(w | h) = own(h w) + weight(h) P(w | h less its first word), down to 1/|V|.

    `own` is at most the relative frequency. These are the smoothers that an ARPA file can hold.
    """

    @abstractmethod
    def own(self, at: Evidence) -> Quantity: ...

    def share(self, at: Evidence) -> Quantity:
        return self.probability(at)

    @property
    def backs_off(self) -> bool:
        return True

    def probability(self, at: Evidence) -> Quantity:
        return self.own(at) + self.handed_down(at)

    def handed_down(self, at: Evidence) -> Quantity:
        lower = at.lower()
        return at.named("weight({context})", "The lower order's weight", self.weight(at)) * lower

    def draw(self, at: Evidence, urn: Urn) -> int:
        # Draw a word by its count, and keep it with the share of that count that the discount
        # leaves. What is not kept is exactly the mass of the lower order.
        word, found = urn.follower(at)
        if urn.chance(self.own(found) * found.total / found.count):
            return word
        return self.draw_lower(at, urn)

    def draw_lower(self, at: Evidence, urn: Urn) -> int:
        return urn.any_word() if at.order == 1 else self.draw(at.shorter, urn)
