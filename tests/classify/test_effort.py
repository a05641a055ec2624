"""Each fast path is taken where it should be. Other tests hold its answers to the definition."""

from fractions import Fraction as F
from random import Random

import numpy as np
import pytest

from probkit.classify import CategoricalNaiveBayes, GaussianNaiveBayes, NaiveBayes, NGramClassifier
from probkit.classify.filtering import sums_by_example
from probkit.classify.moments import moments_by_class
from tests.oracles.effort import calls_in, peak_bytes_of

RANDOM = Random(0)
LABELS = [0, 1, 1] * 100
TOKENS = [[f"w{RANDOM.randrange(40 * c, 60 + 40 * c)}" for _ in range(30)] for c in LABELS]
TEXTS = [", ".join(tokens) for tokens in TOKENS]
CODES = np.array([[RANDOM.randrange(3 * c, 5 + 3 * c) for _ in range(4)] for c in LABELS])
SIZES = np.array([[round(RANDOM.gauss(9 * c, 2), 3) for _ in range(4)] for c in LABELS])
EXACT = {"_best", "_scores", "_likelihoods"}

MODELS = {
    "multinomial": (lambda: NaiveBayes.fit(TEXTS, LABELS), TEXTS),
    "binary": (lambda: NaiveBayes.fit(TOKENS, LABELS, kind="binary"), TOKENS),
    "bernoulli": (lambda: NaiveBayes.fit(TOKENS, LABELS, kind="bernoulli"), TOKENS),
    "unsmoothed": (lambda: NaiveBayes.fit(TOKENS, LABELS, alpha=0, kind="bernoulli"), TOKENS),
    "a tiny alpha": (lambda: NaiveBayes.fit(TOKENS, LABELS, alpha="1e-199"), TOKENS),
    "a huge alpha": (lambda: NaiveBayes.fit(TOKENS, LABELS, alpha="1e199"), TOKENS),
    "bigrams": (lambda: NaiveBayes.fit(TOKENS, LABELS, ngrams=(1, 2)), TOKENS),
    "n-gram": (lambda: NGramClassifier.fit(TOKENS, LABELS), TOKENS),
    "categorical": (lambda: CategoricalNaiveBayes.fit(CODES, LABELS), CODES),
    "Gaussian": (lambda: GaussianNaiveBayes.fit(SIZES, LABELS), SIZES),
    "Gaussian, tiny": (lambda: GaussianNaiveBayes.fit(SIZES / 1e49, LABELS), SIZES / 1e49),
    "Gaussian, huge": (lambda: GaussianNaiveBayes.fit(SIZES * 1e49, LABELS), SIZES * 1e49),
}


@pytest.mark.parametrize("name", MODELS)
def test_a_clear_case_needs_no_exact_arithmetic(name):
    make, examples = MODELS[name]
    model = make()
    assert not EXACT & calls_in(lambda: model.predict_many(examples)).keys()
    assert "_winners" not in calls_in(lambda: model.predict(examples[0]))
    if name != "n-gram":  # whose bound allows for any smoother
        assert not EXACT & calls_in(lambda: model.log_scores(examples[0])).keys()


def test_a_logarithm_near_0_is_worked_out_exactly():
    nb = NaiveBayes.from_counts({"x": {"a": 10**12, "b": 1}}, alpha=0)
    assert nb.log_scores("a")["x"] == pytest.approx(-1e-12, rel=1e-3, abs=0)
    nb = NaiveBayes.from_counts({"x": {"a": 10**6, "b": 1}}, alpha=0)
    assert "_scores" in calls_in(lambda: nb.log_scores("a"))
    assert "_scores" not in calls_in(lambda: nb.log_scores("a " * 3 + "b"))


@pytest.mark.parametrize("alpha", ["1e-320", "1e-201", "1e201", "1e308"])
def test_an_alpha_that_floats_cannot_carry_is_worked_out_exactly(alpha):
    nb = NaiveBayes.fit(["a", "b"], [*"xy"], alpha=alpha)
    assert nb.predict_many(["b", "a"]) == ["y", "x"]
    assert "estimates" not in calls_in(lambda: nb.predict_many(["b"]))


