package tests

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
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
	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 130, syscall.SIGKILL: -1} {
		p, temp := valueProject(t), t.TempDir()
		p.Env = append(p.Env, "TMPDIR="+temp)
		p.Run("extbuild", "build")
		// The compiler proper, a grandchild of extbuild, waits for text that never comes.
		if err := syscall.Mkfifo(p.Path("never.h"), 0o666); err != nil {
			t.Fatal(err)
		}
		p.Write("value.c", `#include "never.h"`)
		build := p.Command("extbuild", "build", "-j1")
		// Without -pipe the compiler has a temporary file by then.
		p.Write("compiler", "#!/bin/sh\nfor word; do shift; [ \"$word\" = -pipe ] || set -- \"$@\" \"$word\"; done\nexec cc \"$@\"\n")
		p.Run("chmod", "+x", "compiler")
		build.Env = append(build.Env, "CC=./compiler")
		if err := build.Start(); err != nil {
			t.Fatal(err)
		}
		// A compiler that is still starting would make its file anew, after its driver has removed it.
		pipe := awaitReader(t, p.Path("never.h"))
		if temporary, _ := os.ReadDir(temp); len(temporary) == 0 || !slices.Contains(processesIn(p.Dir), "cc1") {
			t.Errorf("the compiler should be running, with a temporary file")
		}
		_ = build.Process.Signal(signal)
		if _ = build.Wait(); build.ProcessState.ExitCode() != status {
			t.Errorf("after %v: %v, want exit status %d", signal, build.ProcessState, status)
		}
		eventually(t, "no process is left", func() bool { return len(processesIn(p.Dir)) == 0 })
		if left, _ := os.ReadDir(temp); len(left) > 0 {
			t.Errorf("after %v, $TMPDIR holds %v", signal, left)
		}
		_ = pipe.Close()
		expectValue(p, 1)
	}
}

// awaitReader returns the writing end of a named pipe, once something has opened the other.
func awaitReader(t *testing.T, path string) (pipe *os.File) {
	t.Helper()
	eventually(t, "it reads the pipe", func() bool {
		pipe, _ = os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0)
		return pipe != nil
	})
	return pipe
}

func TestASecondSignalEndsABuildThatIsStuck(t *testing.T) {
	t.Parallel()
	p := valueProject(t)
	if err := syscall.Mkfifo(p.Path("flags"), 0o666); err != nil {
		t.Fatal(err)
	}
	build := p.Command("extbuild", "build")
	build.Env = append(build.Env, "CFLAGS=@flags")
	if err := build.Start(); err != nil {
		t.Fatal(err)
	}
	defer awaitReader(t, p.Path("flags")).Close()
	eventually(t, "it ends", func() bool {
		_ = build.Process.Signal(syscall.SIGTERM)
		return len(processesIn(p.Dir)) == 0
	})
	_ = build.Wait()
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

func TestTwentyBuildsAtOnceCompileOnce(t *testing.T) {
	t.Parallel()
	p := valueProject(t)
	p.OwnCache()
	outputs := make([]string, 20)
	var group sync.WaitGroup
	for i := range outputs {
		build := p.Command("extbuild", "build")
		group.Go(func() {
			out, err := build.CombinedOutput()
			if outputs[i] = string(out); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
	group.Wait()
	if n := strings.Count(strings.Join(outputs, ""), "compile value.c"); n != 1 {
		t.Errorf("value.c was compiled %d times", n)
	}
	expectValue(p, 1)
}

func TestKillAtAnyMomentLeavesAWholeModule(t *testing.T) {
	t.Parallel()
	p, random := valueProject(t), rand.New(rand.NewPCG(1, 2))
	p.OwnCache()
	p.Run("extbuild", "build")
	setValue(p, 2)
	start := time.Now()
	p.Run("extbuild", "build")
	whole, killed := time.Since(start), 0
	for value := 3; value < 28; value++ {
		setValue(p, value)
		build := p.Command("extbuild", "build")
		if err := build.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Duration(random.Int64N(int64(whole))))
		if _ = build.Process.Kill(); build.Wait() != nil {
			killed++
		}
		p.Run("python", "-S", "-c", fmt.Sprintf("import m; assert m.value in (%d, %d)", value-1, value))
		p.Run("extbuild", "build")
		expectValue(p, value)
	}
	if killed == 0 {
		t.Error("every build ended before it was killed")
	}
}

func TestFullOrReadOnlyDisk(t *testing.T) {
	t.Parallel()
	if exec.CommandContext(t.Context(), "unshare", "--map-root-user", "--mount", "true").Run() != nil {
		testenv.Missing(t, "a mount namespace, from unshare")
	}
	script, _ := filepath.Abs("testdata/full_disk.sh")
	valueProject(t).Run("unshare", "--map-root-user", "--mount", "sh", "-eux", script, testenv.DefaultPython(t).Path)
}

func TestWatchFollowsEditsAndSurvivesErrors(t *testing.T) {
	t.Parallel()
	p := valueProject(t)
	watch := p.Command("extbuild", "build", "--watch")
	output, _ := watch.StderrPipe()
	if err := watch.Start(); err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(time.Minute, func() { _ = watch.Process.Kill() }).Stop()
	lines := bufio.NewScanner(output)
	await := func(text string) {
		t.Helper()
		for _, want := range []string{text, "watching"} {
			for !strings.Contains(lines.Text(), want) {
				if !lines.Scan() {
					t.Fatalf("it never said %q", want)
				}
			}
		}
	}
	await("built")
	p.Write("value.c", "#include \"later.h\"\nlong value(void) { return LATER; }\n")
	await("error: value.c:1")
	p.Write("later.h", "#define LATER (2 + EXTRA)\n#ifndef EXTRA\n#define EXTRA 0\n#endif\n")
	await("built")
	expectValue(p, 2)
	config := p.Read("extbuild.toml")
	p.Write("extbuild.toml", config+"defnes = []\n")
	await("unknown key")
	p.Write("extbuild.toml", config+"defines = ['EXTRA=1']\n")
	await("built")
	expectValue(p, 3)
	if _ = watch.Process.Signal(os.Interrupt); watch.Wait() == nil || watch.ProcessState.ExitCode() != 130 {
		t.Errorf("after Ctrl-C: %v", watch.ProcessState)
	}
}
