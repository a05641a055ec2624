"""What every distribution answers. A family fills in the methods that start with `_`."""

from __future__ import annotations

from abc import ABCMeta, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, TypeAlias, TypeVar, overload

from probkit.budget import DEFAULT_LIMIT, bounded, spend
from probkit.distributions.data import Data, Seed, generator, number, tally
from probkit.distributions.entropy import information
from probkit.distributions.moments import shifted_moment
from probkit.distributions.parameters import COUNT, PROBABILITY, Range
from probkit.distributions.special import raised
from probkit.errors import InputError, UndefinedError, UnsupportedError
from probkit.numbers.answers import answering
from probkit.numbers.arithmetic import expression, power, product_of_powers, settled, square_root
from probkit.numbers.comparison import is_zero, sign
from probkit.numbers.conversion import (
    Number,
    NumberLike,
    as_outcome,
    exact,
    infinite_sign,
    whole_number,
)
from probkit.numbers.lazy import dummies, has_symbols, is_symbolic, sympy
from probkit.numbers.logarithms import exp_of, log_sum
from probkit.numbers.notation import literal
from probkit.values import Value

if TYPE_CHECKING:
    from fractions import Fraction

    from matplotlib.axes import Axes

    from probkit.distributions.outline import Outline

T_co = TypeVar("T_co", covariant=True)  # an outcome
W_co = TypeVar("W_co", covariant=True)  # a probability: Fraction, or a sympy expression
W = TypeVar("W")

_FEW_VALUES = 50
_STEPS_PER_FORMULA = 1000

Scaled: TypeAlias = "tuple[Any, sympy.Expr]"
"""A distribution, and the number that a draw from it is multiplied by."""


class _Abstract(ABCMeta):
    """`ABC` would ask every family whether a type is its virtual subclass, and they have none."""

    __instancecheck__ = type.__instancecheck__
    __subclasscheck__ = type.__subclasscheck__


