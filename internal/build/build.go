package build

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"sync"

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
	if o.PGO != "" {
		if err := s.trainForProfile(ctx); err != nil {
			return nil, s.log.finish(err)
		}
	}
	report, err := s.build(ctx, cache.NewFiles(s.project.Root))
	return report, s.log.finish(err)
}

func (s *session) build(ctx context.Context, files *cache.Files) (*Report, error) {
	stamp := s.stamp()
	if report := s.unchanged(stamp, files); report != nil {
		return report, nil
	}
	s.refreshDatabase()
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
	defer s.trimCache()
	return s.buildSteadily(ctx, stamp, files)
}

func (s *session) trimCache() {
	for _, dir := range []string{s.store.Dir, s.store.Spare} {
		cache.Store{Dir: dir}.TrimIfDue(s.cacheLimit)
	}
}

// stamp keys the build on everything but the content of files.
func (s *session) stamp() cache.Stamp {
	settings, _ := json.Marshal([]any{
		toolchain.Self(), s.project.Root, s.python.ID, s.tools, s.modules, s.generatorKeys(), s.hiddenFacts(), s.typedSettings(),
		toolchain.Environment(), check.Environment(), s.options.NoImport, s.options.Read != nil, len(s.unplanned),
	})
	var outputs []string
	for _, m := range s.modules {
		outputs = append(outputs, m.Output)
	}
	return cache.Stamp{Path: filepath.Join(plan.WorkDir, "stamps", cache.Key(outputs...).String()[:16]), Key: cache.Sum(settings)}
}

// hiddenFacts are those behind the user's flags, such as the processor behind -march=native.
func (s *session) hiddenFacts() map[string]string {
	var flags []string
	for _, m := range slices.Concat(s.modules, s.libraries) {
		flags = append(flags, m.UserFlags()...)
	}
	return toolchain.Hidden(toolchain.Expand(flags, s.project.Root), s.project.Root)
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
			s.log.warn(warning)
		}
	}
	return s.localised(report)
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
			// What an optional module lacked may be there next time, and no stamp would show it.
			if !slices.ContainsFunc(report.Modules, func(m *ModuleReport) bool { return m.Failure != "" }) {
				saved, _ := json.Marshal(report)
				_ = stamp.Save(files, saved) // without it the next build only takes longer
			}
			return s.localised(report), nil
		}
		if try == maxTries {
			return nil, keepsChanging(files.Unsteady())
		}
		files.StartOver()
	}
}

func keepsChanging(path string) error {
	return diag.Failf(diag.Pos{File: path}, "this file keeps changing while it is being built").Hintf("build again once whatever writes it has finished")
}

// buildOnce returns no report if an input changed under it.
func (s *session) buildOnce(ctx context.Context, files *cache.Files) (*Report, error) {
	if err := s.runGenerators(ctx, files); err != nil {
		return nil, err
	}
	jobs, err := s.jobs(files)
	if err != nil {
		return nil, err
	}
	read := s.collectReads(jobs[0].engine)
	defer func() {
		for _, j := range jobs {
			j.unstage()
		}
	}()
	if err := each(ctx, jobs, (*job).make); err != nil {
		return nil, err
	}
	if err := s.try(ctx, jobs); err != nil || files.Unsteady() != "" {
		return nil, err
	}
	shareFailures(jobs)
	report := &Report{Read: read()}
	for _, j := range jobs {
		if err := j.publish(); err != nil {
			return nil, err
		}
		if j.failure == nil && files.Digest(j.Output) != files.Digest(j.linked) {
			files.Distrust(j.Output) // a build without the lock has put its own there
			return nil, nil
		}
		report.Modules = append(report.Modules, j.report)
	}
	return report, s.retireTyped(files)
}

// try imports the new binaries. A module may import its siblings, so all are staged first.
func (s *session) try(ctx context.Context, jobs []*job) (err error) {
	shareFailures(jobs)
	staged := map[string]string{}
	for _, j := range jobs {
		if j.failure != nil {
			continue
		}
		if staged[j.Config.Name], err = j.stage(); err != nil {
			return err
		}
	}
	if s.options.NoImport {
		return nil
	}
	return each(ctx, jobs, func(j *job, ctx context.Context) error { return j.tryImport(ctx, staged) })
}

// collectReads returns a function that lists what the engine's actions have read, if the
// options ask for that.
func (s *session) collectReads(eng *engine.Engine) func() []string {
	var mu sync.Mutex
	read := map[string]bool{}
	if s.options.Read != nil {
		eng.OnRead = func(paths []string) {
			mu.Lock()
			defer mu.Unlock()
			for _, path := range paths {
				read[path] = true
			}
		}
	}
	return func() []string {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(read)), func(path string) bool {
			stat := cache.StatOf(eng.Files.Abs(path))
			return !stat.Exists() || stat.IsDir
		})
	}
}

// jobs prepares the work folder, and returns a job for each module.
func (s *session) jobs(files *cache.Files) ([]*job, error) {
	entries, _ := fs.ReadDir(templates.Runtime, "runtime")
	for _, entry := range entries {
		text, _ := fs.ReadFile(templates.Runtime, path.Join("runtime", entry.Name()))
		if err := files.Write(filepath.Join(plan.RuntimeDir, entry.Name()), text); err != nil {
			return nil, cannotWrite(plan.RuntimeDir, err)
		}
	}
	if err := files.Write(plan.StableHeader, plan.StableHeaderText); err != nil {
		return nil, cannotWrite(plan.StableHeader, err)
	}
	eng, libraries := s.engine(files), map[*plan.Module]*library{}
	for _, m := range s.libraries {
		libraries[m] = &library{job: s.newJob(m, eng), done: make(chan struct{})}
	}
	jobs := make([]*job, len(s.modules))
	for i, m := range s.modules {
		jobs[i] = s.newJob(m, eng)
		for _, used := range m.Libraries {
			jobs[i].libraries = append(jobs[i].libraries, libraries[used])
		}
	}
	return jobs, nil
}

func cannotWrite(path string, err error) error {
	return diag.Failf(diag.Pos{File: path}, "cannot write this: %v", err).Hintf("check the free space and the permissions")
}

// each runs step at once for all jobs that have not failed. A failure stops the others,
// unless it is that of an optional module.
func each(ctx context.Context, jobs []*job, step func(*job, context.Context) error) error {
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return j.failure != nil })
	return together(ctx, len(jobs), func(ctx context.Context, i int) error {
		j := jobs[i]
		err := step(j, ctx)
		if excusable(j.Module, err) {
			j.excuse(err)
			return nil
		}
		return err
	})
}

// together runs n steps at once, and stops them all when one fails. Unlike errgroup, it
// prefers a failure to a cancellation, which a shared library may report sooner.
func together(ctx context.Context, n int, step func(ctx context.Context, i int) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var group sync.WaitGroup
	var mu sync.Mutex
	var first error
	for i := range n {
		group.Go(func() {
			if err := step(ctx, i); err != nil {
				mu.Lock()
				defer mu.Unlock()
				if cancel(); first == nil || errors.Is(first, context.Canceled) {
					first = err
				}
			}
		})
	}
	group.Wait()
	return first
}
