"""N-gram models beside KenLM (`lmplz` and `query` on PATH, and its Python module) and NLTK."""

import json
import math
import random
import subprocess
import sys
from fractions import Fraction
from functools import partial

from tests.benchmarks import Row
from tests.benchmarks.corpora import SCRATCH, lines, split_files

SMALL, MILLION, LARGE = 200_000, 1_000_000, 5_000_000
SCRIPT = """
import sys
from pathlib import Path
from probkit.ngram import ModifiedKneserNey, NGramModel
train, test, order = sys.argv[1:]
lm = NGramModel.fit(Path(train), int(order), ModifiedKneserNey(), tokenizer="whitespace")
print(lm.perplexity(Path(test)))
"""


def output(*command, **options):
    words = list(map(str, command))
    return subprocess.run(words, capture_output=True, text=True, check=True, **options).stdout


def model(tokens, order, smoother="ModifiedKneserNey"):
    from probkit import ngram

    smoothing = getattr(ngram, smoother)()
    return ngram.NGramModel.fit(split_files(tokens)[0], order, smoothing, tokenizer="whitespace")


def arpa_file(tokens, order):
    path = SCRATCH / f"{tokens}-{order}.arpa"
    if not path.exists():
        model(tokens, order).write_arpa(path)
    return path


def nltk_fit(sentences, order):
    from nltk.lm import KneserNeyInterpolated
    from nltk.lm.preprocessing import padded_everygram_pipeline

    lm = KneserNeyInterpolated(order, discount=0.75)
    lm.fit(*padded_everygram_pipeline(order, sentences))
    return lm


def token_lists(tokens, part=0):
    return [line.split() for line in lines(split_files(tokens)[part])]


def whole_process(tokens, order):
    train, test = split_files(tokens)
    return lambda: output(sys.executable, "-c", SCRIPT, train, test, order)


def command_line(tokens, order):
    (train, test), saved = split_files(tokens), SCRATCH / "model"
    probkit = partial(output, sys.executable, "-m", "probkit.cli", "ngram")
    options = "--smoothing", "modified-kneser-ney", "--tokenizer", "whitespace"

    def work():
        probkit("train", train, "--order", order, *options, "--output", saved)
        return json.loads(probkit("evaluate", saved, test, "--json"))["perplexity"]

    return work


def lmplz(tokens, order):
    from shutil import which

    if not which("lmplz"):
        raise FileNotFoundError("lmplz")
    (train, test), arpa = split_files(tokens), SCRATCH / "lmplz.arpa"

    def work():
        # It is fastest when it does not set aside its default of 80% of the memory.
        memory = f"{max(50, 60 * tokens * order // 10**6)}M"
        output("lmplz", "-o", order, "-S", memory, "-T", SCRATCH, "--text", train, "--arpa", arpa)
        with test.open() as stream:
            return output("query", "-v", "summary", arpa, stdin=stream).splitlines()[0].split()[-1]

    return work


def training(tokens):
    from probkit.ngram import KneserNey, NGramModel

    sentences = token_lists(tokens)
    return lambda: NGramModel.fit(sentences, 3, KneserNey()) and None


def nltk_training(tokens):
    sentences = token_lists(tokens)
    nltk_fit([["import", "first"]], 3)
    return lambda: nltk_fit(sentences, 3) and None


def scoring(tokens, order, first=False):
    lm, test = model(tokens, order), lines(split_files(tokens)[1])
    if not first:
        lm.log_probability("the")  # builds the tables, as the peer does when it loads
    return lambda: sum(lm.log_probabilities(test, base=10))


def first_scoring(tokens, order):
    return scoring(tokens, order, first=True)


def one_by_one(tokens, order, smoother="ModifiedKneserNey"):
    lm, test = model(tokens, order, smoother), lines(split_files(tokens)[1])
    lm.log_probability("the")
    return lambda: sum(lm.log_probability(sentence, 10) for sentence in test)


def adding_shards(count):
    from probkit.ngram import NGramCounts

    corpus = lines(split_files(MILLION)[0])
    shards = [NGramCounts(corpus[first::count], 3) for first in range(count)]
    return lambda: sum(shards).total()


def kenlm_scoring(tokens, order):
    import kenlm

    lm, test = kenlm.Model(str(arpa_file(tokens, order))), lines(split_files(tokens)[1])
    return lambda: sum(map(lm.score, test))


def trigrams(count):
    sentences = [words for words in token_lists(SMALL, 1) if len(words) > 2]
    return [words[:3] for words in random.Random(1).sample(sentences, count)]


def one_probability(count):
    lm, asked = model(SMALL, 3, "KneserNey"), trigrams(count)
    lm.probability("the")
    return lambda: [lm.probability(w, given=[u, v]) for u, v, w in asked] and None


def nltk_probability(count):
    lm, asked = nltk_fit(token_lists(SMALL), 3), trigrams(count)
    return lambda: [lm.score(w, [u, v]) for u, v, w in asked] and None


