package config

import (
	"os"
	"reflect"
	"slices"
	"strings"

	"extbuild/detect"
	"extbuild/internal/diag"
)

// When holds more of a module's keys, which count only where all its conditions hold.
type When struct {
	Module
	Platform Words  `toml:"platform"`
	Arch     Words  `toml:"arch"`
	Python   string `toml:"python"`
	Env      string `toml:"env"` // NAME, NAME=value, or either after a !

	exclusions []string // of sources, which apply to the module's too
}

// Platform is the only one on which extbuild runs.
const Platform = "linux"

var (
	platforms     = []string{Platform, "darwin", "win32"}
	architectures = strings.Fields("x86_64 aarch64 i386 arm powerpc64le s390x riscv64 loongarch64")
)

// Holds reports whether the conditions hold in a build for python.
func (w *When) Holds(python *detect.Python) bool {
	return w.AdmitsPython(python) && w.envHolds() && w.AdmitsPlatform() && (w.Arch == nil || slices.Contains(w.Arch, python.Arch()))
}

// AdmitsPlatform reports whether the condition on the platform holds.
func (w *When) AdmitsPlatform() bool {
	return w.Platform == nil || slices.Contains(w.Platform, Platform)
}

// AdmitsPython reports whether the condition on the version holds.
func (w *When) AdmitsPython(python *detect.Python) bool {
	versions, _ := detect.ParseVersions(w.Python) // the config is valid
	return versions.AdmitsRelease(python)
}

// EnvTest takes the condition on the environment apart. With no value, the variable must
// be set to anything but 0.
func (w *When) EnvTest() (name, value string, negated bool) {
	test, negated := strings.CutPrefix(w.Env, "!")
	name, value, _ = strings.Cut(test, "=")
	return name, value, negated
}

func (w *When) envHolds() bool {
	name, want, negated := w.EnvTest()
	value := os.Getenv(name)
	return name == "" || negated != (value != "" && (value == want || want == "" && value != "0"))
}

// For returns the module as it is built for python.
func (m *Module) For(python *detect.Python) *Module {
	return m.With(slices.DeleteFunc(slices.Clone(m.When), func(w *When) bool { return !w.Holds(python) }))
}

// With returns the module with these tables' keys: their lists are added to its own,
// and their other values replace its own.
func (m *Module) With(tables []*When) *Module {
	merged := *m
	into := reflect.ValueOf(&merged).Elem()
	for _, w := range tables {
		for key, index := range fieldsByKey(into.Type()) {
			if w.Places.Has(key) {
				field := into.FieldByIndex(index)
				field.Set(combined(field, reflect.ValueOf(w.Module).FieldByIndex(index)))
			}
		}
		merged.Sources = without(distinct(merged.Sources), w.exclusions)
	}
	merged.When = nil
	return &merged
}

func combined(base, more reflect.Value) reflect.Value {
	switch base.Kind() {
	case reflect.Slice:
		return reflect.AppendSlice(base.Slice3(0, base.Len(), base.Len()), more)
	case reflect.Map:
		both := reflect.MakeMap(base.Type())
		for _, table := range []reflect.Value{base, more} {
			for key, value := range table.Seq2() {
				both.SetMapIndex(key, value)
			}
		}
		return both
	default:
		return more
	}
}

func (w *When) validate() error {
	if !slices.ContainsFunc([]string{"platform", "arch", "python", "env"}, w.Places.Has) {
		return diag.Usagef(w.Places.Table, "this `when` table has no condition").Hintf("add platform, arch, python or env")
	}
	for _, platform := range w.Platform {
		if err := oneOf(w.Places, "platform", platform, platforms...); err != nil {
			return err
		}
	}
	for _, arch := range w.Arch {
		if err := oneOf(w.Places, "arch", arch, architectures...); err != nil {
			return err
		}
	}
	if versions, err := detect.ParseVersions(w.Python); err != nil || versions.NamesPatch() {
		return diag.Usagef(w.Places.Of("python"), "python cannot be %q here", w.Python).
			Hintf(`one binary serves all patch releases, so write a version such as "3.14t", or a constraint such as ">=3.12"`)
	}
	if name, _, _ := w.EnvTest(); w.Places.Has("env") && !IsIdentifier(name) {
		return diag.Usagef(w.Places.Of("env"), "env cannot be %q", w.Env).Hintf(`write "NAME", "NAME=value" or "!NAME"`)
	}
	return nil
}
