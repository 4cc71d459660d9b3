package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"stormplace/placement"
)

// limitFlags tighten the problem as readProblem reads it.
func limitFlags() []cli.Flag {
	return []cli.Flag{
		newFlag("max-utilization", "use at most this `SHARE` of each node's capacity, as 0.7 or 70%", "", parseUtilization),
		newFlag("max-workers-per-node", "run at most `N` workers of each topology on one node", "", atLeast(1)),
	}
}

func parseUtilization(text string) (float64, error) {
	share, err := parseShare(text)
	if err != nil || share == 0 {
		return 0, errors.New("want a fraction above 0 and up to 1, or a percentage such as 70%")
	}
	return share, nil
}

func limits(c *cli.Context) placement.Limits {
	return placement.Limits{
		MaxUtilization:    valueOf[float64](c, "max-utilization"),
		MaxWorkersPerNode: valueOf[int](c, "max-workers-per-node"),
	}
}
