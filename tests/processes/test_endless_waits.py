"""At a value of its symbols where a wait never ends, a formula is right or has no value."""

import pytest
import sympy

from probkit import (
    Bernoulli,
    Cov,
    Die,
    E,
    Exponential,
    MarkovChain,
    P,
    RandomVariable,
    UndefinedError,
    UnsupportedError,
    Var,
    independent,
    most_probable,
    trials,
)

n, p = sympy.Symbol("n", integer=True, positive=True), sympy.Symbol("p")
half = sympy.Rational(1, 2)


def test_the_tail_of_a_wait_for_both_faces():
    tail = P(trials(Bernoulli(p)).wait_for_all([0, 1]) > n).subs(n, 3)
    assert tail.subs(p, half) == half**2
    assert {tail.subs(p, 0), tail.subs(p, 1)} <= {1, sympy.nan}


def test_whether_a_symbolic_number_of_successes_comes():
    ends = P(trials(Bernoulli(p)).wait_for(1, times=n) < sympy.oo)
    assert ends.subs(p, half) == 1
    assert ends.subs(p, 0) in (0, sympy.nan)


def test_a_wait_that_outlasts_a_clock_and_never_ends():
    wait = trials(Bernoulli(p)).wait_for(1)
    never = P(wait > RandomVariable(Exponential(1)), wait == sympy.oo)
    assert never.subs(p, half) == 0
    assert never.subs(p, 0) in (1, sympy.nan)


def test_a_wait_that_never_ends_is_neither_odd_nor_even():
    odd = P(trials(Bernoulli(p)).wait_for(1) % 2 == 1)
    assert odd.subs(p, 0) is sympy.nan
    assert odd.subs(p, half) == sympy.Rational(2, 3)


def test_waits_that_always_differ_are_equal_where_neither_ends():
    tosses = trials(Bernoulli(p))
    same = P(tosses.wait_for(1) == tosses.wait_for(1, times=2))
    assert [same.subs(p, value) for value in (0, half, 1)] == [1, 0, 0]


def test_the_masses_of_visits_jump_where_the_way_back_is_lost():
    """From 0 the chain ends or goes to 1, each with chance 1/2. From 1 it returns with chance p."""
    chain = MarkovChain([[0, half, half], [p, 1 - p, 0], [0, 0, 1]], start=0)
    visits = chain.visits(0)
    for masses in (P(visits == n), visits.distribution().pmf(n)):
        assert [masses.subs({p: 0, n: k}) for k in (1, 2)] == [1, 0]
        assert [masses.subs({p: half, n: k}) for k in (1, 2)] == [half, half**2]


def test_a_wait_given_that_it_ends_where_a_loop_is_closed():
    chain = MarkovChain([[half / 2, half, half / 2], [0, 1 - p, p], [0, 0, 1]], start=0)
    wait = chain.hitting_time(2)
    masses = wait.distribution(given=wait < sympy.oo).pmf(n)
    assert [masses.subs({p: chance, n: 1}) for chance in (0, half)] == [3 * half / 2, half / 2]


def test_visits_that_never_stop_are_more_than_any_symbol():
    visits = MarkovChain([[half, half], [half, half]], start=0).visits(0)
    assert (P(visits == n), P(visits > n), P(visits.isin([n, 2]))) == (0, 1, 0)


def test_an_outcome_that_occurs_only_where_a_loop_is_closed():
    chain = MarkovChain([[0, half, half], [p, 1 - p, 0], [0, 0, 1]], start=0)
    ends = chain.hitting_time(2) < sympy.oo
    never = ends.indicator.distribution().pmf(0)
    assert [never.subs(p, chance) for chance in (0, half)] == [half, 0]
    assert P(~ends).subs(p, 0) == half
    assert not independent(chain[1], ends)


def test_the_cdf_of_a_wait_that_ends_is_right_or_has_no_value():
    chain = MarkovChain([[half / 2, half, half / 2], [0, 1 - p, p], [0, 0, 1]], start=0)
    wait = chain.hitting_time(2)
    area = wait.distribution(given=wait < sympy.oo).cdf(n).subs(n, 1)
    assert area.subs(p, 0) in (3 * half / 2, sympy.nan)
    assert area.subs(p, half) == half / 2


def test_a_wait_that_may_never_end_is_independent_of_a_start_that_changes_nothing():
    rows = [[0, 0, half, half], [0, 0, half, half], [0, 0, 1, 0], [0, 0, 0, 1]]
    chain = MarkovChain(rows, start=[half, half, 0, 0])
    assert independent(chain.hitting_time(2), chain[0])
    assert not independent(chain.hitting_time(2), chain[1])


