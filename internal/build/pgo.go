package build

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"extbuild/internal/cache"
	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/internal/plan"
	"extbuild/internal/proc"
	"extbuild/toolchain"
)

// trainForProfile runs the user's command on instrumented modules, and has the session's build
// use what they counted. It leaves the published files as they were.
func (s *session) trainForProfile(ctx context.Context) (err error) {
	if s.tools.CXX != nil && s.tools.CXX.Family != s.tools.C.Family {
		return diag.Usagef(diag.Pos{}, "--pgo needs C and C++ compilers of one family").Hintf("set both CC and CXX")
	}
	// The command imports the modules from their usual places, wherever the result is to go.
	options := s.options
	options.Out, options.Interpreter, options.Read = "", s.python, nil
	training, err := open(ctx, options)
	if err != nil {
		return err
	}
	dir := filepath.Join(s.project.Root, plan.WorkDir, s.python.ABI, "pgo.profiles")
	profile := toolchain.Profile{Compiler: s.tools.C, Dir: dir}
	training.log = s.log
	training.addFlags(profile.CountingFlags())
	restore, err := training.keepPublished()
	defer func() { err = errors.Join(err, restore()) }()
	if err != nil {
		return err
	}
	report, err := training.build(ctx, cache.NewFiles(s.project.Root))
	if err != nil {
		return err
	}
	// Counts add up, and the check's import has left some.
	for _, path := range training.counts(profile) {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	run := &cell{session: training, CellReport: &CellReport{Modules: report.Modules}}
	if run.test(ctx, "train", s.options.PGO); ctx.Err() != nil {
		return ctx.Err()
	} else if run.Test.Result != passed {
		return diag.Failf(diag.Pos{}, "the command of --pgo failed").WithOutput(run.Test.Output).Hintf("it runs in the project's folder, and %s stands for the interpreter", config.PythonMark)
	}
	counts := training.counts(profile)
	if len(counts) == 0 {
		return diag.Failf(diag.Pos{}, "the command of --pgo left no profile").
			Hintf("it must import a module under %s, and end normally rather than by os._exit", config.PythonMark)
	}
	if merge := profile.Merge(ctx, counts); merge != nil {
		if out, err := proc.Run(ctx, proc.Command{Args: merge, Merged: true}); err != nil {
			return diag.Failf(diag.Pos{}, "cannot merge the profiles: %v", err).WithOutput(string(out.Stdout)).Hintf("install the llvm-profdata of this Clang")
		}
	}
	var digests []string
	for _, path := range counts {
		digest, _ := cache.SumFile(path)
		digests = append(digests, digest.String())
	}
	// The macro is never used. It tells this build from one with another profile.
	s.addFlags(append(profile.UsingFlags(), "-DEB_PROFILE="+cache.Key(digests...).String()[:16]))
	return nil
}

func (s *session) addFlags(flags []string) {
	s.tools.Env.C, s.tools.Env.CXX = slices.Concat(flags, s.tools.Env.C), slices.Concat(flags, s.tools.Env.CXX)
	for _, m := range slices.Concat(s.modules, s.libraries) {
		m.Tools = s.tools
	}
}

// counts returns the files that instrumented code has written.
func (s *session) counts(profile toolchain.Profile) (paths []string) {
	dirs := []string{profile.Dir}
	for _, m := range slices.Concat(s.modules, s.libraries) {
		dirs = append(dirs, filepath.Join(s.project.Root, m.Work))
	}
	for _, dir := range dirs {
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
			if toolchain.HoldsCounts(path) {
				paths = append(paths, path)
			}
			return nil
		})
	}
	return paths
}

// keepPublished returns a function that puts the modules and stubs back as they are now.
func (s *session) keepPublished() (restore func() error, err error) {
	files, before := cache.NewFiles(s.project.Root), map[string][]byte{}
	for _, m := range s.modules {
		for _, path := range []string{files.Abs(m.Output), files.Abs(m.Stub)} {
			if IsOurs(path) {
				before[path], err = os.ReadFile(path)
			} else if !cache.StatOf(path).Exists() {
				before[path] = nil
			}
			if err != nil {
				return func() error { return nil }, err
			}
		}
	}
	return func() (err error) {
		for path, content := range before {
			if content != nil {
				err = errors.Join(err, cache.WriteFile(path, content))
			} else if IsOurs(path) {
				err = errors.Join(err, os.Remove(path))
			}
		}
		return err
	}, nil
}
