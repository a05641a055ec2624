"""A file's bytes a chunk at a time, expanded if it is gzip, bzip2 or xz."""

from __future__ import annotations

import re
import zlib
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import BinaryIO, TypeAlias

from probkit.errors import InputError, LimitError
from probkit.io.files import PathLike, name_of, opened

Progress: TypeAlias = Callable[[int], object]
"""Told how many bytes of a file have been read so far."""

CHUNK = 1 << 20
MAX_EXPANSION = 200  # text shrinks to about a fifth, and a repetitive log to a fiftieth
_ANY_EXPANSION = 64 << 20  # bytes: up to here the ratio does not matter

# A format, the standard module that opens it, and how its files begin.
_FORMATS = (
    ("gzip", "gzip", rb"\x1f\x8b"),
    ("bzip2", "bz2", rb"BZh[1-9](1AY&SY|\x17rE8P\x90)"),
    ("xz", "lzma", rb"\xfd7zXZ\0"),
)


def require_modest(expanded: int, compressed: int, name: str) -> None:
    """Refuse a small file that would fill the memory."""
    if expanded > max(_ANY_EXPANSION, MAX_EXPANSION * compressed):
        raise LimitError(
            f"{name} expands past the limit, which is {_ANY_EXPANSION >> 20} MB or "
            f"{MAX_EXPANSION} times its size: if you trust it, decompress it first"
        )


class _Source:
    """A stream whose start can be seen, and whose bytes are counted, even if it is a pipe."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self.start, self.count = stream, stream.read(10), 0

    def read(self, size: int) -> bytes:
        data = self.start[self.count : self.count + size]
        data += self._stream.read(size - len(data))
        self.count += len(data)
        return data


def read_chunks(path: PathLike, progress: Progress | None = None) -> Iterator[bytes]:
    """The contents of a file, whose compression is told by its first bytes."""
    with opened(path) as stream:
        source, name = _Source(stream), name_of(path)
        expanded = 0
        for chunk in _expanded(source, name):
            expanded += len(chunk)
            require_modest(expanded, source.count, name)
            yield chunk
            if progress:
                progress(source.count)


def _expanded(source: _Source, name: str) -> Iterator[bytes]:
    for form, module_name, signature in _FORMATS:
        if re.match(signature, source.start):
            module = import_module(module_name)
            damage = EOFError, OSError, getattr(module, "LZMAError", zlib.error)
            try:
                with module.open(source) as stream:
                    yield from iter(lambda: stream.read(CHUNK), b"")
            except damage as error:
                raise InputError(f"{name} is a damaged {form} file: {error}") from None
            return
    yield from iter(lambda: source.read(CHUNK), b"")
