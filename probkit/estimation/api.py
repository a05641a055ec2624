"""The public functions. The working modules need sympy, so they load on the first call."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import sympy

    from probkit.distributions.data import Data
    from probkit.distributions.protocol import Distribution
    from probkit.estimation.estimate import Estimate

Model: TypeAlias = "Distribution[Any, Any] | type[Distribution[Any, Any]]"
Prior: TypeAlias = "Distribution[Any, Any] | Mapping[sympy.Symbol, Distribution[Any, Any]]"
Parameters: TypeAlias = "Iterable[sympy.Symbol] | sympy.Symbol | None"


def derive_mle(
    model: Model, data: Data | None = None, *, parameters: Parameters = None
) -> Estimate:
    """The maximum-likelihood estimate, derived for N observations or for the given data.

    argmax Σ log p(x[i]), over the model's symbols or those listed in `parameters`.

    >>> import sympy
    >>> from probkit import Bernoulli
    >>> theta = sympy.Symbol("theta")
    >>> derive_mle(Bernoulli(theta)).result, derive_mle(Bernoulli(theta), data=[0, 0, 0]).result
    ({theta: k/N}, {theta: 0})
    """
    from probkit.estimation.deriving import derive

    return derive(model, data, parameters, None)


def derive_map(
    model: Model, prior: Prior, data: Data | None = None, *, parameters: Parameters = None
) -> Estimate:
    """The mode of the posterior. `prior` is a distribution, or a mapping with one for each symbol.

    argmax log p(θ) + Σ log p(x[i] | θ)

    >>> import sympy
    >>> from probkit import Bernoulli, Beta
    >>> derive_map(Bernoulli(sympy.Symbol("theta")), prior=Beta(2, 2)).result
    {theta: (k + 1)/(N + 2)}
    """
    from probkit.estimation.deriving import derive
    from probkit.estimation.priors import checked

    return derive(model, data, parameters, checked(prior))


def fisher_information(
    model: Distribution[Any, Any], *, parameters: Parameters = None
) -> sympy.Expr | sympy.ImmutableMatrix:
    """The information in one observation; a matrix for several parameters.

    I[a, b] = E[∂log p(X)/∂a × ∂log p(X)/∂b]. Rows follow `parameters`, or else the order in
    which the model's arguments name the symbols.

    >>> import sympy
    >>> from probkit import Bernoulli
    >>> fisher_information(Bernoulli(sympy.Symbol("theta")))
    1/(theta*(1 - theta))
    """
    from probkit.estimation.information import information

    return information(model, parameters)
