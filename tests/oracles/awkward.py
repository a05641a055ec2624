"""Random queries on which an obvious calculation goes wrong, each with its right answer.

    python -m tests.oracles.awkward --seeds 500 [KIND ...]

A query is text, so that a failure prints what to type. The names in it are those of `grids.py`.
"""

import argparse
import math
import re
import sys
from collections import Counter
from contextlib import suppress
from random import Random
from typing import NamedTuple

import sympy
from scipy import stats

from probkit import InputError, LimitError, ProbkitError, UndefinedError, UnsupportedError
from tests.oracles.grids import NoOracleError, in_probkit, on_grid
from tests.oracles.quadrature import number

DENSITIES = "ZUST"
RELATIONS = ["==", "!=", "<", "<=", ">", ">="]


class Case(NamedTuple):
    query: str
    expected: float
    """nan if there is no finite answer."""
    tolerance: float = 1e-5
    t: object = 0
    """What the symbol t is replaced by, in the answer."""
    is_limit: bool = False
    """The condition has probability 0, so to call the answer undefined is a refusal."""


def gridded(query, t=0):
    return Case(query, on_grid(query, t), 0.008, t)


def _question(random, variable, conditions, bounds=("0", "0", "1")):
    given = random.choice(["", "", *[f", given={condition}" for condition in conditions]])
    event = f"{variable} {random.choice(RELATIONS)} {random.choice(bounds)}"
    return random.choice(
        [
            *[f"P({event}{given})"] * 4,
            f"E({variable}{given})",
            f"Var({variable}{given})",
            f"cdf({variable}, {random.choice(bounds)})",
        ]
    )


def zero_coefficients(random):
    x = random.choice(DENSITIES)
    c = random.choice(
        [
            *["K", "N", "B", "(G - 1)", "(D - 2)", "(N - 1)", "(N - B)", "(K * B)"],
            *["(V < F(1, 4)).indicator", "(N > 1).indicator", "(2 * V).map(floor)"],
            "max_of(2 * V - 1, 0)",
        ]
    )
    variable = random.choice(
        [f"{c} * {x}", f"{c} * {x} + B", f"{c} * ({x} - 1)", f"{x} * {c} + {c}"]
    )
    return gridded(_question(random, variable, [f"{c} == 0", f"{c} < 1", f"{x} > F(1, 2)"]))


def symbolic_coefficients(random):
    x, c = random.choice(DENSITIES + "NGD"), random.choice(["t", "t", "(1 - t)", "t**2"])
    variable = random.choice(
        [f"{x} * {c}", f"{x} * {c} + B", f"{x} * {c} + V", f"max_of({x}, t)", f"abs({x} - t)"]
    )
    query = _question(random, variable, [f"{x} >= t", f"{x} > F(1, 2)"], ("0", "1", "t"))
    return gridded(query, random.choice([0, 0, 1, 1, -1, sympy.Rational(1, 2)]))


def point_masses(random):
    x = random.choice(DENSITIES)
    variable = random.choice(
        [
            *[f"max_of({x}, 0)", f"min_of({x}, 1)", f"min_of(max_of({x}, 0), 1)"],
            *[f"abs({x}) - {x}", f"abs({x}) + abs({x} - 1)", f"({x} > F(1, 2)).indicator * {x}"],
            *[f"B * {x} + (1 - B) * D", f"max_of({x}, B)", f"min_of({x}, N)", f"{x} ** B"],
            *[f"max_of({x}, V) - V", f"(2 * {x}).map(floor) * {x}"],
        ]
    )
    conditions = [f"{variable} == 0", f"{variable} == 1", f"{variable} <= 1", "B == 0"]
    return gridded(_question(random, random.choice([variable] * 3 + [x]), conditions))


