package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"stormplace/examples"
)

// binFolder holds a copy of the test binary named stormplace, which acts as the command. So tests
// see what users see: exit codes, signals, pipes and child processes.
var binFolder string

func TestMain(m *testing.M) {
	if strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") == "stormplace" {
		main()
	}
	if err := install(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	code := m.Run()
	_ = os.RemoveAll(binFolder)
	os.Exit(code)
}

func install() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	binary, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	if binFolder, err = os.MkdirTemp("", "stormplace-bin"); err != nil {
		return err
	}
	name := "stormplace"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return errors.Join(
		os.Chmod(binFolder, 0o755),
		os.WriteFile(filepath.Join(binFolder, name), binary, 0o755),
		os.Setenv("PATH", binFolder+string(os.PathListSeparator)+os.Getenv("PATH")))
}

// folder is a scratch folder in which a test runs commands.
type folder struct {
	t    *testing.T
	path string
}

// newFolder starts with the word count example as problem.json.
func newFolder(t *testing.T) folder {
	t.Helper()
	f := folder{t, t.TempDir()}
	f.write("problem.json", exampleText(t, "wordcount"))
	return f
}

func exampleText(t *testing.T, name string) string {
	t.Helper()
	text, err := examples.Read(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func (f folder) write(name, text string) {
	f.t.Helper()
	path := filepath.Join(f.path, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		f.t.Fatal(err)
	}
}

func (f folder) read(name string) string {
	f.t.Helper()
	text, err := os.ReadFile(filepath.Join(f.path, name))
	if err != nil {
		f.t.Fatal(err)
	}
	return string(text)
}

// holds checks that the folder has exactly these entries, hidden ones included.
func (f folder) holds(names ...string) {
	f.t.Helper()
	entries, err := os.ReadDir(f.path)
	if err != nil {
		f.t.Fatal(err)
	}
	var found []string
	for _, entry := range entries {
		found = append(found, entry.Name())
	}
	if fmt.Sprint(found) != fmt.Sprint(names) {
		f.t.Errorf("the folder holds %v, want %v", found, names)
	}
}

func (f folder) command(name string, args ...string) *exec.Cmd {
	command := exec.Command(name, args...)
	command.Dir = f.path
	return command
}

// ending is what a command left on its streams.
type ending struct{ stdout, stderr string }

// stormplace runs the command, which must exit with the code.
func (f folder) stormplace(code int, args ...string) ending {
	f.t.Helper()
	return f.run(code, f.command("stormplace", args...))
}

// shell runs a script, which must exit with the code.
func (f folder) shell(code int, script string) ending {
	f.t.Helper()
	needTools(f.t, "bash")
	return f.run(code, f.command("bash", "-euo", "pipefail", "-c", script))
}

func (f folder) run(code int, command *exec.Cmd) ending {
	f.t.Helper()
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); command.ProcessState.ExitCode() != code {
		f.t.Fatalf("%s\nended with %v, want exit code %d\n%s%s", command, err, code, &stdout, &stderr)
	}
	return ending{stdout.String(), stderr.String()}
}

// needTools skips a test for want of a program, unless STORMPLACE_TEST_ALL=1.
func needTools(t *testing.T, tools ...string) {
	t.Helper()
	for _, tool := range tools {
		if _, err := exec.LookPath(tool); err != nil && os.Getenv("STORMPLACE_TEST_ALL") == "1" {
			t.Fatal(err)
		} else if err != nil {
			t.Skip(err)
		}
	}
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return value
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}
