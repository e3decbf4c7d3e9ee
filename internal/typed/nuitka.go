package typed

import (
	"path/filepath"

	"extbuild/internal/plan"
)

// nuitka runs a build of its own for each module. We add our entry point through its LDFLAGS.
type nuitka struct{}

func (nuitka) Requirement() string { return "Nuitka>=2.6" }

func (nuitka) Plan(m *plan.Module) Plan {
	// Nuitka would not link the runtime of a sanitizer or a profile.
	plain := *m
	plain.Tools = plan.Tools{C: m.Tools.C}
	guard := supportCode(&plain, "guard.c")
	step := newStep(m, "nuitka "+m.Config.Typed.Source, "run_nuitka.py").translating(m)
	step.Args = append(step.Args, "--soname="+m.Config.Name+plan.SonameSuffix, "--link="+guard.Object, "--link="+plan.VersionScript)
	step.Inputs = append(step.Inputs, guard.Object, plan.VersionScript)
	step.Outputs = []string{filepath.Join(m.Work, "module.so")}
	return Plan{Compiles: []plan.Compile{guard}, Builder: &step}
}
