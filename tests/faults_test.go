package tests

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"extbuild/internal/testenv"
)

// valueProject has the transcripts' common files: a module m whose value comes from value.c.
func valueProject(t *testing.T) *testenv.Project {
	t.Helper()
	p := testenv.NewProject(t, "")
	if err := os.CopyFS(p.Dir, os.DirFS("testdata/build/common")); err != nil {
		t.Fatal(err)
	}
	return p
}

func setValue(p *testenv.Project, value int) {
	p.Write("value.c", fmt.Sprintf("long value(void) { return %d; }\n", value))
}

func expectValue(p *testenv.Project, value int) {
	p.Run("python", "-S", "expect.py", fmt.Sprint(value))
}

// eventually waits for something that another process brings about.
func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// processesIn returns the names of the processes that work in dir.
func processesIn(dir string) (names []string) {
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		if target, _ := os.Readlink(link); target == dir {
			name, _ := os.ReadFile(filepath.Join(filepath.Dir(link), "comm"))
			names = append(names, strings.TrimSpace(string(name)))
		}
	}
	return names
}

func TestInterruptedBuildLeavesTheOldModuleAndNothingElse(t *testing.T) {
	t.Parallel()
	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 130} {
		p, temp := valueProject(t), t.TempDir()
		p.Env = append(p.Env, "TMPDIR="+temp)
		p.Run("extbuild", "build")
		// The compiler proper, a grandchild of extbuild, waits for a writer that never comes.
		if err := syscall.Mkfifo(p.Path("never.h"), 0o666); err != nil {
			t.Fatal(err)
		}
		p.Write("value.c", `#include "never.h"`)
		build := p.Command("extbuild", "build")
		build.Env = append(build.Env, "CFLAGS=-save-temps=obj")
		if err := build.Start(); err != nil {
			t.Fatal(err)
		}
		eventually(t, "the compiler runs", func() bool { return len(processesIn(p.Dir)) >= 3 })
		_ = build.Process.Signal(signal)
		if _ = build.Wait(); build.ProcessState.ExitCode() != status {
			t.Errorf("after %v: %v, want exit status %d", signal, build.ProcessState, status)
		}
		eventually(t, "no process is left", func() bool { return len(processesIn(p.Dir)) == 0 })
		if left, _ := os.ReadDir(temp); len(left) > 0 {
			t.Errorf("after %v, $TMPDIR holds %v", signal, left)
		}
		expectValue(p, 1)
	}
}

func TestProcessWithTheOldModuleKeepsRunning(t *testing.T) {
	t.Parallel()
	p := valueProject(t)
	p.Write("value.c", "static const char table[1 << 20] = {[900000] = 1}; volatile int at = 900000; long value(void) { return table[at]; }")
	p.Run("extbuild", "build")
	// Importing again runs the loaded code again.
	holder := p.Command("python", "-S", "-uc", "import sys, m; print(m.value); input(); del sys.modules['m']; import m; print(m.value)")
	resume, _ := holder.StdinPipe()
	output, _ := holder.StdoutPipe()
	if err := holder.Start(); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewScanner(output)
	lines.Scan()
	setValue(p, 2)
	p.Run("extbuild", "build")
	expectValue(p, 2)
	fmt.Fprintln(resume)
	lines.Scan()
	if err := holder.Wait(); err != nil || lines.Text() != "1" {
		t.Errorf("the old process printed %q and ended with %v", lines.Text(), err)
	}
}
