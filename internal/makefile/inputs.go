package makefile

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"extbuild/internal/cache"
	"extbuild/internal/config"
	"extbuild/internal/paths"
)

// Inputs describes all that the Makefile was made from, so that make can stop after a change.
// Each line is a kind and its words; verify in helper.py reads them.
const Inputs = Dir + "/inputs.txt"

func describeInputs(project *config.Project, glue map[string]*Glue) (text []byte, err error) {
	var files []string
	if project.File != "" {
		files = append(files, project.File)
	}
	for _, g := range glue {
		for _, header := range g.Headers {
			files = append(files, filepath.Clean(header))
		}
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(files))) {
		content, err := os.ReadFile(paths.Under(project.Root, path))
		if err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, "file %s %s\n", digest(content), path)
	}
	for _, m := range project.Modules {
		if m.Compiler == config.Cython && !project.Generates(m.Typed.Source) {
			content, _ := os.ReadFile(paths.Under(project.Root, m.Typed.Source))
			settings := slices.DeleteFunc(slices.Collect(bytes.Lines(content)), func(line []byte) bool { return !bytes.Contains(line, []byte("distutils:")) })
			text = fmt.Appendf(text, "settings %s %s\n", digest(bytes.Join(settings, nil)), m.Typed.Source)
		}
	}
	var generated []string
	for _, g := range project.Generators {
		generated = append(generated, g.Outputs...)
	}
	for _, g := range project.Globs {
		text = append(text, '\n')
		for i, words := range [][]string{g.Patterns, slices.Concat(g.Exclusions, generated), g.Matched} {
			for _, word := range words {
				text = fmt.Appendf(text, "%s %s\n", []string{"glob", "except", "matched"}[i], word)
			}
		}
	}
	return text, nil
}

// digest ignores the ends of lines, which git may change.
func digest(content []byte) cache.Digest {
	return cache.Sum(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")))
}
