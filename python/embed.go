// Package python embeds the part of the extbuild Python package that an editable install
// carries with it, to work where extbuild is not installed.
package python

import _ "embed"

// Rebuild is the source of extbuild.rebuild.
//
//go:embed extbuild/rebuild.py
var Rebuild []byte
