"""Kolmogorov's axioms and what follows from them, on any finite sample space."""

from hypothesis import given
from hypothesis import strategies as st

from probkit import P, all_of, any_of, bayes_rule, chain_rule, independent, total_probability
from probkit.testing import assert_axioms, assert_bayes_rule, assert_chain_rule
from probkit.testing.strategies import events, random_variables, sample_spaces

spaces = st.shared(sample_spaces())
event, variable = spaces.flatmap(events), spaces.flatmap(random_variables)


def conditional(a, b):
    return P(a, given=b)


@given(spaces)
def test_the_axioms(space):
    assert_axioms(lambda outcomes: P(space.event(outcomes)), space)


@given(spaces, event)
def test_conditional_probability_obeys_the_axioms(space, b):
    possible = b if P(b) else ~b
    assert_axioms(lambda outcomes: P(space.event(outcomes), given=possible), space)


@given(event, event)
def test_complement_monotonicity_and_inclusion_exclusion(a, b):
    assert P(~a) == 1 - P(a)
    assert a & b <= a and P(a & b) <= P(a)
    assert P(a.union(b)) == P(a) + P(b) - P(a, b)


@given(st.lists(event, min_size=1, max_size=4))
def test_de_morgan(several):
    assert ~any_of(several) == all_of(~a for a in several)
    assert any_of(several).outcomes == frozenset().union(*[a.outcomes for a in several])


@given(st.lists(event, min_size=1, max_size=4))
def test_the_chain_rule(several):
    assert_chain_rule(P, conditional, several)
    assert chain_rule(*several).verify()


@given(event, event)
def test_bayes_rule(a, b):
    assert_bayes_rule(P, conditional, a, b)
    if P(b):
        working = bayes_rule(a, given=b)
        assert working.verify() and working.result == P(a & b) / P(b)


@given(event, variable)
def test_total_probability(a, x):
    assert sum(P(a, given=x == value) * p for value, p in x.distribution().items()) == P(a)
    assert total_probability(a, partition=x).verify()


@given(event, event)
def test_independence_is_the_product_rule(a, b):
    assert independent(a, b) == independent(~a, b) == (P(a & b) == P(a) * P(b))
