"""The Poisson process, against simulation and its known laws."""

import math
import pickle
from bisect import bisect
from itertools import accumulate
from random import Random

import pytest
import sympy

import probkit as pk
from probkit import Cov, E, P, PoissonProcess, equivalent

rate, s, t = sympy.symbols("rate s t", positive=True)
n = sympy.Symbol("n", integer=True, positive=True)


class Path:
    """One run of a process of rate 2, with the same methods."""

    def __init__(self, random):
        self.times = list(accumulate(random.expovariate(2) for _ in range(25)))

    def __getitem__(self, time):
        return bisect(self.times, time)

    def arrival(self, k):
        return self.times[k - 1]


PATHS = [Path(random) for random in [Random(1)] for _ in range(6000)]


@pytest.mark.parametrize(
    ("value", "condition"),
    [
        (lambda N: N[1] * N[2], lambda N: N[0.5] > 0),
        (lambda N: N[1], lambda N: N[2] == 3),
        (lambda N: N.arrival(3) - N.arrival(1), lambda N: N[1] != 2),
        (lambda N: N.arrival(2), lambda N: (N[1] < 1.5) & (N[2] >= 3)),
        (lambda N: N[2], lambda N: N.arrival(2) < 1),
        (lambda N: N.arrival(1), lambda N: N[2] - N[1] == 0),
    ],
)
def test_counts_and_arrivals_against_simulation(value, condition):
    process, seen = PoissonProcess(2), [value(path) for path in PATHS if condition(path)]
    mean = sum(seen) / len(seen)
    error = math.sqrt(sum((x - mean) ** 2 for x in seen)) / len(seen)
    assert abs(float(E(value(process), given=condition(process))) - mean) < 4 * error


def test_known_laws():
    N = PoissonProcess(rate)
    assert (N[s + t] - N[s]).distribution() == pk.Poisson(rate * t)
    assert N.arrival(n).distribution() == pk.Gamma(n, rate=rate)
    assert N.arrival(1).distribution(given=N[t] == 1) == pk.Uniform(0, t)
    assert N.arrival(2).distribution(given=N[1] == 5) == pk.Beta(2, 4)
    assert N[1].distribution(given=N[3] == 5) == pk.Binomial(5, "1/3")
    assert (N[t] >= 2) == (N.arrival(2) <= t)
    assert pk.independent(N[s], N[s + t] - N[s])
    assert equivalent(P(N.arrival(1) < PoissonProcess(s).arrival(1)), rate / (rate + s))


def test_times_whose_order_is_not_known():
    N = PoissonProcess(rate)
    found = Cov(N[s], N[t])
    for a, b in [(1, 2), (2, 2), (3, 2)]:
        assert equivalent(found.subs({s: a, t: b}), rate * min(a, b))
    with pytest.raises(pk.UnsupportedError, match="comes first"):
        P(N[s] == 0, N[t] == 1, N[1] == 2)


def test_a_formula_in_the_count_against_the_numbers():
    N = PoissonProcess(2)
    formula = E(N.arrival(1), given=N[3] == n)
    for count in range(1, 7):
        assert formula.subs(n, count) == E(N.arrival(1), given=N[3] == count)


def test_bad_input_and_pickles():
    N = PoissonProcess("1/2", name="N")
    for mistake in (lambda: PoissonProcess(0), lambda: N[-1], lambda: N.arrival(0), lambda: N[1:2]):
        with pytest.raises(pk.InputError):
            mistake()
    assert repr(N) == "<PoissonProcess N of rate '1/2'>"
    N, count = pickle.loads(pickle.dumps((N, N[2])))
    assert Cov(count, N[4]) == 1


def test_a_symbolic_arrival_may_be_the_same_as_another():
    N = PoissonProcess(2)
    for ask in (lambda k: P(N.arrival(k) > N.arrival(1)), lambda k: P(N.arrival(k) <= 1, N[2] > 0)):
        formula = ask(n)
        assert all(equivalent(formula.subs(n, k), ask(k)) for k in (1, 2, 3))


def test_the_time_between_arrivals_that_may_coincide_has_no_one_distribution():
    N = PoissonProcess(2)
    with pytest.raises(pk.UnsupportedError, match=r"write n as 1 \+ m"):
        (N.arrival(n) - N.arrival(1)).distribution()
    assert (N.arrival(1 + n) - N.arrival(1)).distribution() == pk.Gamma(n, rate=2)


def test_no_entropy_of_a_gap_that_may_be_0():
    arrival = PoissonProcess(2).arrival
    with pytest.raises(pk.UnsupportedError, match="are the same"):
        pk.entropy(arrival(n) - arrival(1))
    with pytest.raises(pk.UnsupportedError, match="are the same"):
        pk.mutual_information(arrival(n), arrival(1))
    assert equivalent(pk.entropy(arrival(n + 1) - arrival(1)), pk.Gamma(n, rate=2).entropy())


def test_the_count_at_time_0_beside_an_arrival():
    process = PoissonProcess(2)
    assert E(process[0], given=process.arrival(1) < 1) == 0


def test_a_count_at_any_time_given_one_at_a_fixed_time():
    arrivals, time = PoissonProcess(2), sympy.Symbol("time", positive=True)
    seen = sympy.Symbol("seen", integer=True, nonnegative=True)
    mean = E(arrivals[time], given=arrivals[1] == seen)
    assert (mean.subs(time, sympy.S.Half), mean.subs(time, 3)) == (seen / 2, seen + 4)
