"""What a parameter, a support or a density must satisfy."""

from fractions import Fraction as F

import pytest
import sympy
from sympy import Rational as R
from sympy import exp, oo, pi, sin

import probkit as pk
from probkit import InputError

a, k, n, p, q, x, y = sympy.symbols("a k n p q x y")


@pytest.mark.parametrize(
    ("model", "conditions"),
    [
        (pk.Bernoulli(p), {p >= 0, p <= 1}),
        (pk.Geometric(p), {p > 0, p <= 1}),
        (pk.Die(n), {n >= 1, sympy.Eq(n, sympy.floor(n))}),
        (pk.NegativeBinomial(n, "1/2", "failures"), {n > 0}),
        (pk.NegativeBinomial(n, "1/2", "trials"), {n > 0, n >= 0, sympy.Eq(n, sympy.floor(n))}),
        (pk.Multinomial(2, [p, 1 - p]), {p >= 0, 1 - p >= 0}),
        (pk.Dirichlet([a, 1]), {a > 0}),
        (pk.MultivariateUniform([0, a], [1, 2]), {2 - a > 0}),
        (pk.MultivariateGaussian([0, 0], [[2, a], [a, 1]]), {1 - a**2 / 2 > 0}),
        (pk.Gaussian(0, variance=a), {a > 0}),
        (pk.Continuous(1 / (3 - a), x, support=(a, 3)), {3 - a > 0}),
    ],
    ids=sympy.sstr,
)
def test_what_the_symbols_must_satisfy(model, conditions):
    assert all(
        sympy.And(*model.conditions()).subs(symbol, value)
        == sympy.And(*conditions).subs(symbol, value)
        for symbol in model.free_symbols
        for value in (-1, 0, R(1, 2), 1, R(3, 2), 2, 3, 4)
    )
    assert len(model.free_symbols) == 1


@pytest.mark.parametrize(
    "ask",
    [
        lambda: pk.Categorical.uniform([(1, 2), (1, 2, 3)]).mean(),
        lambda: pk.Categorical.uniform([(1, 2), (1, "a")]).mean(),
        lambda: pk.Categorical.uniform([(1, 2)]).cdf((1,)),
        lambda: pk.Dirichlet([1, 2, 3]).pdf([1, 0]),
        lambda: pk.Dirichlet([1, 2, 3]).pdf([1, 0, 0, 0]),
        lambda: pk.Multinomial(1, [0, 1]).pmf((0, 1, 0)),
        lambda: pk.Continuous(1, x, support=(F(7, 3), R(7, 3))),
        lambda: pk.Continuous(1, x, support=(a + 1, 1 + a)),
        lambda: pk.Continuous(1, x, support=(oo, oo)),
        lambda: pk.Continuous(1, x, support=(0,)),
        lambda: pk.Continuous(1, x, support=(0, 1, 2)),
        lambda: pk.Continuous(1, (x, y), support=[(0, 1)]),
        lambda: pk.Continuous(1, (x, y), support=[(0, 1)] * 3),
        lambda: pk.Continuous(1, (x, x), support=[(0, 1)] * 2),
        lambda: pk.Continuous(1, (), support=[]),
        lambda: pk.Dirichlet({1: 2}),
        lambda: pk.Dirichlet({1, 2}),
        lambda: pk.Dirichlet(frozenset([1, 2])),
        lambda: pk.Dirichlet("12"),
        lambda: pk.kl_divergence(pk.Poisson(1), pk.Exponential(1)),
        lambda: pk.kl_divergence(pk.Exponential(1), pk.Poisson(1)),
        lambda: pk.kl_divergence(pk.Dirichlet([1, 2]), pk.Dirichlet([1, 2, 3])),
    ],
)
def test_things_of_the_wrong_shape(ask):
    with pytest.raises(InputError):
        ask()


