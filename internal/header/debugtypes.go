package header

import (
	"cmp"
	"debug/dwarf"
	"fmt"
	"slices"
	"strings"
)

// The values of DW_AT_encoding and DW_AT_accessibility, from DWARF 4, section 7.
const (
	encodingBoolean      = 0x02
	encodingComplex      = 0x03
	encodingFloat        = 0x04
	encodingSigned       = 0x05
	encodingSignedChar   = 0x06
	encodingUnsigned     = 0x07
	encodingUnsignedChar = 0x08
	encodingUTF          = 0x10
	accessPublic         = 1
	attrExportSymbols    = dwarf.Attr(0x89) // marks an inline namespace
	attrGNUVector        = dwarf.Attr(0x2107)
)

var (
	indirections = map[dwarf.Tag]Kind{dwarf.TagPointerType: Pointer, dwarf.TagReferenceType: Reference, dwarf.TagRvalueReferenceType: RValue}
	tagKeywords  = map[dwarf.Tag]string{dwarf.TagStructType: "struct", dwarf.TagClassType: "class", dwarf.TagUnionType: "union", dwarf.TagEnumerationType: "enum"}
	// GCC's names for the integer types, and the usual ones.
	usualNames = map[string]string{
		"long int": "long", "long unsigned int": "unsigned long", "short int": "short", "short unsigned int": "unsigned short",
		"long long int": "long long", "long long unsigned int": "unsigned long long", "__int128 unsigned": "unsigned __int128",
	}
)

func (d *debugInfo) typeOf(e *entry) *Type {
	d.partsLeft = maxTypeParts
	if t := d.part(e); d.partsLeft >= 0 {
		return t
	}
	return &Type{Kind: Other, Name: fmt.Sprintf("a type of more than %d parts", maxTypeParts)}
}

func (d *debugInfo) part(e *entry) *Type {
	if d.partsLeft--; e == nil || d.partsLeft < 0 {
		return &Type{Kind: Void, Name: "void"}
	}
	size, _ := e.number(dwarf.AttrByteSize)
	switch e.tag {
	case dwarf.TagTypedef:
		t := d.part(d.target(e))
		t.Aliases = append([]string{d.qualified(e)}, t.Aliases...)
		return t
	case dwarf.TagConstType, dwarf.TagVolatileType:
		t := d.part(d.target(e))
		qualified := t
		for qualified.Is(Array) {
			qualified = qualified.Elem
		}
		qualified.Const, qualified.Volatile = qualified.Const || e.tag == dwarf.TagConstType, qualified.Volatile || e.tag == dwarf.TagVolatileType
		return t
	case dwarf.TagRestrictType:
		return d.part(d.target(e))
	case dwarf.TagPointerType, dwarf.TagReferenceType, dwarf.TagRvalueReferenceType:
		return &Type{Kind: indirections[e.tag], Elem: d.part(d.target(e))}
	case dwarf.TagBaseType:
		return baseType(e, int(size))
	case dwarf.TagArrayType:
		return d.arrayType(e)
	case dwarf.TagSubroutineType:
		t := &Type{Kind: Func, Elem: d.part(d.target(e))}
		for _, param := range e.children {
			if t.Variadic = param.tag == dwarf.TagUnspecifiedParameters; !t.Variadic {
				t.Args = append(t.Args, d.part(d.target(param)))
			}
		}
		return t
	case dwarf.TagEnumerationType:
		t := &Type{Kind: EnumType, Name: d.nameOf(e), Size: int(size), Signed: d.part(d.target(e)).Signed}
		if t.Name == "" {
			return d.part(d.target(e))
		}
		return t
	case dwarf.TagStructType, dwarf.TagClassType, dwarf.TagUnionType:
		return d.recordType(e, int(size))
	case dwarf.TagPtrToMemberType:
		return &Type{Kind: Other, Name: "pointer to member"}
	default:
		return &Type{Kind: Other, Name: cmp.Or(e.name, "unknown")}
	}
}

