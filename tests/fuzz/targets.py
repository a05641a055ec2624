"""For each parser: valid inputs to start from, and what to do with the fuzzer's bytes."""

import gzip
import json
import math
import zipfile
from contextlib import suppress
from copy import deepcopy
from functools import partial

from probkit import ProbkitError, check, classify, exact, ngram, to_decimal

TEXTS = ["a b a c", "b a", "c c b a b"]
LABELS = ["x", "y", "x"]


def attempt(function, *arguments, **options):
    """The result, or None after a refusal. The result must print, and must not be NaN."""
    with suppress(ProbkitError):
        result = function(*arguments, **options)
        repr(result)
        values = result.values() if isinstance(result, dict) else [result]
        assert not any(isinstance(value, float) and math.isnan(value) for value in values)
        return result


def use_language_model(lm):
    for text in ("a b", "c a z b"):
        attempt(lm.log_probability, text)
    attempt(lm.perplexity, TEXTS)
    for context in ([], ["<s>"], ["b", "a"]):
        chance = attempt(lm.probability, "b", given=context)
        if isinstance(lm, ngram.NGramModel):
            assert chance is None or 0 <= chance <= 1
            attempt(lm.distribution, given=context)
    if isinstance(lm, ngram.NGramModel):
        attempt(lm.explain, "a b")
        attempt(lm.generate, seed=0, max_tokens=4)


def use_classifier(model):
    rows = isinstance(model, classify.CategoricalNaiveBayes | classify.GaussianNaiveBayes)
    example = [1, 2] if rows else "a b z"
    for question in (model.predict, model.scores, model.log_scores):
        attempt(question, example)
    attempt(model.predict_many, [example])
    if not isinstance(model, classify.GaussianNaiveBayes):  # its algebra would take all the time
        attempt(model.explain, example)


def language_models():
    smoothers = [None, ngram.AddAlpha(), ngram.Interpolation(["1/2", "1/4", "1/4"]), ngram.Katz()]
    smoothers += [ngram.WittenBell(), ngram.KneserNey(), ngram.ModifiedKneserNey([0.5, 1, 1])]
    yield from (ngram.NGramModel.fit(TEXTS, 3, smoother) for smoother in smoothers)
    table = {("a",): 5, ("a", "b"): 2}
    yield ngram.NGramModel.from_counts(table, ngram.AddAlpha(), vocabulary_size=9)
    yield ngram.NGramModel.from_probabilities({("<s>", "a"): "1/4", ("a", "b"): "1/3"})


def classifiers():
    rows = [[1, 2], [2, 2], [3, 1], [5, 7]]
    for kind in ("multinomial", "bernoulli", "binary"):
        yield classify.NaiveBayes.fit(TEXTS, LABELS, kind=kind, ngrams=(1, 2))
    yield classify.NaiveBayes.from_counts({"x": {"a": 2}, "y": {"b": 1}}, vocabulary_size=5)
    yield classify.NGramClassifier.fit(TEXTS, LABELS, order=2, smoothing=ngram.KneserNey())
    yield classify.CategoricalNaiveBayes.fit(rows, [0, 1, 0, 1])
    yield classify.GaussianNaiveBayes.fit(rows, [0, 1, 0, 1])


class Numbers:
    def __init__(self, path):
        pass

    def seeds(self):
        written = ["1/3", "-0.95", "5%", "6.8e10", "6.8 × 10^−10", "261,741.5", ".5 * 10**3 %"]
        return [f"{value}|{printed}".encode() for value in written for printed in written]

    def run(self, data):
        value, _, printed = data.decode(errors="surrogateescape").partition("|")
        if (number := attempt(exact, value)) is not None:
            verdict = attempt(check, number, to_decimal(number))
            assert verdict is None or verdict
        attempt(check, value, printed)


class Arpa:
    def __init__(self, path):
        self.path = path

    def seeds(self):
        for order, smoothing in enumerate([ngram.WittenBell(), ngram.Katz(), ngram.KneserNey()], 1):
            ngram.NGramModel.fit(TEXTS, order, smoothing).write_arpa(self.path)
            text = self.path.read_text()
            yield from (text.encode(), text.encode("utf-16"), gzip.compress(text.encode()))

    def run(self, data):
        self.path.write_bytes(data)
        if (lm := attempt(ngram.read_arpa, self.path)) is not None:
            use_language_model(lm)


# What a field of the JSON document may turn into.
STRANGE = [None, True, False, 0, 1, 2, 3, -1, 10**6, 2**63, 10**400, 0.5, math.nan, math.inf]
STRANGE += ["", "a", "0", "-1", "7/2", "1e-999", "1e999", "<s>", "<unk>", [], [[]], [0], {}]


class Saved:
    """A zip's checksums stop nearly all raw damage, so most inputs edit its parts instead."""

    def __init__(self, models, load, use, path):
        self.load, self.use, self.path, self.files, self.parts = load, use, path, [], []
        for model in models():
            model.save(path)
            self.files.append(path.read_bytes())
            with zipfile.ZipFile(path) as archive:
                self.parts.append({name: archive.read(name) for name in archive.namelist()})

    def seeds(self):
        return [*self.files, *(bytes([n, 0, 0, 0]) for n in range(len(self.files)))]

    def run(self, data):
        if data.startswith(b"PK") or not data:
            self.path.write_bytes(data)
        else:
            edits = zip(data[1:10:3], data[2::3], data[3::3], strict=False)
            parts = edited(self.parts[data[0] % len(self.parts)], edits)
            with zipfile.ZipFile(self.path, "w") as archive:
                for name, contents in parts.items():
                    archive.writestr(name, contents)
        if (model := attempt(self.load, self.path)) is not None:
            self.use(model)


def edited(parts, edits):
    arrays = {name: bytearray(contents) for name, contents in parts.items()}
    document = json.loads(arrays.pop("model.json"))
    cells = [(array, i) for array in arrays.values() for i in range(len(array))]
    for how, where, what in edits:
        places = list(fields(document))
        (holder, key), (other, other_key) = (places[n % len(places)] for n in (where, what))
        if how % 4 == 0 and cells:
            array, i = cells[where % len(cells)]
            array[i] = what
        elif how % 4 == 1:
            del holder[key]
        else:
            holder[key] = deepcopy(
                other[other_key] if how % 4 == 2 else STRANGE[what % len(STRANGE)]
            )
    return {"model.json": json.dumps(document), **arrays}


def fields(tree):
    for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
        yield tree, key
        if isinstance(value, dict | list):
            yield from fields(value)


TARGETS = {
    "numbers": Numbers,
    "arpa": Arpa,
    "ngram": partial(Saved, language_models, ngram.NGramModel.load, use_language_model),
    "classifier": partial(Saved, classifiers, classify.Classifier.load, use_classifier),
}
