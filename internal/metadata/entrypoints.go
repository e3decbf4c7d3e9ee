package metadata

import (
	"maps"
	"slices"
	"strings"

	"extbuild/internal/diag"
)

var (
	groupPattern     = pattern(`^\w+([.-]\w+)*$`)
	entryNamePattern = pattern(`^[^\s=\[#;]([^=]*[^\s=])?$`)
	referencePattern = pattern(`^([^\s:\[]+)(?: *: *([^\s:\[]+))? *(?:\[[\w., -]*\])?$`)
)

func (l *loader) entryPoints() error {
	d := l.declared
	if err := l.entryGroup("console_scripts", d.Scripts, "scripts"); err != nil {
		return err
	}
	if err := l.entryGroup("gui_scripts", d.GUIScripts, "gui-scripts"); err != nil {
		return err
	}
	for _, group := range slices.Sorted(maps.Keys(d.EntryPoints)) {
		if group == "console_scripts" || group == "gui_scripts" || !groupPattern().MatchString(group) {
			return diag.Usagef(d.Pos("entry-points", group), "entry-points: %q cannot be a group", group).
				Hintf("name it with words and dots; commands go in [project.scripts] or [project.gui-scripts]")
		}
		if err := l.entryGroup(group, d.EntryPoints[group], "entry-points", group); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) entryGroup(group string, entries map[string]string, key ...string) error {
	if len(entries) == 0 {
		return nil
	}
	isScript := key[0] != "entry-points"
	l.EntryPoints += "[" + group + "]\n"
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		pos := l.declared.Pos(append(slices.Clone(key), name)...)
		// A script's name becomes that of a file.
		if !entryNamePattern().MatchString(name) || !isLine(name) || isScript && (strings.ContainsAny(name, `/\`) || strings.Trim(name, ".") == "") {
			return diag.Usagef(pos, "%s: %q cannot be the name of an entry point", key[0], name).Hintf("use letters, digits, dots, dashes and underscores")
		}
		m := referencePattern().FindStringSubmatch(entries[name])
		if m == nil || !isDottedName(m[1]) || (isScript || m[2] != "") && !isDottedName(m[2]) {
			return diag.Usagef(pos, "%s: %q does not name an object", key[0], entries[name]).Hintf(`write it as "package.module:function"`)
		}
		l.EntryPoints += name + " = " + entries[name] + "\n"
	}
	l.EntryPoints += "\n"
	return nil
}
