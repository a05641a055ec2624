"""N-gram models of words and of characters, and perplexity."""

from math import prod

from probkit import Categorical, exact
from probkit.derivation.terms import Power
from probkit.examples.findings import Findings, calculation, number, statement
from probkit.ngram import NGramModel

ALICE = [
    "Do cats eat bats?",
    "Do bats eat cats?",
    "Now, Dinah, tell me the truth: did you ever eat bats?",
]


def alice() -> Findings:
    """Bigrams from three lines of Alice in Wonderland (Zhang)"""
    # The default tokenizer splits off punctuation, so "?" is a word, as the slide needs.
    model = NGramModel.fit(ALICE, order=2)
    for word, context, printed in [
        ("bats", "eat", "2/3"),
        ("cats", "eat", "1/3"),
        ("</s>", "?", "1"),
    ]:
        yield number(f"P({word} | {context})", model.probability(word, given=[context]), printed)
    yield model.explain("Do cats eat bats?")


def horses() -> Findings:
    """The word "horses" as character trigrams (Bruce)"""
    # The slide has no counts, so any few words will do. It uses no start marker: the first
    # letter has no context, and the second has one letter of it.
    words = ["horses", "houses", "hoses", "roses", "shores"]
    model = NGramModel.fit(words, order=3, tokenizer="characters", start=False)
    factors = [("h", ""), ("o", "h"), ("r", "ho"), ("s", "or"), ("e", "rs"), ("s", "se")]
    slide = prod(model.probability(letter, given=list(context)) for letter, context in factors)
    printed = "P(h) P(o|h) P(r|ho) ... P(s|se)"
    yield statement("P(horses)", model.sentence_probability("horses"), printed, slide)
    yield model.explain("horses")


def perplexity() -> Findings:
    """The perplexity of strings of digits (Bruce)"""
    # A unigram model's perplexity on its own text is that of the distribution of its digits.
    for source, digits, printed in [
        ("only 0", "0", "1"),
        ("0 and 1 alike", "01", "2"),
        ("ten digits alike", "0123456789", "10"),
        ("0 ten times as likely", "0" * 10 + "123456789", "5.5"),
    ]:
        value = Categorical.fit(digits).perplexity()
        why = "This takes 0 to be ten times as likely as each other digit."
        yield number(source, value, printed, why)
        model = NGramModel.fit([digits], order=1, tokenizer="characters")
        root = Power([model.sentence_probability(digits), exact(-1) / len(digits)])
        yield calculation(source, f'It is P("{digits}") to the power -1/N.', root, value)
