package metadata

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/github/go-spdx/v2/spdxexp/spdxlicenses"

	"extbuild/internal/config"
	"extbuild/internal/diag"
)

var (
	licenseWordPattern = pattern(`[^\s()]+`)
	licenseTermPattern = pattern(`^[\w.+-]+(?:\s+WITH\s+[\w.-]+)?`)
	licenseRefPattern  = pattern(`(?i)^LicenseRef-[a-z0-9.-]+$`)
)

// usualLicenseFiles are taken where license-files is not given.
var usualLicenseFiles = []string{"LICEN[CS]E*", "COPYING*", "NOTICE*", "AUTHORS*"}

func (l *loader) license() error {
	switch value := l.declared.License.(type) {
	case nil:
	case string:
		expression, err := normalLicense(value, l.declared.Pos("license"))
		if err != nil {
			return err
		}
		l.add("License-Expression", expression)
		if i := slices.IndexFunc(l.declared.Classifiers, func(c string) bool { return strings.HasPrefix(c, "License ::") }); i >= 0 {
			return l.errorAt("classifiers", "%q repeats what license says", l.declared.Classifiers[i]).
				Hintf("remove it: the expression in license takes the place of these classifiers")
		}
	default:
		if l.declared.Places.Has("license-files") {
			return l.errorAt("license", "a table cannot go together with license-files").Hintf(`write an SPDX expression, as in license = "MIT"`)
		}
		table, err := l.declared.TextOf("license", value)
		if err != nil {
			return err
		}
		if table.File != "" {
			return l.licenseFiles("license", append([]string{table.File}, usualLicenseFiles...), 1)
		}
		lines := strings.FieldsFunc(table.Text, func(r rune) bool { return !isLine(string(r)) })
		l.add("License", strings.Join(lines, "\n        "))
	}
	if l.declared.Places.Has("license-files") {
		return l.licenseFiles("license-files", l.declared.LicenseFiles, len(l.declared.LicenseFiles))
	}
	return l.licenseFiles("license-files", usualLicenseFiles, 0)
}

// licenseFiles adds the files that the globs match. The first few globs are the user's, and must match.
func (l *loader) licenseFiles(key string, globs []string, required int) error {
	if err := config.CheckGlobs(globs, l.declared.Pos(key), key); err != nil {
		return err
	}
	for i, glob := range globs {
		if !filepath.IsLocal(glob) {
			return l.errorAt(key, "%s leaves the project", glob).Hintf("copy the file into the project")
		}
		matches, _ := doublestar.Glob(os.DirFS(l.root), filepath.Clean(glob), doublestar.WithFilesOnly(), doublestar.WithNoHidden())
		matches = slices.DeleteFunc(matches, func(path string) bool { return strings.HasSuffix(path, "~") })
		if len(matches) == 0 && i < required {
			return l.errorAt(key, "no file matches %q", glob).Hintf("paths start at the folder of pyproject.toml")
		}
		slices.Sort(matches)
		for _, path := range matches {
			if _, err := l.read(path, key, l.declared.Pos(key)); err != nil {
				return err
			}
			if !slices.Contains(l.LicenseFiles, path) {
				l.LicenseFiles = append(l.LicenseFiles, path)
				l.add("License-File", path)
			}
		}
	}
	return nil
}

// normalLicense spells an SPDX expression's identifiers and operators as the standard does.
func normalLicense(text string, pos diag.Pos) (string, error) {
	licenses := slices.Concat(spdxlicenses.GetLicenses(), spdxlicenses.GetDeprecated(), []string{"AND", "OR", "WITH"})
	var err error
	known := licenses
	normal := licenseWordPattern().ReplaceAllStringFunc(strings.Join(strings.Fields(text), " "), func(word string) string {
		id, candidates := strings.TrimSuffix(word, "+"), known
		if known = licenses; strings.EqualFold(word, "WITH") {
			known = spdxlicenses.GetExceptions()
		}
		if licenseRefPattern().MatchString(word) {
			return "LicenseRef-" + word[len("LicenseRef-"):]
		}
		if i := slices.IndexFunc(candidates, func(c string) bool { return strings.EqualFold(c, id) }); i >= 0 {
			return candidates[i] + word[len(id):]
		}
		if err == nil {
			unknown := diag.Usagef(pos, "license: %q is not an SPDX identifier", word).
				Hintf(`write one such as "MIT" or "BSD-3-Clause", or "LicenseRef-NAME" for a licence of your own`)
			if near := diag.Nearest(id, candidates); near != "" && len(id) > len("MIT") {
				unknown = unknown.Hintf("did you mean %q?", near)
			}
			err = unknown
		}
		return word
	})
	if err == nil && !isExpression(normal, licenseTermPattern(), "AND", "OR") {
		err = diag.Usagef(pos, "license: %q is not an SPDX expression", text).Hintf(`join identifiers with AND or OR, as in "MIT OR Apache-2.0"`)
	}
	return normal, err
}

// IsLicenseExpression reports whether text is valid as the value of license.
func IsLicenseExpression(text string) bool {
	_, err := normalLicense(text, diag.Pos{})
	return err == nil
}
