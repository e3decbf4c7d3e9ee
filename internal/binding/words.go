package binding

import (
	"slices"
	"strings"
	"unicode"
)

// Names are the only sign of some lengths and lifetimes. A name is never a reason to free
// memory or to trust a pointer: it makes the binding refuse, or ask for a key.

func squeezed(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// wordsOf splits ZSTD_freeCCtx into zstd, free and cctx.
func wordsOf(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && !unicode.IsUpper(previous) {
			spaced.WriteByte('_')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return r == '_' })
}

func hasAnyWord(name string, words ...string) bool {
	return slices.ContainsFunc(wordsOf(name), func(word string) bool { return slices.Contains(words, word) })
}

// creates reports whether a function's name says that it makes something.
func creates(name string) bool {
	return hasAnyWord(name, strings.Fields("new create make alloc calloc malloc allocate open clone dup duplicate detach prepare")...)
}

// discards reports whether a function's name says that it drops parts of its object.
func discards(name string) bool {
	words := wordsOf(name)
	replaces := len(words) > 0 && slices.Contains(strings.Fields("clear reset load parse"), words[0]) &&
		(len(words) == 1 || slices.Contains(strings.Fields("file string buffer"), words[1]))
	return replaces || hasAnyWord(name, "delete", "destroy", "drop", "erase", "pop", "remove")
}

// grows reports whether a method's name says that it may move the elements of a container.
func grows(name string) bool {
	return creates(name) || hasAnyWord(name, strings.Fields("add append assign emplace extend grow insert push reserve resize shrink swap")...)
}

// The verbs of functions that release. The weak ones also stand for less, as in closing
// a file that must then be freed.
var (
	strongVerbs = strings.Fields("free delete destroy dispose unref")
	weakVerbs   = strings.Fields("close finalize release cleanup")
)

// releases reports whether a name holds one of the verbs, and otherwise only a prefix,
// a short suffix and words of the type's names: XXH32_freeState and gzclose_r do, but
// not db_release_memory.
func releases(name string, verbs, typeNames []string) bool {
	found, all := false, squeezed(strings.Join(typeNames, " "))
	for i, word := range wordsOf(name) {
		isVerb := slices.ContainsFunc(verbs, func(verb string) bool {
			prefix, ok := strings.CutSuffix(word, verb)
			return ok && strings.Contains(all, prefix)
		})
		if !isVerb && i > 0 && len(word) > 2 && !strings.Contains(all, word) || i == 0 && slices.Contains(strings.Fields("is has get num can"), word) {
			return false
		}
		found = found || isVerb
	}
	return found
}
