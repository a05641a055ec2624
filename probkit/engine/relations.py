"""The operations that make events: comparisons, membership, and, or and not."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, partial
from itertools import groupby
from math import inf
from typing import TYPE_CHECKING, Any

from probkit.budget import spend
from probkit.display import listed, shortened
from probkit.distributions.protocol import Distribution
from probkit.engine.gaps import (
    Gap,
    Partial,
    Truth,
    all_true,
    any_true,
    missing,
    negation,
    unwrapped,
)
from probkit.engine.operations import Extreme, Operation, bracketed, shown
from probkit.errors import InputError, ProbkitError, UnsupportedError
from probkit.numbers.arithmetic import expression
from probkit.numbers.comparison import compare
from probkit.numbers.conversion import as_outcome, exact, infinite_sign, is_number
from probkit.numbers.lazy import has_symbols, holds_symbolic, sympy
from probkit.numbers.notation import show

if TYPE_CHECKING:
    from probkit.engine.infinite.latents import Latents

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_WRITTEN = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥"}


def related(sign: str, left: Any, right: Any) -> Truth:
    """left `sign` right, as a bool if there are no symbols, and else as a condition."""
    if isinstance(left, tuple) and isinstance(right, tuple) and holds_symbolic((left, right)):
        if sign not in ("==", "!="):
            raise UnsupportedError("compare such tuples a component at a time, as in X[0] < 1")
        same = len(left) == len(right) and all_true(*map(partial(related, "=="), left, right))
        return same if sign == "==" else negation(same)
    if not is_number(left) or not is_number(right):
        return COMPARISONS[sign](left, right)
    difference = expression(left) - expression(right)
    if not difference.free_symbols:
        return COMPARISONS[sign](compare(difference, 0), 0)
    if difference.has(sympy.I):
        raise UnsupportedError("a variable with complex values has a mean, but is not compared")
    if isinstance(left, sympy.Max | sympy.Min) and not has_symbols(right):
        side = 1 if isinstance(left, sympy.Max) else -1
        if any(not x.free_symbols and compare(x, right) == side for x in left.args):
            return COMPARISONS[sign](side, 0)  # one operand is beyond it, whatever the others are
    return sympy.Rel(expression(left), expression(right), sign, evaluate=False)


def _as_number(text: str) -> Any:
    if text.isidentifier():  # most labels are, and an error is slow to raise
        return text
    try:
        return as_outcome(exact(text))
    except ProbkitError:
        return text


def _has_numeric_text(operand: object) -> bool:
    if isinstance(operand, tuple):
        return any(map(_has_numeric_text, operand))
    return isinstance(operand, str) and _as_number(operand) is not operand


def read_beside(value: object, operand: Any) -> Any:
    """The operand as it is meant beside this value: "1/2" beside a number is a number."""
    if isinstance(operand, tuple) and isinstance(value, tuple) and len(value) == len(operand):
        return tuple(map(read_beside, value, operand))
    is_text = isinstance(operand, str)
    return _as_number(operand) if is_text and (is_number(value) or value is inf) else operand


class Test(Operation):
    """An operation that asks which outcome its operands have."""

    def fits(self, kinds: set[type]) -> bool:
        return not any(issubclass(kind, Distribution) for kind in kinds)

    def at(self, values: Sequence[Any], latents: Latents | None = None) -> Any:
        if not self.fits(set(map(type, values))):
            return missing(
                InputError(
                    f"the variable's value is a distribution, {shown(values[:1])}: to draw from "
                    "it, use then in place of map"
                )
            )
        return super().at(values, latents)


class Relation(Test):
    """One variable compared with another."""

    sign: str

    def __init__(self, sign: str) -> None:
        self._set(sign=sign)

    def function(self) -> Callable[..., Any]:
        return COMPARISONS[self.sign]

    def on_symbols(self, values: Sequence[Any], latents: Latents | None) -> Truth:
        return related(self.sign, *values)

    def text(self, *operands: str) -> str:
        return f" {_WRITTEN.get(self.sign, self.sign)} ".join(operands)


class Comparison(Test):
    """A variable compared with a constant."""

    sign: str
    operand: Any

    def __init__(self, sign: str, operand: object) -> None:
        self._set(sign=sign, operand=operand)

    def function(self) -> Callable[[Any], bool]:
        sign, operand = self.sign, self.operand
        if not _has_numeric_text(operand):
            return partial(COMPARISONS[_MIRRORED[sign]], operand)
        return lambda value: bool(COMPARISONS[sign](value, read_beside(value, operand)))

    def on_symbols(self, values: Sequence[Any], latents: Latents | None) -> Truth:
        return related(self.sign, values[0], read_beside(values[0], self.operand))

    def text(self, *operands: str) -> str:
        return Relation(self.sign).text(*operands, shortened(show(self.operand)))

    def refusal(self, values: Sequence[Any], error: Exception) -> Exception:
        return super().refusal([*values, self.operand], error)


class Endless(Test):
    """A variable compared with oo or -oo. Only a wait that never ends is infinite."""

    sign: str
    side: int

    def __init__(self, sign: str, side: int) -> None:
        self._set(sign=sign, side=side)

    def function(self) -> Callable[[Any], bool]:
        return lambda value: bool(COMPARISONS[self.sign](infinite_sign(value), self.side))

    def text(self, *operands: str) -> str:
        return Relation(self.sign).text(*operands, "inf" if self.side > 0 else "-inf")


class Membership(Test):
    members: frozenset[Any]

    def __init__(self, members: Sequence[Any]) -> None:
        self._set(members=frozenset(members), _listed=tuple(members))

    def _key(self) -> Hashable:
        return self.members

    @cached_property
    def is_symbolic(self) -> bool:
        return any(map(holds_symbolic, self.members))

    @cached_property
    def _texts(self) -> list[Any]:
        return [member for member in self.members if _has_numeric_text(member)]

    def function(self) -> Callable[[Any], bool]:
        members, texts = self.members, self._texts
        if not texts:
            return members.__contains__
        return lambda value: value in members or any(value == read_beside(value, t) for t in texts)

    def on_symbols(self, values: Sequence[Any], latents: Latents | None) -> Truth:
        """For a whole value, a run of members is one range."""
        (value,) = values
        spend(100 * len(self.members), "testing membership", "write a condition, such as X < 5")
        read = [read_beside(value, member) for member in self.members]
        whole = has_symbols(value) and value.is_integer
        integers = sorted(member for member in read if whole and isinstance(member, int))
        options = [related("==", value, m) for m in read if not (whole and isinstance(m, int))]
        for _, pairs in groupby(enumerate(integers), lambda pair: pair[1] - pair[0]):
            run = [member for _, member in pairs]
            options.append(all_true(related(">=", value, run[0]), related("<=", value, run[-1])))
        return any_true(*options)

    def text(self, *operands: str) -> str:
        return f"{operands[0]} in {{{listed(self.__dict__['_listed'], show)}}}"


class Complement(Operation):
    def function(self) -> Callable[..., Any]:
        return operator.not_

    def on_symbols(self, values: Sequence[Any], latents: Latents | None) -> Truth:
        return negation(*values)

    def text(self, *operands: str) -> str:
        return f"not {bracketed(operands[0])}"


class Connective(Extreme):
    """`or` is the largest of its operands, and `and` the least."""

    def function(self) -> Callable[..., Any]:
        join = any if self.largest else all
        return lambda *values: join(values)

    def on_symbols(self, values: Sequence[Any], latents: Latents | None) -> Truth:
        return (any_true if self.largest else all_true)(*values)

    def inherited(self, values: Sequence[Any]) -> tuple[Sequence[Any], list[Gap]]:
        """An operand's gap counts only where no other operand settles the answer."""
        if Partial not in map(type, values):
            return values, []
        truths, gaps, undecided = [], [], []
        for value in values:
            (truth,), own = unwrapped([value])
            # In its gaps it is neutral, so that it and its negation still cover every outcome.
            hole = any_true(*[gap.where for gap in own])
            truth = not self.largest if hole is True else truth
            truths.append(
                all_true(truth, negation(hole)) if self.largest else any_true(truth, hole)
            )
            gaps.append(own)
            neutral = negation(truth) if self.largest else truth
            undecided.append(any_true(neutral, hole))
        kept = (
            Gap(all_true(where, *undecided[:i], *undecided[i + 1 :]), error)
            for i, own in enumerate(gaps)
            for where, error in own
        )
        return truths, [gap for gap in kept if gap.where is not False]

    def text(self, *operands: str) -> str:
        separator, other = (" or ", ", ") if self.largest else (", ", " or ")
        return separator.join(f"({name})" if other in name else name for name in operands)


AND, OR = Connective(largest=False), Connective(largest=True)
