"""The parts of the engine that handle symbols, each on the cases that tell it from a near miss."""

import operator
from fractions import Fraction as F
from random import Random
from unittest.mock import Mock

import pytest
import sympy
from sympy import Piecewise, exp, factorial, log, oo, sqrt
from sympy import Rational as R

import probkit as pk
from probkit import E, P, Var, equivalent, iid, joint, max_of
from probkit import RandomVariable as RV
from probkit.calculus.cases import Splitter
from probkit.calculus.elimination import Eliminator
from probkit.calculus.preparing import cell_of
from probkit.inference.calling import called
from probkit.inference.independence import _some_point
from probkit.inference.latents import Latents
from probkit.inference.recognition import countable_family, density_family, trimmed
from probkit.inference.relations import undefined
from probkit.work import Budget
from tests.oracles.effort import calls_in

x, t = sympy.symbols("x t", real=True)
k = sympy.Symbol("k", integer=True)
n = sympy.Symbol("n", integer=True, positive=True)
s = sympy.Symbol("s", positive=True)
choose = sympy.binomial


def between(low, high, mass):
    return Piecewise((mass, (k >= low) & (k <= high) if high != oo else k >= low), (0, True))


@pytest.mark.parametrize(
    ("mass", "family"),
    [
        (between(0, 7, choose(7, k) * 2**k / 5**7 * 3 ** (7 - k)), pk.Binomial(7, "2/5")),
        (between(0, n, choose(n, k) * 3**k / 4**n), pk.Binomial(n, "3/4")),
        (between(0, 5, choose(7, k) / 120), None),
        (between(0, 9, choose(7, k) / 128), None),
        (between(2, 9, choose(7, k - 2) / 128), None),
        (between(-7, 0, choose(7, k + 7) / 128), None),
        (between(0, oo, 3**k / factorial(k) * exp(-3)), pk.Poisson(3)),
        (between(2, oo, 3 ** (k - 2) / factorial(k - 2) * exp(-3)), None),
        (between(-2, oo, 3 ** (k + 2) / factorial(k + 2) * exp(-3)), None),
        (between(1, oo, R(3, 2) * R(2, 5) ** k), pk.Geometric("3/5")),
        (between(0, oo, R(3, 5) * R(2, 5) ** k), pk.NegativeBinomial(1, "3/5", "failures")),
        (between(2, oo, R(15, 4) * R(2, 5) ** k), None),
        (between(-1, oo, R(6, 25) * R(2, 5) ** k), None),
        (
            between(3, oo, choose(k - 1, 2) * R(3, 2) ** 3 * R(2, 5) ** k),
            pk.NegativeBinomial(3, "3/5", "trials"),
        ),
        (
            between(0, oo, choose(k + 2, 2) * R(3, 5) ** 3 * R(2, 5) ** k),
            pk.NegativeBinomial(3, "3/5", "failures"),
        ),
        (between(1, oo, 1 / (k * (k + 1))), None),
        (Piecewise((2**k / 2, k <= 0), (0, True)), None),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_count_is_recognised_by_its_masses(mass, family):
    assert repr(countable_family(mass, k, [])) == repr(family)


@pytest.mark.parametrize(
    ("density", "bounds", "family"),
    [
        (exp(-((x - 3) ** 2) / 10), (-oo, oo), pk.Gaussian(3, variance=5)),
        (exp(-((x - 3) ** 2) / 10), (0, oo), None),
        (exp(-((x - 3) ** 2) / 10), (-oo, 0), None),
        (exp(-(x**4)), (-oo, oo), None),
        (x**4 * exp(-3 * x), (0, oo), pk.Gamma(5, rate=3)),
        (exp(-3 * x) / sqrt(x), (0, oo), pk.Gamma("1/2", rate=3)),
        (exp(-3 * x), (0, oo), pk.Exponential(3)),
        (exp(-3 * x), (1, oo), None),
        (exp(-3 * x), (0, 5), None),
        (exp(-3 * x), (-1, oo), None),
        (x**4 * (1 - x) ** 2, (0, 1), pk.Beta(5, 3)),
        (x**4 * (1 - x) ** 2, (0, R(1, 2)), None),
        (x**4 * (1 - x) ** 2, (R(1, 2), 1), None),
        (x**4 * (1 - x) ** 2, (0, 2), None),
        (R(1, 3), (2, 5), pk.Uniform(2, 5)),
    ],
    ids=str,
)
def test_a_density_is_recognised_by_its_shape_and_support(density, bounds, family):
    assert density_family(density, x, bounds) == family


@pytest.mark.parametrize(
    ("pieces", "variable", "bounds"),
    [
        ([(1, (x > 2) & (x < 3)), (x, (x > 5) & (x < 7)), (2, (x > -1) & (x < 0))], x, (-1, 7)),
        ([(1, (x > s) & (x < 2 * s)), (2, (x > 3 * s) & (x < 4 * s))], x, (s, 4 * s)),
        ([(1, (x > 0) & (x < 1)), (2, (x > t) & (x < t + 1))], x, (-oo, oo)),
        ([(1, x < 4)], x, (-oo, 4)),
        ([(1, (k > 2) & (k < 9))], k, (3, 8)),
        ([(1, (k > n) & (k < 3 * n))], k, (n + 1, 3 * n - 1)),
    ],
    ids=str,
)
def test_the_support_runs_between_the_outermost_pieces(pieces, variable, bounds):
    assert trimmed(Piecewise(*pieces, (0, True)), variable, [])[1] == bounds


@pytest.mark.parametrize(
    ("value", "gaps"),
    [
        (1 / k, [0]),
        (1 / (k - 1) + log(k + 2), [-3, -2, 1]),
        (sqrt(k), [-3, -2, -1]),
        (k ** R(-1, 2), [-3, -2, -1, 0]),
        (2**k + k**3, []),
        ((1 / k, "a", 1 / (k - 2)), [0, 2]),
        (Piecewise((1 / k + 1 / (k - 2), k > 1), (1 / (k + 1) + 1 / (k - 3), True)), [-1, 2]),
        (Piecewise((0, k < 0), (1, sqrt(1 - k) + 1 / (k + 2) > 1), (2, True)), [2, 3]),
        ((k > 0) & (1 / ((k - 1) * (k + 1)) > 0), [1]),
        ((k > 0) | (1 / ((k - 1) * (k + 1)) > 0), [-1]),
    ],
    ids=str,
)
def test_where_a_value_is_undefined(value, gaps):
    gap = undefined(value)
    assert [at for at in range(-3, 4) if gap.subs(k, at) is sympy.true] == gaps


@pytest.mark.parametrize(
    "function",
    [
        lambda v: ("a" if isinstance(v, sympy.Number) else "b", v),
        lambda v: (v,) * (1 + isinstance(v, sympy.Number)),
        lambda v: (v,) * (2 - isinstance(v, sympy.Number)),
        lambda v: v + int(isinstance(v, sympy.Number)),
        lambda v: (pk.Poisson if isinstance(v, sympy.Number) else pk.Exponential)(v**2 + 1),
        lambda v: pk.Poisson(v**2 + 1 + int(isinstance(v, sympy.Number))),
        lambda v: pk.Categorical({"a" if isinstance(v, sympy.Number) else "b": 1}),
        lambda v: v > (9 if isinstance(v, sympy.Number) else -9),
    ],
)
def test_a_function_that_treats_symbols_unlike_numbers_is_caught(function):
    with pytest.raises(pk.UnsupportedError, match="does not hold for every number"):
        called(function, x)


def test_equal_labels_need_not_be_one_object():
    assert called(lambda v: ("-".join("ab"), v), x) == ("a-b", x)


@pytest.mark.parametrize("bound", ["1/4", "3/4"])
def test_a_density_that_is_negative_at_its_parents_value_gives_no_probability(bound):
    # It integrates to 1 for any t, so only a query can find the fault.
    child = RV(pk.Uniform(20, 21)).then(
        lambda t: pk.Continuous(1 + t * (x - R(1, 2)) ** 3 * 9, x, support=(0, 1))
    )
    for event in (child < bound, child > bound):
        with pytest.raises(pk.InputError, match="negative"):
            P(event)


def test_a_count_with_gaps_knows_its_support_and_where_it_starts():
    law = (3 * RV(pk.Geometric("1/2")) + 1).distribution()
    assert [at for at in range(2, 6) if at in law.support] == [4]
    assert (law.quantile("1/2"), law.quantile("3/4"), law.cdf(6)) == (4, 7, R(1, 2))
    assert law.free_symbols == set() and law.least == law.quantile(0) == 4
    assert (3 * RV(pk.Poisson(s)) + t).distribution().free_symbols == {s, t}


def test_gaussians_scaled_by_symbols_and_roots():
    z, w = iid(pk.Gaussian(1, sd=1), 2)
    for scale in (s, sqrt(3)):
        both = joint(z, w).map(lambda v, scale=scale: scale * (2 * v[0] - 3 * v[1] + 5))
        assert equivalent(E(z, given=both == 0), 1 - R(2 * 4, 13))
        assert equivalent(Var(both), 13 * scale**2)


@pytest.mark.parametrize("power", [-1, F(1, 2), 3])
def test_only_plain_draws_and_squares_are_added_within_their_family(power):
    moment = sympy.gamma(5 + R(power)) / sympy.gamma(5)
    square = sympy.gamma(5 + 2 * R(power)) / sympy.gamma(5)
    total = sum(g**power for g in iid(pk.Gamma(5, rate=1), 2))
    assert equivalent(E(total**2), 2 * square + 2 * moment**2)


def test_operands_that_are_not_plain_draws_are_left_apart():
    first, second = (RV(pk.Dirichlet([1, 2]))[0] for _ in range(2))
    assert P(max_of(first, second) < "1/2") == R(3, 4) ** 2
    children = [RV(pk.Uniform(1, 2)).then(lambda m: pk.Gaussian(m, sd=1)) for _ in range(2)]
    assert E(sum(children) ** 2) == 9 + 2 * (1 + R(1, 12))


@pytest.mark.parametrize("power", [F(-1, 3), -1, -3])
def test_a_factor_with_no_mean_is_not_cancelled_by_one_that_averages_0(power):
    u = RV(pk.Uniform(0, 1))
    product = joint(u, RV(pk.Uniform(-1, 1))).map(lambda v: v[0] ** (3 * R(power)) * v[1])
    with pytest.raises(pk.UndefinedError):
        E(product)


def test_an_error_that_is_ruled_out_leaves_the_other_weights_alone():
    die = RV(pk.Die(4))
    child = die.then({1: pk.Die(2), 2: pk.Die(3), 3: pk.Die(5)})
    assert P((die < 4) & (child == 1)) == (F(1, 2) + F(1, 3) + F(1, 5)) / 4
    assert P((die == 4).union(child == 1)) == (1 + F(1, 2) + F(1, 3) + F(1, 5)) / 4
    ratio = 1 / (die - 4)
    assert P((die == 4).union(ratio.then(lambda _: pk.Die(3)) == 1)) == F(1, 2)


def test_conditions_with_weights_of_their_own_are_integrated_one_by_one():
    def event():
        u = RV(pk.Uniform(0, 1))
        return RV(pk.Categorical({0: "1/6", 1: "1/3", 2: "1/2"})) * u > "1/2"

    assert P(pk.any_of(event() for _ in range(4))) == 1 - (1 - R(1, 6) - R(3, 8)) ** 4


def test_three_hundred_kinds_of_item_share_their_keys():
    hand = pk.draw(range(600), 2, replace=False)
    same = hand.count_distinct(lambda card: card // 2) == 1
    assert P(same, given=hand.count(lambda card: card % 2 == 0) == 1) == F(1, 300)


def test_the_counts_of_a_multinomial_of_any_size():
    counts = RV(pk.Multinomial(n, ["1/2", 0, "1/3", "1/6", 0]))
    assert [E(counts[i]) for i in range(5)] == [n / 2, 0, n / 3, n / 6, 0]


def test_an_error_that_a_continuous_condition_rules_out_is_not_raised():
    die, u = RV(pk.Die(3)), RV(pk.Uniform(0, 1))
    assert E(1 / (die - 1), given=die + u > 2) == R(3, 4)
    with pytest.raises(pk.UndefinedError):
        E(1 / (die - 1), given=die + u > "3/2")


def test_a_factor_that_averages_0_cancels_one_with_a_mean():
    u, v = RV(pk.Uniform(1, 2)), RV(pk.Uniform(-1, 1))
    assert E(joint(u, v).map(lambda w: w[1] / w[0])) == 0


def test_extremes_of_exponentials_with_unlike_rates():
    first, second = RV(pk.Exponential(1)), RV(pk.Exponential(2))
    assert E(max_of(first, second)) == 1 + R(1, 2) - R(1, 3)
    assert E(pk.min_of(first, second)) == R(1, 3)


@pytest.mark.parametrize("bound", [t, 1 - t])
def test_a_conditional_probability_in_pieces(bound):
    u = RV(pk.Uniform(0, 1))
    above, below = P(u < "1/2", given=u < bound), P(u < bound, given=u < "1/2")
    for at in (R(1, 4), R(3, 4)):
        end = bound.subs(t, at)
        assert (above.subs(t, at), below.subs(t, at)) == (min(1, 1 / (2 * end)), min(1, 2 * end))
    assert all(not piece.has(Piecewise) for f in (above, below) for piece, _ in f.args)


def test_an_observation_that_leaves_a_point_mass_leaves_no_density():
    u, v = iid(pk.Uniform(0, 1), 2)
    chosen = RV(pk.Bernoulli("1/2"))
    with pytest.raises(pk.UnsupportedError, match="points of positive probability"):
        u.distribution(given=chosen * u + (1 - chosen) * v == "1/2")


@pytest.mark.parametrize("scale", [2, -2, 3])
def test_a_multiple_of_a_count_is_in_no_family(scale):
    law = (scale * RV(pk.Poisson(1))).distribution()
    assert (law.pmf(scale), law.pmf(1)) == (exp(-1), 0)
    first, second = iid(pk.Poisson(1), 2)
    assert (first + second - second).distribution(given=second > 0) == pk.Poisson(1)


def test_a_gaussian_whose_spread_or_curved_mean_is_another_gaussian():
    z = RV(pk.Gaussian(0, sd=1))
    assert Var(z.then(lambda m: pk.Gaussian(m**2, variance=1 + m**2))) == 2 + 2


def test_a_piece_with_two_bounds_on_one_side_ends_at_the_inner():
    value = Piecewise((1, (x > s) & (x > 2 * s) & (x < 5 * s) & (x < 7 * s)), (0, True))
    assert trimmed(value, x, [])[1] == (2 * s, 5 * s)


@pytest.mark.parametrize(
    ("conditions", "low", "high"),
    [([x > 7, x < 9], 7, 9), ([x > 7], 7, 13), ([x < -20], -26, -20), ([], -3, 3)],
    ids=str,
)
def test_the_points_that_may_show_dependence_spread_over_the_cell(conditions, low, high):
    eliminator, random = Eliminator(Splitter(frozenset([x]), lambda _: None), None), Random(0)
    points = [_some_point(cell_of(conditions), [x], eliminator, random)[x] for _ in range(150)]
    margin = R(high - low, 20)
    assert low < min(points) < low + margin and high - margin < max(points) < high
    assert not any(point.is_Integer for point in points)  # where densities have their kinks


def test_whole_points_are_the_nearest_to_those():
    eliminator, random = Eliminator(Splitter(frozenset(), lambda _: None), None), Random(0)
    cell = cell_of([k >= 2, k <= 4])
    assert {_some_point(cell, [k], eliminator, random)[k] for _ in range(30)} == {2, 3, 4}


def test_a_cone_takes_in_every_condition_that_is_linked_to_it_and_no_other():
    a, b, c, d = iid(pk.Gaussian(0, sd=1), 4)
    assert P(a > b, b > c, d > 1) == P(d > 1) / 6
    assert P(a > b, b > c, c > d) == R(1, 24)
    assert P(a > 0, b > 0, a > b) == R(1, 8) == P(a > 0, b > 0, b + c > 0) / R(3, 2)


def test_a_table_may_lose_an_outcome_at_some_value_of_its_symbol():
    def coin(v):
        masses = {"a": 1 / (1 + v**2), "b": v**2 / (1 + v**2)}
        return pk.Categorical(
            {name: mass for name, mass in masses.items() if mass is not sympy.S.Zero}
        )

    assert called(coin, k).pmf("a") == 1 / (1 + k**2)


def test_a_function_is_tried_at_many_numbers_unless_each_is_a_density_to_check():
    for make, calls in ((lambda v: v + 1, 12), (lambda v: pk.Continuous(1, t, (v, v + 1)), 4)):
        watched = Mock(side_effect=make)
        called(watched, x)
        assert watched.call_count == calls


def test_a_message_names_the_variables_by_their_turn():
    with pytest.raises(pk.UnsupportedError, match=r"over k[12]$"):
        P(operator.gt(*iid(pk.Poisson(2), 2)))
    latents = Latents(Budget())
    models = pk.Uniform(0, 1), pk.Poisson(1), pk.Binomial(n, "1/2"), pk.Gaussian(0, sd=1)
    assert [latents.new(model).name for model in models] == ["x1", "k2", "k3", "x4"]


def test_a_sum_of_results_is_taken_apart_only_if_it_has_pieces():
    latents, step = Latents(Budget()), Piecewise((1, t > 0), (0, True))
    assert latents.added([step, Piecewise((0, t > 0), (1, True))]) == 1
    assert "integrate" not in calls_in(lambda: (latents.added([step]), latents.added([t, 1, s])))
    assert latents.expect(Piecewise((1, s > t), (1, s <= t), evaluate=False)) == 1
