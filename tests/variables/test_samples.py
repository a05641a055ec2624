"""Samples of a symbolic or random size, held to the same model with its draws listed."""

import pickle
from contextlib import suppress
from fractions import Fraction as F
from itertools import product
from statistics import variance

import pytest
import sympy
from scipy import stats

from probkit import (
    Bernoulli,
    Beta,
    Binomial,
    Categorical,
    Cauchy,
    ChiSquared,
    Cov,
    Die,
    E,
    Exponential,
    Gamma,
    Gaussian,
    Geometric,
    InputError,
    NegativeBinomial,
    P,
    Pareto,
    Poisson,
    RandomVariable,
    StudentT,
    UndefinedError,
    Uniform,
    UnsupportedError,
    Var,
    VerificationError,
    draw,
    equivalent,
    iid,
    independent,
    max_of,
    mean_of,
    min_of,
    normal_approximation,
    order_statistic,
    sum_of,
    to_decimal,
    unknown_variables,
    variance_of,
)
from probkit.derivation.working import Derivation

n, k = sympy.symbols("n k", integer=True, positive=True)
theta, v, p = sympy.symbols("theta v p", positive=True)
SKEWED = Categorical({0: "1/2", 1: "1/3", 3: "1/6"})


def each(sample, function):
    return [x.map(function) for x in sample] if isinstance(sample, list) else sample.map(function)


def by_enumeration(function, size):
    """The mean of a function of a list of draws from SKEWED."""
    rows = product(SKEWED.items(), repeat=size)
    return sum(function([x for x, _ in row]) * sympy.prod(m for _, m in row) for row in rows)


@pytest.mark.parametrize(
    ("statistic", "plain", "least"),
    [
        (lambda s: mean_of(s) ** 3, lambda x: F(sum(x), len(x)) ** 3, 1),
        (lambda s: variance_of(s, ddof=1) ** 2, lambda x: variance(map(F, x)) ** 2, 2),
        (lambda s: s[0] * s[1] * sum_of(s) ** 2, lambda x: x[0] * x[1] * sum(x) ** 2, 2),
        (
            lambda s: sum_of(each(s, lambda x: x > 0)) * sum_of(s),
            lambda x: sum(y > 0 for y in x) * sum(x),
            1,
        ),
        (lambda s: max_of(s) * min_of(s), lambda x: max(x) * min(x), 1),
        (lambda s: max_of(s) * s[0], lambda x: max(x) * x[0], 1),
        (lambda s: max_of(s) + mean_of(s), lambda x: max(x) + F(sum(x), len(x)), 1),
        (lambda s: order_statistic(s, 2) ** 2, lambda x: sorted(x)[1] ** 2, 2),
    ],
)
def test_both_kinds_of_sample_agree_with_enumeration(statistic, plain, least):
    formula = E(statistic(iid(SKEWED, n)))
    for size in range(least, 7):
        expected = by_enumeration(plain, size)
        assert formula.subs(n, size) == expected == E(statistic(iid(SKEWED, size)))


@pytest.mark.parametrize(
    ("law", "query"),
    [
        (Uniform(0, theta), lambda s: Var(max_of(s))),
        (Uniform(0, 1), lambda s: P(max_of(s) - min_of(s) <= "1/3")),
        (Uniform(0, 1), lambda s: P(max_of(s) > min_of(s))),
        (Uniform(0, 1), lambda s: Cov(s[0], max_of(s))),
        (Exponential(2), lambda s: E(max_of(s))),
        (Exponential(2), lambda s: P(mean_of(s) > 1)),
        (Gaussian(1, sd=2), lambda s: P(s[0] > mean_of(s))),
        (Exponential(theta), lambda s: P(max_of(s) <= 2)),
        (Poisson(2), lambda s: E(s[0], given=sum_of(s) == 3)),
        (Poisson(2), lambda s: P(min_of(s) == 1)),
        (Geometric("1/3"), lambda s: P(max_of(s) >= 3)),
        (Bernoulli("1/3"), lambda s: P(s[0] == 1, given=sum_of(s) == 1)),
        (Bernoulli("1/3"), lambda s: P(variance_of(s, ddof=0) == 0)),
        (Die(), lambda s: P(sum_of(each(s, lambda x: x == 6)) == 1)),
    ],
)
def test_a_formula_is_right_at_each_small_size(law, query):
    formula = query(iid(law, n))
    for size in range(1, 7):
        assert equivalent(formula.subs(n, size), query(iid(law, size)))


