"""A probability after n steps as a formula in n, from the poles of its generating function."""

from __future__ import annotations

from collections.abc import Iterator
from math import factorial

import sympy

from probkit.budget import spend
from probkit.errors import UnsupportedError
from probkit.numbers.algebra import cancelled, expanded, factored, size
from probkit.numbers.normal_forms import tidy


def coefficient(series: sympy.Expr, z: sympy.Symbol, n: sympy.Expr) -> sympy.Expr:
    """That of z^n, for a whole n >= 0, in a rational function of z.

    It is the sum of the residues of x^(n - 1) series(1/x), whose poles are eigenvalues. The
    eigenvalue 0 adds to the first few coefficients only.
    """
    x = sympy.Dummy("x")
    whole = factored(cancelled(series.xreplace({z: 1 / x}) / x))
    top, bottom = sympy.fraction(whole)
    scale, bottom = bottom.as_independent(x, as_Add=False)
    poles = {factor: int(order) for factor, order in bottom.as_powers_dict().items() if factor != 1}
    delay = poles.pop(x, 0)
    spend(60 * size(whole) * sum(poles.values()), "the formula in n", "ask at a number of steps")
    terms = []
    for factor, order in poles.items():
        others = sympy.Mul(scale, *[f**m for f, m in poles.items() if f is not factor])
        for root, rest in _roots(factor, x):
            residues = _residues(top / others / rest**order, x, root, order)
            terms += [(residue, root, j) for j, residue in residues]

    def general(k: sympy.Expr) -> sympy.Expr:
        return sympy.Add(*[_term(scale, root, j, k - delay) for scale, root, j in terms])

    pieces = []
    for k in range(delay):
        value = tidy(series.xreplace({z: sympy.S.Zero}))
        series = cancelled((series - value) / z)
        fits = (
            not any(root.free_symbols for _, root, _ in terms) and expanded(general(k) - value) == 0
        )
        pieces += [(value, sympy.Eq(n, k))] * (not fits)
    return sympy.Piecewise(*pieces, (general(n), True))


def _roots(factor: sympy.Expr, x: sympy.Symbol) -> Iterator[tuple[sympy.Expr, sympy.Expr]]:
    """Each root, with the factor over (x - root)."""
    *higher, b, c = sympy.Poly(factor, x).all_coeffs()
    if len(higher) > 1:
        raise UnsupportedError(
            f"a formula in the number of steps needs the roots of a polynomial of degree "
            f"{len(higher) + 1}, which has no factors: ask at a number of steps. On a wait, "
            "write T**2 or T % 2 in place of a function, and T.distribution().pgf(z) for E(z**T)"
        )
    if not higher:
        yield tidy(-c / b), b
        return
    (a,) = higher
    first, second = ((side * sympy.sqrt(tidy(b**2 - 4 * a * c)) - b) / (2 * a) for side in (1, -1))
    yield from ((first, a * (x - second)), (second, a * (x - first)))


def _residues(
    regular: sympy.Expr, x: sympy.Symbol, root: sympy.Expr, order: int
) -> Iterator[tuple[int, sympy.Expr]]:
    """The residue of x^k regular/(x - root)^order is Σ C(k, j) root^(k - j) × these."""
    for taken in range(order):
        value = regular.xreplace({x: root}) / factorial(taken)
        yield (
            order - 1 - taken,
            tidy(value) if value.free_symbols else expanded(sympy.radsimp(value)),
        )
        if taken + 1 < order:
            spend(3000 * size(regular), "the formula in n", "ask at a number of steps")
            regular = regular.diff(x)


def _term(scale: sympy.Expr, root: sympy.Expr, j: int, k: sympy.Expr) -> sympy.Expr:
    """Of a pair of complex roots, each gives its real part."""
    scale *= sympy.Mul(*[k - i for i in range(j)]) / factorial(j)
    if root.free_symbols or not root.has(sympy.I):
        return scale * root ** (k - j)
    angle = sympy.sign(sympy.im(root)) * sympy.acos(sympy.re(root) / abs(root)) * (k - j)
    top, bottom = sympy.fraction(sympy.together(scale))
    conjugate = bottom.xreplace({sympy.I: -sympy.I}) if bottom.has(sympy.I) else 1
    top, bottom = expanded(top * conjugate), expanded(bottom * conjugate)
    real = top.xreplace({sympy.I: sympy.S.Zero})
    real, imaginary = real / bottom, expanded(top - real).xreplace({sympy.I: sympy.S.One}) / bottom
    return abs(root) ** (k - j) * (real * sympy.cos(angle) - imaginary * sympy.sin(angle))