def identities(random):
    """Two spellings of one function, or of functions that agree on a part of the line."""
    sides = random.choice(
        [
            ("(X + 1) ** 2", "X**2 + 2 * X + 1"),
            ("(X + V) * (X - V)", "X**2 - V**2"),
            ("(X + B) ** 2", "X**2 + 2 * X + 1"),
            ("X * (X + N)", "X**2"),
            ("(X**2 - 9) / (X + 3)", "X - 3"),
            ("X.map(sin) ** 2 + X.map(cos) ** 2", "1"),
            ("(2 * X).map(sin)", "2 * X.map(sin) * X.map(cos)"),
            ("(X + 1).map(exp)", "X.map(exp) * exp(1)"),
            ("X.map(exp).map(log)", "X"),
            ("(X**2).map(sqrt)", "X"),
            ("(X**2 - 2 * X + 1).map(sqrt)", "1 - X"),
            ("X.map(sin).map(asin)", "X"),
            ("X.map(tan).map(atan)", "X"),
            ("((X**2 + 1) ** 2).map(log)", "2 * (X**2 + 1).map(log)"),
            ("max_of(X, V) + min_of(X, V)", "X + V"),
            ("abs(X) * abs(X - 1)", "X * (1 - X)"),
        ]
    )
    left, right = (side.replace("X", x) for x in random.choice(DENSITIES + "N") for side in sides)
    event = f"{left} {random.choice(RELATIONS)} {right}"
    return gridded(random.choice([f"P({event})", f"P({event})", f"E(D * ({event}).indicator + B)"]))


def partial_functions(random):
    """The algebra that would hide a missing value comes after the function that lacks it."""
    x = random.choice([*DENSITIES, "N", "(D - 2)", "(G - 2)", "(B * U)"])
    value, undone, domain = random.choice(
        [
            (f"{x}.map(sqrt)", "{} ** 2", f"{x} >= 0"),
            (f"({x} ** F(1, 2))", "{} ** 4", f"{x} >= 0"),
            (f"{x}.map(log)", "{}.map(exp)", f"{x} > 0"),
            (f"{x}.map(asin)", "{}.map(sin)", f"abs({x}) <= 1"),
            (f"(1 / {x})", f"{{}} * {x}", f"{x} != 0"),
            (f"(1 / {x})", "1 / {}", f"{x} > 0"),
            (f"{x}.map(lambda v: sqrt(v) ** 2)", "{}", f"{x} >= 0"),
            (f"{x}.map(lambda v: exp(log(v)))", "{}", f"{x} > 0"),
            (f"{x}.map(lambda v: v / v)", "{}", f"{x} != 0"),
        ]
    )
    if "lambda v: " in value and "D" in x and "v / v" not in value:
        raise NoOracleError  # on numbers the function goes through complex values, and has a result
    hidden = random.choice([undone, undone, "{0} - {0}", "0 * {}", "{} ** 0"]).format(value)
    given = random.choice(["", "", f", given={domain}", f", given={x} < 1"])
    queries = [f"E({hidden}{given})", f"P({hidden} < F(1, 2){given})", f"Var({hidden} + B{given})"]
    return gridded(random.choice([*queries, f"P({value} == {value}{given})"]))


def guarded_functions(random):
    """A condition on a partial function, joined to one that rules out where it has no value."""
    x = random.choice(["S", "Z", "(N - 1)", "(S * B)", "(D - 2 + U)", "(G - 2)"])
    value, guard = random.choice(
        [
            (f"{x}.map(sqrt)", f"({x} >= 0)"),
            (f"{x}.map(log)", f"({x} > 0)"),
            (f"{x}.map(log).map(sqrt)", f"({x} > 1)"),
            (f"(1 - {x}).map(sqrt)", f"({x} < 1)"),
            (f"({x} ** F(3, 2))", f"({x} > F(1, 4))"),
            ("(S / N)", "(N > 0)"),
            ("(U / (D - 2))", "(D != 2)"),
        ]
    )
    outer = random.choice(
        ["{}", "(2 * {}).map(floor)", "abs({} - 1)", "max_of({}, F(1, 2))", "min_of({}, V)"]
    )
    test = f"({outer.format(value)} {random.choice(RELATIONS)} {random.choice(['1', 'F(3, 4)'])})"
    event = random.choice(["({0} & {1})", "~({1} & {0})", "(~{0}).union({1})", "{1}.union(~{0})"])
    event = event.format(guard, test)
    queries = [
        f"P({event})",
        f"P(~{event})",
        f"E(D * ({event}).indicator)",
        f"P({guard}, given={event})",
    ]
    return gridded(random.choice(queries))


