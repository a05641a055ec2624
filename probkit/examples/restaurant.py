"""A book's partial table: bigrams of the Berkeley Restaurant Project.

The counts are those of Jurafsky and Martin, Speech and Language Processing, chapter 3.
"""

from fractions import Fraction
from itertools import pairwise

from probkit import exact
from probkit.derivation.terms import Literal
from probkit.examples.findings import Findings, calculation, number
from probkit.ngram import NGramModel

COLUMNS = ["i", "want", "to", "eat", "chinese", "food"]
# For each word: its count, how often each of the columns follows it, and the slide's row.
ROWS = {
    "i": (2533, [5, 827, 0, 9, 0, 0], "0.002 0.33 0 0.0036 0 0"),
    "want": (927, [2, 0, 608, 1, 6, 6], "0.0022 0 0.66 0.0011 0.0065 0.0065"),
    "to": (2417, [2, 0, 4, 686, 2, 0], "0.00083 0 0.0017 0.28 0.00083 0"),
    "eat": (746, [0, 0, 2, 0, 16, 2], "0 0 0.0027 0 0.021 0.0027"),
    "chinese": (158, [1, 0, 0, 0, 0, 82], "0.0063 0 0 0 0 0.52"),
    "food": (1093, [15, 0, 15, 0, 1, 4], "0.014 0 0.014 0 0.00092 0.0037"),
    "lunch": (341, [2, 0, 0, 0, 0, 1], "0.0059 0 0 0 0 0.0029"),
    "spend": (278, [1, 0, 1, 0, 0, 0], "0.0036 0 0.0036 0 0 0"),
}
COUNTS: dict[tuple[str, ...], int] = {(word,): count for word, (count, _, _) in ROWS.items()} | {
    (word, following): count
    for word, (_, counts, _) in ROWS.items()
    for following, count in zip(COLUMNS, counts, strict=True)
}
PRINTED = {
    (word, following): cell
    for word, (_, _, row) in ROWS.items()
    for following, cell in zip(COLUMNS, row.split(), strict=True)
}


def restaurant_table() -> Findings:
    """The restaurant bigram table (Zhang)"""
    # A book prints only a corner of its counts. A cell that is not given stays undefined.
    model = NGramModel.from_counts(COUNTS)
    for (word, following), printed in PRINTED.items():
        value = model.probability(following, given=[word])
        pair, alone = COUNTS[word, following], COUNTS[word,]
        why = f'"{following}" follows {pair} of the {alone} occurrences of "{word}".'
        finding = number(f"P({following} | {word})", value, printed, why, routine=True)
        yield finding
        if not finding.agrees:
            yield calculation(finding.quantity, why, Literal(pair) / alone, value)


def restaurant_sentence() -> Findings:
    """The probability of "I want Chinese food" (Zhang)"""
    sentence = ["i", "want", "chinese", "food"]
    # Two factors have no counts. The slide gives the first, and Jurafsky and Martin the last.
    ends = {("<s>", "i"): exact("0.25"), ("food", "</s>"): exact("0.68")}
    counted = NGramModel.from_counts(COUNTS)
    sources: dict[str, dict[tuple[str, str], Fraction]] = {
        "the printed factors": {pair: exact(PRINTED[pair]) for pair in pairwise(sentence)},
        "the counts": {(a, b): counted.probability(b, given=[a]) for a, b in pairwise(sentence)},
    }
    for source, inner in sources.items():
        model = NGramModel.from_probabilities({**ends, **inner})
        why = "This uses P(</s> | food) = 0.68, which the slide leaves out."
        yield number(f"from {source}", model.sentence_probability(sentence), "0.000183", why)
        yield model.explain(sentence)
