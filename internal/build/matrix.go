package build

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"extbuild/detect"
	"extbuild/internal/cache"
	"extbuild/internal/diag"
	"extbuild/internal/plan"
	"extbuild/internal/venv"
)

// MatrixOptions add to a build's. Where they are empty, the [matrix] table decides.
type MatrixOptions struct {
	Options
	Pythons []string // each as --python takes it
	Test    string
	NoTest  bool
	JUnit   string // the file for a report
}

// A cell is the part of a matrix for one interpreter.
type cell struct {
	*CellReport
	python  *detect.Python
	session *session
	// borrowed are the modules whose file an earlier cell builds, as with abi3.
	borrowed []*plan.Module
	lenders  []*cell
	built    chan struct{}
}

// Matrix builds, checks and tests for several interpreters. A cell that fails stops no
// other, and is an entry of the report rather than an error.
func Matrix(ctx context.Context, o MatrixOptions) (*MatrixReport, error) {
	s, err := load(o.Options)
	if err != nil {
		return nil, err
	}
	report, err := s.matrix(ctx, o)
	return report, s.log.finish(err)
}

func (s *session) matrix(ctx context.Context, o MatrixOptions) (*MatrixReport, error) {
	test := cmp.Or(o.Test, s.project.Matrix.Test)
	if o.NoTest {
		test = ""
	}
	if err := cmp.Or(s.checkTestable(test), o.checkReplaceable("--junit", o.JUnit, "<?xml")); err != nil {
		return nil, err
	}
	found := s.findCompilers(ctx)
	cells, err := s.cells(ctx, o.Pythons)
	if err != nil {
		return nil, err
	}
	eachCell(cells, func(c *cell) error { return c.plan(ctx, s, found) })
	if err := s.buildCells(ctx, cells); err != nil {
		return nil, err
	}
	if test != "" {
		s.testCells(ctx, cells, test)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	report := &MatrixReport{Passed: true}
	for _, c := range cells {
		report.Cells = append(report.Cells, c.CellReport)
		report.Passed = report.Passed && c.Build.Result == passed && c.Test.Result != failed
	}
	if o.JUnit != "" {
		if err := cache.WriteFile(o.fromUser(o.JUnit), report.junit()); err != nil {
			return nil, cannotWrite(o.JUnit, err)
		}
	}
	return report, nil
}

// cells returns one for each interpreter, oldest first, then one for each that is missing.
func (s *session) cells(ctx context.Context, choices []string) (cells []*cell, err error) {
	dir := s.options.Dir
	if len(choices) == 0 {
		choices, dir = s.project.Matrix.Pythons, s.project.Root
	}
	if len(choices) == 0 {
		choices = []string{""}
	}
	var absent []*cell
	for _, choice := range choices {
		pythons, err := s.finder().ChooseAll(ctx, detect.ChoiceIn(dir, choice), s.project.Versions)
		if diag.ExitStatus(err) == 2 {
			return nil, err
		} else if err != nil {
			absent = append(absent, newCell(cmp.Or(choice, "any"), Step{Result: missing, Output: err.Error()}))
		}
		for _, python := range pythons {
			if !slices.ContainsFunc(cells, func(c *cell) bool { return c.python.Is(python) }) {
				c := newCell(python.Label(), Step{Result: passed})
				c.python, c.Path = python, python.Path
				cells = append(cells, c)
			}
		}
	}
	slices.SortStableFunc(cells, func(a, b *cell) int { return strings.Compare(a.python.ABI, b.python.ABI) })
	return append(cells, absent...), nil
}

func newCell(label string, build Step) *cell {
	return &cell{CellReport: &CellReport{Python: label, Build: build, Test: Step{Result: skipped}}, built: make(chan struct{})}
}

// eachCell runs a step of building at once for all cells that have not failed.
func eachCell(cells []*cell, step func(*cell) error) {
	var group sync.WaitGroup
	for _, c := range cells {
		if c.Build.Result == passed {
			group.Go(func() {
				start := time.Now()
				if err := step(c); err != nil {
					c.Build.Result, c.Build.Output = failed, err.Error()
				}
				c.Build.Seconds += time.Since(start).Seconds()
			})
		}
	}
	group.Wait()
}

func (c *cell) plan(ctx context.Context, shared *session, found compilers) (err error) {
	s := *shared
	c.session, s.log = &s, shared.log.labelled(c.Python)
	python := c.python
	if requires := s.project.Matrix.Requires; len(requires) > 0 {
		spec, err := venv.Cached(s.store, python, requires, s.project.Root)
		if err != nil {
			return err
		}
		spec.Notify = func() { s.log.print(s.log.label + "install " + strings.Join(requires, ", ")) }
		if err := spec.Ensure(ctx); err != nil {
			return err
		}
		if python = s.finder().Inspect(ctx, spec.Interpreter(), "venv"); python.Problem != "" {
			return diag.Failf(diag.Pos{File: python.Path}, "%s", python.Problem).Hintf("`extbuild cache --clear` removes this environment")
		}
	}
	return s.target(ctx, python, found)
}

// buildCells holds the project's lock for all cells, and not while they are tested.
func (s *session) buildCells(ctx context.Context, cells []*cell) error {
	unlock, _, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	defer s.trimCache()
	owners := map[string]*cell{}
	for _, c := range cells {
		if c.Build.Result == passed {
			s.scriptPython = cmp.Or(s.scriptPython, c.session.python)
			c.session.scriptPython, c.session.private = s.scriptPython, s.private
			c.session.usePrivateFolder()
			c.claim(owners)
		}
	}
	eachCell(cells, func(c *cell) error { return c.build(ctx) })
	return nil
}

// claim leaves the cell only the modules whose files no earlier cell writes.
func (c *cell) claim(owners map[string]*cell) {
	c.session.modules = slices.DeleteFunc(c.session.modules, func(m *plan.Module) bool {
		owner, taken := owners[m.Output]
		if taken {
			c.borrowed, c.lenders = append(c.borrowed, m), append(c.lenders, owner)
		} else {
			owners[m.Output] = c
		}
		return taken
	})
}

func (c *cell) build(ctx context.Context) (err error) {
	defer close(c.built)
	s := c.session
	for _, lender := range c.lenders {
		if <-lender.built; lender.Modules == nil {
			return errors.New("it shares a binary with Python " + lender.Python + ", whose build failed")
		}
	}
	own := &Report{}
	if len(s.modules) > 0 {
		stamp, files := s.stamp(), cache.NewFiles(s.project.Root)
		if own = s.unchanged(stamp, files); own == nil {
			if own, err = s.buildSteadily(ctx, stamp, files); err != nil {
				return err
			}
		}
	}
	for _, m := range c.borrowed {
		if err := removeShadow(m, cache.NewFiles(m.Root)); err != nil {
			return err
		}
	}
	checked, err := s.checkAll(ctx, c.borrowed)
	if err == nil {
		c.Modules = slices.Concat(own.Modules, checked.Modules)
	}
	return err
}
