"""Models with symbols for parameters and bounds."""

import math
from contextlib import suppress

import pytest
import sympy
from sympy import Piecewise, exp
from sympy import Rational as R

import probkit as pk
from probkit import E, P, equivalent
from probkit import RandomVariable as RV

p = sympy.Symbol("p")
t = sympy.Symbol("t", real=True)
n = sympy.Symbol("n", integer=True, positive=True)


def test_the_range_of_a_parameter_settles_a_condition():
    assert P(RV(pk.Uniform(0, p)) < 2 * p) == 1
    assert P(RV(pk.Exponential(p)) > -1 / p) == 1
    assert P(RV(pk.Bernoulli(p)) * RV(pk.Uniform(0, 1)) < p + 1) == 1


def test_a_symbolic_chain_of_many_states():
    walk = pk.MarkovChain(lambda n: pk.Categorical({n + 1: p, max(n - 1, 0): 1 - p}), start=1)
    ratio = (1 - R(2, 5)) / R(2, 5)
    assert walk.hit_probability(33, before=0).subs(p, R(2, 5)) == (1 - ratio) / (1 - ratio**33)


def test_masses_that_are_rational_functions_of_many_symbols():
    symbols = sympy.symbols("t:10")
    chances = [1 / (1 + symbols[0]) ** 2, (symbols[1] / 2 + R(1, 3)) ** 3, math.prod(symbols[2:])]
    point = {t: R(i + 1, 11) for i, t in enumerate(symbols)}
    found = P(pk.any_of(RV(pk.Bernoulli(chance)) == 1 for chance in chances))
    assert found.subs(point) == 1 - math.prod(1 - chance.subs(point) for chance in chances)


def test_steps_of_a_variable_with_symbols_have_symbolic_masses():
    steps = RV(pk.Exponential(p)).map(lambda t: sympy.Piecewise((0, t < 1), (1, True)))
    assert steps.distribution().pmf(1) == exp(-p)


def test_the_counts_of_a_multinomial_of_any_size():
    counts = RV(pk.Multinomial(n, ["1/2", 0, "1/3", "1/6", 0]))
    assert [E(counts[i]) for i in range(5)] == [n / 2, 0, n / 3, n / 6, 0]


@pytest.mark.parametrize("bound", [t, 1 - t])
def test_a_conditional_probability_in_pieces(bound):
    u = RV(pk.Uniform(0, 1))
    above, below = P(u < "1/2", given=u < bound), P(u < bound, given=u < "1/2")
    for at in (R(1, 4), R(3, 4)):
        end = bound.subs(t, at)
        assert (above.subs(t, at), below.subs(t, at)) == (min(1, 1 / (2 * end)), min(1, 2 * end))
    assert all(not piece.has(Piecewise) for f in (above, below) for piece, _ in f.args)


def test_a_quotient_of_polynomials_is_in_lowest_terms():
    first, second = RV(pk.Bernoulli(p)), RV(pk.Bernoulli(p**2))
    found = P(first == 1, given=first + second >= 1)
    assert sympy.degree(sympy.denom(found)) == 2 and equivalent(found, 1 / (1 + p - p**2))


def test_a_long_table_given_a_symbolic_bound():
    heads = RV(pk.Binomial(40, "1/3"))
    assert pk.Var(heads**2, given=heads <= t).subs(t, R(35, 2)) == pk.Var(
        heads**2, given=heads <= 17
    )


def test_the_larger_of_a_count_of_any_size_and_a_short_one():
    law = pk.max_of(RV(pk.Binomial(n, p)), RV(pk.Binomial(3, p))).distribution()
    assert law.pmf(1).subs({n: 2, p: R(1, 2)}) == R(3, 4) * R(1, 2) - R(1, 4) * R(1, 8)


def test_the_entropy_of_an_event_that_a_symbol_can_make_certain():
    found = pk.entropy((RV(pk.Uniform(0, 1)) > t).indicator)
    assert [found.subs(t, at) for at in (-1, 0, R(1, 2), 1, 2)] == [0, 0, 1, 0, 0]


def test_keys_of_a_table_that_may_coincide():
    def mean(a):
        parent = RV(pk.Categorical.uniform([a, 1, 2]))
        return E(parent.then({a: pk.Die(2), 1: pk.Die(2), 2: pk.Die(3)}))

    assert [mean(t).subs(t, at) for at in (0, 1, 2)] == [R(5, 3), R(5, 3), R(11, 6)]


def test_a_gap_only_at_values_that_the_family_forbids():
    assert E(RV(pk.Pareto(3, minimum=p)) ** "1/2") == 6 * sympy.sqrt(p) / 5


@pytest.mark.parametrize(
    "query",
    [lambda: E(t ** (RV(pk.Poisson(1)) - 1)), lambda: E((-1) ** (t - RV(pk.Binomial(t, "1/3"))))],
)
def test_a_mean_that_exists_at_some_values_is_not_called_undefined(query):
    with suppress(pk.UnsupportedError):
        assert query().subs(t, 1) in (1, R(-1, 3))


def test_a_condition_that_only_a_sample_of_one_can_meet():
    tries = pk.iid(pk.Geometric("1/3"), n)
    assert E(tries[0], given=pk.sum_of(tries) == 1).subs(n, 1) == 1


def test_no_correlation_where_a_variance_is_infinite():
    found = pk.Corr(RV(pk.StudentT(t)), RV(pk.Uniform(0, 1)))
    assert (found.subs(t, 2), found.subs(t, 3)) == (sympy.nan, 0)


@pytest.mark.parametrize("function", [sympy.sin, sympy.erf])
def test_a_bound_beyond_the_range_of_a_function(function):
    chance = P(RV(pk.Uniform(-2, 2)).map(function) > t)
    assert [chance.subs(t, at) for at in (-2, 0, 2)] == [1, R(1, 2), 0]
