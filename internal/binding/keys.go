package binding

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"extbuild/internal/config"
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
	written := header.Function{Const: f.Const}
	for _, p := range f.Params {
		param := &header.Param{}
		if p.Type != nil {
			param.Type = asWritten(p.Type.Unqualified())
		}
		written.Params = append(written.Params, param)
	}
	return b.subjectOf(&f.Decl, kind, append([]string{f.Qualified() + f.Signature(), f.Qualified() + written.Signature()}, f.Macros...)...)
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
