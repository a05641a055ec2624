"""A user's own function of a variable."""

import numbers
import operator
from contextlib import suppress
from fractions import Fraction as F
from functools import cache

import numpy as np
import pytest
from sympy import Eq, Matrix, Q, S, Symbol, ask, exp, floor, log
from sympy import Rational as R

import probkit as pk
from probkit import E, P
from probkit import RandomVariable as RV


def test_a_test_may_answer_with_anything_that_is_true_or_false():
    die = RV(pk.Die(4))
    for answers in (["", "a", "b", ""], [0, 2, F(1, 2), 0], [None, (1,), (2,), ()]):
        assert P(die.satisfies(lambda n, answers=answers: answers[n - 1])) == F(1, 2)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (lambda n, is_number: E(n.map(lambda v: v + is_number(v))), 3),
        (lambda n, is_number: E(n.map(lambda v: ("ab"[is_number(v)], v))[1]), 2),
        (lambda n, is_number: P(n.map(lambda v: "ab"[is_number(v)]) == "b"), 1),
        (lambda n, is_number: E(n.map(lambda v: (v,) * (1 + is_number(v))).map(len)), 2),
        (lambda n, is_number: E(n.then(lambda v: pk.Poisson(v + 1 + is_number(v)))), 4),
        (
            lambda n, is_number: E(n.then(lambda v: [pk.Exponential, pk.Poisson][is_number(v)](2))),
            2,
        ),
        (lambda n, is_number: P(n.satisfies(lambda v: v > (-9 if is_number(v) else 9))), 1),
    ],
)
def test_a_function_that_treats_symbols_unlike_numbers_is_right_or_refused(query, expected):
    with suppress(pk.UnsupportedError):
        found = query(RV(pk.Poisson(2)), lambda v: int(isinstance(v, numbers.Number)))
        assert float(found) == pytest.approx(expected)


def test_equal_labels_need_not_be_one_object():
    pair = RV(pk.Poisson(2)).map(lambda v: ("-".join("ab"), v))
    assert P(pair == ("a-b", 0)) == exp(-2)


def test_a_table_may_lose_an_outcome_at_some_value_of_its_parent():
    def coin(v):
        masses = {"a": R(1, 2) ** v, "b": 1 - R(1, 2) ** v}
        return pk.Categorical({side: mass for side, mass in masses.items() if mass is not R(0)})

    assert P(RV(pk.Poisson(2)).then(coin) == "a") == exp(-1)


@pytest.mark.parametrize("variable", [pk.Die(), pk.Poisson(3), pk.Uniform(0, 1)], ids=repr)
def test_a_function_cannot_ask_whether_a_symbol_equals_a_number(variable):
    a, x = Symbol("a"), pk.RandomVariable(variable)
    with pytest.raises(pk.UnsupportedError, match="== or in"):
        pk.E(x.map(lambda v: v if a == 1 else 0))


def test_an_outcome_cannot_be_compared_with_a_symbol_in_any_function():
    a, die = Symbol("a"), pk.Die()
    calls = [
        lambda: pk.P(pk.RandomVariable(die).satisfies(lambda v: v in (a, 0))),
        lambda: pk.E(pk.RandomVariable(die).then(lambda v: pk.Die(2 if v == a else 3))),
        lambda: die.map(lambda v: v != a),
        lambda: pk.posterior(die, lambda h: 1 + (h == a)),
    ]
    for call in calls:
        with pytest.raises(pk.UnsupportedError, match="spelling"):
            call()
    assert pk.E(pk.RandomVariable(die).map(lambda v: a if v == 1 else 0)) == a / 6


@pytest.mark.parametrize(
    "function",
    [
        lambda u: int(not floor(100 * u) % 17),
        lambda u: floor(100 * u) % 17 or 17,
        lambda u: int(any([floor(1000 * u)])),
        lambda u: int(bool(floor(100 * u) % 17)),
        lambda u: rest if (rest := floor(100 * u) % 17) else 17,
        lambda u: 2 * (floor(1000 * u) % 997) % 1999,
    ],
)
def test_a_function_is_refused_where_a_formula_would_mislead_it(function):
    with pytest.raises(pk.UnsupportedError, match="passed a symbol"):
        E(RV(pk.Uniform(0, 1)).map(function))


def test_a_symbol_is_found_wherever_the_function_keeps_it():
    a = Symbol("a")
    array, long = np.array([a]), [*range(5000), a]

    class Game:
        prize = a

        def __call__(self, v):
            return int(v == self.prize)

    functions = [Game(), Game().__call__, cache(lambda v: int(v == a))]
    for function in [*functions, lambda v: int(v == array[0]), lambda v: int(v == long[-1])] * 2:
        with pytest.raises(pk.UnsupportedError, match="spelling"):
            E(RV(pk.Die()).map(function))


@pytest.mark.parametrize(
    "child",
    [
        lambda wait: wait.map(lambda k: 0 if k in {10, 11} else k),
        lambda wait: wait.map(lambda k: {10: 0}.get(k, k)),
        lambda wait: wait.then(lambda k: pk.Binomial(k, {10: 1}.get(k, "1/2"))),
        lambda wait: wait.then(lambda k: {0: 1} if k in {10, 11} else {k: 1}),
    ],
)
def test_a_count_cannot_be_looked_up(child):
    with pytest.raises(pk.UnsupportedError, match="looks the symbol up"):
        E(child(RV(pk.Geometric("1/10"))))


def test_a_function_cannot_compare_two_spellings_of_a_number():
    logs = RV(pk.Die()).map(log) + RV(pk.Die(3)).map(log)
    with pytest.raises(pk.UnsupportedError, match="spelling"):
        P(logs.satisfies(lambda v: v == log(6)))
    assert P(logs == log(6)) == F(3, 18)


def test_a_predicate_on_a_count_cannot_compare_it_with_a_symbol():
    a = Symbol("a")
    with pytest.raises(pk.UnsupportedError):
        float(P(RV(pk.Poisson(2)).satisfies(lambda k: k in (a, 1))))


def test_a_function_that_catches_a_division_by_zero_is_not_said_to_have_no_mean():
    def reciprocal(k):
        try:
            return 1 / k
        except ZeroDivisionError:
            return 0

    count = RV(pk.Poisson(2))
    with pytest.raises(pk.UnsupportedError, match="catches errors"):
        E(count.map(reciprocal))
    assert E(count.map(reciprocal), given=count == 4) == R(1, 4)


@pytest.mark.parametrize(
    "function", [lambda k: S(k).subs(50, 0), lambda k: Matrix([[k - 50, 0], [0, 1]]).inv()[1, 1]]
)
def test_a_function_is_tried_at_the_numbers_that_it_names(function):
    with pytest.raises(pk.UnsupportedError):
        E(RV(pk.Poisson(50)).map(function))


def test_a_function_that_grows_very_fast():
    count = RV(pk.Poisson(2))
    assert E(count.map(lambda k: 10**12 * 3**k)) == 10**12 * exp(4)
    assert E(count.map(lambda k: 2 ** (2**k)), given=count == 3) == 256


@pytest.mark.parametrize(
    "test",
    [
        lambda x: operator.not_(x - Symbol("a")),
        lambda x: Eq(x, Symbol("a")) == S.true,
        lambda x: ask(Q.positive(x - Symbol("a"))),
        lambda x: int(np.count_nonzero([x - Symbol("a")])),
    ],
)
def test_a_library_cannot_say_whether_a_formula_is_true(test):
    with pytest.raises(pk.UnsupportedError, match="spelling"):
        P(RV(pk.Die()).satisfies(test))
