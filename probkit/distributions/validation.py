"""Is the user's formula a density, and for which values of its symbols?"""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import sympy

from probkit.distributions.infinite import symbols_of_point
from probkit.errors import InputError, ProbkitError, UndefinedError, UnsupportedError
from probkit.numbers.comparison import differs, provably_zero, sign
from probkit.numbers.messages import named
from probkit.numbers.normal_forms import tidy
from probkit.numbers.notation import show
from probkit.symbolic.cells import cell_of
from probkit.symbolic.integrate.assumptions import renaming
from probkit.symbolic.integrate.facts import DivergenceError
from probkit.symbolic.positivity import essential, never_negative
from probkit.symbolic.signs import Signs
from probkit.symbolic.singularities import where_used

if TYPE_CHECKING:
    from probkit.distributions.formulas import Formula


def validated(
    model: Formula[Any], conditions: list[sympy.Basic], normalize: bool
) -> tuple[sympy.Expr, list[sympy.Basic]]:
    """The density, scaled if that is asked for, and the conditions under which it is one."""
    mass, conditions = _mass(model, conditions)
    if normalize and mass.is_Piecewise:  # the symbols must leave it some mass
        conditions = [*conditions, *[~where for where in where_used(mass, lambda m: m == 0)]]
        *pieces, (last, _) = (piece for piece in mass.args if piece[0] != 0)
        mass = sympy.Piecewise(*pieces, (last, True))
    if normalize and sign(mass) in (0, -1):
        raise InputError(f"{_summary(model)} {show(mass)}, so it cannot be normalized")
    if not normalize and not provably_zero(mass - 1):
        if not mass.free_symbols and not differs(mass, sympy.S.One):
            raise UnsupportedError(
                f"{_summary(model)} {show(mass)}, which is close to 1 but is not proved to be 1: "
                "pass normalize=True"
            )
        raise InputError(
            f"{_summary(model)} {show(mass)}, not 1: {_correction(model, mass, conditions)}, "
            "or pass normalize=True to divide by the total"
        )
    if signs := _signs_needed(model, conditions):
        conditions = essential(conditions + signs, [])
    density = _scaled(model.density, mass) if normalize else model.density
    conditions += _nonzero_divisors(density, model, conditions)
    cancelled = model.density.free_symbols - density.free_symbols - {*model.variables}
    cancelled -= sympy.Tuple(*model.parameters["support"]).free_symbols
    return density, [c for c in conditions if not c.free_symbols <= cancelled]


def _correction(model: Formula[Any], mass: sympy.Expr, conditions: list[sympy.Basic]) -> str:
    """A constant that a total of 1 fixes. It is offered only if the formula is then accepted."""
    bound = sympy.Tuple(*model.parameters["support"], *conditions).free_symbols
    for constant in sympy.ordered(mass.free_symbols - bound):
        slope = mass.diff(constant)
        if slope.has(constant) or not slope.is_nonzero:
            continue
        root, trial = tidy(constant + (1 - mass) / slope), object.__new__(type(model))
        density = model.density.xreplace({constant: root})
        trial._hold(density, model.variables, model.parameters["support"], ())
        with suppress(ProbkitError):
            if not root.has(constant) and provably_zero(_mass(trial, conditions)[0] - 1):
                validated(trial, conditions, normalize=False)
                # Typed as it prints, 1/3 would be a float.
                typed = re.sub(r"(?<![\w*])(\d+)/(\d+)\b", r"sympy.Rational(\1, \2)", str(root))
                return f"if a total of 1 is meant to fix {constant}, write ({typed}) in its place"
    return "correct it"


def _name(model: Formula[Any]) -> str:
    return f"the {'pmf' if model.is_discrete else 'pdf'} {named(model.density)}"


def _summary(model: Formula[Any]) -> str:
    return "the pmf sums to" if model.is_discrete else "the pdf integrates to"


def _nonzero_divisors(
    density: sympy.Expr, model: Formula[Any], known: list[sympy.Basic]
) -> list[sympy.Basic]:
    """a/(1 - exp(-a)) has no value at a = 0, though it has a limit there."""
    below = (p.base for p in density.atoms(sympy.Pow) if p.exp.is_negative and p.base.free_symbols)
    names = renaming(density, [], [], [], known)
    signs = Signs(cell_of(condition.xreplace(names) for condition in known))
    return [
        sympy.Ne(base, 0)
        for base in sympy.ordered({base for base in below if not base.has(*model.variables)})
        if not (renamed := base.xreplace(names)).is_nonzero and 0 in signs.possible(renamed)
    ]


def _scaled(density: sympy.Expr, mass: sympy.Expr) -> sympy.Expr:
    if isinstance(density, sympy.Piecewise):
        return sympy.Piecewise(*[(piece / mass, where) for piece, where in density.args])
    return density / mass


def _mass(
    model: Formula[Any], conditions: list[sympy.Basic]
) -> tuple[sympy.Expr, list[sympy.Basic]]:
    x, total = model.point(), "sum" if model.is_discrete else "integral"
    while True:  # each round adds a condition, on the sign of a part of the formula
        needs: list[sympy.Basic] = []
        try:
            mass = model.over(model.formula(x), x, known=conditions, needs=needs)
        except DivergenceError:
            raise InputError(f"{_name(model)} has no finite {total}") from None
        except UnsupportedError:
            # (x/b)^k comes apart only for a positive b, so that becomes a condition.
            bases = (
                p.base
                for p in model.density.atoms(sympy.Pow)
                if p.base.is_Mul and not p.exp.is_Integer
            )
            scales = {s > 0 for base in bases for s in base.free_symbols & model.free_symbols}
            if not (new := scales - {*conditions, sympy.true}):
                raise
            conditions = [*conditions, *sympy.ordered(new)]
            continue
        except UndefinedError:
            raise InputError(f"{_name(model)} is not real on all its support") from None
        # |sigma|/sigma is 1 only for a positive sigma.
        needs = needs or [
            part.args[0] > 0 for part in sympy.ordered(mass.atoms(sympy.Abs, sympy.sign))
        ]
        needs = [need for need in needs if need not in conditions and need is not sympy.true]
        if not needs:
            return tidy(mass), conditions
        conditions = [*conditions, *needs]


def _signs_needed(model: Formula[Any], known: list[sympy.Basic]) -> list[sympy.Basic]:
    """What keeps the formula from being negative."""
    x, shown = model.point(), _name(model)
    try:
        found = never_negative(model.formula(x), model.region(x), symbols_of_point(x), known)
    except UnsupportedError:
        raise UnsupportedError(
            f"cannot prove that {shown} is never negative: write it as a product or a sum of "
            "terms that plainly are not, and declare which symbols are positive"
        ) from None
    if found is None:
        raise InputError(f"{shown} is negative on part of its support")
    return found
