"""A distribution answers by its cheapest method. Other tests hold the answers to scipy's."""

from fractions import Fraction as F
from random import Random

import pytest
import sympy

import probkit as pk
from probkit.distributions import gamma
from probkit.distributions.inversion import _solved
from probkit.numbers.roots import Root
from tests.oracles.effort import calls_in

x = sympy.Symbol("x")


@pytest.mark.parametrize("k", [701, 740, 849, 851, 960, 999])
def test_a_cdf_adds_the_shorter_tail(k):
    model = pk.Hypergeometric(population=1700, successes=1400, draws=1000)  # from 700 to 1,000
    assert calls_in(lambda: model.cdf(k))["_step"] == min(k - 700, 999 - k)


@pytest.mark.parametrize(
    ("rate", "k", "summed"),
    [(3, 19_990, True), (3, 20_010, False), (sympy.pi, 190, True), (sympy.pi, 210, False)],
)
def test_a_long_countable_cdf_stays_a_special_function(rate, k, summed):
    assert pk.Poisson(rate).cdf(k).has(sympy.uppergamma) is not summed


def test_a_countable_quantile_is_found_by_doubling_and_in_balls():
    calls = calls_in(lambda: pk.Poisson(5000).quantile("1/3"))
    assert calls["_ball"] <= 2 * 13 and "_cdf" not in calls


@pytest.mark.parametrize(
    ("samples", "tabulated"), [(1, False), (10, False), (12, True), (99, True)]
)
def test_a_binomial_is_tabulated_for_enough_samples(samples, tabulated):
    calls = calls_in(lambda: pk.Binomial(2000, "1/3").sample(samples, seed=0))
    assert ("_tabulate" in calls) is tabulated


@pytest.mark.parametrize(("samples", "listed"), [(2, False), (24, False), (25, True), (900, True)])
def test_tickets_are_listed_for_enough_samples(samples, listed):
    model = pk.Categorical({"a": "1/100", "b": "99/100"})
    assert ("from_iterable" in calls_in(lambda: model.sample(samples, seed=0))) is listed


def test_members_of_one_family_compare_without_a_table():
    assert pk.Binomial(10**9, "1/3") == pk.Binomial(10**9, F(1, 3))
    assert pk.Die(3) != pk.Binomial(3, 1) and pk.Die(1) != pk.Bernoulli(0)


@pytest.mark.parametrize(
    ("count", "bits", "crossed"),
    [(2, 7900, False), (2, 8100, True), (64, 8100, True), (65, 8100, False)],
)
def test_a_few_long_likelihoods_are_cross_multiplied(count, bits, crossed):
    likelihoods = {h: F(1, 2**bits + h % 2) for h in range(count)}
    calls = calls_in(lambda: pk.posterior(pk.Categorical.uniform(likelihoods), likelihoods))
    assert ("_cross_multiplied" in calls) is crossed


@pytest.mark.parametrize("root", [1e-3, 0.7, -5.3, 1e6])
def test_bisection_stops_at_thirteen_digits(root):
    points = []
    found = _solved(lambda at: points.append(at) or at, [], root)
    assert found == pytest.approx(root, rel=1.1e-13, abs=0)
    assert 2e-14 < abs(points[-1] - points[-2]) / abs(root) < 1.1e-13


@pytest.mark.parametrize(
    ("density", "support", "level", "point"),
    [
        (1 + sympy.cos(x), (-sympy.pi, sympy.pi), "1/2", 0),
        (1 + sympy.cos(x - 1), (1 - sympy.pi, 1 + sympy.pi), "1/2", 1),
    ],
)
def test_a_quantile_with_no_closed_form_is_0_where_it_can_be(density, support, level, point):
    found = pk.Continuous(density, x, support=support, normalize=True).quantile(level)
    assert isinstance(found, Root) is (point != 0) and abs(float(found) - point) < 1e-14


