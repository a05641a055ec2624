import math
import pickle
from fractions import Fraction
from fractions import Fraction as F
from random import Random

import numpy as np
import pytest
import sympy
from scipy import sparse

from probkit import (
    Bernoulli,
    Categorical,
    Derivation,
    InputError,
    LimitError,
    UndefinedError,
    UnsupportedError,
    VerificationError,
    posterior,
)
from probkit.classify import (
    GaussianNaiveBayes,
    NaiveBayes,
    NGramClassifier,
)
from probkit.derivation.steps import Decision, Equation
from probkit.text import read_labelled
from probkit.text.tokenizers import words
from tests.classify import reference
from tests.classify.reference import D5, NEWS, NEWS_LABELS


@pytest.fixture(scope="module")
def nb():
    return NaiveBayes.fit(NEWS, NEWS_LABELS)


def test_conditionals_are_distributions_over_the_vocabulary(nb):
    counts = {"US": 6, "Washington": 2, "New York": 2, "The White House": 2, "Tehran": 1, "Iran": 1}
    assert nb.distribution(given="a") == Categorical.from_counts(counts)
    assert nb.vocabulary == tuple(counts)
    token = NaiveBayes.fit(NEWS, NEWS_LABELS, unknown="token")
    assert token.distribution(given="a") == Categorical.from_counts(counts | {"<unk>": 1})
    assert token.likelihood("Paris", given="a") == Fraction(1, 15)


def test_a_given_prior_replaces_the_frequencies():
    for prior in ({"i": "90%", "a": 0.1}, Categorical({"a": "1/10", "i": "9/10", "z": 0})):
        nb = NaiveBayes.fit(NEWS, NEWS_LABELS, prior=prior)
        assert nb.scores(D5) == reference.scores(
            NEWS, NEWS_LABELS, D5, prior={"a": "0.1", "i": "0.9"}
        )
        assert "Prior of i, as given" in str(nb.explain(D5))
    never = NaiveBayes.fit(["x", "", "y"], [0, 1, 0], prior=Bernoulli(0), alpha=0)
    assert never.scores("x") == {0: Fraction(1, 2), 1: 0}
    assert never.predict("x") == never.explain("x").result == 0


def test_a_symbolic_prior_and_an_irrational_alpha():
    p = sympy.Symbol("p", positive=True)
    nb = NaiveBayes.fit(NEWS, NEWS_LABELS, prior={"a": p, "i": 1 - p})
    assert nb.scores(["US"]) == {"a": 3 * p / 7, "i": sympy.Rational(2, 9) - 2 * p / 9}
    with pytest.raises(InputError, match="give its symbols values"):
        nb.log_scores(D5)
    root = NaiveBayes.fit(NEWS, NEWS_LABELS, alpha=sympy.sqrt(2) / 4)
    assert root.predict_many([D5, ["US"]]) == ["i", "a"]
    assert root.log_scores(D5) == pytest.approx(root.with_alpha("0.35355339").log_scores(D5))
    assert root.explain(D5, most=1).verify()


def test_labels_are_sorted_if_they_can_be():
    assert NaiveBayes.fit(["x", "y", "z"], np.array([3, 1, 2])).labels == (1, 2, 3)
    mixed = NaiveBayes.fit(["x", "x"], ["b", 1])
    assert (mixed.labels, mixed.predict("x")) == (("b", 1), "b")
    assert type(NaiveBayes.fit(["x"], [np.int64(4)]).predict("x")) is int
    assert NaiveBayes.fit(iter(["x", "y"]), iter([True, False])).predict("x") is True


def test_features_may_be_ngrams_or_a_function():
    pairs = NaiveBayes.fit(["not good", "good not bad"], ["-", "+"], ngrams=(1, 2), lowercase=True)
    assert pairs.likelihood(["Not", "bad"], given="+") == Fraction(1 + 1, 5 + 6)
    assert pairs.predict_many(["NOT GOOD", "good not"]) == ["-", "+"]
    letters = NaiveBayes.fit(["abab", "cd"], [1, 2], tokenizer="characters", ngrams=3)
    assert letters.vocabulary == (("a", "b", "a"), ("b", "a", "b"))
    ends = NaiveBayes.fit(
        ["anna", "otto"], ["f", "m"], tokenizer=lambda name: [name[-1], len(name)]
    )
    assert ends.predict_many(["maria", "bo"]) == ["f", "m"]
    assert NaiveBayes.fit(["नमस्ते दुनिया", "a b"], [0, 1]).vocabulary == ("नमस्ते", "दुनिया", "a", "b")


