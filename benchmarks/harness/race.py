"""The race to a proof, against every peer."""

import statistics
from dataclasses import dataclass

from .contests import ContestSuite
from .markdown import NONE, duration, figure, table
from .plot import Mark, plot_times
from .runs import NAMES, OURS, PEERS, Contest, Run
from .suite import Options

PLOT = "benchmarks.svg"


@dataclass(kw_only=True)
class Race(ContestSuite):
    limit: float

    def worst_case_of(self, place: int, options: Options) -> float:
        return len(NAMES) * options.limits.get(self.name, self.limit)

    def compete(self, contest: Contest, place: int, options: Options) -> None:
        limit = options.limits.get(self.name, self.limit)
        for solver in OURS:
            contest.enter(solver, "proof", limit)
        for peer in PEERS:
            # Only the fastest peer counts, so the others need no more time than it took.
            if _has_proof(run := contest.enter(peer, "proof", limit)):
                limit = min(limit, run.seconds)

    def tables(self, problems: dict[str, list[Run]], options: Options) -> list[str]:
        marks = [Mark(r.problem, NAMES[r.solver], _time(r), _has_proof(r)) for rs in problems.values() for r in rs if _ran(r)]
        plot_times(marks, options.out / "docs" / PLOT)
        rows = [
            [name, runs[0].executors, *map(_cell, runs), *(_times(_speed_up(runs, solver)) for solver in OURS)]
            for name, runs in problems.items()
        ]
        return [
            table(
                ["solver", "proven", "times sooner: geometric mean", "least", "slower than a peer on", "peak memory"],
                [_summary(list(problems.values()), solver) for solver in OURS],
            ),
            f"![The time to a proof of each solver on each problem]({PLOT})",
            table(["problem", "executors", *NAMES.values(), "times sooner, HiGHS", "times sooner, builtin"], rows),
        ]


def _ran(run: Run) -> bool:
    return run.status not in ("error", "skipped")


def _has_proof(run: Run) -> bool:
    """A peer that has solved its model counts, even if the answer did not pack into workers."""
    return run.status == "optimal" or (run.solver in PEERS and run.stopped == "done")


def _time(run: Run) -> float:
    return run.seconds if _has_proof(run) else run.limit


def _cell(run: Run) -> str:
    return ("" if _has_proof(run) else "> ") + duration(_time(run)) if _ran(run) else run.note


def _speed_up(runs: list[Run], solver: str) -> float | None:
    ours = next(run for run in runs if run.solver == solver)
    peers = [_time(run) for run in runs if run.solver in PEERS and _ran(run)]
    return min(peers) / _time(ours) if peers else None


def _times(ratio: float | None) -> str:
    if ratio is None:
        return NONE
    return f"{figure(ratio)}×" if ratio > 1 else f"**{figure(ratio)}×**"


def _summary(problems: list[list[Run]], solver: str) -> list[str]:
    ours = [run for runs in problems for run in runs if run.solver == solver]
    ratios = [ratio for runs in problems if (ratio := _speed_up(runs, solver))]
    return [
        NAMES[solver],
        f"{sum(map(_has_proof, ours))} of {len(ours)}",
        _times(statistics.geometric_mean(ratios) if ratios else None),
        _times(min(ratios, default=None)),
        str(sum(ratio < 1 for ratio in ratios)),
        f"{figure(max(run.megabytes for run in ours))} MB",
    ]
