package header

import (
	"cmp"
	_ "embed"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"extbuild/toolchain"
)

//go:embed probe_prelude.hpp
var probePrelude string

// A probe is code added to the preprocessed text, to make the compiler reveal something.
type probe struct {
	name   string // of what it declares, and of the file that its errors seem to come from
	inline string // goes into the user's code, where the user's names are in scope
	at     int
	atEnd  string
	macros string // goes last, after the macros are defined again
	read   func(*debugInfo)
	failed func(message string) // nil if the failure does not matter
}

const probePrefix = "eb_probe_"

func (w *walker) newProbe(d *Decl) *probe {
	p := &probe{name: probePrefix + strconv.Itoa(len(w.probes))}
	if d != nil {
		p.failed = func(message string) { d.Problem = cmp.Or(d.Problem, "the compiler cannot name its type: "+message) }
	}
	w.probes = append(w.probes, p)
	return p
}

// shape declares a variable whose type shows all the parts of another.
func shape(storage, of, name string) string {
	return fmt.Sprintf("%s typename ::eb_shape<%s>::self %s_shape;", storage, of, name)
}

// probeType gives read the type that is spelled so at the end of the text.
func (w *walker) probeType(d *Decl, spelled string, read func(*debugInfo, *entry)) *probe {
	p := w.newProbe(d)
	p.atEnd = fmt.Sprintf("%s *%s;", spelled, p.name)
	if w.hasTemplates {
		p.atEnd += shape("", "decltype("+p.name+")", p.name)
	}
	p.read = func(info *debugInfo) { read(info, info.target(info.target(info.variables[p.name]))) }
	return p
}

func (w *walker) probeVariable(v *Variable) {
	spelled := w.spelled(&v.Decl)
	p := w.probeType(&v.Decl, "__typeof__("+spelled+")", func(info *debugInfo, e *entry) { v.Type = info.typeOf(e) })
	if !v.Initialised {
		link := w.newProbe(nil)
		link.atEnd = fmt.Sprintf("__typeof__(%s) %s = &%s;", p.name, link.name, spelled)
		link.read = func(info *debugInfo) { v.LinkName = info.references[link.name] }
	}
}

func (w *walker) probeField(v *Variable, whole *node, s *scope) {
	p := w.newProbe(&v.Decl)
	if w.hasTemplates && !s.unnamed {
		p.inline, p.at = shape("static", "decltype("+v.Name+")", p.name), w.source.inCode(whole.end)
	}
	p.read = func(info *debugInfo) {
		if member := info.field(w.entries[s.class], v.Name); member != nil {
			v.Type, v.Bits = info.typeOf(info.target(member)), member.bits
		} else {
			p.failed("it is not in the debug information")
		}
	}
}

// traits are the compiler's answers about a class, which is spelled T.
func traits(c *Class) map[string]*bool {
	return map[string]*bool{
		"__is_abstract(T)": &c.Abstract, "__is_polymorphic(T)": &c.Polymorphic, "__is_final(T)": &c.Final,
		"__is_aggregate(T)": &c.Aggregate, "__is_trivially_copyable(T)": &c.Trivial,
		"eb_destructible<T>(0)": &c.Destructible, "__has_virtual_destructor(T)": &c.VirtualDestructor,
		"__is_constructible(T)": &c.DefaultConstructible, "__is_constructible(T, const T &)": &c.Copyable,
		"__is_constructible(T, T &&)": &c.Movable, "__is_assignable(T &, const T &)": &c.Assignable,
	}
}

func (w *walker) probeClass(c *Class, spelled string) {
	answers := traits(c)
	questions := slices.Sorted(maps.Keys(answers))
	var p *probe
	p = w.probeType(&c.Decl, spelled, func(info *debugInfo, e *entry) {
		w.entries[c], c.Type = info.underlying(e), info.typeOf(e)
		values := info.data[p.name+"_traits"]
		if !w.cxx() {
			c.Aggregate, c.Trivial, c.Destructible, c.DefaultConstructible, c.Copyable, c.Movable, c.Assignable = true, true, true, true, true, true, true
		}
		for i, value := range values[min(1, len(values)):] {
			*answers[questions[i]] = value != 0
		}
		if len(values) > 0 {
			c.Alignment = 1 << values[0]
		}
		info.describeClass(c, w.entries[c])
	})
	alignment := fmt.Sprintf("__builtin_ctz(__alignof__(%s))", spelled)
	if !w.cxx() {
		p.atEnd += fmt.Sprintf("const unsigned char %s_traits[] = {%s};", p.name, alignment)
		return
	}
	p.atEnd += fmt.Sprintf(`namespace %[1]s_scope { typedef %[2]s T; extern "C" const unsigned char %[1]s_traits[] = {%[3]s, %[4]s}; }`,
		p.name, spelled, alignment, strings.Join(questions, ", "))
}

// probeHash asks whether std::hash knows the class.
func (w *walker) probeHash(c *Class, spelled string) {
	p := w.newProbe(nil)
	p.atEnd = fmt.Sprintf(`extern "C" const unsigned char %s = __is_constructible(::std::hash<%s>);`, p.name, spelled)
	p.read = func(info *debugInfo) { c.Hashable = slices.Contains(info.data[p.name], 1) }
}

func (w *walker) probeElement(c *Class, spelled string) {
	p := w.newProbe(nil)
	p.atEnd = shape("", fmt.Sprintf("decltype(*eb_value<%s &>().begin())", spelled), p.name)
	p.read = func(info *debugInfo) { c.Element = info.shaped(info.variables[p.name+"_shape"]) }
}

