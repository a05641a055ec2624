"""The parts under the classifiers: error bounds, exact moments, saved states, and what is shown."""

import math
from fractions import Fraction as F
from itertools import permutations
from random import Random

import numpy as np
import pytest
import sympy
from matplotlib.figure import Figure

from probkit import InputError, LimitError, ProbkitError, UndefinedError, UnsupportedError
from probkit.classify import (
    CategoricalNaiveBayes,
    ConfusionMatrix,
    GaussianNaiveBayes,
    NaiveBayes,
    NGramClassifier,
)
from probkit.classify.counts import Counts
from probkit.classify.filtering import ROUNDING, clear_winner, error_of_sum, largest_finite
from probkit.classify.moments import as_floats, moments_by_class, nearest_floats
from probkit.classify.spacing import is_mostly_ascii
from probkit.ngram import KneserNey
from probkit.numbers.arithmetic import expression
from probkit.numbers.logarithms import log_of
from probkit.text.saving import save_state

HALF_ULP = 2.0**-53
LABELS = [0, 1, 2, 0, 1, 2, 0, 0] * 3


def texts(random, length, count=24):
    return [random.choices(range(60), k=length) for _ in range(count)]


def measurements(random, width, centre=0, count=24):
    return [[round(centre + random.gauss(0, 3), 4) for _ in range(width)] for _ in range(count)]


MODELS = {
    "multinomial": lambda r: (NaiveBayes.fit(texts(r, 9), LABELS), texts(r, 150, 3)),
    "bernoulli": lambda r: (NaiveBayes.fit(texts(r, 30), LABELS, kind="bernoulli"), [[], [1, 2]]),
    "categorical": lambda r: (CategoricalNaiveBayes.fit(texts(r, 20), LABELS), texts(r, 20, 3)),
    "n-gram": lambda r: (
        NGramClassifier.fit(texts(r, 9), LABELS, order=3, smoothing=KneserNey()),
        [[], *texts(r, 12, 2)],
    ),
    "Gaussian": lambda r: (
        GaussianNaiveBayes.fit(measurements(r, 3), LABELS),
        measurements(r, 3, 90, 2),
    ),
    "Gaussian far from 0": lambda r: (
        GaussianNaiveBayes.fit(measurements(r, 2, 10**4), LABELS),
        measurements(r, 2, 10**4, 3),
    ),
}


@pytest.mark.parametrize("name", MODELS)
def test_an_error_bound_holds_with_room_to_spare_and_is_small_enough_to_decide(name):
    model, examples = MODELS[name](Random(0))
    logs, errors = model._estimates(examples)
    for example, row, bounds in zip(
        examples, logs, np.broadcast_to(errors, logs.shape), strict=True
    ):
        exact = model._likelihoods(model._clues(example), range(3))
        truths = [log_of(expression(value)).evalf(40) for value in exact]
        single, bound = model._estimate(example)
        assert bound == pytest.approx(bounds.max(), rel=0.5, abs=0)
        for found in (row, single):
            for value, truth, error in zip(found, truths, bounds, strict=True):
                assert 4 * abs(sympy.Float(value, 40) - truth) <= error < 1e-8
                assert error > 16 * HALF_ULP * abs(truth)
    prior, error = model._log_prior
    assert prior == pytest.approx(np.log([1 / 2, 1 / 4, 1 / 4]))
    assert 8 * HALF_ULP * (1 + math.log(4)) < error < 1e-13


@pytest.mark.parametrize("terms", [0, 1, 2, 7, 1000])
@pytest.mark.parametrize("largest", [0.0, 0.5, 30.0])
def test_the_bound_on_a_sum_covers_highams_and_is_of_its_order(terms, largest):
    higham = (8 * terms * (1 + largest) + terms * terms * largest) * HALF_ULP
    assert higham < error_of_sum(terms, largest) <= 16 * (terms + 1) ** 2 * (1 + largest) * HALF_ULP
    assert ROUNDING == 16 * HALF_ULP


