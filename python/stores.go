package python

import "embed"

// Stores is the source of extbuild.stores and of what it imports, which a bundle carries.
//
//go:embed extbuild/rebuild.py extbuild/stores/*.py
var Stores embed.FS
