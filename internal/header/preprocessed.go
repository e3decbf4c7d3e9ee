package header

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"extbuild/internal/diag"
	"extbuild/toolchain"
)

// preprocessed is the output of -E -dD, taken apart.
type preprocessed struct {
	input    string // the file that the preprocessor was given
	code     string // everything but line markers and macro definitions
	bound    string // the lines of code that come from the bound files
	lines    []boundLine
	macros   map[string]*macro // those still defined at the end
	order    []*macro          // the ones of the bound files
	foreign  strings.Builder   // the lines of code from other files
	declares map[string]bool   // the bound files that hold a declaration
	// repeated holds the bound files that were read inside another and then again.
	repeated []string
}

type boundLine struct {
	inBound, inCode int // the offsets at which it starts
	pos             diag.Pos
}

type macro struct {
	name, definition, body string
	takesArguments         bool
	pos                    diag.Pos
}

// splitPreprocessed reads the output. boundName gives the name by which to call a file if
// it is a bound one, and "" if not.
func splitPreprocessed(text string, family string, boundName func(file string) string) *preprocessed {
	p := &preprocessed{macros: map[string]*macro{}, declares: map[string]bool{}}
	var code, bound strings.Builder
	var pos diag.Pos
	names, entered := map[string]string{}, map[string]bool{}
	depth := 0
	for text != "" {
		line := firstLine(text)
		text = text[len(line):]
		line = withPlainNames(line)
		if number, file, flags, ok := parseMarker(line); ok {
			p.input = cmp.Or(p.input, file)
			if _, known := names[file]; !known {
				names[file] = boundName(file)
			}
			pos = diag.Pos{File: names[file], Line: number}
			if strings.HasPrefix(flags, "1") {
				if depth++; depth == 1 && entered[pos.File] && pos.File != "" {
					p.repeated = append(p.repeated, pos.File)
				}
				entered[pos.File] = true
			} else if strings.HasPrefix(flags, "2") {
				depth--
			}
			continue
		}
		if definition, ok := strings.CutPrefix(line, "#define "); ok {
			p.define(strings.TrimSpace(definition), pos)
		} else if name, ok := strings.CutPrefix(line, "#undef "); ok {
			delete(p.macros, strings.TrimSpace(name))
		} else if trimmed := strings.TrimSpace(line); trimmed != "" {
			if pos.File == "" {
				p.foreign.WriteString(line)
			} else if trimmed[0] != '#' {
				p.lines = append(p.lines, boundLine{bound.Len(), code.Len(), pos})
				bound.WriteString(line)
				p.declares[pos.File] = p.declares[pos.File] || strings.ContainsAny(line, ";(")
			}
			code.WriteString(line)
		}
		// Clang takes a raw string for one line, and makes up for the others with empty ones.
		if pos.Line++; family != toolchain.Clang {
			pos.Line += strings.Count(line[:len(line)-1], "\n")
		}
	}
	p.code, p.bound = code.String(), bound.String()
	p.order = slices.DeleteFunc(p.order, func(m *macro) bool { return p.macros[m.name] != m })
	return p
}

// firstLine returns the first line, with all of any raw string that starts on it.
func firstLine(text string) string {
	end := through(text, 0, "\n")
	if strings.Contains(text[:end], `R"`) {
		for t := range tokens(text) {
			if t.start >= end {
				break
			} else if t.end() > end {
				end = through(text, t.end(), "\n")
			}
		}
	}
	return text[:end]
}

// withPlainNames undoes the escapes with which GCC writes names beyond ASCII.
func withPlainNames(line string) string {
	if !strings.Contains(line, `\U`) && !strings.Contains(line, `\u`) {
		return line
	}
	var out []byte
	done := 0
	for t := range tokens(line) {
		if t.text == `\` && t.start >= done && t.end() < len(line) && line[t.end()]|0x20 == 'u' {
			end := t.end() + tokenLength(line[t.end():])
			out, done = appendUnescaped(append(out, line[done:t.start]...), line[t.start:end]), end
		}
	}
	return string(out) + line[done:]
}

// parseMarker reads a line such as: # 12 "zlib.h" 1 3
func parseMarker(line string) (number int, file, flags string, ok bool) {
	rest, ok := strings.CutPrefix(line, "# ")
	if !ok {
		return 0, "", "", false
	}
	digits, rest, _ := strings.Cut(rest, " ")
	number, err := strconv.Atoi(digits)
	end := strings.LastIndexByte(rest, '"')
	if err != nil || end < 1 {
		return 0, "", "", false
	}
	return number, string(appendUnescaped(nil, rest[1:end])), strings.TrimSpace(rest[end+1:]), true
}

func (p *preprocessed) define(definition string, pos diag.Pos) {
	if definition == "" {
		return
	}
	end := tokenLength(definition)
	m := &macro{name: definition[:end], definition: definition, body: strings.TrimSpace(definition[end:]), pos: pos}
	m.takesArguments = strings.HasPrefix(definition[end:], "(")
	p.macros[m.name] = m
	if pos.File != "" {
		p.order = append(p.order, m)
	}
}

// lineAt returns the line that holds an offset of the bound text.
func (p *preprocessed) lineAt(offset int) boundLine {
	i, found := slices.BinarySearchFunc(p.lines, offset, func(l boundLine, offset int) int { return l.inBound - offset })
	if !found {
		i--
	}
	return p.lines[i]
}

// inCode translates the offset that follows a token of the bound text.
func (p *preprocessed) inCode(end int) int {
	line := p.lineAt(end - 1)
	return line.inCode + end - line.inBound
}
