"""Bayes' rule over a finite set of hypotheses."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache
from typing import Any, TypeVar, overload

from probkit.budget import DEFAULT_LIMIT, bounded, spend
from probkit.display import listed
from probkit.distributions.categorical import Categorical, weighted
from probkit.distributions.finite import Finite, Weights, read_operand
from probkit.distributions.parameters import NON_NEGATIVE
from probkit.errors import InputError, UndefinedError
from probkit.numbers.conversion import NumberLike, RationalLike
from probkit.numbers.float_literals import called
from probkit.numbers.lazy import flint, sympy
from probkit.numbers.notation import literal
from probkit.numbers.watching import watched

H = TypeVar("H")

_LONG_BITS = 8000  # from here Python's gcd is slow
_MAX_CROSS_MULTIPLIED = 64  # hypotheses: more of them tend to share a denominator


def as_finite(table: object, name: str) -> Finite[Any, Any]:
    """An argument that is a finite distribution, or the mapping that makes one."""
    if isinstance(table, Mapping):
        return Categorical(table)
    if not isinstance(table, Finite):
        raise InputError(
            f"{name} must be a finite distribution or a mapping to masses, not {literal(table)}"
        )
    return table


@overload
def posterior(
    prior: Finite[H, Fraction] | Mapping[H, RationalLike],
    likelihood: Mapping[H, RationalLike] | Callable[[H], RationalLike],
    *,
    limit: int = DEFAULT_LIMIT,
) -> Categorical[H, Fraction]: ...
@overload
def posterior(
    prior: Finite[H, Any] | Mapping[H, NumberLike],
    likelihood: Mapping[H, NumberLike] | Callable[[H], NumberLike],
    *,
    limit: int = DEFAULT_LIMIT,
) -> Categorical[H, sympy.Expr]: ...
@bounded
def posterior(
    prior: Finite[H, Any] | Mapping[H, NumberLike],
    likelihood: Mapping[H, NumberLike] | Callable[[H], NumberLike],
    *,
    limit: int = DEFAULT_LIMIT,
) -> Categorical[H, Any]:
    """P(h | data) ∝ P(h) P(data | h), given the likelihood P(data | h) of each hypothesis.

    >>> languages = Categorical.uniform(["French", "English"])
    >>> posterior(languages, {"French": "1/100", "English": "1/10000"}).pmf("French")
    Fraction(100, 101)
    """
    hypotheses = as_finite(prior, "the prior")
    table = hypotheses.weights().table
    of = _looked_up(likelihood, hypotheses) if isinstance(likelihood, Mapping) else likelihood
    if not callable(of):
        raise InputError(f"the likelihood must be a mapping or a function, not {literal(of)}")
    of = watched(of, table)
    spend(15 * len(table), "this posterior", "use fewer hypotheses")
    joints: list[Any] = [
        weight * NON_NEGATIVE.read(called(of, h), f"the likelihood of {literal(h)}")
        if weight != 0
        else 0
        for h, weight in table.items()
    ]
    if all(joint == 0 for joint in joints):
        raise UndefinedError("the data have probability 0 under every hypothesis: no posterior")
    if all(isinstance(joint, int | Fraction) for joint in joints) and _are_long(joints):
        return weighted(dict(zip(table, _cross_multiplied(joints), strict=True)))
    return weighted(Weights.of(table, joints).table)


def _are_long(fractions: list[Fraction]) -> bool:
    """Are there a few long denominators, as the likelihoods of a long document have?"""
    sizes = [fraction.denominator.bit_length() for fraction in fractions]
    return max(sizes) > _LONG_BITS and len(sizes) <= _MAX_CROSS_MULTIPLIED


def _cross_multiplied(fractions: list[Fraction]) -> list[int]:
    """Each numerator times all the other denominators: weights in proportion, with no gcd."""

    def spread(first: int, last: int, far: flint.fmpz, near: flint.fmpz) -> list[int]:
        # The denominators outside the range are far × near, and `far` is much the longer.
        if last - first == 1:
            return [int(far * (near * fractions[first].numerator))]
        middle, outside = (first + last) // 2, far * near
        left = spread(first, middle, outside, between(middle, last))
        return left + spread(middle, last, outside, between(first, middle))

    @cache
    def between(first: int, last: int) -> flint.fmpz:
        if last - first == 1:
            return flint.fmpz(fractions[first].denominator)
        middle = (first + last) // 2
        return between(first, middle) * between(middle, last)

    return spread(0, len(fractions), flint.fmpz(1), flint.fmpz(1))


def _looked_up(likelihood: Mapping[H, NumberLike], prior: Finite[H, Any]) -> Callable[[H], Any]:
    given = {read_operand(h, prior.is_numeric): value for h, value in likelihood.items()}
    if missing := [h for h in prior.support if h not in given]:
        raise InputError(f"no likelihood is given for {listed(missing, literal)}")
    if strangers := [h for h in given if h not in prior.weights().table]:
        raise InputError(f"the prior has no hypothesis {listed(strangers, literal)}")
    return given.__getitem__