def one_word(count):
    lm, asked = model(SMALL, 3, "KneserNey"), trigrams(count)
    lm.generate(seed=0)
    return lambda: [lm.generate(seed=1, max_tokens=1, given=words[:2]) for words in asked] and None


def nltk_word():
    lm = nltk_fit(token_lists(SMALL), 3)
    return lambda: lm.generate(1, text_seed=["of", "the"], random_seed=1) and None


def long_text(length):
    words = [word for sentence in token_lists(MILLION, 1) for word in sentence][:length]
    return model(MILLION, 3, "KneserNey"), words


def exact_text(length):
    lm, words = long_text(length)
    return lambda: math.log(lm.sentence_probability(words).denominator)


def running_product(length):
    lm, words = long_text(length)
    padded = ["<s>", *words, "</s>"]
    factors = (lm.probability(w, padded[max(0, i - 2) : i]) for i, w in enumerate(padded) if i)
    return lambda: math.log(math.prod(factors, start=Fraction(1)).denominator)


def feature(tokens, use, smoother="ModifiedKneserNey"):
    lm, test = model(tokens, 3, smoother), split_files(tokens)[1]
    return lambda: use(lm, test) and None


def reading_arpa(tokens):
    from probkit.ngram import read_arpa

    path = arpa_file(tokens, 3)
    return lambda: read_arpa(path).log_probability("of the", base=10)


def kenlm_reading(tokens):
    import kenlm

    path = arpa_file(tokens, 3)
    return lambda: kenlm.Model(str(path)).score("of the")


def saved_and_loaded(lm, _):
    lm.save(SCRATCH / "model")
    return lm.load(SCRATCH / "model")


FEATURES = {
    "save and load": saved_and_loaded,
    "write an ARPA file": lambda lm, _: lm.write_arpa(SCRATCH / "written.arpa"),
    "add two count tables": lambda lm, _: (lm.counts + lm.counts).total(),
    "the next word's exact distribution": lambda lm, _: lm.distribution(given=["of", "the"]),
    "the best interpolation weights": lambda lm, test: lm.best_weights(test),
    "exact perplexity of a tenth": lambda lm, test: lm.evaluate(test).exact_perplexity(),
}


def pair(work, ours, peer, theirs, *arguments, **options):
    contenders = {"probkit": partial(ours, *arguments), peer: partial(theirs, *arguments)}
    return Row(work, contenders, **options)


def rows():
    for tokens in (MILLION, LARGE):
        size, once = f"{tokens // MILLION}M tokens", {"repeats": 2 if tokens == LARGE else 3}
        for order, goal in ((3, 3), (5, 5)):
            work = f"order {order}, {size}"
            kenlm = "lmplz + query", lmplz, tokens, order
            yield pair(f"file to perplexity, {work}", whole_process, *kenlm, goal=goal, **once)
            if order == 3:
                yield pair(f"command line, {work}", command_line, *kenlm, goal=None, **once)
            kenlm = "kenlm", kenlm_scoring, tokens, order
            yield pair(f"bulk scoring, {work}", scoring, *kenlm, goal=2, timeout=120, **once)
            if order == 3:
                yield pair(f"a new model's first text, {work}", first_scoring, *kenlm, goal=None)
                yield pair(f"one sentence at a time, {work}", one_by_one, *kenlm, goal=0.1)
        kenlm = "kenlm", kenlm_reading, tokens
        yield pair(f"read an ARPA file, {size}", reading_arpa, *kenlm, goal=1, **once)
        nltk = "NLTK", nltk_training, tokens
        yield pair(f"training, order 3, {size}", training, *nltk, goal=20, timeout=90, **once)
    nltk = "NLTK", nltk_probability, 200
    yield pair("200 exact Kneser-Ney probabilities", one_probability, *nltk, goal=1000)
    contenders = {"probkit": partial(one_word, 1), "NLTK": nltk_word}
    yield Row("one sampled word", contenders, goal=1000, repeats=1, timeout=40)
    yield Row("1,000 sampled words", {"probkit": partial(one_word, 1000)}, goal=None, repeats=1)
    baseline = "running product", running_product, 10_000
    yield pair("exact probability of 10,000 tokens", exact_text, *baseline, repeats=1)
    yield Row(
        "exact probability of 100,000 tokens", {"probkit": partial(exact_text, 100_000)}, repeats=1
    )
    alone = {"probkit": partial(one_by_one, LARGE, 3, "AddAlpha")}
    yield Row("one sentence at a time, add-one, order 3, 5M tokens", alone, goal=None, repeats=1)
    for count in (30, 300, 3000):
        alone = {"probkit": partial(adding_shards, count)}
        yield Row(f"sum of {count:,} shards, 1M tokens", alone, goal=None, repeats=1)
    for name, use in FEATURES.items():
        for tokens in (MILLION // 10, MILLION):
            alone = {"probkit": partial(feature, tokens, use)}
            yield Row(f"{name}, {tokens:,} tokens", alone, goal=None, repeats=1)
