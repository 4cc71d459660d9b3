"""How far the heuristics are above the optimum, from `stormplace batch` on generated problems."""

import json
import statistics
from dataclasses import dataclass

from ..peers.problem import Json
from .markdown import percent, table
from .product import Stormplace
from .results import read_rows, write_rows
from .suite import FRESH_SEED, Options, Suite, say

PROBLEMS = {"paper": 40, "team": 8, "measured": 6, "fleet": 4, "production": 20}  # by family
LIMIT = 3.0  # seconds for all methods on one problem


@dataclass(frozen=True)
class Tally:
    """One method on one family. docs/commands.md defines the counts."""

    family: str
    method: str
    limit: float
    problems: int
    failed: int
    invalid: int
    at_optimum: int
    proven: int
    mean_excess: float | None
    median_excess: float | None
    max_excess: float | None
    zero_optimum: int
    unproven: int
    mean_excess_at_least: float | None
    mean_excess_at_most: float | None


class Baselines(Suite):
    name = "baselines"

    def worst_case(self, options: Options) -> float:
        return sum(len(range(count)[: options.first]) for count in PROBLEMS.values()) * options.limits.get(self.name, LIMIT)

    def run(self, stormplace: Stormplace, options: Options) -> None:
        limit, summary_file = options.limits.get(self.name, LIMIT), stormplace.scratch / "summary.json"
        tallies: list[Tally] = []
        for family, count in PROBLEMS.items():
            paths = [stormplace.generate(family, FRESH_SEED + i) for i in range(count)[: options.first]]
            say(f"  {family}: {len(paths)} problems")
            lines = stormplace.text("batch", *paths, f"--time-limit={limit}", "--format=json", "--summary", summary_file)
            rows = [json.loads(line) for line in lines.splitlines()]
            if errors := [f"{row['problem']}: {row['error']}" for row in rows if row["status"] == "error"]:
                raise RuntimeError("; ".join(errors))
            methods = json.loads(summary_file.read_bytes())["methods"]
            tallies += [_tally(family, limit, len(paths), method, rows) for method in methods if method["method"] != "ilp"]
        write_rows(options.results(self.name), tallies)

    def render(self, options: Options) -> str:
        tallies = read_rows(options.results(self.name), Tally)
        header = ["family", "method", "problems", "failed", "invalid", "at optimum", "proven", "mean excess", "median", "worst"]
        rows = [
            [t.family, f"`{t.method}`", t.problems, t.failed, t.invalid, t.at_optimum, t.proven]
            + [percent(t.mean_excess), percent(t.median_excess), percent(t.max_excess), t.zero_optimum, t.unproven]
            + [percent(t.mean_excess_at_least), percent(t.mean_excess_at_most)]
            for t in tallies
        ]
        body = table([*header, "zero optimum", "unproven", "their mean excess: at least", "at most"], rows, labels=2)
        return f"{body}\n\nAll methods shared {tallies[0].limit:g} s on each problem."


def _tally(family: str, limit: float, problems: int, method: Json, rows: list[Json]) -> Tally:
    unproven = {row["problem"] for row in rows if row["method"] == "ilp" and row["status"] != "optimal"}
    own = [row for row in rows if row["method"] == method["method"] and row["problem"] in unproven]
    at_least = [row["excess"] for row in own if row["excess"] is not None]
    return Tally(
        family, method["method"], limit, problems, method["failed"], method["invalid"], method["atOptimum"],
        method["proven"], method["meanExcess"], method["medianExcess"], method["maxExcess"], method["zeroOptimum"],
        method["unproven"], statistics.mean(at_least) if at_least else None,
        # A bound of 0 on any of them leaves the mean without an upper limit.
        method["meanExcessAtMost"] if all(row["excessAtMost"] is not None for row in own if row["excess"] is not None) else None,
    )
