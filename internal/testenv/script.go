package testenv

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// Scripts runs each transcript in dir as a parallel subtest. Beside testscript's own,
// a transcript has these commands:
//
//	need PROGRAM | <header> | 3.14t | dev   skip without it; a version sets $PYTHON_3_14t, dev sets $DEV_PYTHON
//	need libclang-rt                        the same for the libraries of Clang's sanitizers and profiles
//	status N PROGRAM ARG...                 like exec, for a program that must exit with status N
//	replace FILE OLD NEW                    edit a file in place
//
// $PYTHON is the default interpreter, $SUFFIX its extension suffix, $ABI its ABI, $REPO
// the checkout, and $EXTBUILD_CACHE an empty cache. $SHARED_CACHE is that of all tests.
// The files of dir/common, if there is one, are copied in unless the transcript has its own.
func Scripts(t *testing.T, dir string) {
	python, environ := DefaultPython(t), Environ(t)
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(append(env.Vars, environ...), "TMPDIR="+env.Getenv("TMPDIR"))
			env.Vars = append(env.Vars, "SHARED_CACHE="+env.Getenv("EXTBUILD_CACHE"), "EXTBUILD_CACHE="+filepath.Join(env.WorkDir, ".cache"),
				"PYTHON="+python.Path, "SUFFIX="+python.Suffix, "ABI="+python.ABI, "REPO="+Root())
			env.Values[testKey{}] = env.T()
			return copyCommon(filepath.Join(dir, "common"), env.WorkDir)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"need": need, "status": status, "replace": replace},
	})
}

func copyCommon(from, to string) error {
	entries, _ := os.ReadDir(from)
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(from, entry.Name()))
		if _, absent := os.Stat(filepath.Join(to, entry.Name())); err == nil && absent != nil {
			err = os.WriteFile(filepath.Join(to, entry.Name()), content, 0o666)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func need(ts *testscript.TestScript, _ bool, args []string) {
	for _, what := range args {
		if !provide(ts, what) {
			if os.Getenv("CI") == "true" {
				ts.Fatalf("%s is missing, and CI must run every test", what)
			}
			ts.Value(testKey{}).(testscript.T).Skip("needs " + what)
		}
	}
}

type testKey struct{}

func provide(ts *testscript.TestScript, what string) bool {
	switch {
	case what == "dev":
		python, err := devPython()
		ts.Check(err)
		ts.Setenv("DEV_PYTHON", python)
		return true
	case what == "libclang-rt":
		path, _ := exec.CommandContext(context.Background(), "clang", "--rtlib=compiler-rt", "-print-libgcc-file-name").Output()
		_, err := os.Stat(strings.TrimSpace(string(path)))
		return err == nil
	case strings.HasPrefix(what, "<"):
		return hasHeader(strings.Trim(what, "<>"))
	case strings.HasPrefix(what, "3."):
		p := labelled(what)
		if p != nil {
			ts.Setenv("PYTHON_"+strings.ReplaceAll(what, ".", "_"), p.Path)
		}
		return p != nil
	}
	_, err := exec.LookPath(what)
	return err == nil
}

func status(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N PROGRAM ARG...")
	}
	got, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

func replace(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 || slices.Contains(args[:2], "") {
		ts.Fatalf("usage: replace FILE OLD NEW")
	}
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o666))
}
