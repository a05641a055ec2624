"""Real text for the benchmarks. A corpus that is not on this machine raises FileNotFoundError."""

import gzip
import os
import tempfile
from pathlib import Path

DATA = Path(os.environ.get("PROBKIT_DATA", Path(__file__).parents[3] / "shared" / "data"))
DICTIONARY = Path(os.environ.get("PROBKIT_LARGE_CORPUS", "/usr/share/dictd/gcide.dict.dz"))
SCRATCH = Path(tempfile.gettempdir()) / "probkit-benchmarks"


def split_files(tokens):
    """(training file, test file) with about this many tokens of Debian's `dict-gcide` in all.

    Every tenth line is held out. The files are made once, a line at a time to keep memory low.
    """
    train, test = SCRATCH / f"train-{tokens}.txt", SCRATCH / f"test-{tokens}.txt"
    if test.exists():
        return train, test
    SCRATCH.mkdir(exist_ok=True)
    draft, left = test.with_suffix(".part"), tokens
    with (
        gzip.open(DICTIONARY, "rt", encoding="ascii", errors="ignore") as source,
        train.open("w") as training,
        draft.open("w") as held_out,
    ):
        for number, words in enumerate(filter(None, map(str.split, source)), 1):
            print(*words, file=training if number % 10 else held_out)
            if (left := left - len(words)) <= 0:
                break
    draft.replace(test)
    return train, test


def lines(path):
    return path.read_text().splitlines()
