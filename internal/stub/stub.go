// Package stub spells a bound module in Python: its .pyi, and the signatures in its
// docstrings. Both come from one description of each function, so they agree.
package stub

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"text/template"
	"unicode"

	"extbuild/internal/binding"
	"extbuild/templates"
)

// Render returns the text of the module's .pyi.
func Render(m *binding.Module) ([]byte, error) {
	s := &speller{module: m, imports: map[string]bool{}}
	inner, enums := map[*binding.Scope][]*binding.Scope{}, map[*binding.Scope][]*binding.Enum{}
	for _, scope := range m.Scopes {
		inner[scope.Parent] = append(inner[scope.Parent], scope)
	}
	for _, e := range m.Enums {
		enums[e.In] = append(enums[e.In], e)
	}
	var t *template.Template
	t, err := template.New("stub").Funcs(template.FuncMap{
		"s": func() *speller { return s }, "doc": pythonDoc,
		"inner": func(s *binding.Scope) []*binding.Scope { return inner[s] }, "enums": func(s *binding.Scope) []*binding.Enum { return enums[s] },
		"indented": func(name string, scope *binding.Scope) (string, error) {
			var body bytes.Buffer
			outer := s.scope
			s.scope = scope
			err := t.ExecuteTemplate(&body, name, scope)
			s.scope = outer
			if strings.TrimSpace(body.String()) == "" {
				return "    ...", err
			}
			return "    " + strings.ReplaceAll(body.String(), "\n", "\n    "), err
		},
	}).Parse(templates.Stub)
	if err != nil {
		return nil, err
	}
	var body, head bytes.Buffer
	s.scope = m.Top
	if err := t.ExecuteTemplate(&body, "members", m.Top); err != nil {
		return nil, err
	}
	err = t.ExecuteTemplate(&head, "head", m)
	return tidy(head.String() + body.String()), err
}

// keptBlank stands for an empty line of a docstring until the others are gone.
const keptBlank = "\x01"

// tidy leaves blank lines only around classes and inside docstrings.
func tidy(text string) []byte {
	var out bytes.Buffer
	wasIndented := false
	for line := range strings.Lines(text) {
		bare := strings.TrimSpace(line)
		indented := strings.HasPrefix(line, " ")
		switch {
		case bare == "":
			continue
		case bare == keptBlank:
			line = "\n"
		case !indented && (wasIndented || strings.HasPrefix(line, "class ") && !bytes.HasSuffix(out.Bytes(), []byte("final\n")) && !bytes.HasSuffix(out.Bytes(), []byte("only\n"))):
			out.WriteByte('\n')
		}
		out.WriteString(strings.TrimRight(line, " \n") + "\n")
		wasIndented = indented
	}
	return out.Bytes()
}

// pythonDoc writes text as a docstring, indented one step. Nothing in it can end the string.
func pythonDoc(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\\' || r == '"':
			out.WriteString(`\` + string(r))
		case r == '\n' || unicode.IsPrint(r):
			out.WriteRune(r)
		default:
			fmt.Fprintf(&out, `\U%08x`, r)
		}
	}
	lines := strings.Split(`"""`+strings.ReplaceAll(out.String(), `\U00000009`, "    ")+`"""`, "\n")
	for i, line := range lines {
		if strings.TrimSpace(line) == "" {
			lines[i] = keptBlank
		}
	}
	return "    " + strings.Join(lines, "\n    ")
}

// Number spells the value of an enum's member.
func (s *speller) Number(e *binding.Enum, bits int64) string {
	if e.Type.Signed {
		return fmt.Sprint(bits)
	}
	return fmt.Sprint(uint64(bits))
}

// Bases lists what a class derives from.
func (s *speller) Bases(c *binding.Class) string {
	var bases []string
	for _, base := range c.Bases {
		bases = append(bases, s.Path(base.Parent, base.Name))
	}
	if c.Raises != "" {
		bases = append(bases, s.Library("builtins."+c.Raises))[:1]
	}
	if len(c.Variables) > 0 {
		bases, s.Metaclass = append(bases, "metaclass=_Class"), true
	}
	if len(bases) == 0 {
		return ""
	}
	return "(" + strings.Join(bases, ", ") + ")"
}

// Declined returns the operators that a class has only because they share a slot with one
// that it defines. They accept nothing, and so Python tries the other operand.
func (s *speller) Declined(c *binding.Class) (names []string) {
	for _, slot := range binding.SharedSlots() {
		if slices.ContainsFunc(slot, func(name string) bool { return c.Find(name) != nil }) {
			names = append(names, slices.DeleteFunc(slot, func(name string) bool { return c.Inherited(name) != nil || name == "__eq__" || name == "__ne__" })...)
		}
	}
	return names
}

// A definition is one def of a stub.
type definition struct {
	Decorators []string
	Head, Doc  string
}

// Definitions returns the defs of a callable. Overloads that look alike in Python become one.
func (s *speller) Definitions(c *binding.Callable) (defs []definition) {
	first := c.Overloads[0]
	var decorators []string
	switch {
	case c.Role == binding.Free && s.scope.Parent != nil, slices.Contains(first.Flags, "METH_STATIC"):
		decorators = []string{s.Library("builtins.staticmethod")}
	case slices.Contains(first.Flags, "METH_CLASS"):
		decorators = []string{s.Library("builtins.classmethod")}
	}
	if c.Name == "__eq__" || c.Name == "__ne__" {
		return []definition{{Head: fmt.Sprintf("%s(self, other: %s, /) -> %s", c.Name, s.Library("builtins.object"), s.result(first))}}
	}
	seen := map[string]bool{}
	for _, f := range c.Overloads {
		if params := s.parameters(c, f, receiver(c, f), true); !seen[params] {
			seen[params], defs = true, append(defs, definition{decorators, c.Name + params + " -> " + s.result(f), f.Doc})
		}
	}
	if len(defs) > 1 {
		for i := range defs {
			defs[i].Decorators = append([]string{s.Library("typing.overload")}, decorators...)
		}
	}
	return defs
}
