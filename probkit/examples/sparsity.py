"""How few of the possible n-grams a large corpus holds."""

from probkit.derivation.terms import Literal, Sum
from probkit.examples.findings import Findings, calculation, number

WORDS = 261_741


def _total(kind: str, rows: list[int], printed: str) -> Findings:
    # The rows count the n-grams seen once, twice, three times and "> 4" times. They cover every
    # n-gram only if that means four or more.
    yield number(f"{kind} seen", sum(rows), printed, "That is the sum of the four rows above it.")
    reason = 'Add the rows, reading "> 4" as 4 or more.'
    yield calculation(f"The {kind} seen at least once", reason, Sum(rows), sum(rows))


def bigram_counts() -> Findings:
    """The count-of-counts table for bigrams (Bruce)"""
    return _total("bigrams", [8_045_024, 2_065_469, 970_434, 3_413_290], "14,494,217")


def trigram_counts() -> Findings:
    """The count-of-counts table for trigrams (Bruce)"""
    return _total("trigrams", [53_737_350, 9_229_958, 3_654_791, 8_728_789], "75,349,888")


def possible_ngrams() -> Findings:
    """The possible n-grams of 261,741 words (Bruce)"""
    for kind, n, printed in [("bigrams", 2, "6.8e10"), ("trigrams", 3, "1.7e16")]:
        yield number(f"possible {kind}", WORDS**n, printed)
        reason = "Any word may stand in each place."
        yield calculation(f"The possible {kind}", reason, Literal(WORDS) ** n, WORDS**n)
