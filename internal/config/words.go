package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"extbuild/internal/diag"
)

// checkWords refuses items of these keys that are written as for a shell, or for Windows.
// A compiler would take some of them without complaint, and mean something else.
func checkWords(places Places, lists map[string][]string) error {
	for _, key := range slices.Sorted(maps.Keys(lists)) {
		for _, word := range lists[key] {
			if hint := mistakeIn(key, word); hint != "" {
				return diag.Usagef(places.Of(key), "%s cannot hold %q", key, word).Hintf("%s", hint)
			}
		}
	}
	return nil
}

// optionOf gives the option that extbuild puts before each item of a key.
var optionOf = map[string]string{"include-dirs": "-I", "defines": "-D", "libraries": "-l", "library-dirs": "-L"}

// mistakeIn returns how to mend a word, or "" if it is right.
func mistakeIn(key, word string) string {
	isFolder := strings.HasSuffix(key, "-dirs")
	switch option := optionOf[key]; {
	case word == "" && isFolder:
		return `the config's own folder is "."`
	case word == "":
		return "remove it" // it would make its option swallow the next word of the command
	case option != "" && strings.HasPrefix(word, option):
		return fmt.Sprintf("write it without the %s, and each as an item of its own", option)
	case isFolder && strings.ContainsAny(word, backslashed):
		return slashHint
	case isFolder && (strings.HasPrefix(word, "~/") || strings.HasPrefix(word, "$")):
		return "no shell expands it: write the path out, or put the option in CPPFLAGS or LDFLAGS"
	case key == "libraries" && word[0] != ':' && (strings.Contains(word, "/") || strings.HasSuffix(word, ".so") || strings.HasSuffix(word, ".a")):
		return `name a library as -l takes it, such as "z" for libz.so; a path goes in objects`
	case strings.HasSuffix(key, "flags") && areSeveralWords(word):
		return fmt.Sprintf(`give each word as an item of its own: "%s"`, strings.Join(strings.Fields(word), `", "`))
	}
	return ""
}

// areSeveralWords lets pass a value with a blank in it, as in -DNAME="a -b" or -Imy folder.
func areSeveralWords(flag string) bool {
	option, rest, _ := strings.Cut(flag, " ")
	takesNext := slices.Contains([]string{"-I", "-D", "-U", "-L", "-l", "-include", "-isystem"}, option) && rest != ""
	return !strings.ContainsAny(flag, `"'`) && (takesNext || strings.HasPrefix(rest, "-") && !strings.HasPrefix(rest, "- "))
}
