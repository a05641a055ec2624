"""What is to be maximised, over what, and the working so far."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, cast

import sympy

from probkit.budget import spend
from probkit.derivation.lines import Line, joined
from probkit.derivation.steps import Note, Step
from probkit.distributions.categorical import Categorical
from probkit.distributions.countable import Countable
from probkit.distributions.protocol import Distribution
from probkit.errors import InputError, UndefinedError, UnsupportedError
from probkit.estimation.independent import Independent
from probkit.estimation.observations import AnyDistribution
from probkit.estimation.order_statistics import Maximum, Minimum
from probkit.estimation.sample import Sample, SampleSigns
from probkit.estimation.steps import (
    ABOVE,
    LOG_LIKELIHOOD,
    LOG_POSTERIOR,
    Assumption,
    Statistics,
    between,
    stated,
)
from probkit.numbers.algebra import factored, size
from probkit.numbers.notation import literal, show
from probkit.symbolic.cells import Cell, Claim, symbols_of
from probkit.symbolic.regions import (
    ALLOWED,
    assumed_of,
    cases,
    claims_of,
    ends_of,
    fills,
    hull,
    real_where,
    without_echoes,
)
from probkit.symbolic.signs import vanishes
from probkit.symbolic.terms import ONE, ZERO, separated
from probkit.variables.random_variable import RandomVariable

if TYPE_CHECKING:
    from probkit.estimation.api import Parameters

Found = dict[sympy.Symbol, sympy.Basic]
_ROWS = "checking the covariates", "round them, so that they repeat"


def distribution_of(model: object) -> AnyDistribution:
    if isinstance(model, list | tuple) and model:
        return cast("AnyDistribution", Independent(list(map(distribution_of, model))))
    found = model.distribution() if isinstance(model, RandomVariable) else model
    if not isinstance(found, Distribution):
        raise InputError(
            "the model must be a distribution with sympy symbols for its parameters, such as "
            f"Bernoulli(theta), not {literal(model)}"
        )
    require_whole_outcomes(found)
    return found


def require_whole_outcomes(model: AnyDistribution) -> None:
    """A mass function is simplified, summed and read at whole numbers only."""
    if isinstance(model, Countable):
        model.point()  # it refuses if there are others


def parameters_of(
    model: AnyDistribution, parameters: Parameters, covariates: Iterable[sympy.Symbol] = ()
) -> list[sympy.Symbol]:
    """The symbols to estimate: those given, or all in the order that the model names them."""
    free = model.free_symbols.difference(covariates)
    arguments = model.weights().table if isinstance(model, Categorical) else model.parameters
    symbols = [s for s in dict.fromkeys(_symbols_in(arguments)) if s in free]
    symbols = symbols or sorted(free, key=str)  # a variable's distribution has no arguments
    if not symbols:
        raise InputError(f"{model!r} has nothing to estimate: make a parameter a sympy Symbol")
    if parameters is None:
        return symbols
    many = isinstance(parameters, Iterable) and not isinstance(parameters, str)
    chosen = list(parameters) if many else [parameters]
    own = {s for s in chosen if isinstance(s, sympy.Basic) and s in free}
    if not chosen or len(own) < len(chosen):
        raise InputError(
            f"parameters must list some of the model's own symbols {literal(symbols)}, each once "
            f"and with the same assumptions, not {literal(chosen)}"
        )
    return chosen


def _symbols_in(value: Any) -> Iterator[sympy.Symbol]:
    if isinstance(value, Distribution):
        value = value.parameters
    if isinstance(value, tuple | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _symbols_in(part)
    elif isinstance(value, sympy.Basic):
        labels = {found.base.label for found in value.atoms(sympy.Indexed)}
        yield from sympy.ordered(value.free_symbols - labels)


def _has_holes(t: sympy.Symbol) -> bool:
    """Do its assumptions say more than its sign, and that it is whole?"""
    signs = ("positive", "negative", "nonnegative", "nonpositive", "integer")
    plain = sympy.Dummy(real=True, **{name: True for name in signs if t.assumptions0.get(name)})
    facts = ("zero", "integer", "rational", "even", "prime", "composite")
    return any(t.assumptions0.get(f) not in (None, plain.assumptions0.get(f)) for f in facts)


def _reduced(amount: sympy.Expr) -> sympy.Expr:
    """Without its positive rational factor, so that many rows make one claim."""
    return sympy.sign(amount) if amount.is_Rational else amount.primitive()[1]


class Problem:
    """Built up by a model and a prior, and then maximised.

    It works in symbols of its own, which are known to be real, or positive where they must be.
    """

    def __init__(
        self,
        parameters: Sequence[sympy.Symbol],
        symbols: Iterable[sympy.Symbol],
        conditions: Sequence[sympy.Basic],
        sample: Sample,
        covariates: Sequence[sympy.Symbol] = (),
    ) -> None:
        by_name = {str(s): s for s in symbols}
        if len(by_name) < len(set(symbols)):
            raise InputError(
                f"two of the symbols {literal(list(symbols))} share a name: rename one"
            )
        for t in filter(_has_holes, parameters):
            raise UnsupportedError(
                f"a parameter ranges over an interval, or its whole numbers: declare {t} by its "
                "sign and integer=True alone, and write 2*t for an even number"
            )
        self.sample, self.steps = sample, list[Step]()
        self.objective: sympy.Expr = ZERO
        self.has_prior = self.is_free_table = False
        self.needs: list[Claim] = []
        """What the data, or the known symbols, must satisfy for the answer to hold."""
        self.support: list[Claim] = []
        """What the parameters must satisfy for a support that moves with them to hold the data."""
        self.has_one_peak = False
        """Is it an exponential family whose score can be 0 only at the global maximum?"""
        self.has_gaps = False
        """Does the range that is searched include values that the model does not allow?"""
        self.tied: dict[sympy.Symbol, sympy.Expr] = {}
        self._inner = {by_name[name]: sympy.Symbol(name, real=True) for name in sorted(by_name)}
        self._inner |= sample.add_covariates(list(covariates))
        self.unknowns = tuple(self._inner[s] for s in parameters)
        claims = claims_of(conditions) + [claim for s in self._inner for claim in assumed_of(s)]
        self.claims = [(self.inner(amount), relation) for amount, relation in claims]
        self.claims[:0] = [claim for amount, _ in self.claims for claim in real_where(amount)]
        self.row_claims: list[Claim] = []
        """The claims that hold covariates, and so must be true of every observation."""
        self.signs = SampleSigns(Cell(), sample)
        equations = [c for c in conditions if isinstance(c, sympy.Eq)]
        whole = [c.lhs for c in equations if c.has(sympy.floor)]
        self._whole = whole + [s for s in parameters if s.is_integer]
        self._equations = [c.lhs - c.rhs for c in equations if not c.has(sympy.floor)]
        self._stated: set[sympy.Expr] = set()

    @property
    def what(self) -> str:
        return "posterior density" if self.has_prior else "likelihood"

    @property
    def name(self) -> Any:
        """The letter of the objective."""
        return LOG_POSTERIOR if self.has_prior else LOG_LIKELIHOOD

    def inner(self, value: sympy.Basic) -> sympy.Basic:
        return value.xreplace(self._inner).xreplace(self.tied)

    def varies(self, value: sympy.Basic) -> bool:
        """Does it hold an unknown?"""
        return not symbols_of(value).isdisjoint(self.unknowns)

    def tie(self, t: sympy.Symbol, value: sympy.Expr) -> None:
        """Let a parameter follow from the others."""
        self.tied = {s: old.xreplace({t: value}) for s, old in self.tied.items()} | {t: value}
        self.unknowns = tuple(other for other in self.unknowns if other != t)
        self.claims = [(amount.xreplace(self.tied), relation) for amount, relation in self.claims]

    @property
    def names(self) -> dict[sympy.Symbol, sympy.Symbol]:
        """The user's symbol for each of the problem's own."""
        return {inner: symbol for symbol, inner in self._inner.items() if inner.is_Symbol}

    @property
    def symbols(self) -> dict[str, sympy.Expr]:
        """Every symbol of the working, by name."""
        own = self.names.values()
        bases = {str(s.base): s.base for s in own if isinstance(s, sympy.Indexed)}
        return {inner.name: s for inner, s in self.names.items()} | bases | self.sample.symbols

    @property
    def whole(self) -> list[sympy.Expr]:
        """The amounts that must be whole numbers."""
        return list(filter(self.varies, map(self.inner, self._whole)))

    @property
    def constraints(self) -> list[sympy.Expr]:
        """The amounts that must be 0."""
        amounts = filter(self.varies, map(self.inner, self._equations))
        return [amount for amount in amounts if not self.tied or not vanishes(amount)]

    def is_proved(self, claim: Claim) -> bool:
        return self.signs.possible(claim[0]) <= ALLOWED[claim[1]]

    def learn(self, facts: Iterable[Claim]) -> None:
        self.signs = self.signs.given(facts)

    def restrict(self, claims: Iterable[Claim], formula: sympy.Expr | None = None) -> None:
        """Narrow the range. It may stay too wide, so the estimate is checked against the claims."""
        claims = list(claims)
        self.claims += [claim for claim in claims if claim not in self.claims]
        cells = cases(claims, self.unknowns, self.signs)
        if not cells:
            raise self.impossible()
        if formula is not None:
            cells = without_echoes(cells, self.unknowns, formula)
        self.signs = self.signs.within(hull(cells))
        self.has_gaps |= not fills(cells, self.signs.cell)

    def impossible(self) -> UndefinedError:
        return UndefinedError(
            f"the {self.what} is 0 for every value of {', '.join(map(str, self.unknowns))}: "
            "no value in the range could give these data"
        )

    def at_every_row(self, claim: Claim) -> list[Claim] | None:
        """Claims on the parameters alone, which hold when this one does of every observation."""
        sample, (amount, relation) = self.sample, claim
        terms = separated(amount, sample.row)
        units = sorted([ONE, *terms], key=lambda u: not self.varies(terms.get(u, ZERO)))
        for unit in (u for u in units if self.signs.possible(u) == {1}):
            scaled = {kernel / unit: c for kernel, c in terms.items()}
            rest = scaled.pop(ONE, ZERO)
            if not scaled:
                return [(rest, relation)]
            (kernel, c), *others = scaled.items()
            if not others and not self.varies(kernel) and (side := self.signs.of(c)):
                extreme = sample.ordered(Minimum if side == 1 else Maximum, kernel)
                return [(rest + c * extreme, relation)]
        if sample.counts is None:
            return None
        return [(value, relation) for value in sample.column(amount)]

    def settle_signs(self, formula: sympy.Expr) -> None:
        """Find the range, and tell sympy which symbols it makes positive, so powers come apart."""
        self._take_factors_as_positive()
        self.row_claims = [c for c in self.claims if c[0].has(*self.sample.covariates)]
        self.claims = [c for c in self.claims if c not in self.row_claims]
        self.restrict(self.claims, self.inner(formula))
        for claim in sorted(self.row_claims, key=lambda claim: self.varies(claim[0])):
            self._require_of_covariates(claim)
        for amount in map(self.inner, self._whole):
            values = self._at_each_row(amount) if amount.has(*self.sample.covariates) else ()
            if any(value.is_integer is False for value in values):
                raise InputError(f"the model needs a whole {amount} in every observation")
        for t in () if self.has_prior else self.unknowns:  # a prior may favour either sign
            self._take_scale_as_positive(t, self.inner(formula))
        positive = {
            s: sympy.Symbol(s.name, positive=True)
            for s in self.names
            if s not in self.tied and self.signs.possible(s) == {1}
        }

        def renamed(claims: Iterable[Claim]) -> list[Claim]:
            return [(amount.xreplace(positive), relation) for amount, relation in claims]

        self._inner = {s: positive.get(inner, inner) for s, inner in self._inner.items()}
        self.unknowns = tuple(positive.get(t, t) for t in self.unknowns)
        self.claims, self.row_claims = renamed(self.claims), renamed(self.row_claims)
        self.needs = renamed(self.needs)
        self.tied = {t: value.xreplace(positive) for t, value in self.tied.items()}
        cell = Cell().where(renamed(row.claim for row in self.signs.cell))
        self.signs = self.signs.within(cell or Cell())

    def _at_each_row(self, amount: sympy.Expr) -> list[sympy.Expr]:
        """The amount at each distinct row of the covariates' values."""
        sample, width = self.sample, len(self.sample.covariates)
        rows = {row[-width:] for row in (*(sample.rows or ()), *sample.censored)}
        spend(200 * size(amount) * len(rows), *_ROWS)
        values = (dict(zip(sample.covariates, map(sympy.S, row), strict=True)) for row in rows)
        return [amount.xreplace(at) for at in values]

    def _require_of_covariates(self, claim: Claim) -> None:
        sample, (amount, relation) = self.sample, claim
        if self.is_proved(claim):
            return
        if sample.counts is not None:
            values = dict.fromkeys(_reduced(value) for value in self._at_each_row(amount))
            spend(2500 * len(values), *_ROWS)
            claims = [(value, relation) for value in values]
            if any(a.is_number and not self.is_proved((a, r)) for a, r in claims):
                raise InputError(f"the model needs {plain(stated(claim))} of every observation")
            self.restrict(claims)
        elif self.varies(amount):
            found = self.at_every_row(claim)
            self.restrict(found or [])
            self.needs += [claim] * (found is None)
        if not self.varies(amount):
            self.learn([claim])

    def _take_factors_as_positive(self) -> None:
        """The range of t under c × t >= 0 depends on the sign of c."""
        of_data = () if self.sample.counts is None else self.sample.covariates
        amounts = (a for a, _ in self.claims if not a.has(*self.sample.covariates) or a.is_Mul)
        doubtful = (a for a in amounts if a.atoms(sympy.Mul) and not self.signs.of(a))
        products = (p for a in doubtful for p in a.atoms(sympy.Mul) if self.varies(p))
        bases = {factor.as_base_exp()[0] for product in products for factor in product.args}
        for symbol, s in self._inner.items():
            if s in bases and s not in (*self.unknowns, *of_data) and not assumed_of(symbol):
                self.claims.append((s, ">"))
                self.steps.append(Note(f"Assumed, not proved: the known {s} is positive"))

    def _take_scale_as_positive(self, t: sympy.Symbol, formula: sympy.Expr) -> None:
        strict = (amount for amount, relation in self.claims + self.row_claims if relation == ">")
        never_zero = any(amount.xreplace({t: ZERO}) in (0, sympy.zoo) for amount in strict)
        never_zero = never_zero or formula.xreplace({t: ZERO}).has(sympy.nan, sympy.zoo)
        undecided = never_zero and not self.signs.of(t)
        if undecided and vanishes(formula - formula.xreplace({t: -t})):
            self.has_gaps = False
            self.restrict([(t, ">"), *self.claims])
            self.steps.append(
                Note(f"{t} and -{t} give the same distribution, so {t} is taken to be positive")
            )

    def state_statistics(self) -> None:
        """Add a step that defines the statistics that have been named since the last such step."""
        sample = self.sample
        new = {s: sample.values.get(s) for s in sample.definitions if s not in self._stated}
        self._stated.update(new)
        if new and sample.size != 0:
            seen = "observation" if sample.size == 1 else f"{sample.size} observations"
            self.steps.append(Statistics(f"Statistics of the {seen}", sample, new))

    def state_range(self) -> None:
        if self.constraints:
            raise UnsupportedError(
                f"the parameters must satisfy {self.constraints[0]} = 0: write one of them in "
                "terms of the others"
            )
        ranges = [between(t, ends_of(t, self.signs.cell)) for t in self.unknowns]
        covering = " that could give the data" * bool(self.support)
        reason = f"The range, in which the model is a distribution{covering}"
        self.steps.append(Assumption(reason, ranges))

    def state_needs(self, consequence: str, values: Iterable[sympy.Basic] = ()) -> None:
        """Add a step for what must hold and is not proved, such as that no value divides by 0."""
        needs, signs, kept = list(self.needs), self.signs, list[Claim]()
        powers = (p for value in values if not value.is_number for p in value.atoms(sympy.Pow))
        for base in sympy.ordered({p.base for p in powers if p.exp.is_negative}):
            if not self.sample.settles(base) and (side := signs.of(base)):
                needs.append((side * base, ">"))
        assumed = {amount for amount, _ in self.claims}
        for amount, relation in dict.fromkeys(needs):
            if relation == ">=" and amount in assumed and not self.varies(amount):
                kept.append((amount, relation))  # assumed earlier, so it now looks proved
            elif not self.is_proved((amount, relation)):
                sides = [(f, signs.possible(f)) for f in sympy.Mul.make_args(factored(amount))]
                kept.append(
                    (sympy.Mul(*[min(s) if len(s) == 1 else f for f, s in sides]), relation)
                )
        if kept:
            reason = f"Assumed, not proved. Where this fails, {consequence}"
            lines: list[Line] = [[a, ABOVE[relation], ZERO] for a, relation in dict.fromkeys(kept)]
            self.steps.append(Assumption(reason, lines))

    def no_maximum(self, t: sympy.Expr, towards: sympy.Expr, *, unbounded: bool) -> UndefinedError:
        """The error for an objective that only approaches its highest value."""
        where = f"{t} goes to {show(towards)}"
        if unbounded:
            return UndefinedError(f"the {self.what} is unbounded as {where}, so it has no maximum")
        return UndefinedError(
            f"the {self.what} has no maximum: it keeps rising as {where}, which is outside the "
            "range that the model and the symbol's assumptions allow"
        )


def plain(line: Line) -> str:
    return joined(*line).text


def not_unique(t: sympy.Expr | str, where: Line) -> UndefinedError:
    return UndefinedError(plain(["the maximum in ", t, " is not unique: ", *where]))
