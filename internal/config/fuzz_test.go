package config

import (
	"errors"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"extbuild/internal/diag"
)

func FuzzConfig(f *testing.F) {
	const root = "../../tests/testdata/project"
	every, err := os.ReadFile(root + "/extbuild.toml")
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{string(every), module + "symbol.f = { buffers = { a = [1, 'n'] } }", "module = [{name = 'm', when = [{}]}]"} {
		f.Add(seed)
	}
	f.Add("[[module]]\nname = 'table'\nsources = ['*.{py,pyx}']\ncompiler = 'cython'\n[package]\npackages = ['core']\nversion = { file = 'a' }")
	leavesProject := regexp.MustCompile(`["'!{,]/|\.\.|\\[uUx]|["']\r?\n/`)
	f.Fuzz(func(t *testing.T, text string) {
		project := &Project{Root: root, File: FileName}
		doc, err := parse(text, FileName, 1)
		if err == nil {
			err = doc.decode(nil, doc.lookup(nil), reflect.ValueOf(project).Elem())
		}
		if err == nil && !leavesProject.MatchString(text) {
			err = project.resolve()
		}
		if failure, ok := errors.AsType[*diag.Error](err); err != nil && (!ok || !failure.Usage || failure.Pos.File == "" || failure.Hint == "") {
			t.Errorf("the error lacks its place or its hint: %v", err)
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
