"""Exact probability: it is right or it refuses, and it shows its working."""

from importlib import import_module

from probkit import errors as errors

# A module is loaded when one of its names is first used, so a program waits only for what it needs.
_NAMES = {
    "derivation.working": "Derivation",
    "distributions.bayes": "posterior",
    "distributions.categorical": "Categorical",
    "distributions.continuous": "Continuous",
    "distributions.discrete": "Discrete",
    "distributions.families.bernoulli": "Bernoulli",
    "distributions.families.beta": "Beta Dirichlet",
    "distributions.families.binomial": "Binomial",
    "distributions.families.cauchy": "Cauchy",
    "distributions.families.chi_squared": "ChiSquared",
    "distributions.families.die": "Die",
    "distributions.families.exponential": "Exponential",
    "distributions.families.fisher_f": "FisherF",
    "distributions.families.gamma": "Gamma",
    "distributions.families.gaussian": "Gaussian",
    "distributions.families.geometric": "Geometric",
    "distributions.families.hypergeometric": "Hypergeometric",
    "distributions.families.laplace": "Laplace",
    "distributions.families.log_normal": "LogNormal",
    "distributions.families.multinomial": "Multinomial",
    "distributions.families.multivariate_gaussian": "MultivariateGaussian",
    "distributions.families.negative_binomial": "NegativeBinomial",
    "distributions.families.pareto": "Pareto",
    "distributions.families.poisson": "Poisson",
    "distributions.families.student_t": "StudentT",
    "distributions.families.uniform": "MultivariateUniform Uniform",
    "distributions.families.weibull": "Weibull",
    "distributions.finite": "Finite",
    "distributions.information": "cross_entropy kl_divergence",
    "distributions.protocol": "Distribution",
    "errors": (
        "InputError LimitError ProbkitError UndefinedError UnsupportedError VerificationError"
    ),
    "estimation.api": "derive_map derive_mle derive_moments derive_posterior fisher_information",
    "numbers.comparison": "equivalent",
    "numbers.conversion": "exact",
    "numbers.decimals": "to_decimal",
    "numbers.verdicts": "Verdict check",
    "variables.approximation": "normal_approximation",
    "variables.chains": "MarkovChain",
    "variables.combinations": "iid joint max_of mean_of min_of order_statistic sum_of variance_of",
    "variables.dependence": "entropy independent mutual_information",
    "variables.draws": "Draw draw",
    "variables.events": "Event all_of any_of",
    "variables.modes": "most_probable",
    "variables.processes": "PoissonProcess",
    "variables.queries": "SD Corr Cov E P Var",
    "variables.random_variable": "RandomVariable",
    "variables.rules": "bayes_rule chain_rule total_probability",
    "variables.samples": "Sample",
    "variables.spaces": "SampleSpace",
    "variables.trials": "Trials trials",
    "variables.unknowns": "bounds deduce unknown_events unknown_variables",
    "working.api": "explain",
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names.split()}

__all__ = sorted(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'probkit' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"probkit.{_MODULES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
