package stub

import (
	"maps"
	"slices"
	"strings"

	"extbuild/internal/binding"
	"extbuild/internal/header"
)

// A speller writes types. Without a module it writes them for people, with no imports.
type speller struct {
	module    *binding.Module
	scope     *binding.Scope
	imports   map[string]bool
	Metaclass bool
}

// Annotation spells what a value accepts, for a message.
func Annotation(v *binding.Value) string { return (&speller{}).Accepted(v, false) }

// hidden reports whether a member of the module takes a name that a type would be spelled with.
func (s *speller) hidden(name string, below *binding.Scope) bool {
	for scope := s.scope; scope != below; scope = scope.Parent {
		if scope.Has(name) {
			return true
		}
	}
	return false
}

// Library spells a name such as typing.Any, and notes the import that it needs.
func (s *speller) Library(dotted string) string {
	dot := strings.LastIndex(dotted, ".")
	from, name := dotted[:dot], dotted[dot+1:]
	switch {
	case s.module == nil:
	case s.hidden(name, nil) || s.module.Top.Has(name):
		alias := "_" + strings.ReplaceAll(from, ".", "_")
		s.imports["import "+from+" as "+alias] = true
		return alias + "." + name
	case from != "builtins":
		s.imports["from "+from+" import "+name] = true
	}
	return name
}

// Imports returns the lines that the spelled names need.
func (s *speller) Imports() []string { return slices.Sorted(maps.Keys(s.imports)) }

// Path spells a type of the module that is named so in a scope.
func (s *speller) Path(in *binding.Scope, name string) string {
	if s.module == nil {
		return in.Qualify(name)
	}
	for ; in.Parent != nil; in = in.Parent {
		name = s.ClassName(in) + "." + name
	}
	if first, _, _ := strings.Cut(name, "."); s.hidden(first, s.module.Top) {
		s.imports["import "+s.module.Name+" as _module"] = true
		return "_module." + name
	}
	return name
}

// ClassName is the name of a class, or of the class that stands for a submodule.
func (s *speller) ClassName(scope *binding.Scope) string {
	if scope.Class == nil {
		return "_" + scope.Name + "_module"
	}
	return scope.Name
}

var scalars = map[binding.Kind]string{
	binding.Bool: "builtins.bool", binding.Int: "builtins.int", binding.Wide: "builtins.int", binding.Float: "builtins.float",
	binding.Complex: "builtins.complex", binding.Char: "builtins.str", binding.CodePoint: "builtins.str", binding.Python: "typing.Any",
}

func (s *speller) generic(name string, items []*binding.Value, spell func(*binding.Value) string) string {
	return s.Library(name) + "[" + strings.Join(spellAll(items, spell), ", ") + "]"
}

func spellAll(items []*binding.Value, spell func(*binding.Value) string) []string {
	spelled := make([]string, len(items))
	for i, item := range items {
		spelled[i] = spell(item)
	}
	return spelled
}

func union(types ...string) string {
	var distinct []string
	for _, t := range types {
		if !slices.Contains(distinct, t) {
			distinct = append(distinct, t)
		}
	}
	return strings.Join(distinct, " | ")
}

// orNone puts None at the end of a type, or takes it away.
func orNone(spelled string, mayBeNone bool) string {
	if spelled = strings.TrimSuffix(spelled, " | None"); mayBeNone {
		return spelled + " | None"
	}
	return spelled
}

