"""The parts under the classifiers: exact moments, odd inputs, and what is shown."""

import math
from fractions import Fraction as F
from itertools import permutations

import numpy as np
import pytest
import sympy
from matplotlib.figure import Figure

from probkit import InputError, LimitError, UndefinedError, UnsupportedError
from probkit.classify import (
    CategoricalNaiveBayes,
    ConfusionMatrix,
    GaussianNaiveBayes,
    NaiveBayes,
    NGramClassifier,
)
from probkit.classify.explaining import Case, _weightiest
from probkit.classify.filtering import log_as_float
from probkit.classify.moments import as_floats, moments_by_class, nearest_floats
from probkit.classify.spacing import is_mostly_ascii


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


def test_a_label_may_be_any_float_but_nan():
    assert NaiveBayes.fit(["a", "b"], [0.5, 2.0]).labels == (F(1, 2), 2)
    with pytest.raises(InputError, match="missing"):
        NaiveBayes.fit(["a", "b"], [0.5, math.nan])


@pytest.mark.parametrize("kind", [CategoricalNaiveBayes, GaussianNaiveBayes])
@pytest.mark.parametrize("width", [1, 3])
def test_a_row_may_be_neither_shorter_nor_longer(kind, width):
    model = kind.fit([[1, 2], [3, 5]], [0, 0])
    for rows in ([[1] * width], np.ones((2, width), int)):
        for ask in (lambda r=rows: model.predict(r[0]), lambda r=rows: model.predict_many(r)):
            with pytest.raises(InputError, match=f"has {width} values, not 2"):
                ask()


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.float64])
def test_a_category_in_any_precision_is_the_decimal_that_it_prints_as(kind):
    nb = CategoricalNaiveBayes.fit(np.array([[0.1], [0.7]], kind), [0, 1])
    assert nb == CategoricalNaiveBayes.fit([[F(1, 10)], [F(7, 10)]], [0, 1])


def test_a_batch_may_mix_texts_and_lists_of_any_tokens():
    prior = {"x": "0.6", "y": "0.4"}  # so that a word that is missed changes the answer
    nb = NaiveBayes.fit(["one", "two"], [*"xy"], prior=prior)
    assert nb.predict_many(["two two", ["two"], ("one",), iter(["two"])]) == [*"yyxy"]
    nb = NaiveBayes.fit([["one"], [F(1, 10)]], [*"xy"], prior=prior)
    assert nb.predict_many([[0.1], ["one"]]) == [*"yx"]
    nb = NaiveBayes.fit(["one", "two"], [*"xy"], prior=prior, lowercase=True)
    assert nb.predict_many([["TWO"]]) == ["y"]


def test_the_estimates_of_an_unsmoothed_bernoulli_model_are_its_scores():
    nb = NaiveBayes.fit(["a b", "a", "b", "a c"], [*"xxyy"], kind="bernoulli", alpha=0)
    assert nb.log_scores("a") == pytest.approx({"x": math.log(1 / 4), "y": math.log(1 / 16)})
    assert "(1 - count(b, x)/documents(x)" not in str(nb.explain("a b"))
    assert "P(no b | x) = 1 - count(b, x)/documents(x) = 1 - 1/2 = 1/2" in str(nb.explain("a"))


@pytest.mark.parametrize(("absent", "listed"), [(30, True), (31, False)])
def test_up_to_thirty_absent_words_are_listed(absent, listed):
    nb = NaiveBayes.fit([range(absent + 1)], [0], kind="bernoulli")
    assert ("none of" not in str(nb.explain([0], most=99))) is listed


def test_a_factor_of_a_language_model_shows_its_whole_context():
    model = NGramClassifier.fit(["a b c d"], ["x"], order=4)
    assert "P(d | a b c, x)" in str(model.explain("a b c d"))


@pytest.mark.parametrize("most", [3, 9])
def test_a_few_factors_are_shown_in_the_order_of_the_document(most):
    nb = NaiveBayes.from_counts({"x": {"a": 5, "b": 9, "c": 1}, "y": {"a": 5, "b": 1, "c": 2}})
    assert "P(x) × P(a | x) × P(c | x) × P(b | x)" in str(nb.explain("a c b", most=most))


def test_a_language_model_of_prior_0_never_wins():
    model = NGramClassifier.fit(["a", "b"], [*"xy"], prior={"x": 0, "y": 1})
    assert model._estimates(["a"]).logs[0, 0] == -math.inf
    assert model.predict_many(["a"]) == ["y"]


def test_the_logarithm_of_an_irrational_or_of_sympys_0():
    found = [log_as_float(value) for value in (sympy.S.Zero, sympy.S.One, sympy.exp(-3))]
    assert found == [-math.inf, 0, -3]


def test_single_precision_is_summed_in_bulk_as_the_decimals_that_it_prints_as():
    for kind in (np.float16, np.float32):
        assert as_floats(np.array([0.1, 0.7], kind)).tolist() == [0.1, 0.7]


def test_a_factor_that_is_0_in_both_leading_classes_is_not_shown_first():
    table = {"x": {"a": 5, "b": 4, "c": 0}, "y": {"a": 4, "b": 4, "c": 0}, "z": {"c": 1}}
    nb = NaiveBayes.from_counts(table, alpha=0)
    case = Case(nb, {"c": 1, "b": 1}, {}, None, 0)
    assert list(_weightiest(case, [0, 1], most=1)) == ["b"]
