package build

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
	"golang.org/x/sync/errgroup"

	"extbuild/internal/cache"
	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/internal/proc"
)

// checkTestable refuses a test that would import an older module than the one just built.
func (s *session) checkTestable(test string) error {
	if test == "" || s.options.Out == "" {
		return nil
	}
	return diag.Usagef(diag.Pos{}, "--out cannot be used with a test, which imports modules from their places in the project").
		Hintf("leave out --out, or add --no-test")
}

// testCells runs one test at a time unless the config says otherwise: they share a folder.
func (s *session) testCells(ctx context.Context, cells []*cell, test string) {
	var group errgroup.Group
	if group.SetLimit(1); s.project.Matrix.Parallel {
		group.SetLimit(s.options.Jobs)
	}
	for _, c := range cells {
		if c.Build.Result == passed {
			group.Go(func() error {
				c.test(ctx, "test", test)
				return nil
			})
		}
	}
	_ = group.Wait()
}

func (c *cell) test(ctx context.Context, title, test string) {
	s, start := c.session, time.Now()
	defer s.log.Started(title, func() string { return "tests always run" })()
	// The mark is quoted here, whether or not the user has quoted it.
	mark, python := config.PythonMark, shellquote.Join(s.python.Path)
	line := strings.NewReplacer(`"`+mark+`"`, python, `'`+mark+`'`, python, mark, python).Replace(test)
	command := proc.Command{Args: []string{"/bin/sh", "-c", line}, Dir: s.project.Root, Env: c.testEnvironment(), Merged: true}
	s.log.Command(command.Args)
	out, err := proc.Run(ctx, command)
	c.Test = Step{Result: passed, Output: string(out.Stdout), Seconds: time.Since(start).Seconds()}
	if err != nil {
		c.Test.Result, c.Test.Output = failed, strings.TrimLeft(strings.TrimRight(c.Test.Output, "\n")+"\n"+err.Error(), "\n")
	} else if s.options.Verbose {
		s.log.print(c.Test.Output)
	}
}

func (c *cell) testEnvironment() []string {
	s := c.session
	var path []string
	for _, m := range slices.Concat(s.modules, c.borrowed) {
		dir := filepath.Join(s.project.Root, m.ImportRoot)
		if strings.ContainsRune(dir, os.PathListSeparator) {
			dir = m.ImportRoot // a list cannot hold it, but the test starts in the root
		}
		if !slices.Contains(path, dir) {
			path = append(path, dir)
		}
	}
	bin := filepath.Dir(s.python.Path)
	env := []string{proc.NoRebuild, prepended("PYTHONPATH", path...), prepended("PATH", bin)}
	if cache.StatOf(filepath.Join(bin, "..", "pyvenv.cfg")).Exists() {
		env = append(env, "VIRTUAL_ENV="+filepath.Dir(bin))
	}
	// Modules differ only in whether they also need the C++ library preloaded.
	var sanitizer []string
	for _, m := range c.Modules {
		if len(strings.Join(m.Environment, "")) > len(strings.Join(sanitizer, "")) {
			sanitizer = m.Environment
		}
	}
	return append(env, sanitizer...)
}

func prepended(variable string, dirs ...string) string {
	return variable + "=" + strings.Join(append(dirs, filepath.SplitList(os.Getenv(variable))...), string(os.PathListSeparator))
}