class Distribution(Value, Generic[T_co, W_co], metaclass=_Abstract):
    """A probability distribution over outcomes of type T, with probabilities of type W.

    It is a value, not an experiment: `RandomVariable(distribution)` is one draw from it.
    """

    _ranges: ClassVar[Mapping[str, Range]] = {}
    _parameters: dict[str, Any]
    is_discrete: ClassVar[bool] = True

    def _take(self, **parameters: Any) -> None:
        """Check each parameter against its range, and keep it."""
        for name, value in parameters.items():
            within = self._ranges[name]
            parameters[name] = self._stored(within.read(value, name), within.whole)
        self._keep(**parameters)

    def _stored(self, value: Number, whole: bool) -> Any:
        return as_outcome(value) if whole else expression(value)

    def _keep(self, **parameters: Any) -> None:
        """Each parameter is an attribute too, unless a method has its name."""
        kind, attributes = type(self), self.__dict__
        attributes.update(item for item in parameters.items() if not hasattr(kind, item[0]))
        attributes["_parameters"] = parameters

    def _out(self, value: Number | int) -> Any:
        """A number as this distribution's type W."""
        return expression(value)

    def _result(self, value: Number | int) -> Any:
        return self._out(settled(value))

    @property
    def parameters(self) -> dict[str, Any]:
        """The parameters, by name."""
        return dict(self._parameters)

    @property
    def free_symbols(self) -> set[sympy.Symbol]:
        """The symbols that the parameters contain."""
        return _symbols_in(tuple(self._parameters.values()))

    def conditions(self) -> list[sympy.Basic]:
        """What its symbols must satisfy for this to be a distribution."""
        ranges = self._ranges.items()
        return [c for name, within in ranges for c in within.conditions(self._parameters[name])]

    def formula(self, x: Any) -> sympy.Expr:
        """The mass or density at x as one expression, which holds on the support only."""
        raise UnsupportedError(f"{self!r} is a table, with no formula: use items()")

    def region(self, x: Any) -> sympy.Basic:
        """The condition for x to lie within the bounds of the support."""
        raise UnsupportedError(f"{self!r} is a table, with no formula: use support")

    @abstractmethod
    def _at(self, x: Any) -> Number:
        """The mass or density at an outcome that has been read; 0 off the support."""

    def _read_datum(self, observation: Any) -> Any:
        return number(observation)

    @answering
    def cdf(self, x: Any) -> W_co:
        """P(X <= x)."""
        result: W_co = self._result(int(end > 0) if (end := infinite_sign(x)) else self._cdf(x))
        return result

    def _cdf(self, x: Any) -> Number:
        raise self._lacks("a cdf")

    @answering
    def quantile(self, q: NumberLike) -> T_co:
        """The least x of the support with `cdf(x) >= q`."""
        result: T_co = self._quantile(PROBABILITY.read(q, "q"))
        return result

    def _quantile(self, q: Number) -> Any:
        raise self._lacks("quantiles")

    def median(self) -> T_co:
        """The least x with `cdf(x) >= 1/2`."""
        return self.quantile("1/2")

    @overload
    def mean(self: Distribution[int | float | Fraction, W]) -> W: ...
    @overload
    def mean(self: Distribution[tuple[Any, ...], W]) -> tuple[W, ...]: ...
    @answering
    def mean(self) -> Any:
        """E[X]; for a vector, a tuple."""
        return self._each(self._mean())

    @abstractmethod
    def _mean(self) -> Any: ...

    @overload
    def variance(self: Distribution[int | float | Fraction, W]) -> W: ...
    @overload
    def variance(self: Distribution[tuple[Any, ...], W]) -> tuple[W, ...]: ...
    @answering
    def variance(self) -> Any:
        """E[(X - E[X])²]; for a vector, that of each component."""
        return self._each(self._variance())

    def _variance(self) -> Any:
        return tuple(row[i] for i, row in enumerate(self._covariance()))

    @overload
    def sd(self: Distribution[int | float | Fraction, W]) -> sympy.Expr: ...
    @overload
    def sd(self: Distribution[tuple[Any, ...], W]) -> tuple[sympy.Expr, ...]: ...
    @answering
    def sd(self) -> Any:
        """The square root of the variance."""
        spread = self._each(self._variance())
        return tuple(map(self._root, spread)) if isinstance(spread, tuple) else self._root(spread)

    def _root(self, variance: Number) -> sympy.Expr:
        if not has_symbols(variance):
            return square_root(variance)
        from probkit.symbolic.integrate.assumptions import renaming

        names = renaming(variance, [], [], [], self.conditions())
        root = square_root(expression(variance).xreplace(names))
        return root.xreplace({new: old for old, new in names.items()})

    @bounded
    def covariance(self) -> tuple[tuple[W_co, ...], ...]:
        """The covariance matrix of a vector, as rows."""
        spend(50 * self._length**2, "this covariance matrix", "ask for variance()")
        result: tuple[tuple[W_co, ...], ...] = self._each(self._covariance())
        return result

    def _covariance(self) -> Any:
        raise InputError(f"{self!r} is not a distribution over vectors: use variance()")

    def _each(self, values: Any) -> Any:
        nested = isinstance(values, tuple | list)
        return tuple(map(self._each, values)) if nested else self._result(values)

    def _expect(self, statistic: Callable[[Any], Any]) -> Number:
        raise self._lacks("expectations")

    @property
    def is_numeric(self) -> bool:
        """Are all outcomes numbers?"""
        return True

    @property
    def _length(self) -> int:
        """How many numbers a family's outcome holds."""
        return 1

    def _require_numbers(self, what: str) -> None:
        if not self.is_numeric:
            raise InputError(f"{what} needs outcomes that are numbers, unlike those of {self!r}")

    @answering
    def moment(self, order: NumberLike, *, central: bool = False) -> W_co:
        """E[X^order] or, if `central`, E[(X - E[X])^order]. The order may be a symbol."""
        self._require_numbers("a moment")
        k = as_outcome(COUNT.read(order, "the order"))
        result: W_co = self._result(self._moment(k, central) if k != 0 else 1)
        return result

    def _moment(self, order: Any, central: bool) -> Number:
        if not central:
            return self._raw_moment(order)
        mean = self._raw_moment(1)
        if order == 1 and has_symbols(mean):
            from probkit.symbolic.singularities import where_finite

            return where_finite(sympy.S.Zero, [mean])
        if isinstance(order, int) or mean == 0:
            return shifted_moment(order, -mean, self._raw_moment)
        return self._expect(lambda x: power(x - mean, order))

    def _raw_moment(self, order: Any) -> Number:
        return self._expect(lambda x: power(x, order))

    @answering
    def mgf(self, t: NumberLike) -> sympy.Expr:
        """E[exp(t X)], which is `oo` outside its range."""
        self._require_numbers("an mgf")
        return _at_real(self._mgf, t) if exact(t) != 0 else sympy.S.One

    def _mgf(self, t: sympy.Expr) -> Number:
        return self._expect(lambda x: sympy.exp(t * expression(x)))

    @answering
    def pgf(self, t: NumberLike) -> sympy.Expr:
        """E[t^X], of a count. Past its radius of convergence it is `oo`, or has no value."""
        if not self._is_count():
            raise InputError(f"a pgf needs whole outcomes of 0 or more, unlike {self!r}: use mgf")
        if (value := _at_real(self._pgf, t)) is sympy.nan:
            raise UndefinedError(f"the series for the pgf of {self!r} diverges at {literal(t)}")
        return value

    def _may_be_infinite(self) -> bool:
        return False

    def _is_count(self) -> bool:
        return False

    def _pgf(self, z: sympy.Expr) -> Number:
        return self._expect(lambda x: raised(z, x))

    def modes(self) -> tuple[T_co, ...]:
        """Every outcome of greatest mass or density."""
        raise self._lacks("its modes")

    @answering
    def entropy(self, base: NumberLike = 2) -> sympy.Expr:
        """-E[log p(X)], in bits unless another base is given. Of a density, it is differential."""
        return information(self._entropy(), base, self.conditions())

    @abstractmethod
    def _entropy(self) -> sympy.Expr:
        """In nats."""

    @answering
    def perplexity(self) -> sympy.Expr:
        """2 ** entropy: the size of a uniform choice that is as hard to guess."""
        return exp_of(self._entropy())

    def _factors(self, counts: Mapping[Any, int]) -> list[tuple[Number, int]]:
        steps = 10 if getattr(self, "is_rational", False) else _STEPS_PER_FORMULA
        spend(steps * len(counts), "this likelihood", "use fewer distinct values")
        return [(self._at(observation), count) for observation, count in counts.items()]

    def _in_bulk(self, counts: Mapping[Any, int]) -> sympy.Expr | None:
        """The log-likelihood of many values, if there is a quicker way than one at a time."""
        return None

    @answering
    def likelihood(self, data: Data) -> W_co:
        """The product of the masses or densities of independent observations."""
        counts = +tally(data, self._read_datum)
        logarithm = self._in_bulk(counts) if len(counts) > _FEW_VALUES else None
        value = product_of_powers(self._factors(counts)) if logarithm is None else exp_of(logarithm)
        result: W_co = self._out(value)
        return result

    @answering
    def log_likelihood(self, data: Data) -> sympy.Expr:
        """The natural logarithm of the likelihood, exactly; `-oo` if that is 0."""
        counts = +tally(data, self._read_datum)
        if len(counts) > _FEW_VALUES and (logarithm := self._in_bulk(counts)) is not None:
            return logarithm
        factors = self._factors(counts)
        if any(value == 0 for value, _ in factors):
            return -sympy.oo
        return log_sum((count, value) for value, count in factors)

    @bounded
    def sample(self, n: int, *, seed: Seed = None, limit: int = DEFAULT_LIMIT) -> list[T_co]:
        """n independent outcomes. Those of a continuous distribution are floats."""
        n = whole_number(n, "n")
        spend(n * self._length, "sampling", "ask for fewer samples")
        if self.free_symbols:
            raise InputError(f"{self!r} has symbols: give them values to sample from it")
        return self._sample(n, generator(seed))

    @abstractmethod
    def _sample(self, n: int, random: Random) -> list[Any]: ...

    @bounded
    def plot(
        self,
        ax: Axes | None = None,
        *,
        kind: Literal["pmf", "pdf", "cdf"] | None = None,
        label: str | None = None,
    ) -> Axes:
        """Draw the masses, the density or the cdf, on the given matplotlib axes or on new ones."""
        from probkit.distributions.plots import plot

        return plot(self, ax, kind, label)

    @classmethod
    def fit(cls, data: Data) -> Distribution[Any, Any]:
        """The member of the family under which the data are most likely."""
        raise UnsupportedError(
            "this family has no fit in closed form: use derive_mle(model, data=)"
        )

    @staticmethod
    @bounded
    def from_cdf(
        cdf: NumberLike, x: sympy.Symbol, support: tuple[NumberLike, NumberLike] | None = None
    ) -> Distribution[float, sympy.Expr]:
        """The distribution with P(X <= x) = cdf, which may jump. Below `support` it is 0.

        >>> x = sympy.Symbol("x")
        >>> Distribution.from_cdf((1 + x) / 2, x, support=(0, 1)).mean()
        1/4
        """
        from probkit.distributions.cumulative import from_cdf

        return from_cdf(cdf, x, support)

    # What the engine may ask of a family. Each default says that nothing is known.

    has_closed_cdf: ClassVar[bool] = False
    """Does `cdf` have a formula of its own, with no sum or integral to work out?"""

    def brief_cdf(self, x: sympy.Symbol) -> sympy.Expr:
        """A closed cdf as quadrature would have it: one special function beats many terms."""
        return expression(self._cdf(x))

    def point(self, name: str = "x") -> Any:
        """A fresh symbol for an outcome, or a tuple of them, with all that is known of it."""
        return dummies.Dummy(name, integer=True, nonnegative=True)

    def components(self) -> Sequence[tuple[Any, sympy.Expr]] | None:
        """If it is a mixture: each outcome or distribution that it mixes, with its weight."""
        return None

    def moment_scales(self) -> Sequence[sympy.Expr] | None:
        """If every moment is finite: amounts such that a polynomial in them bounds each one."""
        return None

    def gaussian_form(self) -> tuple[Sequence[Any], Sequence[Sequence[Any]]] | None:
        """The mean vector and the covariance matrix, if this is Gaussian."""
        return None

    def summand_kind(self, scale: sympy.Expr) -> Hashable | None:
        """Independent draws of one kind, each times its scale, have a sum that `summed` knows."""
        return None

    def summed(self, terms: Sequence[Scaled]) -> Scaled | None:
        """The sum of independent terms of this one's kind, which is the first of them."""
        return None

    def sum_of_draws(self, n: Any) -> Distribution[Any, Any] | None:
        """The sum of n independent draws, where n is 1 or more and may be a symbol."""
        return None

    def extreme_kind(self, largest: bool) -> Hashable | None:
        """Independent draws of one kind have a maximum, or a minimum, that `extreme` knows."""
        return None

    def extreme(self, models: Sequence[Any], largest: bool) -> Distribution[Any, Any] | None:
        """The largest or least of independent draws of this one's kind."""
        return None

    def recurrence(self) -> tuple[sympy.Expr, sympy.Expr, sympy.Expr] | None:
        """least, a and c, if the masses from the least have P(k + 1)/P(k) = (a + c k)/(k + 1)."""
        return None

    def margin(self, places: Sequence[int]) -> Distribution[Any, Any] | None:
        """A shorter vector of the family, whose first components are these of this one."""
        return None

    def squared(self) -> Distribution[Any, Any] | None:
        """The distribution of X², if it is in a family."""
        return None

    @classmethod
    def recognised(cls, outline: Outline) -> Distribution[Any, Any] | None:
        """The member of the family that has this outline, if one has."""
        return None

    def _lacks(self, what: str) -> UnsupportedError:
        return UnsupportedError(f"{self!r} has no exact method for {what}")

    def _key(self) -> Hashable:
        return tuple(self._parameters.values())

    def __repr__(self) -> str:
        shown = (f"{name}={_typed(value)}" for name, value in self._parameters.items())
        return f"{type(self).__name__}({', '.join(shown)})"

    def _not_a_variable(self, *operands: object) -> Any:
        raise InputError(
            f"{self!r} is a distribution, not a random variable: write "
            f"X = RandomVariable({self!r}) for one draw, or X, Y = iid({self!r}, 2) for two"
        )

    if not TYPE_CHECKING:  # to a type checker these operators stay the errors that they are
        __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _not_a_variable
        __truediv__ = __pow__ = __lt__ = __le__ = __gt__ = __ge__ = _not_a_variable


