"""An expression as a quotient of FLINT polynomials, whose unknowns are its other parts.

Each operation is paid for by the size of its operands before it starts.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import reduce
from math import comb, prod
from typing import TypeAlias

import sympy
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from probkit.budget import spend

Quotient: TypeAlias = tuple[fmpq_mpoly, fmpq_mpoly]
Powers: TypeAlias = list[tuple[sympy.Expr, int]]

_STEPS_TO_READ = 40
_STEPS_TO_WRITE = 150
_MAX_SHIFT = 60
# The first unknown leads each factor with a positive sign. This is sympy's order.
_LETTERS = {letter: place for place, letter in enumerate("xyzpqrstuvwabcdefghijklmno")}


def pay(steps: float) -> None:
    """Charge algebra to the budget."""
    spend(steps, "the algebra", "give some of the symbols values, or use smaller numbers")


def _words(polynomial: fmpq_mpoly) -> int:
    """The length of its longest coefficient, in units of about four machine words."""
    return 1 + max((c.height_bits() for c in polynomial.coeffs()), default=0) // 256


def width(polynomial: fmpq_mpoly) -> int:
    """Each term stores an exponent for every unknown of the ring."""
    return 1 + polynomial.context().nvars() // 30


def _degree(polynomial: fmpq_mpoly) -> int:
    return max(int(polynomial.total_degree()), 0)


def times(a: fmpq_mpoly, b: fmpq_mpoly) -> fmpq_mpoly:
    """The product, paid for first."""
    if a.is_one() or b.is_one():
        return b if a.is_one() else a
    pay(20 + len(a) * len(b) * (_words(a) + _words(b)) * width(a) // 2)
    return a * b


def raised(base: fmpq_mpoly, n: int) -> fmpq_mpoly:
    """The power, paid for first."""
    if n == 1 or base.is_one() or base.is_zero():
        return base
    bits = max(c.height_bits() for c in base.coeffs()) - 1 + (len(base) - 1).bit_length()
    pay(n * bits)
    dense = prod(int(degree) * n + 1 for degree in base.degrees())
    terms = min(dense, comb(n + len(base) - 1, min(n, len(base) - 1, 40)))
    pay(terms * len(base) * (width(base) + n * bits // 256))
    return base**n


def _coprime(a: fmpq_mpoly, b: fmpq_mpoly) -> Quotient:
    """Both, divided by their greatest common divisor."""
    if a.is_constant() or b.is_constant():
        return a, b
    degree = 1 if min(len(a), len(b)) == 1 else max(_degree(a), _degree(b))
    pay(((len(a) + len(b)) * degree + degree**2 // 20) * (_words(a) + _words(b)))
    common = a.gcd(b)
    return a / common, b / common


def is_arithmetic(value: sympy.Basic) -> bool:
    """Is it a sum, a product or a whole power?"""
    return bool(value.is_Add or value.is_Mul or (value.is_Pow and value.exp.is_Integer))


def gamma_argument(value: sympy.Basic) -> sympy.Expr | None:
    """The z of gamma(z) or of (z - 1)!, if it holds a symbol."""
    if isinstance(value, sympy.gamma | sympy.factorial) and value.free_symbols:
        return value.args[0] + isinstance(value, sympy.factorial) * sympy.S.One
    return None


class Field:
    """The rational functions of an expression's parts.

    Related parts share an unknown: exp(2 t) is the square of exp(t), and q^(n + 1) is q q^n. No
    relation brings in a pole that the expression lacks, unless the field is `generic`. Then they
    hold only where both sides have a value, which is enough to prove an identity. The parts in
    `whole` are unknowns as they stand.
    """

    def __init__(
        self, value: sympy.Expr, *, generic: bool = False, whole: Collection[sympy.Expr] = ()
    ) -> None:
        self._generic, self._whole = generic, whole
        self._bases: set[sympy.Expr] = set()
        self._products: dict[sympy.Expr, Powers] = {}
        self._parts: dict[sympy.Expr, Powers] = {}
        self._units: dict[tuple[sympy.Expr, sympy.Expr], sympy.Rational] = {}
        self._least: dict[tuple[sympy.Expr | None, sympy.Expr], sympy.Expr] = {}
        self._found: dict[sympy.Expr, None] = {}
        leaves = list(self._leaves(value, set()))
        for leaf in leaves:
            self._note(leaf)
        for leaf in leaves:
            self._parts[leaf] = self._split(leaf)
        self.unknowns = sorted(self._found, key=_rank)
        pay(len(self.unknowns) ** 2 // 8)
        self._ring = fmpq_mpoly_ctx.get(("u", max(len(self.unknowns), 1)), "lex")
        self._one = self._ring.constant(1)
        pairs = zip(self.unknowns, self._ring.gens(), strict=False)
        self._known = {unknown: (generator, self._one) for unknown, generator in pairs}

    def _leaves(self, value: sympy.Expr, seen: set[sympy.Expr]) -> Iterator[sympy.Expr]:
        if value.is_Rational or value in seen:
            return
        seen.add(value)
        pay(_STEPS_TO_READ)
        if value in self._whole:
            self._parts[value] = [(self._unknown(value), 1)]
        elif value.is_Pow and value.exp.is_negative and self._may_have_pole(value.base):
            # 1/(n - 2)! is 0 at n = 1, so it must not become a denominator.
            self._parts[value] = [(self._unknown(value), 1)]
        elif is_arithmetic(value):
            for part in value.args:
                yield from self._leaves(part, seen)
        elif value.is_Pow and (apart := self._apart(*value.args)):
            self._products[value] = apart
            for part, _ in apart:
                yield from self._leaves(part, seen)
        else:
            if value.is_Pow and not value.exp.is_Rational:
                yield from self._leaves(value.base, seen)
            elif (z := gamma_argument(value)) is not None:
                yield from self._leaves(z, seen)
            yield value

    def _apart(self, base: sympy.Expr, exponent: sympy.Expr) -> Powers:
        """A power as the powers of its base's factors, if that is right: 6^n is 2^n 3^n."""
        if abs(exponent.as_coeff_Add()[0]) > _MAX_SHIFT:
            return []
        if base.is_Rational:
            if not exponent.free_symbols or not 1 < abs(base.p) * base.q < 10**12:
                return []
            primes = sympy.factorrat(base).items()
            powers = [(sympy.Integer(prime) ** exponent, int(n)) for prime, n in primes]
            return [] if base.is_prime else powers
        if base.is_Add:
            content, rest = base.primitive()
            turned = exponent.is_integer and -rest in self._bases
            content, rest = (-content, -rest) if turned else (content, rest)
            self._bases.add(rest)
            return [] if content == 1 else [(content**exponent, 1), (rest**exponent, 1)]
        if base.is_Mul:
            free = [f for f in base.args if exponent.is_integer or f.is_positive]
            rest = sympy.Mul(*[f for f in base.args if f not in free])
            return [(f**exponent, 1) for f in [*free, rest]] if free else []
        return []

    def _may_have_pole(self, value: sympy.Expr) -> bool:
        z = gamma_argument(value)
        return z is not None and not self._generic and not z.is_positive

    def _exponents(self, leaf: sympy.Expr) -> list[tuple[sympy.Rational, sympy.Expr]]:
        """The terms of the exponent of a power that may be taken apart."""
        if not (leaf.is_Pow or isinstance(leaf, sympy.exp) or leaf is sympy.E):
            return []
        base, exponent = leaf.as_base_exp()
        if exponent.is_Rational:
            return [] if leaf.is_Pow and exponent.is_Integer else [(exponent, sympy.S.One)]
        if base.is_zero is False or (self._generic and base != 0):
            return [term.as_coeff_Mul(rational=True) for term in sympy.Add.make_args(exponent)]
        return []

    def _shift(self, leaf: sympy.Expr) -> tuple[sympy.Expr | None, sympy.Expr, sympy.Expr] | None:
        """A power or a gamma function, as its base, the rest of its argument and a whole shift."""
        if leaf.is_Pow and not leaf.exp.is_Rational:
            base, argument = leaf.args
        elif (argument := gamma_argument(leaf)) is not None and not self._may_have_pole(leaf):
            base = None
        else:
            return None
        whole = argument.as_coeff_Add(rational=True)[0] // 1
        return (base, argument - whole, whole) if abs(whole) <= _MAX_SHIFT else None

    def _note(self, leaf: sympy.Expr) -> None:
        if terms := self._exponents(leaf):
            for multiple, rest in terms:
                key = leaf.as_base_exp()[0], rest
                self._units[key] = self._units.get(key, multiple).gcd(multiple)
        elif shifted := self._shift(leaf):
            self._least[shifted[:2]] = min(self._least.get(shifted[:2], shifted[2]), shifted[2])

    def _split(self, leaf: sympy.Expr) -> Powers:
        """The leaf as a product of whole powers of unknowns, and of polynomials in them."""
        if terms := self._exponents(leaf):
            base, powers = leaf.as_base_exp()[0], []
            for multiple, rest in terms:
                if rest == 1 and multiple.is_Integer and base is not sympy.E:
                    powers.append((base, int(multiple)))
                else:
                    unit = self._units[base, rest]
                    same = len(terms) == 1 and unit == multiple
                    unknown = leaf if same else base ** (unit * rest)
                    powers.append((self._unknown(unknown), int(multiple / unit)))
            return powers
        if (shifted := self._shift(leaf)) and shifted[2] != (least := self._least[shifted[:2]]):
            base, rest, whole = shifted
            if base is not None:
                return [(self._unknown(base ** (rest + least)), 1), (base, int(whole - least))]
            lowest = self._unknown(leaf.func(leaf.args[0] - whole + least))
            return [(lowest, 1), *[(rest + j, 1) for j in range(least, whole)]]
        return [(self._unknown(leaf), 1)]

    def _unknown(self, value: sympy.Expr) -> sympy.Expr:
        if self._generic and isinstance(value, sympy.factorial) and value.free_symbols:
            value = sympy.gamma(value.args[0] + 1)
        self._found[value] = None
        return value

    def quotient(self, value: sympy.Expr) -> Quotient:
        """A part of the expression as a numerator and a denominator, which may share factors."""
        if value.is_Rational:
            return self._ring.constant(fmpq(int(value.p), int(value.q))), self._one
        if value not in self._known:
            if value.is_Add:
                # In pairs, because each addition rescales every term to a common denominator.
                parts = list(map(self.quotient, value.args))
                while len(parts) > 1:
                    parts = [reduce(self._sum, parts[i : i + 2]) for i in range(0, len(parts), 2)]
                self._known[value] = parts[0]
            else:
                self._known[value] = self._product(self.powers(value))
        return self._known[value]

    def powers(self, value: sympy.Expr) -> Powers:
        """A product's factors, each with its whole exponent."""
        if value in self._parts:
            return self._parts[value]
        if value in self._products:
            return [(b, n * m) for part, m in self._products[value] for b, n in self.powers(part)]
        if value.is_Mul:
            return [pair for factor in value.args for pair in self.powers(factor)]
        if value.is_Pow and value.exp.is_Integer:
            return [(base, n * int(value.exp)) for base, n in self.powers(value.base)]
        return [(value, 1)]

    def _sum(self, left: Quotient, right: Quotient) -> Quotient:
        (a, b), (c, d) = left, right
        pay(10 + (len(a) + len(c)) // 10)
        if b == d:
            return a + c, b
        only_b, only_d = _coprime(b, d)
        return times(a, only_d) + times(c, only_b), times(b, only_d)

    def _product(self, powers: Powers) -> Quotient:
        top = bottom = self._one
        for base, n in powers:
            above, below = self.quotient(base)[:: 1 if n > 0 else -1]
            top, bottom = times(top, raised(above, abs(n))), times(bottom, raised(below, abs(n)))
        if bottom.is_zero():
            raise ZeroDivisionError
        return (top / bottom, self._one) if bottom.is_constant() else (top, bottom)

    def lowest_terms(self, value: sympy.Expr) -> Quotient:
        top, bottom = self.quotient(value)
        return (top, self._one) if top.is_zero() else _coprime(top, bottom)

    def factors(self, polynomial: fmpq_mpoly) -> tuple[sympy.Rational, Powers]:
        """Its content and its irreducible factors."""
        degree = 0 if len(polynomial) < 2 else _degree(polynomial / polynomial.term_content())
        pay((200 + 30 * len(polynomial) * degree + degree**3 // 4) * _words(polynomial))
        content, factors = polynomial.factor()
        return _rational(content), [(self.expression(factor), int(n)) for factor, n in factors]

    def terms(self, polynomial: fmpq_mpoly, over: fmpq_mpoly | None = None) -> list[sympy.Expr]:
        """Its terms, each divided by a monomial."""
        width = min(_degree(polynomial), len(self.unknowns))
        words = _words(polynomial)
        each = _STEPS_TO_WRITE * (1 + width) + len(self.unknowns) + words * (20 + words // 10)
        pay(len(polynomial) * each)
        ((lowered, divisor),) = (self._one if over is None else over).terms()
        terms = []
        for exponents, coefficient in polynomial.terms():
            triples = zip(self.unknowns, exponents, lowered, strict=False)
            powers = [unknown ** int(n - m) for unknown, n, m in triples if n != m]
            terms.append(sympy.Mul(_rational(coefficient / divisor), *powers))
        return terms

    def expression(self, polynomial: fmpq_mpoly) -> sympy.Expr:
        return sympy.Add(*self.terms(polynomial))


class RationalFunction:
    """A quotient that is kept in lowest terms, for linear algebra."""

    __slots__ = ("bottom", "top")

    def __init__(self, top: fmpq_mpoly, bottom: fmpq_mpoly) -> None:
        if top.context().nvars() == 1:  # a gcd in one unknown takes about linear time
            pay(20 * (len(top) + len(bottom)) * (_words(top) + _words(bottom)))
            common = top.gcd(bottom)
            top, bottom = top / common, bottom / common
        else:
            top, bottom = _coprime(top, bottom)
        scale = bottom.leading_coefficient()
        self.top, self.bottom = top / scale, bottom / scale

    def __add__(self, other: RationalFunction) -> RationalFunction:
        if self.bottom == other.bottom:
            return RationalFunction(self.top + other.top, self.bottom)
        top = times(self.top, other.bottom) + times(other.top, self.bottom)
        return RationalFunction(top, times(self.bottom, other.bottom))

    def __rsub__(self, other: int) -> RationalFunction:
        return RationalFunction(other * self.bottom - self.top, self.bottom)

    def __mul__(self, other: RationalFunction) -> RationalFunction:
        return RationalFunction(times(self.top, other.top), times(self.bottom, other.bottom))

    def __truediv__(self, other: RationalFunction) -> RationalFunction:
        return RationalFunction(times(self.top, other.bottom), times(self.bottom, other.top))


def _rational(number: fmpq) -> sympy.Rational:
    return sympy.Rational.from_coprime_ints(int(number.p), int(number.q))


def _rank(unknown: sympy.Expr) -> tuple[int, str]:
    if unknown.is_Symbol:
        return _LETTERS.get(unknown.name.rstrip("0123456789"), len(_LETTERS)), unknown.name
    return len(_LETTERS) + 1, ""
