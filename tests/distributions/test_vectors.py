"""Distributions of vectors."""

from fractions import Fraction as F
from itertools import product

import numpy as np
import pytest
import sympy
from scipy import stats
from sympy import Rational as R

import probkit as pk
from probkit import InputError
from probkit.testing import assert_close

a, k, n, p, q, x, y = sympy.symbols("a k n p q x y")


def test_a_multinomial_off_its_support_and_at_symbols():
    model = pk.Multinomial(4, ["1/2", "1/3", "1/6"])
    for counts in product([-1, 0, 1, 2, 3], repeat=3):
        expected = stats.multinomial(4, [1 / 2, 1 / 3, 1 / 6]).pmf(counts)
        assert_close(expected, model.pmf(counts))
        assert_close(expected, model.pmf((k, *counts[1:])).subs(k, counts[0]))
    assert model.pmf(("1/2", "1/2", 3)) == 0
    assert model.likelihood([[2, 1, 1], (4, 0, 0)]) == F(1, 6) * F(1, 16)
    for bad in ((4, 0), 4):
        with pytest.raises(InputError, match="3 counts"):
            model.pmf(bad)
    for data in ([(0, 0)], [(1, 2), (1, 1)], [(-1, 2)]):
        with pytest.raises(InputError, match="positive total"):
            pk.Multinomial.fit(data)
    assert pk.Multinomial.fit([(1, 0)]) == pk.Multinomial(1, [1, 0])


def test_vectors_in_three_dimensions():
    mean, covariance = [1, -2, 3], [[4, 2, -1], [2, 3, 1], [-1, 1, 5]]
    ours, theirs = (
        pk.MultivariateGaussian(mean, covariance),
        stats.multivariate_normal(mean, covariance),
    )
    assert_close(theirs.pdf([0, 1, 2]), ours.pdf([0, 1, 2]))
    assert_close(theirs.entropy(), ours.entropy(sympy.E))
    assert (ours.modes(), ours.support) == (((1, -2, 3),), sympy.Reals**3)
    assert np.allclose(np.cov(np.array(ours.sample(6000, seed=0)).T), covariance, atol=0.25)
    assert_close(
        theirs.logpdf([[0, 1, 2], [1, 1, 1]]).sum(), ours.log_likelihood([[0, 1, 2], (1, 1, 1)])
    )
    shares = pk.Dirichlet([2, 3, 6])
    assert shares.modes() == ((R(1, 8), R(2, 8), R(5, 8)),)
    assert pk.Dirichlet([1, 2]).modes() == ((0, 1),)
    assert shares.pdf(["1/2"] * 3) == shares.pdf([-1, 1, 1]) == 0
    assert (R(1, 2), R(1, 2), 0) in shares.support and (1, 1, 0) not in shares.support
    assert pk.MultivariateUniform([1, 2], [4, 7]).cdf([2, 9]) == R(1, 3)
    assert pk.MultivariateUniform([1, 2], [4, 7]).perplexity() == 15


def test_the_cdf_of_a_vector_bounds_each_component_from_above():
    table = pk.Categorical.uniform([(0, 0), (0, 2), (1, 1), (2, 0)])
    assert [table.cdf(at) for at in ((1, 1), (1, 2), (-1, 5), (0.5, 9))] == [
        F(1, 2),
        F(3, 4),
        0,
        F(1, 2),
    ]
    bell = pk.MultivariateGaussian([1, -2], [[4, 0], [0, 9]])
    assert_close(stats.norm(1, 2).cdf(2) * stats.norm(-2, 3).cdf(4), bell.cdf([2, 4]))


@pytest.mark.parametrize("chances", [[p, "1/2", R(1, 2) - p], [R(1, 2), p, R(1, 2) - p]])
def test_one_symbol_makes_a_whole_multinomial_symbolic(chances):
    assert pk.Multinomial(2, chances).pmf((1, 1, 0)) == p


def test_the_mean_of_empty_vectors_is_empty():
    assert pk.Categorical({(): 1}).mean() == ()


def test_a_vector_has_no_median():
    with pytest.raises(InputError, match="one component"):
        pk.Multinomial(3, ["1/2", "1/2"]).median()
