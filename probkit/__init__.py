"""Exact probability: it is right or it refuses, and it shows its working."""

from probkit.derivation.working import Derivation
from probkit.distributions.bayes import posterior
from probkit.distributions.bernoulli import Bernoulli
from probkit.distributions.beta import Beta, Dirichlet
from probkit.distributions.binomial import Binomial
from probkit.distributions.categorical import Categorical
from probkit.distributions.continuous import Continuous
from probkit.distributions.die import Die
from probkit.distributions.exponential import Exponential
from probkit.distributions.finite import Finite
from probkit.distributions.gamma import Gamma
from probkit.distributions.gaussian import Gaussian
from probkit.distributions.geometric import Geometric
from probkit.distributions.hypergeometric import Hypergeometric
from probkit.distributions.information import cross_entropy, kl_divergence
from probkit.distributions.multinomial import Multinomial
from probkit.distributions.multivariate_gaussian import MultivariateGaussian
from probkit.distributions.negative_binomial import NegativeBinomial
from probkit.distributions.poisson import Poisson
from probkit.distributions.protocol import Distribution
from probkit.distributions.uniform import MultivariateUniform, Uniform
from probkit.errors import (
    InputError,
    LimitError,
    ProbkitError,
    UndefinedError,
    UnsupportedError,
    VerificationError,
)
from probkit.estimation.api import derive_map, derive_mle, fisher_information
from probkit.experiments.chains import MarkovChain
from probkit.experiments.combinations import iid, joint, max_of, min_of, sum_of
from probkit.experiments.dependence import entropy, independent, mutual_information
from probkit.experiments.draws import Draw, draw
from probkit.experiments.events import Event, all_of, any_of
from probkit.experiments.queries import SD, Corr, Cov, E, P, Var
from probkit.experiments.rules import bayes_rule, chain_rule, total_probability
from probkit.experiments.spaces import SampleSpace
from probkit.experiments.variables import RandomVariable
from probkit.numbers.comparing import equivalent
from probkit.numbers.decimals import to_decimal
from probkit.numbers.reading import exact
from probkit.numbers.verdicts import Verdict, check

__all__ = [
    "SD",
    "Bernoulli",
    "Beta",
    "Binomial",
    "Categorical",
    "Continuous",
    "Corr",
    "Cov",
    "Derivation",
    "Die",
    "Dirichlet",
    "Distribution",
    "Draw",
    "E",
    "Event",
    "Exponential",
    "Finite",
    "Gamma",
    "Gaussian",
    "Geometric",
    "Hypergeometric",
    "InputError",
    "LimitError",
    "MarkovChain",
    "Multinomial",
    "MultivariateGaussian",
    "MultivariateUniform",
    "NegativeBinomial",
    "P",
    "Poisson",
    "ProbkitError",
    "RandomVariable",
    "SampleSpace",
    "UndefinedError",
    "Uniform",
    "UnsupportedError",
    "Var",
    "Verdict",
    "VerificationError",
    "all_of",
    "any_of",
    "bayes_rule",
    "chain_rule",
    "check",
    "cross_entropy",
    "derive_map",
    "derive_mle",
    "draw",
    "entropy",
    "equivalent",
    "exact",
    "fisher_information",
    "iid",
    "independent",
    "joint",
    "kl_divergence",
    "max_of",
    "min_of",
    "mutual_information",
    "posterior",
    "sum_of",
    "to_decimal",
    "total_probability",
]
