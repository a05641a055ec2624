"""Tables whose masses share one long irrational divisor, against sums in floating point."""

from math import log2

import pytest
import sympy

import probkit as pk


def zipf(words):
    weights = {rank: rank**-0.5 for rank in range(1, words + 1)}
    model = pk.Categorical.from_counts({rank: 1 / sympy.sqrt(rank) for rank in weights})
    return model, {rank: weight / sum(weights.values()) for rank, weight in weights.items()}


def test_the_summaries_of_a_long_table():
    model, masses = zipf(400)
    entropy = -sum(mass * log2(mass) for mass in masses.values())
    assert float(model.entropy()) == pytest.approx(entropy)
    assert float(pk.kl_divergence(model, pk.Die(400))) == pytest.approx(log2(400) - entropy)
    assert float(model.mean()) == pytest.approx(sum(k * mass for k, mass in masses.items()))
    assert model.cdf(400) == 1
    median = model.quantile("1/2")
    below = sum(masses[k] for k in range(1, median))
    assert below < 0.5 <= below + masses[median]
    assert float(model.cdf(median - 1)) == pytest.approx(below)


def test_queries_divide_by_the_sum_of_the_weights():
    model, masses = zipf(25)
    x, y = pk.RandomVariable(model), pk.RandomVariable(model)
    heads = x.then(lambda k: pk.Bernoulli(sympy.Rational(1, k)))
    evidence = sum(mass / k for k, mass in masses.items())
    same = sum(mass**2 for mass in masses.values())
    for answer, expected in [
        (pk.P(x == y), same),
        (pk.explain(pk.P, x + y == 3).result, 2 * masses[1] * masses[2]),
        (pk.P(pk.max_of(x, y) <= 2), (masses[1] + masses[2]) ** 2),
        (pk.P(heads == 1), evidence),
        (pk.P(x == 2, given=heads == 1), masses[2] / 2 / evidence),
        (pk.posterior(model, lambda k: sympy.Rational(1, k)).pmf(2), masses[2] / 2 / evidence),
        (pk.E(pk.trials(model).wait_for(3)), 1 / masses[3]),
        (pk.P(pk.SampleSpace(model, repeat=2).event(lambda w: w[0] == w[1])), same),
        (model.map(lambda k: k > 1).pmf(False), masses[1]),
    ]:
        assert float(answer) == pytest.approx(expected)
