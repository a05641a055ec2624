"""Naive Bayes with add-one smoothing: is a story about America (a) or Iran (i)?"""

from probkit.classify import NaiveBayes
from probkit.examples.findings import Findings, number, statement

# A list is taken as tokens, so "New York" is one word, as the slide's counts need.
STORIES = [
    ["US", "Washington", "US"],
    ["US", "US", "New York"],
    ["US", "The White House"],
    ["Tehran", "Iran", "US"],
]
LABELS = ["a", "a", "a", "i"]
STORY = ["US", "US", "US", "Tehran", "Iran"]


def news_conditionals() -> Findings:
    """The news classifier's priors and conditionals (Zhang)"""
    model = NaiveBayes.fit(STORIES, LABELS, alpha=1)
    for label, printed in [("a", "3/4"), ("i", "1/4")]:
        yield number(f"P({label})", model.prior.pmf(label), printed)
    for label, row in [("a", ["3/7", "1/14", "1/14"]), ("i", ["2/9", "2/9", "2/9"])]:
        for word, printed in zip(["US", "Tehran", "Iran"], row, strict=True):
            yield number(f"P({word} | {label})", model.likelihood(word, given=label), printed)
    yield model.explain(STORY)


def news_scores() -> Findings:
    """Classifying "US US US Tehran Iran" (Zhang)"""
    model = NaiveBayes.fit(STORIES, LABELS, alpha=1)
    printed = {"a": "0.0003", "i": "0.0001"}
    for label, score in model.scores(STORY).items():
        yield number(f"P({label}) P(story | {label})", score, printed[label])
    yield statement("the class", model.predict(STORY), "a", "a")
    yield model.explain(STORY)

    # The slide's products have one factor for each distinct word.
    once_each = list(dict.fromkeys(STORY))
    why = (
        f"As written it has P(US | class) once, where the story needs it cubed, and it would "
        f"choose class {model.predict(once_each)}."
    )
    for label, score in model.scores(once_each).items():
        yield number(f"the product as written for {label}", score, printed[label], why)
