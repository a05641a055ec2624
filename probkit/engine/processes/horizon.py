"""Waits that matter only up to some time. Their joint table is carried forward a step at a time."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from math import ceil, floor
from typing import Any, TypeAlias

from probkit.budget import spend
from probkit.distributions.categorical import weighted
from probkit.distributions.finite import Finite, Weights, merged
from probkit.engine.finite import evaluation
from probkit.engine.finite.rings import Ring, heft, least_common_multiple
from probkit.engine.graph import Node, ancestors
from probkit.engine.operations import Constant, Extreme
from probkit.engine.processes.chances import Chances
from probkit.engine.processes.features import Start, Tally, is_endless
from probkit.engine.processes.product import Product, Readings
from probkit.engine.relations import Comparison, Membership, read_beside
from probkit.numbers.arithmetic import expression
from probkit.numbers.conversion import Number
from probkit.numbers.lazy import has_symbols

Marks: TypeAlias = dict[Node, Sequence[int]]
"""For each wait, times in order such that the query takes it as it takes the next mark."""

_HINT = "ask about an earlier time"
_LAYERS_KEPT = 30


def marks_of(roots: Sequence[Node], required: Sequence[Node]) -> Marks:
    """Of the waits that are only compared with numbers, capped, or bounded by the evidence."""
    tested: defaultdict[Node, set[int]] = defaultdict(set)
    capped: dict[Node, int] = {}
    bounded: dict[Node, int] = {}
    free = set(roots)
    for node in ancestors(roots):
        test, waits = node.operation, list(filter(is_endless, node.parents))
        if not waits:
            continue
        operands = (
            [test.operand]
            if isinstance(test, Comparison)
            else test.members
            if isinstance(test, Membership)
            else [p.operation.value for p in node.parents if isinstance(p.operation, Constant)]
            if test == Extreme(largest=False)
            else []
        )
        numbers = [read_beside(0, operand) for operand in operands]
        for wait in waits:
            if not numbers or not all(isinstance(x, int | Fraction) for x in numbers):
                free.add(wait)
            elif isinstance(test, Extreme):
                capped[wait] = max(capped.get(wait, 0), ceil(min(numbers)))
            else:
                tested[wait].update(t for x in numbers for t in (ceil(x) - 1, floor(x)))
                if node in required and getattr(test, "sign", "==") in ("<", "<=", "=="):
                    bounded[wait] = floor(max(numbers))
    marks: Marks = {wait: sorted(times) for wait, times in tested.items()}
    marks |= {wait: range(max(top, *tested[wait], 0) + 1) for wait, top in capped.items()}
    marks = {wait: times for wait, times in marks.items() if wait not in free}
    marks |= {wait: range(max(top, 0) + 1) for wait, top in bounded.items() if wait not in marks}
    return marks


def has_horizon(readings: Readings, marks: Marks) -> bool:
    return all(
        node in marks and feature.read is None
        if isinstance(feature, Tally)
        else not is_endless(node) and isinstance(feature.end, int)
        for node, (_, feature) in readings.items()
    ) and not any(has_symbols(getattr(f.end, "goal", 0)) for _, f in readings.values())


class Forward:
    """`law` is the joint distribution of the readings of one experiment, with waits at marks.

    `layers` has the probability of each state of `product` after each of the first steps.
    """

    def __init__(self, readings: Readings, marks: Marks) -> None:
        self.readings, self.product = readings, Product(readings, Chances())
        own: defaultdict[Any, list[Sequence[int]]] = defaultdict(list)
        for node, reading in readings.items():
            own[reading] += [marks[node]] if node in marks else []
        self.marks = [_united(own[tally]) for tally in self.product.tallies]
        self.law = evaluation.run(lambda engine: self._law(engine.ring))

    def _law(self, ring: Ring) -> Finite[Any, Any]:
        product, (run,), self._ring = self.product, self.product.runs, ring
        lag = int(isinstance(run.process, Start))
        steps = max(run.horizon, *[marks[-1] + 1 + lag for marks in self.marks])
        rows: dict[Any, tuple[dict[Any, Any], Any]] = {}
        layer, scale = {(product.start, (0,) * len(self.marks)): 1}, 1
        self._layers: list[tuple[dict[Any, Any], Any]] = []
        for step in range(1, steps + 1):
            live = {state for state, _ in layer}
            if all(map(product.is_over, live)):
                break
            for state in live.difference(rows):
                moves = product.moves(state)
                weights = Weights.of([move[1:] for move in moves], [move[0] for move in moves])
                rows[state] = ring.table(weights)
            common = least_common_multiple(rows[state][1] for state in live)
            size = sum(len(rows[state][0]) for state, _ in layer)
            spend(30 + 10 * size * heft(layer.values()), "following the steps", _HINT)
            now = [_next_mark(marks, step - lag) for marks in self.marks]
            layer = merged(
                ((after, _timed(times, gains, now)), weight * (w * (common // rows[state][1])))
                for (state, times), weight in layer.items()
                for (after, gains), w in rows[state][0].items()
            )
            scale *= common
            self._layers += [(layer, scale)] * (step <= _LAYERS_KEPT)
        places = [*product.tallies, *product.items]
        order = list(map(places.index, self.readings.values()))
        ends = (((*times, *state[0].items), weight) for (state, times), weight in layer.items())
        table = merged((tuple([values[k] for k in order]), weight) for values, weight in ends)
        if product.runs[0].chances.is_rational:
            return weighted(table)
        return weighted({x: expression(ring.ratio(w, scale)) for x, w in table.items()}, whole=1)

    @property
    def layers(self) -> list[dict[Any, Number]]:
        tables = ((merged((s, w) for (s, _), w in own.items()), n) for own, n in self._layers)
        return [{s: self._ring.ratio(w, n) for s, w in table.items()} for table, n in tables]


def _united(marks: list[Sequence[int]]) -> Sequence[int]:
    return marks[0] if len(marks) == 1 else range(max(own[-1] for own in marks) + 1)


def _next_mark(marks: Sequence[int], time: int) -> int:
    place = bisect_left(marks, time)
    return marks[place] if place < len(marks) else max(marks[-1] + 1, 0)


def _timed(times: tuple[int, ...], gains: tuple[int, ...], now: list[int]) -> tuple[int, ...]:
    return tuple([new if gain else old for old, gain, new in zip(times, gains, now, strict=True)])
