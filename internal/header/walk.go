package header

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/toolchain"
)

// A walker goes through the bound files' syntax. It fills the unit with names, and
// leaves probes by which the compiler will add the types.
type walker struct {
	unit       *Unit
	source     *preprocessed
	clean      string
	read       func(file string) []byte
	files      map[string]*sourceFile
	probes     []*probe
	lastID     int
	templates  map[string]*node  // the bodies of class templates, by name
	scopes     map[string]*scope // of classes, by name
	finishers  []func()          // run once every declaration has been seen
	statics    map[string]diag.Pos
	entries    map[*Class]*entry // in the debug information, once that is read
	expansions map[*macro]expansion
	err        error

	mentionsHash func() bool
	hasTemplates bool // without any, no type needs a shape, which is most of a probe's cost
}

// walk finds the declarations in the bound files' code. read gives a file as it was written.
func walk(unit *Unit, source *preprocessed, read func(file string) []byte) (*walker, error) {
	if err := source.checkSize(); err != nil {
		return nil, err
	}
	w := &walker{
		unit: unit, source: source, read: read, files: map[string]*sourceFile{}, templates: map[string]*node{},
		scopes: map[string]*scope{}, statics: map[string]diag.Pos{}, entries: map[*Class]*entry{}, expansions: map[*macro]expansion{},
	}
	var parsable string
	w.clean, parsable = mask(source.bound)
	w.mentionsHash = sync.OnceValue(func() bool { return strings.Contains(w.clean, "hash<") && hasWord(w.clean, "std") })
	w.hasTemplates = w.cxx() && strings.Contains(source.code, "template")
	root, err := parseTree(parsable, unit.Language)
	if err != nil {
		return nil, err
	}
	w.items(root, &scope{})
	w.macros()
	return w, w.err
}

// A scope is a namespace or a class.
type scope struct {
	path   []string
	depth  int // how many of path are namespaces
	outer  *scope
	class  *Class
	access string          // in force at this point; "" is public
	public map[string]bool // each member's name, and whether it is public
	bases  []string
	end    int // of a class: the offset of its closing brace in the code
	// unnamed classes, which only a typedef names, can have no static members.
	unnamed bool
	inUnion bool
}

func (s *scope) namespace() *scope {
	for s.class != nil {
		s = s.outer
	}
	return s
}

func (s *scope) declare(name string) {
	if s.class != nil {
		s.public[name] = s.public[name] || s.access == ""
	}
}

func (w *walker) cxx() bool { return w.unit.Language == toolchain.CXX }

func (w *walker) text(n *node) string {
	if n == nil {
		return ""
	}
	return w.clean[n.start:n.end]
}

func (w *walker) file(name string) *sourceFile {
	if w.files[name] == nil {
		w.files[name] = newSourceFile(w.read(name))
	}
	return w.files[name]
}

// decl starts a declaration that spans whole.
func (w *walker) decl(name string, whole *node, s *scope) Decl {
	d := w.declAt(name, w.source.lineAt(whole.start).pos, w.source.lineAt(max(whole.start, whole.end-1)).pos.Line)
	if s.class != nil && d.Pos == s.class.Pos {
		d.Doc, d.Keys = "", nil // the comments of that line are the class's
	}
	d.Scope, d.Depth = s.path, s.depth
	return d
}

func (w *walker) declAt(name string, first diag.Pos, lastLine int) Decl {
	if w.lastID++; w.lastID == maxDeclarations+1 {
		w.err = diag.Failf(first, "the bound files hold more than %d declarations", maxDeclarations).Hintf(smallerHint)
	}
	d := Decl{ID: w.lastID, Name: name, Pos: first}
	w.file(first.File).describe(&d, first.Line, lastLine)
	return d
}

// spelled names a declaration from the global scope.
func (w *walker) spelled(d *Decl) string {
	if w.cxx() {
		return "::" + d.Qualified()
	}
	return d.Name
}

func (w *walker) unread(name string, whole *node, s *scope, problem string) {
	if s.declare(name); s.access == "" {
		d := w.decl(name, whole, s)
		d.Problem = problem
		w.unit.Unread = append(w.unit.Unread, &d)
	}
}

func (w *walker) items(list *node, s *scope) {
	for _, n := range list.kids() {
		if w.err == nil {
			w.item(n, s)
		}
	}
}

func (w *walker) item(n *node, s *scope) {
	switch n.kind {
	case "namespace_definition":
		w.namespace(n, s)
	case "linkage_specification":
		w.item(n.get("body"), s)
	case "declaration_list":
		w.items(n, s)
	case "access_specifier":
		s.access = strings.TrimPrefix(w.text(n), "public")
	case "declaration", "field_declaration", "function_definition":
		w.declaration(n, s, false)
	case "friend_declaration":
		if inner := n.child("declaration", "function_definition"); inner != nil {
			w.declaration(inner, s, true)
		}
	case "type_definition":
		w.typedef(n, s)
	case "alias_declaration":
		w.alias(w.text(n.get("name")), n.get("type").get("type"), n, s)
	case "struct_specifier", "class_specifier", "union_specifier", "enum_specifier":
		w.definedType(n, "", n, s)
	case "template_declaration":
		w.template(n, s)
	case "using_declaration":
		w.using(n, s)
	case "ERROR", "expression_statement":
		if text := strings.Join(strings.Fields(w.text(n)), " "); strings.Contains(text, "(") && !strings.Contains(text, "tatic_assert") && !w.isDefaulted(n) {
			w.unread(fmt.Sprintf("%.40s", text), n, s, "its syntax was not understood")
		}
	}
}

