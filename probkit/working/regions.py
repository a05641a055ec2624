"""A question about continuous or countable variables, as integrals and sums over regions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain, count
from typing import Any, NamedTuple

import sympy

from probkit.distributions.counting import Counting
from probkit.distributions.finite import Finite, merged
from probkit.distributions.infinite import symbols_of_point
from probkit.distributions.protocol import Distribution
from probkit.engine.graph import Child, Node, Source, ancestors
from probkit.engine.infinite.latents import Latents
from probkit.engine.infinite.long_polynomials import LongPolynomial
from probkit.engine.infinite.mixtures import Mixture
from probkit.engine.measure import measure
from probkit.engine.plan import InapplicableError
from probkit.engine.processes.features import has_waits
from probkit.errors import UnsupportedError
from probkit.numbers.arithmetic import expression
from probkit.numbers.conversion import is_number
from probkit.numbers.dummies import is_polynomial
from probkit.working.lessons import Teacher
from probkit.working.models import pinned
from probkit.working.names import is_drawn

_MAX_VARIABLES = 4
_MAX_REGIONS = 6


class Region(NamedTuple):
    """The integral of value × density over the variables, where the conditions hold."""

    value: sympy.Expr
    density: sympy.Expr
    conditions: list[sympy.Basic]
    variables: list[sympy.Symbol]
    known: list[sympy.Basic]
    models: Sequence[Distribution[Any, Any]] = ()
    is_density: bool = False
    """Has a continuous variable been given a value?"""


def child_law(child: Child, name: str) -> tuple[sympy.Symbol, Distribution[Any, Any]]:
    """A symbol for the value of the parent, which is one draw, and the child's law there."""
    latents = Latents()
    model = child.parents[0].distribution  # type: ignore[attr-defined]  # a source
    if isinstance(model, Finite) and not isinstance(model, Counting):
        raise UnsupportedError("a table has no symbol for its outcomes")
    point = model.point(name)
    if not isinstance(point, sympy.Dummy):
        raise UnsupportedError("a vector has no one symbol for its outcomes")
    latents.admit(model)
    latents.laws[point] = model, point
    if len(cases := child.kernel.cases(point, latents)[0]) != 1:
        raise UnsupportedError("the child's distribution has no one formula")
    return point, cases[0][1]


def symbol_for(name: str, whole: bool, taken: set[str]) -> sympy.Symbol:
    """The small letter of a variable, if it is free."""
    own = [name.lower()] if name.isascii() and name.rstrip("0123456789").isalpha() else []
    letters = "kjmi" if whole else "xyzuvw"
    spare = chain(letters, (f"{letters[0]}{i}" for i in count(1)))
    found = next(
        x
        for x in chain([x for x in own if len(x.rstrip("0123456789")) == 1], spare)
        if x not in taken
    )
    taken.add(found)
    return sympy.Dummy(found, real=True, integer=whole or None)


def inside(model: Distribution[Any, Any], x: sympy.Symbol) -> list[sympy.Basic]:
    """The conditions for a point to be in the support, and not at an end of a density's."""
    claims = _parts([model.region(x)])
    return claims if model.is_discrete else [claim.strict for claim in claims]


