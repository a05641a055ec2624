"""Working ends in the plain answer, fits a page, and says which rule it used."""

import pickle
import re
import subprocess
import sys

import pytest
import sympy

import probkit as pk
from probkit import Bernoulli, Die, E, Gaussian, P, Poisson, Uniform, Var, explain, iid
from probkit import RandomVariable as RV
from tests.working.textbook import ANSWERS, ask, n

t, x, y = sympy.symbols("t x y")
lam = sympy.Symbol("lam", positive=True)
X, Y = iid(Die(), 2)
U, V = iid(Uniform(0, 1), 2)
N, T = RV(Poisson(3), "N"), RV(pk.Exponential(2), "T")
A, B = pk.unknown_events("A B")
rolls, tosses = pk.trials(Die()), pk.trials(pk.Categorical.uniform("HT"))
urn = pk.draw({"red": 3, "blue": 5}, 4, replace=False)
hats = pk.draw(range(8), 8, replace=False)
chain = pk.MarkovChain([["1/2", "1/2"], ["1/4", "3/4"]], start=0)
seen = [chain[i].then({0: Bernoulli("1/3"), 1: Bernoulli("4/5")}) == i % 2 for i in range(1, 60)]
tickets = pk.draw(range(1, 21), 3, replace=False)
counts = RV(pk.Multinomial(10, ["0.5", "0.3", "0.2"]))
pair = RV(pk.MultivariateGaussian([0, 1], [[4, 1], [1, 2]]))
square = RV(pk.Continuous(4 * x * y, (x, y), support=[(0, 1), (0, 1)]))
arrivals = pk.PoissonProcess(2)
coin = RV(Bernoulli("0.3"))
noisy = coin.then({0: Gaussian(0, sd=1), 1: Gaussian(2, sd=1)})

RULES = {
    "definition of conditional probability": ask(P, X == 6, given=X + Y >= 11),
    "inclusion-exclusion": ask(P, (X == 6).union(Y == 6)),
    "P(A) + P(B) - P(A, B)": ask(P, A.union(B)),
    "linearity of expectation": ask(E, 2 * X - U),
    "indicator": ask(Var, sum((hats[i] == i).indicator for i in range(8))),
    "sum of 8 indicators": ask(E, hats.fixed_points()),
    "3/8 × 2/7": ask(P, urn[0] == "red", urn[1] == "red"),
    "finite population correction": ask(Var, tickets.total()),
    "C(17, 3)/C(20, 3)": ask(P, tickets.highest() >= 17),
    "every draw misses it": ask(E, pk.draw(range(365), 23, replace=True).count_distinct()),
    "not all are above": ask(E, pk.min_of(iid(Die(), 8))),
    "Σ[k = 41..100]": ask(P, RV(pk.Binomial(100, "1/3")) > 40),
    "within each trial": ask(pk.Cov, counts[0], counts[1]),
    "the other is Gaussian": ask(P, pair[0] > 1, given=pair[1] == 2),
    "product of the margins": ask(pk.independent, square[0], square[1]),
    "point masses": ask(pk.min_of(T, 2).distribution),
    "in the same way": ask(E, sum(RV(pk.Geometric(f"{k}/20")) for k in range(1, 21))),
    "Convolve": ask(P, sum(iid(Die(), 5)) >= 25),
    "Binomial(10, 1/2)": ask(P, sum(iid(Bernoulli("1/2"), 10)) >= 8),
    "Geometric(1/6)": ask(P, rolls.wait_for(6) > 3),
    "first step": ask(Var, tosses.wait_for_sequence("HH")),
    "total variance": ask(Var, N.then(lambda m: pk.Binomial(m, "0.2"))),
    "number of terms": ask(Var, pk.sum_of(iid(Die(), N))),
    "F(x)^n": ask(E, pk.max_of(iid(Uniform(0, 1), n))),
    "independent increments": ask(pk.Cov, arrivals[1], arrivals[3]),
    "Bayes' rule, with densities": ask(P, coin == 1, given=noisy == 1),
    "Go forward": ask(P, chain[59] == 0, given=seen),
    "Viterbi": ask(pk.most_probable, [chain[i] for i in range(4)], given=seen[:3]),
    "by induction": ask(P, chain[n] == 0),
    "[-exp(-2 t)] from 1 to ∞": ask(E, T, given=T > 1),
    "Φ((130 - 100)/15)": ask(Gaussian(100, sd=15).cdf, 130),
    "E[X²] - E[X]²": ask(pk.Exponential(lam).variance),
    "Where t < 3": ask(pk.Exponential(3).mgf, t),
    "first reaches": ask(pk.Binomial(10, "0.3").median),
    "Beta(8, 4)": ask(U.distribution, given=U.then(lambda p: pk.Binomial(10, p)) == 7),
    "Where 1 ≤ t": ask((U + V).distribution),
    "Differentiate": ask((U**2).distribution),
    "2/36": ask((X + Y).distribution),
    "standard deviations": ask(pk.Corr, X, X + Y),
    "root": ask(pk.SD, X),
    "not independent": ask(pk.independent, X, X + Y),
    "chain rule for entropy": ask(pk.entropy, X, given=X % 2),
    "In balance": ask(chain.stationary),
    "come back": ask(chain.return_time, 0),
    "greatest common divisor": ask(chain.period, 0),
    "facts": ask(pk.deduce, P(~A), {P(A): "0.6"}),
    "best bounds": ask(pk.bounds, P(A, B), {P(A): "0.9", P(B): "0.4"}),
}


