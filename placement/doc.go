// Package placement defines the problem, the plan, and the one checker and scorer that judge
// every plan, whatever made it.
//
// A [Spec] is a problem as people write it. [NewProblem] validates it and resolves its names
// into a [Problem], which every algorithm reads. Algorithms answer with an [Assignment], and
// [Problem.Plan] checks and scores that into a [Plan].
package placement
