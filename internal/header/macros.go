package header

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// macros takes the bound files' object-like macros: constants, and other names of functions.
func (w *walker) macros() {
	functions := map[string][]*Function{}
	for _, f := range w.unit.Functions {
		functions[f.Name] = append(functions[f.Name], f)
	}
	for _, m := range w.renamingMacros() {
		p := w.newProbe(nil)
		p.macros = w.spelling(p.name, m)
		p.read = func(info *debugInfo) {
			for _, f := range functions[info.text(p.name)] {
				if f.Name != m.name {
					f.Macros = append(f.Macros, m.name)
				}
			}
		}
	}
	for _, m := range w.source.order {
		if e := w.expand(m); m.takesArguments || functions[m.body] != nil || e.unfit || !e.hasValue || w.err != nil {
			continue
		}
		v := &Variable{Decl: w.declAt(m.name, m.pos, m.pos.Line), Macro: true, Initialised: true}
		p := w.newProbe(nil)
		p.macros = fmt.Sprintf("const __typeof__((%[2]s)) %[1]s = (%[2]s);", p.name, m.name)
		if w.cxx() {
			p.macros = fmt.Sprintf("extern constexpr auto %s = (%s);", p.name, m.name)
		}
		p.macros += w.spelling(p.name+"_spelling", m)
		p.read = func(info *debugInfo) {
			v.Binary = spellsBytes(info.text(p.name + "_spelling"))
			v.Type = info.typeOf(info.target(info.variables[p.name]))
			w.unit.Variables = append(w.unit.Variables, v)
		}
	}
}

// spelling declares a string that holds what a macro expands to.
func (w *walker) spelling(name string, m *macro) string {
	declaration := fmt.Sprintf("const char %s[] = EB_SPELL(%s);", name, m.name)
	if w.cxx() {
		return `extern "C" ` + declaration
	}
	return declaration
}

// renamingMacros returns those that may stand for a function: the bound files' own, and
// any that is written on the line of a function whose name is not.
func (w *walker) renamingMacros() (candidates []*macro) {
	seen := map[*macro]bool{nil: true}
	add := func(m *macro) {
		if !seen[m] && !m.takesArguments && m.body != "" && (token{text: m.body[:tokenLength(m.body)]}).isName() && !w.expand(m).unfit {
			candidates = append(candidates, m)
		}
		seen[m] = true
	}
	for _, m := range w.source.order {
		add(m)
	}
	for _, f := range w.unit.Functions {
		file := w.file(f.Pos.File)
		if written := file.line(f.Pos.Line) + " " + file.line(f.Pos.Line+1); !hasWord(written, f.Name) {
			f.Renamed = true
			for t := range tokens(written) {
				add(w.source.macros[t.text])
			}
		}
	}
	return candidates
}

// isExpression rules out text that would derail the compiler's reading of the next probe.
func isExpression(text string) bool {
	depth := 0
	for t := range tokens(text) {
		switch t.text {
		case "(":
			depth++
		case ")":
			depth--
		}
		if depth < 0 || slices.Contains([]string{";", "{", "}", "'", `"`}, t.text) || t.text == "," && depth == 0 {
			return false
		}
	}
	return depth == 0
}

// notInConstants are words of declarations, and of values that differ from build to build.
var notInConstants = strings.Fields(`extern static inline __inline __inline__ typedef __attribute__ __declspec _Pragma __asm__ asm
	noexcept throw override final constexpr explicit namespace template using do if return void
	__DATE__ __TIME__ __TIMESTAMP__ __FILE__ __LINE__ __COUNTER__ __func__ __FUNCTION__ __PRETTY_FUNCTION__`)

var typeWords = strings.Fields("const volatile signed unsigned char short int long float double bool _Bool struct")

// An expansion sums up a macro with all that it mentions. It spares the compiler a second
// round for those that plainly have no value.
type expansion struct {
	tokens          int
	hasValue, unfit bool
}

func (w *walker) expand(m *macro) expansion {
	if e, known := w.expansions[m]; known {
		return e
	}
	w.expansions[m] = expansion{tokens: 1, hasValue: true} // inside itself, a macro is a plain name
	e := expansion{unfit: !isExpression(m.body)}
	for t := range tokens(m.body) {
		part := expansion{1, t.isLiteral() || isWordByte(t.text[0]) && !slices.Contains(typeWords, t.text), slices.Contains(notInConstants, t.text)}
		if inner := w.source.macros[t.text]; inner != nil && !part.unfit {
			part = w.expand(inner)
		}
		e.tokens = min(e.tokens+part.tokens, maxExpansion+1)
		e.hasValue, e.unfit = e.hasValue || part.hasValue, e.unfit || part.unfit || e.tokens > maxExpansion
	}
	w.expansions[m] = e
	return e
}

// macroDefinitions defines again the macros that the probes use. They follow the code,
// which is expanded already and must not be expanded twice.
func (w *walker) macroDefinitions(probes []*probe) string {
	if !slices.ContainsFunc(probes, func(p *probe) bool { return p.macros != "" }) {
		return ""
	}
	var text strings.Builder
	text.WriteString("#define EB_QUOTE(...) #__VA_ARGS__\n#define EB_SPELL(...) EB_QUOTE(__VA_ARGS__)\n")
	// Pasting can form any name, so every macro is needed.
	for _, name := range slices.Sorted(maps.Keys(w.source.macros)) {
		if !strings.HasPrefix(name, "__STDC") && name != "__cplusplus" {
			text.WriteString("#define " + w.source.macros[name].definition + "\n")
		}
	}
	return text.String()
}
