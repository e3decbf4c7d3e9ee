package build

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"extbuild/internal/cache"
	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/internal/paths"
	"extbuild/internal/plan"
)

// project returns what the targets name: files, or modules of the config.
func (o Options) project() (*config.Project, []*config.Module, error) {
	dir := cmp.Or(o.Dir, ".")
	if !cache.StatOf(dir).IsDir {
		return nil, nil, diag.Usagef(diag.Pos{File: dir}, "this is not a folder").Hintf("-C takes the project's folder")
	}
	if project, modules := o.modulesNamedLikeFiles(dir); modules != nil {
		return project, modules, nil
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

// modulesNamedLikeFiles lets "geo.cpp" be the module cpp of the package geo, where it is no file.
func (o Options) modulesNamedLikeFiles(dir string) (*config.Project, []*config.Module) {
	if o.Name+o.Compiler != "" || !slices.ContainsFunc(o.Targets, func(target string) bool {
		return namesFile(dir, target) && !cache.StatOf(paths.Under(dir, target)).Exists()
	}) {
		return nil, nil
	}
	project, err := config.Load(dir)
	if err != nil {
		return nil, nil
	}
	modules, _ := project.Select(o.Targets)
	return project, modules
}

func namesFile(dir, target string) bool {
	stat := cache.StatOf(filepath.Join(dir, target))
	return config.IsSource(target) || config.IsHeader(target) || strings.Contains(target, "/") ||
		target == "." || target == ".." || stat.Exists() && !stat.IsDir && strings.Contains(target, ".")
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
