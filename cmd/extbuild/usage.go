package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"extbuild/internal/diag"
)

// misuse restates in extbuild's voice what cobra says of a command line.
func misuse(command *cobra.Command, err error) error {
	var near string
	failure := diag.Usagef(diag.Pos{}, "%v", err)
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() == "" {
		var known []string
		command.Flags().VisitAll(func(flag *pflag.Flag) { known = append(known, "--"+flag.Name) })
		near = diag.Nearest("--"+unknown.GetSpecifiedName(), known)
	} else if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		failure.Cause = fmt.Sprintf("--%s cannot be %q", invalid.GetFlag().Name, invalid.GetValue())
	} else if rest, ok := strings.CutPrefix(err.Error(), `unknown command "`); ok && !command.HasParent() {
		typed, _, _ := strings.Cut(rest, `"`)
		var known []string
		for _, sub := range command.Commands() {
			if !sub.Hidden {
				known = append(known, sub.Name())
			}
		}
		failure.Cause, near = fmt.Sprintf("unknown command %q", typed), diag.Nearest(typed, known)
	}
	if near != "" {
		return failure.Hintf("did you mean %q?", near)
	}
	return failure.Hintf("see `%s --help`", command.CommandPath())
}

func noArguments(command *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("%s takes no arguments, but was given %q", command.Name(), args[0])
	}
	return nil
}

func oneName(command *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("%s takes one name, but was given %d", command.Name(), len(args))
	}
	return nil
}

// addGroup lists commands under a title in the help, in this order.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}
