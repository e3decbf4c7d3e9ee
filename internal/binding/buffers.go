package binding

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"extbuild/internal/header"
)

// canEvaluate reports whether the glue can use what stands in a parameter's brackets.
func (a *arguments) canEvaluate(extent string) bool {
	_, err := strconv.Atoi(extent)
	return err == nil || a.named(extent) != nil || extent != "" && extent != "*" && a.Class == nil
}

// withRows adds the further dimensions that a pointer to arrays has, and gives the element.
func (a *arguments) withRows(arg *Arg, shape []string) (element *header.Type, whole []string) {
	element, whole = arg.Type.Elem, slices.Clip(shape)
	for ; element.Is(header.Array) && len(shape) == 1; element = element.Elem {
		switch i := len(whole); {
		case element.Len > 0:
			whole = append(whole, strconv.Itoa(element.Len))
		case i < len(arg.Extents) && a.canEvaluate(arg.Extents[i]):
			whole = append(whole, arg.Extents[i])
		default:
			return element, whole
		}
	}
	return element, whole
}

// pair makes arg a buffer with these dimensions.
func (a *arguments) pair(arg *Arg, shape []string) *problem {
	t := arg.Type
	element, shape := a.withRows(arg, shape)
	switch class := a.pointee(t); {
	case class != nil && !class.IsHandle() && class.C.Trivial && len(shape) == 1 && !arg.Returned:
		arg.Use, arg.Value = Records, &Value{Kind: List, Type: t, Writes: !t.Elem.Const, Items: []*Value{{Kind: Object, Type: class.Type, Class: class}}}
	case t.Is(header.Pointer) && isText(t.Elem) && t.Elem.Elem.Const && len(shape) == 1 && !arg.Returned:
		arg.Use, arg.Value = Records, &Value{Kind: List, Type: t, Items: []*Value{{Kind: CString, Type: t.Elem.Unqualified()}}}
	case !t.Is(header.Pointer) || !isElement(element):
		return problemf("parameter %s: %s is not a pointer to numbers, bytes, C strings or plain structs", arg.CName, t)
	case len(shape) > maxDimensions:
		return problemf("parameter %s: it has more than %d dimensions", arg.CName, maxDimensions)
	case arg.Returned:
		arg.Use, arg.Out = OutBuffer, arrayOf(t, element, a.formOf(shape))
	default:
		arg.Use, arg.Value = Buffer, arrayOf(t, element, "")
	}
	for _, dimension := range shape {
		count := a.named(dimension)
		if count == nil || count.Use == Fixed {
			arg.Shape = append(arg.Shape, Extent{Expression: dimension})
			continue
		}
		counter := count.Type
		if arg.Use == Buffer && len(shape) == 1 && counter.Is(header.Pointer) && counter.Elem.Const && counter.Elem.Name == t.Elem.Name {
			count.Use, count.Partner = End, arg
			continue
		}
		if count.ByPointer = counter.Is(header.Pointer); count.ByPointer || counter.Is(header.Reference) {
			counter = counter.Elem
		}
		if !counter.Is(header.Int) {
			return problemf("parameter %s: %s cannot count the elements of %s", count.CName, count.Type, arg.CName)
		}
		arg.Shape = append(arg.Shape, Extent{Arg: count})
		count.Value = &Value{Kind: Int, Type: counter.Unqualified()}
		if count.Returned {
			count.Out = count.Value
		}
		// The size of an output is Python's to choose, unless something else gives it.
		sizes := arg.Use != OutBuffer || arg.Capacity != ""
		if sizes && (count.Partner == nil || count.Partner.Use == OutBuffer && arg.Use != OutBuffer) {
			count.Use, count.Partner = Count, arg
		} else if count.Use == "" {
			count.Use = Input
		}
	}
	return nil
}

// formOf gives the form of a buffer that comes out. Only an array has several dimensions.
func (a *arguments) formOf(shape []string) string {
	if a.keys.Returns == "" && len(shape) > 1 {
		return "array"
	}
	return a.keys.Returns
}

const maxDimensions = 8

