package tests

import (
	"fmt"
	"strings"
	"testing"

	"extbuild/internal/testenv"
)

// first() and last() fall into different parts of the glue, and must share what the header keeps.
func TestLargeGlueIsCompiledInPartsUnlessItsHeaderHasState(t *testing.T) {
	t.Parallel()
	var filler strings.Builder
	for i := range 200 {
		fmt.Fprintf(&filler, "static inline int f%d(void) { return %[1]d; }\n", i)
	}
	for _, c := range []struct {
		name, header, state, first, last string
		parted                           bool
	}{
		{"shared", "m.hpp", "inline int &n() { static int kept; return kept; }", "n() = 7", "n()", true},
		{"variable", "m.h", "static int n;", "n = 7", "n", false},
		{"definition", "m.h", "int n;", "n = 7", "n", false},
		{"local", "m.h", "static inline int *n(void) { static int kept; return &kept; }", "*n() = 7", "*n()", false},
		{"constructor", "m.h", "#include <stdlib.h>\n__attribute__((constructor)) static void start(void) { setenv(\"N\", getenv(\"N\") ? \"0\" : \"7\", 1); }", "", `atoi(getenv("N"))`, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			p := testenv.NewProject(t, "")
			p.OwnCache()
			useCompiler(t, p, "gcc", "")
			p.Write("state.h", c.state+"\n")
			p.Write(c.header, fmt.Sprintf("#include \"state.h\"\nstatic inline void first(void) { %s; }\n%sstatic inline int last(void) { return %s; }\n", c.first, &filler, c.last))
			p.Write("extbuild.toml", fmt.Sprintf("[[module]]\nname = \"m\"\nbind = [%q]\n", c.header))
			if log := p.Run("extbuild", "build", "-v").Stderr; strings.Contains(log, "glue.0.o .extbuild") != c.parted {
				t.Errorf("in parts should be %v:\n%s", c.parted, log)
			}
			p.Run(testenv.DefaultPython(t).Path, "-c", "import m; m.first(); assert (m.last(), m.f199()) == (7, 199)")
		})
	}
}
