"""Gaussian naive Bayes is exact at every scale."""

import math
from fractions import Fraction as F
from itertools import permutations
from statistics import mean, pvariance

import numpy as np
import pytest

from probkit import UndefinedError
from probkit.classify import (
    GaussianNaiveBayes,
)


@pytest.mark.parametrize(
    "values",
    [
        [0.1] * 70 + [0.123],
        [2e9, -3e9, 2.5e9] * 5,
        [1e-22, 3e-22],
        [1e-23, 3e-23],
        [999_999_999_999_999, 1],
        [10**15 + 1, 2**53 + 1, 0.5],
        [123_456_789.123_456_7, 0.1],
        [1e300, 1e-300],
        [10**400, 1],
        [0.5] * 99 + [0.125],
        [1.5e9] * 5,
        [99_999_999_999.9999, 3],
        [0.1, 1e14],
        np.array([0.1, 0.3], np.float16),
        np.array([0.1, 0.7], np.float32),
    ],
    ids=lambda values: str(values[-1]),
)
def test_moments_are_exact_at_every_scale(values):
    exact = [F(str(value)) for value in values]
    rows = values[:, None] if isinstance(values, np.ndarray) else [[value] for value in values]
    model = GaussianNaiveBayes.fit(rows, [0] * len(values), added_variance=1)
    found = model.distribution(column=0, given=0)
    assert (found.mean(), found.variance()) == (mean(exact), pvariance(exact) + 1)


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.float64])
def test_a_float_of_any_width_is_the_decimal_that_it_prints_as(kind):
    random, limits = np.random.default_rng(0), np.finfo(kind)
    edges = np.append(10.0 ** np.arange(-9, 20), 2.0 ** np.arange(-30, 60))
    edges = edges[edges < limits.max / 2].astype(kind)
    halfway = random.integers(1, 2**15, 1000) / 2.0 ** random.integers(0, 30, 1000)
    parts = [random.normal(size=1000), halfway, [0, limits.max, limits.smallest_subnormal]]
    parts += [edges, -np.nextafter(edges, kind(0)), np.nextafter(edges, kind(np.inf))]
    values = np.concatenate(parts).astype(kind)
    labels = random.integers(3, size=len(values))
    model = GaussianNaiveBayes.fit(values[:, None], labels)
    for label in model.labels:
        exact = [F(str(value)) for value in values[labels == label]]
        found = model.distribution(column=0, given=label)
        assert (found.mean(), found.variance()) == (mean(exact), pvariance(exact))


@pytest.mark.parametrize("scale", [F(1, 10**200), F(1, 10**40), 10**40, 10**200])
def test_gaussian_decisions_do_not_depend_on_the_unit(scale):
    model = GaussianNaiveBayes.fit([[x * scale] for x in (1, 3, 6, 10)], ["a", "a", "b", "b"])
    assert model.predict_many([[x * scale] for x in (-50, 0, 4, 5, 10**200)]) == list("baabb")


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_class_may_have_too_few_rows_for_any_ddof(size):
    with pytest.raises(UndefinedError, match=f"needs 4 rows, and the class 0 has {size}"):
        GaussianNaiveBayes.fit([[n] for n in range(size)], [0] * size, ddof=3)


@pytest.mark.parametrize(
    ("first", "second"), list(permutations([(1, 1), (2, 2), (3, 1), (2, 9)], 2))
)
def test_exact_gaussian_decisions_weigh_the_prior_against_the_distance(first, second):
    (share, mean), (other_share, other_mean) = first, second
    unit, whole = F(1, 10**200), share + other_share  # too small for floats
    rows = [[(m + step) * unit] for m in (mean, other_mean) for step in (-1, 1)]
    nb = GaussianNaiveBayes.fit(
        rows, [0, 0, 1, 1], prior={0: F(share, whole), 1: F(other_share, whole)}
    )
    for x in (0, 1, 2, 3, 6):
        gaps = [math.log(s) - (x - m) ** 2 / 2 for s, m in (first, second)]
        assert nb.predict([x * unit]) == gaps.index(max(gaps))
