"""Where two methods give one answer, the cheaper is taken on each side of the crossover."""

import operator
from fractions import Fraction as F
from itertools import pairwise

import pytest
import sympy

import probkit as pk
from probkit import Cov, E, P, Var, draw, iid, joint, max_of, min_of, sum_of
from probkit import RandomVariable as RV
from probkit.inference.columns import Column
from probkit.inference.features import Total
from probkit.inference.graph import Urn
from probkit.inference.rings import Ring, multiplied
from probkit.inference.tallies import _Tally
from probkit.work import Budget
from tests.oracles.effort import calls_in, steps_in
from tests.oracles.worlds import dice


def total_of(faces, count):
    return sum_of(iid(pk.Categorical.uniform(faces), count)).distribution


def child_of(values, distinct):
    x = RV(pk.Die(values))
    return lambda: P((x % distinct).then(lambda _: pk.Die(2)) == 1, given=x > 1)


def shared_pair(first, second):
    x, y = RV(pk.Die(first)), RV(pk.Die(second))
    return lambda: P(x % 2 == y % 2, given=[x > 1, y > 1])


def linked(count):
    return sum(a * b for a, b in pairwise(dice(count + 1, 2)))


def nested(count):
    ds = dice(count, 2)
    return sum(max_of(ds[: n + 1]) for n in range(count))


def any_above(count):
    return lambda: P(pk.any_of(u > "1/2" for u in iid(pk.Uniform(0, 1), count)))


def pair_compared(sides):
    return lambda: P(operator.gt(*dice(2, sides)))


def walk(states):
    step = pk.MarkovChain(lambda n: {n + 1: "1/3", n - 1: "2/3"}, start=1)
    return lambda: step.hit_probability(states + 1, before=0)


def sum_given_a_part(count):
    ds = dice(count)
    return lambda: Cov(ds[0], sum(ds), given=ds[0] > 1)


# A function that marks a method, a query that should do without it, and one that should use it.
CROSSOVERS = {
    "many dice": ("_by_polynomials", total_of(range(6), 28), total_of(range(6), 35)),
    "wide dice": ("_by_polynomials", total_of(range(80), 2), total_of(range(95), 2)),
    "gaps": ("_by_polynomials", total_of([0, 1, 680], 60), total_of([0, 1, 580], 60)),
    "far from 0": ("_by_polynomials", total_of([900, 907], 110), total_of([900, 907], 135)),
    "unlike dice": (
        "_by_polynomials",
        (RV(pk.Die(9)) + 500 * RV(pk.Die(100)) + RV(pk.Die(2))).distribution,
        (RV(pk.Die(9)) + 90 * RV(pk.Die(100)) + RV(pk.Die(2))).distribution,
    ),
    "a parent of two values": ("narrowed", child_of(11, 2), child_of(14, 2)),
    "a parent of many values": ("narrowed", child_of(66, 30), child_of(72, 30)),
    "a comparison": (
        "summed",
        lambda: P(RV(pk.Binomial(3, "1/3")) > RV(pk.Binomial(400, "1/3"))),
        lambda: P(RV(pk.Binomial(300, "1/3")) > RV(pk.Binomial(400, "1/3"))),
    ),
    "a multinomial": (
        "_as_counts",
        lambda: P(RV(pk.Multinomial(9, ["1/3"] * 3))[0] == 1),
        lambda: P(RV(pk.Multinomial(200, ["1/3"] * 3))[0] == 1),
    ),
    "repeated values": ("narrowed", shared_pair(4, 4), shared_pair(6, 3)),
    "a mean": ("first_moments", lambda: E(linked(1400)), lambda: E(linked(1600))),
    "a variance": ("first_moments", lambda: Var(linked(40)), lambda: Var(linked(50))),
    "a condition": ("first_moments", sum_given_a_part(1), sum_given_a_part(2)),
    "deep terms": ("first_moments", lambda: Var(nested(9)), lambda: Var(nested(10))),
    "many conditions": ("_integrated", any_above(2), any_above(3)),
    "a wide die": ("summed", pair_compared(100), pair_compared(101)),
    "sums": (
        "_with_common_parts",
        lambda: P(sum(dice(3)) == 4),
        lambda: P(sum(dice(3)) == 4, given=sum(dice(2)) > 3),
    ),
    "a chain": ("coprime_fraction", walk(28), walk(33)),
}


@pytest.mark.parametrize("name", CROSSOVERS)
def test_a_method_is_used_only_where_it_pays(name):
    marker, small, large = CROSSOVERS[name]
    assert [marker in calls_in(query) for query in (small, large)] == [False, True]


@pytest.mark.parametrize(
    ("count", "sides", "eliminates"), [(2, 21, False), (2, 24, True), (7, 2, False), (8, 2, True)]
)
def test_few_combinations_are_listed_and_many_eliminated(count, sides, eliminates):
    ds = dice(count, sides)
    assert (
        "_joined"
        in steps_in(lambda: ds[0].distribution(given=[e for d in ds for e in (d > 1, d < 99)]))
    ) is eliminates


