"""Text read from files as people save them, and files that are written whole or not at all."""

from __future__ import annotations

import gzip
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import BinaryIO, TypeAlias

from probkit.display import printable, shortened
from probkit.errors import InputError
from probkit.numbers.printing import literal

PathLike: TypeAlias = str | os.PathLike[str]
Progress: TypeAlias = Callable[[int], object]
"""Told how many bytes of a file have been read so far."""

STANDARD_INPUT = Path("standard input")
"""This very object, as a path to read, is standard input on any system."""

_BLOCK = 1 << 22
_GZIP = b"\x1f\x8b"
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # of those that fit, the first is meant


def name_of(path: PathLike) -> str:
    """The path as an error shows it."""
    if not isinstance(path, str | os.PathLike) or "\0" in os.fspath(path):
        raise InputError(f"expected the path of a file, not {literal(path)}")
    return shortened(printable(os.fspath(path)), 200)


@contextmanager
def opened(path: PathLike) -> Iterator[BinaryIO]:
    """The file's bytes. A failure to read them is an `InputError`."""
    name = name_of(path)
    try:
        piped = path is STANDARD_INPUT
        with open(0 if piped else path, "rb", closefd=not piped) as stream:
            yield stream
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a damaged gzip file: {error}") from None
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror or error}") from None


def decode(data: bytes, name: str) -> str:
    """Bytes in UTF-8, UTF-16 or Windows-1252 as text."""
    from charset_normalizer import from_bytes

    # No threshold: text that looks untidy is still text.
    found = from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=1e9, steps=1, chunk_size=64,
        preemptive_behaviour=False, enable_fallback=False,
    )  # fmt: skip
    best = min(found, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if best is None or "\0" in str(best):
        raise InputError(
            f"{name} is not text in UTF-8, Windows-1252 or UTF-16 with a byte-order mark: "
            "save it as plain text in UTF-8"
        )
    return str(best)


def read_blocks(path: PathLike, progress: Progress | None = None) -> Iterator[str]:
    """The text of a file, gzipped or not, some whole lines at a time."""
    with opened(path) as raw:
        zipped = raw.peek(2).startswith(_GZIP)  # type: ignore[attr-defined]  # it is buffered
        stream = gzip.GzipFile(fileobj=raw) if zipped else raw
        while block := stream.read(_BLOCK):
            # In UTF-16, the byte that ends a line is also half of many letters.
            block += stream.read() if b"\0" in block else stream.readline()
            yield decode(block, name_of(path))
            if progress and raw.seekable():
                progress(raw.tell())


def read_text(path: PathLike) -> str:
    """The whole text of a file, gzipped or not, with its line ends as they are."""
    return "".join(read_blocks(path))


def split_lines(text: str) -> list[str]:
    """The lines, which end at LF, CRLF or CR. To `splitlines`, a form feed ends one too."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.removesuffix("\n").split("\n") if text else []


def read_lines(path: PathLike, progress: Progress | None = None) -> Iterator[str]:
    """The lines of a file, blank ones included, without holding all of them."""
    return chain.from_iterable(map(split_lines, read_blocks(path, progress)))


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A stream whose contents take the file's place once all of them are on the disk."""
    name = name_of(path)
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a pipe cannot be replaced
            with open(path, "wb") as stream:
                yield stream
        else:
            with _beside(Path(os.path.realpath(path))) as stream:
                yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {name}: {error.strerror or error}") from None


@contextmanager
def _beside(target: Path) -> Iterator[BinaryIO]:
    draft = target.parent / f".{target.name[:40]}.{os.urandom(6).hex()}.tmp"
    try:
        with open(draft, "xb") as stream:
            with suppress(OSError):  # there may be no old file, or no modes on this disk
                draft.chmod(target.stat().st_mode)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        os.replace(draft, target)
    finally:
        with suppress(OSError):
            draft.unlink()