def heavy_tails(random):
    """H is positive, and its moments are known, with those that are infinite."""
    a = random.randint(1, 3)

    def pareto(m):
        return a / (a - m)

    def inverse_gamma(m):
        return math.gamma(a - m) / math.gamma(a)

    text, moment = random.choice(
        [
            (f"U ** F(-1, {a})", pareto),
            (f"(T / {a}).map(exp)", pareto),
            (f"RV(Continuous({a} / x**{a + 1}, x, support=(1, oo)))", pareto),
            (f"1 / RV(Beta({a}, 1))", pareto),
            (f"1 / RV(Gamma({a}, rate=1))", inverse_gamma),
            (
                f"RV(Gamma({a}, rate=1)).then(Exponential)",
                lambda m: math.gamma(m + 1) * inverse_gamma(m),
            ),
            (f"2 ** RV(Geometric(1 - F(1, {2**a})))", lambda m: (2**a - 1) / (2 ** (a - m) - 1)),
        ]
    )
    # The moment that each query needs, and the answer in terms of the moments.
    query, needed, answer = random.choice(
        [
            ("E(H)", 1, lambda: moment(1)),
            ("Var(H)", 2, lambda: moment(2) - moment(1) ** 2),
            ("E(H * Z)", 1, lambda: 0),
            ("E(H * (D - 2))", 1, lambda: 0),
            ("E(H * (N - 1))", 1, lambda: 0),
            ("E(H**2 * (2 * V - 1))", 2, lambda: 0),
            ("E(H * B, given=B == 0)", 0, lambda: 0),
            ("E(H + V - H)", 0, lambda: 1 / 2),
            ("E(H * Z, given=abs(Z) < 1)", 1, lambda: 0),
            ("E(H.then(lambda h: Gaussian(0, sd=h)))", 1, lambda: 0),
            ("E(H.then(lambda h: Gaussian(0, variance=h**4)))", 2, lambda: 0),
            ("E(H.then(lambda h: Uniform(-h, h)))", 1, lambda: 0),
            ("E(H.then(lambda h: Uniform(-h, h)) ** 3)", 3, lambda: 0),
            ("E(H.then(lambda h: Categorical({-h: '1/2', h: '1/2'})))", 1, lambda: 0),
            ("E(H.then(Poisson))", 1, lambda: moment(1)),
            ("E(H.then(lambda h: Gaussian(h, sd=1)) - H)", 0, lambda: 0),
            ("E(H.then(lambda h: Gaussian(h, sd=h)) - H)", 1, lambda: 0),
            ("Cov(H, Z)", 1, lambda: 0),
            ("Cov(H * Z, H)", 2, lambda: 0),
        ]
    )
    return Case(f"(lambda H: {query})({text})", answer() if needed < a else math.nan)


def observed_values(random):
    """The posterior is the limit of those given ever narrower intervals beside the value."""
    laws = [
        ("Uniform(0, 1)", stats.uniform(0, 1)),
        ("Uniform(-1, 1)", stats.uniform(-1, 2)),
        ("Uniform(-2, 2)", stats.uniform(-2, 4)),
        ("Exponential(2)", stats.expon(scale=1 / 2)),
        ("Gaussian(1, sd=1)", stats.norm(1)),
        ("Beta(2, 1)", stats.beta(2, 1)),
        ("Gamma(2, rate=1)", stats.gamma(2)),
        ("Poisson(1)", stats.poisson(1)),
        ("Bernoulli('1/4')", stats.bernoulli(1 / 4)),
    ]
    # Each function, with the interval on which it is at most v.
    form, below = random.choice(
        [
            ("{}", lambda v: (-math.inf, v)),
            ("-2 * {}", lambda v: (-v / 2, math.inf)),
            ("abs({})", lambda v: (-v, v)),
            ("abs({} - 1)", lambda v: (1 - v, 1 + v)),
            ("{} ** 2", lambda v: (-(v**0.5), v**0.5) if v > 0 else (0, 0)),
            ("{} ** 3", lambda v: (-math.inf, math.copysign(abs(v) ** (1 / 3), v))),
            ("max_of({}, 0)", lambda v: (-math.inf, v) if v > 0 else (0, 0)),
        ]
    )
    (first, one), (second, other) = random.sample(laws, 2)
    value = random.choice([0, 0, 1, 1 / 4])
    width = 1e-14 if value == 0 and "**" in form else 1e-8
    width = width**1.5 if value == 0 and "** 3" in form else width

    def masses(low, high):
        spans = below(value + low * width), below(value + high * width)
        cdfs = ([max(law.cdf(b) - law.cdf(a), 0) for a, b in spans] for law in (one, other))
        return [(end - start) * prior for (start, end), prior in zip(cdfs, (2, 1), strict=True)]

    around = masses(-1, 1)
    sides = [around] if sum(around) > 1e-3 else [masses(-2, -1), masses(1, 2)]
    limits = [side[1] / sum(side) for side in sides if sum(side) > 1e-11]
    if not limits or max(limits) - min(limits) > 1e-4:  # no density, or a jump in it
        raise NoOracleError
    child = form.format(f"B.then({{0: {first}, 1: {second}}})")
    return Case(f"E(B, given={child} == F({round(4 * value)}, 4))", limits[0], 1e-4, is_limit=True)


