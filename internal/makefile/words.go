package makefile

import (
	"strings"

	"github.com/kballard/go-shellquote"
)

// The plan is made with references in place of all that is known only when make runs.
// No path or flag of the user's can hold refMark, so the rest of a word is always text.
const refMark = "\x00"

// ref stands for make's own syntax, such as $(CC).
func ref(syntax string) string { return refMark + syntax + refMark }

func variable(name string) string { return ref("$(" + name + ")") }

// spell escapes the text of a word, and leaves its references as they are.
func spell(word string, escape func(string) string) string {
	parts := strings.Split(word, refMark)
	for i := 0; i < len(parts); i += 2 {
		if parts[i] != "" || word == "" {
			parts[i] = escape(parts[i])
		}
	}
	return strings.Join(parts, "")
}

func forShell(text string) string {
	return strings.NewReplacer("$", "$$", "#", "$(HASH)").Replace(shellquote.Join(text))
}

func forRule(text string) string {
	return strings.NewReplacer("$", "$$", "#", `\#`, " ", `\ `).Replace(text)
}

// unnameable are the signs that make, or the lists of headers that it reads, cannot have in a path.
const unnameable = ":;=%*?[]()|\\\t\r\n"

// isPlain reports whether a path means the same to make and to the shell as it stands.
func isPlain(path string) bool {
	return !strings.ContainsAny(path, unnameable+" #$'\"`&<>~!{}") && !strings.ContainsAny(path[:1], "-@")
}

const lineWidth = 100

// wrap joins spelled words after start, on as many lines as they need.
func wrap(start string, words []string) string {
	var text strings.Builder
	text.WriteString(start)
	column := len(start)
	for i, word := range words {
		if i > 0 && column+len(word) >= lineWidth {
			text.WriteString(" \\\n\t  ")
			column = 10
		} else if i > 0 || strings.TrimSpace(start) != "" {
			text.WriteByte(' ')
		}
		text.WriteString(word)
		column += len(word) + 1
	}
	return text.String()
}

func spellAll(words []string, escape func(string) string) []string {
	spelled := make([]string, len(words))
	for i, word := range words {
		spelled[i] = spell(word, escape)
	}
	return spelled
}

// command returns a line of a recipe.
func command(words ...string) string { return wrap("\t", spellAll(words, forShell)) }

// assign returns the definition of a variable that commands use. start ends in its operator.
func assign(start string, words ...string) string { return wrap(start, spellAll(words, forShell)) }
