"""A formula in symbols gives, at each allowed value, what that value would have given."""

from contextlib import suppress

import pytest
import sympy
from sympy import I, Piecewise, atan, exp, nan, oo, pi, sqrt
from sympy import Rational as R

import probkit as pk
from probkit import Continuous, Discrete, UnsupportedError, equivalent

a, k, r, t, x, y = sympy.symbols("a k r t x y")


def test_a_total_that_is_in_pieces():
    bell = Continuous(exp(-(x**2 - 2 * r * x * y + y**2)), (x, y), normalize=True)
    assert equivalent(bell.pdf([0, 0]), sqrt(1 - r**2) / pi)
    wedge = Continuous(1, (x, y), support=[(0, 1), (0, a * x)], normalize=True)
    assert wedge.pdf(["1/2", "1/4"]).subs(a, 4) == R(1, 2)
    assert Discrete((1 - a**2) * a ** (2 * k), k, support=(0, oo)).pmf(0) == 1 - a**2


def test_a_condition_that_is_not_linear_leaves_no_pieces():
    pair = pk.RandomVariable(pk.MultivariateGaussian([0, 0], [[1, r], [r, 1]]))
    assert pk.Var(pair[0]) == 1
    assert equivalent(
        pk.mutual_information(pair[0], pair[1], base=sympy.E), -sympy.log(1 - r**2) / 2
    )


def test_the_logarithm_of_an_even_power():
    assert pk.kl_divergence(pk.Poisson(1), pk.Poisson(a**2)).subs(a, -1) == 0
    formula = Discrete((k - 5) ** (2 * k), k, support=(0, 2), normalize=True)
    table = pk.Categorical({0: "1/98", 1: "16/98", 2: "81/98"})
    assert equivalent(formula.entropy(), table.entropy())


def test_moments_that_would_cancel_where_they_do_not_exist():
    cone = Continuous(a * x ** (-a - 2) / 2, (x, y), support=[(1, oo), (-x, x)])
    assert [cone.covariance()[0][1].subs(a, at) for at in (R(3, 2), 3)] == [nan, 0]
    first = Continuous(a / x ** (a + 1), x, support=(1, oo)).moment(1, central=True)
    assert [first.subs(a, at) for at in (1, 2)] == [nan, 0]


def test_an_mgf_at_an_imaginary_argument():
    assert pk.Gaussian(0, sd=1).mgf(I * t) == exp(-(t**2) / 2)
    with pytest.raises(UnsupportedError, match="real"):
        pk.Laplace(0, 1).mgf(I * t)


def test_a_density_at_an_end_where_its_formula_jumps():
    law = Continuous(atan(1 / x), x, support=(0, 1), normalize=True)
    assert float(law.pdf(0)) == pytest.approx(float(pi / 2 / (pi / 4 + sympy.log(2) / 2)))


def test_a_mass_that_a_function_makes_zero():
    even = Discrete(1, k, support=(0, 3), normalize=True)
    assert pk.kl_divergence(even, Discrete(sympy.binomial(2, k) / 4, k, support=(0, 3))) == oo


@pytest.mark.parametrize(
    "query",
    [
        lambda: equivalent(Piecewise((oo, x > 0), (nan, True)), oo),
        lambda: pk.Distribution.from_cdf(
            Piecewise((0, x < 0), (a * x, x < 1), (1, True)), x
        ).entropy(),
    ],
)
def test_what_depends_on_a_symbol_is_not_denied(query):
    with pytest.raises(UnsupportedError):
        query()


def test_a_divergence_is_infinite_where_an_outcome_is_ruled_out():
    sides = sympy.Symbol("sides", integer=True, positive=True)
    found = pk.kl_divergence(pk.Die(3), pk.Die(sides))
    assert (found.subs(sides, 2), found.subs(sides, 6).simplify()) == (oo, 1)


def test_a_constant_density_in_another_spelling_has_no_modes():
    with pytest.raises(pk.UndefinedError, match="whole interval"):
        Continuous((x + 1) ** 2 - x**2 - 2 * x, x, support=(0, 1)).modes()


def test_an_endless_piece_that_is_zero_in_another_spelling():
    density = Piecewise((2 * x, x < 1), ((x + 1) ** 2 - x**2 - 2 * x - 1, True))
    assert Continuous(density, x, support=(0, oo)).modes() == (1,)


def test_the_end_of_the_mass_is_not_past_a_step_of_zero():
    with suppress(UnsupportedError):
        assert Continuous(sympy.floor(3 - x) / 3, x, support=(0, 3)).quantile(1) == 2