def test_a_move_whose_probability_is_0_in_another_spelling():
    zero = 2 - sympy.log(4) / sympy.log(2)
    chain = MarkovChain([[1 - zero, zero], [0, 1]], start=0)
    assert chain.hit_probability(1) == 0
    assert chain.is_recurrent(0)


def test_fewer_visits_than_are_possible_in_general():
    """Only at p = 0 can the chain fail to come to 1."""
    chain = MarkovChain([[1 - p, p, 0], [half, 0, half], [0, 0, 1]], start=0)
    masses = chain.visits(1).distribution().pmf(n - 1).subs(n, 1)
    assert [masses.subs(p, chance) for chance in (0, half)] == [1, 0]


def test_an_infinite_mean_does_not_cancel():
    first, second = (trials(Bernoulli(p)).wait_for(1) for _ in range(2))
    toss = RandomVariable(Bernoulli(p))
    for found, usual in [
        (E(first - second), 0),
        (E(toss * first), 1),
        (Cov(RandomVariable(Die()), first), 0),
    ]:
        assert (found.subs(p, 0), found.subs(p, half)) == (sympy.nan, usual)


def test_an_endless_wait_in_a_case_that_cannot_occur_adds_nothing():
    chain = MarkovChain([[0, 1, 0], [1 - p, 0, p], [0, p, 1 - p]], start=1)
    mean = E(E(chain.hitting_time(0), given=chain[1]))
    assert (mean.subs(p, 0), mean.subs(p, half)) == (1, 4)


def test_the_distribution_of_a_wait_states_where_it_ends():
    law = trials(Bernoulli(p)).wait_for_sequence([0, 1]).distribution()
    holds = [bool(sympy.And(*law.conditions()).subs(p, x)) for x in (0, half, 1)]
    assert holds == [False, True, False]


def test_the_pgf_of_visits_to_a_state_that_may_be_out_of_reach():
    chain = MarkovChain([[1 - p, p, 0], [0, half, half], [0, 0, 1]], start=0)
    found = chain.visits(1).distribution().pgf(half)
    assert (found.subs(p, 0), found.subs(p, half)) == (1, sympy.Rational(1, 3))


def test_a_wait_among_other_variables_keeps_its_endless_case():
    wait = trials(Bernoulli(p)).wait_for_sequence([0, 1])
    clock, toss = RandomVariable(Exponential(1)), RandomVariable(Bernoulli(half))
    for given in (clock, toss):
        found = E(P(wait > clock, given=given))
        assert found.subs(p, 0) in (1, sympy.nan)
    assert (wait > clock).indicator.distribution().pmf(1).subs(p, 0) in (1, sympy.nan)


def test_a_comparison_of_a_test_of_a_wait():
    late = (trials(Bernoulli(p)).wait_for_sequence([1, 0]) > n).indicator
    assert P(late == 1).subs({n: 3, p: 0}) in (1, sympy.nan)


def test_a_conditional_mean_that_is_infinite():
    tosses = trials(Bernoulli(p))
    wait = tosses.wait_for(1)
    long = P(E(wait, given=tosses[0]) > 2)
    assert long.subs(p, half) == half and long.subs(p, 0) in (1, sympy.nan)
    for other in (Die(), Exponential(1)):
        assert Var(E(wait, given=RandomVariable(other))).subs(p, 0) is sympy.nan


@pytest.mark.parametrize(
    "query",
    [
        lambda wait, x: most_probable((wait < sympy.oo).indicator),
        lambda wait, x: independent((wait == sympy.oo).indicator * x, x),
        lambda wait, x: P(wait > 3, given=wait == sympy.oo),
    ],
)
def test_an_answer_that_differs_only_there_is_refused(query):
    with pytest.raises(UnsupportedError):
        query(trials(Bernoulli(p)).wait_for(1), RandomVariable(Exponential(1)))


def test_an_endless_wait_does_not_cancel():
    never = MarkovChain([[1, 0], [0, 1]], start=0).hitting_time(1)
    with pytest.raises(UndefinedError):
        Cov(never - never, RandomVariable(Die()))
    copy = RandomVariable(never.distribution())
    with pytest.raises((UndefinedError, UnsupportedError)):
        E(copy - copy)


def test_the_median_of_a_wait_that_ends_at_once_or_never():
    fork = MarkovChain([[0, half, half], [0, 1, 0], [0, 0, 1]], start=0)
    assert fork.hitting_time(1).distribution().median() == 1
