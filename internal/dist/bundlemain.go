package dist

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"extbuild/detect"
	"extbuild/internal/check"
	"extbuild/internal/diag"
	"extbuild/internal/proc"
	"extbuild/python"
)

var (
	//go:embed bundle/main.py.tmpl
	mainTemplate string
	//go:embed bundle/boot.py
	bootScript string
	//go:embed bundle/tools.py
	toolsScript string
)

// addMain adds what lets each Python run the bundle without extbuild.
func (b *bundle) addMain(ctx context.Context, scratch string) error {
	if err := b.addScript(ctx); err != nil {
		return err
	}
	if err := b.addImporter(ctx, filepath.Join(scratch, "importer")); err != nil {
		return err
	}
	var labels []string
	for _, python := range b.pythons() {
		labels = append(labels, python.Label())
	}
	var text strings.Builder
	facts := map[string]string{"Main": b.Main, "Pythons": strings.Join(labels, ", "), "Platform": b.parts[0].python.Arch()}
	if err := template.Must(template.New("").Parse(mainTemplate)).Execute(&text, facts); err != nil {
		return err
	}
	// The second is for the children of multiprocessing.
	for _, name := range []string{"__main__.py", "_extbuild_main.py"} {
		if b.files.has(name) {
			return diag.Usagef(diag.Pos{File: name}, "--main writes a file of this name").Hintf("rename yours, or leave it out with exclude under [package]")
		}
		b.files.write(name, text.String())
	}
	// Compiling even this takes a tenth of a start. A zip has room for one Python's bytecode, which the others pass over.
	newest, path := b.pythons()[len(labels)-1], filepath.Join(scratch, "__main__.pyc")
	if err := compileWith(ctx, newest, "compile_main", path, []byte(text.String())); err != nil {
		return err
	}
	return b.addUncompressed("__main__.pyc", path)
}

func (b *bundle) addUncompressed(name, path string) error {
	content, err := os.ReadFile(path)
	b.files.write(name, string(content))
	return err
}

func compileWith(ctx context.Context, python *detect.Python, step, output string, input []byte) error {
	command := tool(python, step, output)
	command.Stdin = input
	if out, err := proc.Run(ctx, command); err != nil {
		return toolFailure(err, out, "Python "+python.Label()+" cannot compile the bundle's importer", "check that it runs, and that there is free space")
	}
	return nil
}

// addImporter adds the stores' code, as bytecode for each Python.
func (b *bundle) addImporter(ctx context.Context, dir string) error {
	sources := map[string]string{"boot": bootScript, "_extbuild": ""}
	_ = fs.WalkDir(python.Stores, ".", func(path string, _ fs.DirEntry, _ error) error {
		if text, err := python.Stores.ReadFile(path); err == nil {
			sources["_"+strings.NewReplacer("/__init__.py", "", ".py", "", "/", ".").Replace(path)] = string(text)
		}
		return nil
	})
	given, _ := json.Marshal(sources)
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	for _, python := range b.pythons() {
		if err := compileWith(ctx, python, "compile_importer", dir, given); err != nil {
			return err
		}
	}
	compiled, err := os.ReadDir(dir)
	for _, entry := range compiled {
		err = errors.Join(err, b.addUncompressed(".extbuild/"+entry.Name(), filepath.Join(dir, entry.Name())))
	}
	return err
}

func (b *bundle) verifyMain(ctx context.Context, finished string) error {
	timeout, err := check.Timeout()
	if err != nil {
		return err
	}
	for _, python := range b.pythons() {
		command := tool(python, "find_main", finished, b.Main, strings.Join(b.meta.Requires, " "))
		// With no folder to write to, the importer works in memory and leaves nothing behind.
		command.Env = slices.Concat(command.Env, b.parts[0].cleanEnvironment(), []string{"EXTBUILD_CACHE=" + finished + "/none"})
		bounded, cancel := context.WithTimeout(ctx, timeout)
		out, err := proc.Run(bounded, command)
		cancel()
		if err != nil {
			out.Stderr = []byte(strings.ReplaceAll(string(out.Stderr), finished+"/", ""))
			return toolFailure(err, out, "--main: Python "+python.Label()+" cannot import "+b.Main+" from the bundle",
				"a module that it lacks belongs in packages under [package], and another project that it imports in dependencies")
		}
	}
	return nil
}

func (b *bundle) writeDatabase(ctx context.Context, zipped, database string) error {
	python := b.pythons()[0]
	out, err := proc.Run(ctx, tool(python, "write_database", zipped, database, strconv.FormatInt(b.when.Unix(), 10)))
	if err != nil {
		return toolFailure(err, out, "Python "+python.Label()+" cannot write the database", "this takes a Python that has the sqlite3 module, and free space")
	}
	return nil
}

// tool runs a step of tools.py. What marshal writes depends on the hash seed, and on who
// else holds a string, so nothing of the site may load before the compiling.
func tool(python *detect.Python, step string, args ...string) proc.Command {
	words := []string{python.Path, "-B"}
	if step != "find_main" {
		words = append(words, "-S")
	}
	return proc.Command{Args: append(append(words, "-c", toolsScript, step), args...), Dir: filepath.Dir(args[0]), Env: []string{"PYTHONHASHSEED=0", "PYTHONPATH="}}
}

func toolFailure(err error, out proc.Output, cause, hint string) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	return diag.Failf(diag.Pos{}, "%s (%v)", cause, err).WithOutput(check.OwnFramesRemoved(string(out.Stderr))).Hintf("%s", hint)
}
