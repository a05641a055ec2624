"""The settings that the manual gives for matching NLTK."""

import pytest

from probkit.ngram import AddAlpha, NGramModel

SAM = [line.split() for line in ["I am Sam", "Sam I am", "I do not like green eggs and ham"]]


@pytest.mark.parametrize("order", [2, 3])
@pytest.mark.parametrize("gamma", [0, 1, 0.25])
def test_relative_frequencies_and_lidstone(order, gamma):
    lm = pytest.importorskip("nltk.lm")
    preprocessing = pytest.importorskip("nltk.lm.preprocessing")
    theirs = lm.Lidstone(gamma, order) if gamma else lm.MLE(order)
    theirs.fit(*preprocessing.padded_everygram_pipeline(order, SAM))
    ours = NGramModel.fit(
        SAM, order, AddAlpha(gamma) if gamma else None, vocabulary_size=len(theirs.vocab)
    )
    for context in (["<s>", "<s>"], ["<s>", "I"], ["I", "am"]):
        for word in ("I", "am", "Sam", "</s>", "unseen"):
            expected = theirs.score(word, context[1 - order :])
            assert float(ours.probability(word, given=context)) == pytest.approx(expected)
