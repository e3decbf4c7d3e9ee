package dist

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"extbuild/internal/archive"
	"extbuild/internal/build"
	"extbuild/internal/cache"
	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/internal/metadata"
	"extbuild/internal/plan"
	"extbuild/internal/platform"
	"extbuild/internal/version"
)

// contents are the files of an archive, by their names in it.
type contents map[string]archive.File

func (c contents) copy(name, from string)  { c[name] = archive.File{Name: name, Path: from} }
func (c contents) write(name, text string) { c[name] = archive.File{Name: name, Content: []byte(text)} }

func (c contents) has(name string) bool {
	_, ok := c[name]
	return ok
}

func (c contents) sorted() []archive.File {
	return slices.SortedFunc(maps.Values(c), func(a, b archive.File) int { return strings.Compare(a.Name, b.Name) })
}

// packageFiles returns the Python code and data that the wheel installs.
func (p *project) packageFiles(ctx context.Context, v variant, read []string) (contents, error) {
	packages, err := p.packages()
	if err != nil {
		return nil, err
	}
	found, included, err := p.gather(ctx, packages, read)
	if err != nil {
		return nil, err
	}
	found = slices.DeleteFunc(found, func(file string) bool { return config.IsHeader(file) || config.IsSource(file) && !isPython(file) })
	files, extension := contents{}, regexp.MustCompile(`\.(abi3[^.]*|cpython-[^.]*|pypy[^.]*)\.so$|\.pyd$`)
	for _, file := range slices.Concat(found, included) {
		i := slices.IndexFunc(packages, func(dir string) bool { return strings.HasPrefix(file+"/", dir+"/") })
		if i < 0 {
			continue
		}
		if suffix := extension.FindString(file); suffix != "" && (suffix != v.python.Suffix || strings.HasSuffix(v.abi, "abi3")) {
			return nil, diag.Usagef(p.Package.Places.Of("include"), "include: %s is not a module for a %s wheel", file, v.abi).
				Hintf("leave it out: the modules that extbuild builds are added without include")
		}
		name, _ := filepath.Rel(filepath.Dir(packages[i]), file)
		if files.has(name) && files[name].Path != p.path(file) {
			return nil, diag.Usagef(p.Package.Places.Of("packages"), "packages: two files would be installed as %s", name).Hintf("name only one of their folders")
		}
		files.copy(name, p.path(file))
	}
	return files, nil
}

// handWrittenStub returns the path of the user's own stub for a module, or "".
func (p *project) handWrittenStub(m *config.Module) string {
	stub := filepath.Join(plan.SourceRoot(p.Root, m), m.ImportPath()+".pyi")
	if !cache.StatOf(p.path(stub)).Exists() || build.IsOurs(p.path(stub)) || p.excludes(stub) {
		return ""
	}
	return stub
}

// A placed module is one that has its name in the wheel.
type placed struct {
	module string
	*platform.Binary
}

// placeModules adds the modules' stubs to files, and names their binaries.
func (p *project) placeModules(files contents, v variant, report *build.Report) (modules []placed, err error) {
	for _, built := range report.Modules {
		if built.Path == "" {
			continue // it is optional, and failed
		}
		m, stub := p.Modules[slices.IndexFunc(p.Modules, func(m *config.Module) bool { return m.Name == built.Name })], built.Stub
		if own := p.handWrittenStub(m); own != "" {
			if stub, err = archive.Resolve(p.Root, own, diag.Pos{}); err != nil {
				return nil, err
			}
		}
		stem := m.ImportPath()
		if files.has(stem + "/__init__.py") {
			return nil, diag.Usagef(m.Places.Of("name"), "`import %s` would load the package of that name, not this module", m.Name).
				Hintf(`put the module inside the package, as in name = "%s._core"`, m.Name)
		}
		// Type checkers read the stubs of installed packages only, so a lone module becomes one.
		if stub != "" && stem == m.Name && !files.has(stem+".py") {
			stem += "/__init__"
		}
		if stub != "" {
			files.copy(stem+".pyi", stub)
			if marker := typedMarker(files, stem); path.Dir(marker) != "." && !files.has(marker) {
				files.write(marker, "")
			}
		}
		absolute, _ := filepath.Abs(built.Path)
		binary, err := platform.Read(stem+plan.Suffix(m.Abi3, v.python), absolute)
		if err != nil {
			return nil, err
		}
		modules = append(modules, placed{m.Name, binary})
	}
	return modules, nil
}

// typedMarker names the py.typed of a module's outermost package. A namespace package is
// shared with other projects, so it gets none.
func typedMarker(files contents, stem string) string {
	owner := path.Dir(stem)
	for dir := owner; dir != "."; dir = path.Dir(dir) {
		if files.has(dir + "/__init__.py") {
			owner = dir
		}
	}
	return owner + "/py.typed"
}

// otherBinaries returns the programs and libraries among a package's data, which bear on the tag too.
func otherBinaries(files contents) (binaries []*platform.Binary) {
	for _, f := range files.sorted() {
		if f.Path != "" && !isPython(f.Name) {
			if binary, err := platform.Read(f.Name, f.Path); err == nil && len(binary.Needed) > 0 {
				binaries = append(binaries, binary)
			}
		}
	}
	return binaries
}

func distInfo(meta *metadata.Metadata) string { return meta.Stem() + ".dist-info" }

// describe returns the files of .dist-info that are known before anything is built.
func (p *project) describe() contents {
	dir, files := distInfo(p.meta)+"/", contents{}
	var requires []metadata.Requirement
	if p.options.Editable {
		requires = p.meta.BuildRequires // it builds again after the frontend's build environment is gone
	}
	files.write(dir+"METADATA", string(p.meta.Text(requires...)))
	if p.meta.EntryPoints != "" {
		files.write(dir+"entry_points.txt", p.meta.EntryPoints)
	}
	for _, license := range p.meta.LicenseFiles {
		files.copy(dir+"licenses/"+license, p.path(license))
	}
	return files
}

func wheelFile(tag string) string {
	text := "Wheel-Version: 1.0\nGenerator: extbuild " + version.Number + "\nRoot-Is-Purelib: false\n"
	split := strings.LastIndex(tag, "-") + 1
	for platform := range strings.SplitSeq(tag[split:], ".") {
		text += "Tag: " + tag[:split] + platform + "\n"
	}
	return text
}

// Describe writes the .dist-info folder that the wheel will have, but for the files that
// need a build, and returns its path.
func Describe(ctx context.Context, o Options) (string, error) {
	p, err := open(ctx, o)
	if err != nil {
		return "", err
	}
	for name, f := range p.describe() {
		if f.Path != "" {
			if f.Content, err = os.ReadFile(f.Path); err != nil {
				return "", err
			}
		}
		if err := cache.WriteFile(filepath.Join(p.out, name), f.Content); err != nil {
			return "", err
		}
	}
	return filepath.Join(p.out, distInfo(p.meta)), nil
}
