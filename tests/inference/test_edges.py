"""Small models, each at an edge of one step of the engine."""

from fractions import Fraction as F
from itertools import pairwise, product

import pytest
import sympy
from scipy import stats
from sympy import Rational as R
from sympy import exp

import probkit as pk
from probkit import Cov, E, P, Var, draw, equivalent, iid, joint, max_of
from probkit import RandomVariable as RV
from probkit.inference.graph import LEAVE, find_modules, walk
from probkit.inference.rings import Ring
from probkit.testing import assert_close
from probkit.work import Budget
from tests.oracles.effort import calls_in

p, q = sympy.symbols("p q")


@pytest.mark.parametrize("terms", [3, 600])
def test_a_quotient_of_polynomials_is_in_lowest_terms(terms):
    ring = Ring(8, Budget())
    t, _ = ring.quotient(p)
    top = sum(t**n * (n + 2) for n in range(terms))
    found = ring.ratio(top * (t + 3) * 2, (t + 3) * (t + 5) * 6)
    assert found.subs(p, 1) == R(sum(range(2, terms + 2)), 18) and found.subs(p, -3).is_Rational
    assert (ring.ratio(6, 4 * t), ring.ratio(4 * t, 6)) == (3 / (2 * p), 2 * p / 3)


def test_a_covariance_by_pairs_weighs_each_by_both_coefficients():
    x, y, z = iid(pk.Die(2), 3)
    worlds = list(product((1, 2), repeat=3))
    lefts = [3 * a * b - 5 * b * c for a, b, c in worlds]
    rights = [7 * a * c + 2 * b for a, b, c in worlds]
    expected = F(sum(map(int.__mul__, lefts, rights)), 8) - F(sum(lefts) * sum(rights), 64)
    assert Cov(3 * (x * y) - 5 * (y * z), 7 * (x * z) + 2 * y) == expected


def test_a_network_of_three_hundred_variables():
    bits = iid(pk.Bernoulli("1/2"), 300)
    assert P(*[a == b for a, b in pairwise(bits)]) == F(1, 2**299)


@pytest.mark.parametrize("bound", [-1, 1])
def test_a_cone_of_gaussians_must_have_its_tip_at_the_mean(bound):
    a, b = iid(pk.Gaussian(0, sd=1), 2)
    with pytest.raises(pk.UnsupportedError, match="no closed form"):
        P(a > 0, a + b > bound)


def test_a_familys_cdf_serves_only_plain_intervals_of_its_own_variable():
    n, t = RV(pk.Poisson(2)), sympy.Symbol("t", integer=True)
    assert equivalent(P((n > 0) & (n != 2)), 1 - 3 * exp(-2))
    assert_close(stats.poisson(2).pmf([2, 3]).sum(), P((n > 1) & (n < t)).subs(t, 4))
    assert P((n > 4) & (n < t)).subs(t, 2) == 0
    bias = RV(pk.Beta(2, 3))
    assert P(bias.then(lambda v: pk.Uniform(v, v + 1)) > 1) == R(2, 5)
    assert "cdf" not in calls_in(lambda: P((n > 0) & (n != 2)))


def test_a_child_of_a_parent_that_never_has_a_value_has_none():
    root = RV(pk.Uniform(-2, -1)) ** "1/2"
    with pytest.raises(pk.UndefinedError):
        E(root.then(lambda _: pk.Die(2)))
    child = (RV(pk.Uniform(1, 2)) ** "1/2").then(lambda _: pk.Die(2))
    assert child.distribution() == pk.Die(2)


def test_a_condition_must_have_a_value_too():
    z = RV(pk.Gaussian(0, sd=1))
    with pytest.raises(pk.UndefinedError, match="root"):
        E(z, given=z ** "1/2" < 1)
    with pytest.raises(pk.UndefinedError, match="root"):
        E(z ** "1/2", given=z < 1)


def test_an_observed_tuple_may_be_part_continuous_and_part_countable():
    u, n = RV(pk.Uniform(0, 1)), RV(pk.Poisson(2))
    assert E(u + n, given=joint(u, n) == ("1/4", 3)) == R(13, 4)


def test_text_beside_a_count_with_gaps_is_a_number():
    assert (2 * RV(pk.Geometric("1/2"))).distribution().cdf("9/2") == R(3, 4)


def test_text_is_a_number_only_beside_a_number():
    mixed = RV(pk.Categorical.uniform([("1/2", 1), (F(1, 2), 1), ("1/2", "1"), (2, None)]))
    assert P(mixed == ("1/2", 1)) == F(1, 2) and P(mixed == ("1/2", "1")) == F(3, 4)
    assert P(mixed == ("2", None)) == F(1, 4)


def test_steps_of_a_variable_with_symbols_have_symbolic_masses():
    steps = RV(pk.Exponential(p)).map(lambda t: sympy.Piecewise((0, t < 1), (1, True)))
    assert steps.distribution().pmf(1) == exp(-p)


@pytest.mark.parametrize("days", [3, 5])
@pytest.mark.parametrize("people", [5, 6])
def test_the_commonest_item_when_one_may_have_a_majority(days, people):
    rows = product(range(days), repeat=people)
    expected = pk.Categorical.uniform(max(map(row.count, row)) for row in rows)
    query = draw(range(days), people, replace=True).pattern()[0].distribution
    assert query() == expected


def test_common_parts_are_those_that_nothing_else_reads():
    a, b, c, d = iid(pk.Die(3), 4)
    both = joint(a + b + c + 2 * d, 2 * a + 2 * b + 2 * c - d, max_of(c, 2))
    rows = product((1, 2, 3), repeat=4)
    expected = ((w + x + y + 2 * z, 2 * (w + x + y) - z, max(y, 2)) for w, x, y, z in rows)
    assert both.distribution() == pk.Categorical.uniform(expected)
    assert calls_in(both.distribution)["summed"] == 1  # a + b


def test_a_module_is_the_only_way_out_for_its_ancestors():
    a, b, c = iid(pk.Die(), 3)
    inner, outer = a * b, b * c
    for shared in (False, True):
        top = joint(max_of(inner, inner), outer if shared else c)
        moves = list(walk([top._node]))
        assert (inner._node in find_modules(moves)) is not shared
        assert [node for move, node in moves if move == LEAVE][:2] == [a._node, b._node]
    assert [node for move, node in walk([c._node, a._node]) if move == LEAVE] == [c._node, a._node]


def test_a_test_may_answer_with_anything_that_is_true_or_false():
    die = RV(pk.Die(4))
    for answers in (["", "a", "b", ""], [0, 2, F(1, 2), 0], [None, (1,), (2,), ()]):
        assert P(die.satisfies(lambda n, answers=answers: answers[n - 1])) == F(1, 2)


def test_a_cancelled_term_that_always_has_a_value_costs_nothing():
    x, y = iid(pk.Die(), 2)
    wide = max_of(iid(pk.Die(10**9), 2))
    assert Var(x * y - x * y + x) == F(35, 12) == Var(wide - wide + x)
