package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"extbuild/detect"
	"extbuild/internal/diag"
)

// The files that may hold a config.
const (
	FileName      = "extbuild.toml"
	PyprojectName = "pyproject.toml"
)

const maxSize = 1_000_000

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
			return nil, noConfig(start)
		}
	}
}

func noConfig(dir string) error {
	err := diag.Usagef(diag.Pos{}, "there is no %s, and no [tool.extbuild] in a %s, in %s or above it", FileName, PyprojectName, dir)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); diag.Nearest(FileName, []string{name}) != "" && !entry.IsDir() && strings.Contains(strings.ToLower(name), ".t") {
			return err.Hintf("rename %s to %s", name, FileName)
		}
	}
	if pyproject, _ := readDocument(dir, PyprojectName); pyproject.lookup(keyPath{"module"}) != nil {
		return err.Hintf("in %s, [[module]] is written [[tool.extbuild.module]]", PyprojectName)
	}
	return err.Hintf("`extbuild init` writes one for the sources here, and `extbuild new NAME` starts a project; `extbuild build fast.c` needs none")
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
	key, pos := "python", project.Places.Of("python")
	declared := keyPath{"project", "requires-python"}
	if required, ok := pyproject.lookup(declared).(string); ok && project.Python == "" {
		project.Python, key, pos = required, "requires-python", pyproject.pos(declared)
	}
	if project.Versions, err = detect.ParseVersions(project.Python); err != nil {
		return nil, diag.Usagef(pos, "%s: %v", key, err).Hintf(`write a constraint such as ">=3.11, <3.14"`)
	}
	return project, project.resolve()
}

// readDocument returns nil if the file does not exist.
func readDocument(root, name string) (*document, error) {
	if info, err := os.Stat(filepath.Join(root, name)); err == nil && (info.Size() > maxSize || !info.Mode().IsRegular()) {
		return nil, diag.Usagef(diag.Pos{File: name}, "a config must be an ordinary file of at most 1 MB").Hintf("name sources by globs, such as src/**/*.c")
	}
	text, err := os.ReadFile(filepath.Join(root, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, diag.Usagef(diag.Pos{File: name}, "cannot read this file: %v", cause(err)).Hintf("check its permissions")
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
