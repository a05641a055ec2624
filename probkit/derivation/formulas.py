"""A sympy expression as a book prints it, in text and in LaTeX. It is for reading, not parsing."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.printing.latex import LatexPrinter
from sympy.printing.precedence import PRECEDENCE, precedence
from sympy.printing.str import StrPrinter

from probkit.budget import spend
from probkit.derivation.terms import SUPERSCRIPTS
from probkit.display import latex_text, printable, shortened
from probkit.errors import ProbkitError
from probkit.numbers.algebra import size
from probkit.numbers.decimals import to_decimal
from probkit.numbers.dummies import is_polynomial
from probkit.numbers.notation import latex, show
from probkit.numbers.roots import Root

BAR = "\u0304"
"""After a symbol's first letter, it makes the name of a mean: x̄."""

_MAX_SIZE, _MAX_WIDTH = 400, 140
_HALF = sympy.S.Half
_PHI, _PHI_INVERSE = sympy.Function("Φ"), sympy.Function("Φ⁻¹")
_RELATIONS = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥"}
_FUNCTIONS = {
    "gamma": "Γ",
    "loggamma": "log Γ",
    "lowergamma": "γ",
    "uppergamma": "Γ",
    "beta": "B",
    "binomial": "C",
    "zeta": "ζ",
}


def formula_text(value: sympy.Basic) -> str:
    """The expression with √, ², Σ and Φ.

    >>> x, mu, v = sympy.symbols("x mu v")
    >>> print(formula_text(sympy.exp(-((x - mu) ** 2) / (2 * v)) / sympy.sqrt(2 * sympy.pi * v)))
    exp(-(x - mu)²/(2 v))/√(2 π v)
    >>> print(formula_text((1 + sympy.erf(x / sympy.sqrt(2))) / 2))
    Φ(x)
    """
    return printable(_Text().doprint(_prepared(value)))


def formula_latex(value: sympy.Basic) -> str:
    """The same for maths mode. A symbol's name cannot run a command."""
    return str(_Latex().doprint(_prepared(value)))


