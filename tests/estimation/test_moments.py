"""The method of moments: SciPy's distribution at the estimate has the moments of the sample."""

import numpy as np
import pytest
import sympy
from scipy import stats

import probkit as pk
from probkit import InputError, UndefinedError, derive_moments
from tests.estimation.models import a, b, mu, n, on_data, p, t, v, x

DATA = [sympy.Rational(k, 10) for k in (2, 9, 3, 7, 5)]


@pytest.mark.parametrize(
    ("model", "symbols", "peer"),
    [
        (pk.Exponential(t), [t], lambda r: stats.expon(scale=1 / r)),
        (pk.Gamma(a, rate=b), [a, b], lambda k, r: stats.gamma(k, scale=1 / r)),
        (pk.Beta(a, b), [a, b], stats.beta),
        (pk.Uniform(a, b), [a, b], lambda low, high: stats.uniform(low, high - low)),
        (pk.Gaussian(mu, sd=t), [mu, t], stats.norm),
        (
            pk.LogNormal(mu, variance=v),
            [mu, v],
            lambda m, s: stats.lognorm(s**0.5, scale=np.exp(m)),
        ),
        (pk.Pareto(a, minimum=b), [a, b], lambda k, m: stats.pareto(k, scale=m)),
        (pk.Weibull(a, scale=b), [a, b], lambda k, s: stats.weibull_min(k, scale=s)),
    ],
)
def test_the_fitted_model_has_the_moments_of_the_sample(model, symbols, peer):
    fit, formula = derive_moments(model, DATA), derive_moments(model)
    values = [float(fit.result[s]) for s in symbols]
    for order in range(1, len(symbols) + 1):
        assert peer(*values).moment(order) == pytest.approx(np.mean(np.array(DATA, float) ** order))
    if not any(isinstance(value, sympy.Eq) for value in formula.result.values()):
        assert [float(on_data(formula, DATA)[s]) for s in symbols] == pytest.approx(values)
    assert fit.verify() and formula.verify()


def test_a_moment_that_holds_no_parameter_is_passed_over():
    assert derive_moments(pk.Uniform(-t, t), [1, -1, 2]).result == {t: sympy.sqrt(6)}


@pytest.mark.parametrize(
    ("model", "data", "error", "words"),
    [
        (pk.Binomial(n, p), [1, 9, 2], UndefinedError, "no value of n, p"),
        (pk.Continuous((1 + t * x) / 2, x, (-1, 1)), [0.9], UndefinedError, "no value of theta"),
        (pk.Cauchy(t, 1), [1], UndefinedError, "undefined"),
        (pk.Gaussian(a + b, sd=1), [1, 2], UndefinedError, "do not determine"),
        (pk.Gaussian(t**2, sd=1), [4], UndefinedError, "matched by both"),
        (pk.Poisson(t), [-1, 3], InputError, "outside the support"),
        (pk.Poisson(t), [sympy.Interval(1, 3)], InputError, "use derive_mle"),
    ],
)
def test_refusals(model, data, error, words):
    with pytest.raises(error, match=words):
        derive_moments(model, data)


def test_a_mean_that_is_a_product_is_0_by_either_factor():
    assert derive_moments(pk.Gaussian(a * b, variance=1 + b), data=[-2, 2]).result == {a: 0, b: 3}
    with pytest.raises(UndefinedError, match="do not determine"):
        derive_moments(pk.Gaussian(a * b, variance=1 + a), data=[-1, 1])


def test_two_shapes_give_a_weibull_one_mean():
    assert stats.weibull_min.mean([1.540294482, 3.518563296]) == pytest.approx(0.9)
    with pytest.raises(UndefinedError, match=r"1\.54.* and .*3\.51"):
        derive_moments(pk.Weibull(a, scale=1), data=[0.9])


def test_an_observation_must_be_an_outcome_of_the_table():
    with pytest.raises(InputError):
        derive_moments(pk.Categorical({1: a, 2: 1 - a}), data=[0, 3])
