package engine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"extbuild/toolchain"
)

// A depfile lists only the lookups of headers that succeeded. This file covers the rest.

// unlisted returns the names that the files ask about with __has_include, and the
// further files that the compiler may have read without listing them.
func (e *Engine) unlisted(a *Action, read []string) (probed, more []string) {
	if len(a.SearchDirs) == 0 {
		return nil, nil
	}
	var macros []string
	first := toolchain.OptionValues(a.Key, "-include")
	for _, path := range read {
		found := e.lookupsIn(path)
		probed, macros = append(probed, found.Probed...), append(macros, found.Macros...)
		if found.First != "" && (!filepath.IsAbs(path) || slices.Contains(a.Inputs, path)) && !e.Files.IsScratch(filepath.Clean(path)) {
			first = append(first, found.First)
		}
		for _, name := range found.Embedded {
			more = append(more, name)
			for _, dir := range a.SearchDirs {
				if !filepath.IsAbs(name) && e.Files.Holds(dir, filepath.Dir(name)) && !filepath.IsAbs(dir) {
					more = append(more, filepath.Join(dir, name))
				}
			}
		}
	}
	if len(macros) > 0 {
		probed = append(probed, toolchain.HeadersNamedBy(macros, []byte(strings.Join(a.Key, "\n")))...)
		for _, path := range read {
			text, _ := os.ReadFile(e.Files.Abs(path))
			probed = append(probed, toolchain.HeadersNamedBy(macros, text)...)
		}
	}
	for _, name := range first {
		probed = append(probed, name+toolchain.Precompiled)
	}
	for _, path := range e.rivals(a, read, probed) {
		if strings.HasSuffix(path, toolchain.Precompiled) {
			more = append(more, path)
		}
	}
	slices.Sort(probed)
	return slices.Compact(probed), append(more, e.throughLinks(a, read)...)
}

func (e *Engine) lookupsIn(path string) toolchain.Lookups {
	digest := e.Files.Digest(path)
	if known, ok := e.lookups.Load(digest); ok {
		return known.(toolchain.Lookups)
	}
	text, _ := os.ReadFile(e.Files.Abs(path))
	found := toolchain.FindLookups(text)
	e.lookups.Store(digest, found)
	return found
}

// throughLinks respells the headers whose folder is a link. GCC lists those of a system
// folder by their targets, which would hide that the link has been pointed elsewhere.
func (e *Engine) throughLinks(a *Action, read []string) (paths []string) {
	for _, dir := range a.SearchDirs {
		target, err := filepath.EvalSymlinks(e.Files.Abs(dir))
		if err != nil || target == filepath.Clean(e.Files.Abs(dir)) {
			continue
		}
		for _, path := range read {
			if name, ok := strings.CutPrefix(path, target+"/"); ok {
				paths = append(paths, dir+"/"+name)
			}
		}
	}
	return paths
}

// rivals returns the files on the search path that were not read, but have the name of
// one that was, or a name that was probed for.
func (e *Engine) rivals(a *Action, read, probed []string) (paths []string) {
	if len(a.SearchDirs) == 0 {
		return nil
	}
	searched := mapped(a.SearchDirs, filepath.Clean)
	dirs, names := slices.Clone(searched), slices.Clone(probed)
	wasRead := make(map[string]bool, len(read))
	for _, spelled := range read {
		path := filepath.Clean(spelled)
		wasRead[path] = true
		if e.Files.IsScratch(path) {
			continue
		}
		installed := false
		for _, dir := range searched {
			name, ok := nameUnder(dir, path)
			if !ok {
				name, ok = nameUnder(dir, spelled) // #include "../x.h"
			}
			if ok {
				names, installed = append(names, name), filepath.IsAbs(dir)
			}
		}
		// #include "…" looks beside the including file first.
		if dir := filepath.Dir(path); !installed && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	for _, dir := range dirs {
		for _, name := range e.Files.Held(dir, names) {
			if path := filepath.Join(dir, name); !wasRead[path] {
				paths = append(paths, path)
			}
		}
	}
	for _, name := range probed {
		if filepath.IsAbs(name) && e.Files.Exists(name) {
			paths = append(paths, name)
		}
	}
	return paths
}

// lookAround notes the files and folders whose change might mend a failed run.
func (e *Engine) lookAround(a *Action, read []string) {
	for _, path := range slices.Concat(a.Inputs, read) {
		e.Files.Digest(path)
		e.Files.Digest(filepath.Dir(path))
	}
	for _, dir := range a.SearchDirs {
		e.Files.Digest(dir)
	}
}

func nameUnder(dir, path string) (string, bool) {
	if dir == "." {
		return path, !filepath.IsAbs(path)
	}
	if len(path) > len(dir) && path[len(dir)] == '/' && path[:len(dir)] == dir {
		return path[len(dir)+1:], true
	}
	return "", false
}
