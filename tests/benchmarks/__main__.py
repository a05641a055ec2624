"""Run the benchmarks whose module or description matches a pattern, and print a table."""

import json
import math
import os
import re
import resource
import signal
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path


def rows_of(module):
    return list(import_module(f"{__package__}.{module}").rows())


def peak_megabytes():
    scopes = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    peak = max(resource.getrusage(scope).ru_maxrss for scope in scopes)
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def run_here(module, index, name):
    if name == "probkit":
        __import__("probkit", fromlist=["*"])  # names load on first use, and imports are not timed
    try:
        work = rows_of(module)[int(index)].contenders[name]()
    except (ImportError, FileNotFoundError):
        return {"failure": "missing"}
    start = time.perf_counter()
    answer = work()
    result = {"seconds": time.perf_counter() - start, "megabytes": peak_megabytes()}
    try:
        return {**result, "answer": None if answer is None else float(answer)}
    except TypeError:
        return {"failure": "no answer"}


def run_fresh(module, index, row, name):
    command = [sys.executable, "-m", __package__, "--run", module, str(index), name]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, start_new_session=True, **pipes) as process:
        try:
            output, errors = process.communicate(timeout=row.timeout)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            return {"failure": f"over {row.timeout:g} s"}
    if process.returncode:
        if name == "probkit":
            print(errors, file=sys.stderr)
        return {"failure": "fails"}
    return json.loads(output.splitlines()[-1])


def best_runs(module, index, row):
    """The contenders take turns, so that a busy moment does not fall on one of them."""
    best = {}
    for _ in range(row.repeats):
        for name in row.contenders:
            before = best.get(name, {"seconds": 0})
            if "failure" in before or before["seconds"] > 5:
                continue
            run = run_fresh(module, index, row, name)
            if name not in best or run.get("seconds", math.inf) < before["seconds"]:
                best[name] = run
    return best


def duration(seconds):
    for unit, scale in (("s", 1), ("ms", 1e3)):
        if seconds * scale >= 1:
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def cell(run):
    return run.get("failure") or f"{duration(run['seconds'])}, {run['megabytes']:.0f} MB"


def disagrees(ours, theirs):
    answers = ours.get("answer"), theirs.get("answer")
    return None not in answers and not math.isclose(*answers, rel_tol=1e-5)


def report(row, runs):
    ours = runs.pop("probkit")
    peers = {n: {"failure": "another answer"} if disagrees(ours, r) else r for n, r in runs.items()}
    fastest = min((run["seconds"] for run in peers.values() if "seconds" in run), default=None)
    ratio = goal = ""
    if fastest and "seconds" in ours:
        speedup = fastest / ours["seconds"]
        ratio = f"{speedup:.1f}x" if speedup < 100 else f"{speedup:,.0f}x"
        goal = "" if row.goal is None else f"{row.goal:,g}x" + " (short)" * (speedup < row.goal)
    others = "; ".join(f"{name} {cell(run)}" for name, run in peers.items())
    return f"| {row.work} | {cell(ours)} | {others} | {ratio} | {goal} |"


def main(patterns):
    for module in sorted(path.stem for path in Path(__file__).parent.glob("time_*.py")):
        chosen = [
            (index, row)
            for index, row in enumerate(rows_of(module))
            if all(re.search(pattern, f"{module} {row.work}") for pattern in patterns)
        ]
        if chosen:
            print(f"\n{module}\n\n| Work | probkit | Peers | Ratio | Goal |\n|---|---|---|---|---|")
        for index, row in chosen:
            print(report(row, best_runs(module, index, row)), flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--run"]:
        print(f"\n{json.dumps(run_here(*sys.argv[2:]))}")
    else:
        main(sys.argv[1:])
