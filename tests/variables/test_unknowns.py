"""Unknown events and variables: laws for every space, and what stated facts imply."""

import pickle
from fractions import Fraction as F
from itertools import combinations, product
from math import prod
from random import Random

import numpy as np
import pytest
import sympy
from scipy.optimize import linprog

from probkit import (
    SD,
    Corr,
    Cov,
    Die,
    E,
    InputError,
    LimitError,
    P,
    RandomVariable,
    SampleSpace,
    UndefinedError,
    UnsupportedError,
    Var,
    VerificationError,
    any_of,
    bounds,
    deduce,
    entropy,
    equivalent,
    independent,
    max_of,
    min_of,
    unknown_events,
    unknown_variables,
)
from probkit.derivation.working import Derivation
from probkit.variables.unknowns import derive_bounds, derive_value

A, B, C = unknown_events("A B C")
X, Y, Z = unknown_variables("X, Y, Z")
p, a, b = sympy.symbols("p a b", positive=True)
INDEPENDENT = {P(A, B) - P(A) * P(B): 0}


def test_answers_print_as_a_book_writes_them():
    assert str(P(A.union(B))) == "P(A) + P(B) - P(A, B)"
    assert str(Var(X + Y)) == "Var(X) + Var(Y) + 2*Cov(X, Y)"
    assert str(Var(a * X + b, given=A)) == "a**2*Var(X | A)"
    assert sympy.latex(P(A, X >= 2) + E(X**3)) == r"P(A, X  \ge  2) + E(X^{3})"


@pytest.mark.parametrize(
    ("left", "right", "is_law"),
    [
        (P(~A, ~B), 1 - P(A.union(B)), True),
        (P(A), P(A, given=B) * P(B) + P(A, given=~B) * P(~B), True),
        (P(A, given=B), P(B, given=A), False),
        (P(A, B), P(A) * P(B), False),
        (E(X), E(X, given=A) * P(A) + E(X, given=~A) * P(~A), True),
        (E((X - E(X)) ** 2), Var(X), True),
        (E(max_of(X, Y) + min_of(X, Y)), E(X) + E(Y), True),
        (P((X - 1) ** 2 >= 4), P(abs(X - 1) >= 2), True),
        (P(X > 1), P(X >= 1), False),
        (E(X * (X == 3).indicator), 3 * P(X == 3), True),
        (Corr(2 * X + 2 * Y, X + Y), 1, True),
        (Corr(X + Y, X - Y), Cov(X + Y, X - Y) / SD(X + Y) / SD(X - Y), True),
        (SD(X + Y), SD(X) + SD(Y), False),
    ],
)
def test_laws_are_proved_and_other_claims_are_refuted(left, right, is_law):
    assert equivalent(left, right) is is_law


def test_a_law_that_rests_on_an_inequality_is_never_called_false():
    with pytest.raises(UnsupportedError):
        equivalent(sympy.Max(P(A), P(A, B)), P(A))


def test_events_compare_as_sets():
    assert ~A.union(B) == ~A & ~B
    assert (A & B) <= A
    assert not A <= B


QUESTIONS = [
    lambda A, B, X, Y: P(A ^ B, given=X > 0),
    lambda A, B, X, Y: Var(X - 2 * Y, given=~A),
    lambda A, B, X, Y: Cov(X * Y, B.indicator),
    lambda A, B, X, Y: E(abs(X - 1), given=X >= -1),
    lambda A, B, X, Y: E(X**2 * Y, given=X + Y <= 1),
    lambda A, B, X, Y: P(X * Y > 0, A.indicator + B.indicator == 1),
    lambda A, B, X, Y: E(max_of(X, 1) * min_of(Y, 0)),
]


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_formula_has_the_right_value_in_a_concrete_space(question):
    random = Random(1)
    rows = [
        (i, *random.choices([0, 1], k=2), *random.choices(range(-2, 3), k=2)) for i in range(60)
    ]
    outcome = SampleSpace(rows).variable(lambda row: row)
    u, v, x, y = outcome[1] == 1, outcome[2] == 1, outcome[3], outcome[4]
    formula = question(A, B, X, Y)
    # The name of each symbol is the query that it stands for.
    names = {"A": u, "B": v, "X": x, "Y": y, "P": P, "E": E, "Var": Var, "Cov": Cov}
    queries = {s: s.name.replace(" | ", ", given=[", 1) for s in formula.free_symbols}
    queries = {s: q[:-1] + "])" if "[" in q else q for s, q in queries.items()}
    values = {s: sympy.Rational(eval(q, names)) for s, q in queries.items()}
    assert formula.xreplace(values) == question(u, v, x, y)


