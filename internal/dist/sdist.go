package dist

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"extbuild/internal/archive"
	"extbuild/internal/cache"
	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/internal/metadata"
	"extbuild/internal/paths"
	"extbuild/internal/plan"
	"extbuild/toolchain"
)

// customary is what people who repackage a project expect in its sdist.
const customary = "{test,tests,conftest.py,README*,CHANGELOG*,CHANGES*,NEWS*}"

// Sdist makes the source distribution. It builds the project, to learn what the build reads.
func Sdist(ctx context.Context, o Options) (*Archive, error) {
	p, err := open(ctx, o)
	if err != nil {
		return nil, err
	}
	paths, err := p.sourceFiles(ctx)
	if err != nil {
		return nil, err
	}
	files := contents{}
	for _, path := range paths {
		files.copy(path, p.path(path))
	}
	files.write(metadata.PkgInfo, string(p.meta.Text()))
	made := &Archive{}
	return made, withScratch(p.path(workDir), func(scratch string) error {
		finished := filepath.Join(scratch, p.meta.Stem()+".tar.gz")
		err := create(finished, func(out io.Writer) error { return archive.WriteSdist(ctx, out, p.meta.Stem(), files.sorted(), p.when) })
		if err == nil {
			made.Path, err = p.deliver(finished)
		}
		return err
	})
}

func (p *project) sourceFiles(ctx context.Context) ([]string, error) {
	inputs, err := p.buildInputs(ctx)
	if err != nil {
		return nil, err
	}
	folders, err := p.packages()
	if err != nil {
		return nil, err
	}
	extras, _ := doublestar.Glob(os.DirFS(p.Root), customary)
	found, included, err := p.gather(ctx, append(folders, slices.DeleteFunc(extras, p.isClutter)...), inputs)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Concat(inputs, p.meta.Inputs, found, included), p.Generates), nil
}

// buildInputs returns the project's files that this build reads, and those that a build on
// another platform or with other settings may. Neither exclude nor git takes one away.
func (p *project) buildInputs(ctx context.Context) (inputs []string, err error) {
	variants, err := p.variants(ctx)
	if err != nil {
		return nil, err
	}
	_, read, err := p.compile(ctx, variants[0])
	if err != nil {
		return nil, err
	}
	named, includeDirs := p.namedFiles()
	for _, path := range read {
		if inside, ok := paths.Within(p.Root, path); ok && !isHidden(inside) {
			path = inside
		}
		// What is left absolute belongs to the system.
		if path = filepath.Clean(path); !filepath.IsAbs(path) && !strings.HasPrefix(path, plan.WorkDir+"/") && !p.isInstalled(path, variants[0]) {
			named = append(named, path)
		}
	}
	for _, path := range named {
		if !filepath.IsLocal(path) {
			return nil, diag.Usagef(diag.Pos{File: p.File}, "the build reads %s, which is outside the project, so an sdist cannot hold it", path).
				Hintf("move it into the project, and name it from the config's folder")
		}
	}
	inputs = p.withIncluded(slices.DeleteFunc(named, p.Generates), includeDirs)
	for _, path := range inputs {
		if _, err := archive.Resolve(p.Root, path, diag.Pos{}); err != nil {
			return nil, err
		}
	}
	return inputs, nil
}

// isInstalled reports whether a file belongs to Python or to a package, although its path is relative.
func (p *project) isInstalled(path string, v variant) bool {
	for dir := filepath.Dir(path); filepath.Base(dir) != "." && filepath.Base(dir) != ".."; dir = filepath.Dir(dir) {
		if p.isVenv(dir) || slices.Contains(v.python.IncludeDirs, p.path(dir)) {
			return true
		}
	}
	return false
}

// namedFiles returns what the config names, under any condition.
func (p *project) namedFiles() (files, includeDirs []string) {
	files = []string{p.File}
	for _, g := range p.Generators {
		files = append(files, g.Inputs...)
	}
	for _, m := range slices.Concat(p.Modules, p.Libraries) {
		tables := []*config.Module{m}
		for _, when := range m.When {
			tables = append(tables, &when.Module)
		}
		for _, table := range tables {
			// A library that is named by its absolute path is the system's.
			files = slices.Concat(files, table.Sources, slices.DeleteFunc(slices.Clone(table.Objects), filepath.IsAbs),
				slices.DeleteFunc(slices.Clone(table.Bind), func(path string) bool { return config.OnIncludePath(path) || filepath.IsAbs(path) }))
			includeDirs = append(includeDirs, table.IncludeDirs...)
			flags := slices.Concat(table.CFlags, table.CXXFlags, table.LDFlags)
			for _, group := range table.Files {
				includeDirs, flags = append(includeDirs, group.IncludeDirs...), slices.Concat(flags, group.CFlags, group.CXXFlags)
			}
			files = append(files, p.filesInFlags(flags)...)
		}
	}
	for _, m := range p.Modules {
		if stub := p.handWrittenStub(m); stub != "" {
			files = append(files, stub)
		}
		if m.Typed != nil && m.Typed.Source != "" {
			files = append(files, m.Typed.Source)
		}
	}
	return files, slices.DeleteFunc(includeDirs, filepath.IsAbs)
}

// filesInFlags returns the project's response files, linker scripts and the like, which no tool lists as read.
func (p *project) filesInFlags(flags []string) (files []string) {
	for _, path := range toolchain.NamedFiles(toolchain.Expand(flags, p.Root), p.Root) {
		if stat := cache.StatOf(p.path(path)); !filepath.IsAbs(path) && stat.Exists() && !stat.IsDir {
			files = append(files, filepath.Clean(path))
		}
	}
	return files
}

// withIncluded adds every file of the project that an #include line could mean. The compiler
// lists only those of the branches that it took.
func (p *project) withIncluded(files, includeDirs []string) (all []string) {
	directive := regexp.MustCompile(`(?m)^\x{feff}?[ \t]*#[ \t]*(?:include|embed)[ \t]*["<]([^">\n]+)`)
	seen := map[string]bool{}
	for i := 0; i < len(files); i++ {
		file := files[i]
		if seen[file] {
			continue
		}
		seen[file], all = true, append(all, file)
		const largestSource = 64 << 20
		if cache.StatOf(p.path(file)).Size > largestSource {
			continue
		}
		text, _ := os.ReadFile(p.path(file))
		for _, m := range directive.FindAllSubmatch(text, -1) {
			for _, dir := range append([]string{filepath.Dir(file)}, includeDirs...) {
				path := filepath.Join(dir, string(m[1]))
				if stat := cache.StatOf(p.path(path)); filepath.IsLocal(path) && stat.Exists() && !stat.IsDir && !isHidden(path) {
					files = append(files, path)
				}
			}
		}
	}
	return all
}
