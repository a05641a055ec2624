"""The rules that answer a query about samples."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

from probkit.distributions.protocol import Distribution
from probkit.engine.gaps import without_nan
from probkit.engine.graph import Apply, Node, Source, ancestors, is_scalar, linear, postorder
from probkit.engine.operations import Constant, Joint, Linear, Operation, Product
from probkit.engine.plan import Query, Rule, answer
from probkit.engine.relations import Comparison
from probkit.engine.rewrite import linear_terms
from probkit.engine.rules import Bilinearity, Covariance, Linearity, Mean, Probability
from probkit.engine.samples.moments import Monomial, Powers, SumMoments, SumPolynomial, averaged
from probkit.engine.samples.order import at_most
from probkit.engine.samples.rewrite import lifted, rewired, statistics_of
from probkit.engine.samples.statistics import (
    Draws,
    Member,
    PowerSum,
    Present,
    Rank,
    raised,
    read,
    special_sizes,
)
from probkit.engine.unknowns.space import holds_unknowns
from probkit.errors import ProbkitError, UndefinedError, UnsupportedError
from probkit.numbers.arithmetic import expression, settled, total
from probkit.numbers.comparison import provably_zero, sign
from probkit.numbers.conversion import Number, as_outcome
from probkit.numbers.lazy import has_symbols, is_symbolic, sympy


def rules_for_samples(query: Query) -> Iterator[Rule]:
    """Of listed draws, only a short cut. Of a true sample, all the rules that there are."""
    count, roots = len(query.nodes), lifted([*query.nodes, *query.given])
    targets, given = roots[:count], roots[count:]
    if not isinstance(query, Probability):
        is_mean = isinstance(query, Mean)
        whole = targets[0] if is_mean else Apply(Product(), [targets[0], targets[-1]])
        if (polynomial := SumPolynomial(whole, given)).samples:
            yield MomentsOfSums(polynomial) if is_mean else ProductMoment(query, polynomial)
    elif len(roots) == 1 and (rule := RankCdf.of(roots[0])):
        yield rule
    if not statistics_of([*query.nodes, *query.given]):
        return
    (lefts, offset), rights = linear_terms(query.nodes[0]), linear_terms(query.nodes[-1])[0]
    splits = len(lefts) * len(rights) > 1 and 0 not in (*lefts.values(), *rights.values())
    if splits and isinstance(query, Mean):
        yield _inconclusive(Linearity(lefts, offset, query.given))
    yield SmallSizes.of(query) or SamplingDistribution(query)
    if splits and isinstance(query, Covariance):
        yield _inconclusive(Bilinearity(lefts, rights, query.given))


def _inconclusive(rule: Rule) -> Rule:
    rule.is_conclusive = False
    return rule


def _restated(query: Query, roots: Sequence[Node]) -> Query:
    nodes, given = roots[: len(query.nodes)], roots[len(query.nodes) :]
    if isinstance(query, Probability):
        return Probability(nodes, given)
    return (
        Mean(nodes[0], given) if isinstance(query, Mean) else Covariance(nodes[0], nodes[-1], given)
    )


def _stated(value: Any, parts: Sequence[Any]) -> Any:
    """The value, tidied, and nan wherever one of the parts that it was made from is."""
    if not any(is_symbolic(part) and part.has(sympy.Piecewise) for part in parts):
        return _tidy(value)
    from probkit.symbolic.singularities import where_finite

    return where_finite(_tidy(expression(value)), map(expression, parts))


def _tidy(value: Any) -> Any:
    if is_symbolic(value) and len(value.atoms(sympy.polygamma)) > 1:
        return min(map(settled, (value, sympy.expand_func(value))), key=sympy.count_ops)
    return settled(value)


class MomentsOfSums(Rule):
    name = "the moments of a sum of independent draws"

    def __init__(self, polynomial: SumPolynomial) -> None:
        self.polynomial = polynomial
        # Two functions that have no mean may have a difference that has.
        sums = [statistic for found in polynomial.samples.values() for statistic in found]
        # And a draw that has no mean does not matter where the sample is empty.
        sizes = {size for sample in polynomial.samples for size in sample.parents}
        self.is_conclusive = len({statistic.reads for statistic in sums}) == 1 and (
            polynomial.others.isdisjoint(n for n in ancestors(sizes) if n.operation is None)
        )

    def run(self, *values: Number) -> Number:
        given = self.polynomial.given
        lacking: dict[Any, UndefinedError] = {}
        constant, terms, parts = _over_samples(self.polynomial, lacking)
        sizes = [node for node in terms if isinstance(node.operation, Present) and terms[node] == 0]
        parts += [answer(Mean(node, given)) for node in sizes]
        kept = {node: scale for node, scale in terms.items() if scale != 0}
        mean = answer(Mean(linear(kept), given)) if kept or given else 0
        # Y (S - E(S)) averages 0 over the sample, yet may have no mean unless Y has.
        try:
            parts += [answer(Mean(n, given)) for n in terms if n not in sizes and [n] != [*kept]]
        except UndefinedError:
            raise UnsupportedError("a term that has no mean cancels out of this one") from None
        value = _stated(total([constant, without_nan(mean)]), [*parts, mean])
        for moment, error in lacking.items():
            if expression(value).has(moment):
                raise error
        if lacking:
            raise UnsupportedError("a moment that the draws do not have cancels out of this mean")
        return value


def _over_samples(
    polynomial: SumPolynomial, lacking: dict[Any, UndefinedError]
) -> tuple[Any, dict[Node, Any], list[Any]]:
    """The mean given all but the samples, as a constant and terms, and the moments that it took.

    A term that is scaled by 0 must have a value all the same. A moment that does not exist is a
    symbol, which `lacking` gets with its error.
    """
    moments, checks, used = {}, {}, []

    @cache
    def of_draw(sample: Draws, powers: Powers) -> Any:
        try:
            used.append(_moment_of_draw(sample, powers))
        except UndefinedError as error:
            used.append(sympy.Dummy(real=True))
            lacking[used[-1]] = error
        return without_nan(used[-1])

    for sample, statistics in polynomial.samples.items():
        least = max(statistic.least for statistic in statistics)
        if sample.parents and (least or not _is_count(sample.size)):
            checks[Apply(Present(least), [Apply(Constant(0), ()), sample.size])] = 0
        sums = [statistic for statistic in statistics if isinstance(statistic, PowerSum)]
        moments[sample] = SumMoments(sample, sums, partial(of_draw, sample))
    rest = averaged(polynomial.expanded(), moments)
    constant = rest.pop(frozenset(), 0)
    return constant, checks | {_as_node(m): as_outcome(_tidy(c)) for m, c in rest.items()}, used


def without_sums(node: Node, known: Sequence[Node]) -> Node | None:
    """A node with no sums over samples, and the same mean given some events and a variable."""
    polynomial = SumPolynomial(node, known)
    # Draws that were taken out of a sample would be new nodes, which the caller does not have.
    if not polynomial.samples or list(known) != polynomial.given:
        return None
    lacking: dict[Any, UndefinedError] = {}
    constant, terms, parts = _over_samples(polynomial, lacking)
    # A factor that is not known must have a mean, as it may cancel.
    told = {known[-1], *(known[-1].parents if isinstance(known[-1].operation, Joint) else ())}
    for term in terms:
        behind = postorder([term], lambda n: () if n in told else n.parents)
        if any(n.operation is None and n not in told for n in behind):
            try:
                parts.append(answer(Mean(term, known[:-1])))
            except (UndefinedError, UnsupportedError):
                return None
    always = not lacking and all(without_nan(part) == part for part in parts)
    return linear(terms, as_outcome(_tidy(constant))) if always else None


def _is_count(size: Node) -> bool:
    """Is it plainly a whole number, 0 or more? An unknown size is taken to be one."""
    if isinstance(size.operation, PowerSum) and not size.operation.reads:
        (sample,) = size.parents
        return isinstance(sample, Draws) and _is_count(sample.fresh())
    return holds_unknowns([size]) or (isinstance(size, Source) and size.distribution._is_count())


def _as_node(monomial: Monomial) -> Node:
    factors = [raised(node, power) for node, power in monomial]
    return factors[0] if len(factors) == 1 else Apply(Product(), factors)


def _moment_of_draw(sample: Draws, powers: Powers) -> Any:
    law, (reads, order), *others = sample.law, *powers
    if isinstance(law, Distribution) and is_scalar(law) and not reads and not others:
        result: Any = law.moment(order)
        if not is_symbolic(result) or not result.has(sympy.oo):  # where a mean is nan instead
            return result
    draw = sample.fresh()
    return answer(Mean(_as_node(frozenset((read(draw, reads), n) for reads, n in powers))))


class ProductMoment(Rule):
    name = "Cov(X, Y) = E(XY) - E(X) E(Y)"

    def __init__(self, query: Query, polynomial: SumPolynomial) -> None:
        first, second = query.nodes[0], query.nodes[-1]
        nodes = first, second, Apply(Product(), [first, second])
        self.parts = [Mean(node, query.given) for node in nodes]
        self.is_conclusive = first is second and MomentsOfSums(polynomial).is_conclusive

    def run(self, *values: Number) -> Number:
        first, second, both = map(without_nan, values)
        return _stated(both - first * second, values)


class RankCdf(Rule):
    """The k-th least is at most x just if k or more of the draws are, which is a binomial tail."""

    name = "counting the draws below a value"

    def __init__(self, sample: Draws, rank: Rank, test: Comparison) -> None:
        self.size, self.rank, self.sign = sample.size, rank, test.sign
        draw = read(sample.fresh(), rank.reads)
        signs = {"<=": ["<="], ">": ["<="], "<": ["<"], ">=": ["<"]}.get(test.sign, ["<=", "<"])
        self.parts = [Probability([Apply(Comparison(s, test.operand), [draw])]) for s in signs]

    @classmethod
    def of(cls, event: Node) -> RankCdf | None:
        test, rank = event.operation, event.parents and event.parents[0].operation
        if not isinstance(test, Comparison) or not isinstance(rank, Rank):
            return None
        (sample,) = event.parents[0].parents
        return cls(sample, rank, test) if isinstance(sample, Draws) and not sample.parents else None

    def run(self, *values: Number) -> Number:
        def tail(chance: Any) -> Any:
            if is_symbolic(chance) and chance.is_Piecewise:
                return sympy.Piecewise(*[(tail(value), where) for value, where in chance.args])
            return at_most(chance, self.size, self.rank)

        chance = tail(values[0]) - (tail(values[1]) if len(values) > 1 else 0)
        return _tidy(1 - chance if self.sign in (">", ">=", "!=") else chance)


class SamplingDistribution(Rule):
    name = "the distribution of the sample's statistics"

    def __init__(self, query: Query) -> None:
        self.query = query

    def blamed(self, error: UndefinedError) -> ProbkitError:
        """Once a draw is taken out, the rest has no sum where the sample is too small for it."""
        seen, read = statistics_of(self.query.given), statistics_of(self.query.nodes)
        sums = (s for s, own in seen.items() if s.parents and PowerSum in map(type, own))
        is_lost = any(Member in map(type, read.get(sample, ())) for sample in sums)
        return UnsupportedError(f"beside a sum that is given, {error}") if is_lost else error

    @property
    def parts(self) -> list[Query]:  # type: ignore[override]  # worked out only if it is tried
        from probkit.engine.samples.laws import without_samples

        return [_restated(self.query, without_samples([*self.query.nodes, *self.query.given]))]

    def run(self, *values: Number) -> Number:
        return values[0]


class SmallSizes(Rule):
    """The least and the largest of one draw have no joint density, so such sizes go apart."""

    name = "small samples apart"

    def __init__(self, query: Query, sample: Draws, sizes: range) -> None:
        self.sample, self.sizes = sample, sizes
        self.excess = sympy.Dummy("m", integer=True, positive=True)
        self.query = query

    @classmethod
    def of(cls, query: Query) -> SmallSizes | None:
        for sample, statistics in statistics_of([*query.nodes, *query.given]).items():
            sizes = special_sizes(sample.size, statistics)
            if is_symbolic(sample.size) and sizes and sign(sample.size - sizes[-1]) != 1:
                return cls(query, sample, sizes)
        return None

    def _at(self, size: Any) -> sympy.Expr:
        """The answer at a size. Where the size's symbol stays in it, that is one more parameter."""
        values = {self.sample.size: expression(size)} if self.sample.size.is_Symbol else {}
        new: dict[Node, Node] = {self.sample: Draws(self.sample.law, size)}
        roots = [*self.query.nodes, *self.query.given]
        for node in ancestors(roots):
            if node.operation is not None:
                new[node] = Apply(
                    _with_values(node.operation, values), [new[p] for p in node.parents]
                )
            else:
                new.setdefault(node, rewired(node, new))
        return expression(answer(_restated(self.query, [new[root] for root in roots])))

    def run(self, *values: Number) -> Number:
        n, last = self.sample.size, self.sizes[-1]
        small = dict.fromkeys((size for size in self.sizes if not sign(n - size)), sympy.nan)
        for size in small:
            with suppress(UndefinedError):
                small[size] = self._at(size)
        try:
            general = _tidy(self._at(self.excess + last).xreplace({self.excess: n - last}))
        except UndefinedError:
            if all(value is sympy.nan for value in small.values()):
                raise
            general = sympy.nan
        cases = (
            (value, sympy.Eq(n, size))
            for size, value in small.items()
            if not _agree(value, general, {n: size} if n.is_Symbol else {})
        )
        return sympy.Piecewise(*cases, (general, True))


def _with_values(operation: Operation, values: dict[sympy.Symbol, sympy.Expr]) -> Operation:
    def number(value: Any) -> Any:
        if has_symbols(value) and (value := value.xreplace(values)).has(sympy.zoo, sympy.nan):
            raise UndefinedError("the variable divides by zero")
        return as_outcome(value)

    if type(operation) is Linear:
        return Linear(list(map(number, operation.coefficients)), number(operation.offset))
    if isinstance(operation, Comparison):
        return Comparison(operation.sign, number(operation.operand))
    return Constant(number(operation.value)) if isinstance(operation, Constant) else operation


def _agree(first: sympy.Expr, second: sympy.Expr, point: dict[sympy.Symbol, int]) -> bool:
    try:
        first, second = first.subs(point), second.subs(point)
    except TypeError:  # a condition compares something that has no value at the point
        return False
    return first == second or (
        not (first - second).has(sympy.nan, sympy.zoo) and provably_zero(first - second)
    )
