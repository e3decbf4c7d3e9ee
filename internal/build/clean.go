package build

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"extbuild/internal/cache"
	"extbuild/internal/diag"
	"extbuild/internal/plan"
)

// ledger has a file for each path that was published, with the digest that it had then.
const ledger = plan.WorkDir + "/published"

func ledgerEntry(path string) string { return filepath.Join(ledger, cache.Key(path).String()[:16]) }

// enter notes in the ledger that extbuild wrote path, as it is now.
func enter(files *cache.Files, path string) error {
	if err := files.Write(ledgerEntry(path), []byte(files.Digest(path).String()+" "+path)); err != nil {
		return cannotWrite(ledger, err)
	}
	return nil
}

// Clean removes the work folder and the files that extbuild wrote outside it. It returns
// what it removed.
func Clean(ctx context.Context, o Options) (removed []string, err error) {
	s := &session{options: o, log: newLogger(o)}
	if s.project, err = o.projectToClean(); err != nil {
		return nil, err
	}
	unlock, _, err := s.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	files := cache.NewFiles(s.project.Root)
	for _, path := range s.written(files) {
		if err := os.Remove(files.Abs(path)); err != nil {
			return removed, cannotRemove(path, err)
		}
		if !strings.HasPrefix(path, plan.WorkDir+"/") {
			removed = append(removed, s.shown(path))
		}
	}
	if err := os.RemoveAll(files.Abs(plan.WorkDir)); err != nil {
		return removed, cannotRemove(plan.WorkDir, err)
	}
	return append(removed, s.shown(plan.WorkDir)), nil
}

func cannotRemove(path string, err error) error {
	return diag.Failf(diag.Pos{File: path}, "cannot remove this: %v", err).Hintf("check the permissions; a build under sudo leaves files that belong to root")
}

// written returns the files that bear extbuild's mark, or are as the ledger has them.
func (s *session) written(files *cache.Files) (paths []string) {
	entries, _ := os.ReadDir(files.Abs(ledger))
	for _, entry := range entries {
		text, _ := os.ReadFile(files.Abs(filepath.Join(ledger, entry.Name())))
		digest, path, _ := strings.Cut(string(text), " ")
		if files.Exists(path) && (IsOurs(files.Abs(path)) || files.Digest(path).String() == digest) {
			paths = append(paths, path)
		}
	}
	for _, m := range s.project.Modules {
		dir := filepath.Dir(plan.Stem(s.project.Root, m, s.fromRoot(s.options.Out)))
		cache.Sweep(files.Abs(dir), 0)
		siblings, _ := os.ReadDir(files.Abs(dir))
		for _, sibling := range siblings {
			path := filepath.Join(dir, sibling.Name())
			if strings.HasPrefix(strings.TrimPrefix(sibling.Name(), cache.TempPrefix), filepath.Base(m.ImportPath())+".") && IsOurs(files.Abs(path)) {
				paths = append(paths, path)
			}
		}
	}
	if s.ownsDatabase() {
		paths = append(paths, databaseName)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
