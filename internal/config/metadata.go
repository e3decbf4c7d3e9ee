package config

import (
	"maps"
	"reflect"
	"slices"

	"extbuild/internal/diag"
)

// Declared is the [project] table of pyproject.toml as the user wrote it. Its keys are
// known and have their types; package metadata checks what they say.
type Declared struct {
	Places Places `toml:"-"`

	Name                 string                       `toml:"name"`
	Version              string                       `toml:"version"`
	Description          string                       `toml:"description"`
	Readme               any                          `toml:"readme"` // a path, or a Text
	RequiresPython       string                       `toml:"requires-python"`
	License              any                          `toml:"license"` // an SPDX expression, or a Text
	LicenseFiles         []string                     `toml:"license-files"`
	Authors              []Person                     `toml:"authors"`
	Maintainers          []Person                     `toml:"maintainers"`
	Keywords             []string                     `toml:"keywords"`
	Classifiers          []string                     `toml:"classifiers"`
	URLs                 map[string]string            `toml:"urls"`
	Scripts              map[string]string            `toml:"scripts"`
	GUIScripts           map[string]string            `toml:"gui-scripts"`
	EntryPoints          map[string]map[string]string `toml:"entry-points"`
	Dependencies         []string                     `toml:"dependencies"`
	OptionalDependencies map[string][]string          `toml:"optional-dependencies"`
	ImportNames          []string                     `toml:"import-names"`
	ImportNamespaces     []string                     `toml:"import-namespaces"`
	Dynamic              []string                     `toml:"dynamic"`

	BuildRequires []string `toml:"-"` // from [build-system]

	doc      *document
	supplied Places // of the keys that came from [package.dynamic]
}

// Person is an author or a maintainer.
type Person struct {
	Name  string `toml:"name"`
	Email string `toml:"email"`
}

// Text is a readme or a licence that is given as a table.
type Text struct {
	Places      Places `toml:"-"`
	File        string `toml:"file"`
	Text        string `toml:"text"`
	ContentType string `toml:"content-type"`
}

// LoadDeclared reads root's pyproject.toml. Where the file or the table is missing, no key is set.
func LoadDeclared(root string) (*Declared, error) {
	doc, err := readDocument(root, PyprojectName)
	d := &Declared{doc: doc, Places: Places{Table: diag.Pos{File: PyprojectName}}}
	if err != nil {
		return nil, err
	}
	if err := d.decodeAt(d, "project"); err != nil {
		return nil, err
	}
	return d, d.decodeAt(&d.BuildRequires, "build-system", "requires")
}

func (d *Declared) decodeAt(into any, path ...string) error {
	if value := d.doc.lookup(path); value != nil {
		return d.doc.decode(path, value, reflect.ValueOf(into).Elem())
	}
	return nil
}

// Supply takes from values the keys that are dynamic, which then count as given.
func (d *Declared) Supply(values *Declared) error {
	d.supplied = values.Places
	for _, key := range slices.Sorted(maps.Keys(values.Places.Keys)) {
		if !slices.Contains(d.Dynamic, key) || d.Places.Has(key) || key == "name" || key == "dynamic" {
			return diag.Usagef(values.Places.Of(key), "%s is not among the dynamic keys of [project]", key).Hintf("move it to [project]")
		}
		field := fieldsByKey(reflect.TypeFor[Declared]())[key]
		reflect.ValueOf(d).Elem().FieldByIndex(field).Set(reflect.ValueOf(values).Elem().FieldByIndex(field))
		d.Places.Keys[key], d.Dynamic = d.Places.Table.Line, slices.DeleteFunc(d.Dynamic, func(other string) bool { return other == key })
	}
	return nil
}

// Has reports whether pyproject.toml has this table or key, anywhere in it.
func (d *Declared) Has(path ...string) bool { return d.doc.lookup(path) != nil }

// Pos returns the place of a key of [project], however deep.
func (d *Declared) Pos(path ...string) diag.Pos {
	if d.supplied.Has(path[0]) {
		return d.supplied.Of(path[0])
	}
	if d.doc == nil {
		return d.Places.Table
	}
	return d.doc.pos(append(keyPath{"project"}, path...))
}

// TextOf reads the value of readme or license as a table.
func (d *Declared) TextOf(key string, value any) (text Text, err error) {
	where := &document{file: d.Pos(key).File, first: d.Pos(key).Line}
	if err := where.decode(keyPath{key}, value, reflect.ValueOf(&text).Elem()); err != nil {
		return text, err
	}
	if text.Places.Has("file") == text.Places.Has("text") {
		return text, diag.Usagef(d.Pos(key), "%s must have either file or text", key).Hintf(`write %s = { file = "…" }`, key)
	}
	return text, nil
}