// Given spells the type of a value that comes out.
func (s *speller) Given(v *binding.Value) string {
	text := s.Library("builtins.str")
	if v.Form == "bytes" {
		text = s.Library("builtins.bytes")
	}
	switch v.Kind {
	case binding.None:
		return "None"
	case binding.CString:
		return orNone(text, true)
	case binding.Chars, binding.String, binding.StringView:
		return text
	case binding.Array:
		if v.Form == "array" {
			text = s.Library("builtins.memoryview") + "[" + s.Library("typing.Any") + "]"
		}
		return orNone(text, v.Nullable)
	case binding.Path:
		return s.Library("pathlib.Path")
	case binding.Duration:
		return s.Library("datetime.timedelta")
	case binding.EnumValue:
		if v.Enum.In == nil {
			return s.Library("builtins.int")
		}
		return s.Path(v.Enum.In, v.Enum.PyName)
	case binding.Object, binding.Unique, binding.Shared:
		return orNone(s.Path(v.Class.Parent, v.Class.Name), v.ByPointer || !v.Is(binding.Object))
	case binding.List, binding.FixedList, binding.Range:
		return s.generic("builtins.list", v.Items, s.Given)
	case binding.Set:
		return s.generic("builtins.set", v.Items, s.Given)
	case binding.Map:
		return s.generic("builtins.dict", v.Items, s.Given)
	case binding.Tuple:
		return s.generic("builtins.tuple", v.Items, s.Given)
	case binding.Optional:
		return orNone(s.Given(v.Items[0]), true)
	case binding.Variant:
		return union(spellAll(v.Items, s.Given)...)
	}
	return s.Library(scalars[v.Kind])
}

// Constant spells the type of a constant, which is not null.
func (s *speller) Constant(v *binding.Value) string {
	if v.Is(binding.CString) {
		return orNone(s.Given(v), false)
	}
	return s.Given(v)
}

// Accepted spells the type of a value that goes in. One that is changed must be of its own type.
func (s *speller) Accepted(v *binding.Value, changed bool) string {
	item := func(v *binding.Value) string { return s.Accepted(v, false) }
	var types []string
	switch {
	case changed:
		types = append(types, s.Given(v))
	case v.Is(binding.CString, binding.Chars, binding.String, binding.StringView):
		types = append(types, s.Library("builtins.str"), s.Library("builtins.bytes"))
	case v.Is(binding.Array):
		if types = append(types, s.Library("typing_extensions.Buffer")); v.Element.Name == "char" && !v.Writes {
			types = append(types, s.Library("builtins.str"))
		}
	case v.Is(binding.Path):
		types = append(types, s.Library("_typeshed.StrOrBytesPath"))
	case v.Is(binding.Duration):
		types = append(types, s.Given(v), s.Library("builtins.float"))
	case v.Is(binding.EnumValue) && !v.Enum.Scoped:
		types = append(types, s.Given(v), s.Library("builtins.int"))
	case v.Is(binding.Object, binding.Unique, binding.Shared):
		if types = append(types, s.Path(v.Class.Parent, v.Class.Name)); v.Converts {
			types = append(types, strings.Split(strings.Join(spellAll(v.Class.Converts, item), " | "), " | ")...)
			types = slices.DeleteFunc(types, func(t string) bool { return t == "None" })
		}
	case v.Is(binding.List, binding.FixedList, binding.Set):
		types = append(types, s.generic("collections.abc.Iterable", v.Items, item))
	case v.Is(binding.Map):
		// A mapping's key type must match exactly, so it is the usual one.
		types = append(types, s.Library("collections.abc.Mapping")+"["+s.Constant(v.Items[0])+", "+item(v.Items[1])+"]")
	case v.Is(binding.Tuple):
		types = append(types, s.generic("builtins.tuple", v.Items, item))
	case v.Is(binding.Optional):
		types = append(types, item(v.Items[0]), "None")
	case v.Is(binding.Variant):
		types = spellAll(v.Items, item)
	case v.Is(binding.Callee):
		types = append(types, s.callable(v.Call))
	default:
		types = append(types, s.Given(v))
	}
	if v.Nullable {
		types = append(types, "None")
	}
	return union(types...)
}

func (s *speller) callable(call *binding.Signature) string {
	var params []string
	for _, p := range call.Params {
		switch {
		case p.Value == nil:
		case p.Type.Is(header.Pointer):
			// Libraries hardly ever call back with a null pointer, and callers should not have to say so.
			params = append(params, orNone(s.Given(p.Value), false))
		default:
			params = append(params, s.Given(p.Value))
		}
	}
	result := s.Library("builtins.object")
	if call.Result != nil {
		result = s.Accepted(call.Result, false)
	}
	return s.Library("collections.abc.Callable") + "[[" + strings.Join(params, ", ") + "], " + result + "]"
}
