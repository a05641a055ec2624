"""Coverage-guided fuzzing of probkit's own parsers, with Atheris.

    python tests/fuzz/run.py numbers -max_total_time=120

The targets are numbers, arpa, ngram and classifier. Each reads a damaged input, and then uses what
it has read. Anything but a `ProbkitError` is a finding. Other arguments go to libFuzzer.
"""

import sys
import tempfile
import warnings
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["probkit"]):
    from targets import TARGETS


def main():
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(__doc__)
    warnings.simplefilter("error")  # NumPy only warns of a NaN
    with tempfile.TemporaryDirectory() as folder:
        target, corpus = TARGETS[sys.argv[1]](Path(folder, "input")), Path(folder, "corpus")
        corpus.mkdir()
        for number, seed in enumerate(target.seeds()):
            (corpus / str(number)).write_bytes(seed)
        limits = ["-max_len=4096", "-timeout=30", "-print_final_stats=1"]
        atheris.Setup([sys.argv[0], *limits, *sys.argv[2:], str(corpus)], target.run)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
