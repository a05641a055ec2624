"""Random finite models, built twice: in probkit, and as a plain list of every possible world."""

import operator
from collections import Counter
from fractions import Fraction
from itertools import permutations, product
from math import prod

from probkit import (
    Categorical,
    Die,
    RandomVariable,
    all_of,
    any_of,
    draw,
    iid,
    joint,
    max_of,
    min_of,
    sum_of,
)

MAX_WORLDS = 1500
COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]
FUNCTIONS = [lambda x: x * x, lambda x: x % 2, lambda x: max(x, 1), lambda x: Fraction(x) / 2]
KEYS = [None, lambda item: item % 2, lambda item: item // 2, lambda item: item % 3]


def dice(count, sides=6):
    return iid(Die(sides), count)


class Model:
    """Each variable or event is a pair: probkit's object, and its value in each world."""

    def __init__(self, random, masses=None):
        self.random, self.make_masses = random, masses or self.rational_masses
        self.chances, self.variables, self.events = [Fraction(1)], [], []
        self.add_source()
        builders = [self.add_source] * 3 + [self.add_child, self.add_draw, self.add_event] * 2
        builders += [self.add_arithmetic, self.add_bulk, self.add_function, self.add_indicator] * 2
        for _ in range(random.randint(2, 14)):
            random.choice(builders)()
        self.add_event()

    def rational_masses(self, size):
        weights = [self.random.randint(0, 3) for _ in range(size - 1)] + [self.random.randint(1, 3)]
        return [Fraction(weight, sum(weights)) for weight in weights]

    def table(self):
        outcomes = self.random.sample(
            [-2, -1, 0, 1, 2, 3, 5, Fraction(1, 2)], self.random.randint(1, 3)
        )
        return dict(zip(outcomes, self.make_masses(len(outcomes)), strict=True))

    def branch(self, table_of_world):
        """Split every world by a new random value, and return that value in each."""
        rows = [
            (i, x, p) for i in range(len(self.chances)) for x, p in table_of_world(i).items() if p
        ]
        self.chances = [self.chances[i] * p for i, _, p in rows]
        for pairs in (self.variables, self.events):
            pairs[:] = [(thing, [values[i] for i, _, _ in rows]) for thing, values in pairs]
        return [x for _, x, _ in rows]

    def pick(self, count=None):
        if count is None:
            return self.random.choice(self.variables)
        return [self.pick() for _ in range(count)]

    def add_source(self):
        table = self.table()
        for _ in range(self.random.randint(1, 3)):
            if len(self.chances) * len(table) <= MAX_WORLDS:
                values = self.branch(lambda _: table)
                self.variables.append((RandomVariable(Categorical(table)), values))

    def add_child(self):
        (a, first), (b, second) = self.pick(2)
        parent, keys = (
            (a, first)
            if self.random.random() < 0.5
            else (joint(a, b), list(zip(first, second, strict=True)))
        )
        if len(self.chances) * 3 <= MAX_WORLDS:
            tables = {key: self.table() for key in dict.fromkeys(keys)}
            values = self.branch(lambda i: tables[keys[i]])
            self.variables.append(
                (parent.then({k: Categorical(t) for k, t in tables.items()}), values)
            )

    def add_draw(self):
        items = self.random.choices(range(6), k=self.random.randint(1, 5))
        replace = self.random.random() < 0.5
        size = self.random.randint(1, 4 if replace else len(items))
        orders = Counter(product(items, repeat=size) if replace else permutations(items, size))
        if len(self.chances) * len(orders) > MAX_WORLDS:
            return
        table = {order: Fraction(n, orders.total()) for order, n in orders.items()}
        hand, hands = draw(items, size, replace=replace), self.branch(lambda _: table)
        for _ in range(self.random.randint(1, 4)):
            variable, definition = feature(self.random, hand, items)
            self.variables.append((variable, list(map(definition, hands))))

    def add_arithmetic(self):
        (a, first), (b, second) = self.pick(2)
        if self.random.random() < 0.3:
            b = self.random.choice([2, -1, Fraction(1, 3)])
            second = [b] * len(first)
        combine = self.random.choice([operator.add, operator.add, operator.sub, operator.mul])
        self.variables.append((combine(a, b), list(map(combine, first, second))))

    def add_bulk(self):
        parts, columns = zip(*self.pick(self.random.randint(1, 5)), strict=True)
        ours, theirs = self.random.choice(
            [
                (sum, sum),
                (sum_of, sum),
                (max_of, max),
                (min_of, min),
                (prod, prod),
                (
                    lambda parts: joint(parts).map(lambda row: len(set(row))),
                    lambda row: len(set(row)),
                ),
            ]
        )
        self.variables.append((ours(parts), list(map(theirs, zip(*columns, strict=True)))))

    def add_function(self):
        (variable, values), function = self.pick(), self.random.choice(FUNCTIONS)
        self.variables.append((variable.map(function), list(map(function, values))))

    def add_indicator(self):
        event, truths = self.add_event()
        self.variables.append((event.indicator, list(map(int, truths))))

    def add_event(self):
        (a, first), (b, second) = self.pick(2)
        if self.random.random() < 0.6:
            b = self.random.choice(first)
            second = [b] * len(first)
        compare = self.random.choice(COMPARISONS)
        event, truths = compare(a, b), list(map(compare, first, second))
        if self.events and self.random.random() < 0.5:
            others, columns = zip(
                *self.random.choices(self.events, k=self.random.randint(1, 3)), strict=True
            )
            ours, theirs = self.random.choice([(all_of, all), (any_of, any)])
            event, truths = (
                ours([event, *others]),
                list(map(theirs, zip(truths, *columns, strict=True))),
            )
        if self.random.random() < 0.2:
            event, truths = ~event, [not truth for truth in truths]
        self.events.append((event, truths))
        return event, truths

    def condition(self):
        """Some events, and the chance of each world together with all of them."""
        chosen = self.random.choices(self.events, k=self.random.choice([0, 1, 1, 2]))
        kept = (all(truths[i] for _, truths in chosen) for i in range(len(self.chances)))
        return [event for event, _ in chosen], [
            p * int(k) for p, k in zip(self.chances, kept, strict=True)
        ]


def feature(random, hand, items):
    """A variable of the draw, and its definition on the tuple of items."""
    key, place, k = random.choice(KEYS), random.randrange(len(hand)), random.randint(1, len(hand))
    item = random.choice(items)

    def keys(row):
        return [key(x) if key else x for x in row]

    def pattern(row):
        return sorted(Counter(keys(row)).values(), reverse=True)

    def encoded(row):
        return sum(x * 7**i for i, x in enumerate(row))

    return random.choice(
        [
            (hand[place], lambda row: row[place]),
            (hand[place].map(lambda x: x % 2), lambda row: row[place] % 2),
            ((hand[place] == item).indicator, lambda row: int(row[place] == item)),
            (hand.count(item), lambda row: row.count(item)),
            (hand.count(lambda x: x > 2), lambda row: sum(x > 2 for x in row)),
            (hand.total(key), lambda row: sum(keys(row))),
            (hand.count_distinct(key), lambda row: len(set(keys(row)))),
            (hand.pattern(key).map(encoded), lambda row: encoded(pattern(row))),
            (hand.pattern(key)[0], lambda row: pattern(row)[0]),
            (hand.highest(k).total(), lambda row: sum(sorted(row)[-k:])),
            (hand.lowest(k, key).total(), lambda row: sum(sorted(keys(row))[:k])),
            (hand.lowest(k).map(encoded), lambda row: encoded(sorted(row)[:k])),
            (hand.highest(k)[k - 1], lambda row: sorted(row)[-k]),
            (hand.lowest(k)[k - 1], lambda row: sorted(row)[k - 1]),
            (hand.highest(), max),
            *[(hand.map(encoded), encoded)] * (random.random() < 0.3),
        ]
    )


def table_of(values, chances):
    table, whole = Counter(), sum(chances)
    for value, chance in zip(values, chances, strict=True):
        table[value] += chance / whole
    return {value: chance for value, chance in table.items() if chance}


def mean_of(values, chances):
    return sum(map(operator.mul, values, chances)) / sum(chances)
