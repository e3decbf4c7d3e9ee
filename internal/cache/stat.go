package cache

import (
	"syscall"
	"time"
)

// Stat is the metadata that changes whenever a file does. No program can set
// Changed, so an edit that keeps the size and the modification time still shows.
// The zero value stands for a file that does not exist.
type Stat struct {
	Inode    uint64
	Size     int64
	Modified int64
	Changed  int64
	IsDir    bool
}

// StatOf follows symbolic links.
func StatOf(path string) Stat {
	var s syscall.Stat_t
	if syscall.Stat(path, &s) != nil {
		return observed(path, Stat{})
	}
	return observed(path, Stat{s.Ino, s.Size, s.Mtim.Nano(), s.Ctim.Nano(), s.Mode&syscall.S_IFMT == syscall.S_IFDIR})
}

// Exists reports whether there was a file.
func (s Stat) Exists() bool { return s != Stat{} }

// olderThan reports whether the last change surely came before t. Timestamps lag by
// up to a kernel tick, and by two seconds where they have no fraction.
func (s Stat) olderThan(t time.Time) bool {
	lag := 12 * time.Millisecond
	if s.Changed%int64(time.Second) == 0 {
		lag = 2 * time.Second
	}
	return s.Changed < t.Add(-lag).UnixNano()
}

type memo[T any] struct {
	Value   T
	Watched map[string]Stat
}

// Remember returns what ask returned the last time for key, unless one of the files
// that it named has changed since. An answer that names no files is not kept.
func Remember[T any](s Store, key Digest, ask func() (value T, watch []string, err error)) (T, error) {
	var old memo[T]
	current := s.Load(key, &old)
	for path, stat := range old.Watched {
		current = current && StatOf(path) == stat
	}
	if current {
		return old.Value, nil
	}
	start := time.Now()
	value, watch, err := ask()
	if err != nil || len(watch) == 0 {
		return value, err
	}
	fresh := memo[T]{value, map[string]Stat{}}
	for _, path := range watch {
		if fresh.Watched[path] = StatOf(path); !fresh.Watched[path].olderThan(start) {
			return value, nil // it may have changed after it was read
		}
	}
	s.Save(key, fresh)
	return value, nil
}
