package scaffold

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"extbuild/internal/cache"
	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/internal/metadata"
	"extbuild/internal/paths"
)

// An adoption is the making of a config for an existing project.
type adoption struct {
	*description
	root       string
	declared   *config.Declared
	version    any  // the value of version under [package]
	configured bool // only pyproject.toml is to be completed
}

// Init writes extbuild.toml for the project in o.Dir, and adds to pyproject.toml the tables that it lacks.
func Init(ctx context.Context, o Options) (*Report, error) {
	a := &adoption{root: paths.Abs(o.Dir, ".")}
	if err := a.learn(ctx, o); err != nil {
		return nil, err
	}
	a.findVersion()
	a.settleLicense()
	settings := a.config()
	additions, err := a.pyprojectAdditions(o)
	if err != nil {
		return nil, err
	}
	report := &Report{}
	if !a.configured {
		if err := write(a.path(config.FileName), os.O_EXCL, settings); err != nil {
			return nil, err
		}
		report.Written = append(report.Written, config.FileName)
	}
	if additions != "" {
		if cache.StatOf(a.path(config.PyprojectName)).Size > 0 {
			additions = "\n" + additions
		}
		if err := write(a.path(config.PyprojectName), os.O_APPEND, []byte(additions)); err != nil {
			return nil, err
		}
		report.Written = append(report.Written, config.PyprojectName)
	}
	project, err := config.Load(a.root)
	if err == nil {
		_, err = metadata.Load(ctx, a.root, project.Package)
	}
	if err != nil {
		a.note("this needs your attention: %v", err)
	}
	report.Notes = a.Notes
	return report, nil
}

func (a *adoption) path(name string) string { return filepath.Join(a.root, name) }

func (a *adoption) note(format string, args ...any) {
	a.Notes = append(a.Notes, fmt.Sprintf(format, args...))
}

func (a *adoption) learn(ctx context.Context, o Options) (err error) {
	if a.declared, err = config.LoadDeclared(a.root); err != nil {
		return err
	}
	name := cmp.Or(a.declared.Name, nameOfFolder(a.root))
	if _, err := os.Lstat(a.path(config.FileName)); err == nil || a.declared.Has("tool", "extbuild") {
		return a.learnFromConfig(name)
	}
	if !cache.StatOf(a.path("setup.py")).Exists() && !a.declared.Has("tool", "setuptools", "ext-modules") {
		a.description, err = surveyFolder(a.root, name)
		return err
	}
	if a.description, err = askSetuptools(ctx, a.root, a.declared, o); err != nil {
		return err
	}
	if len(a.Modules) == 0 {
		return diag.Usagef(diag.Pos{File: "setup.py"}, "this builds no extension from C, C++ or Cython").WithOutput(strings.Join(a.Notes, "\n")).
			Hintf("if an option or an environment variable turns its extensions on, set that; else write %s by hand", config.FileName)
	}
	a.Project["name"] = cmp.Or(a.text("name"), name)
	return nil
}

// learnFromConfig serves a project that builds, and is now to be packaged.
func (a *adoption) learnFromConfig(name string) error {
	if a.declared.Has("project") && a.declared.Has("build-system") {
		return diag.Usagef(diag.Pos{File: a.root}, "this project is configured already").Hintf("run `extbuild build`, or remove the config to start again")
	}
	project, err := config.Load(a.root)
	if err != nil {
		return err
	}
	a.configured, a.version, a.description = true, project.Package.Version, bareDescription(a.root, name)
	for _, m := range slices.Concat(project.Modules, project.Libraries) {
		var packages []any
		for _, name := range m.With(m.When).PythonIncludes {
			packages = append(packages, name)
		}
		a.Modules = append(a.Modules, table{"python-includes": packages})
	}
	return nil
}

// nameOfFolder makes a project's name of a folder's, which may hold anything.
func nameOfFolder(root string) string {
	name := regexp.MustCompile(`[^A-Za-z0-9._-]+`).ReplaceAllString(filepath.Base(root), "-")
	return cmp.Or(strings.Trim(name, "._-"), "native")
}

func (a *adoption) text(key string) string {
	text, _ := a.Project[key].(string)
	return text
}

