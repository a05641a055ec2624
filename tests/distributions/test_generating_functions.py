"""Generating functions and moments, with the ranges in which they exist."""

import math

import pytest
import sympy
from scipy import integrate, stats
from sympy import Rational as R
from sympy import exp, oo

import probkit as pk
from probkit import InputError, UndefinedError
from probkit.testing import assert_close

a, n, t, x = sympy.symbols("a n t x")

# Each with the interval of t in which its mgf is finite.
MODELS = [
    (pk.Bernoulli("1/3"), stats.bernoulli(1 / 3), -oo, oo),
    (pk.Die(n), stats.randint(1, 6), -oo, oo),
    (pk.Binomial(n, "1/3"), stats.binom(5, 1 / 3), -oo, oo),
    (pk.Poisson(2), stats.poisson(2), -oo, oo),
    (pk.NegativeBinomial(2, "2/3", "trials"), stats.nbinom(2, 2 / 3, loc=2), -oo, sympy.log(3)),
    (pk.Discrete(2**-x, x, (1, oo)), stats.geom(0.5), -oo, sympy.log(2)),
    (pk.Uniform(1, 3), stats.uniform(1, 2), -oo, oo),
    (pk.Gaussian(1, sd=2), stats.norm(1, 2), -oo, oo),
    (pk.Gamma("3/2", scale="1/2"), stats.gamma(1.5, scale=0.5), -oo, 2),
    (pk.Laplace(1, "1/2"), stats.laplace(1, 0.5), -2, 2),
    (pk.Continuous(exp(-abs(x)) / 2, x), stats.laplace(), -1, 1),
    (pk.Continuous(2 * x, x, (0, 1)), stats.beta(2, 1), -oo, oo),
]


@pytest.mark.parametrize(("ours", "theirs", "low", "high"), MODELS, ids=lambda v: type(v).__name__)
def test_an_mgf_is_finite_just_within_its_range(ours, theirs, low, high):
    formula = ours.mgf(t).subs(n, 5)
    for at in (R(-1, 2), 0, R(1, 4)):
        if ours.is_discrete:
            expected = sum(math.exp(at * k) * theirs.pmf(k) for k in range(90))
        else:
            ends = max(theirs.support()[0], -80), min(theirs.support()[1], 80)
            weighted = lambda u, at=float(at): math.exp(at * u) * theirs.pdf(u)  # noqa: E731
            expected = integrate.quad(weighted, *ends, points=[0, 1])[0]
        assert_close(expected, formula.subs(t, at), rel=1e-7)
    for at in {low - 1, low, high, high + 1} - {oo, -oo}:
        assert formula.subs(t, at) == ours.mgf(at) == oo


def test_a_heavy_tail_has_no_mgf():
    assert [pk.Cauchy(0, 1).mgf(t).subs(t, at) for at in (-1, 0, 1)] == [oo, 1, oo]
    for model in pk.LogNormal(0, sd=1), pk.Pareto(3, minimum=1), pk.Weibull("1/2", scale=1):
        assert model.mgf("1/100") == model.mgf(t).subs(t, 1) == oo


@pytest.mark.parametrize("model", [pk.Geometric("1/2"), pk.Discrete(2**-x, x, (1, oo))], ids=repr)
def test_a_pgf_has_a_radius(model):
    assert [model.pgf(t).subs(t, at) for at in (-1, 0, 1, 2)] == [R(-1, 3), 0, 1, oo]
    with pytest.raises(UndefinedError, match="diverges"):
        model.pgf(-2)


@pytest.mark.parametrize(
    "ask",
    [
        lambda: pk.Exponential(1).pgf(t),
        lambda: pk.Categorical.uniform([-1, 1]).pgf(t),
        lambda: pk.Categorical.uniform("ab").mgf(t),
        lambda: pk.Dirichlet([1, 1]).moment(2),
        lambda: pk.Die().moment("1/2"),
    ],
)
def test_what_has_no_such_function(ask):
    with pytest.raises(InputError):
        ask()


@pytest.mark.parametrize(
    ("ask", "word"),
    [
        (pk.Pareto(1, minimum=1).mean, "is infinite"),
        (pk.StudentT(2).variance, "is infinite"),
        (pk.FisherF(3, 4).sd, "is infinite"),
        (pk.Continuous(x**-2, x, (1, oo)).mean, "is infinite"),
        (pk.Cauchy(0, 1).mean, "is undefined"),
        (pk.Cauchy(0, 1).variance, "is undefined"),
        (lambda: pk.StudentT(3).moment(3), "is undefined"),
        (pk.Continuous(1 / (1 + x**2), x, normalize=True).mean, "is undefined"),
    ],
)
def test_an_infinite_moment_is_told_from_an_undefined_one(ask, word):
    with pytest.raises(UndefinedError, match=word):
        ask()


def test_a_moment_in_symbols_states_where_it_exists():
    variance = pk.Pareto(a, minimum=2).variance()
    assert [variance.subs(a, at) for at in (1, 2, 3)] == [sympy.nan, oo, 3]


@pytest.mark.parametrize(
    "model", [pk.Gaussian(0, sd=2), pk.Exponential(3), pk.Beta(2, 3), pk.StudentT(9)], ids=repr
)
def test_a_moment_of_symbolic_order(model):
    order = sympy.Symbol("order", integer=True, positive=True)
    for value in (1, 2, 3, 4):
        assert model.moment(order).subs(order, value) == pk.E(pk.RandomVariable(model) ** value)


def test_the_pgf_of_a_derived_count_at_zero():
    count = pk.RandomVariable(pk.Poisson(1)) + pk.RandomVariable(pk.Bernoulli("1/2"))
    assert count.distribution().pgf(0) == sympy.exp(-1) / 2
