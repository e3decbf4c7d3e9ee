package header

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// StringValue returns the bytes of an expression that is nothing but string literals.
func StringValue(expression string) (value string, ok bool) {
	var out []byte
	for t := range tokens(expression) {
		switch {
		case t.text == "(" || t.text == ")" || t.text == "u8":
		case len(t.text) < 2 || t.text[0] != '"':
			return "", false
		default:
			out, ok = appendUnescaped(out, t.text[1:len(t.text)-1]), true
		}
	}
	return string(out), ok
}

// spellsBytes reports whether an expression is a string that is not UTF-8.
func spellsBytes(expression string) bool {
	value, _ := StringValue(expression)
	return !utf8.ValidString(value)
}

// appendUnescaped follows C, whose \x takes any number of digits, and not Go.
func appendUnescaped(out []byte, text string) []byte {
	for {
		plain, rest, escaped := strings.Cut(text, `\`)
		if out = append(out, plain...); !escaped || rest == "" {
			return out
		}
		var code uint64
		switch c := rest[0]; {
		case '0' <= c && c <= '7':
			code, text = cutNumber(rest, 8, 3)
		case c == 'x':
			code, text = cutNumber(rest[1:], 16, len(rest))
		case c == 'u' || c == 'U':
			code, text = cutNumber(rest[1:], 16, map[byte]int{'u': 4, 'U': 8}[c])
			out = utf8.AppendRune(out, rune(code))
			continue
		default:
			if i := strings.IndexByte("abefnrtv", c); i >= 0 {
				c = "\a\b\x1b\f\n\r\t\v"[i]
			}
			code, text = uint64(c), rest[1:]
		}
		out = append(out, byte(code))
	}
}

func cutNumber(text string, base, maxDigits int) (number uint64, rest string) {
	for ; maxDigits > 0 && text != ""; maxDigits-- {
		digit, err := strconv.ParseUint(text[:1], base, 8)
		if err != nil {
			break
		}
		number, text = number*uint64(base)+digit, text[1:]
	}
	return number, text
}
