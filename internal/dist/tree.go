package dist

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"extbuild/internal/archive"
	"extbuild/internal/build"
	"extbuild/internal/cache"
	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/internal/metadata"
	"extbuild/internal/paths"
	"extbuild/internal/plan"
	"extbuild/internal/proc"
)

// packages returns the folders and the .py files that the wheel installs.
func (p *project) packages() ([]string, error) {
	var found []string
	pos := p.Package.Places.Of("packages")
	for _, path := range p.Package.Packages {
		path = filepath.Clean(path)
		if _, err := archive.Resolve(p.Root, path, pos); err != nil {
			return nil, err
		}
		if path == "." || !cache.StatOf(p.path(path)).IsDir && filepath.Ext(path) != ".py" {
			return nil, diag.Usagef(pos, "packages: %s is neither a package nor a .py file", path).Hintf(`name each package's own folder, such as "src/NAME"`)
		}
		found = append(found, path)
	}
	if !p.Package.Places.Has("packages") {
		found = p.defaultPackages()
	}
	for _, m := range p.Modules {
		// The source of compiled Python stays beside its binary, for tracebacks and type checkers.
		top, _, nested := strings.Cut(m.ImportPath(), "/")
		path := filepath.Join(plan.SourceRoot(p.Root, m), top)
		if !nested && m.Typed != nil && config.IsPython(m.Typed.Source) {
			path = m.Typed.Source
		} else if !nested || !cache.StatOf(p.path(path)).IsDir {
			continue
		}
		if !slices.Contains(found, path) {
			found = append(found, path)
		}
	}
	return found, nil
}

// defaultPackages returns the package or the module that is named like the project, or else those of a src/ layout.
func (p *project) defaultPackages() (found []string) {
	for _, name := range []string{metadata.Escaped(p.meta.Name), strings.NewReplacer("-", "_", ".", "_").Replace(p.meta.Name)} {
		for _, path := range []string{name, "src/" + name} {
			if cache.StatOf(p.path(path + "/__init__.py")).Exists() {
				return []string{path}
			}
			if cache.StatOf(p.path(path + ".py")).Exists() {
				return []string{path + ".py"}
			}
		}
	}
	markers, _ := doublestar.Glob(os.DirFS(p.Root), "src/*/__init__.py")
	for _, marker := range markers {
		found = append(found, filepath.Dir(marker))
	}
	return slices.DeleteFunc(found, p.isClutter)
}

// gather returns the files under these paths that belong in an archive, then those that
// include asks for. All are relative to the root. Git cannot take away one of the build's inputs.
func (p *project) gather(ctx context.Context, paths, inputs []string) (found, included []string, err error) {
	for _, path := range paths {
		if found, err = p.walk(found, path, nil); err != nil {
			return nil, nil, err
		}
	}
	if included, err = p.included(); err != nil {
		return nil, nil, err
	}
	asked := map[string]bool{}
	for _, path := range slices.Concat(included, inputs, p.meta.Inputs) {
		asked[filepath.Clean(path)] = true
	}
	// Python files that git ignores are generated ones, without which the package breaks.
	doubtful := slices.DeleteFunc(slices.Clone(found), func(path string) bool {
		return asked[path] || isPython(path) || filepath.Base(path) == "py.typed" || p.Generates(path)
	})
	ignored, err := p.ignoredByGit(ctx, doubtful)
	if err != nil {
		return nil, nil, err
	}
	found = slices.DeleteFunc(found, func(path string) bool { return ignored[path] })
	p.noteLeftOut("what git ignores", slices.DeleteFunc(doubtful, func(path string) bool { return !ignored[path] }))
	p.noteLeftOut("shared libraries", slices.DeleteFunc(p.libraries, func(path string) bool { return slices.Contains(included, path) }))
	p.libraries = nil
	return found, included, nil
}

func (p *project) noteLeftOut(what string, paths []string) {
	const shown = 5
	if len(paths) > shown {
		paths = append(paths[:shown], "and more")
	}
	if len(paths) > 0 {
		p.say("note: left out %s: %s; include under [package] brings a file back", what, strings.Join(paths, ", "))
	}
}

// isLibrary reports whether a file is a shared library that a package might load by itself.
func isLibrary(path string) bool {
	return doublestar.MatchUnvalidated("lib*.so{,.[0-9]*}", filepath.Base(path))
}

func isPython(path string) bool { return strings.HasSuffix(strings.TrimSuffix(path, "i"), ".py") }

// walk adds the files at or under path to found. It follows links, but not back into the folders above.
func (p *project) walk(found []string, path string, above []string) ([]string, error) {
	if p.excludes(path) {
		return found, nil
	}
	if len(above) > 0 && p.isClutter(path) {
		if isLibrary(path) {
			p.libraries = append(p.libraries, path)
		}
		return found, nil
	}
	target, err := archive.Resolve(p.Root, path, diag.Pos{})
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(target)
	switch {
	case err != nil:
		return nil, err
	case info.Mode().IsRegular():
		return append(found, path), p.refuseDisguise(path, target)
	case !info.IsDir():
		return found, nil
	case slices.Contains(above, target):
		return nil, diag.Usagef(diag.Pos{File: path}, "this link leads back to a folder above it").Hintf("remove it, or leave it out with exclude under [package]")
	}
	entries, err := os.ReadDir(target)
	for _, entry := range entries {
		if found, err = p.walk(found, filepath.Join(path, entry.Name()), append(above, target)); err != nil {
			break
		}
	}
	return found, err
}

