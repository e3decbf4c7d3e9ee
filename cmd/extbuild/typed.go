package main

import "github.com/spf13/cobra"

func (r *request) addCompilerFlag(command *cobra.Command) {
	command.Flags().StringVar(&r.Compiler, "compiler", "", "compile the named .py files with `NAME`: mypyc (default), cython or nuitka")
}

func (r *request) addInstallFlag(command *cobra.Command) {
	command.Flags().BoolVar(&r.InstallRequires, "install-requires", false, "install a missing mypy, Cython or Nuitka in extbuild's cache")
}

func (r *request) addProfileFlag(command *cobra.Command) {
	command.Flags().StringVar(&r.PGO, "pgo", "", "optimise by the profile of the shell command `CMD`, in which {python} is the interpreter")
}
