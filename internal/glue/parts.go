package glue

import (
	"fmt"

	"extbuild/internal/binding"
)

// Large glue is one text that can be compiled in parts, each with its own -DEB_PART. Their
// number follows from the module alone, so that the binary is the same on any machine.
const (
	partFrom = 96 // pieces, below which a part saves less than reading the headers again costs
	maxParts = 8
)

// A division deals out pieces in order, so that neighbours share their converters. A piece
// is a wrapper or a pair of accessors. The types and tables are in the last part.
type division struct{ parts, total, dealt int }

func divide(m *binding.Module) division {
	d := division{parts: 1, total: len(m.Functions()) + len(m.Classes)/2}
	for _, scope := range m.Scopes {
		d.total += len(scope.Fields) + len(scope.Variables) + len(scope.Constants)/16
	}
	// Each doubling needs four times the work, since few machines have a core for every part.
	for d.parts < maxParts && d.total >= 2*partFrom*d.parts*d.parts {
		d.parts *= 2
	}
	return d
}

// Divided reports whether the glue has several parts.
func (w *writer) Divided() bool { return w.division.parts > 1 }

// Linkage starts the definition of a function that the tables refer to.
func (w *writer) Linkage() string { return either(w.Divided(), "", "static ") }

// Part opens a section for the next pieces.
func (w *writer) Part(pieces int) string {
	d := &w.division
	part := min(d.dealt*d.parts/d.total, d.parts-1)
	d.dealt += pieces
	return fmt.Sprintf("#if EB_IN_PART(%d)", part)
}

// LastPart opens the section for the types and tables.
func (w *writer) LastPart() string { return fmt.Sprintf("#if EB_IN_PART(%d)", w.division.parts-1) }