@pytest.mark.parametrize("unit", [F(1, 10**52), 10**52])
def test_variances_near_the_ends_of_floats_are_worked_out_exactly(unit):
    nb = GaussianNaiveBayes.fit([[x * unit] for x in (-1, 1, 5, 7)], [*"aabb"])
    assert "_estimated" not in calls_in(lambda: nb.predict([0]))


@pytest.mark.parametrize(
    ("documents", "options"),
    [
        (TEXTS, {}),
        (TEXTS, {"lowercase": True}),
        ([f"é {text}" for text in TEXTS], {"tokenizer": "whitespace"}),
        (TOKENS, {}),
        ([*TOKENS[1:], tuple(TOKENS[0])], {}),
        (TOKENS, {"kind": "binary"}),
        (TOKENS, {"unknown": "smooth"}),
    ],
    ids=["texts", "lower case", "at spaces", "lists", "tuples too", "binary", "smoothed"],
)
def test_plain_documents_are_looked_up_in_batches(documents, options):
    nb = NaiveBayes.fit(documents, LABELS, **options)
    calls = calls_in(lambda: nb.predict_many(documents))
    assert "encode" not in calls and calls["numbered"] == 3  # of 128 documents each


def test_the_quick_tokenizer_is_for_long_texts_and_batches_in_ascii():
    nb, accented = NaiveBayes.fit(TEXTS, LABELS), ["café au lait"] * 9
    short, long = "w1, " * 450, "w1, " * 550
    assert ["spaced" in calls_in(lambda t=t: nb.predict(t)) for t in (short, long)] == [False, True]
    assert "spaced" not in calls_in(lambda: nb.predict_many(accented))
    assert "label" not in calls_in(lambda: nb.predict(TOKENS[0]))


def test_only_a_long_document_is_added_up_in_blocks():
    nb = NaiveBayes.fit(TOKENS, LABELS)
    found = (calls_in(lambda n=n: nb.predict(["w1"] * n)) for n in (1800, 2200))
    assert ["sums_by_example" in calls for calls in found] == [False, True]


@pytest.mark.parametrize("classes", [2, 50])
def test_blocks_fit_in_a_cache_and_are_few(classes):
    table, rows = np.ones((9, classes)), np.zeros(2_000_000 // classes, int)

    def work():
        return sums_by_example(table, rows, np.array([len(rows)]))

    assert peak_bytes_of(work) < 1.5 * 2**20
    assert calls_in(work)["take"] < 40


@pytest.mark.parametrize("kind", [CategoricalNaiveBayes, GaussianNaiveBayes])
@pytest.mark.parametrize(
    "rows",
    [CODES, CODES.astype(np.uint8), CODES.tolist(), [*CODES.tolist()[1:], (1, 2, 3, 4)]],
    ids=["array", "bytes", "lists", "tuples too"],
)
def test_a_table_is_read_by_column_and_not_cell_by_cell(kind, rows):
    model = kind.fit(rows, LABELS)
    for work in (lambda: kind.fit(rows, LABELS), lambda: model.predict_many(rows)):
        calls = calls_in(work)
        assert calls["values"] < 10 and "measurement" not in calls
        assert not isinstance(rows, np.ndarray) or not {"encode", "end_to_end"} & calls.keys()


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ([1, -2], np.int64),
        ([0.5] * 99 + [0.125], np.int64),
        ([1e-22, 3e-22], np.int64),
        ([1.5e9, -1.5e9], np.int64),
        ([1.5e9] * 5, object),
        ([99_999_999_999.9999, 1], object),
        ([1e-23], None),
        ([1e15], None),
        ([0.1, 1e14], None),
    ],
    ids=lambda value: str(value)[-12:],
)
def test_short_decimals_are_added_as_the_narrowest_integers_that_hold_them(
    values, kind, monkeypatch
):
    kinds = []
    monkeypatch.setattr("probkit.classify.moments._of_integers", lambda n, _: kinds.append(n.dtype))
    moments_by_class(values, [np.arange(len(values))])
    assert kinds == [kind] * (kind is not None)
