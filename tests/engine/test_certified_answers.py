"""Long sums, and sums and integrals with no closed form, against SciPy and published values."""

import numpy as np
import pytest
import sympy
from scipy import integrate, special, stats
from sympy import Rational as R

import probkit as pk
from probkit import E, P, Var, iid
from probkit import RandomVariable as RV

Z, Z2 = iid(pk.Gaussian(0, sd=1), 2)
A, B = iid(pk.Uniform(-1, 1), 2)
G, G2 = iid(pk.Geometric("1/2"), 2)
N, BOX = RV(pk.Poisson(3)), RV(pk.NegativeBinomial(51, "1/2", counting="failures"))
SHARES = RV(pk.Dirichlet([2] * 10))
x, p = sympy.symbols("x p")
LOGISTIC = sympy.exp(-x) / (1 + sympy.exp(-x)) ** 2
GOMPERTZ = 1 - sympy.exp((1 - R(11, 10) ** x) / 1000)
k = np.arange(200)


def lifetime():
    age = RV(pk.Continuous(GOMPERTZ.diff(x), x, support=(0, sympy.oo)))
    return P(age < 50, given=age > 40)


def best_exploding_die():
    return E(pk.max_of([6 * (RV(pk.Geometric("5/6")) - 1) + RV(pk.Die(5)) for _ in range(5)]))