// isDefaulted knows X::X() = default outside its class, of which the parser was shown only half.
func (w *walker) isDefaulted(n *node) bool {
	statement, _, _ := strings.Cut(w.clean[n.start:], ";")
	return hasWord(statement, "default")
}

func (w *walker) namespace(n *node, s *scope) {
	if n.get("name") == nil {
		return
	}
	inner := &scope{path: slices.Clone(s.path), outer: s}
	if n.child("inline") == nil {
		for part := range strings.SplitSeq(w.text(n.get("name")), "::") {
			if !hasWord(part, "inline") {
				inner.path = append(inner.path, strings.TrimSpace(part))
			}
		}
	}
	inner.path, inner.depth = slices.Clip(inner.path), len(inner.path)
	w.items(n.get("body"), inner)
}

func (w *walker) template(n *node, s *scope) {
	inner := n.children[len(n.children)-1]
	if class := n.child("struct_specifier", "class_specifier"); class != nil {
		if name := class.get("name"); name.is("type_identifier") && class.get("body") != nil {
			w.templates[w.text(name)] = class
			w.unread(w.text(name), n, s, ClassTemplate)
		}
	} else if name, nearest := declared(inner.get("declarator")); nearest.is("function_declarator") && name != nil && !name.is("qualified_identifier", "template_function") {
		w.unread(w.text(name), n, s, FunctionTemplate)
	}
}

// The Problems of templates, which have no types until they are instantiated.
const (
	ClassTemplate    = "it is a class template"
	FunctionTemplate = "it is a function template"
)

// declaration takes a statement that may define a type and declare several names.
func (w *walker) declaration(n *node, s *scope, friend bool) {
	w.definedType(n.get("type"), "", n, s)
	for _, declarator := range n.all("declarator") {
		name, nearest := declared(declarator)
		switch {
		case w.text(name) == "" || name.is("qualified_identifier", "template_function", "template_method", "destructor_name"):
		case name.is("operator_cast") || nearest.is("function_declarator"):
			w.function(functionSyntax{whole: n, declarator: declarator, name: name, call: nearest, friend: friend}, s)
		case !friend:
			w.variable(n, declarator, w.text(name), s)
		}
	}
}

// specifiers returns the text before the first declarator.
func (w *walker) specifiers(n *node) string {
	text := w.clean[n.start:n.get("declarator").start]
	if body := n.get("type").get("body"); body != nil {
		return text[:body.start-n.start] + text[body.end-n.start:]
	}
	return text
}

func inSource(pos diag.Pos) bool { return config.IsSource(pos.File) }

// noteStatic refuses a name that two bound sources each keep to themselves. The glue
// includes both, and C would silently make one variable of the two.
func (w *walker) noteStatic(d *Decl) {
	if first, ok := w.statics[d.Qualified()]; ok && first.File != d.Pos.File && inSource(first) && inSource(d.Pos) {
		w.err = diag.Failf(d.Pos, "static %s is also defined at %s, and sources that are bound are compiled as one", d.Name, first).
			Hintf("declare the functions to expose in a header and bind that, or rename one of the two")
	}
	w.statics[d.Qualified()] = d.Pos
}

func (w *walker) variable(n, declarator *node, name string, s *scope) {
	if s.declare(name); s.access != "" {
		s.class.HiddenFields = s.class.HiddenFields || !hasWord(w.specifiers(n), "static")
		return
	}
	v := &Variable{Decl: w.decl(name, n, s), Static: hasWord(w.specifiers(n), "static")}
	v.Initialised = declarator.is("init_declarator") || n.get("default_value") != nil
	v.Binary = spellsBytes(w.text(cmp.Or(declarator.get("value"), n.get("default_value"))))
	if s.class != nil {
		v.InUnion, s.class.Fields = s.inUnion, append(s.class.Fields, v)
		w.probeField(v, n, s)
		return
	}
	if v.Static {
		if w.noteStatic(&v.Decl); inSource(v.Pos) {
			return
		}
	}
	w.unit.Variables = append(w.unit.Variables, v)
	w.probeVariable(v)
}

func (w *walker) using(n *node, s *scope) {
	if s.class == nil {
		return
	}
	parts := strings.Split(strings.TrimRight(strings.TrimPrefix(w.text(n), "using"), "; "), "::")
	if last := len(parts) - 1; last > 0 {
		member, base := strings.TrimSpace(parts[last]), strings.TrimSpace(parts[last-1])
		if base, _, _ = strings.Cut(base, "<"); member == base {
			s.class.Using = append(s.class.Using, "")
		} else if s.access == "" {
			s.class.Using = append(s.class.Using, strings.ReplaceAll(member, " ", ""))
		}
	}
}
