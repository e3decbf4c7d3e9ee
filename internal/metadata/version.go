package metadata

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/internal/proc"
)

// PkgInfo is the file in which an sdist holds its metadata.
const PkgInfo = "PKG-INFO"

var (
	// The first that matches wins: Python's convention, other assignments, a C macro, a file of one word.
	versionFinders = []func() *regexp.Regexp{
		pattern(`(?m)^__version__\s*(?::[^=\n]+)?=\s*(?:\w+\s*=\s*)?['"]([^'"\n]*)['"]`),
		pattern(`(?mi)^version\s*(?::[^=\n]+)?=\s*['"]([^'"\n]*)['"]`),
		pattern(`(?m)^\s*#\s*define\s+\w*VERSION\w*\s+"([^"\n]*)"`),
		pattern(`\A\s*(\S+)\s*\z`),
	}
	frozenPattern    = pattern(`(?m)^Version: *(\S+)`)
	describedPattern = pattern(`^(?:[A-Za-z][\w.]*[-/])*v?(\d.*)-(\d+)-(g[0-9a-f]+)(-dirty)?$`)
	lastNumber       = pattern(`\d+$`)
)

const versionHint = `under [package] write version = "git", or version = { file = "src/NAME/__init__.py" }`

func (l *loader) version(ctx context.Context, settings config.Package) error {
	text, pos := l.declared.Version, l.declared.Pos("version")
	dynamic, source := slices.Contains(l.declared.Dynamic, "version"), settings.Places.Of("version")
	switch {
	case !dynamic && settings.Version != nil:
		return diag.Usagef(source, "version has no effect, because the project's version is not dynamic").
			Hintf(`in [project], replace version with dynamic = ["version"]`)
	case !dynamic && !l.declared.Places.Has("version"):
		return diag.Usagef(pos, "[project] has no version").Hintf(`add version = "0.1.0", or dynamic = ["version"]`)
	case dynamic && settings.Version == nil:
		return l.errorAt("dynamic", "nothing says where the version comes from").Hintf(versionHint)
	case dynamic:
		var err error
		if text, pos, err = l.dynamicVersion(ctx, settings.Version, source); err != nil {
			return err
		}
	}
	var ok bool
	if l.Version, ok = NormalVersion(text); !ok {
		return diag.Usagef(pos, "%q is not a version that Python's packaging accepts", text).Hintf("write it like 1.2.0, 1.2.0rc1 or 1.2.0.dev3")
	}
	return nil
}

func (l *loader) dynamicVersion(ctx context.Context, setting any, pos diag.Pos) (string, diag.Pos, error) {
	if setting == "git" {
		version, err := l.gitVersion(ctx, pos)
		return version, pos, err
	}
	table, _ := setting.(map[string]any)
	file, _ := table["file"].(string)
	expression, custom := table["pattern"].(string)
	if file == "" || len(table) > 2 || len(table) == 2 && !custom {
		return "", pos, diag.Usagef(pos, `version must be "git", or a table with file and perhaps pattern`).Hintf(versionHint)
	}
	text, err := l.read(file, "version", pos)
	if err != nil {
		return "", pos, err
	}
	version, found := FindVersion(text)
	if custom {
		finder, err := regexp.Compile("(?m)" + expression)
		if err != nil || finder.NumSubexp() != 1 {
			return "", pos, diag.Usagef(pos, "version: pattern must be a regular expression with one group").Hintf(`write it like 'RELEASE = "(.*)"'`)
		}
		version, found = firstGroup(finder, text)
	}
	if !found {
		return "", pos, diag.Usagef(pos, "version: found none in %s", file).Hintf(`write __version__ = "1.0" there, or give a pattern with one group`)
	}
	return version, diag.Pos{File: file}, nil
}

// FindVersion returns the version that the text of a file states. The file is never run.
func FindVersion(text string) (string, bool) {
	for _, finder := range versionFinders {
		if version, ok := firstGroup(finder(), text); ok {
			return version, true
		}
	}
	return "", false
}

func firstGroup(finder *regexp.Regexp, text string) (string, bool) {
	if m := finder.FindStringSubmatch(text); m != nil {
		return m[1], true
	}
	return "", false
}

// gitVersion is the nearest tag, or a development release of the version after it.
// An sdist has no history, and may be unpacked inside another repository: it keeps its own.
func (l *loader) gitVersion(ctx context.Context, pos diag.Pos) (string, error) {
	frozen, _ := os.ReadFile(filepath.Join(l.root, PkgInfo))
	if version, ok := firstGroup(frozenPattern(), string(frozen)); ok {
		return version, nil
	}
	out, err := proc.Run(ctx, proc.Command{Dir: l.root, Args: []string{"git", "describe", "--tags", "--long", "--dirty", "--abbrev=9", "--match", "*[0-9]*"}})
	if ctx.Err() != nil {
		return "", ctx.Err()
	} else if err != nil {
		return "", diag.Failf(pos, "version: git cannot tell it").WithOutput(cmp.Or(string(out.Stderr), err.Error())).
			Hintf("tag a commit, as in `git tag v0.1.0`; a shallow clone needs `git fetch --unshallow --tags`")
	}
	described := strings.TrimSpace(string(out.Stdout))
	m := describedPattern().FindStringSubmatch(described)
	if m == nil {
		return described, nil
	}
	tag, ok := NormalVersion(m[1])
	if !ok || m[2] == "0" && m[4] == "" {
		return m[1], nil
	}
	tag, _, _ = strings.Cut(tag, "+")
	next, _, unreleased := strings.Cut(tag, ".dev")
	if !unreleased {
		next = lastNumber().ReplaceAllStringFunc(tag, func(digits string) string {
			n, _ := strconv.Atoi(digits)
			return strconv.Itoa(n + 1)
		})
	}
	return fmt.Sprintf("%s.dev%s+%s%s", next, m[2], m[3], m[4]), nil
}
