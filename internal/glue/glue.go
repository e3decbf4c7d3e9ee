// Package glue renders the C or C++ that joins a bound module to Python. The statements
// stand in templates/glue; this package supplies their names and expressions. The text
// is the same for every interpreter.
package glue

import (
	"bytes"
	"fmt"
	"slices"
	"sort"
	"strings"
	"text/template"

	"extbuild/internal/binding"
	"extbuild/internal/check"
	"extbuild/internal/header"
	"extbuild/internal/stub"
	"extbuild/templates"
	"extbuild/toolchain"
)

// Glue is the rendered source of one module.
type Glue struct {
	Source  []byte
	Runtime []string // the runtime's files that it needs
	Parts   int      // in which it may be compiled
	regions []region
}

// A region is the lines from its own to the next region's, and what they stand for.
type region struct {
	line int
	key  string
}

// Blame returns the key, for binding.Rejections, of what a line was written for, or "".
func (g *Glue) Blame(line int) string {
	if i := sort.Search(len(g.regions), func(i int) bool { return g.regions[i].line > line }); i > 0 {
		return g.regions[i-1].key
	}
	return ""
}

// A writer renders one module. Templates call its methods, which note what else is needed.
type writer struct {
	*binding.Module
	CXX  bool
	Init string

	division    division
	templates   *template.Template
	identifiers map[any]string
	used        map[string]bool // the identifiers
	defined     map[string]bool // the helpers
	made, lent  map[*binding.Class]bool
	helpers     bytes.Buffer // the converters' text, each after those that it calls

	Spellings []string
	Keywords  []int
	Kinds     []string
	Forms     []form
	nameSlots map[string]int
}

// compactFrom is the number of wrappers from which inlining costs more build time than it is worth.
const compactFrom = 64

// Render writes the glue.
func Render(m *binding.Module) (*Glue, error) {
	w := &writer{
		Module: m, CXX: m.Unit.Language == toolchain.CXX, Init: check.InitName(m.Name), division: divide(m),
		identifiers: map[any]string{}, used: map[string]bool{}, defined: map[string]bool{}, made: map[*binding.Class]bool{}, lent: map[*binding.Class]bool{}, nameSlots: map[string]int{},
	}
	var err error
	w.templates, err = template.New("").Funcs(template.FuncMap{
		"quote": quote, "comment": comment, "text": longText, "join": strings.Join, "w": func() *writer { return w },
		"mark": mark, "declaration": binding.DeclKey, "feature": binding.FeatureKey, "bit": bit, "add": func(x, y int) int { return x + y },
		"scalar": scalarName, "annotation": stub.Annotation, "ranked": binding.Ranked, "position": slices.Index[[]*binding.Value],
		"pair":   func(x, y any) []any { return []any{x, y} },
		"breaks": func(i int) bool { return i%24 == 23 }, "word": func(text string) string { return strings.Trim(strings.ReplaceAll(text, "[", "_"), "]") },
	}).ParseFS(templates.Glue, "glue/*.tmpl")
	if err != nil {
		return nil, err
	}
	// The head lists what the body turned out to use, so it comes last.
	var body, head, tail bytes.Buffer
	if err := w.templates.ExecuteTemplate(&body, "body", w); err != nil {
		return nil, err
	}
	code := w.helpers.String() + body.String()
	g := &Glue{Runtime: []string{"core.c"}, Parts: w.division.parts}
	data := struct {
		*writer
		Has     map[string]bool
		Compact bool
	}{w, features(code), len(m.Functions()) >= compactFrom}
	for _, feature := range runtimeParts {
		if data.Has[feature.name] {
			g.Runtime = append(g.Runtime, feature.name+".c")
		}
	}
	if w.CXX {
		g.Runtime = append(g.Runtime, "exceptions.cpp")
	}
	if err := w.templates.ExecuteTemplate(&head, "head", data); err != nil {
		return nil, err
	}
	if err := w.templates.ExecuteTemplate(&tail, "tail", data); err != nil {
		return nil, err
	}
	g.assemble(head.String() + code + tail.String())
	return g, nil
}

// markSign starts a line that names the region which follows. Quoted text cannot hold it.
const markSign = "\x01"

func mark(key string) string { return "\n" + markSign + key + "\n" }

// assemble takes out the marks, and leaves blank lines only between definitions.
func (g *Glue) assemble(text string) {
	var out bytes.Buffer
	number, gap := 1, false
	for line := range strings.Lines(text) {
		if key, ok := strings.CutPrefix(line, markSign); ok {
			g.regions = append(g.regions, region{number, strings.TrimSpace(key)})
			continue
		} else if strings.TrimSpace(line) == "" {
			continue
		}
		if gap || strings.HasPrefix(line, "/*") && number > 1 {
			out.WriteByte('\n')
			number++
		}
		out.WriteString(line)
		number, gap = number+1, line[0] == '}'
	}
	g.Source = out.Bytes()
}

// identifier gives a thing a C name of its own, which looks like hint.
func (w *writer) identifier(thing any, hint string) string {
	if name, ok := w.identifiers[thing]; ok {
		return name
	}
	words := strings.FieldsFunc(hint, func(r rune) bool { return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') })
	stem := strings.Join(words, "_")
	stem = stem[:min(len(stem), 48)]
	name := stem
	for n := 2; w.used[name] || name == ""; n++ {
		name = fmt.Sprintf("%s_%d", stem, n)
		if n == 16 {
			n = max(n, len(w.used))
		}
	}
	w.identifiers[thing], w.used[name] = name, true
	return name
}

// ID names a scope in the glue.
func (w *writer) ID(s *binding.Scope) string {
	if s.Parent == nil {
		return w.identifier(s, "module")
	}
	return w.identifier(s, s.Path)
}

// EnumID names an enum in the glue.
func (w *writer) EnumID(e *binding.Enum) string { return w.identifier(e, e.Path) }

// Slot is where the state holds a submodule or a class.
func (w *writer) Slot(s *binding.Scope) string {
	if s.Parent == nil {
		return "EB_TOP"
	}
	return "eb_slot_" + w.ID(s)
}

// Descriptor points to a class's eb_class.
func (w *writer) Descriptor(c *binding.Class) string {
	return "&eb_classes[eb_index_" + w.ID(c.Scope) + "]"
}

// NameSlot returns where the state holds an interned name.
func (w *writer) NameSlot(name string) int {
	slot, ok := w.nameSlots[name]
	if !ok {
		slot, w.Spellings = len(w.Spellings), append(w.Spellings, name)
		w.nameSlots[name] = slot
	}
	return slot
}

// Spell names a declaration from the global scope.
func (w *writer) Spell(d *header.Decl) string {
	if w.CXX {
		return "::" + d.Qualified()
	}
	return d.Name
}