// findVersion looks for the file in which the project keeps its version, so that it stays in one place.
func (a *adoption) findVersion() {
	if a.configured || a.declared.Has("project") && !slices.Contains(a.declared.Dynamic, "version") {
		return
	}
	if a.FromGit || a.declared.Has("tool", "setuptools_scm") {
		a.version = "git"
		if a.declared.Has("tool", "setuptools_scm", "write_to") || a.declared.Has("tool", "setuptools_scm", "version_file") {
			a.note("the version file of setuptools-scm is no longer written: commit it, or make it with [[generate]]")
		}
		return
	}
	want, _ := metadata.NormalVersion(a.text("version"))
	globs := []string{"VERSION*", "version.txt"}
	for _, dir := range a.Package.Packages {
		globs = append(globs, dir, dir+"/*[vV][eE][rR][sS][iI][oO][nN]*", dir+"/__*__.py", dir+"/*.py")
	}
	for _, glob := range append(globs, "*version*.h", "*/*version*.h") {
		paths, _ := fs.Glob(os.DirFS(a.root), glob)
		for _, path := range paths {
			text, _ := os.ReadFile(a.path(path))
			stated, _ := metadata.FindVersion(string(text))
			if normal, ok := metadata.NormalVersion(stated); ok && normal == want {
				a.version = table{"file": path}
				return
			}
		}
	}
}

// settleLicense keeps as plain text a licence that cannot stand as an SPDX expression.
func (a *adoption) settleLicense() {
	classifiers, _ := a.Project["classifiers"].([]any)
	classified := slices.ContainsFunc(classifiers, func(c any) bool { return strings.HasPrefix(fmt.Sprint(c), "License ::") })
	if license := a.text("license"); license != "" && (classified || !metadata.IsLicenseExpression(license)) {
		a.Project["license"] = table{"text": license}
	}
}

// dynamicValues returns what setuptools made of the keys that [project] leaves to the backend.
func (a *adoption) dynamicValues() (entries []entry) {
	for _, key := range a.declared.Dynamic {
		if value := a.Project[key]; value != nil && (key != "version" || a.version == nil) {
			entries = append(entries, entry{key, value})
			a.note("%s is no longer worked out at each build: its present value is under [package.dynamic]", key)
		}
	}
	return entries
}

func inOrder(t table, keys string) (entries []entry) {
	for key := range strings.FieldsSeq(keys) {
		entries = append(entries, entry{key, t[key]})
	}
	return entries
}

func (a *adoption) config() []byte {
	const keys = "name sources bind compiler compiler-args include-dirs python-includes defines uses libraries library-dirs objects cflags cxxflags ldflags abi3 optional"
	var s sheet
	s.table("[package]", entry{"packages", a.Package.Packages}, entry{"include", a.Package.Include}, entry{"exclude", a.Package.Exclude}, entry{"version", a.version})
	s.exactTable("[package.dynamic]", a.dynamicValues())
	for _, library := range a.Libraries {
		s.table("[[library]]", inOrder(library, keys)...)
	}
	for _, module := range a.Modules {
		s.table("[[module]]", inOrder(module, keys)...)
	}
	return []byte(s.String())
}

func (a *adoption) pyprojectAdditions(o Options) (string, error) {
	requirement, err := o.requirement()
	if err != nil {
		return "", err
	}
	requires := []any{requirement}
	for _, module := range a.Modules {
		packages, _ := module["python-includes"].([]any)
		for _, name := range packages {
			if !slices.Contains(requires, name) {
				requires = append(requires, name)
			}
		}
	}
	var s, replacement sheet
	system := []entry{{"requires", requires}, {"build-backend", "extbuild.backend"}}
	if a.declared.Has("build-system") {
		replacement.table("[build-system]", system...)
		a.note("pip goes by the [build-system] that %s has. For it to use extbuild, that must be:\n%s",
			config.PyprojectName, strings.TrimSpace(replacement.String()))
	} else {
		s.table("[build-system]", system...)
	}
	a.Notes = append(a.Notes, localNote(requirement)...)
	if !a.declared.Has("project") {
		a.writeProject(&s)
	}
	return s.String(), nil
}

func (a *adoption) writeProject(s *sheet) {
	if a.version != nil {
		a.Project["version"], a.Project["dynamic"] = nil, []string{"version"}
	} else if a.text("version") == "" {
		a.Project["version"] = "0.1.0"
	}
	s.table("[project]", inOrder(a.Project, "name version dynamic description readme requires-python license authors maintainers keywords classifiers dependencies")...)
	subtable := func(value any) []entry {
		t, _ := value.(table)
		return entriesOf(t)
	}
	for key := range strings.FieldsSeq("optional-dependencies urls scripts gui-scripts") {
		s.table("[project."+key+"]", subtable(a.Project[key])...)
	}
	for _, group := range subtable(a.Project["entry-points"]) {
		s.table("[project.entry-points."+tomlKey(group.key)+"]", subtable(group.value)...)
	}
}
