package search

import (
	"cmp"
	"context"
	"slices"

	"stormplace/formulate"
)

// Merge packs pieces onto the nodes, whole, largest first, each where it leaves the least room.
// It leaves out those that fit nowhere.
func Merge(ctx context.Context, model *formulate.Model, pieces []formulate.Piece) formulate.Layout {
	b := newBuilder(model, nil)
	items := make([]item, len(pieces))
	for i, piece := range pieces {
		items[i] = b.newItem(piece, 1)
	}
	slices.SortStableFunc(items, func(x, y item) int { return cmp.Compare(y.size, x.size) })
	free := make([][]float64, len(b.layout))
	for node := range free {
		free[node] = slices.Clone(model.Kinds[model.KindOf[node]].Limit)
	}
	for _, it := range items {
		best, least := -1, 0.0
		for node := 0; node < len(free) && ctx.Err() == nil; node++ {
			left, fits := 0.0, true
			for s, use := range it.use {
				if fits = fits && use <= free[node][s]; b.total[s] > 0 {
					left += (free[node][s] - use) / b.total[s]
				}
			}
			if fits && (best < 0 || left < least) && model.HasRoom(model.KindOf[node], b.layout[node].With(it.Piece)) {
				best, least = node, left
			}
		}
		if best >= 0 {
			b.add(best, it.Piece)
			for s, use := range it.use {
				free[best][s] -= use
			}
		}
	}
	return b.layout
}
