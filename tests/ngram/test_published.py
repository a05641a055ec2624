"""Figures from Jurafsky & Martin (3rd edition draft, chapter 3), Gale & Sampson, and KenLM."""

from fractions import Fraction as F

import pytest

from probkit import UndefinedError, check, equivalent, exact
from probkit.ngram import (
    AddAlpha,
    KneserNey,
    ModifiedKneserNey,
    NGramModel,
    good_turing,
    simple_good_turing,
)
from tests.ngram.reference import ALICE, SAM


def test_sam():
    lm = NGramModel.fit(SAM, order=2)
    cells = ["<s> I", "<s> Sam", "I am", "Sam </s>", "am Sam", "I do"]
    found = [lm.probability(word, given=[before]) for before, word in map(str.split, cells)]
    assert found == [F(2, 3), F(1, 3), F(2, 3), F(1, 2), F(1, 2), F(1, 3)]


def test_alice():
    lm = NGramModel.fit(ALICE, order=2)
    assert lm.probability("bats", given=["eat"]) == F(2, 3)
    assert lm.probability("</s>", given=["?"]) == 1
    assert lm.sentence_probability("Do cats eat bats?") == F(2, 27)
    assert lm.with_smoothing(AddAlpha(1)).probability("bats", given=["eat"]) == F(1, 7)
    assert len(lm.vocabulary) == lm.vocabulary_size == 18
    assert "|V| = 18" in repr(lm) and "|V| = 18" in str(lm.explain("Do cats eat bats?"))


WORDS = ["i", "want", "to", "eat", "chinese", "food", "lunch", "spend"]
UNIGRAMS = [2533, 927, 2417, 746, 158, 1093, 341, 278]
BIGRAMS = [
    [5, 827, 0, 9, 0, 0, 0, 2],
    [2, 0, 608, 1, 6, 6, 5, 1],
    [2, 0, 4, 686, 2, 0, 6, 211],
    [0, 0, 2, 0, 16, 2, 42, 0],
    [1, 0, 0, 0, 0, 82, 1, 0],
    [15, 0, 15, 0, 1, 4, 0, 0],
    [2, 0, 0, 0, 0, 1, 0, 0],
    [1, 0, 1, 0, 0, 0, 0, 0],
]
PLAIN = [
    "0.002 0.33 0 0.0036 0 0 0 0.00079",
    "0.0022 0 0.66 0.0011 0.0065 0.0065 0.0054 0.0011",
    "0.00083 0 0.0017 0.28 0.00083 0 0.0025 0.087",
    "0 0 0.0027 0 0.021 0.0027 0.056 0",
    "0.0063 0 0 0 0 0.52 0.0063 0",
    "0.014 0 0.014 0 0.00092 0.0037 0 0",
    "0.0059 0 0 0 0 0.0029 0 0",
    "0.0036 0 0.0036 0 0 0 0 0",
]
ADD_ONE = [
    "0.0015 0.21 0.00025 0.0025 0.00025 0.00025 0.00025 0.00075",
    "0.0013 0.00042 0.26 0.00084 0.0029 0.0029 0.0025 0.00084",
    "0.00078 0.00026 0.0013 0.18 0.00078 0.00026 0.0018 0.055",
    "0.00046 0.00046 0.0014 0.00046 0.0078 0.0014 0.02 0.00046",
    "0.0012 0.00062 0.00062 0.00062 0.00062 0.052 0.0012 0.00062",
    "0.0063 0.00039 0.0063 0.00039 0.00079 0.002 0.00039 0.00039",
    "0.0017 0.00056 0.00056 0.00056 0.00056 0.0011 0.00056 0.00056",
    "0.0012 0.00058 0.0012 0.00058 0.00058 0.00058 0.00058 0.00058",
]
# The book prints 1.0 as "1", which to `check` would claim to be exact.
RECONSTITUTED = [
    "3.8 527 0.64 6.4 0.64 0.64 0.64 1.9",
    "1.2 0.39 238 0.78 2.7 2.7 2.3 0.78",
    "1.9 0.63 3.1 430 1.9 0.63 4.4 133",
    "0.34 0.34 1.0 0.34 5.8 1.0 15 0.34",
    "0.2 0.098 0.098 0.098 0.098 8.2 0.2 0.098",
    "6.9 0.43 6.9 0.43 0.86 2.2 0.43 0.43",
    "0.57 0.19 0.19 0.19 0.19 0.38 0.19 0.19",
    "0.32 0.16 0.32 0.16 0.16 0.16 0.16 0.16",
]


