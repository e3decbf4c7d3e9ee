package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"extbuild/internal/dist"
)

// archiveCommand is a command that writes archives, and prints their paths.
func (r *request) archiveCommand(name, short string, o *dist.Options, act func(*cobra.Command) ([]*dist.Archive, error)) *cobra.Command {
	command := &cobra.Command{
		Use:   name,
		Short: short,
		Args:  noArguments,
		RunE: func(command *cobra.Command, _ []string) error {
			o.Options = r.Options
			made, err := act(command)
			if err != nil {
				return err
			}
			return r.show(map[string]any{"archives": made}, func() {
				for _, archive := range made {
					fmt.Println(archive.Path)
				}
			})
		},
	}
	flags := command.Flags()
	flags.StringArrayVar(&o.Interpreters, "python", nil, pythonsHelp)
	flags.StringVar(&r.Out, "out", "", "write into `DIR` (default: the project's dist/)")
	r.addStepFlags(command)
	r.addInstallFlag(command)
	return command
}

// requirementsCommand is for the backend.
func (r *request) requirementsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "build-requirements", Short: "List what must be installed to build the project", Hidden: true, Args: noArguments,
		RunE: func(command *cobra.Command, _ []string) error {
			requirements, err := dist.BuildRequirements(command.Context(), dist.Options{Options: r.Options})
			for _, requirement := range requirements {
				fmt.Println(requirement)
			}
			return err
		},
	}
}

func (r *request) wheelCommand() *cobra.Command {
	o, metadataOnly := &dist.Options{}, false
	command := r.archiveCommand("wheel", "Build, tag and check a wheel for each chosen Python", o, func(command *cobra.Command) ([]*dist.Archive, error) {
		if metadataOnly {
			path, err := dist.Describe(command.Context(), *o)
			return []*dist.Archive{{Path: path}}, err
		}
		return dist.Wheels(command.Context(), *o)
	})
	command.Example = "  extbuild wheel --python 3.12 --python 3.13\n  extbuild wheel --target aarch64"
	r.addProfileFlag(command)
	flags := command.Flags()
	flags.StringVar(&o.Target, "target", "", "build with zig for `PLATFORM`: x86_64, aarch64, or a tag such as musllinux_1_2_x86_64")
	flags.StringArrayVar(&o.CheckWith, "check-with", nil, "import the wheel in the target's Python, which `COMMAND` starts")
	flags.BoolVar(&o.Editable, "editable", false, "make a wheel that points at the project, and rebuilds it on import")
	flags.BoolVar(&metadataOnly, "metadata-only", false, "write only the .dist-info folder, and build nothing")
	return command
}

func (r *request) sdistCommand() *cobra.Command {
	o := &dist.Options{}
	command := r.archiveCommand("sdist", "Pack all that is needed to build the project elsewhere", o, func(command *cobra.Command) ([]*dist.Archive, error) {
		made, err := dist.Sdist(command.Context(), *o)
		return []*dist.Archive{made}, err
	})
	command.Flags().Lookup("python").Usage = pythonHelp
	return command
}
