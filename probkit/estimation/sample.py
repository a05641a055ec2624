"""The observations as a derivation sees them: named statistics, with values if there are data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import sympy

from probkit.budget import spend
from probkit.derivation.formulas import BAR
from probkit.distributions.finite import exactly_ordered
from probkit.errors import LimitError
from probkit.estimation.observations import Observations, Row
from probkit.estimation.order_statistics import Maximum, Minimum, OrderStatistic
from probkit.numbers.algebra import size
from probkit.numbers.arithmetic import expression, total
from probkit.numbers.comparison import sign
from probkit.numbers.enclosure import enclose, midpoint
from probkit.numbers.roots import Root
from probkit.symbolic.cells import Cell
from probkit.symbolic.signs import Signs
from probkit.symbolic.terms import separated

MAX_FACTORIAL = 1_000  # that is worked out in full
MAX_DISTINCT = 1_000
"""The distinct observations allowed where a statistic cannot be parted from the parameters."""


class Sample:
    """N observations x[1], ..., x[N]. It hands out names that the user's symbols do not have."""

    def __init__(self, taken: Iterable[sympy.Symbol], data: Observations | None = None) -> None:
        self.rows = None if data is None else data.exact
        self._has_symbols = data is not None and bool(Observations(data.exact).symbols)
        self.counts = None if self._has_symbols and len(self.rows or ()) > 1 else self.rows
        """The rows, if they can be ordered. Others go into the general answer, at the end."""
        self.censored = {} if data is None else data.censored
        self._taken = set(map(str, [*taken, *(data.symbols if data else ())]))
        self._by_role: dict[str, sympy.Symbol] = {}
        self._computed: dict[sympy.Expr, sympy.Expr] = {}
        self.symbols: dict[str, sympy.Expr] = {}
        self.definitions: dict[sympy.Expr, sympy.Expr] = {}
        self.values: dict[sympy.Expr, sympy.Expr] = {}
        self.point: tuple[sympy.Expr, ...] = ()
        self.covariates: tuple[sympy.Expr, ...] = ()
        self.index = self.symbol("i", integer=True)
        self._inner_index = sympy.Symbol(self._free_name("j"), integer=True)
        count = self.symbol("N", integer=True, positive=True)
        self.size = count if data is None else sympy.Integer(sum(data.exact.values()))

    @property
    def row(self) -> tuple[sympy.Expr, ...]:
        """All that changes from one observation to the next."""
        return self.point + self.covariates

    def _free_name(self, name: str) -> str:
        while name in self._taken:
            name += "0"
        self._taken.add(name)
        return name

    def symbol(self, name: str, spare: str | None = None, /, **assumptions: bool) -> sympy.Symbol:
        chosen = self._free_name(spare if spare and name in self._taken else name)
        self.symbols[chosen] = self._by_role[name] = sympy.Symbol(chosen, **assumptions)
        return self._by_role[name]

    def family(
        self, name: str, spare: str | None = None, /, **assumptions: bool
    ) -> sympy.IndexedBase:
        """Indexed symbols, such as x[i]."""
        label = self.symbol(name, spare, **assumptions)
        self.symbols[label.name] = base = sympy.IndexedBase(label)
        return base

    def counted(self, outcome: sympy.Expr | int) -> sympy.Expr:
        """k[n], the count of a table's nth outcome."""
        if "k" not in self._by_role:
            self.family("k", integer=True, nonnegative=True)
        return self.symbols[self._by_role["k"].name][outcome]

    def add_covariates(self, symbols: list[sympy.Symbol]) -> dict[sympy.Symbol, sympy.Expr]:
        """x[i] for each x. With data, it is positive if all its values are."""
        rows = [*(self.rows or ()), *self.censored]
        for place, x in enumerate(symbols, -len(symbols)):
            positive = all(sign(row[place]) == 1 for row in rows) if rows else x.is_positive
            self._taken.discard(x.name)
            self.covariates += (
                self.family(x.name, **{"positive" if positive else "real": True})[self.index],
            )
        return dict(zip(symbols, self.covariates, strict=True))

    def observe(self, dimension: int | None, **assumptions: bool) -> None:
        """Name one observation: a number, or a vector of this many."""
        x, i = self.family("y" if self.covariates else "x", **assumptions), self.index
        self.point = (x[i],) if dimension is None else tuple(x[i, c + 1] for c in range(dimension))

    def summed(self, statistic: sympy.Expr) -> sympy.Expr:
        return sympy.Sum(statistic, (self.index, 1, self.size))

    def total(self, statistic: sympy.Expr, name: str | None = None, **facts: bool) -> sympy.Expr:
        """The sum of a statistic: its value if that is rational, and otherwise its name."""
        if statistic == 1:
            return self.size
        facts |= {"positive": True} if statistic.is_positive else {}
        number = 1 + sum(symbol.name[1:].isdigit() for symbol in self.definitions)
        return self._named(name or f"S{number}", self.summed(statistic), facts)

    def mean(self, statistic: sympy.Expr) -> sympy.Expr:
        """The mean of a statistic, as `total` gives its sum: x̄ for x[i]."""
        letters = self.letters(statistic) or "m"
        facts = {"positive": True} if statistic.is_positive else {}
        name = letters[0] + BAR + letters[1:]
        return self._named(name, self.summed(statistic) / self.size, facts)

    def scatter(self, a: sympy.Expr, b: sympy.Expr) -> sympy.Expr:
        """Σ (a - mean of a)(b - mean of b)."""
        a, b = sorted((a, b), key=str)
        name = f"S{self.letters(a)}{self.letters(b)}" if {a, b} <= {*self.row} else None
        facts = {"nonnegative": True} if a == b else {}
        return self.total((a - self.mean(a)) * (b - self.mean(b)), name, **facts)

    def covariance(self, a: sympy.Expr, b: sympy.Expr) -> sympy.Expr:
        """Σ (a - mean of a)(b - mean of b)/N."""
        spread = self.summed((a - self.mean(a)) * (b - self.mean(b))) / self.size
        name = "s2" if len(self.point) == 1 else f"s_{self.letters(a)}{self.letters(b)}"
        return self._named(name, spread, {"positive": True} if a == b else {})

    def ordered(self, kind: type[OrderStatistic], statistic: sympy.Expr) -> sympy.Expr:
        """The least, greatest or middle value of a statistic, as `total` gives its sum."""
        j = self.symbols[self._inner_index.name] = self._inner_index
        definition = kind(self.inside(statistic), (j, 1, self.size))
        facts = {"positive": True} if statistic.is_positive else {}
        facts |= {"integer": True} if statistic.is_integer and kind in (Minimum, Maximum) else {}
        return self._named(f"{self.letters(statistic) or 'm'}_{kind.operator}", definition, facts)

    def inside(self, value: sympy.Expr) -> sympy.Expr:
        """The value indexed by j, so that an order statistic can stand in a sum over i."""
        return value.xreplace({self.index: self._inner_index})

    def letters(self, item: sympy.Expr) -> str:
        return f"{item.base}{''.join(map(str, item.indices[1:]))}" if item in self.row else ""

    def _named(self, name: str, definition: sympy.Expr, facts: dict[str, bool]) -> sympy.Expr:
        symbol = next((s for s, known in self.definitions.items() if known == definition), None)
        if symbol is None:
            symbol = self.symbol(name, real=True, **facts)
            self.definitions[symbol] = definition
            if self.counts is not None:
                self.values[symbol] = self.spelled_out(definition)
        value = self.values.get(symbol, symbol)
        plain = value.is_Rational or not value.is_number or isinstance(definition, OrderStatistic)
        return value if plain else symbol

    def column(self, statistic: sympy.Expr) -> Counter[Any]:
        """How often a statistic takes each of its values."""
        counts: Counter[Any] = Counter()
        place = self.row.index(statistic) if statistic in self.row else None
        self.pay(3 if place is not None else 150 * size(statistic))
        for row, count in (self.rows or {}).items():
            counts[self.at(statistic, row) if place is None else row[place]] += count
        return counts

    def middle(self, statistic: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
        """The two values in the middle, which are the same one if N is odd."""
        counts, seen, found = self.column(statistic), 0, list[sympy.Expr]()
        ranks = [int(self.size + 1) // 2, int(self.size) // 2 + 1]
        for value in sorted(counts, key=exactly_ordered):
            seen += counts[value]
            found += [expression(value) for rank in ranks[len(found) :] if rank <= seen]
        return found[0], found[1]

    def computed(self, definition: sympy.Expr) -> sympy.Expr:
        """A sum or an order statistic, worked out on the data."""
        statistic = definition.function.xreplace({self._inner_index: self.index})
        if isinstance(definition, OrderStatistic) and self.counts is None:
            values = map(expression, self.column(statistic).elements())
            return type(definition).pick(*values, evaluate=True)
        if isinstance(definition, Minimum | Maximum):
            pick = min if isinstance(definition, Minimum) else max
            return expression(pick(self.column(statistic), key=exactly_ordered))
        if isinstance(definition, OrderStatistic):
            return sympy.Add(*self.middle(statistic)) / 2
        parts = separated(statistic, self.row)
        if not all(map(self._is_of_data, parts)):
            parts = {statistic: sympy.S.One}
        return sympy.Add(*[c * self._added(kernel) for kernel, c in parts.items()])

    def _is_of_data(self, statistic: sympy.Expr) -> bool:
        own = sympy.Tuple(*self.row).free_symbols | self.values.keys()
        return bool(statistic.free_symbols <= own)

    def _added(self, statistic: sympy.Expr) -> sympy.Expr:
        if statistic not in self._computed:
            self._computed[statistic] = self._sum_of(statistic)
        return self._computed[statistic]

    def _sum_of(self, statistic: sympy.Expr) -> sympy.Expr:
        rows = (self.rows or {}).items()
        powers = {} if statistic == 1 else statistic.as_powers_dict()
        if all(x in self.row and e.is_Integer and e > 0 for x, e in powers.items()):
            self.pay(3 + 3 * len(powers))
            terms: list[Any] = [count for _, count in rows]  # without sympy, which is far slower
            for x, e in powers.items():
                place, n = self.row.index(x), int(e)
                terms = [t * row[place] ** n for t, (row, _) in zip(terms, rows, strict=True)]
            return expression(total(terms))
        if len(rows) > MAX_DISTINCT and not self._is_of_data(statistic):
            raise LimitError(
                f"{statistic} must be kept for each of {len(rows):,} distinct observations, past "
                f"the limit of {MAX_DISTINCT:,}: round the data, so that they repeat"
            )
        self.pay(1000 + 250 * size(statistic.xreplace(dict.fromkeys(self.row, self.index))))
        return sympy.Add(*[count * self.at(statistic, row) for row, count in rows])

    def pay(self, steps_a_row: int) -> None:
        steps = steps_a_row * len(self.rows or ())
        spend(steps, "summing over the observations", "round the data, so that they repeat")

    def at(self, statistic: sympy.Expr, row: Row) -> sympy.Expr:
        values = dict(zip(self.row, map(expression, row), strict=True))
        for part in _factorials_in(statistic):
            arguments = [argument.xreplace(values) for argument in part.args]
            small = all(not a.is_Rational or a < MAX_FACTORIAL for a in arguments)
            values[part] = part.func(*arguments, evaluate=small)
        return statistic.xreplace(values)

    def settles(self, amount: sympy.Expr) -> bool:
        """Is this a number, now or once the data are put in?"""
        if amount.is_number or self.counts is None:
            return bool(amount.is_number)
        sums = amount.atoms(sympy.Sum)
        if sums and self._has_symbols:
            return False
        numbers = dict.fromkeys([*self.values, *sums], sympy.Dummy())
        outside = amount.xreplace(numbers).free_symbols
        return outside <= {*numbers.values()} and all(self._is_of_data(s.function) for s in sums)

    def spelled_out(self, amount: sympy.Expr) -> sympy.Expr:
        """The amount in terms of the observations, or of their values if there are data."""
        if self.counts is None:
            # k, the number of successes, is the textbook's own symbol.
            kept = {self._by_role.get("k")} if self.rows is None else set()
            names = amount.free_symbols & self.definitions.keys() - kept
            plain = {s: self.in_plain_sums(self.definitions[s]) for s in names}
            amount = amount.xreplace({s: self.spelled_out(value) for s, value in plain.items()})
        if self.rows is None:
            return amount
        # sympy would work out the digits of a root again for each term that it builds on it.
        roots = {root: sympy.Dummy(positive=root.is_positive) for root in amount.atoms(Root)}
        masked = amount.xreplace(roots)
        sums = {found: self.computed(found) for found in masked.atoms(sympy.Sum, OrderStatistic)}
        spelled = masked.xreplace(sums).xreplace(self.values)
        return _put_back(spelled, {mask: root for root, mask in roots.items()})

    def in_plain_sums(self, amount: sympy.Expr) -> sympy.Expr:
        """With each sum multiplied out, so that it holds nothing but the observations."""

        def apart(total: sympy.Sum) -> sympy.Expr:
            terms = separated(total.function, self.row).items()
            return sympy.Add(*[c * (self.size if k == 1 else self.summed(k)) for k, c in terms])

        return amount.xreplace({total: apart(total) for total in amount.atoms(sympy.Sum)})


@lru_cache(maxsize=64)
def _factorials_in(statistic: sympy.Expr) -> tuple[sympy.Expr, ...]:
    return tuple(statistic.atoms(sympy.factorial, sympy.gamma, sympy.binomial))


def _put_back(amount: sympy.Expr, roots: dict[sympy.Expr, sympy.Expr]) -> sympy.Expr:
    if not roots or not amount.has(*roots):
        return amount
    parts = [_put_back(part, roots) for part in amount.args]
    return amount.func(*parts, evaluate=False) if parts else roots[amount]


class SampleSigns(Signs):
    """Signs in a likelihood, where data may give a sum over the observations its value."""

    def __init__(self, cell: Cell, sample: Sample) -> None:
        super().__init__(cell)
        self.sample = sample

    def number(self, amount: sympy.Expr) -> sympy.Expr | None:
        if not self.sample.settles(amount):
            return None
        value = self.sample.spelled_out(amount)
        # Only the sign is wanted, and sympy is slow on a sum that holds a root in every term.
        if amount.has(Root) and abs(found := enclose(value, 128)) > 0:
            return sympy.Rational(midpoint(found))
        return value
