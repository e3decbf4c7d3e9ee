package cache

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"extbuild/internal/diag"
)

const (
	// An entry's time of use is kept to within an hour, which spares most hits a write.
	useResolution = time.Hour
	trimInterval  = time.Hour
	maxIdle       = 30 * 24 * time.Hour
	defaultLimit  = "5G"
)

// The kinds of entry. A store removes nothing outside these folders.
const (
	records = "records"
	blobs   = "blobs"
	folders = "folders"
)

// Folder returns a place for a tree of files, which is trimmed as one entry.
func (s Store) Folder(key Digest) string {
	var path string
	_ = s.anywhere(func(s Store) error {
		path = s.place(folders, key)
		return unix.Access(filepath.Dir(path), unix.W_OK)
	})
	markUsed(path)
	return path
}

func markUsed(path string) {
	if now, stat := time.Now(), StatOf(path); stat.Exists() && now.Sub(time.Unix(0, stat.Modified)) > useResolution {
		_ = os.Chtimes(path, now, now)
	}
}

// Usage is what a store holds.
type Usage struct {
	Dir     string `json:"dir"`
	Entries int    `json:"entries"`
	Bytes   int64  `json:"bytes"`
	Limit   int64  `json:"limit"`
}

type entry struct {
	path  string
	bytes int64
	used  time.Time
}

// entries lists the store, most recently used first.
func (s Store) entries() (all []entry) {
	for _, kind := range []string{records, blobs, folders} {
		for _, shard := range "0123456789abcdef" {
			dir := filepath.Join(s.Dir, kind, string(shard))
			listed, _ := os.ReadDir(dir)
			for _, item := range listed {
				ours := new(Digest).UnmarshalText([]byte(item.Name())) == nil || strings.HasPrefix(item.Name(), TempPrefix)
				if info, err := item.Info(); err == nil && ours {
					path := filepath.Join(dir, item.Name())
					all = append(all, entry{path, sizeOf(path, info), info.ModTime()})
				}
			}
		}
	}
	slices.SortFunc(all, func(a, b entry) int { return b.used.Compare(a.used) })
	return all
}

func sizeOf(path string, info fs.FileInfo) (bytes int64) {
	if !info.IsDir() {
		return info.Size()
	}
	_ = filepath.Walk(path, func(_ string, info fs.FileInfo, _ error) error {
		if info != nil {
			bytes += info.Size()
		}
		return nil
	})
	return bytes
}

// Usage measures the store.
func (s Store) Usage() Usage {
	usage := Usage{Dir: s.Dir}
	for _, e := range s.entries() {
		usage.Entries++
		usage.Bytes += e.bytes
	}
	return usage
}

// Trim removes idle entries, then the least recently used until the rest fit in limit.
func (s Store) Trim(limit int64) error { return s.trim(limit, 0) }

// trim leaves folders that were used within spared, since a test may be running in one.
func (s Store) trim(limit int64, spared time.Duration) (err error) {
	for _, e := range s.entries() {
		idle := time.Since(e.used)
		if limit -= e.bytes; (limit < 0 || idle > maxIdle) && (idle >= spared || !StatOf(e.path).IsDir) {
			err = errors.Join(err, os.RemoveAll(e.path))
		}
	}
	return err
}

// TrimIfDue keeps the store within limit, at the cost of one sweep an hour.
func (s Store) TrimIfDue(limit int64) {
	marker := filepath.Join(s.Dir, records, "trimmed")
	if time.Since(time.Unix(0, StatOf(marker).Modified)) > trimInterval && os.WriteFile(marker, []byte("\n"), 0o666) == nil {
		_ = s.trim(limit, 2*useResolution) // what is left waits for the next sweep
	}
}

const sizeUnits = "KMGT"

// Limit returns the size in $EXTBUILD_CACHE_SIZE, such as 500M or 2.5GB, or else the default.
func Limit() (int64, error) {
	text := cmp.Or(os.Getenv("EXTBUILD_CACHE_SIZE"), defaultLimit)
	number, scale := strings.TrimSuffix(strings.ToUpper(text), "B"), 1.0
	if i := strings.IndexAny(number, sizeUnits); i >= 0 && i == len(number)-1 {
		for range strings.IndexByte(sizeUnits, number[i]) + 1 {
			scale *= 1000
		}
		number = number[:i]
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if bytes := value * scale; err == nil && bytes >= 0 && bytes < 1<<62 {
		return int64(bytes), nil
	}
	return 0, diag.Usagef(diag.Pos{}, "$EXTBUILD_CACHE_SIZE: %q is not a size", text).Hintf("write it as 500M or 10G")
}
