// Package metadata turns the [project] table into the files that describe a
// distribution, and refuses what an index or an installer would refuse later.
package metadata

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"extbuild/internal/archive"
	"extbuild/internal/config"
	"extbuild/internal/diag"
)

// Metadata is a valid description of one version of a project.
type Metadata struct {
	Name         string
	Version      string   // in normal form
	LicenseFiles []string // relative to the root, as are Inputs
	Inputs       []string // every file that it was read from
	EntryPoints  string   // the text of entry_points.txt
	Requires     []string // the names of the projects that it needs, without any extra
	Dependencies []string // the same, as whole requirements
	Optional     []string // the names of those that its extras need
	// BuildRequires is what building needs beside extbuild.
	BuildRequires []Requirement

	format  string
	headers []string
	readme  string
}

// Stem starts the names of the project's archives.
func (m *Metadata) Stem() string { return Escaped(m.Name) + "-" + m.Version }

// Text returns METADATA, which is also PKG-INFO, with any further requirements.
func (m *Metadata) Text(requires ...Requirement) []byte {
	lines := append([]string{"Metadata-Version: " + m.format, "Name: " + m.Name, "Version: " + m.Version}, m.headers...)
	for _, r := range requires {
		lines = append(lines, "Requires-Dist: "+r.String())
	}
	if m.readme != "" {
		return []byte(strings.Join(lines, "\n") + "\n\n" + m.readme)
	}
	return []byte(strings.Join(lines, "\n") + "\n")
}

type loader struct {
	*Metadata
	root     string
	declared *config.Declared
}

