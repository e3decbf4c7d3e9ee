package makefile

import (
	"slices"
	"strings"

	"extbuild/internal/config"
	"extbuild/internal/plan"
	"extbuild/internal/typed"
)

// addTypedSupport adds the scripts that drive mypyc, Cython and Nuitka, if a module needs them.
func addTypedSupport(modules []*config.Module, files map[string][]byte) {
	if len(typed.Requirements(modules)) > 0 {
		for path, content := range typed.Support() {
			files[inDir(path)] = content
		}
	}
}

// movedToDir respells the support files that the words name.
func movedToDir(words ...string) (moved []string) {
	for _, word := range words {
		moved = append(moved, strings.Replace(word, plan.RuntimeDir+"/", inDir(plan.RuntimeDir)+"/", 1))
	}
	return moved
}

// typedModule renders a module of Python or Cython. make runs the generator, since its C is for one interpreter.
func (r *renderer) typedModule(m *plan.Module) {
	p := typed.For(m.Config).Plan(m)
	compiles := p.Linked()
	for i, c := range compiles {
		compiles[i].Source = movedToDir(c.Source)[0]
	}
	if p.Builder != nil {
		r.compileRules(m, compiles)
		r.stepRule(*p.Builder)
		r.publishRule(m, p.Builder.Outputs[0])
		return
	}
	r.module(m, compiles)
	for _, step := range p.Steps {
		r.stepRule(step)
	}
	if len(m.Config.Sources) > 0 {
		// They may include the headers that the generator writes.
		r.add(nameOf(m)+" order", r.paths(variable(nameOf(m) + "_objects"))[0]+": | "+r.paths(p.Steps[0].Outputs[0])[0])
	}
}

func (r *renderer) stepRule(step typed.Step) {
	outputs := r.paths(step.Outputs...)
	lines := []string{
		wrap(outputs[0]+":", append(r.paths(movedToDir(step.Inputs...)...), "$(COMMON)", "|", "current")),
		makeFolder, command(slices.Concat([]string{ref(`"$(PYTHON)"`), "-B"}, r.words(movedToDir(step.Args...)))...),
		"-include " + r.paths(step.Depfile)[0],
	}
	if len(outputs) > 1 {
		lines = append(lines, strings.Join(outputs[1:], " ")+": "+outputs[0], "\t@touch -c $@")
	}
	r.add(step.Depfile, lines...)
}