def test_a_books_table(nb):
    table = {"a": {"US": 5}, "i": {"US": 1, "Tehran": 1, "Iran": 1}}
    book = NaiveBayes.from_counts(
        table, prior={"a": "3/4", "i": "1/4"}, totals={"a": 8, "i": 3}, vocabulary_size=6
    )
    assert book.scores(D5) == nb.scores(D5)
    with pytest.raises(UnsupportedError, match="only some words"):
        book.distribution(given="a")
    whole = NaiveBayes.from_counts({"a": {"X": 1, "x": 2}, "b": {"y": 1}}, lowercase=True)
    assert whole.scores("X") == {"a": Fraction(2, 5), "b": Fraction(1, 6)}
    coins = NaiveBayes.from_counts(
        {"a": {"x": 3, "y": 2}, "b": {"y": 1}}, totals={"a": 3, "b": 1}, kind="bernoulli"
    )
    assert coins == NaiveBayes.fit(["x y", "x y", "x", "y"], list("aaab"), kind="bernoulli")


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ({"a": 3}, {}, "must be like"),
        ({"a": {}}, {}, "no words"),
        ({"a": {"x": -1}}, {}, "count of 'x' in 'a'"),
        ({"a": {"x": 2, "y": 1}}, {"totals": {"a": 2}}, "total of 'a' must be a whole number, 3"),
        ({"a": {"x": 2}}, {"totals": {"b": 2}}, "a number for each of 'a'"),
        ({"a": {"x": 2, "y": 1}}, {"vocabulary_size": 1}, "vocabulary_size"),
        ({"a": {"x": 2}}, {"kind": "bernoulli"}, "needs totals"),
        (
            {"a": {"x": 2}},
            {"kind": "bernoulli", "totals": {"a": 2}, "vocabulary_size": 2},
            "absent",
        ),
        ({"a": {"x": 10**30}}, {}, "past the limit"),
    ],
)
def test_a_bad_table_is_refused(table, options, message):
    with pytest.raises((InputError, LimitError), match=message):
        NaiveBayes.from_counts(table, **options)


def test_it_is_a_value(nb):
    shuffled = NaiveBayes.fit(NEWS[::-1], NEWS_LABELS[::-1], alpha=2).with_alpha(1)
    assert nb == shuffled == pickle.loads(pickle.dumps(nb))
    assert hash(nb) == hash(shuffled)
    changes = {"alpha": 2}, {"kind": "binary"}, {"unknown": "smooth"}, {"lowercase": True}
    for change in (*changes, {"prior": {"a": "1/2", "i": "1/2"}}):
        assert nb != NaiveBayes.fit(NEWS, NEWS_LABELS, **change)
    with pytest.raises(AttributeError):
        nb.alpha = 2
    assert repr(nb) == (
        "<NaiveBayes for 'a', 'i': multinomial, |V| = 6, alpha=1, unknown='drop', "
        "tokenizer='words'>"
    )
    assert len(repr(NaiveBayes.fit(["x"] * 500, [f"{n}" * 99 for n in range(500)]))) < 400


def test_the_working_shows_counts_and_powers(nb):
    text = " ".join(str(nb.explain([*D5, "Paris"])).split())
    for part in (
        "Unseen in training, so dropped: Paris",
        "P(a) = examples(a)/examples = 3/4",
        "P(US | a) = (count(US, a) + α)/(words(a) + α × |V|) = (5 + 1)/(8 + 1 × 6) = 3/7",
        "= 3/4 × (3/7)³ × 1/14 × 1/14 = 81/268912",
        "= 4782969/6934265",
        "argmax = a",
    ):
        assert part in text


def test_false_working_does_not_verify(nb):
    working = nb.explain(D5)
    with pytest.raises(VerificationError, match="result"):
        Derivation("", working.steps, "i").verify()
    with pytest.raises(VerificationError):
        Derivation("", [Decision("", working.steps[-1].scores, "i")], "i").verify()
    for step in working.steps[1:-1]:
        assert not Equation("", *step.sides[:-1], Fraction(1, 999)).holds()


@pytest.mark.parametrize("kind", ["multinomial", "bernoulli"])
def test_a_long_document_shows_the_words_that_weigh_most(kind):
    filler = [f"w{n}" for n in range(300)]
    training = [[*filler, f"own{c}", f"more{c}"] + ["telling"] * 9 * (c == 3) for c in range(7)]
    nb = NaiveBayes.fit(training, range(7), kind=kind)
    document = [*filler[:200], "telling", "own3"]
    working = nb.explain(document, most=3)
    assert working.verify()
    assert working.result == nb.predict(document)
    assert len(working.steps) < 30
    assert "Shown: the 3 of" in str(working)
    assert "P(telling | 3)" in str(working)
    assert ("none of 113 other words" in str(working)) == (kind == "bernoulli")
    assert all(f"P({c}, d)" in str(working) for c in range(7))


def test_a_missing_word_that_zeroes_every_class_is_named():
    nb = NaiveBayes.fit([["x", *range(99)], ["x", "y"]], [0, 1], kind="bernoulli", alpha=0)
    with pytest.raises(UndefinedError, match="'no x' in 1"):
        nb.predict(["y"])


