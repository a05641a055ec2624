"""The chain of a query's run, from its start to each way in which it can end."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from heapq import heappop, heappush
from itertools import product as every_choice
from math import comb, inf, nan, prod
from typing import Any, NamedTuple, TypeAlias

from probkit.budget import spend
from probkit.distributions.finite import merged
from probkit.engine.chains import Equations, Moves, classes, is_closed, leading_to
from probkit.engine.plan import InapplicableError
from probkit.engine.processes.chances import Chances
from probkit.engine.processes.outcomes import Form, Powers
from probkit.engine.processes.product import TOO_MANY, Product
from probkit.errors import UnsupportedError
from probkit.numbers.arithmetic import expression, total
from probkit.numbers.conversion import Number
from probkit.numbers.lazy import is_symbolic, sympy

Gains: TypeAlias = tuple[Any, ...]
Edge: TypeAlias = tuple[Number, int, Gains]
Bounds: TypeAlias = dict[Form, tuple[Any, Any]]

_STEPS_PER_EDGE = 40
_HIGH_POWERS = "so high a moment", "use lower powers"


class End(NamedTuple):
    items: tuple[Any, ...]
    drifts: tuple[float, ...]
    """For each tally, 0 if it comes to rest; else inf, -inf, or nan if it goes both ways."""
    kept: tuple[Any, ...] = ()


def gain(form: Form, gains: Gains) -> Any:
    return sum([scale * gains[k] for k, scale in form.coefficients])


def _explored(start: Any, moves: Callable[[Any], Any]) -> tuple[list[Any], list[list[Edge]]]:
    """The states, and the edges of each. States are known by their places; the start's is 0."""
    states, places, edges = [start], {start: 0}, []
    for state in states:
        row = []
        for p, after, gains in moves(state):
            if (place := places.setdefault(after, len(states))) == len(states):
                states.append(after)
            row.append((p, place, gains))
        spend(_STEPS_PER_EDGE * len(row), "listing the states", TOO_MANY)
        edges.append(row)
    return states, edges


