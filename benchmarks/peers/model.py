"""The two integer programs that the peers get.

The papers' model has a binary for each executor and node, and a cut variable for each pair that
talks. The count model has an integer for each component and node, and leaves their products to the
solver. Both relax the rules on single workers, so their bounds hold, but an answer may not pack.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from .problem import SLACK, Group, Json, Topology, devices
from .solver import ProductSolver, Solver, Terms

# The most (pair, node) terms that a model may have. A product costs far more memory than a cut row.
MAX_PRODUCTS = 200_000
MAX_CUT_ROWS = 1_000_000

Key = tuple[str, int]  # a group's component and first index


def key(group: Group) -> Key:
    return group.component, group.indices.start


@dataclass(frozen=True)
class Variables:
    """One topology's variables, each a list by node."""

    executors: dict[Key, list[int]]
    workers: list[int]


def is_too_large(topologies: list[Topology], nodes: int) -> bool:
    share = 0.0
    for topology in topologies:
        pairs = set()
        for a, b, _ in _links(topology):
            pairs.add((a, b))
            if share + len(pairs) * nodes / _budget(topology) > 1:
                return True
        share += len(pairs) * nodes / _budget(topology)
    return False


def _budget(topology: Topology) -> int:
    return MAX_CUT_ROWS if topology.per_executor else MAX_PRODUCTS


def _links(topology: Topology) -> Iterator[tuple[Key, Key, float]]:
    """Yields two groups in order, and a rate between each executor of one and each of the other."""

    def link(a: Key, b: Key, rate: float) -> tuple[Key, Key, float]:
        return min(a, b), max(a, b), rate

    def executor(name: str) -> Key:
        component, _, index = name.rpartition("/")
        return component, int(index)

    for entry in topology.spec.get("traffic", []):
        yield link(executor(entry["from"]), executor(entry["to"]), entry["rate"])
    for stream in topology.streams:
        if topology.is_local_first(stream):
            continue
        rate, receivers = stream["rate"] / topology.sizes[stream["from"]], topology.groups[stream["to"]]
        if stream["grouping"] == "global":
            receivers = receivers[:1]
        elif stream["grouping"] != "all":
            rate /= topology.sizes[stream["to"]]
        for sender in topology.groups[stream["from"]]:
            for receiver in receivers:
                yield link(key(sender), key(receiver), rate)


class Model:
    """Builds the program in a solver."""

    def __init__(self, solver: Solver, topologies: list[Topology], nodes: list[Json]) -> None:
        self._solver, self._nodes = solver, nodes
        self._bounds = [node.get("capacity", {}) | {"slots": node["slots"], "gpu": len(devices(node))} for node in nodes]
        self._used: list[dict[str, Terms]] = [defaultdict(list) for _ in nodes]
        self._cost: Terms = []
        self._offset = 0.0
        self.variables = [self._add(topology) for topology in topologies]
        for bounds, used in zip(self._bounds, self._used):
            for resource, terms in used.items():
                if resource in bounds:
                    solver.at_most(terms, bounds[resource])
        solver.minimise(self._cost, self._offset)

    def _add(self, topology: Topology) -> Variables:
        counts = {key(group): self._place(group) for group in topology.all_groups()}
        variables = Variables(counts, self._add_workers(topology, counts))
        for stream in filter(topology.is_local_first, topology.streams):
            self._add_local_first(topology, stream, counts)
        rates: dict[tuple[Key, Key], float] = defaultdict(float)
        for a, b, rate in _links(topology):
            rates[a, b] += rate
        sizes = {key(group): group.size for group in topology.all_groups()}
        for (a, b), rate in rates.items():
            if not topology.per_executor:
                self._add_products(counts[a], counts[b], sizes[a] * sizes[b], rate)
            elif a != b:
                self._add_cut(counts[a], counts[b], rate)
        return variables

    def _place(self, group: Group) -> list[int]:
        counts = []
        for bounds, used in zip(self._bounds, self._used):
            fits = [int(bounds[r] * SLACK / load) for r, load in group.load.items() if load > 0 and r in bounds]
            counts.append(self._solver.variable(min([group.size, *fits])))
            for resource, load in group.load.items():
                used[resource].append((counts[-1], load))
        self._solver.equal([(count, 1) for count in counts], group.size)
        return counts

    def _add_workers(self, topology: Topology, counts: dict[Key, list[int]]) -> list[int]:
        solver, groups, size = self._solver, topology.all_groups(), topology.worker_size()
        workers = [solver.variable(node["slots"]) for node in self._nodes]
        if (exactly := topology.workers()) is not None:
            solver.equal([(here, 1) for here in workers], exactly)
        for n, here in enumerate(workers):
            self._used[n]["slots"].append((here, 1))
            solver.at_most([(here, 1), *((count[n], -1) for count in counts.values())], 0)
            solver.at_most([(here, -size), *((count[n], 1) for count in counts.values())], 0)
            for resource, bound in topology.spec.get("workerCapacity", {}).items():
                loads = [(counts[key(group)][n], group.load.get(resource, 0)) for group in groups]
                solver.at_most([(here, -bound), *loads], 0)
                for most in (1, 2, 3):  # of executors so large that only this many fit in a worker
                    if large := [(count, 1) for count, load in loads if load * (most + 1) > bound * SLACK]:
                        solver.at_most([(here, -most), *large], 0)
        return workers

    def _add_local_first(self, topology: Topology, stream: Json, counts: dict[Key, list[int]]) -> None:
        """What stays on a node is the smaller of its shares of the senders and the receivers."""
        a, b = stream["from"], stream["to"]
        whole = topology.sizes[a] * topology.sizes[b]
        self._offset += stream["rate"]
        for n in range(len(self._nodes)):
            stays = self._solver.variable(whole, integer=False)
            self._cost.append((stays, -stream["rate"] / whole))
            for end, other in ((a, b), (b, a)):
                share = [(counts[key(group)][n], -topology.sizes[other]) for group in topology.groups[end]]
                self._solver.at_most([(stays, 1), *share], 0)

    def _add_cut(self, a: list[int], b: list[int], rate: float) -> None:
        cut = self._solver.variable(1, integer=False)
        self._cost.append((cut, rate))
        for a_here, b_here in zip(a, b):
            self._solver.at_most([(a_here, 1), (b_here, -1), (cut, -1)], 0)

    def _add_products(self, a: list[int], b: list[int], pairs: int, rate: float) -> None:
        assert isinstance(self._solver, ProductSolver)
        together = [self._solver.product(a_here, b_here, pairs) for a_here, b_here in zip(a, b)]
        self._solver.at_most([(here, 1) for here in together], pairs)
        self._offset += rate * pairs
        self._cost += [(here, -rate) for here in together]
