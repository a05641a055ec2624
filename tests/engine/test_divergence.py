"""A mean that does not exist is no number, and one that exists is not said to diverge."""

from contextlib import suppress

import pytest
import sympy
from sympy import Rational as R
from sympy import exp, nan, tan

import probkit as pk
from probkit import Cov, E, UndefinedError, UnsupportedError, iid
from probkit import RandomVariable as RV

U, V = iid(pk.Uniform(0, 1), 2)
Z, X, C = RV(pk.Gaussian(0, sd=1)), RV(pk.Exponential(1)), RV(pk.Cauchy(0, 1))
t, s = sympy.Symbol("t"), sympy.Symbol("s", positive=True)


def test_at_the_boundary_of_a_symbol_when_a_value_is_given():
    mean = E(RV(pk.Pareto(t, minimum=1)), given=U == "1/2")
    assert [mean.subs(t, at) for at in (R(1, 2), 1, 2)] == [nan, nan, 2]
    assert E(1 / U, given=t == U + V).subs(t, 1) is nan
    with pytest.raises(UndefinedError):
        E(E(1 / U, given=U + V), given=U + V == 1)


@pytest.mark.parametrize(
    "query",
    [
        lambda: E(1 / Z, given=[-s < Z, s > Z]),
        lambda: E(RV(pk.Uniform(-s, s)).map(tan)),
        lambda: E(RV(pk.Uniform(0, s)).map(tan) * Z),
        lambda: Cov(RV(pk.Uniform(0, s)).map(tan), U),
    ],
)
def test_a_pole_between_ends_that_are_symbols(query):
    with pytest.raises((UndefinedError, UnsupportedError)):
        query()


def test_a_likelihood_that_makes_a_tail_heavy():
    child = X.then(lambda x: pk.Gaussian(0, sd=exp(-x) * (1 + x) ** 2))
    with pytest.raises(UndefinedError):  # the posterior of X is 1/(1 + x)²
        E(Z * X, given=2 * child == 0)


def test_terms_with_one_parent_that_diverge_and_cancel():
    first, second = (C.then(lambda c: pk.Uniform(c, c + 1)) for _ in range(2))
    assert E(first + second - 2 * C) == 1
    assert E(first - C + U, given=U < "1/2") == R(3, 4)


@pytest.mark.parametrize("n", [2, sympy.Symbol("n", integer=True, positive=True)])
def test_a_missing_moment_that_cancels(n):
    sample = iid(pk.Pareto(2, minimum=1), n)
    with suppress(UnsupportedError):  # it is the mean of the products of two different draws
        assert E(pk.mean_of(sample) ** 2 - pk.variance_of(sample, ddof=1) / n) == 4
    with pytest.raises(UndefinedError, match="infinite"):
        E(pk.variance_of(sample, ddof=1))


def test_the_message_says_which_way_it_diverges():
    with pytest.raises(UndefinedError, match="both upward and downward"):
        E(1 / Z, given=abs(Z) < 1)
    with pytest.raises(UndefinedError, match=r"\+oo"):
        pk.cross_entropy(pk.Cauchy(0, 1), pk.Gaussian(0, sd=1))


def test_a_branch_that_the_given_value_is_not_in():
    assert pk.P(abs(Z).map(sympy.log) < Z, given=Z == -4) == 0
