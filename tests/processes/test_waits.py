"""Waits in independent trials, against every short sequence, simulation and published values."""

import math
import pickle
from collections import Counter
from fractions import Fraction as F
from itertools import accumulate, product
from random import Random

import pytest
import sympy
from sympy import oo

import probkit as pk
from probkit import Cov, Die, E, P, Var, equivalent, joint, max_of, min_of, trials
from probkit import RandomVariable as RV

n, k = sympy.symbols("n k", integer=True, positive=True)
p, q = sympy.symbols("p q")
MASSES = {0: F(1, 4), 1: F(1, 4), 2: F(1, 2)}
LENGTH = 6


def first(flags):
    return next((time for time, flag in enumerate(flags, 1) if flag), math.inf)


def ends_with(row, pattern):
    return (tuple(row[max(0, t - len(pattern)) : t]) == pattern for t in range(1, len(row) + 1))


# Each wait as probkit says it, and by its definition on a list of outcomes.
WAITS = [
    (lambda r: r.wait_for(1), lambda w: first(x == 1 for x in w)),
    (
        lambda r: r.wait_for({0, 2}, times=2),
        lambda w: first(c == 2 for c in accumulate(int(x != 1) for x in w)),
    ),
    (lambda r: r.wait_for(lambda x: x < 2), lambda w: first(x < 2 for x in w)),
    (lambda r: r.wait_for_total(3), lambda w: first(c >= 3 for c in accumulate(w))),
    (lambda r: r.wait_for_all(), lambda w: max(first(x == y for x in w) for y in MASSES)),
    (lambda r: r.wait_for_all([0, 2]), lambda w: max(first(x == y for x in w) for y in (0, 2))),
    (lambda r: r.wait_for_sequence([2, 2]), lambda w: first(ends_with(w, (2, 2)))),
    (lambda r: r.wait_for_sequence([2, 0, 2]), lambda w: first(ends_with(w, (2, 0, 2)))),
]
PAIRS = [(i, (i + step) % len(WAITS)) for i in range(len(WAITS)) for step in (1, 3)]
ROWS = [(w, math.prod(map(MASSES.get, w))) for w in product(MASSES, repeat=LENGTH)]


def law_of(pairs):
    masses = Counter()
    for value, mass in pairs:
        masses[value] += mass
    return pk.Categorical.from_counts(masses)


@pytest.mark.parametrize(("i", "j"), PAIRS)
def test_two_waits_and_their_trials_against_every_short_sequence(i, j):
    rolls = trials(pk.Categorical(MASSES))
    (a, a_of), (b, b_of) = [(say(rolls), define) for say, define in (WAITS[i], WAITS[j])]
    rows = [(w, a_of(w), b_of(w), mass) for w, mass in ROWS]
    early = [row for row in rows if max(row[1:3]) <= LENGTH]

    expected = law_of(((s, t, w[1]), mass) for w, s, t, mass in early)
    assert joint(a, b, rolls[1]).distribution(given=[a <= LENGTH, b <= LENGTH]) == expected
    expected = law_of(((s, w[s - 1], sum(w[:t])), mass) for w, s, t, mass in early)
    found = joint(a, rolls[a - 1], rolls[:b].total())
    assert found.distribution(given=max_of(a, b) <= LENGTH) == expected
    expected = law_of((s * t + w[:s].count(2), mass) for w, s, t, mass in early if (s + t) % 2)
    given = [max_of(a, b) <= LENGTH, (a + b) % 2 == 1]
    assert Var(a * b + rolls[:a].count(2), given=given) == expected.variance()
    assert P(a > 4, b.isin([2, 3, 5]), rolls[5] > 0) == sum(
        mass for w, s, t, mass in rows if s > 4 and t in (2, 3, 5) and w[5] > 0
    )
    assert a.distribution().cdf(5) == sum(mass for _, s, _, mass in rows if s <= 5)


