package build

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/kballard/go-shellquote"

	"extbuild/detect"
	"extbuild/internal/cache"
	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/internal/engine"
	"extbuild/internal/plan"
	"extbuild/toolchain"
)

// A session is a resolved request: which modules, for which Python, with which tools.
// Those of a matrix share all but what target sets.
type session struct {
	options    Options
	project    *config.Project
	selected   []*config.Module
	store      cache.Store
	cacheLimit int64
	pool       *engine.Pool
	log        *logger
	launcher   []string
	// scriptPython runs the [[generate]] commands, whose outputs all interpreters share.
	scriptPython *detect.Python
	// private is this process's own work folder, where it could not lock the shared one.
	private string

	python    *detect.Python
	tools     plan.Tools
	modules   []*plan.Module
	libraries []*plan.Module
	unplanned map[string]error // of optional modules, by name
}

// open plans the build for one interpreter.
func open(ctx context.Context, o Options) (*session, error) {
	s, err := load(o)
	if err != nil {
		return nil, err
	}
	return s, s.targetChosen(ctx)
}

// load reads the project, and chooses no interpreter yet.
func load(o Options) (*session, error) {
	if err := o.checkReplaceable("--trace", o.Trace, `{"traceEvents"`); err != nil {
		return nil, err
	}
	project, selected, err := o.project()
	if err != nil {
		return nil, err
	}
	o.Jobs = cmp.Or(max(o.Jobs, 0), runtime.GOMAXPROCS(0))
	s := &session{options: o, project: project, selected: selected, store: cache.Open(), log: newLogger(o), launcher: project.Launcher}
	s.store.Spare = filepath.Join(project.Root, plan.WorkDir, "cache")
	s.pool = engine.NewPool(s.store, o.Jobs)
	if s.cacheLimit, err = cache.Limit(); err != nil {
		return nil, err
	}
	if text, ok := os.LookupEnv("EXTBUILD_LAUNCHER"); ok {
		if s.launcher, err = shellquote.Split(text); err != nil {
			return nil, diag.Usagef(diag.Pos{}, "$EXTBUILD_LAUNCHER: %v", err).Hintf("quote it as for the shell")
		}
	}
	return s, nil
}

func (s *session) finder() detect.Finder { return detect.Finder{Dir: s.project.Root, Store: s.store} }

// targetChosen targets the interpreter that the options name.
func (s *session) targetChosen(ctx context.Context) error {
	compilers := s.findCompilers(ctx)
	python := s.options.Interpreter
	if python == nil {
		var err error
		if python, err = s.finder().Choose(ctx, detect.ChoiceIn(s.options.Dir, s.options.Python), s.project.Versions); err != nil {
			return err
		}
	}
	s.scriptPython = python
	return s.target(ctx, python, compilers)
}

// compilers give the compiler of each language, which is looked for once.
type compilers map[toolchain.Language]func() (*toolchain.Compiler, error)

// findCompilers starts on those that may be needed, while an interpreter is being chosen.
func (s *session) findCompilers(ctx context.Context) compilers {
	found := compilers{}
	for _, language := range []toolchain.Language{toolchain.C, toolchain.CXX} {
		found[language] = sync.OnceValues(func() (*toolchain.Compiler, error) {
			if given := s.options.Compilers; given != nil {
				return given.For(language), nil
			}
			return toolchain.Find(ctx, s.store, language)
		})
		if language == toolchain.C || slices.ContainsFunc(slices.Concat(s.selected, s.project.Libraries), mayNeedCXX) {
			go found[language]() //nolint:errcheck // the next call returns the error again
		}
	}
	return found
}

func mayNeedCXX(m *config.Module) bool {
	_, maybe := plan.NeedsCXX(m)
	return maybe
}

// target plans the selected modules for python.
func (s *session) target(ctx context.Context, python *detect.Python, found compilers) (err error) {
	s.python, s.unplanned = python, map[string]error{}
	s.tools = plan.Tools{Mode: toolchain.Mode{Debug: s.options.Debug, Sanitize: s.options.Sanitize}}
	if s.tools.Env, err = toolchain.EnvironmentFlags(); err != nil {
		return err
	}
	s.tools.Env.LD = append(s.tools.Env.LD, s.options.LDFlags...)
	out := s.fromRoot(s.options.Out)
	for _, configured := range s.selected {
		m := plan.New(s.project.Root, configured.For(python), python, s.tools, out)
		if err := s.complete(ctx, m, found); excusable(m, err) {
			s.unplanned[m.Config.Name] = err
		} else if err != nil {
			return err
		}
		s.modules = append(s.modules, m)
	}
	for _, m := range slices.Concat(s.modules, s.libraries) {
		m.Tools = s.tools
	}
	return nil
}

// complete asks other programs for what a module's or a library's plan needs.
func (s *session) complete(ctx context.Context, m *plan.Module, found compilers) (err error) {
	if s.tools.C, err = found[toolchain.C](); err != nil {
		return err
	}
	if surely, maybe := plan.NeedsCXX(m.Config); maybe {
		if s.tools.CXX, err = found[toolchain.CXX](); err != nil && surely {
			return err
		}
	}
	if packages := m.Config.PkgConfig; len(packages) > 0 {
		if m.Packages, err = toolchain.PkgConfig(ctx, s.store, m.Root, packages, m.Config.Places.Of("pkg-config")); err != nil {
			return err
		}
	}
	for _, name := range m.Config.PythonIncludes {
		dir, err := s.finder().IncludeDir(ctx, m.Python, name, m.Config.Places.Of("python-includes"))
		if err != nil {
			return err
		}
		m.PythonIncludes = append(m.PythonIncludes, dir)
	}
	for _, name := range m.Config.Uses {
		library, err := s.library(ctx, name, found)
		if err != nil {
			return err
		}
		m.Use(library)
	}
	return nil
}

func (s *session) library(ctx context.Context, name string, found compilers) (*plan.Module, error) {
	if i := slices.IndexFunc(s.libraries, func(l *plan.Module) bool { return l.Config.Name == name }); i >= 0 {
		return s.libraries[i], nil
	}
	library := plan.NewLibrary(s.project.Root, s.project.Library(name).For(s.python), s.python, s.tools)
	if err := s.complete(ctx, library, found); err != nil {
		return nil, err
	}
	s.libraries = append(s.libraries, library)
	return library, nil
}

func (s *session) engine(files *cache.Files) *engine.Engine {
	return &engine.Engine{Pool: s.pool, Files: files, Observer: s.log}
}
