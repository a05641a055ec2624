"""Language models and classifiers are distributions, and obey the same rules."""

from math import prod

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from probkit import UndefinedError
from probkit.classify import NaiveBayes
from probkit.testing import assert_close, assert_language_model, assert_normalized
from probkit.testing.strategies import corpora, labelled_documents, ngram_models

many = settings(max_examples=4 * settings().max_examples)  # there are eight smoothers to share them
sentences = corpora().map(lambda corpus: max(corpus, key=len))


def is_defined(lm, context):
    try:
        lm.probability("a", given=context)
    except UndefinedError:
        assert lm.smoothing is None
        return False
    return True


@many
@given(ngram_models(), corpora())
def test_every_context_sums_to_exactly_1(lm, texts):
    contexts = [[], *texts, *([word] for word in lm.vocabulary)]
    defined = [context for context in contexts if is_defined(lm, context)]
    assert_language_model(lm.probability, lm.vocabulary, defined)


@many
@given(ngram_models(smoothed=True), sentences)
def test_a_sentence_follows_the_chain_rule_and_its_float_agrees(lm, sentence):
    opening = ["<s>"] * lm.conventions.start
    words = sentence + ["</s>"] * lm.conventions.end
    chain = prod(lm.probability(word, given=opening + words[:i]) for i, word in enumerate(words))
    assert lm.sentence_probability(sentence) == chain
    assert_close(2 ** lm.log_probabilities([sentence])[0], chain)


@pytest.mark.parametrize("kind", ["multinomial", "binary", "bernoulli"])
@given(labelled_documents(), sentences, st.sampled_from(["drop", "smooth", "token"]))
def test_a_prediction_is_the_first_mode_of_the_posterior(kind, data, document, unknown):
    nb = NaiveBayes.fit(*data, kind=kind, unknown=unknown)
    scores, posterior = nb.scores(document), nb.posterior(document)
    assert all(posterior.pmf(c) * sum(scores.values()) == scores[c] for c in nb.labels)
    assert [nb.predict(document)] == nb.predict_many([document]) == [max(scores, key=scores.get)]


@given(labelled_documents())
def test_each_class_is_a_distribution_over_the_vocabulary(data):
    nb = NaiveBayes.fit(*data)
    assert_normalized(nb.prior.pmf, nb.labels)
    for label in nb.labels:
        assert_normalized({word: nb.likelihood(word, given=label) for word in nb.vocabulary})