// Load reads the metadata of the project in root. The settings say where a dynamic version comes from.
func Load(ctx context.Context, root string, settings config.Package) (*Metadata, error) {
	declared, err := config.LoadDeclared(root)
	if err == nil && settings.Dynamic != nil {
		err = declared.Supply(settings.Dynamic)
	}
	if err != nil {
		return nil, err
	}
	l := &loader{&Metadata{Name: declared.Name, Inputs: []string{config.PyprojectName}, format: "2.4"}, root, declared}
	for _, step := range []func() error{
		l.identity, func() error { return l.version(ctx, settings) }, l.plainFields, l.people, l.license, l.urls,
		l.requirements, l.importNames, l.loadReadme, l.entryPoints,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return l.Metadata, nil
}

func (l *loader) errorAt(key, format string, args ...any) *diag.Error {
	return diag.Usagef(l.declared.Pos(key), key+": "+format, args...)
}

func (l *loader) add(header, value string) {
	if value != "" {
		l.headers = append(l.headers, header+": "+value)
	}
}

// addLines adds a header for each value. A line break in one would start a header of its own.
func (l *loader) addLines(key, header string, values ...string) error {
	for _, value := range values {
		if value = strings.TrimSpace(value); !isLine(value) {
			return l.errorAt(key, "%q must be a single line", value).Hintf("longer text goes in the readme")
		}
		l.add(header, value)
	}
	return nil
}

// read returns the text of a file that a key names.
func (l *loader) read(path, key string, pos diag.Pos) (string, error) {
	target, err := archive.Resolve(l.root, path, pos)
	if err != nil {
		return "", err
	}
	text, err := os.ReadFile(target)
	if err != nil {
		return "", diag.Usagef(pos, "%s: %v", key, err).Hintf("name a file that can be read")
	}
	if !utf8.Valid(text) {
		return "", diag.Usagef(pos, "%s: %s is not in UTF-8", key, path).Hintf("save it as UTF-8, which package indexes require")
	}
	l.Inputs = append(l.Inputs, filepath.Clean(path))
	return strings.ReplaceAll(strings.TrimPrefix(string(text), "\ufeff"), "\r\n", "\n"), nil
}

func (l *loader) identity() error {
	d := l.declared
	if d.Has("project") && !d.Places.Has("name") {
		return diag.Usagef(d.Places.Table, "[project] has no name").Hintf(`add name = "…"`)
	} else if !d.Has("project") {
		return diag.Usagef(d.Places.Table, "a package needs a [project] table with a name and a version").
			Hintf("`extbuild init` writes that table, and [build-system] for pip")
	}
	if !IsName(d.Name) {
		return l.errorAt("name", "%q cannot be the name of a project", d.Name).
			Hintf("use ASCII letters and digits, with . _ or - between them")
	}
	for _, key := range d.Dynamic {
		if d.Places.Has(key) {
			return l.errorAt("dynamic", "%s is listed here, but is also given", key).Hintf("remove it from one of the two places")
		}
		if key != "version" {
			return l.errorAt("dynamic", "extbuild cannot work out %s", key).Hintf("give it in [project], or under [package.dynamic] in the config")
		}
	}
	return nil
}

func (l *loader) plainFields() error {
	d := l.declared
	if d.Places.Has("requires-python") {
		versions, err := normalSpecifiers(d.RequiresPython)
		if err != nil {
			return l.errorAt("requires-python", "%v", err).Hintf(`write it like ">=3.11"`)
		}
		l.add("Requires-Python", versions)
	}
	if err := l.addLines("description", "Summary", d.Description); err != nil {
		return err
	}
	if err := l.addLines("keywords", "Keywords", strings.Join(d.Keywords, ",")); err != nil {
		return err
	}
	return l.addLines("classifiers", "Classifier", d.Classifiers...)
}

var emailPattern = pattern(`^[^\s@<>,"]+@[^\s@<>,"]+$`)

func (l *loader) people() error {
	for _, role := range []struct {
		key, header string
		people      []config.Person
	}{{"authors", "Author", l.declared.Authors}, {"maintainers", "Maintainer", l.declared.Maintainers}} {
		var names, addresses []string
		for _, person := range role.people {
			switch {
			case person == config.Person{}:
				return l.errorAt(role.key, "each needs a name or an email").Hintf(`write { name = "…", email = "…" }`)
			case person.Email == "":
				names = append(names, person.Name)
			case !emailPattern().MatchString(person.Email):
				return l.errorAt(role.key, "%q is not an email address", person.Email).Hintf("give one address, and the name under name")
			default:
				addresses = append(addresses, mailbox(person))
			}
		}
		if err := l.addLines(role.key, role.header, strings.Join(names, ", ")); err != nil {
			return err
		}
		if err := l.addLines(role.key, role.header+"-email", strings.Join(addresses, ", ")); err != nil {
			return err
		}
	}
	return nil
}

// mailbox keeps the name in UTF-8, as indexes show it, where net/mail would encode it.
func mailbox(p config.Person) string {
	if p.Name == "" {
		return p.Email
	}
	if strings.ContainsAny(p.Name, `()<>@,:;."[]\`) {
		p.Name = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(p.Name) + `"`
	}
	return p.Name + " <" + p.Email + ">"
}

// longestLabel is the specification's limit for the label of a URL.
const longestLabel = 32

func (l *loader) urls() error {
	labels := slices.Sorted(maps.Keys(l.declared.URLs))
	slices.SortStableFunc(labels, func(a, b string) int { return l.declared.Pos("urls", a).Line - l.declared.Pos("urls", b).Line })
	for _, label := range labels {
		if label == "" || strings.Contains(label, ",") || utf8.RuneCountInString(label) > longestLabel {
			return diag.Usagef(l.declared.Pos("urls", label), "urls: %q cannot be a label", label).Hintf("use up to %d characters, and no comma", longestLabel)
		}
		if err := l.addLines("urls", "Project-URL", label+", "+l.declared.URLs[label]); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) requirements() error {
	if err := l.require(l.declared.Dependencies, "", "dependencies"); err != nil {
		return err
	}
	seen := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(l.declared.OptionalDependencies)) {
		extra := Canonical(name)
		if !IsName(name) || seen[extra] {
			return diag.Usagef(l.declared.Pos("optional-dependencies", name), "%q cannot be the name of an extra", name).
				Hintf("use ASCII letters and digits with - between them; names that differ only in case or in . _ - are the same")
		}
		seen[extra] = true
		l.add("Provides-Extra", extra)
		if err := l.require(l.declared.OptionalDependencies[name], extra, "optional-dependencies", name); err != nil {
			return err
		}
	}
	for _, text := range l.declared.BuildRequires {
		// The frontend, which installs these, is the one to judge them.
		if r, err := ParseRequirement(text); err == nil && Canonical(r.Name) != "extbuild" {
			l.BuildRequires = append(l.BuildRequires, r)
		}
	}
	return nil
}

func (l *loader) require(texts []string, extra string, key ...string) error {
	for _, text := range texts {
		r, err := ParseRequirement(text)
		if err != nil {
			return diag.Usagef(l.declared.Pos(key...), "%s: %q is not a requirement: %v", key[0], text, err).
				Hintf(`write it like "numpy>=2" or "tomli; python_version < '3.11'"`)
		}
		if extra != "" {
			r, l.Optional = r.forExtra(extra), append(l.Optional, r.Name)
		} else {
			l.Requires, l.Dependencies = append(l.Requires, r.Name), append(l.Dependencies, r.String())
		}
		l.add("Requires-Dist", r.String())
	}
	return nil
}

func (l *loader) importNames() error {
	d := l.declared
	seen := map[string]bool{}
	for _, field := range []struct {
		key, header string
		names       []string
	}{{"import-names", "Import-Name", d.ImportNames}, {"import-namespaces", "Import-Namespace", d.ImportNamespaces}} {
		for _, text := range field.names {
			name, mark, marked := strings.Cut(text, ";")
			if name = strings.TrimSpace(name); !isDottedName(name) || seen[name] || marked && strings.TrimSpace(mark) != "private" {
				return l.errorAt(field.key, "%q cannot be listed", text).Hintf(`list each name that Python imports once, perhaps followed by "; private"`)
			}
			seen[name], l.format = true, "2.5"
			l.add(field.header, strings.Join(strings.Fields(text), " "))
		}
	}
	if d.Places.Has("import-names") && len(d.ImportNames) == 0 {
		l.headers, l.format = append(l.headers, "Import-Name: "), "2.5" // says that there are none
	}
	return nil
}

func isDottedName(name string) bool {
	return !slices.ContainsFunc(strings.Split(name, "."), func(part string) bool { return !config.IsIdentifier(part) })
}

var contentTypes = map[string]string{".md": "text/markdown", ".markdown": "text/markdown", ".rst": "text/x-rst", ".txt": "text/plain", "": "text/plain"}

func (l *loader) loadReadme() (err error) {
	var readme config.Text
	switch value := l.declared.Readme.(type) {
	case nil:
		return nil
	case string:
		readme = config.Text{File: value, ContentType: contentTypes[strings.ToLower(filepath.Ext(value))]}
	default:
		if readme, err = l.declared.TextOf("readme", value); err != nil {
			return err
		}
	}
	kind, _, _ := strings.Cut(readme.ContentType, ";")
	if !slices.Contains(slices.Collect(maps.Values(contentTypes)), strings.ToLower(strings.TrimSpace(kind))) {
		return l.errorAt("readme", "its content type must be text/markdown, text/x-rst or text/plain").
			Hintf(`end the file's name in .md or .rst, or write readme = { file = "…", content-type = "text/markdown" }`)
	}
	if l.readme = readme.Text; !readme.Places.Has("text") {
		if l.readme, err = l.read(readme.File, "readme", l.declared.Pos("readme")); err != nil {
			return err
		}
	}
	return l.addLines("readme", "Description-Content-Type", readme.ContentType)
}
