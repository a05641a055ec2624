"""An outcome with no value is an error just where it can happen."""

from contextlib import suppress
from fractions import Fraction as F

import pytest
import sympy
from sympy import Rational as R
from sympy import log, sqrt

import probkit as pk
from probkit import E, P, Var, equivalent, iid, max_of
from probkit import RandomVariable as RV

x = sympy.Symbol("x", real=True)
t = sympy.Symbol("t", real=True)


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


def test_a_cancelled_term_that_always_has_a_value_is_not_listed():
    x, y = iid(pk.Die(), 2)
    wide = max_of(iid(pk.Die(10**9), 2))
    assert Var(x * y - x * y + x) == F(35, 12) == Var(wide - wide + x)


@pytest.mark.parametrize("bound", ["1/4", "3/4"])
def test_a_density_that_is_negative_at_its_parents_value_gives_no_probability(bound):
    # It integrates to 1 for any t, so only a query can find the fault.
    child = RV(pk.Uniform(20, 21)).then(
        lambda t: pk.Continuous(1 + t * (x - R(1, 2)) ** 3 * 9, x, support=(0, 1))
    )
    for event in (child < bound, child > bound):
        with pytest.raises(pk.InputError, match="negative"):
            P(event)


def test_an_error_that_is_ruled_out_leaves_the_other_weights_alone():
    die = RV(pk.Die(4))
    child = die.then({1: pk.Die(2), 2: pk.Die(3), 3: pk.Die(5)})
    assert P((die < 4) & (child == 1)) == (F(1, 2) + F(1, 3) + F(1, 5)) / 4
    assert P((die == 4).union(child == 1)) == (1 + F(1, 2) + F(1, 3) + F(1, 5)) / 4
    ratio = 1 / (die - 4)
    assert P((die == 4).union(ratio.then(lambda _: pk.Die(3)) == 1)) == F(1, 2)


def test_an_error_that_a_continuous_condition_rules_out_is_not_raised():
    die, u = RV(pk.Die(3)), RV(pk.Uniform(0, 1))
    assert E(1 / (die - 1), given=die + u > 2) == R(3, 4)
    with pytest.raises(pk.UndefinedError):
        E(1 / (die - 1), given=die + u > "3/2")


@pytest.mark.parametrize(
    ("function", "gaps"),
    [
        (lambda k: 1 / k, [0]),
        (lambda k: 1 / (k - 1) + log(k + 2), [-3, -2, 1]),
        (sqrt, [-3, -2, -1]),
        (lambda k: k ** R(-1, 2), [-3, -2, -1, 0]),
        (lambda k: R(2) ** k + k**3, []),
    ],
)
def test_a_function_of_a_count_fails_just_where_it_has_no_value(function, gaps):
    count = RV(pk.Poisson(2)) - 3
    for at in range(-3, 4):
        if at in gaps:
            with pytest.raises(pk.UndefinedError):
                E(count.map(function), given=count == at)
        else:
            assert equivalent(E(count.map(function), given=count == at), function(R(at)))


def test_a_conditional_mean_has_no_value_where_its_condition_is_impossible():
    share = RV(pk.Uniform(0, 1))
    mean = E(share, given=[share, share > "1/2"])
    assert E(mean, given=share > "1/2") == F(3, 4)
    with pytest.raises(pk.UndefinedError):
        E(mean)


def test_a_conditional_mean_that_is_missing_in_a_case_that_is_ruled_out():
    coin = RV(pk.Bernoulli("1/2"))
    mean = E(coin.then({0: pk.Cauchy(0, 1), 1: pk.Gaussian(3, sd=1)}), given=coin)
    assert E(mean, given=coin == 1) == 3
    with pytest.raises(pk.UndefinedError, match="diverges"):
        E(mean)


def test_a_floor_that_is_not_used_where_it_has_no_value():
    share, signed, count = RV(pk.Uniform(0, 1)), RV(pk.Uniform(-1, 1)), RV(pk.Poisson(1))
    assert P((count == 0).union(share // count == 0)) == 1
    upper = (signed > 0) & (2 * signed ** "1/2" // 1 == 1)
    assert (P(upper), P(~upper)) == (R(3, 8), R(5, 8))


def test_a_gap_at_one_value_of_the_variable_that_is_given():
    bell, share = RV(pk.Gaussian(0, sd=1)), RV(pk.Uniform(0, 1))
    assert equivalent(E(E(abs(bell).map(log), given=bell)), -(log(2) + sympy.EulerGamma) / 2)
    assert E(E(share.map(log), given=2 * share)) == -1


def test_a_floor_of_a_quotient_by_a_logarithm():
    share, tries = RV(pk.Uniform(0, 1)), RV(pk.Geometric("1/2"))
    assert equivalent(P((tries == 1).union(share // tries.map(log) == 0)), (3 + log(2)) / 4)


@pytest.mark.parametrize("function", [sympy.cot, sympy.acosh, lambda k: 5 % k])
def test_an_event_with_an_unused_floor_and_its_complement_fill_the_space(function):
    share, count = RV(pk.Uniform(0, 1)), RV(pk.Poisson(2))
    event = (count == 0).union((count.map(function) + share) // 1 > 0)
    with suppress(pk.UnsupportedError):
        assert equivalent(P(event, given=count < 3) + P(~event, given=count < 3), 1)


def test_a_guard_that_has_more_functions_than_what_it_guards():
    def value(pair):
        k, u = pair
        return sympy.Piecewise((0, (1 / (k + 1) < 1) & (u / k < R(1, 4))), (1, True))

    # It is 1 at k = 0, and with the chance 1 - k/4 at k = 1, 2 and 3.
    mean = (1 + 2 * R(3, 4) + 2 * R(1, 2) + R(4, 3) * R(1, 4)) * sympy.exp(-2)
    assert E(pk.joint(RV(pk.Poisson(2)), RV(pk.Uniform(0, 1))).map(value)) == mean


def test_a_conditional_mean_at_a_count_that_its_condition_rules_out():
    count = RV(pk.Poisson(2))
    for event in (count % 2 == 0, RV(pk.Exponential(1)) < count):
        with pytest.raises(pk.UndefinedError):
            E(E(count, given=[count, event]))
        assert equivalent(E(E(count, given=[count, event]), given=event), E(count, given=event))
