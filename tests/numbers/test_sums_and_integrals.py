"""Certified sums and integrals hold the value that mpmath finds, or are refused."""

import pickle
from random import Random

import mpmath
import pytest
import sympy
from flint import arb
from sympy import Rational as R
from sympy import binomial, cos, erf, exp, factorial, gamma, log, oo, pi, sin, sqrt

from probkit import LimitError, UndefinedError, UnsupportedError, check, equivalent, to_decimal
from probkit.numbers.enclosure import enclose, precision
from probkit.numbers.indicator import indicator
from probkit.numbers.quadrature import certified_integral
from probkit.numbers.roots import Root
from probkit.numbers.series import certified_sum

x, t = sympy.symbols("x t", real=True)
k = sympy.Symbol("k", integer=True)


def density(z):
    return exp(-(z**2) / 2) / sqrt(2 * pi)


def cdf(z):
    return (1 + erf(z / sqrt(2))) / 2


def poisson(rate):
    return exp(-rate) * sympy.S(rate) ** k / factorial(k)


def assert_holds(number, expected):
    """Rough balls are tested too: in them a wrong bound on a tail would show."""
    for bits in (8, 40):
        found = enclose(number, bits)
        with precision(120):
            assert found.overlaps(arb(mpmath.nstr(expected, 25)) * arb(1, 1e-15))
    assert found.rel_accuracy_bits() > 28


def random_integral(random):
    """A shape times a factor, with the points at which mpmath should cut the range."""
    a, c = R(random.randint(1, 30), 7), R(random.randint(1, 40), 9)
    centre, width = random.choice([1, 30, -500, 10**6]), R(10) ** random.randint(-3, 1)
    shape, cuts = random.choice(
        [
            (exp(-(x**2) / 2), [-oo, 0, oo]),
            (exp(-x) / (1 + exp(-x)) ** 2, [-oo, 0, oo]),
            (exp(-x - exp(-x)), [-9, 0, oo]),
            (1 / (1 + x**4), [-oo, 0, oo]),
            (x ** (a - R(1, 2)) * exp(-c * x), [0, oo]),
            (log(x) ** 2 / (1 + x) ** (3 + a), [0, 1, oo]),
            (exp(-(log(x) ** 2)), [0, 1, oo]),
            (sqrt(5 - x) / sqrt(x), [0, 5]),
        ]
    )
    kinks = [abs(x - c), sympy.Max(x, c), sympy.Piecewise((2, x < c), (1 / (1 + x), True))]
    factor = random.choice([*kinks, cdf(a * x - c), 1 / (1 + exp(c - x)), 2 + sympy.atan(x)])
    return shape * factor, sorted({*cuts, c}), centre, width


@pytest.mark.parametrize("seed", range(30))
def test_an_integral_holds_the_value_of_quadrature_however_narrow_and_distant(seed):
    integrand, cuts, centre, width = random_integral(Random(seed))
    with mpmath.workdps(36 if integrand.has(sqrt(5 - x)) else 22):
        expected = mpmath.quad(
            sympy.lambdify(x, integrand, "mpmath"),
            [sympy.N(cut, 40) if abs(cut) < oo else float(cut) for cut in cuts],
        )
    moved = integrand.subs(x, (x - centre) / width) / width
    low, high = (centre + width * end for end in (cuts[0], cuts[-1]))
    assert_holds(certified_integral(moved, x, low, high), expected)


