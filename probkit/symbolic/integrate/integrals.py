"""Definite integrals in one variable: a formula for each kind of kernel, and substitutions."""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import sympy

from probkit.budget import spend
from probkit.errors import UnsupportedError
from probkit.numbers.algebra import expanded, size
from probkit.numbers.comparison import is_zero, pay_for_signs, provably_zero
from probkit.numbers.dummies import Dummy
from probkit.numbers.large import applied, substituted
from probkit.numbers.messages import named
from probkit.numbers.polynomials import pay
from probkit.numbers.prices import bits_of
from probkit.symbolic.integrate import antiderivatives
from probkit.symbolic.integrate.facts import DivergenceError, Facts, UndecidedError
from probkit.symbolic.integrate.polynomials import polynomial_integral
from probkit.symbolic.integrate.quotients import rational_integral
from probkit.symbolic.terms import (
    ONE,
    ZERO,
    Shape,
    is_high_power,
    is_natural,
    polynomial_in,
    terms_of,
)

_BRIEF = 8
_FEW = 60
_MAX_SUBSTITUTIONS = 4
_STEPS_PER_KERNEL = 1500
_TOO_LONG = "use smaller powers, or fewer variables"
_WAVES = (sympy.sin, sympy.cos)


class Span(NamedTuple):
    """The variable, its bounds with low <= high, and what is known about all else."""

    x: sympy.Symbol
    low: sympy.Expr
    high: sympy.Expr
    facts: Facts
    substitutions: int = 0

    def across(self, antiderivative: Callable[[sympy.Expr], sympy.Expr]) -> sympy.Expr:
        return antiderivative(self.high) - antiderivative(self.low)

    def is_positive(self) -> bool:
        """Does it lie within [0, oo)?"""
        return self.facts.sign(self.low) in (0, 1) or self.facts.is_positive(self.low)

    def under_line(self, start: sympy.Expr, slope: sympy.Expr, direction: int) -> list[sympy.Expr]:
        """The bounds of start + slope × x, where the slope has this sign."""
        pay(200 * (size(self.low) + size(self.high)))
        return [
            direction * end if end.is_infinite else sympy.expand_mul(start + slope * end)
            for end in (self.low, self.high)[::direction]
        ]

    def in_terms_of(
        self, u: sympy.Symbol, integrand: sympy.Expr, low: sympy.Expr, high: sympy.Expr
    ) -> sympy.Expr:
        """The integral that a substitution turns this one into."""
        return integral(integrand, Span(u, low, high, self.facts, self.substitutions + 1))


def integral(integrand: sympy.Expr, span: Span) -> sympy.Expr:
    """The integral over the span, or an error that names the part with no method."""
    spend(60 * size(integrand), "this integral", _TOO_LONG)
    is_beta = span.facts.is_brief and any(map(is_high_power, integrand.atoms(sympy.Pow)))
    if not is_beta and (found := polynomial_integral(integrand, *span[:3])) is not None:
        return found
    if (found := _power_rule(integrand, span)) is not None:
        return found
    results, divergent = [], {}
    for kernel, coefficient in terms_of(integrand, span.x).items():
        try:
            results.append(applied(sympy.Mul, [coefficient, _of_kernel(kernel, span)]))
        except DivergenceError:
            if not provably_zero(coefficient) and not span.facts.is_zero(coefficient):
                divergent[kernel] = coefficient
    remainder = sympy.Add(*[c * kernel for kernel, c in divergent.items()])
    if len(divergent) > 1 and remainder.is_rational_function(span.x):  # they may cancel
        results.append(rational_integral(remainder, span.x, span.low, span.high, span.facts))
    elif len(divergent) > 1 and not all(_is_power(kernel, span.x) for kernel in divergent):
        raise _no_method(remainder, span)
    elif divergent:
        shapes = [Shape.of(kernel, span.x) for kernel in divergent]
        pairs = combinations(shapes, 2)
        if any(a.logs == b.logs and span.facts.is_zero(a.power - b.power) for a, b in pairs):
            raise _no_method(remainder, span)
        raise DivergenceError
    return applied(sympy.Add, results)


