package typed

import (
	"path/filepath"
	"slices"

	"extbuild/internal/config"
	"extbuild/internal/plan"
)

// cython makes one C or C++ file of each module, which may have more sources in those languages.
type cython struct{}

func (cython) Requirement() string { return "Cython>=3.1" }

func (cython) Plan(m *plan.Module) Plan {
	source, output := m.Config.Typed.Source, "generated.c"
	var options []string
	if m.Config.Language == "c++" {
		options, output = []string{"--cplus"}, "generated.cpp"
	}
	if m.Config.FreeThreaded {
		options = append(options, "--directive=freethreading_compatible=True")
	}
	for _, dir := range slices.Concat([]string{m.SourceRoot}, m.Config.IncludeDirs) {
		options = append(options, "--include-dir="+dir)
	}
	step := newStep(m, "cython "+source, "run_cython.py").translating(m, options...)
	flags := []string{"-iquote", filepath.Dir(source), "-iquote", "."}
	var p Plan
	if config.IsPython(source) {
		step.generated(m, output, append(flags, renameInit(m))...)
		step.generated(m, "entry.c")
		p.Compiles = []plan.Compile{supportCode(m, "guard.c")}
	} else {
		step.generated(m, output, flags...)
	}

	// The other sources may include the headers of what the module declares public or api.
	headers := filepath.Join(m.Work, "include")
	for _, suffix := range []string{".h", "_api.h"} {
		step.Outputs = append(step.Outputs, filepath.Join(headers, m.Config.ShortName()+suffix))
	}
	for _, c := range m.Sources() {
		c.Flags = append(c.Flags, "-idirafter", headers)
		step.Compiles = append(step.Compiles, c)
	}
	p.Steps = []Step{step}
	return p
}
