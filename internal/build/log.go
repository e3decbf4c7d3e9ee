package build

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/kballard/go-shellquote"

	"extbuild/internal/term"
)

// A logger writes progress a whole line at a time. In a log each step has a line; on a
// terminal one line shows the steps that are running.
type logger struct {
	*sink
	label string // tells the interpreters of a matrix apart
}

type sink struct {
	w                io.Writer
	verbose, explain bool
	live             bool

	mu       sync.Mutex
	warned   map[string]bool
	running  []string
	finished int
	trace    *trace
}

func newLogger(o Options) *logger {
	s := &sink{w: o.Progress, verbose: o.Verbose, explain: o.Explain, warned: map[string]bool{}}
	if s.w == nil {
		s.w = io.Discard
	}
	s.live = term.Width(s.w) > 0 && !o.Verbose && !o.Explain
	if o.Trace != "" {
		s.trace = newTrace(o.fromUser(o.Trace))
	}
	return &logger{sink: s}
}

func (l *logger) labelled(label string) *logger { return &logger{l.sink, "[" + label + "] "} }

func (s *sink) print(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.write(text)
}

// warn prints text once, however many modules or interpreters it concerns.
func (s *sink) warn(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.warned[text] {
		s.warned[text] = true
		s.write(text)
	}
}

// write puts text above the line of running steps, and draws that again.
func (s *sink) write(text string) {
	if text = strings.TrimRight(text, "\n"); text != "" {
		text = term.Highlight(s.w, text) + "\n"
	}
	if s.live {
		text = term.EraseLine + text
		if len(s.running) > 0 {
			text += term.Fit(s.w, fmt.Sprintf("[%d done] %s", s.finished, strings.Join(s.running, ", ")))
		}
	}
	if text != "" {
		_, _ = io.WriteString(s.w, text)
	}
}

func (l *logger) Started(title string, why func() string) (finished func()) {
	title = l.label + title
	line := title
	if l.live {
		line = ""
	} else if l.explain {
		line += "\n  because " + why()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.running = append(l.running, title)
	l.write(line)
	endSpan := l.trace.begin(title)
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		i := slices.Index(l.running, title)
		l.running, l.finished = slices.Delete(l.running, i, i+1), l.finished+1
		l.write("")
		endSpan()
	}
}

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

// finish writes the trace, and returns the command's error, or else its own.
func (l *logger) finish(err error) error {
	if traceErr := l.trace.save(); err == nil {
		return traceErr
	}
	return err
}
