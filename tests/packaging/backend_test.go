package packaging

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// withoutExtbuild leaves only the system's programs on PATH.
func (v venv) withoutExtbuild() venv { return venv{v.with("PATH=/usr/bin:/bin")} }

func TestEveryFrontendGivesTheWheelThatTheCommandDoes(t *testing.T) {
	t.Parallel()
	for name, run := range map[string]func(project){
		"pip":   func(p project) { p.tool("pip", "wheel", "--no-deps", "--wheel-dir", "out", ".") },
		"build": func(p project) { p.tool("build", "--outdir", "out") },
		"uv":    func(p project) { p.uv("build", "--python", p.Command("python").Path, "--out-dir", "out") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := installableGeo(t)
			run(p.with("PATH=/usr/bin:/bin"))
			p.expectSameFile(p.only("out/*.whl"), p.wheel())
		})
	}
}

func TestAnEditableInstallRebuildsOnImport(t *testing.T) {
	t.Parallel()
	p := installableGeo(t)
	v := p.venv().withoutExtbuild().install("-e", p.Dir)
	const code = "import geo; print(geo.area(3), geo.UNIT)"
	if result := v.Run(v.python(), "-c", code); result.Stdout != "9 m2\n" || result.Stderr != "" {
		t.Errorf("with nothing to build: %+v", result)
	}

	p.Write("include/area.h", "#define AREA(side) (6 * (side) * (side))\n")
	p.Write("src/geo/data/unit é.txt", "cm2")
	if result := v.Run(v.python(), "-c", code); result.Stdout != "54 cm2\n" || strings.Count(result.Stderr, "\n") != 1 {
		t.Errorf("after an edit: %+v", result)
	}

	v.expectTyped("geo", "area(3)")

	p.Write("include/area.h", "#error not yet\n")
	expect(t, v.Try(v.python(), "-c", code).Stderr, "ImportError", "not yet")

	v.tool("pip", "--python", v.python(), "uninstall", "--yes", "geo")
	if left, _ := os.ReadDir(filepath.Join(v.only("lib/python*"), "site-packages")); len(left) > 0 {
		t.Errorf("uninstalling left %v", left)
	}
}

func TestAFrontendShowsTheDiagnosticsAndNoTraceback(t *testing.T) {
	t.Parallel()
	p := installableGeo(t)
	p.Write("include/area.h", "#error not yet\n")
	v := p.venv().unpack(ownWheel(t))
	result := p.Try(v.python(), "-c", "from extbuild import backend; backend.build_wheel('out', {'jobs': '1'})")
	expect(t, result.Stderr, "area.h:1", "not yet")
	if result.Status != 1 || strings.Contains(result.Stderr, "Traceback") {
		t.Errorf("%+v", result)
	}
}
