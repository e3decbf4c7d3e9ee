package engine

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"extbuild/internal/cache"
)

// factMark parts a fact's label from its value.
const factMark = "\x01"

// Fact is a word of a key whose value means nothing to a reader. When it changes, the
// explanation names only its label.
func Fact(label, value string) string { return label + factMark + value }

// keyFile lies beside an action's first output, and holds the key with which that was made.
func (a *Action) keyFile() string {
	if len(a.Outputs) == 0 || a.InTree {
		return ""
	}
	return a.Outputs[0] + ".key"
}

func (e *Engine) noteKey(a *Action) {
	if file := a.keyFile(); file != "" {
		_ = os.WriteFile(e.Files.Abs(file), []byte(strings.Join(a.Key, "\x00")), 0o666) // only explanations need it
	}
}

// explain says why none of the records could be replayed, by comparing the action with
// the last build in this folder.
func (e *Engine) explain(a *Action, records []record) string {
	var reasons []string
	if before, err := os.ReadFile(e.Files.Abs(a.keyFile())); err == nil {
		reasons = keyChanges(strings.Split(string(before), "\x00"), a.Key)
	}
	files := slices.Clone(a.Inputs)
	for _, r := range records {
		files = append(files, mapped(r.Read, a.concrete)...)
	}
	if changed := e.Files.ChangedSinceLastBuild(files); len(changed) > 0 {
		reasons = append(reasons, listed(changed)+" changed")
	}
	if len(reasons) > 0 {
		return strings.Join(reasons, "; ")
	}
	for _, r := range records {
		if read := mapped(r.Read, a.concrete); e.content(a, read) == r.Content {
			rivals := mapped(e.rivals(a, read, r.Probed), a.abstract)
			if added := missingFrom(r.Rivals, rivals); len(added) > 0 {
				return listed(mapped(added, a.concrete)) + " appeared on the include path"
			}
			if gone := missingFrom(rivals, r.Rivals); len(gone) > 0 {
				return listed(mapped(gone, a.concrete)) + " left the include path"
			}
			return "its output is missing from the cache, or damaged"
		}
	}
	if len(records) > 0 {
		return "the files that it reads differ from those of each run in the cache"
	}
	return "the cache has no run with these inputs and settings"
}

func keyChanges(before, now []string) (reasons []string) {
	var words []string
	for _, change := range []struct {
		verb  string
		words []string
	}{{"gained", missingFrom(before, now)}, {"lost", missingFrom(now, before)}} {
		var plain []string
		for _, word := range change.words {
			if label, _, isFact := strings.Cut(word, factMark); !isFact {
				plain = append(plain, word)
			} else if !slices.Contains(reasons, label+" changed") {
				reasons = append(reasons, label+" changed")
			}
		}
		if len(plain) > 0 {
			words = append(words, change.verb+" "+listed(plain))
		}
	}
	if len(words) > 0 {
		reasons = append(reasons, "its command "+strings.Join(words, " and "))
	} else if len(reasons) == 0 && cache.Key(before...) != cache.Key(now...) {
		reasons = append(reasons, "the order of its command changed")
	}
	return reasons
}

// missingFrom returns the items that known lacks.
func missingFrom(known, items []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(known, item) })
}

func listed(items []string) string {
	const shown = 4
	if len(items) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
	}
	return strings.Join(items, ", ")
}
