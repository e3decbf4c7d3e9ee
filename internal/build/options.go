// Package build carries out extbuild's commands, for the command line and for Mage
// alike. A build that returns no error has published modules that import and are
// current; one that fails has left the published files as they were.
package build

import (
	"cmp"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"extbuild/detect"
	"extbuild/internal/cache"
	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/internal/paths"
	"extbuild/internal/plan"
)

// Options are what the user asked for. The zero value builds the current project.
type Options struct {
	Dir      string   // as if started here
	Targets  []string // files, or the names of configured modules
	Name     string   // of the module that is made of files
	Python   string
	Out      string
	Jobs     int
	Debug    bool
	Sanitize string // as -fsanitize takes it
	PGO      string // the shell command whose profile guides the optimiser

	Compiler        string // of the Python files among Targets
	InstallRequires bool   // a missing generator goes in a cached venv

	Progress io.Writer // for progress and warnings; nil discards them
	Verbose  bool
	Explain  bool
	Trace    string // the file for a timeline

	// For commands that build on the way to something else:
	Interpreter *detect.Python // in place of Python
	Compilers   *plan.Tools    // in place of $CC and $CXX
	LDFlags     []string
	NoImport    bool                 // audit the binaries, but leave importing them to the caller
	Read        func(paths []string) // is told the files that compiling and linking read
}

func (o Options) project() (*config.Project, []*config.Module, error) {
	dir := cmp.Or(o.Dir, ".")
	if !cache.StatOf(dir).IsDir {
		return nil, nil, diag.Usagef(diag.Pos{File: dir}, "this is not a folder").Hintf("-C takes the project's folder")
	}
	if slices.ContainsFunc(o.Targets, config.IsTyped) {
		project, err := config.FromTypedFiles(dir, o.Targets, o.Name, o.Compiler)
		if err != nil {
			return nil, nil, err
		}
		return project, project.Modules, nil
	} else if o.Compiler != "" {
		return nil, nil, diag.Usagef(diag.Pos{}, "--compiler applies only to .py files that are named").Hintf("name them, or set `compiler` in the config")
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
		target == "." || target == ".." || stat.Exists() && !stat.IsDir && strings.Contains(target, ".")
}

// fromUser makes a path on the command line absolute.
func (o Options) fromUser(path string) string { return paths.Abs(o.Dir, path) }

// fromRoot restates a path on the command line for commands that run in the root.
func (s *session) fromRoot(path string) string {
	if path == "" {
		return ""
	}
	return paths.Shorten(s.project.Root, s.options.fromUser(path))
}

// shown returns a project's path as the user would type it in the current folder.
func (s *session) shown(path string) string { return paths.Shown(paths.Abs(s.project.Root, path)) }

// projectToClean needs no valid config where there is a work folder: files may have been
// built without one, or its sources may be gone.
func (o Options) projectToClean() (*config.Project, error) {
	project, _, err := o.project()
	if here := o.fromUser("."); (err != nil || project.Root != here) && cache.StatOf(filepath.Join(here, plan.WorkDir)).IsDir {
		return &config.Project{Root: here}, nil
	}
	return project, err
}
