"""The smoothers as a textbook states them, on dictionaries and fractions: slow and plain."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import accumulate

from probkit import ngram

SAM = ["I am Sam", "Sam I am", "I do not like green eggs and ham"]
ALICE = [
    "Do cats eat bats?",
    "Do bats eat cats?",
    "Now, Dinah, tell me the truth: did you ever eat bats?",
]


class Reference:
    """`p(word, context)` is None where the probability is undefined."""

    def __init__(self, corpus, order, smoothing, start=True, end=True, unknown="token"):
        self.order, self.smoothing, self.start, self.end = order, smoothing, start, end
        padded = [self.padded(sentence) for sentence in corpus]
        self.plain = Counter(
            tuple(s[i : i + n])
            for s in padded
            for n in range(1, order + 1)
            for i in range(len(s) - n + 1)
        )
        self.plain.pop(("<s>",), None)
        self.words = {gram[0] for gram in self.plain if len(gram) == 1}
        self.words |= {"<unk>"} if unknown == "token" else set()
        self.stranger = "<unk>" if unknown == "token" else None
        self.counts = self.plain
        if isinstance(smoothing, ngram.KneserNey | ngram.ModifiedKneserNey):
            before = Counter(gram[1:] for gram in self.plain)
            self.counts = {
                gram: n if len(gram) == order or gram[0] == "<s>" else before[gram]
                for gram, n in self.plain.items()
            }
        self.after, self.backed_off = cache(self.after), cache(self.backed_off)

    def padded(self, sentence):
        return ["<s>"] * self.start + list(sentence) + ["</s>"] * self.end

    def after(self, context):
        return {gram[-1]: n for gram, n in self.counts.items() if gram[:-1] == context and n}

    def spectrum(self, order):
        return Counter(n for gram, n in self.counts.items() if len(gram) == order)

    def p(self, word, context):
        *context, word = (
            w if w in {*self.words, "<s>"} else self.stranger for w in (*context, word)
        )
        context = tuple(context[max(0, len(context) - self.order + 1) :])
        if self.smoothing is None or isinstance(self.smoothing, ngram.AddAlpha):
            value = self.added(word, context, self.smoothing)
        elif isinstance(self.smoothing, ngram.Interpolation):
            value = self.interpolated(word, context)
        else:
            value = self.backed_off(word, context)
        return value if value is None or word in self.words else 0

    def sentence(self, sentence):
        padded, result = self.padded(sentence), Fraction(1)
        for place in range(self.start, len(padded)):
            factor = self.p(padded[place], padded[:place])
            if not factor:
                return factor
            result *= factor
        return result

    def added(self, word, context, smoothing):
        alpha, row = smoothing.alpha if smoothing else Fraction(0), self.after(context)
        total = sum(row.values()) + alpha * len(self.words)
        return (row.get(word, 0) + alpha) / total if total else None

    def interpolated(self, word, context):
        result = carried = 0
        for order, weight in zip(range(self.order, 0, -1), self.smoothing.weights, strict=True):
            carried += weight
            ending = context[len(context) - order + 1 :]
            if order - 1 > len(context):
                continue
            if self.after(ending):
                result += carried * self.added(
                    word, ending, None if ending else self.smoothing.unigram
                )
                carried = 0
            elif self.smoothing.unseen == "zero":
                carried = 0
        return result

    def backed_off(self, word, context):
        def lower(w):
            return self.backed_off(w, context[1:]) if context else Fraction(1, len(self.words))

        row = self.after(context)
        total, count = sum(row.values()), row.get(word, 0)
        if not row:
            return lower(word)
        if isinstance(self.smoothing, ngram.WittenBell):
            return (count + len(row) * lower(word)) / (total + len(row))
        if isinstance(self.smoothing, ngram.Katz):
            kept = self.katz_masses(row, len(context) + 1)
            if word in kept or len(row) == len(self.words):
                return kept.get(word, 0)
            return (1 - sum(kept.values())) * lower(word) / (1 - sum(map(lower, row)))
        d = [0, *self.discounts(len(context) + 1)]
        freed = sum(d[min(n, 3)] for n in row.values())
        return (count - d[min(count, 3)] + freed * lower(word)) / total

    def discounts(self, order):
        if not isinstance(self.smoothing, ngram.ModifiedKneserNey):
            return [self.smoothing.d] * 3
        n = self.spectrum(order)
        if n[1] and n[2] and n[3]:
            y = Fraction(n[1], n[1] + 2 * n[2])
            found = [1 - 2 * y * n[2] / n[1], 2 - 3 * y * n[3] / n[2], 3 - 4 * y * n[4] / n[3]]
            if min(found) > 0:
                return found
        return [Fraction(1, 2), 1, Fraction(3, 2)]

    def katz_counts(self, order):
        n = self.spectrum(order)
        for k in range(self.smoothing.k, 0, -1):
            if all(n[r] for r in range(1, k + 1)) and (a := Fraction((k + 1) * n[k + 1], n[1])) < 1:
                star = {
                    r: (Fraction((r + 1) * n[r + 1], n[r]) - r * a) / (1 - a)
                    for r in range(1, k + 1)
                }
                if all(0 < star[r] < r for r in star):
                    return star
        return {r: r - Fraction(1, 2) for r in range(1, min(self.smoothing.k, 5) + 1)}

    def katz_masses(self, row, order):
        total, fixed = sum(row.values()), self.smoothing.discount
        star = {n: n - fixed for n in row.values()} if fixed else self.katz_counts(order)
        if len(row) == len(self.words):
            star = {}
        elif not star.keys() & row.values():
            total += 1
        return {word: Fraction(star.get(n, n)) / total for word, n in row.items()}


def positive_smoothers(order):
    """One of each kind that gives every word of V some probability."""
    weights = [Fraction(2 * n, order * (order + 1)) for n in range(order, 0, -1)]
    return [
        ngram.AddAlpha("1/3"),
        ngram.Interpolation(weights, ngram.AddAlpha(2)),
        ngram.WittenBell(),
        ngram.AbsoluteDiscounting("2/5"),
        ngram.KneserNey(),
        ngram.ModifiedKneserNey(),
        ngram.Katz(),
        ngram.Katz(2),
        ngram.Katz(discount="2/3"),
    ]


def zipf_corpus(random, sentences, words=300):
    """Made-up text with a long tail, as discounts need."""
    names = [f"w{n}" for n in range(words)]
    sums = list(accumulate(1 / n for n in range(1, words + 1)))
    return [
        random.choices(names, cum_weights=sums, k=random.randint(1, 9)) for _ in range(sentences)
    ]
