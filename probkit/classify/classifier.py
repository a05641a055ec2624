"""What every classifier answers. A kind of classifier fills in the methods that start with `_`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeAlias, TypeVar

import numpy as np

from probkit.classify.classes import Classes, read_labels
from probkit.classify.derivations import Case, explanation, posterior_working
from probkit.classify.float_filter import (
    ROUNDING,
    Estimates,
    clear_winner,
    contenders,
    largest_finite,
    log_as_float,
)
from probkit.classify.metrics import ConfusionMatrix, Evaluation
from probkit.derivation.steps import Step
from probkit.derivation.terms import Term
from probkit.derivation.working import Derivation
from probkit.display import listed
from probkit.distributions.bayes import posterior
from probkit.distributions.categorical import Categorical
from probkit.distributions.finite import exactly_ordered
from probkit.errors import InputError, UndefinedError, UnsupportedError
from probkit.io.files import PathLike
from probkit.io.models import State, load_state, save_state
from probkit.ngram.trained import Trained
from probkit.numbers.arithmetic import expression, product, product_of_powers, settled
from probkit.numbers.conversion import Number, whole_number
from probkit.numbers.notation import literal
from probkit.numbers.rational import printable_fraction
from probkit.text.arrays import Floats

# An example (a document or a row), a label, and a probability (Fraction, or a sympy expression).
if TYPE_CHECKING:  # the defaults are what `load` gives; `typing` has them from Python 3.13
    import typing_extensions

    D_contra = typing_extensions.TypeVar("D_contra", contravariant=True, default=Any)
    L = typing_extensions.TypeVar("L", default=Any)
    W_co = typing_extensions.TypeVar("W_co", covariant=True, default=Fraction)
else:
    D_contra = TypeVar("D_contra", contravariant=True)
    L = TypeVar("L")
    W_co = TypeVar("W_co", covariant=True)

Clues: TypeAlias = Mapping[Any, int]
"""The distinct factors of P(example | class), such as words, with the power of each."""

_TIES_KEPT = 256


class Classifier(Trained, ABC, Generic[D_contra, L, W_co]):
    """Chooses the class c with the greatest P(c) P(example | c), exactly."""

    _saved_as: ClassVar[str]  # its name in a saved file
    _why_a_product: ClassVar[str] = (
        "assuming conditional independence of the features given the class"
    )
    _classes: Classes

    if not TYPE_CHECKING:  # to a type checker, the arguments stay the error that they are

        def __init__(self, *arguments, **options):
            name = type(self).__name__
            raise InputError(
                f"a classifier is made from its data in one call: write "
                f"{name}.fit(examples, labels, ...), or {name}.load(path)"
            )

    @classmethod
    def _made(cls, classes: Classes, **attributes: object) -> Self:
        made = cls.__new__(cls)
        made._set(_classes=classes, **attributes)
        return made

    @property
    def labels(self) -> tuple[L, ...]:
        """The classes, sorted if they can be. A tie goes to the first."""
        return self._classes.labels

    @property
    def prior(self) -> Categorical[L, W_co]:
        """P(c)."""
        return self._classes.prior

    # The model of one class. A class is named by its place in `labels`.

    @abstractmethod
    def _clues(self, example: D_contra) -> Clues: ...

    @abstractmethod
    def _conditional(self, clue: Any, place: int) -> Number:
        """P(clue | c)."""

    def _defined(self, clue: Any, place: int) -> Number | None:
        """P(clue | c), or None for a factor that is 0/0, as one after a zero may be."""
        try:
            return self._conditional(clue, place)
        except UndefinedError:
            return None

    @abstractmethod
    def _steps(self, clue: Any, place: int, factor: Term) -> list[Step]:
        """How the factor P(clue | c) comes from the counts."""

    @abstractmethod
    def _phrase(self, clue: Any) -> tuple[str, str]:
        """What a clue asserts, and what it is conditioned on besides the class."""

    @abstractmethod
    def _notes(self, example: D_contra) -> list[str]:
        """The conventions that bear on the example's score."""

    def _likelihoods(self, clues: Clues, places: Sequence[int]) -> list[Number]:
        """P(example | c) for these classes."""
        return [
            product_of_powers((self._conditional(clue, place), n) for clue, n in clues.items())
            for place in places
        ]

    # The same in floats.

    @abstractmethod
    def _examples(self, examples: Iterable[D_contra]) -> Sequence[Any]:
        """A collection of examples, checked and listed."""

    @abstractmethod
    def _estimates(self, examples: Sequence[D_contra]) -> Estimates | None:
        """log P(example | c). None if the parameters do not fit in floats."""

    def _estimate(self, example: D_contra) -> tuple[Floats, float] | None:
        found = self._estimates([example])
        return found and (found.logs[0], float(found.errors.max()))

    @cached_property
    def _log_prior(self) -> tuple[Floats, float]:
        """With a bound on its error."""
        if not self.prior.is_rational:
            return np.full(len(self.labels), np.nan), 0
        logs = np.array([log_as_float(self._classes.mass(p)) for p in range(len(self.labels))])
        # A very long fraction has log(numerator) - log(denominator), so their size sets the error.
        size = largest_finite(logs) + self.prior.weights().total.bit_length()
        return logs, (1 + size) * ROUNDING

    def _log_scores(self, example: D_contra) -> tuple[list[float], float]:
        logs, error = self._estimate(example) or (np.nan, 0)
        return (self._log_prior[0] + logs).tolist(), error + self._log_prior[1]

    # Bayes' rule.

    @cached_property
    def _possible(self) -> list[int]:
        """A product stops at its first zero factor, so a class of prior 0 is not scored."""
        return [place for place in range(len(self.labels)) if self._classes.mass(place) != 0]

    def _scores(self, clues: Clues, places: Sequence[int]) -> dict[int, Number]:
        likelihoods = zip(places, self._likelihoods(clues, places), strict=True)
        return {place: _joint(self._classes.mass(place), p) for place, p in likelihoods}

    def _out(self, value: Number) -> Any:
        """A number as this classifier's type W."""
        return settled(value if self._is_rational else expression(value))

    @property
    def _is_rational(self) -> bool:
        return self.prior.is_rational

    def scores(self, example: D_contra) -> dict[L, W_co]:
        """P(c) P(example | c) for each label."""
        found = self._scores(self._clues(example), self._possible)
        return {c: self._out(found.get(place, Fraction())) for place, c in enumerate(self.labels)}

    def log_scores(self, example: D_contra) -> dict[L, float]:
        """The natural logarithm of each score, as a float; `-inf` for a score of 0."""
        logs, error = self._log_scores(example)
        if not all(error <= 1e-9 * abs(log) for log in logs) or error == np.inf:
            logs = list(map(log_as_float, self.scores(example).values()))
        return dict(zip(self.labels, logs, strict=True))

    def posterior(self, example: D_contra) -> Categorical[L, W_co]:
        """P(c | example) = P(c) P(example | c) / Σ P(c') P(example | c')."""
        clues = self._clues(example)
        likelihoods = self._likelihoods(clues, self._possible)
        self._require_support(clues, likelihoods)
        by_label = {self.labels[p]: v for p, v in zip(self._possible, likelihoods, strict=True)}
        found: Categorical[L, Any] = posterior(self.prior, by_label.__getitem__)
        return found

    def _require_support(self, clues: Clues, scores: Iterable[Number]) -> None:
        if any(score != 0 for score in scores):
            return

        def culprits(place: int) -> str:
            names = listed(self._zeros(clues, place), literal, most=5)
            return f"{names} in {literal(self.labels[place])}"

        raise UndefinedError(
            f"every class scores 0, so there is no posterior. Never seen: "
            f"{'; '.join(map(culprits, self._possible[:5]))}. Use an alpha above 0"
        )

    def _zeros(self, clues: Clues, place: int) -> Iterable[str]:
        impossible = (self._phrase(clue) for clue in clues if self._defined(clue, place) == 0)
        return (f"{given} {event}".lstrip() for event, given in impossible)

    def _best(self, clues: Clues, places: Sequence[int]) -> int:
        """The first of these classes whose score none of the others beats."""
        scores = self._scores(clues, places)
        self._require_support(clues, scores.values())
        if self._is_rational:
            return max(scores, key=scores.__getitem__)
        try:
            return max(scores, key=lambda place: exactly_ordered(scores[place]))
        except UnsupportedError:
            raise UnsupportedError(
                "which class wins depends on the symbols: give them values, or solve for where "
                "two of scores(example) are equal"
            ) from None

    def _winners(self, examples: Sequence[D_contra], estimates: Estimates | None) -> list[int]:
        if estimates is None:
            return [self._best(self._clues(example), self._possible) for example in examples]
        logs = estimates.logs + self._log_prior[0]
        may_win = contenders(Estimates(logs, estimates.errors + self._log_prior[1]))
        winners: list[int] = may_win.argmax(axis=1).tolist()
        doubtful = (may_win.sum(axis=1) > 1) | ~np.isfinite(logs.max(axis=1))
        # Many examples may have one tie, as all those with no known word do.
        best = lru_cache(_TIES_KEPT)(lambda clues, places: self._best(dict(clues), places))
        for number in np.flatnonzero(doubtful).tolist():
            places = tuple(place for place in self._possible if may_win[number, place])
            try:
                winners[number] = best(tuple(self._clues(examples[number]).items()), places)
            except UndefinedError as error:
                where = f"example {number + 1:,}: " * (len(examples) > 1)
                raise UndefinedError(f"{where}{error}") from None
        return winners

    def predict(self, example: D_contra) -> L:
        """The label with the greatest score, exactly. A tie goes to the first of `labels`."""
        place = clear_winner(*self._log_scores(example))
        if place is None:
            [place] = self._winners([example], self._estimates([example]))
        return self.labels[place]

    def predict_many(self, examples: Iterable[D_contra]) -> list[L]:
        """`predict` for each example, and much faster than one at a time."""
        batch = self._examples(examples)
        winners = self._winners(batch, self._estimates(batch)) if len(batch) else []
        return list(map(self.labels.__getitem__, winners))

    def evaluate(self, examples: Iterable[D_contra], labels: Iterable[L]) -> Evaluation[L]:
        """Accuracy, the confusion matrix, precision, recall and F1 on labelled examples."""
        batch = self._examples(examples)
        names, places = read_labels(labels, len(batch))
        if not set(names) & set(self.labels):
            raise InputError(
                f"the examples are labelled {listed(names, literal)}, but the classifier's labels "
                f"are {listed(self.labels, literal)}: spell them alike"
            )
        true = map(names.__getitem__, places.tolist())
        pairs = zip(true, self.predict_many(batch), strict=True)
        return Evaluation(ConfusionMatrix(self.labels, pairs))

    def explain(self, example: D_contra, *, most: int | None = None) -> Derivation[L]:
        """The priors, the conditionals with their counts, the products and the decision.

        It works out the factors that weigh most in the decision: as many as fit a page, or `most`.
        """
        most = None if most is None else whole_number(most, "most")
        return explanation(self._case(example), self._notes(example), most)

    def _case(self, example: D_contra) -> Case:
        clues = self._clues(example)
        winner = self._classes.place_of(self.predict(example))
        return Case(
            self, clues, self._scores(clues, self._possible), self.posterior(example), winner
        )

    # What `probkit.explain` shows for each method, from its result and its arguments.

    def _explain_predict(self, _: object, example: D_contra) -> Derivation[L]:
        return self.explain(example)

    def _explain_posterior(self, _: object, example: D_contra) -> Derivation[Any]:
        return posterior_working(self._case(example), self._notes(example))

    # As a value, and in a file.

    @abstractmethod
    def _state(self) -> State: ...

    @classmethod
    @abstractmethod
    def _from_state(cls, classes: Classes, state: State) -> Self: ...

    def save(self, path: PathLike) -> None:
        """Write the classifier to a file. If that fails, a file that was there stays whole."""
        save_state(path, self._saved_as, {"classes": self._classes.state(), **self._state()})

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """A saved classifier of this kind. `Classifier.load` reads any kind."""
        found: Self = load_state(path, {kind._saved_as: kind._restored for kind in _kinds_of(cls)})
        return found

    @classmethod
    def _restored(cls, state: State) -> Self:
        return cls._from_state(Classes.from_state(state["classes"]), state)

    @abstractmethod
    def _model_key(self) -> Hashable: ...

    def _key(self) -> Hashable:
        return self.labels, self.prior, self._model_key()

    @abstractmethod
    def _description(self) -> str: ...

    def __repr__(self) -> str:
        labels = listed(self.labels, literal, most=4)
        return f"<{type(self).__name__} for {labels}: {self._description()}>"


def _joint(prior: Number, likelihood: Number) -> Number:
    if isinstance(prior, Fraction) and isinstance(likelihood, Fraction):
        return printable_fraction(prior * likelihood)  # it cancels crosswise, with no long gcd
    return product([prior, likelihood])


def _kinds_of(base: type[Any]) -> list[Any]:
    if hasattr(base, "_saved_as"):
        return [base]
    return [kind for subclass in base.__subclasses__() for kind in _kinds_of(subclass)]
