// Package engine runs actions in parallel over the cache. An action runs only if no
// earlier run had the same key and read the same content, and a run during which an
// input changed is never remembered.
package engine

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"extbuild/internal/cache"
	"extbuild/internal/diag"
	"extbuild/internal/proc"
	"extbuild/toolchain"
)

// Action is one step of a build.
type Action struct {
	Title string
	// Key holds all that the outputs depend on, apart from the content of files.
	Key []string
	// Inputs are the files that are known beforehand to matter. They need not exist.
	Inputs  []string
	Outputs []string
	// SearchDirs are where the action looks for the headers that it reads.
	SearchDirs []string
	// Roots are folders whose own names do not matter. Keys and records hold their
	// index instead, so that builds which differ only in these share their work.
	Roots []string
	// Urgent actions start first, because much else waits for them.
	Urgent bool
	// InTree marks outputs that lie among the user's files. They are results of the
	// build, and a run that fails does not remove them.
	InTree bool
	Run    func(ctx context.Context, run Runner) (Outcome, error)
}

// Runner runs a command in the project's root.
type Runner func(ctx context.Context, command proc.Command) (proc.Output, error)

// Outcome is what a run reports, and what a hit in the cache reports again.
type Outcome struct {
	Read []string // files that turned out to matter, such as headers
	Log  string
	// Rejected is a failure that is worth remembering. It leaves no outputs.
	Rejected bool
	Cached   bool
}

// Observer is told what the engine does. It must be safe for concurrent use.
type Observer interface {
	// Started may call why before it returns, to learn what made the action run.
	Started(title string, why func() string) (finished func())
	Command(args []string)
}

// Pool is what the builds of one project share when they run at once.
type Pool struct {
	Jobs int

	store   cache.Store
	slots   *slots
	running sync.Map // of *sync.Mutex, by key
	lookups sync.Map // of toolchain.Lookups, by the digest of a header
}

// NewPool returns a pool that runs at most jobs actions at a time.
func NewPool(store cache.Store, jobs int) *Pool {
	return &Pool{Jobs: jobs, store: store, slots: newSlots(jobs)}
}

// Engine serves one build.
type Engine struct {
	*Pool
	Files    *cache.Files
	Observer Observer
	// OnRead, if set, is told the inputs of each action. It must be safe for concurrent use.
	OnRead func(paths []string)
}

// Do brings the action's outputs up to date. Callers express the graph by calling it
// from one goroutine per independent action.
func (e *Engine) Do(ctx context.Context, a *Action) (Outcome, error) {
	outcome, err := e.do(ctx, a)
	if err == nil && e.OnRead != nil {
		e.OnRead(slices.Concat(a.Inputs, outcome.Read))
	}
	return outcome, err
}

// Recall is Do for an action that must not run. It reports whether the cache had the outcome.
func (e *Engine) Recall(a *Action) (Outcome, bool) { return e.replayAny(a, e.load(e.key(a))) }

func (e *Engine) replayAny(a *Action, records []record) (Outcome, bool) {
	for _, r := range records {
		if outcome, ok := e.replay(a, r); ok {
			return outcome, true
		}
	}
	return Outcome{}, false
}

func (e *Engine) do(ctx context.Context, a *Action) (Outcome, error) {
	key := e.key(a)
	// Of two equal actions, the second waits and finds the first one's record.
	shared, _ := e.running.LoadOrStore(key, &sync.Mutex{})
	lock := shared.(*sync.Mutex)
	lock.Lock()
	defer lock.Unlock()

	records := e.load(key)
	if outcome, ok := e.replayAny(a, records); ok {
		return outcome, nil
	}
	// An action that read an interpreter's headers is of no use to those for other
	// interpreters, so they need not wait for it.
	apart := len(records) > 0 && records[0].readsRoot()
	if apart {
		lock.Unlock()
	}
	outcome, start, err := e.run(ctx, a, records)
	if apart {
		lock.Lock()
		records = e.load(key)
	}
	if err != nil {
		e.lookAround(a, outcome.Read)
		return outcome, err
	}
	if r, steady := e.record(a, &outcome, start); steady {
		e.store.Save(key, append([]record{r}, records[:min(len(records), recordsPerKey-1)]...))
	}
	return outcome, nil
}

func (e *Engine) load(key cache.Digest) (records []record) {
	e.store.Load(key, &records)
	return records
}

func (e *Engine) run(ctx context.Context, a *Action, earlier []record) (outcome Outcome, start time.Time, err error) {
	if err := e.slots.acquire(ctx, a.Urgent); err != nil {
		return outcome, start, err
	}
	defer e.slots.release()
	defer e.Observer.Started(a.Title, func() string { return e.explain(a, earlier) })()
	for _, output := range a.Outputs {
		if !a.InTree {
			// Some tools would write into the old file, which a process may have loaded.
			_ = os.Remove(e.Files.Abs(output))
		}
		if err := os.MkdirAll(filepath.Dir(e.Files.Abs(output)), 0o777); err != nil {
			return outcome, start, diag.Failf(diag.Pos{File: output}, "cannot make its folder: %v", err).Hintf("check the free space and the permissions")
		}
	}
	start = time.Now()
	outcome, err = a.Run(ctx, func(ctx context.Context, command proc.Command) (proc.Output, error) {
		e.Observer.Command(command.Args)
		command.Dir = e.Files.Root()
		return proc.Run(ctx, command)
	})
	return outcome, start, err
}

// Tool returns the command of a compiler or a linker, whose messages can be parsed.
func Tool(args []string) proc.Command {
	return proc.Command{Args: args, Env: []string{toolchain.PlainMessages}}
}