func baseType(e *entry, size int) *Type {
	t := &Type{Kind: Other, Name: e.name, Size: size}
	if usual, ok := usualNames[e.name]; ok {
		t.Name = usual
	}
	switch encoding, _ := e.number(dwarf.AttrEncoding); {
	case encoding == encodingBoolean:
		t.Kind = Bool
	case encoding == encodingFloat && slices.Contains([]string{"float", "double", "long double"}, e.name):
		t.Kind = Float
	case encoding == encodingComplex && size <= 16:
		t.Kind, t.Name = Complex, map[int]string{8: "float", 16: "double"}[size]+" _Complex"
	case encoding == encodingUTF || e.name == "char" || e.name == "wchar_t":
		t.Kind, t.Signed = Char, encoding == encodingSigned || encoding == encodingSignedChar
	case !isStandardInteger(t.Name): // GCC makes a base type of atomic_int
	case encoding == encodingSigned || encoding == encodingSignedChar:
		t.Kind, t.Signed = Int, true
	case encoding == encodingUnsigned || encoding == encodingUnsignedChar:
		t.Kind = Int
	}
	return t
}

func isStandardInteger(name string) bool {
	bare := strings.TrimPrefix(name, "unsigned ")
	return slices.Contains([]string{"signed char", "char", "short", "int", "long", "long long", "__int128"}, bare)
}

func (d *debugInfo) arrayType(e *entry) *Type {
	if e.flag(attrGNUVector) {
		return &Type{Kind: Other, Name: "SIMD vector"}
	}
	t := d.part(d.target(e))
	for _, dimension := range slices.Backward(e.children) {
		t = &Type{Kind: Array, Elem: t, Len: -1}
		if count, ok := dimension.number(dwarf.AttrCount); ok {
			t.Len = int(count)
		} else if last, ok := dimension.number(dwarf.AttrUpperBound); ok {
			t.Len = int(last) + 1
		}
	}
	return t
}

func (d *debugInfo) recordType(e *entry, size int) *Type {
	t := &Type{Kind: Record, Name: d.nameOf(e), Size: size, Incomplete: e.flag(dwarf.AttrDeclaration)}
	if t.Name == "" {
		return &Type{Kind: Other, Name: "unnamed " + tagKeywords[e.tag]}
	}
	if strings.Contains(e.name, "<") {
		t.Template, _, _ = strings.Cut(d.qualified(e), "<")
		t.Incomplete = false
	}
	parts := d.shapes[t.Name]
	for list := d.target(parts.child("arguments")); list.child("first") != nil; list = d.target(list.child("rest")) {
		t.Args = append(t.Args, d.part(d.shapeSubject(list.child("first"))))
	}
	if extent := d.part(d.target(parts.child("extent"))); extent.PointsTo(Array) {
		t.Len = extent.Elem.Len - 2
	}
	return t
}

// nameOf spells a struct, class, union or enum. It is "" if nothing names it.
func (d *debugInfo) nameOf(e *entry) string {
	switch {
	case e == nil:
		return ""
	case e.name == "" && d.typedefs[e] != nil:
		return d.qualified(d.typedefs[e])
	case e.name == "":
		return ""
	case !d.cxx:
		return tagKeywords[e.tag] + " " + e.name
	}
	return d.qualified(e)
}

// qualified leaves out inline namespaces, as users do.
func (d *debugInfo) qualified(e *entry) string {
	name := e.name
	for outer := d.outer(e); d.cxx && outer != nil && outer.tag != dwarf.TagCompileUnit; outer = d.outer(outer) {
		if outer.tag != dwarf.TagNamespace {
			return d.nameOf(outer) + "::" + name
		} else if outer.name != "" && !outer.flag(attrExportSymbols) {
			name = outer.name + "::" + name
		}
	}
	return name
}

// outer returns the scope of an entry. GCC defines some apart from their declaration.
func (d *debugInfo) outer(e *entry) *entry {
	if offset, ok := e.raw.Val(dwarf.AttrSpecification).(dwarf.Offset); ok {
		return d.entries[offset].parent
	}
	return e.parent
}

func (d *debugInfo) enumerators(e *entry) (members []Enumerator) {
	if e = d.underlying(e); e == nil {
		return nil
	}
	for _, member := range e.children {
		value, _ := member.number(dwarf.AttrConstValue)
		members = append(members, Enumerator{member.name, value})
	}
	return members
}
