package build

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"extbuild/internal/cache"
	"extbuild/internal/diag"
	"extbuild/internal/engine"
	"extbuild/internal/plan"
	"extbuild/internal/proc"
	"extbuild/internal/typed"
	"extbuild/internal/venv"
)

// makeTyped leaves an audited binary of Python or Cython code in the work folder.
func (j *job) makeTyped(ctx context.Context) error {
	p, err := j.planTyped()
	if err != nil {
		return err
	}
	if p.Builder != nil && j.session.options.Compilers != nil {
		return diag.Usagef(j.Config.Places.Of("compiler"), "compiler: %s builds for this machine only", j.Config.Compiler).Hintf("leave out --target, or choose mypyc or cython")
	}
	err = together(ctx, len(p.Steps)+1, func(ctx context.Context, i int) error {
		if i == len(p.Steps) {
			return j.compileAll(ctx, p.Compiles)
		} else if err := j.runStep(ctx, p.Steps[i]); err != nil {
			return err
		}
		return j.compileAll(ctx, p.Steps[i].Compiles)
	})
	if err != nil {
		return err
	}
	if j.compiles = p.Linked(); p.Builder != nil {
		if err := j.runStep(ctx, *p.Builder); err != nil {
			return err
		}
		j.linked = p.Builder.Outputs[0]
		return j.audit(j.linked, nil)
	}
	undefined, err := j.link(ctx, j.compiles)
	if err != nil {
		return err
	}
	if len(p.Steps) == 0 {
		j.report.Optimisation = "" // a shim has no code of the user's
	}
	return j.audit(j.linked, undefined)
}

// planTyped also writes the files that the plan refers to.
func (j *job) planTyped() (typed.Plan, error) {
	for path, content := range typed.Support() {
		if err := j.engine.Files.Write(path, content); err != nil {
			return typed.Plan{}, cannotWrite(typed.SupportDir, err)
		}
	}
	return typed.For(j.Config).Plan(j.Module), nil
}

// typedSettings returns the variables that the generators read, for the stamp.
func (s *session) typedSettings() []string {
	if slices.ContainsFunc(s.modules, func(m *plan.Module) bool { return m.Config.Typed != nil }) {
		return proc.Settings(typed.Variables...)
	}
	return nil
}

// runStep installs a missing generator in a venv of extbuild's, if the user allows that.
func (j *job) runStep(ctx context.Context, step typed.Step) error {
	private, err := j.generatorVenv()
	if err != nil {
		return err
	}
	for {
		args, installed := append([]string{j.Python.Path}, step.Args...), private.Ready()
		if installed {
			args = append(args, "--site="+filepath.Join(private.Dir, "lib", "python"+strings.TrimSuffix(j.Python.Label(), "d"), "site-packages"))
		}
		outcome, err := j.engine.Do(ctx, j.stepAction(step, args))
		switch {
		case err == nil:
			j.warn(outcome.Log)
			return nil
		case !proc.Failed(err):
			return err
		case !typed.IsMissing(err):
			return typed.Error(j.Config, outcome.Log)
		case installed || !j.session.options.InstallRequires && os.Getenv("EXTBUILD_INSTALL_REQUIRES") != "1":
			return typed.MissingError(j.Module, outcome.Log)
		}
		if err := private.Ensure(ctx); err != nil {
			return err
		}
	}
}

// stepAction leaves the generator out of the key: the script lists its version file as read.
func (j *job) stepAction(step typed.Step, args []string) *engine.Action {
	return &engine.Action{
		Title: step.Title, Inputs: step.Inputs, Outputs: step.Outputs, Urgent: true,
		Key: slices.Concat([]string{engine.Fact("the interpreter", j.Python.ID)}, step.Args, proc.Settings(typed.Variables...)),
		Run: func(ctx context.Context, run engine.Runner) (engine.Outcome, error) {
			out, err := run(ctx, proc.Command{Args: args, Merged: true, Env: []string{proc.NoRebuild, "PYTHONUTF8=1", "PYTHONSAFEPATH="}})
			outcome := engine.Outcome{Log: strings.TrimSpace(string(out.Stdout))}
			if err != nil {
				outcome.Read = typed.Mentioned(outcome.Log)
				return outcome, err
			}
			listed, err := os.ReadFile(j.engine.Files.Abs(step.Depfile))
			outcome.Read = typed.ParseDepfile(string(listed))
			return outcome, err
		},
	}
}

// generatorVenv is shared by all venvs of one installation of Python.
func (j *job) generatorVenv() (venv.Spec, error) {
	requirement, python := typed.For(j.Config).Requirement(), *j.Python
	python.ID = cache.Key(python.Prefix, python.Version, python.ABI).String()
	spec, err := venv.Cached(j.session.store, &python, []string{requirement}, j.Root)
	spec.Notify = func() {
		j.log.print(j.log.label + "install " + requirement + " in extbuild's cache")
	}
	return spec, err
}

// compiledModules returns the modules that the binary's check must import, and find compiled.
func (j *job) compiledModules() (names []string) {
	if j.Config.Typed != nil {
		for _, member := range j.Config.Typed.Members {
			names = append(names, member.Name)
		}
	}
	return names
}

// isShim reports whether the module's code is in a shared library, whose check covers it.
func (j *job) isShim() bool { return j.Config.Typed != nil && j.Config.Typed.Library != "" }

// shareFailures leaves out the shims of an optional library that failed.
func shareFailures(jobs []*job) {
	for _, library := range jobs {
		for _, j := range jobs {
			if library.failure != nil && j.isShim() && j.Config.Typed.Library == library.Config.Name {
				j.failure, j.report.Path, j.report.Failure = library.failure, "", library.report.Failure
			}
		}
	}
}

// retireTyped removes the binaries that the same tables made last time and no longer do.
// Python would go on importing them in place of a source that was left out or deleted.
func (s *session) retireTyped(files *cache.Files) error {
	outputs := map[string][]string{}
	for _, m := range s.modules {
		if m.Config.Typed != nil {
			list := filepath.Join(plan.WorkDir, s.python.ABI, "binaries", cache.Key(m.Config.Typed.Table, m.ImportRoot).String()[:16])
			outputs[list] = append(outputs[list], m.Output)
		}
	}
	for list, current := range outputs {
		before, _ := os.ReadFile(files.Abs(list))
		for path := range strings.SplitSeq(string(before), "\x00") {
			if !slices.ContainsFunc(s.modules, func(m *plan.Module) bool { return m.Output == path }) && IsOurs(files.Abs(path)) {
				if err := os.Remove(files.Abs(path)); err != nil {
					return diag.Failf(diag.Pos{File: path}, "cannot remove this module, which is no longer built: %v", err).Hintf("check the permissions")
				}
			}
		}
		if err := files.Write(list, []byte(strings.Join(current, "\x00"))); err != nil {
			return cannotWrite(list, err)
		}
	}
	return nil
}
