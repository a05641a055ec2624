"""Sample spaces, events and the chain rule."""

from probkit import Categorical, P, RandomVariable, SampleSpace, chain_rule, total_probability
from probkit.examples.findings import Findings, number


def three_tosses() -> Findings:
    """Three tosses of a fair coin (Bruce)"""
    # An outcome is a tuple such as ("H", "T", "H"), and an event is a set of outcomes.
    tosses = SampleSpace("HT", repeat=3)
    two_heads = tosses.event(lambda outcome: outcome.count("H") >= 2, name="two or more heads")
    yield number("P(at least two heads)", P(two_heads), ".5")

    # A random variable is a function of the outcome, and comparing one gives an event.
    outcome = tosses.variable(tuple)
    first, second, third = (outcome[i].named(f"toss {i + 1}") for i in range(3))
    yield total_probability(two_heads, partition=first)

    working = chain_rule(first == "H", second == "H", third == "H")
    yield number("P(three heads)", working.result, "1/8")
    yield working


def history() -> Findings:
    """A phrase's probability from its whole history (Bruce)"""
    # Of all places in the corpus, this many go on to match 0, 1, 2, 3 and 4 words of the phrase.
    at_least = [158_796, 2536, 128, 8, 0]
    exactly = {n: at_least[n] - at_least[n + 1] for n in range(4)}
    matched = RandomVariable(Categorical.from_counts(exactly))

    # One history that was never continued this way makes the whole product 0.
    working = chain_rule(*[matched >= n for n in (1, 2, 3, 4)])
    yield number("P(A1, A2, A3, A4)", working.result, "0")
    yield working
