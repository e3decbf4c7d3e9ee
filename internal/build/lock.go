package build

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"extbuild/internal/cache"
	"extbuild/internal/diag"
	"extbuild/internal/plan"
)

// abandonedAfter is the age at which a private work folder is taken for that of a killed build.
const abandonedAfter = 24 * time.Hour

// lock keeps other builds out of the work folder. Where there are no locks, or another
// build holds this one too long, the session gets a work folder of its own instead.
func (s *session) lock(ctx context.Context) (unlock func(), waited bool, err error) {
	work := filepath.Join(s.project.Root, plan.WorkDir)
	if err := ensureWorkDir(s.project.Root); err != nil {
		return nil, false, err
	}
	held, err := cache.Lock(ctx, filepath.Join(work, "lock"), func() { s.log.print("waiting for another build of this project") })
	if err != nil {
		return nil, false, err
	}
	cache.Sweep(work, abandonedAfter)
	if held.Exclusive {
		return held.Release, held.Waited, nil
	}
	s.private = cache.TempName(plan.WorkDir)
	s.usePrivateFolder()
	return func() { _ = os.RemoveAll(filepath.Join(s.project.Root, s.private)) }, held.Waited, nil
}

func (s *session) usePrivateFolder() {
	if s.private != "" {
		for _, m := range slices.Concat(s.modules, s.libraries) {
			m.Work = s.private + strings.TrimPrefix(m.Work, plan.WorkDir)
		}
	}
}

func ensureWorkDir(root string) error {
	work := filepath.Join(root, plan.WorkDir)
	if ignore := filepath.Join(work, ".gitignore"); !cache.StatOf(ignore).Exists() {
		if err := cache.WriteFile(ignore, []byte("*\n")); err != nil {
			return diag.Failf(diag.Pos{File: work}, "cannot write here: %v", err).Hintf("build in a folder that you may write to, and that has space")
		}
	}
	return nil
}
