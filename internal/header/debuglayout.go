package header

import (
	"debug/dwarf"
	"slices"
	"strings"
)

// describeClass adds what the layout shows: bases, and what the members hold.
func (d *debugInfo) describeClass(c *Class, e *entry) {
	if e == nil {
		return
	}
	for _, child := range e.children {
		if child.tag != dwarf.TagInheritance {
			continue
		}
		// Unmarked, a base is public in a struct and private in a class.
		if access, marked := child.number(dwarf.AttrAccessibility); access == accessPublic || !marked && e.tag == dwarf.TagStructType {
			c.Bases = append(c.Bases, d.nameOf(d.underlying(d.target(child))))
		} else {
			c.HiddenFields = true
		}
	}
	for _, part := range d.layout(e, 0) {
		name := d.nameOf(part)
		if strings.HasPrefix(name, "std::") && !slices.Contains(c.Holds, name) {
			c.Holds = append(c.Holds, name)
		}
		if indirections[part.tag] != "" {
			if to := d.typeOf(part).Elem; to != nil && !slices.Contains(c.Pointees, to.String()) {
				c.Pointees = append(c.Pointees, to.String())
			}
		}
		switch {
		case indirections[part.tag] != "" || strings.HasPrefix(name, "std::basic_string_view<") || strings.HasPrefix(name, "std::span<"):
			c.HasPointers = true
		case strings.HasPrefix(name, "std::") && !strings.HasPrefix(name, "std::unique_ptr<") && strings.Contains(name, "std::unique_ptr<"):
			// A container claims to be copyable whatever it holds.
			c.Copyable = c.Copyable && d.declaresCopy(e)
			c.Assignable = c.Assignable && c.Copyable
		}
	}
	c.Ancestors = d.ancestors(e)
}

// layout returns the types of all that an object holds in place, down to the standard library's.
func (d *debugInfo) layout(e *entry, depth int) (parts []*entry) {
	for _, child := range e.children {
		isField := child.tag == dwarf.TagMember && !child.flag(dwarf.AttrDeclaration) && !child.flag(dwarf.AttrArtificial)
		part := d.underlying(d.target(child))
		for part != nil && part.tag == dwarf.TagArrayType {
			part = d.underlying(d.target(part))
		}
		if part == nil || !isField && child.tag != dwarf.TagInheritance {
			continue
		}
		// What a member with its own copy constructor points to is its own.
		opaque := strings.HasPrefix(d.nameOf(part), "std::") || isField && d.declaresCopy(part)
		if parts = append(parts, part); depth < maxNesting && !opaque {
			parts = append(parts, d.layout(part, depth+1)...)
		}
	}
	return parts
}

// declaresCopy reports whether a class has a copy constructor of its own.
func (d *debugInfo) declaresCopy(class *entry) bool {
	name, _, _ := strings.Cut(class.name, "<")
	return slices.ContainsFunc(class.children, func(method *entry) bool {
		if method.tag != dwarf.TagSubprogram || method.name != name || method.flag(dwarf.AttrArtificial) || len(method.children) != 2 {
			return false
		}
		param := d.target(method.children[1])
		return param != nil && param.tag == dwarf.TagReferenceType && d.underlying(d.target(param)) == class
	})
}

func (d *debugInfo) ancestors(class *entry) (names []string) {
	for _, child := range class.children {
		if base := d.underlying(d.target(child)); child.tag == dwarf.TagInheritance && base != nil {
			names = append(append(names, d.nameOf(base)), d.ancestors(base)...)
		}
	}
	return names
}
