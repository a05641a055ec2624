"""The user's function as a formula, found by calling it on a symbol.

Python answers some questions about a formula by its spelling: `floor(u) == 50` is simply False. So
every call that the function makes into sympy is watched, and such a question is refused. What
cannot be watched, such as `is`, shows when the formula is compared with the function at
numbers from across the variable's range.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterator
from dis import opmap, opname
from functools import partial
from itertools import islice
from types import CodeType, FrameType
from typing import TYPE_CHECKING, Any

import sympy

from probkit.budget import spend
from probkit.distributions.finite import merged
from probkit.distributions.protocol import Distribution
from probkit.engine.gaps import Gap, all_true
from probkit.engine.graph import fingerprint
from probkit.engine.infinite.domains import gaps_of, gaps_of_power
from probkit.engine.relations import COMPARISONS, read_beside, related
from probkit.errors import LimitError, ProbkitError, UnsupportedError
from probkit.numbers.arithmetic import expression
from probkit.numbers.comparison import differs, sample_points
from probkit.numbers.conversion import as_outcome, exact, is_number
from probkit.numbers.float_literals import called
from probkit.numbers.large import Large, substituted
from probkit.numbers.lazy import has_symbols, holds_symbolic, is_symbolic
from probkit.numbers.rounding import remainder
from probkit.numbers.watching import Watch, misreadings, operands_of, watched
from probkit.symbolic.singularities import Point

if TYPE_CHECKING:
    from probkit.engine.infinite.latents import Latents


_ADVICE = "use sympy.exp for math.exp, sympy.Eq for ==, and sympy.Piecewise for if and else"
_STEPS_TO_TRACE = 200
_LARGEST_TRIED = 10_000  # the function may take a power or a factorial of it
_TOO_MANY = "calling the function on symbols", "give its argument fewer values"
# To these, a symbol is an indeterminate and no number: gcd(k, 3) is 1.
_FORMAL = ("sympy.polys", "sympy.ntheory")
_LOOKS_UP = "looks the symbol up in a set or a mapping"
_SEARCHES = frozenset(["get", "pop", "setdefault", "__contains__", "__getitem__"])
_REWRITINGS = ("factor", "cancel", "together", "apart")
_BY_SPELLING = {
    **dict.fromkeys(["__eq__", "__ne__"], "uses == or in, which a symbol cannot answer"),
    **dict.fromkeys(["__str__", "__repr__", "__format__"], "turns the symbol into text"),
    "__class__": "asks for the symbol's type",
}
_DIVISOR_PLACES = {
    f"__{side}{name}__": place
    for name in ("truediv", "floordiv", "mod")
    for side, place in (("", 1), ("r", 0))
}


class Unknown:
    """A formula whose `==` gives a condition, so that `k % 2 == 0` means what it says."""

    _op_priority = 100  # sympy leaves mixed arithmetic to the operand with the higher one

    def __init__(self, value: sympy.Expr) -> None:
        self._value = value

    def _sympy_(self) -> sympy.Expr:
        return self._value

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._value, name)

    @property  # type: ignore[misc]  # isinstance reads it, and so can be watched
    def __class__(self) -> type:
        return Unknown

    def __hash__(self) -> int:
        return hash(self._value)

    def __repr__(self) -> str:
        return "a symbol"

    def __bool__(self) -> bool:
        raise TypeError("the truth of a symbol is not known")


def _arithmetic(name: str, reflected: bool) -> Callable[..., Any]:
    def method(self: Unknown, *others: Any) -> Any:
        values = [self._value, *[expression(exact(other)) for other in as_outcome(others)]]
        apply = remainder if name == "mod" else getattr(operator, name)
        return Unknown(apply(*(values[::-1] if reflected else values)))

    method.__code__ = method.__code__.replace(co_name=f"__{'r' * reflected}{name}__")
    return method


def _comparing(sign: str) -> Callable[..., Any]:
    def condition(self: Unknown, other: Any) -> Any:
        operand = as_outcome(_bare(other))
        return related(sign, self._value, read_beside(self._value, operand))

    return condition


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "neg", "pos", "abs"):
    setattr(Unknown, f"__{_name}__", _arithmetic(_name, reflected=False))
    setattr(Unknown, f"__r{_name}__", _arithmetic(_name, reflected=True))
for _sign, _function in COMPARISONS.items():
    setattr(Unknown, f"__{_function.__name__}__", _comparing(_sign))


def _each(change: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(_each(change, part) for part in value)
    return change(value) if has_symbols(value) else value


def _wrapped(value: sympy.Expr) -> Any:
    """A continuous variable goes in as the symbol itself, which all of sympy accepts."""
    return value if value.is_Symbol and not value.is_integer else Unknown(value)


def _bare(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_bare, value))
    return value._sympy_() if type(value) is Unknown else value


class _Trace(Watch):
    """What a function asks of formulas in some symbols, and the formulas that it gets back."""

    def __init__(self, symbols: set[sympy.Symbol]) -> None:
        super().__init__()
        self.symbols = symbols
        self.formulas: list[sympy.Basic] = []
        self.divisors: list[sympy.Expr] = []
        self.hashed: set[sympy.Basic] = set()
        self.codes: set[CodeType] = set()
        self._name = ""  # of the call under way
        self._asked: list[sympy.Basic] = []  # its watched arguments

    def _is_watched(self, value: object) -> bool:
        return isinstance(value, sympy.Basic) and not self.symbols.isdisjoint(value.free_symbols)

    def is_doubtful(self, value: Any) -> bool:
        return self._is_watched(value) or super().is_doubtful(value)

    def in_function(self, frame: FrameType, event: str, argument: Any) -> Any:
        self.codes.add(frame.f_code)
        self.faults += [_BY_SPELLING["__class__"]] * ("type" in frame.f_code.co_names)
        # If the error ends the call, that is what is reported.
        is_caught = event == "exception" and issubclass(argument[0], TypeError | AttributeError)
        self.faults += ["catches an error that the symbol causes"] * is_caught
        return super().in_function(frame, event, argument)

    def entered(self, frame: FrameType) -> None:
        name = frame.f_code.co_name
        operands = list(map(_bare, operands_of(frame)))
        self._name, self._asked = name, list(filter(self._is_watched, operands))
        if self._asked:
            self.faults += misreadings(frame, operands)
        else:
            super().entered(frame)
        if name in _DIVISOR_PLACES:
            self.divisors += filter(self._is_watched, [operands[_DIVISOR_PLACES[name]]])

    def left(self, frame: FrameType, returned: Any) -> None:
        """An answer in Python's own types can only have come from the formula's spelling."""
        module = frame.f_globals["__name__"]
        unknown = returned is None and (module.startswith("sympy") or self._name == "__getattr__")
        formal = module.startswith(_FORMAL) and self._name not in _REWRITINGS
        spelled = self._name in _BY_SPELLING and module != "fractions"
        plain = unknown or formal or spelled or isinstance(returned, int | str)
        self.formulas += filter(self._is_watched, [_bare(returned)])
        if self._name == "__hash__":
            self.hashed.update(self._asked)
            self.faults += [_LOOKS_UP] * bool(self._asked and _searches(frame.f_back))
        elif self._asked and plain and self._name not in ("__init__", "condition"):
            self.faults.append(_BY_SPELLING.get(self._name, "asks what a symbol cannot answer"))
        self._name, self._asked = "", []

    def constants(self) -> set[sympy.Rational]:
        """The numbers at which the function is most likely to depart from its formula."""
        typed = (c for code in self.codes for c in code.co_consts if type(c) is int)
        found = sympy.Tuple(*self.formulas, *typed).atoms(sympy.Rational)
        return {number for number in found if abs(number) <= _LARGEST_TRIED}

    def gaps(self, result: Any) -> list[Gap]:
        """Where the formula has no value. A function that catches errors may still have one."""
        gaps = self._gaps_met(result)
        if any(opmap["PUSH_EXC_INFO"] in code.co_code[::2] for code in self.codes):
            doubt = _refusal("it catches errors, which a symbol does not cause where a number does")
            return [Gap(gap.where, doubt) for gap in gaps]
        return gaps

    def _gaps_met(self, result: Any) -> list[Gap]:
        """Those of the result, and those that algebra cancelled on the way: sqrt(z)**2 is z."""
        kept = gaps_of(_numbers_in(result))
        met = gaps_of(self.formulas)
        met += [gap for d in self.divisors for gap in gaps_of_power(d, sympy.S.NegativeOne)]
        if not met:
            return kept
        # A gap that is still in the result is already limited to the piece that has it.
        present = _comparisons(gaps_of(list(_parts(_numbers_in(result)))))
        cancelled = [gap for gap in met if not _comparisons([gap]) <= present]
        if sympy.Tuple(*filter(has_symbols, _numbers_in(result))).has(sympy.Piecewise):
            doubt = _refusal("a root or a divisor cancels in it, and may be in any of its pieces")
            cancelled = [Gap(gap.where, doubt) for gap in cancelled]
        return kept + cancelled


def _searches(frame: FrameType | None) -> bool:
    """May the instruction under way be a search, and not the making of a table?"""
    if frame is None:
        return False
    name = opname[frame.f_code.co_code[frame.f_lasti]]
    is_method = "CALL" in name and not _SEARCHES.isdisjoint(frame.f_code.co_names)
    return is_method or name.startswith(("CONTAINS_OP", "BINARY_"))


def _keys_in(result: Any) -> set[sympy.Basic]:
    """The formulas among the outcomes of a table, which Python had to hash."""
    values = result.parameters.values() if isinstance(result, Distribution) else ()
    keys = (key for table in values if isinstance(table, dict) for key in table)
    return set(filter(is_symbolic, _numbers_in(tuple(keys))))


def _comparisons(gaps: list[Gap]) -> set[sympy.Basic]:
    return set(sympy.Tuple(*[gap.where for gap in gaps]).atoms(sympy.Rel))


def _parts(values: list[Any]) -> Iterator[sympy.Basic]:
    for value in filter(has_symbols, values):
        yield from value.atoms(sympy.Pow, sympy.Function)


def _is_steep(part: sympy.Basic) -> bool:
    is_factorial = isinstance(part, sympy.factorial | sympy.gamma | sympy.binomial)
    return is_factorial or bool(part.is_Pow and part.exp.free_symbols)


def _numbers_in(result: Any) -> list[Any]:
    """A result's numbers: for a distribution, its parameters or its table."""
    if isinstance(result, Distribution):
        own = hasattr(result, "variables")  # a density's own variable is no parameter
        return [] if own else _numbers_in(tuple(result.parameters.values()))
    if isinstance(result, dict):
        return _numbers_in(tuple(result.items()))
    return (
        [n for part in result for n in _numbers_in(part)] if isinstance(result, tuple) else [result]
    )