@pytest.mark.parametrize(
    ("values", "size", "carried"),
    [
        (range(4), 8, False),
        (range(4), 9, True),
        (range(20), 3, False),
        (range(20), 4, True),
        (range(2), 30, False),
        (range(3), 30, True),
        ([0, 1, 60], 12, False),
        ([0, 1, 59], 12, True),
        ([-1, 1, 5], 12, False),
        ([0, 1, F(1, 2)], 12, False),
    ],
)
def test_a_long_total_of_small_whole_numbers_is_carried_as_a_polynomial(values, size, carried):
    urn = Urn(dict.fromkeys(values, 30), size, replace=False)
    assert (_Tally(urn, [Total(None)], {}, Budget()).carried is not None) is carried


@pytest.mark.parametrize(
    "make",
    [
        lambda x, y: x * y + 1,
        lambda x, y: x / y,
        lambda x, y: (x < y).indicator,
        lambda x, y: joint(x, y).map(str).satisfies(str.isdigit).indicator,
        lambda x, y: joint(x, y).satisfies(lambda w: w[0] % 2).indicator,
        lambda x, y: joint(x, y).isin([(1, 2)]).indicator,
    ],
)
def test_plain_values_are_computed_a_column_at_a_time(make):
    calls = calls_in(make(*dice(2, 30)).distribution)
    assert not {"guarded", "symbolic_function"} & calls.keys()
    assert calls["finished"] < 600


def test_numbers_and_labels_need_no_second_look():
    x = RV(pk.Die(50))
    for query in (x.map(str).distribution, x.map(abs).distribution, lambda: P(x.satisfies(abs))):
        assert "finished" not in calls_in(query)


@pytest.mark.parametrize(
    "read",
    [
        lambda card: card == (0, 0),
        lambda card: card[0] < 3,
        lambda card: card.isin([(0, 0), (1, 1)]),
        lambda card: card.satisfies(any),
        lambda card: card.map(sum) == 2,
    ],
)
def test_a_draw_tells_apart_only_the_items_that_the_query_does(read):
    hand = draw([divmod(n, 9) for n in range(90)], 4, replace=False)
    assert steps_in(lambda: P(pk.any_of(map(read, hand))))["_in_order"] < 1000


def test_a_long_sum_of_shared_variables_is_added_a_term_at_a_time():
    ds = dice(14, 3)
    assert P(sum_of(ds) == 15, given=max_of(ds) == 2, limit=50_000) == F(14, 2**14 - 1)


def test_a_mean_falls_back_from_route_to_route():
    us, seen = iid(pk.Uniform(0, 1), 2), RV(pk.Die()) > 1
    wide = [RV(pk.Die(2)) * 3**n for n in range(25)]
    # One pass is for rational values only, and the table of the whole sum is far too long.
    total = sum(x * x for x in wide) + us[0] * us[1]
    assert E(total, given=seen, limit=600_000) == F(5, 2) * (9**25 - 1) / 8 + F(1, 4)
    assert not calls_in(lambda: E(us[0] * us[1] + us[0] ** 2, given=seen))["by_terms"]
    assert not calls_in(lambda: Var(sum(wide[:9]), given=seen))["directly"]


def test_copies_of_one_term_are_worked_out_once():
    model = pk.Die(3)
    total = sum(max_of(iid(model, 2)) for _ in range(30))
    assert calls_in(lambda: (E(total), Var(total)))["measure"] == 2


@pytest.mark.parametrize("count", [9, 30, 31, 40])
def test_the_hub_of_a_star_is_eliminated_last(count):
    hub = RV(pk.Die(50))
    leaves = [hub.then(lambda n: pk.Die(2 + n % 2)) > 1 for _ in range(count)]
    assert P(*leaves, limit=100_000) == (F(1, 2) ** count + F(2, 3) ** count) / 2


def test_sums_that_share_their_terms_share_one_convolution():
    first, second = dice(9), dice(9)
    both = joint(sum(first) + sum(second), 2 * sum(first) - sum(second))
    assert calls_in(both.distribution)["summed"] == 2


def test_only_sums_are_compared_through_their_difference():
    x, y = dice(2)
    assert P(x.map(str) == y.map(str)) == F(1, 6)
    assert "summed" in calls_in(lambda: P(x + 1 > y + 2))


@pytest.mark.parametrize("offset", [-3, 0, 3])
def test_a_sum_of_two_shared_variables_keeps_its_constant(offset):
    x, y = dice(2)
    assert P(x + y + offset == 7, given=x == y + 1) == F(offset == 0, 5)


@pytest.mark.parametrize("count", [2, 3, 30])
def test_the_moments_of_plain_draws_need_no_query(count):
    total = sum(dice(count)) + RV(pk.Gaussian(0, sd=1))
    calls = calls_in(lambda: (E(total), Var(total), Cov(total, 2 * total)))
    assert not {"measure", "first_moments", "pairs"} & calls.keys()


