"""`limit=` counts steps, each about one Python call: the count is held to that, and kept low."""

from itertools import combinations, pairwise

import pytest
import sympy

import probkit as pk
from probkit import Cov, E, P, Var, draw, joint, max_of, sum_of
from probkit import RandomVariable as RV
from probkit.work import Budget
from tests.oracles.effort import calls_in
from tests.oracles.worlds import dice

p = sympy.Symbol("p")


def grid_walk(size):
    def step(at):
        moves = [(at[0] + dx, at[1] + dy) for dx, dy in ((0, 1), (1, 0), (0, -1), (-1, 0))]
        return pk.Categorical.uniform([(x % size, y % size) for x, y in moves])

    return pk.MarkovChain(step, start=(0, 0))


def line_walk(chance="2/5"):
    return pk.MarkovChain(
        lambda n: pk.Categorical({n + 1: chance, n - 1: 1 - pk.exact(chance)}), start=1
    )


def hidden_states(count):
    states = [RV(pk.Die(8))]
    for _ in range(count):
        states.append(states[-1].then(lambda s: pk.Binomial(7, f"{s + 1}/10")))
    return P(states[0] == 1, given=[s.then(lambda v: pk.Die(v + 2)) == 1 for s in states])


def hand(size, replace=False, cards=52):
    return draw(range(cards), size, replace=replace)


def rank(card):
    return card % 13


def shared_sums():
    first, second = dice(25), dice(25)
    return P(sum(first) + sum(second) == 170, given=2 * sum(first) - sum(second) == 90)


# Each with its allowance in thousands of steps. Losing a shortcut takes a query past it.
QUERIES = {
    ("a large model", 50): lambda: P(sum(dice(300, 1)) == 3),
    ("a function of a tuple", 15): lambda: P(joint(dice(5)).satisfies(lambda w: w[0] < w[4])),
    ("a table of tuples", 40): lambda: joint(dice(5)).distribution(),
    ("a weighted space", 20): lambda: P(
        pk.SampleSpace(pk.Binomial(2, "1/3"), repeat=8).event(lambda w: w[0])
    ),
    ("elimination", 25): lambda: P(*[a != b for a, b in combinations(dice(5), 2)]),
    ("a hidden chain", 20): lambda: hidden_states(15),
    ("a wide child", 60): lambda: P(RV(pk.Die(120)).then(lambda n: pk.Die(n)) == 3),
    ("a child of many values", 25): lambda: P(RV(pk.Die(900)).then(lambda n: COIN) == 1),
    ("a sparse sum", 30): lambda: sum(7**i * d for i, d in enumerate(dice(5))).distribution(),
    ("a dense sum", 20): lambda: sum_of(dice(30, 200)).distribution(),
    ("an extreme", 30): lambda: max_of([RV(pk.Die(200 + i)) for i in range(40)]).distribution(),
    ("a comparison of wide dice", 10): lambda: P(RV(pk.Die(900)) > RV(pk.Die(800))),
    ("sums with common parts", 150): shared_sums,
    ("pairs of terms", 6): lambda: Var(sum((a == b).indicator for a, b in pairwise(dice(9, 3)))),
    ("a running sum", 50): lambda: Var(sum(a * b for a, b in pairwise(dice(60, 3)))),
    ("a covariance", 150): lambda: Cov(sum(ds := dice(60, 3)), sum(a * b for a, b in pairwise(ds))),
    ("a mean under a condition", 15): lambda: E(sum(ds := dice(40)), given=max_of(ds[:3]) == 2),
    ("a large population", 40): lambda: P(hand(2, cards=8000).count(lambda c: c < 9) == 1),
    ("every order", 50): lambda: P(hand(4, cards=12).satisfies(lambda h: h[0] < h[3])),
    ("places", 160): lambda: joint(list(hand(3, cards=20))).distribution(),
    ("patterns", 160): lambda: hand(24, True, 365).pattern().distribution(),
    ("distinct items", 40): lambda: hand(300, True, 365).count_distinct().distribution(),
    ("the commonest item", 15): lambda: hand(90, True, 365).pattern()[0].distribution(),
    ("a total", 6): lambda: hand(9).total(rank).distribution(),
    ("the highest few", 20): lambda: hand(30, True, 12).highest(4).distribution(),
    ("a total and a place", 800): lambda: joint(
        (h := hand(5, cards=12)).total(), h[0], h[1]
    ).distribution(),
    ("two keys", 8): lambda: joint(
        (h := hand(4, cards=26)).pattern(rank), h.count_distinct(lambda c: c // 13)
    ).distribution(),
    ("a long chain", 60): lambda: line_walk().hit_probability(150, before=0),
    ("a tangled chain", 60): lambda: grid_walk(9).expected_steps((4, 4)),
    ("a symbolic chain", 20): lambda: line_walk(p).hit_probability(12, before=0),
    ("a sum of uniforms", 25): lambda: P(sum(RV(pk.Uniform(0, 2**i)) for i in range(4)) < 1),
}
COIN = pk.Bernoulli("1/2")


def steps_and_calls(query):
    budgets, start = [], Budget.__init__
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Budget, "__init__", lambda b, *limit: budgets.append(b) or start(b, *limit))
        calls = calls_in(lambda: budgets.clear() or query()).total()
    return max(budget.spent for budget in budgets), calls


@pytest.mark.parametrize(("name", "allowed"), QUERIES)
def test_a_step_is_about_a_call_and_structure_keeps_the_steps_few(name, allowed):
    steps, calls = steps_and_calls(QUERIES[name, allowed])
    assert calls / 12 < steps < 5 * calls
    assert steps < 1000 * allowed