def _symbols_in(value: Any) -> set[sympy.Symbol]:
    if isinstance(value, tuple):
        return set().union(*map(_symbols_in, value))
    return value.free_symbols if is_symbolic(value) else set()


def traced(
    function: Callable[[Any], Any],
    value: Any,
    latents: Latents | None,
    read: Callable[[Any], Any] = lambda result: result,
) -> tuple[Any, list[Gap]]:
    """The function's result at a value that may hold symbols, after `read`, and its gaps."""
    if not (symbols := _symbols_in(value)):
        return read(called(watched(function, [value]), value)), []
    spend(_STEPS_TO_TRACE, *_TOO_MANY)
    trace = _Trace(symbols)
    try:
        result = _bare(trace.call(function, _each(_wrapped, value)))
    except ProbkitError:
        raise
    except (AttributeError, TypeError, LookupError, ValueError, NotImplementedError) as error:
        raise _refusal(f"it fails with a {type(error).__name__}") from error
    result = read(result)
    if not trace.hashed <= _keys_in(result):
        trace.faults.append(_LOOKS_UP)
    if trace.faults:
        raise _refusal(f"it {trace.faults[0]}")
    spend(_STEPS_TO_TRACE * len([*trace.formulas, *_numbers_in(result)[1:]]), *_TOO_MANY)
    gaps = trace.gaps(result)
    # The functions that one line of a loop makes share their code.
    key = getattr(function, "__code__", function), fingerprint(result)
    verified = latents.verified if latents and isinstance(result, Hashable) else None
    if verified is not None and key in verified:
        return result, gaps
    plain = islice(sample_points(symbols), 6)
    steep = sympy.Tuple(*filter(_is_steep, _parts(trace.formulas)))
    for point in latents.points(symbols, trace.constants()) if latents else plain:
        spend(6 * _STEPS_TO_TRACE, *_TOO_MANY)
        if any(_is_in(gap, point) for gap in gaps):
            continue
        if steep and substituted(steep, point).has(Large):  # the function would write it out
            continue
        number = _each(lambda part, point=point: part.xreplace(point), value)  # type: ignore[misc]  # binds point
        if (agrees := _is_faithful(lambda x: read(function(x)), number, result, point)) is None:
            there = all_true(*[related("==", symbol, point[symbol]) for symbol in symbols])
            gaps, verified = [*gaps, Gap(there, _refusal("it fails at one of the numbers"))], None
        elif not agrees:
            raise _refusal("its result does not hold for every number put in place of the symbol")
        if hasattr(result, "variables"):  # checking a density takes long
            break
    if verified is not None:
        verified.add(key)
    return result, gaps


