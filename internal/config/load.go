package config

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"extbuild/internal/diag"
)

// The files that may hold a config.
const (
	FileName      = "extbuild.toml"
	PyprojectName = "pyproject.toml"
)

// Load reads the config in dir, or in the nearest folder above it that has one.
func Load(dir string) (*Project, error) {
	start, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	for root := start; ; root = filepath.Dir(root) {
		if project, err := loadFrom(root); project != nil || err != nil {
			return project, err
		}
		if root == filepath.Dir(root) {
			return nil, diag.Usagef(diag.Pos{}, "there is no %s, and no [tool.extbuild] in a %s, in %s or above it", FileName, PyprojectName, start).
				Hintf("name the files to build, as in `extbuild build fast.c`, or write an %s", FileName)
		}
	}
}

// loadFrom returns nil if root has no config.
func loadFrom(root string) (*Project, error) {
	own, err := readDocument(root, FileName)
	if err != nil {
		return nil, err
	}
	pyproject, err := readDocument(root, PyprojectName)
	if err != nil {
		return nil, err
	}
	doc, path := own, keyPath{}
	if tool := (keyPath{"tool", "extbuild"}); pyproject.lookup(tool) != nil {
		if own != nil {
			return nil, diag.Usagef(pyproject.pos(tool), "[tool.extbuild] and %s both configure this project", FileName).
				Hintf("keep one of them")
		}
		doc, path = pyproject, tool
	}
	if doc == nil {
		return nil, nil
	}
	project := &Project{Root: root, File: doc.file}
	if err := doc.decode(path, doc.lookup(path), reflect.ValueOf(project).Elem()); err != nil {
		return nil, err
	}
	if required, ok := pyproject.lookup(keyPath{"project", "requires-python"}).(string); ok && project.Python == "" {
		project.Python = required
	}
	return project, project.resolve()
}

// readDocument returns nil if the file does not exist.
func readDocument(root, name string) (*document, error) {
	text, err := os.ReadFile(filepath.Join(root, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, diag.Usagef(diag.Pos{File: name}, "%v", err)
	}
	return parse(string(text), name, 1)
}

func (d *document) lookup(path keyPath) any {
	if d == nil {
		return nil
	}
	var value any = d.root
	for _, key := range path {
		table, _ := value.(map[string]any)
		value = table[key]
	}
	return value
}

func (p *Project) resolve() error {
	if len(p.Modules) == 0 {
		return diag.Usagef(p.Places.Table, "the config has no module").Hintf("add a [[module]] table with a name and its sources")
	}
	seen := map[string]*Module{}
	for _, m := range p.Modules {
		if first, ok := seen[m.Name]; ok {
			return diag.Usagef(m.Places.Of("name"), "name: module %q is already defined at %s", m.Name, first.Places.Of("name")).
				Hintf("give each module its own name")
		}
		seen[m.Name] = m
		if err := m.resolve(p.Root); err != nil {
			return err
		}
	}
	return nil
}

func (m *Module) resolve(root string) (err error) {
	if !m.Places.Has("name") {
		return diag.Usagef(m.Places.Table, "this module has no name").Hintf(`add name = "…", the name that Python imports`)
	}
	if err := checkModuleName(m.Name, m.Places.Of("name"), "choose another name"); err != nil {
		return err
	}
	if err := oneOf(m.Places, "language", m.Language, "c", "c++"); err != nil {
		return err
	}
	if m.Sources, err = expand(root, m.Sources, m.Places, "sources"); err != nil {
		return err
	}
	if m.Objects, err = expand(root, m.Objects, m.Places, "objects"); err != nil {
		return err
	}
	if m.Bind, err = expand(root, m.Bind, m.Places, "bind"); err != nil {
		return err
	}
	if len(m.Sources)+len(m.Bind)+len(m.Objects) == 0 {
		return diag.Usagef(m.Places.Table, "module %q has nothing to build", m.Name).Hintf("give it sources, or a header in bind")
	}
	for _, source := range m.Sources {
		if !IsSource(source) {
			return diag.Usagef(m.Places.Of("sources"), "sources: %s is not a source file", source).
				Hintf("sources end in %s; headers go in bind", strings.Join(slices.Sorted(maps.Keys(sourceLanguages)), ", "))
		}
	}
	for _, key := range []string{"only", "skip", "namespace", "symbol"} {
		if m.Places.Has(key) && len(m.Bind) == 0 {
			return diag.Usagef(m.Places.Of(key), "%s has no effect, because module %q binds nothing", key, m.Name).
				Hintf(`name the header to expose, as in bind = ["api.h"]`)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Symbols)) {
		if err := m.Symbols[name].validate(); err != nil {
			return err
		}
	}
	return nil
}