def test_a_winner_is_clear_only_by_more_than_both_errors():
    assert [clear_winner([-9.0, -3.0, -4.0], error) for error in (0.49, 0.5)] == [1, None]
    assert [clear_winner(logs, 0) for logs in ([-1.0], [-math.inf], [-1.0, -1.0])] == [
        0,
        None,
        None,
    ]
    tables = ([-0.25, -0.5], [-math.inf, -0.5], [-math.inf], [0.0])
    assert [largest_finite(np.array(logs)) for logs in tables] == [0.5, 0.5, 0, 0]


@pytest.mark.parametrize(
    "values",
    [
        [0.1] * 70 + [0.123],
        [2e9, -3e9, 2.5e9] * 5,
        [1e-22, 3e-22],
        [1e-23, 3e-23],
        [999_999_999_999_999, 1],
        [10**15 + 1, 2**53 + 1, 0.5],
        [123_456_789.123_456_7, 0.1],
        [1e300, 1e-300],
        [10**400, 1],
        np.array([0.1, 0.7], np.float32),
    ],
    ids=lambda values: str(values[-1]),
)
def test_moments_are_exact_at_every_scale(values):
    exact = [F(str(value)) for value in values]
    [found] = moments_by_class(values, [np.arange(len(values))])
    assert found == (sum(exact), sum(value**2 for value in exact))


def test_which_values_floats_can_stand_for():
    assert as_floats([1, 0.5, np.int8(2)]).tolist() == [1, 0.5, 2]
    assert as_floats([F(1, 2)]) is as_floats([-(10**15)]) is as_floats([math.inf]) is None
    assert np.array_equal(nearest_floats(["1/2", -(10**400), 10**200]), [0.5, np.nan, 1e200], True)


@pytest.mark.parametrize("scale", [F(1, 10**200), F(1, 10**40), 10**40, 10**200])
def test_gaussian_decisions_do_not_depend_on_the_unit(scale):
    model = GaussianNaiveBayes.fit([[x * scale] for x in (1, 3, 6, 10)], ["a", "a", "b", "b"])
    assert model.predict_many([[x * scale] for x in (-50, 0, 4, 5, 10**200)]) == list("baabb")


@pytest.mark.parametrize(
    ("model", "example", "lines"),
    [
        (
            CategoricalNaiveBayes.fit(
                [{"sky": s, "air": "calm"} for s in ("sun", "rain", "sun")], [*"psp"]
            ),
            {"sky": "sun", "air": "fog"},
            ["dropped: fog", "P(sky = sun | p)", "(count(sun, p) + α)/(rows(p) + α × |sky|)"],
        ),
        (
            NaiveBayes.fit(["a b", "b c c"], [*"xy"], kind="bernoulli"),
            "a",
            ["P(no c | y)", "1 - (count(c, y) + α)/(documents(y) + α × 2)"],
        ),
        (
            NaiveBayes.fit([range(40), [0]], [*"xy"], kind="bernoulli"),
            [0, 1],
            ["P(none of 38 other words | y)"],
        ),
        (
            NaiveBayes.fit(["a b", "b c c"], [*"xy"], alpha=0, prior={"x": "1/3", "y": "2/3"}),
            "b",
            ["Prior of y, as given", "P(b | y) = count(b, y)/words(y) = 1/3"],
        ),
        (
            GaussianNaiveBayes.fit([[1, 5], [3, 7], [6, 0], [10, 1]], [*"aabb"]),
            [4, 2],
            [
                "P(x1 = 2 | b) = N(2; mean 1/2, variance 1/4)",
                "P(x0 = 4 | a) = N(4; mean 2, variance 1)",
            ],
        ),
        (
            NGramClassifier.fit(["a b", "b c c"], [*"xy"]),
            "a",
            ["Add-alpha, in y", "P(</s> | a, x)", "(c(a </s>) + alpha)/(c(a *) + alpha × |V|)"],
        ),
    ],
    ids=["categorical", "bernoulli", "absences", "unsmoothed", "Gaussian", "n-gram"],
)
def test_the_working_names_what_it_counts(model, example, lines):
    working = model.explain(example)
    assert [line for line in lines if line not in str(working)] == []
    assert "Shown" not in str(working) and "tie" not in str(working) and working.verify()


