package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"extbuild/internal/testenv"
)

// The page's C makes up one module and its C++ another. Its TOML adjusts the first.
func TestTheBindingsPageIsTrue(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "bindings.md"))
	if err != nil {
		t.Fatal(err)
	}
	blocks := map[string]string{}
	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		blocks[block[1]] += block[2] + "\n"
	}
	p := testenv.NewProject(t, "")
	p.Write("demo.cpp", blocks["cpp"])
	p.Write("cdemo.c", blocks["c"])
	p.Write("session.txt", blocks["pycon"])
	p.Write("extbuild.toml", `[[module]]
name = "demo"
sources = ["demo.cpp"]
bind = ["demo.cpp"]

[[module]]
name = "cdemo"
sources = ["cdemo.c"]
bind = ["cdemo.c"]
`+blocks["toml"])
	useCompiler(t, p, "gcc", "-O0")
	p.Run("extbuild", "build")
	if out := p.Run("python", "-m", "doctest", "-v", "-o", "ELLIPSIS", "session.txt").Stdout; !regexp.MustCompile(`\n[1-9]\d+ passed`).MatchString(out) {
		t.Errorf("few examples ran:\n%s", out)
	}
}
