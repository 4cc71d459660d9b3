"""Larger problems: how soon stormplace has a plan and a gap, and how far the peers get in equal time."""

import statistics
from dataclasses import dataclass, replace

from .contests import ContestSuite
from .markdown import NONE, duration, figure, percent, table
from .results import grouped
from .runs import NAMES, OURS, PEERS, TOLERANCE, Contest, Run
from .suite import Options

ANY_PLAN = 1
PROOF = 0

BESIDE_PEERS = "beside the peers"

# Of a suite with more problems, only those that miss a goal are listed.
MAX_LISTED = 20


@dataclass(frozen=True)
class Goal:
    limit: float
    target: float  # the gap to stop at
    solvers: tuple[str, ...] = tuple(OURS)

    def __str__(self) -> str:
        what = "a plan" if self.target == ANY_PLAN else "proof" if self.target == PROOF else percent(self.target)
        return f"{what} in {duration(self.limit)}"


@dataclass(kw_only=True)
class Scale(ContestSuite):
    goals: list[Goal]  # by rising limit
    peers_every: int  # the peers run on the first fixed problem, and then on every so many

    def _entries(self, place: int, options: Options) -> list[tuple[str, str, float, float]]:
        longest = options.limits.get(self.name, self.goals[-1].limit)
        goals = [replace(goal, limit=min(goal.limit, longest)) for goal in self.goals[:-1]]
        goals.append(replace(self.goals[-1], limit=longest))
        entries = [(solver, str(goal), goal.limit, goal.target) for goal in goals for solver in goal.solvers]
        if options.peer_limit and place % self.peers_every == 0 and place < len(self.fixed(options)):
            entries += [(solver, BESIDE_PEERS, options.peer_limit, PROOF) for solver in NAMES]
        return list(dict.fromkeys(entries))  # a low limit can make two goals one

    def worst_case_of(self, place: int, options: Options) -> float:
        return sum(limit for _, _, limit, _ in self._entries(place, options))

    def compete(self, contest: Contest, place: int, options: Options) -> None:
        for entry in self._entries(place, options):
            contest.enter(*entry)

    def tables(self, problems: dict[str, list[Run]], options: Options) -> list[str]:
        alone = [[run for run in runs if run.goal != BESIDE_PEERS] for runs in problems.values()]
        beside = [equal for runs in problems.values() if (equal := [run for run in runs if run.goal == BESIDE_PEERS])]
        parts = [_summary([run for runs in alone for run in runs])]
        if len(alone) > MAX_LISTED:
            alone = [runs for runs in alone if not all(run.met_goal for run in runs)]
            parts += ["The problems that miss a goal:"] if alone else []
        if alone:
            parts.append(_details(alone))
        if beside:
            parts += [f"Beside the peers, with {duration(beside[0][0].limit)} each:", _beside_peers(beside)]
        return parts


def _summary(runs: list[Run]) -> str:
    rows = []
    for (goal, solver), own in grouped(runs, lambda run: (run.goal, run.solver)).items():
        gaps = [run.gap for run in own if run.gap is not None]
        rows.append([
            goal,
            solver,
            f"{sum(run.met_goal for run in own)} of {len(own)}",
            sum(run.status == "optimal" for run in own),
            "no plan" if len(gaps) < len(own) else NONE if own[0].target == ANY_PLAN else percent(max(gaps)),
            duration(statistics.median(run.seconds for run in own)),
            duration(max(run.seconds for run in own)),
            f"{figure(max(run.megabytes for run in own))} MB",
        ])
    return table(["goal", "solver", "reached", "proven", "worst gap", "median time", "longest", "peak memory"], rows, labels=2)


def _details(problems: list[list[Run]]) -> str:
    def cell(run: Run) -> str:
        if not run.met_goal:
            return f"**{run}**"
        return duration(run.seconds) if run.target == ANY_PLAN else str(run)

    header = ["problem", "executors", "nodes", *(f"{run.goal}, {run.solver}" for run in problems[0])]
    return table(header, [[runs[0].problem, f"{runs[0].executors:,}", f"{runs[0].nodes:,}", *map(cell, runs)] for runs in problems])


def _beside_peers(problems: list[list[Run]]) -> str:
    rows = []
    for runs in problems:
        ours = runs[0]
        cells = [str(run) + _against(run, ours) for run in runs]
        losses = [f"**{NAMES[run.solver]}: {lead}**" for run in runs if run.solver in PEERS and (lead := _lead(run, ours))]
        rows.append([ours.problem, f"{ours.executors:,}", *cells, "; ".join(losses) or NONE])
    return table(["problem", "executors", *NAMES.values(), "a peer is ahead"], rows)


def _against(run: Run, ours: Run) -> str:
    """Says how a plan compares with ours, which a gap alone does not."""
    if run.traffic is None and run.note and run.bound and ours.traffic:
        return f" (bound {percent(max(0, 1 - run.bound / ours.traffic))} under our plan)"
    if run.traffic is None or not ours.traffic or abs(excess := run.traffic / ours.traffic - 1) <= TOLERANCE:
        return ""
    return f" (plan {percent(abs(excess))} {'worse' if excess > 0 else 'better'})"


def _lead(peer: Run, ours: Run) -> str:
    """Returns what a peer does better than we do, if anything."""
    leads = {
        "plan": peer.traffic is not None and (ours.traffic is None or peer.traffic < ours.traffic * (1 - TOLERANCE)),
        "bound": (peer.bound or 0) > (ours.bound or 0) * (1 + TOLERANCE) + TOLERANCE,
        "time": peer.status == "optimal" and peer.seconds < ours.seconds,
    }
    return ", ".join(what for what, is_ahead in leads.items() if is_ahead)
