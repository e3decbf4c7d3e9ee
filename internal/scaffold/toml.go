package scaffold

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// A sheet is TOML that is laid out for people: keys in a chosen order, and long lists an item to a line.
type sheet struct{ strings.Builder }

type entry struct {
	key   string
	value any
}

// table writes a header and the entries that have a value, unless none has.
func (s *sheet) table(header string, entries ...entry) {
	s.exactTable(header, slices.DeleteFunc(entries, func(e entry) bool {
		value := reflect.ValueOf(e.value)
		return e.value == nil || value.IsZero() || (value.Kind() == reflect.Slice || value.Kind() == reflect.Map) && value.Len() == 0
	}))
}

// exactTable keeps empty values too.
func (s *sheet) exactTable(header string, entries []entry) {
	if len(entries) == 0 {
		return
	}
	if s.Len() > 0 {
		s.WriteString("\n")
	}
	fmt.Fprintln(s, header)
	for _, e := range entries {
		fmt.Fprintf(s, "%s = %s\n", tomlKey(e.key), tomlValue(e.value))
	}
}

func entriesOf[V any](table map[string]V) (entries []entry) {
	for _, key := range slices.Sorted(maps.Keys(table)) {
		entries = append(entries, entry{key, table[key]})
	}
	return entries
}

func tomlKey(key string) string {
	if regexp.MustCompile(`^[\w-]+$`).MatchString(key) {
		return key
	}
	return tomlValue(key)
}

func tomlValue(value any) string {
	const longestLine = 90
	var items []string
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Slice:
		for _, item := range v.Seq2() {
			items = append(items, tomlValue(item.Interface()))
		}
		if line := strings.Join(items, ", "); len(line) <= longestLine {
			return "[" + line + "]"
		}
		return "[\n  " + strings.Join(items, ",\n  ") + ",\n]"
	case reflect.Map:
		for key, item := range v.Seq2() {
			items = append(items, tomlKey(key.String())+" = "+tomlValue(item.Interface()))
		}
		slices.Sort(items)
		return "{ " + strings.Join(items, ", ") + " }"
	}
	text, _ := toml.Marshal(value) // a string or a bool always has a form
	return string(text)
}
