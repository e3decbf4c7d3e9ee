package header

import (
	"slices"
	"strings"
)

// functionSyntax holds the nodes of one function's declaration.
type functionSyntax struct {
	whole, declarator, name *node
	call                    *node // the declarator that has the parameters
	friend                  bool
}

var functionSpecifiers = []string{"static", "extern", "inline", "__inline", "__inline__", "virtual", "explicit", "constexpr", "consteval", "friend"}

func (w *walker) function(syntax functionSyntax, s *scope) {
	name := w.text(syntax.name)
	if syntax.name.is("operator_cast") {
		for syntax.call = syntax.name.get("declarator"); syntax.call != nil && syntax.call.get("parameters") == nil; {
			syntax.call = syntax.call.child("abstract_function_declarator", "abstract_pointer_declarator", "abstract_reference_declarator")
		}
		if syntax.call == nil {
			return
		}
		name = strings.Join(strings.Fields(w.clean[syntax.name.start:syntax.call.get("parameters").start]), " ")
	} else if syntax.name.is("operator_name") {
		name = strings.Join(strings.Fields(name), "")
	}
	owner := s
	if syntax.friend {
		owner = s.namespace()
	}
	f := &Function{Decl: w.decl(name, syntax.whole, owner), Access: owner.access, Friend: syntax.friend}
	specifiers := w.specifiers(syntax.whole)
	deleted := w.readQualifiers(f, syntax, specifiers)
	if f.Constructor = owner.class != nil && syntax.whole.get("type") == nil && !syntax.name.is("operator_cast"); f.Constructor {
		owner.class.DeclaresConstructor = true
	} else {
		owner.declare(name)
	}
	if deleted || name == "main" && owner.class == nil {
		return
	}
	switch {
	case owner.class == nil:
		if f.Static {
			w.noteStatic(&f.Decl)
			// In a header, static inline is how C spells inline.
			f.Static = inSource(f.Pos) || !strings.Contains(specifiers, "inline") && !hasWord(specifiers, "constexpr")
		}
		// Among a file's own functions, only those written against the C API are wanted.
		if f.Static && !strings.Contains(specifiers, "PyObject") || syntax.friend && !f.Defined && !syntax.name.is("operator_name") {
			return
		}
		w.unit.Functions = append(w.unit.Functions, f)
	case f.Access == "" || f.Virtual || f.Constructor && f.Access == "protected" || len(owner.bases) > 0 && !f.Static && !f.Constructor:
		// A hidden method may override a virtual without saying so.
		owner.class.Methods = append(owner.class.Methods, f)
	default:
		return
	}
	w.probeFunction(f, w.pointerDeclaration(f, syntax, specifiers, s), syntax, s)
}

// readQualifiers reads the words around the declarator, and reports whether it is deleted.
func (w *walker) readQualifiers(f *Function, syntax functionSyntax, specifiers string) (deleted bool) {
	f.Static, f.Virtual, f.Explicit = hasWord(specifiers, "static"), hasWord(specifiers, "virtual"), hasWord(specifiers, "explicit")
	for _, n := range syntax.call.children {
		switch text := strings.Join(strings.Fields(w.text(n)), ""); {
		case n.is("type_qualifier"):
			f.Const = f.Const || text == "const"
		case n.is("ref_qualifier"):
			f.LValueOnly, f.RValueOnly = text == "&", text == "&&"
		case n.is("virtual_specifier"):
			f.Virtual, f.Final = true, f.Final || text == "final"
		case n.is("noexcept", "throw_specifier"):
			f.NoExcept = text == "noexcept" || text == "noexcept(true)" || text == "throw()"
		}
	}
	end := syntax.whole.end
	if body := syntax.whole.child("compound_statement", "try_statement", "field_initializer_list"); body != nil {
		end, f.Defined = body.start, true
	}
	tail := strings.Join(strings.Fields(w.clean[min(syntax.call.end, end):end]), "")
	f.Pure, f.Defaulted = strings.HasPrefix(tail, "=0"), strings.HasPrefix(tail, "=default")
	f.Defined = f.Defined || f.Defaulted
	return strings.HasPrefix(tail, "=delete")
}

