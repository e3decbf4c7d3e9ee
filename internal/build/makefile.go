package build

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"extbuild/internal/cache"
	"extbuild/internal/diag"
	"extbuild/internal/makefile"
)

// Makefile writes a Makefile in the project's root, under name or the usual one, and the
// files that it needs. It returns the paths that make up the two.
func Makefile(ctx context.Context, o Options, name string) ([]string, error) {
	if name = cmp.Or(name, "Makefile"); name != filepath.Base(name) {
		return nil, diag.Usagef(diag.Pos{}, "--file takes a name, not a path").Hintf("the Makefile is written beside the config")
	}
	s, err := load(o)
	if err != nil {
		return nil, err
	}
	files := cache.NewFiles(s.project.Root)
	if files.Exists(name) && !hasMark(files.Abs(name)) {
		return nil, notOurs(name).Hintf("write another with --file extbuild.mk, and run `make -f extbuild.mk`")
	}
	if files.Exists(makefile.Dir) && !hasMark(files.Abs(makefile.Helper)) {
		return nil, notOurs(makefile.Dir).Hintf("rename it: a Makefile keeps its glue there")
	}
	glue, err := s.glueForMake(ctx, files)
	if err != nil {
		return nil, err
	}
	text, written, err := makefile.Render(s.project, s.selected, glue)
	if err != nil {
		return nil, err
	}
	// The helper comes first, to mark the folder, and the digests last, to vouch for the rest.
	rest := slices.DeleteFunc(slices.Sorted(maps.Keys(written)), func(path string) bool { return path == makefile.Inputs })
	written[name] = []byte(text)
	for _, path := range slices.Concat([]string{makefile.Helper, name}, rest, []string{makefile.Inputs}) {
		if old, err := os.ReadFile(files.Abs(path)); err == nil && bytes.Equal(old, written[path]) {
			continue // make would compile everything again for a newer file
		}
		if err := cache.WriteFile(files.Abs(path), written[path]); err != nil {
			return nil, cannotWrite(path, err)
		}
	}
	return []string{s.shown(name), s.shown(makefile.Dir)}, removeUnused(s.project.Root, written)
}

// removeUnused removes the glue and the stubs of modules that are gone.
func removeUnused(root string, used map[string][]byte) error {
	return fs.WalkDir(os.DirFS(root), makefile.Dir, func(path string, _ fs.DirEntry, err error) error {
		if _, ok := used[path]; err == nil && !ok && hasMark(filepath.Join(root, path)) {
			return os.Remove(filepath.Join(root, path))
		}
		return err
	})
}

func (s *session) glueForMake(context.Context, *cache.Files) (map[string]*makefile.Glue, error) {
	for _, m := range s.selected {
		if len(m.Bind) > 0 {
			return nil, diag.Usagef(m.Places.Of("bind"), "bind: a Makefile cannot hold glue yet")
		}
	}
	return nil, nil
}
