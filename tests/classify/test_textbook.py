"""Worked examples from books, with their values recomputed in fractions.

IIR is Manning, Raghavan and Schütze, chapter 13. J&M is Jurafsky and Martin, 3rd edition.
"""

from fractions import Fraction

import pytest
import sympy

from probkit import UndefinedError, UnsupportedError, check, equivalent
from probkit.classify import CategoricalNaiveBayes, GaussianNaiveBayes, NaiveBayes
from tests.classify.reference import D5, NEWS, NEWS_LABELS

IIR = (
    ["Chinese Beijing Chinese", "Chinese Chinese Shanghai", "Chinese Macao", "Tokyo Japan Chinese"],
    ["c", "c", "c", "not_c"],
)
IIR_TEST = "Chinese Chinese Chinese Tokyo Japan"
JM = (
    [
        "just plain boring",
        "entirely predictable and lacks energy",
        "no surprises and very few laughs",
        "very powerful",
        "the most fun film of the summer",
    ],
    ["-", "-", "-", "+", "+"],
)
JM_TEST, UNSEEN = "predictable with no fun", "boring zz1 zz2 zz3 zz4 zz5 zz6 zz7"
EXERCISE = (
    [
        "good good good great great great",
        "poor great great",
        "good poor poor poor",
        "good poor poor poor poor poor great great",
        "poor poor",
    ],
    ["pos", "pos", "neg", "neg", "neg"],
)
EXERCISE_TEST = "a good good plot and great characters but poor acting"

CASES = [
    (IIR, IIR_TEST, {}, {"c": "81/268912", "not_c": "8/59049"}, "c"),
    (IIR, IIR_TEST, {"kind": "bernoulli"}, {"c": "81/15625", "not_c": "16/729"}, "not_c"),
    (([" ".join(d) for d in NEWS], NEWS_LABELS), D5, {}, {"a": "81/1600000", "i": "1/31104"}, "a"),
    (JM, JM_TEST, {}, {"-": "3/49130", "+": "4/121945"}, "-"),
    (JM, JM_TEST, {"unknown": "smooth"}, {"-": "3/1670420", "+": "4/3536405"}, "-"),
    (JM, JM_TEST, {"unknown": "token"}, {"-": "12/7503125", "+": "1/1012500"}, "-"),
    (JM, UNSEEN, {}, {"-": "3/85", "+": "2/145"}, "-"),
    (JM, UNSEEN, {"unknown": "smooth"}, {"-": "3/4464484762240", "+": "2/2501232064805"}, "+"),
    (JM, "", {}, {"-": "3/5", "+": "2/5"}, "-"),
    (
        JM,
        [],
        {"kind": "bernoulli"},
        {"-": "52242776064/476837158203125", "+": "531441/10737418240"},
        "-",
    ),
    (EXERCISE, EXERCISE_TEST, {}, {"pos": "1/270", "neg": "891/417605"}, "pos"),
    (EXERCISE, EXERCISE_TEST, {"kind": "binary"}, {"pos": "24/1715", "neg": "8/405"}, "neg"),
    ((["bb cc cc", "aa aa cc"], ["A", "B"]), "aa bb cc", {}, {"A": "1/72", "B": "1/72"}, "A"),
]


def assert_answers(model, example, joint, winner):
    joint = {label: Fraction(score) for label, score in joint.items()}
    assert model.scores(example) == joint
    assert all(type(score) is Fraction for score in model.scores(example).values())
    posterior = {label: score / sum(joint.values()) for label, score in joint.items()}
    assert dict(model.posterior(example).items()) == posterior
    working = model.explain(example)
    assert [model.predict(example), *model.predict_many([example]), working.result] == [winner] * 3
    assert working.verify()


@pytest.mark.parametrize(("training", "test", "settings", "joint", "winner"), CASES)
def test_documents(training, test, settings, joint, winner):
    assert_answers(NaiveBayes.fit(*training, **settings), test, joint, winner)


def test_the_lectures_news():
    nb = NaiveBayes.fit(NEWS, NEWS_LABELS)
    assert nb.prior.items() == [("a", Fraction(3, 4)), ("i", Fraction(1, 4))]
    found = [nb.likelihood(word, given=c) for c in "ai" for word in ("US", "Tehran", "Iran")]
    assert list(map(str, found)) == ["3/7", "1/14", "1/14", "2/9", "2/9", "2/9"]
    assert_answers(nb, D5, {"a": "81/268912", "i": "8/59049"}, "a")


