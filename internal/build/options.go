// Package build carries out extbuild's commands, for the command line and for Mage
// alike. A build that returns no error has published modules that import and are
// current; one that fails has left the published files as they were.
package build

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"extbuild/detect"
	"extbuild/internal/cache"
	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/internal/plan"
	"extbuild/toolchain"
)

// Options are what the user asked for. The zero value builds the current project.
type Options struct {
	Dir      string   // as if started here
	Targets  []string // files, or the names of configured modules
	Name     string   // of the module that is made of files
	Python   string
	Out      string
	Jobs     int
	Verbose  bool
	Progress io.Writer // for progress and warnings; nil discards them
}

// A session is a resolved request: which modules, for which Python, with which tools.
type session struct {
	options Options
	project *config.Project
	store   cache.Store
	python  *detect.Python
	tools   plan.Tools
	modules []*plan.Module
	log     *logger
}

func (o Options) project() (*config.Project, []*config.Module, error) {
	dir := cmp.Or(o.Dir, ".")
	if !cache.StatOf(dir).IsDir {
		return nil, nil, diag.Usagef(diag.Pos{File: dir}, "this is not a folder").Hintf("-C takes the project's folder")
	}
	if slices.ContainsFunc(o.Targets, func(target string) bool { return namesFile(dir, target) }) {
		project, err := config.FromFiles(dir, o.Targets, o.Name)
		if err != nil {
			return nil, nil, err
		}
		return project, project.Modules, nil
	}
	if o.Name != "" {
		return nil, nil, diag.Usagef(diag.Pos{}, "--name applies only to a module that is made of named files").
			Hintf("name the files too, or change `name` in the config")
	}
	project, err := config.Load(dir)
	if err != nil {
		return nil, nil, err
	}
	modules, err := project.Select(o.Targets)
	return project, modules, err
}

func namesFile(dir, target string) bool {
	stat := cache.StatOf(filepath.Join(dir, target))
	return config.IsSource(target) || config.IsHeader(target) || strings.Contains(target, "/") ||
		stat.Exists() && !stat.IsDir && strings.Contains(target, ".")
}

func open(ctx context.Context, o Options) (*session, error) {
	project, modules, err := o.project()
	if err != nil {
		return nil, err
	}
	o.Jobs = cmp.Or(max(o.Jobs, 0), runtime.GOMAXPROCS(0))
	s := &session{options: o, project: project, store: cache.Open(), log: newLogger(o)}
	var group errgroup.Group
	group.Go(func() error { return s.choosePython(ctx) })
	group.Go(func() error { return s.findTools(ctx, modules) })
	if err := group.Wait(); err != nil {
		return nil, err
	}
	out := s.fromRoot(o.Out)
	for _, m := range modules {
		s.modules = append(s.modules, plan.New(project.Root, m, s.python, s.tools, out))
	}
	return s, nil
}

// fromUser makes a path on the command line absolute.
func (o Options) fromUser(path string) string {
	if !filepath.IsAbs(path) {
		path, _ = filepath.Abs(filepath.Join(o.Dir, path))
	}
	return path
}

// fromRoot restates a path on the command line for commands that run in the root.
func (s *session) fromRoot(path string) string {
	if path == "" {
		return ""
	}
	path = s.options.fromUser(path)
	if relative, err := filepath.Rel(s.project.Root, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

func (s *session) choosePython(ctx context.Context) error {
	required, err := detect.ParseVersions(s.project.Python)
	if err != nil {
		return diag.Usagef(s.project.Places.Of("python"), "python: %v", err).Hintf(`write a version such as "3.12", or a constraint such as ">=3.11, <3.14"`)
	}
	finder, choice := detect.Finder{Dir: s.project.Root, Store: s.store}, s.options.Python
	if choice != "" && cache.StatOf(s.options.fromUser(choice)).Exists() {
		choice = s.options.fromUser(choice)
	}
	s.python, err = finder.Choose(ctx, choice, required)
	return err
}

func (s *session) findTools(ctx context.Context, modules []*config.Module) (err error) {
	if s.tools.Env, err = toolchain.EnvironmentFlags(); err != nil {
		return err
	}
	needed, useful := false, false
	for _, m := range modules {
		surely, maybe := plan.NeedsCXX(m)
		needed, useful = needed || surely, useful || maybe
	}
	var group errgroup.Group
	if useful {
		group.Go(func() (err error) {
			if s.tools.CXX, err = toolchain.Find(ctx, s.store, toolchain.CXX); needed {
				return err
			}
			return nil
		})
	}
	s.tools.C, err = toolchain.Find(ctx, s.store, toolchain.C)
	return cmp.Or(group.Wait(), err)
}

// shown returns a project's path as the user would type it in the current folder.
func (s *session) shown(path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.project.Root, path)
	}
	here, _ := os.Getwd()
	if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

// projectToClean needs no valid config where there is a work folder: files may have been
// built without one, or its sources may be gone.
func (o Options) projectToClean() (*config.Project, error) {
	project, _, err := o.project()
	if here := o.fromUser("."); (err != nil || project.Root != here) && cache.StatOf(filepath.Join(here, plan.WorkDir)).IsDir {
		return &config.Project{Root: here}, nil
	}
	return project, err
}
