package makefile

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"extbuild/internal/cache"
	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/internal/plan"
	"extbuild/toolchain"
)

const makeFolder = "\t@mkdir -p $(@D)"

// paths spells files as targets or prerequisites.
func (r *renderer) paths(paths ...string) []string {
	return spellAll(paths, func(text string) string {
		if i := strings.IndexAny(text, unnameable); i >= 0 && r.err == nil {
			r.err = diag.Usagef(r.place, "make cannot name %q, for the %q in it", text, text[i]).Hintf("rename it, or build with `extbuild build`")
		}
		return forRule(text)
	})
}

// words refuses a line break, at which make would end the command.
func (r *renderer) words(words []string) []string {
	if i := slices.IndexFunc(words, func(word string) bool { return strings.ContainsAny(word, "\r\n") }); i >= 0 && r.err == nil {
		r.err = diag.Usagef(r.place, "make cannot pass %q, for the line break in it", words[i]).Hintf("move the text into a file")
	}
	return words
}

func (r *renderer) generator(name string, g *config.Generator) {
	r.place = g.Places.Table
	outputs, colon := r.paths(g.Outputs...), ":"
	if len(outputs) > 1 {
		colon = " &:"
	}
	folders := []string{ref("@mkdir"), "-p"}
	for _, output := range g.Outputs {
		folders = append(folders, toolchain.Operand(filepath.Dir(output)))
	}
	lines := []string{"", assign("OUTPUTS +=", operands(g.Outputs)...), wrap("current:", outputs)}
	for _, setting := range g.Env {
		lines = append(lines, assign("SETTINGS +=", variable(setting)))
	}
	r.add(name, append(lines,
		wrap(strings.Join(outputs, " ")+colon, append(r.paths(g.Inputs...), "$(COMMON)")),
		command(slices.Compact(folders)...), command(r.words(g.Command.With(ref(`"$(PYTHON)"`)))...))...)
}

func operands(paths []string) (words []string) {
	for _, path := range paths {
		words = append(words, toolchain.Operand(path))
	}
	return words
}

// leftToMake replaces the flags that depend on the interpreter or the compiler.
func (r *renderer) leftToMake(m *plan.Module, c plan.Compile) (flags []string) {
	r.paths(toolchain.OptionValues(c.Flags, "-I")...)
	defaults := len(c.Compiler.Defaults("", false))
	for i, flag := range r.words(c.Flags) {
		first := slices.Index(c.Flags, flag) == i
		switch at := slices.Index(c.Flags, "-O3"); {
		case strings.HasPrefix(flag, "-I"+refMark):
			flag = flag[len("-I"):]
		case flag == "-DNDEBUG" && i > at && i < at+defaults:
			flag = variable("NDEBUG")
		case flag == toolchain.OldestCXX && first && m.Config.CXXStd == "":
			r.define("CXX_STD", "C++17, unless the compiler's default is that or later.",
				"$(shell $(CXX) -E -dM -x c++ /dev/null | grep -Eq 'cplusplus 20(17|[2-9])' || echo "+flag+")")
			flag = variable("CXX_STD")
		case strings.HasPrefix(flag, "-DEB_PYTHON="):
			flag = variable("PY_ABI_FLAGS")
		case strings.HasPrefix(flag, "-DEB_FREE_THREADED="), strings.HasPrefix(flag, "-DEB_DEBUG="):
			continue
		case flag == plan.WorkDir:
			flag = Dir
		case flag == "-I"+filepath.Dir(plan.StableHeader):
			flag = "-I" + filepath.Dir(inDir(plan.StableHeader))
		}
		flags = append(flags, flag)
	}
	return flags
}

// define puts a variable before all rules, once.
func (r *renderer) define(name, comment, value string) {
	if !slices.ContainsFunc(r.passages, func(p passage) bool { return p.name == name }) {
		r.passages = slices.Insert(r.passages, 0, passage{name, "# " + comment + "\n" + name + " := " + value})
	}
}

// A group is the sources that one rule compiles.
type group struct {
	plan.Compile
	name    string
	sources []string // nil if the rule is for Source alone
}

