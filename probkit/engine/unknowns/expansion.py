"""A variable or an event, built from unknowns, as a sum of monomials in one normal form."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import chain, combinations
from math import prod

import sympy

from probkit.budget import spend
from probkit.engine.functions import INDICATOR
from probkit.engine.graph import Apply, Child, Node, ancestors
from probkit.engine.operations import Constant, Extreme, Linear, Magnitude, Power, Product
from probkit.engine.relations import (
    COMPARISONS,
    Comparison,
    Complement,
    Connective,
    Endless,
    Membership,
    Relation,
)
from probkit.engine.unknowns.line import ascending, order, real_roots, sign_of
from probkit.engine.unknowns.quantities import ONE, Form, Monomial, Tail, as_in_a_book, guarded
from probkit.engine.unknowns.space import SPACE, Unknown
from probkit.errors import UndefinedError, UnsupportedError
from probkit.numbers.algebra import cancelled, expanded, factored
from probkit.numbers.arithmetic import expression, settled
from probkit.numbers.comparison import representatives
from probkit.numbers.conversion import exact

_CERTAIN: Form = {ONE: sympy.S.One}


def normal_forms(roots: Sequence[Node]) -> dict[Node, Form]:
    forms: dict[Node, Form] = {}
    for node in ancestors(roots):
        forms[node] = _form(node, [forms[parent] for parent in node.parents])
    return forms


def expanded_moment(nodes: Sequence[Node], given: Sequence[Node]) -> sympy.Expr:
    """The mean of one node or the covariance of two, given some events."""
    forms = normal_forms([*nodes, *given])
    condition = _product(forms[event] for event in given)
    if (chance := _mean(condition)) == 0:
        raise UndefinedError("the condition never holds, so nothing is defined given it")

    def mean(*factors: Node) -> sympy.Expr:
        return _mean(_product([condition, *map(forms.__getitem__, factors)])) / chance

    value = mean(*nodes) - (prod(map(mean, nodes)) if len(nodes) == 2 else 0)
    if given or len(nodes) == 2:  # each term of a polynomial has an exponent for every symbol
        spend(3 * len(value.free_symbols) ** 2, "writing out the terms", "use fewer unknowns")
    if chance.is_Add:
        value = value if sympy.denom(lowest := cancelled(value)).is_Add else lowest
    elif len(nodes) == 2:
        value = settled(expanded(value, deep=False))
    elif given:
        value = expanded(value, deep=False)
    return guarded(value, chance) if given else value


def _mean(form: Form) -> sympy.Expr:
    spend(1500 * len(form), "writing out the terms", "use fewer unknowns")
    terms = _without_ends(_in_one_spelling(form)).items()
    return sympy.Add(*[c * part for m, c in terms for part in sympy.Add.make_args(as_in_a_book(m))])


def _in_one_spelling(form: Form) -> Form:
    """X > log(4) and X > 2 log(2) are one event."""
    numbers = {n for monomial in form for tail in monomial.tails for n in tail.numbers}
    if all(n.is_Rational for n in numbers) or not (same := representatives(sympy.ordered(numbers))):
        return form
    return _sum(
        (c, {m._replace(tails=tuple(t.with_values(same) for t in m.tails)): sympy.S.One})
        for m, c in form.items()
    )


def _without_ends(form: Form) -> Form:
    """X [X >= c] as X [X > c] + c [X = c], so that no two monomials have related means."""
    parts: list[tuple[sympy.Expr, Form]] = []
    for monomial, scale in form.items():
        events, tails, factors = monomial
        tail = next((t for t in tails if t.closed and t.direction[0][0] in factors), None)
        if tail is None:
            parts.append((scale, {monomial: sympy.S.One}))
            continue
        strict = tuple(t._replace(closed=False) if t is tail else t for t in tails)
        rest = list(factors)
        rest.remove(tail.direction[0][0])
        at_end = {ONE: tail.cut} | {Monomial(factors=(x,)): -c for x, c in tail.direction[1:]}
        end = {
            Monomial(events, t, tuple(rest)): sympy.Integer(s)
            for t, s in [(tails, 1), (strict, -1)]
        }
        above = {Monomial(events, strict, factors): sympy.S.One}
        parts += [(scale, _without_ends(above)), (scale, _without_ends(_times(at_end, end)))]
    return _sum(parts)


def _form(node: Node, parts: list[Form]) -> Form:
    operation = node.operation
    if isinstance(node, Unknown):
        name = (node.name,)
        return {Monomial(events=name) if node.is_event else Monomial(factors=name): sympy.S.One}
    if node is SPACE:
        return {}
    if isinstance(node, Child) and getattr(node.kernel, "table", None) == INDICATOR.table:
        return parts[0]
    if not isinstance(node, Apply):
        raise UnsupportedError(
            "nothing says how an unknown is related to a variable that has a distribution, so "
            "they do not mix: make that one unknown too, and state its moments as facts"
        )
    match operation:
        case Constant():
            return _shifted({}, operation.value)
        case Linear():
            scales = map(expression, operation.coefficients)
            return _shifted(_sum(zip(scales, parts, strict=True)), operation.offset)
        case Connective() if operation.largest:
            return _not(_product(map(_not, parts)))
        case Product() | Connective():
            return _product(parts)
        case Complement():
            return _not(parts[0])
        case Power() if parts[1].keys() <= {ONE} and _is_count(
            n := parts[1].get(ONE, sympy.S.Zero)
        ):
            spend(100 * int(n), "this power", "use a smaller one")
            return _product([parts[0]] * int(n))
        case Magnitude():
            return _extreme(parts[0], _sum([(-1, parts[0])]), ">")
        case Extreme():
            return reduce(lambda a, b: _extreme(a, b, ">" if operation.largest else "<"), parts)
        case Endless():
            return _CERTAIN if operation.function()(0) else {}
        case Relation():
            return _where(_minus(*parts), operation.sign)
        case Comparison():
            return _where(_shifted(parts[0], -exact(operation.operand)), operation.sign)
        case Membership():
            spend(3000 * len(operation.members), "listing these values", "use fewer of them")
            values = ascending(expression(exact(member)) for member in operation.members)
            return _sum((1, _where(_shifted(parts[0], -value), "==")) for value in values)
    raise UnsupportedError(
        "an unknown variable takes only sums, products, whole powers, abs, max_of, min_of and "
        "comparisons, written on the variable itself: for any other function, make a new unknown"
    )


def _is_count(n: sympy.Expr) -> bool:
    return bool(n.is_Integer and n >= 0)


def _sum(terms: Iterable[tuple[sympy.Expr | int, Form]]) -> Form:
    found: defaultdict[Monomial, list[sympy.Expr]] = defaultdict(list)
    for scale, form in terms:
        spend(30 * len(form), "multiplying out the unknowns", "use fewer of them")
        for monomial, coefficient in form.items():
            found[monomial].append(scale * coefficient)
    sums = ((monomial, expanded(sympy.Add(*parts))) for monomial, parts in found.items())
    return {monomial: total for monomial, total in sums if total != 0}


def _shifted(form: Form, amount: sympy.Expr) -> Form:
    return _sum([(1, form), (expression(amount), _CERTAIN)])


def _minus(left: Form, right: Form) -> Form:
    return _sum([(1, left), (-1, right)])


def _not(event: Form) -> Form:
    return _minus(_CERTAIN, event)


def _product(forms: Iterable[Form]) -> Form:
    return reduce(_times, forms, _CERTAIN)


def _times(left: Form, right: Form) -> Form:
    steps = 200 if any(monomial.tails for monomial in right) else 30
    spend(steps * len(left) * len(right), "multiplying out the unknowns", "use fewer of them")
    return _sum((a, {_joined(m, n): b}) for m, a in left.items() for n, b in right.items())


def _joined(first: Monomial, second: Monomial) -> Monomial:
    tails = {tail.direction: tail for tail in first.tails}
    for tail in second.tails:
        other = tails.setdefault(tail.direction, tail)
        if (order(tail.cut, other.cut) or other.closed - tail.closed) > 0:
            tails[tail.direction] = tail
    for a, b in combinations(tails.values(), 2):
        if a.variables & b.variables:
            raise UnsupportedError(
                f"the events {a} and {b} compare different sums of the same unknown variables, "
                "and cannot be combined"
            )
    return Monomial(
        tuple(sorted({*first.events, *second.events})),
        tuple(sorted(tails.values(), key=lambda tail: tail.direction[0][0])),
        tuple(sorted(first.factors + second.factors)),
    )


def _extreme(first: Form, second: Form, sign: str) -> Form:
    gap = _minus(first, second)
    # Always by the tail that leaves out the tie, at which either choice is right.
    wins = min((_where(gap, s) for s in (sign, sign + "=")), key=_closed_tails)
    return _sum([(1, second), (1, _times(gap, wins))])


def _closed_tails(form: Form) -> int:
    return sum(tail.closed for monomial in form for tail in monomial.tails)


def _where(form: Form, sign: str) -> Form:
    """The indicator of `form sign 0`. Each indicator within the form makes two cases."""
    parts = (Monomial((e,)) for m in form for e in m.events)
    part = next(chain(parts, (Monomial(tails=(t,)) for m in form for t in m.tails)), None)
    if part is None:
        cases = _by_sign(form)
        return _sum((1, case) for value, case in cases.items() if COMPARISONS[sign](value, 0))

    def without(m: Monomial) -> Monomial:
        events = tuple(event for event in m.events if event not in part.events)
        return Monomial(events, tuple(t for t in m.tails if t not in part.tails), m.factors)

    holds = {part: sympy.S.One}
    if_so = _where(_sum((c, {without(m): sympy.S.One}) for m, c in form.items()), sign)
    if_not = _where({m: c for m, c in form.items() if without(m) == m}, sign)
    return _sum([(1, if_not), (1, _times(holds, _minus(if_so, if_not)))])


def _by_sign(polynomial: Form) -> dict[int, Form]:
    """Where a polynomial in the variables is negative, zero and positive."""
    if polynomial.keys() <= {ONE}:
        return {sign_of(polynomial.get(ONE, sympy.S.Zero)): _CERTAIN}
    if all(len(monomial.factors) < 2 for monomial in polynomial):
        terms = sorted((m.factors[0], c) for m, c in polynomial.items() if m.factors)
        side = sign_of(lead := terms[0][1])
        direction = tuple((name, cancelled(c / lead)) for name, c in terms)
        cut = expanded(cancelled(-polynomial.get(ONE, sympy.S.Zero) / lead))
        above, from_cut = (
            {Monomial(tails=(Tail(direction, cut, c),)): sympy.S.One} for c in (False, True)
        )
        return {side: above, 0: _minus(from_cut, above), -side: _not(from_cut)}
    cases = {1: _CERTAIN}
    for factor in map(_by_sign, _linear_factors(polynomial)):
        pairs = [(s * t, _times(a, b)) for s, a in cases.items() for t, b in factor.items()]
        cases = {sign: _sum((1, case) for s, case in pairs if s == sign) for sign in (-1, 0, 1)}
    return cases


def _linear_factors(polynomial: Form) -> list[Form]:
    """Linear forms whose product has the polynomial's sign."""
    names = sorted({name for monomial in polynomial for name in monomial.factors})
    symbols = {name: sympy.Dummy(real=True) for name in names}
    whole = sympy.Add(*[c * prod(symbols[x] for x in m.factors) for m, c in polynomial.items()])
    found = []
    for power in sympy.Mul.make_args(factored(whole)):
        base, times = power.as_base_exp() if power.has(*symbols.values()) else (power, 1)
        poly = sympy.Poly(base, *symbols.values())
        parts = [base] if poly.total_degree() < 2 else _split_quadratic(poly)
        found += [sympy.Poly(part, *symbols.values()) for part in parts] * (2 - times % 2)
    return [
        {
            Monomial(factors=tuple(x for x, n in zip(names, ns, strict=True) if n)): c
            for ns, c in p.terms()
        }
        for p in found
    ]


def _split_quadratic(poly: sympy.Poly) -> list[sympy.Expr]:
    x, *others = (x for x in poly.gens if poly.degree(x))
    if others or poly.total_degree() > 2:
        raise UnsupportedError(
            "a polynomial in unknown variables is compared only if it splits into linear factors"
        )
    roots = real_roots(poly.as_expr(), x)
    return [poly.LC(), *[x - root for root in roots[:1] + roots[-1:]]]
