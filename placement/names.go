package placement

import (
	"strconv"
	"strings"
)

// NodeIndex returns the index of the node with this id.
func (p *Problem) NodeIndex(id string) (int, bool) {
	n, ok := p.nodeIndex[id]
	return n, ok
}

// TopologyIndex returns the index of the topology with this id.
func (p *Problem) TopologyIndex(id string) (int, bool) {
	t, ok := p.topologyIndex[id]
	return t, ok
}

// ComponentIndex returns the index of the component with this id.
func (t *Topology) ComponentIndex(id string) (int, bool) {
	c, ok := t.componentIndex[id]
	return c, ok
}

// ExecutorIndex returns the number of the executor named component/index.
func (t *Topology) ExecutorIndex(name string) (int, bool) {
	id, index, ok := SplitExecutorName(name)
	c, known := t.componentIndex[id]
	if !ok || !known || index >= t.Components[c].Executors {
		return 0, false
	}
	return t.Components[c].First + index, true
}

// ExecutorName returns the name, component/index, of the executor with this number.
func (t *Topology) ExecutorName(executor int) string {
	c := &t.Components[t.ComponentOf(executor)]
	return ExecutorName(c.ID, executor-c.First)
}

// ExecutorName joins a component's id and an index into an executor's name.
func ExecutorName(component string, index int) string { return component + "/" + strconv.Itoa(index) }

// SplitExecutorName undoes ExecutorName. An executor has one name, so "a/01" and "a/+1" fail.
func SplitExecutorName(name string) (component string, index int, ok bool) {
	slash := strings.LastIndexByte(name, '/')
	digits := name[slash+1:]
	index, err := strconv.Atoi(digits)
	if slash < 0 || err != nil || digits[0] < '1' && digits != "0" {
		return "", 0, false
	}
	return name[:slash], index, true
}

func (t *Topology) componentHint(id string) string {
	return Suggest(id, idsOf(t.Components, func(c *Component) string { return c.ID }))
}

// executorHint says why ExecutorIndex does not know the name.
func (t *Topology) executorHint(name string) string {
	id, _, ok := SplitExecutorName(name)
	if !ok {
		return "executors are named component/index, from 0"
	}
	if c, known := t.componentIndex[id]; known {
		return "the last one is " + Quote(ExecutorName(id, t.Components[c].Executors-1))
	}
	return t.componentHint(id)
}