def test_a_single_pair_or_term_goes_straight_to_its_query():
    x, y = dice(2)
    assert "pairs" not in calls_in(lambda: Cov(3 * x * y, x))
    assert "first_moments" not in calls_in(lambda: E(3 * x, given=x > y))
    assert "first_moments" in calls_in(lambda: E(x + y, given=x > y))


def test_a_few_linked_terms_are_averaged_one_by_one():
    assert "first_moments" not in calls_in(lambda: (E(linked(600)), Var(linked(3))))


@pytest.mark.parametrize("same", [True, False])
def test_a_covariance_of_continuous_sums_under_a_condition_is_one_query(same):
    u, v = iid(pk.Uniform(0, 1), 2)
    left, right = u + v, (u + v if same else u + 2 * v)
    # In the triangle u < v, each has variance 1/18 and their covariance is 1/36.
    assert Cov(left, right, given=u < v) == (F(1, 6) if same else F(1, 4))
    assert "by_pairs" not in calls_in(lambda: Cov(left, right, given=u < v))


@pytest.mark.parametrize("values", [[1], ["a", 2], [1, True, F(1, 2), "a"]], ids=str)
def test_plain_values_are_not_searched_for_symbols(values):
    assert "holds_symbolic" not in calls_in(lambda: Column((0,), values))
    assert not Column((0,), values, symbolic=True).symbolic
    for odd in (sympy.pi, (1, sympy.pi)):
        assert Column((0,), [*values, odd]).symbolic


@pytest.mark.parametrize(("terms", "factored"), [(499, True), (500, False), (520, False)])
def test_only_a_formula_that_can_be_read_is_factored(terms, factored):
    ring = Ring(8, Budget())
    t, _ = ring.quotient(sympy.Symbol("t"))
    assert ring.ratio(t * sum(t ** (2 * n) * (n + 2) for n in range(terms)), 1).is_Mul is factored


def test_whole_scales_are_multiplied_as_a_tree():
    assert "integer_product" in calls_in(lambda: multiplied([2, 3]))


def test_a_product_of_independent_factors_needs_no_joint_table():
    x, y, z = dice(3)
    assert "measure" not in calls_in(lambda: (E(x * y), E(x * y * z)))
    assert calls_in(lambda: E(x * y * max_of(y, z)))["measure"] == 1


def test_a_single_feature_of_a_draw_is_not_packed_in_tuples():
    assert "applied" not in steps_in(draw("aab", 2, replace=False).count("a").distribution)


def test_only_a_cancelled_term_is_searched_for_gaps():
    x, y = dice(2)
    assert ["_fallible" in calls_in(lambda v=v: E(v)) for v in (x + y, x + y - y)] == [False, True]


U, V = iid(pk.Uniform(0, 1), 2)
Z, Y = iid(pk.Gaussian(0, sd=1), 2)
N, M = iid(pk.Poisson(1), 2)
T = sympy.Symbol("t")

# A costly function, a query that can do without it, and one that cannot.
SYMBOLIC = {
    "point masses": ("require_no_atoms", (U + V).distribution, (U + abs(V - 2)).distribution),
    "point masses, with a count": (
        "require_no_atoms",
        (U * V).distribution,
        (U + min_of(N, 1)).distribution,
    ),
    "a family's cdf": ("integrate", lambda: P((N > 1) & (N < 9)), lambda: E(N, given=N > 1)),
    "a table of symbols": ("integrate", lambda: P(RV(pk.Bernoulli(T)) == 1), lambda: P(U < T)),
    "Gaussians": (
        "_points",
        lambda: pk.independent(Z + Y, Z - Y),
        lambda: pk.independent(U, V * 2 + U),
    ),
    "a family": ("countable_family", (2 * N + M).distribution, (N + 1).distribution),
    "a sign": ("countable_family", (3 * N).distribution, (-N).distribution),
    "the whole mass": (
        "_has_all_mass",
        lambda: U.distribution(given=U + V == "1/2"),
        lambda: U.distribution(given=abs(U - V) == "1/2"),
    ),
}


@pytest.mark.parametrize("name", SYMBOLIC)
def test_a_costly_step_is_left_out_where_it_is_not_needed(name):
    marker, without, needing = SYMBOLIC[name]
    assert [marker in calls_in(query) for query in (without, needing)] == [False, True]


@pytest.mark.parametrize(
    ("query", "integrals"),
    [
        (lambda: E(U, given=U + V == "1/2"), 2),  # the mass and the mean
        (lambda: E(U, given=abs(U - V) == "1/2"), 3),  # and whether the value is a point mass
        (lambda: E(joint(U, V).map(lambda w: (w[0] - 1) * w[1] ** 2)), 1),
        (lambda: E(joint(U, V).map(lambda w: (w[0] - 1) / (1 + w[1]))), 2),  # and that it exists
        (lambda: E(joint(U, V).map(lambda w: w[0] / (1 + w[1]))), 1),
        (lambda: E(U.map(lambda u: (u - 1) * sympy.exp(u))), 1),
    ],
)
def test_no_integral_is_taken_that_the_answer_does_not_need(query, integrals):
    assert calls_in(query)["integrate"] == integrals
