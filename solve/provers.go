package solve

import (
	"stormplace/formulate"
	"stormplace/solve/lp"
	"stormplace/solve/pattern"
)

// proversFor picks the provers that suit a model.
func proversFor(model *formulate.Model, start formulate.Layout, bound float64, solver lp.Solver, options Options) []prover {
	var provers []prover
	if pattern.Suits(model) {
		provers = append(provers, pattern.New(model, start, bound, solver, options.Threads, options.Seed))
	}
	if len(model.Topologies) > 1 && start != nil {
		provers = append(provers, newApart(model, start, solver, options))
	}
	return provers
}