def test_the_working_follows_the_four_best_classes_and_the_heaviest_factors():
    table = {c: {"a": 2**i, "b": 9 - i, "c": 50} for i, c in enumerate("uvwxyz")}
    model = NaiveBayes.from_counts(table, totals=dict.fromkeys(table, 99), vocabulary_size=9)
    text = str(model.explain("c b a", most=2))
    assert [c for c in table if f"Score of {c}, by the chain rule" in text] == list("wxyz")
    assert [c for c in table if f"Score of {c}\n" in text] == list("uv")
    assert "the 2 of 3 distinct factors that weigh most between z and y" in text
    assert "P(z) × P(a | z) × P(b | z) × P(the other 1 | z)" in text
    assert "Shown" not in str(model.explain("c b a", most=3))
    model = NaiveBayes.from_counts({c: table[c] for c in "yz"}, totals={"y": 99, "z": 99})
    # Five times log(6/5) outweighs log(33/17), and three times does not.
    assert "P(b | z)" in str(model.explain("a b b b b b", most=1))
    assert "P(b | z)" not in str(model.explain("a b b b", most=1))


def counts_state(**changes):
    sound = {"features": ["a", "b"], "counts": [[2, 0], [1, 3]], "totals": [3, 4], "size": 2}
    return (state := sound | changes) | {"counts": np.array(state["counts"])}


@pytest.mark.parametrize(
    "changes",
    [
        {"features": ["a", "a"]},
        {"features": ["a", "b", "b"], "size": 3},
        {"features": ["a"]},
        {"totals": [3, 4, 5]},
        {"totals": [2, 4]},
        {"totals": [3, 4.0]},
        {"totals": [3, 2**53 + 1]},
        {"counts": [[2, -1], [1, 3]]},
        {"size": 1},
    ],
    ids=str,
)
def test_saved_counts_that_do_not_fit_together(changes):
    with pytest.raises(InputError):
        Counts.from_state(counts_state(**changes), 2)


def test_saved_counts_at_their_limits():
    loaded = Counts.from_state(counts_state(totals=[3, 2**53], size=9), 2)
    assert (loaded.table.tolist(), loaded.size) == ([[2, 0], [1, 3], [0, 0]], 9)
    assert Counts.from_state(counts_state(totals=[2, 3]), 2, binary=True).totals == (2, 3)
    assert Counts.from_state(counts_state(counts=[[2, 0], [1, 0]], totals=[3, 0]), 2).totals == (
        3,
        0,
    )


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


@pytest.mark.parametrize(
    "codes", [[0, 2, 2, 4], [0, 2, 2, 5], [-1, 2, 2, 0], [True, False, False, True]]
)
def test_an_array_of_codes_is_read_as_its_list_is(codes):
    rows, labels = np.array(codes)[:, None], [0, 1, 0, 1]
    model = CategoricalNaiveBayes.fit(rows, labels)
    assert model == CategoricalNaiveBayes.fit(rows.tolist(), labels)
    assert model.predict_many(rows) == list(map(model.predict, rows.tolist()))


def test_the_quick_tokenizer_is_for_texts_that_are_over_three_quarters_ascii():
    assert [is_mostly_ascii(["a"] * n + ["é"] * (20 - n)) for n in (0, 15, 16, 20)] == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("count", "width", "angle"), [(2, 3, 0), (4, 10, 0), (3, 14, 45), (15, 3, 45)]
)
def test_a_plotted_matrix_is_legible(count, width, angle):
    names = [str(i).zfill(width) for i in range(count)]
    pairs = [(names[0], names[0])] * 6 + [(names[0], names[1])] * 4 + [(names[1], names[0])] * 3
    ax = ConfusionMatrix(names, pairs).plot(Figure().subplots())
    assert {tick.get_rotation() for tick in ax.get_xticklabels()} == {angle}
    assert not any(tick.get_parse_math() for tick in ax.get_xticklabels() + ax.get_yticklabels())
    cells = {text.get_position(): (text.get_text(), text.get_color()) for text in ax.texts}
    assert [cells[0, 0], cells[1, 0], cells[0, 1]] == [
        ("6", "white"),
        ("4", "white"),
        ("3", "black"),
    ]
    assert ax.images[0].get_clim() == (0, 6)


