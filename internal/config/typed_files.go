package config

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"extbuild/internal/cache"
	"extbuild/internal/diag"
	"extbuild/internal/paths"
)

// FromTypedFiles describes the modules of files among which some are Python or Cython. Each
// has the name by which Python imports it, and those of one package are compiled together.
func FromTypedFiles(dir string, files []string, name, compiler string) (*Project, error) {
	root, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	project, byPackage := &Project{Root: root}, map[string]*Module{}
	var others []string
	for _, file := range distinct(files) {
		file = paths.Shorten(root, filepath.Clean(file))
		if _, err := readNamed(root, file); err != nil {
			return nil, err
		} else if !IsSource(file) {
			return nil, diag.Usagef(diag.Pos{File: file}, "this cannot be built with Python or Cython").Hintf("name only sources; headers and .pxd files are found")
		} else if !IsTyped(file) {
			others = append(others, file)
			continue
		}
		file, imported := importedAs(root, file)
		top, _, _ := strings.Cut(imported, ".")
		if m, ok := byPackage[top]; ok {
			m.Name, m.Sources = top, append(m.Sources, file)
			continue
		}
		m := &Module{Name: cmp.Or(name, imported), Sources: []string{file}, Compiler: compiler, Places: Places{Table: diag.Pos{File: file}}}
		if err := checkModuleName(m.Name, m.Places.Table, "rename the file"); err != nil {
			return nil, err
		}
		byPackage[top], project.Modules = m, append(project.Modules, m)
	}
	if len(project.Modules) > 1 && (name != "" || len(others) > 0) {
		return nil, diag.Usagef(diag.Pos{}, "these files make %d modules, and --name and C sources are for one", len(project.Modules)).Hintf("build them one by one")
	}
	project.Modules[0].Sources = slices.Concat(project.Modules[0].Sources, others)
	return project, project.splitTyped()
}

// importedAs returns a file's dotted name, and a path to it that spells out its packages.
func importedAs(root, file string) (path, name string) {
	dir, parts := filepath.Dir(filepath.Clean(paths.Under(root, file))), []string{stemOf(file)}
	for ; dir != "/" && isPackage(dir); dir = filepath.Dir(dir) {
		parts = slices.Insert(parts, 0, filepath.Base(dir))
	}
	if top, err := filepath.Rel(root, dir); err == nil && !filepath.IsAbs(file) {
		file = filepath.Join(top, filepath.Join(parts...)) + filepath.Ext(file)
	}
	return file, strings.TrimSuffix(strings.Join(parts, "."), ".__init__")
}

func isPackage(dir string) bool {
	return cache.StatOf(filepath.Join(dir, "__init__.py")).Exists() || cache.StatOf(filepath.Join(dir, "__init__.pyx")).Exists()
}
