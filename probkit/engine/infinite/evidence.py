"""From the finite engine's table to a mixture: gaps are checked, and observations taken in."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection

import sympy

from probkit.budget import spend
from probkit.engine.finite.evaluation import Engine, ZeroSeenError
from probkit.engine.finite.rings import Weight
from probkit.engine.gaps import Gap, is_missing, unwrapped
from probkit.engine.infinite.continuity import require_continuous
from probkit.engine.infinite.latents import Latents
from probkit.engine.infinite.mixtures import Mixture, Row, counted, is_null, wholeness
from probkit.engine.infinite.regularity import may_vanish, require_regular
from probkit.engine.measure import Values
from probkit.engine.relations import AND
from probkit.errors import InputError, UndefinedError, UnsupportedError
from probkit.numbers.arithmetic import expression
from probkit.numbers.comparison import provably_zero
from probkit.numbers.large import applied, substituted
from probkit.numbers.normal_forms import tidy
from probkit.symbolic.cells import Cell, cell_of
from probkit.symbolic.signs import Signs
from probkit.symbolic.singularities import where_used
from probkit.symbolic.terms import is_thin, sums_by_key


def mixture_of(
    engine: Engine, table: dict[Values, Weight], scale: Weight, width: int, observed: list[bool]
) -> Mixture:
    """Each key of the table is `width` targets and then the evidence that is still open."""
    latents = engine.symbolic()
    spend(100 * len(table), "a symbolic table this large", "ask about fewer values")
    _require_some_values(latents)
    likelihood = applied(sympy.Mul, latents.likelihoods)
    rows, sights, doubts = [], [], []
    for key, weight in table.items():
        mass = expression(engine.ring.ratio(weight, scale)) * likelihood
        (values, gaps), (truths, open_gaps) = unwrapped(key[:width]), AND.inherited(key[width:])
        bare, own_gaps = unwrapped(key[width:])  # an observation stays an equation, beside its gaps
        marked = [
            (sympy.sympify(own if seen and own is not None else truth), seen)
            for truth, own, seen in zip(truths, bare, observed, strict=True)
        ]
        plain = tuple(c for c, seen in marked if not seen and c is not sympy.true)
        if any(observed):  # a gap of probability 0 may lie just at what is seen
            gaps += own_gaps
        doubts += [(Row((), mass, ()), gap) for gap in open_gaps]
        if mass != 0:
            rows.append(Row(tuple(values), mass, plain, gaps=tuple(gaps)))
            sights.append([condition for condition, seen in marked if seen])
    _require_defined(doubts, latents)
    rows = _observing(rows, list(dict.fromkeys(zip(*sights, strict=True))), latents)
    rows = [row for row in rows if row.weight != 0 and sympy.false not in row.conditions]
    zeros = {zero for row in rows for zero in row.zeros}
    if _may_see_zero(zeros, latents):
        raise ZeroSeenError
    latents.observed |= zeros
    _keep_off_edges(rows, latents)
    seen = latents.among(list(zeros))
    edges = [gap for gap in latents.edges if latents.among(gap.where) <= seen]
    _require_defined([(row, gap) for row in rows for gap in (*row.gaps, *edges)], latents)
    rows = [row for row in rows if not is_missing(row.gaps)]
    require_continuous(rows, latents)
    return Mixture(rows, latents)


def _may_see_zero(zeros: set[sympy.Expr], latents: Latents) -> bool:
    """May the observations put a positive variable at 0? Not if they leave a real one free."""
    times_seen = Counter(x for zero in zeros for x in latents.among(zero))
    for zero in zeros:
        for x in (x for x in latents.among(zero) if x.is_positive):
            rest = substituted(zero, {x: 0})
            if rest.is_zero is not False and all(
                times_seen[y] > 1 for y in latents.reals_among(rest)
            ):
                return True
    return False


def _require_some_values(latents: Latents) -> None:
    """From conditions that contradict each other, any answer would follow."""
    plain = [c for c in latents.known if c.is_Relational and c.rel_op not in ("==", "!=")]
    cell = Cell().where((c.gts - c.lts, ">=" if "=" in c.rel_op else ">") for c in plain)
    if cell is None or cell.is_empty():
        raise InputError(
            "at every value of the symbols, one of the distributions has a parameter out of range"
        )


def _keep_off_edges(rows: list[Row], latents: Latents) -> None:
    """Given X == t, the symbol t is not at an end where a child or a function of X has no value."""
    for zero in set.intersection(*[set(row.zeros) for row in rows] or [set()]):
        x, *others = latents.among(zero)
        root = sympy.expand_mul(x - zero if x in zero.args else x + zero)
        if not others and root.free_symbols and not latents.among(root):
            inside = [
                sympy.Not(gap.where) for gap in latents.edges if latents.among(gap.where) == {x}
            ]
            above = {x: sympy.Dummy(positive=True)}
            gaps = (sympy.sympify(gap.where) for row in rows for gap in row.gaps)
            is_open = x.is_positive or (
                x.is_nonnegative and any(gap.xreplace(above) is sympy.false for gap in gaps)
            )
            facts = [c.xreplace({x: root}) for c in inside] + [root > 0] * bool(is_open)
            latents.known.update(dict.fromkeys(c for c in facts if c.is_Relational))


def _require_defined(doubts: list[tuple[Row, Gap]], latents: Latents) -> None:
    """Raise the error of the first gap that has positive weight.

    Weights are added up first: within a gap, a child's probabilities mean nothing one by one.
    """
    places = [((*row.conditions, sympy.sympify(gap.where)), row.zeros) for row, gap in doubts]
    weights = sums_by_key(zip(places, [row.weight for row, _ in doubts], strict=True))
    for place, (_, gap) in zip(places, doubts, strict=True):
        if (weight := weights.pop(place, None)) is None:
            continue
        if gap.where is not True and not latents.among(gap.where):
            latents.excluded[sympy.And(*[c for c in place[0] if not latents.among(c)])] = None
            continue
        mass = latents.by_cases(latents.expect(tidy(weight), *place))
        if is_null(mass) or provably_zero(mass):
            continue
        if may_vanish(mass) and gap.where is not True:  # and at the others it has a value
            cases = sympy.Or(*where_used(mass, lambda piece: piece != 0))
            if all(symbol.is_Dummy for symbol in cases.free_symbols):  # any value that is given
                latents.excluded[cases] = None
                continue
            kind = UnsupportedError if type(gap.error) is UndefinedError else type(gap.error)
            raise kind(f"at some values of the symbols, {gap.error}")
        raise gap.error


Equations = tuple[sympy.Basic, ...]
"""One observation, variable == constant, as it reads in each row."""


def _observing(rows: list[Row], sights: list[Equations], latents: Latents) -> list[Row]:
    """The rows given each observation: by its probability or, if that is 0, by its density."""
    doubtful = []
    for equations in sights:
        symbols = [counted(e, latents) for e in equations if e is not sympy.false]
        for symbol in set.intersection(*symbols or [set()]):
            latents.known[wholeness(symbol)] = None  # or else the condition is impossible
        dense = _dense(rows, equations, latents)
        _require_one_dimension(rows, dense, latents)
        if not any(map(latents.reals_among, equations)):
            rows = _plain(rows, equations)
        elif all(
            row.weight != 0 and is_thin(row.zeros[-1], latents.reals_among(row.zeros[-1]))
            for row in dense
        ):
            rows = dense
        else:
            doubtful.append(equations)
    if doubtful:
        rows = _by_mass_or_density(rows, doubtful, latents)
    require_regular(rows, latents)
    return rows


def _require_one_dimension(rows: list[Row], dense: list[Row], latents: Latents) -> None:
    """The densities of a tuple compare only if the same number of its parts are continuous."""
    added = [new.zeros[len(old.zeros) :] for old, new in zip(rows, dense, strict=True)]
    counts = set(map(len, added)) - {0}
    if max(counts, default=0) > 1 and not (
        len(counts) == 1 and all(is_thin(z, latents.reals_among(z)) for own in added for z in own)
    ):
        raise UnsupportedError(
            "a part of the tuple that is given may have a point mass: give each part by itself, "
            "as in given=[X == 0, Y == 1]"
        )


def _plain(rows: list[Row], equations: Equations) -> list[Row]:
    pairs = zip(rows, equations, strict=True)
    return [row._replace(conditions=(*row.conditions, equation)) for row, equation in pairs]


def _dense(rows: list[Row], equations: Equations, latents: Latents) -> list[Row]:
    """A row in which the variable is not continuous has no density, and so no weight."""
    dense = []
    for row, equation in zip(rows, equations, strict=True):
        parts = sympy.And.make_args(equation)
        zeros = [part.lhs - part.rhs for part in parts if latents.reals_among(part)]
        conditions = (*row.conditions, *[part for part in parts if not latents.reals_among(part)])
        weight = row.weight if zeros else sympy.S.Zero
        dense.append(row._replace(weight=weight, conditions=conditions, zeros=(*row.zeros, *zeros)))
    return dense


def _by_mass_or_density(rows: list[Row], sights: list[Equations], latents: Latents) -> list[Row]:
    """Observations of variables that may have point masses. Those outweigh any density."""

    def taken(as_masses: Collection[Equations]) -> list[Row]:
        found = rows
        for equations in sights:
            found = (
                _plain(found, equations)
                if equations in as_masses
                else _dense(found, equations, latents)
            )
        return found

    def mass(rows: list[Row]) -> sympy.Expr:
        return Mixture(rows, latents).mass()

    atoms = [equations for equations in sights if mass(_plain(rows, equations)) != 0]
    weight = mass(taken(atoms)) if atoms else sympy.S.One
    if len(sights) > 1 and weight == 0:
        raise UnsupportedError(
            "the values that are given have point masses, but not together, and densities of "
            "different variables do not compare: give one of them"
        )
    if may_vanish(weight) and mass(taken(())) != 0:
        raise UnsupportedError(
            "the variable that is given has both a density and a point mass, and the answer "
            "differs between them: give it a number"
        )
    can_vanish = weight.free_symbols and 0 in Signs(cell_of(latents.known)).possible(weight)
    if can_vanish and mass(taken(())) != 0:  # and there the density would count instead
        latents.excluded[sympy.Eq(weight, 0)] = None
    return taken(atoms)
