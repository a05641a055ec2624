"""Amounts that are 0, or equal, though they are not spelled so. The values are from calculus."""

import pytest
import sympy
from sympy import Abs, I, Max, Piecewise, cos, exp, log, oo, pi, sin, sqrt
from sympy import Rational as R

import probkit as pk
from probkit import (
    E,
    P,
    ProbkitError,
    UnsupportedError,
    entropy,
    equivalent,
    iid,
    independent,
    joint,
)
from probkit import RandomVariable as RV
from probkit.testing import assert_samples_follow

U, V = iid(pk.Uniform(0, 1), 2)
X, Y = iid(pk.Die(), 2)
Z, N, T = RV(pk.Gaussian(0, sd=1)), RV(pk.Poisson(3)), RV(pk.Exponential(1))
G, B, SHARES = RV(pk.Geometric("1/2")), RV(pk.Bernoulli("1/2")), RV(pk.Dirichlet([1, 1, 1]))
a, b, k, x, y = sympy.symbols("a b k x y")
n, m = sympy.symbols("n m", integer=True, nonnegative=True)
s = sympy.Symbol("s", positive=True)
(W,) = pk.unknown_variables("W")
FEW = RV(pk.Hypergeometric(population=n + 3, successes=n, draws=2))
HEADS = RV(pk.Binomial(n, "1/2"))
NOUGHT = log(6) - log(2) - log(3)


def two_waits(first, second):
    return P(RV(pk.Exponential(first)) + RV(pk.Exponential(second)) < 1)


def erlang(rate):
    return 1 - exp(-rate) * (1 + rate)


def waves():
    return E(U.map(lambda u: cos(2 * pi * n * u) * cos(2 * pi * m * u)))


NEARLY_ONE = 1 + exp(-25)


def two_spellings(u):
    return Piecewise((log(6), u < R(1, 2)), (log(2) + log(3), True))


def rest_of_stick(start):
    return pk.Uniform(start, 1)


AROUND, ABOVE = RV(pk.Uniform(-1, 1)), RV(pk.Uniform(1, 2))

