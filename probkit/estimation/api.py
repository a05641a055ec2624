"""The public functions. The working modules need sympy, so they load on the first call."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from probkit.budget import DEFAULT_LIMIT, bounded
from probkit.errors import InputError
from probkit.numbers.answers import answering

if TYPE_CHECKING:
    import sympy

    from probkit.derivation.working import Derivation
    from probkit.distributions.data import Data
    from probkit.distributions.protocol import Distribution
    from probkit.estimation.result import Estimate
    from probkit.numbers.conversion import NumberLike
    from probkit.variables.random_variable import RandomVariable

Single: TypeAlias = "Distribution[Any, Any] | RandomVariable[Any, Any] | Sequence[Single]"
Model: TypeAlias = "Single | type[Distribution[Any, Any]]"
Belief: TypeAlias = "Distribution[Any, Any] | sympy.Expr | int"
Prior: TypeAlias = "Belief | Mapping[sympy.Symbol, Belief]"
Parameters: TypeAlias = "Iterable[sympy.Symbol] | sympy.Symbol | None"
Covariates: TypeAlias = "Mapping[sympy.Symbol, Iterable[NumberLike]] | Parameters"


@bounded
def derive_mle(
    model: Model,
    data: Data | None = None,
    *,
    parameters: Parameters = None,
    covariates: Covariates = None,
    limit: int = DEFAULT_LIMIT,
) -> Estimate:
    """The maximum-likelihood estimate, derived for N observations or for the given data.

    argmax Σ log p(x[i]), over the model's symbols or those listed in `parameters`. The symbols in
    `covariates` have a value for each observation. An observation may be a `sympy.Interval`.

    >>> import sympy
    >>> from probkit import Bernoulli
    >>> theta = sympy.Symbol("theta")
    >>> derive_mle(Bernoulli(theta)).result, derive_mle(Bernoulli(theta), data=[0, 0, 0]).result
    ({theta: k/N}, {theta: 0})
    """
    from probkit.estimation.derive import Request, estimate

    return estimate(Request.of(model, data, parameters, covariates, None))


@bounded
def derive_map(
    model: Model,
    prior: Prior,
    data: Data | None = None,
    *,
    parameters: Parameters = None,
    covariates: Covariates = None,
    limit: int = DEFAULT_LIMIT,
) -> Estimate:
    """The mode of the posterior. `prior` is a distribution, a formula, or a mapping to those.

    argmax log p(θ) + Σ log p(x[i] | θ)

    >>> import sympy
    >>> from probkit import Bernoulli, Beta
    >>> derive_map(Bernoulli(sympy.Symbol("theta")), prior=Beta(2, 2)).result
    {theta: (k + 1)/(N + 2)}
    """
    from probkit.estimation.derive import Request, estimate

    return estimate(Request.of(model, data, parameters, covariates, _given(prior)))


@bounded
def derive_posterior(
    model: Model,
    prior: Prior,
    data: Data | None = None,
    *,
    parameters: Parameters = None,
    covariates: Covariates = None,
    limit: int = DEFAULT_LIMIT,
) -> Derivation[Distribution[Any, Any]]:
    """The distribution of the parameters given the data: prior × likelihood, normalised.

    A formula for `prior` is its density up to a constant, and need not have a finite integral.

    >>> import sympy
    >>> from probkit import Poisson
    >>> lam = sympy.Symbol("lam", positive=True)
    >>> derive_posterior(Poisson(lam), prior=1 / lam, data=[2, 3]).result
    Gamma(shape=5, rate=2)
    """
    from probkit.estimation.derive import Request
    from probkit.estimation.posterior import posterior

    return posterior(Request.of(model, data, parameters, covariates, _given(prior)))


def _given(prior: Prior) -> Prior:
    if prior is None:
        raise InputError("the prior must be a distribution, such as Beta(2, 2), not None")
    return prior


@bounded
def derive_moments(
    model: Single,
    data: Data | None = None,
    *,
    parameters: Parameters = None,
    limit: int = DEFAULT_LIMIT,
) -> Estimate:
    """The estimate that gives the model the sample's mean, then its variance, and so on.

    >>> import sympy
    >>> from probkit import Uniform
    >>> derive_moments(Uniform(0, sympy.Symbol("theta")), data=[1, 2, 6]).result
    {theta: 6}
    """
    from probkit.estimation.moments import by_moments

    return by_moments(model, data, parameters)


@answering
def fisher_information(
    model: Single, *, parameters: Parameters = None
) -> sympy.Expr | sympy.ImmutableMatrix:
    """The information in one observation; a matrix for several parameters.

    I[a, b] = E[∂log p(X)/∂a × ∂log p(X)/∂b]. Rows follow `parameters`, or else the order in
    which the model's arguments name the symbols.

    >>> import sympy
    >>> from probkit import Bernoulli
    >>> fisher_information(Bernoulli(sympy.Symbol("theta")))
    1/(theta*(1 - theta))
    """
    from probkit.estimation.information import derive_information

    return derive_information(model, parameters=parameters).result
