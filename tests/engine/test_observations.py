"""Posteriors from many observations, against published values and sums in floating point."""

import pickle
from contextlib import suppress
from fractions import Fraction as F
from itertools import product

import numpy as np
import pytest
import sympy
from scipy import integrate, special, stats

import probkit as pk
from probkit import Cov, E, P, Var, to_decimal
from probkit import RandomVariable as RV
from tests.oracles import published

U = RV(pk.Uniform(0, 1))


def close(value, expected):
    return float(value) == pytest.approx(expected, rel=1e-9)


def test_the_published_population():
    animals, seen = published.population()
    assert to_decimal(E(animals, given=seen), 9) == "194.275228"


def test_the_published_hidden_chain():
    rate, seen = published.hidden_chain()
    assert to_decimal(pickle.loads(pickle.dumps(E(rate, given=seen))), 8) == "2.3762996"


def test_two_populations_against_a_truncated_table():
    arrivals, counts, k = [(3, 1), (5, 2), (2, 1)], [(1, 0), (2, 1), (0, 2)], np.arange(45)
    first, second, seen = published.two_populations((4, 2), arrivals, counts)

    def thinning(chance):
        return stats.binom.pmf(k[None, :], k[:, None], chance)

    def arriving(rate):
        return stats.poisson.pmf(k[None, :] - k[:, None], rate)

    table = np.outer(stats.poisson.pmf(k, 4), stats.poisson.pmf(k, 2))
    for rates, (a, b) in zip(arrivals, counts, strict=True):
        table = table @ thinning(0.3) @ arriving(rates[1])
        table = np.array(
            [np.convolve(*rows)[:45] for rows in zip(table, thinning(0.1), strict=True)]
        )
        table = (thinning(0.25) @ arriving(rates[0])).T @ table
        table *= np.outer(stats.binom.pmf(a, k, 0.2), stats.binom.pmf(b, k, 0.2))
    table /= table.sum()
    mean = table.sum(0) @ k
    assert close(E(second, given=seen), mean)
    assert close(Var(second, given=seen), table.sum(0) @ k**2 - mean**2)
    assert close(Cov(first, second, given=seen), k @ table @ k - mean * (table.sum(1) @ k))
    assert close(P(first > 2, given=seen), table[3:].sum())
    assert close(P(second == 4, given=seen), table[:, 4].sum())


def test_a_branching_process_against_its_iterated_generating_function():
    size, extinct = RV(pk.Geometric("1/2")), 0.0
    for _ in range(6):
        size = size.then(lambda m: pk.Poisson(F(3, 2) * m))
        extinct = np.exp(1.5 * (extinct - 1))
    assert close(P(size == 0), extinct / (2 - extinct))


@pytest.mark.parametrize("rates", [[4] * 12 + [1] * 18, [12] * 33 + [3] * 67])
def test_a_mixture_with_unknown_rates_against_a_grid(rates):
    counts = np.random.default_rng(1).poisson(rates).tolist()
    rate, seen = published.mixture(counts)
    k = np.arange(500)
    table = np.outer(0.9**k, 0.9**k)
    for count in counts:
        chances = stats.poisson.pmf(count, k / 10)
        table *= 2 * chances[:, None] + chances[None, :]
    assert close(E(rate, given=seen), table.sum(1) @ k / 10 / table.sum())


def test_a_change_point_in_100_counts_against_gamma_integrals():
    counts, times = (
        np.random.default_rng(1).poisson([3] * 37 + [1] * 63).tolist(),
        np.arange(1, 101),
    )
    change, seen = published.change_point(counts)

    def log_evidence(part):
        return special.gammaln(sum(part) + 1) - (sum(part) + 1) * np.log(len(part) + 1)

    weights = special.softmax([log_evidence(counts[:t]) + log_evidence(counts[t:]) for t in times])
    assert close(E(change, given=seen), weights @ times)


def test_a_function_of_several_arguments_is_told_of_the_tuple():
    with pytest.raises(pk.InputError, match="tuple"):
        pk.joint(U, U).then(lambda a, b: pk.Poisson(a + b))


