package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"extbuild/internal/testenv"
)

const preambleProject = `
-- extbuild.toml --
[[module]]
name = "m"
sources = ["src/value.cpp"]
bind = ["src/api.hpp"]
include-dirs = ["early", "late"]
-- src/api.hpp --
#ifndef API_HPP
#define API_HPP
#include <cstddef>
long value();
const char *place();
#endif
-- src/own.hpp --
#pragma once
#include "deep.hpp"
inline const char *own_file() { return __FILE__; }
-- late/deep.hpp --
#pragma once
constexpr long deep = 100;
`

// An editor changes a C++ source and builds, as often as a test likes.
type editor struct {
	*testenv.Project
	t        *testing.T
	includes string
	edits    int
}

func newEditor(t *testing.T, includes string) *editor {
	t.Helper()
	p := testenv.NewProject(t, preambleProject)
	useCompiler(t, p, "gcc", "")
	return &editor{Project: p, t: t, includes: "// A comment.\r\n#include \"api.hpp\"\n#include \"own.hpp\"\n" + includes}
}

func (e *editor) edit(more string) {
	e.edits++
	e.Write("src/value.cpp", fmt.Sprintf("%s\nlong value() { %s return deep + %d; }\nconst char *place() { return own_file(); }\n", e.includes, more, e.edits))
}

// build checks the value, and reports whether a precompiled header was used.
func (e *editor) build(deep int) bool {
	e.t.Helper()
	log := e.Run("extbuild", "build", "-v").Stderr
	got := e.Run(testenv.DefaultPython(e.t).Path, "-c", "import m; print(m.value(), m.place())").Stdout
	if want := fmt.Sprintln(deep+e.edits, "src/own.hpp"); got != want {
		e.t.Fatalf("got %q, not %q, after\n%s", got, want, log)
	}
	return strings.Contains(log, "-fpch-deps")
}

// settle edits until the headers could be precompiled, and reports whether they then are.
func (e *editor) settle(deep int) (precompiled bool) {
	e.t.Helper()
	for range 4 {
		e.edit("")
		precompiled = e.build(deep)
	}
	return precompiled
}

func (e *editor) expectAsFromNothing() {
	e.t.Helper()
	binary := "m" + testenv.DefaultPython(e.t).Suffix
	incremental := e.Read(binary)
	e.Run("extbuild", "clean")
	e.OwnCache()
	if e.Run("extbuild", "build"); e.Read(binary) != incremental {
		e.t.Error("a clean build gives other bytes")
	}
}

func TestPrecompiledHeadersChangeNothing(t *testing.T) {
	t.Parallel()
	e := newEditor(t, "#include <cassert>\n")
	e.OwnCache()
	if !e.settle(100) {
		t.Fatal("the headers were not precompiled")
	}

	e.edit("oops;")
	if failed := e.Try("extbuild", "build"); failed.Status != 1 || !strings.Contains(failed.Stderr, "\nerror: src/value.cpp:6") {
		t.Errorf("got %+v", failed)
	}
	e.edit("")
	e.Write("early/deep.hpp", "#pragma once\nconstexpr long deep = 200;\n")
	e.build(200)
	if !e.settle(200) {
		t.Fatal("the headers were not precompiled again")
	}
	e.Write("early/deep.hpp", "#pragma once\nconstexpr long deep = 300;\n")
	e.build(300)
	e.settle(300)

	headers, _ := filepath.Glob(e.Path(".extbuild/*/m/preambles/*/*.gch"))
	for _, header := range headers {
		_ = os.Truncate(header, 999)
	}
	if e.edit(""); !e.build(300) || !e.settle(300) {
		t.Error("a damaged header was not tried, or not replaced")
	}
	e.expectAsFromNothing()
}

func TestTheGlueGainsFromPrecompiledHeaders(t *testing.T) {
	t.Parallel()
	e := newEditor(t, "")
	e.OwnCache()
	e.edit("")
	var log string
	for i := range 4 {
		e.Write("src/api.hpp", e.Read("src/api.hpp")+fmt.Sprintf("long value(int (&)[%d]);\n#define MORE%[1]d 1\n", i+1))
		log = e.Run("extbuild", "build", "-v").Stderr
	}
	if !strings.Contains(log, "glue.o -ffile-prefix-map") {
		t.Errorf("the glue was compiled without them:\n%s", log)
	}
	e.expectAsFromNothing()
}

func TestHeadersThatPrecompilingWouldChangeAreLeftAlone(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{
		"code without a guard":    "extern int twice;\n",
		"a macro without a guard": "#ifdef SEEN\n#define AGAIN\n#endif\n#define SEEN\n",
		"a lasting pragma":        "#pragma once\n#pragma pack(1)\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := newEditor(t, "#include \"odd.hpp\"\n// "+t.TempDir())
			e.Write("src/odd.hpp", text)
			if e.settle(100) {
				t.Error("it was precompiled")
			}
		})
	}
}
