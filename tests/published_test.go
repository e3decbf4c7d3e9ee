package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"extbuild/internal/config"
	"extbuild/internal/testenv"
)

// Each config is named for the release on PyPI to which it is added.
func TestPublishedExtensionsPassTheirOwnTests(t *testing.T) {
	t.Parallel()
	configs, err := filepath.Glob("testdata/published/*.toml")
	if len(configs) == 0 {
		t.Fatal("found no configs", err)
	}
	for _, path := range configs {
		release := strings.TrimSuffix(filepath.Base(path), ".toml")
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			p, python := testenv.NewProject(t, ""), testenv.DevPython(t)
			p.Dir = testenv.Sdist(t, strings.Replace(release, "-", "==", 1))
			p.Write(config.FileName, string(text))
			project, err := config.Load(p.Dir)
			if err != nil {
				t.Fatal(err)
			}
			// Several have a fallback in Python, with which their tests would pass too.
			p.Env = append(p.Env, "LD_DEBUG=files", "LD_DEBUG_OUTPUT="+p.Path("loaded"))
			p.Run("extbuild", "matrix", "--python", python)
			for _, m := range project.Modules {
				p.Run("sh", "-c", `grep -qs "calling init: $PWD/\(.*/\)\?$0\.cpython" loaded.*`, m.ShortName())
			}
		})
	}
}
