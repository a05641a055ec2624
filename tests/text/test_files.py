import gzip
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from probkit import InputError
from probkit.text import files
from probkit.text.files import decode, read_lines, read_text, replacing

LINES = ["plain", "", "“café” \x0c €5", "last"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("packing", [bytes, gzip.compress])
def test_every_way_of_saving_gives_the_same_lines(
    encoding, line_end, packing, tmp_path, monkeypatch
):
    monkeypatch.setattr(files, "_BLOCK", 6)
    path, seen = tmp_path / "text", []
    path.write_bytes(packing(line_end.join(LINES).encode(encoding)))
    assert list(read_lines(path, seen.append)) == LINES
    assert seen[-1] == path.stat().st_size


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
def test_valid_utf_8_is_never_misread(text):
    assert decode(text.encode(), "a file") == text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\x81\x8d\xff", "save it as plain text"),
        ("no mark".encode("utf-16-le"), "byte-order mark"),
        (gzip.compress(b"some text")[:-6], "damaged gzip"),
    ],
)
def test_what_is_not_text(data, cause, tmp_path):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read_text(tmp_path / "file")


def test_a_path_that_cannot_be_used_is_named(tmp_path):
    for path in (tmp_path / "missing", tmp_path):
        with pytest.raises(InputError, match=f"cannot read .*{path.name}"):
            read_text(path)
    with pytest.raises(InputError, match="path of a file"):
        read_text(3)
    for path in (tmp_path / "no" / "folder", tmp_path):
        with pytest.raises(InputError, match="cannot write"), replacing(path):
            pass


def test_a_failed_write_leaves_the_old_file_whole(tmp_path):
    path = tmp_path / "file"
    path.write_text("old")
    with pytest.raises(InputError, match="disk is full"), replacing(path) as stream:
        stream.write(b"half")
        raise OSError(28, "the disk is full")
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(os.name != "posix", reason="links and modes")
def test_replacing_keeps_a_link_and_the_mode(tmp_path):
    path, link = tmp_path / "file", tmp_path / "link"
    path.touch(0o600)
    link.symlink_to(path)
    with replacing(link) as stream:
        stream.write(b"new")
    assert link.is_symlink() and path.read_text() == "new" and path.stat().st_mode & 0o777 == 0o600
