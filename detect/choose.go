package detect

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"extbuild/internal/diag"
	"extbuild/internal/paths"
)

// Versions is a set of Python versions. The zero value admits all.
type Versions struct {
	text       string
	constraint *semver.Constraints
	// A plain version names one ABI: 3.14 is not 3.14t.
	plain bool
	flags string
}

// ParseVersions reads a version (3.12, 3.14t) or a constraint (>=3.11, <3.14). The
// operators of requires-python are understood too.
func ParseVersions(text string) (Versions, error) {
	v := Versions{text: strings.TrimSpace(text)}
	if v.text == "" {
		return v, nil
	}
	var clauses []string
	if number := strings.TrimRight(v.text, "td"); strings.Trim(number, "0123456789.") == "" {
		v.plain, v.flags, clauses = true, v.text[len(number):], []string{number}
	} else {
		for clause := range strings.SplitSeq(strings.TrimSuffix(v.text, ","), ",") {
			clauses = append(clauses, fromPEP440(strings.TrimSpace(clause)))
		}
	}
	var err error
	if v.constraint, err = semver.NewConstraint(strings.Join(clauses, ", ")); err != nil {
		return v, fmt.Errorf("%q is neither a version nor a constraint", text)
	}
	return v, nil
}

// fromPEP440 respells the clauses whose meaning in Python's packaging differs from semver's.
func fromPEP440(clause string) string {
	version := strings.TrimLeft(clause, "~=<>! ")
	operator := strings.TrimSpace(strings.TrimSuffix(clause, version))
	// Interpreters are compared without their pre-release part, so drop it here too.
	if i := strings.IndexAny(version, "abr"); i > 0 && !strings.Contains(version, " ") {
		version = version[:i]
	}
	switch operator {
	case "~=":
		if strings.Count(version, ".") == 1 {
			return "^" + version
		}
		return "~" + version
	case "==", "===":
		return "=" + version
	case ">", "<=", "!=":
		// For pip 3.10 means 3.10.0, so that 3.10.4 is above it.
		if strings.Count(version, ".") == 1 && strings.Trim(version, "0123456789.") == "" {
			version += ".0"
		}
	}
	return operator + version
}

func (v Versions) String() string { return v.text }

// Admits reports whether p is one of the versions.
func (v Versions) Admits(p *Python) bool {
	if v.constraint == nil {
		return true
	}
	version, err := semver.NewVersion(p.Version)
	return err == nil && v.constraint.Check(version) && (!v.plain || v.flags == p.abiFlags())
}

// AdmitsRelease is Admits for the release series, whatever p's patch level. A plain
// version without a t or a d stands for every ABI of that series.
func (v Versions) AdmitsRelease(p *Python) bool {
	series := *p
	series.Version, v.plain = fmt.Sprintf("%d.%d.0", p.Major, p.Minor), v.flags != ""
	return v.Admits(&series)
}

// rulesOut reports whether a program's name, such as python3.9, shows another version than a plain one.
func (v Versions) rulesOut(program string) bool {
	named := strings.TrimRight(strings.TrimPrefix(program, "python"), "td") + "."
	wanted := strings.TrimSuffix(v.text, v.flags) + "."
	return v.plain && named != "." && !strings.HasPrefix(named, wanted) && !strings.HasPrefix(wanted, named)
}

// NamesPatch reports whether any version in the text has a third number.
func (v Versions) NamesPatch() bool {
	return slices.ContainsFunc(strings.Split(v.text, ","), func(clause string) bool {
		return strings.Count(strings.TrimSuffix(strings.TrimSpace(clause), ".*"), ".") > 1
	})
}

// ChooseAll returns the interpreters that choice names: one for a path or a version,
// and one of each ABI, oldest first, for a constraint or for no choice at all.
func (f Finder) ChooseAll(ctx context.Context, choice string, required Versions) ([]*Python, error) {
	if wanted, err := ParseVersions(choice); err == nil && !wanted.plain {
		// A pyenv shim that is still a candidate leads nowhere, and is slow to say so.
		candidates := slices.DeleteFunc(f.candidates(), func(c candidate) bool { return isPyenvShim(c.path) })
		all := distinct(f.inspectAll(ctx, candidates), func(p *Python) string {
			if p.Problem != "" || !wanted.Admits(p) || !required.Admits(p) {
				return ""
			}
			return p.ABI
		})
		slices.SortFunc(all, func(a, b *Python) int { return strings.Compare(a.ABI, b.ABI) })
		if len(all) > 0 {
			return all, nil
		}
	}
	p, err := f.Choose(ctx, choice, required)
	if err != nil {
		return nil, err
	}
	return []*Python{p}, nil
}

