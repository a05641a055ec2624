"""The text of an ARPA file, as other tools write it, read into arrays."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple, NoReturn

import numpy as np

from probkit.display import printable, shortened
from probkit.errors import InputError, UnsupportedError
from probkit.io.files import PathLike, name_of
from probkit.io.lines import line_ends, read_utf8
from probkit.ngram.arpa.decimals import floats_of
from probkit.ngram.conventions import MARKERS, MAX_ORDER, UNKNOWN_ID
from probkit.text.arrays import Floats, Integers, joined
from probkit.text.corpus import whole_lines
from probkit.text.scanner import line_starts, stretches
from probkit.text.spans import PADDING, Spans
from probkit.text.threads import in_parallel
from probkit.text.tokenizers import Tokenizer
from probkit.text.word_index import WordIndex, WordTable

NEVER = -99.0
"""The logarithm that stands for a probability of 0."""

_BATCH_BYTES = 1 << 19
_COMMENT = re.compile(r"# probkit: tokenizer=(words|whitespace|characters|function)( lowercase)?")
_DECLARED = re.compile(r"ngram\s+([0-9]{1,9})\s*=\s*([0-9]{1,18})")
_HEADING = re.compile(r"\\([0-9]{1,9})-grams:")
_OPENS_HEADING = np.isin(np.arange(256), list(b"0123456789deDE"))


class NotArpaError(InputError):
    """The file is not a faulty ARPA file, but something else."""


def tokenizer_comment(tokenizer: Tokenizer) -> str:
    """A first line that tells `read_arpa` how to split text, unless it is at whitespace."""
    if tokenizer == Tokenizer("whitespace"):
        return ""
    rule = "function" if callable(tokenizer.rule) else tokenizer.rule
    return f"# probkit: tokenizer={rule}{' lowercase' * tokenizer.lowercase}\n"


class Section(NamedTuple):
    """The n-grams of one order as they are listed, with logarithms to base 10."""

    ngrams: Integers
    """A row of word numbers for each place in the n-gram."""
    logs: Floats
    weights: Floats
    """Empty at the highest order, where they would never be used."""


class Contents(NamedTuple):
    vocabulary: WordIndex
    sections: list[Section]
    rule: str
    """The name of the tokenizer, or "function"."""
    lowercase: bool
    is_interpolated: bool
    """In IRSTLM's iARPA, an n-gram's number leaves out what the lower order adds to it."""


class _Lines(NamedTuple):
    """Some lines of the file. A heading, which opens with a backslash, is by itself."""

    first: int
    data: bytes
    is_heading: bool

    def numbered(self) -> Iterator[tuple[int, str]]:
        return enumerate(map(str.strip, self.data.decode().split("\n")), self.first)


def read_contents(path: PathLike, encoding: str | None) -> Contents:
    parser = _Parser(name_of(path))
    for is_heading, batches in groupby(_batches(path, encoding), lambda lines: lines.is_heading):
        if not is_heading:
            parser.take_body(batches)
        elif any(map(parser.take_heading, batches)):
            return parser.contents()
    raise parser.bad_ending()


def _batches(path: PathLike, encoding: str | None) -> Iterator[_Lines]:
    first = 1
    for block in read_utf8(path, encoding=encoding):
        for text, is_heading in _cut_at_headings(block):
            for data in whole_lines(text, _BATCH_BYTES):
                yield _Lines(first, data, is_heading)
                first += 1 + line_ends(data)


def _cut_at_headings(block: bytes) -> Iterator[tuple[bytes, bool]]:
    octets, done = np.frombuffer(block, np.uint8), 0
    slashes = (octets[:-1] == ord("\\")).nonzero()[0]
    # A word may begin with a backslash too, but then the field before it ends two bytes back.
    is_first = (slashes < 2) | (octets[slashes - 1] == ord("\n"))
    is_first |= octets.take(slashes - 2, mode="clip") <= ord(" ")
    for slash in slashes[is_first & _OPENS_HEADING[octets[slashes + 1]]].tolist():
        start = block.rfind(b"\n", 0, slash) + 1
        if not block[start:slash].strip():
            yield block[done:start], False
            done = block.find(b"\n", slash) + 1 or len(block)
            yield block[start:done], True
    yield block[done:], False


class _Parser:
    def __init__(self, name: str) -> None:
        self._name, self._rule, self._lowercase = name, "whitespace", False
        self._has_begun = self._is_interpolated = False
        self._declared: dict[int, int] = {}
        self._sections: list[Section] = []
        self._words = WordTable()
        self._words.add(Spans.of(MARKERS))

    def _refuse(self, number: int, line: str, fault: str) -> NoReturn:
        raise InputError(f'{self._name}, line {number}: {fault}: "{shortened(printable(line))}"')

    def bad_ending(self) -> InputError:
        if not self._has_begun:
            return NotArpaError(f"{self._name} is not an ARPA file: it has no \\data\\ line")
        return InputError(f"{self._name} is cut short: it has no \\end\\ line")

    def take_heading(self, lines: _Lines) -> bool:
        """Is it the end?"""
        [(number, line)], order = lines.numbered(), len(self._sections) + 1
        found = _HEADING.fullmatch(line.lower())
        if not self._has_begun:
            self._has_begun = line.lower() == "\\data\\"
        elif found and int(found[1]) == order <= MAX_ORDER and order in self._declared:
            self._sections.append(Section(np.zeros((order, 0), np.int32), np.zeros(0), np.zeros(0)))
        elif line.lower() == "\\end\\":
            return True
        else:
            expected = f"\\{order}-grams:" if order in self._declared else "\\end\\"
            self._refuse(number, line, f"expected {expected}")
        return False

    def take_body(self, batches: Iterable[_Lines]) -> None:
        if self._sections:
            # The 1-grams number the words, so they are read in turn.
            each = map if (order := len(self._sections)) == 1 else in_parallel
            pieces = ((ngrams.T, *numbers) for ngrams, *numbers in each(self._entries, batches))
            ngrams, logs, weights = joined(pieces, np.int32, float, float)
            self._sections[-1] = Section(ngrams.reshape(-1, order).T, logs, weights)
            return
        take = self._take_size if self._has_begun else self._take_preamble
        for lines in batches:
            for number, line in lines.numbered():
                take(number, line)

    def _take_preamble(self, number: int, line: str) -> None:
        if found := _COMMENT.match(line):
            self._rule, self._lowercase = found[1], bool(found[2])
        self._is_interpolated |= line == "iARPA"
        if line.startswith("qARPA"):
            raise UnsupportedError(
                f"{self._name} is in IRSTLM's quantised format, qARPA, which holds codes in place "
                "of probabilities: use the ARPA or iARPA file that it was made from"
            )

    def _take_size(self, number: int, line: str) -> None:
        if found := _DECLARED.fullmatch(line.lower()):
            self._declared[int(found[1])] = int(found[2])
        elif line:
            self._refuse(number, line, 'expected a size such as "ngram 1=100"')

    def _entries(self, lines: _Lines) -> Section:
        try:
            return self._parsed(lines.data)
        except ValueError as fault:
            middle = lines.data.find(b"\n", len(lines.data) // 2)
            middle = middle if middle >= 0 else lines.data.rfind(b"\n")
            if middle < 0:
                self._refuse(lines.first, lines.data.decode().strip(), str(fault))
        # One half holds the first line at fault, and raises.
        before, after = lines.data[:middle], lines.data[middle + 1 :]
        self._entries(lines._replace(data=before))
        return self._entries(_Lines(lines.first + before.count(b"\n") + 1, after, False))

    def _parsed(self, lines: bytes) -> Section:
        order, data = len(self._sections), b"".join([b"\n", lines, b"\n", PADDING])
        octets = np.frombuffer(data, np.uint8)
        # Only ASCII's spaces part the fields: a word may hold a no-break space.
        fields = stretches(data, (octets != ord(" ")) & (octets - np.uint8(9) > 4))
        starts = line_starts(fields)
        sizes = np.diff(starts)
        starts, sizes = starts[:-1][sizes > 0], sizes[sizes > 0]
        if ((sizes <= order) | (sizes > order + 2)).any():
            raise ValueError(f"expected a logarithm, a {order}-gram and perhaps a back-off weight")
        weights, weighted = np.zeros(len(starts)), (sizes == order + 2).nonzero()[0]
        weights[weighted] = _logarithms(fields.picked(starts[weighted] + order + 1), 99)
        # Some tools round the logarithm of a probability of 1 to a little above 0.
        logs = np.minimum(_logarithms(fields.picked(starts), 1e-4), 0)
        words = fields.picked(np.add.outer(np.arange(1, order + 1), starts).ravel())
        numbers = self._words.add(words) if order == 1 else self._words.find(words)
        if (numbers < 0).any():
            raise ValueError("a word is not among the 1-grams")
        kept = weights if order + 1 in self._declared else weights[:0]
        return Section(numbers.astype(np.int32).reshape(order, -1), logs, kept)

    def contents(self) -> Contents:
        sections = self._sections
        for order, declared in self._declared.items():
            found = len(sections[order - 1].logs) if 0 < order <= len(sections) else 0
            if found != declared:
                raise InputError(
                    f"{self._name} declares {declared:,} {order}-grams, but lists {found:,}"
                )
        if not sections or not len(sections[0].logs):
            raise InputError(f"{self._name} lists no words")
        index = WordIndex(self._words)
        [capitals] = self._words.find(Spans.of(["<UNK>"]))
        if capitals >= 0 and UNKNOWN_ID not in sections[0].ngrams:  # it is the unknown word
            index = WordIndex([word for word in index.words if word != "<UNK>"])
            for ngrams, _, _ in sections:
                ngrams[ngrams == capitals] = UNKNOWN_ID
                ngrams[ngrams > capitals] -= 1
        return Contents(index, sections, self._rule, self._lowercase, self._is_interpolated)


def _logarithms(fields: Spans, most: float) -> Floats:
    try:
        values = floats_of(fields)
    except ValueError:
        raise ValueError("a logarithm is not a number") from None
    if not (values <= most).all():
        raise ValueError("a logarithm is too large, or is not a number")
    values[values == NEVER] = -np.inf
    return values
