package config

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"extbuild/internal/diag"
)

// Symbol holds the keys that tell what a declaration does not show.
type Symbol struct {
	Places Places `toml:"-"`

	Name        string            `toml:"name"`
	Skip        bool              `toml:"skip"`
	ReleaseGIL  bool              `toml:"release-gil"`
	Buffers     map[string]Words  `toml:"buffers"`
	Out         Words             `toml:"out"`
	InOut       Words             `toml:"inout"`
	Capacity    map[string]Code   `toml:"capacity"`
	Nullable    Words             `toml:"nullable"`
	Fixed       map[string]Code   `toml:"fixed"`
	Returns     string            `toml:"returns"`
	Length      Code              `toml:"length"`
	FailsIf     Code              `toml:"fails-if"`
	Raises      string            `toml:"raises"`
	Free        Words             `toml:"free"`
	Owned       Words             `toml:"owned"`
	Copyable    bool              `toml:"copyable"`
	Keeps       Words             `toml:"keeps"`
	Takes       Words             `toml:"takes"`
	Invalidates bool              `toml:"invalidates"`
	Flags       Words             `toml:"flags"`
	Origins     map[string]Places `toml:"-" json:"-"` // after Merge, the table that each key came from
}

// Words is a list that may be written as its only item. Whole numbers count as words.
type Words []string

// Code is a C expression, which may be written as a whole number.
type Code string

// Has reports whether the user wrote key.
func (s *Symbol) Has(key string) bool { return s.Places.Has(key) || s.Origins[key].Has(key) }

// At returns the place of key.
func (s *Symbol) At(key string) diag.Pos {
	if origin, ok := s.Origins[key]; ok {
		return origin.Of(key)
	}
	return s.Places.Of(key)
}

// Written returns the keys that the user wrote, sorted.
func (s *Symbol) Written() []string {
	return slices.Sorted(func(yield func(string) bool) {
		maps.Keys(s.Places.Keys)(yield)
		maps.Keys(s.Origins)(yield)
	})
}

// Merge overrides s with the keys that were written in other.
func (s *Symbol) Merge(other *Symbol) {
	if s.Origins == nil {
		s.Origins = map[string]Places{}
	}
	into, from := reflect.ValueOf(s).Elem(), reflect.ValueOf(other).Elem()
	for key, index := range fieldsByKey(into.Type()) {
		if other.Places.Has(key) {
			into.FieldByIndex(index).Set(from.FieldByIndex(index))
			s.Origins[key] = other.Places
		}
	}
}

// CommentKey reads the "KEY = VALUE" that follows @extbuild in a comment at pos.
func CommentKey(text string, pos diag.Pos) (*Symbol, error) {
	doc, err := parse(strings.TrimSpace(text), pos.File, pos.Line)
	if syntax, ok := errors.AsType[*diag.Error](err); ok {
		syntax.Pos = pos // at the end of the text, the TOML library counts a line too few
	}
	if err != nil {
		return nil, err
	}
	symbol := &Symbol{}
	if err := doc.decode(nil, doc.root, reflect.ValueOf(symbol).Elem()); err != nil {
		return nil, err
	}
	return symbol, symbol.validate()
}

func (s *Symbol) validate() error {
	if s.Has("name") && !IsIdentifier(s.Name) {
		return diag.Usagef(s.At("name"), "name: %q is not a Python name", s.Name).Hintf("use letters, digits and underscores")
	}
	if err := oneOf(s.Places, "returns", s.Returns, "bytes", "str", "array"); err != nil {
		return err
	}
	return oneOf(s.Places, "raises", s.Raises,
		"RuntimeError", "OSError", "ValueError", "TypeError", "KeyError", "IndexError", "LookupError", "MemoryError",
		"OverflowError", "ArithmeticError", "ZeroDivisionError", "NotImplementedError", "EOFError", "TimeoutError",
		"PermissionError", "FileNotFoundError", "ConnectionError", "BufferError", "Exception")
}
