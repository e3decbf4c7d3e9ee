package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"extbuild/internal/build"
)

// hookCommand is what python/extbuild/rebuild.py runs.
func (r *request) hookCommand() *cobra.Command {
	var wanted build.Import
	command := &cobra.Command{
		Use:    "hook MODULE",
		Short:  "Build a module for the import hook",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			wanted.Module, r.Progress = args[0], nil
			report, answer, err := build.ForImport(command.Context(), r.Options, wanted)
			if err != nil {
				return err
			}
			for _, m := range report.Modules {
				if m.Changed || m.Failure != "" {
					for _, warning := range m.Warnings {
						fmt.Fprintln(os.Stderr, warning)
					}
					summarise(&build.Report{Modules: []*build.ModuleReport{m}})
				}
			}
			_, err = fmt.Print("\x00extbuild answers\x00", answer)
			return err
		},
	}
	flags := command.Flags()
	flags.StringVar(&r.Python, "python", "", pythonHelp)
	flags.StringVar(&wanted.Source, "source", "", "the `FILE` that makes the module, if the config does not")
	flags.StringVar(&wanted.Receipt, "receipt", "", "list what the answer rests on in `FILE`")
	flags.StringVar(&wanted.Key, "key", "", "the `TEXT` that starts the receipt")
	return command
}
