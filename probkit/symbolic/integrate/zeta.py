"""Sums of rational functions and of powers, by the zeta and polygamma functions."""

from __future__ import annotations

import sympy

from probkit.budget import spend
from probkit.numbers.algebra import factored, is_rational_function, size
from probkit.numbers.prices import bits_of
from probkit.symbolic.integrate.facts import DivergenceError, Facts
from probkit.symbolic.terms import ZERO

_SIMPLER = "use a simpler formula"
_MAX_DEGREE = 24
_MAX_UNFOLDED = 500


def zeta_sum(
    summand: sympy.Expr, k: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, facts: Facts
) -> sympy.Expr | None:
    """For k^-s, or a quotient whose poles are rational and lie below the range; else None."""
    if not any(p.base.has(k) and not p.exp.is_nonnegative for p in summand.atoms(sympy.Pow)):
        return None
    product = factored(summand)
    # sympy finds the sign of a long coefficient from its digits.
    spend((bits_of(product.as_coeff_Mul(rational=True)[0]) // 300) ** 2, "this sum", _SIMPLER)
    scale, term = product.as_independent(k, as_Add=False)
    powers = term.as_powers_dict()
    exponent = sympy.S(powers.pop(k, 0))
    if not powers and not exponent.has(k) and not exponent.is_Integer:
        if not (high.is_infinite and low.is_Integer and 1 <= low <= _MAX_UNFOLDED):
            return None
        facts.converges_if(-exponent - 1)
        return scale * (sympy.zeta(-exponent) - sum(sympy.S(j) ** exponent for j in range(1, low)))
    if term.free_symbols != {k} or not is_rational_function(term):
        return None
    if sum(abs(int(power.exp)) for power in term.atoms(sympy.Pow)) > _MAX_DEGREE:
        return None
    top, bottom = (sympy.Poly(part, k) for part in term.as_numer_denom())
    factors = [factor for factor, _ in bottom.factor_list()[1]]
    starts = (facts.possible(factor.as_expr().subs(k, low)) for factor in factors)
    if {f.degree() for f in factors} != {1} or any(signs != {1} for signs in starts):
        return None
    if top.degree() > bottom.degree() - 2 and high.is_infinite and facts.is_nonzero(scale):
        raise DivergenceError
    if top.degree() > bottom.degree() - (2 if high.is_infinite else 1):
        return None
    spend(3000 * size(term), "this sum", _SIMPLER)
    shifts, total = [factor.TC() / factor.LC() for factor in factors], ZERO
    for part in sympy.Add.make_args(sympy.apart(term, k)):
        below = sympy.Poly(1 / part, k)
        order = below.degree()
        shift = below.nth(order - 1) / (order * below.LC())
        # Tails that are a few terms apart are written from one start, so that they can cancel.
        lead = max(gap for s in shifts if (gap := s - shift).is_Integer and gap <= _MAX_UNFOLDED)
        first, last = (_tail(order, end + shift, lead) for end in (low, high + 1))
        total += (first - last) / below.LC()
    return scale * total


def _tail(order: int, start: sympy.Expr, lead: int) -> sympy.Expr:
    """The sum of (start + j)^-order over j >= 0. At order 1, less a constant that cancels."""
    if start.has(sympy.oo):
        return ZERO
    unfolds = not start.is_Rational or bool(start + lead <= _MAX_UNFOLDED)
    rest = sympy.polygamma(order - 1, start + lead, evaluate=unfolds) / sympy.factorial(order - 1)
    return sympy.Add((-1) ** order * rest, *[(start + j) ** -order for j in range(lead)])
