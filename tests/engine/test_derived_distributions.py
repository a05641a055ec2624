"""The distribution of a function of continuous or countable variables."""

import pytest
import sympy
from scipy import stats
from sympy import Rational as R
from sympy import exp

import probkit as pk
from probkit import RandomVariable as RV
from probkit import equivalent, iid, joint, min_of
from probkit.testing import assert_close

t = sympy.Symbol("t", real=True)
s = sympy.Symbol("s", positive=True)


@pytest.mark.parametrize(
    ("make", "masses"),
    [
        (lambda n, g: n + 2, {1: 0, 2: exp(-1), 4: exp(-1) / 2}),
        (lambda n, g: g + 1, {1: 0, 2: R(1, 3), 3: R(2, 9)}),
        (lambda n, g: g - 1, {0: R(1, 3), 1: R(2, 9)}),
        (lambda n, g: 2 * g, {2: R(1, 3), 3: 0, 4: R(2, 9)}),
        (lambda n, g: -n, {-2: exp(-1) / 2, 1: 0}),
        (lambda n, g: g % 3, {0: R(4, 19), 1: R(9, 19), 2: R(6, 19), 3: 0}),
        (lambda n, g: min_of(n, 2), {0: exp(-1), 2: 1 - 2 * exp(-1), 3: 0}),
    ],
)
def test_derived_counts_are_not_taken_for_a_family_that_they_only_resemble(make, masses):
    law = make(RV(pk.Poisson(1)), RV(pk.Geometric("1/3"))).distribution()
    assert all(equivalent(law.pmf(k), mass) for k, mass in masses.items())


def test_derived_densities_know_their_ends_and_families():
    u, t, b = RV(pk.Uniform(2, 5)), RV(pk.Gamma(3, rate=2)), RV(pk.Beta(3, 5))
    assert (3 - 2 * u).distribution() == pk.Uniform(-7, -1)
    assert u.distribution(given=u > 3) == pk.Uniform(3, 5)
    assert (5 * t).distribution() == pk.Gamma(3, rate="2/5")
    assert (1 - b).distribution() == pk.Beta(5, 3)
    assert (t + 1).distribution().support == sympy.Interval(1, sympy.oo)
    assert (-t).distribution().support == sympy.Interval(-sympy.oo, 0)
    assert (u + RV(pk.Uniform(10, 11))).distribution().support == sympy.Interval(12, 16)
    assert (2 * b).distribution().pdf(1) == pk.Beta(3, 5).pdf("1/2") / 2
    for step, values in ((sympy.floor, [-5, -4, -3]), (sympy.ceiling, [-4, -3, -2])):
        assert (-u).map(step).distribution() == pk.Categorical.uniform(values)
    assert {s.name for s in (u**2).distribution().variables} == {"x"}
    named_x = (RV(pk.Uniform(0, sympy.Symbol("x"))) ** 2).distribution()
    assert {s.name for s in named_x.variables} == {"y"}


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda u, z: joint(z, 2 * z), "with a joint density"),
        (lambda u, z: joint(u, RV(pk.Die())), "with a joint density"),
        (lambda u, z: RV(pk.Die(2)).then({1: pk.Uniform(0, 1), 2: {"a": 1}}), "sometimes"),
    ],
)
def test_what_has_no_density(make, reason):
    with pytest.raises(pk.UnsupportedError, match=reason):
        make(RV(pk.Uniform(0, 1)), RV(pk.Gaussian(0, sd=1))).distribution()


def test_text_beside_a_count_with_gaps_is_a_number():
    assert (2 * RV(pk.Geometric("1/2"))).distribution().cdf("9/2") == R(3, 4)


def test_a_count_with_gaps_knows_its_support_and_where_it_starts():
    law = (3 * RV(pk.Geometric("1/2")) + 1).distribution()
    assert [at for at in range(2, 6) if at in law.support] == [4]
    assert (law.quantile("1/2"), law.quantile("3/4"), law.cdf(6)) == (4, 7, R(1, 2))
    assert law.free_symbols == set() and law.quantile(0) == 4
    assert (3 * RV(pk.Poisson(s)) + t).distribution().free_symbols == {s, t}


def test_an_observation_that_leaves_a_point_mass_leaves_no_density():
    u, v = iid(pk.Uniform(0, 1), 2)
    chosen = RV(pk.Bernoulli("1/2"))
    with pytest.raises(pk.UnsupportedError, match="points of positive probability"):
        u.distribution(given=chosen * u + (1 - chosen) * v == "1/2")


@pytest.mark.parametrize("scale", [2, -2, 3])
def test_a_multiple_of_a_count_is_in_no_family(scale):
    law = (scale * RV(pk.Poisson(1))).distribution()
    assert (law.pmf(scale), law.pmf(1)) == (exp(-1), 0)
    first, second = iid(pk.Poisson(1), 2)
    assert (first + second - second).distribution(given=second > 0) == pk.Poisson(1)


@pytest.mark.parametrize(
    ("model", "theirs"),
    [
        (pk.Gaussian(3, variance=5), stats.norm(3, 5**0.5)),
        (pk.Gamma(5, rate=3), stats.gamma(5, scale=1 / 3)),
        (pk.Exponential(3), stats.expon(scale=1 / 3)),
        (pk.Beta(5, 3), stats.beta(5, 3)),
    ],
    ids=["Gaussian", "Gamma", "Exponential", "Beta"],
)
def test_a_truncated_density_is_not_taken_for_its_family(model, theirs):
    x = RV(model)
    below, above = x.distribution(given=x < "1/2"), x.distribution(given=x > "1/2")
    assert_close(theirs.pdf(0.25) / theirs.cdf(0.5), below.pdf("1/4"))
    assert_close(theirs.pdf(0.75) / theirs.sf(0.5), above.pdf("3/4"))
    assert below.pdf("3/4") == above.pdf("1/4") == 0


@pytest.mark.parametrize("shift", [-2, 2])
@pytest.mark.parametrize(
    ("model", "theirs"),
    [(pk.Poisson(3), stats.poisson(3)), (pk.Geometric("3/5"), stats.geom(0.6))],
    ids=["Poisson", "Geometric"],
)
def test_a_shifted_count_is_not_taken_for_its_family(model, theirs, shift):
    law = (RV(model) + shift).distribution()
    for at in range(-3, 6):
        assert_close(theirs.pmf(at - shift), law.pmf(at))


def test_the_support_runs_between_the_outermost_pieces():
    spans = {1: pk.Uniform(2, 3), 2: pk.Uniform(5, 7), 3: pk.Uniform(-1, 0)}
    law = RV(pk.Die(3)).then(spans).distribution()
    assert (law.quantile(0), law.quantile(1), law.pdf(4), law.pdf(6)) == (-1, 7, 0, R(1, 6))


def test_a_density_at_a_point_where_its_formula_has_only_a_limit():
    law = (RV(pk.Uniform(0, 1)) + 1 / RV(pk.Cauchy(0, 1))).distribution()
    assert law.pdf(0) == sympy.Rational(1, 4)  # P(-1 < C < 0), as 1/C is Cauchy too
