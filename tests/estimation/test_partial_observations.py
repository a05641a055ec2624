"""Censored, grouped, truncated and mixed observations, against SciPy."""

import numpy as np
import pytest
import sympy
from scipy import optimize, stats
from sympy import Interval, Rational, exp, oo

import probkit as pk
from probkit import RandomVariable, UndefinedError, derive_mle
from tests.estimation.models import a, b, mu, on_data, p, t, v, x

RATE = sympy.Symbol("rate", positive=True)
COUNT = RandomVariable(pk.Poisson(RATE))


def floats(derivation, *symbols):
    assert derivation.verify()
    return [float(derivation.result[s]) for s in symbols]


def best_of(log_likelihood, start):
    options = {"xatol": 1e-7, "fatol": 1e-10}
    found = optimize.minimize(
        lambda s: -log_likelihood(*s), start, method="Nelder-Mead", options=options
    )
    return pytest.approx(found.x, rel=1e-4)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("model", "symbols", "peer"),
    [
        (pk.Exponential(t), [t], lambda rate: stats.expon(scale=1 / rate)),
        (pk.Gaussian(mu, variance=v), [mu, v], lambda m, s: stats.norm(m, s**0.5)),
        (pk.Weibull(a, scale=b), [a, b], lambda k, s: stats.weibull_min(k, scale=s)),
    ],
)
def test_right_censoring(model, symbols, peer, seed):
    times = np.random.default_rng(seed).uniform(1, 4, 7).round(1)
    seen, cut = times[:5], times[5:]
    fit = derive_mle(model, [*seen.tolist(), *[Interval(c, oo) for c in cut.tolist()]])
    found = floats(fit, *symbols)

    def log_likelihood(*s):
        frozen = peer(*s)
        return frozen.logpdf(seen).sum() + frozen.logsf(cut).sum()

    assert found == best_of(log_likelihood, np.array(found) * 1.05)


def test_counts_in_bins():
    edges, counts = [-oo, 0, 1, 2, oo], [3, 7, 9, 4]
    bins = {Interval(edges[n], edges[n + 1]): count for n, count in enumerate(counts)}
    cuts = np.array(edges, float)
    assert floats(derive_mle(pk.Gaussian(mu, sd=t), bins), mu, t) == best_of(
        lambda m, s: np.log(np.diff(stats.norm.cdf(cuts, m, s))) @ counts, [1, 1]
    )


@pytest.mark.parametrize(
    ("model", "data", "expected"),
    [
        (pk.Exponential(t), [1, 4, Interval(5, oo)], "1/5"),
        (pk.Geometric(t), [1, 2, Interval(5, oo)], "2/7"),
        (pk.Geometric(t), [1, 2, Interval.open(5, oo)], "2/8"),
        (pk.Uniform(0, t), [1, 4, Interval(5, oo)], "15/2"),
        (pk.Uniform(0, t), [1, 4, Interval(2, oo)], 4),
        (pk.Categorical({1: t / 2, 2: t / 2, 3: 1 - t}), [1, Interval(2, 3)], 1),
        (pk.min_of(RandomVariable(pk.Exponential(t)), 2), [1, 2, 2, 0.5], "4/11"),
    ],
)
def test_worked_by_hand(model, data, expected):
    derivation = derive_mle(model, data)
    assert derivation.result == {t: Rational(expected)}
    assert derivation.verify()


def test_a_clipped_exponential_for_any_n():
    derivation = derive_mle(pk.min_of(RandomVariable(pk.Exponential(t)), 2))
    assert on_data(derivation, [1, 2, 2, "1/2"]) == {t: Rational(4, 11)}


def test_a_last_class_that_is_open():
    counts = np.array([229, 211, 93, 35, 7])
    fit = derive_mle(pk.Poisson(t), {**dict(enumerate(counts.tolist())), Interval(5, oo): 1})
    assert floats(fit, t) == best_of(
        lambda m: stats.poisson.logpmf(range(5), m) @ counts + stats.poisson.logsf(4, m), [1]
    )


def test_a_poisson_without_its_zeros():
    data = [1, 1, 2, 3, 1]
    assert floats(derive_mle(COUNT.distribution(given=COUNT > 0), data), RATE) == best_of(
        lambda m: (stats.poisson.logpmf(data, m) - stats.poisson.logsf(0, m)).sum(), [1]
    )


def test_a_poisson_with_extra_zeros():
    data = np.array([0, 0, 0, 0, 3, 2, 4, 1])
    assert floats(derive_mle(RandomVariable(pk.Bernoulli(p)) * COUNT, data), p, RATE) == best_of(
        lambda w, m: np.log(w * stats.poisson.pmf(data, m) + (1 - w) * (data == 0)).sum(), [0.5, 2]
    )


def test_the_weight_of_a_mixture():
    data = [0, 0.5, 3, 2, -1]
    mixed = RandomVariable(pk.Bernoulli(p)).then({0: pk.Gaussian(0, sd=1), 1: pk.Gaussian(3, sd=1)})
    assert floats(derive_mle(mixed, data), p) == best_of(
        lambda w: np.log(w * stats.norm.pdf(data, 3) + (1 - w) * stats.norm.pdf(data)).sum(), [0.5]
    )


def test_an_exponential_seen_through_a_window():
    mean = sympy.Symbol("mean", positive=True)
    model, data = pk.Continuous(exp(-x / mean), x, (1, 20), normalize=True), [1.5, 2, 3, 4, 5, 12]
    assert floats(derive_mle(model, data), mean) == best_of(
        lambda m: stats.truncexpon.logpdf(data, 19 / m, 1, m).sum(), [3]
    )
    with pytest.raises(UndefinedError, match="keeps rising"):
        derive_mle(model, [12, 15])


@pytest.mark.parametrize("model", [pk.Exponential(t), pk.Laplace(t, 1)])
def test_only_censored_observations_leave_no_maximum(model):
    with pytest.raises(UndefinedError, match="no maximum"):
        derive_mle(model, [Interval(5, oo)])


def test_an_interval_that_cannot_happen_in_a_range_of_one_point():
    with pytest.raises(UndefinedError, match="0 for every value"):  # the support ends below 1
        pk.derive_map(
            pk.Uniform(0, 1 / (1 + RATE**2)), pk.Geometric("1/2"), ["1/2", Interval(1, 2)]
        )


def test_a_support_that_moves_with_a_root_keeps_the_root_real():
    model = RandomVariable(pk.Exponential(1)) + sympy.sqrt(a)
    assert derive_mle(model, data=[2, Interval(3, oo)]).result == {a: 4}
