package config

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"extbuild/internal/diag"
)

func FuzzConfig(f *testing.F) {
	every, err := os.ReadFile("../../tests/testdata/project/extbuild.toml")
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{string(every), module + "symbol.f = { buffers = { a = [1, 'n'] } }", "module = [{name = 'm', when = [{}]}]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := parse(text, FileName, 1)
		if err == nil {
			err = doc.decode(nil, doc.lookup(nil), reflect.ValueOf(&Project{}).Elem())
		}
		if err != nil && (diag.ExitStatus(err) != 2 || !strings.HasPrefix(err.Error(), FileName)) {
			t.Errorf("the error has no place: %v", err)
		}
	})
}

func TestLimits(t *testing.T) {
	expectErrors(t, map[string]string{
		"\na = " + strings.Repeat("[", 400_000):                               "extbuild.toml:2: keys or brackets are nested more than 32 deep",
		strings.Repeat("a.", 400_000) + "a = 1":                               "extbuild.toml:1: keys or brackets are nested",
		"#" + strings.Repeat(" ", maxSize) + "a":                              "at most 1 MB",
		module + "bind = ['" + strings.Repeat("{a,b}", 40) + "']":             "extbuild.toml:4: bind: a glob may have",
		module + "[package]\nexclude = ['" + strings.Repeat("**/", 40) + "']": "extbuild.toml:5: exclude: a glob may have",
	})
}
