import pickle
from fractions import Fraction as F

import pytest

from probkit import Categorical, InputError, UndefinedError, UnsupportedError
from probkit.ngram import AddAlpha, Interpolation, KneserNey, NGramModel

counts, probabilities = NGramModel.from_counts, NGramModel.from_probabilities
WANT = {("i",): 2533, ("i", "want"): 827}
CHAIN = probabilities({("<s>", "a"): 1, ("a", "a"): "1/4", ("a", "</s>"): "3/4", ("b", "a"): "0.1"})


def test_add_one_takes_the_books_vocabulary_size():
    lm = counts(WANT, vocabulary_size=1446, smoothing=AddAlpha(1))
    assert lm.probability("want", given=["i"]) == F(828, 3979)
    assert lm.probability("<s>", given=["i"]) == 0 and "|V| = 1446" in repr(lm)


def test_a_history_based_product_stops_at_its_zero():
    table = {(): 158796, ("a",): 2536, ("a", "b"): 128, ("a", "b", "c"): 8, ("a", "b", "c", "d"): 0}
    lm = counts(table, start=False)
    assert lm.sentence_probability("a b c") == F(8, 158796)
    working = lm.explain("a b c d e")
    assert working.verify() and working.result == 0 and "128/2536" in str(working)
    assert lm.evaluate(["a b c d e"]).first_zero == ("a", "b", "c", "d")


def test_a_unigram_table_that_lists_every_word_has_a_total():
    lm = counts({("a",): 3, ("b",): 1})
    assert lm.distribution() == Categorical({"a": "3/4", "b": "1/4"})
    assert lm.with_smoothing(AddAlpha()).probability("a") == F(2, 3)


def test_interpolation_reads_each_order():
    table = {(): 10, ("a",): 4, ("b",): 2, ("c",): 0, ("a", "b"): 1}
    lm = counts(table, Interpolation(["0.8", "0.2"]))
    assert lm.probability("b", given=["a"]) == F(4, 5) * F(1, 4) + F(1, 5) * F(2, 10)
    assert lm.probability("b", given=["c"]) == F(2, 10)


def test_a_table_of_probabilities_is_a_model():
    assert CHAIN.explain("a a").verify() and CHAIN.explain("a a").result == F(3, 16)
    assert CHAIN.perplexity(["a a"]) == pytest.approx((3 / 16) ** (-1 / 3))
    assert set(CHAIN.generate(seed=1)) == {"a"}
    assert probabilities({("<s>", "<s>", "a"): "0.2"}).probability("a", ["<s>"]) == F(1, 5)


@pytest.mark.parametrize(
    "lm", [CHAIN, counts(WANT, AddAlpha("0.5"), vocabulary_size=9)], ids=["p", "c"]
)
def test_tables_save_and_pickle(lm, tmp_path):
    lm.save(tmp_path / "table")
    assert NGramModel.load(tmp_path / "table") == pickle.loads(pickle.dumps(lm)) == lm


@pytest.mark.parametrize(
    ("mistake", "error", "remedy"),
    [
        (lambda: counts(WANT).probability("eat", ["i"]), UndefinedError, r"\('i', 'eat'\)"),
        (lambda: counts(WANT).probability("i"), UndefinedError, r"no cell \(\)"),
        (lambda: counts(WANT).sentence_probability("i want"), UndefinedError, "start=False"),
        (lambda: counts({("a",): 0, ("a", "b"): 0}).probability("b", ["a"]), UndefinedError, "0/0"),
        (lambda: CHAIN.perplexity(["a b"]), UndefinedError, r"\('a', 'b'\)"),
        (lambda: CHAIN.distribution(["b"]), UndefinedError, "sum to 1/10"),
        (lambda: CHAIN.with_smoothing(AddAlpha()), UnsupportedError, "from_counts"),
        (lambda: CHAIN.counts, UnsupportedError, "NGramModel.fit"),
        (lambda: counts(WANT, KneserNey()), UnsupportedError, "every count"),
        (lambda: counts(WANT, AddAlpha()), InputError, "vocabulary_size="),
        (lambda: counts({}), InputError, "at least one cell"),
        (lambda: counts({"i want": 1}), InputError, r"\('i', 'want'\)"),
        (lambda: counts({("a",): -1}), InputError, "whole number"),
        (lambda: counts({("a",): 1, ("a", "b"): 2}), InputError, "more than"),
        (lambda: counts({("a", "<s>", "b"): 2}), InputError, "after a word"),
        (lambda: counts({("a",): 1, ("A",): 2}, lowercase=True), InputError, "two values"),
        (lambda: probabilities({("a",): "0.6", ("b",): "0.5"}), InputError, "11/10"),
    ],
)
def test_mistakes(mistake, error, remedy):
    with pytest.raises(error, match=remedy):
        mistake()
