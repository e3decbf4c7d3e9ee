package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"extbuild/internal/build"
)

func (r *request) matrixCommand() *cobra.Command {
	var o build.MatrixOptions
	command := &cobra.Command{
		Use:     "matrix [FILE... | MODULE...]",
		Short:   "Build, check and test for several Pythons",
		Long:    "Build, check and test for several Pythons." + takesModules,
		Example: "  extbuild matrix --python 3.12 --python 3.14t --test '{python} -m unittest'",
		RunE: func(command *cobra.Command, args []string) error {
			o.Options, o.Targets = r.Options, args
			report, err := build.Matrix(command.Context(), o)
			if err != nil {
				return err
			}
			report.WriteFailures(os.Stderr)
			return cmp.Or(r.show(report, func() { report.WriteTable(os.Stdout) }), report.Err())
		},
	}
	flags := command.Flags()
	flags.StringArrayVar(&o.Pythons, "python", nil, pythonsHelp+" (default: those of [matrix], else all)")
	flags.StringVar(&o.Test, "test", "", "run `CMD` in a shell for each, with {python} standing for it")
	flags.BoolVar(&o.NoTest, "no-test", false, "only build and check")
	flags.StringVar(&o.JUnit, "junit", "", "write JUnit XML to `FILE`")
	flags.StringVar(&r.Out, "out", "", outHelp)
	r.addModuleFlags(command)
	r.addBuildFlags(command)
	return command
}
