from fractions import Fraction
from math import comb

import numpy as np
import pytest
import sympy

import probkit as pk
from probkit.testing import assert_samples_follow

N = 2000
CORRELATED = [[2, 1], [1, 2]]

# A model, then NumPy's sampler for it, then one that is a little wrong.
CASES = [
    (pk.Die(), lambda g: g.integers(1, 7, N), lambda g: g.integers(1, 7, (N, 2)).max(axis=1)),
    (pk.Bernoulli("0.3"), lambda g: g.random(N) < 0.3, lambda g: g.random(N) < 0.39),
    (pk.Die(5000), lambda g: g.integers(1, 5001, N), lambda g: g.integers(1, 4700, N)),
    (pk.Die(10**9), lambda g: g.integers(1, 10**9, N), lambda g: g.integers(10**8, 10**9, N)),
    (
        pk.Categorical({"a": "1/4", "b": "3/4"}),
        lambda g: g.choice(["a", "b"], N, p=[0.25, 0.75]),
        lambda g: g.choice(["a", "b"], N, p=[0.34, 0.66]),
    ),
    (
        pk.Multinomial(3, ["1/2", "1/2"]),
        lambda g: g.multinomial(3, [0.5, 0.5], N),
        lambda g: g.multinomial(3, [0.4, 0.6], N),
    ),
    (pk.Poisson(3), lambda g: g.poisson(3, N), lambda g: g.binomial(6, 0.5, N)),
    (pk.Poisson(60), lambda g: g.poisson(60, N), lambda g: g.poisson(60, N) // 2 * 2),
    (pk.Geometric("1/3"), lambda g: g.geometric(1 / 3, N), lambda g: g.geometric(1 / 3, N) - 1),
    (pk.Gaussian(1, variance=4), lambda g: g.normal(1, 2, N), lambda g: g.normal(1, 2.5, N)),
    (pk.Gaussian(0, sd=1), lambda g: g.normal(0, 1, N), lambda g: g.standard_t(5, N)),
    (pk.Uniform(0, 1), lambda g: g.random(N), lambda g: [*g.random(N), 1.001]),
    (pk.Exponential(2), lambda g: g.exponential(0.5, N), lambda g: g.exponential(0.7, N)),
    (
        pk.MultivariateGaussian([1, 2], CORRELATED),
        lambda g: g.multivariate_normal([1, 2], CORRELATED, N),
        lambda g: g.multivariate_normal([1, 2], [[2, -0.5], [-0.5, 2]], N),
    ),
    (pk.Dirichlet([1, 2]), lambda g: g.dirichlet([1, 2], N), lambda g: g.dirichlet([1, 3], N)),
]


@pytest.mark.parametrize(("model", "right", "wrong"), CASES, ids=[repr(case[0]) for case in CASES])
def test_a_peers_sampler_passes_and_a_wrong_one_fails(model, right, wrong):
    generator = np.random.default_rng(0)
    assert_samples_follow(right(generator), model)
    with pytest.raises(AssertionError, match="the samples do not follow"):
        assert_samples_follow(wrong(generator), model)


def fails(samples, model, rate):
    try:
        assert_samples_follow(samples, model, false_alarm=rate)
    except AssertionError:
        return True
    return False


@pytest.mark.parametrize("n", [1, 7, 60])
@pytest.mark.parametrize("p", [Fraction(1, 100), Fraction(1, 2), Fraction(4, 5)])
@pytest.mark.parametrize("rate", [Fraction(1, 2), Fraction(1, 1000)])
def test_the_exact_false_alarm_rate_for_a_coin_is_within_the_stated_one(n, p, rate):
    alarms = [k for k in range(n + 1) if fails({1: k, 0: n - k}, pk.Bernoulli(p), rate)]
    assert sum(comb(n, k) * p**k * (1 - p) ** (n - k) for k in alarms) <= rate
    assert alarms or n < 60


def test_false_alarms_for_a_density_are_within_the_stated_rate():
    generator = np.random.default_rng(1)
    assert sum(fails(generator.random(4), pk.Uniform(0, 1), "1/5") for _ in range(100)) <= 20


def test_a_float_that_rounded_to_the_end_of_the_support_is_no_alarm():
    assert not fails([0.0, 0.5, 1.0], pk.Beta("1/100", "1/100"), 1e-6)


@pytest.mark.parametrize(
    ("samples", "model", "message"),
    [
        ([1, 2, 7], pk.Die(), "1 of 3 are impossible, such as 7, where 0 are expected"),
        ([1, 2.5], pk.Poisson(1), "impossible, such as '5/2'"),
        ([(0.5,)], pk.MultivariateUniform([0, 0], [1, 1]), "impossible"),
        ({0: 100, 1: 900}, pk.Bernoulli("1/2"), "900 of 1,000 are not 0, where 500 are expected"),
        ([0.25, -3.0], pk.Exponential(1), "1 of 2 are at most -3, where 0 are expected"),
    ],
)
def test_a_failure_says_what_differed(samples, model, message):
    with pytest.raises(AssertionError, match=message):
        assert_samples_follow(samples, model)


@pytest.mark.parametrize(
    ("samples", "model", "rate", "message"),
    [
        ([], pk.Die(), 0.1, "no samples"),
        ([1], pk.Die(), 0, "between 0 and 1"),
        ([1], pk.Die(), 1, "between 0 and 1"),
        ([1], pk.Bernoulli(sympy.Symbol("p")), 0.1, "has symbols"),
        ([1], pk.RandomVariable(pk.Die()), 0.1, "expected a distribution"),
    ],
)
def test_misuse_is_an_input_error(samples, model, rate, message):
    with pytest.raises(pk.InputError, match=message):
        assert_samples_follow(samples, model, false_alarm=rate)