VALUES = [
    (P(~A, ~B), {P(A): "0.6", P(B): "0.3", P(B, given=A): "0.25"}, F(1, 4)),
    (P(A), {P(A.union(B)): "0.7", P(A.union(~B)): "0.9"}, F(3, 5)),
    (P(A, B, C), {P(A): 1, P(B): 1, P(C): "0.3"}, F(3, 10)),
    (P(A, given=B), {P(A): 1}, 1),
    (P(A.union(B)), {P(A): "1/2", P(B): "1/3", **INDEPENDENT}, F(2, 3)),
    (P(A), {P(A): P(B), P(A.union(B)): "0.64", **INDEPENDENT}, F(2, 5)),
    (P(A), {P(A): P(B), P(A.union(B)): "0.5", **INDEPENDENT}, 1 - sympy.sqrt(2) / 2),
    (P(~A, B) - P(~A) * P(B), INDEPENDENT, 0),
    (
        P(A, given=B),
        {P(A): p, P(B, given=A): a, P(B, given=~A): b},
        a * p / (a * p + b * (1 - p)),
    ),
    (Var(2 * X - Y), {Var(X): 4, Var(Y): 9, Corr(X, Y): "1/2"}, 13),
    (Var(Y), {SD(X): 2, Corr(X, Y): "1/2", Var(X + Y): 19}, 9),
    (Corr(2 * X + 1, -Y), {Corr(X, Y): "0.3"}, F(-3, 10)),
    (Cov(X, Y), {Var(X): 0}, 0),
    (Corr(X, Z), {Corr(X, Y): 1, Corr(Y, Z): "1/2"}, F(1, 2)),
    (E((X + 2) ** 2), {E(X): 1, Var(X): 5}, 14),
    (E(X), {P(A): "0.3", E(X, given=A): 10, E(X, given=~A): 20}, 17),
    (E(X + Y), {E(X): 1, E(Y): 2, P(X >= 0): 1}, 3),
    (P(X > 10), {E(X): 10, Var(X): 0}, 0),
]


@pytest.mark.parametrize(("amount", "facts", "value"), VALUES)
def test_deduce_finds_what_the_facts_fix(amount, facts, value):
    assert equivalent(deduce(amount, facts), value)
    working = pickle.loads(pickle.dumps(derive_value(amount, facts)))
    assert working.verify()
    assert equivalent(working.result, value)


