"""The Markov chain that a query's trials, chains and automata make when they run side by side."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import compress, product
from typing import Any, NamedTuple, TypeAlias, TypeGuard

from probkit.budget import spend
from probkit.distributions.categorical import weighted
from probkit.distributions.finite import Finite, merged
from probkit.distributions.protocol import Distribution
from probkit.engine.chains import require_plain
from probkit.engine.functions import Kernel, Predicate, TableKernel
from probkit.engine.gaps import Partial
from probkit.engine.graph import Apply, Child, Node, Reading, Source, ancestors
from probkit.engine.operations import Joint, Operation
from probkit.engine.processes.chances import Chances
from probkit.engine.processes.features import (
    STOPPED,
    UNSEEN,
    At,
    Automaton,
    Collector,
    Delayed,
    Read,
    Reader,
    Start,
    Tally,
    Trials,
    is_endless,
    required,
)
from probkit.engine.relations import Complement, Connective, Test
from probkit.errors import InputError, UnsupportedError
from probkit.numbers.arithmetic import ratio
from probkit.numbers.conversion import Number, is_number
from probkit.numbers.lazy import has_symbols, holds_symbols
from probkit.numbers.notation import literal, show

Process: TypeAlias = Trials | Start
Feature: TypeAlias = At | Tally
Readings: TypeAlias = dict[Node, tuple[Process, Feature]]

TOO_MANY = (
    "the waits have too many states between them, or no end of states. Ask about fewer waits at "
    "once, or make a chain's far states absorbing"
)
_STEPS_PER_MOVE = 40
_STEPS_PER_ROW = 800


def readings_of(roots: Sequence[Node]) -> Readings:
    """What the roots take from each experiment in which they wait.

    A function of one item is read with it, so that items which it takes for one stay one.
    """
    nodes = ancestors(roots)
    waited = {node.parents[0] for node in nodes if is_endless(node)}
    found: Readings = {}
    used = set(roots)
    for node in nodes:
        process, feature = found.get(node.parents[0] if node.parents else node, (node, None))
        item = feature if isinstance(feature, At) and len(node.parents) == 1 else None
        if isinstance(node, Start) and node in waited:
            found[node] = node, At(0)
        elif isinstance(node, Reading) and node.parents[0] in waited:
            assert isinstance(node.parents[0], Trials | Start)
            found[node] = node.parents[0], node.feature
        elif item and isinstance(process, Start) and getattr(node, "kernel", 0) is process.step:
            found[node] = process, At(item.end + 1)
        elif (
            item and node.operation and node.operation != Joint() and not node.operation.is_symbolic
        ):
            assert isinstance(process, Trials | Start)
            found[node] = process, At(item.end, (*item.read, node.operation))
        else:
            used.update(node.parents)
    return {node: reading for node, reading in found.items() if node in used}


class State(NamedTuple):
    """One experiment's part of a state."""

    memory: Any
    """A chain's own state, or how many items of each kind the trials have shown."""
    clock: int
    automata: tuple[Any, ...]
    items: tuple[Any, ...]


Move: TypeAlias = tuple[Any, tuple[Any, ...]]
"""The next state, and what each tally gains."""


