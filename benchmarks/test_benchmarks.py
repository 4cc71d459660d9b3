"""Tests of the harness and the peers. They need requirements.txt and STORMPLACE_HIGHS, and assert no time."""

import json
import subprocess
import sys
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

from .harness import page
from .harness.catalog import SUITES
from .harness.process import REPOSITORY
from .harness.product import Stormplace
from .harness.race import Race
from .harness.ras import Placement, Ras
from .harness.results import read_rows, write_rows
from .harness.runs import NAMES, Contest, Run, contradictions
from .harness.scale import BESIDE_PEERS, Scale
from .harness.suite import Options

RUN = Run("p", 10, 2, "highs", "proof", 60, 0, "optimal", "done", 100, 100, 0.1, 20)

# Every kind of traffic that the peers model, a GPU and a fractional load, with too much load for one node.
TINY = {
    "nodes": [
        {"id": "plain", "count": 2, "slots": 2, "capacity": {"cpu": 10}},
        {"id": "gpu", "slots": 2, "capacity": {"cpu": 8}, "gpus": [{"power": 1}]},
    ],
    "topologies": [
        {
            "id": "streams",
            "workers": 3,
            "components": [
                {"id": "a", "executors": 3, "load": {"cpu": 2.5}},
                {"id": "b", "executors": 2, "load": {"cpu": 3}},
                {"id": "c", "executors": 1, "load": {"cpu": 2}, "gpu": "required"},
            ],
            "streams": [
                {"from": "a", "to": "b", "grouping": "shuffle", "rate": 70},
                {"from": "a", "to": "b", "grouping": "global", "rate": 31},
                {"from": "b", "to": "c", "grouping": "fields", "rate": 23},
                {"from": "c", "to": "a", "grouping": "all", "rate": 5},
                {"from": "a", "to": "a", "grouping": "fields", "rate": 11},
            ],
        },
        {
            "id": "measured",
            "workerCapacity": {"cpu": 4},
            "components": [{"id": "x", "executors": 3, "load": {"cpu": [1, 3, 4]}}],
            "traffic": [{"from": "x/0", "to": "x/1", "rate": 9}, {"from": "x/2", "to": "x/1", "rate": 17}],
        },
    ],
}


class Benchmarks(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.options = Options(self.folder, {}, 0, None, None, {})
        self.options.results("").parent.mkdir(parents=True)
        (self.folder / "docs").mkdir()

    def test_all_solvers_prove_the_same_optimum(self) -> None:
        problem = self.folder / "tiny.json"
        problem.write_text(json.dumps(TINY), encoding="utf-8")
        contest = Contest(Stormplace(self.folder), problem)
        runs = [contest.enter(solver, "proof", 60) for solver in NAMES]
        for run in runs:
            self.assertEqual(run.status, "optimal", run)
            self.assertAlmostEqual(run.traffic or 0, runs[0].traffic or -1, msg=run)

    def test_a_peer_refuses_a_huge_model(self) -> None:
        contest = Contest(Stormplace(self.folder), REPOSITORY / "benchmarks" / "problems" / "giant-1.json")
        self.assertEqual(str(contest.enter("peer-highs", "proof", 1)), "not run: model too large")

    def test_the_command_writes_results_and_the_page(self) -> None:
        flags = "--suite baselines team --first 1 --limit 0.3 --peer-limit 0".split()
        subprocess.run([sys.executable, "-m", "benchmarks", *flags, "--out", self.folder], cwd=REPOSITORY, check=True)
        runs = read_rows(self.options.results("team"), Run)
        self.assertEqual({run.problem for run in runs}, {"team-1", "team-1010"})
        self.assertEqual([run for run in runs if run.status == "error" or run.megabytes <= 0], [])
        text = (self.folder / page.PAGE).read_text(encoding="utf-8")
        self.assertIn("| team-1 | 120 | 12 |", text)
        self.assertIn("| paper | `greedy` | 1 |", text)

    def test_the_race_counts_the_best_peer_and_a_time_out_as_its_limit(self) -> None:
        late = replace(RUN, status="feasible", stopped="time", bound=50, seconds=61)
        runs = [RUN, replace(RUN, solver="builtin", seconds=0.6), *(replace(late, solver=s) for s in list(NAMES)[2:])]
        runs += [replace(run, problem="q") for run in runs]
        runs[-2] = replace(RUN, problem="q", solver="peer-cpsat", seconds=0.15)
        write_rows(self.options.results("paper"), runs)
        text = Race(name="paper", files="", limit=60).render(self.options)
        self.assertIn("| stormplace, HiGHS | 2 of 2 | 30× | 1.5× | 0 |", text)
        self.assertIn("| stormplace, builtin | 2 of 2 | 5× | **0.25×** | 1 |", text)
        self.assertIn("CP-SAT", (self.folder / "docs" / "benchmarks.svg").read_text(encoding="utf-8"))

    def test_losses_are_shown(self) -> None:
        ours = replace(RUN, status="feasible", bound=80)
        peers = [replace(ours, goal=BESIDE_PEERS, solver=solver) for solver in NAMES]
        peers[2] = replace(peers[2], traffic=90, bound=70)
        write_rows(self.options.results("team"), [ours, *peers])
        text = Scale(name="team", files="", goals=[], peers_every=1).render(self.options)
        for loss in ("| 0 of 1 |", "**20%, 100 ms**", "(plan 10% better)", "| **SCIP: plan** |"):
            self.assertIn(loss, text)

    def test_ras_is_compared_with_the_plans_of_another_suite(self) -> None:
        write_rows(self.options.results("production"), [replace(RUN, problem=name) for name in "pqrs"])
        theirs = [("p", "feasible", 250), ("q", "invalid", 50), ("r", "feasible", 100), ("s", "unknown", None)]
        write_rows(self.options.results("ras"), [Placement(*row, 1, "") for row in theirs])
        text = Ras([Scale(name="production", files="", goals=[], peers_every=1)]).render(self.options)
        self.assertIn("| 3 of 4 | 1 | 1 | **1** (1 breaking a rule) | 33.3% | 0% | 150% |", text)
        self.assertIn("is incomplete on 1 of 4: s.", text)

    def test_a_bound_above_a_valid_plan_is_a_contradiction(self) -> None:
        self.assertEqual(contradictions([RUN, replace(RUN, solver="peer-scip")]), [])
        self.assertEqual(len(contradictions([RUN, replace(RUN, solver="peer-scip", traffic=99, bound=90)])), 1)

    def test_the_page_shows_the_committed_results(self) -> None:
        for path in (REPOSITORY / "benchmarks" / "results").iterdir():
            (self.options.results("").parent / path.name).write_bytes(path.read_bytes())
        page.rewrite(SUITES, self.options)
        self.assertEqual((self.folder / page.PAGE).read_bytes(), (REPOSITORY / page.PAGE).read_bytes(), "run with --render")