def _at_real(function: Callable[[sympy.Expr], Number], t: NumberLike) -> sympy.Expr:
    """The function at t, in which a symbol is known to be real."""
    value = expression(exact(t))
    value = value if value.free_symbols or not is_zero(value) else sympy.S.Zero
    names = {s: sympy.Dummy(s.name, real=True) for s in value.free_symbols if s.is_real is None}
    found = expression(function(value.xreplace(names)))
    has_range = found.has(sympy.oo, sympy.Lt, sympy.Le, sympy.Gt, sympy.Ge)
    if has_range and (value.has(sympy.I) or value.is_real is False):
        raise UnsupportedError(
            "its range is known for a real argument only: write E(X.map(lambda x: exp(I * t * x)))"
        )
    return found.xreplace({new: old for old, new in names.items()})


def _symbols_in(value: object) -> set[sympy.Symbol]:
    if isinstance(value, tuple):
        return set().union(*map(_symbols_in, value))
    return set(value.free_symbols) if is_symbolic(value) else set()  # type: ignore[attr-defined]  # sympy's


def _typed(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join([*map(_typed, value[:12]), *['...'] * (len(value) > 12)])}]"
    return literal(as_outcome(value) if getattr(value, "is_Rational", False) else value)


def require_spread(spread: Number, what: str) -> Number:
    """A fitted width or variance, which is 0 when the likelihood has no maximum."""
    if sign(spread) == 0:
        raise UndefinedError(f"{what}, so the likelihood grows without bound and has no maximum")
    return spread