// compileRules also defines $(NAME_objects).
func (r *renderer) compileRules(m *plan.Module, compiles []plan.Compile) {
	name, pattern := nameOf(m), filepath.Join(m.Work, "objects", "%.o")
	var groups []*group
	flagSets := map[string]string{}
	for _, c := range compiles {
		flags := r.leftToMake(m, c)
		id := strings.Join(flags, "\n")
		if flagSets[id] == "" {
			flagSets[id] = fmt.Sprintf("%s_flags%d", name, len(flagSets)+1)
			r.add(flagSets[id], assign(flagSets[id]+" =", flags...))
		}
		c.Flags = []string{variable(flagSets[id])}
		if !isPlain(c.Source) || c.Object != strings.Replace(pattern, "%", c.Source, 1) {
			if !isPlain(c.Source) {
				c.Object = strings.Replace(pattern, "%", cache.Key(c.Source).String()[:12], 1)
			}
			groups = append(groups, &group{Compile: c})
		} else if i := slices.IndexFunc(groups, func(g *group) bool {
			return g.sources != nil && g.Flags[0] == c.Flags[0] && filepath.Ext(g.Source) == filepath.Ext(c.Source)
		}); i >= 0 {
			groups[i].sources = append(groups[i].sources, c.Source)
		} else {
			groups = append(groups, &group{c, fmt.Sprintf("%s_sources%d", name, len(groups)+1), []string{c.Source}})
		}
	}
	var objects []string
	for _, g := range groups {
		objects = append(objects, r.compileRule(g, spell(pattern, forRule)))
	}
	r.add(name+"_objects", wrap(name+"_objects =", objects))
	r.add(name+" headers", "-include $("+name+"_objects:.o=.d)")
}

// compileRule returns what the rule makes.
func (r *renderer) compileRule(g *group, pattern string) (objects string) {
	args := g.Compiler.Compile(g.Flags, g.Language, g.Source, ref("$@"), ref("$(@:.o=.d)"))
	if g.sources == nil {
		objects = r.paths(g.Object)[0]
		r.add(objects, objects+": "+r.paths(g.Source)[0]+" $(COMMON) | current", makeFolder, command(args...))
		return objects
	}
	args[slices.Index(args, g.Source)] = ref("$<")
	objects = "$(" + g.name + ":%=" + pattern + ")"
	r.add(g.name, wrap(g.name+" =", g.sources))
	r.add(g.name+" rule", objects+": "+pattern+": % $(COMMON) | current", makeFolder, command(args...))
	return objects
}

func (r *renderer) library(m *plan.Module) {
	r.compileRules(m, m.Sources())
	objects := variable(nameOf(m) + "_objects")
	r.add(nameOf(m)+" archive", wrap(r.paths(m.Archive())[0]+":", r.paths(objects)), "\t@rm -f $@", command(m.Tools.C.Archive(ref("$@"), []string{objects})...))
}

func (r *renderer) compilesOf(m *plan.Module) []plan.Compile {
	compiles := m.Sources()
	if g := r.glue[m.Config.Name]; g != nil {
		glue := m.Glue(g.Language)
		glue.Source = gluePath(m.Config.Name, g.Language)
		for _, file := range g.Runtime {
			runtime := m.Runtime(file)
			runtime.Source = inDir(runtime.Source)
			compiles = append(compiles, runtime)
		}
		compiles = append(compiles, glue)
	}
	return compiles
}

// inDir returns the place in Dir of a file of the work folder.
func inDir(path string) string { return Dir + strings.TrimPrefix(path, plan.WorkDir) }

func (r *renderer) module(m *plan.Module, compiles []plan.Compile) {
	name := nameOf(m)
	r.compileRules(m, compiles)
	link, objects := m.Link(compiles), variable(name+"_objects")
	request := &link.Request
	request.VersionScript, request.Inputs = inDir(request.VersionScript), append([]string{objects}, request.Inputs[len(compiles):]...)
	for _, flags := range [][]string{request.CompileFlags, request.LinkFlags} {
		for i, flag := range flags {
			if strings.HasSuffix(flag, "FLAGS)"+refMark) {
				flags[i] = ref("$(filter-out $(FAST_MATH)," + strings.Trim(flag, refMark) + ")")
			}
		}
	}
	r.define("FAST_MATH", "At a link, these would change arithmetic for the whole process.", strings.Join(toolchain.FastMath, " "))
	r.add(name+" link",
		wrap(r.paths(request.Output)[0]+":", r.paths(slices.Concat([]string{objects}, link.Objects[len(compiles):], []string{variable("COMMON")})...)),
		makeFolder, command(r.words(link.Args())...), "-include "+r.paths(request.Depfile)[0])
	r.publishRule(m, request.Output)
}

// publishRule renames the module into place, since a process may have the old one loaded.
func (r *renderer) publishRule(m *plan.Module, linked string) {
	name, output := nameOf(m), toolchain.Operand(m.Output)
	staged, goal := output+".new", "all"
	lines := []string{assign("MODULES +=", m.Config.Name+"="+output), assign("OUTPUTS +=", output)}
	if m.Config.Optional {
		goal = "optional-" + name
		lines = append(lines, "OPTIONAL += "+name,
			assign(name+"_leave_out = {", "rm", "-f", output)+"; echo 'warning: the optional module "+name+" is left out' >&2; }")
	}
	target := r.paths(m.Output)[0]
	lines = append(lines, goal+": "+target, target+": "+r.paths(linked)[0],
		command(ref("@install"), "-D", ref("$<"), staged), command("mv", "-f", staged, output))
	if shadow := m.Shadow(); shadow != "" {
		lines = append(lines, command(ref("@rm"), "-f", toolchain.Operand(shadow)))
	}
	r.add(name+" publish", lines...)
}
