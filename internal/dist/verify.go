package dist

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"extbuild/internal/archive"
	"extbuild/internal/check"
	"extbuild/internal/diag"
	"extbuild/internal/proc"
)

//go:embed verify.py
var verifyScript string

const verifyMark = "\x00extbuild "

// verify unpacks the finished wheel, and imports its modules under each Python that it is for.
func (w *wheel) verify(ctx context.Context, finished, scratch string) error {
	commands, err := w.checkers()
	if err != nil {
		return err
	}
	unpacked := filepath.Join(scratch, "unpacked")
	if len(commands) > 0 {
		if err := archive.Unpack(ctx, finished, unpacked); err != nil {
			return err
		}
	}
	for _, command := range commands {
		said, err := w.tryImports(ctx, command, unpacked)
		if err != nil {
			return err
		}
		switch label, outcome := said[0], said[1]; outcome {
		case "imported":
			w.CheckedOn = append(w.CheckedOn, label)
		case "needs":
			w.Unchecked = fmt.Sprintf("its binaries load, but importing them needs %s, which Python %s lacks", strings.Join(said[2:], ", "), label)
		}
	}
	if len(w.CheckedOn) == 0 && w.Unchecked == "" {
		w.Unchecked = fmt.Sprintf("no Python for %s is at hand; --check-with names a command that starts one", w.Tag)
	}
	return nil
}

// checkers returns the commands that start Pythons which may be able to load the wheel.
func (w *wheel) checkers() (commands [][]string, err error) {
	if w.runsHere() {
		for _, python := range w.pythons {
			commands = append(commands, []string{python.Path})
		}
	}
	for _, text := range w.options.CheckWith {
		command, err := shellquote.Split(text)
		if err != nil || len(command) == 0 {
			return nil, diag.Usagef(diag.Pos{}, "--check-with: %q is not a command", text).Hintf(`write it as for the shell, like "qemu-aarch64 /opt/arm/bin/python3"`)
		}
		commands = append(commands, command)
	}
	return commands, nil
}

// tryImports returns the words of the script's last line.
func (w *wheel) tryImports(ctx context.Context, command []string, unpacked string) ([]string, error) {
	timeout, err := check.Timeout()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	args := slices.Concat(command, []string{"-B", "-c", verifyScript, unpacked, w.Root, w.abi, strings.Join(w.meta.Requires, " "), strings.Join(w.meta.Optional, " ")})
	for _, m := range w.modules {
		args = append(args, m.module+"="+m.Name)
	}
	out, err := proc.Run(ctx, proc.Command{Args: args, Dir: w.options.Dir, Env: w.cleanEnvironment()})
	if _, said, ok := strings.Cut(string(out.Stdout), verifyMark); ok && err == nil {
		line, _, _ := strings.Cut(said, "\n")
		return strings.Fields(line), nil
	}
	if errors.Is(err, context.Canceled) {
		return nil, err
	}
	how := "it exited"
	if err != nil {
		how = err.Error()
	}
	return nil, diag.Failf(diag.Pos{}, "the wheel was built, but does not import under %s (%s)", shellquote.Join(command...), how).
		WithOutput(strings.ReplaceAll(check.OwnFramesRemoved(string(out.Stderr)), unpacked+"/", "")).
		Hintf("a file that it lacks belongs in packages or include under [package], and another project that it imports in dependencies")
}

// cleanEnvironment hides the libraries that users will not have. Some Pythons need the
// loader's path to find their own, and external libraries are found through it.
func (w *wheel) cleanEnvironment() []string {
	dirs := slices.DeleteFunc(filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")), func(dir string) bool {
		own, _ := filepath.Glob(filepath.Join(dir, "libpython3*"))
		return len(own) == 0 && len(w.Package.External) == 0
	})
	return []string{"LD_LIBRARY_PATH=" + strings.Join(dirs, ":"), "LD_PRELOAD=", proc.NoRebuild}
}