@pytest.mark.parametrize(("i", "j"), PAIRS[::3])
def test_unbounded_queries_against_simulation(i, j):
    random, rolls, extra = Random(i), trials(pk.Categorical(MASSES)), RV(Die(3))
    (a, a_of), (b, b_of) = [(say(rolls), define) for say, define in (WAITS[i], WAITS[j])]
    runs = [random.choices([0, 1, 2, 2], k=400) for _ in range(1500)]
    runs = [(w, a_of(w), b_of(w), random.randint(1, 3)) for w in runs]
    for variable, define in [
        ((a < b).indicator, lambda w, s, t, x: s < t),
        ((a + extra >= b).indicator, lambda w, s, t, x: s + x >= t),
        (abs(a - b), lambda w, s, t, x: abs(s - t)),
        (min_of(a, b) * extra, lambda w, s, t, x: min(s, t) * x),
        (a // 3 + rolls[b], lambda w, s, t, x: s // 3 + w[t]),
        (rolls[:a].total() * rolls[0], lambda w, s, t, x: sum(w[:s]) * w[0]),
    ]:
        average = sum(define(*run) for run in runs) / len(runs)
        assert abs(E(variable) - average) <= 4.5 * math.sqrt(Var(variable) / len(runs)) + 1e-9


def test_classical_values():
    rolls, tosses = trials(Die()), trials(pk.Categorical.uniform("HT"))
    six, five = rolls.wait_for(6), rolls.wait_for(5)
    assert E(rolls.wait_for_total(3)) == F(49, 36)
    assert P(tosses.wait_for_sequence("HHT") < tosses.wait_for_sequence("HTT")) == F(2, 3)
    assert P(tosses.wait_for_sequence("THH") < tosses.wait_for_sequence("HHH")) == F(7, 8)
    letters = trials(pk.Categorical.uniform("ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
    assert E(letters.wait_for_sequence("ABRACADABRA")) == 26**11 + 26**4 + 26
    assert E(six, given=six < rolls.wait_for({1, 3, 5})) == F(3, 2)
    assert (E(six, given=five == 1), E(E(six, given=rolls[0]))) == (7, 6)
    assert E(rolls[:six].total()) == E(six) * Die().mean()
    assert E(rolls[six - 1] * rolls[:six].total()) == 6 * 21
    assert Cov(six, rolls.wait_for(6, times=3)) == Var(six) == 30


def test_fifty_coupons():
    wait = trials(Die(50)).wait_for_all()
    assert E(wait) == sum(F(50, j) for j in range(1, 51))
    assert Var(wait) == sum(F(50 * (50 - j), j * j) for j in range(1, 51))
    terms = ((-1) ** j * math.comb(50, j) * F(50 - j, 50) ** 200 for j in range(51))
    assert P(wait <= 200) == sum(terms)


def test_a_wait_has_its_family_if_it_has_one():
    rolls = trials(Die())
    one, three = rolls.wait_for(6), rolls.wait_for(6, times=3)
    assert one.distribution() == (one - 2).distribution(given=one > 2) == pk.Geometric("1/6")
    assert (three - one).distribution() == pk.NegativeBinomial(2, "1/6", "trials")
    assert min_of(one, rolls.wait_for(1)).distribution() == pk.Geometric("1/3")
    assert rolls.wait_for_total(2).distribution() == pk.Categorical({1: "5/6", 2: "1/6"})
    assert trials(pk.Bernoulli(p)).wait_for(1).distribution() == pk.Geometric(p)
    assert pk.independent(one, three - one) and not pk.independent(one, three)


def test_the_distribution_of_a_wait_of_no_family():
    law = trials(pk.Bernoulli("1/2")).wait_for_sequence([1, 1]).distribution()
    assert [law.pmf(t) * 2**t for t in range(1, 9)] == [0, 1, 1, 2, 3, 5, 8, 13]
    assert (law.mean(), law.variance(), law.moment(2), law.median()) == (6, 22, 58, 4)
    assert (law.pgf("1/2"), law.pgf(2)) == (F(1, 11), oo)
    assert abs(sum(law.sample(300, seed=1)) / 300 - 6) < 1.2
    assert pickle.loads(pickle.dumps(law)) == law


@pytest.mark.parametrize("i", [0, 1, 3, 4, 6])
def test_formulas_in_n_against_the_numbers(i):
    wait = WAITS[i][0](trials(pk.Categorical(MASSES)))
    mass, tail = P(wait == n), P(wait > n)
    for time in range(1, 7):
        assert equivalent(mass.subs(n, time), P(wait == time))
        assert equivalent(tail.subs(n, time), P(wait > time))


def test_waits_go_with_variables_that_have_endless_values():
    rolls = trials(Die())
    one, two = rolls.wait_for(6), rolls.wait_for(6, times=2)
    assert P(two > 2 * one) == F(5, 11)  # two geometric gaps tie with probability 1/11
    assert P(one == k, given=two == n).subs({k: 2, n: 5}) == F(1, 4)
    assert equivalent(P(one < RV(pk.Exponential(1))), 1 / (6 * sympy.E - 5))
    assert E(one.then(lambda m: pk.Binomial(m, "1/2"))) == 3
    run = trials(pk.Bernoulli("1/2")).wait_for_sequence([1, 1, 1])
    assert P(run < RV(pk.Geometric("1/5"))) == run.distribution().pgf("4/5")
    assert E(rolls.wait_for(6, times=k)) == 6 * k
    assert P(one > 5000) == F(5, 6) ** 5000


def test_trials_with_endless_outcomes():
    draws = trials(pk.Uniform(0, 1))
    high = draws.wait_for(lambda x: x > F(9, 10))
    assert (E(high), E(high, given=draws[0] > "1/2")) == (10, 9)
    assert P(draws[0] + draws[1] < 1) == F(1, 2)
    assert draws[high - 1].distribution() == pk.Uniform("9/10", 1)
    assert (E(draws[0], given=high > 1), E(draws[high])) == (F(9, 20), F(1, 2))
    assert equivalent(E(trials(pk.Poisson(1)).wait_for_total(1)), 1 / (1 - sympy.exp(-1)))


@pytest.mark.parametrize("values", [(0, 0), (0, 1), (1, 0), (0, "1/2"), ("1/3", "1/2")])
def test_symbolic_answers_hold_at_every_allowed_value(values):
    def answers(a, b):
        rolls = trials(pk.Categorical({"a": a, "b": b, "c": 1 - a - b}))
        one, pair = rolls.wait_for("a"), rolls.wait_for_sequence("ba")
        capped = E(min_of(pair, 4))
        return (
            P(one < rolls.wait_for("b")),
            P(pair < oo),
            P(one == pair),
            P(one % 2 == 0, one < oo),
            capped,
        )

    a, b = map(sympy.Rational, values)
    assert [formula.subs({p: a, q: b}) for formula in answers(p, q)] == list(answers(a, b))


def test_a_sum_over_a_waits_masses_is_right_or_states_its_condition():
    tosses = trials(pk.Bernoulli(p))
    one, two = tosses.wait_for(1), tosses.wait_for(1, times=2)
    assert P(one > n) == (1 - p) ** n
    assert P(two > 2 * one).subs(p, 0) is sympy.nan  # neither ends
    change = P(tosses.wait_for_sequence([1, 0]) == n)
    assert [change.subs({p: x, n: 4}) for x in (F(1, 2), F(1, 3))] == [F(3, 16), F(14, 81)]


def test_a_total_that_can_fall_is_followed_up_to_a_time():
    ahead = trials(pk.Categorical.uniform([-1, 1])).wait_for_total(1)
    assert P(ahead == 9) == F(14, 2**9)  # a Catalan number
    with pytest.raises(pk.UnsupportedError, match="no end of states"):
        E(ahead)


@pytest.mark.parametrize(
    ("mistake", "error", "cause"),
    [
        (lambda r: r.wait_for(7), pk.InputError, "not an outcome"),
        (lambda r: r.wait_for([5, 6]), pk.InputError, "set"),
        (lambda r: r.wait_for(6, times=0), pk.InputError, "times"),
        (lambda r: r.wait_for_sequence([]), pk.InputError, "empty"),
        (lambda r: r[-1], pk.InputError, "time"),
        (lambda r: list(r), pk.InputError, "no end"),
        (lambda r: r[RV(Die())], pk.UnsupportedError, "same experiment"),
        (lambda r: E(trials({"a": 1}).wait_for_total(2)), pk.InputError, "needs numbers"),
        (lambda r: E(r.wait_for(lambda x: 1 / (x - 1) > 1)), Exception, "zero"),
        (lambda r: E(1 / (r.wait_for_total(2) - 1)), pk.UndefinedError, "zero"),
        (lambda r: E(trials(pk.Uniform(0, 1)).wait_for_total(1)), pk.UnsupportedError, "endless"),
        (lambda r: P(r.wait_for_sequence([1, 1, 1]) == n), pk.UnsupportedError, "degree 3"),
    ],
)
def test_refusals_name_their_cause(mistake, error, cause):
    with pytest.raises(error, match=cause):
        mistake(trials(Die()))


def test_names_and_pickles():
    rolls = trials(Die(), name="rolls")
    wait = rolls.wait_for(6, times=2)
    assert (repr(rolls), wait.name) == (
        "<Trials rolls ~ Die(sides=6)>",
        "rolls.wait_for(6, times=2)",
    )
    rolls, wait = pickle.loads(pickle.dumps((rolls, wait)))
    assert E(wait, given=rolls[0] == 6) == 7


def test_a_total_that_can_fall_needs_the_size_of_each_gain():
    wait = trials(pk.Poisson(2)).wait_for_total(2, key=lambda x: x - 1)
    with pytest.raises(pk.UnsupportedError, match="can fall"):
        P(wait <= 2)


def test_the_trial_after_a_symbolic_number_of_successes_is_refused():
    rolls = trials(Die())
    with pytest.raises(pk.UnsupportedError, match="numbers"):
        P(rolls[rolls.wait_for(6, times=n)] == 1)


def test_a_very_high_moment_is_past_the_limit():
    with pytest.raises(pk.LimitError):
        E(trials(Die()).wait_for_sequence([1, 2]) ** 60, limit=100_000)


def test_a_wait_given_a_variable_with_endless_values():
    wait, lifetime = trials(Die(2)).wait_for_total(2), RV(pk.Exponential(1))
    assert E(E(wait**2, given=lifetime)) == F(1 + 4, 2)
    best = max_of(pk.iid(Die(2), wait))
    assert E(E(best, given=trials(Die(2)).wait_for(1))) == 2 - (F(1, 2) + F(1, 4)) / 2
