package solve

import (
	"stormplace/formulate"
	"stormplace/solve/lp"
	"stormplace/solve/pattern"
)

const (
	// fewNodes is the most nodes on which the compact model may beat the patterns.
	fewNodes = 3
	// patternsFirst is the work that the patterns get before the compact model is tried.
	patternsFirst = 200_000_000
)

// longShot is a prover that gets little work, since its pricing is unlikely to finish.
type longShot struct{ prover }

func (p longShot) Work() int { return 8 * p.prover.Work() }

// proversFor picks the provers that suit a model.
func proversFor(model *formulate.Model, start formulate.Layout, bound float64, solver lp.Solver, options Options) []prover {
	if options.Model == Compact {
		return []prover{newCompactProver(model, start, solver, 0)}
	}
	var provers []prover
	parts := model.Parts(regionSize)
	if pattern.Suits(model) {
		var whole prover = pattern.New(model, start, bound, solver, options.Threads, options.Seed)
		if len(parts) > len(model.Topologies) {
			whole = longShot{whole}
		}
		provers = append(provers, whole)
	}
	if len(parts) > 1 {
		provers = append(provers, newApart(model, parts, start, solver, options))
	}
	if options.Model != Patterns && len(model.KindOf) <= fewNodes {
		provers = append(provers, newCompactProver(model, start, solver, patternsFirst))
	}
	return provers
}
