"""The steps of a normal approximation: the moments, a continuity correction, and standard units."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cmp_to_key
from itertools import zip_longest
from typing import Any, NamedTuple

import sympy

from probkit.budget import spend
from probkit.derivation.steps import Note, Step
from probkit.distributions.families.gaussian import Gaussian
from probkit.distributions.finite import merged
from probkit.engine.graph import Apply, Node, OnGraph, linear
from probkit.engine.operations import Linear, Magnitude
from probkit.engine.plan import answer
from probkit.engine.relations import (
    Comparison,
    Complement,
    Connective,
    Endless,
    Membership,
    Relation,
)
from probkit.engine.rewrite import linear_terms
from probkit.engine.rules import Covariance, Mean
from probkit.engine.samples.lattice import Lattice, lattice_of
from probkit.engine.unknowns.equations import is_zero
from probkit.engine.unknowns.expansion import normal_forms
from probkit.engine.unknowns.line import order
from probkit.engine.unknowns.quantities import ONE
from probkit.engine.unknowns.space import Unknown
from probkit.engine.unknowns.steps import Line, Lines, Statement
from probkit.errors import UndefinedError, UnsupportedError
from probkit.numbers.arithmetic import expression, settled, square_root
from probkit.numbers.conversion import as_outcome
from probkit.numbers.decimals import to_decimal
from probkit.numbers.notation import show

_PHI = sympy.Function("Φ")
_X = Unknown("X", is_event=False)


class _Edge(NamedTuple):
    """The event starts (1) or stops (-1) holding at the cut if `closed`, and else just above it."""

    cut: sympy.Expr
    closed: bool
    change: int


class _Variable(OnGraph):
    """A node that pickles however deep it is."""

    def __init__(self, node: Node) -> None:
        self._set(_node=node, name=None)


class _Subject:
    """Finds the variable that an event is about. The first comparison in it says which that is."""

    def __init__(self) -> None:
        self.terms: dict[Any, tuple[Node, Any]] = {}

    def event(self, node: Node) -> Node:
        """The same event, about the unknown X."""
        operation = node.operation
        if isinstance(operation, Connective | Complement):
            return Apply(operation, map(self.event, node.parents))
        if isinstance(operation, Relation):
            gap = Apply(Linear([1, -1]), node.parents)
            return Apply(Comparison(operation.sign, 0), [self._number(gap)])
        if isinstance(operation, Comparison | Membership | Endless):
            return Apply(operation, map(self._number, node.parents))
        raise _not_about_one()

    def _number(self, node: Node) -> Node:
        found, offset = linear_terms(node)
        if len(found) == 1 and isinstance((only := next(iter(found))).operation, Magnitude):
            return linear(
                {Apply(Magnitude(), map(self._number, only.parents)): found[only]}, offset
            )
        spend(100 * len(found), "a sum this long", "use a family for it, such as Binomial")
        own: dict[Any, tuple[Node, Any]] = {}
        for term, scale in found.items():
            # sum_of(X), written twice, is two nodes for one variable.
            key = (term.operation, term.parents) if term.operation else term
            own[key] = term, expression(scale) + own.get(key, (term, 0))[1]
        own = {key: pair for key, pair in own.items() if pair[1] != 0}
        self.terms = self.terms or own
        if not own or own.keys() != self.terms.keys():
            raise _not_about_one()
        scales = {settled(scale / self.terms[key][1]) for key, (_, scale) in own.items()}
        if len(scales) > 1:
            raise _not_about_one()
        return linear({_X: scales.pop()}, offset)


def _not_about_one() -> UnsupportedError:
    return UnsupportedError(
        "the normal approximation is of comparisons of one variable, such as S <= 55, "
        "(45 < S) & (S < 55) or abs(S - 50) > 5"
    )


def steps_of_approximation(event: Node, corrects: bool) -> list[Step]:
    subject = _Subject()
    form = normal_forms([root := subject.event(event)])[root]
    node = linear({term: as_outcome(scale) for term, scale in subject.terms.values()})
    first = int(form.get(ONE, 0))
    edges = [_Edge(*m.tails[0][1:], int(change)) for m, change in form.items() if m.tails]
    edges.sort(key=cmp_to_key(_order_of_edges))
    mean, variance = _moments(variable := _Variable(node))
    if variance == 0:
        raise UndefinedError("a variable that does not vary has no normal approximation")
    sd, asked = square_root(variance), _text(first, edges)
    moments = [["E(X)", " = ", mean], ["Var(X)", " = ", variance], ["SD(X)", " = ", sd]]
    text = "Call the variable X, and take it to be Gaussian with its own mean and variance."
    steps: list[Step] = [Statement(text, moments, _are_moments, variable)]
    if corrects:
        lattice = lattice_of(node)
        old, edges = edges, _merged([e._replace(cut=lattice.midway(*e[:2])) for e in edges])
        text = (
            f"X moves in steps of {show(lattice.step)}, so put each end midway between two values."
        )
        line = [*asked, " = ", *_text(first, edges)]
        steps.append(Statement(text, [line], _is_corrected, old, lattice))
    elif len(edges) > len(edges := _merged(edges)):
        steps.append(
            Note("One value has probability 0 here. For a count, use continuity_correction.")
        )
    scores = [settled((edge.cut - mean) / sd) for edge in edges]
    lines = [
        ["(", e.cut, " - ", *_bracketed(mean), ")/", *_bracketed(sd), " = ", z]
        for e, z in zip(edges, scores, strict=True)
    ]
    if lines:
        steps.append(Statement("Standardise each end.", lines, _are_scores, mean, sd))
    area = first + sympy.Add(
        *[e.change * (1 - _PHI(z)) for e, z in zip(edges, scores, strict=True)]
    )
    digits = [] if area.free_symbols or not edges else [f" ≈ {to_decimal(_value([[area]]))}"]
    signed = [(edge.change, z) for edge, z in zip(edges, scores, strict=True)]
    text = "Φ is the cdf of the standard Gaussian."
    last = Statement(text, [[*asked, " ≈ ", area, *digits]], _is_area, first, signed, result=_value)
    return [*steps, last]


def _order_of_edges(first: _Edge, second: _Edge) -> int:
    return order(first.cut, second.cut) or second.closed - first.closed


def _merged(edges: Sequence[_Edge]) -> list[_Edge]:
    """Without the ends that cancel once single values do not count."""
    changes = merged((edge.cut, edge.change) for edge in edges)
    return [_Edge(cut, change > 0, change) for cut, change in changes.items() if change]


def _text(first: int, edges: Sequence[_Edge]) -> Line:
    """P(a < X ≤ b or X > c)."""
    ends = [None] * first + list(edges)
    parts: list[Any] = []
    for low, high in zip_longest(ends[::2], ends[1::2]):
        parts += [" or "] * bool(parts)
        if low and high and low.cut == high.cut:
            parts += ["X", " = ", low.cut]
        elif high:
            parts += [low.cut, " ≤ " if low.closed else " < "] if low else []
            parts += ["X", " < " if high.closed else " ≤ ", high.cut]
        else:
            parts += ["X", " ≥ " if low.closed else " > ", low.cut] if low else ["any X"]
    return ["P(", *(parts or ["no X"]), ")"]


def _bracketed(value: sympy.Expr) -> Line:
    bare = value.is_Symbol or (value.is_Integer and value >= 0)
    return [value] if bare else ["(", value, ")"]


def _amounts(line: Line) -> list[sympy.Expr]:
    return [part for part in line if not isinstance(part, str)]


def _moments(variable: _Variable) -> tuple[sympy.Expr, sympy.Expr]:
    node = variable._node
    return expression(answer(Mean(node))), expression(answer(Covariance(node, node)))


def _are_moments(lines: Lines, variable: _Variable) -> bool:
    (mean, variance), shown = _moments(variable), [line[-1] for line in lines]
    return all(map(is_zero, (shown[0] - mean, shown[1] - variance, shown[2] ** 2 - variance)))


def _is_corrected(lines: Lines, edges: Sequence[_Edge], lattice: Lattice) -> bool:
    moved = _merged([edge._replace(cut=lattice.midway(*edge[:2])) for edge in edges])
    shown = _amounts(lines[0])
    return shown[len(shown) - len(moved) :] == [edge.cut for edge in moved]


def _are_scores(lines: Lines, mean: sympy.Expr, sd: sympy.Expr) -> bool:
    rows = map(_amounts, lines)
    return all((m, s) == (mean, sd) and is_zero((cut - m) / s - z) for cut, m, s, z in rows)


def _is_area(lines: Lines, first: int, signed: Sequence[tuple[int, sympy.Expr]]) -> bool:
    tails = sympy.Add(*[change * Gaussian(0, sd=1).cdf(-z) for change, z in signed])
    return is_zero(_value(lines) - first - tails)


def _value(lines: Lines) -> sympy.Expr:
    return settled(_amounts(lines[0])[-1].replace(_PHI, Gaussian(0, sd=1).cdf))
