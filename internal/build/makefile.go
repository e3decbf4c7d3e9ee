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
	"strings"

	"extbuild/internal/cache"
	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/internal/makefile"
	"extbuild/internal/plan"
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
	const otherName = "write another with --file extbuild.mk, and run `make -f extbuild.mk`"
	if files.Exists(name) && !hasMark(files.Abs(name)) {
		return nil, notOurs(name).Hintf(otherName)
	}
	for _, preferred := range []string{"GNUmakefile", "makefile"} {
		if name == "Makefile" && files.Exists(preferred) && !hasMark(files.Abs(preferred)) {
			return nil, diag.Failf(diag.Pos{File: preferred}, "make would read this file, and not a Makefile beside it").Hintf(otherName)
		}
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

// glueForMake builds the modules that bind, since only a link shows what a library declares
// and lacks. It publishes nothing.
func (s *session) glueForMake(ctx context.Context, files *cache.Files) (map[string]*makefile.Glue, error) {
	if !slices.ContainsFunc(s.selected, func(m *config.Module) bool { return len(m.With(m.When).Bind) > 0 }) {
		return nil, nil
	}
	if err := s.targetChosen(ctx); err != nil {
		return nil, err
	}
	unlock, _, err := s.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := s.runGenerators(ctx, files); err != nil {
		return nil, err
	}
	jobs, err := s.jobs(files)
	if err != nil {
		return nil, err
	}
	jobs = slices.DeleteFunc(jobs, func(j *job) bool { return len(j.Config.Bind) == 0 })
	if err := each(ctx, jobs, (*job).make); err != nil {
		return nil, err
	}
	glue := map[string]*makefile.Glue{}
	for _, j := range jobs {
		if j.failure != nil {
			return nil, j.failure // even an optional module needs its glue
		}
		if glue[j.Config.Name], err = j.glueForMake(); err != nil {
			return nil, err
		}
	}
	if path := files.Unsteady(); path != "" {
		return nil, keepsChanging(path)
	}
	return glue, nil
}

func (j *job) glueForMake() (g *makefile.Glue, err error) {
	g = &makefile.Glue{Language: config.LanguageOf(j.report.Glue), Stub: j.stub}
	for _, c := range j.compiles {
		if file, ok := strings.CutPrefix(c.Source, plan.RuntimeDir+"/"); ok {
			g.Runtime = append(g.Runtime, file)
		}
	}
	// The system's headers differ between machines, so only those that are bound count.
	for _, header := range j.headers {
		named := slices.ContainsFunc(j.Config.Bind, func(bound string) bool {
			return header == bound || config.OnIncludePath(bound) && strings.HasSuffix(header, "/"+strings.Trim(bound, "<>"))
		})
		if (named || !filepath.IsAbs(header)) && !j.engine.Files.IsScratch(filepath.Clean(header)) && j.engine.Files.Exists(header) {
			g.Headers = append(g.Headers, header)
		}
	}
	g.Text, err = os.ReadFile(j.engine.Files.Abs(j.report.Glue))
	return g, err
}
