"""Short numbers stay with Python, long ones go to FLINT, and algebra stops where it would crawl."""

from fractions import Fraction as F
from itertools import islice
from unittest.mock import Mock

import flint
import pytest
import sympy
from sympy import Rational as R

from probkit import LimitError, equivalent, to_decimal
from probkit.numbers import arithmetic, comparing, enclosure, rational
from probkit.numbers.decimals import units
from probkit.numbers.enclosure import enclose
from probkit.numbers.factored import Factored
from probkit.numbers.logarithms import _factors, exp_of, in_base, log_sum
from probkit.numbers.reading import whole_number
from probkit.numbers.roots import Root, sign_at
from probkit.numbers.tidying import _expandable, _powers_apart, tidy
from tests.oracles.effort import calls_in

x, y, z, n = sympy.symbols("x y z n")

# Each with about the size at which FLINT starts to pay.
WORK = {
    "printing": (2000, lambda bits: rational.digits_of(2**bits)),
    "reading": (600, lambda digits: rational.integer_of("7" * digits)),
    "reducing": (8000, lambda bits: rational.fraction(2**bits + 1, -3)),
    "reducing, long below": (8000, lambda bits: rational.fraction(-3, 2**bits + 1)),
    "a product": (32_000, lambda bits: rational.integer_product([2**99] * (bits // 100))),
    "a power": (32_000, lambda bits: rational.integer_power(1000, bits // 10)),
    "choosing few": (2000, lambda k: rational.binomial_coefficient(9000, k)),
    "choosing most": (2000, lambda k: rational.binomial_coefficient(9000, 9000 - k)),
    "a denominator": (8000, lambda bits: rational.over_one_denominator([F(1, 2**bits), 3])),
    "a series": (2000, lambda bits: rational.series_sum(F(1), [(1, 2**bits), (1, 3)])),
}


@pytest.mark.parametrize("name", WORK)
@pytest.mark.parametrize("scale", [0.01, 0.9, 1.1, 2])
def test_flint_takes_over_from_python(name, scale, monkeypatch):
    (size, work), watched = WORK[name], Mock(wraps=flint)
    watched.fmpz.lcm = flint.fmpz.lcm
    monkeypatch.setattr(rational, "flint", watched)
    work(int(size * scale))
    assert bool(watched.mock_calls) is (scale > 1)


@pytest.mark.parametrize("count", [9, 60, 70, 900])
def test_many_equal_factors_become_a_power(count):
    calls = calls_in(lambda: arithmetic.product([F(2, 3)] * count))
    assert ("integer_power" in calls) is (count > 64)


@pytest.mark.parametrize("bits", [450, 550, 9000])
def test_a_long_base_is_not_factored_to_take_its_root(bits):
    base = F(2**bits + 1, 3)
    root = arithmetic.power(base, F(-3, 2))
    assert isinstance(root, Factored) is (bits > 500)
    assert float(enclose(root, 60).log()) == pytest.approx(-1.5 * rational.float_log(base))
    assert arithmetic.power(base**3, F(2, 3)) == base**2
    assert arithmetic.power(-(2**bits), F(1, 2)).is_real is False
    assert isinstance(arithmetic.power(base, F(2)), F)


@pytest.mark.parametrize(
    ("powers", "stays_factored"),
    [
        ([(F(1, 2), prime) for prime in sympy.primerange(282)], False),  # 60 of them
        ([(F(1, 2), prime) for prime in sympy.primerange(284)], True),
        ([(F(1, 9000), 2)], False),
        ([(F(1, 101), 2), (F(1, 103), 3)], True),
        ([(F(1, 400), 32_749)], False),  # 15 bits
        ([(F(1, 400), 32_771)], True),
        ([(F(1, 150), 32_771), (F(1, 150), 32_779)], False),
        ([(F(1, 160), 32_771), (F(1, 160), 32_779)], True),
    ],
    ids=range(8),
)
def test_a_product_of_roots_is_simplified_while_that_is_quick(powers, stays_factored):
    assert exp_of(log_sum(powers)).has(Factored) is stays_factored


def test_a_long_power_of_a_prime_is_divided_out_in_few_steps():
    assert calls_in(lambda: _factors.__wrapped__(3**5000))["round"] == 13


def test_a_short_sum_of_logarithms_may_be_a_multiple_of_its_base():
    for primes, whole in ((8, True), (9, False), (10, False)):
        base = sympy.primorial(primes)
        assert (in_base(log_sum([(3, base)]), base) == 3) is whole
        assert equivalent(in_base(log_sum([(3, base)]), base), 3)


@pytest.mark.parametrize(
    ("make", "small", "large"),
    [
        (lambda size: (1 - x) ** size * x + x, 58, 61),
        (lambda size: sympy.Add(*[(x + k) ** 2 for k in range(1, size)]), 76, 84),
        (lambda size: (x + y + z + 1) ** size + x, 20, 21),  # 1,771 terms, and 2,024
        (lambda size: (x + y + z + 1) ** -size + x, 20, 21),
        (lambda size: sympy.prod(x + y + k * z for k in range(1, size + 1)) + x, 6, 7),
    ],
    ids=["degree", "length", "terms", "terms below", "factors"],
)
def test_tidying_stops_at_what_nobody_would_read(make, small, large):
    assert [_expandable(make(size)) for size in (small, large, large + 5)] == [True, False, False]
    assert tidy(make(large)) == make(large)


def test_in_two_symbols_most_terms_merge():
    assert tidy(sympy.prod(x + y + k for k in range(8)) / (x**2 + x * y + 7 * x)).args[0] == 1 / x


@pytest.mark.parametrize(
    ("base", "factors"),
    [
        (R(2, 3), {2: 1, 3: -1}),
        (R(1, 12), {2: -2, 3: -1}),
        (R(12), {2: 2, 3: 1}),
        (R(2**20, 3**12), {2: 20, 3: -12}),
        (R(2**20, 3**13), None),  # past 10^12, factoring may be slow
        (R(2**41), None),
        (R(-6), None),
        (R(7), None),
    ],
    ids=str,
)
def test_a_power_of_a_short_fraction_comes_apart_into_primes(base, factors):
    found = _powers_apart(sympy.Pow(base, n, evaluate=False))
    assert {power.base: times for power, times in found} == (factors or {})


@pytest.mark.parametrize(
    ("value", "tries_all"),
    [
        (1 + sympy.exp(-100), True),
        (1 + sympy.exp(-101), False),
        (1 + sympy.exp(R(300, 7) * x), False),
        (sympy.Add(*sympy.symbols("t:600")), True),
        (sympy.Add(*sympy.symbols("t:603")), False),
    ],
    ids=range(5),
)
def test_a_proof_of_zero_factors_only_what_is_small(value, tries_all, monkeypatch):
    monkeypatch.setattr(comparing.sympy, "factor", lambda same, deep: same, raising=False)
    forms = comparing._normal_forms(value)
    assert (next(forms) and next(forms, None) is not None) is tries_all


@pytest.mark.parametrize("bits", [100, 3000])
def test_newtons_method_doubles_the_digits_of_a_root(bits):
    fresh = iter(range(2, 9))

    def work():
        return enclose(Root(sympy.Lambda(x, sympy.exp(x) - bits - next(fresh)), 1, 900), bits)

    calls = calls_in(work)
    assert calls["_halved"] == 1 and calls["ball"] < 250
    assert bits - 9 < work().rel_accuracy_bits() < bits + 140


@pytest.mark.parametrize("bits", [100, 600])
@pytest.mark.parametrize(("low", "high"), [(1, 5), (2, 10), (-61, 3 + R(1, 7))])
@pytest.mark.parametrize("direction", [1, -1])
def test_halving_finds_a_root_where_the_slope_has_no_ball(low, high, direction, bits):
    kinked = direction * (sympy.Max(x, 3) + x - 6)
    found = enclose(Root(sympy.Lambda(x, kinked), low, high), bits)
    assert found.contains(3) and found.rel_accuracy_bits() > bits - 30


def test_digits_of_an_irrational_take_few_passes_at_little_extra_precision(monkeypatch):
    watched = Mock(wraps=enclose)
    monkeypatch.setattr(enclosure, "enclose", watched)
    assert to_decimal(sympy.pi, 30) == "3.14159265358979323846264338328"
    precisions = [call.args[1] for call in watched.mock_calls]
    assert len(precisions) <= 5 and 180 < max(precisions) < 220


@pytest.mark.parametrize("function", [x**3 - 2, 2 - x**3])
def test_the_sign_of_a_function_at_a_point_is_read_from_its_ball(function):
    found = [sign_at(sympy.Lambda(x, function), R(at)) for at in (1, 2)]
    assert found == [sympy.sign(function.subs(x, at)) for at in (1, 2)]
    assert "compare" not in calls_in(
        lambda: [sign_at(sympy.Lambda(x, function), R(at)) for at in (1, 2)]
    )


@pytest.mark.parametrize("digits", [15, 300])
def test_a_root_is_evaluated_once_at_a_little_more_than_the_digits_asked(digits, monkeypatch):
    watched = Mock(wraps=enclose)
    monkeypatch.setattr("probkit.numbers.roots.enclose", watched)
    Root(sympy.Lambda(x, x**3 - 3), 1, 2)._eval_evalf(bits := 4 * digits)
    [call] = watched.mock_calls
    assert bits + 25 < call.args[1] < bits + 35


@pytest.mark.parametrize(("gap", "compared"), [(32, False), (33, True), (90, True)])
def test_only_a_value_very_near_a_whole_number_needs_a_proof(gap, compared):
    value = 5 - sympy.sqrt(2) / 2**gap
    assert units(value, 0) == 4
    assert ("compare" in calls_in(lambda: units(value, 0))) is compared


@pytest.mark.parametrize("sign", [1, -1])
def test_the_limit_on_the_size_of_an_irrational(sign, monkeypatch):
    monkeypatch.setattr("probkit.numbers.decimals.MAX_EXPONENT", 50)
    assert to_decimal(sympy.exp(sign * 4999), 2)[-5:] in ("e2171", "-2172")
    with pytest.raises(LimitError):
        to_decimal(sympy.exp(sign * 5001))


@pytest.mark.parametrize(
    ("a", "b", "whole"),
    [(2, 3, True), (2, R(5, 2), False), (R(5, 2), 2, False), (9998, 3, False), (20_000, 3, False)],
)
def test_an_incomplete_beta_is_a_polynomial_for_small_whole_shapes(a, b, whole):
    found = comparing._beta_polynomial(R(a), R(b), sympy.S.Zero, x)
    assert found.has(sympy.betainc_regularized) is not whole


def test_a_ball_that_touches_0_decides_nothing():
    gap = sympy.Abs(sympy.cos(1) ** 2 + sympy.sin(1) ** 2 - 1, evaluate=False)
    for value in (gap, -gap):
        assert comparing._numeric_sign(value, (64,)) is None


@pytest.mark.parametrize("fact", ["integer", "positive", "even"])
def test_the_points_tried_meet_what_a_symbol_is_not(fact):
    symbol = sympy.Symbol("t", real=True, **{fact: False})
    points = islice(comparing.sample_points({symbol}), 30)
    assert not any(getattr(point[symbol], f"is_{fact}") for point in points)


def test_a_whole_number_is_taken_as_it_is():
    assert "exact" not in calls_in(lambda: [whole_number(n, "n", least=1) for n in (1, 2, 99)])
