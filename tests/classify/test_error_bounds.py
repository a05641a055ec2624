"""Each bound on a float's error, against a count of the roundings that can occur.

A bound must cover them several times over, and stay near enough to leave few close calls.
"""

import math
from fractions import Fraction as F

import numpy as np
import pytest

from probkit.classify import GaussianNaiveBayes, NaiveBayes, NGramClassifier

U = 2.0**-53  # the relative error of one rounding


@pytest.mark.parametrize("columns", [1, 3, 40])
@pytest.mark.parametrize(
    ("mean", "sd", "z"),
    [(0, 1, 0), (0, 1, 1), (0, 1, 1000), (10**6, 1, 3), (-5, F(1, 10**4), 2), (0, 10**30, 0)],
)
def test_gaussian(columns, mean, sd, z):
    nb = GaussianNaiveBayes.fit([[mean - sd] * columns, [mean + sd] * columns], [0, 0])
    moved = U * (4.5 * z + 2 * abs(mean) / sd)  # x, the mean, sd and two operations
    term = z * z / 2 + abs(math.log(sd)) + 1
    needed = columns * (z * moved + (columns + 1) * term * U)
    assert 6 * needed < nb._estimate([mean + z * sd] * columns)[1] <= 32.1 * needed


def test_gaussian_where_rounding_the_mean_hides_the_whole_distance():
    nb = GaussianNaiveBayes.fit([[10**20 - 1], [10**20 + 1]], [0, 0])
    needed = (2 * U * 10**20) ** 2 / 2
    assert 64 * needed < nb._estimate([10**20])[1] < 130 * needed


@pytest.mark.parametrize(("size", "present"), [(1, 0), (4, 0), (300, 0), (9, 9), (300, 200)])
@pytest.mark.parametrize("count", [1, 500, 998])
def test_bernoulli(size, present, count):
    table = {"x": dict.fromkeys(range(size), count)}
    nb = NaiveBayes.from_counts(table, totals={"x": 999}, kind="bernoulli")
    there, missing = -math.log((count + 1) / 1001), -math.log((1000 - count) / 1001)
    # The logarithms of all absences are added, and then those of the words present are swapped in.
    needed = U * ((size + 2) * (1 + size * missing) + (present + 1) ** 2 * (1 + there + missing))
    for bound in (nb._estimate(range(present))[1], nb._estimates([range(present)]).errors.item()):
        assert 15 * needed < bound < 17 * needed


@pytest.mark.parametrize("order", [1, 3, 10])
@pytest.mark.parametrize("length", [0, 5, 200_000])
def test_language_models(order, length):
    model = NGramClassifier.fit([range(50)], [0], order=order, end=True)
    ([[log]], [[bound]]), terms = model._estimates([[7] * length]), length + 1
    needed = terms * (order * 1e-10 + 16 * U * abs(log))
    assert needed < bound <= 2.001 * needed and bound - needed < 1.001 * needed / terms


def test_longer_contexts_than_floats_can_carry_are_worked_out_exactly():
    assert NGramClassifier.fit([range(50)], [0], order=11)._estimates([[1]]) is None


@pytest.mark.parametrize("chance", [F(1, 2), F(1, 10**6), F(1, 10**500), F(10**99, 10**99 + 1)])
def test_prior(chance):
    nb = NaiveBayes.fit(["a", "b"], [0, 1], prior={0: chance, 1: 1 - chance})
    # A logarithm may be taken of the numerator and of the denominator apart.
    needed = U * (1 + 2 * math.log(chance.denominator))
    assert 12 * needed < nb._log_prior[1] < 32 * needed
    assert nb._log_scores("a")[1] == nb._log_prior[1] + nb._estimate("a")[1]


def test_a_prior_within_its_error_of_a_tie_is_not_trusted():
    hair = F(1, 10**14)
    for first in (0, 1):
        prior = {first: F(1, 2) + hair, 1 - first: F(1, 2) - hair}
        nb = NaiveBayes.fit(["a", "a"], [0, 1], prior=prior)
        nb.__dict__["_log_prior"] = np.log([0.5, 0.5]) + 4e-14 * np.eye(2)[1 - first], 1e-13
        assert nb.predict_many([""]) == [nb.predict("")] == [first]
