package header

import (
	"iter"
	"strings"
)

// A token is a name, a number, a literal, a comment or one other character.
type token struct {
	text  string
	start int
}

func (t token) end() int        { return t.start + len(t.text) }
func (t token) isName() bool    { return isWordByte(t.text[0]) && !isDigit(t.text[0]) && !t.isLiteral() }
func (t token) isLiteral() bool { return strings.ContainsAny(t.text[len(t.text)-1:], `"'`) }
func (t token) isComment() bool { return len(t.text) > 1 && t.text[0] == '/' }

// nesting is 1 for a bracket that opens, and -1 for one that closes.
func (t token) nesting() int {
	switch t.text {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '$' || c >= 0x80
}

// tokens splits text just far enough to tell code from literals and comments.
func tokens(text string) iter.Seq[token] {
	return func(yield func(token) bool) {
		for i := 0; i < len(text); {
			if text[i] <= ' ' {
				i++
				continue
			}
			t := token{text[i : i+tokenLength(text[i:])], i}
			if !yield(t) {
				return
			}
			i = t.end()
		}
	}
}

func tokenLength(text string) int {
	switch {
	case strings.HasPrefix(text, "/*"):
		return through(text, 2, "*/")
	case strings.HasPrefix(text, "//"):
		return len(strings.TrimRight(text[:through(text, 2, "\n")], "\r\n"))
	case text[0] == '"' || text[0] == '\'':
		for i := 1; i < len(text) && text[i] != '\n'; i++ {
			switch text[i] {
			case '\\':
				i++
			case text[0]:
				return i + 1
			}
		}
		return 1 // an apostrophe in #error or #if 0
	case !isWordByte(text[0]):
		return 1
	}
	n := 1
	for n < len(text) && (isWordByte(text[n]) || isDigit(text[0]) && (text[n] == '.' || text[n] == '\'' && n+1 < len(text) && isWordByte(text[n+1]))) {
		n++
	}
	if open := strings.IndexByte(text[n:min(len(text), n+18)], '('); n <= 3 && text[n-1] == 'R' && open > 0 && text[n] == '"' {
		return through(text, n+open, ")"+text[n+1:n+open]+`"`)
	}
	return n
}

// through returns the offset after the first closer at or after from, or else the end.
func through(text string, from int, closer string) int {
	if i := strings.Index(text[from:], closer); i >= 0 {
		return from + i + len(closer)
	}
	return len(text)
}

// ReplaceNames rewrites the names in an expression that are not members of something.
func ReplaceNames(expression string, replace func(name string) string) string {
	var out strings.Builder
	done := 0
	for t := range tokens(expression) {
		before := strings.TrimSpace(expression[:t.start])
		if t.isName() && !strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "->") && !strings.HasSuffix(before, "::") {
			out.WriteString(expression[done:t.start] + replace(t.text))
			done = t.end()
		}
	}
	return out.String() + expression[done:]
}

func hasWord(text, word string) bool {
	for t := range tokens(text) {
		if t.text == word {
			return true
		}
	}
	return false
}
