package typed

import (
	"strconv"

	"extbuild/internal/check"
	"extbuild/internal/plan"
	"extbuild/toolchain"
)

// mypyc compiles a group of modules as one. A lone module's binary holds its code; several
// modules have a shim each, and their code is in a shared library within their package.
type mypyc struct{}

func (mypyc) Requirement() string { return "mypy>=1.20" }

func (mypyc) Plan(m *plan.Module) Plan {
	typed := m.Config.Typed
	var memberFlags []string
	if m.Config.FreeThreaded {
		memberFlags = []string{"-DEB_GIL_NOT_USED"}
	}
	p := Plan{Compiles: []plan.Compile{supportCode(m, "guard.c")}}
	if typed.Library != "" {
		shim := supportCode(m, "mypyc_shim.c", "-DEB_INIT="+check.InitName(m.Config.Name), "-DEB_LIBRARY="+strconv.Quote(typed.Library))
		p.Compiles = append(p.Compiles, shim, supportCode(m, "mypyc_member.c", memberFlags...))
		return p
	}
	if typed.Source != "" {
		p.Compiles = append(p.Compiles, supportCode(m, "mypyc_member.c", append(memberFlags, "-DEB_LIBRARY_LINKED")...))
	}

	translate := newStep(m, "mypyc "+typed.Table, "run_mypyc.py", "mypyc_runtime.py", "mypyc_fast.h").translating(m)
	translate.generated(m, "generated.c", "-w")
	translate.generated(m, "entry.c")

	gather := newStep(m, "gather mypyc's runtime", "mypyc_runtime.py")
	for _, half := range []string{"runtime1.c", "runtime2.c"} {
		gather.generated(m, half, "-w")
	}
	// Its hot paths are in line in the module, and -O3 would only take longer.
	for i, c := range gather.Compiles {
		if toolchain.Optimisation(c.Flags) == "-O3" {
			gather.Compiles[i].Flags = append(c.Flags, "-O2") //nolint:gocritic // c is a copy
		}
	}
	p.Steps = []Step{translate, gather}
	return p
}
