package templates

import _ "embed"

// Makefile is the part that all Makefiles have. The project's rules replace @RULES@.
//
//go:embed make/frame.mk
var Makefile string

// MakeHelper is the script by which a Makefile asks Python for its facts, checks and installs.
//
//go:embed make/helper.py
var MakeHelper string
