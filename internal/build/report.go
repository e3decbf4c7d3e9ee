package build

import (
	"fmt"
	"io"
	"strings"

	"github.com/kballard/go-shellquote"

	"extbuild/internal/diag"
)

// Report is the result of a command.
type Report struct {
	Modules []*ModuleReport `json:"modules"`
	Checked bool            `json:"-"`              // the modules were only checked
	Read    []string        `json:"read,omitempty"` // kept for Options.Read
}

// ModuleReport is the result for one module and one interpreter.
type ModuleReport struct {
	Name         string   `json:"name"`
	Python       string   `json:"python"`
	Path         string   `json:"path,omitempty"`
	Stub         string   `json:"stub,omitempty"`
	Glue         string   `json:"glue,omitempty"`
	Compiler     string   `json:"compiler,omitempty"` // of Python or Cython
	Changed      bool     `json:"changed"`
	Optimisation string   `json:"optimisation,omitempty"`
	GIL          string   `json:"gil,omitempty"`         // on or off after the import, on a free-threaded Python
	Failure      string   `json:"failure,omitempty"`     // why an optional module is left out
	Environment  []string `json:"environment,omitempty"` // what Python needs to load a sanitized module
	Bound        []Symbol `json:"bound,omitempty"`
	Skipped      []Symbol `json:"skipped,omitempty"`
	Warnings     []string `json:"warnings,omitempty"`
}

// Symbol is one declaration that was bound, or skipped for Reason.
type Symbol struct {
	Name   string   `json:"name"`
	Kind   string   `json:"kind"`
	Pos    diag.Pos `json:"place"`
	Reason string   `json:"reason,omitempty"`
	Hint   string   `json:"hint,omitempty"`
}

// localised restates the report's paths from the current folder.
func (s *session) localised(r *Report) *Report {
	if s.options.Read != nil {
		s.options.Read(r.Read)
		r.Read = nil
	}
	for _, m := range r.Modules {
		for _, path := range []*string{&m.Path, &m.Stub, &m.Glue} {
			if *path != "" {
				*path = s.shown(*path)
			}
		}
	}
	return r
}

// skipsShown bounds the list in a build's output. WriteSymbols has no bound.
const skipsShown = 12

// WriteSummary tells the user what came of a build or a check.
func (r *Report) WriteSummary(w io.Writer) {
	for _, m := range r.Modules {
		if m.Failure != "" {
			fmt.Fprintf(w, "left out %s (Python %s, optional)\n", m.Name, m.Python)
			continue
		}
		verb, facts := "up to date:", []string{"Python " + m.Python}
		if r.Checked {
			verb = "checked"
		} else if m.Changed {
			verb = "built"
			writeSkipped(w, m.Skipped[:min(len(m.Skipped), skipsShown)])
			if more := len(m.Skipped) - skipsShown; more > 0 {
				fmt.Fprintf(w, "and %d more, which `extbuild generate` lists\n", more)
			}
		}
		if m.Optimisation != "" {
			facts = append(facts, m.Optimisation)
		}
		if m.Glue != "" {
			facts = append(facts, fmt.Sprintf("%d bound, %d skipped", len(m.Bound), len(m.Skipped)))
		}
		if m.GIL != "" {
			facts = append(facts, "GIL "+m.GIL)
		}
		fmt.Fprintf(w, "%s %s (%s)\n", verb, m.Path, strings.Join(facts, ", "))
		if m.Environment != nil {
			fmt.Fprintf(w, "hint: start Python as `env %s python`\n", shellquote.Join(m.Environment...))
		}
	}
}

// WriteSymbols lists all that is bound and all that is skipped.
func (r *Report) WriteSymbols(w io.Writer) {
	for _, m := range r.Modules {
		if m.Glue == "" {
			fmt.Fprintf(w, "%s has no glue: %s\n", m.Name, m.whyNoGlue())
			continue
		}
		for _, s := range m.Bound {
			fmt.Fprintf(w, "%s: bound %s %s\n", s.Pos, s.Kind, s.Name)
		}
		writeSkipped(w, m.Skipped)
		fmt.Fprintf(w, "%s: %d bound, %d skipped; wrote %s\n", m.Name, len(m.Bound), len(m.Skipped), strings.TrimSuffix(m.Glue+" and "+m.Stub, " and "))
	}
}

func (m *ModuleReport) whyNoGlue() string {
	switch {
	case m.Failure != "":
		return "it is optional, and is left out"
	case m.Compiler != "":
		return m.Compiler + " translates it during the build"
	}
	return "its sources bring their own init function"
}

func writeSkipped(w io.Writer, skipped []Symbol) {
	for _, s := range skipped {
		fmt.Fprintf(w, "%s: skipped %s: %s\n", s.Pos, s.Name, s.Reason)
		if s.Hint != "" {
			fmt.Fprintf(w, "  hint: %s\n", s.Hint)
		}
	}
}