def test_the_restaurant_tables_have_one_misprint():
    table = {(word,): n for word, n in zip(WORDS, UNIGRAMS, strict=True)}
    for before, row in zip(WORDS, BIGRAMS, strict=True):
        table |= {(before, word): n for word, n in zip(WORDS, row, strict=True)}
    plain = NGramModel.from_counts(table, vocabulary_size=1446)

    def misprints(lm, printed, scale=lambda before: 1):
        return [
            (before, word)
            for before, row in zip(WORDS, printed, strict=True)
            for word, cell in zip(WORDS, row.split(), strict=True)
            if not check(scale(before) * lm.probability(word, given=[before]), cell)
        ]

    add_one = plain.with_smoothing(AddAlpha(1))
    assert misprints(plain, PLAIN) == [("food", "chinese")]
    assert misprints(add_one, ADD_ONE) == []
    assert misprints(add_one, RECONSTITUTED, lambda before: table[before,]) == [
        ("chinese", word) for word in ("want", "to", "eat", "chinese", "spend")
    ]


def test_a_sentence_from_printed_probabilities():
    words, printed = (
        ["<s>", "i", "want", "english", "food", "</s>"],
        ["0.25", "0.33", "0.0011", "0.5", "0.68"],
    )
    lm = NGramModel.from_probabilities({(*words[i : i + 2],): p for i, p in enumerate(printed)})
    assert check(lm.sentence_probability("i want english food"), "0.000031")


def test_the_perplexity_of_digits():
    for text, expected in [("000", 1), ("0101", 2), ("0123456789", 10)]:
        result = NGramModel.fit([text], 1, tokenizer="characters").evaluate([text])
        assert result.exact_perplexity() == expected
        assert result.perplexity == pytest.approx(expected)
    skewed = [[0] * 10 + list(range(1, 10))]
    found = NGramModel.fit(skewed, 1).evaluate(skewed).exact_perplexity()
    assert equivalent(found**19, exact(19) ** 19 / 10**10)


def test_modified_kneser_ney_on_sam_reports_its_fallback():
    lm = NGramModel.fit(SAM, 2, ModifiedKneserNey())
    assert (lm.probability("<unk>"), lm.probability("I")) == (F(31, 540), F(67, 540))
    assert lm.probability("I", given=["<s>"]) == F(427, 1080)
    assert lm.probability("Sam", given=["am"]) == F(337, 1080)
    assert lm.discounts == {1: (F(2, 3), 1, 3), 2: (F(1, 2), 1, F(3, 2))}
    (fallback,) = lm.fallbacks
    assert "2-gram" in fallback and fallback in repr(lm)
    assert "fallback (1/2, 1, 3/2)" in str(lm.explain("I am"))
    given = lm.with_smoothing(ModifiedKneserNey(lm.discounts))
    assert given.probability("Sam", given=["am"]) == F(337, 1080) and not given.fallbacks


def test_the_order_of_the_rows_does_not_matter():
    rows = ["a", "c c", "e", "c", "b d e", "d a", "e"]
    one, other = (NGramModel.fit(corpus, 2, ModifiedKneserNey()) for corpus in (rows, rows[::-1]))
    assert one.probability("<unk>") == other.probability("<unk>") == F(97, 756)
    assert one == other and hash(one) == hash(other)


def test_kneser_ney_sums_to_one_and_survives_unknown_words():
    lm = NGramModel.fit(SAM, 3, KneserNey())
    assert sum(lm.probability(word, given=["<s>"]) for word in lm.vocabulary) == 1
    assert 1 < NGramModel.fit(SAM, 2, KneserNey()).perplexity(["I am Bob"]) < 100