RANGES = [
    (P(A, B), {P(A): "0.9", P(B): "0.4"}, F(3, 10), F(2, 5)),  # Fréchet
    (P(A, given=B), {P(A): "0.9", P(B): "0.4"}, F(3, 4), 1),
    (P(A, given=B), {P(A): "0.9"}, 0, 1),
    (P(A), {P(B, given=A): "1/2", P(B): "0.1"}, 0, F(1, 5)),
    (P(X >= 30), {E(X): 10, P(X >= 0): 1}, 0, F(1, 3)),  # Markov
    (P(X >= 30), {E(X): 10}, 0, 1),
    (P(X >= 4), {E(X): 3, P(X >= 0, X <= 4): 1}, 0, F(3, 4)),
    (P(abs(X - 10) >= 6), {E(X): 10, Var(X): 4}, 0, F(1, 9)),  # Chebyshev
    (P(abs(X - E(X)) < 6), {E(X): 10, SD(X): 2}, F(8, 9), 1),
    (P(X >= 16), {E(X): 10, Var(X): 4}, 0, F(1, 10)),  # Cantelli
    (P(X >= 9), {E(X): 10, Var(X): 4}, F(1, 5), 1),
    (P(abs(X - b) >= 3 * a), {E(X): b, Var(X): a**2}, 0, F(1, 9)),
    (P(4 * a <= X), {E(X): a, P(X >= 0): 1, Var(Y): 2}, 0, F(1, 4)),
    (P(abs(X) >= 2), {E(X**4): 3}, 0, F(3, 16)),
    (Var(X), {E(X): "1/3", P(X >= 0, X <= 1): 1}, 0, F(2, 9)),  # Bhatia and Davis
    (P(abs(X - Y) > 6), {E(X): E(Y), Var(X): 1, Var(Y): 4, Cov(X, Y): 1}, 0, F(1, 12)),
    (SD(X + Y), {SD(X): 2, SD(Y): 3}, 1, 5),
    (Corr(X, Z), {Corr(X, Y): "0.9", Corr(Y, Z): "0.9"}, F(31, 50), 1),
    (E(X), {E(X**2): 4}, -2, 2),
    (E(X**2), {E(X): 3}, 9, sympy.oo),
]


@pytest.mark.parametrize(("amount", "facts", "low", "high"), RANGES)
def test_bounds_are_the_classical_inequalities(amount, facts, low, high):
    assert bounds(amount, facts) == (low, high)
    working = derive_bounds(amount, facts)
    assert working.verify()
    assert working.result == (low, high)


def _by_scipy(top, bottom, rows):
    """The range of top/bottom over weights that give each row the sum 0; None if there are none."""
    equations = {"A_eq": np.array([*rows, bottom], float), "b_eq": [0] * len(rows) + [1]}
    ends = [linprog(side * np.array(top, float), **equations) for side in (1, -1)]
    return None if ends[0].status == 2 else (ends[0].fun, -ends[1].fun)


@pytest.mark.parametrize("seed", range(25))
def test_bounds_on_events_agree_with_scipy(seed):
    random = Random(seed)
    atoms = [u & v & w for u, v, w in product([A, ~A], [B, ~B], [C, ~C])]

    def event():
        chosen = np.array([random.random() < 0.5 for _ in atoms])
        chosen[random.randrange(8)] = True
        return any_of([atom for atom, take in zip(atoms, chosen, strict=True) if take]), chosen

    stated = [(*event(), F(random.randint(1, 9), 10)) for _ in range(random.randint(2, 5))]
    facts = {P(e): value for e, _, value in stated}
    rows = [chosen - float(facts[P(e)]) for e, chosen, _ in stated]
    (asked, top), (given, bottom) = event(), event()
    if _by_scipy(top, np.ones(8), rows) is None:
        with pytest.raises(InputError):
            bounds(P(asked), facts)
    elif (expected := _by_scipy(top & bottom, bottom, rows)) is not None:
        assert bounds(P(asked, given=given), facts) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("seed", range(8))
def test_bounds_on_a_variable_agree_with_scipy_on_a_fine_grid(seed):
    random = Random(seed)
    low, high = sorted(random.sample(range(1, 10), 2))
    mean, variance = random.randint(3, 7), random.randint(1, 9)
    x = np.concatenate([np.linspace(0, 10, 501), [low - 1e-7, high + 1e-7]])
    rows = [x - mean, (x - mean) ** 2 - variance]
    expected = _by_scipy((x >= low - 1e-9) & (x <= high + 1e-9), np.ones(len(x)), rows)
    facts = {E(X): mean, Var(X): variance, P(X >= 0, X <= 10): 1}
    assert bounds(P(low <= X, high >= X), facts) == pytest.approx(expected, abs=1e-4)


def test_six_events():
    events = unknown_events("A B C D G H")
    groups = (group for size in range(2, 7) for group in combinations(events, size))
    facts = {P(e): "0.3" for e in events} | {P(*group): prod(map(P, group)) for group in groups}
    assert deduce(P(any_of(events)), facts) == 1 - F(7, 10) ** 6


