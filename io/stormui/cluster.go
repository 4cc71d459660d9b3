package stormui

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"stormplace/io/storm"
	"stormplace/placement"
)

// Cluster interprets the responses. Without a scheduler, it takes the one that Nimbus runs.
func (s *Snapshot) Cluster(scheduler storm.Scheduler) (*storm.Cluster, error) {
	cluster := &storm.Cluster{Scheduler: cmp.Or(scheduler, s.topologies[0].page.Configuration.Scheduler(), storm.Default)}
	var workers []runningWorker
	for i := range s.topologies {
		r := topologyReader{topology: &s.topologies[i]}
		t, err := r.read()
		if err != nil {
			return nil, fmt.Errorf("topology %s: %w", placement.Quote(r.page.Name), err)
		}
		t.Settings.UniformShuffle = t.Settings.UniformShuffle || s.supervisors.beforeStorm2()
		cluster.Topologies = append(cluster.Topologies, t)
		cluster.Notes = append(cluster.Notes, r.notes...)
		workers = append(workers, r.workers...)
	}
	for _, listed := range s.summary.Topologies {
		if !slices.ContainsFunc(s.topologies, func(t topology) bool { return t.page.ID == listed.ID }) {
			cluster.LeftOut = append(cluster.LeftOut, listed.Name)
		}
	}
	slices.Sort(cluster.LeftOut)
	cluster.Workers = currentPlacement(workers)
	if err := s.addNodes(cluster, workers); err != nil {
		return nil, err
	}
	return cluster, nil
}

// beforeStorm2 reports whether the cluster is too old to send shuffled tuples to near receivers
// first. Storm 0.9 gives no version at all.
func (s *supervisorSummary) beforeStorm2() bool {
	return len(s.Supervisors) > 0 && !slices.ContainsFunc(s.Supervisors, func(s supervisor) bool {
		return s.Version != "" && !strings.HasPrefix(s.Version, "0.") && !strings.HasPrefix(s.Version, "1.")
	})
}

// runningWorker is a worker of an imported topology.
type runningWorker struct {
	topology  string
	address   address
	executors []string
	generic   map[string]float64 // what its executors have requested
}

type address struct {
	host string
	port int
}

// currentPlacement numbers each host's slots in the order of the ports in use: the UI does not
// list a supervisor's ports.
func currentPlacement(running []runningWorker) []placement.Worker {
	slices.SortStableFunc(running, func(a, b runningWorker) int {
		return cmp.Or(strings.Compare(a.address.host, b.address.host), cmp.Compare(a.address.port, b.address.port))
	})
	workers := make([]placement.Worker, len(running))
	taken := map[string]int{}
	for i, w := range running {
		workers[i] = placement.Worker{Topology: w.topology, Node: w.address.host, Slot: taken[w.address.host], Executors: w.executors}
		taken[w.address.host]++
	}
	return workers
}

// host adds up the supervisors of one machine: between them, no tuple touches the network.
type host struct {
	name             string
	supervisors      int
	blacklisted      bool
	slots, slotsUsed int
	total, used      map[string]float64
}

// addNodes makes a node of each host, less what the topologies that were left out hold there.
func (s *Snapshot) addNodes(cluster *storm.Cluster, workers []runningWorker) error {
	hosts, byName, err := s.supervisors.hosts()
	if err != nil {
		return err
	}
	note := func(format string, args ...any) { cluster.Notes = append(cluster.Notes, fmt.Sprintf(format, args...)) }
	for _, w := range workers {
		h := byName[w.address.host]
		if h == nil {
			h = newHost(w.address.host)
			hosts, byName[h.name] = append(hosts, h), h
			note("%s holds a worker but has no live supervisor, so it offers no slots.", placement.Quote(h.name))
		}
		h.slotsUsed--
		addTo(h.used, w.generic, -1)
	}
	for _, t := range s.topologies {
		for _, w := range t.page.Workers {
			if h := byName[w.Host]; h != nil {
				addTo(h.used, map[string]float64{storm.CPU: float64(w.CPU), storm.Memory: float64(w.OnHeap + w.OffHeap)}, -1)
			}
		}
	}
	shared := 0
	for _, h := range hosts {
		if len(cluster.LeftOut) > 0 {
			h.subtractUsed()
		}
		if h.blacklisted {
			h.slots = 0
			note("Nimbus has blacklisted %s, so it offers no slots.", placement.Quote(h.name))
		}
		if h.supervisors > 1 {
			shared++
		}
		cluster.Nodes = append(cluster.Nodes, placement.NodeSpec{ID: h.name, Slots: h.slots, Capacity: h.total})
	}
	if shared > 0 {
		note("Supervisors that share a host are one node, with their slots and resources added up.")
	}
	if len(cluster.LeftOut) > 0 {
		note("The slots and resources booked by %s are subtracted from the nodes.", storm.List(cluster.LeftOut))
	}
	return nil
}

// hosts come in the order of their supervisors' ids, by which Storm's default scheduler breaks ties.
func (s *supervisorSummary) hosts() (hosts []*host, byName map[string]*host, err error) {
	byName = map[string]*host{}
	byID := func(a, b supervisor) int { return strings.Compare(a.ID, b.ID) }
	for _, supervisor := range slices.SortedStableFunc(slices.Values(s.Supervisors), byID) {
		h := byName[supervisor.Host]
		if h == nil {
			h = newHost(supervisor.Host)
			hosts, byName[h.name] = append(hosts, h), h
		}
		if err := h.add(supervisor); err != nil {
			return nil, nil, fmt.Errorf("supervisor %s: %w", placement.Quote(supervisor.ID), err)
		}
	}
	if len(hosts) == 0 {
		return nil, nil, placement.Fault{Message: "the cluster has no live supervisor"}
	}
	return hosts, byName, nil
}

func newHost(name string) *host {
	return &host{name: name, total: map[string]float64{}, used: map[string]float64{}}
}

func (h *host) add(s supervisor) error {
	total, err := parseGeneric(s.TotalGeneric)
	if err != nil {
		return err
	}
	used, err := parseGeneric(s.UsedGeneric)
	if err != nil {
		return err
	}
	if s.TotalCPU > 0 || s.TotalMemory > 0 { // older versions report neither
		total[storm.CPU], total[storm.Memory] = float64(s.TotalCPU), float64(s.TotalMemory)
		used[storm.CPU], used[storm.Memory] = float64(s.UsedCPU), float64(s.UsedMemory)
	}
	addTo(h.total, total, 1)
	addTo(h.used, used, 1)
	h.supervisors++
	h.blacklisted = h.blacklisted || s.Blacklisted
	h.slots += int(s.SlotsTotal)
	h.slotsUsed += int(s.SlotsUsed)
	return nil
}

// subtractUsed clamps, because the responses were not all made at the same moment.
func (h *host) subtractUsed() {
	h.slots = max(h.slots-max(h.slotsUsed, 0), 0)
	for name := range maps.Keys(h.total) {
		h.total[name] = max(h.total[name]-max(h.used[name], 0), 0)
	}
}

func addTo(sum, amounts map[string]float64, times float64) {
	for name, amount := range amounts {
		sum[name] += times * amount
	}
}
