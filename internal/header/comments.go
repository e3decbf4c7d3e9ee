package header

import (
	"strings"

	"extbuild/internal/diag"
)

// A sourceFile is a bound file as it was written, comments and all.
type sourceFile struct {
	lines    []string
	starting map[int]*comment // by first line
	ending   map[int]*comment // by last line
}

// A comment is one block comment, or a run of line comments.
type comment struct {
	first, last int
	lines       []string
	trailing    bool // code stands before it on its line
}

func newSourceFile(content []byte) *sourceFile {
	text := strings.ToValidUTF8(strings.TrimPrefix(string(content), "\uFEFF"), "\uFFFD")
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", " ").Replace(text)
	f := &sourceFile{lines: strings.Split(text, "\n"), starting: map[int]*comment{}, ending: map[int]*comment{}}
	line, counted, codeLine := 1, 0, 0
	for t := range tokens(text) {
		line, counted = line+strings.Count(text[counted:t.start], "\n"), t.start
		if !t.isComment() {
			codeLine = line
			continue
		}
		c := &comment{first: line, lines: strings.Split(t.text, "\n"), trailing: codeLine == line}
		if above := f.ending[line-1]; above != nil && !above.trailing && !c.trailing {
			above.lines, c = append(above.lines, c.lines...), above
			delete(f.ending, line-1)
		}
		c.last = c.first + len(c.lines) - 1
		f.starting[c.first], f.ending[c.last] = c, c
	}
	return f
}

func (f *sourceFile) line(number int) string {
	if number < 1 || number > len(f.lines) {
		return ""
	}
	return strings.TrimSpace(f.lines[number-1])
}

// describe gives the declaration that spans these lines its comments: the one above and
// the one beside it, or else one that hangs below it, as zlib's do.
func (f *sourceFile) describe(d *Decl, first, last int) {
	for f.ending[first-1] == nil && isDecoration(f.line(first-1)) {
		first--
	}
	var comments []*comment
	if above := f.ending[first-1]; above != nil && !above.trailing {
		comments = append(comments, above)
	}
	if beside := f.starting[last]; beside != nil && beside.trailing {
		comments = append(comments, beside)
	}
	if below := f.starting[last+1]; comments == nil && below != nil && !below.trailing && f.line(below.last+1) == "" {
		comments = append(comments, below)
	}
	var doc []string
	for _, c := range comments {
		for i, line := range c.undecorated() {
			if key, ok := strings.CutPrefix(strings.TrimSpace(line), "@extbuild"); ok && (key == "" || !isWordByte(key[0])) {
				d.Keys = append(d.Keys, KeyLine{strings.TrimSpace(key), diag.Pos{File: d.Pos.File, Line: c.first + i}})
			} else {
				doc = append(doc, line)
			}
		}
	}
	d.Doc = strings.TrimSpace(strings.Join(doc, "\n"))
}

// isDecoration knows a line that holds only an attribute or a macro in capitals.
func isDecoration(line string) bool {
	if strings.HasPrefix(line, "[[") && strings.HasSuffix(line, "]]") || strings.HasPrefix(line, "__attribute__") && strings.HasSuffix(line, "))") {
		return true
	}
	return line != "" && tokenLength(line) == len(line) && isWordByte(line[0]) && strings.ToUpper(line) == line
}

// undecorated returns the comment's lines without markers, margins and common indent.
func (c *comment) undecorated() []string {
	lines := make([]string, len(c.lines))
	indent := -1
	for i, line := range c.lines {
		line = strings.TrimRight(line, " \t")
		if body, ok := strings.CutSuffix(line, "*/"); ok {
			line = strings.TrimRight(body, "* \t")
		}
		switch bare := strings.TrimLeft(line, " \t"); {
		case bare == "/":
			line = ""
		case strings.HasPrefix(bare, "//"):
			line = strings.TrimLeft(strings.TrimLeft(bare, "/"), "!<")
		case strings.HasPrefix(bare, "/*"):
			line = strings.TrimLeft(strings.TrimLeft(bare[1:], "*"), "!<")
		case strings.HasPrefix(bare, "*"):
			line = strings.TrimLeft(bare, "*")
		}
		lines[i] = line
		if width := len(line) - len(strings.TrimLeft(line, " \t")); line != "" && (i > 0 || len(lines) == 1) && (indent < 0 || width < indent) {
			indent = width
		}
	}
	for i, line := range lines {
		lines[i] = line[min(max(indent, 0), len(line)-len(strings.TrimLeft(line, " \t"))):]
	}
	return lines
}
