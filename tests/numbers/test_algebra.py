"""Algebra keeps values, proves identities piece by piece, and refuses what is too large."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from random import Random

import mpmath
import pytest
import sympy
from flint import ctx
from sympy import Eq, Max, Min, Piecewise, exp, oo, sqrt
from sympy import Rational as R

from probkit import (
    Categorical,
    Die,
    E,
    Geometric,
    LimitError,
    P,
    Poisson,
    RandomVariable,
    UnsupportedError,
    equivalent,
    to_decimal,
)
from probkit.numbers.algebra import cancelled, expanded, factored, simplified
from probkit.numbers.normal_forms import tidy

a, b, t = sympy.symbols("a b t")
s = sympy.Symbol("s", positive=True)
n = sympy.Symbol("n", integer=True, positive=True)
PARTS = [a, s, n, 1 - a, R(2, 3), sqrt(s + 1), sqrt(2), exp(a / 2), exp(s - a), 6**n, (1 - a) ** n]
PARTS += [a ** (n - 1), (2 * s) ** a, sympy.factorial(n + 1), sympy.gamma(n), sympy.log(s)]


def random_formula(random, depth):
    if not depth:
        return random.choice(PARTS)
    left, right = random_formula(random, depth - 1), random_formula(random, depth - 1)
    return random.choice([left + right, left - right, left * right, left / (right + 5), left**2])


@pytest.mark.parametrize("seed", range(25))
def test_every_form_has_the_value_of_the_formula(seed):
    formula, point = random_formula(Random(seed), 3), {a: R(-3, 7), s: R(5, 3), n: 3}
    expected = pytest.approx(complex(formula.subs(point)))
    for form in (expanded, cancelled, factored, tidy):
        assert complex(form(formula).subs(point)) == expected
    assert equivalent(tidy(formula), expanded(formula))


def test_algebra_that_is_too_large_is_refused_or_left_undone():
    huge = (a + b + s + t) ** 2000 + 1
    for needed in (expanded, cancelled):
        with pytest.raises(LimitError):
            needed(huge)
    assert factored(huge) == simplified(huge) == tidy(huge) == huge
    for steep in (
        (a**10**9 - 1) / (a - 1),
        2 ** (n + 10**9) + 2**n,
        (3 * a + 3) ** R(10**9 + 1, 2),
    ):
        assert factored(steep) == steep and len(str(tidy(steep))) < 50
    assert equivalent(huge * (a + 1), huge * a + huge)
    assert not equivalent((1 - a) ** 10**9, (1 - a) ** 10**9 + a)


@pytest.mark.parametrize(
    ("left", "right", "same"),
    [
        (Piecewise((1, Eq(t, 0)), ((exp(t) - 1) / t, True)), (exp(t) - 1) / t, True),
        (Piecewise((1, Eq(t, 0)), (exp(t), True)), exp(t), True),
        (Piecewise((2, Eq(t, 0)), (exp(t), True)), exp(t), False),
        (Piecewise((2, Eq(t**2, 2)), (t, True)), t, False),
        (Piecewise((b, Eq(a, b)), (a, True)), a, True),
        (Piecewise((0, Eq(a, 70) & Eq(b, 100)), (a, True)), a, False),
        (Piecewise((0, (t > 100) & (t < R(201, 2))), (t, True)), t, False),
        (Piecewise((0, t < 50), (1, True)), Piecewise((0, t <= 50), (1, True)), False),
        (Piecewise((0, n < 50), (1, True)), Piecewise((0, n <= 49), (1, True)), True),
        (Piecewise((1, n < 2), (n, True)), n, True),
        (Max(a, b) + Min(a, b), a + b, True),
        (Max(t, 0), (t + abs(t)) / 2, True),
        (sympy.sign(t) ** 2, 1, False),
        (Piecewise((3 / (3 - t), t < 3), (oo, True)), 3 / (3 - t), False),
    ],
    ids=str,
)
def test_formulas_in_pieces_are_compared_wherever_both_have_a_value(left, right, same):
    assert equivalent(left, right) == equivalent(right, left) == same


def test_a_point_that_is_not_found_leaves_the_question_open():
    with pytest.raises(UnsupportedError):
        equivalent(Piecewise((1, Eq(exp(t), t + 2)), (t, True)), t)


def test_a_softmax_table():
    weights = [exp(R(-r, 5)) for r in range(12)]
    table = Categorical({r: weight / sum(weights) for r, weight in enumerate(weights)})
    masses = [float(weight / sum(weights)) for weight in weights]
    X = RandomVariable(table)
    assert float(E(X)) == pytest.approx(sum(r * mass for r, mass in enumerate(masses)))
    assert float(P(X > 3)) == pytest.approx(sum(masses[4:]))
    assert float(table.entropy()) == pytest.approx(-sum(m * mpmath.log(m, 2) for m in masses))


def test_a_table_of_square_roots():
    table = Categorical.from_counts({k: 1 / sympy.sqrt(k) for k in range(1, 13)})
    weights = [k**-0.5 for k in range(1, 13)]
    assert float(table.cdf(3)) == pytest.approx(sum(weights[:3]) / sum(weights))


def test_a_mass_with_millions_of_digits_is_held_as_it_is_written():
    mass = Poisson(10**6).pmf(10**6)
    assert to_decimal(mass) == "0.000398942"
    assert pickle.loads(pickle.dumps(mass)) == mass and len(str(mass) + sympy.latex(mass)) < 150
    assert float(Geometric("1e-9").pmf(10**9)) == pytest.approx(1e-9 / mpmath.e)


@pytest.mark.parametrize("scale", [1, sqrt(2)])
def test_a_power_too_long_to_write_out_is_refused(scale):
    with pytest.raises(LimitError, match="logarithm"):
        P((RandomVariable(Die()) * scale) ** 10**9 > 5)


def test_threads_get_their_own_digits_and_leave_the_precision_alone():
    jobs = [(whole, 5 + 37 * whole % 300) for whole in range(2, 200)]
    before = ctx.prec
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda job: to_decimal(sympy.log(job[0]), job[1]), jobs))
    assert ctx.prec == before
    with mpmath.workdps(400):
        assert found == [mpmath.nstr(mpmath.log(w), d, strip_zeros=False) for w, d in jobs]