@pytest.mark.parametrize(("length", "kind"), list(product([6, 200], ["Poisson", "Gaussian"])))
def test_a_hidden_chain_against_the_forward_algorithm(length, kind):
    random, step = np.random.default_rng(length), np.array([[0.8, 0.2], [0.3, 0.7]])
    chain = pk.MarkovChain({0: {0: "0.8", 1: "0.2"}, 1: {0: "0.3", 1: "0.7"}}, start=0)
    if kind == "Poisson":
        readings, models = random.poisson(2, length), {0: pk.Poisson(1), 1: pk.Poisson(4)}
        chances = stats.poisson.pmf(readings[:, None], [1, 4])
    else:
        readings = random.normal(1, 2, length).round(2)
        models = {0: pk.Gaussian(0, sd=1), 1: pk.Gaussian(2, sd=2)}
        chances = stats.norm.pdf(readings[:, None], [0, 2], [1, 2])
    belief = np.array([1.0, 0.0]) * chances[0]
    for row in chances[1:]:
        belief = belief / belief.sum() @ step * row
    seen = [chain[t].then(models) == reading for t, reading in enumerate(readings)]
    assert close(P(chain[length - 1] == 1, given=seen), belief[1] / belief.sum())


def test_a_point_mass_outweighs_a_density():
    coin = RV(pk.Bernoulli("1/2"))
    reading = coin.then({0: pk.Poisson(1), 1: pk.Exponential(1)})
    assert (P(coin == 1, given=reading == 1), P(coin == 1, given=reading == "1/2")) == (0, 1)
    assert P(coin == 1, coin >= 0, coin.then(lambda c: pk.Exponential(c + 1)) == 1) == 0


def test_an_impossible_reading():
    with pytest.raises(pk.UndefinedError):
        E(U, given=U.then(lambda p: pk.Binomial(3, p)) == 4)


def test_conjugate_models_stay_in_closed_form():
    heads = U.then(lambda p: pk.Binomial(10_000, p))
    assert U.distribution(given=heads == 3000) == pk.Beta(3001, 7001)
    kept = published.thinned(RV(pk.Poisson(100)), "0.2")
    assert P(kept == 10) == sympy.exp(-20) * 20**10 / sympy.factorial(10)
    votes = RV(pk.Beta(277, 300)).then(lambda q: pk.Binomial(4000, q))
    assert close(P(votes > 2000), stats.betabinom.sf(2000, 4000, 277, 300))


def test_a_logistic_child_of_a_die():
    faces = np.arange(1, 7)
    chances = special.expit(faces)
    D = RV(pk.Die(6))
    few, many = (D.then(lambda u, n=n: pk.Binomial(n, 1 / (1 + sympy.exp(-u)))) for n in (10, 300))
    assert float(P(few > 8)) == pytest.approx(stats.binom.sf(8, 10, chances).mean())
    assert P(few >= 0) == 1
    weights = stats.binom.pmf(280, 300, chances)
    assert float(E(D, given=many == 280)) == pytest.approx(faces @ weights / weights.sum())


def test_the_largest_of_a_long_table_and_endless_variables_is_given():
    heads, noise = RV(pk.Binomial(40, "1/3")), RV(pk.Gaussian(0, sd=1))
    failures = RV(pk.NegativeBinomial(3, "1/2", counting="failures"))
    # One head is 20 times as likely as none. Then 0 or 1 failures will do, and else just 1.
    one, none = 20 * (F(1, 8) + F(3, 16)), F(3, 16)
    assert E(heads, given=pk.max_of(heads, noise, failures) == 1) == one / (one + none)


def test_a_root_where_another_factor_changes_its_form():
    angle = RV(pk.Uniform(1, 4))
    seen = angle.map(sympy.sin) * angle.map(sympy.cos)
    assert E(angle, given=seen == 0) == 3 * sympy.pi / 4  # its slopes at π/2 and π are -1 and 1


@pytest.mark.parametrize(
    "variable",
    [
        lambda u, z: 1 / (1 + u / z),
        lambda u, z: 1 / (sympy.pi * u).map(sympy.tan),
        lambda u, z: 1 / (1 + u * z**2),
        lambda u, z: u**2 + RV(pk.Uniform(0, 1)) ** 2,
    ],
)
def test_a_value_that_is_only_tended_to_is_refused(variable):
    coin, other = RV(pk.Bernoulli("1/2")), variable(RV(pk.Uniform(0, 1)), RV(pk.Gaussian(0, sd=1)))
    with pytest.raises(pk.UnsupportedError, match="tends to"):
        P(coin == 1, given=coin * RV(pk.Uniform(-1, 1)) + (1 - coin) * other == 0)