@pytest.mark.parametrize(
    ("integrand", "low", "high", "exact"),
    [
        (density(x) * cdf(x) ** 9, -oo, -10, cdf(-10) ** 10 / 10),
        (density(x) * cdf(x / sqrt(3)), 0, oo, R(1, 3)),  # a quadrant at correlation 1/2
        (x**2 * exp(-x) / (1 + exp(-x)) ** 2, -oo, oo, pi**2 / 3),
        (R(11, 10) ** x * exp((1 - R(11, 10) ** x) / 1000), 0, oo, 1000 / log(R(11, 10))),
        (sympy.expand(1000 * x * density(1000 * (x - 10**6))), -oo, oo, 10**6),
        (x**3000 * (1 - x) ** 7000, 0, 1, 1 / (10001 * binomial(10000, 3000))),
        (x**-3, sqrt(2), oo, R(1, 4)),
        (x ** R(-99, 100) * exp(-x), 0, oo, gamma(R(1, 100))),
        (log(x) * log(1 - x), 1, 0, pi**2 / 6 - 2),
        (1 / sqrt(2 - x**2), -sqrt(2), sqrt(2), pi),
        (log(abs(x)) * density(x), -oo, oo, -(sympy.EulerGamma + log(2)) / 2),
        (x / (exp(x) - 1), 0, oo, pi**2 / 6),
        (sympy.Max(sin(x), cos(x)), 0, pi, 1 + sqrt(2)),
        (sympy.floor(x) * exp(-x), 0, oo, 1 / (exp(1) - 1)),
        (sympy.asin(x), 0, 1, pi / 2 - 1),
        (sympy.lowergamma(R(1, 3), x) * exp(-x), 0, oo, gamma(R(1, 3)) / sympy.cbrt(2)),
        (sympy.uppergamma(R(100, 3), x), 0, oo, gamma(R(103, 3))),
        (sympy.betainc_regularized(R(1, 2), R(1, 3), 0, x), 0, 1, R(2, 5)),
    ],
)
def test_integrals_whose_value_is_known(integrand, low, high, exact):
    assert to_decimal(certified_integral(integrand, x, low, high), 10) == to_decimal(exact, 10)


def test_the_mean_of_the_largest_of_ten_gaussians():
    mean = certified_integral(10 * x * density(x) * cdf(x) ** 9, x, -oo, oo)
    assert check(mean, "1.53875").kind == "rounded"  # as in tables of normal order statistics


@pytest.mark.parametrize("seed", range(16))
def test_a_sum_holds_the_total_of_its_terms(seed):
    random = Random(seed)
    a, q = R(random.randint(1, 90), 7), R(random.randint(1, 6), 10)
    mass = random.choice([poisson(a), binomial(k + a, k) * q**k, q ** (k**2), (-q) ** k])
    factors = [log(factorial(k + 2)), sympy.floor(k / 3), sympy.Mod(k, 4), abs(k - a)]
    term = mass * random.choice([*factors, sympy.uppergamma(k + 1, a) / factorial(k), sqrt(k)])
    with mpmath.workdps(30):
        at = sympy.lambdify(k, term, "mpmath")
        expected = mpmath.fsum(at(mpmath.mpf(j)) for j in range(220))
    assert_holds(certified_sum(term, k, 0, oo), expected)


@pytest.mark.parametrize(
    ("term", "low", "high", "exact"),
    [
        (1 / (k**2 + 1), -oo, oo, pi / sympy.tanh(pi)),
        ((-1) ** k / (k**2 + 1), 0, oo, (1 + pi / sympy.sinh(pi)) / 2),
        (sympy.Mod(k, 2) / k**3, R(1, 2), oo, 7 * sympy.zeta(3) / 8),
        (k ** R(-3, 2), 1, oo, sympy.zeta(R(3, 2))),
        (gamma(k) / gamma(k + R(5, 2)), 1, oo, 8 / (9 * sqrt(pi))),
        (poisson(10**5) * (k - 10**5) ** 2, 0, oo, 10**5),
        (binomial(2000, k) * k / 2**2000, 0, 2000, 1000),
        (poisson(10**9) * k, 0, oo, 10**9),
        (k * R(99999, 10**5) ** k, 0, oo, 99999 * 10**5),
        (1 / (k**2 + k), 1, 10**9, R(10**9, 10**9 + 1)),
        (2**k, -oo, sqrt(10), 16),
        # One Poisson exceeds another of the same rate in half of the cases that are not ties.
        (
            poisson(300) * sympy.uppergamma(k, 300) / gamma(k),
            1,
            oo,
            (1 - sympy.besseli(0, 600) / exp(600)) / 2,
        ),
    ],
)
def test_sums_whose_value_is_known(term, low, high, exact):
    assert to_decimal(certified_sum(term, k, low, high), 10) == to_decimal(exact, 10)