@lru_cache(maxsize=500)
def short_forms(value: sympy.Expr) -> tuple[str, str]:
    """Its text and its LaTeX. What is too long to read shows as digits, or by its two ends."""
    spend(400 * min(size(value), _MAX_SIZE), "printing the formulas", "ask for a part of it")
    text = formula_text(value) if size(value) <= _MAX_SIZE else None
    if text is not None and len(text) <= _MAX_WIDTH and not ("≈" in text and value.is_number):
        return text, formula_latex(value)
    with suppress(ProbkitError):
        digits = to_decimal(value)
        return f"≈{digits}", latex_text(f"≈{digits}")
    text = "(a long formula)" if text is None else shortened(text, _MAX_WIDTH // 2)
    return text, latex_text(text)


def _prepared(value: sympy.Basic) -> sympy.Basic:
    """With digits for each certified root, and the Gaussian's cdf for the error function."""
    value = value.xreplace({r: sympy.Symbol(f"{to_decimal(r)}…") for r in value.atoms(Root)})
    value = value.replace(lambda part: part.is_Mul, _sign_in_front)
    if not value.has(sympy.erf, sympy.erfc, sympy.erfinv):
        return value
    root = sympy.sqrt(2)
    value = value.replace(sympy.erf, lambda z: 2 * _PHI(sympy.expand_mul(root * z)) - 1)
    value = value.replace(sympy.erfc, lambda z: 2 - 2 * _PHI(sympy.expand_mul(root * z)))
    return value.replace(sympy.erfinv, lambda z: _PHI_INVERSE((z + 1) / 2) / root)


def _sign_in_front(product: sympy.Expr) -> sympy.Expr:
    """-t (a + b) for t (-a - b)."""
    for factor in product.args:
        if factor.is_Add and all(term.could_extract_minus_sign() for term in factor.args):
            return sympy.Mul(-1, -factor, *[other for other in product.args if other != factor])
    return product


def _fraction(product: sympy.Expr) -> tuple[list[sympy.Expr], list[sympy.Expr]]:
    """The factors above and below the line, less the sign, with one root and one exp a side."""
    coefficient, factors = product.as_coeff_mul()
    top, bottom = abs(coefficient.p), coefficient.q
    sides: tuple[list[sympy.Expr], list[sympy.Expr]] = [], []
    roots: tuple[list[sympy.Expr], list[sympy.Expr]] = [], []
    powers = [f.exp for f in factors if isinstance(f, sympy.exp)]
    root_below = any(f.is_Pow and f.exp == -_HALF for f in factors)
    for factor in (
        f for f in sympy.ordered(factors, sympy.default_sort_key) if f.func != sympy.exp
    ):
        base, exponent = factor.args if factor.is_Pow else (factor, sympy.S.One)
        below = bool(exponent.as_coeff_Mul()[0].is_negative)
        if exponent == _HALF and root_below and base.is_Integer and bottom % base == 0:
            bottom, below = bottom // base, True  # sympy writes 1/√2 as √2/2
        if exponent in (_HALF, -_HALF):
            roots[below].extend(sympy.Mul.make_args(base))
        elif below:
            sides[1].append(base if exponent == -1 else sympy.Pow(base, -exponent, evaluate=False))
        else:
            sides[0].append(factor)
    for side, bases, number in zip(sides, roots, (top, bottom), strict=True):
        side[:0] = [sympy.Integer(number)] * (number != 1)
        side += [sympy.Pow(sympy.Mul(*bases), _HALF, evaluate=False)] if bases else []
    sides[0].extend([sympy.exp(sympy.Add(*powers), evaluate=False)] if powers else [])
    return sorted(sides[0], key=_reaches_right), sorted(sides[1], key=_reaches_right)


def _reaches_right(value: sympy.Expr) -> bool:
    """Would a factor that follows it be read as part of it?"""
    return isinstance(value, sympy.Sum | sympy.Product | sympy.Integral)


def _is_indicated(value: sympy.Basic) -> bool:
    """Is it one formula where a condition holds, and 0 elsewhere?"""
    return isinstance(value, sympy.Piecewise) and value.args[1:] == ((0, True),)


class _Book:
    """What the two printers share."""

    _print: Any
    brackets: str
    times: str

    def _as_ordered_terms(self, total: sympy.Expr, order: object = None) -> list[sympy.Expr]:
        if len(total.args) > 2 and len(total.free_symbols) == 1 and is_polynomial(total):
            terms: list[sympy.Expr] = total.as_ordered_terms()  # by falling degree
            return terms[::-1] if terms[0].could_extract_minus_sign() else terms
        return sorted(total.as_ordered_terms(), key=lambda term: term.could_extract_minus_sign())

    def _factor(self, value: sympy.Expr, last: bool = True) -> str:
        loose = value.is_Add or value.could_extract_minus_sign()
        loose = loose or (isinstance(value, sympy.Piecewise) and not _is_indicated(value))
        shown = str(self._print(value))
        return self.brackets % shown if loose or (_reaches_right(value) and not last) else shown

    def _product(self, factors: list[sympy.Expr]) -> str:
        shown = [self._factor(f, f is factors[-1]) for f in factors] or ["1"]
        return shown[0] + "".join((self.times if s[0].isdigit() else " ") + s for s in shown[1:])


class _Text(_Book, StrPrinter):  # type: ignore[misc]  # sympy has no type information
    brackets, times = "(%s)", " × "

    def _tight(self, value: sympy.Expr) -> str:
        whole = precedence(value) > PRECEDENCE["Pow"] and not value.could_extract_minus_sign()
        whole = whole and not _reaches_right(value) and not isinstance(value, sympy.Piecewise)
        return str(self._print(value)) if whole else f"({self._print(value)})"

    def _print_Mul(self, product: sympy.Expr) -> str:
        top, bottom = _fraction(product)
        shown = "-" * bool(product.as_coeff_mul()[0] < 0) + self._product(top)
        if len(bottom) > 1:
            return f"{shown}/({self._product(bottom)})"
        return f"{shown}/{self._product(bottom)}" if bottom else shown

    def _print_Add(self, total: sympy.Expr, order: object = None) -> str:
        held = {x: sympy.Symbol(self._factor(x)) for x in total.args if x.is_Piecewise}
        terms = [held.get(term, term) for term in total.args]
        return str(super()._print_Add(sympy.Add(*terms, evaluate=False) if held else total))

    def _print_Pow(self, power: sympy.Expr) -> str:
        base, exponent = power.args
        if exponent.as_coeff_Mul()[0].is_negative:
            return self._print_Mul(power)
        if exponent == _HALF:
            return f"√{self._tight(base)}"
        if exponent.is_Integer:
            return self._tight(base) + str(exponent).translate(SUPERSCRIPTS)
        return f"{self._tight(base)}^{self._tight(exponent)}"

    def _print_Rational(self, number: sympy.Rational) -> str:
        return show(Fraction(int(number.p), int(number.q)))

    _print_Integer = _print_Rational

    def _print_Dummy(self, symbol: sympy.Dummy) -> str:
        return str(symbol.name)

    def _print_Pi(self, _: object) -> str:
        return "π"

    def _print_NaN(self, _: object) -> str:
        return "undefined"

    def _print_Exp1(self, _: object) -> str:
        return "e"

    def _print_Infinity(self, _: object) -> str:
        return "∞"

    def _print_NegativeInfinity(self, _: object) -> str:
        return "-∞"

    def _print_Function(self, call: sympy.Expr) -> str:
        name = type(call).__name__
        return f"{_FUNCTIONS.get(name, name)}({self.stringify(call.args, ', ')})"

    def _print_polygamma(self, call: sympy.Expr) -> str:
        order, z = map(self._print, call.args)
        return f"ψ({z})" if order == "0" else f"ψ'({z})" if order == "1" else f"ψ({order}, {z})"

    def _print_factorial(self, call: sympy.Expr) -> str:
        return f"{self._tight(call.args[0])}!"

    def _print_Abs(self, call: sympy.Expr) -> str:
        return f"|{self._print(call.args[0])}|"

    def _print_floor(self, call: sympy.Expr) -> str:
        return f"⌊{self._print(call.args[0])}⌋"

    def _print_ceiling(self, call: sympy.Expr) -> str:
        return f"⌈{self._print(call.args[0])}⌉"

    def _print_MinMaxBase(self, call: sympy.Expr) -> str:
        return f"{type(call).__name__.lower()}({self.stringify(call.args, ', ')})"

    def _print_Sum(self, total: sympy.Expr, sign: str = "Σ") -> str:
        """The limits are left out where the index runs over the items of a sample."""
        places = {index for item in total.atoms(sympy.Indexed) for index in item.indices}
        signs = (
            sign if k in places and low == 1 else f"{sign}[{self._range(k, low, high)}] "
            for k, low, high in reversed(total.limits)
        )
        body = self._factor(total.function)
        return "".join(signs).rstrip() + (body if body[0] in "(|" else f" {body}")

    def _range(self, *limit: sympy.Expr) -> str:
        return "{} = {}..{}".format(*map(self._print, limit))

    def _print_Product(self, product: sympy.Expr) -> str:
        return self._print_Sum(product, "Π")

    def _print_OrderStatistic(self, statistic: Any) -> str:
        return f"{statistic.operator}({self._print(statistic.function)})"

    def _print_Integral(self, integral: sympy.Expr) -> str:
        ranges = (self.stringify(limit[1:], "..") for limit in reversed(integral.limits))
        signs = "".join(f"∫[{ends}] " if ends else "∫ " for ends in ranges)
        steps = "".join(f" d{self._print(limit[0])}" for limit in integral.limits)
        return signs + self._factor(integral.function) + steps

    def _print_MatrixBase(self, matrix: sympy.Matrix) -> str:
        return "[" + ", ".join(f"[{self.stringify(row, ', ')}]" for row in matrix.tolist()) + "]"

    def _print_Relational(self, relation: Any) -> str:
        sign = _RELATIONS.get(relation.rel_op, relation.rel_op)
        return f"{self._print(relation.lhs)} {sign} {self._print(relation.rhs)}"

    def _print_And(self, claim: sympy.Basic) -> str:
        return str(self.stringify(sympy.ordered(claim.args), " and ", PRECEDENCE["Or"]))

    def _print_Or(self, claim: sympy.Basic) -> str:
        return str(self.stringify(sympy.ordered(claim.args), " or ", PRECEDENCE["And"]))

    def _print_Piecewise(self, cases: sympy.Expr) -> str:
        if _is_indicated(cases):
            value, where = cases.args[0]
            return (
                f"{self._factor(value, False)} " * bool(value != 1) + f"1{{{self._print(where)}}}"
            )
        return ", ".join(
            self._print(value)
            + (" otherwise" if where is sympy.true else f" if {self._print(where)}")
            for value, where in cases.args
        )


class _Latex(_Book, LatexPrinter):  # type: ignore[misc]  # sympy has no type information
    brackets, times = r"\left(%s\right)", r" \times "

    def _print_Mul(self, product: sympy.Expr) -> str:
        top, bottom = _fraction(product)
        sign = "- " * bool(product.as_coeff_mul()[0] < 0)
        if not bottom:
            return sign + self._product(top)
        above, below = (self._print(*s) if len(s) == 1 else self._product(s) for s in (top, bottom))
        return rf"{sign}\frac{{{above}}}{{{below}}}"

    def _print_Rational(self, number: sympy.Rational) -> str:
        return latex(Fraction(int(number.p), int(number.q)))

    def _print_NaN(self, _: object) -> str:
        return r"\text{undefined}"

    def _print_Symbol(self, symbol: sympy.Symbol, style: str = "plain") -> str:
        if symbol.name[1:2] != BAR:
            return latex(sympy.Symbol(symbol.name))
        letter, rest = latex(sympy.Symbol(symbol.name[0])), symbol.name[2:]
        return rf"\bar{{{letter}}}" + (f"_{{{latex_text(rest)}}}" if rest else "")

    def _print_Function(self, call: sympy.Expr, exp: str | None = None) -> str:
        if not isinstance(call, AppliedUndef):
            return str(super()._print_Function(call, exp))
        name = r"\Phi^{-1}" if call.func == _PHI_INVERSE else latex_text(call.name)
        shown = name + self.brackets % ", ".join(map(self._print, call.args))
        return shown if exp is None else f"{{{shown}}}^{{{exp}}}"

    def _print_Piecewise(self, cases: sympy.Expr) -> str:
        if not _is_indicated(cases):
            return str(super()._print_Piecewise(cases))
        value, where = cases.args[0]
        indicator = rf"\mathbf{{1}}\left\{{{self._print(where)}\right\}}"
        return rf"{self._factor(value, False)} \, " * bool(value != 1) + indicator
