"""Independence, networks and chains."""

from fractions import Fraction as F
from itertools import pairwise
from random import Random

import pytest
from sympy import Rational as R
from sympy import symbols

import probkit as pk
from probkit import P, iid, independent, joint, max_of, min_of
from probkit import RandomVariable as RV


@pytest.mark.parametrize(
    ("low", "high"), [(0, 1), (-30, -20), (100, 101), (R(1, 1000), R(2, 1000))], ids=str
)
def test_dependence_is_found_wherever_the_support_lies(low, high):
    u, v = iid(pk.Uniform(low, high), 2)
    middle = (R(low) + high) / 2
    assert not independent(max_of(u, v), u) and not independent(u + v, u < middle)
    assert independent(max_of(u, v), u < v) and independent(abs(u - middle), u < middle)


def test_masses_in_two_symbols_sum_to_one():
    p, q = symbols("p q")
    coin, table = RV(pk.Bernoulli("1/2")), pk.Categorical({0: p, 1: q})
    assert independent(coin, coin.then({0: table, 1: pk.Bernoulli(q)}))
    assert not independent(coin, coin.then({0: table, 1: pk.Bernoulli(p)}))
    split = RV(pk.Poisson(2)).then(lambda k: pk.Multinomial(k, [p, q]))
    assert independent(split[0], split[1])
    tosses = pk.trials(table)
    first = tosses.wait_for(1)
    assert independent(first, tosses.wait_for(1, times=2) - first)
    # The sum over k of p^(k - 1) q / 2^k.
    assert P(first < RV(pk.Geometric("1/2"))).subs({p: R(1, 3), q: R(2, 3)}) == R(2, 5)


def test_independence_of_counts_and_of_tuples():
    g, h = iid(pk.Geometric("1/3"), 2)
    assert independent(min_of(g, h), g == h) and not independent(g + h, g)
    u, v = iid(pk.Uniform(0, 1), 2)
    assert not independent(joint(u, v), u < v)
    shares = RV(pk.Dirichlet([1, 2, 3]))
    assert not independent(shares[0], shares[1])


@pytest.mark.parametrize("degree", [2, 12])
def test_a_large_chain_against_its_own_equations(degree):
    random, states = Random(degree), range(45)
    rows = {
        s: pk.Categorical.from_counts(
            {t: random.randint(1, 3) for t in [(s + 1) % 45, *random.sample(states, degree)]}
        )
        for s in states
    }
    chain = pk.MarkovChain(rows, start=0)
    steady = chain.stationary()
    assert RV(steady).then(rows).distribution() == steady
    assert chain.return_time(7) == 1 / steady.pmf(7)


def test_a_network_of_three_hundred_variables():
    bits = iid(pk.Bernoulli("1/2"), 300)
    assert P(*[a == b for a, b in pairwise(bits)]) == F(1, 2**299)


def test_conditions_with_weights_of_their_own_are_integrated_one_by_one():
    def event():
        u = RV(pk.Uniform(0, 1))
        return RV(pk.Categorical({0: "1/6", 1: "1/3", 2: "1/2"})) * u > "1/2"

    assert P(pk.any_of(event() for _ in range(4))) == 1 - (1 - R(1, 6) - R(3, 8)) ** 4


@pytest.mark.parametrize("count", [9, 40])
def test_many_children_of_one_parent(count):
    hub = RV(pk.Die(50))
    leaves = [hub.then(lambda n: pk.Die(2 + n % 2)) > 1 for _ in range(count)]
    assert P(*leaves) == (F(1, 2) ** count + F(2, 3) ** count) / 2


@pytest.mark.parametrize("query", [independent, pk.mutual_information])
def test_a_variable_with_no_value_is_not_independent_of_another(query):
    die, coin = RV(pk.Die()), RV(pk.Bernoulli("1/2"))
    with pytest.raises(pk.UndefinedError):
        query(1 / (die - 1), coin)
