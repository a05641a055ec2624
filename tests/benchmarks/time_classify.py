"""Classifiers beside scikit-learn's, on made-up documents whose words follow Zipf's law."""

import atexit
import csv
import json
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from tests.benchmarks import Row

SIZES = 5_000, 50_000
WORDS = 40_000


def corpus(size, classes, *, text, length=30, seed=0):
    """Each class favours its own words. Texts have capitals and punctuation, as prose does."""
    import numpy as np

    random = np.random.default_rng(0)
    letters = random.integers(97, 123, (WORDS, 9), np.uint8)
    words = [row[: 2 + min(7, n // 30)].tobytes().decode() for n, row in enumerate(letters)]
    random = np.random.default_rng(seed + 1)
    labels, lengths = random.integers(classes, size=size), random.poisson(length, size) + 1
    ranks = (WORDS ** random.random(lengths.sum())).astype(int) - 1
    favoured = random.random(len(ranks)) < 0.2
    ranks = (ranks + favoured * 97 * np.repeat(labels, lengths)) % WORDS
    if text:
        words += [word + mark for mark in ",." for word in words]
        ranks += WORDS * random.choice(3, len(ranks), p=[0.88, 0.06, 0.06])
    tokens, ends = [words[rank] for rank in ranks.tolist()], np.cumsum(lengths).tolist()
    lines = [" ".join(tokens[a:b]) for a, b in zip([0, *ends], ends, strict=False)]
    documents = [line.capitalize() if text else line.split() for line in lines]
    return documents, [f"class {label:02}" for label in labels.tolist()]


def ours(documents, labels, **options):
    from probkit.classify import NaiveBayes

    model = NaiveBayes.fit(documents, labels, **options)
    return model.predict_many, model.predict


def theirs(documents, labels, kind="multinomial", ngrams=(1, 1)):
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import BernoulliNB, MultinomialNB

    if isinstance(documents[0], str):  # the same tokens as probkit's
        options = {"token_pattern": r"\w+|\S", "lowercase": False, "ngram_range": ngrams}
    else:
        options = {"analyzer": lambda tokens: tokens}
    counter = CountVectorizer(binary=kind != "multinomial", **options)
    model = BernoulliNB() if kind == "bernoulli" else MultinomialNB()
    model.fit(counter.fit_transform(documents), labels)

    def predict_many(batch):
        return model.predict(counter.transform(batch))

    return predict_many, lambda document: predict_many([document])[0]


def our_rows(name, rows, labels):
    from probkit import classify

    model = getattr(classify, f"{name}NaiveBayes").fit(rows, labels)
    return model.predict_many, model.predict


def their_rows(name, rows, labels):
    from sklearn.naive_bayes import CategoricalNB, GaussianNB
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OrdinalEncoder

    steps = (
        [GaussianNB(var_smoothing=0)] if name == "Gaussian" else [OrdinalEncoder(), CategoricalNB()]
    )
    model = make_pipeline(*steps).fit(rows, labels)
    return model.predict, lambda row: model.predict([row])[0]


def table(name, size, places=2, seed=0):
    import numpy as np

    random = np.random.default_rng(seed)
    labels = random.integers(5, size=size)
    values = random.normal(labels[:, None] / 4, 1, (size, 10))
    if name == "Categorical":
        values = np.array(["low", "lower", "middle", "higher", "high"])[
            (values + 2).clip(0, 4).astype(int)
        ]
    elif places:
        values = values.round(places)
    return values.tolist(), [f"class {label:02}" for label in labels.tolist()]


def in_array(data, **options):
    import numpy as np

    rows, labels = data(**options)
    return np.array(rows), labels


def firsts(labels):
    return sum(label == "class 00" for label in labels)


def fitting(fit, data):
    examples, labels = data()
    fit(examples[:200], labels[:200])  # the imports are not timed
    return lambda: fit(examples, labels) and None


def predicting(fit, data):
    (predict_many, _), (examples, _) = fit(*data()), data(seed=1)
    return lambda: firsts(predict_many(examples))


def both(fit, data):
    (examples, labels), (tests, _) = data(), data(seed=1)
    fit(examples[:200], labels[:200])
    return lambda: firsts(fit(examples, labels)[0](tests))


def one_by_one(fit, data, tests):
    (_, predict), (examples, _) = fit(*data()), tests(seed=1)
    predict(examples[0][:10])
    return lambda: firsts(map(predict, examples))


def long_posterior(classes):
    from probkit.classify import NaiveBayes

    model = NaiveBayes.fit(*corpus(5_000, classes, text=False))
    [document], _ = corpus(1, classes, text=False, length=10_000, seed=1)
    model.posterior(document[:1000])
    return lambda: model.posterior(document) and None


def our_languages(documents, labels):
    from probkit.classify import NGramClassifier

    return NGramClassifier.fit(documents, labels, order=2).predict_many, None


def their_languages(documents, labels):
    from nltk.lm import Laplace, Vocabulary
    from nltk.lm.preprocessing import padded_everygram_pipeline
    from nltk.util import bigrams

    vocabulary = Vocabulary([word for document in documents for word in [*document, "<s>", "</s>"]])
    models = {label: Laplace(2, vocabulary=vocabulary) for label in labels}
    for label, model in models.items():
        own = [document for document, name in zip(documents, labels, strict=True) if name == label]
        model.fit(padded_everygram_pipeline(2, own)[0])

    def predict(document):
        pairs = list(bigrams(["<s>", *document, "</s>"]))
        return min(models, key=lambda label: models[label].entropy(pairs))

    return lambda batch: list(map(predict, batch)), None


def many_classes(classes):
    documents, labels = corpus(10_000, classes, text=True)
    our_languages(documents[:9], labels[:9])
    return lambda: our_languages(documents, labels)[0](documents[:100]) and None


def without_answer(prepare):
    work = prepare()
    return lambda: work() and None


SCRIPT = """
import csv, sys
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
labels, texts = zip(*list(csv.reader(open(sys.argv[1], newline="")))[1:])
counter = CountVectorizer(token_pattern=r"\\w+|\\S", lowercase=False)
model = make_pipeline(counter, MultinomialNB()).fit(texts, labels)
print(round(model.score(texts, labels) * len(texts)))
"""


def python(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def command_line(size, name):
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    path, model = folder / "table.csv", folder / "model"
    documents, labels = corpus(size, 2, text=True)
    with path.open("w", newline="") as stream:
        csv.writer(stream).writerows([("label", "text"), *zip(labels, documents, strict=True)])

    def commands():
        python("-m", "probkit.cli", "classify", "train", path, "--output", model)
        results = python("-m", "probkit.cli", "classify", "evaluate", model, path, "--json")
        return json.loads(results)["correct"]

    return commands if name == "probkit" else lambda: int(python("-c", SCRIPT, path))


def beside(work, job, *data, goal=2, fits=(ours, theirs), **options):
    contenders = {
        name: partial(job, partial(fit, **options), *data)
        for name, fit in zip(("probkit", "scikit-learn"), fits, strict=True)
    }
    return Row(work, contenders, goal, repeats=2)


def document_rows():
    for text, source, goal in ((False, "token lists", 2), (True, "strings", 4)):
        for size, classes in ((size, classes) for size in SIZES for classes in (2, 20)):
            data = partial(corpus, size, classes, text=text)
            about = f"{size:,} {source}, {classes} classes"
            yield beside(f"naive Bayes, fit: {about}", fitting, data, goal=goal)
            yield beside(f"naive Bayes, predict_many: {about}", predicting, data, goal=goal)
    for classes in (2, 20):
        data = partial(corpus, 5_000, classes, text=True)
        short = partial(corpus, 1_000, classes, text=True)
        long = partial(corpus, 1, classes, text=True, length=100_000)
        about = f"{classes} classes"
        yield beside(
            f"predict, 1,000 documents one by one, {about}", one_by_one, data, short, goal=10
        )
        yield beside(f"predict, 100,000 words, {about}", one_by_one, data, long, goal=1)
        work = f"exact posterior, 10,000 tokens, {about} (goal: 100 ms)"
        yield Row(work, {"probkit": partial(long_posterior, classes)}, None, repeats=2)


def rows():
    yield from document_rows()
    for size in SIZES:
        about = f"fit and predict_many: {size:,}"
        for kind in ("bernoulli", "binary"):
            data = partial(corpus, size, 20, text=False)
            yield beside(f"{kind}, {about} token lists", both, data, kind=kind)
        data = partial(corpus, size, 2, text=True)
        yield beside(f"words and bigrams, {about} strings", both, data, goal=1.5, ngrams=(1, 2))
        for name in ("Categorical", "Gaussian"):
            fits = partial(our_rows, name), partial(their_rows, name)
            yield beside(f"{name}, {about} rows of 10", both, partial(table, name, size), fits=fits)
        data = partial(corpus, size // 5, 2, text=False)
        contenders = {
            name: partial(without_answer, partial(both, fit, data))  # NLTK's V has <s> in it too
            for name, fit in (("probkit", our_languages), ("NLTK", their_languages))
        }
        yield Row(f"bigram models, fit and predict_many: {size // 5:,}", contenders, repeats=1)
        contenders = {
            name: partial(command_line, size, name) for name in ("probkit", "scikit-learn")
        }
        yield Row(f"command line, train and evaluate: {size:,} rows", contenders, repeats=1)
    for classes in (100, 1000):
        alone = {"probkit": partial(many_classes, classes)}
        yield Row(f"bigram models of 10,000 strings in {classes:,} classes", alone, None, repeats=1)
    fits = partial(our_rows, "Gaussian"), partial(their_rows, "Gaussian")
    data = partial(table, "Gaussian", SIZES[0], places=None)
    yield beside("Gaussian, the same on 5,000 rows of 17-digit floats", both, data, fits=fits)
    data = partial(in_array, partial(table, "Gaussian", SIZES[1]))
    yield beside("Gaussian, the same on an array of 50,000 rows", both, data, fits=fits)
