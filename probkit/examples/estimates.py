"""Why counting works: relative frequencies are the maximum-likelihood estimates."""

import sympy

from probkit import Bernoulli, Categorical, derive_mle
from probkit.examples.findings import Findings, statement


def coin_mle() -> Findings:
    """The estimate for a coin with k heads in N tosses (Zhang)"""
    # A symbol in place of a number makes it the parameter to estimate.
    theta = sympy.Symbol("theta")
    working = derive_mle(Bernoulli(theta))
    k, n = working.symbols["k"], working.symbols["N"]
    yield statement("theta", working.result[theta], "k/N", k / n)
    yield working


def die_mle() -> Findings:
    """The estimate for a die whose face i came up k[i] times in N (Zhang)"""
    # The class itself stands for any number of faces. Their chances must sum to 1, which the
    # derivation handles with a Lagrange multiplier.
    working = derive_mle(Categorical)
    theta, k, i, n = (working.symbols[name] for name in ("theta", "k", "i", "N"))
    yield statement("theta[i]", working.result[theta[i]], "k_i/N", k[i] / n)
    yield working
