package header

import (
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/toolchain"
)

func FuzzPreprocessed(f *testing.F) {
	for _, file := range []string{"plain.h", "values.hpp", "objects.hpp"} {
		text, err := os.ReadFile("../../tests/testdata/bind/" + file)
		if err != nil {
			f.Fatal(err)
		}
		// Short inputs let the fuzzer try many more.
		for part := range strings.SplitSeq(string(text), "\n\n") {
			f.Add(part, file != "plain.h")
		}
	}
	f.Add("# 1 \"a\\\\b.h\" 1 3\n#define A (B)\n#undef B\n# 9 \"m.h\" 2\nint \\U00000444(char *s = R\"(\n)\");\n", true)
	f.Fuzz(func(t *testing.T, text string, cxx bool) {
		source := splitPreprocessed("# 1 \"m.h\" 1\n"+text, toolchain.GCC, func(file string) string { return map[string]string{"m.h": "m.h"}[file] })
		unit := &Unit{Language: map[bool]toolchain.Language{false: toolchain.C, true: toolchain.CXX}[cxx]}
		w, err := walk(unit, source, func(string) []byte { return []byte(text) })
		if err != nil {
			if !strings.HasPrefix(err.Error(), "m.h") {
				t.Errorf("the error has no place: %v", err)
			}
			return
		}
		for _, finish := range w.finishers {
			finish()
		}
		unit.EachDecl(func(d *Decl) {
			if d.Pos.File != "m.h" || !utf8.ValidString(d.Doc) {
				t.Errorf("%s is at %s, with the comment %q", d.Name, d.Pos, d.Doc)
			}
		})
		if probed := w.probeText(w.probes); len(probed) < len(source.code) {
			t.Errorf("the probes lost some of the code:\n%s", probed)
		}
	})
}

func FuzzCommentKeys(f *testing.F) {
	f.Add("/// Adds.\n/// @extbuild out = [\"x\"]")
	f.Add("/**\r\n * @extbuild\tbuffers = { m = [\"rows\", 3] }\r\n * \xe9 */")
	f.Add("// @extbuild name = \"f\"\n//! @extbuild fails-if = 'result < 0'")
	f.Add(`// @extbuild name = "\`)
	f.Add(`//@extbuild"\`)
	f.Fuzz(func(t *testing.T, comment string) {
		file := newSourceFile([]byte(comment + "\nint f(void);"))
		last := len(file.lines)
		d := &Decl{Pos: diag.Pos{File: "m.h", Line: last}}
		file.describe(d, last, last)
		if !utf8.ValidString(d.Doc) || strings.Contains(d.Doc, "\x00") {
			t.Errorf("the docstring %q is not text", d.Doc)
		}
		for _, key := range d.Keys {
			if !strings.Contains(file.line(key.Pos.Line), "@extbuild") {
				t.Errorf("the key %q is not at %s", key.Text, key.Pos)
			}
			_, err := config.CommentKey(key.Text, key.Pos)
			if err != nil && (diag.ExitStatus(err) != 2 || !strings.HasPrefix(err.Error(), key.Pos.String()+":")) {
				t.Errorf("the error is not at %s: %v", key.Pos, err)
			}
		}
	})
}

func TestStringValue(t *testing.T) {
	for expression, want := range map[string]string{`"a" "b"`: "ab", `("\x041\0011\?\e")`: "A\x011?\x1b", `u8"\u00e9\xe9"`: "é\xe9"} {
		if got, ok := StringValue(expression); got != want || !ok {
			t.Errorf("%s gave %q, want %q", expression, got, want)
		}
	}
	for _, expression := range []string{``, `L"a"`, `"ab" + 1`, `f("a")`} {
		if got, ok := StringValue(expression); ok {
			t.Errorf("%s gave %q", expression, got)
		}
	}
}
