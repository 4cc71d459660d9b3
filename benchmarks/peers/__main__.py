"""Runs one peer on one problem, and prints its answer as JSON.

Each peer has a process to itself, and only its own package is imported: OR-Tools and highspy bring
different builds of HiGHS, which clash.
"""

import argparse
import json
import os
import time
from pathlib import Path

from .model import Model, is_too_large
from .pack import workers_of
from .problem import Json, Topology, nodes_of
from .solver import Solver


def load(peer: str) -> Solver:
    if peer == "scip":
        from .scip import Scip

        return Scip()
    if peer == "cpsat":
        from .cpsat import CpSat

        return CpSat()
    from .highs import Highs

    return Highs()


def answer(peer: str, problem: Json, seconds: float) -> Json:
    nodes = nodes_of(problem)
    topologies = [Topology(spec, per_executor=peer == "highs") for spec in problem["topologies"]]
    if is_too_large(topologies, len(nodes)):
        return {"tooLarge": True}
    solver = load(peer)
    model = Model(solver, topologies, nodes)
    started = time.perf_counter()
    solver.run(seconds, len(os.sched_getaffinity(0)))
    taken = time.perf_counter() - started
    solution = solver.solution()
    workers = solution.values and workers_of(topologies, model.variables, nodes, solution.values)
    return {"finished": solution.finished, "bound": max(0.0, solution.bound), "seconds": taken, "workers": workers}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    parser.add_argument("peer", choices=["scip", "cpsat", "highs"])
    parser.add_argument("problem", type=Path)
    parser.add_argument("seconds", type=float)
    args = parser.parse_args()
    print(json.dumps(answer(args.peer, json.loads(args.problem.read_bytes()), args.seconds)))


if __name__ == "__main__":
    main()