var (
	lengthWords = strings.Fields("len length size count num n nbyte nbytes sz bytes cnt capacity cap")
	// Beside a length, these make its meaning uncertain.
	layoutWords = strings.Fields("nitems nmemb items stride step inc incx offset off rows cols width height ld lda")
)

// bearsName knows sourceSize, source_len, nsource and num_source as lengths of source,
// and dictLength as that of dictionary.
func bearsName(count, pointer *Arg) bool {
	name, of := squeezed(count.Name), squeezed(pointer.Name)
	return of != "" && count.Type.Is(header.Int) && slices.ContainsFunc(lengthWords, func(word string) bool {
		stem, ends := strings.CutSuffix(name, word)
		return ends && (stem == of || len(stem) >= 3 && len(word) >= 3 && strings.HasPrefix(of, stem)) || name == word+of && (word == "n" || word == "num")
	})
}

func isSize(t *header.Type) bool {
	return t.Is(header.Int) && slices.ContainsFunc(t.Aliases, func(alias string) bool { return strings.HasSuffix(alias, "size_t") })
}

func isPlainLength(arg *Arg) bool {
	name := squeezed(arg.Name)
	if name == "n" || name == "" {
		return isSize(arg.Type)
	}
	return arg.Type.Is(header.Int) && slices.Contains(lengthWords, name)
}

// mayCountOtherThings knows repeat(const char *text, int count) and font(const char *path, int size).
func mayCountOtherThings(text, number *Arg) bool {
	name := squeezed(number.Name)
	return isText(text.Type) && text.Type.Elem.Const && !isSize(number.Type) &&
		(slices.Contains([]string{"n", "count", "cnt", "num"}, name) || hasAnyWord(text.Name, labelWords...) && !strings.HasPrefix(name, "len"))
}

func (a *arguments) next(arg *Arg) *Arg {
	if i := slices.Index(a.Args, arg); i+1 < len(a.Args) && a.Args[i+1].Use == "" {
		return a.Args[i+1]
	}
	return nil
}

// pairByName pairs a pointer with its length where there is only one reading.
func (a *arguments) pairByName() *problem {
	mayBeMany := func(arg *Arg) bool {
		if !arg.Type.Is(header.Pointer) || a.uncounted(arg) {
			return false
		}
		class := a.pointee(arg.Type)
		return class == nil && isElement(arg.Type.Elem) || class != nil && !class.IsHandle() && class.C.Trivial && !class.opaque
	}
	for _, pointer := range a.undecided(mayBeMany) {
		if counts := a.undecided(func(count *Arg) bool { return bearsName(count, pointer) }); len(counts) == 1 {
			if trouble := a.pair(pointer, []string{counts[0].CName}); trouble != nil {
				return trouble
			}
		}
	}
	pointers := a.undecided(func(arg *Arg) bool { return mayBeMany(arg) && !slices.Contains(a.keys.InOut, arg.CName) })
	for i, pointer := range pointers {
		count := a.next(pointer)
		if count == nil || !isPlainLength(count) || mayCountOtherThings(pointer, count) {
			continue
		}
		rival := slices.ContainsFunc(pointers, func(other *Arg) bool {
			isString := isText(other.Type) && other.Type.Elem.Const && (!isText(pointer.Type) || i == 0 || pointers[i-1] != other || a.next(other) != pointer)
			return other != pointer && other.Use == "" && !isString && a.pointee(other.Type) == nil && (!other.Returned || isByte(other.Type.Elem))
		})
		after := a.next(count)
		switch unclear := after != nil && (isPlainLength(after) || after.Type.Is(header.Int) && slices.Contains(layoutWords, squeezed(after.Name))); {
		case a.pointee(pointer.Type) != nil:
			if name := squeezed(count.Name); len(pointer.Extents) > 0 || name == "count" || name == "n" || name == "num" {
				return problemf("parameter %s may be one object or %s of them", pointer.CName, count.CName).
					hintf("%s", a.hint(`buffers = { %s = %q }, or buffers = {} for one`, pointer.CName, count.CName))
			}
		case rival || unclear:
			return problemf("it does not show what %s counts", count.CName).hintf("%s", a.hint(`buffers = { %s = %q }, naming each pointer that it counts`, pointer.CName, count.CName))
		default:
			if trouble := a.pair(pointer, []string{count.CName}); trouble != nil {
				return trouble
			}
		}
	}
	for _, text := range a.undecided(func(arg *Arg) bool {
		return isText(arg.Type) && arg.Type.Elem.Const && !a.uncounted(arg) && arg.Capacity == ""
	}) {
		if trouble := a.endOfText(text); trouble != nil {
			return trouble
		}
	}
	return nil
}

