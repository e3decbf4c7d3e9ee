package typed

import (
	"errors"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/internal/plan"
	"extbuild/toolchain"
)

// missingStatus is MISSING in generating.py.
const missingStatus = 3

// IsMissing reports whether a script failed because its generator is absent or too old.
func IsMissing(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == missingStatus
}

// MissingError says how to get the generator. cause is what the script printed.
func MissingError(m *plan.Module, cause string) error {
	install := shellquote.Join(m.Python.Path, "-m", "pip", "install") + " '" + For(m.Config).Requirement() + "'"
	err := diag.Failf(m.Config.Places.Of("sources"), "%s for %s", cause, m.Python.Path)
	if strings.HasSuffix(cause, "too old") {
		return err.Hintf("run %s", install)
	}
	return err.Hintf("run %s; or pass --install-requires, which leaves that environment alone", install)
}

// Error explains a generator's failure by the first place that it names.
func Error(m *config.Module, output string) error {
	patterns := []string{
		`(?m)^(?:\./)?(.+?\.pyi?):(\d+):(?:\d+:)* error: (.*)`,                                   // mypy
		`(?m)^(?:\./)?([^\n:]+?\.(?:py|pyx|pxd|pxi)):(\d+):\d+: (.*)`,                            // Cython
		`(?m)^ *File "(?:\./)?(.+?)", line (\d+)\n(?: .*\n)*((?:Syntax|Indentation|Tab)Error.*)`, // Python
	}
	for _, pattern := range patterns {
		if match := regexp.MustCompile(pattern).FindStringSubmatch(output); match != nil {
			line, _ := strconv.Atoi(match[2])
			err := diag.Failf(diag.Pos{File: filepath.Clean(match[1]), Line: line}, "%s", match[3])
			if match[0] != output {
				err = err.WithOutput(output)
			}
			if strings.Contains(match[3], "[import-") {
				return err.Hintf(`install the package or its stubs for this Python, or add compiler-args = ["--ignore-missing-imports"]`)
			}
			return err.Hintf("%s cannot compile this: fix the first error and build again", m.Compiler)
		}
	}
	return diag.Failf(m.Places.Of("sources"), "%s failed on %s", m.Compiler, m.Typed.Table).WithOutput(output).
		Hintf("-v shows the command; check compiler-args")
}

// Mentioned returns the files that a generator's errors name, for a watch to notice their repair.
func Mentioned(output string) (paths []string) {
	for _, match := range regexp.MustCompile(`(?m)^([^\n:]+\.(?:pyi?|pyx|pxd|pxi)):\d+:`).FindAllStringSubmatch(output, -1) {
		paths = append(paths, match[1])
	}
	return paths
}

// ParseDepfile returns the files that a script read, and those that it would have read had they existed.
func ParseDepfile(text string) []string {
	rules, absent, _ := strings.Cut(text, "\n# absent: ")
	paths := toolchain.ParseDepfile(rules + "\n")
	if absent != "" {
		paths = append(paths, strings.Split(strings.TrimSuffix(absent, "\n"), "\n# absent: ")...)
	}
	return paths
}
