// Package python embeds the parts of the extbuild Python package that editable installs and
// bundles carry with them, to work where extbuild is not installed.
package python

import "embed"

// Rebuild is the source of extbuild.rebuild.
//
//go:embed extbuild/rebuild.py
var Rebuild []byte

// Stores is the source of extbuild.stores and of what it imports.
//
//go:embed extbuild/rebuild.py extbuild/stores/*.py
var Stores embed.FS