@pytest.mark.parametrize(
    ("shift", "level", "bracket"),
    [
        (0, "1/2", ("1/2", 2)),
        (0, "0.99", ("1/2", 8)),
        (0, "0.001", ("1/32", 2)),
        (40, "1/2", ("81/2", 42)),
    ],
)
def test_a_root_is_bracketed_by_short_fractions_found_by_doubling(shift, level, bracket):
    density = (x - shift) * sympy.exp(shift - x)
    found = pk.Continuous(density, x, support=(shift, sympy.oo)).quantile(level)
    assert found.args[1:] == tuple(map(sympy.Rational, bracket))


@pytest.mark.parametrize(("total", "expanded"), [(9, True), (60, True), (61, False), (99, False)])
def test_a_whole_beta_is_a_polynomial_up_to_a_degree_and_at_any_fraction(total, expanded):
    model = pk.Beta(4, total - 4)
    assert model.cdf(1 / sympy.pi).has(sympy.betainc_regularized) is not expanded
    assert model.cdf("1/3").is_Rational


@pytest.mark.parametrize("step", [-9, 0, 1, 9])
def test_a_whole_gamma_is_expanded_up_to_a_shape(step):
    found = pk.Gamma(gamma._MAX_SHAPE_TO_EXPAND + step, rate=1).cdf(2)
    assert found.has(sympy.lowergamma) is (step > 0)


@pytest.mark.parametrize("data", [[1, 1.01, 1.02], [0.001, 1, 900], [2, 3, 7]])
def test_a_fitted_shape_is_bracketed_by_round_numbers(data):
    _, low, high = pk.Gamma.fit(data).shape.args
    assert high == 20 * low and sympy.log(high, 10).is_Integer


def test_no_message_is_written_for_what_is_in_order():
    assert "__repr__" not in calls_in(lambda: [pk.Die(9).items(limit=n) for n in (9, 99)])
    assert "literal" not in calls_in(lambda: pk.Categorical.from_counts({"a": 0, "b": 1, "c": 9}))


def test_a_rational_multinomial_is_sampled_without_a_table():
    assert "_tabulate" not in calls_in(lambda: pk.Multinomial(9, ["1/3"] * 3).sample(2, seed=0))
    with pytest.raises(pk.UnsupportedError, match="rational masses"):
        pk.Multinomial(2, [1 / sympy.pi, 1 - 1 / sympy.pi]).sample(1)


@pytest.mark.parametrize(
    ("density", "support"), [(1 - x**2, (-1, 1)), ((x - 1) * sympy.exp(-x), (1, sympy.oo))]
)
def test_a_sign_that_can_be_solved_is_not_tried_at_points(density, support):
    assert "_points" not in calls_in(lambda: pk.Continuous(density, x, support, normalize=True))


def test_the_limit_on_samples_is_where_it_is_said_to_be(monkeypatch):
    monkeypatch.setattr(pk.Die, "_sample", lambda _, n, random: n)
    assert pk.Die().sample(100_000_000) == 100_000_000
    with pytest.raises(pk.LimitError):
        pk.Die().sample(100_000_001)


@pytest.mark.parametrize("hair", [-1, 0, 1])
def test_a_countable_quantile_within_a_hair_of_a_step_is_decided_exactly(hair):
    assert pk.Geometric("1/3").quantile(F(5, 9) + F(hair, 10**60)) == 2 + (hair > 0)


def test_a_quantile_is_in_closed_form_where_it_can_be():
    assert pk.Continuous(2 * x, x, support=(0, 1)).quantile("1/2") == sympy.sqrt(2) / 2


def test_whole_weights_are_kept_as_they_are():
    assert pk.Categorical.from_counts({"a": 2, "b": 4}).weights() == ({"a": 2, "b": 4}, 6)


@pytest.mark.parametrize("sides", [2, 4, 256])
def test_a_power_of_two_wastes_no_random_bits(sides):
    random, twin = Random(0), Random(0)
    drawn = pk.Categorical.uniform(range(sides)).sample(20, seed=random)
    assert drawn == [twin.getrandbits(sides.bit_length() - 1) for _ in range(20)]
