package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"extbuild/internal/build"
	"extbuild/internal/config"
	"extbuild/internal/version"
)

// request collects the flags of whichever command runs.
type request struct {
	build.Options
	json bool
}

func newRoot() *cobra.Command {
	r := &request{Options: build.Options{Progress: os.Stderr}}
	root := &cobra.Command{
		Use:           "extbuild",
		Short:         "Make Python extension modules from plain C and C++",
		Example:       "  extbuild build fast.c\n  python3 -c 'import fast'",
		Version:       version.Number,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	flags := root.PersistentFlags()
	flags.StringVarP(&r.Dir, "directory", "C", "", "act as if started in `DIR`")
	flags.BoolVarP(&r.Verbose, "verbose", "v", false, "show full command lines and paths")
	flags.BoolVar(&r.json, "json", false, "write the result to standard output as JSON")
	cobra.EnableCommandSorting = false
	addGroup(root, "Starting", r.newCommand(), r.initCommand())
	addGroup(root, "Building", r.buildCommand(), r.generateCommand(), r.checkCommand(), r.matrixCommand(), r.makefileCommand())
	addGroup(root, "Packaging", r.wheelCommand(), r.sdistCommand(), r.bundleCommand())
	root.AddCommand(r.detectCommand(), r.cleanCommand(), r.cacheCommand(), r.compileCommandsCommand(), schemaCommand(), r.hookCommand(), r.requirementsCommand())
	r.addCompletions(root)
	return root
}

const (
	pythonHelp  = "use the interpreter `X`: a path, a venv, a version (3.12, 3.14t) or a constraint (\">=3.11, <3.14\")"
	pythonsHelp = "use the interpreter `X`, or each that a constraint admits; may be repeated"
)

// takesModules ends the help of a command that acts on files or configured modules.
const takesModules = `

With no arguments it takes every module of extbuild.toml. Given files, it needs no
config: the module is named after the first, and the headers among them are bound,
or else the sources are.`

// moduleCommand is a command that acts on files or configured modules.
func (r *request) moduleCommand(name, short string, act func(context.Context, build.Options) (*build.Report, error), show func(*build.Report)) *cobra.Command {
	command := &cobra.Command{
		Use:   name + " [FILE... | MODULE...]",
		Short: short,
		Long:  short + "." + takesModules,
		RunE: func(command *cobra.Command, args []string) error {
			r.Targets = args
			report, err := act(command.Context(), r.Options)
			if err != nil {
				return err
			}
			return r.show(report, func() { show(report) })
		},
	}
	command.Flags().StringVar(&r.Python, "python", "", pythonHelp)
	command.Flags().StringVar(&r.Out, "out", "", outHelp)
	r.addModuleFlags(command)
	return command
}

const outHelp = "keep modules and stubs under `DIR`"

func (r *request) addModuleFlags(command *cobra.Command) {
	command.Flags().StringVar(&r.Name, "name", "", "call the module that the files make `NAME`")
	command.Flags().StringVar(&r.Compiler, "compiler", "", "compile the named .py files with `NAME`: mypyc (default), cython or nuitka")
}

// addStepFlags adds those of every command that compiles.
func (r *request) addStepFlags(command *cobra.Command) {
	command.Flags().IntVarP(&r.Jobs, "jobs", "j", 0, "run at most `N` steps at once (default: one per core)")
	command.Flags().BoolVar(&r.Explain, "explain", false, "say why each step runs")
}

func (r *request) addInstallFlag(command *cobra.Command) {
	command.Flags().BoolVar(&r.InstallRequires, "install-requires", false, "install a missing mypy, Cython or Nuitka in extbuild's cache")
}

func (r *request) addProfileFlag(command *cobra.Command) {
	command.Flags().StringVar(&r.PGO, "pgo", "", "optimise by the profile of the shell command `CMD`, in which {python} is the interpreter")
}

func (r *request) show(result any, asText func()) error {
	if !r.json {
		asText()
		return nil
	}
	return printJSON(result)
}

func printJSON(result any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

func summarise(report *build.Report) { report.WriteSummary(os.Stderr) }

func (r *request) buildCommand() *cobra.Command {
	command := r.moduleCommand("build", "Generate, compile, link and check modules", build.Build, summarise)
	command.Example = "  extbuild build\n  extbuild build fast.cpp fast.hpp\n  extbuild build lib.py --install-requires\n  LDFLAGS=-llz4 extbuild build '<lz4.h>'"
	r.addBuildFlags(command)
	r.addProfileFlag(command)
	once, watch := command.RunE, command.Flags().Bool("watch", false, "build again whenever something changes")
	command.MarkFlagsMutuallyExclusive("watch", "pgo")
	command.RunE = func(command *cobra.Command, args []string) error {
		if !*watch {
			return once(command, args)
		}
		r.Targets = args
		return build.Watch(command.Context(), r.Options, func(report *build.Report, err error) {
			if err == nil {
				err = r.show(report, func() { summarise(report) })
			}
			if err != nil {
				complain(err)
			}
		})
	}
	return command
}

// addBuildFlags adds those that build and matrix share.
func (r *request) addBuildFlags(command *cobra.Command) {
	flags := command.Flags()
	r.addStepFlags(command)
	r.addInstallFlag(command)
	flags.BoolVar(&r.Debug, "debug", false, "build for a debugger: -O0 -g, with assertions")
	flags.StringVar(&r.Sanitize, "sanitize", "", "build with the sanitizers in `LIST`")
	flags.Lookup("sanitize").NoOptDefVal = "address,undefined"
	flags.StringVar(&r.Trace, "trace", "", "write a timeline for Perfetto to `FILE`")
}

func (r *request) generateCommand() *cobra.Command {
	command := r.moduleCommand("generate", "Write glue and stubs, and list what is bound and skipped", build.Generate,
		func(report *build.Report) { report.WriteSymbols(os.Stdout) })
	r.addStepFlags(command)
	return command
}

func (r *request) checkCommand() *cobra.Command {
	return r.moduleCommand("check", "Audit and import the modules that are built", build.Check, summarise)
}

func (r *request) makefileCommand() *cobra.Command {
	var file string
	command := &cobra.Command{
		Use:     "makefile [FILE... | MODULE...]",
		Short:   "Write a Makefile and its glue, which build without extbuild",
		Long:    "Write a Makefile and its glue, which build without extbuild." + takesModules,
		Example: "  extbuild makefile\n  make -j PYTHON=python3.12 check",
		RunE: func(command *cobra.Command, args []string) error {
			r.Targets = args
			paths, err := build.Makefile(command.Context(), r.Options, file)
			if err != nil {
				return err
			}
			return r.showPaths("wrote", paths)
		},
	}
	command.Flags().StringVar(&file, "file", "", "call it `NAME` (default: Makefile)")
	command.Flags().StringVar(&r.Python, "python", "", pythonHelp)
	r.addModuleFlags(command)
	r.addStepFlags(command)
	return command
}

func (r *request) compileCommandsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "compile-commands [FILE... | MODULE...]",
		Short: "Write compile_commands.json for clangd; builds then keep it current",
		RunE: func(command *cobra.Command, args []string) error {
			r.Targets = args
			path, err := build.CompileCommands(command.Context(), r.Options)
			if err != nil {
				return err
			}
			return r.showPaths("wrote", []string{path})
		},
	}
	command.Flags().StringVar(&r.Python, "python", "", pythonHelp)
	return command
}

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print a JSON Schema of extbuild.toml, for editors",
		Args:  noArguments,
		RunE:  func(*cobra.Command, []string) error { return printJSON(config.Schema()) },
	}
}

func (r *request) showPaths(verb string, paths []string) error {
	return r.show(map[string][]string{verb: paths}, func() {
		for _, path := range paths {
			fmt.Fprintln(os.Stderr, verb, path)
		}
	})
}

func (r *request) detectCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "detect",
		Short: "List interpreters and compilers",
		Args:  noArguments,
		RunE: func(command *cobra.Command, _ []string) error {
			inventory, err := build.Detect(command.Context(), r.Options)
			if err != nil {
				return err
			}
			return r.show(inventory, func() { inventory.Write(os.Stdout, r.Verbose) })
		},
	}
	command.Flags().StringVar(&r.Python, "python", "", "list only `X`: a path, a venv, a version or a constraint")
	return command
}

func (r *request) cleanCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "clean",
		Short: "Remove what extbuild wrote in the project, and nothing else",
		Args:  noArguments,
		RunE: func(command *cobra.Command, _ []string) error {
			removed, err := build.Clean(command.Context(), r.Options)
			if err != nil {
				return err
			}
			return r.showPaths("removed", removed)
		},
	}
	command.Flags().StringVar(&r.Out, "out", "", "also look under `DIR`")
	return command
}
