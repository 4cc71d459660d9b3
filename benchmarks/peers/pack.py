"""Turns a model's answer into the workers of a plan. `stormplace evaluate` judges the result."""

from collections import Counter
from dataclasses import dataclass

from .model import Variables, key
from .problem import SLACK, Group, Json, Topology, devices


@dataclass(frozen=True)
class Executor:
    group: Group
    index: int

    @property
    def name(self) -> str:
        return f"{self.group.component}/{self.index}"


def workers_of(topologies: list[Topology], variables: list[Variables], nodes: list[Json], values: list[float]) -> list[Json]:
    workers: list[Json] = []
    next_slot, free_gpus = [0] * len(nodes), [iter(devices(node)) for node in nodes]
    for topology, own in zip(topologies, variables):
        contents: list[list[Executor]] = [[] for _ in nodes]
        for group in topology.all_groups():
            homes = [n for n, count in enumerate(own.executors[key(group)]) for _ in range(round(values[count]))]
            for index, n in zip(group.indices, homes):
                contents[n].append(Executor(group, index))
        for n, content in enumerate(contents):
            for held in _divide(topology, content, round(values[own.workers[n]])):
                workers.append({
                    "topology": topology.spec["id"],
                    "node": nodes[n]["id"],
                    "slot": next_slot[n],
                    "executors": [executor.name for executor in held],
                    "gpus": {executor.name: next(free_gpus[n]) for executor in held if "gpu" in executor.group.load},
                })
                next_slot[n] += 1
    return workers


def _divide(topology: Topology, content: list[Executor], count: int) -> list[list[Executor]]:
    """Deals executors to a fixed number of workers, or else packs them by first fit, largest first."""
    if topology.workers() is not None:
        return [content[w::count] for w in range(count)]
    resources = topology.spec.get("workerCapacity", {})
    workers: list[list[Executor]] = []
    for executor in sorted(content, key=lambda e: [-e.group.load.get(r, 0) for r in resources]):
        if home := next((held for held in workers if _has_room(topology, [*held, executor])), None):
            home.append(executor)
        else:
            workers.append([executor])
    return workers


def _has_room(topology: Topology, held: list[Executor]) -> bool:
    for resource, bound in topology.spec.get("workerCapacity", {}).items():
        if sum(executor.group.load.get(resource, 0) for executor in held) > bound * SLACK:
            return False
    counts, skew = Counter(executor.group.component for executor in held), topology.spec.get("maxSkew", 1.5) * SLACK
    for stream in topology.streams:
        senders, receivers = (counts[stream[end]] / topology.sizes[stream[end]] for end in ("from", "to"))
        if stream["grouping"] == "localOrShuffle" and 0 < skew * receivers < senders:
            return False
    return len(held) <= topology.worker_size()
