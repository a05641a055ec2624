"""An entropy or a divergence in a given base, where its masses may be 0."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from probkit.budget import steps_left
from probkit.numbers.conversion import NumberLike
from probkit.numbers.lazy import sympy
from probkit.numbers.logarithms import in_base, log_of


def information(nats: sympy.Expr, base: NumberLike, known: Sequence[sympy.Basic]) -> sympy.Expr:
    """An amount of information in the given base, right at every allowed value of its symbols."""
    if not nats.free_symbols:
        return in_base(nats, base)
    from probkit.numbers.algebra import attempt
    from probkit.symbolic.integrate.iterated import integrate
    from probkit.symbolic.singularities import with_vanishing_logarithms

    if any(logarithm.has(sympy.Piecewise) for logarithm in nats.atoms(sympy.log)):
        held = sympy.Function("log")  # so that 0 log 0 is 0 in a case where a mass is 0
        by_cases = partial(integrate, nats.replace(sympy.log, held), [], known=known)
        nats = attempt(by_cases, nats, steps_left() // 2).xreplace({held(0): -sympy.oo})
        nats = nats.replace(held, log_of)
    return with_vanishing_logarithms(in_base(nats, base), known)
