package binding

import (
	"fmt"
	"strconv"
	"strings"

	"extbuild/internal/config"
	"extbuild/internal/header"
)

// A problem is why something cannot be bound.
type problem struct{ reason, hint string }

func problemf(format string, args ...any) *problem {
	return &problem{reason: fmt.Sprintf(format, args...)}
}

func (p *problem) hintf(format string, args ...any) *problem {
	p.hint = fmt.Sprintf(format, args...)
	return p
}

// about puts the subject in front of the reason.
func (p *problem) about(format string, args ...any) *problem {
	if p == nil || p == unremarkable {
		return p
	}
	return &problem{fmt.Sprintf(format, args...) + ": " + p.reason, p.hint}
}

// unremarkable leaves out, without a report, what nobody expects to see in Python.
var unremarkable = &problem{}

// keyHint gives the config that sets keys for a declaration.
func keyHint(d *header.Decl, setting string) string {
	name := d.Qualified()
	if strings.ContainsFunc(name, func(r rune) bool { return r > 127 }) || !config.IsIdentifier(name) {
		name = strconv.Quote(name)
	}
	return "under [module.symbol." + name + "], set " + setting
}
