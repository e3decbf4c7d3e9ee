package main

import "github.com/spf13/cobra"

// packageCommands are those that start a project and that package it.
func (r *request) packageCommands() []*cobra.Command { return nil }
