"""Queries in which a step needs a fact that need not hold. Each value is worked out by hand."""

import pickle
from fractions import Fraction as F

import pytest
import sympy
from sympy import I, Piecewise, exp, floor, pi, sqrt
from sympy import Rational as R

import probkit as pk
from probkit import E, InputError, P, UndefinedError, UnsupportedError, Var, equivalent, iid
from probkit import RandomVariable as RV

Z, Z2 = iid(pk.Gaussian(0, sd=1), 2)
U, V = iid(pk.Uniform(0, 1), 2)
X, Y = iid(pk.Die(), 2)
H, N, T = RV(pk.Uniform(0, 100)), RV(pk.Poisson(3)), RV(pk.Exponential(3))
G, B, RARE = RV(pk.Geometric("1/2")), RV(pk.Bernoulli("1/2")), RV(pk.Poisson("1/100"))
LABEL = RV(pk.Categorical.uniform("ab"))
t, s, p, x = sympy.symbols("t s p x")
n = sympy.Symbol("n", integer=True, positive=True)
K = RV(pk.Binomial(n, p))
WAIT = B.then({0: pk.Exponential(1), 1: pk.Exponential(2)})
HEADS = X.then(lambda k: pk.Binomial(k, "1/2"))
TENTHS = pk.SampleSpace([0.1, 0.2, 0.3])

