package build

import (
	"context"
	"slices"

	"extbuild/internal/cache"
	"extbuild/internal/check"
	"extbuild/internal/diag"
	"extbuild/internal/engine"
	"extbuild/internal/plan"
	"extbuild/internal/proc"
	"extbuild/toolchain"
)

// Check audits and imports the modules that are built. It builds and remembers nothing.
func Check(ctx context.Context, o Options) (*Report, error) {
	s, err := open(ctx, o)
	if err != nil {
		return nil, err
	}
	return s.checkAll(ctx, s.modules)
}

func (s *session) checkAll(ctx context.Context, modules []*plan.Module) (*Report, error) {
	files := cache.NewFiles(s.project.Root)
	eng := s.engine(files)
	built := map[string]string{}
	for _, m := range modules {
		built[m.Config.Name] = files.Abs(m.Output)
	}
	report := &Report{Checked: true}
	for _, m := range modules {
		j := s.newJob(m, eng)
		if j.failure == nil {
			if err := j.checkPublished(ctx, built); excusable(m, err) {
				j.excuse(err)
			} else if err != nil {
				return nil, err
			}
		}
		report.Modules = append(report.Modules, j.report)
	}
	return s.localised(report), nil
}

func (j *job) checkPublished(ctx context.Context, built map[string]string) error {
	if !j.engine.Files.Exists(j.Output) {
		return diag.Failf(diag.Pos{File: j.Output}, "module %s is not built for Python %s", j.Config.Name, j.Python.Label()).
			Hintf("run `extbuild build` first")
	}
	if err := j.refuseRivals(); err != nil {
		return err
	}
	if shadow := j.Shadow(); shadow != "" && j.engine.Files.Exists(shadow) {
		return j.shadowed().Hintf("`extbuild build` removes it")
	}
	undefined, err := j.undefinedIn(j.Output, nil)
	if err != nil {
		return err
	}
	if err := j.audit(j.Output, undefined); err != nil {
		return err
	}
	trial, err := j.trial(ctx, built)
	if err != nil || j.isShim() {
		return err
	}
	imported, err := trial.Run(ctx, func(ctx context.Context, command proc.Command) (proc.Output, error) {
		command.Dir = j.Root
		return proc.Run(ctx, command)
	})
	j.report.GIL = j.gilState(imported)
	return err
}

func (j *job) trial(ctx context.Context, files map[string]string) (check.Import, error) {
	timeout, err := check.Timeout()
	if err != nil {
		return check.Import{}, err
	}
	if binary, err := toolchain.ReadBinary(files[j.Config.Name]); err == nil {
		j.report.Environment = j.Tools.C.SanitizerSettings(ctx, j.session.store, binary)
	}
	abs := j.engine.Files.Abs
	return check.Import{
		Python: j.Python.Path, Module: j.Config.Name, Pos: j.pos(), Files: files, Names: j.names, Compiled: j.compiledModules(), Timeout: timeout,
		Path: []string{abs(j.ImportRoot), abs(j.SourceRoot)}, Alone: len(j.Config.Bind) > 0 && len(j.Config.PythonIncludes) == 0, Env: j.report.Environment,
	}, nil
}

// tryImport imports the staged binary, unless the same bytes have passed here before.
func (j *job) tryImport(ctx context.Context, staged map[string]string) error {
	trial, err := j.trial(ctx, staged)
	if err != nil || j.isShim() {
		return err
	}
	outcome, err := j.engine.Do(ctx, &engine.Action{
		Title: "check " + j.Config.Name, Inputs: []string{j.linked}, Roots: []string{j.Work},
		Key: slices.Concat([]string{"check", engine.Fact("the interpreter", j.Python.ID), j.Root, j.Output}, j.names, check.Environment()),
		Run: func(ctx context.Context, run engine.Runner) (engine.Outcome, error) {
			imported, err := trial.Run(ctx, run)
			return engine.Outcome{Read: imported.Libraries, Log: j.gilState(imported)}, err
		},
	})
	j.report.GIL = outcome.Log
	return err
}

// gilState says whether importing left the GIL off, where there is a choice.
func (j *job) gilState(imported check.Imported) string {
	switch {
	case !j.Python.FreeThreaded:
		return ""
	case imported.GIL:
		return "on"
	}
	return "off"
}
