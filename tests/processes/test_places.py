"""Slices, waits and fixed points of a draw, against every order."""

import math
import pickle
from fractions import Fraction as F
from itertools import combinations, permutations, product

import pytest
from sympy import oo

import probkit as pk
from probkit import E, P, Var, draw, joint

ITEMS = [2, 0, 1, 1, 3, 2]


def wait(row, values, times=1):
    places = [place for place, item in enumerate(row, 1) if item in values]
    return places[times - 1] if len(places) >= times else math.inf


FEATURES = [
    (lambda d: d[3], lambda w: w[3]),
    (lambda d: d[1:][0] > 1, lambda w: w[1] > 1),
    (lambda d: d[:2].count({1, 3}), lambda w: sum(x in (1, 3) for x in w[:2])),
    (lambda d: d[1::2].total(), lambda w: sum(w[1::2])),
    (lambda d: d[1:].count_distinct(), lambda w: len(set(w[1:]))),
    (lambda d: d[:3].highest(2), lambda w: tuple(sorted(w[:3], reverse=True)[:2])),
    (lambda d: d.pattern()[0], lambda w: max(map(w.count, w))),
    (lambda d: d[::-2], lambda w: w[::-2]),
    (lambda d: d.fixed_points(), lambda w: sum(map(int.__eq__, w, ITEMS))),
    (lambda d: d[2:].fixed_points(), lambda w: sum(map(int.__eq__, w[2:], ITEMS[2:]))),
    (lambda d: d.wait_for({1, 2}, times=2) > 2, lambda w: wait(w, {1, 2}, 2) > 2),
    (lambda d: d[::-1].wait_for(2) == 2, lambda w: wait(w[::-1], {2}) == 2),
    (lambda d: d.wait_for(0) < d[1:].wait_for(1), lambda w: wait(w, {0}) < wait(w[1:], {1})),
]


@pytest.mark.parametrize("replace", [True, False])
def test_every_pair_of_features_against_every_order(replace):
    deck = draw(ITEMS, 4, replace=replace)
    orders = list(product(ITEMS, repeat=4) if replace else permutations(ITEMS, 4))
    made = [(say(deck), list(map(define, orders))) for say, define in FEATURES]
    made = [(getattr(x, "indicator", x), values) for x, values in made]
    for (x, xs), (y, ys) in combinations(made, 2):
        assert joint(x, y).distribution() == pk.Categorical.uniform(zip(xs, ys, strict=True))


def test_classical_values():
    deck = draw(range(52), 52, replace=False)
    ace = deck.wait_for(lambda card: card < 4)
    assert (E(ace), E(deck.wait_for(lambda card: card < 13))) == (F(53, 5), F(53, 14))
    assert P(deck[ace] == 0) == P(deck[ace] == 30) == F(1, 52)  # the card after the first ace
    hands = [deck[start : start + 13] for start in range(0, 52, 13)]
    assert P(*[hand.count(range(4)) == 1 for hand in hands]) == F(13**4, math.comb(52, 4))
    assert P(deck[:5].pattern(lambda card: card % 13) == (3, 2)) == F(6, 4165)


def test_derangements():
    deck = draw(range(52), 52, replace=False)
    none = [sum(F((-1) ** j, math.factorial(j)) for j in range(size + 1)) for size in (51, 52)]
    fixed = deck.fixed_points()
    assert (P(fixed == 1), P(fixed == 0), E(fixed), Var(fixed)) == (*none, 1, 1)
    assert P(deck[0] == 7, given=fixed == 0) == F(1, 51)
    assert E(draw(dict.fromkeys(range(13), 4), 52, replace=False).fixed_points()) == 4


def test_a_draw_may_end_before_its_wait():
    hand = draw({"red": 2, "blue": 3}, 2, replace=False)
    red = hand.wait_for("red")
    assert (P(red < oo), P(red > 7), E(red, given=red < oo)) == (F(7, 10), F(3, 10), F(10, 7))
    with pytest.raises(pk.UndefinedError, match="infinite"):
        E(red)
    with pytest.raises(pk.InputError, match="listed in order"):
        draw({1, 2}, 2, replace=False).fixed_points()
    assert P(pickle.loads(pickle.dumps(hand[1:].count("red"))) == 1) == F(2, 5)


def test_a_wait_that_may_be_infinite_is_compared_with_a_variable():
    # The wait is 1, 2, 3 with chance 1/5 each, and oo with 2/5.
    wait, die = draw("aabbc", 3, replace=False).wait_for("c"), pk.RandomVariable(pk.Die())
    assert P(wait > die) == F(1, 5) * F(0 + 1 + 2, 6) + F(2, 5)
    six = pk.trials(pk.Die()).wait_for(6)
    assert P(six > wait, given=wait < oo) == sum(F(5, 6) ** k for k in (1, 2, 3)) / 3
    with pytest.raises(pk.UnsupportedError, match="infinite"):  # it has a mean
        E(pk.min_of(wait, die))


def test_a_key_is_called_once_for_each_item():
    seen = []
    top = draw(range(6), 2, replace=False).highest(key=lambda x: seen.append(x) or x // 2)
    assert P(top == 0) == F(1, 15)
    assert sorted(seen) == list(range(6))


def test_the_highest_few_of_many_draws():
    top = draw(range(2), 5000, replace=True).highest(2).total()
    assert P(top == 1) == F(5000, 2**5000)
