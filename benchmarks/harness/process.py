"""Times whole processes."""

import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]

# A run shorter than this is repeated, and the median counts.
QUICK_SECONDS = 0.2
REPEATS = 5

# The exit code of timeout(1) after a kill.
KILLED = 137


@dataclass(frozen=True)
class Finished:
    output: str
    failure: str  # why there is no output
    seconds: float
    megabytes: float  # peak resident memory


def measure(command: list[str], kill_after: float) -> Finished:
    """Runs a command under GNU time, since a child of Python would report Python's memory as its own."""
    with tempfile.NamedTemporaryFile("r") as memory:
        guards = ["/usr/bin/time", "--quiet", "--format=%M", f"--output={memory.name}"]
        guards += ["timeout", "--foreground", "--signal=KILL", str(kill_after)]
        process, seconds = _timed(guards + command)
        megabytes = int(memory.read()) * 1024 / 1e6
    if process.returncode == KILLED:
        return Finished("", f"killed after {seconds:.0f} s", seconds, megabytes)
    last_words = process.stderr.strip().rpartition("\n")[2] or f"exit code {process.returncode}"
    return Finished(process.stdout, "" if process.stdout else last_words, seconds, megabytes)


def measure_steadily(command: list[str], kill_after: float) -> Finished:
    """Is measure, but times a quick command again several times, with nothing around it."""
    first = measure(command, kill_after)
    if first.failure or first.seconds >= QUICK_SECONDS:
        return first
    return replace(first, seconds=statistics.median(_timed(command)[1] for _ in range(REPEATS)))


def output_of(*command: str | Path) -> str:
    """Returns what a command prints. It must succeed."""
    return subprocess.run(command, cwd=REPOSITORY, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout.strip()


def _timed(command: list[str]) -> tuple[subprocess.CompletedProcess[str], float]:
    started = time.perf_counter()
    process = subprocess.run(command, cwd=REPOSITORY, capture_output=True, encoding="utf-8")
    return process, time.perf_counter() - started
