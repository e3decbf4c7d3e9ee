// Package scaffold starts projects: new ones from templates, and existing ones from their
// setup.py or their sources. It never overwrites what is there.
package scaffold

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/internal/metadata"
	"extbuild/internal/paths"
	"extbuild/internal/typed"
	"extbuild/templates"
)

// Options are what the user asked for.
type Options struct {
	Dir      string // as if started here
	Requires string // where pip gets extbuild; by default, where this copy came from
	Language string // for New
	Mage     bool   // for New
	Python   string // for Init, to run setup.py
	Progress io.Writer
}

// Report says what was written, and what the user still has to see to.
type Report struct {
	Written []string `json:"written"`
	Notes   []string `json:"notes,omitempty"`
}

// A language is some folders of templates, and what the common ones need to know of it.
type language struct{ folders, Description, Source, Header, compiler string }

// Generator returns what pip installs to compile the language, or "".
func (l language) Generator() string {
	if l.compiler == "" {
		return ""
	}
	return typed.For(&config.Module{Compiler: l.compiler}).Requirement()
}

var languages = map[string]language{
	"c":      {"c", "A Python module written in C", "c", "h", ""},
	"c++":    {"cpp", "A Python module written in C++", "cpp", "hpp", ""},
	"python": {"package python", "A package of compiled, typed Python", "py", "", config.Mypyc},
	"cython": {"package cython", "A Python package written in Cython", "pyx", "", config.Cython},
}

// blueprint is what the templates see.
type blueprint struct {
	language
	Project, Module, Requires, Checkout string
	Mage, NeedsGo                       bool
}

// New writes a project in a folder, which gives it its name.
func New(folder string, o Options) (*Report, error) {
	root := paths.Abs(o.Dir, folder)
	b := blueprint{Project: filepath.Base(root), Mage: o.Mage, Checkout: checkout()}
	var known bool
	if b.language, known = languages[cmp.Or(o.Language, "c")]; !known {
		return nil, diag.Usagef(diag.Pos{}, "--lang cannot be %q", o.Language).Hintf("use one of %s", strings.Join(slices.Sorted(maps.Keys(languages)), ", "))
	}
	var err error
	if b.Module, err = moduleName(b.Project); err != nil {
		return nil, err
	}
	if b.Requires, err = o.requirement(); err != nil {
		return nil, err
	}
	b.NeedsGo = !strings.Contains(b.Requires, ".whl")
	files, err := b.render()
	if err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(root, name)); !errors.Is(err, fs.ErrNotExist) {
			return nil, diag.Usagef(diag.Pos{File: filepath.Join(folder, name)}, "this is in the way, and extbuild overwrites nothing").
				Hintf("choose another name, or run `extbuild init` in the folder to adopt what it holds")
		}
	}
	report := &Report{Notes: localNote(b.Requires)}
	for _, name := range names {
		if err := write(filepath.Join(root, name), os.O_EXCL, files[name]); err != nil {
			return nil, err
		}
		report.Written = append(report.Written, filepath.Join(folder, name))
	}
	return report, nil
}

// moduleName returns what Python imports for a project of this name.
func moduleName(project string) (string, error) {
	if !metadata.IsName(project) {
		return "", diag.Usagef(diag.Pos{}, "%q cannot be the name of a project", project).Hintf("use ASCII letters and digits, with - or _ between them")
	}
	module := metadata.Escaped(project)
	if slices.Contains([]string{"extbuild", "test", "tests"}, module) {
		return "", diag.Usagef(diag.Pos{}, "a module named %q would clash with another of that name", module).Hintf("choose another name")
	}
	return module, config.CheckNewName(module)
}

func (b blueprint) render() (map[string][]byte, error) {
	parts := strings.Fields("common " + b.folders)
	// extbuild's own targets can be imported only where its source is.
	if b.Mage && b.Checkout != "" {
		parts = append(parts, "mage-import")
	} else if b.Mage {
		parts = append(parts, "mage-command")
	}
	functions := template.FuncMap{
		"toml": tomlValue,
		"checkout": func(name string) (string, error) {
			text, err := os.ReadFile(filepath.Join(b.Checkout, name))
			return string(text), err
		},
		"withoutFirstLine": func(text string) string { return text[strings.Index(text, "\n")+1:] },
	}
	files := map[string][]byte{}
	for _, part := range parts {
		dir, _ := fs.Sub(templates.Scaffold, path.Join("scaffold", part))
		err := fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			source, _ := fs.ReadFile(dir, name)
			var text bytes.Buffer
			err = template.Must(template.New(name).Delims("<%", "%>").Funcs(functions).Parse(string(source))).Execute(&text, b)
			files[strings.Replace(strings.TrimSuffix(name, ".tmpl"), "NAME", b.Module, 1)] = text.Bytes()
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// write creates a file, with os.O_EXCL, or adds to one, with os.O_APPEND.
func write(path string, flag int, content []byte) error {
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	var file *os.File
	if err == nil {
		file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, 0o666)
	}
	if err == nil {
		_, err = file.Write(content)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return diag.Failf(diag.Pos{}, "%v", err).Hintf("work in a folder that you may write to")
	}
	return nil
}
