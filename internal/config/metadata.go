package config

import (
	"reflect"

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

	// From [build-system].
	BuildRequires []string `toml:"-"`
	BuildBackend  string   `toml:"-"`

	doc *document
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
	if err := d.decodeAt(&d.BuildRequires, "build-system", "requires"); err != nil {
		return nil, err
	}
	return d, d.decodeAt(&d.BuildBackend, "build-system", "build-backend")
}

func (d *Declared) decodeAt(into any, path ...string) error {
	if value := d.doc.lookup(path); value != nil {
		return d.doc.decode(path, value, reflect.ValueOf(into).Elem())
	}
	return nil
}

// Has reports whether pyproject.toml has this table or key, anywhere in it.
func (d *Declared) Has(path ...string) bool { return d.doc.lookup(path) != nil }

// Pos returns the place of a key of [project], however deep.
func (d *Declared) Pos(path ...string) diag.Pos {
	if d.doc == nil {
		return d.Places.Table
	}
	return d.doc.pos(append(keyPath{"project"}, path...))
}

// TextOf reads the table form of readme or license.
func (d *Declared) TextOf(key string) (text Text, err error) {
	if err := d.decodeAt(&text, "project", key); err != nil {
		return text, err
	}
	if text.Places.Has("file") == text.Places.Has("text") {
		return text, diag.Usagef(d.Pos(key), "%s must have either file or text", key).Hintf(`write %s = { file = "…" }`, key)
	}
	return text, nil
}
