"""What the working calls each node: the user's name, or a letter that the legend explains."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from probkit.budget import spend
from probkit.derivation.terms import ATOM, QUOTIENT, SUPERSCRIPTS, Literal
from probkit.display import printable, shortened
from probkit.distributions.finite import merged
from probkit.engine.draws import features
from probkit.engine.functions import INDICATOR, Function, Predicate
from probkit.engine.graph import Child, Node, Reading, Source, ancestors, gathered
from probkit.engine.operations import (
    Constant,
    Extreme,
    Formula,
    Item,
    Joint,
    Linear,
    Lookup,
    Operation,
    Power,
    Product,
)
from probkit.engine.processes.features import Start, Step, Tally
from probkit.engine.processes.poisson import Arrival
from probkit.engine.relations import (
    AND,
    Comparison,
    Complement,
    Connective,
    Membership,
    Relation,
    Test,
)
from probkit.engine.rewrite import linear_terms
from probkit.engine.samples.statistics import Member, PowerSum, Rank, Ranked, Statistic
from probkit.engine.unknowns.space import SPACE
from probkit.numbers.lazy import is_symbolic

_MAX_WIDTH = 56
_FEW, _MAX_KINDS = 3, 8


def is_indicator(node: Node) -> bool:
    return isinstance(node, Child) and node.kernel is INDICATOR


def is_drawn(node: Node) -> bool:
    """Is it random itself, and no function of other variables?"""
    return node.operation is None and not is_indicator(node)


def is_event(node: Node) -> bool:
    return isinstance(node.operation, Test | Predicate | Connective | Complement)


def is_one_rank(feature: Any) -> bool:
    """The highest item of a draw is read as a tuple of one."""
    return isinstance(feature, features.Ranked) and feature.stop - feature.start == 1


def abridged(texts: Sequence[str], most: int = 4) -> list[str]:
    return list(texts) if len(texts) <= most else [*texts[:2], "…", texts[-1]]


def is_nameless(node: Node) -> bool:
    """Does its operation have no way to read, as with a lambda?"""
    operation = node.operation
    if isinstance(operation, Function):
        name = getattr(operation.call, "__name__", "")
        return not name.isidentifier() or name[0] == "_"
    silent = type(operation).text is Operation.text if operation else False
    return isinstance(operation, Lookup | Formula) or (
        silent and not isinstance(operation, Statistic | Ranked)
    )


def _kind(node: Node) -> object:
    """Many nodes of one kind share a letter."""
    if isinstance(node, Source):
        return id(node.distribution)
    maker: Any = node.kernel if isinstance(node, Child) else node.operation
    call = getattr(maker, "call", None)
    return type(node), type(getattr(node, "feature", maker)), getattr(call, "__code__", None)


class Names:
    def __init__(self, roots: Sequence[Node], own: Mapping[Node, str], taken: set[str]) -> None:
        nodes = ancestors(roots)
        self.known: dict[Node, str] = {}
        self.letters: set[Node] = set()
        """The nodes that the user has no short name for."""
        self.symbols, self.taken = frozenset(taken), set(taken)
        self.evidence: tuple[str, set[str]] = "", set()
        chains = self._chains(nodes)
        for node in nodes:
            label = own.get(node) or getattr(node, "label", None) or getattr(node, "name", None)
            if (
                label
                and not is_indicator(node)
                and not (isinstance(node, Reading) and "(" in label)
            ):
                self._call(node, shortened(printable(label), 40))
        for states in chains.values():
            labels = (self.known[s].rpartition("[")[0] for s in states if s in self.known)
            name = next(filter(None, labels), None)
            pattern = f"{name}[%d]" if name and "%" not in name else self.letter("XYZ") + "%d"
            self.known |= {s: pattern % t for t, s in enumerate(states) if s not in self.known}
        experiments = {n.parents[0] for n in nodes if isinstance(n, Reading)} | {SPACE}
        kinds: dict[object, list[Node]] = {}
        for node in nodes:
            unnamed = node not in self.known and node not in experiments
            if unnamed and (is_drawn(node) or is_nameless(node)):
                kinds.setdefault(_kind(node), []).append(node)
        if len(kinds) > _MAX_KINDS:
            kinds = merged((type(members[0]), members) for members in kinds.values())
        for members in kinds.values():
            self._give_letters(members)
        inner = {p for n in nodes for p in n.parents if _is_joined(n, p)} - set(roots)
        self.texts: dict[Node, str] = {}
        for node in nodes:
            if node not in inner and _is_long(node, self.text(node)) and node not in self.known:
                self._give_letters([node])

    def _chains(self, nodes: list[Node]) -> dict[Node, list[Node]]:
        starts: dict[Node, Node] = {}
        chains: dict[Node, list[Node]] = {}
        for node in nodes:
            if isinstance(node, Start):
                starts[node] = node
            elif isinstance(node, Child) and isinstance(node.kernel, Step):
                starts[node] = starts.get(node.parents[0], node)
            if node in starts:
                chains.setdefault(starts[node], []).append(node)
        return chains

    def _call(self, node: Node, name: str) -> None:
        """Two variables never share a name."""
        for other in (name, f"{name}'", f"{name}''", f"{name}#{len(self.known)}"):
            if other not in self.taken:
                break
        self.known[node] = other
        self.taken.add(self.known[node])

    def letter(self, preferred: str) -> str:
        """A letter that is not yet in use, by itself or with a number after it."""
        spend(3 * len(self.taken), "naming the variables", "use fewer variables")
        stems = {name.rstrip("0123456789") for name in self.taken}
        free = (x for x in [*preferred, *[x + "'" for x in preferred]] if x not in stems)
        self.taken.add(found := next(free, f"{preferred[0]}#{len(self.taken)}"))
        return found

    def _give_letters(self, nodes: list[Node]) -> None:
        first = nodes[0]
        choice = "ABCDFGH" if is_event(first) else "XYZWVUTSRQ"
        if isinstance(first.operation, Linear):
            choice = "STUVW"
        elif isinstance(first, Source) and first.is_space:
            choice = "ω"
        elif isinstance(getattr(first, "feature", None), Tally | features.First | Arrival):
            choice = "TUVW"
        stem = self.letter(choice) if len(nodes) > _FEW else None
        for i, node in enumerate(nodes, 1):
            self.known[node] = f"{stem}{i}" if stem else self.letter(choice)
        self.letters.update(nodes)

    def text(self, node: Node) -> str:
        if node in self.known:
            return self.known[node]
        if node not in self.texts:
            self.texts[node] = shortened(self.spelled(node), 100)
        return self.texts[node]

    def spelled(self, node: Node) -> str:
        """In terms of its operands."""
        operation, parents = node.operation, node.parents
        if operation is None:
            return f"1{{{self.text(parents[0])}}}" if is_indicator(node) else "the experiment"
        if isinstance(operation, Linear):
            terms, offset = linear_terms(node, self.known)
            pairs: list[Any] = list(terms.items())
            pairs = pairs if len(pairs) <= 4 else [*pairs[:2], (None, 1), pairs[-1]]
            texts = [self.text(term) if term else "…" for term, _ in pairs]
            return _sum_text(list(zip([scale for _, scale in pairs], texts, strict=True)), offset)
        if isinstance(operation, Connective):
            parents = tuple(gathered(parents, operation) if len(parents) < 3 else parents)
            parents = node.parents if any(p in self.known for p in node.parents) else parents
        exponent = parents[-1].operation if isinstance(operation, Power) else None
        if isinstance(exponent, Constant) and type(exponent.value) is int and exponent.value > 1:
            return _tight(self.text(parents[0]), "/Σ") + str(exponent.value).translate(SUPERSCRIPTS)
        texts = [self.text(parent) for parent in parents]
        if isinstance(operation, Item) and is_one_rank(getattr(parents[0], "feature", None)):
            return texts[0]
        if isinstance(operation, Statistic):
            return _statistic_text(operation, *texts)
        if isinstance(operation, Ranked):
            return f"order statistic {operation.place} of ({', '.join(abridged(texts))})"
        if isinstance(operation, Comparison) and is_symbolic(operation.operand):
            return Relation(operation.sign).text(*texts, Literal(operation.operand).text())
        if isinstance(operation, Membership) and len(operation.members) == 1:
            return Comparison("==", *operation.members).text(*texts)
        if isinstance(operation, Product):
            return " × ".join(map(_tight, abridged(texts, 5)))
        many = isinstance(operation, Extreme | Joint)
        return operation.text(*(abridged(texts, 5) if many else texts))

    def events(self, events: Sequence[Node]) -> str:
        texts = [self.text(event) for event in events]
        letter, evidence = self.evidence
        if evidence and evidence <= set(texts):
            texts = [*[text for text in texts if text not in evidence], letter]
        texts = abridged(texts, 3 if sum(map(len, texts)) > _MAX_WIDTH else 6)
        return texts[0] if len(texts) == 1 else AND.text(*texts)

    def abbreviate(self, events: Sequence[Node]) -> list[str]:
        """Give a letter to evidence that is too long to repeat. Returns its line of the legend."""
        texts = [self.text(event) for event in events]
        if len(texts) < 3 or sum(map(len, texts)) < 24:
            return []
        self.evidence = self.letter("DEFG"), set(texts)
        return [f"{self.evidence[0]} is the evidence {AND.text(*abridged(texts, 8))}"]

    def carry(self, old: Node, new: Node) -> Node:
        """Let a node that stands in for another go by its name."""
        self.known[new] = self.text(old)
        return new


def _tight(text: str, loose: str = "") -> str:
    """In brackets, unless it is a name or a call."""
    outside = re.sub(r"\([^()]*\)|\{[^{}]*\}", "", text)
    return f"({text})" if any(sign in outside for sign in " " + loose) else text


def _statistic_text(statistic: Statistic, sample: str) -> str:
    if isinstance(statistic, Member):
        return f"{sample}{statistic.index + 1}"
    for operation in statistic.reads:
        sample = operation.text(sample)
    if isinstance(statistic, Rank):
        place, top = Literal(statistic.place).text(), statistic.from_top
        if statistic.place == 1:
            return f"{'max' if top else 'min'}({sample})"
        return f"order statistic {place} of {sample}{' from the top' * top}"
    if isinstance(statistic, PowerSum):
        return f"Σ{sample}" + str(statistic.power).translate(SUPERSCRIPTS) * (statistic.power > 1)
    return f"Σ({sample} - mean)²"


def _sum_text(terms: list[tuple[Any, str]], offset: Any) -> str:
    parts = []
    for scale, text in terms:
        sign = "-" * Literal(scale).text().startswith("-")
        size = Literal(-scale if sign else scale)
        top, line, bottom = size.text_within(QUOTIENT).partition("/")
        if top.count("(") > top.count(")"):
            top, line, bottom = size.text_within(ATOM), "", ""
        text = text if scale == 1 else _tight(text)
        parts.append(sign + f"{top} " * (top != "1") + text + line + bottom)
    parts += [Literal(offset).text()] * (offset != 0 or not parts)
    return " + ".join(parts).replace(" + -", " - ")


def _is_long(node: Node, text: str) -> bool:
    return len(text) > (24 if isinstance(node.operation, Linear) and "…" in text else _MAX_WIDTH)


def _is_joined(node: Node, parent: Node) -> bool:
    """Does the parent vanish in the node's text, as a sum does in a longer one?"""
    if isinstance(node.operation, Linear):
        return isinstance(parent.operation, Linear)
    return isinstance(node.operation, Connective) and node.operation == parent.operation
