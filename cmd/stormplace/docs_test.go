package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

// repository is the way from this package to the root.
const repository = "../.."

var (
	fencedBlock = regexp.MustCompile("(?ms)^ *```(\\w*) *(?:([\\w-]+): *([^\\n]*))?\\n(.*?)^ *```$")
	localLink   = regexp.MustCompile(`\]\(([^):#]+)(?:#[^)]*)?\)`)
)

// pages returns the text of the README and the docs by path.
func pages(t *testing.T) map[string]string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(repository, "docs", "*.md"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no docs: %v", err)
	}
	texts := map[string]string{}
	for _, path := range append(paths, filepath.Join(repository, "README.md")) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}

// readersFolder holds what docs/development.md promises to the commands in the docs.
func readersFolder(t *testing.T) folder {
	t.Helper()
	f := newFolder(t)
	if err := os.CopyFS(filepath.Join(f.path, "examples"), os.DirFS(filepath.Join(repository, "examples"))); err != nil {
		t.Fatal(err)
	}
	f.stormplace(0, "solve", "problem.json", "--method", "search", "-o", "plan.json")
	return f
}

// Every command in the docs runs. See docs/development.md for the marks that a block may carry.
func TestDocsCommandsRun(t *testing.T) {
	root, err := filepath.Abs(repository)
	if err != nil {
		t.Fatal(err)
	}
	for path, text := range pages(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			scratch := readersFolder(t).path
			prelude := fmt.Sprintf("go() { GOBIN=%q command go -C %q \"$@\"; }\n", t.TempDir(), root)
			printed := ""
			for i, block := range fencedBlock.FindAllStringSubmatch(text, -1) {
				t.Run(fmt.Sprint("block", i+1), func(t *testing.T) {
					if block[2] == "output" {
						wantLineStarts(t, printed, block[4])
					} else {
						printed = runBlock(folder{t, scratch}, block[1], block[2], block[3], block[4], prelude)
					}
				})
			}
		})
	}
}

func wantLineStarts(t *testing.T, printed, shown string) {
	t.Helper()
	for line := range strings.SplitSeq(shown, "\n") {
		wantText(t, "\n"+printed, "\n"+line)
	}
}

func runBlock(f folder, language, mark, value, body, prelude string) (printed string) {
	code := 0
	switch mark {
	case "":
	case "no-test":
		return ""
	case "file":
		f.write(value, body)
		return ""
	case "needs":
		needTools(f.t, strings.Fields(value)...)
	case "exit":
		code, _ = strconv.Atoi(value)
	default:
		f.t.Fatalf("unknown mark %q", mark)
	}
	if slices.Contains([]string{"bash", "shell", "console"}, language) {
		f.t.Fatalf("call the language sh, so that this runs:\n%s", body)
	}
	if language != "sh" {
		return ""
	}
	return f.shell(code, prelude+body).stdout
}

// A block whose first line has a typo would be passed over, and take the next one with it.
func TestDocsBlocksAreWellFormed(t *testing.T) {
	fence := regexp.MustCompile("(?m)^ *```")
	for path, text := range pages(t) {
		if fences, blocks := len(fence.FindAllString(text, -1)), len(fencedBlock.FindAllString(text, -1)); fences != 2*blocks {
			t.Errorf("%s has %d fences for %d blocks", path, fences, blocks)
		}
	}
}

func TestDocsLinksLeadSomewhere(t *testing.T) {
	for path, text := range pages(t) {
		for _, link := range localLink.FindAllStringSubmatch(fencedBlock.ReplaceAllString(text, ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	texts := pages(t)
	for path := range texts {
		if name := filepath.Base(path); name != "README.md" && !strings.Contains(texts[filepath.Join(repository, "README.md")], "](docs/"+name+")") {
			t.Errorf("the README does not link to docs/%s", name)
		}
	}
}

// eachCommand visits every visible command, with the words that name it.
func eachCommand(commands []*cli.Command, words []string, visit func([]string, *cli.Command)) {
	for _, command := range commands {
		if name := append(slices.Clip(words), command.Name); !command.Hidden {
			visit(name, command)
			eachCommand(command.Subcommands, name, visit)
		}
	}
}

func TestDocsNameEveryFlag(t *testing.T) {
	var all strings.Builder
	for _, text := range pages(t) {
		all.WriteString(text)
	}
	eachCommand(commands(), nil, func(words []string, command *cli.Command) {
		for _, flag := range flagNames(command) {
			if !regexp.MustCompile(flag + `[^\w-]`).MatchString(all.String()) {
				t.Errorf("no page names %s of %v", flag, words)
			}
		}
	})
}

// Every --help has examples, and they run, but for those that end in a comment on what they need.
func TestHelpExamplesRun(t *testing.T) {
	check := func(words []string, _ *cli.Command) {
		t.Run(strings.Join(append([]string{"stormplace"}, words...), " "), func(t *testing.T) {
			t.Parallel()
			f := readersFolder(t)
			_, text, found := strings.Cut(f.stormplace(0, append(slices.Clip(words), "--help")...).stdout, "Examples:\n")
			if !found {
				t.Fatal("the help has no examples")
			}
			text, _, _ = strings.Cut(text, "\n\n")
			for line := range strings.Lines(text) {
				if !strings.Contains(line, "# needs ") {
					f.shell(0, line)
				}
			}
		})
	}
	check(nil, nil)
	eachCommand(commands(), nil, check)
}
