"""The samples as a user's mypy sees them: probkit is an installed package, with no settings."""

import ast
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_origin

import probkit

SAMPLES = Path(__file__).parent / "samples"
PACKAGE = Path(probkit.__file__).parent


def test_mypy_finds_the_types_and_the_slips(tmp_path):
    # As in site-packages, a package on PYTHONPATH has types only if it ships py.typed.
    shutil.copytree(PACKAGE, tmp_path / "site" / "probkit")
    project = shutil.copytree(SAMPLES, tmp_path / "project")
    run = subprocess.run(
        [
            sys.executable,
            "-m",
            "mypy",
            "--strict",
            "--config-file=",
            "--cache-dir",
            os.devnull,
            ".",
        ],
        cwd=project,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        capture_output=True,
        text=True,
    )
    assert run.stdout == "Success: no issues found in 4 source files\n"


def test_the_values_have_the_types_that_mypy_finds():
    def assert_type(value, kind):
        assert isinstance(value, get_origin(kind) or kind), f"{value!r} is not a {kind}"
        checked.append(value)

    source, names, checked = (SAMPLES / "results.py").read_text(), {"__name__": "results"}, []
    exec(source, names)
    names["assert_type"] = assert_type
    for sample in ast.parse(source).body:
        if isinstance(sample, ast.FunctionDef):
            names[sample.name]()
    assert len(checked) == source.count("assert_type(")


def test_each_ignore_in_the_source_has_a_code_and_a_reason():
    lines = (
        line for path in PACKAGE.rglob("*.py") for line in path.read_text("utf-8").splitlines()
    )
    assert [line for line in lines if re.search(r"type: ignore(?!\[[^]]+\]  # \S)", line)] == []


def test_type_checkers_and_python_know_the_same_names():
    imports = ast.parse((PACKAGE / "__init__.pyi").read_text()).body
    typed = {alias.name: line.module for line in imports for alias in line.names}
    assert sorted(typed) == sorted(probkit.__all__)
    assert all(getattr(probkit, name).__module__ == module for name, module in typed.items())