@pytest.mark.parametrize(
    ("amount", "facts", "message"),
    [
        (P(A, B), {P(A): "0.9", P(B): "0.4"}, "3/10 and 2/5"),
        (Var(X + Y), {Var(X): 4, Var(Y): 9}, "1 and 25"),
        (P(A), {P(A, B): "1/6", P(~A, ~B): "1/3", **INDEPENDENT}, "1/3 or 1/2"),
        (P(A, B), INDEPENDENT, "open"),
        (P(A, given=B), {P(B): 0}, "probability 0"),
    ],
)
def test_what_the_facts_leave_open_is_undefined(amount, facts, message):
    with pytest.raises(UndefinedError, match=message):
        deduce(amount, facts)


@pytest.mark.parametrize(
    "facts",
    [
        {Var(X): -1},
        {Corr(X, Y): 2},
        {SD(X): -2},
        {P(A): 1 + p},
        {P(A): "0.3", P(A, B): "0.4"},
        {P(B): 0, P(A, given=B): "1/2"},
        {E(X): 3, E(X**2): 8},
        {E(X): 0, P(X > 0): 1},
        {Corr(X, Y): "0.9", Corr(Y, Z): "0.9", Corr(X, Z): 0},
        {P(A, B): "0.4", P(~A, ~B): "0.4", **INDEPENDENT},
    ],
)
def test_impossible_facts_are_named(facts):
    harmless = {E(Y): 123} if len(set(str(facts)) & set("XYZ")) > 1 else {P(C): "0.123"}
    with pytest.raises(InputError, match="no probability space") as caught:
        deduce(next(iter(harmless)), harmless | facts)
    assert all(str(amount) in str(caught.value) for amount in facts)
    assert "123" not in str(caught.value)


@pytest.mark.parametrize(
    "call",
    [
        lambda: independent(A, B),
        lambda: entropy(X),
        lambda: X.distribution(),
        lambda: E(X * RandomVariable(Die())),
        lambda: P(RandomVariable(Die()) > 2, given=A),
        lambda: E(1 / X),
        lambda: P(X > 0, X + Y > 0),
        lambda: bounds(P(A.union(B)), INDEPENDENT),
        lambda: deduce(P(A), {P(B, given=A): (t := sympy.Symbol("t")), P(A, B): t / 2}),
    ],
)
def test_what_cannot_be_proved_is_refused(call):
    with pytest.raises(UnsupportedError):
        call()


def test_bad_arguments_and_large_problems():
    for call in (lambda: unknown_events("A A"), lambda: deduce(A, {}), lambda: deduce(P(A), [1])):
        with pytest.raises(InputError):
            call()
    with pytest.raises(LimitError):
        P(any_of(unknown_events([f"A{i}" for i in range(40)])))


def test_unknowns_pickle_as_themselves():
    assert E(pickle.loads(pickle.dumps(A.indicator))) == P(A)
    assert P(pickle.loads(pickle.dumps(A)), B) == pickle.loads(pickle.dumps(P(A, B)))


@pytest.mark.parametrize(
    "working",
    [
        derive_value(*VALUES[0][:2]),
        derive_value(*VALUES[5][:2]),
        derive_bounds(*RANGES[4][:2]),
        derive_bounds(*RANGES[7][:2]),
        derive_bounds(*RANGES[16][:2]),
    ],
)
def test_verify_catches_a_changed_number_in_any_step(working):
    checked = [step for step in working.steps if getattr(step, "check", None)]
    assert len(checked) > 1
    for step in checked:
        lines = [list(line) for line in step.statements]
        line = next(line for line in lines[::-1] if not isinstance(line[-1], str) or len(line) > 3)
        place = max(i for i, part in enumerate(line) if not isinstance(part, str))
        line[place] += sympy.Rational(1 if " ≥ " in line else -1, 7)
        wrong = type(step)(step.reason, lines, step.check, *step.arguments, result=step.result)
        steps = [wrong if other is step else other for other in working.steps]
        with pytest.raises(VerificationError):
            Derivation("", steps, working.result).verify()