def _is_in(gap: Gap, point: Point) -> bool:
    try:
        return sympy.sympify(gap.where).xreplace(point) is sympy.true
    except TypeError:  # it compares a number that is not real
        return True


def _is_faithful(
    function: Callable[[Any], Any], number: Any, formula: Any, point: Point
) -> bool | None:
    """None if it has no value there. It gets Python's numbers, or else sympy's."""
    for as_argument in (as_outcome, partial(_each, sympy.S)):
        try:
            return _agrees(formula, called(function, as_argument(number)), point)
        except LimitError:
            raise
        except (ProbkitError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
            continue
    if isinstance(formula, Distribution):  # whose conditions must say that it has none
        return sympy.And(*formula.conditions()).xreplace(point) is not sympy.true
    return None


def _agrees(general: Any, particular: Any, point: Point) -> bool:
    if isinstance(general, Distribution):
        if type(general) is not type(particular):
            return False
        if hasattr(general, "variables"):
            return True
        general, particular = general.parameters, particular.parameters
    if isinstance(general, dict) and isinstance(particular, dict):
        if any(map(holds_symbolic, general)):
            outcomes = (_each(lambda part: part.xreplace(point), x) for x in general)
            general = merged(zip(map(as_outcome, outcomes), general.values(), strict=True))
        keys = general | particular
        return all(_agrees(general.get(k, 0), particular.get(k, 0), point) for k in keys)
    if isinstance(general, tuple) and isinstance(particular, tuple):
        pairs = zip(general, particular, strict=False)
        return len(general) == len(particular) and all(_agrees(a, b, point) for a, b in pairs)
    expected = general.xreplace(point) if is_symbolic(general) else general
    if isinstance(expected, bool) or expected is sympy.true or expected is sympy.false:
        return bool(expected) == bool(particular)
    if not is_symbolic(expected) and not is_number(expected):
        return bool(expected == particular)
    if not is_number(expected) or expected == particular:
        return True
    # The function may hold a symbol of the distribution's, to which the point gives a value.
    found = as_outcome(particular.xreplace(point) if is_symbolic(particular) else particular)
    return is_number(found) and not differs(expression(expected), expression(found), 1)


def _refusal(what: str) -> UnsupportedError:
    return UnsupportedError(
        f"on a continuous or countable variable the function is passed a symbol, and {what}: "
        f"{_ADVICE}"
    )