// probeName stands for the probe's name in a declaration.
const probeName = "\x00"

// pointerDeclaration restates a function as a pointer of its type, and reads its parameters.
func (w *walker) pointerDeclaration(f *Function, syntax functionSyntax, specifiers string, s *scope) string {
	list := syntax.call.get("parameters")
	params := "(" + strings.Join(w.parameters(f, list, s), ", ") + ")"
	if syntax.name.is("operator_cast") {
		return strings.TrimPrefix(f.Name, "operator") + " (*" + probeName + ")()"
	}
	if f.Constructor {
		return "void (*" + probeName + ")" + params
	}
	result := ReplaceNames(specifiers, func(word string) string {
		if slices.Contains(functionSpecifiers, word) {
			return ""
		}
		return word
	})
	trailing := w.text(syntax.call.child("trailing_return_type"))
	if hasWord(result, "auto") && trailing == "" {
		return "eb_deduced (*" + probeName + ")" + params
	}
	declarator := syntax.declarator
	if declarator.is("init_declarator") {
		declarator = declarator.get("declarator")
	}
	return result + w.clean[declarator.start:syntax.name.start] + "(*" + probeName + ")" + w.clean[syntax.name.end:list.start] +
		params + w.clean[syntax.call.end:declarator.end] + trailing
}

// parameters fills f.Params, and returns each one's declaration without its default.
func (w *walker) parameters(f *Function, list *node, s *scope) (declarations []string) {
	for _, n := range list.kids() {
		if n.is("...", "variadic_parameter") {
			f.Variadic, declarations = true, append(declarations, "...")
		}
		if !n.is("parameter_declaration", "optional_parameter_declaration") {
			continue
		}
		// The parser was not shown the last "*" of some unnamed parameters.
		end := n.end
		if equals := n.child("="); equals != nil {
			end = equals.start
		}
		declarations = append(declarations, w.clean[n.start:end])
		if strings.TrimSpace(w.clean[n.start:end]) == "void" {
			continue
		}
		name, _ := declared(n.get("declarator"))
		p := &Param{Name: w.text(name), Extents: w.extents(n.get("declarator"))}
		if value := n.get("default_value"); value != nil {
			p.Default = &Default{Text: strings.TrimSpace(strings.ReplaceAll(w.text(value), "\n", " "))}
			for t := range tokens(w.text(value)) {
				// The lines of a raw string do not survive, so the compiler must supply it.
				p.Default.Private = p.Default.Private || strings.Contains(t.text, "\n")
			}
			w.finishers = append(w.finishers, func() { w.qualify(p.Default, s) })
		}
		f.Params = append(f.Params, p)
	}
	return declarations
}

// extents returns the sizes in the brackets that follow a declarator's name.
func (w *walker) extents(declarator *node) (sizes []string) {
	_, nearest := declared(declarator)
	for n := declarator; n != nil; n = n.get("declarator") {
		if !n.is("array_declarator", "abstract_array_declarator") {
			sizes = nil
			continue
		}
		if sizes = slices.Insert(sizes, 0, w.text(n.get("size"))); n == nearest {
			return sizes
		}
	}
	return nil
}

// qualify makes a method's default argument valid outside its class.
func (w *walker) qualify(d *Default, s *scope) {
	d.Text = ReplaceNames(d.Text, func(name string) string {
		for class := s; class.class != nil; class = class.outer {
			if name == class.class.Name {
				return "::" + strings.Join(class.path, "::")
			} else if public, found := w.member(class, name, 0); found {
				d.Private = d.Private || !public
				return "::" + strings.Join(class.path, "::") + "::" + name
			}
		}
		return name
	})
}

func (w *walker) member(s *scope, name string, depth int) (public, found bool) {
	if public, found = s.public[name]; found || depth == maxNesting {
		return public, found
	}
	for _, word := range s.bases {
		if base := w.scopes[word]; base != nil && base != s {
			if public, found = w.member(base, name, depth+1); found {
				break
			}
		}
	}
	return public, found
}
