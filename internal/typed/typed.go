// Package typed plans the builds of Python and Cython code. It runs nothing. Each generator
// is one file here, and one script in support/ that drives it under the target interpreter.
package typed

import (
	"embed"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"extbuild/internal/check"
	"extbuild/internal/config"
	"extbuild/internal/plan"
)

// Generator is a compiler of Python.
type Generator interface {
	// Requirement is what pip installs to provide it.
	Requirement() string
	// Plan says how one binary is made.
	Plan(m *plan.Module) Plan
}

// For returns the generator of a module that has Python or Cython sources.
func For(m *config.Module) Generator {
	return map[string]Generator{config.Mypyc: mypyc{}, config.Cython: cython{}, config.Nuitka: nuitka{}}[m.Compiler]
}

// Requirements returns what must be installed to build the modules.
func Requirements(modules []*config.Module) (requirements []string) {
	for _, m := range modules {
		if m.Typed != nil && !slices.Contains(requirements, For(m).Requirement()) {
			requirements = append(requirements, For(m).Requirement())
		}
	}
	return requirements
}

// Plan is the work for one binary. Its steps and compiles do not wait for each other.
type Plan struct {
	Steps    []Step
	Compiles []plan.Compile
	// Builder, if there is one, runs after all else and links the binary, which is its first output.
	Builder *Step
}

// Linked returns every compile, the module's own code first.
func (p Plan) Linked() (compiles []plan.Compile) {
	for _, step := range p.Steps {
		compiles = append(compiles, step.Compiles...)
	}
	return append(compiles, p.Compiles...)
}

// Step is one run of a script.
type Step struct {
	Title   string
	Args    []string // after the interpreter
	Inputs  []string
	Outputs []string
	Depfile string
	// Compiles wait for the outputs.
	Compiles []plan.Compile
}

// Variables are those of the environment that can change what a generator makes.
var Variables = strings.Fields("PYTHONPATH PYTHONHOME MYPYPATH CC CPPFLAGS CFLAGS CCFLAGS LDFLAGS")

// SupportDir holds the scripts and the C code that plans refer to.
const SupportDir = plan.RuntimeDir + "/typed"

//go:embed support/*.py support/*.c support/*.h
var support embed.FS

// Support returns the content of each file that belongs in SupportDir, by path.
func Support() map[string][]byte {
	files := map[string][]byte{}
	entries, _ := fs.ReadDir(support, "support")
	for _, entry := range entries {
		files[supportFile(entry.Name())], _ = support.ReadFile("support/" + entry.Name())
	}
	header := []byte("static const char eb_loader_text[] =\n")
	for line := range strings.Lines(string(files[supportFile("loader.py")])) {
		header = fmt.Appendf(header, "    %q\n", line)
	}
	files[supportFile("loader.h")] = append(header, ";\n"...)
	return files
}

func supportFile(name string) string { return filepath.Join(SupportDir, name) }

// newStep runs a script on the module's members. The script may read the other support files named.
func newStep(m *plan.Module, title, script string, reads ...string) Step {
	step := Step{Title: title, Depfile: filepath.Join(m.Work, strings.TrimSuffix(script, ".py")+".d")}
	step.Args = []string{supportFile(script), "--work=" + m.Work, "--depfile=" + step.Depfile}
	for _, name := range append([]string{script, "generating.py", "guard.h"}, reads...) {
		step.Inputs = append(step.Inputs, supportFile(name))
	}
	return step
}

// translating adds what the script needs to know of the module.
func (s Step) translating(m *plan.Module, options ...string) Step {
	s.Args = append(s.Args, "--name="+m.Config.Name, "--init="+check.InitName(m.Config.Name), "--root="+m.SourceRoot)
	for _, member := range m.Config.Typed.Members {
		s.Args, s.Inputs = append(s.Args, "--module="+member.Name+"="+member.Source), append(s.Inputs, member.Source)
	}
	for _, option := range append(options, m.Config.CompilerArgs...) {
		s.Args = append(s.Args, "--option="+option)
	}
	return s
}

// generated adds an output that is compiled like the user's own sources.
func (s *Step) generated(m *plan.Module, name string, flags ...string) {
	c := m.Source(filepath.Join(m.Work, name))
	c.Object = filepath.Join(m.Work, "objects", name+".o")
	// Generators count on signed overflow to wrap, as it does with the flags of Python's own build.
	c.Flags = slices.Concat([]string{"-fwrapv"}, c.Flags, flags)
	s.Outputs, s.Compiles = append(s.Outputs, c.Source), append(s.Compiles, c)
}

func supportCode(m *plan.Module, name string, flags ...string) plan.Compile {
	c := m.Runtime(filepath.Join(filepath.Base(SupportDir), name))
	c.Flags = append(c.Flags, flags...)
	return c
}

// renameInit makes way for the entry point that a script writes, which first checks the sources.
func renameInit(m *plan.Module) string {
	return "-D" + check.InitName(m.Config.Name) + "=eb_compiled_init"
}