def regions(
    node: Node | None, events: Sequence[Node], observed: Sequence[Node], teacher: Teacher
) -> list[Region]:
    """E[node; events], times the density of what is observed."""
    names = teacher.names
    averaged = [] if node is None else [node]
    roots = [*averaged, *events, *observed]
    fixed = {seen[0] for event in [*events, *observed] if (seen := pinned(event))}
    drawn = [n for n in ancestors(roots) if is_drawn(n)]
    endless = [n for n in drawn if isinstance(n, Source) and not isinstance(n.distribution, Finite)]
    shown = endless + [n for n in drawn if isinstance(n, Child) and n not in fixed]
    if len(shown) > _MAX_VARIABLES or has_waits(roots):
        raise InapplicableError
    law = measure([*shown, *averaged], observed, also=events)
    if not isinstance(law, Mixture) or not law.latents.laws:
        raise InapplicableError
    latents, called = law.latents, dict[sympy.Symbol, str]()
    latents.known.update(dict.fromkeys(teacher.assumed))
    for row in law.rows:
        called |= {
            x: names.text(n) for x, n in zip(row.values, shown, strict=False) if x in latents.laws
        }
    values = [row.values[-1] if node else 1 for row in law.rows]
    if not all(map(is_number, values)):
        raise InapplicableError
    keys = [
        (
            row.conditions,
            row.zeros,
            tuple(latents.laws_behind([expression(v), row.weight, *row.conditions, *row.zeros])),
        )
        for row, v in zip(law.rows, values, strict=True)
    ]
    groups = merged(
        ((key[0], key[1], tuple(point for _, point in key[2])), row.weight * expression(value))
        for key, row, value in zip(keys, law.rows, values, strict=True)
    )
    if len(groups) > _MAX_REGIONS:
        raise InapplicableError
    free = sympy.Tuple(*groups.values(), *latents.known, *[c for k in groups for c in k[0] + k[1]])
    taken = {s.name for s in free.free_symbols - latents.laws.keys()}
    taken |= {
        s.name
        for model, _ in latents.laws.values()
        for s in model.free_symbols - latents.laws.keys()
    }
    order = sorted(latents.laws, key=lambda x: (x not in called, x.dummy_index))
    taken |= {s.name for claim in teacher.assumed for s in claim.free_symbols}
    plain = {x: symbol_for(called.get(x, ""), bool(x.is_integer), taken) for x in order}
    return [
        _region(value, key[0], key[1], latents, plain)
        for key, value in groups.items()
        if value != 0
    ]


def _region(
    value: sympy.Expr,
    conditions: Sequence[sympy.Basic],
    zeros: Sequence[sympy.Expr],
    latents: Latents,
    plain: dict[sympy.Symbol, sympy.Symbol],
) -> Region:
    value = value.xreplace({long: long.written_out() for long in value.atoms(LongPolynomial)})
    laws = latents.laws_behind([value, *conditions, *zeros])
    variables = [plain[x] for _, point in laws for x in symbols_of_point(point)]
    if len(variables) - len(zeros) > _MAX_VARIABLES:
        raise InapplicableError

    def renamed(point: Any) -> Any:
        return tuple(map(renamed, point)) if isinstance(point, tuple) else point.xreplace(plain)

    density = sympy.Mul(*[model.formula(renamed(point)) for model, point in laws])
    support = [model.region(renamed(point)) for model, point in laws]
    region = Region(
        value.xreplace(plain),
        density.xreplace(plain),
        [sympy.S(c).xreplace(plain) for c in [*support, *conditions]],
        variables,
        list(latents.known),
        [model for model, _ in laws],
        bool(zeros),
    )
    amounts = [zero.xreplace(plain) for zero in zeros]
    while amounts:
        if (
            solved := _solved(amounts[0], [x for x in region.variables if not x.is_integer])
        ) is None:
            raise InapplicableError
        region = _at(region, *solved[:2])
        region = region._replace(density=region.density / abs(solved[2]))
        amounts = [amount.xreplace({solved[0]: solved[1]}) for amount in amounts[1:]]
    return without_equations(region)


def without_equations(region: Region) -> Region:
    """A count that an equation fixes takes its value."""
    region = region._replace(conditions=_parts(region.conditions))
    for claim in region.conditions:
        wholes = [x for x in region.variables if x.is_integer]
        solved = _solved(claim.lhs - claim.rhs, wholes) if isinstance(claim, sympy.Eq) else None
        if solved and solved[1].is_integer:
            rest = [other for other in region.conditions if other is not claim]
            return without_equations(_at(region._replace(conditions=rest), *solved[:2]))
    return region


def _parts(conditions: Iterable[sympy.Basic]) -> list[sympy.Basic]:
    parts = (part for condition in conditions for part in sympy.And.make_args(condition))
    return [part for part in dict.fromkeys(parts) if part is not sympy.true]


def _solved(amount: sympy.Expr, variables: list[sympy.Symbol]) -> tuple[Any, Any, Any] | None:
    """The last variable that the amount is a line in, its root and the slope."""
    for x in reversed(variables):
        if is_polynomial(amount, x) and (slope := amount.diff(x)).is_number and slope != 0:
            return x, sympy.expand_mul(x - amount / slope), slope
    return None


def _at(region: Region, x: sympy.Symbol, root: sympy.Expr) -> Region:
    return region._replace(
        value=region.value.xreplace({x: root}),
        density=region.density.xreplace({x: root}),
        conditions=[condition.xreplace({x: root}) for condition in region.conditions],
        variables=[y for y in region.variables if y != x],
    )
