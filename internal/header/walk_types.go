package header

import (
	"slices"
	"strings"
)

// definedType takes the class or enum that a type specifier defines, if it defines one.
// typedefName names it if it has no tag.
func (w *walker) definedType(n *node, typedefName string, whole *node, s *scope) {
	if n.get("body") == nil || n.get("name").is("template_type") {
		if n.is("struct_specifier", "class_specifier") && whole.get("declarator") == nil {
			s.declare(w.text(n.get("name")))
		}
		return
	}
	keyword := strings.TrimSuffix(n.kind, "_specifier")
	name := w.text(n.get("name"))
	if !w.cxx() && (name != "" || keyword == "enum") {
		s = s.namespace() // C has no nested scopes for tags
	}
	if n.get("name").is("qualified_identifier") {
		// struct Outer::Inner { … } completes a member that Outer declared.
		parts := strings.Split(strings.ReplaceAll(name, " ", ""), "::")
		outer := w.scopes[parts[max(len(parts)-2, 0)]]
		if name = parts[len(parts)-1]; outer == nil || !outer.public[name] {
			return
		}
		reopened := *outer
		reopened.access, s = "", &reopened
	}
	tagged := name != ""
	if !tagged {
		name = typedefName
	}
	if s.declare(name); keyword == "enum" {
		w.enum(name, tagged, n, whole, s)
		return
	}
	if name == "" && s.class != nil && whole.get("declarator") == nil {
		w.anonymous(n, keyword == "union", s)
	}
	if name == "" || s.access != "" || s.class != nil && s.class.Instance {
		return
	}
	class := &Class{Decl: w.decl(name, whole, s), Union: keyword == "union"}
	spelled := w.spelled(&class.Decl)
	if tagged {
		spelled = keyword + " " + spelled
	}
	w.class(class, spelled, n, s)
}

// anonymous takes the members of an anonymous union or struct as those of its class.
func (w *walker) anonymous(n *node, isUnion bool, s *scope) {
	inner := *s
	inner.unnamed, inner.inUnion = true, s.inUnion || isUnion
	s.class.HiddenFields = s.class.HiddenFields || inner.inUnion
	w.items(n.get("body"), &inner)
}

func (w *walker) class(class *Class, spelled string, n *node, outer *scope) {
	w.unit.Classes = append(w.unit.Classes, class)
	s := &scope{path: slices.Clip(append(slices.Clone(outer.path), class.Name)), depth: outer.depth, outer: outer, class: class, public: map[string]bool{}}
	s.unnamed, s.inUnion = n.get("name") == nil || outer.unnamed, class.Union
	s.end = w.source.inCode(n.get("body").end) - 1
	if n.is("class_specifier") {
		s.access = "private"
	}
	for t := range tokens(w.text(n.child("base_class_clause"))) {
		s.bases = append(s.bases, t.text)
	}
	w.scopes[class.Name] = s
	w.probeClass(class, spelled)
	w.items(n.get("body"), s)
	if w.cxx() && w.mentionsHash() {
		w.probeHash(class, spelled)
	}
	if w.cxx() && s.public["begin"] && s.public["end"] {
		w.probeElement(class, spelled)
	}
}

func (w *walker) enum(name string, tagged bool, n, whole *node, s *scope) {
	scoped := n.child("class", "struct") != nil
	var members []*node
	for _, member := range n.get("body").children {
		if member.is("enumerator") {
			if members = append(members, member); !scoped {
				s.declare(w.text(member.get("name")))
			}
		}
	}
	if s.access != "" {
		return
	}
	if name == "" {
		for _, member := range members {
			v := &Variable{Decl: w.decl(w.text(member.get("name")), member, s), Static: true, Initialised: true}
			if s.class != nil {
				s.class.Fields = append(s.class.Fields, v)
			} else {
				w.unit.Variables = append(w.unit.Variables, v)
			}
			w.probeType(&v.Decl, "const __typeof__(+"+w.spelled(&v.Decl)+")", func(info *debugInfo, e *entry) { v.Type = info.typeOf(e) })
		}
		return
	}
	enum := &Enum{Decl: w.decl(name, whole, s), Scoped: scoped}
	w.unit.Enums = append(w.unit.Enums, enum)
	spelled := w.spelled(&enum.Decl)
	if tagged {
		spelled = "enum " + spelled
	}
	w.probeType(&enum.Decl, spelled, func(info *debugInfo, e *entry) {
		enum.Type, enum.Members = info.typeOf(e), info.enumerators(e)
	})
}

func (w *walker) typedef(n *node, s *scope) {
	first := ""
	for _, declarator := range n.all("declarator") {
		if name, nearest := declared(declarator); first == "" && nearest == nil {
			first = w.text(name)
		}
	}
	w.definedType(n.get("type"), first, n, s)
	for _, declarator := range n.all("declarator") {
		if name, nearest := declared(declarator); nearest == nil {
			w.alias(w.text(name), n.get("type"), n, s)
		} else if name != nil {
			w.alias(w.text(name), nil, n, s)
		}
	}
}

// alias takes a new name for target. If that is an instance of a template in the bound
// files, the template's members are read as those of a class with the new name.
func (w *walker) alias(name string, target, whole *node, s *scope) {
	if s.declare(name); s.access != "" || s.class != nil && s.class.Instance {
		return
	}
	for target.is("qualified_identifier") {
		target = target.get("name")
	}
	if template := w.templates[w.text(target.get("name"))]; target.is("template_type") && template != nil && !strings.HasSuffix(strings.TrimRight(w.text(whole), "; "), "*") {
		class := &Class{Decl: w.decl(name, whole, s), Instance: true}
		w.class(class, w.spelled(&class.Decl), template, s)
		return
	}
	v := &Variable{Decl: w.decl(name, whole, s)}
	w.unit.Aliases = append(w.unit.Aliases, v)
	w.probeType(&v.Decl, w.spelled(&v.Decl), func(info *debugInfo, e *entry) { v.Type = info.typeOf(e) })
}