// probeFunction declares a pointer to the function right after it. A function that is
// only declared is not in the debug information, but the pointer's type is.
func (w *walker) probeFunction(f *Function, pointer string, syntax functionSyntax, s *scope) {
	p := w.newProbe(&f.Decl)
	p.at, p.inline = w.source.inCode(syntax.whole.end), strings.Replace(pointer, probeName, p.name, 1)
	storage := ""
	if s.class != nil {
		storage = "static"
		p.inline = "static " + p.inline
	} else if !f.Defined && !strings.HasPrefix(pointer, "eb_deduced") {
		p.inline += " = " + f.Name
	}
	if p.inline += ";"; w.hasTemplates {
		p.inline += shape(storage, "decltype("+p.name+")", p.name)
	}
	p.read = func(info *debugInfo) {
		variable := info.variables[p.name]
		if s.class != nil {
			variable = w.entries[s.class].child(p.name)
		}
		t := info.typeOf(info.target(variable))
		if t.Is(Other) {
			f.Problem = cmp.Or(f.Problem, "it has "+t.Name)
			return
		} else if !t.PointsTo(Func) || len(t.Elem.Args) != len(f.Params) {
			f.Problem = cmp.Or(f.Problem, "its syntax was not understood")
			return
		}
		f.Result, f.LinkName = t.Elem.Elem, info.references[p.name]
		for i, param := range f.Params {
			param.Type = t.Elem.Args[i]
		}
	}
	if f.Access != "" {
		return
	}
	inScope := "::" + strings.Join(append(slices.Clone(s.path), ""), "::")
	if strings.HasPrefix(pointer, "eb_deduced") {
		w.probeDeduced(f, inScope+p.name)
	}
	if !f.Constructor && w.namesRange(w.specifiers(syntax.whole)) {
		element := w.newProbe(nil)
		element.atEnd = shape("", fmt.Sprintf("decltype(*eb_result_of(%s%s).begin())", inScope, p.name), element.name)
		element.read = func(info *debugInfo) { f.Element = info.shaped(info.variables[element.name+"_shape"]) }
	}
	for _, param := range f.Params {
		if d := param.Default; d != nil && s.access == "" && !strings.ContainsAny(d.Text, `"{[`) {
			w.probeDefault(d, cmp.Or(s.end, p.at), inScope, s.class != nil)
		}
	}
}

// namesRange reports whether a type's text has a template of the bound files that can be iterated.
func (w *walker) namesRange(text string) bool {
	for t := range tokens(text) {
		if template := w.templates[t.text]; template != nil && strings.Contains(w.text(template), "begin(") {
			return true
		}
	}
	return false
}

// probeDeduced finds the type behind an auto result by writing a call.
func (w *walker) probeDeduced(f *Function, pointer string) {
	callee := w.spelled(&f.Decl)
	if f.Friend {
		callee = f.Name
	} else if f.Depth < len(f.Scope) && !f.Static {
		self := &Type{Kind: Record, Name: "::" + strings.Join(f.Scope, "::"), Const: f.Const}
		callee = fmt.Sprintf("eb_value<%s &>().%s", self, f.Name)
	}
	p := w.newProbe(&f.Decl)
	p.atEnd = fmt.Sprintf("template <class... A> auto %s(eb_deduced (*)(A...)) -> decltype(%s(eb_value<A>()...));", p.name, callee) +
		shape("", fmt.Sprintf("decltype(%s(%s))", p.name, pointer), p.name)
	p.read = func(info *debugInfo) { f.Result = info.shaped(info.variables[p.name+"_shape"]) }
}

// probeDefault evaluates a default argument, if it is a constant number. A method's sees
// the whole class, so it is evaluated at the end of that.
func (w *walker) probeDefault(d *Default, at int, inScope string, isMember bool) {
	p := w.newProbe(nil)
	number := "::eb_number_of(" + d.Text + ", 0)"
	p.at, p.inline = at, fmt.Sprintf("static constexpr ::eb_number %s = __builtin_constant_p(%[2]s.known) ? %[2]s : ::eb_number();", p.name, number)
	if isMember {
		p.inline = "public: " + p.inline
	}
	p.atEnd = fmt.Sprintf(`extern "C" const eb_number %[1]s_number = %[2]s%[1]s;`, p.name, inScope)
	p.read = func(info *debugInfo) {
		if value := info.data[p.name+"_number"]; len(value) == 3*binary.Size(d.Int) {
			d.Known, d.Int, d.Float = info.order.Uint64(value) != 0, int64(info.order.Uint64(value[8:])), info.order.Uint64(value[16:])
		}
	}
}

// probeText returns the user's code with the probes in it. Everything counts as a system
// header, in which compilers forgive the most.
func (w *walker) probeText(probes []*probe) []byte {
	var out strings.Builder
	section := func(file, text string) {
		if text != "" {
			fmt.Fprintf(&out, "\n# 1 %q 3\n%s", file, text)
		}
	}
	if w.unit.Language == toolchain.CXX {
		section("prelude", probePrelude)
	}
	inline := slices.DeleteFunc(slices.Clone(probes), func(p *probe) bool { return p.inline == "" })
	slices.SortStableFunc(inline, func(a, b *probe) int { return a.at - b.at })
	done := 0
	for _, p := range inline {
		section("code", w.source.code[done:p.at])
		section(p.name, p.inline)
		done = p.at
	}
	section("code", w.source.code[done:])
	for _, p := range probes {
		section(p.name, p.atEnd)
	}
	section("macros", w.macroDefinitions(probes))
	for _, p := range probes {
		section(p.name, p.macros)
	}
	return []byte(out.String() + "\n")
}
