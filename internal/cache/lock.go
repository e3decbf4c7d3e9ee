package cache

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"extbuild/internal/proc"
)

// Held is the result of waiting for a lock.
type Held struct {
	lock *flock.Flock
	// Exclusive is false where the file system has no locks, or the wait ran out.
	Exclusive bool
	Waited    bool
}

// Release lets the next process in. The kernel does the same when this one dies.
func (h Held) Release() { _ = h.lock.Unlock() }

// Lock takes a kernel lock on path, and calls waiting first if another process has it.
// The wait ends after $EXTBUILD_LOCK_TIMEOUT, or ten minutes.
func Lock(ctx context.Context, path string, waiting func()) (Held, error) {
	limit, err := proc.Duration("EXTBUILD_LOCK_TIMEOUT", 10*time.Minute)
	if err != nil {
		return Held{}, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return Held{}, err
	}
	held := Held{lock: flock.New(path, flock.SetPermissions(0o666))}
	if held.Exclusive, err = held.lock.TryLock(); held.Exclusive || err != nil {
		return held, nil //nolint:nilerr // the caller must do without the lock
	}
	if waiting != nil {
		waiting()
	}
	bounded, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	held.Waited = true
	held.Exclusive, _ = held.lock.TryLockContext(bounded, 20*time.Millisecond)
	return held, ctx.Err()
}
