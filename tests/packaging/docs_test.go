package packaging

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"extbuild/internal/testenv"
)

// TestTheGuidesExamplesRun follows each guide as a reader would. A block under a path and a
// colon is a file. In a console block, … in the output stands for any text.
func TestTheGuidesExamplesRun(t *testing.T) {
	t.Parallel()
	block := regexp.MustCompile("(?s)(?:`([^`\n]+)`:\n\n```\\w+|```console)\n(.*?)```")
	for _, guide := range []string{"README.md", "docs/tutorial.md", "docs/migrating.md", "docs/import-hooks.md", "docs/typed-python.md"} {
		t.Run(filepath.Base(guide), func(t *testing.T) {
			t.Parallel()
			// The reader has the Python package, and the generators.
			p := newProject(t, "").with("PYTHONPATH="+filepath.Join(testenv.Root(), "python"), "VIRTUAL_ENV="+filepath.Join(testenv.DevPython(t), "../.."))
			blocks := block.FindAllStringSubmatch(p.in(testenv.Root()).Read(guide), -1)
			if len(blocks) == 0 {
				t.Fatal("found no example")
			}
			for _, found := range blocks {
				if file, text := found[1], found[2]; file != "" {
					p.Write(file, text)
				} else {
					p = p.follow(text)
				}
			}
		})
	}
}

// follow runs the commands of a console block, and returns where they leave the reader.
func (p project) follow(console string) project {
	for _, step := range strings.Split("\n"+console, "\n$ ")[1:] {
		command, shown, _ := strings.Cut(step, "\n")
		if folder, ok := strings.CutPrefix(command, "cd "); ok {
			p = p.in(folder)
			continue
		}
		result := p.Try("bash", "-c", `PATH=$VIRTUAL_ENV/bin:$PATH; `+command)
		pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(shown)), "…", ".*")
		printed := regexp.MustCompile("(?m)^" + pattern + "$").MatchString(result.Stdout + result.Stderr + "\n")
		if !printed || (result.Status != 0) != strings.Contains(shown, "Error: ") {
			p.t.Fatalf("$ %s\ngave %+v", step, result)
		}
	}
	return p
}
