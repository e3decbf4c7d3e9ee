// Package proc runs other programs. Arguments never pass through a shell, and a
// cancelled program is killed together with everything that it started.
package proc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"syscall"
	"time"

	"extbuild/internal/diag"
)

// Command is one run of a program.
type Command struct {
	Args   []string
	Dir    string
	Env    []string // added to this process's environment
	Stdin  []byte
	Merged bool // Stdout gets both streams, in order
}

// Output is what a program printed.
type Output struct {
	Stdout, Stderr []byte
}

// NoRebuild keeps an editable install's import hook from starting a build inside this one.
const NoRebuild = "EXTBUILD_REBUILD=0"

// pipeGrace bounds the wait for a daemon that inherited the program's pipes, and for a
// cancelled program to end by itself.
const pipeGrace = time.Second

// Run waits for the program. The error is the context's if that ended it, and an
// *exec.ExitError if the program failed by itself.
func Run(ctx context.Context, c Command) (Output, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.Dir, &stdout, &stderr
	cmd.Env = append(cmd.Environ(), c.Env...)
	if c.Stdin != nil {
		cmd.Stdin = bytes.NewReader(c.Stdin)
	}
	if c.Merged {
		cmd.Stderr = &stdout
	}
	// SIGTERM comes first, because on it a compiler removes its temporary files.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = pipeGrace
	err := cmd.Start()
	if err == nil {
		defer guarded(cmd.Process.Pid)()
		if err = cmd.Wait(); ctx.Err() != nil {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		}
	}
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case errors.Is(err, exec.ErrWaitDelay):
		err = nil
	}
	return Output{stdout.Bytes(), stderr.Bytes()}, err
}

// Failed reports whether the program ran and ended with a failure of its own.
func Failed(err error) bool {
	_, ok := errors.AsType[*exec.ExitError](err)
	return ok
}

// Signal returns the signal that killed the program, if one did.
func Signal(err error) (syscall.Signal, bool) {
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return 0, false
	}
	status, ok := exit.Sys().(syscall.WaitStatus)
	return status.Signal(), ok && status.Signaled()
}

// Settings returns NAME=value for each of the named variables that is set.
func Settings(names ...string) []string {
	var settings []string
	for _, name := range names {
		if value, ok := os.LookupEnv(name); ok {
			settings = append(settings, name+"="+value)
		}
	}
	return settings
}

// Duration returns the length of time in a variable, or else usual.
func Duration(name string, usual time.Duration) (time.Duration, error) {
	text := cmp.Or(os.Getenv(name), usual.String())
	duration, err := time.ParseDuration(text)
	if err != nil {
		return 0, diag.Usagef(diag.Pos{}, "$%s: %q is not a duration", name, text).Hintf("write it as 90s or 5m")
	}
	return duration, nil
}
