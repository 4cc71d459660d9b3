"""SCIP, in its concurrent mode so that it uses every core."""

from typing import Any

import pyscipopt

from .solver import RELATIVE_GAP, ProductSolver, Solution, Terms


class Scip(ProductSolver):
    def __init__(self) -> None:
        self.model: Any = pyscipopt.Model()
        self.model.hideOutput()
        self.variables: list[Any] = []

    def _sum(self, terms: Terms) -> Any:
        return pyscipopt.quicksum(coefficient * self.variables[v] for v, coefficient in terms)

    def variable(self, upper: int, integer: bool = True) -> int:
        self.variables.append(self.model.addVar(ub=upper, vtype="I" if integer else "C"))
        return len(self.variables) - 1

    def at_most(self, terms: Terms, bound: float) -> None:
        self.model.addCons(self._sum(terms) <= bound)

    def equal(self, terms: Terms, value: int) -> None:
        self.model.addCons(self._sum(terms) == value)

    def product(self, a: int, b: int, upper: int) -> int:
        z = self.variable(upper, integer=False)
        self.model.addCons(self.variables[z] <= self.variables[a] * self.variables[b])
        return z

    def minimise(self, cost: Terms, offset: float) -> None:
        self.model.setObjective(self._sum(cost) + offset)

    def run(self, seconds: float, cores: int) -> None:
        self.model.setParams({"limits/time": seconds, "limits/gap": RELATIVE_GAP, "parallel/maxnthreads": cores})
        self.model.solveConcurrent()

    def solution(self) -> Solution:
        values = [self.model.getVal(v) for v in self.variables] if self.model.getNSols() else None
        return Solution(self.model.getStatus() in ("optimal", "gaplimit"), self.model.getDualbound(), values)