class _Run:
    """One experiment with the automata that watch it."""

    def __init__(self, process: Process, features: list[Feature], chances: Chances) -> None:
        self.process, self.chances = process, chances
        self.items = [feature for feature in features if isinstance(feature, At)]
        self.tallies = [feature for feature in features if isinstance(feature, Tally)]
        ends = [feature.end for feature in features]
        self.automata = list(dict.fromkeys(e for e in ends if isinstance(e, Automaton)))
        if any(has_symbols(getattr(end, "goal", end)) for end in ends):
            raise UnsupportedError("a wait mixes only with times and counts that are numbers")
        self.horizon = max([end + 1 for end in ends if isinstance(end, int)], default=0)
        reads = [read for automaton in self.automata for read in automaton.reads]
        self.reads = list(dict.fromkeys(reads + [f.read for f in features if f.read is not None]))
        self.readers = list(map(Reader, self.reads))
        # From here on, reads and automata are known by their places.
        read_at = {read: k for k, read in enumerate(self.reads)}
        end_at = {automaton: ("automaton", k) for k, automaton in enumerate(self.automata)}
        self.shown = [list(map(read_at.__getitem__, a.reads)) for a in self.automata]
        self.taken = [(end_at.get(f.end, f.end), read_at[f.read]) for f in self.items]
        self.added = [(end_at.get(f.end), read_at.get(f.read)) for f in self.tallies]  # type: ignore[arg-type]  # the time has no read
        self.collects = [
            isinstance(a.first if isinstance(a, Delayed) else a, Collector) for a in self.automata
        ]
        self.collected = 0
        """How many of the first kinds a collector wants."""
        self.kinds = self._kinds(process) if isinstance(process, Trials) else []
        memory = (0,) * self.collected if any(self.collects) else UNSEEN
        starts = tuple(automaton.start for automaton in self.automata)
        self.start = State(memory, 0, starts, (UNSEEN,) * len(self.items))

    def _letters(self, item: Any) -> tuple[Any, ...]:
        return tuple([reader(item) for reader in self.readers])

    def _kinds(self, trials: Trials) -> list[tuple[tuple[Any, ...], Number, int]]:
        """Letters, with the probability of an item that has them and the number of such items.

        Items that are as likely and read alike are one kind: the state need only count them.
        """
        model = trials.distribution
        if not is_listed(model):
            return [(x, p, 1) for x, p in self.chances.of(_letters_of(model, self.reads)).items()]
        masses, scale = model.weights() if model.is_rational else (self.chances.of(model), 1)
        spend(len(masses) * (2 + 5 * len(self.reads)), "reading the outcomes", "use fewer outcomes")
        wanted = [shown[0] for shown in compress(self.shown, self.collects)]
        require_plain(masses if wanted else ())
        sizes = Counter((self._letters(item), mass) for item, mass in masses.items() if mass != 0)
        spend(_STEPS_PER_MOVE * len(sizes), "reading the outcomes", "use fewer outcomes")
        kinds = [
            (x, ratio(m, scale), n) for (x, m), n in sizes.items() if any(x[k] for k in wanted)
        ]
        others = merged((x, m * n) for (x, m), n in sizes.items() if not any(x[k] for k in wanted))
        self.collected = len(kinds)
        return kinds + [(letters, ratio(mass, scale), 1) for letters, mass in others.items()]

    def _draws(self, memory: Any) -> Iterator[tuple[Number, Any, tuple[Any, ...], bool]]:
        """Each next item: its probability, the new memory, its letters, and whether it is new."""
        process = self.process
        if isinstance(process, Start):
            spend(_STEPS_PER_ROW, "listing the states", TOO_MANY)
            model: Any = process.distribution if memory is UNSEEN else process.step(memory[0])
            for item, p in self.chances.of(model).items():
                require_plain([item])
                yield p, (item,), self._letters(item), True
            return
        for k, (letters, p, size) in enumerate(self.kinds):
            seen = memory[k] if k < self.collected else size
            if seen:
                yield p * seen, memory, letters, False
            if seen < size:
                yield p * (size - seen), (*memory[:k], seen + 1, *memory[k + 1 :]), letters, True

    def require_finite(self) -> None:
        for shown in self.shown:
            letters = (own[shown[0]] for own, _, _ in self.kinds)
            if any(isinstance(letter, int | Fraction) and letter < 0 for letter in letters):
                raise UnsupportedError(
                    "a total that can fall has no end of states: ask only whether the wait ends "
                    "by some time, or use a MarkovChain with two ends"
                )

    def is_over(self, state: State) -> bool:
        endless = any(tally.end is None for tally in self.tallies)
        return state.clock == self.horizon and {*state.automata} <= {STOPPED} and not endless

    def moves(self, state: State) -> dict[Move, Number]:
        if self.is_over(state):
            return {(state, (0,) * len(self.tallies)): Fraction(1)}
        price = (
            _STEPS_PER_MOVE
            + 5 * sum(map(len, self.shown))
            + 2 * len(self.items)
            + self.collected // 8
        )
        draws = []
        for chance, memory, letters, is_new in self._draws(state.memory):
            spend(price, "listing the states", TOO_MANY)
            draws.append((self._move(state, memory, letters, is_new), chance))
        return merged(draws)

    def _move(self, state: State, memory: Any, letters: tuple[Any, ...], is_new: bool) -> Move:
        if holds_symbols(letters):
            raise UnsupportedError("when the wait ends depends on the symbols in the outcomes")
        automata = list(state.automata)
        live: set[Any] = {None}
        stopping: set[Any] = {state.clock}
        for k, automaton in enumerate(self.automata):
            if automata[k] is not STOPPED:
                shown = [_number(letters[read]) for read in self.shown[k]]
                is_old = self.collects[k] and not is_new
                automata[k] = automaton.after(automata[k], [0] if is_old else shown)
                live.add(("automaton", k))
                stopping.update([("automaton", k)] * (automata[k] is STOPPED))
        items = [
            letters[read] if end in stopping else old
            for (end, read), old in zip(self.taken, state.items, strict=True)
        ]
        # A chain's first state takes no time.
        tick = int(isinstance(self.process, Trials) or state.memory is not UNSEEN)
        gains = [
            0 if end not in live else tick if read is None else _number(letters[read])
            for end, read in self.added
        ]
        after = State(memory, min(state.clock + 1, self.horizon), tuple(automata), tuple(items))
        return after._replace(memory=UNSEEN) if self.is_over(after) else after, tuple(gains)

    def text(self, state: State) -> str:
        if isinstance(self.process, Start) and not self.is_over(state):
            parts = ["start" if state.memory is UNSEEN else show(state.memory[0])]
        else:
            pairs = zip(self.automata, state.automata, strict=True)
            parts = [
                "stopped" if own is STOPPED else automaton.text(own) for automaton, own in pairs
            ]
            parts += [f"seen {state.memory}"] * (state.memory is not UNSEEN and self.collected > 1)
        seen = [
            show(item) for item in state.items if item is not UNSEEN and type(item) is not Partial
        ]
        return ", ".join([*parts, *[f"time {state.clock}"] * (state.clock < self.horizon), *seen])


