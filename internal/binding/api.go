package binding

import (
	"slices"
	"strings"

	"extbuild/internal/header"
)

var (
	selfNames   = strings.Fields("self module mod m cls type klass")
	unusedNames = strings.Fields("unused ignored noargs dummy _")
)

// apiFlags returns the method table's flags for a function written against the C API,
// and nil for any other.
func apiFlags(f *header.Function, k keys, inClass bool) ([]string, *problem) {
	var shape strings.Builder
	for _, p := range f.Params {
		switch {
		case isPython(p.Type) || shape.Len() == 0 && p.Type.PointsTo(header.Record) && strings.HasSuffix(p.Type.Elem.Name, "_typeobject"):
			shape.WriteByte('O')
		case p.Type.Is(header.Pointer) && isPython(p.Type.Elem):
			shape.WriteByte('V')
		case p.Type.Is(header.Int) && p.Type.Size == 8:
			shape.WriteByte('n')
		default:
			shape.WriteByte('?')
		}
	}
	forms := map[string][]string{
		"OO": {"METH_VARARGS", "METH_O", "METH_NOARGS"}, "OOO": {"METH_KEYWORDS METH_VARARGS"},
		"OVn": {"METH_FASTCALL"}, "OVnO": {"METH_FASTCALL METH_KEYWORDS"},
	}[shape.String()]
	if !isPython(f.Result) || inClass && !f.Static {
		forms = nil
	}
	if k.Has("flags") {
		return givenFlags(k.Flags, forms, inClass)
	}
	if forms == nil {
		return nil, nil
	}
	first, second := strings.TrimPrefix(f.Params[0].Name, "_unused_"), f.Params[1].Name
	if first != "" && !slices.Contains(selfNames, first) {
		return nil, nil
	}
	flags := strings.Fields(forms[0])
	if len(forms) > 1 && second != "args" {
		if flags[0] = "METH_O"; second == "" || strings.HasPrefix(second, "_unused_") || slices.Contains(unusedNames, second) {
			flags[0] = "METH_NOARGS"
		}
	}
	if inClass && slices.Contains([]string{"cls", "type", "klass"}, first) {
		flags = append(flags, "METH_CLASS")
	}
	return flags, nil
}

func givenFlags(given, forms []string, inClass bool) ([]string, *problem) {
	var convention, binding []string
	for _, flag := range given {
		if flag = "METH_" + strings.TrimPrefix(flag, "METH_"); slices.Contains([]string{"METH_CLASS", "METH_STATIC", "METH_COEXIST"}, flag) {
			binding = append(binding, flag)
		} else {
			convention = append(convention, flag)
		}
	}
	slices.Sort(convention)
	switch {
	case forms == nil:
		return nil, problemf("flags: its signature is none that a method table takes").hintf("write it as PyObject *f(PyObject *self, PyObject *args), static if it is in a class")
	case len(binding) > 0 && !inClass, slices.Contains(binding, "METH_CLASS") && slices.Contains(binding, "METH_STATIC"):
		return nil, problemf("flags: CLASS, STATIC and COEXIST are for functions in a class, and the first two exclude each other")
	case len(convention) == 0:
		convention = strings.Fields(forms[0])
	case !slices.Contains(forms, strings.Join(convention, " ")):
		return nil, problemf("flags: %s does not fit its signature", strings.Join(convention, " | ")).hintf("it can be %s", strings.Join(forms, " or "))
	}
	return append(convention, binding...), nil
}
