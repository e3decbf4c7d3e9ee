package toolchain

import (
	"slices"
	"testing"

	"extbuild/internal/diag"
)

func TestParseDepfile(t *testing.T) {
	for text, want := range map[string][]string{
		"a.o: a.c \\\n b.h\nb.h:\n":        {"a.c", "b.h"},
		`a\ b.o: a\ b.c c\#d.h e$$f.h`:     {"a b.c", "c#d.h", "e$f.h"},
		`x:y.o: x:y.c back\slash.h a\\\ b`: {"x:y.c", `back\slash.h`, `a\ b`},
		"":                                 nil,
	} {
		if got := ParseDepfile(text); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestFirstErrorGivesThePlace(t *testing.T) {
	output := `In file included from a.cpp:1:
a.h:2:1: warning: unused
a.cpp:9:4:   required from here
./my dir/b.h:7:12: error: no match for 'operator+'
b.h:3:1: note: candidate
`
	errors := ParseErrors(output)
	if len(errors) != 1 || errors[0].Pos != (diag.Pos{File: "my dir/b.h", Line: 7}) ||
		!slices.Equal(errors[0].Trail, []diag.Pos{{File: "a.cpp", Line: 9}, {File: "b.h", Line: 3}}) {
		t.Errorf("got %+v", errors)
	}
}
