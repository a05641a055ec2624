"""Posteriors against quadrature of prior × likelihood, and against the conjugate families."""

import numpy as np
import pytest
import sympy
from scipy import integrate, stats
from sympy import Interval, oo

import probkit as pk
from probkit import UndefinedError, derive_posterior
from tests.estimation.models import HARDY_WEINBERG, a, b, mu, n, p, q, t, v, x

COIN = pk.Bernoulli(t)
# The model, the prior, the range, and SciPy's prior × likelihood.
CASES = [
    (
        pk.Poisson(t),
        pk.Gamma(2, rate=3),
        (0, 30),
        lambda s, d: s * np.exp(-3 * s) * stats.poisson.pmf(d, s).prod(),
    ),
    (
        pk.Geometric(t),
        pk.Beta(2, "1/2"),
        (0, 1),
        lambda s, d: s * (1 - s) ** -0.5 * stats.geom.pmf(d, s).prod(),
    ),
    (
        pk.Gaussian(t, sd=2),
        pk.Gaussian(1, sd=1),
        (-9, 15),
        lambda s, d: stats.norm.pdf(s, 1) * stats.norm.pdf(d, s, 2).prod(),
    ),
    (
        pk.Gaussian(t, sd=2),
        pk.Laplace(0, 1),
        (-9, 15),
        lambda s, d: np.exp(-abs(s)) * stats.norm.pdf(d, s, 2).prod(),
    ),
    (
        pk.Gaussian(0, variance=t),
        1 / t**3,
        (0, np.inf),
        lambda s, d: stats.norm.pdf(d, 0, s**0.5).prod() / s**3,
    ),
    (pk.Uniform(0, t), pk.Pareto(2, minimum=6), (6, np.inf), lambda s, d: s ** (-3.0 - len(d))),
    (pk.Cauchy(t, 1), pk.Uniform(0, 9), (0, 9), lambda s, d: stats.cauchy.pdf(d, s).prod()),
]


@pytest.mark.parametrize(("model", "prior", "ends", "kernel"), CASES)
def test_the_density_is_prior_times_likelihood_over_its_integral(model, prior, ends, kernel):
    data = np.random.default_rng(0).integers(2, 6, 3).tolist()
    derivation = derive_posterior(model, prior, data)
    total = integrate.quad(kernel, *ends, (data,), epsabs=0)[0]
    for point in (ends[0] + 0.25, ends[0] + 0.75):
        assert float(derivation.result.pdf(point)) == pytest.approx(kernel(point, data) / total)
    assert derivation.verify()


def test_for_any_number_of_observations():
    coin = derive_posterior(COIN, pk.Beta(a, b))
    k, size = coin.symbols["k"], coin.symbols["N"]
    assert coin.result == pk.Beta(a + k, b + size - k)
    counts = derive_posterior(pk.Poisson(t), pk.Gamma(a, rate=b))
    names = counts.symbols
    mean = counts.result.mean().subs(names["N"], 2).doit()
    assert pk.equivalent(mean.subs({names["x"][1]: 1, names["x"][2]: 4}), (a + 5) / (b + 2))
    assert coin.verify() and counts.verify()


@pytest.mark.parametrize(
    ("model", "prior", "data", "expected"),
    [
        (pk.Poisson(t), 1 / t, [2, 3], pk.Gamma(5, rate=2)),
        (COIN, 1 / sympy.sqrt(t * (1 - t)), [1, 0, 0], pk.Beta("3/2", "5/2")),
        (pk.Gaussian(mu, sd=2), 1, [1, 5], pk.Gaussian(3, variance=2)),
        (pk.Binomial(10_000, t), pk.Uniform(0, 1), [3000], pk.Beta(3001, 7001)),
        (HARDY_WEINBERG, pk.Beta(2, 2), ["AA", "Aa"], pk.Beta(5, 3)),
        (pk.Exponential(t), pk.Gamma(2, rate=1), [1, Interval(5, oo)], pk.Gamma(3, rate=7)),
        (pk.Categorical, pk.Dirichlet([1, 2]), "aab", pk.Dirichlet([3, 3])),
        (
            pk.Multinomial(5, [p, q, t]),
            pk.Dirichlet([1, 2, 3]),
            [(1, 1, 3)],
            pk.Dirichlet([2, 3, 6]),
        ),
        (pk.Categorical({1: p, 2: q, 3: 1 - p - q}), 1, [1, 1, 3], pk.Dirichlet([3, 1, 2])),
        (
            pk.Die(n),
            pk.Categorical.uniform([4, 6, 12]),
            [6],
            pk.Categorical({4: 0, 6: "2/3", 12: "1/3"}),
        ),
    ],
)
def test_the_family_is_recognised(model, prior, data, expected):
    derivation = derive_posterior(model, prior, data)
    assert derivation.result == expected
    assert derivation.verify()


