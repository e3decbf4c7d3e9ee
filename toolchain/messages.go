package toolchain

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"extbuild/internal/diag"
)

// Message is one error from a compiler.
type Message struct {
	Pos  diag.Pos
	Text string
	// Trail holds the other places that came with it, such as the call that
	// instantiated a template or expanded a macro.
	Trail []diag.Pos
}

var messageLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\S.*?):(\d+):(?:\d+:)? +(?:(fatal error|error|warning|note): )?(.*)`)
})

// ParseErrors picks the errors out of what a compiler printed under PlainMessages.
func ParseErrors(output string) (errors []Message) {
	// GCC prints "required from here" before an error; Clang, notes after it.
	var leading []diag.Pos
	afterError := false
	for line := range strings.Lines(output) {
		match := messageLine().FindStringSubmatch(line)
		if match == nil || strings.HasPrefix(line, "In file included from ") {
			continue
		}
		number, _ := strconv.Atoi(match[2])
		pos := diag.Pos{File: strings.TrimPrefix(match[1], "./"), Line: number}
		switch match[3] {
		case "error", "fatal error":
			errors = append(errors, Message{Pos: pos, Text: match[4], Trail: leading})
			leading, afterError = nil, true
		case "warning":
			leading, afterError = nil, false
		case "note":
			if afterError {
				last := &errors[len(errors)-1]
				last.Trail = append(last.Trail, pos)
			}
		default:
			leading = append(leading, pos)
		}
	}
	return errors
}

// cc: error: unrecognized command-line option '-std=c98'
var optionRefusal = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(?:\S+: )?error: (.*(?:'-|macro names? must).*)`)
})

// CompileError explains a failed compile of source by its first error.
func CompileError(source, output string) *diag.Error {
	errors := ParseErrors(output)
	refusal := optionRefusal().FindStringSubmatch(output)
	switch {
	case isFull(output):
		return diag.Failf(diag.Pos{File: source}, "cannot write the compiler's output").WithOutput(output).Hintf(fullHint)
	case len(errors) > 1 && isStrayByte(errors[0]) && isStrayByte(errors[1]):
		return diag.Failf(diag.Pos{File: errors[0].Pos.File}, "the compiler cannot read UTF-16").Hintf(encodingHint)
	case strings.Contains(output, "byte order mark detected"):
		return diag.Failf(diag.Pos{File: source}, "the compiler cannot read UTF-16").WithOutput(output).Hintf(encodingHint)
	case len(errors) == 0 && refusal != nil:
		return diag.Failf(diag.Pos{}, "the compiler refuses an option: %s", refusal[1]).
			Hintf("check the flags and defines of the config and of the environment, and --sanitize; -v shows the command")
	case len(errors) == 0:
		return diag.Failf(diag.Pos{File: source}, "the compiler failed").WithOutput(output).Hintf("-v shows the command; check the flags in the config and the environment")
	}
	first := errors[0]
	err := diag.Failf(first.Pos, "%s", first.Text).WithOutput(output)
	switch {
	case strings.HasSuffix(first.Text, "No such file or directory"), strings.HasSuffix(first.Text, "file not found"):
		return err.Hintf("install the library's development package, or add the header's folder to include-dirs")
	case strings.Contains(output, "C++20") || strings.Contains(first.Text, "'span'"):
		return err.Hintf("if the code is C++20, set cxx-std = 20 in the config, or CXXFLAGS=-std=c++20")
	}
	return err.Hintf("fix the first error and build again; -v shows the command")
}

const (
	fullHint     = "free some space, in the project's folder and in $TMPDIR"
	encodingHint = "save the file as UTF-8"
)

// isStrayByte recognises what GCC says of each half of a UTF-16 byte order mark.
func isStrayByte(m Message) bool {
	return m.Pos.Line == 1 && (m.Text == `stray '\377' in program` || m.Text == `stray '\376' in program`)
}

func isFull(output string) bool {
	return strings.Contains(output, "No space left on device") || strings.Contains(output, "Disk quota exceeded")
}

// OnlyCodeErrors reports whether a compile failed for the code that it read, and would
// again. A missing header, a full disk or a killed process may be gone next time.
func OnlyCodeErrors(output string) bool {
	return len(ParseErrors(output)) > 0 && !isFull(output) &&
		!strings.Contains(output, "fatal error") && !strings.Contains(output, "internal compiler error")
}

// LinkError explains a failed link.
func LinkError(module string, pos diag.Pos, output string) *diag.Error {
	// GNU ld and gold: "cannot find -lfoo". lld: "unable to find library -lfoo". mold: "library not found: foo".
	if m := regexp.MustCompile(`(?:cannot find -l|unable to find library -l|library not found: )([^\s:]+)`).FindStringSubmatch(output); m != nil {
		return diag.Failf(pos, "module %s needs the library %q, which the linker cannot find", module, m[1]).
			Hintf("install its development package, or add the folder of lib%s.so to library-dirs", m[1])
	}
	err := diag.Failf(pos, "cannot link module %s", module).WithOutput(output)
	if isFull(output) {
		return err.Hintf(fullHint)
	}
	if strings.Contains(output, "-fPIC") {
		return err.Hintf("compile that object or archive again with -fPIC, or link the shared library instead")
	}
	if strings.Contains(output, "multiple definition") || strings.Contains(output, "duplicate symbol") {
		return err.Hintf("define it in one source only; a function defined in a header must be inline, and sources with their own PyInit_ need no bind")
	}
	return err.Hintf("-v shows the command; check libraries, objects and ldflags")
}