// Choose returns the interpreter that choice names: a path, an environment's folder,
// a program on PATH, a version or a constraint. With no choice it is the active
// environment's, then that of ./.venv, then python3 on PATH. The project's required
// versions hold in every case.
func (f Finder) Choose(ctx context.Context, choice string, required Versions) (*Python, error) {
	if choice == "" {
		if active := f.environments(); len(active) > 0 {
			return insist(f.Inspect(ctx, active[0].path, active[0].origin), required)
		}
		if path, ok := onPathExcept("python3", ""); ok {
			if p := f.Inspect(ctx, path, "PATH"); p.Problem == "" && required.Admits(p) {
				return p, nil
			}
		}
		return f.search(ctx, Versions{}, required)
	}
	wanted, err := ParseVersions(choice)
	if err == nil {
		return f.search(ctx, wanted, required)
	}
	path, ok := f.locate(choice)
	if !ok {
		return nil, diag.Usagef(diag.Pos{}, "--python: %q is not an interpreter, an environment, a version or a constraint", choice).
			Hintf("`extbuild detect` lists the interpreters; a version looks like 3.12, a constraint like \">=3.11, <3.14\"")
	}
	return insist(f.Inspect(ctx, path, "named"), required)
}

func (f Finder) locate(choice string) (string, bool) {
	path := choice
	if !filepath.IsAbs(path) {
		path = filepath.Join(f.Dir, path)
	}
	if python, ok := pythonIn(path); ok {
		return python, true
	}
	if !strings.ContainsRune(choice, filepath.Separator) {
		return onPathExcept(choice, "")
	}
	info, err := os.Lstat(path)
	return path, err == nil && !info.IsDir()
}

// insist accepts no substitute for an interpreter that the user named or activated.
func insist(p *Python, required Versions) (*Python, error) {
	if p.Problem != "" {
		return nil, diag.Failf(diag.Pos{File: p.Path}, "cannot build for this Python: %s", p.Problem).Hintf("%s", p.Hint)
	}
	if !required.Admits(p) {
		return nil, diag.Usagef(diag.Pos{File: p.Path}, "this is Python %s, but the project requires %s", p.Version, required).
			Hintf("choose another with --python, or change `python` in the config")
	}
	return p, nil
}

// search returns the most preferred interpreter that fits. It passes over free-threaded
// and debug builds while there is an ordinary one.
func (f Finder) search(ctx context.Context, wanted, required Versions) (*Python, error) {
	var special *Python
	var passed []string
	candidates := f.candidates()
	// Shims that lead nowhere are slow to fail, so they are tried last.
	for _, shims := range []bool{false, true} {
		for _, c := range candidates {
			if (filepath.Base(filepath.Dir(c.path)) == "shims") != shims || shims && wanted.rulesOut(filepath.Base(c.path)) {
				continue
			}
			p := f.Inspect(ctx, c.path, c.origin)
			switch {
			case p.Problem != "" && (p.Version == "" || wanted.Admits(p)):
				passed = append(passed, fmt.Sprintf("  %s: %s", p.Path, p.Problem))
			case p.Problem != "" || !wanted.Admits(p):
			case !required.Admits(p):
				passed = append(passed, fmt.Sprintf("  %s: it is %s, but the project requires %s", p.Path, p.Version, required))
			case wanted.plain || p.abiFlags() == "":
				return p, nil
			case special == nil:
				special = p
			}
		}
		if special != nil {
			return special, nil
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return nil, diag.Failf(diag.Pos{}, "%s", strings.TrimSpace("found no usable Python "+wanted.text)).
		WithOutput(strings.Join(passed, "\n")).
		Hintf("install one with its headers, or give its path with --python; `extbuild detect` lists what was found")
}

// ChoiceIn makes absolute a choice of interpreter that is a path from dir.
func ChoiceIn(dir, choice string) string {
	if path := paths.Abs(dir, choice); choice != "" && exists(path) {
		return path
	}
	return choice
}
