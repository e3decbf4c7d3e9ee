package detect

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

type candidate struct{ path, origin string }

// All lists every interpreter that can be found, usable or not, most preferred first:
// the active environment, ./.venv, PATH, then those that conda, pyenv and uv keep.
func (f Finder) All(ctx context.Context) []*Python { return f.inspectAll(ctx, f.candidates()) }

func (f Finder) inspectAll(ctx context.Context, candidates []candidate) []*Python {
	found := make([]*Python, len(candidates))
	var group errgroup.Group
	group.SetLimit(2 * runtime.NumCPU())
	for i, c := range candidates {
		if target, known := f.behindShim(c.path); known && target == "" {
			found[i] = &Python{Path: c.path, Origin: c.origin, Problem: "no version that pyenv has selected provides it", Hint: "select one with `pyenv local`"}
			continue
		}
		group.Go(func() error {
			found[i] = f.Inspect(ctx, c.path, c.origin)
			return nil
		})
	}
	_ = group.Wait()
	// A wrapper script shows which interpreter it starts only once it has run.
	return distinct(found, func(p *Python) string { return identity(p.Path) })
}

// environments returns the interpreters that the user has put in front of PATH.
func (f Finder) environments() []candidate {
	var found []candidate
	for _, env := range []candidate{
		{os.Getenv("VIRTUAL_ENV"), "venv"}, {os.Getenv("CONDA_PREFIX"), "conda"}, {filepath.Join(f.Dir, ".venv"), "venv"},
	} {
		// A venv whose interpreter has gone still counts, so that it is reported.
		if python := filepath.Join(env.path, "bin", "python"); env.path != "" {
			if _, err := os.Lstat(python); err == nil {
				found = append(found, candidate{python, env.origin})
			}
		}
	}
	return found
}

func (f Finder) candidates() []candidate {
	found := f.environments()
	for _, dir := range pathDirs() {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if path := filepath.Join(dir, entry.Name()); isPythonName(entry.Name()) && isProgram(path) {
				if target, _ := f.behindShim(path); target != "" {
					path = target
				}
				found = append(found, candidate{path, "PATH"})
			}
		}
	}
	data := cmp.Or(os.Getenv("XDG_DATA_HOME"), underHome(".local/share"))
	found = append(found, installations("conda", condaPrefixes(data))...)
	found = append(found, installations("pyenv", subfolders(filepath.Join(pyenvRoot(), "versions")))...)
	found = append(found, installations("uv", subfolders(cmp.Or(os.Getenv("UV_PYTHON_INSTALL_DIR"), filepath.Join(data, "uv", "python"))))...)
	return distinct(found, func(c candidate) string { return identity(c.path) })
}

// distinct keeps the first item of each identity, and none whose identity is empty.
func distinct[T any](items []T, identify func(T) string) []T {
	seen := map[string]bool{"": true}
	return slices.DeleteFunc(items, func(item T) bool {
		id := identify(item)
		repeated := seen[id]
		seen[id] = true
		return repeated
	})
}

func unique(items []string) []string {
	return distinct(items, func(item string) string { return item })
}

// identity is equal for all names of one interpreter. A venv is one of its own,
// although its program is a link.
func identity(path string) string {
	if home := filepath.Dir(filepath.Dir(path)); exists(filepath.Join(home, "pyvenv.cfg")) {
		return home
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func condaPrefixes(data string) []string {
	listed, _ := os.ReadFile(underHome(".conda/environments.txt"))
	prefixes := strings.Split(string(listed), "\n")
	roots := []string{os.Getenv("MAMBA_ROOT_PREFIX"), filepath.Join(data, "mamba"), "/opt/conda"}
	for _, name := range []string{".conda", "micromamba", "miniforge3", "miniconda3", "anaconda3"} {
		roots = append(roots, underHome(name))
	}
	for _, root := range unique(roots) {
		prefixes = append(append(prefixes, root), subfolders(filepath.Join(root, "envs"))...)
	}
	return unique(prefixes)
}

func installations(origin string, prefixes []string) (found []candidate) {
	for _, prefix := range prefixes {
		if python, ok := pythonIn(prefix); ok {
			found = append(found, candidate{python, origin})
		}
	}
	return found
}

func pythonIn(prefix string) (string, bool) {
	for _, name := range []string{"python3", "python"} {
		if path := filepath.Join(prefix, "bin", name); isProgram(path) {
			return path, true
		}
	}
	return "", false
}

func subfolders(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths
}

// isPythonName accepts python, python3, python3.13t and python3.11d, but not python3-config.
func isPythonName(name string) bool {
	version, ok := strings.CutPrefix(name, "python")
	return ok && strings.Trim(strings.TrimRight(version, "td"), "0123456789.") == ""
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

func pathDirs() []string {
	return slices.DeleteFunc(unique(filepath.SplitList(os.Getenv("PATH"))), func(dir string) bool { return !filepath.IsAbs(dir) })
}

func onPathExcept(program, except string) (string, bool) {
	for _, dir := range pathDirs() {
		if path := filepath.Join(dir, program); filepath.Clean(dir) != except && isProgram(path) {
			return path, true
		}
	}
	return "", false
}

func underHome(path string) string {
	home, _ := os.UserHomeDir()
	return filepath.Join(cmp.Or(home, os.DevNull), path)
}
