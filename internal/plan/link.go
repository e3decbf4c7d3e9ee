package plan

import (
	"path/filepath"
	"slices"
	"strings"

	"extbuild/toolchain"
)

// Link joins objects into a module.
type Link struct {
	Compiler *toolchain.Compiler
	Request  toolchain.LinkRequest
	Objects  []string
}

// Args returns the command.
func (l Link) Args() []string { return l.Compiler.Link(l.Request) }

// VersionScript hides every symbol but the init function.
const VersionScript = RuntimeDir + "/exports.map"

// SonameSuffix marks a binary as extbuild's, and so as one that it may replace.
const SonameSuffix = ".extbuild"

// Archive is where a library's objects are gathered.
func (m *Module) Archive() string { return filepath.Join(m.Work, "lib"+m.Config.Name+".a") }

// Objects returns what the compiles make.
func Objects(compiles []Compile) (objects []string) {
	for _, c := range compiles {
		objects = append(objects, c.Object)
	}
	return objects
}

// Link links the compiles' objects and the libraries, with the C++ driver if any of them is C++.
func (m *Module) Link(compiles []Compile) Link {
	objects, all := Objects(compiles), slices.Clone(compiles)
	var libraries, linkFlags []string
	for _, part := range m.withLibraries() {
		if part != m {
			objects, all = append(objects, part.Archive()), append(all, part.Sources()...)
		}
		for _, object := range part.Config.Objects {
			objects = append(objects, toolchain.Operand(object))
		}
		libraries = slices.Concat(libraries, prefixed("-L", part.Config.LibraryDirs), prefixed("-l", part.Config.Libraries), part.Packages.Link)
		linkFlags = append(linkFlags, part.Config.LDFlags...)
	}
	inputs := slices.Concat(objects, libraries)
	for _, dir := range m.libraryDirs() {
		inputs = append(inputs, toolchain.LinkerOption("-rpath="+m.fromOrigin(dir))...)
	}
	language := toolchain.C
	if slices.ContainsFunc(all, func(c Compile) bool { return c.Language == toolchain.CXX }) {
		language = toolchain.CXX
	}
	compileFlags := m.userFlags(language)
	for _, c := range all {
		for _, flag := range c.Flags {
			if toolchain.NeedsAtLink(flag) && !slices.Contains(compileFlags, flag) {
				compileFlags = append(compileFlags, flag)
			}
		}
	}
	return Link{m.Tools.For(language), toolchain.LinkRequest{
		Output: filepath.Join(m.Work, "module.so"), Depfile: filepath.Join(m.Work, "module.d"),
		Soname: m.Config.Name + SonameSuffix, VersionScript: VersionScript, Inputs: inputs,
		CompileFlags: compileFlags, LinkFlags: append(linkFlags, m.Tools.Env.LD...),
	}, objects}
}

// libraryDirs returns the folders in which the module must look when it is loaded.
func (m *Module) libraryDirs() (dirs []string) {
	add := func(more ...string) {
		for _, dir := range more {
			if !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	for _, part := range m.withLibraries() {
		add(part.Config.LibraryDirs...)
		add(toolchain.OptionValues(part.Packages.Link, "-L")...)
		for _, object := range part.Config.Objects {
			if strings.Contains(filepath.Base(object), ".so") {
				add(filepath.Dir(object))
			}
		}
	}
	return dirs
}

// fromOrigin names a project's folder relative to the module, so the two can move together.
func (m *Module) fromOrigin(dir string) string {
	if filepath.IsAbs(dir) {
		return dir
	}
	relative, err := filepath.Rel(filepath.Dir(m.Output), dir)
	if err != nil {
		return filepath.Join(m.Root, dir)
	}
	return "$ORIGIN/" + relative
}