def test_any_predicate_on_a_count():
    chance = certified_sum(poisson(3) * indicator(sympy.isprime, k), k, 0, oo)
    primes = sum(poisson(3).subs(k, prime) for prime in sympy.primerange(60))
    assert to_decimal(chance, 20) == to_decimal(primes, 20)
    assert "[isprime(k)]" in str(chance) and pickle.loads(pickle.dumps(chance)) == chance


@pytest.mark.parametrize(
    ("accumulate", "formula", "low", "high", "error"),
    [
        (certified_integral, 1 / x, 0, 1, UndefinedError),
        (certified_integral, 1 / x, -1, 1, UndefinedError),
        (certified_integral, x / (1 + x**2), -oo, oo, UndefinedError),
        (certified_integral, density(x) * exp(x**3 / 10**6), 0, oo, UndefinedError),
        (certified_integral, sin(x) / x, 0, oo, UnsupportedError),
        (certified_integral, 1 / cos(x), 0, 3, UnsupportedError),
        (certified_integral, sqrt(x), -1, 1, UnsupportedError),
        (certified_integral, sin(sqrt(cos(x))), 0, 3, UnsupportedError),
        (certified_integral, exp(-t * x**4), 0, 1, UnsupportedError),
        (certified_sum, 1 / (x * log(x)), 2, oo, UndefinedError),
        (certified_sum, (-1) ** x / x, 1, oo, UnsupportedError),
        (certified_sum, 1 / (x - 1000) ** 2, 0, oo, UnsupportedError),
    ],
)
def test_what_is_not_proved_to_converge_is_refused(accumulate, formula, low, high, error):
    with pytest.raises(error) as refusal:
        accumulate(formula, x, low, high)
    assert "_" not in str(refusal.value)


def test_it_is_a_number_that_prints_as_its_integral():
    private = sympy.Dummy("u")
    area = certified_integral(exp(-(private**4)), private, 0, oo)
    assert str(area) == "Integral(exp(-x**4), (x, 0, oo))"
    assert sympy.latex(area) == r"\int\limits_{0}^{\infty} e^{- x^{4}}\, dx"
    assert {area, pickle.loads(pickle.dumps(area))} == {certified_integral(exp(-(x**4)), x, 0, oo)}
    assert R(9, 10) < area < 1 and float(1 - area) == pytest.approx(1 - float(gamma(R(5, 4))))
    assert abs(area.evalf(50) - gamma(R(5, 4)).evalf(60)) < R(1, 10**49)
    assert equivalent((area + 1) ** 2 - area**2, 2 * area + 1) and not equivalent(area, "0.9064")
    with pytest.raises(LimitError, match="fewer digits"):
        to_decimal(area, 10_000)


def test_an_integral_that_is_a_round_number_is_read_but_not_called_exact():
    half = certified_integral(density(x), x, 0, oo)
    assert (to_decimal(half, 3), check(half, "0.5").kind) == ("0.500", "rounded")
    assert check(certified_integral((x**2 - 1) * density(x), x, 0, oo), "0.000").kind == "rounded"
    assert certified_integral(x * density(x), x, -oo, oo) == 0  # by symmetry
    with pytest.raises(UnsupportedError):
        check(half, "1/2")


def test_a_variable_limit_gives_a_cdf_and_quantiles():
    shape = exp(-x) / sqrt(x)
    share = certified_integral(shape / certified_integral(shape, x, 0, oo), x, 0, x)
    assert (share.subs(x, 0), share.subs(x, oo)) == (0, 1)
    assert float(share.subs(x, 2)) == pytest.approx(float(erf(sqrt(2))))
    assert float(share.diff(x).subs(x, 2)) == pytest.approx(float(shape.subs(x, 2) / sqrt(pi)))
    median = Root(sympy.Lambda(x, share - R(1, 2)), 0, 5)
    assert to_decimal(median, 12) == to_decimal(sympy.erfinv(R(1, 2)) ** 2, 12)
