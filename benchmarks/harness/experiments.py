"""The papers' experiments, restated on the examples, with headroom standing in for throughput."""

import json
from dataclasses import dataclass

from ..peers.problem import Json
from .markdown import figure, table
from .process import REPOSITORY
from .product import Stormplace
from .results import read_rows, write_rows
from .suite import Options, Suite

LIMIT = 10.0


@dataclass(frozen=True)
class Outcome:
    workload: str
    method: str
    status: str
    traffic: float
    headroom: float
    nodes_used: int
    without_gpu: int


class Experiments(Suite):
    name = "experiments"
    timed = False

    def worst_case(self, options: Options) -> float:
        return 2 * len(_experiments()) * options.limits.get(self.name, LIMIT)

    def run(self, stormplace: Stormplace, options: Options) -> None:
        limit = f"--time-limit={options.limits.get(self.name, LIMIT)}"

        def solve(workload: str, problem: Json, method: str) -> Outcome:
            plan = stormplace.json("solve", "-", "--solver=builtin", limit, "--method", *method.split(), stdin=json.dumps(problem))
            used = len({worker["node"] for worker in plan["workers"]})
            return Outcome(workload, method, plan["status"], plan["interNodeTraffic"], plan["headroom"] or 0, used, plan["withoutGpu"])

        outcomes: list[Outcome] = []
        for workload, problem, baselines in _experiments():
            rivals = [solve(workload, problem, method) for method in baselines]
            # The least traffic among the plans that have as much headroom as the best baseline.
            utilisation = 1 / max(rival.headroom for rival in rivals)
            capped = f"ilp --max-utilization {utilisation + 0.0005:.3f}"
            outcomes += [*rivals, solve(workload, problem, "ilp"), solve(workload, problem, capped)]
        write_rows(options.results(self.name), outcomes)

    def render(self, options: Options) -> str:
        rows = [
            [o.workload, f"`{o.method}`", o.status, figure(o.traffic), f"{o.headroom:.2f}", o.nodes_used, o.without_gpu]
            for o in read_rows(options.results(self.name), Outcome)
        ]
        return table(["workload", "method", "status", "inter-node traffic", "headroom", "nodes used", "without a GPU"], rows, labels=3)


def _experiments() -> list[tuple[str, Json, list[str]]]:
    """Returns each workload's name, problem and baselines."""
    workloads, video = (json.loads((REPOSITORY / "examples" / name).read_bytes()) for name in ("workloads.json", "video.json"))
    # Storm spread a shuffle evenly when the papers were written.
    uniform = [topology | {"uniformShuffle": True} for topology in workloads["topologies"]]
    rivals = ["even", "greedy"]
    return [
        *((topology["id"], workloads | {"topologies": [topology]}, rivals) for topology in uniform),
        ("all three", workloads | {"topologies": uniform}, rivals),
        ("all three, Storm 2 shuffle", workloads, rivals),
        ("video", video, ["even", *(f"gstorm --gpower {power}" for power in (1, 3, 5))]),
    ]
