// Package replan makes plans for a cluster that is already running: near today's plan, with some
// topologies frozen, or with some nodes drained.
//
// A [Scope] states what is left to decide as a smaller problem, for any method of package solve.
// Of the plans that are as good as the method's, it then takes one that moves few executors, keeps
// whole every worker that it can, and leaves those workers in their slots.
package replan
