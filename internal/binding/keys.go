package binding

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/internal/header"
)

// matches reports whether name fits a pattern in which * stands for any text.
func matches(pattern, name string) bool {
	if pattern == name || !isGlob(pattern) {
		return pattern == name
	}
	parts := strings.Split(pattern, "*")
	rest, ok := strings.CutPrefix(name, parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, part)
		}
	}
	return ok && strings.HasSuffix(rest, parts[len(parts)-1])
}

func isGlob(pattern string) bool {
	return strings.Contains(pattern, "*") && !strings.Contains(pattern, "(") && !strings.Contains(pattern, "operator*")
}

func compact(text string) string { return strings.ReplaceAll(text, " ", "") }

// A subject is a declaration with all the names by which the config may mean it.
type subject struct {
	*header.Decl
	kind  string
	names []string
}

func (b *binder) subjectOf(d *header.Decl, kind string, others ...string) subject {
	s := subject{d, kind, append([]string{d.Qualified()}, others...)}
	for _, name := range s.names {
		if inner, ok := strings.CutPrefix(name, b.namespace+"::"); ok {
			s.names = append(s.names, inner)
		}
	}
	for i, name := range s.names {
		s.names[i] = compact(name)
		b.known[s.names[i]] = true
	}
	return s
}

func (b *binder) functionSubject(f *header.Function, kind string) subject {
	written := make([]string, len(f.Params))
	for i, p := range f.Params {
		if p.Type != nil {
			written[i] = asWritten(p.Type.Unqualified()).String()
		}
	}
	typedefs := "(" + strings.Join(written, ", ") + ")" + map[bool]string{true: " const"}[f.Const]
	return b.subjectOf(&f.Decl, kind, append([]string{f.Qualified() + f.Signature(), f.Qualified() + typedefs}, f.Macros...)...)
}

// asWritten puts back the typedefs through which a type was named.
func asWritten(t *header.Type) *header.Type {
	written := *t
	if len(t.Aliases) > 0 && !strings.HasPrefix(t.Template, "std::") {
		return &header.Type{Kind: header.Other, Name: t.Aliases[0], Const: t.Const}
	} else if t.Is(header.Pointer, header.Reference, header.RValue) {
		written.Elem = asWritten(t.Elem)
	}
	return &written
}

func (s subject) fits(pattern string) bool {
	pattern = compact(pattern)
	return slices.ContainsFunc(s.names, func(name string) bool {
		return matches(pattern, name) && (pattern == name || !strings.Contains(name, "("))
	})
}

// listed reports whether a pattern fits the subject, or a namespace or class around it.
func (b *binder) listed(patterns []string, s subject) bool {
	for depth := range len(s.Scope) {
		outer := b.subjectOf(&header.Decl{Name: s.Scope[depth], Scope: s.Scope[:depth]}, "")
		if slices.ContainsFunc(patterns, outer.fits) {
			return true
		}
	}
	return slices.ContainsFunc(patterns, s.fits)
}

// keys holds a declaration's keys, and notes which of the names in them were of use.
type keys struct {
	*config.Symbol
	binder *binder
}

// keysOf merges the comment's keys, then those of globs, names and signatures.
func (b *binder) keysOf(s subject) keys {
	merged := &config.Symbol{}
	for _, line := range s.Keys {
		symbol, err := config.CommentKey(line.Text, line.Pos)
		if err != nil {
			b.fail(err)
			continue
		}
		merged.Merge(symbol)
	}
	for _, pattern := range b.patterns {
		if s.fits(pattern) {
			merged.Merge(b.config.Symbols[pattern])
		}
	}
	return keys{merged, b}
}

func sortedPatterns(symbols map[string]*config.Symbol) []string {
	rank := func(pattern string) int {
		if isGlob(pattern) {
			return len(pattern) - 1<<20
		}
		return strings.Count(pattern, "(")
	}
	return slices.SortedFunc(maps.Keys(symbols), func(a, b string) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a, b)) })
}

// A mention is a parameter's name in a key.
type mention struct {
	pos       diag.Pos
	key, name string
}

// checkNames notes each name that a key gives. One that no function has is an error.
func (k keys) checkNames(have []string) {
	for key, names := range map[string][]string{
		"out": k.Out, "inout": k.InOut, "nullable": k.Nullable, "keeps": k.Keeps, "takes": k.Takes, "owned": k.Owned,
		"buffers": slices.Collect(maps.Keys(k.Buffers)), "capacity": slices.Collect(maps.Keys(k.Capacity)), "fixed": slices.Collect(maps.Keys(k.Fixed)),
	} {
		for _, name := range names {
			m := mention{k.At(key), key, name}
			if outer, _, _ := strings.Cut(name, "."); slices.Contains(have, outer) || name == "result" {
				k.binder.mentions[m] = nil
			} else if _, seen := k.binder.mentions[m]; !seen {
				k.binder.mentions[m] = append([]string{}, have...)
			}
		}
	}
}

// checkRequests fails for a name in the config that fits nothing, or nothing that was bound.
func (b *binder) checkRequests() {
	for _, m := range slices.SortedFunc(maps.Keys(b.mentions), func(a, b mention) int { return cmp.Or(a.pos.Line-b.pos.Line, strings.Compare(a.name, b.name)) }) {
		if have := b.mentions[m]; have != nil {
			b.fail(diag.Usagef(m.pos, "%s: there is no parameter %q", m.key, m.name).Hintf("the parameters are: %s", cmp.Or(strings.Join(have, ", "), "none")))
		}
	}
	for _, pattern := range b.config.Only {
		b.checkRequest(pattern, b.config.Places.Of("only"), true)
	}
	for _, pattern := range b.patterns {
		symbol := b.config.Symbols[pattern]
		b.checkRequest(pattern, symbol.Places.Table, !symbol.Skip)
	}
	for _, o := range b.outcomes {
		if len(o.Keys) > 0 && o.problem != nil {
			b.refuse(o.Keys[0].Pos, o)
		}
	}
}

func (b *binder) checkRequest(pattern string, pos diag.Pos, wanted bool) {
	if isGlob(pattern) {
		return
	}
	if !b.known[compact(pattern)] {
		candidates := slices.Sorted(maps.Keys(b.known))
		err := diag.Usagef(pos, "the bound files declare no %s", pattern).Hintf("`extbuild generate` lists what they declare; a name in a namespace or class is written as in a::b")
		name, _, isSignature := strings.Cut(pattern, "(")
		if overloads := slices.DeleteFunc(slices.Clone(candidates), func(known string) bool { return !strings.HasPrefix(known, name+"(") }); isSignature && len(overloads) > 0 {
			err = err.Hintf("its signatures are %s", strings.Join(overloads, ", "))
		} else if near := diag.Nearest(pattern, candidates); near != "" {
			err = err.Hintf("did you mean %s?", near)
		}
		b.fail(err)
	}
	var failed *outcome
	for i, o := range b.outcomes {
		if slices.Contains(o.names, compact(pattern)) {
			if o.problem == nil {
				return
			}
			failed = cmp.Or(failed, &b.outcomes[i])
		}
	}
	if failed != nil && wanted {
		b.refuse(pos, *failed)
	}
}

func (b *binder) refuse(asked diag.Pos, o outcome) {
	b.fail(diag.Failf(o.Pos, "%s cannot be bound, though %s asks for it: %s", o.Qualified(), asked, o.problem.reason).
		Hintf("%s", cmp.Or(o.problem.hint, "leave it out, or wrap it in a function with simpler types")))
}