def test_the_news_verdict_flips_at_an_alpha_that_can_be_solved_for():
    alpha = sympy.Symbol("alpha", positive=True)
    nb = NaiveBayes.fit(NEWS, NEWS_LABELS, alpha=alpha)
    scores = nb.scores(D5)
    assert equivalent(nb.likelihood("US", given="a"), (5 + alpha) / (8 + 6 * alpha))
    assert nb.posterior(D5).pmf("a").subs(alpha, 1) == sympy.Rational(4782969, 6934265)
    assert nb.distribution(given="i").pmf("US").subs(alpha, 1) == sympy.Rational(2, 9)
    assert round(float(sympy.nsolve(scores["a"] / scores["i"] - 1, 0.5)), 3) == 0.573
    assert [nb.with_alpha(a).predict(D5) for a in ("0.572", "0.574")] == ["i", "a"]
    with pytest.raises(UnsupportedError, match="depends on the symbols"):
        nb.predict(D5)


def test_without_smoothing_the_words_that_zero_each_class_are_named():
    nb = NaiveBayes.fit(*JM, alpha=0)
    assert nb.scores(JM_TEST) == {"-": 0, "+": 0}
    assert nb.log_scores(JM_TEST) == {"-": float("-inf"), "+": float("-inf")}
    for ask in (nb.predict, nb.posterior, nb.explain):
        with pytest.raises(UndefinedError, match=r"'predictable', 'no' in '\+'; 'fun' in '-'"):
            ask(JM_TEST)
    with pytest.raises(UndefinedError, match=r"^example 2: every class scores 0"):
        nb.predict_many(["boring", JM_TEST])


def test_a_tie_shows_in_the_modes_and_the_working():
    nb = NaiveBayes.fit(["aa aa cc", "bb cc cc"], ["B", "A"])
    assert nb.posterior("aa bb cc").modes() == ("A", "B")
    assert "A tie between A, B" in str(nb.explain("aa bb cc"))


TENNIS = """
    Sunny Hot High Weak No, Sunny Hot High Strong No, Overcast Hot High Weak Yes,
    Rain Mild High Weak Yes, Rain Cool Normal Weak Yes, Rain Cool Normal Strong No,
    Overcast Cool Normal Strong Yes, Sunny Mild High Weak No, Sunny Cool Normal Weak Yes,
    Rain Mild Normal Weak Yes, Sunny Mild Normal Strong Yes, Overcast Mild High Strong Yes,
    Overcast Hot Normal Weak Yes, Rain Mild High Strong No"""


@pytest.mark.parametrize(
    ("alpha", "joint"),
    [(0, {"Yes": "1/189", "No": "18/875"}), (1, {"Yes": "6/847", "No": "25/1372"})],
)
def test_mitchells_tennis(alpha, joint):
    days = [day.split() for day in TENNIS.split(",")]
    nb = CategoricalNaiveBayes.fit([d[:4] for d in days], [d[4] for d in days], alpha=alpha)
    assert_answers(nb, ["Sunny", "Cool", "High", "Strong"], joint, "No")


@pytest.mark.parametrize(
    ("ddof", "male", "female"),
    [
        (1, ("80557017/5456792", "682099/172800"), ("19026839/10422520", "260563/2880")),
        (0, ("26852339/1364198", "682099/409600"), ("19026839/7816890", "781689/20480")),
    ],
)
def test_wikipedias_heights_weights_and_feet(ddof, male, female):
    men = [[6, 180, 12], [5.92, 190, 11], [5.58, 170, 12], [5.92, 165, 10]]
    women = [[5, 100, 6], [5.5, 150, 8], [5.42, 130, 7], [5.75, 150, 9]]
    nb = GaussianNaiveBayes.fit(men + women, ["male"] * 4 + ["female"] * 4, ddof=ddof)
    for label, parts in {"male": male, "female": female}.items():
        q, det = map(sympy.Rational, parts)
        expected = sympy.exp(-q) / sympy.sqrt((2 * sympy.pi) ** 3 * det) / 2
        assert equivalent(nb.scores([6, 130, 8])[label], expected)
        assert nb.log_scores([6, 130, 8])[label] == pytest.approx(float(sympy.log(expected)))
    assert nb.distribution(column=0, given="male").mean() == sympy.Rational(1171, 200)
    assert check(nb.posterior([6, 130, 8]).pmf("female"), "1.000")
    working = nb.explain([6, 130, 8])
    assert working.result == nb.predict([6, 130, 8]) == "female"
    assert working.verify()