@pytest.mark.parametrize(
    "law",
    [
        Gaussian(1, variance=v),
        Exponential(theta),
        Gamma(2, rate=3),
        ChiSquared(3),
        Cauchy(1, 2),
        Poisson(theta),
        Bernoulli(p),
        Binomial(2, p),
        Geometric("1/3"),
        NegativeBinomial(2, "1/3", "failures"),
    ],
)
def test_a_family_is_closed_under_sums(law):
    found, listed = (sum_of(iid(law, size)).distribution() for size in (n, 3))
    at = "pmf" if law.is_discrete else "pdf"
    assert equivalent(getattr(found, at)(3).subs(n, 3), getattr(listed, at)(3))


def test_published_results():
    uniform, gaussian = iid(Uniform(0, theta), n), iid(Gaussian(0, variance=v), n)
    assert equivalent(Cov(min_of(uniform), max_of(uniform)), theta**2 / (n + 1) ** 2 / (n + 2))
    assert equivalent(E(order_statistic(uniform, k)), k * theta / (n + 1))
    assert equivalent(Var(variance_of(gaussian, ddof=1)), 2 * v**2 / (n - 1))
    assert P(max_of(gaussian) <= 0) == sympy.S.Half**n
    assert mean_of(iid(Exponential(theta), n)).distribution() == Gamma(n, rate=n * theta)
    assert ((n - 1) * variance_of(gaussian, ddof=1) / v).distribution() == ChiSquared(n - 1)
    assert E(sum_of(uniform.map(lambda x: (x - theta / 2) ** 2))) == n * theta**2 / 12
    assert independent(mean_of(gaussian), variance_of(gaussian, ddof=1))
    ten = iid(Uniform(0, 1), 10)
    assert order_statistic(ten, 2).distribution() == Beta(2, 9)
    assert Cov(order_statistic(ten, 3), order_statistic(ten, 7)) == F(3 * 4, 11**2 * 12)
    ten = iid(Gaussian(1, sd=2), 10)
    assert (
        (mean_of(ten) - 1) / (variance_of(ten, ddof=1) / 10) ** "1/2"
    ).distribution() == StudentT(9)


def test_a_moment_that_may_not_exist_states_its_condition():
    formula = Var(mean_of(iid(Pareto(theta, minimum=1), n)))
    assert formula.subs(theta, 3) == 3 / (4 * n)
    assert formula.subs(theta, 2) is sympy.nan
    with pytest.raises(UndefinedError):
        E(mean_of(iid(Cauchy(0, 1), n)))


@pytest.mark.parametrize(
    ("statistic", "plain"),
    [
        (lambda s: sum_of(s) ** 2, lambda x: sum(x) ** 2),
        (lambda s: (sum_of(s) == 3).indicator, lambda x: int(sum(x) == 3)),
        (lambda s: mean_of(s) * s[0], lambda x: F(sum(x), len(x)) * x[0]),
        (
            lambda s: variance_of(s, ddof=0),
            lambda x: F(sum(y * y for y in x), len(x)) - F(sum(x), len(x)) ** 2,
        ),
        (max_of, max),
    ],
)
def test_a_random_size_agrees_with_enumeration(statistic, plain):
    found = E(statistic(iid(SKEWED, RandomVariable(Die(4)))))
    assert isinstance(found, F)
    assert found == sum(by_enumeration(plain, size) for size in range(1, 5)) / 4


def test_compound_distributions():
    count, tries = RandomVariable(Poisson(6)), RandomVariable(Geometric(p))
    total = sum_of(iid(Die(), count))
    assert (Var(total), Cov(count, total)) == (91, 21)
    assert E(Var(total, given=count)) + Var(E(total, given=count)) == 91
    assert float(P(total == 2)) == pytest.approx(stats.poisson(6).pmf([1, 2]) @ [1 / 6, 1 / 36])
    assert sum_of(iid(Bernoulli("1/3"), count)).distribution() == Poisson(2)
    assert sum_of(iid(Exponential(theta), tries)).distribution() == Exponential(p * theta)
    assert P(sum_of(iid(Exponential(1), count)) == 0) == sympy.exp(-6)


@pytest.mark.parametrize("statistic", [mean_of, max_of, lambda s: s[0], lambda s: s[0] * sum_of(s)])
def test_a_sample_that_can_be_empty_needs_a_condition(statistic):
    count = RandomVariable(Binomial(1, "1/2"))
    with pytest.raises(UndefinedError, match="given=N >= 1"):
        E(statistic(iid(Die(), count)))
    assert E(statistic(iid(Die(), count)), given=count >= 1) == E(statistic(iid(Die(), 1)))