def exploding_cdf():
    return np.cumsum([6.0 ** -(n // 6 + 1) * (n % 6 > 0) for n in k])


def area(function, low=-np.inf, high=np.inf):
    return integrate.quad(function, low, high, epsabs=1e-12)[0]


def pairs(function, first, second):
    return (first.pmf(k[:, None]) * second.pmf(k) * function(k[:, None], k)).sum()


def above(first, second, margin=0):
    return first.expect(lambda v: second.cdf(v - margin), lb=first.ppf(1e-14), ub=first.isf(1e-14))


def posterior_mean(prior, child, data):
    parent = RV(prior)
    return E(parent, given=[parent.then(child) == datum for datum in data])


def weighted_mean(weight, low, high):
    return area(lambda v: v * weight(v), low, high) / area(weight, low, high)


VALUES = {
    "one Poisson above another": (
        lambda: P(RV(pk.Poisson(2)) > N),
        lambda: stats.skellam.sf(0, 2, 3),
    ),
    "Poisson entropy": (lambda: pk.entropy(N, base=sympy.E), stats.poisson(3).entropy),
    "a prime count": (
        lambda: P(N.satisfies(sympy.isprime)),
        lambda: stats.poisson.pmf(list(sympy.primerange(100)), 3).sum(),
    ),
    "a count in a set": (
        lambda: P(G.satisfies(lambda n: n in {1, 5} or n > 7)),
        lambda: 2**-1 + 2**-5 + 2**-7,
    ),
    "a correlated rectangle": (
        lambda: P(abs(Z) < 1, Z + Z2 > 1),
        lambda: area(lambda z: stats.norm.pdf(z) * stats.norm.sf(1 - z), -1, 1),
    ),
    "the largest of ten": (
        lambda: E(pk.max_of(iid(pk.Gaussian(0, sd=1), 10))),
        lambda: 1.5387527308,
    ),
    "a logistic function": (
        lambda: E((Z + 1).map(lambda z: 1 / (1 + sympy.exp(-z)))),
        lambda: area(lambda z: stats.norm.pdf(z) * special.expit(z + 1)),
    ),
    "Banach's matchboxes": (
        lambda: E(BOX, given=BOX <= 50),
        lambda: stats.nbinom(51, 0.5).expect(ub=50, conditional=True),
    ),
    "two shares of ten": (lambda: E(SHARES[0] * SHARES[1]), lambda: 2 * 2 / (20 * 21)),
    "an A/B test": (
        lambda: P(RV(pk.Beta(141, 311)) > RV(pk.Beta(131, 321))),
        lambda: area(lambda q: stats.beta.pdf(q, 141, 311) * stats.beta.cdf(q, 131, 321), 0.1, 0.6),
    ),
    "exploding dice": (best_exploding_die, lambda: (1 - exploding_cdf() ** 5).sum()),
    "a logistic variance": (lambda: Var(RV(pk.Continuous(LOGISTIC, x))), lambda: np.pi**2 / 3),
    "a Gompertz lifetime": (lifetime, lambda: 1 - np.exp((1.1**40 - 1.1**50) / 1000)),
    "a distance in a square": (
        lambda: E((A**2 + B**2) ** "1/2"),
        lambda: (np.sqrt(2) + np.arcsinh(1)) / 3,
    ),
    "counts in a circle": (lambda: P(G**2 + G2**2 <= 10), lambda: 11 / 16),
    "an A/B test of 10,000 each": (
        lambda: P(RV(pk.Beta(1200, 8800)) > RV(pk.Beta(1100, 8900))),
        lambda: above(stats.beta(1200, 8800), stats.beta(1100, 8900)),
    ),
    "an A/B test with a margin, under Jeffreys's prior": (
        lambda: P(RV(pk.Beta("241/2", "1761/2")) - RV(pk.Beta("201/2", "1801/2")) > "0.01"),
        lambda: above(stats.beta(120.5, 880.5), stats.beta(100.5, 900.5), 0.01),
    ),
    "two long waits": (
        lambda: P(RV(pk.Gamma(120, rate=10)) - RV(pk.Gamma(100, rate=9)) > 1),
        lambda: above(stats.gamma(120, scale=1 / 10), stats.gamma(100, scale=1 / 9), 1),
    ),
    "a Gaussian above a lognormal": (
        lambda: P(RV(pk.LogNormal(2, sd="1/2")) <= 3 * Z - 2),
        lambda: above(stats.norm(-2, 3), stats.lognorm(0.5, scale=np.exp(2))),
    ),
    "a product with a heavy tail": (
        lambda: P(RV(pk.StudentT(4)) * RV(pk.Uniform(0, 3)) > 2),
        lambda: area(lambda u: stats.t.sf(2 / u, 4) / 3, 0, 3),
    ),
    "a count and a t": (
        lambda: P(N + RV(pk.StudentT(4)) <= 5),
        lambda: stats.poisson.pmf(k, 3) @ stats.t.cdf(5 - k, 4),
    ),
    "the gap between two counts": (
        lambda: E(abs(N - RV(pk.Poisson(2)))),
        lambda: pairs(lambda a, b: abs(a - b), stats.poisson(3), stats.poisson(2)),
    ),
    "a product of counts": (
        lambda: P(N * G > N + 6),
        lambda: pairs(lambda a, b: a * b > a + 6, stats.poisson(3), stats.geom(0.5)),
    ),
    **{
        f"predicted counts from shapes of {r}": (
            lambda r=r: P(
                RV(pk.Gamma(r, rate=2)).then(pk.Poisson)
                > RV(pk.Gamma(r + 1, rate=2)).then(pk.Poisson)
            ),
            lambda r=r: pairs(
                np.greater, stats.nbinom(float(r), 2 / 3), stats.nbinom(float(r + 1), 2 / 3)
            ),
        )
        for r in (12, R(7, 2), 70)
    },
    "whole units of a gamma": (
        lambda: E(RV(pk.Gamma("5/2", rate=1)) // 1),
        lambda: stats.gamma.sf(k + 1, 2.5).sum(),
    ),
    "whole units of an error": (lambda: E(abs(Z) // 1), lambda: stats.halfnorm.sf(k + 1).sum()),
    "an unknown shape": (
        lambda: posterior_mean(pk.Gamma("5/2", rate=1), lambda a: pk.Gamma(a, rate=1), [1, 2]),
        lambda: weighted_mean(lambda a: stats.gamma.pdf([a, 1, 2], [2.5, a, a]).prod(), 0, 60),
    ),
    "a rate with a beta prior": (
        lambda: posterior_mean(pk.Beta(40, 70), pk.Poisson, [3, 1, 2]),
        lambda: weighted_mean(lambda r: stats.beta.pdf(r, 46, 70) * np.exp(-3 * r), 0, 1),
    ),
    "the variance of a sine": (lambda: Var(Z.map(sympy.sin)), lambda: (1 - np.exp(-2)) / 2),
}


@pytest.mark.parametrize("name", VALUES)
def test_values(name):
    query, expected = VALUES[name]
    assert float(query()) == pytest.approx(expected(), rel=1e-8)


OPERANDS = {
    "ten gammas": [(pk.Gamma(10, rate=2), stats.gamma(10, scale=0.5))] * 10,
    "ten Laplaces": [(pk.Laplace(0, 1), stats.laplace())] * 10,
    "five t's": [(pk.StudentT(22), stats.t(22))] * 5,
    "three betas": [(pk.Beta("91/2", 40), stats.beta(45.5, 40))] * 3,
    "four bidders": [(pk.Gaussian(i, sd=1 + i), stats.norm(i, 1 + i)) for i in range(4)],
}


@pytest.mark.parametrize("name", OPERANDS)
def test_the_mean_of_a_maximum(name):
    operands = OPERANDS[name]
    low, high = (
        max(law.ppf(1e-13) for _, law in operands),
        max(law.isf(1e-13) for _, law in operands),
    )
    t = np.linspace(low, high, 20_001)
    right = low + integrate.simpson(1 - np.prod([law.cdf(t) for _, law in operands], axis=0), x=t)
    assert float(E(pk.max_of([RV(model) for model, _ in operands]))) == pytest.approx(
        right, rel=1e-7
    )


def test_the_least_of_ten_counts():
    least = E(pk.min_of(iid(pk.Poisson("15/2"), 10)))
    assert float(least) == pytest.approx((stats.poisson.sf(k, 7.5) ** 10).sum(), rel=1e-8)


def test_a_tail_of_a_wide_extreme_is_a_product():
    t = sympy.Symbol("t")
    below = (R(1, 2) + sympy.atan(t) / sympy.pi) ** 5
    assert pk.equivalent(P(pk.max_of(iid(pk.Cauchy(0, 1), 5)) <= t), below)


def test_a_binomial_of_symbolic_size():
    n, m = sympy.symbols("n m", integer=True, positive=True)
    first, second = iid(pk.Binomial(n, p), 2)
    assert pk.equivalent(P(first % 2 == 0), (1 + (1 - 2 * p) ** n) / 2)
    assert E(first, given=first + second == m) == m / 2
    counts = RV(pk.Multinomial(n, [p, x, 1 - p - x]))
    assert pk.Cov(counts[0], counts[1]) == -n * p * x
