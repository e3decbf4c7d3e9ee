// Package diag defines the errors that users read. Each gives a cause and, where
// they are known, a place, another program's output and a hint.
package diag

import (
	"errors"
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Pos is a place in one of the user's files. Line is 0 for the file as a whole.
type Pos struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Error is a failure explained to the user.
type Error struct {
	Pos    Pos
	Cause  string
	Output string // what a compiler or an interpreter printed
	Hint   string
	Usage  bool // the command line or the config is wrong, not the code
}

// Failf reports a build, check or test that failed.
func Failf(pos Pos, format string, args ...any) *Error {
	return &Error{Pos: pos, Cause: fmt.Sprintf(format, args...)}
}

// Usagef reports a wrong command line or config.
func Usagef(pos Pos, format string, args ...any) *Error {
	return &Error{Pos: pos, Cause: fmt.Sprintf(format, args...), Usage: true}
}

// Hintf sets what the user can do about the error.
func (e *Error) Hintf(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// WithOutput attaches another program's words.
func (e *Error) WithOutput(output string) *Error {
	e.Output = strings.TrimRight(output, "\n")
	return e
}

func (e *Error) Error() string {
	text := e.Cause
	if e.Pos.File != "" {
		text = e.Pos.String() + ": " + text
	}
	if e.Output != "" {
		text += "\n" + e.Output
	}
	if e.Hint != "" {
		text += "\nhint: " + e.Hint
	}
	return text
}

// ExitStatus is 0 for no error, 2 for wrong usage and 1 for any other failure.
// Mage looks for a method of this name.
func (e *Error) ExitStatus() int {
	if e.Usage {
		return 2
	}
	return 1
}

// ExitStatus gives the process status for any error.
func ExitStatus(err error) int {
	if err == nil {
		return 0
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e.ExitStatus()
	}
	return 1
}

// Nearest returns the candidate that word most likely misspells, or "".
func Nearest(word string, candidates []string) string {
	best, bestDistance := "", max(2, len(word)/3)+1
	for _, candidate := range candidates {
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate)); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	return best
}
