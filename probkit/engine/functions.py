"""The user's own functions: from a variable's value to another, or to a distribution."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import FunctionType
from typing import TYPE_CHECKING, Any

from probkit.budget import spend
from probkit.distributions.categorical import Categorical, weighted
from probkit.distributions.protocol import Distribution
from probkit.engine.gaps import Gap, Truth, all_true, any_true, negation, with_gaps
from probkit.engine.operations import Operation
from probkit.engine.relations import read_beside, related
from probkit.errors import InputError, UnsupportedError
from probkit.numbers.conversion import as_outcome, is_number
from probkit.numbers.float_literals import called
from probkit.numbers.lazy import has_symbols, holds_symbols, is_symbolic, sympy
from probkit.numbers.notation import literal
from probkit.numbers.watching import watched

if TYPE_CHECKING:
    from probkit.engine.infinite.latents import Latents


def as_function(value: Any) -> Callable[[Any], Any]:
    """An argument that must be a function. One that cannot be hashed is wrapped so that it can."""
    if not callable(value):
        raise InputError(f"expected a function, not {literal(value)}")
    if type(value) is FunctionType and value.__code__.co_argcount > 1 + len(
        value.__defaults__ or ()
    ):
        raise InputError(
            "the function is called with one value, which for several variables is a tuple: "
            "write lambda v: v[0] + v[1] for lambda x, y: x + y"
        )
    return value if type(value).__hash__ else lambda outcome: value(outcome)  # type: ignore[no-any-return, truthy-function]  # __hash__ may be None


def as_distribution(value: object) -> Distribution[Any, Any]:
    """An argument that must be a distribution, or the mapping of masses that makes one."""
    if isinstance(value, Distribution):
        return value
    if isinstance(value, Mapping):
        return Categorical(value)
    if hasattr(value, "distribution"):
        hint = "use X.distribution() for a fresh draw like X"
    elif isinstance(value, type) and issubclass(value, Distribution):
        hint = f"call it, as in {value.__name__}(...)"
    else:
        hint = "such as Die(), Bernoulli(p) or Categorical({outcome: 1}) for a certain outcome"
    what = "a number" if has_symbols(value) else literal(value)
    raise InputError(f"expected a distribution, not {what}: {hint}")


class Function(Operation):
    """`map`. With `packed`, it is called on the tuple of several operands."""

    call: Callable[[Any], Any]
    packed: bool

    def __init__(self, call: Callable[[Any], Any], packed: bool = False) -> None:
        self._set(call=as_function(call), packed=packed)

    def function(self) -> Callable[..., Any]:
        call = partial(called, watched(self.call))
        return (lambda *values: call(values)) if self.packed else call

    def _traced(self, values: Sequence[Any], latents: Latents | None) -> tuple[Any, list[Gap]]:
        from probkit.engine.infinite.tracing import traced

        return traced(self.call, tuple(values) if self.packed else values[0], latents)

    def on_symbols(self, values: Sequence[Any], latents: Latents | None) -> Any:
        result, gaps = self._traced(values, latents)
        condition = has_symbols(result) and not is_number(result)
        return with_gaps(indicator(result) if condition else result, gaps)

    def outcome(self, result: Any) -> Any:
        try:
            return super().outcome(result)
        except InputError as error:
            if type(result) is not float:
                raise
            raise InputError(
                f"{error}. In a function, write Fraction(x, 3) for x / 3, and sympy.sqrt for "
                "math.sqrt; arithmetic on the variable itself, X / 3, is exact"
            ) from None

    def text(self, *operands: str) -> str:
        name = getattr(self.call, "__name__", "")
        return f"{name if name.isidentifier() else 'f'}({', '.join(operands)})"

    def refusal(self, values: Sequence[Any], error: Exception) -> Exception:
        return error


class Predicate(Function):
    """`satisfies`."""

    stored_kinds = frozenset([bool])

    def on_symbols(self, values: Sequence[Any], latents: Latents | None) -> Any:
        try:
            result, gaps = self._traced(values, latents)
        except UnsupportedError:
            # On a count, any predicate will do: a certified sum calls it on whole numbers.
            if self.packed or latents is None or not latents.is_count(values[0]):
                raise
            from probkit.numbers import indicator as opaque

            return related(">", opaque.indicator(self.call, values[0]), 0)
        return with_gaps(related("!=", result, 0) if is_number(result) else result, gaps)

    def outcome(self, result: Any) -> Any:
        if is_symbolic(result) and is_number(result):
            return related("!=", result, 0)
        return result if has_symbols(result) else bool(result)


def indicator(condition: Truth) -> sympy.Expr:
    return sympy.Piecewise((1, condition), (0, True))


class Kernel:
    """From a parent's value to the distribution of its child."""

    summand: Distribution[Any, Any] | None = None
    """If the child is the sum of as many draws as the parent says: their distribution."""

    def __init__(self, call: Callable[[Any], Any]) -> None:
        self.call = as_function(call)
        self._watched = watched(self.call)

    def __call__(self, value: Any) -> Distribution[Any, Any]:
        return as_distribution(called(self._watched, value))

    def cases(
        self, value: Any, latents: Latents
    ) -> tuple[list[tuple[Truth, Distribution[Any, Any]]], list[Gap]]:
        """At a value with symbols: the distributions, each with its condition, and the gaps."""
        from probkit.engine.infinite.tracing import traced

        model, gaps = traced(self.call, value, latents, as_distribution)
        return [(True, model)], gaps + latents.gaps_of(model)


class TableKernel(Kernel):
    """A kernel that is given as a mapping."""

    def __init__(self, table: Mapping[Any, Any]) -> None:
        self.table = {as_outcome(value): as_distribution(model) for value, model in table.items()}

    def __call__(self, value: Any) -> Distribution[Any, Any]:
        if value in self.table:
            return self.table[value]
        for key, model in self.table.items():
            if related("==", value, read_beside(value, key)) is True:
                return model
        raise InputError(f"no distribution is given for {literal(value)}, which can occur")

    def cases(
        self, value: Any, latents: Latents
    ) -> tuple[list[tuple[Truth, Distribution[Any, Any]]], list[Gap]]:
        if has_symbols(value) and not is_number(value):  # an event
            return [(value, self(True)), (negation(value), self(False))], []
        cases = [(related("==", value, read_beside(value, k)), m) for k, m in self.table.items()]
        error = InputError("the parent can take values for which no distribution is given")
        unlisted = Gap(negation(any_true(*[where for where, _ in cases])), error)
        if holds_symbols(tuple(self.table)):  # of keys that coincide the last counts, as in a dict
            spend(100 * len(cases) ** 2, "keys that hold symbols", "give them values")
            misses = [negation(where) for where, _ in cases]
            cases = [(all_true(where, *misses[i:]), m) for i, (where, m) in enumerate(cases, 1)]
        return [*cases, (unlisted.where, weighted({0: 1}))], [unlisted]


INDICATOR = TableKernel({False: weighted({0: 1}), True: weighted({1: 1})})
"""An event's indicator is its child, so that it has two values even if the event has symbols."""


def kernel_of(child: Any) -> Kernel:
    return TableKernel(child) if isinstance(child, Mapping) else Kernel(child)
