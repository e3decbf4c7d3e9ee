package header

import (
	"slices"
	"strings"

	sitter "github.com/tree-sitter/go-tree-sitter"
	grammarC "github.com/tree-sitter/tree-sitter-c/bindings/go"
	grammarCXX "github.com/tree-sitter/tree-sitter-cpp/bindings/go"

	"extbuild/toolchain"
)

// A node is a copy of tree-sitter's, which costs a call into C for each question.
type node struct {
	kind, field string
	start, end  int
	children    []*node
}

// maxTreeDepth leaves room for every bracket. Deeper lie only the operands of a long expression.
const maxTreeDepth = 4 * maxNesting

func parseTree(text string, language toolchain.Language) (*node, error) {
	grammar := grammarC.Language()
	if language == toolchain.CXX {
		grammar = grammarCXX.Language()
	}
	parser := sitter.NewParser()
	defer parser.Close()
	if err := parser.SetLanguage(sitter.NewLanguage(grammar)); err != nil {
		return nil, err
	}
	tree := parser.Parse([]byte(text), nil)
	defer tree.Close()
	cursor := tree.Walk()
	defer cursor.Close()
	return copyNode(cursor, 0), nil
}

func copyNode(cursor *sitter.TreeCursor, depth int) *node {
	at := cursor.Node()
	n := &node{kind: at.Kind(), field: cursor.FieldName(), start: int(at.StartByte()), end: int(at.EndByte())}
	if n.kind == "compound_statement" || n.kind == "initializer_list" || depth == maxTreeDepth || !cursor.GotoFirstChild() {
		return n
	}
	for more := true; more; more = cursor.GotoNextSibling() {
		n.children = append(n.children, copyNode(cursor, depth+1))
	}
	cursor.GotoParent()
	return n
}

func (n *node) is(kinds ...string) bool { return n != nil && slices.Contains(kinds, n.kind) }

// get returns the first child in a field, or nil. Like the others it accepts a nil node.
func (n *node) get(field string) *node {
	if all := n.all(field); len(all) > 0 {
		return all[0]
	}
	return nil
}

func (n *node) all(field string) (found []*node) {
	for _, child := range n.kids() {
		if child.field == field {
			found = append(found, child)
		}
	}
	return found
}

func (n *node) child(kinds ...string) *node {
	for _, child := range n.kids() {
		if child.is(kinds...) {
			return child
		}
	}
	return nil
}

func (n *node) kids() []*node {
	if n == nil {
		return nil
	}
	return n.children
}

var nameKinds = []string{
	"identifier", "field_identifier", "type_identifier", "primitive_type", "operator_name", "operator_cast",
	"destructor_name", "qualified_identifier", "template_function", "template_method",
}

// declared follows a declarator inward. It returns the name, if there is one, and the
// declarator that applies to the name first, which tells what kind of thing it names.
func declared(declarator *node) (name, nearest *node) {
	for n := declarator; n != nil; {
		if n.is(nameKinds...) {
			return n, nearest
		}
		if !n.is("parenthesized_declarator", "init_declarator", "attributed_declarator") {
			nearest = n
		}
		inner := n.get("declarator")
		// References and parentheses do not label what they hold.
		for _, child := range n.children {
			if inner == nil && child.field == "" && (child.is(nameKinds...) || strings.HasSuffix(child.kind, "_declarator")) {
				inner = child
			}
		}
		n = inner
	}
	return nil, nearest
}
