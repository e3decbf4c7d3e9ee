package build

import (
	"cmp"
	"context"
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"extbuild/internal/cache"
	"extbuild/internal/engine"
	"extbuild/internal/plan"
	"extbuild/internal/proc"
	"extbuild/toolchain"
)

// Someone who edits a C++ file again and again waits mostly for its headers. Precompiling
// them takes three times as long as reading them, so the first edit only leaves a note, the
// second precompiles beside its own compile, and later ones gain. It changes no object and
// no key, and on any doubt the compile runs without it.
const (
	preamblesPerBuild = 2 // a source and the glue; a checkout that changes many files is no edit
	preamblesKept     = 6 // each takes 20 MB or more
	preambleDir       = "preambles"
)

// A preamble is the first headers of one compile. Its folder is the note, and holds the
// precompiled header under a name that is new each time, and so stands for its content.
type preamble struct {
	*job
	compile plan.Compile
	text    string
	dir     string
}

// preambleOf returns nil unless the compile is due to an edit. The depfile is still the last build's.
func (j *job) preambleOf(c plan.Compile) *preamble {
	args := toolchain.Expand(slices.Concat(c.Compiler.Command, c.Flags), j.Root)
	if c.Language != toolchain.CXX || !c.Compiler.TakesPreamble(args) || len(c.Compiler.Launcher)+len(j.session.launcher) > 0 {
		return nil
	}
	edited := j.engine.Files.ChangedSinceLastBuild(readDepfile(j.engine.Files.Abs(c.Depfile())))
	if len(edited) == 0 {
		return nil
	}
	text := toolchain.PreambleFinder{Root: j.Root, Args: args, Compiler: c.Compiler, Lasting: func(path string) bool {
		return slices.Equal(edited, []string{c.Source}) || filepath.IsAbs(path) || strings.HasPrefix(path, plan.RuntimeDir)
	}}.Find(c.Source)
	if text == "" {
		return nil
	}
	return &preamble{j, c, text, filepath.Join(j.Work, preambleDir, cache.Key(append(args, text)...).String()[:16])}
}

// prepare returns the precompiled header if it is current, and else whether one is due.
func (p *preamble) prepare() (header string, due bool) {
	dir := p.engine.Files.Abs(p.dir)
	entries, err := os.ReadDir(dir)
	if err == nil && len(entries) == 0 {
		return "", p.precompiling.Add(1) <= preamblesPerBuild
	}
	if err == nil {
		header = filepath.Join(p.dir, strings.TrimSuffix(entries[0].Name(), toolchain.Precompiled))
		if outcome, current := p.engine.Recall(p.action(header)); current {
			_ = os.Chtimes(dir, time.Time{}, time.Now())
			if outcome.Rejected {
				return "", false
			}
			return header, false
		}
	}
	p.forget()
	_ = os.MkdirAll(dir, 0o777)
	return "", false
}

func (p *preamble) forget() { _ = os.RemoveAll(p.engine.Files.Abs(p.dir)) }

// precompile leaves a file in the folder, which is empty if the headers are unfit.
func (p *preamble) precompile(ctx context.Context) {
	_, _ = p.engine.Do(ctx, p.action(filepath.Join(p.dir, rand.Text()+".h")))
	all := p.engine.Files.Abs(filepath.Dir(p.dir))
	made, _ := fs.Glob(os.DirFS(all), "*/*")
	used := func(file string) int64 { return cache.StatOf(filepath.Join(all, filepath.Dir(file))).Modified }
	slices.SortFunc(made, func(a, b string) int { return cmp.Compare(used(b), used(a)) })
	for _, file := range made[min(len(made), preamblesKept):] {
		_ = os.RemoveAll(filepath.Join(all, filepath.Dir(file)))
	}
}

func (p *preamble) action(header string) *engine.Action {
	c, abs, file, depfile := p.compile, p.engine.Files.Abs, p.dir+".h", p.dir+".d"
	args := c.Compiler.Precompile(c.Flags, file, header, depfile)
	return &engine.Action{
		Title: "precompile the headers of " + shownSource(c), Key: append(p.toolKey(c.Compiler, args), p.text),
		SearchDirs: append(c.Compiler.SearchDirs(toolchain.Expand(args, p.Root)), filepath.Dir(c.Source)), Roots: p.Roots(),
		Run: func(ctx context.Context, run engine.Runner) (engine.Outcome, error) {
			if err := cache.WriteFile(abs(file), []byte(p.text)); err != nil {
				return engine.Outcome{}, err
			}
			defer os.Remove(abs(file))
			defer os.Remove(abs(depfile))
			var rehearsed proc.Output
			made, err := run(ctx, engine.Tool(args))
			if err == nil {
				rehearsal := engine.Tool(nil)
				rehearsal.Args, rehearsal.Stdin = c.Compiler.Rehearse(c.Flags, file)
				rehearsed, err = run(ctx, rehearsal)
			}
			outcome := engine.Outcome{Read: readDepfile(abs(depfile)), Rejected: err != nil || len(made.Stderr) > 0 || !toolchain.Rehearsed(string(rehearsed.Stdout))}
			if outcome.Rejected && ctx.Err() == nil {
				err = os.WriteFile(abs(header+toolchain.Precompiled), nil, 0o666)
			}
			return outcome, err
		},
	}
}

// try compiles with the precompiled header, and reports whether that gave the object. If the
// compiler has anything to say, it should say it of the source as the user wrote it.
func (p *preamble) try(ctx context.Context, run engine.Runner, header string) bool {
	out, err := run(ctx, engine.Tool(toolchain.WithPreamble(p.compile.Args(), header)))
	return err == nil && len(out.Stderr) == 0
}

// readDepfile returns the files that a compile read, as if it had had no preamble.
func readDepfile(path string) (read []string) {
	listed, _ := os.ReadFile(path)
	for _, file := range toolchain.ParseDepfile(string(listed)) {
		if !strings.Contains(file, plan.WorkDir) || !strings.Contains(file, "/"+preambleDir+"/") {
			read = append(read, toolchain.WithoutPreamble(file))
		}
	}
	return read
}
