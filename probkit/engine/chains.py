"""Where a Markov chain goes, how long it takes and where it settles, by exact linear algebra."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from fractions import Fraction
from heapq import heapify, heappop, heappush
from typing import Any

from probkit.budget import spend
from probkit.distributions.finite import unified
from probkit.engine.graph import postorder
from probkit.errors import UnsupportedError
from probkit.numbers.arithmetic import expression
from probkit.numbers.conversion import Number
from probkit.numbers.lazy import flint, holds_symbols, is_symbolic, sympy
from probkit.numbers.rational import coprime_fraction

Moves = dict[Any, dict[Any, Number]]
"""For each state, the probability of each next one."""

Links = Mapping[Any, Iterable[Any]]
"""For each state, those that can come next."""

_STEPS_PER_MOVE = 200
_MAX_FILL = 36  # beyond this many new entries for one state, FLINT's dense solver is faster
_SOLVING = "solving for the states", "use fewer states"
_TOO_MANY = (
    "the chain must reach finitely many states, and this one may have no end of them. Make the "
    "far states absorbing, or stop it with a set of targets"
)


def require_plain(states: Iterable[Any]) -> None:
    if any(map(holds_symbols, states)):
        raise UnsupportedError("which states are the same depends on their symbols: use numbers")


def explored(
    starts: Iterable[Any],
    step: Callable[[Any], dict[Any, Number]],
    stops: Collection[Any],
) -> Moves:
    """The moves from every state that can be reached without passing one of the stops."""
    moves: Moves = {}
    pending = list(starts)
    for state in pending:
        if state not in moves and state not in stops:
            require_plain([state])
            moves[state] = step(state)
            spend(_STEPS_PER_MOVE * len(moves[state]), "listing the states", _TOO_MANY)
            pending += moves[state]
    states = [*moves, *stops]
    if len(set(unified(states))) < len(states):
        raise UnsupportedError("two of the states are one number written in two ways: use labels")
    return moves


def _sources(moves: Links) -> defaultdict[Any, list[Any]]:
    sources = defaultdict(list)
    for state, row in moves.items():
        for following in row:
            sources[following].append(state)
    return sources


def leading_to(targets: Iterable[Any], moves: Links) -> set[Any]:
    """The states from which a target can be reached, the targets included."""
    sources, found = _sources(moves), set(targets)
    pending = list(found)
    for state in pending:
        new = [source for source in sources[state] if source not in found]
        found.update(new)
        pending += new
    return found


def classes(moves: Links) -> list[list[Any]]:
    """The sets of states that reach one another, each after those that it leads to (Kosaraju)."""
    order = postorder(moves, _sources(moves).__getitem__)
    seen = set(order)
    found = []
    for first in reversed(order):
        if first in seen:
            seen.remove(first)
            found.append(members := [first])
            for state in members:
                members += (new := seen.intersection(moves[state]))
                seen -= new
    return found


def is_closed(members: list[Any], moves: Links) -> bool:
    inside = set(members)
    return all(inside.issuperset(moves[state]) for state in members)


def _field(numbers: set[Number], large: bool) -> tuple[dict[Number, Any], Callable[[Any], Number]]:
    """The numbers in the fastest exact type that holds them, and the way back."""
    if any(map(is_symbolic, numbers)):
        from probkit.numbers.polynomials import Field, RationalFunction

        field = Field(sympy.Add(*map(expression, numbers), evaluate=False))
        return (
            {number: RationalFunction(*field.quotient(expression(number))) for number in numbers},
            lambda x: field.expression(x.top) / field.expression(x.bottom),
        )
    if not large:
        return {number: number for number in numbers}, Fraction
    fast = {number: flint.fmpq(number.numerator, number.denominator) for number in numbers}
    return fast, lambda x: coprime_fraction(int(x.p), int(x.q))


class Equations:
    """x[s] = constants[s] + Σ rows[s][t] x[t], solved. Any t without a row counts as 0.

    `meaning` says what x[s] is, and indexing gives its value. States with few neighbours are
    substituted away first, which leaves little or nothing of a sparse chain for the dense solver.
    """

    def __init__(self, meaning: str, rows: Moves, constants: dict[Any, Number]) -> None:
        self.meaning, self.rows, self.constants = meaning, rows, constants
        numbers = {*constants.values(), *[p for row in rows.values() for p in row.values()]}
        convert, self._back = _field(numbers, large=len(rows) > 30)
        places = self._places = {state: place for place, state in enumerate(rows)}
        self._system = _System(
            [{places[t]: convert[p] for t, p in r.items() if t in places} for r in rows.values()],
            [convert[constants[state]] for state in rows],
        )
        self._values = self._system.solution(len(rows) > 30 and not any(map(is_symbolic, numbers)))

    def __getitem__(self, state: Any) -> Number:
        return self._back(self._values[self._places[state]]) if state in self.rows else Fraction(0)

    def divisors(self) -> list[Number]:
        """What was divided by. Wherever none of these is 0, the solution is the only one."""
        return list(map(self._back, self._system.divisors))


class _System:
    def __init__(self, rows: list[dict[int, Any]], constants: list[Any]) -> None:
        self.rows, self.constants = rows, constants
        self.divisors: list[Any] = []
        self.users: list[set[int]] = [set() for _ in rows]
        for i, row in enumerate(rows):
            for j in row:
                self.users[j].add(i)

    def _fill(self, i: int) -> int:
        return len(self.rows[i]) * len(self.users[i])

    def _substitute(self, i: int) -> None:
        row, constants = self.rows[i], self.constants
        entries = [*row.values(), *[self.rows[user][i] for user in self.users[i]]]
        bulk = _bulk(constants[i]) + max(map(_bulk, entries), default=0)
        spend((1 + self._fill(i)) * (4 + bulk), *_SOLVING)
        self.users[i].discard(i)
        if i in row:
            self.divisors.append(leaving := 1 - row.pop(i))
            row.update({j: p / leaving for j, p in row.items()})
            constants[i] = constants[i] / leaving
        for j in row:
            self.users[j].discard(i)
            self.users[j].update(self.users[i])
        for user in self.users[i]:
            other = self.rows[user]
            share = other.pop(i)
            constants[user] = constants[user] + share * constants[i]
            other.update(
                {j: other[j] + share * p if j in other else share * p for j, p in row.items()}
            )

    def solution(self, dense_allowed: bool) -> dict[int, Any]:
        queue = [(self._fill(i), i) for i in range(len(self.rows))]
        heapify(queue)
        gone: dict[int, None] = {}
        while queue and not (dense_allowed and queue[0][0] > _MAX_FILL):
            fill, i = heappop(queue)
            if i not in gone and fill == self._fill(i):
                self._substitute(i)
                gone[i] = None
                for j in self.users[i] | self.rows[i].keys():
                    heappush(queue, (self._fill(j), j))
        values = self._dense([i for i in range(len(self.rows)) if i not in gone])
        for i in reversed(gone):
            values[i] = sum((p * values[j] for j, p in self.rows[i].items()), self.constants[i])
            spend(len(self.rows[i]) * _bulk(values[i]), *_SOLVING)
        return values

    def _dense(self, left: list[int]) -> dict[int, Any]:
        if not left:
            return {}
        bits = max((p.height_bits() for i in left for p in self.rows[i].values()), default=0)
        spend(len(left) ** 3 * (12 + (bits // 60) ** 2) // 700, *_SOLVING)
        entries = [[int(i == j) - self.rows[i].get(j, 0) for j in left] for i in left]
        column = flint.fmpq_mat([[self.constants[i]] for i in left])
        return dict(zip(left, flint.fmpq_mat(entries).solve(column).entries(), strict=True))


def _bulk(number: Any) -> int:
    """The steps that arithmetic on this number takes, beyond those of a small one."""
    if not hasattr(number, "denominator"):  # a formula, whose arithmetic pays by its size
        return 100
    return int((number.denominator.bit_length() / 700) ** 1.7)
