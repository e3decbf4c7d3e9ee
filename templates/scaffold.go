package templates

import "embed"

// Scaffold holds the files of a new project, under scaffold/PART/. Each is a template whose
// actions stand between <% and %>, and NAME in a path stands for the module's name.
//
//go:embed all:scaffold
var Scaffold embed.FS
