"""Text from files as people save them, a megabyte of whole lines at a time."""

from __future__ import annotations

import codecs
import logging
import os
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from probkit.errors import InputError, LimitError
from probkit.io.charsets import checked_encoding, detected_encoding
from probkit.io.compression import Progress, read_chunks
from probkit.io.files import PathLike, name_of

MAX_LINE = 128 << 20  # bytes: a corpus such as text8 is one line of 100 MB

_log = logging.getLogger("probkit")


class TextFile(os.PathLike[str]):
    """A path that brings its encoding and a progress report through code that takes only a path."""

    def __init__(self, path: PathLike, encoding: str | None, progress: Progress | None) -> None:
        self.path, self.encoding, self.progress = path, encoding, progress

    def __fspath__(self) -> str:
        return os.fspath(self.path)


def read_utf8(
    path: PathLike, progress: Progress | None = None, *, encoding: str | None = None
) -> Iterator[bytes]:
    """A file's text as blocks of whole lines of valid UTF-8.

    Lines end in LF, though the last may have no end. No block is empty, and none holds a CR, a NUL
    or a byte-order mark. Unless `encoding` is given, it is detected once for the file.
    """
    if isinstance(path, TextFile):
        progress, encoding, path = path.progress, path.encoding, path.path
    name, line = name_of(path), 1
    stated = None if encoding is None else checked_encoding(encoding)
    try:
        for block in _whole_lines(_in_utf8(read_chunks(path, progress), stated, name), name):
            if b"\r" in block:
                block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            if b"\xef" in block:  # files that were joined each bring a byte-order mark
                block = block.replace(codecs.BOM_UTF8, b"")
            if b"\0" in block:
                line += block.count(b"\n", 0, block.index(b"\0"))
                raise InputError(
                    f"{name}: line {line:,} has a NUL character, so it is damaged or is not text"
                )
            if block := block.removesuffix(b"\x1a"):  # the end of a DOS file
                yield block
            line += line_ends(block)
    except _Undecodable as error:
        raise InputError(f"{name}: {error.message(line)}") from None


def line_ends(data: bytes) -> int:
    """How many there are. `bytes.count` takes several times as long."""
    import numpy as np

    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


class _Undecodable(Exception):
    """Bytes that are not in the file's encoding."""

    def __init__(self, encoding: str, cause: UnicodeError) -> None:
        self._encoding, self._cause = encoding, cause

    def message(self, first_line: int) -> str:
        """`first_line` is the number of the line that the failing block starts with."""
        cause, where = self._cause, "it"
        if isinstance(cause, UnicodeDecodeError):
            before = cause.object[: cause.start].decode(self._encoding, "replace")
            line = first_line + len(split_lines(before + ".")) - 1
            where = f"line {line:,}, at the byte 0x{cause.object[cause.start]:02X},"
        return (
            f"{where} is not valid {self._encoding.upper()}: mend it or, if the file is in "
            "another encoding, pass encoding="
        )


def _whole_lines(chunks: Iterable[bytes], name: str) -> Iterator[bytes]:
    """The same bytes, cut only after the end of a line."""
    pending: list[bytes] = []
    for chunk in chunks:
        # A CR that ends the chunk may be half of a CRLF.
        end = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1
        if end:
            yield b"".join([*pending, memoryview(chunk)[:end]])
            pending.clear()
        pending.append(chunk[end:])
        if sum(map(len, pending)) > MAX_LINE:
            raise LimitError(
                f"{name} has a line past the limit of {MAX_LINE >> 20} MB: break it into lines"
            )
    if rest := b"".join(pending):
        yield rest


def _in_utf8(chunks: Iterator[bytes], encoding: str | None, name: str) -> Iterator[bytes]:
    """The text in UTF-8. A start in ASCII is the same in any encoding that is detected."""
    if encoding is None:
        for chunk in chunks:
            if not chunk.isascii() or b"\0" in chunk:
                break
            yield chunk
        else:
            return
        sample = [chunk, *islice(chunks, 1)]  # the first may have its letters at its very end
        encoding, chunks = detected_encoding(b"".join(sample), name), chain(sample, chunks)
        if not encoding.startswith("utf-8"):
            _log.info("reading %s as %s; if that is wrong, pass encoding=", name, encoding)
    decode = codecs.getincrementaldecoder(encoding)().decode
    try:
        for chunk in chunks:
            text = decode(chunk)
            yield chunk if encoding == "utf-8" else text.encode()
        yield decode(b"", final=True).encode()
    except UnicodeError as error:
        raise _Undecodable(encoding, error) from None


def read_blocks(
    path: PathLike, progress: Progress | None = None, *, encoding: str | None = None
) -> Iterator[str]:
    """The blocks of `read_utf8`, as text."""
    return map(bytes.decode, read_utf8(path, progress, encoding=encoding))


def read_text(path: PathLike, *, encoding: str | None = None) -> str:
    """The whole text of a file."""
    return "".join(read_blocks(path, encoding=encoding))


def split_lines(text: str) -> list[str]:
    """The lines, which end at LF, CRLF or CR. To `splitlines`, a form feed ends one too."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.removesuffix("\n").split("\n") if text else []


def read_lines(
    path: PathLike, progress: Progress | None = None, *, encoding: str | None = None
) -> Iterator[str]:
    """The lines of a file, blank ones included, without holding all of them."""
    return chain.from_iterable(map(split_lines, read_blocks(path, progress, encoding=encoding)))
