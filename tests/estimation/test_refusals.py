"""Where there is no maximum, or more than one, or no proof, the error says so."""

import pytest
import sympy

import probkit as pk
from probkit import InputError, LimitError, UndefinedError, UnsupportedError, derive_mle
from tests.estimation.models import a, b, density, mu, n, p, q, t, v

POSITIVE = sympy.Symbol("s", positive=True)
COIN, BELL = pk.Bernoulli(t), pk.Gaussian(mu, variance=v)
WAVE = pk.Gaussian(sympy.sin(t), variance=1)


@pytest.mark.parametrize(
    ("model", "data", "error", "words"),
    [
        (BELL, [2, 2], UndefinedError, "unbounded as v goes to 0"),
        (pk.Uniform(a, b), [3], UndefinedError, "unbounded"),
        (pk.Bernoulli(POSITIVE), [0, 0], UndefinedError, "no maximum"),
        (pk.Categorical({1: POSITIVE, 2: q}), [2], UndefinedError, "no maximum"),
        (pk.Poisson(sympy.exp(t)), [0], UndefinedError, "goes to -oo"),
        (pk.Gamma(a, rate=b), [2, 2], UndefinedError, "no maximum"),
        (pk.Gamma(a, rate=1), [0, 2], UndefinedError, "0 or infinite"),
        ("pareto", [2, 2], UndefinedError, "no maximum"),
        ("laplace", [1, 2, 7, 8], UndefinedError, "not unique.*2 ≤ mu ≤ 7"),
        ("cauchy", [-5, 5], UndefinedError, "not unique"),
        ("cauchy", [-6, -4, 6, 8], UndefinedError, "not unique"),
        (pk.Bernoulli(t**2), [0, 1], UndefinedError, "not unique"),
        (pk.Uniform(t, t + 1), [1, 1.5], UndefinedError, "not unique.*1/2 ≤ theta ≤ 1"),
        (pk.Uniform(t, t + 1), None, UndefinedError, "not unique"),
        (pk.Uniform(t, t + 1), [1, 3], UndefinedError, "0 for every value"),
        (pk.Gaussian(a + b, variance=1), [1], UndefinedError, "not unique"),
        (pk.Categorical({1: p, 2: q, 3: "1/2"}), [3], UndefinedError, "not unique"),
        (pk.Uniform(t, t**2), [3, 4], UnsupportedError, "several pieces"),
        (WAVE, [0, 1], UnsupportedError, "cannot be certified"),
        (pk.Beta(a, b), ["1/2"], UnsupportedError, "no root"),
        (pk.Binomial(n, p), None, UnsupportedError, "parameters="),
        (pk.Binomial(2 * n, "1/3"), [1, 2], UnsupportedError, "whole number"),
        (pk.Categorical({1: p**2, 2: q**2}), [1], UnsupportedError, "in terms of the others"),
        ("cauchy", range(1001), LimitError, "1,001 distinct"),
        (COIN, [], InputError, "no observations"),
        (pk.Categorical, {"a": 0}, InputError, "no observations"),
        (pk.Categorical, ["0.5", 0.5, "1/2"], InputError, "print alike"),
        (COIN, [2], InputError, "outside the support"),
        (COIN, [0.5], InputError, "whole number"),
        (BELL, [mu], InputError, "to be estimated"),
        (pk.Categorical({1: p, 2: q}), [3], InputError, "one of 1, 2"),
        (pk.Multinomial(3, [p, q]), [(1, 1)], InputError, "sum to 3"),
        (pk.Dirichlet([a, b]), [(0.5, 0.6)], InputError, "sum to exactly 1"),
        (pk.Bernoulli("1/2"), None, InputError, "nothing to estimate"),
        (pk.Gaussian, None, InputError, "must be a distribution"),
        (pk.Uniform(sympy.Symbol("s"), POSITIVE), None, InputError, "share a name"),
    ],
)
def test_refusals(model, data, error, words):
    with pytest.raises(error, match=words):
        derive_mle(density(model) if isinstance(model, str) else model, data=data)


@pytest.mark.parametrize("parameters", [[], [t], "mu", [mu, mu], [sympy.Symbol("v", real=True)]])
def test_parameters_must_be_the_models_own(parameters):
    with pytest.raises(InputError, match="model's own symbols"):
        derive_mle(BELL, parameters=parameters)


def test_outcomes_that_are_not_whole_are_not_taken_to_be():
    halves = pk.RandomVariable(pk.Poisson(POSITIVE)) + sympy.S.Half
    with pytest.raises(UnsupportedError, match="not whole"):
        pk.fisher_information(halves)
    with pytest.raises(UnsupportedError, match="not whole"):
        derive_mle(halves, data=[sympy.Interval.Ropen(0, 1)])


@pytest.mark.parametrize("assumption", ["even", "odd", "prime", "nonzero", "irrational"])
def test_an_estimate_never_breaks_an_assumption_of_its_symbol(assumption):
    with pytest.raises(UnsupportedError, match="interval"):
        derive_mle(pk.Gaussian(sympy.Symbol("g", **{assumption: True}), sd=1), data=[0])


@pytest.mark.parametrize(
    "model", [pk.Categorical({t: t, 0: 1 - t}), pk.Gaussian(sympy.floor(t), sd=1)], ids=str
)
def test_no_information_where_outcomes_move_or_the_model_jumps(model):
    with pytest.raises(UnsupportedError, match="move"):
        pk.fisher_information(model)


def test_tables_and_covariates_that_make_no_model():
    with pytest.raises(UndefinedError, match="is 0 for every"):
        derive_mle(pk.Categorical({1: a, 2: b, 3: 1}), data=[1, 2])
    with pytest.raises(InputError, match="component for each outcome"):
        pk.derive_map(pk.Categorical({1: a, 2: b, 3: "1/2"}), pk.Dirichlet([2, 5]), data=[1, 2])
    with pytest.raises(InputError, match="whole"):
        derive_mle(pk.Binomial(a, t), data=[1, 1], covariates={a: [2, 2.5]})