@pytest.mark.parametrize("count", [7, 8, 9])
def test_a_matrix_shows_eight_labels_and_marks_the_rest(count):
    rows = [line.split() for line in repr(ConfusionMatrix(range(count), [(0, 1)])).splitlines()]
    more = ["…"] * (count > 8)
    assert rows[0][3:] == [*map(str, range(min(count, 8))), *more]
    assert rows[9:] == [["…"] * 10] * len(more)


def test_a_matrix_in_a_notebook_marks_the_rest_across_its_whole_width():
    rows = ConfusionMatrix(range(99), [(0, 1)])._cells(6)
    assert {len(row) for row in rows} == {8} and len(rows) == 8


def test_a_score_of_0_among_irrational_ones_has_no_finite_logarithm():
    model = NaiveBayes.fit(["a", "b"], [*"xy"], alpha=sympy.sqrt(2), prior={"x": 1, "y": 0})
    expected = math.log((1 + 2**0.5) / (1 + 2 * 2**0.5))
    assert model.log_scores("a") == {"x": pytest.approx(expected), "y": -math.inf}


@pytest.mark.parametrize(
    ("name", "part", "changes"),
    [
        ("multinomial", "classes", {"sizes": [-2, -1]}),
        ("multinomial", "classes", {"sizes": [2, 1, 1]}),
        ("multinomial", "classes", {"sizes": [1, 2]}),
        ("multinomial", "classes", {"labels": ["y", "x"], "sizes": None}),
        ("multinomial", "classes", {"labels": ["x", "x"], "sizes": None}),
        ("multinomial", "classes", {"prior": ["2/3", "1/3", "0"]}),
        ("categorical", None, {"columns": [0]}),
        ("categorical", None, {"columns": [0, 1, 2]}),
        ("categorical", None, {"columns": [0, 0]}),
        ("Gaussian", None, {"means and variances": [[["0", "-1"]], [["0", "1"]]]}),
        ("Gaussian", None, {"means and variances": [[["0", "1"]]]}),
        ("Gaussian", None, {"means and variances": [[["0", "1"]] * 2] * 2}),
        ("Gaussian", None, {"means and variances": [[[0, 1]]] * 2}),
    ],
    ids=str,
)
def test_a_saved_state_that_contradicts_itself(name, part, changes, tmp_path):
    model = {
        "multinomial": lambda: NaiveBayes.fit(["a", "b", "c"], [*"xxy"]),
        "categorical": lambda: CategoricalNaiveBayes.fit([[1, 2], [3, 4]], [*"xy"]),
        "Gaussian": lambda: GaussianNaiveBayes.fit([[1], [2], [3], [5]], [*"xxyy"]),
    }[name]()
    state = {"classes": model._classes.state(), **model._state()}
    (state[part] if part else state).update(changes)
    save_state(tmp_path / "model", model._saved_as, state)
    with pytest.raises(ProbkitError):
        type(model).load(tmp_path / "model")


def test_three_hundred_classes_are_saved_and_explained(tmp_path):
    words = [f"w{n}" for n in range(300)]
    for model in (NGramClassifier.fit(words, range(300), order=1), NaiveBayes.fit(words, words)):
        model.save(tmp_path / "model")
        assert type(model).load(tmp_path / "model") == model
    assert "Shown" not in str(NaiveBayes.fit([words], [0]).explain(words, most=300))


def test_saved_language_models_must_be_one_for_each_class_and_alike():
    model, other = (NGramClassifier.fit(["a", "b"], [*"xy"], order=n) for n in (1, 2))
    first, second = model._state()["models"]
    for models in ([first], [first, second, second], [first, other._state()["models"][1]]):
        with pytest.raises(InputError):
            NGramClassifier._from_state(model._classes, {"models": models})


