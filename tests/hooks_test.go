package tests

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"extbuild/internal/testenv"
)

// TestHooks runs each file of tests/hooks with pytest.
func TestHooks(t *testing.T) {
	t.Parallel()
	pythons := map[string]string{}
	for _, python := range testenv.Pythons(t) {
		pythons[python.Label()] = python.Path
	}
	listed, _ := json.Marshal(pythons)
	files, _ := filepath.Glob(filepath.Join(testenv.Root(), "tests", "hooks", "test_*.py"))
	if len(files) == 0 {
		t.Fatal("found no tests")
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(strings.TrimPrefix(filepath.Base(file), "test_"), ".py"), func(t *testing.T) {
			t.Parallel()
			p := testenv.NewProject(t, "")
			p.Env = append(p.Env, "TEST_PYTHONS="+string(listed), "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1")
			result := p.Run(testenv.DevPython(t), "-m", "pytest", "-q", "-rs", "-p", "no:cacheprovider", "--basetemp", p.Path("tmp"), file)
			t.Log(result.Stdout)
		})
	}
}
