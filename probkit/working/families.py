"""What a book quotes of the named families: their masses and their moments."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from math import ceil, floor
from typing import Any

from probkit.derivation.terms import Literal, Term
from probkit.distributions.counting import Counting
from probkit.distributions.families.binomial import Binomial
from probkit.distributions.families.hypergeometric import Hypergeometric
from probkit.distributions.families.multinomial import Multinomial
from probkit.distributions.finite import Finite
from probkit.distributions.protocol import Distribution
from probkit.engine.graph import (
    Node,
    Source,
    number_family,
)
from probkit.engine.operations import Item
from probkit.engine.relations import Comparison, read_beside
from probkit.engine.rewrite import linear_terms
from probkit.engine.rules import Covariance, Mean, Probability
from probkit.numbers.arithmetic import total
from probkit.numbers.conversion import Number
from probkit.numbers.lazy import has_symbols, sympy
from probkit.working.lessons import Lesson, Teacher
from probkit.working.models import pinned
from probkit.working.notation import Choose, Exp, Factorial, Quantity, multiplied

# The mean and the variance, from the parameters in order.
_MOMENTS: dict[str, Callable[..., tuple[Term, Term]]] = {
    "Bernoulli": lambda p: (p, p * (1 - p)),
    "Beta": lambda a, b: (a / (a + b), a * b / ((a + b) ** 2 * (a + b + 1))),
    "Binomial": lambda n, p: (n * p, n * p * (1 - p)),
    "ChiSquared": lambda df: (df, 2 * df),
    "Die": lambda n: ((n + 1) / 2, (n**2 - 1) / 12),
    "Exponential": lambda rate: (1 / rate, 1 / rate**2),
    "Gamma": lambda shape, rate: (shape / rate, shape / rate**2),
    "Gaussian": lambda mean, variance: (mean, variance),
    "Geometric": lambda p: (1 / p, (1 - p) / p**2),
    "Hypergeometric": lambda N, K, n: (n * K / N, n * (K / N) * (1 - K / N) * ((N - n) / (N - 1))),
    "NegativeBinomial": lambda r, p: (r / p, r * (1 - p) / p**2),
    "Poisson": lambda rate: (rate, rate),
    "Uniform": lambda low, high: ((low + high) / 2, (high - low) ** 2 / 12),
}
_LETTERS = {
    "population": "N",
    "successes": "K",
    "draws": "n",
    "sides": "n",
    "rate": "λ",
    "shape": "α",
    "low": "a",
    "high": "b",
}


def has_quoted_moments(node: Node) -> bool:
    model = number_family(node)
    return type(model).__name__ in _MOMENTS and not isinstance(model, Finite)


def quoted_moment(query: Mean | Covariance, teacher: Teacher) -> Lesson | None:
    node = query.nodes[0]
    if query.given:
        return None
    if (stated := _stated_moment(query)) is not None:
        return Lesson("", Literal(stated))
    if len(query.nodes) > 1 or (model := number_family(node)) is None:
        return None
    family, parameters = type(model).__name__, model.parameters
    if family not in _MOMENTS:
        return None
    failures = parameters.pop("counting", None) == "failures"
    letters = {_LETTERS.get(name, name): value for name, value in parameters.items()}
    taken = teacher.names.symbols  # the book's letter would be read as the user's own symbol
    terms = [
        Literal(v) if x in taken and str(v) != x else Quantity(x, v) for x, v in letters.items()
    ]
    formula = _MOMENTS[family](*terms)[isinstance(query, Covariance)]
    if failures and isinstance(query, Mean):
        formula -= terms[0]
    moment = "mean" if isinstance(query, Mean) else "variance"
    stated = (family, moment) == ("Bernoulli", "mean")
    return Lesson("" if stated else f"The {moment} of the {family} family.", formula)


def binomial_moment(query: Mean | Covariance, teacher: Teacher) -> Lesson | None:
    model = number_family(query.nodes[0])
    if not isinstance(model, Binomial) or query.given or len(query.nodes) > 1:
        return None
    n, p = Literal(model.n), Literal(model.p)
    reason = f"It is a sum of {n} independent indicators, each of which is 1 with probability {p}"
    if isinstance(query, Mean):
        return Lesson(f"{reason}. Add their means.", n * Quantity("E[one indicator]", p))
    return Lesson(
        f"{reason}. Add their variances.", n * Quantity("Var(one indicator)", p * (1 - p))
    )


def multinomial_moment(query: Mean | Covariance, teacher: Teacher) -> Lesson | None:
    draws = {node.parents for node in query.nodes}
    places: list[Any] = [getattr(node.operation, "index", None) for node in query.nodes]
    if query.given or len(draws) > 1 or not all(type(place) is int for place in places):
        return None
    (draw,) = draws.pop()
    model = getattr(draw, "distribution", None)
    if not isinstance(model, Multinomial) or getattr(draw, "repeat", None) is not None:
        return None
    size, chances, *_ = model.parameters.values()
    i, j = (place % len(chances) for place in (places[0], places[-1]))
    n, p, q = Quantity("n", size), Quantity(f"p{i}", chances[i]), Quantity(f"p{j}", chances[j])
    if isinstance(query, Mean) or i == j:
        moment = n * p if isinstance(query, Mean) else n * p * (1 - p)
        return Lesson("One count of a multinomial is binomial.", moment)
    return Lesson("Add the covariances within each trial, which has one outcome.", n * (0 - p * q))


def mass_at_symbol(query: Probability, teacher: Teacher) -> Lesson | None:
    seen = pinned(query.nodes[0]) if len(query.nodes) == 1 and not query.given else None
    model = seen and number_family(seen[0])
    if not seen or not isinstance(model, Binomial) or not getattr(seen[1], "is_integer", False):
        return None
    return (
        Lesson("By the Binomial formula.", mass_term(model, seen[1]))
        if has_symbols(seen[1])
        else None
    )


class Tail(Term):
    """A long sum of a family's masses, which shows its general term."""

    model: Counting[Any]
    ends: tuple[int, int]

    def __init__(self, model: Counting[Any], low: int, high: int) -> None:
        self._set(model=model, ends=(low, high))

    @cached_property
    def value(self) -> Number:
        return total([self.model.cdf(self.ends[1]), -self.model.cdf(self.ends[0] - 1)])

    def _term(self) -> Term:
        return mass_term(self.model, sympy.Symbol("k", integer=True))

    def text(self) -> str:
        return "Σ[k = {}..{}] {}".format(*self.ends, self._term().text())

    def latex(self) -> str:
        return r"\sum_{{k = {}}}^{{{}}} {}".format(*self.ends, self._term().latex())

    def filled(self) -> Term:
        return self


