"""Expectation, variance and information."""

from hypothesis import given
from hypothesis import strategies as st

from probkit import (
    Cov,
    E,
    P,
    Var,
    cross_entropy,
    entropy,
    equivalent,
    iid,
    joint,
    kl_divergence,
    mutual_information,
)
from probkit.testing.strategies import distributions, probabilities, random_variables, sample_spaces

variable = st.shared(sample_spaces()).flatmap(random_variables)


@given(variable, variable, probabilities())
def test_expectation_is_linear(x, y, a):
    assert (a * x - y).distribution().mean() == a * E(x) - E(y)


@given(variable, variable)
def test_the_variance_of_a_sum_and_cauchy_schwarz(x, y):
    assert (x + y).distribution().variance() == Var(x) + Var(y) + 2 * Cov(x, y)
    assert Cov(x, y) ** 2 <= Var(x) * Var(y)


@given(variable, variable)
def test_total_expectation_and_total_variance(x, y):
    assert E(E(x, given=y)) == E(x)
    assert E(Var(x, given=y)) + Var(E(x, given=y)) == Var(x)


@given(variable, st.integers(1, 4))
def test_markov_and_chebyshev(x, k):
    assert P(abs(x) >= k) <= E(abs(x)) / k
    assert P(abs(x - E(x)) >= k) <= Var(x) / k**2


@given(distributions(), st.integers(1, 6))
def test_means_and_variances_of_independent_draws_add(model, n):
    total = sum(iid(model, n)).distribution()
    assert (total.mean(), total.variance()) == (n * model.mean(), n * model.variance())


@given(variable, variable)
def test_entropy_has_a_chain_rule_and_information_is_symmetric(x, y):
    averaged = sum(p * entropy(x, given=y == value) for value, p in y.distribution().items())
    assert equivalent(entropy(joint(x, y)), entropy(y) + averaged)
    assert equivalent(mutual_information(x, y), mutual_information(y, x))


@given(distributions(), distributions())
def test_gibbs_inequality(p, q):
    divergence = kl_divergence(p, q)
    assert equivalent(divergence, 0) if p == q else divergence > 0
    assert equivalent(cross_entropy(p, q), p.entropy() + divergence)
