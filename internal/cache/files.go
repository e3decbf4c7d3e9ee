package cache

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"extbuild/internal/paths"
)

// Files is one build's view of the file system. It reads each file at most once,
// and not at all if its Stat is the one that an earlier build saw. Relative paths
// start at the project's root. It is safe for concurrent use.
type Files struct {
	root    string
	writing sync.Mutex

	mu       sync.Mutex
	earlier  map[string]sighting
	seen     map[string]sighting
	listings map[string]map[string]bool
	unsteady string // a file that changed under this build
}

// A sighting is a file's state at one moment. A folder's content is its names.
type sighting struct {
	stat   Stat
	digest Digest
	at     time.Time
	// trusted means that any later edit will change stat. It is false for a file
	// that was written within the same clock tick in which it was read.
	trusted bool
	// scratch marks a file that the build made on its way, which no result needs.
	scratch bool
}

// NewFiles starts with nothing seen.
func NewFiles(root string) *Files {
	return &Files{root: root, seen: map[string]sighting{}, listings: map[string]map[string]bool{}}
}

// Root returns the folder at which relative paths start.
func (f *Files) Root() string { return f.root }

// Abs resolves a path against the project's root.
func (f *Files) Abs(path string) string { return paths.Under(f.root, path) }

// Digest returns the digest of a file's content, or zero if it cannot be read.
func (f *Files) Digest(path string) Digest { return f.sight(path).digest }

// Exists reports whether path exists, and makes the answer an input of the build.
func (f *Files) Exists(path string) bool { return f.sight(path).stat.Exists() }

func (f *Files) sight(path string) sighting {
	f.mu.Lock()
	s, ok := f.seen[path]
	earlier := f.earlier[path]
	f.mu.Unlock()
	if ok {
		return s
	}
	s = f.look(path, earlier)
	f.mu.Lock()
	defer f.mu.Unlock()
	if first, ok := f.seen[path]; ok {
		return first
	}
	f.seen[path] = s
	return s
}

// look reads the file unless its Stat proves that it is as it was before.
func (f *Files) look(path string, before sighting) sighting {
	abs := f.Abs(path)
	s := sighting{stat: StatOf(abs), scratch: before.scratch}
	if before.trusted && s.stat == before.stat {
		return before
	}
	s.at = time.Now()
	s.trusted = s.stat.olderThan(s.at)
	switch {
	case s.stat.IsDir:
		s.digest = Key(includableNames(abs)...)
	case s.stat.Exists():
		s.digest, _ = SumFile(abs)
	}
	if s.digest == before.digest && s.stat == before.stat && !before.at.IsZero() {
		s.at = before.at
	}
	return s
}

// includableNames leaves out what builds and Python write beside sources, so that
// running one's module does not make the next build look at everything again.
func includableNames(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		if name != "__pycache__" && !strings.HasPrefix(name, ".extbuild") &&
			!slices.Contains([]string{".so", ".o", ".d", ".py", ".pyi"}, filepath.Ext(name)) {
			names = append(names, name)
		}
	}
	return names
}

// Holds reports whether dir/name exists.
func (f *Files) Holds(dir, name string) bool { return len(f.Held(dir, []string{name})) > 0 }

// Held returns the names that exist under dir. It costs one listing per folder, however
// many names are asked for.
func (f *Files) Held(dir string, names []string) (held []string) {
	listing := f.listing(dir)
	for _, name := range names {
		first, rest, _ := strings.Cut(name, "/")
		if (listing[first] || first == "." || first == "..") && (rest == "" || f.Holds(dir+"/"+first, rest)) {
			held = append(held, name)
		}
	}
	return held
}

func (f *Files) listing(dir string) map[string]bool {
	f.mu.Lock()
	names, ok := f.listings[dir]
	f.mu.Unlock()
	if ok {
		return names
	}
	f.sight(dir)
	names = map[string]bool{}
	for _, name := range includableNames(f.Abs(dir)) {
		names[name] = true
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.listings[dir] = names
	return names
}

// Write makes an intermediate file hold content, and leaves it alone if it does.
func (f *Files) Write(path string, content []byte) error {
	f.writing.Lock()
	defer f.writing.Unlock()
	if f.Digest(path) != Sum(content) {
		if err := WriteFile(f.Abs(path), content); err != nil {
			return err
		}
	}
	f.Made(path)
	return nil
}

// Made notes that the build itself produced this intermediate file.
func (f *Files) Made(path string) Digest { return f.renew(path, true) }

// IsScratch reports whether the build itself produced this intermediate file.
func (f *Files) IsScratch(path string) bool { return f.sight(path).scratch }

// Published notes that the build itself produced this result.
func (f *Files) Published(path string) Digest { return f.renew(path, false) }

func (f *Files) renew(path string, scratch bool) Digest {
	f.mu.Lock()
	before := f.seen[path]
	f.mu.Unlock()
	s := f.look(path, before)
	s.scratch = scratch
	f.mu.Lock()
	defer f.mu.Unlock()
	f.seen[path] = s
	return s.digest
}

// SteadySince reports whether a file has held the content that Digest gives ever
// since start. If not, what was made from it is suspect, and Unsteady says so.
func (f *Files) SteadySince(path string, start time.Time) bool {
	s := f.sight(path)
	now := f.look(path, s)
	// Another build may write the runtime's sources again, with the same content.
	untouched := s.scratch || now.stat == s.stat && (s.at.Before(start) || s.stat.olderThan(start))
	return f.expect(path, now.digest == s.digest && untouched)
}

// PresentSince is SteadySince for a file whose content does not matter.
func (f *Files) PresentSince(path string, start time.Time) bool {
	return StatOf(f.Abs(path)).olderThan(start) || f.SteadySince(path, start)
}

// Distrust notes that something else wrote path while the build ran.
func (f *Files) Distrust(path string) { f.expect(path, false) }

func (f *Files) expect(path string, steady bool) bool {
	if !steady {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.unsteady = path
	}
	return steady
}

// Unsteady returns an input that changed while the build ran, or "" if none did.
func (f *Files) Unsteady() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	for path, s := range f.seen {
		if f.unsteady == "" && !s.scratch && !s.stat.IsDir && f.look(path, s).digest != s.digest {
			f.unsteady = path
		}
	}
	return f.unsteady
}

// StartOver forgets what was seen, for another try. Unchanged files are not read again.
func (f *Files) StartOver() {
	f.earlier, f.seen, f.listings, f.unsteady = f.seen, map[string]sighting{}, map[string]map[string]bool{}, ""
}

// ChangedSinceLastBuild returns the paths whose content the last build saw otherwise.
func (f *Files) ChangedSinceLastBuild(paths []string) (changed []string) {
	for _, path := range paths {
		if before, ok := f.earlier[path]; ok && before.digest != f.Digest(path) && !slices.Contains(changed, path) {
			changed = append(changed, path)
		}
	}
	return changed
}

// Changed reports whether anything that this build or the last one looked at is no longer
// as this one saw it. It is for a build that has ended.
func (f *Files) Changed() bool {
	for path := range f.earlier {
		f.sight(path)
	}
	for path, before := range f.seen {
		if !before.scratch {
			now := f.look(path, before)
			if f.seen[path] = now; now.digest != before.digest {
				return true
			}
		}
	}
	return false
}
