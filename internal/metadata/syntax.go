package metadata

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// pattern compiles on first use, so that commands which package nothing do not pay for it.
func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

const nameSyntax = `[A-Za-z0-9](?:[A-Za-z0-9._-]*[A-Za-z0-9])?`

var (
	namePattern       = pattern(`^` + nameSyntax + `$`)
	separatorsPattern = pattern(`[-_.]+`)
	// The groups: epoch, release, pre-release kind and number, a bare post number, post
	// word and number, dev word and number, local.
	versionPattern = pattern(`^v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(alpha|beta|preview|pre|rc|a|b|c)[-_.]?(\d+)?)?` +
		`(?:-(\d+)|[-_.]?(post|rev|r)[-_.]?(\d+)?)?(?:[-_.]?(dev)[-_.]?(\d+)?)?(?:\+([a-z0-9]+(?:[-_.][a-z0-9]+)*))?$`)
	clausePattern      = pattern(`^\s*(===|~=|==|!=|<=|>=|<|>)\s*([^\s;)]+)\s*$`)
	prefixPattern      = pattern(`^[vV]?(\d+!)?\d+(\.\d+)*\.\*$`)
	requirementPattern = pattern(`^[ \t]*(` + nameSyntax + `)[ \t]*(?:\[([^\]]*)\])?[ \t]*(?:@[ \t]*(\S+)(?:[ \t]+|$)|([^;@]*))(?:;(.*))?$`)
	comparisonPattern  = pattern(`^\s*` + markerValue + `\s*(?:===|~=|==|!=|<=|>=|<|>|\bin\b|\bnot\s+in\b)\s*` + markerValue + `\s*`)
)

const markerValue = `(?:'[^']*'|"[^"]*"|\b(?:python_version|python_full_version|os_name|sys_platform|platform_release|platform_system|` +
	`platform_version|platform_machine|platform_python_implementation|implementation_name|implementation_version|extra)\b)`

// IsName reports whether a project or an extra may have this name.
func IsName(name string) bool { return namePattern().MatchString(name) }

// Canonical returns the spelling by which names are compared.
func Canonical(name string) string {
	return separatorsPattern().ReplaceAllString(strings.ToLower(name), "-")
}

// Escaped returns a name as it stands in the name of a file.
func Escaped(name string) string { return strings.ReplaceAll(Canonical(name), "-", "_") }

// NormalVersion returns the normal form of a PEP 440 version, and whether text is one.
func NormalVersion(text string) (string, bool) {
	m := versionPattern().FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if m == nil {
		return "", false
	}
	version := normalParts(m[2])
	if epoch := number(m[1]); epoch != "0" {
		version = epoch + "!" + version
	}
	if m[3] != "" {
		version += cmp.Or(map[byte]string{'a': "a", 'b': "b"}[m[3][0]], "rc") + number(m[4])
	}
	if m[5]+m[6] != "" {
		version += ".post" + number(m[5]+m[7])
	}
	if m[8] != "" {
		version += ".dev" + number(m[9])
	}
	if m[10] != "" {
		version += "+" + normalParts(m[10])
	}
	return version, true
}

func number(digits string) string { return cmp.Or(strings.TrimLeft(digits, "0"), "0") }

func normalParts(text string) string {
	parts := separatorsPattern().Split(text, -1)
	for i, part := range parts {
		if strings.Trim(part, "0123456789") == "" {
			parts[i] = number(part)
		}
	}
	return strings.Join(parts, ".")
}

// normalSpecifiers checks a list such as ">=1.2, <2", and returns it without blanks.
func normalSpecifiers(text string) (string, error) {
	var clauses []string
	for clause := range strings.SplitSeq(strings.TrimSuffix(strings.TrimSpace(text), ","), ",") {
		m := clausePattern().FindStringSubmatch(clause)
		if m == nil || !admits(m[1], m[2]) {
			return "", fmt.Errorf("%q is not a comparison with a version", strings.TrimSpace(clause))
		}
		clauses = append(clauses, m[1]+m[2])
	}
	return strings.Join(clauses, ","), nil
}

// admits reports whether an operator may stand before this version.
func admits(operator, version string) bool {
	normal, valid := NormalVersion(version)
	switch operator {
	case "===":
		return true
	case "==", "!=":
		return valid || prefixPattern().MatchString(version)
	case "~=":
		valid = valid && strings.Contains(versionPattern().FindStringSubmatch(normal)[2], ".")
	}
	return valid && !strings.Contains(normal, "+")
}

// Requirement is a PEP 508 dependency.
type Requirement struct {
	Name   string
	URL    string
	head   string // all but the marker
	marker string
}

// ParseRequirement reads a dependency such as `numpy>=2; python_version < "3.14"`.
func ParseRequirement(text string) (Requirement, error) {
	m := requirementPattern().FindStringSubmatch(text)
	if m == nil || !isLine(text) {
		return Requirement{}, errors.New("it is not a name followed by extras, versions and a marker")
	}
	r := Requirement{Name: m[1], URL: m[3], head: m[1], marker: strings.TrimSpace(m[5])}
	if extras := strings.TrimSpace(m[2]); extras != "" {
		for extra := range strings.SplitSeq(extras, ",") {
			if !IsName(strings.TrimSpace(extra)) {
				return r, fmt.Errorf("%q is not the name of an extra", extra)
			}
		}
		r.head += "[" + strings.Join(strings.Fields(extras), "") + "]"
	}
	versions := strings.TrimSpace(m[4])
	if strings.HasPrefix(versions, "(") && strings.HasSuffix(versions, ")") {
		versions = strings.TrimSpace(versions[1 : len(versions)-1])
	}
	if versions != "" {
		normal, err := normalSpecifiers(versions)
		if err != nil {
			return r, err
		}
		r.head += normal
	}
	if r.URL != "" {
		r.head += " @ " + r.URL
	}
	if marked := strings.Contains(strings.Replace(text, r.URL, "", 1), ";"); marked && !isExpression(r.marker, comparisonPattern(), "and", "or") {
		return r, fmt.Errorf("%q is not an environment marker", r.marker)
	}
	return r, nil
}

func (r Requirement) String() string {
	switch {
	case r.marker == "":
		return r.head
	case r.URL != "":
		return r.head + " ; " + r.marker // without the blank, the semicolon would be part of the URL
	}
	return r.head + "; " + r.marker
}

func (r Requirement) forExtra(extra string) Requirement {
	if r.marker != "" {
		r.marker = "(" + r.marker + ") and "
	}
	r.marker += `extra == "` + extra + `"`
	return r
}

// isExpression reports whether text is terms, joined by the operators and perhaps in parentheses.
func isExpression(text string, term *regexp.Regexp, operators ...string) bool {
	for depth := 0; ; {
		for text = strings.TrimSpace(text); strings.HasPrefix(text, "("); depth++ {
			text = strings.TrimSpace(text[1:])
		}
		found := term.FindString(text)
		if found == "" {
			return false
		}
		for text = strings.TrimSpace(text[len(found):]); strings.HasPrefix(text, ")") && depth > 0; depth-- {
			text = strings.TrimSpace(text[1:])
		}
		if text == "" {
			return depth == 0
		}
		end := strings.IndexAny(text, " \t('\"")
		if end < 0 || !slices.Contains(operators, text[:end]) {
			return false
		}
		text = text[end:]
	}
}

// isLine reports whether text can be a header's value: Python's readers end a line at each of these.
func isLine(text string) bool {
	return !strings.ContainsAny(text, "\x00\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029")
}
