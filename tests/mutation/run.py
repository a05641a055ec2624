"""Mutation testing on a seeded sample of cosmic-ray's mutants, in a copy of the checkout.

    python tests/mutation/run.py --sample 100 --seed 1

The suite runs once to learn which tests reach each line. A mutant then meets all of those, the
cheapest first. It runs in a fork, so this needs Linux or macOS.
"""

import argparse
import importlib
import json
import os
import resource
import shutil
import signal
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import accumulate
from pathlib import Path

import coverage
import pytest
from mutants import PACKAGES, sample_of

CHECKOUT = Path(__file__).resolve().parents[2]
MEMORY = 4 * 2**30
SLOWEST_TEST = 10  # seconds
VERDICTS = ("killed", "timed out", "survived")
# Imported once, so that no fork pays for them.
LIBRARIES = ["flint", "numpy", "scipy.stats", "sklearn.naive_bayes", "sympy", "hypothesis"]


def in_fork(folder, work, seconds):
    """The exit code of `work()` in a copy of the checkout, or None if its time ran out."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        return None if status in (-signal.SIGPROF, -signal.SIGALRM) else status
    try:
        os.chdir(folder)
        sys.path.insert(0, str(folder))
        os.environ.update(PYTHONPATH=str(folder), HYPOTHESIS_PROFILE="unshrunk")
        log = os.open("pytest.log", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        os.dup2(log, 1), os.dup2(log, 2)
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
        signal.setitimer(signal.ITIMER_PROF, seconds)
        signal.alarm(int(10 * seconds))
        code = int(work())
        sys.stdout.flush()
        os._exit(code)
    finally:
        os._exit(pytest.ExitCode.INTERNAL_ERROR)


class Survey:
    """A pytest plugin that records the lines that each test runs, and how long it takes."""

    def __init__(self, share, shares):
        self.share, self.shares, self.seconds = share, shares, {}
        self.tracer = coverage.Coverage(f".coverage.{share}", source=["probkit"])

    def pytest_collection_modifyitems(self, items):
        items[:] = items[self.share :: self.shares]

    def pytest_runtest_logstart(self, nodeid):
        self.tracer.switch_context(nodeid)
        signal.setitimer(signal.ITIMER_PROF, SLOWEST_TEST)

    def pytest_runtest_logreport(self, report):
        if report.when == "call" and report.passed:
            self.seconds[report.nodeid] = report.duration

    def run(self):
        signal.signal(signal.SIGPROF, lambda *_: pytest.fail("too slow to try on each mutant"))
        with self.tracer.collect():
            code = pytest.main(["--ignore=tests/typing", "--tb=short"], plugins=[self])
        signal.setitimer(signal.ITIMER_PROF, 0)
        self.tracer.save()
        Path(f"seconds.{self.share}.json").write_text(json.dumps(self.seconds))
        return code not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)


def survey(folder, shares, share):
    return in_fork(folder, lambda: Survey(share, shares).run(), 3600)


class Selection:
    """A pytest plugin that runs the given tests in the given order, and stops one that hangs."""

    def __init__(self, seconds):
        self.seconds = seconds

    def pytest_runtest_logstart(self, nodeid):
        signal.setitimer(signal.ITIMER_PROF, SLOWEST_TEST + 3 * self.seconds[nodeid])

    def pytest_collection_modifyitems(self, items):
        by_name = {item.nodeid: item for item in items}
        items[:] = [by_name[name] for name in self.seconds if name in by_name]

    def run(self):
        files = dict.fromkeys(name.partition("::")[0] for name in self.seconds)
        # pytest would load a source file a second time for its examples, and tests would then
        # fail on two copies of a class, whatever the mutant.
        for file in files:
            if file.startswith("probkit/"):
                module = file.removesuffix(".py").removesuffix("/__init__")
                importlib.import_module(module.replace("/", "."))
        code = pytest.main(["-x", "--tb=no", "-pno:cacheprovider", *files], plugins=[self])
        return code not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)


def rounds_for(mutant, folder):
    """The tests to try: a few cheap ones, which kill most mutants, and then the rest."""
    shares = (json.loads(path.read_text()) for path in folder.glob("seconds.*.json"))
    seconds = {test: time for share in shares for test, time in share.items()}
    data = coverage.CoverageData(str(folder / ".coverage"))
    data.read()
    by_line = data.contexts_by_lineno(str(folder / mutant.path))
    # A constant or a default value is set on import, when no test is running.
    scopes = ([mutant.line], mutant.definition, by_line)
    reaching = ({t for n in lines for t in by_line.get(n, ()) if t in seconds} for lines in scopes)
    own = f"tests/{mutant.path.split('/')[1]}/"
    tests = sorted(
        next(filter(None, reaching), ()), key=lambda t: (seconds[t] * (1 if own in t else 10), t)
    )
    spent = zip(tests, accumulate(seconds[t] + 0.003 for t in tests), strict=True)
    first = {t: seconds[t] for t, so_far in spent if so_far < 1 and own in t}
    return filter(None, [first, {t: seconds[t] for t in tests if t not in first}])


def verdict(mutant, folder):
    mine = folder.with_name(f"worker-{os.getpid()}")
    if not mine.exists():
        shutil.copytree(folder, mine, ignore=shutil.ignore_patterns(".coverage"))
    target = mine / mutant.path
    original = target.read_text()
    try:
        rewrite(target, mutant.source)
        for tests in rounds_for(mutant, folder):
            if (code := in_fork(mine, Selection(tests).run, 6 * SLOWEST_TEST)) != 0:
                return "timed out" if code is None else "killed"
        return "survived"
    finally:
        rewrite(target, original)


def rewrite(path, source):
    path.write_text(source)
    with suppress(FileNotFoundError):  # bytecode is trusted if the size and the second are the same
        os.remove(importlib.util.cache_from_source(path))


def surveyed_copy(work, pool, jobs):
    folder = work / "checkout"
    if not folder.exists():
        shutil.copytree(CHECKOUT, folder, ignore=shutil.ignore_patterns(".*", "__pycache__"))
        if set(pool.map(partial(survey, folder, jobs), range(jobs))) != {0}:
            sys.exit((folder / "pytest.log").read_text())
        whole = coverage.Coverage(str(folder / ".coverage"))
        whole.combine([str(folder)])
        whole.save()
    return folder


def report(folder, options, pool):
    population, mutants = sample_of(folder, options.packages, options.sample, options.seed)
    # One unchanged file from each package: if its tests fail, a kill would mean nothing.
    firsts = {mutant.path.split("/")[1]: mutant for mutant in mutants}.values()
    unchanged = [mutant._replace(source=(folder / mutant.path).read_text()) for mutant in firsts]
    judge, counts = partial(verdict, folder=folder), Counter()
    if set(pool.map(judge, unchanged)) != {"survived"}:
        sys.exit("the tests fail with no mutation")
    for mutant, found in zip(mutants, pool.map(judge, mutants), strict=True):
        counts[mutant.path, found] += 1
        if found != "killed":
            print(f"  {found}: {mutant}", flush=True)
    for package in [*options.packages, ""]:
        files = [path for path in population if path.startswith(f"probkit/{package}")]
        found = {kind: sum(counts[path, kind] for path in files) for kind in VERDICTS}
        print(f"{package or 'all'}: {sum(map(population.get, files))} mutants; sampled {found}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("packages", nargs="*", default=PACKAGES)
    parser.add_argument("--sample", type=int, default=100, help="how many mutants")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--keep", type=Path, help="a folder in which to keep and reuse the copy")
    options = parser.parse_args()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # threads do not survive a fork
    for name in LIBRARIES:
        importlib.import_module(name)
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(options.jobs) as pool:
        folder = surveyed_copy((options.keep or Path(scratch)).resolve(), pool, options.jobs)
        report(folder, options, pool)


if __name__ == "__main__":
    main()
