package build

import (
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/kballard/go-shellquote"
)

// A logger writes progress a whole line at a time.
type logger struct {
	mu      sync.Mutex
	w       io.Writer
	verbose bool
}

func newLogger(o Options) *logger {
	if o.Progress == nil {
		return &logger{w: io.Discard}
	}
	return &logger{w: o.Progress, verbose: o.Verbose}
}

func (l *logger) print(text string) {
	if text = strings.TrimRight(text, "\n"); text != "" {
		l.mu.Lock()
		defer l.mu.Unlock()
		fmt.Fprintln(l.w, text)
	}
}

func (l *logger) Started(title string) { l.print(title) }

func (l *logger) Command(args []string) {
	if !l.verbose {
		return
	}
	shown := make([]string, len(args))
	for i, arg := range args {
		if shown[i] = arg; strings.Contains(arg, "\n") {
			shown[i] = "SCRIPT"
		}
	}
	l.print("  " + shellquote.Join(shown...))
}