@pytest.mark.parametrize("count", [3, 5, 6])
def test_an_impossible_document_names_five_words_and_five_classes_at_most(count):
    words = [f"w{n}" for n in range(count)]
    nb = NaiveBayes.fit(
        [*words, "z"], range(count + 1), alpha=0, prior=dict(enumerate([F(1, count)] * count + [0]))
    )
    with pytest.raises(UndefinedError) as caught:
        nb.predict_many([["z", *words]])
    message = str(caught.value)
    assert message.startswith("every class") and message.count(" in ") == min(count, 5)
    assert message.count("'") == 2 * min(count, 5) ** 2
    with pytest.raises(UndefinedError, match=r"^example 3: every"):
        nb.predict_many(["w0", "w1", "z", "w2"])


def test_any_word_may_be_one_that_a_class_requires():
    nb = NaiveBayes.fit(["a b c", "b c", "a b", "a"], [*"xxyy"], kind="bernoulli", alpha=0)
    assert nb.predict_many(["a b", "a b c"]) == ["y", "x"]
    assert nb.log_scores("a c") == {"x": -math.inf, "y": -math.inf}
    wide = NaiveBayes.fit([[*range(40), "z"], ["z"]], [0, 0], kind="bernoulli", alpha=0)
    with pytest.raises(UndefinedError, match="'no z' in 0"):
        wide.predict([1])


def test_a_repr_names_ngrams_only_where_they_are_used():
    ends = [repr(NaiveBayes.fit(["a b c"], [0], ngrams=n)) for n in (1, 2, (1, 3), (2, 2))]
    assert [end.partition(", ngrams=")[2] for end in ends] == ["", "2>", "(1, 3)>", "2>"]


def test_tokens_are_read_as_outcomes_are():
    nb = NaiveBayes.fit([["a", 1], [0.5, "b"]], [*"xy"])
    for document in (["a", np.int8(1)], [np.str_("a"), 1.0], [F(1)]):
        assert nb.predict(document) == "x" and "Unseen" not in str(nb.explain(document))
    assert nb.predict([0.1 + 0.4]) == nb.predict(["c", 0.5]) == "y"
    tenth = NaiveBayes.fit([[0], [F(1, 10)]], [*"xy"])
    assert (
        tenth.predict([0.1]) == tenth.predict(["c", 0.1]) == tenth.predict_many([[0.1]])[0] == "y"
    )


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_class_may_have_too_few_rows_for_any_ddof(size):
    with pytest.raises(UndefinedError, match=f"needs 4 rows, and the class 0 has {size}"):
        GaussianNaiveBayes.fit([[n] for n in range(size)], [0] * size, ddof=3)


@pytest.mark.parametrize(
    ("first", "second"), list(permutations([(1, 1), (2, 2), (3, 1), (2, 9)], 2))
)
def test_exact_gaussian_decisions_weigh_the_prior_against_the_distance(first, second):
    (share, mean), (other_share, other_mean) = first, second
    unit, whole = F(1, 10**200), share + other_share  # too small for floats
    rows = [[(m + step) * unit] for m in (mean, other_mean) for step in (-1, 1)]
    nb = GaussianNaiveBayes.fit(
        rows, [0, 0, 1, 1], prior={0: F(share, whole), 1: F(other_share, whole)}
    )
    for x in (0, 1, 2, 3, 6):
        gaps = [math.log(s) - (x - m) ** 2 / 2 for s, m in (first, second)]
        assert nb.predict([x * unit]) == gaps.index(max(gaps))


def test_the_working_of_a_language_model_names_each_factor_once():
    working = str(NGramClassifier.fit(["a b", "b c c"], [*"xy"]).explain("a"))
    assert "P(</s> | a, x) = (c(a </s>)" in " ".join(working.split())


def test_a_symbol_in_the_prior_of_a_stranger_is_refused():
    t = sympy.Symbol("t")
    with pytest.raises(InputError, match="the prior has 'z'"):
        NaiveBayes.fit(["a"], ["x"], prior={"x": t, "z": 1 - t})
    assert NaiveBayes.fit(["a"], ["x"], prior={"x": 1, "z": 0}).labels == ("x",)


def test_a_flat_array_is_not_a_table():
    with pytest.raises(InputError, match="with one column, write"):
        GaussianNaiveBayes.fit(np.array([1.0, 2.0]), [0, 0])
    with pytest.raises(InputError, match="list of rows"):
        GaussianNaiveBayes.fit({(1,), (2,)}, [0, 0])
