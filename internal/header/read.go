package header

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"extbuild/internal/diag"
	"extbuild/internal/engine"
	"extbuild/internal/proc"
	"extbuild/toolchain"
)

// Request says which files to read, and how they will be compiled.
type Request struct {
	Bind     []string
	Pos      diag.Pos // of the bind key
	Compiler *toolchain.Compiler
	Flags    []string
	Abs      func(string) string // resolves a path of the project
	Scratch  string              // where to write temporary files, as the start of their paths
	Run      engine.Runner
}

// featureMacros are those of Python's pyconfig.h that change what headers declare.
var featureMacros = []string{"_GNU_SOURCE 1", "_FILE_OFFSET_BITS 64", "_LARGEFILE_SOURCE 1"}

// Read returns the declarations of the bound files, and all files that they include.
func Read(ctx context.Context, r Request) (unit *Unit, included []string, err error) {
	unit = &Unit{Language: r.Compiler.Language, Macros: featureMacros}
	source, included, err := r.preprocess(ctx, unit)
	if err != nil {
		return nil, included, err
	}
	w, err := walk(unit, source, func(file string) []byte {
		content, _ := os.ReadFile(r.Abs(file)) // it only supplies comments
		return content
	})
	if err == nil {
		err = r.probe(ctx, w)
	}
	if err != nil {
		return nil, included, err
	}
	for _, finish := range w.finishers {
		finish()
	}
	unit.mergeRedeclarations()
	unit.Shadowed = w.shadowed()
	return unit, included, nil
}

// compileError explains the compiler's output, without its mention of the text that includes
// the files. An error in that text is a declaration that the last file left unfinished.
func (r Request) compileError(output []byte) error {
	var kept strings.Builder
	for line := range strings.Lines(string(output)) {
		if rest, ok := strings.CutPrefix(line, "<stdin>:"); ok {
			last := r.locate(r.Bind[len(r.Bind)-1])
			content, _ := os.ReadFile(r.Abs(last))
			lines := 1 + bytes.Count(bytes.TrimRight(content, " \t\r\n"), []byte("\n"))
			line = fmt.Sprintf("%s:%d:%s", last, lines, strings.TrimLeft(rest, "0123456789:"))
		}
		if !strings.Contains(line, " from <stdin>:") {
			kept.WriteString(line)
		}
	}
	return toolchain.CompileError(r.Bind[0], kept.String())
}

func (r Request) compile(ctx context.Context, stdin []byte, flags ...string) (proc.Output, error) {
	command := engine.Tool(slices.Concat(r.Compiler.Command, r.Flags, flags, []string{"-x", string(r.Compiler.Language), "-"}))
	command.Stdin = stdin
	return r.Run(ctx, command)
}

// mergeRedeclarations keeps one of each function and variable, with all that any
// declaration of it says.
func (u *Unit) mergeRedeclarations() {
	functions := map[string]*Function{}
	u.Functions = slices.DeleteFunc(u.Functions, func(f *Function) bool {
		first, seen := functions[f.Qualified()+f.Signature()]
		if !seen || f.Problem != "" {
			functions[f.Qualified()+f.Signature()] = f
			return false
		}
		if first.Doc == "" {
			first.Doc = f.Doc
		}
		first.Keys, first.Defined, first.Friend = append(first.Keys, f.Keys...), first.Defined || f.Defined, first.Friend && f.Friend
		for i, p := range first.Params {
			if p.Name == "" {
				p.Name = f.Params[i].Name
			}
			if p.Default == nil {
				p.Default = f.Params[i].Default
			}
		}
		return true
	})
	seen := map[string]bool{}
	u.Variables = slices.DeleteFunc(u.Variables, func(v *Variable) bool {
		repeated := seen[v.Qualified()]
		seen[v.Qualified()] = true
		return repeated
	})
}

// libraryNames are the short names that Python.h brings in from the C library.
//
//go:embed library_names.txt
var libraryNames string

// shadowed returns the C library's names that the user has for functions of their own,
// as is their right while they do not include its headers.
func (w *walker) shadowed() (names []string) {
	for _, f := range w.unit.Functions {
		if len(f.Scope) == 0 && !filepath.IsAbs(f.Pos.File) && strings.Contains(libraryNames, "\n"+f.Name+"\n") &&
			!slices.Contains(names, f.Name) && !hasWord(w.source.foreign.String(), f.Name) {
			names = append(names, f.Name)
		}
	}
	return names
}
