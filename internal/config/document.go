package config

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/BurntSushi/toml"

	"extbuild/internal/diag"
)

// A document is parsed TOML that knows the line of each key.
type document struct {
	file  string
	first int // the line on which the text starts
	root  map[string]any
	lines map[string]int
}

// A keyPath leads to a value. An item of an array of tables is its index.
type keyPath []string

func (p keyPath) with(part string) keyPath { return append(p[:len(p):len(p)], part) }
func (p keyPath) id() string               { return strings.Join(p, "\x00") }

func parse(text, file string, firstLine int) (*document, error) {
	doc := &document{file: file, first: firstLine, lines: map[string]int{}}
	lines, tooDeep := keyLines(text)
	if tooDeep > 0 {
		return nil, diag.Usagef(diag.Pos{File: file, Line: firstLine - 1 + tooDeep}, "keys or brackets are nested more than %d deep", maxNesting).
			Hintf("check that each bracket is closed")
	}
	meta, err := toml.Decode(text, &doc.root)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		cause := syntax.Message
		if syntax.LastKey != "" {
			cause = syntax.LastKey + ": " + cause
		}
		return nil, diag.Usagef(diag.Pos{File: file, Line: firstLine - 1 + syntax.Position.Line}, "%s", cause).
			Hintf("%s", syntaxHint(text, syntax.Message))
	} else if err != nil {
		return nil, diag.Usagef(diag.Pos{File: file}, "%v", err).Hintf("%s", syntaxHint(text, ""))
	}
	// The library lists keys in the order of the text but keeps their lines to itself.
	items := map[string]int{}
	for i, key := range meta.Keys()[:min(len(lines), len(meta.Keys()))] {
		var path keyPath
		for depth, part := range key {
			path = path.with(part)
			doc.note(path, lines[i])
			if meta.Type(key[:depth+1]...) == "ArrayHash" {
				if depth == len(key)-1 {
					items[path.id()]++
				}
				path = path.with(strconv.Itoa(items[path.id()] - 1))
				doc.note(path, lines[i])
			}
		}
	}
	return doc, nil
}

// syntaxHint knows what editors do to a file, and what comes with text that is pasted from a page.
func syntaxHint(text, message string) string {
	switch {
	case !utf8.ValidString(text) || strings.Contains(text, "\x00"):
		return "save the file as UTF-8"
	case strings.Contains(message, "0x0d"):
		return "save the file with LF or CRLF at the ends of lines"
	case strings.Contains(message, "escape") || strings.Contains(message, "hexadecimal digits"):
		return slashHint + `; in "…" a backslash is written \\`
	case strings.ContainsAny(message, "“”„‘’«»"):
		return `use straight quotes, as in key = "value"`
	case strings.Contains(message, `\u00a0`):
		return "that is a no-break space: type an ordinary one"
	}
	return `this must be TOML: text goes in quotes, as in key = "value"`
}

func (d *document) note(path keyPath, line int) {
	if _, ok := d.lines[path.id()]; !ok {
		d.lines[path.id()] = d.first - 1 + line
	}
}

// pos returns the place of a key, or of the nearest table around it that has one.
func (d *document) pos(path keyPath) diag.Pos {
	for ; len(path) > 0; path = path[:len(path)-1] {
		if line, ok := d.lines[path.id()]; ok {
			return diag.Pos{File: d.file, Line: line}
		}
	}
	return diag.Pos{File: d.file, Line: d.first}
}

// maxNesting is far above any real config. The parser's time grows as the square of the depth.
const maxNesting = 32

// keyLines returns the line of each table header and each "=" in valid TOML, or else the
// line on which any text passes maxNesting.
func keyLines(text string) (lines []int, tooDeep int) {
	line, depth, dots, inValue := 1, 0, 0, false
	for i := 0; i < len(text); i++ {
		if depth > maxNesting || dots > maxNesting {
			return nil, line
		}
		switch text[i] {
		case '.':
			dots++
		case ',':
			dots = 0
		case '\n':
			line++
			dots, inValue = 0, inValue && depth > 0
		case '#':
			for i+1 < len(text) && text[i+1] != '\n' {
				i++
			}
		case '"', '\'':
			end := stringEnd(text, i)
			line += strings.Count(text[i:end], "\n")
			i = end - 1
		case '=':
			lines, inValue = append(lines, line), true
		case '[', '{':
			if depth == 0 && !inValue {
				lines = append(lines, line)
			}
			depth++
		case ']', '}':
			depth = max(depth-1, 0)
		}
	}
	return lines, 0
}

// stringEnd returns the offset after the string that starts at start.
func stringEnd(text string, start int) int {
	quote := text[start : start+1]
	if strings.HasPrefix(text[start:], quote+quote+quote) {
		quote += quote + quote
	}
	for i := start + len(quote); i < len(text); i++ {
		if text[i] == '\\' && quote[0] == '"' {
			i++
		} else if strings.HasPrefix(text[i:], quote) {
			end := i + len(quote)
			for len(quote) == 3 && end < len(text) && text[end] == quote[0] {
				end++ // the content may itself end in quotes
			}
			return end
		}
	}
	return len(text)
}
