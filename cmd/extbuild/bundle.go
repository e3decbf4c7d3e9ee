package main

import (
	"github.com/spf13/cobra"

	"extbuild/internal/dist"
)

func (r *request) bundleCommand() *cobra.Command {
	o, own := &dist.Options{}, dist.BundleOptions{}
	command := r.archiveCommand("bundle", "Pack the project into one file that each chosen Python imports from", o, func(command *cobra.Command) ([]*dist.Archive, error) {
		made, err := dist.Bundle(command.Context(), *o, own)
		return []*dist.Archive{made}, err
	})
	command.Example = "  extbuild bundle --main app.cli:main --python 3.12 --python 3.13\n  python3.12 dist/app.pyz"
	flags := command.Flags()
	flags.StringVar(&own.Main, "main", "", "make it a program that calls `MODULE:FUNCTION`, and needs no extbuild")
	flags.StringVar(&own.Format, "format", dist.Zip, "write this `FORMAT`: zip for NAME.pyz, or sqlite for NAME.sqlar")
	return command
}
