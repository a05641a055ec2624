"""How far one distribution is from another, in bits unless another base is given."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from probkit.budget import spend
from probkit.distributions.bayes import as_finite
from probkit.distributions.categorical import weighted
from probkit.distributions.countable import Countable
from probkit.distributions.counting import whole_part
from probkit.distributions.entropy import information
from probkit.distributions.finite import Finite
from probkit.distributions.infinite import Infinite, symbols_of_point
from probkit.distributions.protocol import Distribution
from probkit.errors import InputError, UndefinedError, UnsupportedError
from probkit.numbers.answers import answering
from probkit.numbers.arithmetic import expression, total
from probkit.numbers.comparison import pay_for_signs, sign
from probkit.numbers.conversion import Number, NumberLike
from probkit.numbers.lazy import dummies, sympy
from probkit.numbers.logarithms import log_of, log_sum, split_logs
from probkit.numbers.notation import show

Model = Distribution[Any, Any] | Mapping[Any, NumberLike]


@answering
def cross_entropy(p: Model, q: Model, base: NumberLike = 2) -> sympy.Expr:
    """-E[log q(X)] for X from p; `oo` if q rules out something that p allows.

    >>> cross_entropy({"a": "1/2", "b": "1/2"}, {"a": "1/4", "b": "1/4", "c": "1/2"})
    2
    """
    p, q = _comparable(p, q)
    return _distance(p, q, [(q, -1)], base)


@answering
def kl_divergence(p: Model, q: Model, base: NumberLike = 2) -> sympy.Expr:
    """E[log p(X) - log q(X)] for X from p; `oo` if q rules out something that p allows.

    >>> kl_divergence({0: "1/2", 1: "1/2"}, {0: "3/4", 1: "1/4"})
    -log(3)/(2*log(2)) + 1
    """
    p, q = _comparable(p, q)
    return _distance(p, q, [(p, 1), (q, -1)], base)


def _distance(p: Any, q: Any, models: Any, base: NumberLike) -> sympy.Expr:
    if not _covers(q, p):
        return sympy.oo
    try:
        return information(expected_log(p, models), base, p.conditions())
    except UndefinedError:
        with suppress(UnsupportedError):  # a factor of any kind may be 0 at an outcome
            if q.is_discrete and not _covers(q, p, is_thorough=True):
                return sympy.oo
        raise


def _comparable(p: Model, q: Model) -> tuple[Distribution[Any, Any], Distribution[Any, Any]]:
    first, second = (
        model if isinstance(model, Infinite) else as_finite(model, name)
        for model, name in ((p, "p"), (q, "q"))
    )
    points = [m.point() if hasattr(m, "dimension") else () for m in (first, second)]
    sizes = {(len(point), len(symbols_of_point(point))) for point in points}
    if first.is_discrete != second.is_discrete or len(sizes) > 1:
        raise InputError(f"{first!r} and {second!r} are not over the same kind of outcome")
    return _listed(first, second), _listed(second, first)


def _listed(model: Any, other: Any) -> Any:
    """A countable distribution as a table, if all its mass is on outcomes that can be listed."""
    if not isinstance(model, Countable):
        return model
    outcomes = (
        [int(model.least)]
        if model.is_certain
        else other.support
        if isinstance(other, Finite)
        else ()
    )
    masses = {x: _mass(model, x) for x in outcomes}
    return weighted(masses) if total(masses.values()) == 1 else model


def _covers(q: Any, p: Any, is_thorough: bool = False) -> bool:
    if isinstance(p, Finite):
        return not _is_positive(total(mass for x, mass in p.items() if sign(_mass(q, x)) == 0))
    if isinstance(q, Finite):
        # A sum with symbols in it has no plain sign, but one more mass may have.
        beyond = _mass(p, whole_part(max(q.support)) + 1) if q.is_numeric else 1
        return sign(beyond) != 1 and not _is_positive(1 - total(_mass(p, x) for x in q.support))
    from probkit.symbolic.cases import KINKS

    x = p.point()
    density = q.formula(x)
    gaps = [sympy.Eq(density, 0)] * (is_thorough or density.has(*KINKS))
    if q.is_discrete:  # where a single point has mass
        factors = (factor.as_base_exp()[0] for factor in sympy.Mul.make_args(density))
        gaps += [sympy.Eq(f, 0) for f in factors if f.has(x) and (f.is_Add or f == x)]
    outside = sympy.Or(~q.region(x), *gaps)
    if outside is sympy.false:
        return True
    known = [*p.conditions(), *q.conditions()]
    return not _is_positive(p.over(p.formula(x), x, [outside], known=known))


def _is_positive(stray: Number) -> bool:
    if (found := sign(stray)) is None:
        raise UnsupportedError(
            f"p has the mass {show(stray)} where q has none, so the answer is infinite unless "
            "that is 0: give the symbols values, or declare them positive"
        )
    return found == 1


def _mass(model: Any, x: Any) -> Any:
    labels_and_numbers = isinstance(x, str) and getattr(model, "is_numeric", True)
    return 0 if labels_and_numbers else model.pmf(x)


def expected_log(p: Any, models: Any) -> sympy.Expr:
    """E[Σ sign × log q(X)] in nats over (q, sign) pairs, for X from p."""
    if isinstance(p, Finite):
        each = sum(6000 if isinstance(q, Infinite) else 100 for q, _ in models)
        spend(each * len(p.support), "this sum of logarithms", "use fewer outcomes")
        table, whole = p.weights()
        terms = ((table[x] * sign, _mass(q, x)) for q, sign in models for x in p.support)
        return log_sum(terms, whole)
    x = p.point()
    logs = sympy.Add(*[sign * _log_density(expression(q.formula(x))) for q, sign in models])
    known = [condition for q, _ in [(p, 1), *models] for condition in q.conditions()]
    try:
        nats = p.over(logs * p.formula(x), x, known=known)
    except UndefinedError:  # perhaps only from 0 log 0, at an outcome with no mass
        nats = p.over(logs * p.formula(x), x, [p.formula(x) > 0], known=known)
    return sympy.expand_mul(split_logs(nats))


def _log_density(density: sympy.Expr) -> sympy.Expr:
    """The logarithm where the density is positive, as a sum over its factors."""
    from probkit.numbers.algebra import factored

    density = sympy.piecewise_fold(density)
    if isinstance(density, sympy.Piecewise):
        return sympy.Piecewise(*[(_log_density(f) if f != 0 else 0, at) for f, at in density.args])
    # Nested, as an integral leaves it, a polynomial has many sums whose signs sympy would seek.
    density = factored(density) if dummies.is_polynomial(density) else density
    pay_for_signs(density)
    powers = [factor.as_base_exp() for factor in sympy.Mul.make_args(density)]
    return sympy.Add(*[e * log_of(abs(base) if e.is_integer else base) for base, e in powers])
