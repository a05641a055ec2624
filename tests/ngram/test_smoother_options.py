"""What the smoothers accept, and what they say when the counts cannot supply their discounts."""

from fractions import Fraction as F

import pytest

from probkit import InputError
from probkit.ngram import AddAlpha, Interpolation, Katz, KneserNey, ModifiedKneserNey

# n(r) for r = 0, 1, ...; Good-Turing works up to k = 4.
SPECTRUM = [0, 2000, 600, 280, 160, 100, 120, 0]


def setting(smoother, spectrum=SPECTRUM):
    return smoother.setting(2, 3, lambda most: [*spectrum, *[0] * most][: most + 1])


@pytest.mark.parametrize(("asked", "used"), [(2, 2), (4, 4), (5, 4), (300, 4)])
def test_katz_takes_the_largest_k_that_works_and_says_so(asked, used):
    n, found = SPECTRUM, setting(Katz(asked))
    above = F((used + 1) * n[used + 1], n[1])
    ratios = [(F((r + 1) * n[r + 1], r * n[r]) - above) / (1 - above) for r in range(1, used + 1)]
    assert found.parameters == {f"d{r}": ratio for r, ratio in enumerate(ratios, 1)}
    assert found.counts_told_apart == used + 1
    assert found.fallback.endswith(f"fallback k={used}") if asked != used else not found.fallback


@pytest.mark.parametrize("k", [1, 2, 5, 6])
@pytest.mark.parametrize("spectrum", [[0, 5], [0, 4, 2], [0, 6, 3, 1], [0, 0, 3, 1], [0, 9, 0, 1]])
def test_katz_falls_back_on_half_a_count(spectrum, k):
    found = setting(Katz(k), spectrum)
    assert list(found.parameters.values()) == [(r - F(1, 2)) / r for r in range(1, min(k, 5) + 1)]
    assert found.fallback.endswith(f"1/2 off each count up to {min(k, 5)}")


@pytest.mark.parametrize(
    ("spectrum", "discounts"),
    [
        ([0, 4, 2, 1, 1], (F(1, 2), F(5, 4), 1)),
        ([0, 4, 2, 1, 0], (F(1, 2), F(5, 4), 3)),
        ([0, 6, 3, 4, 1], None),  # D2 is exactly 0
        ([0, 4, 2, 1, 2], None),
        ([0, 0, 2, 1, 1], None),
        ([0, 4, 0, 1, 1], None),
        ([0, 4, 2, 0, 1], None),
    ],
)
def test_modified_kneser_ney_needs_positive_discounts(spectrum, discounts):
    found = setting(ModifiedKneserNey(), spectrum)
    assert tuple(found.parameters.values()) == (discounts or (F(1, 2), 1, F(3, 2)))
    assert bool(found.fallback) == (discounts is None)


def test_each_order_gets_its_own_discounts():
    by_order = {3: [1, 2, 3], 1: [0, 0, 0], 2: ["1/2", "3/2", "5/2"]}
    assert list(setting(ModifiedKneserNey(by_order)).parameters.values()) == [0.5, 1.5, 2.5]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ModifiedKneserNey([1, 1]), "three numbers"),
        (lambda: ModifiedKneserNey([1, 1, 1, 1]), "three numbers"),
        (lambda: ModifiedKneserNey(["1.1", 1, 1]), "D1 must be from 0 to 1"),
        (lambda: ModifiedKneserNey([1, "2.1", 1]), "D2 must be from 0 to 2"),
        (lambda: ModifiedKneserNey([1, 1, "-0.1"]), r"D3\+ must be from 0 to 3"),
        (lambda: ModifiedKneserNey({1: [1] * 3, 3: [1] * 3}), "orders from 1 up"),
        (lambda: setting(ModifiedKneserNey([[1] * 3] * 2)), "for 3 orders, not 2"),
        (lambda: setting(ModifiedKneserNey([[1] * 3] * 4)), "for 3 orders, not 4"),
        (lambda: Interpolation(["1/2", "1/5", "1/7"]), "sum to 59/70, not 1: make the last 3/10,"),
        (lambda: setting(Interpolation(["1/2"] * 2)), "needs 3 weights"),
        (lambda: setting(Interpolation(["1/4"] * 4)), "needs 3 weights"),
        (lambda: Katz(0), "1 or more"),
        (lambda: KneserNey("1.1"), "from 0 to 1"),
        (lambda: AddAlpha(-1), "0 or more"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_the_defaults():
    assert (Katz(), AddAlpha(), KneserNey()) == (Katz(5), AddAlpha(1), KneserNey("3/4"))
