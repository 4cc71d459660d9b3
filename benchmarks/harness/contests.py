"""The base of the suites that solve a family of problems."""

from abc import abstractmethod
from dataclasses import dataclass
from pathlib import Path

from .process import REPOSITORY
from .product import Stormplace
from .results import grouped, read_rows, write_rows
from .runs import Contest, Run, contradictions
from .suite import FRESH_SEED, Options, Suite, say

FIXED = REPOSITORY / "benchmarks" / "problems"


@dataclass(kw_only=True)
class ContestSuite(Suite):
    name: str
    files: str  # a pattern for its fixed problems
    fresh: int = 0  # how many problems of the family of this name are generated beside them
    folder: str | None = None

    @abstractmethod
    def compete(self, contest: Contest, place: int, options: Options) -> None:
        """Makes the runs on the problem at this place in the suite."""

    @abstractmethod
    def worst_case_of(self, place: int, options: Options) -> float: ...

    @abstractmethod
    def tables(self, problems: dict[str, list[Run]], options: Options) -> list[str]: ...

    def fixed(self, options: Options) -> list[Path]:
        folder = options.folders[self.folder] if self.folder else FIXED
        return sorted(folder.glob(self.files))[: options.first]

    def _seeds(self, options: Options) -> range:
        # Every second seed, so that few problems span the family's sizes, up to the largest.
        return range(FRESH_SEED + 1, FRESH_SEED + 2 * self.fresh, 2)[: options.fresh][: options.first]

    def worst_case(self, options: Options) -> float:
        count = len(self.fixed(options)) + len(self._seeds(options))
        return sum(self.worst_case_of(place, options) for place in range(count))

    def run(self, stormplace: Stormplace, options: Options) -> None:
        runs: list[Run] = []
        paths = self.fixed(options) + [stormplace.generate(self.name, seed) for seed in self._seeds(options)]
        for place, path in enumerate(paths):
            contest = Contest(stormplace, path)
            self.compete(contest, place, options)
            for fault in contradictions(contest.runs):
                say(f"CONTRADICTION: {fault}")
            runs += contest.runs
        write_rows(options.results(self.name), runs)

    def render(self, options: Options) -> str:
        problems = grouped(read_rows(options.results(self.name), Run), lambda run: run.problem)
        faults = [f"**{fault}**" for runs in problems.values() for fault in contradictions(runs)]
        return "\n\n".join(faults + self.tables(problems, options))
