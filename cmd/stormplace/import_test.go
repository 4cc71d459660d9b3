package main

import (
	"net/http"
	"net/http/httptest"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"stormplace/placement"
)

const (
	clicksFlux   = "examples/import/clicks.flux"
	clicksFilter = "examples/import/clicks.properties"
	clicksFolder = "examples/import/cluster"
)

func TestImportedFluxSolves(t *testing.T) {
	f := readersFolder(t)
	imported := f.stormplace(0, "import", "flux", clicksFlux, "--filter", clicksFilter, "-o", "clicks.yml")
	wantText(t, imported.stderr, "1 topology with 16 executors", "Rates are assumed", "Nodes are assumed")
	wantText(t, f.read("clicks.yml"), "description: ", "Rates are assumed")
	plan := decode[placement.Plan](t, f.stormplace(0, "solve", "clicks.yml", "--format", "json").stdout)
	if plan.Status != placement.Optimal || len(plan.Workers) != 4 {
		t.Errorf("the plan is %s with %d workers, want optimal with 4", plan.Status, len(plan.Workers))
	}
}

func TestImportRefusesBadUse(t *testing.T) {
	f := readersFolder(t)
	before := f.read(clicksFilter)
	for args, want := range map[string]string{
		"flux":               "missing FILE",
		"flux none.flux":     "none.flux",
		"flux " + clicksFlux: "--filter",
		"flux " + clicksFlux + " --filter " + clicksFilter + " -o " + clicksFilter: "refusing to overwrite",
		"ui":                            "missing --url or FOLDER",
		"ui http://127.0.0.1:1":         "with --url",
		"ui --url http://me:pw@[::1]:1": "must not hold a user or a password",
		"ui " + clicksFolder + " --topology klicks":                              `did you mean "clicks"`,
		"ui " + clicksFolder + " --save examples":                                "not empty",
		"ui " + clicksFolder + " -o a.json --current ./a.json":                   "a file of its own",
		"ui " + clicksFolder + " --current " + clicksFolder + "/topology-1.json": "refusing to overwrite",
	} {
		wantText(t, f.stormplace(exitBadInput, append([]string{"import"}, strings.Fields(args)...)...).stderr, want)
	}
	if f.read(clicksFilter) != before {
		t.Error("an input was overwritten")
	}
}

// The example's responses, served on loopback, go through --url, --save and --current.
func TestImportFromAUI(t *testing.T) {
	const header = "Bearer hunter2"
	files := map[string]string{
		"clicks-1-1700000000": "topology-1", "visualization": "topology-1-visualization",
		"__acker": "topology-1-component-1", "kafka": "topology-1-component-2", "parse": "topology-1-component-3",
		"sessions": "topology-1-component-4", "store": "topology-1-component-5",
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, known := files[path.Base(r.URL.Path)]
		if !known {
			name = path.Base(path.Dir(r.URL.Path)) + "-summary"
		}
		if r.Header.Get("Authorization") != header {
			http.Error(w, r.Header.Get("Authorization"), http.StatusUnauthorized)
			return
		}
		http.ServeFile(w, r, filepath.Join(repository, clicksFolder, name+".json"))
	}))
	defer server.Close()
	f := readersFolder(t)

	t.Setenv(authVariable, header+"x")
	refused := f.stormplace(exitFailure, "import", "ui", "--url", server.URL)
	wantText(t, refused.stderr, "HTTP 401", authVariable)

	t.Setenv(authVariable, header)
	live := f.stormplace(0, "import", "ui", "--url", server.URL, "--save", "saved", "--current", "today.json")
	if saved := f.stormplace(0, "import", "ui", "saved"); saved != live {
		t.Errorf("the saved responses give %v, the UI gave %v", saved, live)
	}
	if all := refused.stderr + live.stdout + live.stderr; strings.Contains(all, "hunter2") {
		t.Errorf("the header was printed: %s", all)
	}

	// The example runs as Storm's default scheduler placed it.
	f.write("clicks.json", live.stdout)
	results := decode[struct{ Results []placement.Plan }](t,
		f.stormplace(0, "compare", "clicks.json", "--methods", "ilp,even", "--plan", "today=today.json", "--format", "json").stdout).Results
	best, even, today := results[0], results[1], results[2]
	if !today.Valid() || today.InterNodeTraffic != even.InterNodeTraffic || today.InterNodeTraffic <= best.InterNodeTraffic {
		t.Errorf("today is %s with traffic %v; even has %v and ilp %v", today.Status, today.InterNodeTraffic, even.InterNodeTraffic, best.InterNodeTraffic)
	}
}
