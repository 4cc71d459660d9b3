package schema_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"

	"stormplace/io/planfile"
	"stormplace/io/problemfile"
	"stormplace/io/schema"
	"stormplace/placement"
)

func compile(t *testing.T, write func(io.Writer) error) *jsonschema.Schema {
	t.Helper()
	var text bytes.Buffer
	if err := write(&text); err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("schema.json", parse(t, text.String())); err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile("schema.json")
}

func parse(t *testing.T, text string) (value any) {
	t.Helper()
	if err := yaml.Load([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

const problem = `{"$schema": "s.json", "nodes": [{"id": "n", "count": 2, "slots": 4, "gpus": null, "capacity": {"cpu": 1}}],
	"topologies": [{"id": "t", "workers": 1, "alpha": 1, "apart": [["c", "c"]],
		"components": [{"id": "c", "executors": 1, "gpu": null, "load": {"cpu": [1]}}],
		"streams": [{"from": "c", "to": "c", "grouping": "all", "rate": 1}]}]}`

func TestSchemaAndReaderAgree(t *testing.T) {
	s := compile(t, schema.WriteProblem)
	for _, c := range []struct {
		old, replacement string
		valid            bool
	}{
		{"", "", true},
		{`[1]`, `0.5`, true},
		{`"slots": 4`, `"slots": 4.0`, true},
		{`"slots": 4`, `"slots": 0`, true},
		{`"slots": 4`, `"slots": 4.5`, false},
		{`"slots": 4`, `"slots": 1025`, false},
		{`"slots": 4`, `"slots": null`, false},
		{`"slots": 4`, `"slots": 4, "other": 1`, false},
		{`"count": 2`, `"count": 0`, false},
		{`"id": "n"`, `"id": ""`, false},
		{`"alpha": 1`, `"alpha": 2`, false},
		{`["c", "c"]`, `["c"]`, false},
		{`"gpu": null`, `"nodes": []`, false},
		{`[1]`, `[-1]`, false},
		{`"all"`, `"some"`, false},
		{`"rate": 1`, `"rate": 2e15`, false},
		{`, "rate": 1`, ``, false},
	} {
		text := strings.Replace(problem, c.old, c.replacement, 1)
		_, byReader := problemfile.Read("p.json", strings.NewReader(text))
		if bySchema := s.Validate(parse(t, text)); (bySchema == nil) != c.valid || (byReader == nil) != c.valid {
			t.Errorf("%s: the schema says %v, and the reader %v", c.replacement, bySchema, byReader)
		}
	}
}

func TestExamplesKeepTheSchema(t *testing.T) {
	s, checked := compile(t, schema.WriteProblem), 0
	files, _ := filepath.Glob("../../examples/*.*")
	for _, file := range files {
		if extension := filepath.Ext(file); extension != ".json" && extension != ".yaml" {
			continue
		}
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if err := s.Validate(parse(t, string(text))); err != nil {
			t.Errorf("%s: %v", file, err)
		}
		checked++
	}
	if checked == 0 {
		t.Error("found no examples")
	}
}

func TestPlansKeepTheSchema(t *testing.T) {
	s := compile(t, schema.WritePlan)
	p, err := problemfile.Read("p.json", strings.NewReader(problem))
	if err != nil {
		t.Fatal(err)
	}
	for _, plan := range []*placement.Plan{p.Plan(placement.Assignment{{Executors: []int{0}}}), p.Plan(nil), p.NoPlan(placement.Unknown, "why")} {
		var text strings.Builder
		if err := planfile.Write(&text, plan); err != nil {
			t.Fatal(err)
		}
		if err := s.Validate(parse(t, strings.Replace(text.String(), "{", `{"excess": null,`, 1))); err != nil {
			t.Errorf("%v in\n%s", err, &text)
		}
	}
	if s.Validate(parse(t, `{"workers": [{"node": "n-1"}]}`)) == nil {
		t.Error("an incomplete worker was accepted")
	}
}

func TestEveryFieldIsDescribed(t *testing.T) {
	var walk func(*jsonschema.Schema)
	walk = func(s *jsonschema.Schema) {
		for _, property := range s.Properties {
			if property.Description == "" {
				t.Errorf("%s has no description", property.Location)
			}
			walk(property)
		}
		if items, ok := s.Items.(*jsonschema.Schema); ok {
			walk(items)
		}
	}
	walk(compile(t, schema.WriteProblem))
	walk(compile(t, schema.WritePlan))
}