def page_of(working):
    """Its text, once it is rechecked and seen to fit."""
    lines = str(working).splitlines()
    assert working.verify()
    assert len(lines) <= 60 and max(map(len, lines)) <= 160
    assert not re.search(r"(?<![\w)])_[a-z]|Dummy|Piecewise|<function|0x", str(working))
    return str(working)


@pytest.mark.parametrize("problem", ANSWERS, ids=lambda problem: problem.__name__)
def test_a_textbook_problem_has_working_that_ends_in_its_answer(problem):
    query, arguments, options = problem()
    working = explain(query, *arguments, **options)
    assert not re.search("not rechecked|left out", page_of(working))
    assert working.result == query(*arguments, **options)
    assert working.result is ANSWERS[problem] or pk.equivalent(working.result, ANSWERS[problem])


@pytest.mark.parametrize("words", RULES)
def test_the_rule_that_a_teacher_would_use_is_shown(words):
    query, arguments, options = RULES[words]
    working = explain(query, *arguments, **options)
    assert words in page_of(working) and "not rechecked" not in str(working)
    assert working.result == query(*arguments, **options)
    assert str(pickle.loads(pickle.dumps(working))) == str(working)


def test_the_information_of_a_model_is_derived():
    assert explain(pk.fisher_information, Poisson(lam)).result == 1 / lam


def test_a_mean_given_a_variable_is_worked_at_each_value():
    working = explain(E, X, given=X + Y)
    assert "E[X | X + Y = 9] = 9/2" in page_of(working)
    assert P(working.result == (X + Y) / 2) == 1


def test_names_last_through_then_map_and_arithmetic():
    sick = RV(Bernoulli("1%"), "sick")
    cost = sick.then({0: Die(2), 1: Die(4)}, "days").map(lambda days: 10 * days, "cost")
    text = page_of(explain(E, (cost + 5).named("bill") * 2))
    assert text.startswith("E[2 bill]") and "cost is a function of days" in text
    assert "P(sick = 1)" in text


def test_conditions_may_come_from_a_generator():
    working = explain(E, X, given=(die > 4 for die in (X, Y)))
    assert working.result == 5.5 and "not rechecked" not in page_of(working)


def test_two_variables_of_one_name_are_told_apart():
    assert str(explain(P, RV(Die(), "X") < RV(Die(), "X"))).startswith("P(X < X')")


def test_names_and_labels_stay_text():
    odd = r"\input{x} $5 % <b>" + "\x1b[31m"
    working = explain(P, RV(pk.Categorical({odd: "1/3", "b": "2/3"}), odd) == odd)
    assert "\x1b" not in str(working)
    assert not re.search(r"\\input|(?<!\\)[$%]|\x1b", working.latex())


@pytest.mark.parametrize("size", [30, 300])
def test_a_large_model_fits_the_page(size):
    dice = iid(Die(), size)
    page_of(explain(P, sum(dice) == 3 * size))
    assert f"{size} × Var(X1)" in page_of(explain(Var, sum(dice)))
    page_of(explain(E, sum(RV(Die(k + 1)) for k in range(size))))


def test_an_answer_without_working_says_so():
    working = explain(Gaussian(1, sd=2).modes)
    assert working.result == (1,) and "not rechecked" in page_of(working)


def test_a_limit_too_low_for_the_working_still_gives_the_answer():
    working = explain(E, X, limit=500)
    assert working.result == E(X) and "not rechecked" in page_of(working)


def test_what_the_plain_call_refuses_is_refused():
    with pytest.raises(pk.UndefinedError):
        explain(P, X == 1, given=X > 6)
    with pytest.raises(pk.InputError, match=r"explain\(P, X > 2\)"):
        explain(P(X > 2))


def test_finite_working_needs_no_sympy():
    code = "from probkit import *; import sys; X, Y = iid(Die(), 2)"
    code += "; explain(Var, X, given=X + Y > 9).verify(); assert 'sympy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_book_s_letter_gives_way_to_the_user_s_symbol():
    size = sympy.Symbol("n", integer=True, positive=True)
    assert "n² - 1" not in str(explain(Var, pk.sum_of(iid(Die(), size))))


def test_a_term_in_pieces_is_bracketed():
    arrivals, (s, t) = pk.PoissonProcess(2), sympy.symbols("s t", positive=True)
    assert "otherwise -" not in str(explain(pk.Cov, arrivals[s], arrivals[t]))
