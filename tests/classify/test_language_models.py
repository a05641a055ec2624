import math
import tracemalloc
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from probkit import InputError, UndefinedError
from probkit.classify import NaiveBayes, NGramClassifier
from probkit.ngram import (
    AddAlpha,
    Interpolation,
    Katz,
    KneserNey,
    ModifiedKneserNey,
    NGramModel,
    WittenBell,
)
from tests.classify.reference import D5, NEWS, NEWS_LABELS, argmax

SMOOTHERS = [
    None,
    AddAlpha("1/2"),
    Interpolation([0.7, 0.3]),
    Katz(),
    KneserNey(),
    ModifiedKneserNey(),
    WittenBell(),
]
examples = st.lists(
    st.tuples(st.text("abc", min_size=1, max_size=5), st.sampled_from("xy")), min_size=1, max_size=5
)


def test_by_hand():
    model = NGramClassifier.fit(["a b", "b b", "c"], ["x", "x", "y"])
    # V is a, b, c, </s> and <unk>, for both classes.
    x = Fraction(2, 3) * Fraction(1 + 1, 2 + 5) * Fraction(1 + 1, 1 + 5) * Fraction(2 + 1, 3 + 5)
    y = Fraction(1, 3) * Fraction(0 + 1, 1 + 5) * Fraction(1, 5) * Fraction(1, 5)
    assert model.scores("a b") == {"x": x, "y": y}
    assert model.likelihood("b", after=["a"], given="x") == Fraction(1, 3)
    assert model.models["y"].vocabulary == {"a", "b", "c", "</s>", "<unk>"}
    assert "P(b | a, x)" in str(model.explain("a b"))
    assert "order=2" in repr(model)


def test_unigram_models_are_naive_bayes():
    model = NGramClassifier.fit(NEWS, NEWS_LABELS, order=1)
    document = [*D5, "Paris"]
    assert model.scores(document) == NaiveBayes.fit(NEWS, NEWS_LABELS, unknown="token").scores(
        document
    )


@pytest.mark.parametrize("smoothing", SMOOTHERS, ids=repr)
@settings(max_examples=25)
@given(examples, st.text("abcd", max_size=6))
def test_scores_are_the_prior_times_each_language_model(smoothing, training, test):
    documents, labels = zip(*training, strict=True)
    model = NGramClassifier.fit(documents, labels, tokenizer="characters").with_smoothing(smoothing)
    expected, letters = {}, sorted(set("".join(documents)))
    for label in sorted(set(labels)):
        own = [document for document, name in training if name == label]
        lm = NGramModel.fit(own, 2, smoothing, tokenizer="characters", vocabulary=letters)
        expected[label] = Fraction(len(own), len(labels)) * lm.sentence_probability(test)
    assert model.scores(test) == expected
    if argmax(expected) is None:
        with pytest.raises(UndefinedError, match="every class scores 0"):
            model.predict(test)
        return
    assert (
        model.predict_many([test, list(test)])
        == [model.predict(test)] * 2
        == [argmax(expected)] * 2
    )
    logs = {label: math.log(score) if score else -math.inf for label, score in expected.items()}
    assert model.log_scores(test) == pytest.approx(logs)
    assert model.explain(test).verify()
    assert model.explain(test, most=2).verify()


@pytest.mark.parametrize("order", [3, 11])
def test_ties_and_near_ties(order):
    hair = Fraction(1, 10**30)
    for nudge, winner in [(0, "x"), (hair, "y"), (-hair, "x")]:
        prior = {"x": Fraction(1, 2) - nudge, "y": Fraction(1, 2) + nudge}
        model = NGramClassifier.fit(
            ["a b a"] * 2, ["y", "x"], order=order, smoothing=KneserNey(), prior=prior
        )
        assert model.predict_many(["a b c " * 30, ""]) == [winner] * 2


def test_rare_words_are_judged_over_all_classes():
    model = NGramClassifier.fit(["A b", "a c"], [0, 1], min_count=2, lowercase=True, end=False)
    assert model.models[0].vocabulary == {"a", "<unk>"}


def test_symbolic_smoothing():
    alpha = sympy.Symbol("alpha", positive=True)
    model = NGramClassifier.fit(["a b", "c"], ["x", "y"], smoothing=AddAlpha(alpha))
    plain = model.with_smoothing(AddAlpha(2)).scores("a c")
    assert {c: score.subs(alpha, 2) for c, score in model.scores("a c").items()} == plain


def test_a_class_with_no_text_is_named():
    with pytest.raises(InputError, match="labelled 'y' have no tokens"):
        NGramClassifier.fit(["a", " "], ["x", "y"])


def test_each_class_has_a_whole_model_over_the_shared_vocabulary(tmp_path):
    documents = ["one fine day", "one more day", "un jour", "un beau jour"]
    labels, smoothing = ["en", "en", "fr", "fr"], KneserNey()
    model = NGramClassifier.fit(documents, labels, smoothing=smoothing, min_count=2)
    french = NGramModel.fit(documents[2:], 2, smoothing, vocabulary=["one", "day", "un", "jour"])
    assert list(model.models) == ["en", "fr"] and model.models["fr"] == french
    assert model.scores("un day off")["fr"] == french.sentence_probability("un day off") / 2
    model.save(tmp_path / "model")
    assert dict(NGramClassifier.load(tmp_path / "model").models) == dict(model.models)


def test_memory_follows_the_text_and_not_the_classes_times_the_words():
    documents = [f"a{n} b{n} c{n} d{n}" for n in range(2000)]

    def peak(classes):
        labels = [n % classes for n in range(len(documents))]
        tracemalloc.start()
        try:
            NGramClassifier.fit(documents, labels).predict_many(documents[:9])
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(100) < 3 * peak(10)
