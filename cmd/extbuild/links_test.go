package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// anchors returns those that GitHub gives a page's headings.
func anchors(page string) map[string]bool {
	set, punctuation := map[string]bool{}, regexp.MustCompile(`[^\pL\pN _-]`)
	for heading := range found(`(?m)^#+ (.*)`, page) {
		set[strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")] = true
	}
	return set
}

func TestLinksLeadSomewhere(t *testing.T) {
	code := regexp.MustCompile("(?s)```.*?```")
	for _, page := range pages(t) {
		for link := range found(`\]\(([^:)\s]+)\)`, code.ReplaceAllString(read(t, page), "")) {
			file, anchor, _ := strings.Cut(link, "#")
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(filepath.Join("..", "..", target)); err != nil || anchor != "" && !anchors(read(t, target))[anchor] {
				t.Errorf("%s: the link %s leads nowhere", page, link)
			}
		}
	}
}