@pytest.mark.parametrize(
    ("order", "perplexity", "known", "discounts"),
    [
        (2, 448.84502, 282.03219, [0.815959, 1.14361, 1.32909]),
        (3, 434.70463, 272.45415, [0.922872, 1.28662, 1.4979]),
        (5, 433.71143, 271.90375, [0.992829, 1.79796, 1.97514]),
    ],
)
def test_kenlm_on_shakespeare(corpora, order, perplexity, known, discounts):
    lines = list(filter(str.strip, (corpora / "shakespeare.txt").read_text().splitlines()))
    training = [line for number, line in enumerate(lines, 1) if number % 10]
    lm = NGramModel.fit(training, order, ModifiedKneserNey(), tokenizer="whitespace")
    result = lm.evaluate(lines[9::10])
    assert (result.sentences, result.tokens, result.unknown) == (3277, 23617, 1604)
    assert result.perplexity == pytest.approx(perplexity, rel=1e-6)
    assert result.perplexity_without_unknown == pytest.approx(known, rel=1e-6)
    assert list(map(float, lm.discounts[order])) == pytest.approx(discounts, rel=1e-5)


FISH = {"carp": 10, "perch": 3, "whitefish": 2, "trout": 1, "salmon": 1, "eel": 1}


def test_good_turing_on_fish():
    fish = good_turing(FISH)
    assert (fish.unseen_mass, fish.adjusted_count(1)) == (F(3, 18), F(2, 3))
    assert fish.probability("trout") == F(1, 27)
    assert fish.unseen_mass + sum(map(fish.probability, FISH)) == F(4, 9)
    assert fish == good_turing([name for name, n in FISH.items() for _ in range(n)])
    assert "N(1)=3" in repr(fish) and "<td>2/3</td>" in fish._repr_html_()


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        (lambda: good_turing(FISH).probability("bass"), "never seen"),
        (lambda: good_turing(FISH).adjusted_count(0), "unseen_mass"),
        (lambda: good_turing(FISH).adjusted_count(4), r"N\(4\) = 0"),
        (lambda: simple_good_turing({"a": 1, "b": 1, "c": 1}), "every item has the count 1"),
        (lambda: simple_good_turing({"a": 1, "b": 2, "c": 2}), "slope"),
    ],
)
def test_good_turing_says_what_is_undefined(question, cause):
    with pytest.raises(UndefinedError, match=cause):
        question()


PROSODY = {
    "r": "1 2 3 4 5 6 7 8 9 10 12 14 15 16 17 19 20 21 23 24 25 26 27 28 31 32 33 34 "
    "36 41 43 45 46 47 50 71 84 101 105 121 124 146 162 193 199 224 226 254 257 "
    "339 421 456 481 483 1140 1256 1322 1530 2131 2395 6925 7846 ",
    "n": "120 40 24 13 15 5 11 2 2 1 3 2 1 1 3 1 3 2 3 3 3 2 2 1 2 2 1 2 2 3 1 3 1 1 1 "
    "1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 ",
    "adjusted": "0.7628079 1.706448 2.679796 3.663988 4.653366 5.645628 6.63966 7.634856 "
    "8.63086 9.627446 ",
    "line": [0.003883244, 4.468558, -1.389374],
}
PLURALS = {
    "r": "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 "
    "29 31 33 39 41 46 47 50 52 53 55 57 60 74 84 108 109 177 400 1918 ",
    "n": "268 112 70 41 24 14 15 14 8 11 9 6 6 3 7 9 4 4 8 2 4 2 2 3 4 4 4 1 1 2 1 3 1 "
    "1 1 1 2 1 1 1 1 1 1 1 1 1 1 1 ",
    "adjusted": "0.8414893 1.887716 2.288452 3.247259 4.222094 5.206074 6.195765 7.189259 "
    "8.185414 9.183503 ",
    "line": [0.04090978, 6.683387, -1.964591],
}


def numbers(text):
    return list(map(float, text.split()))


@pytest.mark.parametrize("data", [PROSODY, PLURALS], ids=["prosody", "plurals"])
def test_simple_good_turing_equals_gale_and_sampson(data):
    spectrum = zip(numbers(data["r"]), numbers(data["n"]), strict=True)
    counts = {f"{r} {item}": int(r) for r, n in spectrum for item in range(int(n))}
    found = simple_good_turing(counts)
    line = [found.unseen_mass, found.intercept, found.slope]
    assert line == pytest.approx(data["line"], rel=1e-6)
    adjusted = list(map(found.adjusted_count, range(1, 11)))
    assert adjusted == pytest.approx(numbers(data["adjusted"]), rel=1e-6)
    assert found.unseen_mass + sum(map(found.probability, counts)) == pytest.approx(1)
    assert found != simple_good_turing(counts, switch="1.96")
