package build

import (
	"context"
	"encoding/json"
	"io/fs"
	"path"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"extbuild/internal/cache"
	"extbuild/internal/check"
	"extbuild/internal/diag"
	"extbuild/internal/engine"
	"extbuild/internal/plan"
	"extbuild/templates"
	"extbuild/toolchain"
)

// Build compiles, links, checks and publishes the modules.
func Build(ctx context.Context, o Options) (*Report, error) {
	s, err := open(ctx, o)
	if err != nil {
		return nil, err
	}
	stamp, files := s.stamp(), cache.NewFiles(s.project.Root)
	if report := s.unchanged(stamp, files); report != nil {
		return report, nil
	}
	unlock, waited, err := s.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if waited {
		if report := s.unchanged(stamp, files); report != nil {
			return report, nil
		}
	}
	return s.buildSteadily(ctx, stamp, files)
}

// stamp keys the build on everything but the content of files.
func (s *session) stamp() cache.Stamp {
	settings, _ := json.Marshal([]any{toolchain.Self(), s.python.ID, s.tools, s.modules, toolchain.Environment(), check.Environment()})
	var outputs []string
	for _, m := range s.modules {
		outputs = append(outputs, m.Output)
	}
	return cache.Stamp{Path: filepath.Join(plan.WorkDir, "stamps", cache.Key(outputs...).String()[:16]), Key: cache.Sum(settings)}
}

func (s *session) unchanged(stamp cache.Stamp, files *cache.Files) *Report {
	saved, ok := stamp.Current(files)
	report := &Report{}
	if !ok || json.Unmarshal(saved, report) != nil {
		return nil
	}
	for _, m := range report.Modules {
		m.Changed = false
		for _, warning := range m.Warnings {
			s.log.print(warning)
		}
	}
	return s.localised(report)
}

// lock keeps other builds out of the work folder. The kernel drops it with the process.
func (s *session) lock(ctx context.Context) (unlock func(), waited bool, err error) {
	work := filepath.Join(s.project.Root, plan.WorkDir)
	if ignore := filepath.Join(work, ".gitignore"); !cache.StatOf(ignore).Exists() {
		if err := cache.WriteFile(ignore, []byte("*\n")); err != nil {
			return nil, false, diag.Failf(diag.Pos{File: work}, "cannot write here: %v", err).Hintf("build in a folder that you may write to")
		}
	}
	lock := flock.New(filepath.Join(work, "lock"))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		s.log.print("waiting for another build of this project")
		_, err = lock.TryLockContext(ctx, 20*time.Millisecond)
	}
	return func() { _ = lock.Unlock() }, !locked, err
}

// maxTries bounds the rebuilds for inputs that change while they are being read.
const maxTries = 4

func (s *session) buildSteadily(ctx context.Context, stamp cache.Stamp, files *cache.Files) (*Report, error) {
	for try := 1; ; try++ {
		report, err := s.buildOnce(ctx, files)
		if err != nil {
			return nil, err
		}
		if report != nil {
			saved, _ := json.Marshal(report)
			_ = stamp.Save(files, saved) // without it the next build only takes longer
			return s.localised(report), nil
		}
		if try == maxTries {
			return nil, diag.Failf(diag.Pos{File: files.Unsteady()}, "this file keeps changing while it is being built").
				Hintf("build again once whatever writes it has finished")
		}
		files = files.Again()
	}
}

// buildOnce returns no report, and publishes nothing, if an input changed under it.
func (s *session) buildOnce(ctx context.Context, files *cache.Files) (*Report, error) {
	jobs, err := s.jobs(files)
	if err != nil {
		return nil, err
	}
	defer func() {
		for _, j := range jobs {
			j.unstage()
		}
	}()
	if err := each(ctx, jobs, (*job).make); err != nil {
		return nil, err
	}
	// A module may import its siblings, so all are in place before any is tried.
	staged := map[string]string{}
	for _, j := range jobs {
		if staged[j.Config.Name], err = j.stage(); err != nil {
			return nil, err
		}
	}
	if err := each(ctx, jobs, func(j *job, ctx context.Context) error { return j.tryImport(ctx, staged) }); err != nil {
		return nil, err
	}
	if files.Unsteady() != "" {
		return nil, nil
	}
	report := &Report{}
	for _, j := range jobs {
		if err := j.publish(); err != nil {
			return nil, err
		}
		report.Modules = append(report.Modules, j.report)
	}
	return report, nil
}

// jobs prepares the work folder, and returns a job for each module.
func (s *session) jobs(files *cache.Files) ([]*job, error) {
	entries, _ := fs.ReadDir(templates.Runtime, "runtime")
	for _, entry := range entries {
		text, _ := fs.ReadFile(templates.Runtime, path.Join("runtime", entry.Name()))
		if err := files.Write(filepath.Join(plan.RuntimeDir, entry.Name()), text); err != nil {
			return nil, err
		}
	}
	eng := engine.New(s.project.Root, s.store, files, s.options.Jobs, s.log)
	jobs := make([]*job, len(s.modules))
	for i, m := range s.modules {
		jobs[i] = newJob(m, eng, s.log)
	}
	return jobs, nil
}

// each runs step for all jobs at once. The first failure stops the others.
func each(ctx context.Context, jobs []*job, step func(*job, context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, j := range jobs {
		group.Go(func() error { return step(j, ctx) })
	}
	return group.Wait()
}