def test_draws_like_an_unknown_variable():
    X, N = unknown_variables("X N")
    sample = iid(X, n)
    assert E(variance_of(sample, ddof=1)) == Var(X) == 5 * Var(mean_of(iid(X, 5)))
    assert Cov(sample[0] - mean_of(sample), mean_of(sample)) == 0
    assert equivalent(Var(sum_of(iid(X, N))), E(N) * Var(X) + Var(N) * E(X) ** 2)


def test_draws_that_differ_are_ordered_too():
    assert E(order_statistic([RandomVariable(Uniform(0, b)) for b in (1, 1, 2)], 2)) == F(7, 12)


def test_refusals_and_pickling():
    sample = iid(Die(), n, name="X")
    for call in (
        lambda: sum(sample),
        lambda: sample[-1],
        lambda: E(sample),
        lambda: variance_of(iid(Die(), 1), ddof=1),
        lambda: order_statistic(iid(Die(), 3), 4),
        lambda: order_statistic(sample, n + 1),
        lambda: E(sum_of(iid(Die(), RandomVariable(Uniform(0, 1))))),
    ):
        with pytest.raises(InputError):
            call()
    with pytest.raises(UnsupportedError):
        P(sum_of(sample) == 10)
    copy, first = pickle.loads(pickle.dumps((sample, sample[0])))
    assert Cov(first, sum_of(copy)) == F(35, 12)
    assert repr(copy) == f"<Sample X of n draws from {Die()!r}>"


HEADS = RandomVariable(Binomial(100, "1/2"))
PHI = stats.norm.cdf


@pytest.mark.parametrize(
    ("event", "corrected", "expected"),
    [
        (HEADS <= 55, True, PHI(1.1)),
        (HEADS < 55, True, PHI(0.9)),
        (HEADS <= 55, False, PHI(1)),
        (HEADS >= "54.2", True, 1 - PHI(0.9)),
        (HEADS == 50, True, PHI(0.1) - PHI(-0.1)),
        (HEADS != 50, False, 1),
        ((HEADS > 45) & (HEADS / 100 <= "0.6"), True, PHI(2.1) - PHI(-0.9)),
        (abs(HEADS - 50) > 5, True, 2 * PHI(-1.1)),
        (RandomVariable(Binomial(44, "1/2")) < HEADS, True, 1 - PHI((0.5 - 28) / 6)),
        (mean_of(iid(Bernoulli("1/2"), 100)) <= "0.55", True, PHI(1.1)),
        (sum_of(iid(Categorical.uniform([-1, 1]), 100)) > 10, True, 1 - PHI(1.1)),
        (mean_of(iid(Exponential(1), 25)) > "1.2", False, 1 - PHI(1)),
    ],
)
def test_the_normal_approximation(event, corrected, expected):
    working = pickle.loads(pickle.dumps(normal_approximation(event, corrected)))
    assert working.verify()
    assert float(working.result) == pytest.approx(expected)


def test_the_normal_approximation_for_a_symbolic_size():
    working = normal_approximation(sum_of(iid(Bernoulli("1/2"), n)) <= 55, True)
    assert float(working.result.subs(n, 100)) == pytest.approx(PHI(1.1))


def test_a_wrong_step_of_a_normal_approximation_is_caught():
    working = normal_approximation(HEADS <= 55, True)
    for step in working.steps:
        lines = [list(line) for line in step.statements]
        lines[-1][max(i for i, part in enumerate(lines[-1]) if not isinstance(part, str))] += 1
        wrong = type(step)(step.reason, lines, step.check, *step.arguments, result=step.result)
        with pytest.raises(VerificationError):
            Derivation("", [wrong], wrong.conclusion).verify()


def test_what_the_normal_approximation_refuses():
    with pytest.raises(InputError, match="evenly spaced"):
        normal_approximation(RandomVariable(Exponential(1)) > 1, continuity_correction=True)
    with pytest.raises(UnsupportedError, match="one variable"):
        normal_approximation((HEADS > 1) & (RandomVariable(Die()) > 1))


@pytest.mark.parametrize("function", [sympy.exp, sympy.log])
def test_a_sympy_function_of_a_variable_points_to_map(function):
    with pytest.raises(InputError, match=r"X\.map") as caught:
        function(HEADS)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    assert E(theta * HEADS) == 50 * theta
    assert P(k == HEADS).subs(k, 100) == F(1, 2**100)


def test_a_size_that_is_declared_to_reach_zero_has_an_empty_sum_there():
    m = sympy.Symbol("m", integer=True, nonnegative=True)
    chance = P(sum_of(iid(Gaussian(0, variance=1), m)) > 0)
    assert [chance.subs(m, size) for size in (0, 1, 2)] == [0, F(1, 2), F(1, 2)]


