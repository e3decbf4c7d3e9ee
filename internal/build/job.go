package build

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"extbuild/internal/check"
	"extbuild/internal/diag"
	"extbuild/internal/engine"
	"extbuild/internal/plan"
	"extbuild/internal/proc"
	"extbuild/toolchain"
)

// A job takes one module from its sources to its published files.
type job struct {
	*plan.Module
	session   *session
	engine    *engine.Engine
	log       *logger
	libraries []*library
	failure   error // of an optional module, which is then left out

	precompiling atomic.Int32 // how many preambles were due

	mu     sync.Mutex // guards report.Warnings
	report *ModuleReport

	linked string   // the binary in the work folder
	staged string   // its copy beside Output, until that is published
	stub   []byte   // nil if the module has no glue
	names  []string // what the module must have when imported

	compiles []plan.Compile // all that was linked: sources, runtime and glue
	headers  []string       // the files that were read to make the glue
	// repeatable means that GCC saw nothing in those files that must be compiled only once.
	repeatable bool
}

func (s *session) newJob(m *plan.Module, eng *engine.Engine) *job {
	j := &job{Module: m, session: s, engine: eng, log: s.log, report: &ModuleReport{Name: m.Config.Name, Path: m.Output, Python: m.Python.Label(), Compiler: m.Config.Compiler}}
	if err := s.unplanned[m.Config.Name]; err != nil && m.Output != "" {
		j.excuse(err)
	}
	return j
}

func (j *job) pos() diag.Pos { return j.Config.Places.Table }

func (j *job) warn(text string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if text != "" && !slices.Contains(j.report.Warnings, text) {
		j.report.Warnings = append(j.report.Warnings, text)
		j.log.warn(text)
	}
}

// make leaves an audited binary in the work folder. Its libraries are made meanwhile.
func (j *job) make(outer context.Context) error {
	return together(outer, 1+len(j.libraries), func(ctx context.Context, i int) error {
		switch {
		case i == len(j.libraries):
			return j.makeOwn(ctx)
		case j.Config.Optional:
			ctx = outer // other modules need the library even if this one fails
		}
		return j.libraries[i].make(ctx)
	})
}

func (j *job) makeOwn(ctx context.Context) error {
	if len(j.Config.Bind) > 0 {
		return j.makeWithGlue(ctx)
	} else if j.Config.Typed != nil {
		return j.makeTyped(ctx)
	}
	j.compiles = j.Sources()
	if err := j.compileAll(ctx, j.compiles); err != nil {
		return err
	}
	undefined, err := j.link(ctx, j.compiles)
	if err != nil {
		return err
	}
	return j.audit(j.linked, undefined)
}

// link joins the objects, and returns the symbols that nothing defines.
func (j *job) link(ctx context.Context, compiles []plan.Compile) (undefined []string, err error) {
	if err := j.awaitLibraries(); err != nil {
		return nil, err
	}
	link, files := j.Link(compiles), j.engine.Files
	args := link.Args()
	outcome, err := j.engine.Do(ctx, &engine.Action{
		Title: "link " + j.Config.Name, Key: j.toolKey(link.Compiler, args), Urgent: true, Roots: j.Roots(),
		Inputs:  slices.Concat(link.Objects, []string{plan.VersionScript}, link.Compiler.LibraryCandidates(toolchain.Expand(args, j.Root))),
		Outputs: []string{link.Request.Output},
		Run: func(ctx context.Context, run engine.Runner) (engine.Outcome, error) {
			out, err := run(ctx, engine.Tool(args))
			if proc.Failed(err) {
				return engine.Outcome{}, toolchain.LinkError(j.Config.Name, j.pos(), string(out.Stderr))
			} else if err != nil {
				return engine.Outcome{}, err
			}
			listed, err := os.ReadFile(files.Abs(link.Request.Depfile))
			read := toolchain.ParseLinkDepfile(string(listed), func(path string) bool {
				_, err := os.Stat(files.Abs(path))
				return err == nil
			})
			return engine.Outcome{Read: read, Log: string(out.Stderr)}, err
		},
	})
	if err != nil {
		return nil, err
	}
	j.warn(outcome.Log)
	j.linked = link.Request.Output
	if len(compiles) > 0 {
		j.report.Optimisation = toolchain.Optimisation(toolchain.Expand(compiles[0].Flags, j.Root))
	}
	return j.undefinedIn(j.linked, outcome.Read)
}

// undefinedIn looks for the binary's libraries where the linker did, and beside linkedWith.
func (j *job) undefinedIn(path string, linkedWith []string) ([]string, error) {
	binary, err := toolchain.ReadBinary(j.engine.Files.Abs(path))
	if err != nil {
		return nil, diag.Failf(diag.Pos{File: path}, "this is not a shared library: %v", err).Hintf("check ldflags and LDFLAGS, and build again")
	}
	link := j.Link(nil)
	dirs := toolchain.OptionValues(toolchain.Expand(link.Args(), j.Root), "-L")
	for _, file := range slices.Concat(link.Objects, linkedWith) {
		if strings.Contains(filepath.Base(file), ".so") {
			dirs = append(dirs, filepath.Dir(file))
		}
	}
	for i, dir := range dirs {
		dirs[i] = j.engine.Files.Abs(dir)
	}
	return check.Undefined(binary, append(dirs, link.Compiler.LibraryDirs...)), nil
}

func (j *job) audit(path string, undefined []string) error {
	if len(undefined) > 0 {
		return check.UndefinedError(j.Config.Name, j.pos(), undefined, j.Tools.C)
	}
	binary, err := toolchain.ReadBinary(j.engine.Files.Abs(path))
	if err != nil {
		return err
	}
	return cmp.Or(check.Init(j.Config.Name, j.Config.Places.Of("name"), binary),
		check.StableABI(j.Config.Name, j.Config.Places.Of("abi3"), plan.StableMinor(j.Config.Abi3, j.Python), binary))
}
