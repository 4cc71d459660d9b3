package flux

import (
	"archive/zip"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"stormplace/placement"
)

// include is one entry of "includes".
type include struct {
	at                 value
	file               string
	resource, override bool
}

// merge adds an included file as Flux does: streams are appended, and anything else is added if
// it is missing, or replaced whole if the include overrides.
func (d *definition) merge(from *definition, override bool) {
	if from.name != "" && (d.name == "" || override) {
		d.name = from.name
	}
	if !override {
		maps.Copy(from.config, d.config)
	}
	maps.Copy(d.config, from.config)
	d.spouts = mergeVertices(d.spouts, from.spouts, override)
	d.bolts = mergeVertices(d.bolts, from.bolts, override)
	d.streams = append(d.streams, from.streams...)
}

func mergeVertices(into, from map[string]value, override bool) map[string]value {
	if override {
		maps.Copy(into, from)
		return into
	}
	maps.Copy(from, into)
	return from
}

// readInclude looks where Flux looks: in the working directory, or on the class path. The job may
// be run from elsewhere, and its jar is often not at hand, so it then tries the including file's
// folder and the one above.
func (r *reader) readInclude(in include, including string) *definition {
	var places []string
	switch {
	case in.resource:
		for _, entry := range r.ClassPath {
			if d, found := r.readResource(entry, in.file); found {
				return d
			}
		}
	case filepath.IsAbs(in.file):
		places = []string{in.file}
	default:
		places = []string{filepath.Clean(in.file)}
	}
	asFlux := len(places)
	if folder := filepath.Dir(including); in.resource || !filepath.IsAbs(in.file) {
		places = append(places, filepath.Join(folder, in.file), filepath.Join(folder, "..", in.file))
	}
	for i, place := range places {
		if info, err := os.Stat(place); err == nil && info.Mode().IsRegular() {
			if i >= asFlux {
				r.remark("the include %s is read from %s", placement.Quote(in.file), place)
			}
			return r.readFile(place)
		}
	}
	hint := "looked for " + strings.Join(slices.Compact(places), ", ")
	if in.resource {
		hint = "give the jar or folder that holds this resource with --classpath"
	}
	in.at.fault(hint, "cannot find %s", placement.Quote(in.file))
	return nil
}

// readResource reads a resource from a folder or a jar, if it is there.
func (r *reader) readResource(entry, resource string) (d *definition, found bool) {
	resource = strings.TrimPrefix(path.Clean("/"+resource), "/")
	info, err := os.Stat(entry)
	if err == nil && info.IsDir() {
		file := filepath.Join(entry, resource)
		if _, err := os.Stat(file); err != nil {
			return nil, false
		}
		return r.readFile(file), true
	}
	jar, err := zip.OpenReader(entry)
	if err != nil {
		r.fail(entry, err)
		return nil, true
	}
	defer jar.Close() //nolint:errcheck // only read from
	file, err := jar.Open(resource)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false
	}
	if err != nil {
		r.fail(entry, err)
		return nil, true
	}
	defer file.Close() //nolint:errcheck // only read from
	return r.parse(entry+"!/"+resource, file), true
}