def test_a_long_posterior_is_exact_and_prints():
    random = Random(0)
    train = [[random.randrange(900) for _ in range(700 + c)] for c in range(3)]
    document = [random.randrange(900) for _ in range(2000)]
    nb = NaiveBayes.fit(train, [0, 1, 2])
    expected = reference.scores(train, [0, 1, 2], document)
    found = nb.posterior(document)
    assert dict(found.items()) == {c: s / sum(expected.values()) for c, s in expected.items()}
    assert len(repr(found)) < 200 < 4300 < len(str(found.pmf(0)))
    zeroed = posterior({0: 0, 1: "1/3", 2: "2/3"}, expected)
    assert zeroed.pmf(1) == expected[1] / (expected[1] + 2 * expected[2])


@pytest.mark.parametrize("kind", ["multinomial", "bernoulli"])
@pytest.mark.parametrize("alpha", [0, 1, F(2, 3), F(1, 10**30)])
def test_long_scores_are_in_lowest_terms(kind, alpha):
    random = Random(0)
    train = [[random.randrange(600) for _ in range(400)] for _ in range(6)]
    labels, document = [0, 0, 1, 1, 1, 1], train[0] + train[1]
    nb = NaiveBayes.fit(train, labels, kind=kind, alpha=alpha)
    assert nb.scores(document) == reference.scores(train, labels, document, kind=kind, alpha=alpha)


