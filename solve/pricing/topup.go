package pricing

import (
	"slices"

	"stormplace/formulate"
)

const (
	// sizeSteps is how finely a topUp divides the scarcest supply.
	sizeSteps = 128
	// countedSlots is the most free slots that a topUp tells apart.
	countedSlots = 7
)

// topUp bounds what fillers can add to a node, by its free slots and its free share of the scarcest
// supply. It is a knapsack in which sizes round down and all other supplies are free.
type topUp struct {
	scarcest int
	slots    float64     // of the node
	most     [][]float64 // by free slots and steps of size; the last row stands for any more slots
}

func stepsOf(share float64) int { return max(0, min(sizeSteps, int(share*sizeSteps))) }

// newTopUp takes at most one filler from each task, and returns its work too.
func (k *kindSearch) newTopUp(tasks []*task) (*topUp, int) {
	u := &topUp{scarcest: k.scarcest, slots: k.model.Kinds[k.kind].Limit[formulate.SlotSupply]}
	rows, work := min(int(u.slots)-1, countedSlots)+1, 0
	for range rows {
		u.most = append(u.most, make([]float64, sizeSteps+1))
	}
	for _, t := range tasks {
		choices := t.choices()
		for slots := rows - 1; slots > 0 && len(choices) > 0; slots-- {
			before, after := slices.Clone(u.most[slots]), u.most[slots]
			for _, f := range choices {
				rest := before
				if slots < countedSlots {
					if f.Workers > slots {
						continue
					}
					rest = u.most[slots-f.Workers]
				}
				steps := stepsOf(f.shares[k.scarcest])
				for i, value := range rest[:len(rest)-steps] {
					if value += f.value; value > after[i+steps] {
						after[i+steps] = value
					}
				}
				work += sizeSteps
			}
		}
	}
	return u, work
}

// choices lists the fillers of positive value that no better one is as small as.
func (t *task) choices() []filler {
	var choices []filler
	var smallest [countedSlots + 1]int // by workers: steps below the whole node
	for _, f := range t.fillers {
		free, workers := sizeSteps+1-stepsOf(f.shares[t.kind.scarcest]), min(f.Workers, countedSlots)
		if f.value > 0 && free > slices.Max(smallest[:workers+1]) {
			choices, smallest[workers] = append(choices, f), free
		}
	}
	return choices
}

// within returns the bounds for each step of size, up to a free share of each supply.
func (u *topUp) within(freeSlots, freeSize float64) []float64 {
	slots := max(0, min(int(freeSlots*u.slots+0.5), len(u.most)-1))
	return u.most[slots][:stepsOf(freeSize+rowSlack)+1]
}

// beside is within for the room that the least corner of a box leaves.
func (u *topUp) beside(s *space, lower []int) []float64 {
	used := 0.0
	if s.scarcestRow >= 0 {
		for _, e := range s.rows[s.scarcestRow].entries {
			used += e.weight * float64(lower[e.variable])
		}
	}
	return u.within(1-float64(lower[s.workers])/u.slots, 1+rowSlack-used)
}

// netOf is the most that fillers add when each share of the node that they take costs price.
func netOf(bounds []float64, price float64) float64 {
	most := 0.0
	for steps, value := range bounds {
		if value -= price * float64(steps) / sizeSteps; value > most {
			most = value
		}
	}
	return most
}

func last(bounds []float64) float64 { return bounds[len(bounds)-1] }