class Absorbing:
    """A chain that comes to one of its `ends` for sure. An end has no edges."""

    def __init__(
        self, edges: list[list[Edge]], ends: dict[int, End], text: Callable[[int], str]
    ) -> None:
        self.edges, self.ends, self.text = edges, ends, text
        self.links = {s: [after for _, after, _ in row] for s, row in enumerate(edges)}

    @classmethod
    def of(cls, product: Product, chances: Chances) -> Absorbing:
        """Each closed class is an end: a tally that gains anything in it gains without bound."""
        for run in product.runs:
            run.require_finite()
        states, edges = _explored(
            product.start, lambda s: () if product.is_over(s) else product.moves(s)
        )
        links, ends = {s: [after for _, after, _ in row] for s, row in enumerate(edges)}, {}
        for members in classes(links):
            if is_closed(members, links):
                inner = [edge for state in members for edge in edges[state]]
                chances.divisors += [p for p, _, _ in inner if is_symbolic(p)]
                drifts = (_drift([g[k] for _, _, g in inner]) for k in range(len(product.tallies)))
                end = End(sum((own.items for own in states[members[0]]), ()), tuple(drifts))
                for state in members:
                    ends[state], edges[state] = end, []
        return cls(edges, ends, lambda state: product.text(states[state]))

    def reach(self, form: Form, within: Container[int] | None = None) -> dict[int, tuple[Any, Any]]:
        """For each state, bounds on what the form has yet to gain."""
        links = self.links
        if within is not None:
            links = {s: [t for t in row if t in within] for s, row in links.items() if s in within}
        found: dict[int, tuple[Any, Any]] = {}
        for members in classes(links):
            moves = [(t, gain(form, g)) for s in members for _, t, g in self.edges[s] if t in links]
            if any(is_symbolic(step) for _, step in moves):
                raise InapplicableError
            inner = [step for t, step in moves if t not in found]
            outer = [(found[t], step) for t, step in moves if t in found] or [((0, 0), 0)]
            low = -inf if min(inner, default=0) < 0 else min(ends[0] + x for ends, x in outer)
            high = inf if max(inner, default=0) > 0 else max(ends[1] + x for ends, x in outer)
            if (low == -inf and max(inner, default=0) > 0) or (
                high == inf and min(inner, default=0) < 0
            ):
                raise InapplicableError  # it can wander up and down without bound
            found.update(dict.fromkeys(members, (low, high)))
        return found

    def keeping(self, bounds: Bounds) -> Absorbing:
        """The chain whose states also keep each form, until it must end beyond its bounds."""
        reaches = [{} if form.modulus else self.reach(form) for form in bounds]
        forms = list(zip(bounds, bounds.values(), reaches, strict=True))

        def kept(values: Iterable[Any], state: int, gains: Gains) -> Iterator[Any]:
            for value, (form, (low, high), reach) in zip(values, forms, strict=True):
                if form.modulus:
                    yield (value + gain(form, gains)) % form.modulus
                elif type(value) is float:
                    yield value
                else:
                    value, (least, most) = value + gain(form, gains), reach[state]
                    yield inf if value + least > high else -inf if value + most < low else value

        def moves(state: tuple[int, tuple[Any, ...]]) -> list[Any]:
            return [(p, (t, (*kept(state[1], t, g),)), g) for p, t, g in self.edges[state[0]]]

        def text(state: int) -> str:
            own, values = states[state]
            sides = {inf: "above", -inf: "below"}
            return f"{self.text(own)} [{', '.join(sides.get(v, str(v)) for v in values)}]"

        start = kept([0] * len(forms), 0, (0,) * len(next(iter(self.ends.values())).drifts))
        states, edges = _explored((0, (*start,)), moves)
        ends = {
            place: self.ends[state]._replace(kept=values)
            for place, (state, values) in enumerate(states)
            if state in self.ends
        }
        return Absorbing(edges, ends, text)

    def _rising(self, form: Form, ends: Iterable[int]) -> set[int]:
        """The states on the way to some ends, along which the form gains whole numbers."""
        states = leading_to(ends, self.links)
        steps = (gain(form, g) for s in states for _, t, g in self.edges[s] if t in states)
        if not all(isinstance(step, int) and step >= 0 for step in steps):
            raise UnsupportedError(
                "only a count that never falls has a formula for its masses: use P, E or Var"
            )
        return states

    def least(self, form: Form, ends: list[int]) -> int:
        """The least that a form can gain on the way to one of these ends (Dijkstra)."""
        states, queue, goals = self._rising(form, ends), [(0, 0)], set(ends)
        while (nearest := heappop(queue))[1] not in goals:
            if nearest[1] in states:
                states.remove(nearest[1])
                for _, t, gains in self.edges[nearest[1]]:
                    if t in states:
                        heappush(queue, (nearest[0] + gain(form, gains), t))
        return nearest[0]

    def generating_function(
        self, forms: Sequence[tuple[sympy.Symbol, Form]], payoffs: dict[int, Any]
    ) -> sympy.Expr:
        """The mean of the end's payoff times Π z^form."""
        states = leading_to(payoffs, self.links)
        for _, form in forms:
            self._rising(form, payoffs)
        rows = {
            state: merged(
                (t, expression(p) * prod([z ** gain(form, gains) for z, form in forms]))
                for p, t, gains in self.edges[state]
                if t in states
            )
            for state in sorted(states)
        }
        constants = {state: expression(payoffs.get(state, 0)) for state in rows}
        return expression(Equations("generating function", rows, constants)[0])

    def mean(self, payoffs: dict[int, dict[Powers, Number]], chances: Chances) -> Number:
        """The mean of a polynomial in the tallies, which is given for each end.

        Its mean from a state on is a polynomial in the tallies so far. Each coefficient of that
        has first-step equations whose constants come from the coefficients of higher degree.
        """
        wanted = {part for powers in set().union(*payoffs.values()) for part in _parts(powers)}
        known: dict[Powers, Callable[[int], Number]] = {}
        before = len(chances.equations)
        for powers in sorted(wanted, key=len, reverse=True):
            known[powers] = self._coefficient(powers, payoffs, known, chances)
        if chances.formulas:
            # A loop that has no equations becomes a new end too, if its way out is lost.
            solved = {state for equations in chances.equations[before:] for state in equations.rows}
            rest = [state for state, row in enumerate(self.edges) if row and state not in solved]
            exits = Equations("chance", self._rows(rest), dict.fromkeys(rest, Fraction(0)))
            chances.divisors += exits.divisors()
        return known[()](0) if known else Fraction(0)

    def _rows(self, states: Iterable[int]) -> Moves:
        return {s: merged((t, p) for p, t, _ in self.edges[s]) for s in states}

    def _coefficient(
        self,
        powers: Powers,
        payoffs: dict[int, dict[Powers, Number]],
        known: dict[Powers, Callable[[int], Number]],
        chances: Chances,
    ) -> Callable[[int], Number]:
        final = {end: payoffs.get(end, {}).get(powers, 0) for end in self.ends}
        higher = [(known[other], *share) for other in known if (share := _share(other, powers))[1]]
        if not higher and len(values := set(final.values())) == 1 and not chances.formulas:
            return lambda state: next(iter(values))
        spend(10 * (1 + len(higher)) * sum(map(len, self.edges)), "the equations", TOO_MANY)
        constants = {}
        for state, row in enumerate(self.edges):
            terms = [p * final[t] for p, t, _ in row if final.get(t, 0) != 0]
            for coefficient, rest, ways in higher:
                shares = ((p, t, ways * prod([g[k] for k in rest])) for p, t, g in row)
                terms += [p * share * coefficient(t) for p, t, share in shares if share != 0]
            constants[state] = total(terms) if terms else Fraction(0)
        hopeful = leading_to([s for s, constant in constants.items() if constant != 0], self.links)
        rows = self._rows(sorted(hopeful))
        meaning = "mean" if higher and not powers else "coefficient" if powers else "chance"
        solution = chances.solved(meaning, rows, {state: constants[state] for state in rows})
        return cache(lambda state: final[state] if state in final else solution[state])


def _parts(powers: Powers) -> list[Powers]:
    """Its divisors. Each has a share from every other that it divides."""
    counts = Counter(powers)
    spend(prod(n + 1 for n in counts.values()) ** 2 * (5 + len(powers) // 2), *_HIGH_POWERS)
    choices = every_choice(*[[(k,) * m for m in range(n + 1)] for k, n in counts.items()])
    return [sum(choice, ()) for choice in choices]


def _share(whole: Powers, part: Powers) -> tuple[Powers, int]:
    """In Π (so far + gain), the gains that go with this part of what is so far, and how often."""
    counts, taken = Counter(whole), Counter(part)
    return tuple((counts - taken).elements()), prod(comb(counts[k], n) for k, n in taken.items())


def _drift(gains: list[Any]) -> float:
    if any(map(is_symbolic, gains)):
        raise UnsupportedError("a total that never stops needs rational numbers")
    up, down = max(gains, default=0) > 0, min(gains, default=0) < 0
    return nan if up and down else inf if up else -inf if down else 0
