package placement

import (
	"strings"

	"github.com/xrash/smetrics"
)

// These keep a hundred hints on a huge problem within a moment.
const (
	maxSuggestCandidates = 2000
	maxSuggestBytes      = 64
)

// Suggest returns a hint that names the known name nearest to a mistyped one, or "".
func Suggest(name string, known []string) string {
	if nearest := Nearest(name, known); nearest != "" {
		return DidYouMean(nearest)
	}
	return ""
}

// DidYouMean words a hint.
func DidYouMean(name string) string { return "did you mean " + Quote(name) + "?" }

// Nearest returns the known name nearest to a mistyped one, or "" if none is near. The first of
// equally near names wins.
func Nearest(name string, known []string) string {
	if len(name) > maxSuggestBytes {
		return ""
	}
	lower := strings.ToLower(name)
	// Two edits allow for swapped letters, but a short name must keep most of itself.
	best, distance := "", min(max(2, len(name)/3), len(name)/2)+1
	for _, candidate := range known[:min(len(known), maxSuggestCandidates)] {
		if candidate == name || max(len(candidate)-len(name), len(name)-len(candidate)) >= distance {
			continue
		}
		if d := smetrics.WagnerFischer(lower, strings.ToLower(candidate), 1, 1, 1); d < distance {
			best, distance = candidate, d
		}
	}
	return best
}

// idsOf returns the ids of as many items as Suggest reads.
func idsOf[T any](items []T, id func(*T) string) []string {
	ids := make([]string, min(len(items), maxSuggestCandidates))
	for i := range ids {
		ids[i] = id(&items[i])
	}
	return ids
}
