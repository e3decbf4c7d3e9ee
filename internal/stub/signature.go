package stub

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"extbuild/internal/binding"
	"extbuild/internal/header"
)

// receiver is the name of a def's first parameter, or "".
func receiver(c *binding.Callable, f *binding.Function) string {
	switch {
	case slices.Contains(f.Flags, "METH_CLASS"):
		return "cls"
	case c.Role == binding.Free || slices.Contains(f.Flags, "METH_STATIC"):
		return ""
	}
	return "self"
}

// parameters spells a parameter list, with or without annotations.
func (s *speller) parameters(c *binding.Callable, f *binding.Function, first string, typed bool) string {
	var list []string
	add := func(name string, annotation func() string, fallback string) {
		switch {
		case typed && fallback != "":
			name += ": " + annotation() + " = " + fallback
		case typed:
			name += ": " + annotation()
		case fallback != "":
			name += "=" + fallback
		}
		list = append(list, name)
	}
	anything := func() string { return s.Library("typing.Any") }
	if first != "" {
		list = append(list, first)
	}
	positional := c.Role == binding.Operator && c.Name != "__call__" || slices.Contains(f.Flags, "METH_O")
	if strings.HasPrefix(first, "$") && !positional {
		list = append(list, "/")
	}
	switch {
	case slices.Contains(f.Flags, "METH_O"):
		add("arg", anything, "")
	case c.Name == "__call__" && len(f.Params) == 0 && f.Flags == nil && s.module != nil:
		// The slot shows *args, which stubtest wants a stub to have too unless it names some.
		add("*args", func() string { return s.Library("typing.NoReturn") }, "")
		add("**kwargs", func() string { return s.Library("typing.NoReturn") }, "")
	case f.Flags != nil && !slices.Contains(f.Flags, "METH_NOARGS"):
		if add("*args", anything, ""); slices.Contains(f.Flags, "METH_KEYWORDS") {
			add("**kwargs", anything, "")
		}
	}
	for _, p := range f.Params {
		add(p.PyName, func() string { return s.Accepted(p.Value, p.Out != nil && !p.Returned) }, literal(p))
	}
	if positional && len(list) > 1 || positional && first == "" {
		list = append(list, "/")
	}
	return "(" + strings.Join(list, ", ") + ")"
}

// literal spells a default that Python has a literal for, and any other as an ellipsis.
func literal(p *binding.Arg) string {
	d, v := p.Default, p.Value
	switch {
	case !p.Optional:
		return ""
	case d == nil:
	case v.Nullable && binding.IsNull(d), v.Is(binding.Optional) && (strings.HasSuffix(d.Text, "nullopt") || d.Text == "{}"):
		return "None"
	case d.Known && v.Is(binding.Bool) && math.Float64frombits(d.Float) == 0:
		return "False"
	case d.Known && v.Is(binding.Bool):
		return "True"
	case d.Known && v.Is(binding.Int):
		unused := 64 - 8*v.Type.Size
		if v.Type.Signed {
			return strconv.FormatInt(d.Int<<unused>>unused, 10)
		}
		return strconv.FormatUint(uint64(d.Int)<<unused>>unused, 10)
	case d.Known && v.Is(binding.Float):
		return floatLiteral(math.Float64frombits(d.Float), 8*min(v.Type.Size, 8))
	case d.Known && v.Is(binding.Char) && d.Int >= 0 && d.Int < utf8.RuneSelf:
		return strconv.QuoteToASCII(string(rune(d.Int)))
	case v.Is(binding.CString, binding.String, binding.StringView):
		if text, ok := header.StringValue(d.Text); ok && utf8.ValidString(text) && !strings.Contains(text, "\x00") {
			return strconv.QuoteToASCII(text)
		}
	}
	return "..."
}

func floatLiteral(value float64, bits int) string {
	text := strconv.FormatFloat(value, 'g', -1, bits)
	if math.IsInf(value, 0) || math.IsNaN(value) || strings.Contains(text, "Inf") {
		return "..."
	} else if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}

func (s *speller) result(f *binding.Function) string {
	var types []string
	for _, v := range f.Outputs() {
		given := s.Given(v)
		if f.FailsIf != "" && (v == f.Result || v.Is(binding.Object) && !v.Borrowed) {
			given = orNone(given, false) // null is the failure
		}
		types = append(types, given)
	}
	switch {
	case f.Flags != nil:
		return s.Library("typing.Any")
	case f.ReturnsSelf:
		return s.Library("typing_extensions.Self")
	case len(types) > 1:
		return s.Library("builtins.tuple") + "[" + strings.Join(types, ", ") + "]"
	}
	return cmp.Or(strings.Join(types, ""), "None")
}

func shownName(c *binding.Callable) string {
	if c.Role == binding.Constructor {
		return c.Overloads[0].Class.Name
	}
	return c.Name
}

// described returns each overload that looks different in Python, with its comment.
func described(c *binding.Callable) (signatures, docs []string) {
	s := &speller{}
	for _, f := range c.Overloads {
		signature := shownName(c) + s.parameters(c, f, "", true)
		if c.Role != binding.Constructor {
			signature += " -> " + s.result(f)
		}
		if i := slices.Index(signatures, signature); i < 0 {
			signatures, docs = append(signatures, signature), append(docs, f.Doc)
		} else {
			docs[i] = cmp.Or(docs[i], f.Doc)
		}
	}
	return signatures, docs
}

// Listing shows a callable's overloads, one on each line.
func Listing(c *binding.Callable) string {
	signatures, _ := described(c)
	return "  " + strings.Join(signatures, "\n  ")
}

// Docstring starts with the signature that inspect reads, or else shows each overload.
func Docstring(c *binding.Callable) string {
	signatures, docs := described(c)
	if f := c.Overloads[0]; len(signatures) == 1 {
		first := map[string]string{"self": "$self", "cls": "$type"}[receiver(c, f)]
		switch c.Role {
		case binding.Free:
			first = "$module"
		case binding.Constructor:
			first = ""
		}
		// inspect reads only ASCII.
		if params := (&speller{}).parameters(c, f, first, false); utf8.RuneCountInString(params) == len(params) {
			return shownName(c) + params + "\n--\n\n" + docs[0]
		}
	}
	for i, doc := range docs {
		if doc != "" {
			signatures[i] += "\n    " + strings.ReplaceAll(doc, "\n", "\n    ")
		}
	}
	return strings.Join(signatures, "\n")
}

// ClassDocstring joins a class's comment with its constructors'.
func ClassDocstring(c *binding.Class) string {
	if c.Constructor == nil {
		return c.Decl.Doc
	}
	constructors := Docstring(c.Constructor)
	if signature, doc, ok := strings.Cut(constructors, "\n--\n\n"); ok {
		return signature + "\n--\n\n" + strings.TrimSpace(c.Decl.Doc+"\n\n"+doc)
	}
	return strings.TrimSpace(c.Decl.Doc + "\n\n" + constructors)
}