def long_tail(query: Probability, teacher: Teacher) -> Lesson | None:
    event, test = query.nodes[0], query.nodes[0].operation
    if query.given or len(query.nodes) > 1 or not isinstance(test, Comparison):
        return None
    model, cut = number_family(event.parents[0]), read_beside(0, test.operand)
    if not isinstance(model, Binomial | Hypergeometric) or not model.is_rational:
        return None
    if test.sign in ("==", "!=") or not isinstance(cut, int | Fraction):
        return None
    (low, high), last = model._span, floor(cut) if test.sign in ("<=", ">") else ceil(cut) - 1
    if min(last - low, high - last) < 12:
        return None
    tail = Tail(model, low, last) if test.sign[0] == "<" else Tail(model, last + 1, high)
    return Lesson(f"Add up the {type(model).__name__} formula.", tail)


def _stated_moment(query: Mean | Covariance) -> Any:
    """Those of a Gaussian are its parameters."""
    vector = isinstance(query.nodes[0].operation, Item)
    draws = {node.parents[0] if vector and node.parents else node for node in query.nodes}
    form = gaussian_form(*draws) if len(draws) == 1 else None
    places = [getattr(node.operation, "index", None if vector else 0) for node in query.nodes]
    if form is None or not all(type(i) is int for i in places):
        return None
    i, j = places[0], places[-1]
    return form[0][i] if isinstance(query, Mean) else form[1][i][j]


def gaussian_form(node: Node) -> Any:
    plain = isinstance(node, Source) and node.repeat is None
    return node.distribution.gaussian_form() if plain else None  # type: ignore[attr-defined]  # just checked


def is_gaussian(node: Node) -> bool:
    """Is it linear in Gaussian draws and their components?"""
    terms = linear_terms(node)[0]
    draws = (t.parents[0] if isinstance(t.operation, Item) else t for t in terms)
    return bool(terms) and all(gaussian_form(draw) is not None for draw in draws)


def _negative_binomial(k: Any, r: Any, p: Any, counting: str) -> Term:
    failures = k if counting == "failures" else k - r
    return multiplied([Choose([failures + r - 1, failures]), *_chances(p, r, failures)])


def _multinomial(counts: Any, n: Any, chances: Any, *_: Any) -> Term:
    ways = Factorial([n]) / multiplied(Factorial([k]) for k in counts)
    return multiplied([ways, *[Literal(p) ** k for p, k in zip(chances, counts, strict=True)]])


def _chances(p: Any, successes: Any, failures: Any) -> list[Term]:
    return [Literal(p) ** successes, (1 - Literal(p)) ** failures]


# The mass of an outcome, from that and the parameters.
_MASSES: dict[str, Callable[..., Term]] = {
    "Binomial": lambda k, n, p: multiplied([Choose([n, k]), *_chances(p, k, n - k)]),
    "Geometric": lambda k, p: multiplied(_chances(p, 1, k - 1)[::-1]),
    "Hypergeometric": lambda k, N, K, n: Choose([K, k]) * Choose([N - K, n - k]) / Choose([N, n]),
    "Multinomial": _multinomial,
    "NegativeBinomial": _negative_binomial,
    "Poisson": lambda k, rate: Exp([-rate]) * Literal(rate) ** k / Factorial([k]),
}


def mass_term(model: Distribution[Any, Any], k: Any) -> Term:
    """P(X = k), as the family's formula gives it."""
    formula = _MASSES.get(type(model).__name__)
    return formula(k, *model.parameters.values()) if formula else Literal(model._at(k))
