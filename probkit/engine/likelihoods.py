"""A child that is only observed is a factor on its parent, not one more variable to sum over."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from probkit.budget import spend
from probkit.distributions.counting import Counting
from probkit.distributions.density import Density
from probkit.distributions.finite import Finite
from probkit.distributions.protocol import Distribution
from probkit.engine.finite.rings import Weight
from probkit.engine.gaps import Partial
from probkit.engine.graph import Child, Node, fingerprint
from probkit.engine.relations import Comparison, read_beside
from probkit.errors import LimitError
from probkit.numbers.arithmetic import expression
from probkit.numbers.comparison import sign
from probkit.numbers.lazy import has_symbols, holds_symbolic, is_symbolic, sympy

if TYPE_CHECKING:
    from probkit.engine.finite.evaluation import Engine

Rows = dict[Any, tuple[dict[Any, Weight], Weight]]
Seen = int | Fraction | tuple[int, ...]

_FEW = 8
_MANY = 40
_STEPS_PER_FORMULA = 2000


def observed_children(required: Sequence[Node], uses: Mapping[Node, int]) -> dict[Node, Seen]:
    """The children whose only use is that they must equal a number or some counts, with those."""
    seen: dict[Node, Seen] = {}
    for node in required:
        test, child = node.operation, node.parents[0] if node.parents else None
        if isinstance(test, Comparison) and test.sign == "==" and isinstance(child, Child):
            number = read_beside(0, test.operand)
            is_counts = isinstance(number, tuple) and all(type(k) is int for k in number)
            if uses[node] == uses[child] == 1 and (is_counts or isinstance(number, int | Fraction)):
                seen[child] = number
    return seen


def likelihood_rows(engine: Engine, child: Child, values: Collection[Any]) -> Rows | None:
    """At each value of the parent, a table of just what was seen. None if that gains nothing."""
    seen, keys = engine.seen[child], {}
    models: dict[Hashable, Distribution[Any, Any]] = {}
    for value in values:
        if (model := _model(engine, child, value)) is None:
            return None
        keys[value] = key = fingerprint(model)
        if key not in models and not _suits(models.setdefault(key, model), engine, seen):
            return None
    kinds = {model.is_discrete for model in models.values()}
    # A point mass outweighs any density. As an event, a continuous value has probability 0.
    if kinds != {True} and (len(kinds) > 1 or child not in engine.given):
        return None
    if kinds == {False} and _may_be_seam(models.values(), seen, engine):
        return None
    chances = {key: _likelihood(engine, model, seen) for key, model in models.items()}
    if any(is_symbolic(c) and c.has(sympy.oo, sympy.zoo, sympy.nan) for c in chances.values()):
        return None
    if kinds == {False}:
        engine.symbolic().has_seen_density = True
    if len(chances) == 1 and has_symbols(chance := chances[key]):
        engine.symbolic().likelihoods.append(chance)
        return dict.fromkeys(values, ({seen: 1}, 1))
    weights = {k: engine.ring.likelihood(c, len(engine.seen) > _MANY) for k, c in chances.items()}
    tables = {
        key: ({seen: top} if top != 0 else {}, scale) for key, (top, scale) in weights.items()
    }
    return {value: tables[key] for value, key in keys.items()}


def _model(engine: Engine, child: Child, value: Any) -> Distribution[Any, Any] | None:
    """The child's distribution, if it has just one there, with no gaps."""
    if type(value) is Partial:
        return None
    try:
        if not holds_symbolic(value):
            return child.kernel(value)
        cases, gaps = child.kernel.cases(value, engine.symbolic())
    except LimitError:
        raise
    except Exception:  # it is met again in the child's own table, and kept with its row
        return None
    return None if gaps or len(cases) > 1 else cases[0][1]


def _suits(model: Distribution[Any, Any], engine: Engine, seen: Seen) -> bool:
    if isinstance(seen, tuple):
        listed = isinstance(model, Finite) and model.table_cost() is not None
        return listed and model._length == len(seen) > 1
    if isinstance(model, Finite):  # a table of rationals is quick to look up as it is
        if isinstance(model, Counting) or not model.is_numeric:
            return model.is_numeric
        # An outcome that moves with a continuous parent is seen by its density.
        return not model.is_rational and not engine.symbolic().reals_among(list(model.support))
    form, latents = model.gaussian_form(), engine.symbolic()
    # A few linear readings of Gaussians stay variables, so that the posterior is known as Gaussian.
    linear = form and latents.among(list(form[0])) and not latents.among(list(form[1][0]))
    return (model.is_discrete or isinstance(model, Density)) and not (
        linear and len(engine.seen) <= _FEW
    )


def _may_be_seam(models: Collection[Any], seen: Seen, engine: Engine) -> bool:
    """May one density end at what is seen, and another begin? The two would count double."""

    def may_meet(end: sympy.Expr) -> bool:
        is_fixed = not end.is_infinite and not engine.symbolic().reals_among(end)
        return is_fixed and sign(end - expression(seen)) in (0, None)

    is_one = len(models) == 1 and not any(engine.symbolic().among(m.bounds) for m in models)
    if is_one:
        return False
    from probkit.distributions.pieces import jumps_of

    own = (m for m in models if hasattr(m, "variables"))  # no built-in family has a jump inside
    jumps = (at for m in own for x in [m.point()] for at in jumps_of(m.formula(x), x))
    meet = all(any(may_meet(m.bounds[side]) for m in models) for side in (0, 1))
    return meet or any(map(may_meet, jumps))


def _likelihood(engine: Engine, model: Distribution[Any, Any], seen: Seen) -> Any:
    if isinstance(model, Counting) and model.is_rational:
        spend(20, "this query", "give the parent fewer values")
        return model.pmf(seen)
    spend(_STEPS_PER_FORMULA, "the likelihood of the observations", "use fewer of them")
    engine.symbolic().admit(model)
    listed = isinstance(model, Finite) and model.table_cost() is not None
    if not model.free_symbols or listed or (model.is_discrete and not expression(seen).is_integer):
        return expression(model._at(seen))
    x = expression(seen)
    engine.symbolic().densities += [model.formula(x)] * (not model.is_discrete)
    return model.formula(x) * sympy.Piecewise((1, model.region(x)), (0, True))
