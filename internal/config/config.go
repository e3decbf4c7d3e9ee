// Package config reads a project's description, from extbuild.toml, pyproject.toml
// or a list of files. What it returns is valid: keys are known, values have their
// types, globs are expanded, and paths are relative to the project's root unless
// the user gave them as absolute.
package config

import (
	"maps"
	"slices"
	"strings"

	"extbuild/detect"
	"extbuild/internal/diag"
)

// Project is one config file.
type Project struct {
	Root    string    `toml:"-"` // absolute
	File    string    `toml:"-"` // relative to Root; empty when files were named instead
	Places  Places    `toml:"-" json:"-"`
	Python  string    `toml:"python"`
	Modules []*Module `toml:"module"`
	// Libraries are static ones. They have a module's keys, apart from those for Python.
	Libraries  []*Module    `toml:"library"`
	Generators []*Generator `toml:"generate"`
	Matrix     Matrix       `toml:"matrix"`
	Package    Package      `toml:"package"`
	Launcher   Command      `toml:"launcher"`

	Versions detect.Versions `toml:"-" json:"-"` // what Python, or else requires-python, admits
	Globs    []Glob          `toml:"-" json:"-"`
}

// Matrix says which interpreters to build for, and how to test under each.
type Matrix struct {
	Places   Places   `toml:"-" json:"-"`
	Pythons  []string `toml:"pythons"`
	Requires []string `toml:"requires"`
	Test     string   `toml:"test"`
	Parallel bool     `toml:"parallel"` // the tests may run at once
}

// Generator is a command that writes files before anything is compiled.
type Generator struct {
	Places  Places   `toml:"-"`
	Command Command  `toml:"command"`
	Inputs  []string `toml:"inputs"`
	Outputs []string `toml:"outputs"`
	Env     []string `toml:"env"` // the variables that it reads
}

// Command is a program and its arguments, which may be written as one string.
type Command []string

// PythonMark stands for the interpreter in a command.
const PythonMark = "{python}"

// With returns the command for an interpreter.
func (c Command) With(python string) []string {
	words := make([]string, len(c))
	for i, word := range c {
		words[i] = strings.ReplaceAll(word, PythonMark, python)
	}
	return words
}

// Files gives some of a module's sources flags of their own.
type Files struct {
	Places      Places   `toml:"-"`
	Sources     []string `toml:"sources"`
	IncludeDirs []string `toml:"include-dirs"`
	Defines     []string `toml:"defines"`
	CFlags      []string `toml:"cflags"`
	CXXFlags    []string `toml:"cxxflags"`
}

// Module is one extension module.
type Module struct {
	Places Places `toml:"-"`

	Name         string             `toml:"name"`
	Sources      []string           `toml:"sources"`
	Bind         []string           `toml:"bind"`
	Only         []string           `toml:"only"`
	Skip         []string           `toml:"skip"`
	Namespace    string             `toml:"namespace"`
	Language     string             `toml:"language"`
	FreeThreaded bool               `toml:"free-threaded"`
	Symbols      map[string]*Symbol `toml:"symbol"`

	IncludeDirs []string `toml:"include-dirs"`
	Defines     []string `toml:"defines"`
	Libraries   []string `toml:"libraries"`
	LibraryDirs []string `toml:"library-dirs"`
	Objects     []string `toml:"objects"`
	CFlags      []string `toml:"cflags"`
	CXXFlags    []string `toml:"cxxflags"`
	LDFlags     []string `toml:"ldflags"`
	CStd        Standard `toml:"c-std"`
	CXXStd      Standard `toml:"cxx-std"`

	PkgConfig      []string `toml:"pkg-config"`
	PythonIncludes []string `toml:"python-includes"`
	Uses           []string `toml:"uses"`
	OpenMP         bool     `toml:"openmp"`
	Optional       bool     `toml:"optional"`
	Files          []*Files `toml:"files"`
	When           []*When  `toml:"when"`

	Compiler     string   `toml:"compiler"`
	CompilerArgs []string `toml:"compiler-args"`
	Typed        *Typed   `toml:"-"`

	Abi3        string `toml:"abi3"`
	PackageRoot string `toml:"-"` // the folder that holds its top package, where [package] names that
}

// Standard is a language standard as -std takes it, or just its year: 20, "c++20".
type Standard string

// Places tells where a table and each of its keys stand in the config.
type Places struct {
	Table diag.Pos
	Keys  map[string]int
}

// Of returns the place of key, or that of the table if the key is not there.
func (p Places) Of(key string) diag.Pos {
	if line, ok := p.Keys[key]; ok {
		return diag.Pos{File: p.Table.File, Line: line}
	}
	return p.Table
}

// Has reports whether the user wrote key.
func (p Places) Has(key string) bool {
	_, ok := p.Keys[key]
	return ok
}

// ShortName is the last part of a dotted module name.
func (m *Module) ShortName() string { return m.Name[strings.LastIndex(m.Name, ".")+1:] }

// Library returns the static library that a module names in uses.
func (p *Project) Library(name string) *Module {
	return p.Libraries[slices.IndexFunc(p.Libraries, func(library *Module) bool { return library.Name == name })]
}

// Generates reports whether a [[generate]] table writes path.
func (p *Project) Generates(path string) bool {
	return slices.ContainsFunc(p.Generators, func(g *Generator) bool { return slices.Contains(g.Outputs, path) })
}

// Select returns the named modules, or all of them if there are no names.
func (p *Project) Select(names []string) ([]*Module, error) {
	if len(names) == 0 {
		return p.Modules, nil
	}
	byName := map[string]*Module{}
	for _, m := range p.Modules {
		byName[m.Name] = m
	}
	var selected []*Module
	for _, name := range names {
		found := p.withRelatives(name)
		if found == nil {
			return nil, diag.Usagef(diag.Pos{File: p.File}, "there is no module named %q", name).
				Hintf("the modules are %s", strings.Join(slices.Sorted(maps.Keys(byName)), ", "))
		}
		selected = append(selected, slices.DeleteFunc(found, func(m *Module) bool { return slices.Contains(selected, m) })...)
	}
	return selected, nil
}
