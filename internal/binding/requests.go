package binding

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"extbuild/internal/diag"
)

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
