package makefile

import (
	"fmt"
	"slices"
	"strings"

	"extbuild/detect"
	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/internal/plan"
)

// A condition is something that changes the plan, and that make finds to be 0 or 1.
type condition struct {
	name  string
	tests []string // it holds if none of them expands to nothing
}

// maxConditions bounds the work: the project is planned for each of their combinations.
const maxConditions = 10

// A combination has a bit for each condition that holds.
type combination uint

func (c condition) definition() string {
	return fmt.Sprintf("%s := $(if $(and %s),1,0)", c.name, strings.Join(c.tests, ","))
}

func versionTest(admits func(*detect.Python) bool) string {
	var labels []string
	for _, python := range detect.Supported() {
		if admits(python) {
			labels = append(labels, python.Label())
		}
	}
	return fmt.Sprintf("$(filter %s,$(PY_VERSION))", strings.Join(labels, " "))
}

func whenTests(w *config.When) (tests []string) {
	if w.Python != "" {
		tests = append(tests, versionTest(w.AdmitsPython))
	}
	if w.Arch != nil {
		tests = append(tests, fmt.Sprintf("$(filter %s,$(PY_ARCH))", strings.Join(w.Arch, " ")))
	}
	if name, value, negated := w.EnvTest(); name != "" {
		test := fmt.Sprintf("$(filter-out 0,$(%s))", name)
		if value != "" {
			test = fmt.Sprintf("$(filter %s,$(%s))", value, name)
		}
		if negated {
			test = fmt.Sprintf("$(if %s,,1)", test)
		}
		tests = append(tests, test)
	}
	return tests
}

func stableTests(abi3 string) []string {
	return []string{versionTest(func(python *detect.Python) bool { return plan.StableMinor(abi3, python) > 0 })}
}

// bindingKeys change the glue, which is written once.
var bindingKeys = strings.Fields("bind only skip namespace language free-threaded symbol")

// conditionsOf lists each distinct condition of the modules and libraries.
func conditionsOf(tables []*config.Module) (conditions []condition, err error) {
	add := func(name string, tests []string) {
		if len(tests) > 0 && indexOf(conditions, tests) < 0 {
			conditions = append(conditions, condition{fmt.Sprint(name, len(conditions)+1), tests})
		}
	}
	for _, m := range tables {
		if m.Abi3 != "" {
			add("ABI3_", stableTests(m.Abi3))
		}
		for _, w := range m.When {
			if !w.AdmitsPlatform() {
				continue
			}
			if _, value, _ := w.EnvTest(); value != "" && (!isPlain("_"+value) || strings.Contains(value, ",")) {
				return nil, diag.Usagef(w.Places.Of("env"), "env: make cannot compare a variable with %q", value).Hintf("use a plain word")
			}
			if i := slices.IndexFunc(bindingKeys, w.Places.Has); i >= 0 && len(whenTests(w)) > 0 {
				return nil, diag.Usagef(w.Places.Of(bindingKeys[i]), "%s: a Makefile has one glue for all conditions", bindingKeys[i]).
					Hintf("move this key to the module's own table")
			}
			add("WHEN_", whenTests(w))
		}
		if len(conditions) > maxConditions {
			return nil, diag.Usagef(m.Places.Table, "a Makefile can have at most %d different conditions", maxConditions).
				Hintf("merge some `when` tables, or name fewer modules")
		}
	}
	return conditions, nil
}

func indexOf(conditions []condition, tests []string) int {
	return slices.IndexFunc(conditions, func(c condition) bool { return slices.Equal(c.tests, tests) })
}

// under returns a module's or a library's config under a combination.
func under(m *config.Module, conditions []condition, holding combination) *config.Module {
	holds := func(tests []string) bool { return len(tests) == 0 || holding&(1<<indexOf(conditions, tests)) != 0 }
	merged := m.With(slices.DeleteFunc(slices.Clone(m.When), func(w *config.When) bool { return !w.AdmitsPlatform() || !holds(whenTests(w)) }))
	if m.Abi3 != "" && !holds(stableTests(m.Abi3)) {
		merged.Abi3 = ""
	}
	return merged
}

// A passage is one definition or rule. Its name is the same under every combination.
type passage struct{ name, text string }

// merge joins the passages of all combinations. One that differs between them is written
// once for each combination of just those conditions on which it depends.
func merge(conditions []condition, byCombination [][]passage) string {
	var order []string
	texts := map[string][]string{}
	for holding, passages := range byCombination {
		at := 0
		for _, p := range passages {
			if texts[p.name] == nil {
				texts[p.name], order = make([]string, len(byCombination)), slices.Insert(order, at, p.name)
			} else if at >= len(order) || order[at] != p.name {
				at = slices.Index(order, p.name)
			}
			texts[p.name][holding], at = p.text, at+1
		}
	}
	var out strings.Builder
	for _, name := range order {
		writeVariants(&out, conditions, texts[name])
	}
	return strings.TrimSpace(out.String())
}

func writeVariants(out *strings.Builder, conditions []condition, texts []string) {
	relevant := 0
	for holding, text := range texts {
		for i := range conditions {
			if texts[holding^(1<<i)] != text {
				relevant |= 1 << i
			}
		}
	}
	if relevant == 0 {
		fmt.Fprintln(out, texts[0])
		return
	}
	keyword := "ifeq"
	for holding, text := range texts {
		if holding&^relevant != 0 || text == "" {
			continue
		}
		var names, bits string
		for i, c := range conditions {
			if relevant&(1<<i) != 0 {
				names, bits = names+"$("+c.name+")", bits+fmt.Sprint(holding>>i&1)
			}
		}
		fmt.Fprintf(out, "%s (%s,%s)\n%s\n", keyword, names, bits, text)
		keyword = "else ifeq"
	}
	fmt.Fprintln(out, "endif")
}
