package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"extbuild/internal/diag"
)

// decode fills a field from a TOML value. It stands in for the library's decoder to
// give each error its own line, and to convert nothing behind the user's back.
func (d *document) decode(path keyPath, value any, into reflect.Value) error {
	value = widen(value, into.Type())
	if text, ok := value.(string); ok && strings.Contains(text, "\x00") {
		return diag.Usagef(d.pos(path), "%q has a NUL in it, which no command or path can hold", text).Hintf(`remove the \u0000`)
	}
	switch into.Kind() {
	case reflect.Interface:
		into.Set(reflect.ValueOf(value))
		return nil
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return d.decode(path, value, into.Elem())
	case reflect.Struct:
		if table, ok := value.(map[string]any); ok {
			return d.decodeTable(path, table, into)
		}
	case reflect.Map:
		if table, ok := value.(map[string]any); ok {
			return d.decodeMap(path, table, into)
		}
	case reflect.Slice:
		if list := reflect.ValueOf(value); list.Kind() == reflect.Slice {
			return d.decodeList(path, list, into)
		}
	default:
		if scalar := reflect.ValueOf(value); scalar.Kind() == into.Kind() {
			into.Set(scalar.Convert(into.Type()))
			return nil
		}
	}
	return d.wrongType(path, value, into.Type())
}

// widen applies the shorthands that Command, Words, Code and Standard allow.
func widen(value any, to reflect.Type) any {
	switch to {
	case reflect.TypeFor[Command]():
		if line, ok := value.(string); ok {
			if words, err := shellquote.Split(line); err == nil {
				return words
			}
		}
	case reflect.TypeFor[Words]():
		list, ok := value.([]any)
		if !ok {
			list = []any{value}
		}
		words := make([]any, len(list))
		for i, item := range list {
			words[i] = widen(item, reflect.TypeFor[Code]())
		}
		return words
	case reflect.TypeFor[Code](), reflect.TypeFor[Standard]():
		if number, ok := value.(int64); ok {
			return strconv.FormatInt(number, 10)
		}
	}
	return value
}

func (d *document) decodeTable(path keyPath, table map[string]any, into reflect.Value) error {
	fields := fieldsByKey(into.Type())
	places := Places{Table: d.pos(path), Keys: map[string]int{}}
	for key := range table {
		places.Keys[key] = d.pos(path.with(key)).Line
	}
	inFileOrder := slices.Sorted(maps.Keys(table))
	slices.SortStableFunc(inFileOrder, func(a, b string) int { return places.Keys[a] - places.Keys[b] })
	for _, key := range inFileOrder {
		index, ok := fields[key]
		if !ok {
			return unknownKey(places.Of(key), key, slices.Sorted(maps.Keys(fields)))
		}
		if err := d.decode(path.with(key), table[key], into.FieldByIndex(index)); err != nil {
			return err
		}
	}
	if field := into.FieldByName("Places"); field.IsValid() {
		field.Set(reflect.ValueOf(places))
	}
	return nil
}

func (d *document) decodeMap(path keyPath, table map[string]any, into reflect.Value) error {
	into.Set(reflect.MakeMap(into.Type()))
	for _, key := range slices.Sorted(maps.Keys(table)) {
		item := reflect.New(into.Type().Elem()).Elem()
		if err := d.decode(path.with(key), table[key], item); err != nil {
			return err
		}
		into.SetMapIndex(reflect.ValueOf(key), item)
	}
	return nil
}

func (d *document) decodeList(path keyPath, list, into reflect.Value) error {
	into.Set(reflect.MakeSlice(into.Type(), list.Len(), list.Len()))
	for i := range list.Len() {
		if err := d.decode(path.with(strconv.Itoa(i)), list.Index(i).Interface(), into.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func fieldsByKey(table reflect.Type) map[string][]int {
	fields := map[string][]int{}
	for _, field := range reflect.VisibleFields(table) {
		if key := field.Tag.Get("toml"); key != "" && key != "-" {
			fields[key] = field.Index
		}
	}
	return fields
}

func unknownKey(pos diag.Pos, key string, known []string) error {
	err := diag.Usagef(pos, "unknown key %q", key)
	if slices.Contains([]string{"tool", "project", "build-system"}, key) && slices.Contains(known, "module") {
		return err.Hintf("that table belongs in %s; in %s, tables start without tool.extbuild", PyprojectName, FileName)
	}
	if near := diag.Nearest(key, known); near != "" {
		return err.Hintf("did you mean %q?", near)
	}
	return err.Hintf("the keys of this table are %s", strings.Join(known, ", "))
}

func (d *document) wrongType(path keyPath, value any, want reflect.Type) error {
	key, subject := path[len(path)-1], path[len(path)-1]
	if _, err := strconv.Atoi(key); err == nil && len(path) > 1 {
		key = path[len(path)-2]
		subject = "each item of " + key
	}
	got := reflect.TypeOf(value)
	err := diag.Usagef(d.pos(path), "%s must be %s, not %s", subject, describe(want), describe(got))
	switch {
	case want.Kind() == reflect.String && got.Kind() == reflect.Float64:
		return err.Hintf(`put the version in quotes, as in "3.10": without them TOML reads 3.10 as the number 3.1`)
	case want.Kind() == reflect.Slice && got.Kind() == reflect.Map:
		return err.Hintf("write the table's header with double brackets, as in [[%s]]", key)
	case want.Kind() == reflect.Slice && got.Kind() == reflect.String:
		return err.Hintf("write %s = [%q]", key, value)
	case want.Kind() == reflect.Bool:
		return err.Hintf("write %s = true, without quotes", key)
	}
	return err.Hintf("write %s as %s", subject, describe(want))
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int64, reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list"
	case reflect.Map, reflect.Struct:
		if t.PkgPath() == "time" {
			return "a date"
		}
		return "a table"
	default:
		return fmt.Sprint(t)
	}
}

// oneOf checks a key that has a fixed set of values.
func oneOf(places Places, key, value string, allowed ...string) error {
	if !places.Has(key) || slices.Contains(allowed, value) {
		return nil
	}
	return diag.Usagef(places.Of(key), "%s cannot be %q", key, value).Hintf("use one of %s", strings.Join(allowed, ", "))
}
