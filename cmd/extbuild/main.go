// Command extbuild makes Python extension modules from plain C and C++.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"extbuild/internal/diag"
	"extbuild/internal/proc"
	"extbuild/internal/term"
)

// interruptedStatus is what shells report for a program that Ctrl-C ended.
const interruptedStatus = 130

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second signal ends even a step that does not heed the first
	status := run(ctx)
	stop()
	proc.Close()
	os.Exit(status)
}

func run(ctx context.Context) int {
	root, started := newRoot(), false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, "interrupted")
		return interruptedStatus
	case !started:
		err = misuse(command, err)
	}
	complain(err)
	return diag.ExitStatus(err)
}

func complain(err error) { fmt.Fprintln(os.Stderr, term.Highlight(os.Stderr, "error: "+err.Error())) }
