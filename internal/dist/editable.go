package dist

import (
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"extbuild/internal/build"
	"extbuild/internal/cache"
	"extbuild/internal/diag"
	"extbuild/internal/metadata"
	"extbuild/internal/plan"
	"extbuild/internal/typed"
	"extbuild/python"
)

//go:embed editable.py.tmpl
var editableTemplate string

// rememberedVariables keep the values that they had at the install, where an import leaves them unset.
var rememberedVariables = strings.Fields("CC CXX CPPFLAGS CFLAGS CXXFLAGS LDFLAGS PKG_CONFIG_PATH")

// makeEditable builds the modules in place, and makes a wheel that points Python at the
// project. It carries the hook and this program, since the frontend deletes its own copies.
func (w *wheel) makeEditable(ctx context.Context) error {
	if w.target != nil {
		return diag.Usagef(diag.Pos{}, "an editable wheel is for this machine only").Hintf("leave out --target")
	}
	if _, err := build.Build(ctx, w.buildOptions(w.variant, "")); err != nil {
		return err
	}
	roots, err := w.importRoots()
	if err != nil {
		return err
	}
	stubs, err := w.linkStubs()
	if err != nil {
		return err
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	starter, err := w.starter()
	if err != nil {
		return err
	}
	hook, files := "_editable_"+metadata.Escaped(w.meta.Name), contents{}
	files.copy(hook+"/extbuild", program)
	files.write(hook+"/rebuild.py", string(python.Rebuild))
	files.write(hook+"/__init__.py", starter)
	// Editors and type checkers read the plain paths. From Python 3.15, .start takes the place of the import line.
	files.write(hook+".pth", strings.Join(append(roots, stubs), "\n")+"\nimport "+hook+"; "+hook+".start()\n")
	files.write(hook+".start", hook+":start\n")
	w.Tag = w.abi + "-linux_" + w.python.Arch()
	return withScratch(w.path(workDir), func(scratch string) error {
		finished, err := w.pack(ctx, files, w.Tag, scratch)
		if err == nil {
			w.Path, err = w.deliver(finished)
		}
		return err
	})
}

// importRoots returns the absolute folders in which the packages and the modules are found.
func (w *wheel) importRoots() (roots []string, err error) {
	if strings.TrimSpace(w.Root) != w.Root || strings.ContainsAny(w.Root, "\n\r") {
		return nil, diag.Usagef(diag.Pos{}, "Python cannot be pointed at %q", w.Root).Hintf("rename the folder, without line breaks or a final blank")
	}
	packages, err := w.packages()
	for _, path := range packages {
		roots = append(roots, w.path(filepath.Dir(path)))
	}
	for _, m := range w.Modules {
		roots = append(roots, w.path(plan.SourceRoot(w.Root, m)))
	}
	slices.Sort(roots)
	return slices.Compact(roots), err
}

// linkStubs returns a folder of stub packages that lead into the project. Without them
// mypy ignores the stub of a lone module, and those of a package with no py.typed.
func (w *wheel) linkStubs() (dir string, err error) {
	dir = w.path(filepath.Join(workDir, "stubs"))
	err = os.RemoveAll(dir)
	for _, m := range w.Modules {
		top, _, dotted := strings.Cut(m.ImportPath(), "/")
		stubs, source := filepath.Join(dir, top+"-stubs"), w.path(filepath.Join(plan.SourceRoot(w.Root, m), top))
		switch {
		case cache.StatOf(stubs).Exists() || cache.StatOf(filepath.Join(source, "py.typed")).Exists():
		case dotted:
			// What a partial stub package lacks is read from the package beside it.
			err = errors.Join(err, cache.WriteFile(filepath.Join(stubs, "py.typed"), []byte("partial\n")), os.Symlink(source, filepath.Join(dir, top)))
		case cache.StatOf(source + ".pyi").Exists():
			err = errors.Join(err, os.MkdirAll(stubs, 0o777), os.Symlink(source+".pyi", filepath.Join(stubs, "__init__.pyi")))
		}
	}
	return dir, err
}

func (w *wheel) starter() (string, error) {
	variables, defaults := slices.Clone(rememberedVariables), map[string]string{}
	if len(typed.Requirements(w.Modules)) > 0 {
		defaults["EXTBUILD_INSTALL_REQUIRES"] = "1" // the frontend deletes the generators that it installed
	}
	for _, m := range slices.Concat(w.Modules, w.Libraries) {
		for _, when := range m.When {
			name, _, _ := when.EnvTest()
			variables = append(variables, name)
		}
	}
	for _, name := range variables {
		if value := os.Getenv(name); value != "" {
			defaults[name] = value
		}
	}
	var text strings.Builder
	err := template.Must(template.New("").Parse(editableTemplate)).Execute(&text, map[string]any{"Config": w.path(w.File), "Modules": w.Modules, "Defaults": defaults})
	return text.String(), err
}
