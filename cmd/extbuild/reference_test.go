package main

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/pflag"

	"extbuild/internal/cache"
	"extbuild/internal/config"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "..", path))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func found(pattern, text string) map[string]bool {
	set := map[string]bool{}
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		set[match[1]] = true
	}
	return set
}

func expectSame(t *testing.T, kind string, documented, existing map[string]bool) {
	t.Helper()
	for name := range existing {
		if !documented[name] {
			t.Errorf("the %s %s is not documented", kind, name)
		}
	}
	for name := range documented {
		if !existing[name] {
			t.Errorf("the %s %s is documented, but does not exist", kind, name)
		}
	}
}

func TestReferenceHasEveryCommandAndFlag(t *testing.T) {
	page, root := read(t, "docs/commands.md"), newRoot()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	commands, flags := map[string]bool{}, map[string]bool{}
	for _, command := range append(root.Commands(), root) {
		if command.InitDefaultHelpFlag(); !command.Hidden {
			commands[command.Name()] = true
			command.LocalFlags().VisitAll(func(flag *pflag.Flag) { flags[flag.Name] = true })
		}
	}
	delete(commands, root.Name())
	expectSame(t, "command", found("\\[`([a-z-]+)`\\]\\(#", page), commands)
	expectSame(t, "flag", found("(?:`|extbuild (?:COMMAND )?)--([a-z-]+)", strings.ReplaceAll(page, "`gdb --args", "")), flags)
}

func TestReferenceHasEveryVariable(t *testing.T) {
	var source strings.Builder
	for _, dir := range []string{"cmd", "detect", "internal", "python", "toolchain"} {
		_ = fs.WalkDir(os.DirFS("../.."), dir, func(path string, _ fs.DirEntry, err error) error {
			if ext := filepath.Ext(path); (ext == ".go" || ext == ".py") && !strings.Contains(path, "test") {
				source.WriteString(read(t, path))
			}
			return err
		})
	}
	expectSame(t, "variable", found("`(EXTBUILD_[A-Z_]+)`", read(t, "docs/commands.md")), found(`"(EXTBUILD_[A-Z_]+)["=]`, source.String()))
}

func TestReferenceHasEveryKey(t *testing.T) {
	schema, keys := config.Schema(), map[string]bool{}
	tables := schema["definitions"].(map[string]any)
	tables["Project"] = schema
	// The keys of a symbol and of the metadata have pages of their own.
	for _, name := range []string{"Project", "Module", "When", "Files", "Generator", "Matrix", "Package"} {
		for key := range tables[name].(map[string]any)["properties"].(map[string]any) {
			keys[key] = true
		}
	}
	var cells strings.Builder
	for cell := range found("(?m)^(\\| `[^|]*|`\\[\\[[^`]*`)", read(t, "docs/config.md")) {
		cells.WriteString(strings.ReplaceAll(cell, "module.", ""))
	}
	expectSame(t, "key", found("`\\[*([a-z][a-z0-9-]*)", cells.String()), keys)
}

func TestBindingsPageHasEverySymbolKey(t *testing.T) {
	page := read(t, "docs/bindings.md")
	for key := range config.Schema()["definitions"].(map[string]any)["Symbol"].(map[string]any)["properties"].(map[string]any) {
		if !regexp.MustCompile("(?m)^\\|[^|]*`" + key + "[` ]").MatchString(page) {
			t.Errorf("the key %s is not documented", key)
		}
	}
}

// Each example is loaded among files that its patterns match.
func TestExampleConfigsLoad(t *testing.T) {
	examples := found("(?s)```toml\n(.*?)```", read(t, "docs/config.md")+read(t, "docs/ci.md")+read(t, "docs/typed-python.md"))
	if len(examples) == 0 {
		t.Fatal("found no examples")
	}
	for example := range examples {
		dir, files := t.TempDir(), map[string]string{config.FileName: example}
		for pattern := range found(`"(\w[^"]*/[^"]*)"`, example) {
			if filepath.Ext(pattern) != "" {
				files[strings.ReplaceAll(pattern, "*", "x")] = ""
			}
		}
		for name, text := range files {
			if err := cache.WriteFile(filepath.Join(dir, name), []byte(text)); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := config.Load(dir); err != nil {
			t.Errorf("%v\nin\n%s", err, example)
		}
	}
}

func TestCommittedSchemaIsCurrent(t *testing.T) {
	var committed, current any
	text, _ := json.Marshal(config.Schema())
	if err := errors.Join(json.Unmarshal(text, &current), json.Unmarshal([]byte(read(t, "extbuild.schema.json")), &committed)); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(committed, current) {
		t.Error("run `go run ./cmd/extbuild schema > extbuild.schema.json`")
	}
}

func pages(t *testing.T) []string {
	t.Helper()
	docs, _ := fs.Glob(os.DirFS("../.."), "docs/*.md")
	if len(docs) == 0 {
		t.Fatal("found no docs")
	}
	return append(docs, "README.md")
}

// The command lines that no test runs must at least parse.
func TestDocumentedCommandLinesParse(t *testing.T) {
	for _, page := range pages(t) {
		for line := range found("(?m)(?:^(?:\\$ |[A-Z_]+=.* |.*&& |.*run: )?|`)extbuild ((?:[a-z-]+ -|(?:build|new) )[^`#&>$\n]*)", read(t, page)) {
			words, err := shellquote.Split(line)
			if err != nil {
				words = strings.Fields(line)[:1] // cut inside a constraint
			}
			command, rest, err := newRoot().Find(words)
			if err == nil {
				err = command.ParseFlags(rest)
			}
			if _, cut := errors.AsType[*pflag.ValueRequiredError](err); err != nil && !cut {
				t.Errorf("%s: extbuild %s: %v", page, line, err)
			}
		}
	}
}
