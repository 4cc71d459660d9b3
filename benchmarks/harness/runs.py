"""One run of stormplace or of a peer on one problem, with its plan checked by `stormplace evaluate`."""

import json
import math
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from ..peers.problem import nodes_of
from .markdown import duration, percent
from .process import measure, measure_steadily
from .product import VALID, Stormplace
from .suite import say

OURS = {"highs": "stormplace, HiGHS", "builtin": "stormplace, builtin"}
PEERS = {"peer-scip": "SCIP", "peer-cpsat": "CP-SAT", "peer-highs": "HiGHS alone"}
NAMES = OURS | PEERS

# Figures of two solvers that differ by less than this share are the same.
TOLERANCE = 1e-5

# A process is killed this long after its limit. It leaves a peer the time to build its model.
GRACE_SECONDS = 30


@dataclass(frozen=True)
class Run:
    problem: str
    executors: int
    nodes: int
    solver: str  # a key of NAMES
    goal: str  # what the run is for; the runs of one goal share a column
    limit: float
    target: float  # the gap at which it may stop
    status: str = "error"  # a plan's status, "error" or "skipped"
    stopped: str = ""
    traffic: float | None = None  # of a valid plan
    bound: float | None = None
    seconds: float = 0
    megabytes: float = 0
    note: str = ""

    @property
    def gap(self) -> float | None:
        if self.traffic is None:
            return None
        return max(0, 1 - (self.bound or 0) / self.traffic) if self.traffic else 0

    def reaches(self, target: float) -> bool:
        return self.status == "optimal" or (target > 0 and self.gap is not None and self.gap <= target)

    @property
    def met_goal(self) -> bool:
        return self.reaches(self.target) and self.seconds <= self.limit

    def __str__(self) -> str:
        if self.status in ("error", "skipped"):
            return self.note
        if self.status == "optimal":
            return f"proven, {duration(self.seconds)}"
        return f"{'no plan' if self.gap is None else percent(self.gap)}, {duration(self.seconds)}"


class Contest:
    """The runs on one problem."""

    def __init__(self, stormplace: Stormplace, path: Path) -> None:
        self._stormplace, self._path = stormplace, path
        problem = json.loads(path.read_bytes())
        self._executors = sum(c["executors"] for topology in problem["topologies"] for c in topology["components"])
        self._nodes = len(nodes_of(problem))
        self.runs: list[Run] = []

    def enter(self, solver: str, goal: str, limit: float, target: float = 0) -> Run:
        """Runs a solver, unless it has already reached the target within the limit."""
        run = Run(self._path.stem, self._executors, self._nodes, solver, goal, limit, target)
        earlier = [r for r in self.runs if r.solver == solver and r.reaches(target) and r.seconds <= limit]
        if earlier:
            run = replace(earlier[0], goal=goal, limit=limit, target=target)
        else:
            run = self._ours(run) if solver in OURS else self._peer(run)
            say(f"  {run.problem}: {NAMES[solver]}, {goal}: {run}")
        self.runs.append(run)
        return run

    def _ours(self, run: Run) -> Run:
        flags = [f"--solver={run.solver}", f"--time-limit={run.limit}", f"--gap={run.target:.4%}", "--format=json"]
        done = measure_steadily([self._stormplace.binary, "solve", str(self._path), *flags], run.limit + GRACE_SECONDS)
        run = replace(run, seconds=done.seconds, megabytes=round(done.megabytes), note=done.failure)
        if done.failure:
            return run
        plan = json.loads(done.output)
        run = replace(run, status=plan["status"], stopped=plan.get("stopped", ""), bound=plan.get("bound"))
        if run.status not in VALID:
            return run
        checked = self._stormplace.evaluate(self._path, plan["workers"])
        if checked["status"] not in VALID or not math.isclose(checked["interNodeTraffic"], plan["interNodeTraffic"]):
            return replace(run, status="error", note="evaluate disagrees with the plan")
        return replace(run, traffic=checked["interNodeTraffic"])

    def _peer(self, run: Run) -> Run:
        command = [sys.executable, "-m", "benchmarks.peers", run.solver.removeprefix("peer-"), str(self._path), str(run.limit)]
        done = measure(command, run.limit + GRACE_SECONDS)
        if done.failure:
            return replace(run, note=done.failure)
        answer = json.loads(done.output.splitlines()[-1])  # solvers may print before it
        if answer.get("tooLarge"):
            return replace(run, status="skipped", note="not run: model too large")
        run = replace(run, status="unknown", stopped="done" if answer["finished"] else "time", bound=answer["bound"])
        run = replace(run, seconds=answer["seconds"], megabytes=round(done.megabytes))
        if not answer["workers"]:
            return run
        checked = self._stormplace.evaluate(self._path, answer["workers"])
        if checked["status"] not in VALID:
            return replace(run, note="its answer did not pack into workers")
        run = replace(run, status="feasible", traffic=checked["interNodeTraffic"])
        return replace(run, status="optimal") if answer["finished"] and run.reaches(TOLERANCE) else run


def contradictions(runs: list[Run]) -> list[str]:
    """Returns each claim about one problem that another run's valid plan proves wrong."""
    plans = [(run.traffic, run.solver) for run in runs if run.traffic is not None]
    if not plans:
        return []
    traffic, finder = min(plans)
    return [
        f"On {run.problem}, the claim of {NAMES[run.solver]} ({run.status}, bound {run.bound}) is wrong: "
        f"{NAMES[finder]} has a valid plan of {traffic}."
        for run in runs
        if run.status == "infeasible" or (run.bound or 0) > traffic * (1 + TOLERANCE) + TOLERANCE
    ]
