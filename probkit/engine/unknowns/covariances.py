"""Several variables, known by their means and covariances. Any means go with any covariance
matrix, and a matrix is one just if it is positive semidefinite."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise, product
from typing import NamedTuple

import sympy
from sympy.polys.matrices import DomainMatrix

from probkit.budget import spend
from probkit.engine.unknowns.equations import ContradictionError, System, as_quotient
from probkit.engine.unknowns.line import ascending, between, real_roots, sign_of
from probkit.engine.unknowns.quantities import Monomial, Quantity, linear_form, quantities, sides_of
from probkit.engine.unknowns.regions import Bound, Forced, Region, inner_values, not_linear
from probkit.errors import UnsupportedError
from probkit.numbers.algebra import cancelled, factored, size
from probkit.numbers.comparison import sign

Span = tuple[sympy.Expr, sympy.Expr]


def covariance(x: str, y: str) -> Quantity:
    return Quantity("covariance", Monomial(factors=tuple(sorted((x, y)))))


class Semidefinite(NamedTuple):
    """The covariance matrices of some groups of variables, which confine one free quantity."""

    blocks: Sequence[tuple[Sequence[str], sympy.Matrix]]
    quantity: Quantity
    spans: Sequence[Span]


def invariants(matrix: sympy.Matrix) -> list[sympy.Expr]:
    """The sums of the principal minors of each size. It is semidefinite if none is negative."""
    steps = 100 * matrix.rows**4 if matrix.free_symbols else 300 * matrix.rows**2
    spend(4000 + steps, "checking a covariance matrix", "use fewer variables")
    exact = DomainMatrix.from_Matrix(matrix)
    return [(-1) ** n * exact.domain.to_sympy(c) for n, c in enumerate(exact.charpoly())][1:]


def spans_of(matrices: Sequence[sympy.Matrix], x: sympy.Symbol) -> list[Span]:
    """The closed intervals of x on which all the matrices are positive semidefinite."""
    minors = [minor for matrix in matrices for minor in invariants(matrix)]
    # An eigenvalue changes its sign only where the last invariant that is not always 0 has a root.
    lasts = ([m for m in invariants(matrix) if m != 0][-1:] for matrix in matrices)
    roots = ascending(root for last in lasts for minor in last for root in real_roots(minor, x))
    spans: list[Span] = []
    for low, high in pairwise([-sympy.oo, *[root for root in roots for _ in range(2)], sympy.oo]):
        point = low if low == high else between(low, high)
        if all(sign_of(minor.xreplace({x: point})) >= 0 for minor in minors):
            spans.append((spans.pop()[0] if spans and spans[-1][1] == low else low, high))
    return spans


@lru_cache(maxsize=1)
def _free_in_entries(matrix: sympy.Matrix) -> dict[tuple[int, ...], list[Quantity]]:
    return {place: quantities(matrix[place]) for place in product(range(matrix.rows), repeat=2)}


class Covariances(Region):
    def __init__(self, names: Sequence[str], is_sure: bool = True) -> None:
        self.names, self.is_sure = names, is_sure

    def _matrix(self, system: System) -> sympy.Matrix:
        spend(500 * len(self.names) ** 2, "checking a covariance matrix", "use fewer variables")
        entries = [[covariance(x, y) for y in self.names] for x in self.names]
        return sympy.ImmutableMatrix(entries).xreplace(system.substituted().values)

    def _blocks(self, matrix: sympy.Matrix, free: Quantity | None) -> list[list[int]]:
        """Large sets of variables whose covariances are numbers, or polynomials in one quantity."""
        places = range(len(self.names))
        spend(10 * len(places) ** 2, "checking a covariance matrix", "use fewer variables")
        own = _free_in_entries(matrix)
        fit = {
            p for p, q in own.items() if not q or (q == [free] and matrix[p].is_polynomial(free))
        }
        blocks: list[list[int]] = []
        for i, j in sorted(p for p in fit if free is None or own[p]):
            if {(i, i), (j, j)} <= fit and not any({i, j} <= set(block) for block in blocks):
                block = {i, j}
                for k in places:
                    block |= {k} if all((k, n) in fit for n in (k, *block)) else set()
                blocks.append(sorted(block))
        return blocks

    def _confined(self, matrix: sympy.Matrix, quantity: Quantity) -> Semidefinite:
        blocks = [
            ([self.names[i] for i in block], matrix.extract(block, block))
            for block in self._blocks(matrix, quantity)
        ]
        x = sympy.Dummy(real=True)  # a variance's own symbol is never taken to be negative
        matrices = [block.xreplace({quantity: x}) for _, block in blocks]
        return Semidefinite(blocks, quantity, spans_of(matrices, x))

    def forced(self, system: System) -> Forced:
        matrix = self._matrix(system)
        blocks = (matrix.extract(block, block) for block in self._blocks(matrix, None))
        signs = {sign(factored(minor)) for block in blocks for minor in invariants(block)}
        if -1 in signs:
            raise ContradictionError
        for i, x in enumerate(self.names):
            others = [covariance(x, y) for j, y in enumerate(self.names) if matrix[i, j] != 0]
            if matrix[i, i] == 0 and others:
                return Forced(others, [Constant(x)], self)
        for quantity in quantities(*matrix):
            with suppress(UnsupportedError):
                spans = (confined := self._confined(matrix, quantity)).spans
                if not spans:
                    raise ContradictionError
                if spans[0][0] == spans[-1][1]:
                    return Forced([quantity - spans[0][0]], [confined], self)
        return Forced([], [], Covariances(self.names, None not in signs))

    def undecided(self, system: System) -> list[Quantity]:
        """Variances come first, and then the covariances of neighbours, which leave least open."""
        matrix = self._matrix(system)
        free = quantities(*matrix)
        return sorted(
            free, key=lambda q: (q.rank[1], -max(map(len, self._blocks(matrix, q)), default=0))
        )

    def trials(self, system: System, quantity: Quantity) -> Iterator[list[sympy.Expr]]:
        matrix = self._matrix(system)
        free = quantities(*matrix)
        if len(free) > 2 and quantity in free and quantity.rank[1] == 2:
            yield [q for q in free if q.rank[1] == 2]
        spans = [(-sympy.oo, sympy.oo)]
        with suppress(UnsupportedError):
            spans = list(self._confined(matrix, quantity).spans)
        for low, high in spans:
            large = [1000 * between(low, high)] * (high == sympy.oo and quantity.rank[0] == 2)
            yield from ([quantity - value] for value in inner_values(low, high) + large)

    def bounds(self, system: System, top: sympy.Expr, bottom: sympy.Expr) -> tuple[Bound, Bound]:
        """Ends that the amount cannot pass. Other free quantities may keep it from them."""
        system = system.substituted()
        amount, matrix = system.reduced(top), self._matrix(system)
        scale, form = system.reduced(bottom), linear_form(amount)
        # A root or a logarithm in a fact confines a quantity that is otherwise free.
        plain = all(v.is_polynomial(*own) for v in system.values.values() if (own := quantities(v)))
        if system.pending or scale.has(Quantity) or form is None or not plain:
            raise not_linear()
        free = quantities(amount)
        if means := [q for q in free if q not in quantities(*matrix)]:  # nothing else holds them
            sign_of(sympy.Add(*[(form[q] / scale) ** 2 for q in means]))  # refuses if it may be 0
            return Bound(-sympy.oo), Bound(sympy.oo)
        if len(free) > 1:
            raise too_free()
        confined = self._confined(matrix, free[0])
        ends = [confined.spans[0][0], confined.spans[-1][1]][:: sign_of(form[free[0]] / scale)]
        low, high = (
            Bound(
                side * sympy.oo if end.is_infinite else amount.xreplace({free[0]: end}) / scale,
                confined,
            )
            for side, end in zip((-1, 1), ends, strict=True)
        )
        return low, high


class Rescaled(NamedTuple):
    """A variable whose scale changes neither a fact nor the answer, so its variance may be 1."""

    name: str

    def is_harmless(
        self, facts: Sequence[tuple[sympy.Expr, sympy.Expr]], asked: sympy.Expr
    ) -> bool:
        """Must the variable vary, and does scaling it change nothing?"""
        sides, scale = sides_of(asked, facts), sympy.Dummy(positive=True)
        spend(100 * sum(map(size, sides)), "checking the variables' scales", "use fewer variables")
        scaled = {q: q * scale ** q.monomial.factors.count(self.name) for q in quantities(*sides)}
        constant = {covariance(self.name, self.name): sympy.S.Zero}
        ratios = (cancelled((a - b).xreplace(scaled) / (a - b)) for a, b in facts if a != b)
        return (
            any(as_quotient(side)[1].xreplace(constant) == 0 for side in sides)
            and cancelled(asked.xreplace(scaled) - asked) == 0
            and not any(ratio.has(Quantity) for ratio in ratios)
        )


class Constant(NamedTuple):
    """A variable whose variance is 0, so that its covariances are too."""

    name: str


def too_free() -> UnsupportedError:
    return UnsupportedError(
        "the range is not found, because it depends on several variances and covariances that "
        "the facts leave open: state more of them"
    )
