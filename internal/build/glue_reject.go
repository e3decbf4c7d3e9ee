package build

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"extbuild/internal/binding"
	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/internal/glue"
	"extbuild/internal/header"
	"extbuild/internal/plan"
	"extbuild/toolchain"
)

func isSource(path string) bool { return config.IsSource(path) }

// rejectFailing blames each compile error on what the glue's line was written for. It
// reports whether that leaves out something new.
func rejectFailing(rendered *glue.Glue, source, log string, rejected binding.Rejections) bool {
	before := len(rejected)
	var unblamed []toolchain.Message
	for _, e := range toolchain.ParseErrors(log) {
		places := append([]diag.Pos{e.Pos}, e.Trail...)
		i := slices.IndexFunc(places, func(pos diag.Pos) bool { return pos.File == source && rendered.Blame(pos.Line) != "" })
		if i < 0 {
			unblamed = append(unblamed, e)
		} else if key := rendered.Blame(places[i].Line); rejected[key] == "" {
			rejected[key] = "the compiler refuses the glue for it: " + e.Text
		}
		// An error in the user's own code comes first, and the rest follow from it.
		if len(rejected) == before && len(unblamed) > 0 {
			break
		}
	}
	return len(rejected) > before
}

const notDefined = "it is declared, but none of the sources and libraries defines it"

// rejectMissing leaves out the declarations behind undefined symbols, and reports whether
// there were any. It leaves them in, for the audit to report, if a whole library is missing.
func rejectMissing(bound *binding.Module, undefined []string, rejected binding.Rejections) bool {
	if len(undefined) == 0 {
		return false
	}
	missing := map[string]bool{}
	for _, symbol := range undefined {
		missing[symbol], missing[memberName(symbol)] = true, true
	}
	found := binding.Rejections{}
	all, needed, lacking := map[string]int{}, map[string]int{}, map[string]int{}
	fileOf := func(d *header.Decl) string { return cmp.Or(bound.Unit.PartOf[d.Pos.File], d.Pos.File) }
	note := func(d *header.Decl, names ...string) {
		needed[fileOf(d)]++
		if slices.ContainsFunc(names, func(name string) bool { return name != "" && missing[name] }) {
			lacking[fileOf(d)]++
			found[binding.DeclKey(d)] = notDefined
		}
	}
	for _, f := range bound.Functions() {
		all[fileOf(&f.Decl)]++
		switch {
		case f.Defined && bound.Unit.Language == toolchain.C && missing[f.Name]:
			found[binding.DeclKey(&f.Decl)] = "in C, an inline function needs static, or a definition in some source"
		case f.Defined || f.Implicit || f.Pure:
		case f.Depth < len(f.Scope):
			note(&f.Decl, normalised(f.Qualified()+f.Signature()))
		default:
			note(&f.Decl, f.LinkName)
		}
	}
	for _, scope := range bound.Scopes {
		for _, v := range slices.Concat(scope.Variables, scope.Constants) {
			if !v.Initialised {
				note(&v.Decl, v.LinkName, v.Qualified())
			}
		}
	}
	for file, count := range lacking {
		// A header of which nothing is defined is no gap: its source or its library was forgotten.
		if count == needed[file] && (count > all[file]/4 || filepath.IsAbs(file)) && (count > 2 || len(needed) == len(lacking)) {
			return false
		}
	}
	before := len(rejected)
	maps.Copy(rejected, found)
	return len(rejected) > before
}

// memberName spells a symbol as normalised does a declaration.
func memberName(symbol string) string { return normalised(toolchain.Demangle(symbol)) }

// normalised reduces a signature to what the demangler and the header reader spell alike:
// its words, without those of the standard library's insides.
func normalised(signature string) string {
	name, params, isFunction := strings.Cut(strings.ReplaceAll(signature, "[abi:cxx11]", ""), "(")
	if !isFunction {
		return name
	}
	var types []string
	depth, words := 0, []string{}
	for word := range strings.FieldsSeq(strings.NewReplacer("<", " < ", ">", " > ", ",", " , ", "(", " < ", ")", " > ", "*", " * ", "&", " & ").Replace("(" + params)) {
		switch {
		case word == "<":
			depth++
		case word == ">":
			depth--
		case depth <= 1 && word != ",":
			words = append(words, strings.TrimPrefix(word[strings.LastIndex(word, ":")+1:], "basic_"))
		}
		if depth == 1 && word == "," || depth == 0 {
			slices.Sort(words)
			types, words = append(types, strings.Join(words, " ")), nil
		}
	}
	return name + "(" + strings.Join(types, ",")
}

// rejectUndefined links a table of the library's symbols, which is much quicker than
// finding the missing ones by compiling the glue twice.
func (j *job) rejectUndefined(ctx context.Context, unit *header.Unit, rejected binding.Rejections) error {
	bound, err := binding.Bind(unit, j.Config, rejected)
	if err != nil {
		return err
	}
	var table strings.Builder
	for i, f := range bound.Functions() {
		if f.LinkName != "" {
			fmt.Fprintf(&table, "extern char s%d __asm__(%q); __attribute__((used, retain)) static void *p%[1]d = &s%[1]d;\n", i, f.LinkName)
		}
	}
	if table.Len() == 0 {
		return nil
	}
	compile := j.Runtime("core.c")
	compile.Source, compile.Object = filepath.Join(j.Work, "symbols.c"), filepath.Join(j.Work, "symbols.o")
	if err := j.engine.Files.Write(compile.Source, []byte(table.String())); err != nil {
		return err
	}
	if err := j.compileAll(ctx, []plan.Compile{compile}); err != nil {
		return err
	}
	undefined, err := j.link(ctx, []plan.Compile{compile})
	rejectMissing(bound, undefined, rejected)
	return err
}
