package pattern

import (
	"fmt"
	"os"
	"strconv"
	"sync/atomic"
	"time"
)

var debugLevel = envFloat("SPDEBUG", 0)
var proversMade atomic.Int64
var began = time.Now()

func envFloat(name string, or float64) float64 {
	if v, err := strconv.ParseFloat(os.Getenv(name), 64); err == nil {
		return v
	}
	return or
}

func (p *Prover) log(level float64, format string, args ...any) {
	if p.debug && debugLevel >= level {
		fmt.Fprintf(os.Stderr, "%.4f n%d lp %.2f best %.2f r%d c%d w %d/%d/%d ", time.Since(began).Seconds(), p.nodes, p.objective, p.bestCost, len(p.rows), len(p.columns), p.work/1e6, p.pricer.Work()/1e6, p.diveWork/1e6)
		fmt.Fprintf(os.Stderr, format+"\n", args...)
	}
}