REAL = sympy.Symbol("t", real=True)


@pytest.mark.parametrize(
    ("amount", "facts"),
    [
        (P(A), {P(A): p + 1 / p}),
        (P(A), {P(A): REAL, P(B): REAL + 2, P(A, B): 0}),
        (Var(X), {Var(X): -(REAL**2) - p}),
        (Corr(X, Y), {Var(X): REAL, Var(Y): REAL, Cov(X, Y): 2 * REAL}),
    ],
)
def test_facts_that_hold_at_no_value_of_their_symbols(amount, facts):
    with pytest.raises((InputError, UnsupportedError), match="no probability space"):
        deduce(amount, facts)


def test_facts_in_symbols_leave_an_amount_open_only_in_spaces_that_exist():
    assert deduce(P(~A), {P(A): REAL - 100}) == 101 - REAL
    with pytest.raises(UndefinedError, match="open"):
        deduce(P(A, B), {P(A): a, P(B): b})
    with pytest.raises(UnsupportedError):  # t must be 0, and then so is the answer
        deduce(P(A, B), {P(A): REAL, P(B): -REAL})


@pytest.mark.parametrize(
    ("amount", "facts"),
    [
        (REAL * E(X), {}),  # 0 at t = 0
        (E(Y), {E(X): sympy.sqrt(E(Y))}),  # never negative
        (P(A), {(P(A) - p) * (P(A) - 2 * p): 0}),  # 2 p may be above 1
    ],
)
def test_bounds_that_would_be_too_wide_are_refused(amount, facts):
    with pytest.raises(UnsupportedError):
        bounds(amount, facts)


def test_a_question_that_the_facts_give_no_value():
    for amount, facts in [
        (sympy.log(P(A)), {P(A): 0}),
        (P(1 / E(X) < X), {E(X): 0}),
        (P(A, given=A), {P(A): 0}),
        (1 - P(A, given=~A), {P(A): 1}),
        (P(B, given=A) + Cov(Y, Z), {P(A): 0, P(A, B): 0, Cov(Y, Z): 1}),
    ]:
        with pytest.raises(UndefinedError):
            deduce(amount, facts)


def test_one_cut_in_two_spellings():
    assert (sympy.log(4) < X) == (2 * sympy.log(2) < X)


def test_facts_that_hold_only_where_a_symbol_is_0_are_no_contradiction():
    with pytest.raises(UnsupportedError, match="t = 0"):
        deduce(P(A), {P(A, B): 0, P(A, given=B): REAL})
    with pytest.raises(UnsupportedError, match="t = 0"):
        deduce(Var(X), {REAL * Var(X): -REAL})


def test_a_certainty_given_a_condition_has_its_value_where_that_can_hold():
    assert deduce(P(A, given=A), {P(A): "1/2"}) == 1
    assert equivalent(P(A, given=A) * P(A) + P(A, given=~A) * P(~A), P(A))


def test_facts_about_separate_events_are_tied_by_their_symbols():
    with pytest.raises(InputError, match="no probability space"):
        deduce(P(A), {P(A): REAL, P(B): REAL + 2})
    assert deduce(P(A), {P(A): REAL, P(B): REAL + 1}) == REAL  # they hold at 0


def test_a_fact_of_very_high_degree_is_past_the_limit():
    with pytest.raises(LimitError):
        deduce(P(A), {P(A) ** 10**6 + P(A): "1/2"})


def test_a_range_of_trial_values_may_end_at_a_formula():
    with pytest.raises((UndefinedError, UnsupportedError)):  # the means are free
        deduce(Corr(X, Y), {Var(X): a, E(X * Y): sympy.Symbol("c"), Var(Y): "1/2"})


def test_no_variance_given_an_event_that_the_facts_rule_out():
    (x,) = unknown_variables("X")
    with pytest.raises(UndefinedError):
        deduce(Var(x, given=x == 1), {P(x == 1): 0})
