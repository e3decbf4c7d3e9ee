// Package version tells which extbuild this is.
package version

// Number is extbuild's version, in the form that Python's packaging takes.
const Number = "0.1.0"
