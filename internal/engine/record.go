package engine

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"extbuild/internal/cache"
)

// recordsPerKey bounds how many sets of headers are remembered for one command and
// source. It leaves room for every supported Python, twice.
const recordsPerKey = 20

// A record is one run of an action.
type record struct {
	Read    []string
	Content cache.Digest // of what was read
	// Rivals digests the files that could have been found in place of those read, so
	// that a new header which shadows an old one is noticed.
	Rivals   cache.Digest
	Outputs  []cache.Digest
	Log      string
	Rejected bool
}

func (e *Engine) key(a *Action) cache.Digest {
	words := []string{"action 1"}
	for _, word := range a.Key {
		words = append(words, a.abstract(word))
	}
	return cache.Key(append(words, e.content(a, a.Inputs).String())...)
}

func (e *Engine) content(a *Action, paths []string) cache.Digest {
	words := make([]string, 0, 2*len(paths))
	for _, path := range paths {
		digest := e.Files.Digest(path)
		words = append(words, a.abstract(path), string(digest[:]))
	}
	return cache.Key(words...)
}

// rootMark cannot occur in a path or an argument.
const rootMark = "\x00"

func (a *Action) abstract(text string) string {
	for i, root := range a.Roots {
		if before, found := strings.CutSuffix(text, root); found {
			return before + rootMark + strconv.Itoa(i)
		}
		if before, after, found := strings.Cut(text, root+"/"); found {
			return before + rootMark + strconv.Itoa(i) + "/" + after
		}
	}
	return text
}

func (a *Action) concrete(text string) string {
	before, marked, found := strings.Cut(text, rootMark)
	if !found {
		return text
	}
	index, _, _ := strings.Cut(marked, "/")
	if i, err := strconv.Atoi(index); err == nil && i >= 0 && i < len(a.Roots) {
		return before + a.Roots[i] + marked[len(index):]
	}
	return text
}

// replay restores the outputs of an earlier run, if it read what a new one would.
func (e *Engine) replay(a *Action, r record) (Outcome, bool) {
	read := mapped(r.Read, a.concrete)
	if e.content(a, read) != r.Content || cache.Key(mapped(e.rivals(a, read), a.abstract)...) != r.Rivals {
		return Outcome{}, false
	}
	if !r.Rejected && len(r.Outputs) != len(a.Outputs) {
		return Outcome{}, false
	}
	for i, digest := range r.Outputs {
		path := a.Outputs[i]
		if e.Files.Digest(path) != digest && e.store.Restore(digest, e.Files.Abs(path)) != nil {
			return Outcome{}, false
		}
		e.Files.Made(path)
	}
	return Outcome{Read: read, Log: r.Log, Rejected: r.Rejected, Cached: true}, true
}

// record describes a finished run. It is steady if no input changed while it ran.
func (e *Engine) record(a *Action, outcome Outcome, start time.Time) (r record, steady bool) {
	rivals := e.rivals(a, outcome.Read)
	r = record{
		Read: mapped(outcome.Read, a.abstract), Content: e.content(a, outcome.Read),
		Rivals: cache.Key(mapped(rivals, a.abstract)...), Log: outcome.Log, Rejected: outcome.Rejected,
	}
	steady = true
	for _, path := range slices.Concat(a.Inputs, outcome.Read) {
		steady = e.Files.SteadySince(path, start) && steady
	}
	for _, path := range rivals {
		steady = e.Files.PresentSince(path, start) && steady
	}
	for _, path := range a.Outputs {
		if digest := e.Files.Made(path); !outcome.Rejected {
			r.Outputs = append(r.Outputs, digest)
			e.store.Keep(e.Files.Abs(path), digest)
		}
	}
	return r, steady
}

// rivals returns the files on the search path that have the name of one that was
// read. A depfile lists only the lookups that succeeded; this covers the others.
func (e *Engine) rivals(a *Action, read []string) (paths []string) {
	if len(a.SearchDirs) == 0 {
		return nil
	}
	var dirs, names []string
	for _, dir := range a.SearchDirs {
		dirs = append(dirs, filepath.Clean(dir))
	}
	searched := len(dirs)
	wasRead := map[string]bool{}
	for _, path := range read {
		path = filepath.Clean(path)
		wasRead[path] = true
		if e.Files.IsScratch(path) {
			continue
		}
		installed := false
		for _, dir := range dirs[:searched] {
			if name, ok := strings.CutPrefix(path, dir+"/"); ok {
				names, installed = append(names, name), filepath.IsAbs(dir)
			} else if dir == "." && !filepath.IsAbs(path) {
				names = append(names, path)
			}
		}
		// #include "…" looks beside the including file first.
		if dir := filepath.Dir(path); !installed && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	for _, dir := range dirs {
		for _, name := range names {
			if e.Files.Holds(dir, name) && !wasRead[filepath.Join(dir, name)] {
				paths = append(paths, filepath.Join(dir, name))
			}
		}
	}
	return paths
}

func mapped(items []string, f func(string) string) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}
