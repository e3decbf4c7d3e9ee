//go:build mage

// The tasks of this repository. Run `go tool mage` to list them.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"extbuild/internal/devenv"

	//mage:import
	_ "extbuild/targets"
)

// Test sets up .dev/ and runs every test, or those whose names match -run.
func Test(ctx context.Context, run *string) error {
	if _, err := prepare(ctx); err != nil {
		return err
	}
	args := []string{"test", "-count=1", "-timeout=30m"}
	if run != nil {
		args = append(args, "-run", *run)
	}
	return execute(ctx, "go", append(args, "./...")...)
}

// Lint runs golangci-lint, ruff and mypy.
func Lint(ctx context.Context) error {
	python, err := devenv.Python(ctx)
	if err != nil {
		return err
	}
	if _, err := exec.LookPath("golangci-lint"); err != nil {
		return errors.New("golangci-lint is not on PATH: install version 2, as .ci/run does")
	}
	return errors.Join(
		execute(ctx, "golangci-lint", "run"),
		execute(ctx, python, "-m", "ruff", "check"),
		execute(ctx, python, "-m", "ruff", "format", "--check"),
		execute(ctx, python, "-m", "mypy"),
	)
}

// Bench times extbuild beside its peers, and writes docs/benchmarks.md: every benchmark, or the one that -name gives.
func Bench(ctx context.Context, name *string) error {
	python, err := prepare(ctx)
	if err != nil {
		return err
	}
	args := []string{"-m", "bench", "--record"}
	if name != nil {
		args = append(args, *name)
	}
	return execute(ctx, python, args...)
}

// prepare builds .dev/bin/extbuild, and returns the interpreter of .dev/venv.
func prepare(ctx context.Context) (string, error) {
	if _, err := devenv.Extbuild(ctx); err != nil {
		return "", err
	}
	return devenv.Python(ctx)
}

func execute(ctx context.Context, program string, args ...string) error {
	command := exec.CommandContext(ctx, program, args...)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("%s %s: %w", program, strings.Join(args, " "), err)
	}
	return nil
}
