package header

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"encoding/binary"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// debugInfo is the probe's object file.
type debugInfo struct {
	cxx        bool
	order      binary.ByteOrder
	entries    map[dwarf.Offset]*entry
	variables  map[string]*entry // the probes outside classes
	shapes     map[string]*entry // the eb_parts of each template instance, by its name
	typedefs   map[*entry]*entry // the typedef that names each type without a tag
	data       map[string][]byte // the values of the probes
	references map[string]string // the undefined symbol that each probe points to
	partsLeft  int               // of the type that is being read
}

// An entry is a DWARF entry. The dwarf package's own types know nothing of C++.
type entry struct {
	tag      dwarf.Tag
	name     string
	parent   *entry
	children []*entry
	raw      *dwarf.Entry
	bits     int
}

func (e *entry) number(attribute dwarf.Attr) (int64, bool) {
	value, ok := e.raw.Val(attribute).(int64)
	return value, ok
}

func (e *entry) flag(attribute dwarf.Attr) bool {
	set, _ := e.raw.Val(attribute).(bool)
	return set
}

func (e *entry) child(name string) *entry {
	if e != nil {
		for _, child := range e.children {
			if child.name == name && (child.tag == dwarf.TagMember || child.tag == dwarf.TagVariable) {
				return child
			}
		}
	}
	return nil
}

// field finds a member of a class, or of an anonymous union or struct in it.
func (d *debugInfo) field(class *entry, name string) *entry {
	if found := class.child(name); found != nil || class == nil {
		return found
	}
	for _, member := range class.children {
		if member.tag == dwarf.TagMember && member.name == "" {
			if found := d.field(d.underlying(d.target(member)), name); found != nil {
				return found
			}
		}
	}
	return nil
}

// target returns the type of an entry, which is nil for void.
func (d *debugInfo) target(e *entry) *entry {
	if e == nil {
		return nil
	}
	offset, _ := e.raw.Val(dwarf.AttrType).(dwarf.Offset)
	return d.entries[offset]
}

// text returns the value of a probe that is a string.
func (d *debugInfo) text(probe string) string {
	return strings.TrimSuffix(string(d.data[probe]), "\x00")
}

// underlying looks through typedefs and qualifiers.
func (d *debugInfo) underlying(e *entry) *entry {
	for e != nil && (e.tag == dwarf.TagTypedef || e.tag == dwarf.TagConstType || e.tag == dwarf.TagVolatileType) {
		e = d.target(e)
	}
	return e
}

func readDebugInfo(object []byte, cxx bool) (*debugInfo, error) {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return nil, err
	}
	d := &debugInfo{
		cxx: cxx, order: file.ByteOrder, entries: map[dwarf.Offset]*entry{}, variables: map[string]*entry{}, shapes: map[string]*entry{},
		typedefs: map[*entry]*entry{}, data: map[string][]byte{}, references: map[string]string{},
	}
	if err := d.readEntries(file); err != nil {
		return nil, err
	}
	return d, d.readSymbols(file)
}

func (d *debugInfo) readEntries(file *elf.File) error {
	data, err := file.DWARF()
	if err != nil {
		return err
	}
	var all []*entry
	var parent *entry
	for reader := data.Reader(); ; {
		raw, err := reader.Next()
		if err != nil {
			return err
		} else if raw == nil {
			break
		}
		if raw.Tag == 0 {
			if parent != nil {
				parent = parent.parent
			}
			continue
		}
		e := &entry{tag: raw.Tag, parent: parent, raw: raw}
		e.name, _ = raw.Val(dwarf.AttrName).(string)
		bits, _ := e.number(dwarf.AttrBitSize)
		e.bits, d.entries[raw.Offset], all = int(bits), e, append(all, e)
		if parent != nil {
			parent.children = append(parent.children, e)
		}
		if raw.Children {
			parent = e
		}
	}
	for _, e := range all {
		if named := d.target(e); e.tag == dwarf.TagTypedef && named != nil && named.name == "" && d.typedefs[named] == nil {
			d.typedefs[named] = e
		} else if e.tag == dwarf.TagVariable && strings.HasPrefix(e.name, probePrefix) {
			d.variables[e.name] = e
		}
	}
	for _, e := range all {
		if parts := d.target(e.child("parts")); strings.HasPrefix(e.name, "eb_shape<") && parts.child("arguments") != nil {
			d.shapes[d.nameOf(d.underlying(d.subject(e)))] = parts
		}
	}
	return nil
}

// subject returns the T of an eb_shape<T>.
func (d *debugInfo) subject(shape *entry) *entry {
	for _, child := range shape.children {
		if child.tag == dwarf.TagTemplateTypeParameter {
			return d.target(child)
		}
	}
	return nil
}

// shaped returns the T of a variable that shape declared.
func (d *debugInfo) shaped(variable *entry) *Type {
	if variable == nil {
		return &Type{Kind: Other, Name: "unknown"}
	}
	return d.typeOf(d.shapeSubject(variable))
}

func (d *debugInfo) shapeSubject(variable *entry) *entry {
	return d.subject(d.underlying(d.target(variable)))
}

// readSymbols finds each probe's value and, for a pointer, the symbol that it points to.
// Each has a section of its own.
func (d *debugInfo) readSymbols(file *elf.File) error {
	symbols, err := file.Symbols()
	if err != nil {
		return err
	}
	probeIn := map[uint32]string{}
	for _, s := range symbols {
		if !strings.Contains(s.Name, probePrefix) || elf.ST_TYPE(s.Info) != elf.STT_OBJECT || int(s.Section) >= len(file.Sections) {
			continue
		}
		_, number, _ := strings.Cut(demangle.Filter(s.Name), probePrefix)
		name, _, _ := strings.Cut(probePrefix+number, "[")
		probeIn[uint32(s.Section)] = name
		if content, err := file.Sections[s.Section].Data(); err == nil && s.Value+s.Size <= uint64(len(content)) {
			d.data[name] = content[s.Value : s.Value+s.Size]
		}
	}
	for _, section := range file.Sections {
		name, ok := probeIn[section.Info]
		if !ok || section.Type != elf.SHT_RELA && section.Type != elf.SHT_REL {
			continue
		}
		relocation, err := section.Data()
		if err != nil || len(relocation) < 8 {
			continue
		}
		index := elf.R_SYM32(d.order.Uint32(relocation[4:]))
		if file.Class == elf.ELFCLASS64 {
			index = elf.R_SYM64(d.order.Uint64(relocation[8:]))
		}
		// Symbols leaves out the null symbol at index 0.
		if index > 0 && int(index) <= len(symbols) && symbols[index-1].Section == elf.SHN_UNDEF {
			d.references[name] = symbols[index-1].Name
		}
	}
	return nil
}
