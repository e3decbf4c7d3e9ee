package glue

import (
	"fmt"

	"extbuild/internal/binding"
)

// A form is an entry of eb_forms.
type form struct {
	Kind, About          string
	Bits                 string
	Detail, First, Count int
}

var formKinds = map[binding.Kind]string{
	binding.None: "NONE", binding.Bool: "BOOL", binding.Int: "INT", binding.Wide: "INT", binding.Float: "FLOAT", binding.Complex: "COMPLEX",
	binding.Char: "CHAR", binding.CodePoint: "CHAR", binding.CString: "TEXT", binding.String: "TEXT", binding.StringView: "TEXT",
	binding.Path: "PATH", binding.Duration: "DURATION", binding.EnumValue: "ENUM", binding.Object: "OBJECT", binding.Unique: "OBJECT",
	binding.Shared: "OBJECT", binding.List: "LIST", binding.FixedList: "LIST", binding.Set: "SET", binding.Map: "MAP", binding.Tuple: "TUPLE",
	binding.Optional: "EITHER", binding.Variant: "EITHER", binding.Callee: "CALLABLE", binding.Array: "ARRAY", binding.Python: "ANY",
}

// FormsOf adds the forms of some values side by side, and returns the index of the first.
func (w *writer) FormsOf(values []*binding.Value) int {
	first := len(w.Forms)
	w.Forms = append(w.Forms, make([]form, len(values))...)
	for i, v := range values {
		f, parts := form{Kind: "EB_" + formKinds[v.Kind], About: "0", Bits: "0"}, v.Items
		switch {
		case v.Nullable:
			plain := *v
			plain.Nullable = false
			f.Kind, parts = "EB_EITHER", []*binding.Value{{Kind: binding.None}, &plain}
		case v.Is(binding.Optional):
			parts = []*binding.Value{{Kind: binding.None}, v.Items[0]}
		case v.Is(binding.Int, binding.Wide), v.Is(binding.EnumValue) && v.Enum.In == nil:
			f.Kind, f.Bits, f.Detail = "EB_INT", fmt.Sprint(8*v.Type.Size), bit(v.Type.Signed)
		case v.Is(binding.EnumValue):
			f.About, f.Detail = "eb_slot_"+w.EnumID(v.Enum), bit(v.Enum.Scoped)
		case v.Is(binding.Object, binding.Unique, binding.Shared):
			f.About, f.Detail = w.Slot(v.Class.Scope), bit(v.Writes)
			if v.Converts {
				parts = v.Class.Converts
			}
		case v.Is(binding.Array):
			f.About, f.Bits, f.Detail = w.ElementKind(v), w.ElementSize(v), bit(v.Writes)
		case v.Is(binding.List, binding.Set, binding.FixedList):
			f.About = fmt.Sprint(either(v.Is(binding.FixedList), v.Type.Len, -1))
		}
		f.First, f.Count = w.FormsOf(parts), len(parts)
		w.Forms[first+i] = f
	}
	return first
}