def _number(letter: Any) -> Any:
    if not is_number(required(letter)):
        raise InputError(f"a total needs numbers, not {literal(letter)}: give key= a function")
    return letter


def _letters_of(model: Any, reads: list[Read]) -> Finite[Any, Any]:
    """The joint distribution of what is read from a draw that has endless outcomes."""
    item = Source(model)
    if (letters := finite_law([reading_of(item, read) for read in reads])) is None:
        raise UnsupportedError(
            f"trials of {model!r} have endless outcomes, so a wait can go with tests of them, "
            "such as x > 1, but not with their totals"
        )
    return letters


def is_event(operation: Operation | None) -> bool:
    return isinstance(operation, Test | Predicate | Connective | Complement)


def is_listed(model: Distribution[Any, Any]) -> TypeGuard[Finite[Any, Any]]:
    return isinstance(model, Finite) and model.table_cost() is not None


def reading_of(item: Node, read: Read) -> Node:
    return reduce(lambda node, operation: Apply(operation, [node]), read, item)


def finite_law(nodes: list[Node]) -> Finite[Any, Any] | None:
    """The distribution of the tuple of some nodes, if each has finitely many plain values."""
    from probkit.engine.measure import measure

    def listed(node: Node) -> Node | None:
        """With a value for each outcome, where it would have a formula."""
        if is_event(node.operation):
            return Child(node, _certain([False, True]))
        law: Any = measure([node], [])
        if not any(holds_symbols(getattr(row, "values", row)) for row in law.rows):
            return node
        if not law.latents.among([row.values for row in law.rows]):
            return None
        with suppress(UnsupportedError):
            if is_listed(own := law.distribution()):
                return Child(node, _certain(own.support))
        return None

    parts = list(map(listed, nodes))
    joint = (
        None if None in parts else measure([Apply(Joint(), filter(None, parts))], []).distribution()
    )
    return joint if isinstance(joint, Finite) else None


def _certain(values: Iterable[Any]) -> Kernel:
    return TableKernel({value: weighted({value: 1}) for value in values})


class Product:
    """A state is a tuple with a `State` for each experiment. They all step together."""

    def __init__(self, readings: Readings, chances: Chances) -> None:
        features: defaultdict[Process, dict[Feature, None]] = defaultdict(dict)
        for process, feature in readings.values():
            features[process][feature] = None
        self.runs = [_Run(process, list(own), chances) for process, own in features.items()]
        self.start = tuple(run.start for run in self.runs)
        self.tallies = [(run.process, tally) for run in self.runs for tally in run.tallies]
        self.items = [(run.process, item) for run in self.runs for item in run.items]
        self._known: list[dict[State, dict[Move, Number]]] = [{} for _ in self.runs]

    def is_over(self, state: tuple[State, ...]) -> bool:
        return all(map(_Run.is_over, self.runs, state))

    def moves(self, state: tuple[State, ...]) -> list[tuple[Number, Any, tuple[Any, ...]]]:
        """The probability of each move, the state that it leads to, and the tallies' gains."""
        found: list[tuple[Number, Any, tuple[Any, ...]]] = []
        for run, known, own in zip(self.runs, self._known, state, strict=True):
            if own not in known:
                known[own] = run.moves(own)
            if not found:
                found = [(p, (after,), gains) for (after, gains), p in known[own].items()]
                continue
            spend(_STEPS_PER_MOVE * len(found) * len(known[own]), "listing the states", TOO_MANY)
            found = [
                (p * q, (*first, after), earlier + gains)
                for (p, first, earlier), ((after, gains), q) in product(found, known[own].items())
            ]
        return found

    def text(self, state: tuple[State, ...]) -> str:
        """What a state stands for."""
        return "; ".join(map(_Run.text, self.runs, state))
