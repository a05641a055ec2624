"""The state of a chain at a time that is a symbol, from the powers of its transition matrix."""

from __future__ import annotations

from typing import Any

import sympy

from probkit.budget import spend
from probkit.distributions.categorical import Categorical
from probkit.distributions.finite import Finite, Weights
from probkit.engine.chains import Equations, explored
from probkit.engine.functions import Kernel
from probkit.engine.graph import Child, Node, Reading
from probkit.engine.processes.chances import Chances
from probkit.engine.processes.features import Start, Step
from probkit.engine.processes.recurrences import coefficient
from probkit.engine.processes.times import in_order_of_time
from probkit.numbers.arithmetic import expression
from probkit.symbolic.singularities import divisors


class _Row(Categorical[Any, Any]):
    """A row of a power, whose masses are probabilities whenever those of one step are."""

    def __init__(self, masses: dict[Any, sympy.Expr]) -> None:
        self._hold(Weights(masses, 1))

    def conditions(self) -> list[sympy.Basic]:
        return []


class Power(Kernel):
    """The state some number of steps on. `series` has each entry of (I - zP)⁻¹ that was used."""

    def __init__(self, step: Step, steps: sympy.Expr, chances: Chances) -> None:
        self.chances = chances
        self.step, self.steps, self.call = step, steps, self.__call__
        self.z = sympy.Dummy("z")
        self.series: dict[tuple[Any, Any], sympy.Expr] = {}

    def __call__(self, value: Any) -> Finite[Any, Any]:
        chances, z = self.chances, self.z
        moves = explored([value], lambda state: chances.of(self.step(state)), ())
        inflow: dict[Any, dict[Any, Any]] = {state: {} for state in moves}
        for state, row in moves.items():
            for following, p in row.items():
                inflow[following][state] = z * expression(p)
        first = {state: sympy.Integer(int(state == value)) for state in moves}
        series = Equations("generating function", inflow, first)
        self.series.update({(value, state): series[state] for state in moves})
        masses = {state: coefficient(series[state], z, self.steps) for state in moves}
        # Where two eigenvalues meet, the formula divides by 0.
        chances.poles += [amount for mass in masses.values() for amount in divisors(mass)]
        return _Row(masses)


def state_nodes(
    start: Start, readings: list[Reading], nodes: list[Node], chances: Chances, powers: list[Power]
) -> dict[Node, Node]:
    """Each time follows on from the one before, and the first from the last that is a number."""
    last: Node = start
    time = 0
    for node in nodes:
        if isinstance(node, Child) and node.kernel is start.step and node.parents[0] is last:
            last, time = node, time + 1
    states = {time: last}
    for later in in_order_of_time([time, *[r.feature.end for r in readings]])[1:]:
        if (gap := expression(later) - time).is_Integer:
            spend(200 * int(gap), "the steps between these times", "use nearer times")
            for _ in range(gap):
                last = Child(last, start.step)
        else:
            powers.append(Power(start.step, gap, chances))
            last = Child(last, powers[-1])
        states[time := later] = last
    return {reading: states[reading.feature.end] for reading in readings}
