import math
from fractions import Fraction
from random import Random

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from probkit import InputError, UndefinedError
from probkit.text import split, tune


@given(st.integers(0, 60), st.lists(st.integers(0, 9), min_size=1, max_size=4).filter(any))
def test_each_item_is_in_one_part_of_nearly_its_share(size, weights):
    shares = [Fraction(weight, sum(weights)) for weight in weights]
    parts = split(range(size), shares, seed=0)
    assert sorted(item for part in parts for item in part) == list(range(size))
    assert all(abs(len(p) - share * size) < 1 for p, share in zip(parts, shares, strict=True))


def test_a_seed_fixes_the_parts_and_the_items_are_left_alone():
    items = list(range(30))
    first = split(items, [0.5, "1/2"], seed=1)
    assert first == split(items, ["50%", "50%"], seed=Random(1)) != split(items, [0.5, 0.5], seed=2)
    assert items == list(range(30))
    assert split({"b", "c", "a"}, [1], seed=3) == split(["a", "b", "c"], [1], seed=3)


def test_leftovers_go_to_the_largest_remainders():
    assert split(range(7), ["0.2", "0.5", "0.3"], shuffle=False) == [[0], [1, 2, 3, 4], [5, 6]]


@pytest.mark.parametrize(
    ("items", "shares", "message"),
    [
        ([1], [80, 20], "sum to 100, not 1"),
        ([1], ["3/2", "-1/2"], "0 or more, not -1/2"),
        ([1], 0.8, "shares must be a list"),
        ("corpus.txt", [1], "items must be a list"),
        ((["a text"], ["a label"]), [1], r"zip\(documents, labels\)"),
    ],
)
def test_a_bad_split_is_refused(items, shares, message):
    with pytest.raises(InputError, match=message):
        split(items, shares)


def test_tune_takes_the_first_of_the_best_and_scores_each_once():
    asked = []
    assert tune(iter([1, 2, 3, 4]), lambda n: asked.append(n) or n * (5 - n)) == 2
    assert asked == [1, 2, 3, 4]
    assert tune([1, 2, 3, 4], lambda n: n * (5 - n), minimize=True) == 1


def test_tune_orders_scores_of_any_kind_exactly():
    scores = [Fraction(1, 3), 0.3333333333333333, sympy.sqrt(2), np.float32(1.5), 10**400]
    assert tune(scores, lambda s: s) == 10**400
    assert tune(scores, lambda s: s, minimize=True) is scores[1]
    assert tune([math.inf, 3.0, -sympy.oo], lambda s: s, minimize=True) == -sympy.oo
    assert tune([3.0, math.inf, sympy.oo], lambda s: s) is math.inf


def test_bad_tuning_is_refused():
    with pytest.raises(InputError, match="no candidates"):
        tune([], abs)
    with pytest.raises(InputError, match="must be a function"):
        tune([1], 0.9)
    with pytest.raises(InputError, match="score of 1 is None"):
        tune([1], lambda n: None)
    with pytest.raises(UndefinedError, match="NaN"):
        tune([1], lambda n: math.nan)
