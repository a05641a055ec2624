"""Distributions given by a cdf or by a mass function, and those with a density and point masses."""

import pickle

import pytest
import sympy
from sympy import Piecewise, exp, oo, pi
from sympy import Rational as R

import probkit as pk
from probkit import E, InputError, P, UnsupportedError, equivalent
from probkit import RandomVariable as RV
from probkit.testing import assert_close

a, b, k, x = sympy.symbols("a b k x")
from_cdf = pk.Distribution.from_cdf

STEPS = Piecewise((0, x < 0), (x / 4, x < 1), ((x + 1) / 4, x < 2), (R(11, 12), x < 3), (1, True))


def test_the_jumps_of_a_cdf_are_masses():
    model = from_cdf(STEPS, x)
    assert [model.pmf(at) for at in (0, 1, 2, 3)] == [0, R(1, 4), R(1, 6), R(1, 12)]
    assert (model.pdf("1/2"), model.pdf("5/2"), model.mean()) == (R(1, 4), 0, R(4, 3))
    for at in (R(j, 2) for j in range(-1, 8)):
        assert model.cdf(at) == model.cdf(a).subs(a, at) == STEPS.subs(x, at)
        assert P(RV(model) <= at) == STEPS.subs(x, at)
    levels = 0, "1/8", "1/4", "0.4", "5/8", "0.8", "11/12", 1
    assert list(map(model.quantile, levels)) == [0, R(1, 2), 1, 1, R(3, 2), 2, 2, 3]
    assert model.likelihood([1, "1/2"]) == R(1, 16)
    assert pickle.loads(pickle.dumps(model)) == model == RV(model).distribution()


def test_samples_fall_on_the_masses_and_between_them():
    samples = from_cdf(STEPS, x).sample(4000, seed=0)
    for at in (0.5, 0.99, 1, 1.5, 2, 2.5, 3):
        assert sum(s <= at for s in samples) / 4000 == pytest.approx(STEPS.subs(x, at), abs=0.03)


def test_a_cdf_of_steps_alone_is_a_table():
    model = from_cdf(Piecewise((0, x < 0), (R(1, 3), x < 1), (1, True)), x)
    assert model == pk.Bernoulli("2/3")


def test_a_cdf_learns_the_range_of_its_symbols():
    assert from_cdf(1 / (1 + exp((a - x) / b)), x).conditions() == [b > 0]
    flat = from_cdf(Piecewise((0, x < a), ((x - a) / (b - a), x < b), (1, True)), x)
    assert equivalent(flat.variance(), (b - a) ** 2 / 12)


def test_a_gompertz_lifetime():
    age = RV(from_cdf(1 - exp((1 - R(11, 10) ** x) / 1000), x, support=(0, oo)))
    assert pk.check(P(age < 50, given=age > 40), "0.069592")


@pytest.mark.parametrize(
    ("cdf", "support", "error", "words"),
    [
        (1 - exp(-x), None, InputError, "to the left"),
        ((1 - exp(-x)) / 2, (0, oo), InputError, "to the right"),
        (x**2, (-1, 1), InputError, "falls"),
        (x**2, (0, 2), InputError, "falls at 2"),
        (Piecewise((0, x <= 0), (1 - exp(-x) / 2, True)), None, InputError, "on the right"),
        (1 - 2 ** -sympy.floor(x), (0, oo), UnsupportedError, "Discrete"),
    ],
)
def test_what_is_no_cdf(cdf, support, error, words):
    with pytest.raises(error, match=words):
        from_cdf(cdf, x, support)


@pytest.mark.parametrize(
    "make",
    [
        lambda: pk.min_of(RV(pk.Exponential(1)), 2),
        lambda: RV(pk.Bernoulli("1/3")) * RV(pk.Uniform(0, 5)),
        lambda: pk.max_of(RV(pk.Die(3)), RV(pk.Uniform(0, 4))),
        lambda: pk.min_of(RV(pk.Poisson(1)), RV(pk.Uniform(0, 2))),
    ],
)
def test_a_variable_with_point_masses_has_a_distribution(make):
    variable = make()
    model = variable.distribution()
    for at in (0, 1, "3/2", 2):
        assert equivalent(model.cdf(at), P(variable <= at))
        assert equivalent(model.pmf(at), P(variable == at))
    assert equivalent(model.variance(), pk.Var(variable))
    assert equivalent(E(RV(model) ** 3), E(variable**3))


def test_sums_of_powers_and_of_quotients():
    power = pk.Discrete(1 / k**4, k, support=(1, oo), normalize=True)
    assert power.mean() == 90 * sympy.zeta(3) / pi**4
    assert (P(RV(power) % 2 == 0), power.modes()) == (R(1, 16), (1,))
    telescope = pk.Discrete(1 / (k * (k + 1)), k, support=(1, oo))
    assert (telescope.cdf(10**6), telescope.quantile("0.9999")) == (R(10**6, 10**6 + 1), 9999)
    zipf = pk.Discrete(1 / k, k, support=(1, 10**5), normalize=True)
    assert_close(1 / sum(1 / j for j in range(1, 10**5 + 1)), zipf.pmf(1))


def test_a_mass_function_with_symbols():
    model = pk.Discrete((1 - a) * a**k, k, support=(0, oo))
    allowed = sympy.And(*model.conditions())
    assert [allowed.subs(a, at) for at in (R(-1, 2), R(1, 2), 1)] == [False, True, False]
    assert equivalent(model.mean().subs(a, R(1, 3)), "1/2")


@pytest.mark.parametrize(
    ("pmf", "support", "words"),
    [
        (1 / k, (1, oo), "no finite sum"),
        (k / 7, (1, 3), "sums to 6/7"),
        ((k**2 - 3) / (3 * 2**k), (1, oo), "negative"),
        (1, ("1/2", 1), "whole"),
    ],
)
def test_what_is_no_mass_function(pmf, support, words):
    with pytest.raises(InputError, match=words):
        pk.Discrete(pmf, k, support)


def test_a_cdf_with_a_stray_value_at_one_point_is_refused():
    half, third = sympy.Rational(1, 2), sympy.Rational(1, 3)
    for stray in ([(third, sympy.Eq(x, half))], [(x, x < half), (third, x <= half)]):
        with pytest.raises(InputError, match="of its own"):
            pk.Distribution.from_cdf(sympy.Piecewise(*stray, (x, True)), x, support=(0, 1))


def test_a_symbol_at_whose_zero_a_cdf_would_jump_is_kept_from_it():
    c = sympy.Symbol("c", nonnegative=True)
    assert from_cdf(x * (1 + c) / (c + x), x, support=(0, 1)).conditions() == [c > 0]
