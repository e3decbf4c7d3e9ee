package glue

import (
	"fmt"
	"slices"
	"strings"

	"extbuild/internal/binding"
	"extbuild/internal/stub"
)

// A callable is one name's wrappers, with the function that chooses among them.
type callable struct {
	*binding.Callable
	w *writer

	Wrappers   []*wrapper
	Entry      string // the function that Python calls
	Dispatches bool
}

// Callable describes c for the templates.
func (w *writer) Callable(c *binding.Callable) *callable {
	if c == nil {
		return nil
	}
	described := &callable{Callable: c, w: w}
	first := c.Overloads[0]
	if first.Flags != nil {
		described.Entry = w.Spell(&first.Decl)
		return described
	}
	for _, f := range c.Overloads {
		described.Wrappers = append(described.Wrappers, w.wrapper(f))
	}
	only := described.Wrappers[0]
	if described.Dispatches = len(c.Overloads) > 1 || described.Declines(); described.Dispatches {
		described.Entry = "eb_choose_" + only.Name
	} else {
		described.Entry = "eb_call_" + only.Name
		only.NoArgs = c.Role == binding.Method && len(first.Params) == 0 && first != first.Class.Size
	}
	return described
}

// Declines reports whether arguments that do not fit give NotImplemented.
func (c *callable) Declines() bool {
	return c.Role == binding.Operator && len(c.Overloads[0].Params) == 1 && c.Name != "__call__" && c.Name != "__getitem__"
}

// Flags are those of the method table.
func (c *callable) Flags() string {
	switch {
	case c.Wrappers == nil:
		return strings.Join(c.Overloads[0].Flags, " | ")
	case c.Wrappers[0].NoArgs:
		return "METH_NOARGS"
	}
	return "METH_FASTCALL | METH_KEYWORDS"
}

// Doc is the docstring, with the signature that inspect reads.
func (c *callable) Doc() string { return stub.Docstring(c.Callable) }

// Listing shows the overloads to a caller whose arguments fit none.
func (c *callable) Listing() string { return stub.Listing(c.Callable) }

// Forms adds the forms of the parameters.
func (f *wrapper) Forms() int {
	values := make([]*binding.Value, len(f.Params))
	for i, p := range f.Params {
		values[i] = p.Value
	}
	return f.w.FormsOf(values)
}

// exactTest returns a quick test for an object that v takes at no cost, and a name for the
// objects that pass it. The name is "?" if v might take any of those at no cost.
func (w *writer) exactTest(v *binding.Value) (test, group string) {
	switch v.Kind {
	case binding.Bool:
		return "PyBool_Check(%s)", "bool"
	case binding.Int, binding.Wide:
		return either(v.Type.Signed && v.Type.Size >= 4, "eb_is_small_int(%s)", ""), "int"
	case binding.Float:
		return "PyFloat_CheckExact(%s)", "float"
	case binding.CString, binding.String, binding.StringView:
		return "PyUnicode_CheckExact(%s)", "str"
	case binding.Object, binding.Shared, binding.Unique:
		return "eb_is_plain(%s, " + w.Descriptor(v.Class) + ")", v.Class.Path
	case binding.Array:
		return "", "str"
	case binding.Optional, binding.Variant, binding.EnumValue:
		return "", either(v.Enum != nil && v.Enum.In != nil, "", "?")
	}
	return "", ""
}

// Shortcut returns a test on the arguments that proves an overload the best, or "".
func (c *callable) Shortcut(f *wrapper) string {
	tests := []string{"!eb_names", fmt.Sprintf("eb_count == %d", len(f.Params))}
	for i, p := range f.Params {
		test, _ := c.w.exactTest(p.Value)
		if test == "" {
			return ""
		}
		tests = append(tests, fmt.Sprintf(test, fmt.Sprintf("eb_args[%d]", i)))
	}
	position := slices.Index(c.Wrappers, f)
	for i, rival := range c.Wrappers {
		count := len(f.Params)
		ties := rival != f && len(rival.Params) >= count && (len(rival.Params) == count || rival.Params[count].Optional)
		for j := 0; ties && j < count; j++ {
			_, own := c.w.exactTest(f.Params[j].Value)
			_, other := c.w.exactTest(rival.Params[j].Value)
			ties = own == other || other == "?"
		}
		if ties && i < position {
			return ""
		} else if rival != f && f.WritesSelf && !rival.WritesSelf && !strings.HasPrefix(tests[len(tests)-1], "!eb_is_const") {
			tests = append(tests, "!eb_is_const(eb_self)")
		}
	}
	return strings.Join(tests, " && ")
}