def _power_rule(integrand: sympy.Expr, span: Span) -> sympy.Expr | None:
    """(a + b erf(a line))^n times its derivative, as in the largest of several Gaussians."""
    for factor in sympy.Mul.make_args(integrand):
        base, n = factor.as_base_exp()
        areas = [area for area in base.atoms(sympy.erf) if area.has(span.x)]
        if len(areas) != 1 or not is_natural(n):
            continue
        (area,), u = areas, sympy.Dummy()
        line = polynomial_in(area.args[0], span.x, 1)
        outer = polynomial_in(base.xreplace({area: u}), u, 1)
        if not line or not outer or any(c.has(span.x) for c in outer) or not outer[1].is_Rational:
            continue
        pay(size(integrand) * (3000 + 20 * size(integrand)))
        rest = sympy.powsimp(integrand / factor / base.diff(span.x))
        rest = rest.replace(sympy.exp, lambda exponent: sympy.exp(expanded(exponent)))
        if not rest.has(span.x) and (direction := span.facts.strict_sign(line[1])):
            ends = span.under_line(line[0], line[1], direction)[::direction]
            low, high = (outer[0] + outer[1] * sympy.erf(end) for end in ends)
            return rest * (high ** (n + 1) - low ** (n + 1)) / (n + 1)
    return None


def _is_power(kernel: sympy.Expr, x: sympy.Symbol) -> bool:
    shape = Shape.of(kernel, x)
    return not shape.others and shape.exponent == 0


def _no_method(kernel: sympy.Expr, span: Span) -> UnsupportedError:
    return UnsupportedError(
        f"there is no exact method for the integral of {named(kernel)} from {named(span.low)} to "
        f"{named(span.high)}"
    )


def _of_kernel(kernel: sympy.Expr, span: Span) -> sympy.Expr:
    spend(_STEPS_PER_KERNEL * (1 + span.substitutions), "this integral", _TOO_LONG)
    shape = Shape.of(kernel, span.x)
    for method in _METHODS if span.substitutions <= _MAX_SUBSTITUTIONS else ():
        result = method(kernel, shape, span)
        if result is not None:
            return result
    raise _no_method(kernel, span)


