package metadata

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"extbuild/internal/testenv"
)

// askPackaging returns the normal form that pip's own library gives each text, or "" for one that it refuses.
func askPackaging(t *testing.T, kind string, texts []string) []string {
	command := exec.CommandContext(t.Context(), testenv.DevPython(t), "testdata/oracle.py", kind)
	command.Stdin = strings.NewReader(strings.Join(texts, "\n") + "\n")
	out, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(string(out), "\n")
}

// assemble makes texts of one choice from each of the parts, in which | separates the choices.
func assemble(parts ...string) []string {
	random, texts := rand.New(rand.NewPCG(1, 2)), make([]string, 5000)
	for i := range texts {
		for _, part := range parts {
			choices := strings.Split(part, "|")
			texts[i] += choices[random.IntN(len(choices))]
		}
	}
	return texts
}

// expectBothKinds keeps a comparison from passing on texts that are all valid, or all invalid.
func expectBothKinds(t *testing.T, answers []string) {
	refused := 0
	for _, answer := range answers {
		if answer == "" {
			refused++
		}
	}
	if refused < len(answers)/20 || refused > len(answers)*19/20 {
		t.Errorf("%d of %d texts are invalid", refused, len(answers))
	}
}

func TestVersionsAgreeWithPackaging(t *testing.T) {
	texts := assemble("||v|V| ", "|||0!|02!|!", "1|1.0|01.020.3|2026.1.0.0|99999999999999999999|1.|x", "||a|.Alpha2|-b-03|c1|_pre|preview.1|rc|gamma",
		"|||-1|.post|_rev2|R.04|-", "||.dev|dev05|-DEV_1", "|||+abc|+Ubuntu-01_x.2|+|+a..b", "||| ")
	answers := askPackaging(t, "version", texts)
	expectBothKinds(t, answers)
	for i, text := range texts {
		if got, _ := NormalVersion(text); got != answers[i] {
			t.Fatalf("%q: got %q, want %q", text, got, answers[i])
		}
	}
}

func TestRequirementsAgreeWithPackaging(t *testing.T) {
	texts := assemble("a|Zope.Interface|my_pkg-2| x|bad-|_", "|||[a]| [a , b-c]|[]|[a,]|[a b]",
		"|||>=1| >= 1.0 , <2|==1.*|>=1.*|~=1|~=1.4.post1|==1+x|<1+x|===any| (>1)|(>1|=1|!=2.0a1.*| @ https://h/a.whl |@ git+file:///a@v1 | 1.0",
		`|||; python_version < "3.11"|;(os_name=='a' or 'b' not in sys_platform)and extra=='x'|;|; nonsense == "1"|; os_name == posix|; (os_name == "a"|; os_name == "a" and`)
	answers := askPackaging(t, "requirement", texts)
	expectBothKinds(t, answers)
	written := make([]string, len(texts))
	for i, text := range texts {
		r, err := ParseRequirement(text)
		if (err == nil) != (answers[i] != "") {
			t.Fatalf("%q: got %v, but packaging reads it as %q", text, err, answers[i])
		} else if err == nil {
			written[i] = r.String()
		}
	}
	for i, reread := range askPackaging(t, "requirement", written)[:len(texts)] {
		if reread != answers[i] {
			t.Fatalf("%q is written as %q, which means %q, not %q", texts[i], written[i], reread, answers[i])
		}
	}
}

func FuzzVersion(f *testing.F) {
	for _, seed := range []string{"1.0", "v1!2.0-RC.1_post3.dev4+Local-01", "1-1", "1.0+"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		normal, ok := NormalVersion(text)
		if !ok {
			return
		}
		if again, _ := NormalVersion(normal); again != normal {
			t.Errorf("%q gives %q, and that gives %q", text, normal, again)
		}
		// Anything else would corrupt the name of a wheel.
		if strings.Trim(normal, "0123456789abcdefghijklmnopqrstuvwxyz.!+") != "" {
			t.Errorf("%q gives %q", text, normal)
		}
	})
}

func FuzzRequirement(f *testing.F) {
	for _, seed := range []string{"a", "a[b,c] (>=1,!=1.5.*); os_name == 'x' or extra in 'y'", "a @ file:///b ; extra == 'c'", "a~=1.0,===z"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := ParseRequirement(text)
		if err != nil {
			return
		}
		for _, r := range []Requirement{r, r.forExtra("x")} {
			if again, err := ParseRequirement(r.String()); err != nil || again != r || !isLine(r.String()) {
				t.Errorf("%q is written as %q, which reads as %q, %v", text, r, again, err)
			}
		}
	})
}
