package glue

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// quote writes text as a C string. Nothing in it can end the string or form a trigraph.
func quote(text string) string {
	var out strings.Builder
	out.WriteByte('"')
	for i, r := range text {
		switch {
		case r == '"' || r == '\\' || r == '?' && strings.HasSuffix(text[:i], "?"):
			out.WriteString(`\` + string(r))
		case r == '\n':
			out.WriteString(`\n`)
		case unicode.IsPrint(r):
			out.WriteRune(r)
		default:
			for _, b := range utf8.AppendRune(nil, r) {
				fmt.Fprintf(&out, `\%03o`, b)
			}
		}
	}
	return out.String() + `"`
}

// longText quotes a docstring line by line. An empty one is NULL.
func longText(text string) string {
	if text == "" {
		return "NULL"
	}
	var lines []string
	for line := range strings.Lines(text) {
		if len(lines) > 0 && (line == "\n" || line == "--\n") {
			lines[len(lines)-1] += line
		} else {
			lines = append(lines, line)
		}
	}
	for i, line := range lines {
		lines[i] = quote(line)
	}
	return strings.Join(lines, "\n     ")
}

// comment makes anything safe to stand inside /* */.
func comment(thing any) string {
	quoted := quote(fmt.Sprint(thing))
	return strings.ReplaceAll(strings.ReplaceAll(quoted[1:len(quoted)-1], "*/", "* /"), "/*", "/ *")
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

// either returns yes if the condition holds, and else no.
func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
