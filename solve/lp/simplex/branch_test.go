package simplex

import (
	"math"
	"math/rand/v2"
	"testing"

	"stormplace/solve/lp"
	"stormplace/solve/lp/lptest"
)

func TestIntegerAgainstEnumeration(t *testing.T) {
	for seed := range uint64(5000) {
		random := rand.New(rand.NewPCG(seed, 3))
		program := lptest.TinyInteger(random)
		optimum := lptest.Enumerate(program)
		cases := []lp.IntegerOptions{{}, {NodeLimit: 1}}
		if !math.IsInf(optimum, 1) {
			cases = append(cases, lp.IntegerOptions{Cutoff: &optimum}, lp.IntegerOptions{Cutoff: new(optimum + 0.5)})
		}
		for _, options := range cases {
			solution := New().SolveInteger(t.Context(), program, options)
			if err := lptest.CheckInteger(program, options, solution, optimum); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
	}
}
