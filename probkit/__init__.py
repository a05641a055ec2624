"""Exact probability: it is right or it refuses, and it shows its working."""

from probkit.derivation.working import Derivation
from probkit.distributions.bayes import posterior
from probkit.distributions.bernoulli import Bernoulli
from probkit.distributions.binomial import Binomial
from probkit.distributions.categorical import Categorical
from probkit.distributions.die import Die
from probkit.distributions.finite import Finite
from probkit.distributions.hypergeometric import Hypergeometric
from probkit.distributions.multinomial import Multinomial
from probkit.distributions.protocol import Distribution
from probkit.errors import (
    InputError,
    LimitError,
    ProbkitError,
    UndefinedError,
    UnsupportedError,
    VerificationError,
)
from probkit.numbers.comparing import equivalent
from probkit.numbers.decimals import to_decimal
from probkit.numbers.reading import exact
from probkit.numbers.verdicts import Verdict, check

__all__ = [
    "Bernoulli",
    "Binomial",
    "Categorical",
    "Derivation",
    "Die",
    "Distribution",
    "Finite",
    "Hypergeometric",
    "InputError",
    "LimitError",
    "Multinomial",
    "ProbkitError",
    "UndefinedError",
    "UnsupportedError",
    "Verdict",
    "VerificationError",
    "check",
    "equivalent",
    "exact",
    "posterior",
    "to_decimal",
]