def _elementary(kernel: sympy.Expr, shape: Shape, span: Span) -> sympy.Expr | None:
    """x^n, times exp of a linear or quadratic polynomial."""
    exponent = polynomial_in(shape.exponent, span.x, 2)
    if shape.others or shape.logs or not is_natural(shape.power) or exponent is None:
        return None
    constant, b, a = (ZERO if c.is_Add and is_zero(c) else c for c in exponent)
    n, facts = int(shape.power), span.facts
    if facts.is_brief and n > _BRIEF and a == 0 and b.is_negative and span.is_positive():
        return None
    ends = sum(not end.is_infinite and end != 0 for end in (span.low, span.high))
    bits = n * (n.bit_length() + sum(map(bits_of, b.atoms(sympy.Rational))))  # of n!/b^n
    steps = n * (1000 * (ends if a == 0 else n) + ends * n**2 // 2000) + (bits // 500) ** 2
    spend(steps * (b != 0 or a != 0), "this integral", _TOO_LONG)
    if not a.has(sympy.I) and facts.is_zero(a):
        found = span.across(lambda at: antiderivatives.exponential(n, b, at, facts))
    elif a.has(sympy.I) or (
        b.has(sympy.I) and not (span.low.is_infinite and span.high.is_infinite)
    ):
        return None
    elif facts.is_positive(-a):
        found = span.across(lambda at: antiderivatives.gaussian(n, -a, b, at))
    elif span.low.is_infinite or span.high.is_infinite:
        raise DivergenceError
    else:
        return None
    return sympy.exp(constant) * found


def _rational(kernel: sympy.Expr, shape: Shape, span: Span) -> sympy.Expr | None:
    if not kernel.is_rational_function(span.x) or any(map(is_high_power, kernel.atoms(sympy.Pow))):
        return None
    return rational_integral(kernel, span.x, span.low, span.high, span.facts)


def _waves(kernel: sympy.Expr, shape: Shape, span: Span) -> sympy.Expr | None:
    """Sines and cosines of linear arguments are complex exponentials."""
    x, waves = span.x, shape.others.items()
    if not waves or not all(isinstance(wave, _WAVES) and is_natural(n) for wave, n in waves):
        return None
    arguments = [wave.args[0] for wave in shape.others]
    degree = 2 if span.low.is_infinite and span.high.is_infinite else 1
    if not polynomial_in(shape.exponent, x, degree) or not all(
        polynomial_in(a, x, 1) for a in arguments
    ):
        return None
    if shape.logs or not is_natural(shape.power):
        return None
    found = integral(kernel.rewrite(_WAVES, sympy.exp), span)
    degrees = [int(p.exp) for p in found.atoms(sympy.Pow) if p.exp.is_Integer and p.has(sympy.I)]
    pay(200 * size(found) + 10 * size(found) ** 2 + 300 * sum(n * n for n in degrees))
    return found if kernel.has(sympy.I) else sympy.expand_complex(found).as_real_imag()[0]


def _power_and_gamma(kernel: sympy.Expr, shape: Shape, span: Span) -> sympy.Expr | None:
    """x^a log(x)^m, or x^a exp(-b x^c), on the positive side."""
    x, facts, a = span.x, span.facts, shape.power
    exponent = terms_of(shape.exponent, x)
    if shape.others or len(exponent) > 1 or not span.is_positive():
        return None
    if not exponent:
        return span.across(lambda at: antiderivatives.power(a, shape.logs, at, facts))
    ((inner, b),) = exponent.items()
    base, c = inner.as_base_exp()
    whole, turns = (span.low, span.high) == (0, sympy.oo), b.has(sympy.I)
    if base != x or c.has(x) or shape.logs or facts.is_zero(c) or (turns and not whole):
        return None
    if facts.is_positive(-sympy.re(b) if turns else -b):
        return span.across(lambda at: antiderivatives.gamma(a, -b, c, at, facts))
    if whole and not turns:  # it does not fall at one end or the other
        raise DivergenceError
    return None


def _beta(kernel: sympy.Expr, shape: Shape, span: Span) -> sympy.Expr | None:
    """x^a (start + slope × x)^b, on the positive side."""
    if len(shape.others) != 1 or shape.logs or shape.exponent != 0:
        return None
    ((base, b),), facts = shape.others.items(), span.facts
    line = polynomial_in(base, span.x, 1)
    if line is None or b.has(span.x):
        return None
    if facts.strict_sign(line[0]) != 1 or not facts.strict_sign(line[1]):
        return None
    falls = facts.sign(line[1]) == -1
    end = ZERO if span.high.is_infinite else expanded(base.xreplace({span.x: span.high}))
    if falls and (span.high.is_infinite or facts.sign(end) not in (0, 1)):  # it passes 0
        return None
    few = is_natural(shape.power) and shape.power < (_BRIEF if facts.is_brief else _FEW)
    if (few and (span.low, end) != (0, 0)) or facts.sign(span.low) not in (0, 1):
        return None
    return antiderivatives.beta(shape.power, b, line, span.low, span.high, facts)


def _hyperbolic(kernel: sympy.Expr, shape: Shape, span: Span) -> sympy.Expr | None:
    """An odd power of the root of a x² + c, for positive a and c."""
    if len(shape.others) != 1 or shape[:3] != (0, 0, 0):
        return None
    ((base, exponent),), facts = shape.others.items(), span.facts
    c, b, a = polynomial_in(base, span.x, 2) or (ZERO, ONE, ZERO)
    if (
        b != 0
        or not (2 * exponent).is_odd
        or not (exponent.is_Rational and -_BRIEF < exponent < _FEW)
        or (exponent > -1 and (span.low.is_infinite or span.high.is_infinite))
        or facts.strict_sign(a) != 1
        or facts.strict_sign(c) != 1
    ):
        return None
    return span.across(lambda at: antiderivatives.hyperbolic(a, c, exponent, at))


def _shifted(kernel: sympy.Expr, shape: Shape, span: Span) -> sympy.Expr | None:
    """A line under a power or a logarithm becomes the variable."""
    x = span.x
    powers = (p.base for p in kernel.atoms(sympy.Pow) if not is_natural(p.exp) or is_high_power(p))
    inside = {*powers, *(log.args[0] for log in kernel.atoms(sympy.log))}
    lines = ((line, polynomial_in(line, x, 1)) for line in sympy.ordered(inside) if line.has(x))
    line, (start, slope) = next(((line, form) for line, form in lines if form), (x, [ZERO, ONE]))
    direction = span.facts.strict_sign(slope)
    if x in inside or (start, slope) == (0, 1) or not direction:
        return None
    pay_for_signs(kernel)
    low, high = span.under_line(start, slope, direction)
    u = Dummy(x.name, real=True, positive=span.facts.sign(low) in (0, 1) or None)
    integrand = kernel.xreplace({line: u, x: (u - start) / slope}) * direction / slope
    return span.in_terms_of(u, integrand, low, high)


def _logarithmic(kernel: sympy.Expr, shape: Shape, span: Span) -> sympy.Expr | None:
    """With log(x) in the exponent, u = log(x)."""
    if not shape.exponent.has(sympy.log(span.x)) or not span.is_positive():
        return None
    u = sympy.Dummy(span.x.name, real=True)
    low, high = (-sympy.oo if end == 0 else sympy.log(end) for end in (span.low, span.high))
    integrand = substituted(kernel, {span.x: sympy.exp(u)}) * sympy.exp(u)
    return span.in_terms_of(u, integrand, low, high)


def _exponential(kernel: sympy.Expr, shape: Shape, span: Span) -> sympy.Expr | None:
    """With exp(a line) inside something else, that becomes the variable."""
    x = span.x
    powers = (p for p in kernel.atoms(sympy.Pow) if p.exp.has(x) and not p.base.has(x))
    kernel = kernel.xreplace(
        {p: sympy.exp(p.exp * sympy.log(p.base), evaluate=False) for p in powers}
    )
    shape = Shape.of(kernel, x)
    nested = sympy.Tuple(shape.exponent, *shape.others).atoms(sympy.exp)
    lines = (polynomial_in(inner.exp, x, 1) for inner in sympy.ordered(nested) if inner.has(x))
    start, slope = next(filter(None, lines), (ZERO, ZERO))
    if slope.has(sympy.I) or span.facts.is_zero(slope):
        return None
    falls = span.facts.is_positive(-slope) if slope.could_extract_minus_sign() else False
    direction = -1 if falls or not span.facts.is_positive(slope) else 1
    u = Dummy(x.name, positive=True)
    integrand = substituted(kernel, {x: (sympy.log(u) - start) / slope}) * direction / (slope * u)
    integrand = integrand.replace(sympy.exp, lambda inner: applied(sympy.exp, [expanded(inner)]))
    low, high = map(sympy.exp, span.under_line(start, slope, direction))
    return span.in_terms_of(u, integrand, low, high)


def _squared(kernel: sympy.Expr, shape: Shape, span: Span) -> sympy.Expr | None:
    """With a quadratic under a power, u = (x - its vertex)², on each side of the vertex."""
    x, facts = span.x, span.facts
    quadratics = (polynomial_in(base, x, 2) for base in shape.others)
    _, b, a = next((q for q in quadratics if q and q[2] != 0), (ZERO, ZERO, ZERO))
    if a == 0:
        return None
    vertex, u, result = -b / (2 * a), Dummy(x.name, positive=True), ZERO
    for side, near, far in ((1, span.low, span.high), (-1, span.high, span.low)):
        start, end = (side * (e if e.is_infinite else e - vertex) for e in (near, far))
        if facts.sign(start) is None or facts.sign(end) is None:
            return None
        if facts.sign(end) == 1:
            start = start if facts.sign(start) == 1 else ZERO
            half = kernel.xreplace({x: vertex + side * sympy.sqrt(u)}) / (2 * sympy.sqrt(u))
            result += span.in_terms_of(u, half, start**2, end**2)
    return result


def _differentiated(kernel: sympy.Expr, shape: Shape, span: Span) -> sympy.Expr | None:
    """log(f)^m is the m-th derivative of f^t at t = 0."""
    for factor in sympy.Mul.make_args(kernel):
        base, times = factor.as_base_exp()
        if isinstance(base, sympy.log) and is_natural(times):
            t = Dummy("t", positive=True)
            raised = kernel / factor * base.args[0] ** t
            small = span._replace(facts=span.facts.given([(sympy.Rational(1, 1000) - t, ">")]))
            try:
                general = small.in_terms_of(span.x, raised, span.low, span.high)
            except (DivergenceError, UndecidedError):  # neither says anything of t = 0
                return None
            if general.has(sympy.uppergamma, sympy.betainc):
                return None
            found = substituted(general.diff(t, times), {t: ZERO})
            return None if found.has(sympy.nan, sympy.zoo) else found
    return None


def _bessel(kernel: sympy.Expr, shape: Shape, span: Span) -> sympy.Expr | None:
    """x^n exp(-a x - b/x) on the positive numbers, as in the inverse Gaussian."""
    x, terms = span.x, terms_of(-shape.exponent, span.x)
    if shape.others or shape.logs or set(terms) != {x, 1 / x} or span[1:3] != (0, sympy.oo):
        return None
    a, b, order = terms[x], terms[1 / x], shape.power + 1
    if not (span.facts.is_positive(a) and span.facts.is_positive(b)):
        raise DivergenceError
    value = sympy.besselk(order, 2 * sympy.sqrt(a * b))
    if (2 * order).is_odd and order.is_Rational:  # then it is elementary
        pay(100 * int(abs(order)) ** 3)
        value = sympy.expand_func(value)
    return 2 * (b / a) ** (order / 2) * value


_METHODS = (
    _elementary,
    _rational,
    _waves,
    _power_and_gamma,
    _beta,
    _hyperbolic,
    _bessel,
    _shifted,
    _logarithmic,
    _exponential,
    _differentiated,
    _squared,
)