// refuseDisguise keeps a link with a plain name from bringing in .env or what .git holds.
func (p *project) refuseDisguise(path, target string) error {
	root, _ := filepath.EvalSymlinks(p.Root)
	if inside, _ := paths.Within(root, target); isHidden(inside) && !isHidden(path) {
		return diag.Usagef(diag.Pos{File: path}, "this is a link to %s, which is hidden", inside).Hintf("replace it with a copy, or leave it out with exclude under [package]")
	}
	return nil
}

func isHidden(path string) bool { return strings.Contains("/"+path, "/.") }

// clutter matches the names of what tools, editors and builds leave behind.
var clutter = strings.Fields(`.* *~ #*# *.{orig,rej,swp,env} __pycache__ *.{pyc,pyo} *.{egg-info,dist-info}
	*.{o,a,so,pyd,dll,dylib,gcda,gcno} *.so.[0-9]* CMakeFiles node_modules`)

func (p *project) isClutter(path string) bool {
	name := filepath.Base(path)
	return slices.ContainsFunc(clutter, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) }) ||
		p.path(path) == p.out || path == "dist" || path == "build" || p.isVenv(path) || p.holdsAny(path, "CACHEDIR.TAG", "CMakeCache.txt") ||
		filepath.Ext(name) == ".pyi" && build.IsOurs(p.path(path))
}

func (p *project) isVenv(dir string) bool { return p.holdsAny(dir, "pyvenv.cfg", "conda-meta") }

func (p *project) holdsAny(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return cache.StatOf(p.path(filepath.Join(dir, name))).Exists() })
}

func (p *project) excludes(path string) bool {
	return slices.ContainsFunc(p.Package.Exclude, func(glob string) bool {
		// As in .gitignore, *.key is meant for every folder.
		if !strings.Contains(glob, "/") && strings.Contains(glob, "*") {
			glob = "**/" + glob
		}
		glob = filepath.Clean(glob)
		return glob == path || doublestar.MatchUnvalidated(glob, path) || doublestar.MatchUnvalidated(glob+"/**", path)
	})
}

// included expands include. A wildcard takes no hidden file and enters no venv; a folder is walked as a package is.
func (p *project) included() (found []string, err error) {
	pos := p.Package.Places.Of("include")
	for _, glob := range p.Package.Include {
		if !filepath.IsLocal(glob) {
			return nil, diag.Usagef(pos, "include: %s leaves the project", glob).Hintf("copy the files into the project")
		}
		matches := []string{filepath.Clean(glob)}
		if !cache.StatOf(p.path(glob)).Exists() {
			matches, _ = doublestar.Glob(os.DirFS(p.Root), matches[0], doublestar.WithNoHidden(), doublestar.WithNoFollow())
			matches = slices.DeleteFunc(matches, func(path string) bool { return p.isSweptUp(path, glob) })
		}
		if len(matches) == 0 {
			return nil, diag.Usagef(pos, "include: nothing matches %q", glob).Hintf("paths start at the config's folder")
		}
		for _, path := range matches {
			if found, err = p.walk(found, path, nil); err != nil {
				return nil, err
			}
		}
	}
	return found, nil
}

// isSweptUp reports whether a match is clutter that the glob did not ask for: "lib/*.so" asks, "lib/**" does not.
func (p *project) isSweptUp(path, glob string) bool {
	last := filepath.Base(glob)
	for dir := filepath.Dir(path); dir != "." && !strings.HasPrefix(glob, dir+"/"); dir = filepath.Dir(dir) {
		if p.isClutter(dir) {
			return true
		}
	}
	return strings.Trim(last, "*.") == "" && p.isClutter(path)
}

// ignoredByGit asks git, which alone knows all its rules. An unpacked sdist, or a project in
// an ignored folder of someone else's repository, has nothing ignored.
func (p *project) ignoredByGit(ctx context.Context, files []string) (map[string]bool, error) {
	if len(files) == 0 || cache.StatOf(p.path(metadata.PkgInfo)).Exists() || !isInRepository(p.Root) {
		return nil, nil
	}
	out, err := proc.Run(ctx, proc.Command{Args: strings.Fields("git ls-files -z --others --ignored --exclude-standard --directory"), Dir: p.Root})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		// Deep in an ignored folder, ls-files stops with "directory entry not superset of prefix".
		if _, other := proc.Run(ctx, proc.Command{Args: []string{"git", "check-ignore", "--quiet", p.File}, Dir: p.Root}); other == nil {
			return nil, nil
		}
		return nil, diag.Failf(diag.Pos{File: files[0]}, "git cannot tell whether it ignores this file, which may be private: %v", err).WithOutput(string(out.Stderr)).
			Hintf("install git or mend what it reports; or name such files in include or exclude under [package]")
	}
	listed := map[string]bool{}
	for path := range strings.SplitSeq(string(out.Stdout), "\x00") {
		listed[filepath.Clean(path)] = path != ""
	}
	if listed[p.File] {
		return nil, nil
	}
	// A link is no way around the rules: what counts is also where a file really is.
	root, _ := filepath.EvalSymlinks(p.Root)
	ignored := map[string]bool{}
	for _, path := range files {
		target, _ := filepath.EvalSymlinks(p.path(path))
		inside, _ := paths.Within(root, target)
		for _, name := range []string{path, inside} {
			for ; name != "."; name = filepath.Dir(name) {
				ignored[path] = ignored[path] || listed[name]
			}
		}
	}
	return ignored, nil
}

func isInRepository(dir string) bool {
	for ; !cache.StatOf(filepath.Join(dir, ".git")).Exists(); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return false
		}
	}
	return true
}