def symbolic_parameters(random):
    """The answer with a symbol, at an end of its range, is that of the model with the number."""
    law, values = random.choice(
        [
            *[(law, "0 1") for law in ("Bernoulli(t)", "Binomial(3, t)", "Binomial(t, '1/3')")],
            ("Categorical({0: t / 2, 1: 1 - t, 2: t / 2})", "0 1"),
            ("Categorical({t: '1/2', 1: '1/4', 0: '1/4'})", "0 1"),
            ("Geometric(t)", "1 1/2"),
            ("NegativeBinomial(2, t, 'failures')", "1 1/2"),
            ("Poisson(t)", "0 1"),
            ("Die(t)", "1 2"),
            ("Exponential(t)", "1 2"),
            ("Gamma(t, rate=1)", "1 2"),
            ("Beta(t, 1)", "1 2"),
            ("Uniform(0, t)", "1 2"),
            ("Uniform(t, 2)", "0 1"),
            ("Gaussian(t, sd=1)", "0 1"),
        ]
    )
    other = random.choice("TUGNB")
    query = random.choice(
        [
            *["E(X)", "Var(X)", "E(X**3)", "E(1 / (X + 1))", "E(F(1, 2) ** X)", "entropy(X)"],
            *["E(X.map(lambda v: exp(-v)))", "E(X, given=X <= 1)", "E(X, given=X > 0)"],
            *["E(abs(X - 1))", "E(min_of(X, 1))", "E((X - t) ** 2)", "cdf(X, 1)"],
            *[f"P(X {random.choice(RELATIONS)} {bound})" for bound in (0, 1, "t", other, other)],
            *[f"P(X + {other} <= 2)", f"E(X, given=X + {other} == 2)", f"E(max_of(X, {other}))"],
        ]
    )
    query, t = f"(lambda X: {query})(RV({law}))", sympy.Rational(random.choice(values.split()))
    try:
        return Case(query, _value(in_probkit(query, t)), t=t)
    except ProbkitError:
        raise NoOracleError from None


KINDS = {
    kind.__name__: kind
    for kind in (
        zero_coefficients,
        symbolic_coefficients,
        point_masses,
        identities,
        partial_functions,
        guarded_functions,
        heavy_tails,
        observed_values,
        symbolic_parameters,
    )
}


def case_of(kind, seed):
    random = Random(f"{kind} {seed}")
    while True:
        with suppress(NoOracleError):
            return KINDS[kind](random)


def _value(answer):
    found = number(answer)
    return math.nan if found is None else found


def verdict(case):
    """The word right or refused, or a line that says what is wrong."""
    t = sympy.Symbol("t")
    try:
        found = _value(sympy.S(in_probkit(case.query, t)).subs(t, case.t))
    except (UnsupportedError, LimitError, InputError):
        return "refused"
    except UndefinedError:
        if case.is_limit:
            return "refused"
        found = math.nan
    if math.isnan(found) and math.isnan(case.expected):
        return "right"
    if abs(found - case.expected) <= case.tolerance * max(1, abs(case.expected)):
        return "right"
    at = f" at t = {case.t}" * ("t" in re.findall(r"\w+", case.query))
    return f"{case.query}{at} is {found:.6g}, not {case.expected:.6g}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kinds", nargs="*", default=KINDS, help=", ".join(KINDS))
    parser.add_argument("--seeds", type=int, default=100, help="how many queries of each kind")
    parser.add_argument("--start", type=int, default=0, help="the first seed")
    options, faults = parser.parse_args(), 0
    for kind in options.kinds:
        counts = Counter()
        for seed in range(options.start, options.start + options.seeds):
            if (found := verdict(case_of(kind, seed))) not in ("right", "refused", *counts):
                print(f"  {seed}: {found}", flush=True)
            counts[found] += 1
        right, refused = counts.pop("right", 0), counts.pop("refused", 0)
        print(f"{kind}: {right} right, {refused} refused, {counts.total()} wrong", flush=True)
        faults += counts.total()
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
