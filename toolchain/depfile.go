package toolchain

import "strings"

// ParseDepfile returns the prerequisites of the first rule that -MD wrote.
func ParseDepfile(text string) (paths []string) {
	var word strings.Builder
	inTargets := true
	endWord := func() {
		// A colon inside a name is not escaped, so only one that ends a word ends the targets.
		if w := word.String(); inTargets {
			inTargets = !strings.HasSuffix(w, ":")
		} else if w != "" {
			paths = append(paths, w)
		}
		word.Reset()
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			run := len(text[i:]) - len(strings.TrimLeft(text[i:], `\`))
			i += run
			switch next := text[i:min(i+1, len(text))]; next {
			case "\n":
				word.WriteString(strings.Repeat(`\`, run-1))
				endWord()
			case " ", "\t":
				// Before a blank, backslashes are doubled, and an odd one escapes it.
				word.WriteString(strings.Repeat(`\`, run/2))
				if run%2 == 1 {
					word.WriteString(next)
				} else {
					endWord()
				}
			case "#":
				word.WriteString(strings.Repeat(`\`, run-1) + next)
			default:
				word.WriteString(strings.Repeat(`\`, run))
				i--
			}
		case c == '$' && strings.HasPrefix(text[i:], "$$"):
			word.WriteByte(c)
			i++
		case c == '\n':
			endWord()
			return paths
		case c == ' ' || c == '\t':
			endWord()
		default:
			word.WriteByte(c)
		}
	}
	endWord()
	return paths
}

// ParseLinkDepfile returns the files that --dependency-file names. Linkers end it
// with an empty rule for each, one to a line; lld escapes the names, the others do not.
func ParseLinkDepfile(text string, exists func(string) bool) (paths []string) {
	for line := range strings.Lines(text) {
		path, ok := strings.CutSuffix(strings.TrimRight(line, "\n"), ":")
		if !ok {
			continue
		}
		if !exists(path) {
			path = strings.Join(ParseDepfile(": "+path), " ")
		}
		// With LTO, the linker also names temporary files that are gone by now.
		if exists(path) {
			paths = append(paths, path)
		}
	}
	return paths
}