VALUES = {
    "a count as a coefficient": (lambda: P(Z * RARE > 0), (1 - exp(-R(1, 100))) / 2),
    "a count times a sum": (lambda: P((Z + 2 * Z2) * N >= 0), (1 + exp(-3)) / 2),
    "a coefficient given as 0": (lambda: P(Z * N == 0, given=N == 0), 1),
    "a uniform times a count": (lambda: P(U * N == U), 3 * exp(-3)),
    "a count in an exponent": (lambda: E((U * RV(pk.Binomial(n, 0))).map(exp)), 1),
    "a Gaussian's mgf": (lambda: E((t * Z).map(exp)), exp(t**2 / 2)),
    "a characteristic function": (lambda: E(Z.map(lambda z: exp(I * z))), exp(-R(1, 2))),
    "that of a wait": (lambda: E(T.map(lambda w: exp(I * t * w))).subs(t, 4), 3 / (3 - 4 * I)),
    "a shifted sight of 0": (lambda: P(T > 0, given=t == T + 1).subs(t, 1), 0),
    "two sights that leave 0": (lambda: P(T > 0, given=[T + Z == 1, Z == 1]), 0),
    "a density whose pieces follow a floor": (
        lambda: (4 * U).distribution(given=(4 * U) // 1 > (4 * U) // 2).mean(),
        F(5, 2),
    ),
    "a heavy tail scaled by 0": (
        lambda: (t * RV(pk.Cauchy(0, 1))).distribution().cdf(2).subs(t, 0),
        1,
    ),
    "an mgf scaled by 0": (lambda: (t * Z + 1).distribution().mgf(1).subs(t, 0), exp(1)),
    "an angle of 0": (lambda: P(N.map(sympy.atan) > 0), 1 - exp(-3)),
    "an angle of 0 as a factor": (
        lambda: P(Z * sympy.atan(k := sympy.Symbol("k", integer=True)) == 0).subs(k, 0),
        1,
    ),
    "an identity": (lambda: P((U + 1) ** 2 == U**2 + 2 * U + 1), 1),
    "its opposite": (lambda: P((U + 1) ** 2 != U**2 + 2 * U + 1), 0),
    "no identity": (lambda: P(U + U.map(exp) == 2), 0),
    "floats in a predicate": (lambda: P(TENTHS.event(lambda w: w <= 0.3)), 1),
    "floats in a set": (lambda: P(TENTHS.event(lambda w: w in {0.1, 0.3})), F(2, 3)),
    "fractions in a set": (lambda: P(TENTHS.event(lambda w: w in {F(1, 10)})), F(1, 3)),
    "floats as keys": (lambda: E(TENTHS.variable({0.1: 3, 0.2: 6, 0.3: 0}.__getitem__)), 3),
    "a sum of float outcomes": (
        lambda: P(pk.SampleSpace([0.1, 0.2], repeat=2).event(lambda w: sum(w) == 0.3)),
        F(1, 2),
    ),
    "outcomes that always differ": (lambda: pk.entropy(B + t), 1),
    "a table for a count's child": (
        lambda: E((G % 2).then({0: pk.Die(1), 1: pk.Die(3)})),
        R(1, 3) + R(2, 3) * 2,
    ),
    "a parameter out of range, ruled out": (
        lambda: E(Z.then(lambda z: pk.Poisson(z)), given=Z > 0),
        sqrt(2 / pi),
    ),
    "an alternating sign": (lambda: P((-1) ** G > 0), R(1, 3)),
    "its positive part": (lambda: E(pk.max_of((-1) ** G, 0)), R(1, 3)),
    "a base that can be 0": (lambda: P(B**G == 0), R(1, 2)),
    "a coefficient with a negative top": (lambda: E(G.map(lambda k: sympy.binomial(5 - k, 4))), 1),
    "a factor that is surely 0": (lambda: E((U > 2).indicator * (Z / Z2)), 0),
    "a count's children that are all 0": (
        lambda: E(N, given=[N.then(lambda k: pk.Binomial(k, "1/2")) == 0 for _ in range(4)]),
        R(3, 16),
    ),
    "a point mass after a density": (
        lambda: P(B == 1, given=[B * U == 0, B * V + (1 - B) * (V + 2) == "1/2"]),
        1,
    ),
    "a count as a key": (lambda: E(N.then(lambda k: {k + 1: "1/2", k - 3: "1/2"})), 2),
    "events that rule out a point mass": (lambda: P(B == 1, U < 1, V < 1, given=B * Z == 0), 0),
    "many events given a child's value": (
        lambda: P(B == 1, WAIT > 0, WAIT < 2, given=WAIT == 1),
        2 / (2 + exp(1)),
    ),
    "a child of halves": (
        lambda: P(
            B == 1,
            given=B.then(lambda b: (RV(pk.Poisson(3 if b else s)) / 2).distribution()) == "1/2",
        ).subs(s, 3),
        F(1, 2),
    ),
    "a formula times a count": (lambda: E(N.map(lambda k: t * k + pi * k**2)), 3 * t + 12 * pi),
    "a fractional part": (lambda: E((3 * U).map(sympy.frac)), F(1, 2)),
    "a value that a sight rules out": (lambda: E(1 / (X - 1), given=HEADS == 6), F(1, 5)),
    "a constant given a sight": (
        lambda: int(pk.independent(pk.min_of(X, 5), X % 2, given=HEADS == 5)),
        1,
    ),
    "a child that may copy its parent": (
        lambda: E(U, given=U.then(lambda u: {u: p, 0: 1 - p}) == "1/4"),
        F(1, 4),
    ),
    "the peak of a scaled triangle": (lambda: (n * U + n * V).distribution().pdf(1).subs(n, 1), 1),
    "a joint density on a seam": (
        lambda: pk.joint(T * (2 * B - 1), U).distribution().pdf((0, t)).subs(t, R(1, 2)),
        F(3, 2),
    ),
    "a density with many cases": (
        lambda: (
            (RV(pk.Uniform(0, r := sympy.Symbol("r", positive=True))) - X).distribution().mean()
            - r / 2
        ),
        -R(7, 2),
    ),
    "a derived joint density seen on a seam": (
        lambda: E(
            B,
            given=B.then(
                {
                    0: pk.joint(X % 2 + U, V).distribution(),
                    1: pk.MultivariateUniform([0, 0], [2, 1]),
                }
            )
            == (1, R(1, 2)),
        ),
        F(1, 2),
    ),
    "an empty sum of a shifted count": (
        lambda: P(pk.sum_of(iid(pk.Gaussian(0, sd=2), G - 1)) == 0),
        F(1, 2),
    ),
    "a way into a cycle": (
        lambda: P(
            pk.MarkovChain([[1 - p, p, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1], [0, 1, 0, 0]], start=0)[n]
            == 1
        ).subs({n: 4, p: R(1, 4)}),
        R(1, 4) + R(27, 256),
    ),
    "one corner": (lambda: E(V, given=abs(U - V) == 0), R(1, 2)),
}


def test_an_infinite_density_is_not_taken_for_0():
    chance = P(B == 1, given=t == B * U * V + (1 - B) * Z)
    assert chance.subs(t, 0) in (1, sympy.nan) and chance.subs(t, 2) == 0


@pytest.mark.parametrize("name", VALUES)
def test_values(name):
    query, expected = VALUES[name]
    assert sympy.simplify(query() - expected) == 0


# A formula, and its value at each of some points.
FORMULAS = {
    "a Gaussian's tail": (lambda: P(t * Z > 1), {(0,): 0, (-1,): sympy.erfc(1 / sqrt(2)) / 2}),
    "its sign": (lambda: P(t * Z > 0), {(0,): 0, (-2,): R(1, 2)}),
    "two coefficients": (
        lambda: P(t * Z + s * Z2 >= 0),
        {(0, 0): 1, (0, 1): R(1, 2), (1, 1): R(1, 2)},
    ),
    "a uniform's mgf": (lambda: E((t * U).map(exp)), {(0,): 1, (1,): exp(1) - 1}),
    "a wait's mgf": (lambda: E((t * T).map(exp)), {(0,): 1, (2,): 3, (3,): sympy.nan}),
    "a count that equals a symbol": (lambda: P(t == G), {(R(3, 2),): 0, (2,): R(1, 4), (0,): 0}),
    "or does not": (lambda: P(~(t == G + 0)), {(R(3, 2),): 1, (2,): R(3, 4)}),
    "outcomes that may meet": (
        lambda: pk.min_of(X, t).distribution().pmf(1),
        {(1,): 1, (2,): R(1, 6), (0,): 0},
    ),
    "a squared error": (
        lambda: E(((K + 1) / (n + 2) - p) ** 2).subs(n, 3).subs(p, t),
        {(0,): R(1, 25), (1,): R(1, 25), (R(1, 2),): R(3, 100)},
    ),
    "a divisor that is 0": (lambda: P(1 / (X - t) > 0), {(1,): sympy.nan, (R(3, 2),): R(5, 6)}),
    "equal rates": (lambda: E(T, given=T + RV(pk.Exponential(t)) == 1), {(3,): R(1, 2)}),
    "the end of a support": (lambda: P(U > 0, given=t == U), {(0,): 0, (R(1, 2),): 1}),
    "a divisor that is given": (lambda: E(U / T, given=t == T), {(2,): R(1, 4)}),
    "a pair of parents that never occurs": (
        lambda: P(pk.joint(X, X.then(pk.Die)).then(lambda v: pk.Uniform(v[1], v[0] + t)) < X + 1),
        {(R(1, 2),): 1},
    ),
    "a density that flattens": (
        lambda: (t * Z + 1).distribution().mean(),
        {(0,): 1, (-2,): 1},
    ),
    "a certain success": (lambda: P(RV(pk.Geometric(t)) > 1), {(1,): 0, (R(1, 3),): R(2, 3)}),
}


@pytest.mark.parametrize("name", FORMULAS)
def test_a_formula_holds_at_special_values(name):
    query, values = FORMULAS[name]
    formula = query()
    for point, expected in values.items():
        found = formula.subs(dict(zip((t, s), point, strict=False)))
        assert found is expected or equivalent(found, expected)


CAUCHY = RV(pk.Gamma("1/2", rate="1/2")).then(lambda w: pk.Gaussian(0, variance=1 / w))
TWO_WIDTHS = B.then({0: pk.Uniform(0, 1), 1: pk.Uniform(-1, 1)})
WALK = pk.MarkovChain(lambda k: pk.Categorical.uniform([k - 1, k + 1]), start=1)

REFUSALS = {
    "a single point within a piece": (
        lambda: E(B, given=B * pk.min_of(U**2 + V**2, 5) + (1 - B) * T == 0),
        UnsupportedError,
        "flat at that value",
    ),
    "a binomial coefficient of negatives": (
        lambda: E(N.map(lambda k: sympy.binomial(k - 1, k - 1))),
        UndefinedError,
        "two negative",
    ),
    "a value at a single point": (
        lambda: E(X, given=X + Z**2 + 2 * Z2**2 == 3),
        UnsupportedError,
        "flat at that value",
    ),
    "a value that a count only approaches": (
        lambda: E(N, given=N + 1 / Z == 3),
        UnsupportedError,
        "only tends to it",
    ),
    "a condition compared with True": (
        lambda: P(X.satisfies(lambda k: (t > k) == True)),  # noqa: E712
        UnsupportedError,
        "uses ==",
    ),
    "the rank of a matrix": (
        lambda: E(N.map(lambda k: sympy.Matrix([[k, 20], [1, 1]]).rank())),
        UnsupportedError,
        "matrix",
    ),
    "a limit that depends on a symbol": (
        lambda: (RV(pk.LogNormal(0, sd=t)) + 1).distribution().pdf(1),
        UnsupportedError,
        "limit",
    ),
    "a value that follows where a count is 0": (
        lambda: E(N, given=[U == "1/2", U + N * V == "1/2"]),
        UnsupportedError,
        "follows from the others",
    ),
    "a child seen at a seam": (
        lambda: E(X, given=X.then(lambda k: pk.Uniform(k, k + 2)) == 3),
        UnsupportedError,
        "two pieces",
    ),
    "a count's child seen at a seam": (
        lambda: E(N, given=N.then(lambda k: pk.Uniform(k, k + 2)) == 3),
        UnsupportedError,
        "two pieces",
    ),
    "a value that is only approached": (
        lambda: E(B, given=B / RV(pk.Cauchy(0, 1)) + (1 - B) * Z == 0),
        UnsupportedError,
        "only tends to it",
    ),
    "the truth of a global symbol": (
        lambda: E(X.map(lambda k: k if t else 0)),
        UnsupportedError,
        "is true",
    ),
    "the truth of an item": (
        lambda: E(X.map(lambda k, prizes=(0, t): k if prizes[k % 2] else 0)),
        UnsupportedError,
        "is true",
    ),
    "an impossible sight": (lambda: P(X > 2, given=HEADS == 7), UndefinedError, "probability 0"),
    "a gcd with a symbol": (
        lambda: P(X.satisfies(lambda k: sympy.gcd(k, n) == 1)),
        UnsupportedError,
        "gcd",
    ),
    "a count of what a symbol decides": (
        lambda: E(pk.draw(range(4), 2, replace=False).count(lambda item: item - t)),
        UnsupportedError,
        "depends on its symbols",
    ),
    "a factorial that cancels": (
        lambda: E(N.map(lambda k: k * sympy.factorial(k - 1) / 4**k)),
        UndefinedError,
        "factorial",
    ),
    "a point mass at what is seen": (
        lambda: pk.max_of(U, V).distribution(given=V == "3/8"),
        UnsupportedError,
        "points of positive probability",
    ),
    "a point mass on one of two lines": (
        lambda: (U * (Z + 1)).distribution(given=Z**2 == 1),
        UnsupportedError,
        "points of positive probability",
    ),
    "a point mass that takes all": (
        lambda: pk.max_of(U, t).distribution(),
        UnsupportedError,
        "another form where t >= 1",
    ),
    "a sample that flattens": (
        lambda: P(pk.sum_of(iid(pk.Gaussian(0, sd=1), X).map(lambda v: t * v)) < 1),
        UnsupportedError,
        "another form",
    ),
    "no value of the symbol": (
        lambda: P(X.then(lambda k: pk.Gaussian(0, variance=t * (2 * k - 5))) > 0),
        InputError,
        "every value",
    ),
    "shares that sum to 1": (lambda: pk.mutual_information(U, 1 - U), UnsupportedError, "follows"),
    "a hidden Cauchy": (lambda: E(CAUCHY), UndefinedError, "undefined"),
    "a ratio of Gaussians": (lambda: E(Z / Z2), UndefinedError, "undefined"),
    "an infinite mean": (lambda: E(1 / U), UndefinedError, "infinite"),
    "a covariance without a mean": (lambda: pk.Cov(CAUCHY, X), UndefinedError, "undefined"),
    "a root, squared": (lambda: E(Z.map(lambda z: sqrt(z) ** 2)), UndefinedError, "root"),
    "a sine's inverse": (lambda: E(Z.map(sympy.asin).map(sympy.sin)), UndefinedError, "asin"),
    "a step over itself": (lambda: E(H.map(lambda u: floor(u) / floor(u))), UndefinedError, "by 0"),
    "labels that cancel": (lambda: E(LABEL - LABEL), InputError, "needs numbers"),
    "no labels at all": (lambda: Var(0 * LABEL + X), InputError, "needs numbers"),
    "a child with labels": (
        lambda: P((1 / N).then(lambda q: pk.Categorical({"a": q, "b": 1 - q})) == "a"),
        UndefinedError,
        "by 0",
    ),
    "in": (lambda: E(H.map(lambda u: 1 if u // 10 in {5, 6} else 0)), UnsupportedError, "symbol"),
    "==": (
        lambda: E(H.map(lambda u: Piecewise((1, floor(u) == 50), (0, True)))),
        UnsupportedError,
        "==",
    ),
    "if": (lambda: E(H.map(lambda u: 1 if floor(u) - 73 else 0)), UnsupportedError, "symbol"),
    "isinstance": (
        lambda: E(N.map(lambda k: k if isinstance(k, int) else 0)),
        UnsupportedError,
        "symbol",
    ),
    "str": (lambda: E(H.map(lambda u: int(str(floor(u)) == "73"))), UnsupportedError, "text"),
    "an assumption": (
        lambda: E(H.map(lambda u: 1 if (u - 99).is_positive else 0)),
        UnsupportedError,
        "symbol",
    ),
    "a variable as an outcome": (lambda: P(X.map(lambda k: k + Y) == 7), InputError, "joint"),
    "a distribution as an outcome": (lambda: P(X.map(pk.Die) == 1), InputError, "then"),
    "outcomes that may meet": (lambda: pk.entropy(pk.min_of(X, t)), UnsupportedError, "differ"),
    "a symbol as a state": (lambda: WALK.hit_probability(n, before=0), UnsupportedError, "symbols"),
    "a pole within a beta integral": (
        lambda: E(1 / (1 - 2 * RV(pk.Beta("1/2", 1))) ** 2),
        (UndefinedError, UnsupportedError),
        "infinite|no exact",
    ),
    "a series that does not end": (lambda: E((-3) ** G / (-1 - G)), UndefinedError, "diverges"),
    "a power of unknown parity": (lambda: P(Z**n < 0), UnsupportedError, "negative number"),
    "two point masses": (
        lambda: P(B == 1, given=[B * U == 0, (1 - B) * V == 0]),
        UnsupportedError,
        "not together",
    ),
    "an infinite likelihood": (
        lambda: P(B == 1, given=B.then({1: pk.Beta("1/2", 1), 0: pk.Uniform(0, 1)}) == 0),
        UnsupportedError,
        "infinite",
    ),
    "0/0, given a sum of 0": (lambda: E(T / T, given=T + N == 0), UndefinedError, "divides by 0"),
    "a common divisor": (lambda: E(G.map(lambda k: sympy.gcd(k, 9))), UnsupportedError, "symbol"),
    "a corner": (lambda: E(B, given=abs(TWO_WIDTHS) == 0), UnsupportedError, "corner"),
    "a mass or a density": (
        lambda: E(U, given=pk.min_of(U, "1/2")),
        UnsupportedError,
        "point mass",
    ),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_a_refusal_is_public_and_in_the_users_terms(name):
    query, kind, words = REFUSALS[name]
    with pytest.raises(kind, match=words) as caught:
        query()
    copy = pickle.loads(pickle.dumps(caught.value))
    assert getattr(pk, type(copy).__name__) is type(copy) and str(copy) == str(caught.value)
    assert not any(word.startswith("_") for word in str(copy).split())


def test_a_deep_variable_pickles_with_what_it_shares():
    dice = iid(pk.Die(), 2000)
    total, first = pickle.loads(pickle.dumps((sum(dice), dice[0])))
    assert (E(total), pk.Cov(total, first)) == (7000, F(35, 12))
