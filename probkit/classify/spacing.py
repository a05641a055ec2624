"""Texts with spaces around their words, so that `str.split` can stand in for a slower pattern."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from probkit.text.tokenizers import END, START, UNKNOWN, words

_BATCH = 256  # texts: few enough to stay in the processor's cache
_BREAK = "\0"
_SIGNS = [sign for sign in map(chr, range(1, 128)) if len(words(f"a{sign}a")) == 3]
_lone_apostrophes = re.compile(r"'(?:(?!\w)|(?<!\w'))").sub
_find_marker = re.compile("|".join([START, END, UNKNOWN])).search


def is_mostly_ascii(texts: Sequence[str]) -> bool:
    """Does `spaced` pay? It takes other texts one at a time."""
    return 4 * sum(map(str.isascii, texts)) > 3 * len(texts)


def spaced(texts: Sequence[str]) -> Iterator[str]:
    """For each text, one whose runs between spaces are its `words`.

    >>> [text.split() for text in spaced(["It's 'five', café", "<s>ok?"])]
    [["It's", "'", 'five', "'", ',', 'café'], ['<s>', 'ok', '?']]
    """
    for start in range(0, len(texts), _BATCH):
        batch = texts[start : start + _BATCH]
        whole = _BREAK.join([text if text.isascii() else "" for text in batch])
        if _find_marker(whole) or whole.count(_BREAK) >= len(batch):
            yield from (" ".join(words(text)) for text in batch)
            continue
        for sign in filter(whole.__contains__, _SIGNS):
            whole = whole.replace(sign, f" {sign} ")
        for text, done in zip(batch, _lone_apostrophes(" ' ", whole).split(_BREAK), strict=True):
            yield done or " ".join(words(text))
