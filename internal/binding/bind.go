package binding

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/internal/header"
	"extbuild/toolchain"
)

// Rejections hold what the compiler or the linker refused in an earlier round, and why.
// The keys come from DeclKey, TypeKey and FeatureKey.
type Rejections map[string]string

// DeclKey names a declaration in Rejections.
func DeclKey(d *header.Decl) string { return "declaration " + strconv.Itoa(d.ID) }

// Feature is something that a class gets without asking, and can do without.
type Feature string

// The features of classes.
const (
	Copying    Feature = "copying"
	Overriding Feature = "overriding"
	Iterating  Feature = "iterating"
	Defaulting Feature = "defaulting" // its implicit constructor
	Locating   Feature = "locating"   // finding it from a pointer to a base
)

// FeatureKey names a feature of a class in Rejections.
func FeatureKey(c *Class, feature Feature) string { return string(feature) + " " + c.Type.String() }

type binder struct {
	*Module
	config    *config.Module
	rejected  Rejections
	namespace string
	patterns  []string // the keys of config.Symbols, the most specific last

	scopes   map[string]*Scope // by qualified name
	classes  map[string]*Class // by the name of the type
	enums    map[string]*Enum
	declared map[string]bool // the types that the bound files define
	implied  map[string]bool // those that `only` lets in, since chosen functions use them

	typedefs      map[string]typedefs // by the name of the type
	functionNames map[string]bool
	handedOut     map[string]bool     // the types to which some function gives a pointer
	freeing       []string            // the functions that free keys name
	releasers     map[string][]string // those that seem to release each type

	holders map[string]bool // the classes of the methods in `only`
	reading diag.Pos        // the declaration in hand

	known    map[string]bool
	mentions map[mention][]string
	outcomes []outcome
	err      error
}

// An outcome is what became of one declaration.
type outcome struct {
	subject
	problem *problem
}

// Bind decides on each declaration of the unit.
func Bind(unit *header.Unit, c *config.Module, rejected Rejections) (*Module, error) {
	own := *unit // binding adds to its aliases
	unit = &own
	top := &Scope{Name: c.ShortName(), taken: map[string]*header.Decl{}}
	b := &binder{
		Module: &Module{Name: c.Name, Unit: unit, FreeThreaded: c.FreeThreaded, Top: top, Scopes: []*Scope{top}},
		config: c, rejected: rejected, patterns: sortedPatterns(c.Symbols), scopes: map[string]*Scope{"": top},
		classes: map[string]*Class{}, enums: map[string]*Enum{}, declared: map[string]bool{}, implied: map[string]bool{},
		holders: map[string]bool{}, known: map[string]bool{}, mentions: map[mention][]string{},
	}
	b.chooseNamespace()
	b.findTypedefs()
	b.surveyFunctions()
	b.findReleasers()
	b.declareTypes()
	for _, class := range slices.Clone(b.Classes) {
		b.members(class)
	}
	for _, f := range unit.Functions {
		b.freeFunction(f)
	}
	for _, v := range unit.Variables {
		b.variable(v)
	}
	b.aliases()
	for _, d := range unit.Unread {
		b.unread(d)
	}
	b.finish()
	b.checkRequests()
	b.report()
	return b.Module, b.err
}

func (b *binder) cxx() bool { return b.Unit.Language == toolchain.CXX }

func (b *binder) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

// chosen reports whether the config lets a declaration in.
func (b *binder) chosen(s subject, k keys) bool {
	if k.Skip || b.listed(b.config.Skip, s) {
		return false
	}
	return len(b.config.Only) == 0 || b.listed(b.config.Only, s) || b.holders[s.Qualified()] || b.implied[s.Qualified()] || b.implied[strings.Join(s.Scope, "::")]
}

// decide binds a declaration, if it is chosen and nothing speaks against it yet.
func (b *binder) decide(s subject, bind func(keys, *Scope) *problem) {
	k := b.keysOf(s)
	if !b.chosen(s, k) || len(s.Scope) > s.Depth && b.scopeOf(s.Decl) == nil {
		return
	}
	o := outcome{subject: s}
	b.reading = s.Pos
	if reason := cmp.Or(s.Problem, b.rejected[DeclKey(s.Decl)]); reason != "" {
		o.problem = &problem{reason: reason}
	} else if o.problem = bind(k, b.scopeOf(s.Decl)); o.problem == unremarkable {
		return
	}
	b.outcomes = append(b.outcomes, o)
}

func (b *binder) unread(d *header.Decl) {
	before := len(b.outcomes)
	b.decide(b.subjectOf(d, cmp.Or(map[string]string{header.FunctionTemplate: "function", header.ClassTemplate: "class"}[d.Problem], "declaration")), nil)
	if len(b.outcomes) == before {
		return
	}
	switch trouble := b.outcomes[before].problem; d.Problem {
	case header.ClassTemplate:
		trouble.hintf("name each instance in a bound file: using Name = %s<…>;", d.Qualified())
		if slices.ContainsFunc(b.Classes, func(c *Class) bool { return c.Type.Template == d.Qualified() }) {
			b.outcomes = b.outcomes[:before]
		}
	case header.FunctionTemplate:
		trouble.hintf("call it from a plain function, and bind that")
	}
}

func (b *binder) report() {
	files := map[string]int{}
	b.Unit.EachDecl(func(d *header.Decl) { files[d.Pos.File] = min(d.ID, cmp.Or(files[d.Pos.File], d.ID)) })
	slices.SortStableFunc(b.outcomes, func(x, y outcome) int { return cmp.Or(files[x.Pos.File]-files[y.Pos.File], x.Pos.Line-y.Pos.Line) })
	for _, o := range b.outcomes {
		entry := Entry{Name: o.Qualified(), Kind: o.kind, Pos: o.Pos}
		if o.problem == nil {
			b.Bound = append(b.Bound, entry)
		} else {
			entry.Reason, entry.Hint = o.problem.reason, o.problem.hint
			b.Skipped = append(b.Skipped, entry)
		}
	}
}
