package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"extbuild/internal/scaffold"
)

// scaffoldCommand is a command that writes a project's files, and says which.
func (r *request) scaffoldCommand(command *cobra.Command, o *scaffold.Options, act func(*cobra.Command, []string) (*scaffold.Report, error)) *cobra.Command {
	command.RunE = func(command *cobra.Command, args []string) error {
		o.Dir, o.Progress = r.Dir, r.Progress
		report, err := act(command, args)
		if err != nil {
			return err
		}
		return r.show(report, func() {
			for _, path := range report.Written {
				fmt.Fprintln(os.Stderr, "wrote", path)
			}
			for _, note := range report.Notes {
				fmt.Fprintln(os.Stderr, "note:", note)
			}
		})
	}
	command.Flags().StringVar(&o.Requires, "requires", "", "have pip get extbuild from this path or `URL` (default: where this copy came from)")
	return command
}

func (r *request) newCommand() *cobra.Command {
	o := &scaffold.Options{}
	command := &cobra.Command{
		Use: "new NAME", Short: "Start a project, in a folder of that name", Args: oneName,
		Example: "  extbuild new fastgeo --lang c++\n  cd fastgeo && extbuild build",
	}
	command.Flags().StringVar(&o.Language, "lang", "c", "write it in `LANGUAGE`: c, c++, python or cython")
	command.Flags().BoolVar(&o.Mage, "mage", false, "add a magefile")
	return r.scaffoldCommand(command, o, func(_ *cobra.Command, args []string) (*scaffold.Report, error) { return scaffold.New(args[0], *o) })
}

func (r *request) initCommand() *cobra.Command {
	o := &scaffold.Options{}
	command := &cobra.Command{
		Use: "init", Short: "Write the config for an existing project", Args: noArguments,
		Long: `Write the config for an existing project.

It runs setup.py, if there is one, to learn the extensions; else it looks at the sources.
It writes extbuild.toml unless there is a config, and adds to pyproject.toml the tables
that are missing.`,
	}
	command.Flags().StringVar(&o.Python, "python", "", pythonHelp)
	return r.scaffoldCommand(command, o, func(command *cobra.Command, _ []string) (*scaffold.Report, error) {
		return scaffold.Init(command.Context(), *o)
	})
}
