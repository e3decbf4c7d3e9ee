package engine

import (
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
	Probed  []string     // names that were looked for, and perhaps not found
	// Rivals are the files that could have been found in place of those read, so that a
	// new header which shadows an old one is noticed.
	Rivals   []string
	Outputs  []cache.Digest
	Log      string
	Rejected bool
}

// readsRoot reports whether the run read from any root but the first, the work folder.
func (r record) readsRoot() bool {
	return slices.ContainsFunc(r.Read, func(path string) bool {
		return strings.HasPrefix(path, rootMark) && !strings.HasPrefix(path, rootMark+"0")
	})
}

func (e *Engine) key(a *Action) cache.Digest {
	words := []string{"action 2"}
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
		if before, after, found := strings.Cut(text, root); found && after[0] == '/' {
			return before + rootMark + strconv.Itoa(i) + after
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
	if e.content(a, read) != r.Content || !slices.Equal(mapped(e.rivals(a, read, r.Probed), a.abstract), r.Rivals) {
		return Outcome{}, false
	}
	if !r.Rejected && len(r.Outputs) != len(a.Outputs) {
		return Outcome{}, false
	}
	for i, digest := range r.Outputs {
		path := a.Outputs[i]
		if e.Files.Digest(path) != digest {
			if e.store.Restore(digest, e.Files.Abs(path)) != nil {
				e.made(a, path)
				return Outcome{}, false
			}
			e.noteKey(a)
		}
		e.made(a, path)
	}
	return Outcome{Read: read, Log: r.Log, Rejected: r.Rejected, Cached: true}, true
}

// record describes a finished run. It is steady if no input changed while it ran.
func (e *Engine) record(a *Action, outcome *Outcome, start time.Time) (r record, steady bool) {
	probed, more := e.unlisted(a, outcome.Read)
	read := slices.Concat(outcome.Read, more)
	outcome.Read = read
	rivals := e.rivals(a, read, probed)
	r = record{
		Read: mapped(read, a.abstract), Content: e.content(a, read), Probed: probed,
		Rivals: mapped(rivals, a.abstract), Log: outcome.Log, Rejected: outcome.Rejected,
	}
	steady = true
	for _, path := range slices.Concat(a.Inputs, read) {
		steady = e.Files.SteadySince(path, start) && steady
	}
	for _, path := range rivals {
		steady = e.Files.PresentSince(path, start) && steady
	}
	for _, path := range a.Outputs {
		if digest := e.made(a, path); !outcome.Rejected {
			r.Outputs = append(r.Outputs, digest)
			e.store.Keep(e.Files.Abs(path), digest)
		}
	}
	e.noteKey(a)
	return r, steady
}

func (e *Engine) made(a *Action, path string) cache.Digest {
	if a.InTree {
		return e.Files.Published(path)
	}
	return e.Files.Made(path)
}

func mapped(items []string, f func(string) string) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}
