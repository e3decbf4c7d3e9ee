// Package build carries out extbuild's commands, for the command line and for Mage
// alike. A build that returns no error has published modules that import and are
// current; one that fails has left the published files as they were.
package build

import (
	"bytes"
	"io"
	"os"
	"strings"

	"extbuild/detect"
	"extbuild/internal/cache"
	"extbuild/internal/diag"
	"extbuild/internal/paths"
	"extbuild/internal/plan"
)

// Options are what the user asked for. The zero value builds the current project.
type Options struct {
	Dir      string   // as if started here
	Targets  []string // files, or the names of configured modules
	Name     string   // of the module that is made of files
	Python   string
	Out      string
	Jobs     int
	Debug    bool
	Sanitize string // as -fsanitize takes it
	PGO      string // the shell command whose profile guides the optimiser

	Compiler        string // of the Python files among Targets
	InstallRequires bool   // a missing generator goes in a cached venv

	Progress io.Writer // for progress and warnings; nil discards them
	Verbose  bool
	Explain  bool
	Trace    string // the file for a timeline

	// For commands that build on the way to something else:
	Interpreter *detect.Python // in place of Python
	Compilers   *plan.Tools    // in place of $CC and $CXX
	LDFlags     []string
	NoImport    bool                 // audit the binaries, but leave importing them to the caller
	Read        func(paths []string) // is told the files that compiling and linking read
}

// checkReplaceable keeps a report from taking the place of a source, as when a flag's value was forgotten.
func (o Options) checkReplaceable(flag, path, start string) error {
	if path == "" || strings.HasPrefix(path, "/dev/") || cache.StatOf(o.fromUser(path)).Size == 0 {
		return nil
	}
	if text, _ := os.ReadFile(o.fromUser(path)); bytes.HasPrefix(text, []byte(start)) {
		return nil
	}
	return diag.Usagef(diag.Pos{File: path}, "%s would replace this, which is not an earlier report", flag).Hintf("put the name of a new file after %s", flag)
}

// fromUser makes a path on the command line absolute.
func (o Options) fromUser(path string) string { return paths.Abs(o.Dir, path) }

// fromRoot restates a path on the command line for commands that run in the root.
func (s *session) fromRoot(path string) string {
	if path == "" {
		return ""
	}
	return paths.Shorten(s.project.Root, s.options.fromUser(path))
}

// shown returns a project's path as the user would type it in the current folder.
func (s *session) shown(path string) string { return paths.Shown(paths.Abs(s.project.Root, path)) }
