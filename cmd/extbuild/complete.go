package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"extbuild/internal/build"
	"extbuild/internal/config"
)

// addCompletions teaches the shell the project's modules and the machine's interpreters.
func (r *request) addCompletions(root *cobra.Command) {
	for _, command := range root.Commands() {
		if strings.Contains(command.Use, "MODULE") {
			command.ValidArgsFunction = r.completeModule
		}
		if command.Flags().Lookup("python") != nil {
			_ = command.RegisterFlagCompletionFunc("python", r.completePython)
		}
	}
}

func (r *request) completeModule(_ *cobra.Command, _ []string, start string) (names []string, _ cobra.ShellCompDirective) {
	if project, err := config.Load(cmp.Or(r.Dir, ".")); err == nil {
		for _, m := range project.Modules {
			if strings.HasPrefix(m.Name, start) {
				names = append(names, m.Name)
			}
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}

func (r *request) completePython(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	inventory, err := build.Detect(command.Context(), build.Options{Dir: r.Dir})
	if err != nil {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return inventory.Versions, cobra.ShellCompDirectiveDefault
}
