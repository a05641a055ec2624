import math
from collections import Counter
from fractions import Fraction
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from probkit import UndefinedError
from probkit.ngram import AddAlpha, Interpolation, Katz, KneserNey, ModifiedKneserNey, NGramModel
from tests.ngram.reference import Reference, positive_smoothers, zipf_corpus


def all_smoothers(order):
    equal = [Fraction(1, order)] * order
    lossy = Interpolation(equal, unseen="zero")
    return [
        *positive_smoothers(order),
        None,
        AddAlpha(0),
        Interpolation(equal),
        lossy,
        KneserNey(1),
    ]


KINDS = range(len(all_smoothers(1)))
sentences = st.lists(st.sampled_from(["a", "a", "b", "c", "<unk>"]), max_size=7)
corpora = st.lists(sentences, min_size=1, max_size=8).filter(any)
tests = st.lists(st.lists(st.sampled_from("abcz"), max_size=5), min_size=1, max_size=3)
options = st.fixed_dictionaries(
    {"start": st.booleans(), "end": st.booleans(), "unknown": st.sampled_from(["token", "zero"])}
)


def or_none(function, *arguments):
    try:
        return function(*arguments)
    except UndefinedError:
        return None


@pytest.mark.parametrize("kind", KINDS)
@given(corpus=corpora, order=st.integers(1, 4), options=options, held_out=tests)
def test_exact_values_floats_and_working_equal_the_reference(
    kind, corpus, order, options, held_out
):
    smoothing = all_smoothers(order)[kind]
    lm = NGramModel.fit(corpus, order, smoothing, **options)
    reference = Reference(corpus, order, smoothing, **options)
    assert lm.vocabulary == reference.words
    for sentence in held_out + corpus[:1]:
        expected = reference.sentence(sentence)
        assert or_none(lm.sentence_probability, sentence) == expected
        if expected is None:
            assert or_none(lm.log_probabilities, [sentence]) is None
            assert or_none(lm.log_probability, sentence) is None
            continue
        bits = math.log2(expected) if expected else -math.inf
        assert lm.log_probabilities([sentence] * 2) == pytest.approx([bits] * 2, rel=1e-12)
        assert lm.log_probability(sentence) == pytest.approx(bits, rel=1e-12)
    if expected is not None:
        working = lm.explain(sentence)
        assert working.verify() and working.result == expected


@pytest.mark.parametrize("kind", range(len(positive_smoothers(1))))
@given(corpus=corpora, order=st.integers(1, 4), options=options, contexts=tests)
def test_every_context_is_a_positive_distribution(kind, corpus, order, options, contexts):
    lm = NGramModel.fit(corpus, order, positive_smoothers(order)[kind], **options)
    for context in [*contexts, ["<s>", *corpus[0][:1]], ["</s>"]]:
        masses = {word: lm.probability(word, given=context) for word in lm.vocabulary}
        assert sum(masses.values()) == 1
        assert all(type(mass) is Fraction and mass > 0 for mass in masses.values())
        assert lm.distribution(given=context).items() == list(masses.items())


@pytest.mark.parametrize("smoothing", [Katz(), Katz(3), ModifiedKneserNey()], ids=repr)
def test_estimated_discounts_equal_the_reference(smoothing):
    corpus = zipf_corpus(Random(5), 420)
    lm, reference = NGramModel.fit(corpus[20:], 3, smoothing), Reference(corpus[20:], 3, smoothing)
    assert not any("2-gram" in note and "1/2" in note for note in lm.fallbacks)
    expected = [reference.sentence(sentence) for sentence in corpus[:6]]
    assert list(map(lm.sentence_probability, corpus[:6])) == expected
    assert lm.log_probabilities(corpus[:6]) == pytest.approx(
        list(map(math.log2, expected)), rel=1e-12
    )
    assert lm.explain(corpus[0]).verify()


def assert_draws_follow(lm, context, draws=1500):
    random = Random(7)
    drawn = Counter(
        (lm.generate(seed=random, max_tokens=1, given=context) or ["</s>"])[0] for _ in range(draws)
    )
    masses = dict(lm.distribution(given=context).items())
    assert drawn.keys() <= masses.keys()
    expected = [float(mass * draws) for mass in masses.values()]
    assert chisquare([drawn[word] for word in masses], expected).pvalue > 1e-4


@pytest.mark.parametrize("smoothing", positive_smoothers(3), ids=repr)
@pytest.mark.parametrize("context", [["a", "b"], ["c", "c"], ["<s>"]], ids=" ".join)
def test_draws_follow_the_smoothed_distribution(smoothing, context):
    corpus = ["a b a b c", "a b a", "b a b a d", "c a a b"]
    assert_draws_follow(NGramModel.fit(corpus, 3, smoothing), context)


def test_katz_draws_unseen_words_that_the_lower_order_rarely_proposes():
    lm = NGramModel.fit(["a"] * 3000 + ["x a", "x", "y y z"], 2, Katz())
    assert_draws_follow(lm, ["x"], draws=400)


def test_a_model_with_no_continuation_counts_is_uniform():
    lm = NGramModel.fit(["a", "b"], 2, KneserNey(), start=False)
    assert lm.explain("a").verify() and lm.probability("a") == Fraction(1, 3)
    assert_draws_follow(lm, [], draws=100)