def test_a_long_text_is_read_as_a_short_one_is():
    nb = NaiveBayes.fit(["It's fine.", "Bad, 'bad'!"], [0, 1], lowercase=True)
    text = "it's BAD, 'Fine'. " * 200
    assert nb.scores(text) == nb.scores(words(text))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda nb: NaiveBayes(alpha=1), r"NaiveBayes\.fit\("),
        (lambda nb: NaiveBayes.fit("some text", ["a"]), r"write \['some text'\]"),
        (lambda nb: NaiveBayes.fit({"x", "y"}, ["a", "b"]), "not a set"),
        (lambda nb: NaiveBayes.fit(["x", "y"], "ab"), "labels must be a list"),
        (lambda nb: NaiveBayes.fit(["x", "y"], ["a"]), "2 examples but 1 labels"),
        (lambda nb: NaiveBayes.fit([], []), "no examples"),
        (lambda nb: NaiveBayes.fit(["", " "], ["a", "b"]), "no features"),
        (lambda nb: NaiveBayes.fit(["x"], [["a", "b"]]), "one label"),
        (lambda nb: NaiveBayes.fit(["x"], [None]), "label is missing"),
        (lambda nb: NaiveBayes.fit(["x"], [math.nan]), "label is missing"),
        (lambda nb: NaiveBayes.fit(["x", math.nan], [0, 1]), "not nan"),
        (lambda nb: NaiveBayes.fit(["x"], [0], alpha=-1), "alpha must be 0 or more"),
        (lambda nb: NaiveBayes.fit(["x"], [0], alpha=1 / 3), 'write "1/3"'),
        (lambda nb: NaiveBayes.fit(["x"], [0], kind="gaussian"), "kind must be one of"),
        (lambda nb: NaiveBayes.fit(["x"], [0], unknown="zero"), "unknown must be one of"),
        (lambda nb: NaiveBayes.fit(["x"], [0], ngrams=(2, 1)), "shortest, longest"),
        (lambda nb: NaiveBayes.fit(["x"], [0], prior={1: 1}), "the prior has 1"),
        (lambda nb: NaiveBayes.fit(["x", "y"], [0, 1], prior={0: 1}), "no probability for 1"),
        (lambda nb: nb.predict(["US Iran"]), "without the brackets"),
        (lambda nb: nb.predict([["US"], ["Iran"]]), "predict_many"),
        (lambda nb: nb.predict_many("US Iran"), "not a str"),
        (lambda nb: nb.predict_many([[["US"]]]), "hashable"),
        (lambda nb: nb.likelihood("US", given="b"), "the labels are 'a', 'i'"),
        (lambda nb: nb.evaluate(["US"], ["A"]), "spell them alike"),
    ],
)
def test_mistakes_show_what_to_type(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake(NaiveBayes.fit(["US", "Iran"], ["a", "i"]))


def test_a_token_with_a_space_is_not_taken_for_a_mistake(nb):
    assert nb.predict_many([]) == []
    assert nb.scores(["US Iran"]) == nb.scores([])
    assert nb.scores(["New York"])["a"] == Fraction(3, 28)


def test_questions_with_no_answer(nb):
    with pytest.raises(UndefinedError, match='unknown="smooth"'):
        nb.likelihood("Paris", given="a")
    with pytest.raises(UndefinedError, match="nothing was counted in 'b'"):
        NaiveBayes.fit(["x", ""], ["a", "b"], alpha=0).predict("x")
    with pytest.raises(UnsupportedError, match="a coin for each word"):
        NaiveBayes.fit(NEWS, NEWS_LABELS, kind="bernoulli").distribution(given="a")
    assert NaiveBayes.fit(NEWS, NEWS_LABELS, limit=12) == nb
    with pytest.raises(LimitError, match="6 features in 2 classes"):
        NaiveBayes.fit(NEWS, NEWS_LABELS, limit=11)


@pytest.mark.parametrize("kind", ["multinomial", "bernoulli", "binary"])
def test_real_messages_agree_with_scikit_learn(corpora, kind):
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import BernoulliNB, MultinomialNB

    documents, labels = read_labelled(corpora / "sms-spam.tsv")
    counter = CountVectorizer(analyzer=words, binary=kind != "multinomial")
    peer = BernoulliNB() if kind == "bernoulli" else MultinomialNB()
    peer.fit(counter.fit_transform(documents[:4000]), labels[:4000])
    nb = NaiveBayes.fit(documents[:4000], labels[:4000], kind=kind)
    assert nb.predict_many(documents) == list(peer.predict(counter.transform(documents)))
    some = documents[-20:] if kind == "bernoulli" else documents[-300:]
    ours = [float(nb.posterior(document).pmf("spam")) for document in some]
    assert ours == pytest.approx(peer.predict_proba(counter.transform(some))[:, 1], abs=1e-12)


def test_a_matrix_of_counts_is_not_read_as_tokens(nb):
    counts = np.array([[2, 0, 1], [0, 3, 0]])
    for matrix in (counts, counts / 2, sparse.csr_matrix(counts)):
        with pytest.raises(InputError, match="may be counts"):
            NaiveBayes.fit(matrix, ["a", "b"])
        with pytest.raises(InputError, match="may be counts"):
            nb.predict_many(matrix)
    for tokens in (counts.tolist(), counts.astype(str)):
        assert len(NaiveBayes.fit(tokens, ["a", "b"]).vocabulary) == 4
    assert NaiveBayes.fit(np.array(["x y", "z"]), ["a", "b"]).vocabulary == ("x", "y", "z")


def test_limits_and_partial_tables():
    data = ["a b c", "c"], [0, 1]
    assert NaiveBayes.fit(*data, limit=6) == NaiveBayes.fit(*data)
    with pytest.raises(LimitError, match="3 features in 2 classes"):
        NaiveBayes.fit(*data, limit=5)
    table = {"x": {"a": 2, "b": 1}, "y": {"a": 1}}
    assert NaiveBayes.from_counts(table, vocabulary_size=2**53).likelihood("a", given="y") == F(
        2, 2**53 + 1
    )
    with pytest.raises(LimitError):
        NaiveBayes.from_counts(table, vocabulary_size=2**53 + 1)
    for options in ({"vocabulary_size": 3}, {"totals": {"x": 4, "y": 1}}):
        with pytest.raises(UnsupportedError, match="only some words"):
            NaiveBayes.from_counts(table, **options).distribution(given="x")
    with pytest.raises(
        UndefinedError, match="ddof=2 a variance needs 3 rows, and the class 1 has 2"
    ):
        GaussianNaiveBayes.fit([[1], [2], [4], [1], [5]], [0, 0, 0, 1, 1], ddof=2)
    with pytest.raises(InputError, match="0 or more"):
        GaussianNaiveBayes.fit([[1], [2]], [0, 0], added_variance="-1/9")


def test_the_defaults():
    data = ["A b a", "b c"], [0, 1]
    stated = {"tokenizer": "words", "lowercase": False}
    assert NGramClassifier.fit(*data) == NGramClassifier.fit(
        *data, order=2, start=True, min_count=1, **stated
    )
    assert NaiveBayes.fit(*data) == NaiveBayes.fit(*data, alpha=1, ngrams=1, **stated)
    table = {0: {"A": 1, "a": 2}}
    assert NaiveBayes.from_counts(table).likelihood("A", given=0) == F(2, 5)


def test_a_repr_names_ngrams_only_where_they_are_used():
    ends = [repr(NaiveBayes.fit(["a b c"], [0], ngrams=n)) for n in (1, 2, (1, 3), (2, 2))]
    assert [end.partition(", ngrams=")[2] for end in ends] == ["", "2>", "(1, 3)>", "2>"]


def test_a_symbol_in_the_prior_of_a_stranger_is_refused():
    t = sympy.Symbol("t")
    with pytest.raises(InputError, match="the prior has 'z'"):
        NaiveBayes.fit(["a"], ["x"], prior={"x": t, "z": 1 - t})
    assert NaiveBayes.fit(["a"], ["x"], prior={"x": 1, "z": 0}).labels == ("x",)
