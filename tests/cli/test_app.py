import os
import subprocess
import sys

import pytest

from probkit.cli import main
from probkit.cli.common import progress_bar
from probkit.ngram import NGramModel

PROBKIT = [sys.executable, "-m", "probkit.cli"]


def test_the_version(capsys):
    with pytest.raises(SystemExit):
        main(["--version"])
    assert capsys.readouterr().out.startswith("probkit 0.")


def test_starting_loads_no_heavy_library():
    code = "import sys, probkit.cli; print({'numpy', 'sympy', 'flint'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_standard_input_is_read_and_a_closed_pipe_is_quiet(tmp_path):
    model = tmp_path / "model"
    train = [*PROBKIT, "ngram", "train", "-", "--order", "2", "--output", model]
    subprocess.run(train, input="é a\n".encode("utf-16"), check=True, capture_output=True)
    assert NGramModel.load(model) == NGramModel.fit(["é a"], 2)
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [*PROBKIT, "ngram", "generate", model], stdout=writing, stderr=subprocess.PIPE
    )
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, b"")


def test_only_a_terminal_gets_a_progress_bar(tmp_path, capsys, monkeypatch):
    path = tmp_path / "[red]corpus"
    path.write_text("text")
    with progress_bar(path) as progress:
        assert progress is None
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    with progress_bar(path) as progress:
        progress(4)
    assert "[red]corpus" in capsys.readouterr().err
