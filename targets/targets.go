// Package targets gives an extension's repository extbuild's commands as Mage targets:
//
//	//mage:import
//	_ "extbuild/targets"
//
// Every exported function here becomes a target, so the package holds nothing else.
package targets

import (
	"context"
	"fmt"
	"os"

	"github.com/magefile/mage/mg"

	"extbuild/internal/build"
)

func options(python *string) build.Options {
	o := build.Options{Verbose: mg.Verbose(), Progress: os.Stderr}
	if python != nil {
		o.Python = *python
	}
	return o
}

// Detect lists interpreters and compilers.
func Detect(ctx context.Context) error {
	inventory, err := build.Detect(ctx, options(nil))
	if err == nil {
		inventory.Write(os.Stdout, mg.Verbose())
	}
	return err
}

// Generate writes glue and stubs, and lists what is bound and skipped.
func Generate(ctx context.Context, python *string) error {
	report, err := build.Generate(ctx, options(python))
	if err == nil {
		report.WriteSymbols(os.Stdout)
	}
	return err
}

// Build generates, compiles, links and checks the modules.
func Build(ctx context.Context, python *string) error {
	return summarise(build.Build(ctx, options(python)))
}

// Check audits and imports the modules that are built.
func Check(ctx context.Context, python *string) error {
	return summarise(build.Check(ctx, options(python)))
}

// Matrix builds, checks and tests for each Python of the [matrix] table, or for those that -python admits.
func Matrix(ctx context.Context, python, test *string) error {
	o := build.MatrixOptions{Options: options(nil)}
	if python != nil {
		o.Pythons = []string{*python}
	}
	if test != nil {
		o.Test = *test
	}
	report, err := build.Matrix(ctx, o)
	if err != nil {
		return err
	}
	report.WriteFailures(os.Stderr)
	report.WriteTable(os.Stdout)
	return report.Err()
}

// Makefile writes a Makefile and its glue, which build without extbuild.
func Makefile(ctx context.Context) error {
	paths, err := build.Makefile(ctx, options(nil), "")
	for _, path := range paths {
		fmt.Fprintln(os.Stderr, "wrote", path)
	}
	return err
}

// Clean removes what extbuild wrote, and nothing else.
func Clean(ctx context.Context) error {
	removed, err := build.Clean(ctx, options(nil))
	for _, path := range removed {
		fmt.Fprintln(os.Stderr, "removed", path)
	}
	return err
}

func summarise(report *build.Report, err error) error {
	if err == nil {
		report.WriteSummary(os.Stderr)
	}
	return err
}