// uncounted reports whether a key says that a pointer is to one object, or to a C string.
func (a *arguments) uncounted(arg *Arg) bool {
	shape, keyed := a.keys.Buffers[arg.CName]
	return keyed && len(shape) == 0
}

var (
	labelWords = strings.Fields("name path file filename dir mode format fmt version encoding")
	dataWords  = strings.Fields("src source data buf buffer in input bytes")
)

// endOfText objects to a const char* that something other than a NUL may end. Bound as
// a C string, it would let Python make the callee read past it.
func (a *arguments) endOfText(text *Arg) *problem {
	if text.Use != "" || hasAnyWord(text.Name, labelWords...) {
		return nil
	}
	next := a.next(text)
	isData := hasAnyWord(text.Name, dataWords...)
	for _, other := range a.undecided(func(other *Arg) bool { return other != text }) {
		isLength := other.Type.Is(header.Int) && !hasAnyWord(other.Name, "min", "max") && (hasAnyWord(other.Name, "len", "length", "byte", "bytes", "nbyte", "nbytes") ||
			isData && strings.HasSuffix(squeezed(other.Name), "size") || other == next && (squeezed(other.Name) == "n" || mayCountOtherThings(text, other) || other.Name+text.Name == ""))
		isEnd := other == next && isText(other.Type) && hasAnyWord(text.Name, "begin", "start") && hasAnyWord(other.Name, "end")
		if isEnd && hasAnyWord(text.Name, "begin") {
			return a.pair(text, []string{other.CName})
		} else if isLength || isEnd {
			count := "…"
			if other == next {
				count = other.CName
			}
			return problemf("it does not show whether a NUL ends %s, or another parameter says where it ends", text.CName).
				hintf("%s", a.hint(`buffers = { %s = %q }, or buffers = { %[1]s = [] } for a C string`, text.CName, count))
		}
	}
	return nil
}

// pointerHint proposes keys for a pointer that shows no length. It names a count only
// where the names leave little doubt, since a wrong one would overflow the buffer.
func (a *arguments) pointerHint(arg *Arg) string {
	t, count := arg.Type, "…"
	if next := a.Args[min(slices.Index(a.Args, arg)+1, len(a.Args)-1)]; isPlainLength(next) || next.Type.Is(header.Int) && squeezed(next.Name) == "n" {
		count = next.CName
	}
	for _, other := range a.Args {
		if other.Type.PointsTo(header.Int) && bearsName(&Arg{Param: &header.Param{Name: other.Name, Type: other.Type.Elem}}, arg) {
			count = other.CName
		}
	}
	sized := fmt.Sprintf(`buffers = { %s = %q }`, arg.CName, count)
	if count == "…" {
		sized += fmt.Sprintf(` if a parameter counts it, or else capacity = { %s = "…" }`, arg.CName)
	}
	switch aliases := slices.Concat(t.Aliases, t.Elem.Aliases); {
	case t.Elem.Is(header.Void) && len(aliases) > 0 && count == "…":
		return a.hint("%s", sized) + "; if " + aliases[0] + " is a handle, give it a free key"
	case isUnsignedText(t):
		return a.hint(`%s, or buffers = { %s = [] } for a C string`, sized, arg.CName)
	case t.Elem.Const || isByte(t.Elem):
		return a.hint("%s", sized)
	case isElement(t.Elem) || isText(t.Elem) && t.Elem.Elem.Const:
		return a.hint(`out = [%q] if it is one result, or %s`, arg.CName, sized)
	}
	return a.hint(`out = [%q] if it is one result`, arg.CName)
}

func isUnsignedText(t *header.Type) bool {
	return t.PointsTo(header.Int) && t.Elem.Size == 1 && t.Elem.Const
}
