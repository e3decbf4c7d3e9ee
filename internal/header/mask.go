package header

import "slices"

// Words that say nothing about a declaration's name or type, without and with an operand.
var (
	noiseWords = []string{"__extension__", "__restrict", "__restrict__", "_Nonnull", "_Nullable", "_Null_unspecified", "_Noreturn", "register"}
	noiseCalls = []string{"__attribute__", "__attribute", "__asm__", "__asm", "asm", "__declspec", "alignas", "_Alignas"}
)

// mask returns two copies of code with all offsets kept. The clean one lacks attributes.
// The parsable one also lacks the valid forms that tree-sitter's grammars reject.
func mask(code string) (clean, parsable string) {
	all := slices.Collect(tokens(code))
	text := []byte(code)
	blank := func(from, to int) {
		for i := all[from].start; i < all[to].end(); i++ {
			text[i] = ' '
		}
	}
	at := func(i int) string {
		if i < 0 || i >= len(all) {
			return ""
		}
		return all[i].text
	}
	for i := 0; i < len(all); i++ {
		last := i
		switch {
		case slices.Contains(noiseCalls, at(i)) && at(i+1) == "(":
			last = closer(all, i+1)
		case at(i) == "[" && at(i+1) == "[":
			last = closer(all, i)
		case !slices.Contains(noiseWords, at(i)):
			continue
		}
		blank(i, last)
		i = last
	}
	clean = string(text)
	all = slices.Collect(tokens(clean))
	parentheses := 0
	for i := range all {
		switch at(i) {
		case "(":
			parentheses++
		case ")":
			parentheses--
		case "_Complex":
			copy(text[all[i].start:], "volatile") // a qualifier of the same length
		case "=":
			switch {
			case (at(i+1) == "delete" || at(i+1) == "default") && at(i+2) == ";":
				blank(i, i+1)
			case parentheses > 0 && at(i+1) == "{": // f(Options o = {})
				last := closer(all, i+1)
				blank(i+1, last)
				text[all[i+1].start], text[all[last].start] = '"', '"'
			}
			// f(int * = nullptr), but not a *= b
			for j := i - 1; parentheses > 0 && (at(j) == "*" || at(j) == "&") && all[i-1].end() < all[i].start; j-- {
				blank(j, j)
			}
		}
	}
	return clean, string(text)
}

// closer returns the index of the bracket that closes the one at open, or else the last.
func closer(all []token, open int) int {
	depth := 0
	for i := open; i < len(all); i++ {
		if depth += all[i].nesting(); depth == 0 {
			return i
		}
	}
	return len(all) - 1
}
