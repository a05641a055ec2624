"""Random calls with parameters up to a million: does each answer or refuse within its bounds?

    python -m tests.benchmarks.sweep [--seeds 1000] [--start 0] [SEED ...]

Each call runs in a forked process. Whatever takes over 5 s of CPU or 1 GB, or raises an error that
is not probkit's, is printed as a line of Python, with where it was.
The exit status is their number.
"""

import argparse
import os
import re
import resource
import signal
import sys
import time
import traceback
from collections import Counter
from importlib import import_module
from random import Random

import sympy

import probkit

SECONDS, BYTES = 5, 2**30
SIZES = [1, 2, 3, 5, 10, 30, 100, 300, 1000, 10**4, 10**5, 10**6]

# In a template each N is a size, Q a probability, D a distribution, X and Y are variables,
# G is a function, C a child and W a probability that is not rational.
COUNTS = [
    "Die(N)",
    "Binomial(N, Q)",
    "Binomial(N, p)",
    "Poisson(N)",
    "Poisson(R(1, N))",
    "Geometric(Q)",
    "NegativeBinomial(N, Q, counting='failures')",
    "NegativeBinomial(N, p, counting='trials')",
    "Hypergeometric(population=3 * 10**6, successes=N, draws=N)",
    "Binomial(N, W)",
    "Categorical.from_counts({k: (lambda v: G)(k) ** 2 for k in range(1, min(N, 1000) + 1)})",
    "Categorical.from_counts({k: 1 / sqrt(k) for k in range(1, min(N, 1000) + 1)})",
]
DENSITIES = [
    "Uniform(0, N)",
    "Gaussian(N, sd=N)",
    "Gaussian(0, variance=R(1, N))",
    "Exponential(R(N, N))",
    "Exponential(s)",
    "Gamma(N, rate=N)",
    "Gamma(R(N, 2), rate=1)",
    "Beta(N, N)",
    "Beta(R(N, 2), R(N, 3))",
    "StudentT(N)",
    "ChiSquared(N)",
    "FisherF(N, N)",
    "LogNormal(N, sd=1)",
    "Laplace(N, N)",
    "Pareto(N, minimum=N)",
    "Weibull(N, scale=N)",
    "Continuous(x**N * (2 - x) ** N, x, support=(0, 1), normalize=True)",
    "Continuous(1 / (1 + x**N), x, support=(0, N), normalize=True)",
]
FUNCTIONS = [
    "sin(N * v)",
    "sqrt(N + v**2)",
    "1 / (1 + exp(N - v))",
    "log(N + v**2)",
    "1 / (N + v**2)",
]
CHILDREN = [
    "Gaussian(u, sd=N)",
    "Laplace(u, N)",
    "Poisson(N + u**2)",
    "Binomial(N, 1 / (1 + exp(-u)))",
]
VARIABLES = [
    *["RV(D)"] * 8,
    "(RV(D) ** N)",
    "(RV(D) % N)",
    "(RV(D) // N)",
    "sum_of(iid(D, N))",
    "max_of(iid(D, N))",
    "min_of(RV(D), N)",
    "RV(D).map(lambda v: exp(-v / N))",
    "RV(D).map(lambda v: G)",
    "max_of(RV(D), RV(D), RV(D))",
    "RV(Beta(N, N)).then(lambda q: Binomial(N, q))",
    "RV(Beta(N, N)).then(Geometric)",
    "RV(Gamma(N, rate=N)).then(Poisson)",
    "RV(Poisson(N)).then(lambda m: Binomial(m, Q))",
    "RV(Die(N)).then(lambda m: Binomial(m, Q))",
    "RV(Die(N)).then(Poisson)",
    "RV(Die(N)).then(lambda u: C)",
    "RV(Die(N)).then(lambda m: Gaussian(m, sd=1))",
    "RV(Dirichlet([N] * (N + 1)))[0]",
    "RV(Multinomial(N, [R(1, 4)] * 4))[1]",
    "draw(range(N), N, replace=True).count_distinct()",
    "draw(range(10**6), N, replace=False).highest(1).total()",
    "trials(Die(N)).wait_for(1, times=N)",
    "trials(Die(N)).wait_for_all()",
    "PoissonProcess(N).arrival(N)",
]
CALLS = [
    "P(X > N)",
    "P(X == N)",
    "P(X <= t)",
    "P(X < Y)",
    "P(X + Y <= N)",
    "P(X * Y > N)",
    "E(X)",
    "Var(X)",
    "E(abs(X - N))",
    "E(max_of(X, Y))",
    "E(v := X, given=v > N)",
    "E(v := X, given=v + Y == N)",
    "E(v := RV(Beta(N, N)), given=v.then(lambda q: Binomial(2 * 10**6, q)) == N)",
    "E(v := RV(Gamma(N, rate=1)), given=[v.then(Poisson) == N for _ in range(min(N, 10**4))])",
    "E(v := RV(D), given=[v.then(lambda u: C) == N, v.then(lambda u: C) == N])",
    "(v := RV(D)).distribution(given=v.then(lambda u: C) == N).quantile(Q)",
    "X.distribution().quantile(Q)",
    "X.distribution()",
    "(X + Y).distribution()",
    "entropy(X)",
    "independent(v := X, v + Y)",
    "D.cdf(N)",
    "D.quantile(Q)",
    "D.entropy()",
    "D.modes()",
    "D.moment(N)",
    "D.mgf(-N)",
    "D.likelihood({N: N, N: N})",
    "D.sample(N, seed=0)",
    "kl_divergence(D, D)",
    "posterior(Die(N), lambda h: R(1, h + N))",
    "derive_mle(Gamma(s, rate=t), data={N: N, N: N, 7: 1})",
    "derive_mle(Binomial(10**6, p), data={N: N})",
]


