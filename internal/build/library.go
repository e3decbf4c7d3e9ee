package build

import (
	"context"
	"sync"

	"extbuild/internal/diag"
	"extbuild/internal/engine"
	"extbuild/internal/plan"
	"extbuild/internal/proc"
)

// A library is the job of a static library, which the modules that use it share.
type library struct {
	*job
	once sync.Once
	done chan struct{}
	err  error
}

// make makes the archive, or waits for the module that is making it.
func (l *library) make(ctx context.Context) error {
	l.once.Do(func() {
		defer close(l.done)
		l.err = l.archive(ctx)
	})
	return l.err
}

func (l *library) archive(ctx context.Context) error {
	l.compiles = l.Sources()
	if err := l.compileAll(ctx, l.compiles); err != nil {
		return err
	}
	objects := plan.Objects(l.compiles)
	args := l.Tools.C.Archive(l.Archive(), objects)
	_, err := l.engine.Do(ctx, &engine.Action{
		Title: "archive " + l.Config.Name, Key: l.toolKey(l.Tools.C, args), Urgent: true, Roots: l.Roots(),
		Inputs: objects, Outputs: []string{l.Archive()},
		Run: func(ctx context.Context, run engine.Runner) (engine.Outcome, error) {
			out, err := run(ctx, engine.Tool(args))
			if proc.Failed(err) {
				err = diag.Failf(l.pos(), "cannot archive library %s", l.Config.Name).WithOutput(string(out.Stderr)).Hintf("-v shows the command")
			}
			return engine.Outcome{}, err
		},
	})
	return err
}

// awaitLibraries also gives the module their warnings, to be shown again by later builds.
func (j *job) awaitLibraries() error {
	for _, l := range j.libraries {
		if <-l.done; l.err != nil {
			return l.err
		}
		for _, warning := range l.report.Warnings {
			j.warn(warning)
		}
	}
	return nil
}
