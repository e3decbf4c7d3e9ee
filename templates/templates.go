// Package templates embeds the text that extbuild writes into projects: the glue's and
// the stub's templates, and the runtime that is linked into each module.
package templates

import "embed"

// Runtime holds the runtime's sources, under runtime/.
//
//go:embed runtime
var Runtime embed.FS

// Glue holds the templates of the glue, under glue/.
//
//go:embed glue
var Glue embed.FS

// Stub is the template of a module's .pyi.
//
//go:embed stub.pyi.tmpl
var Stub string
