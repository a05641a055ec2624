"""Each check passes a right implementation, and names the fault of a wrong one."""

import math
from fractions import Fraction

import pytest
import sympy

from probkit import InputError
from probkit.testing import (
    assert_axioms,
    assert_bayes_rule,
    assert_chain_rule,
    assert_language_model,
    assert_normalized,
)

NEARLY_HALF = Fraction(1, 2) + Fraction(1, 10**30)
LOW, EVEN, NONE = frozenset({1, 2, 3}), frozenset({2, 4}), frozenset()


def chance(event):
    return len(event) / 6


def conditional(event, given):
    return len(event & given) / len(given)


def reversed_conditional(event, given):
    return conditional(given, event)


def test_floats_are_allowed_their_rounding_and_exact_numbers_are_not():
    assert_normalized(dict.fromkeys(range(7), 1 / 7))
    assert_normalized({"sure": 1 + 1e-15})
    assert_normalized({"a": 1 / sympy.pi, "b": 1 - 1 / sympy.pi})
    assert_normalized({"a": 0.5, "b": 0.49}, rel=0.01)
    with pytest.raises(AssertionError, match=r"fails by 1.0e-30"):
        assert_normalized({"a": Fraction(1, 2), "b": NEARLY_HALF})


@pytest.mark.parametrize(
    ("masses", "message"),
    [
        ({"a": 0.5, "b": 0.49}, "fails by 0.010: the sum of 2 masses is 0.990*, not 1"),
        ({"a": -0.5, "b": 1.5}, r"P\('a'\) is -0.50*, not a probability"),
        ({"a": 2, "b": -1}, r"P\('a'\) is 2, not a probability"),
        ({"a": math.nan, "b": 1.0}, r"P\('a'\) is nan"),
    ],
)
def test_masses_that_are_no_distribution(masses, message):
    with pytest.raises(AssertionError, match=message):
        assert_normalized(masses)


@pytest.mark.parametrize("size", [1, 6, 10, 11])
def test_counting_obeys_the_axioms(size):
    asked = set()
    assert_axioms(lambda event: asked.add(event) or len(event) / size, range(size))
    assert len(asked) == 2**size if size <= 10 else len(asked) > 500


@pytest.mark.parametrize(
    ("probability", "size", "message"),
    [
        (lambda a: len(a) / 7, 6, "the probability of all outcomes is 0.857"),
        (lambda a: (len(a) / 2) ** 2, 2, r"P\(\{0, 1\}\) is 1.0*, but its outcomes sum to 0.50*$"),
        (lambda a: max(len(a), 1) / 6, 6, r"P\(\{\}\) is 0.1666"),
        (lambda a: 0.4 if a == {1, 3, 4} else len(a) / 6, 6, r"P\(\{1, 3, 4\}\) is 0.4"),
        (lambda a: 0.4 if len(a) == 20 else len(a) / 40, 40, "additivity fails by 0.10"),
    ],
)
def test_a_broken_axiom(probability, size, message):
    with pytest.raises(AssertionError, match=message):
        assert_axioms(probability, range(size))


def test_the_rules_pass_and_never_condition_on_the_impossible():
    for events in ([LOW], [LOW, EVEN, LOW], [NONE, LOW], [LOW, frozenset({6}), EVEN]):
        assert assert_chain_rule(chance, conditional, events) is None
        assert assert_bayes_rule(chance, conditional, events[0], events[-1]) is None


def test_a_reversed_condition_breaks_both_rules():
    with pytest.raises(AssertionError, match=r"P\(\{1, 2, 3\} & \{2, 4\}\) is 0.166.*is 0.250*$"):
        assert_chain_rule(chance, reversed_conditional, [LOW, EVEN])
    with pytest.raises(AssertionError, match=r"Bayes' rule fails by 0.14: P\(\{1, 2, 3\} \| "):
        assert_bayes_rule(chance, reversed_conditional, LOW, EVEN)


def test_the_chain_rule_conditions_on_all_the_earlier_events():
    asked = []
    events = [LOW, EVEN, frozenset({2, 3})]
    assert_chain_rule(chance, lambda a, b: asked.append(b) or conditional(a, b), events)
    assert asked == [LOW, LOW & EVEN]


def test_the_rules_take_a_books_table():
    prior = {"sick": "1%", "positive": "5.9%"}
    table = {("positive", "sick"): "95%", ("sick", "positive"): "19/118"}
    assert_bayes_rule(prior, table, "sick", "positive")
    with pytest.raises(AssertionError, match="Bayes' rule fails"):
        assert_bayes_rule(prior, table | {("sick", "positive"): "95%"}, "sick", "positive")


def test_a_language_model_is_checked_in_every_context():
    def leaky(word, context):
        return 0.4 if context == ("b", "a") else 0.5

    assert_language_model(leaky, "ab", [[], ["a", "b"]])
    with pytest.raises(AssertionError, match=r"2 words after \('b', 'a'\) is 0.80*, not 1"):
        assert_language_model(leaky, "ab", [["a", "b"], ["b", "a"]])
    table = {("a", "a"): "1/3", ("a", "b"): "2/3", ("b", "a"): 1}
    assert_language_model(table)
    with pytest.raises(AssertionError, match=r"after \('c',\) is 0, not 1"):
        assert_language_model(table, contexts=[["c"]])


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: assert_normalized(chance), "at least one of the outcomes"),
        (lambda: assert_normalized({}), "at least one of the outcomes"),
        (lambda: assert_normalized([0.5, 0.5], [0, 1]), "a function or a mapping"),
        (lambda: assert_normalized({"a": 1}, "ab"), "no entry for 'b'"),
        (lambda: assert_chain_rule(chance, conditional, []), "at least one of the events"),
        (lambda: assert_chain_rule(chance, conditional, [[1]]), "must support &"),
        (lambda: assert_language_model(conditional, "ab", []), "at least one of the contexts"),
        (lambda: assert_language_model(conditional, "ab", ["the"]), "a tuple of words"),
    ],
)
def test_misuse_is_an_input_error(misuse, message):
    with pytest.raises(InputError, match=message):
        misuse()
