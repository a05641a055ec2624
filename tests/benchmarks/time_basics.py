"""Starting up, numbers, distributions and the rules, each beside a peer or a plain baseline."""

import random
import subprocess
import sys
from collections import Counter
from fractions import Fraction
from functools import partial
from math import prod

from tests.benchmarks import Row
from tests.benchmarks.time_finite import contenders, kit


def process(*arguments):
    def run():
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)

    return run


def imported(module):
    __import__(module)  # raises if it is missing
    names = "Die, P, RandomVariable" if module == "probkit" else "Die"
    return process("-c", f"from {module} import {names}")


def digits_probkit(n):
    pk, value = kit(), Fraction(2, 3) ** n
    return lambda: float(pk.to_decimal(value, digits=8)[:9])


def digits_decimal(n):
    from decimal import Context

    value = Fraction(2, 3) ** n
    return lambda: float(str(Context(prec=8).divide(value.numerator, value.denominator))[:9])


def words(n):
    return random.Random(0).choices(range(5000), [1 / rank for rank in range(1, 5001)], k=n)


def fit_probkit(n):
    pk, data = kit(), words(n)
    return lambda: pk.Categorical.fit(data).pmf(0)


def fit_icepool(n):
    import icepool

    data = words(n)
    return lambda: icepool.Die(data).probability(0)


def fit_lea(n):
    import lea

    data = words(n)
    return lambda: lea.vals(*data, prob_type="r").p(0)


def likelihood_probkit(n):
    data = words(n)
    model = kit().Categorical.fit(data)
    return lambda: model.likelihood(data).denominator.bit_length()


def likelihood_fractions(n):
    data = words(n)
    masses = {word: Fraction(count, n) for word, count in Counter(data).items()}
    return lambda: prod(masses[word] for word in data).denominator.bit_length()


def sample_probkit(n):
    model = kit().Categorical.fit(words(50_000))
    return lambda: len(model.sample(n, seed=0))


def sample_icepool(n):
    import icepool

    die = icepool.Die(words(50_000))
    return lambda: len([die.sample() for _ in range(n)])


def sample_lea(n):
    import lea

    model = lea.vals(*words(50_000), prob_type="r")
    return lambda: len(model.random(n))


def draws_probkit(family, n):
    model = family(kit())
    model.sample(1, seed=0)
    return lambda: len(model.sample(n, seed=0))


def draws_numpy(method, parameters, n):
    from numpy.random import default_rng

    return lambda: len(getattr(default_rng(0), method)(*parameters, n).tolist())


DRAWS = {
    "Gaussian(0, sd=1)": (lambda pk: pk.Gaussian(0, sd=1), "normal", (0, 1)),
    "Beta(2, 5)": (lambda pk: pk.Beta(2, 5), "beta", (2, 5)),
    "Poisson(3)": (lambda pk: pk.Poisson(3), "poisson", (3,)),
    "Poisson(10^6)": (lambda pk: pk.Poisson(10**6), "poisson", (10**6,)),
    "Geometric(1/1000)": (lambda pk: pk.Geometric("1/1000"), "geometric", (0.001,)),
}


def entropy_probkit(n):
    import sympy  # noqa: F401

    pk = kit()
    pk.Die().entropy()
    return lambda: pk.to_decimal(pk.Binomial(n, "1/3").entropy(), 12)


def entropy_sympy(n):
    from sympy import Rational, stats

    return lambda: stats.entropy(stats.Binomial("X", n, Rational(1, 3)), b=2).evalf(12)


def bayes_probkit(n):
    pk = kit()
    likelihood = {h: Fraction(h, n) ** 3 * (1 - Fraction(h, n)) for h in range(n)}
    return lambda: pk.posterior(pk.Categorical.uniform(range(n)), likelihood).pmf(n // 2)


def bayes_lea(n):
    import lea

    likelihood = {h: Fraction(h, n) ** 3 * (1 - Fraction(h, n)) for h in range(n)}

    def work():
        prior = lea.vals(*range(n), prob_type="r")
        return prior.given(prior.switch({h: lea.event(p) for h, p in likelihood.items()})).p(n // 2)

    return work


def symbolic_probkit(n):
    import sympy

    pk, p = kit(), sympy.Symbol("p", positive=True)
    pk.P(pk.RandomVariable(pk.Bernoulli(p)) == 1)

    def work():
        heads = sum(pk.iid(pk.Bernoulli(p), n))
        return pk.P(heads >= 2, given=heads >= 1).subs(p, 0.25)

    return work


def symbolic_sympy(n):
    import sympy
    from sympy import stats

    p = sympy.Symbol("p", positive=True)

    def work():
        heads = sum(stats.Bernoulli(f"b{i}", p) for i in range(n))
        return stats.P(heads >= 2, heads >= 1).subs(p, 0.25)

    return work


def rule_probkit(n):
    pk = kit()
    return lambda: pk.chain_rule(*[a > 1 for a in pk.iid(pk.Die(), n)]).result


def rows():
    starts = {name: partial(imported, name) for name in ("probkit", "icepool")}
    yield Row("a process that imports what a dice query needs", starts, goal=1, repeats=9)
    yield Row("`probkit examples`", {"probkit": partial(process, "-m", "probkit.cli", "examples")})
    for name, (family, *peer) in DRAWS.items():
        samplers = {"probkit": partial(draws_probkit, family), "NumPy": partial(draws_numpy, *peer)}
        yield Row(f"a million samples of {name}", contenders(10**6, **samplers), goal=0.5)
    kinds = [
        ("8 digits of (2/3)^{:,}", 10_000, {"probkit": digits_probkit, "decimal": digits_decimal}),
        (
            "fitting a table to {:,} words",
            100_000,
            {"probkit": fit_probkit, "icepool": fit_icepool, "lea": fit_lea},
        ),
        (
            "the likelihood of {:,} words",
            3000,
            {"probkit": likelihood_probkit, "a running product": likelihood_fractions},
        ),
        (
            "{:,} samples of a table",
            30_000,
            {"probkit": sample_probkit, "icepool": sample_icepool, "lea": sample_lea},
        ),
        (
            "the entropy of Binomial({:,}, 1/3)",
            20,
            {"probkit": entropy_probkit, "sympy.stats": entropy_sympy},
        ),
        ("a posterior over {:,} hypotheses", 1000, {"probkit": bayes_probkit, "lea": bayes_lea}),
        (
            "{:,} coins of symbolic bias",
            5,
            {"probkit": symbolic_probkit, "sympy.stats": symbolic_sympy},
        ),
        ("the chain rule for {:,} events", 10, {"probkit": rule_probkit}),
    ]
    for work, size, functions in kinds:
        for n in (size, 10 * size):
            yield Row(work.format(n), contenders(n, **functions), timeout=15)
