"""The observations as a derivation sees them: named statistics, with values if there are data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import sympy

from probkit.distributions.finite import exactly_ordered
from probkit.errors import LimitError
from probkit.estimation.order import Maximum, Minimum, OrderStatistic
from probkit.numbers.arithmetic import expression, total
from probkit.numbers.roots import Root

MAX_DISTINCT = 1_000
"""The distinct observations allowed where a statistic cannot be parted from the parameters."""

Counts = Mapping[tuple[Any, ...], int]


class Sample:
    """N observations x[1], ..., x[N]. It hands out names that the user's symbols do not have."""

    def __init__(self, taken: Iterable[sympy.Symbol], counts: Counts | None = None) -> None:
        self.counts = counts
        self._taken = set(map(str, taken))
        self._own: set[sympy.Symbol] = set()
        self._by_role: dict[str, sympy.Symbol] = {}
        self.symbols: dict[str, sympy.Expr] = {}
        self.definitions: dict[sympy.Expr, sympy.Expr] = {}
        self.values: dict[sympy.Expr, sympy.Expr] = {}
        self.point: tuple[sympy.Expr, ...] = ()
        self.index = self.symbol("i", integer=True)
        self.count = self.symbol("N", integer=True, positive=True)
        self.size = self.count if counts is None else sympy.Integer(sum(counts.values()))

    def symbol(self, name: str, spare: str | None = None, /, **assumptions: bool) -> sympy.Symbol:
        key, name = name, spare if spare and name in self._taken else name
        while name in self._taken:
            name += "0"
        self._taken.add(name)
        self.symbols[name] = symbol = sympy.Symbol(name, **assumptions)
        self._by_role[key] = symbol
        self._own.add(symbol)
        return symbol

    def family(
        self, name: str, spare: str | None = None, /, **assumptions: bool
    ) -> sympy.IndexedBase:
        """Indexed symbols, such as x[i]."""
        label = self.symbol(name, spare, **assumptions)
        self.symbols[label.name] = base = sympy.IndexedBase(label)
        return base

    def observe(self, dimension: int | None, **assumptions: bool) -> None:
        """Name one observation: a number, or a vector of this many."""
        x, i = self.family("x", **assumptions), self.index
        self.point = (x[i],) if dimension is None else tuple(x[i, c + 1] for c in range(dimension))

    def summed(self, statistic: sympy.Expr) -> sympy.Expr:
        return sympy.Sum(statistic, (self.index, 1, self.size))

    def total(self, statistic: sympy.Expr, name: str | None = None, **facts: bool) -> sympy.Expr:
        """The sum of a statistic: its value if that is rational, and otherwise its name."""
        if statistic == 1:
            return self.size
        sums = sum(isinstance(known, sympy.Sum) for known in self.definitions.values())
        return self._named(name or f"S{sums + 1}", self.summed(statistic), facts)

    def ordered(self, kind: type[OrderStatistic], x: sympy.Expr) -> sympy.Expr:
        """An order statistic of one component, as `total` gives a sum."""
        j = self._by_role.get("j") or self.symbol("j", integer=True)
        name = f"x_{kind.operator}" + "".join(map(str, x.indices[1:]))
        definition = kind(x.xreplace({self.index: j}), (j, 1, self.size))
        return self._named(name, definition, {"positive": True} if x.is_positive else {})

    def _named(self, name: str, definition: sympy.Expr, facts: dict[str, bool]) -> sympy.Expr:
        symbol = next((s for s, known in self.definitions.items() if known == definition), None)
        if symbol is None:
            symbol = self.symbol(name, real=True, **facts)
            self.definitions[symbol] = definition
            if self.counts is not None:
                self.values[symbol] = self.computed(definition)
        value = self.values.get(symbol, symbol)
        return value if value.is_Rational or isinstance(definition, OrderStatistic) else symbol

    def column(self, place: int) -> Counter[Any]:
        counts: Counter[Any] = Counter()
        for row, count in (self.counts or {}).items():
            counts[row[place]] += count
        return counts

    def middle(self, place: int) -> tuple[sympy.Expr, sympy.Expr]:
        """The two observations in the middle, which are the same one if N is odd."""
        counts, seen, found = self.column(place), 0, list[sympy.Expr]()
        ranks = [(self.size + 1) // 2, self.size // 2 + 1]
        for value in sorted(counts, key=exactly_ordered):
            seen += counts[value]
            found += [expression(value) for rank in ranks[len(found) :] if rank <= seen]
        return found[0], found[1]

    def computed(self, definition: sympy.Expr) -> sympy.Expr:
        """A sum or an order statistic, worked out on the data."""
        if isinstance(definition, sympy.Sum):
            return self._added(definition.function)
        place = int(definition.function.indices[1]) - 1 if definition.function.rank > 1 else 0
        if isinstance(definition, Minimum | Maximum):
            pick = min if isinstance(definition, Minimum) else max
            return expression(pick(self.column(place), key=exactly_ordered))
        return sympy.Add(*self.middle(place)) / 2

    def _added(self, statistic: sympy.Expr) -> sympy.Expr:
        rows = (self.counts or {}).items()
        powers = statistic.as_powers_dict()
        if all(x in self.point and e.is_Integer and e > 0 for x, e in powers.items()):
            terms: list[Any] = [count for _, count in rows]  # without sympy, which is far slower
            for x, e in powers.items():
                place, exponent = self.point.index(x), int(e)
                terms = [
                    t * row[place] ** exponent for t, (row, _) in zip(terms, rows, strict=True)
                ]
            return expression(total(terms))
        if len(rows) > MAX_DISTINCT and statistic.atoms(sympy.Symbol) - self._own:
            raise LimitError(
                f"{statistic} must be kept for each of {len(rows):,} distinct observations, past "
                f"the limit of {MAX_DISTINCT:,}: round the data, so that they repeat"
            )
        return sympy.Add(*[count * self.at(statistic, row) for row, count in rows])

    def at(self, statistic: sympy.Expr, row: tuple[Any, ...]) -> sympy.Expr:
        return statistic.xreplace(dict(zip(self.point, map(expression, row), strict=True)))

    def settles(self, amount: sympy.Expr) -> bool:
        """Is this a number, now or once the data are put in?"""
        if amount.is_number or self.counts is None:
            return bool(amount.is_number)
        outside = amount.xreplace({found: sympy.Dummy() for found in amount.atoms(sympy.Sum)})
        return amount.atoms(sympy.Symbol) <= self._own and not outside.has(self.index)

    def spelled_out(self, amount: sympy.Expr) -> sympy.Expr:
        """The amount in terms of the observations, or of their values if there are data."""
        if self.counts is None:
            # k, the number of successes, is the textbook's own symbol.
            kept = self._by_role.get("k")
            return amount.xreplace({s: d for s, d in self.definitions.items() if s != kept})
        # sympy would work out the digits of a root again for each term that it builds on it.
        roots = {root: sympy.Dummy(positive=root.is_positive) for root in amount.atoms(Root)}
        masked = amount.xreplace(roots)
        sums = {found: self.computed(found) for found in masked.atoms(sympy.Sum)}
        spelled = masked.xreplace(sums).xreplace(self.values)
        return _put_back(spelled, {mask: root for root, mask in roots.items()})


def _put_back(amount: sympy.Expr, roots: dict[sympy.Expr, sympy.Expr]) -> sympy.Expr:
    if not roots or not amount.has(*roots):
        return amount
    parts = [_put_back(part, roots) for part in amount.args]
    return amount.func(*parts, evaluate=False) if parts else roots[amount]