@pytest.mark.parametrize(
    ("pdf", "support"),
    [
        (x**2 + 1 - exp(-x), [(0, 3)]),
        (x - sin(x), [(0, 1)]),
        (1 + sin(20 * x), [(0, 10)]),
        (x**5 - x + R(3, 5), [(0, 1)]),
        (exp(-x) - (1 + x) * exp(-2 * x), [(0, oo)]),
        (-x * sympy.log(x), [(0, 1)]),
        (x**2 + y**2 - x * y, [(0, 1), (0, 1)]),
        ((y**2 - x**2) * exp(-y), [(-y, y), (0, oo)]),
        (sin(x + y), [(0, pi / 2), (0, pi / 2)]),
    ],
    ids=str,
)
def test_a_density_that_is_never_negative_is_accepted(pdf, support):
    variables = (x, y)[: len(support)]
    assert pk.Continuous(pdf, variables, support, normalize=True).conditions() == []


@pytest.mark.parametrize(
    ("pdf", "support"),
    [
        (x**2 + 1 - 2 * exp(-x), [(0, 3)]),
        (x**5 - x + R(1, 2), [(0, 1)]),
        ((x - R(1, 3)) ** 2 - R(1, 10**20), [(0, 1)]),
        (exp(-x / 2) / 2 - exp(-x / 3) / 10**6, [(0, oo)]),
        (1 + R(101, 100) * x * y, [(-1, 1), (-1, 1)]),
    ],
    ids=str,
)
def test_a_density_that_is_negative_in_a_small_or_far_place_is_refused(pdf, support):
    with pytest.raises(InputError, match="negative on part"):
        pk.Continuous(pdf, (x, y)[: len(support)], support, normalize=True)


def test_a_density_needs_symbols_for_its_variables():
    for variable in (x + 1, sympy.pi, (x, y**2)):
        with pytest.raises(InputError, match="Symbol"):
            pk.Continuous(1, variable)


@pytest.mark.parametrize(
    ("pdf", "support", "least", "most"),
    [
        (1 + a * (x - R(1, 2)), [(0, 1)], -2, 2),
        (1 + a * (x**2 - x + R(1, 6)), [(0, 1)], -6, 12),
        (1 + a * sympy.cos(2 * pi * x), [(0, 1)], -1, 1),
        (1 + a * (1 - 2 * x) * (1 - 2 * y), [(0, 1), (0, 1)], -1, 1),
        ((a * exp(-(x**2)) + (1 - a) * exp(-((x - 1) ** 2))) / sympy.sqrt(pi), [(-oo, oo)], 0, 1),
    ],
    ids=str,
)
def test_the_range_that_keeps_a_density_from_being_negative(pdf, support, least, most):
    allowed = sympy.And(*pk.Continuous(pdf, (x, y)[: len(support)], support).conditions())
    tried = least - R(1, 100), least, most, most + R(1, 100)
    assert [allowed.subs(a, value) for value in tried] == [False, True, True, False]


def test_a_child_density_is_never_negative_for_any_value_of_its_parent():
    def child(scale):
        parent = pk.RandomVariable(pk.Uniform(0, 1))
        return parent.then(lambda v: pk.Continuous(1 + scale * v * (x**2 - R(1, 3)), x, (0, 1)))

    assert pk.P(child(3) < "1/2") == R(5, 16)
    with pytest.raises(InputError):
        pk.P(child(R(301, 100)) < "1/2")


def test_a_density_learns_the_signs_of_several_symbols():
    model = pk.Continuous(a * p * exp(-a * x - p * y), (x, y), support=[(0, oo)] * 2)
    assert set(model.conditions()) == {a > 0, p > 0}


def test_a_constant_with_no_value_at_one_point_says_so():
    window = pk.Continuous(exp(-a * x), x, support=(0, 1), normalize=True)
    allowed = sympy.And(*window.conditions())
    assert [allowed.subs(a, at) for at in (-1, 0, 1)] == [True, False, True]
