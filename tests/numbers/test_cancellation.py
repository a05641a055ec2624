"""Answers whose terms cancel in hundreds of digits, against SciPy."""

import pickle

import pytest
import sympy
from scipy import special, stats

import probkit as pk
from probkit import E, P, RandomVariable, Var

NORMAL = pk.Gaussian(0, sd=1)
Z, N = RandomVariable(NORMAL), RandomVariable(pk.Poisson(1))
FAR = stats.truncnorm(30, float("inf"))
ANSWERS = {
    "a tail": (lambda: P(Z > 30), stats.norm.sf(30)),
    "a cdf": (lambda: NORMAL.cdf(-30), stats.norm.cdf(-30)),
    "a count's tail": (lambda: P(N > 150), stats.poisson.sf(150, 1)),
    "a mean": (lambda: E(Z, given=Z > 30), FAR.mean()),
    "a variance": (lambda: Var(Z, given=Z > 30), FAR.var()),
    "a density": (lambda: Z.distribution(given=Z > 30).pdf(31), FAR.pdf(31)),
    "a quantile": (lambda: NORMAL.quantile("1e-200"), stats.norm.ppf(1e-200)),
    "a nearer quantile": (lambda: NORMAL.quantile("1e-18"), stats.norm.ppf(1e-18)),
    "an mgf": (lambda: pk.Beta(30, 50).mgf(1), special.hyp1f1(30, 80, 1)),
    "the caller's arithmetic": (
        lambda: sympy.log(2 * P(Z > 31) / P(Z > 30)),
        stats.norm.logsf(31) - stats.norm.logsf(30) + 0.6931471805599453,
    ),
    "a parameter": (lambda: pk.Bernoulli(P(Z > 30)).variance(), stats.norm.sf(30)),
}


@pytest.mark.parametrize("name", ANSWERS)
def test_float_and_digits(name):
    query, expected = ANSWERS[name]
    found = query()
    assert float(found) == pytest.approx(expected, rel=1e-7, abs=0)
    assert float(pk.to_decimal(found, 12)) == pytest.approx(expected, rel=1e-7, abs=0)


def test_it_is_still_its_closed_form():
    tail, closed = P(Z > 30), (1 - sympy.erf(15 * sympy.sqrt(2))) / 2
    assert (str(tail), tail.doit()) == (str(closed), closed)
    assert pk.equivalent(tail + P(Z <= 30), 1)
    assert pickle.loads(pickle.dumps(tail)) == tail
    assert tail > 0


def test_an_answer_that_sympy_reads_is_plain():
    assert P(Z > 10) == (1 - sympy.erf(5 * sympy.sqrt(2))) / 2


def test_a_tail_below_every_float_is_zero():
    assert float(P(Z > 10**4)) == 0.0
