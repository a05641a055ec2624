"""Naive Bayes as the textbooks define it, in dictionaries and running products."""

from fractions import Fraction

NEWS = [
    ["US", "Washington", "US"],
    ["US", "US", "New York"],
    ["US", "The White House"],
    ["Tehran", "Iran", "US"],
]
NEWS_LABELS = ["a", "a", "a", "i"]
D5 = ["US", "US", "US", "Tehran", "Iran"]


def scores(documents, labels, test, *, alpha=1, kind="multinomial", unknown="drop", prior=None):
    vocabulary = {word for document in documents for word in document}
    if unknown == "token":
        test = [word if word in vocabulary else "<unk>" for word in test]
        vocabulary.add("<unk>")
    if unknown == "drop":
        test = [word for word in test if word in vocabulary]
    if kind != "multinomial":
        documents, test = [list(set(document)) for document in documents], set(test)
    found = {}
    for label in sorted(set(labels)):
        own = [document for document, name in zip(documents, labels, strict=True) if name == label]
        words = [word for document in own for word in document]
        score = Fraction(prior[label]) if prior else Fraction(len(own), len(documents))
        if kind == "bernoulli":
            for word in vocabulary | test:
                present = Fraction(words.count(word) + alpha) / (len(own) + 2 * alpha)
                score *= present if word in test else 1 - present
        else:
            for word in test:
                score *= Fraction(words.count(word) + alpha) / (
                    len(words) + alpha * len(vocabulary)
                )
        found[label] = score
    return found


def argmax(found):
    """The first label with the greatest score; None if all are 0."""
    return max(found, key=found.get) if any(found.values()) else None
