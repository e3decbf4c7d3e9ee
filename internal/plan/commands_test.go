package plan

import (
	"slices"
	"testing"

	"extbuild/detect"
	"extbuild/internal/config"
	"extbuild/toolchain"
)

// With -isystem, GCC follows a linked header to its own folder, and takes the pyconfig.h there.
func TestPythonHeadersComeByPlainIncludeBeforeTheEnvironments(t *testing.T) {
	python := &detect.Python{ABI: "cp313t", IncludeDirs: []string{"/python3.13t"}}
	tools := Tools{C: &toolchain.Compiler{Command: []string{"cc"}}, Env: toolchain.UserFlags{CPP: []string{"-I/python3.13"}}}
	m := New(t.TempDir(), &config.Module{Name: "m", Sources: []string{"m.c"}}, python, tools, "")
	args := m.Sources()[0].Args()
	if own := slices.Index(args, "-I/python3.13t"); own < 0 || own > slices.Index(args, "-I/python3.13") {
		t.Errorf("got %q", args)
	}
}