def test_a_value_at_the_edge_of_a_hole_in_a_density():
    apart = RV(pk.Uniform(0, 1)) + 2 * RV(pk.Bernoulli("1/2"))
    kind = RV(pk.Die(3))
    seen = kind.then({1: apart.distribution(), 2: (apart + 1).distribution(), 3: pk.Uniform(0, 4)})
    assert P(kind == 3, given=seen == "5/2") == F(1, 3)
    with pytest.raises(pk.UnsupportedError, match="two pieces"):
        P(kind == 3, given=seen == 2)


def test_the_rules_are_refused_where_their_working_would_be_false():
    (u, v), coin = pk.iid(pk.Uniform(0, 1), 2), RV(pk.Bernoulli("1/2"))
    with pytest.raises(pk.UnsupportedError, match="overlap"):
        pk.total_probability(coin == 1, coin * sympy.Symbol("a"))
    with pytest.raises(pk.UnsupportedError, match="densities"):
        pk.bayes_rule(coin == 1, given=[u * (coin + 1) == "1/2", v * coin == 0])
    with pytest.raises(pk.UnsupportedError, match="has no one value"):
        pk.bayes_rule(u == "1/2", given=pk.max_of(u, v) == "1/2")


@pytest.mark.parametrize(
    ("variable", "density"),
    [
        (lambda sign, c, u, v: sign * (1 - abs(c)), F(1, 2)),
        (lambda sign, c, u, v: (c > 0).indicator * c + (c < 0).indicator * c, F(1, 2)),
        (lambda sign, c, u, v: sign * pk.min_of((u + v) ** 2, 3), F(1, 4)),
        (lambda sign, c, u, v: sign * (u + v) ** 2 * (2 * u - 1), F(11, 12)),
    ],
)
def test_a_value_at_which_the_roots_do_not_show_the_density(variable, density):
    coin, other = pk.iid(pk.Bernoulli("1/2"), 2)
    centred, plain = pk.iid(pk.Uniform(-1, 1), 2)
    seen = variable(2 * other - 1, centred, *pk.iid(pk.Uniform(0, 1), 2))
    with suppress(pk.UnsupportedError):
        found = P(coin == 1, given=coin * seen + (1 - coin) * plain == 0)
        assert found == density / (density + F(1, 2))


def test_a_quotient_that_is_given_at_the_end_of_its_range():
    u, v = pk.iid(pk.Uniform(0, 1), 2)
    assert E(v, given=u / (u + v) == 0) == F(2, 3)  # the density of v is then 2 v


@pytest.mark.parametrize("weight", [F(1, 2), F(1, 100_000)])
def test_a_sum_given_at_a_corner_where_the_joint_density_is_infinite(weight):
    coin, (first, second) = RV(pk.Bernoulli(weight)), pk.iid(pk.Beta("1/2", 1), 2)
    seen = coin * (first + second) + (1 - coin) * RV(pk.Uniform(0, 1))
    with suppress(pk.UnsupportedError):  # the sum's density is π/4 from 0 to 1
        share = weight * sympy.pi / 4
        assert pk.equivalent(P(coin == 1, given=seen == 0), share / (share + 1 - weight))


def test_a_symbol_that_is_given_is_kept_off_a_corner():
    coin, t = RV(pk.Bernoulli("1/2")), sympy.Symbol("t", real=True)
    seen = coin * abs(RV(pk.Uniform(-1, 1))) + (1 - coin) * RV(pk.Uniform(0, 1))
    found = P(coin == 1, given=seen == t)
    assert found.subs(t, F(1, 3)) == F(1, 2) and found.subs(t, 0) in (F(1, 2), sympy.nan)


def test_a_curved_signal_in_gaussian_noise():
    coin, (u, v) = RV(pk.Bernoulli("1/2")), pk.iid(pk.Uniform(0, 1), 2)
    height = integrate.dblquad(lambda a, b: np.exp(-((a * b) ** 2) / 2), 0, 1, 0, 1)[0]
    found = P(coin == 1, given=coin * u * v + RV(pk.Gaussian(0, sd=1)) == 0)
    assert float(found) == pytest.approx(height / (1 + height))