def test_a_regression_with_a_gaussian_prior():
    xs, ys = [0, 1, 2], [1, 3, 4]
    prior = pk.MultivariateGaussian([0, 0], [[1, 0], [0, 1]])
    found = derive_posterior(pk.Gaussian(a + b * x, sd=1), prior, ys, covariates={x: xs}).result
    design = np.column_stack([np.ones(3), xs])
    covariance = np.linalg.inv(np.eye(2) + design.T @ design)
    assert np.array(found.covariance(), float) == pytest.approx(covariance)
    assert np.array(found.mean(), float) == pytest.approx(covariance @ design.T @ ys)


def test_a_mean_and_a_variance_together():
    data = np.array([1, 2, 4, 5, 6, 9])
    found = derive_posterior(pk.Gaussian(mu, variance=v), 1 / v, data).result
    spread = stats.invgamma.pdf(7, 5 / 2, scale=3 * data.var())
    assert float(found.pdf((4, 7))) == pytest.approx(
        spread * stats.norm.pdf(4, 4.5, (7 / 6) ** 0.5)
    )


def test_a_whole_parameter():
    found = derive_posterior(pk.Binomial(n, "1/2"), pk.Poisson(6), [2]).result
    assert float(found.pmf(5)) == pytest.approx(stats.poisson.pmf(3, 3))


@pytest.mark.parametrize(
    ("model", "prior", "data"), [(pk.Poisson(t), 1 / t, [0, 0]), (COIN, 1 / (t * (1 - t)), [1, 1])]
)
def test_an_improper_posterior_is_refused(model, prior, data):
    with pytest.raises(UndefinedError, match="no posterior"):
        derive_posterior(model, prior, data)


def test_an_observation_may_be_a_symbol():
    derivation = derive_posterior(pk.Binomial(n, p), pk.Beta(a, b), [x], parameters=[p])
    assert derivation.result == pk.Beta(a + x, b + n - x)
    assert derivation.verify()


def test_a_dirichlet_follows_the_table_for_the_posterior_as_for_its_mode():
    table, prior, data = pk.Categorical({1: 1 - a, 2: a}), pk.Dirichlet([2, 5]), [1, 2, 2]
    found = derive_posterior(table, prior, data)
    assert found.result == pk.Dirichlet([3, 7])
    assert found.verify()
    assert pk.derive_map(table, prior, data).result == {a: sympy.Rational(7 - 1, 3 + 7 - 2)}


def test_a_finite_prior_with_a_list_of_models():
    prior = pk.Categorical.uniform([1, 2])
    found = derive_posterior([pk.Poisson(t), pk.Poisson(2 * t)], prior, [(1, 3), (1, 0)]).result
    scores = [stats.poisson.pmf([1, 1, 3, 0], [s, s, 2 * s, 2 * s]).prod() for s in (1, 2)]
    assert float(found.pmf(1)) == pytest.approx(scores[0] / sum(scores))


def test_a_finite_prior_on_a_value_at_which_the_model_divides_by_zero():
    with pytest.raises(pk.InputError, match="allows theta = 0"):
        derive_posterior(pk.Bernoulli(1 / t), pk.Categorical.uniform([0, 2]), [1])