VALUES = {
    "a coefficient that is a power of 0": (lambda: P(U.map(lambda u: u * NOUGHT**2) < 1), 1),
    "a coefficient of 0 on a variable with no mean": (lambda: E(RV(pk.Cauchy(0, 1)) * NOUGHT), 0),
    "a product seen at 0": (lambda: E(ABOVE, given=AROUND * ABOVE == 0), 1 / log(2)),
    "a product seen at 0 in one case": (
        lambda: P(B == 1, given=AROUND * (1 + B * U) == 0),
        log(2) / (1 + log(2)),
    ),
    "a product's density at 0": (lambda: (Z * ABOVE).distribution().pdf(0), log(2) / sqrt(2 * pi)),
    "a count and a constant, rounded": (lambda: E((N + 5 / NEARLY_ONE) // 1), 7),
    "a given Gaussian, rounded": (lambda: E(Z // 1, given=Z - 5 / NEARLY_ONE == 0), 4),
    "a query inside a function": (lambda: E(U.map(lambda u: (u - E(V)) ** 2)), R(1, 12)),
    "a joint density at a corner": (lambda: joint(U, V).distribution().pdf((0, 1)), 1),
    "a remainder's density at its top": (lambda: (T % 1).distribution().pdf(1), 1 / (exp(1) - 1)),
    "a density's formula at a step": (lambda: (G + U).distribution().pdf(x).subs(x, 2), R(1, 4)),
    "a density at a step": (lambda: (G + U).distribution().pdf(2), R(1, 4)),
    "a joint density at a seam": (lambda: joint(B + U, V).distribution().pdf((1, "1/2")), R(1, 2)),
    "a predicate that is 0": (lambda: P(X.satisfies(lambda d: log(d) - log(2) - log(3))), R(5, 6)),
    "a generating function at 0": (lambda: pk.Die(7).mgf(NOUGHT), 1),
    "a quotient just short of whole": (lambda: E(X // NEARLY_ONE), R(5, 2)),
    "a bound just past a count": (lambda: P(G < 3 * NEARLY_ONE), R(7, 8)),
    "a count and a number just beside it": (lambda: P(G - sympy.erfc(20) == 3), 0),
    "a value in two spellings": (lambda: U.map(two_spellings).distribution().cdf(2), 1),
    "outcomes that meet at 0": (
        lambda: (a * Z.map(sympy.sign)).distribution().pmf(0).subs(a, 0),
        1,
    ),
    "one item listed twice": (lambda: pk.Categorical.uniform([NOUGHT, 0]).entropy(), 0),
    "children with one outcome": (lambda: entropy(B.then({0: {NOUGHT: 1}, 1: {0: 1}})), 0),
    "tuples in two spellings": (lambda: entropy(B.map(lambda v: (v * NOUGHT, 1))), 0),
    "a chance that is 1": (lambda: pk.Binomial(3, 1 + NOUGHT).quantile(0), 3),
    "a parent given at its end": (lambda: E(U.then(rest_of_stick), given=a == U).subs(a, 1), 1),
    "a given reciprocal": (lambda: E(Z, given=1 / Z == 2), R(1, 2)),
    "a remainder of twice a remainder": (lambda: E(G.map(lambda g: 2 * (g % 3) % 5)), R(16, 7)),
    "a wave of a frequency that can be 0": (lambda: E((2 * pi * U * N).map(cos)), exp(-3)),
    "its square": (lambda: E((pi * U * N).map(cos) ** 2), (1 + exp(-3)) / 2),
    "two waves that differ": (lambda: waves().subs({n: 2, m: 3}), 0),
    "two that are one": (lambda: waves().subs({n: 2, m: 2}), R(1, 2)),
    "two that are flat": (lambda: waves().subs({n: 0, m: 0}), 1),
    "a complex wave": (lambda: E(U.map(lambda u: exp(2 * pi * I * n * u))).subs(n, 0), 1),
    "one rate in two roots": (
        lambda: two_waits(sqrt(2) + 1, 1 / (sqrt(2) - 1)),
        erlang(sqrt(2) + 1),
    ),
    "in two logarithms": (lambda: two_waits(log(6), log(2) + log(3)), erlang(log(6))),
    "in two formulas": (
        lambda: two_waits(s / (s + 1), 1 - 1 / (s + 1)).subs(s, 1),
        erlang(R(1, 2)),
    ),
    "an exponent of 0": (lambda: E(U.map(lambda u: exp(NOUGHT * u))), 1),
    "an exponent of -1": (lambda: E((U + 1) ** (NOUGHT - 1)), log(2)),
    "a hole in two symbols": (
        lambda: E(U.map(lambda u: exp(a * u) * cos(b * u))).subs({a: 0, b: 0}),
        1,
    ),
    "a hole on a curve": (lambda: E(U.map(lambda u: exp((a * b - 1) * u))).subs({a: 1, b: 1}), 1),
    "powers that cancel": (lambda: E(U**a - U**b).subs({a: -2, b: -2}), 0),
    "series that cancel": (lambda: E(G.map(lambda j: a**j - b**j)).subs({a: 3, b: 3}), 0),
    "a pole that cancels": (lambda: E((U - "1/2") / (U + a)).subs(a, -R(1, 2)), 1),
    "a remainder of a remainder": (lambda: E((2 * (G % 3)) % 3), R(10, 7)),
    "under another modulus": (lambda: P((2 * (G % 7)) % 5 == 4), R(32, 127)),
    "a series past its last term": (
        lambda: E(1 / (n + 1 - RV(pk.Binomial(n, "1/2")))).subs(n, 1),
        R(3, 4),
    ),
    "a pole that goes to infinity": (lambda: E(Z / (1 + abs(a * U))).subs(a, 0), 0),
    "a union that covers a gap": (
        lambda: P((N * (N - 5) == 0).union(1 / N > "1/2")),
        exp(-3) * (4 + R(3**5, 120)),
    ),
    "one that covers a root's": (
        lambda: P((abs(2 * U - "1/2") <= "1/2").union((2 * U - 1) ** "1/2" >= 0)),
        1,
    ),
    "two that cover each other's": (lambda: P((1 / N > 0).union(1 / (N - 1) < 0)), 1),
    "a hole at a jump": (lambda: E((a * U).map(exp), given=a <= B).subs(a, 0), 1),
    "one at the end of a range": (
        lambda: E((n * U).map(exp) * (n * U <= 0).indicator).subs(n, 0),
        1,
    ),
    "a density with a count that drops out": (
        lambda: (N * U - V.map(log)).distribution(given=N < 2).cdf(100),
        1,
    ),
    "a falling line in a Poisson sum": (
        lambda: E(1 / ((shifted := RV((RV(pk.Poisson(1)) + 2).distribution())) * (1 - shifted))),
        2 / exp(1) - 1,
    ),
    "a count that is known beside a real": (lambda: P(E((N * V).map(exp), given=[N, U]) > 0), 1),
    "a divisor that is never 0": (
        lambda: E(U.map(lambda u: cos(u) / (2 + sin(u)))),
        log(1 + sin(1) / 2),
    ),
    "a chance that stays in range": (
        lambda: E(U.then(lambda u: pk.Bernoulli(u * exp(-u)))),
        1 - 2 / exp(1),
    ),
    "an outcome as an exponent": (lambda: E(U.map(lambda u: 2**u)), 1 / log(2)),
    "a fraction as one": (lambda: E((X / 2).map(lambda u: 4**u)), 21),
    "a power of a count": (lambda: (2**G).distribution().pmf(8), R(1, 8)),
    "a sign at an observed 0": (lambda: E(U.map(sympy.sign), given=U == 0), 0),
    "an event there": (lambda: E((U > 0).indicator, given=U + 1 == 1), 0),
    "a share there": (lambda: E(SHARES[1], given=SHARES[0] == 0), R(1, 2)),
    "a child there": (lambda: E(T.then(lambda w: pk.Gaussian(w + 2, sd=1)), given=T == 0), 2),
    "totals of logarithms": (
        lambda: entropy(pk.draw(range(1, 7), 2, replace=True).total(key=log)),
        entropy(X * Y),
    ),
    "an outcome with no mass": (
        lambda: pk.Discrete(k / 3, k, support=(0, 2)).entropy(),
        log(3) / log(2) - R(2, 3),
    ),
    "one that the other model lacks": (
        lambda: pk.kl_divergence(
            pk.Discrete(R(1, 3), k, support=(0, 2)), pk.Discrete(k / 3, k, support=(0, 2))
        ),
        oo,
    ),
    "the end of the mass": (lambda: pk.Continuous(Max(1 - Abs(x), 0), x, (-2, 2)).quantile(1), 1),
    "its start": (lambda: pk.Continuous(Max(1 - Abs(x), 0), x).quantile(0), -1),
    "a density at its end": (lambda: pk.LogNormal(0, sd=1).pdf(a).subs(a, 0), 0),
    "a function outside its piece": (
        lambda: E(pk.min_of((abs(N) + 1).map(log), -1).map(exp)),
        exp(-1),
    ),
}

VALUES_OR_REFUSALS = {
    "divergent terms that cancel": (
        lambda: E(G.map(lambda j: j * sympy.factorial(j - 1) - sympy.factorial(j) + 1)),
        1,
    ),
    "a seam of a mixture": (lambda: P(B == 1, given=B * (X + U) + (1 - B) * 6 * V == 3), R(1, 2)),
    "given two that may be one": (lambda: E(E(B, given=[U, B * U + (1 - B) * V])), R(1, 2)),
    "given two Gaussians that may be one": (
        lambda: E(E(B, given=[Z, Z + B * RV(pk.Gaussian(0, sd=1))])),
        R(1, 2),
    ),
    "one power in two spellings": (lambda: P((2**U) ** 2 == 4**U), 1),
    "one exponent in two": (lambda: P(U ** (sqrt(2) + sqrt(3)) == U ** sqrt(5 + 2 * sqrt(6))), 1),
    "a vector and its part": (lambda: independent(SHARES, SHARES[0]), False),
    "a pair on a line": (lambda: independent(joint(Z, Z), Z), False),
    "a variable left on two points": (lambda: independent(Z, Z > 0, given=abs(Z)), False),
    "one left on a lattice": (lambda: independent(T, N, given=T + N == "5/2"), False),
    "a pair with a point mass": (lambda: E(B, given=joint(Z * B, V) == (0, "1/2")), 0),
    "shares with a point mass": (lambda: joint(U * B, 1 - U * B).distribution().mean()[0], R(1, 4)),
    "events that differ nowhere": (lambda: (U + U.map(exp) < 2) == (U + U.map(exp) <= 2), True),
    "a predicate and a set": (lambda: N.satisfies(lambda j: j in {1, 2}) == N.isin({1, 2}), True),
    "an event that cannot happen": (lambda: entropy((U + U.map(sin) > 5).indicator), 0),
    "information from a mixed variable": (lambda: pk.mutual_information(U * B, B), 1),
    "items that are one": (
        lambda: E(pk.draw([log(6), log(2) + log(3)], 2, replace=False).count_distinct()),
        1,
    ),
    "keys that may be": (
        lambda: sympy.S(
            E(pk.draw([1, 2], 2, replace=False).count_distinct(key=lambda v: a * v))
        ).subs(a, 0),
        1,
    ),
    "a table whose outcomes may meet": (
        lambda: E(RV(pk.Poisson(1)).then(lambda j: pk.Categorical.uniform({j, 0}))),
        R(1, 2),
    ),
    "a gap in a piece that is not used": (
        lambda: E(N.map(lambda j: Piecewise((j / j, j > 0), (0, True)))),
        1 - exp(-3),
    ),
    "a parameter and its exponential": (
        lambda: pk.fisher_information(pk.Cauchy(a, exp(a))),
        (1 + exp(-2 * a)) / 2,
    ),
    "a peak beyond a pole": (
        lambda: pk.derive_map(pk.Laplace(1 / a, 2), pk.Gaussian(0, sd=1), data=[-1, 2]).result[a],
        R(1, 2),
    ),
    "one tail in two spellings": (lambda: equivalent(P(log(4) < W), P(2 * log(2) < W)), True),
    "a beta integral that starts at 0": (lambda: E((n + U**2) ** "1/3").subs(n, 0), R(3, 5)),
    "a ratio that can be 1": (lambda: E((-1) ** (n * RV(pk.Die(2 * m + 2)))).subs({n: 2, m: 1}), 1),
    "a frequency that is a floor": (
        lambda: E(U.map(lambda u: cos(2 * pi * sympy.floor(a) * u))).subs(a, R(1, 2)),
        1,
    ),
    "trials that cannot fail": (lambda: pk.derive_mle(pk.Binomial(a, 1), data=[3]).result[a], 3),
    "pieces that meet at a symbol": (
        lambda: abs(U - s).distribution().mean().subs(s, R(1, 4)),
        R(5, 16),
    ),
    "a variance that cancels": (
        lambda: pk.Var(abs(a * RV(pk.Cauchy(0, 1)))).subs(a, 1) is sympy.nan,
        True,
    ),
    "a series that a pole prolongs": (lambda: E(FEW / (1 + abs(FEW - n))).subs(n, 1), R(1, 2)),
    "a count that starts one": (lambda: E((N + U**2) ** "1/3", given=N < 1), R(3, 5)),
    "a Vandermonde sum with a pole": (
        lambda: E(HEADS.map(lambda j: (-1) ** j * sympy.binomial(j + 5, j))).subs(n, 1),
        R(-5, 2),
    ),
    "one with no trials": (lambda: E(HEADS.map(lambda j: j * sympy.binomial(n, j))).subs(n, 0), 0),
    "signs with no trials": (lambda: E(HEADS.map(lambda j: (-1) ** j * j**2)).subs(n, 0), 0),
    "a pole that a coefficient hides": (
        lambda: E(sqrt(n) * U ** "-3/2" * (n / 10 < U).indicator).subs(n, 0),
        0,
    ),
    "a variable that drops out of what is seen": (
        lambda: P(N == 0, given=[N * U + V * V == "1/2", N < 2]),
        R(1, 4),
    ),
    "one that a symbol drops": (
        lambda: E(V, given=a * U + (1 - a) * V == "1/4").subs(a, 0),
        R(1, 4),
    ),
    "a point mass that an observation makes": (
        lambda: U.distribution(given=[U + N * V == "1/2", N < 2]).mean(),
        R(2, 5) / 2 + R(3, 5) / 4,
    ),
    "a step of a Gaussian": (
        lambda: independent(Z, Z.map(lambda z: Piecewise((1, z * z > 1), (0, True)))),
        False,
    ),
    "signs in runs": (
        lambda: bool(abs(E((-1) ** (N // 2)) - exp(-3) * (cos(3) + sin(3))) < R(1, 10**12)),
        True,
    ),
    "a point mass that can vanish": (
        lambda: E((coin := RV(pk.Bernoulli(a))), given=coin * Z == 0).subs(a, 1) == 0,
        False,
    ),
    "the last of the mass": (lambda: pk.min_of(G, 3000).distribution().quantile(1), 3000),
    "stars and bars at 0": (lambda: equivalent(sympy.binomial(n - 1, n), 0), False),
    "a function that asks for a type": (
        lambda: E(N.map(lambda j: 1 if type(j) is int and j * j == 49 * 49 + 0 * j else 0)),
        exp(-3) * 3**49 / sympy.factorial(49),
    ),
}

NO_VALUE = {
    "a correlation with 0": lambda: pk.Corr(X, X * NOUGHT),
    "a branch on a formula": lambda: E(X.map(lambda d: 1 if a - d else 0)),
    "a key that compares a symbol": lambda: E(
        pk.draw(range(5), 2, replace=True).count(lambda v: v == a)
    ),
    "a child of a parent at its end": lambda: E(U.then(rest_of_stick), given=U == 1),
    "a polygamma of order 1/2": lambda: pk.to_decimal(sympy.polygamma(R(1, 2), sqrt(2))),
    "a pole at an end that is a count": lambda: E(T ** "-4/3", given=[T > N, N < 2]),
    "at the other end": lambda: E((N + 1 - U) ** "-4/3" * U ** "1/2", given=N < 2),
    "a divisor of 0": lambda: E(U / NOUGHT),
    "a ratio at an observed 0": lambda: E(U / U, given=U == 0),
    "a cotangent of 0": lambda: P(N.map(sympy.cot) ** 2 >= 0),
    "a tangent's pole": lambda: P((pi * N / 2).map(sympy.tan) >= 0, given=N < 5),
    "an arcsecant within 1": lambda: E(U.map(sympy.asec).map(sympy.sec)),
    "a condition that cannot hold": lambda: P(U > "1/2", given=U + U.map(sin) > 5),
    "a joint density's mean": lambda: pk.Continuous(
        y / 2, (x, y), [(-1 / y, 1 / y), (0, 1)]
    ).mean(),
    "a posterior's heavy tail": lambda: E(
        T * Z, given=T.then(lambda w: pk.Gaussian(0, sd=exp(-w) * (1 + w) ** 2)) == 0
    ),
    "entropies of two kinds": lambda: entropy(4 * U * B, given=B),
    "counts that are all 0": lambda: E(N.then(lambda j: pk.Categorical.from_counts({0: j, 1: j}))),
    "a line against a square": lambda: pk.kl_divergence(
        pk.Dirichlet([1, 1]), pk.MultivariateUniform([0, 0], [1, 1])
    ),
    "a mean of both signs": lambda: ((2 * B - 1) * 2**G).distribution().mean(),
    "outcomes that depend on a symbol": lambda: (a < X).outcomes,
}


def same(found, right):
    if isinstance(right, bool):
        return found is right
    return found is not sympy.nan and equivalent(found, right)


@pytest.mark.parametrize("name", VALUES)
def test_the_value(name):
    query, right = VALUES[name]
    found = sympy.S(query())
    assert not found.has(sympy.nan)
    assert abs(complex(found - right)) < 1e-12 if right != oo else found == oo


@pytest.mark.parametrize("name", VALUES_OR_REFUSALS)
def test_the_value_or_a_refusal(name):
    query, right = VALUES_OR_REFUSALS[name]
    try:
        found = query()
    except (UnsupportedError, pk.LimitError):
        return
    assert same(found, right)


@pytest.mark.parametrize("name", NO_VALUE)
def test_no_number_where_there_is_none(name):
    with pytest.raises(ProbkitError):
        NO_VALUE[name]()


def test_samples_of_a_joint_density_whose_cdf_cancels_in_floats():
    firsts = [first for first, _ in joint(RV(pk.Beta(30, 30)), U).distribution().sample(20, seed=1)]
    assert_samples_follow(firsts, pk.Beta(30, 30))
