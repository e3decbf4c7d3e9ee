// Package term adapts text to a terminal. For any other writer it changes nothing.
package term

import (
	"io"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// EraseLine returns the cursor to the start of an emptied line.
const EraseLine = "\r\x1b[K"

// Width returns the number of columns, or 0 unless w is a terminal that can redraw a line.
func Width(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" {
		return 0
	}
	size, err := unix.IoctlGetWinsize(int(file.Fd()), unix.TIOCGWINSZ)
	if err != nil {
		return 0
	}
	return int(size.Col)
}

// Fit cuts a line so that it does not wrap.
func Fit(w io.Writer, line string) string {
	room := Width(w) - 1
	for i, r := range line {
		// From U+1100 on, a character may take two columns.
		if room--; r >= 0x1100 {
			room--
		}
		if room < 0 {
			return line[:i]
		}
	}
	return line
}

// Highlight colours the words that mark errors, warnings and hints, unless $NO_COLOR is set.
func Highlight(w io.Writer, text string) string {
	if os.Getenv("NO_COLOR") != "" || Width(w) == 0 {
		return text
	}
	return strings.NewReplacer(
		"error: ", "\x1b[1;31merror:\x1b[m ", "warning: ", "\x1b[1;33mwarning:\x1b[m ", "hint: ", "\x1b[1;36mhint:\x1b[m ",
	).Replace(text)
}
