package build

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"extbuild/internal/cache"
	"extbuild/internal/config"
	"extbuild/internal/paths"
	"extbuild/internal/plan"
)

// importedDir holds the modules that are made of lone source files. Beside its source, such
// a binary would outlive it, and be imported stale by a program without the hook.
const importedDir = plan.WorkDir + "/imported"

// Import is a request of the import hook, python/extbuild/rebuild.py.
type Import struct {
	Module  string
	Source  string // the one file that makes it; empty for a module of the config
	Receipt string // where to leave one, if anywhere
	Key     string // stands for the environment in the receipt
}

// ForImport builds a module that Python is about to import, which stands in for the trial.
// It returns an answer for the hook: the name and the absolute path of each binary, with
// NULs between. That is empty if the config has no such module.
func ForImport(ctx context.Context, o Options, request Import) (report *Report, answer string, err error) {
	o.NoImport = true
	if request.Source != "" {
		o.Name, o.Out = request.Module, importedDir
	}
	if report, answer, err = request.confirm(ctx, o); report != nil || err != nil {
		return report, answer, err
	}
	o.Targets = []string{request.target(o)}
	if report, err = Build(ctx, o); err != nil {
		return nil, "", err
	}
	_, _, _ = request.confirm(ctx, o) // without a receipt the next import only takes longer
	return report, answerFor(report), nil
}

func (r Import) target(o Options) string {
	return cmp.Or(paths.Shorten(o.Dir, r.Source), r.Module)
}

// confirm leaves a receipt if there is nothing to build. Otherwise it returns no report.
func (r Import) confirm(ctx context.Context, o Options) (report *Report, answer string, err error) {
	seen := &receipt{root: o.fromUser("."), store: cache.Open().Dir, files: map[string]cache.Stat{}, folders: map[string]string{}}
	cache.Observe(seen.add, func() { report, err = r.unchanged(ctx, o, seen) })
	if report == nil {
		return nil, "", err
	}
	answer = answerFor(report)
	if text, ok := seen.text(r.Key, answer, report); ok && r.Receipt != "" && ensureWorkDir(seen.root) == nil {
		_ = cache.WriteFile(r.Receipt, []byte(text)) // a read-only project does without
	}
	return report, answer, nil
}

func (r Import) unchanged(ctx context.Context, o Options, seen *receipt) (*Report, error) {
	program, _ := os.Executable()
	// A new compiler may appear in any folder of PATH.
	for _, path := range append(filepath.SplitList(os.Getenv("PATH")), program) {
		cache.StatOf(path)
	}
	if r.Source == "" {
		cache.StatOf(o.fromUser(config.FileName))
		cache.StatOf(o.fromUser(config.PyprojectName))
		project, err := config.Load(o.Dir)
		if err != nil {
			return nil, err
		}
		if known, _ := project.Select([]string{r.Module}); known == nil || project.Root != seen.root {
			return &Report{}, nil
		}
	}
	o.Targets = []string{r.target(o)}
	s, err := open(ctx, o)
	if err != nil {
		return nil, err
	}
	// Machines may share the folder, and no file tells their processors apart.
	_, seen.void = s.hiddenFacts()["the processor"]
	return s.unchanged(s.stamp(), cache.NewFiles(s.project.Root)), nil
}

func answerFor(report *Report) string {
	var fields []string
	for _, m := range report.Modules {
		if m.Path != "" {
			fields = append(fields, m.Name, paths.Abs("", m.Path))
		}
	}
	return strings.Join(fields, "\x00")
}

// A receipt lists all that was looked at to find a module current.
type receipt struct {
	root, store string
	void        bool

	mu      sync.Mutex
	files   map[string]cache.Stat
	folders map[string]string // the project's, with their names
	recent  []string          // files that could change again without a new Stat
}

func (r *receipt) add(path string, stat cache.Stat) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, known := r.files[path]; known || !filepath.IsAbs(path) || strings.HasPrefix(path, r.store+"/records/") {
		return
	}
	r.files[path] = stat
	settled := stat.Settled()
	if !stat.IsDir || !strings.HasPrefix(path+"/", r.root+"/") {
		if !settled {
			r.recent = append(r.recent, filepath.Clean(path))
		}
		return
	}
	// A project's folders change with each save and each build, and their names seldom do.
	entries, _ := os.ReadDir(path)
	names := []string{"."}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if r.folders[path] = strings.Join(names, "/"); !settled {
		r.files[path] = cache.Stat{Inode: 1} // matches nothing
	}
}

// text has five parts, with two NULs between them and one between the fields of each:
// the key; the answer; each file's path and state; each folder's path, state and names; "end".
func (r *receipt) text(key, answer string, report *Report) (text string, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// What a build has just published changes only by a rename, and that always shows.
	published := map[string]bool{}
	for _, m := range report.Modules {
		published[paths.Abs("", m.Path)], published[paths.Abs("", m.Stub)] = true, true
	}
	if r.void || slices.ContainsFunc(r.recent, func(path string) bool { return !published[path] }) {
		return "", false
	}
	var files, folders []string
	for _, path := range slices.Sorted(maps.Keys(r.files)) {
		stat := r.files[path]
		state := fmt.Sprint(stat.Inode, stat.Size, stat.Changed)
		if names, ok := r.folders[path]; ok {
			folders = append(folders, path, state, names)
		} else {
			files = append(files, path, state)
		}
	}
	return strings.Join([]string{key, answer, strings.Join(files, "\x00"), strings.Join(folders, "\x00"), "end"}, "\x00\x00"), true
}
