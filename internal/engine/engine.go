// Package engine runs actions in parallel over the cache. An action runs only if no
// earlier run had the same key and read the same content, and a run during which an
// input changed is never remembered.
package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"extbuild/internal/cache"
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
	Started(title string)
	Command(args []string)
}

// Engine serves one build of one project.
type Engine struct {
	Files *cache.Files

	store    cache.Store
	root     string
	slots    *slots
	observer Observer
	running  sync.Map // of *sync.Mutex, by key
}

// New returns an engine that runs at most jobs actions at a time.
func New(root string, store cache.Store, files *cache.Files, jobs int, observer Observer) *Engine {
	return &Engine{Files: files, store: store, root: root, slots: newSlots(jobs), observer: observer}
}

// Do brings the action's outputs up to date. Callers express the graph by calling it
// from one goroutine per independent action.
func (e *Engine) Do(ctx context.Context, a *Action) (Outcome, error) {
	key := e.key(a)
	// Of two equal actions, the second waits and finds the first one's record.
	lock, _ := e.running.LoadOrStore(key, &sync.Mutex{})
	lock.(*sync.Mutex).Lock()
	defer lock.(*sync.Mutex).Unlock()

	var records []record
	e.store.Load(key, &records)
	for _, r := range records {
		if outcome, ok := e.replay(a, r); ok {
			return outcome, nil
		}
	}
	if err := e.slots.acquire(ctx, a.Urgent); err != nil {
		return Outcome{}, err
	}
	start := time.Now()
	outcome, err := e.run(ctx, a)
	e.slots.release()
	if err != nil {
		return outcome, err
	}
	if r, steady := e.record(a, outcome, start); steady {
		e.store.Save(key, append([]record{r}, records[:min(len(records), recordsPerKey-1)]...))
	}
	return outcome, nil
}

func (e *Engine) run(ctx context.Context, a *Action) (Outcome, error) {
	e.observer.Started(a.Title)
	for _, output := range a.Outputs {
		// Some tools would write into the old file, which a process may have loaded.
		_ = os.Remove(e.Files.Abs(output))
		if err := os.MkdirAll(filepath.Dir(e.Files.Abs(output)), 0o777); err != nil {
			return Outcome{}, fmt.Errorf("%s: %w", a.Title, err)
		}
	}
	return a.Run(ctx, func(ctx context.Context, command proc.Command) (proc.Output, error) {
		e.observer.Command(command.Args)
		command.Dir = e.root
		return proc.Run(ctx, command)
	})
}

// Tool returns the command of a compiler or a linker, whose messages can be parsed.
func Tool(args []string) proc.Command {
	return proc.Command{Args: args, Env: []string{toolchain.PlainMessages}}
}