def call_of(seed):
    random = Random(seed)
    choices = {
        "X": VARIABLES,
        "Y": VARIABLES[:9],
        "D": COUNTS + DENSITIES,
        "G": FUNCTIONS,
        "C": CHILDREN,
        "W": ["1 / sqrt(N + 1)", "1 - exp(-R(N, N))", "s / (N + s + t**2 + p**2)"],
    }
    choices |= {"N": SIZES[: random.randint(3, len(SIZES))], "Q": ["R(1, N + 1)", "R(2, 5)"]}

    def filled(template):
        words = re.split(r"\b([XYDNQGCW])\b", str(template))
        return "".join(filled(random.choice(choices[w])) if w in choices else w for w in words)

    return filled(random.choice(CALLS))


def place(frames):
    own = [f"{os.path.basename(f.filename)}:{f.lineno}" for f in frames if "probkit/" in f.filename]
    return "<".join(own[:-3:-1])


def try_call(seed):
    """Runs in the child, and never returns."""
    call, samples = call_of(seed), Counter()

    def report(what):
        print(f"{seed}: {call}\n    {what}", flush=True)
        os._exit(1)

    def sample(_, frame):
        samples[place(traceback.extract_stack(frame))] += 1
        if time.process_time() > deadline:
            report(f"slow in {samples.most_common(3)}")

    names = {name: getattr(probkit, name) for name in probkit.__all__} | {
        "RV": probkit.RandomVariable,
        "R": sympy.Rational,
    }
    names |= {name: getattr(sympy, name) for name in ("exp", "log", "sin", "sqrt")}
    names |= {n: sympy.Symbol(n, positive=n == "s" or None) for n in "pstx"}
    deadline = time.process_time() + SECONDS
    signal.signal(signal.SIGPROF, sample)
    signal.setitimer(signal.ITIMER_PROF, 0.25, 0.25)
    resource.setrlimit(resource.RLIMIT_CPU, (3 * SECONDS, 3 * SECONDS))  # for time spent within C
    resource.setrlimit(resource.RLIMIT_AS, (4 * BYTES, 4 * BYTES))
    try:
        result = eval(call, names)
        if getattr(result, "is_number", False):
            deadline = time.process_time() + SECONDS
            probkit.to_decimal(result, 10)
    except probkit.ProbkitError:
        pass
    except Exception as error:
        report(f"{repr(error)[:80]} in {place(traceback.extract_tb(error.__traceback__))}")
    if resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 > BYTES:
        report("over 1 GB")
    os._exit(0)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--seeds", type=int, default=1000)
    parser.add_argument("--start", type=int, default=0)
    parser.add_argument("chosen", type=int, nargs="*", help="just these seeds")
    options = parser.parse_args()
    probkit.P(probkit.RandomVariable(probkit.Gaussian(0, sd=1)) > 1)  # loads what all will need
    import_module("numpy")
    faults = 0
    seeds = options.chosen or range(options.start, options.start + options.seeds)
    for seed in seeds:
        if not (child := os.fork()):
            try_call(seed)
        status = os.waitpid(child, 0)[1]
        if os.WIFSIGNALED(status):
            print(f"{seed}: {call_of(seed)}\n    killed", flush=True)
        faults += status != 0
    print(f"{faults} of {len(seeds)} calls overran or crashed")
    sys.exit(min(faults, 100))


if __name__ == "__main__":
    main()
