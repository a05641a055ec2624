"""A parameter that is a whole number, against a search over all its values."""

import numpy as np
import pytest
import sympy
from scipy import stats

import probkit as pk
from probkit import UndefinedError, derive_mle
from tests.estimation.models import n, p

RECAPTURE = pk.Hypergeometric(population=n, successes=10, draws=20)
WHOLE = sympy.Symbol("w", integer=True)
VALUES = np.arange(1, 400)[:, None]


@pytest.mark.parametrize(
    ("model", "data", "log_mass"),
    [
        (RECAPTURE, [3], lambda x: stats.hypergeom.logpmf(x, VALUES, 10, 20)),
        (RECAPTURE, [3, 6], lambda x: stats.hypergeom.logpmf(x, VALUES, 10, 20)),
        (
            pk.Hypergeometric(population=50, successes=n, draws=20),
            [3],
            lambda x: stats.hypergeom.logpmf(x, 50, VALUES, 20),
        ),
        (pk.Binomial(n, "0.3"), [5], lambda x: stats.binom.logpmf(x, VALUES, 0.3)),
        (pk.Binomial(n, "0.9"), [5, 9, 2, 4], lambda x: stats.binom.logpmf(x, VALUES, 0.9)),
        (pk.Binomial(n, p), [5, 6, 8, 9], lambda x: stats.binom.logpmf(x, VALUES, 7 / VALUES)),
        (
            pk.NegativeBinomial(n, "1/2", "trials"),
            [5, 9, 4],
            lambda x: stats.nbinom.logpmf(x - VALUES, VALUES, 0.5),
        ),
        (
            pk.Poisson(sympy.Symbol("n", integer=True)),
            [1, 2],
            lambda x: stats.poisson.logpmf(x, VALUES),
        ),
    ],
)
def test_the_best_whole_number(model, data, log_mass):
    derivation = derive_mle(model, data)
    best = 1 + np.nanargmax(log_mass(np.array(data)).sum(axis=1))
    assert derivation.result[derivation.symbols["n"]] == best
    assert derivation.verify()


@pytest.mark.parametrize(("data", "words"), [([4], "at 49 as at 50"), ([0], "keeps rising")])
def test_a_tie_or_no_maximum(data, words):
    with pytest.raises(UndefinedError, match=words):
        derive_mle(RECAPTURE, data)


def test_a_range_with_one_value_or_none():
    whole, t = sympy.Symbol("z", integer=True), sympy.Symbol("t", nonnegative=True)
    assert pk.derive_mle(pk.Geometric(whole), data=[1, 1]).result == {whole: 1}
    assert pk.derive_mle(pk.Bernoulli(-t), data=[0, 0]).result == {t: 0}
    assert pk.derive_map(pk.Die(t), pk.Uniform(0, 1), [sympy.Interval(0, 2)]).result == {t: 1}
    for model, data in [(pk.Geometric(2 * whole), [2]), (pk.Bernoulli(-t), [0, 1])]:
        with pytest.raises(pk.UndefinedError, match="is 0 for every"):
            pk.derive_mle(model, data=data)


def test_a_whole_value_that_the_prior_rules_out_is_not_the_mode():
    whole = sympy.Symbol("z", integer=True)
    with pytest.raises(pk.UnsupportedError):
        pk.derive_map(pk.Bernoulli((2 * whole + 1) / 4), pk.Beta(2, 1), data=[0])


def test_a_whole_amount_that_is_the_inverse_of_the_parameter():
    t = sympy.Symbol("t")
    assert pk.derive_mle(pk.Die(1 / t), data=[1, 4, 2]).result == {t: sympy.Rational(1, 4)}


def test_data_that_no_whole_value_could_give_have_no_estimate():
    with pytest.raises((UndefinedError, pk.UnsupportedError)):  # the coin has two heads or none
        derive_mle(pk.Bernoulli(WHOLE), data=[0, 1])


@pytest.mark.parametrize(
    ("prior", "error"),
    [
        (pk.Categorical.uniform([0, sympy.S.Half]), pk.InputError),
        (pk.Bernoulli(1 / (2 + WHOLE**2)), pk.InputError),
        (pk.Categorical.uniform([p, 1, 2]), pk.UnsupportedError),
    ],
)
def test_a_finite_prior_lists_distinct_values_that_the_parameter_can_have(prior, error):
    with pytest.raises(error):
        pk.derive_posterior(pk.Gaussian(WHOLE, sd=1), prior, [1])


def test_rounding_one_parameter_may_leave_no_room_for_another():
    shift = sympy.Symbol("shift", nonpositive=True)
    model = pk.Categorical({0: WHOLE - shift, 1: WHOLE + shift, 2: 1 - 2 * WHOLE})
    with pytest.raises((UndefinedError, pk.UnsupportedError)):  # both must be 0
        derive_mle(model, data=[0, 1])


def test_a_parameter_that_is_held_at_a_pole_does_not_make_the_data_impossible():
    shift = sympy.Symbol("shift", nonpositive=True)
    with pytest.raises(pk.UnsupportedError, match="can only be 0"):  # n = 2 gives them for sure
        derive_mle(pk.Binomial(n, 1 - shift), data=[2, 2])
