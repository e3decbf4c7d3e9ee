package tests

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"extbuild/internal/testenv"
)

// The module reaches no large header, so that a clean build of it is quick.
const editedProject = `
-- extbuild.toml --
[[library]]
name = "parts"
sources = ["parts/*.c"]
include-dirs = ["early", "late"]

[[module]]
name = "m"
sources = ["*.c"]
uses = ["parts"]
cflags = ["@flags.rsp"]
objects = ["init.o"]
-- flags.rsp --
-- value.c --
#include "a.h"
#include <sub/b.h>
#ifndef FLAG
#define FLAG 0
#endif
long part(void);
#if __has_include("c.h")
#define C 1
#else
#define C 0
#endif
long value(void) { return A + 10 * B + 100 * FLAG + 1000 * part() + 10000 * C; }
-- parts/part.c --
#include "a.h"
long part(void) { return A; }
-- late/a.h --
#define A 0
-- late/sub/b.h --
#define B 0
`

// edit changes one thing, to one of few values, so that earlier states come back.
func edit(p *testenv.Project, random *rand.Rand) string {
	n := random.IntN(3)
	texts := map[string]string{
		"late/a.h": "#define A %d", "early/a.h": "#define A %d", "a.h": "#define A %d", "parts/a.h": "#define A %d",
		"late/sub/b.h": "#define B %d", "early/sub/b.h": "#define B %d", "early/c.h": "/* %d */", "flags.rsp": "-DFLAG=%d",
		"extra.c": "__attribute__((constructor)) static void start(void) { volatile int n = %d; }",
	}
	files := slices.Sorted(maps.Keys(texts))
	file := files[random.IntN(len(files))]
	before, absent := os.Stat(p.Path(file))
	switch kind := random.IntN(8); {
	case kind == 0:
		p.Env = append(p.Env, fmt.Sprintf("CFLAGS=-O%d", n))
		return p.Env[len(p.Env)-1]
	case kind == 1:
		_ = os.RemoveAll(p.Path(".extbuild"))
		return "remove the work folder"
	case kind < 5 && absent == nil && !strings.HasPrefix(file, "late/") && file != "flags.rsp":
		_ = os.Remove(p.Path(file))
		return "remove " + file
	}
	p.Write(file, fmt.Sprintf(texts[file]+"\n", n))
	if absent == nil {
		_ = os.Chtimes(p.Path(file), before.ModTime(), before.ModTime())
	}
	return fmt.Sprintf("write %d to %s", n, file)
}

func TestIncrementalBuildEqualsCleanBuild(t *testing.T) {
	t.Parallel()
	python := testenv.DefaultPython(t)
	p := testenv.NewProject(t, editedProject)
	p.OwnCache()
	init, _ := filepath.Abs("testdata/build/common/m.c")
	p.Run("cc", "-fPIC", "-I"+python.IncludeDirs[0], "-c", init, "-o", "init.o")
	random, module := rand.New(rand.NewPCG(4, 4)), "m"+python.Suffix
	var history []string
	results := map[string]bool{}
	for range 40 {
		history = append(history, edit(p, random))
		p.Run("extbuild", "build")
		clean := testenv.NewProject(t, "")
		clean.Env = slices.Clone(p.Env)
		clean.OwnCache()
		p.Run("sh", "-c", `cp -r * "$0" && rm "$0/$1"`, clean.Dir, module)
		clean.Run("extbuild", "build")
		if p.Read(module) != clean.Read(module) {
			t.Fatalf("the builds differ after:\n%s", strings.Join(history, "\n"))
		}
		results[p.Read(module)] = true
	}
	if len(results) < 12 {
		t.Errorf("the edits led to only %d different modules", len(results))
	}
}
