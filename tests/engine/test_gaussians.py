"""Linear combinations, cones and regressions of Gaussians."""

import math

import pytest
import sympy
from scipy import integrate, stats
from sympy import Rational as R
from sympy import sqrt

import probkit as pk
from probkit import E, P, Var, equivalent, iid, joint
from probkit import RandomVariable as RV
from probkit.testing import assert_close

s = sympy.Symbol("s", positive=True)


@pytest.mark.parametrize(
    "covariance", [[[2, 1, 0], [1, 3, -1], [0, -1, 2]], [[4, -1, 2], [-1, 1, 0], [2, 0, 5]]]
)
def test_gaussian_cones_and_regressions(covariance):
    g = RV(pk.MultivariateGaussian([0, 0, 0], covariance))
    sd = [covariance[i][i] ** 0.5 for i in range(3)]
    rho = {(i, j): covariance[i][j] / (sd[i] * sd[j]) for i, j in ((0, 1), (0, 2), (1, 2))}
    assert_close(
        1 / 8 + sum(map(math.asin, rho.values())) / (4 * math.pi), P(g[0] > 0, g[1] > 0, g[2] > 0)
    )
    quadrant, r = (g[0] > 0) & (g[1] > 0), rho[0, 1]
    # Rosenbaum (1961): the moments of a bivariate normal in its positive quadrant.
    chance, side = 1 / 4 + math.asin(r) / (2 * math.pi), math.sqrt(1 - r * r) / (2 * math.pi)
    assert_close(sd[0] * (1 + r) / math.sqrt(8 * math.pi) / chance, E(g[0], given=quadrant))
    assert_close(sd[0] ** 2 * (1 + r * side / chance), E(g[0] ** 2, given=quadrant))
    assert_close(sd[0] * sd[1] * (r + side / chance), E(g[0] * g[1], given=quadrant))
    matrix = sympy.Matrix(covariance)
    slopes = matrix[0, 1:] * matrix[1:, 1:].inv()
    seen = [g[1] == 2, 3 * g[2] == -3]
    assert E(g[0], given=seen) == 2 * slopes[0] - slopes[1]
    assert Var(g[0], given=seen) == matrix[0, 0] - (slopes * matrix[1:, 0])[0]


def test_gaussians_whose_parents_enter_in_other_ways():
    z, u = RV(pk.Gaussian(1, sd=2)), RV(pk.Uniform(1, 2))
    assert Var(z.then(lambda m: pk.Gaussian(m**2, sd=1))) == 1 + 2 * 16 + 4 * 4
    assert E(u.then(lambda s: pk.Gaussian(s, variance=s)) ** 2) == R(3, 2) + R(7, 3)
    assert E(z * z.then(lambda m: pk.Uniform(m, m + 2))) == 6
    inner = integrate.quad(lambda x: stats.norm(1, 2).cdf(x), 1, 2)[0]
    assert_close(inner, P(z < u))


@pytest.mark.parametrize("bound", [-1, 1])
def test_a_cone_of_gaussians_with_its_tip_off_the_mean(bound):
    a, b = iid(pk.Gaussian(0, sd=1), 2)
    area = integrate.quad(lambda z: stats.norm.pdf(z) * stats.norm.sf(bound - z), 0, 20)[0]
    assert_close(area, P(a > 0, a + b > bound))


def test_gaussians_scaled_by_symbols_and_roots():
    z, w = iid(pk.Gaussian(1, sd=1), 2)
    for scale in (s, sqrt(3)):
        both = joint(z, w).map(lambda v, scale=scale: scale * (2 * v[0] - 3 * v[1] + 5))
        assert equivalent(E(z, given=both == 0), 1 - R(2 * 4, 13))
        assert equivalent(Var(both), 13 * scale**2)


def test_a_gaussian_whose_spread_or_curved_mean_is_another_gaussian():
    z = RV(pk.Gaussian(0, sd=1))
    assert Var(z.then(lambda m: pk.Gaussian(m**2, variance=1 + m**2))) == 2 + 2


def test_a_cone_takes_in_every_condition_that_is_linked_to_it_and_no_other():
    a, b, c, d = iid(pk.Gaussian(0, sd=1), 4)
    assert P(a > b, b > c, d > 1) == P(d > 1) / 6
    assert P(a > b, b > c, c > d) == R(1, 24)
    assert P(a > 0, b > 0, a > b) == R(1, 8) == P(a > 0, b > 0, b + c > 0) / R(3, 2)


def test_two_conditions_on_one_plane_count_once():
    x, y, z = iid(pk.Gaussian(0, sd=1), 3)
    t = sympy.Symbol("t")
    # The wedge x > 0, x + y > 0 has 3/8 of the mass, and the angles from -45° to 90°.
    wedge = sqrt(sympy.pi / 2) * sqrt(2) / 2 / (3 * sympy.pi / 4)
    assert equivalent(E(y, given=[x + y > 0, sqrt(2) * (x + y) > 0, x > 0]), wedge)
    assert equivalent(E(y, given=[x + y > 0, x + t * y > 0, x > 0]).subs(t, 1), wedge)
    tied = [x - y == 0, x > 0, x + z > 0]
    assert equivalent(E(x, given=[*tied, y > 0]), E(x, given=tied))