@pytest.mark.parametrize(
    ("law", "statistic", "at_two"),
    [
        (Gaussian(0, sd=1), lambda x: variance_of(x, ddof=0), stats.chi2.cdf(1, 1)),
        (Uniform(0, 1), lambda x: max_of(x) - min_of(x), 0.75),
        (Exponential(1), lambda x: sum_of(x) - x[0], stats.expon.cdf(0.5)),
    ],
)
def test_a_distribution_is_refused_where_one_draw_makes_it_a_point(law, statistic, at_two):
    with pytest.raises(UnsupportedError, match=r"write n as m \+ 1"):
        statistic(iid(law, n)).distribution()
    found = statistic(iid(law, n + 1)).distribution()
    assert float(found.cdf("1/2").subs(n, 1)) == pytest.approx(at_two)


def test_a_family_that_allows_no_draws_needs_no_larger_size():
    assert sum_of(iid(Bernoulli(p), n - 1)).distribution() == Binomial(n - 1, p)


def test_an_empty_sum_has_a_mean_though_a_draw_has_none():
    size = RandomVariable(Binomial(2, "1/2"))
    total = sum_of(iid(Cauchy(0, 1), size))
    assert E(total, given=size == 0) == 0
    with pytest.raises(UndefinedError):
        E(total, given=size > 0)


def test_an_empty_sample_is_named_though_the_others_have_no_known_law():
    with pytest.raises(UndefinedError, match="given=N >= 1"):
        E(mean_of(iid(Die(), RandomVariable(Poisson(2)))))


def test_the_continuity_correction_finds_the_step_of_a_mapped_count():
    count = RandomVariable(Poisson(2))
    for event in (count.map(lambda k: k / 10) <= "1/5", count.map(lambda k: 2 * k) <= 4):
        found = normal_approximation(event, continuity_correction=True).result
        assert float(found) == pytest.approx(stats.norm.cdf(2.5, 2, 2**0.5))
    with pytest.raises(UnsupportedError, match="step"):
        normal_approximation(count.map(lambda k: k * (k + 1)) <= 6, continuity_correction=True)


SIGNS = Categorical({-1: "1/2", 1: "1/2"})


@pytest.mark.parametrize(
    "query",
    [
        lambda c, k: E(variance_of(iid(Die(), 2), ddof=1) * c - F(35, 12) * c),
        lambda c, k: E(sum_of(iid(Bernoulli("1/2"), 4**k)) - 4**k / 2),
        lambda c, k: E(sum_of(iid(SIGNS, 4**k)), given=RandomVariable(Die())),
        lambda c, k: E(sum_of(iid(SIGNS, size := RandomVariable(Die()))) * c, given=size),
    ],
)
def test_a_centred_sum_does_not_hide_a_missing_mean(query):
    with pytest.raises((UndefinedError, UnsupportedError)):
        query(RandomVariable(Cauchy(0, 1)), RandomVariable(Geometric("1/2")))


def test_a_centred_sum_may_have_a_mean_though_its_size_has_none():
    with suppress(UnsupportedError):
        assert E(sum_of(iid(SIGNS, 2 ** RandomVariable(Geometric("1/2"))))) == 0


def test_evidence_on_the_sum_rules_out_an_empty_sample():
    rolls = iid(Die(), RandomVariable(Die()) - 1)
    assert E(mean_of(rolls), given=sum_of(rolls) > 0) == F(7, 2)
    with suppress(UnsupportedError):
        assert E(rolls[0], given=sum_of(rolls) > 0) == F(7, 2)


def test_the_continuity_correction_of_terms_that_move_together():
    tosses, walk = draw("HT", 100, replace=True), sum_of(iid(SIGNS, 100))
    events = [tosses.count("H") - tosses.count("T") <= 10, walk <= 10]
    first, second = (normal_approximation(e, continuity_correction=True).result for e in events)
    assert first == second and to_decimal(first, digits=4) == "0.8643"  # Φ(1.1)
    odd = sum_of(iid(Categorical({1: "1/2", 3: "1/2"}), 2 * RandomVariable(Die())))
    assert "steps of 2" in str(normal_approximation(odd <= 10, continuity_correction=True))


def test_a_sum_beside_a_draw_that_is_read_only_if_it_is_there():
    size = RandomVariable(Die(2))
    tosses = iid(Bernoulli("1/2"), size)
    with suppress(UnsupportedError):
        assert E(sum_of(tosses) * ((size > 1) & (tosses[1] == 1)).indicator) == F(3, 8)
