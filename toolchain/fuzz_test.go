package toolchain

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Any text is read without a crash, and a name comes back as the compiler escaped it.
func FuzzDepfile(f *testing.F) {
	f.Add("a.o: a\\ b.c \\\n c$$.h\nc.h:\n", "my dir/c#$:.h")
	f.Fuzz(func(t *testing.T, text, name string) {
		ParseDepfile(text)
		ParseLinkDepfile(text, func(string) bool { return false })
		if name == "" || strings.ContainsAny(name, "\\\n") {
			return
		}
		escaped := strings.NewReplacer(" ", `\ `, "\t", "\\\t", "#", `\#`, "$", "$$").Replace(name)
		if got := ParseDepfile("a.o: " + escaped + " \\\n b.h\n"); !slices.Equal(got, []string{name, "b.h"}) {
			t.Errorf("%q was read as %q", name, got)
		}
	})
}

func FuzzLookups(f *testing.F) {
	f.Add([]byte("#if __has_include(<a.h>) || __has_include_next ( NAME )\n#define NAME \"b.h\"\n.incbin \"c\""))
	f.Fuzz(func(t *testing.T, text []byte) {
		found := FindLookups(text)
		for _, name := range slices.Concat(found.Probed, found.Embedded, HeadersNamedBy(found.Macros, text)) {
			if name == "" || !strings.Contains(string(text), name) {
				t.Errorf("found %q", name)
			}
		}
	})
}

// A file in a module's place may be torn, or anything at all.
func FuzzBinary(f *testing.F) {
	path := filepath.Join(f.TempDir(), "m.so")
	compile := exec.CommandContext(f.Context(), "cc", "-shared", "-fPIC", "-s", "-Wl,-z,noseparate-code,-z,norelro,-soname=m", "-o", path, "-x", "c", "-")
	compile.Stdin = strings.NewReader("int puts(const char *), g(void); int f(void) { return puts(0) + g(); }")
	if out, err := compile.CombinedOutput(); err != nil {
		f.Fatalf("%v\n%s", err, out)
	}
	whole, _ := os.ReadFile(path)
	f.Add(whole)
	f.Add(whole[:len(whole)/2])
	const alignmentOfFirstSegment = 64 + 48
	overaligned := slices.Clone(whole)
	overaligned[alignmentOfFirstSegment+4] = 1
	f.Add(overaligned)
	f.Fuzz(func(t *testing.T, content []byte) {
		if err := os.WriteFile(path, content, 0o666); err != nil {
			t.Fatal(err)
		}
		b, err := ReadBinary(path)
		if slices.Equal(content, whole) && (err != nil || b.Soname != "m" || !slices.Equal(b.Unbound, []string{"g"})) {
			t.Errorf("got %+v, %v", b, err)
		}
		defer os.Remove(path + ".new")
		err = Relink(path, path+".new", Linkage{Soname: "n", RunPath: "$ORIGIN"})
		if b, _ = ReadBinary(path + ".new"); slices.Equal(content, whole) && (err != nil || b.Soname != "n") {
			t.Errorf("relinked, it is %+v, %v", b, err)
		}
		if info, err := os.Stat(path + ".new"); err != nil || info.Size() > 2*largestAlignment {
			t.Errorf("relinked, it is missing or huge: %v", err)
		}
	})
}

func TestResponseFileMayNameItself(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(dir+"/a", []byte("'-I b'\r\n"+strings.Repeat("@a ", 1000)), 0o666); err != nil {
		t.Fatal(err)
	}
	if got := Expand([]string{"@a"}, dir); len(got) != 1002 || got[1] != "-I b" {
		t.Errorf("got %d words, starting %q", len(got), got[:2])
	}
}
