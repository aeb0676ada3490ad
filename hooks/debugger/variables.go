package debugger

// This file shows values as a tree, a page at a time.

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"unicode/utf8"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

const (
	maxChildren  = 10_000  // in one answer
	maxPageBytes = 1 << 20 // likewise
	stringPage   = 1024    // bytes in each child of a long string
)

// A Variable is a row of the tree. Names in parentheses are the debugger's own.
type Variable struct {
	Name, Value, Type string
	Expression        string   // that evaluates to it, if there is one
	Location          Location // of a function's definition
	Virtual           bool     // it is not a variable or a field of the program
	Constant          bool

	Children       Node // nil if it has none
	Indexed, Named int  // how many children there are of each kind, if they should be paged
}

// A Node has children. Indexed ones come before named ones.
type Node interface {
	children(s *Stop, kind ChildKind, start int) iter.Seq[Variable]
}

// A ChildKind chooses among a Node's children.
type ChildKind uint8

// The kinds of children.
const (
	AllChildren ChildKind = iota
	IndexedChildren
	NamedChildren
)

var errExpired = errors.New("this value no longer exists; evaluate it again")

// Children returns count of a node's children, or all for 0. If that is too many at once, the last leads to the rest.
func (s *Stop) Children(node Node, kind ChildKind, start, count int) ([]Variable, error) {
	if v, ok := node.(*valueNode); ok && v.value().Type() == engine.TypeNone {
		return nil, errExpired
	}
	var page []Variable
	bytes := 0
	start = max(start, 0)
	for v := range node.children(s, kind, start) {
		if len(page) == maxChildren || bytes > maxPageBytes {
			return append(page, Variable{Name: "(more)", Value: "…", Virtual: true, Children: &restNode{node, kind, start + len(page)}}), nil
		}
		bytes += len(v.Name) + len(v.Value) + len(v.Expression)
		if page = append(page, v); len(page) == count {
			break
		}
	}
	return page, nil
}

// A restNode is what did not fit in one answer.
type restNode struct {
	Node
	kind ChildKind
	from int
}

func (r *restNode) children(s *Stop, _ ChildKind, start int) iter.Seq[Variable] {
	return r.Node.children(s, r.kind, r.from+start)
}

// A listNode has a few named children, made when they are asked for.
type listNode func() []Variable

func (l listNode) children(_ *Stop, kind ChildKind, start int) iter.Seq[Variable] {
	if kind == IndexedChildren {
		return slices.Values([]Variable(nil))
	}
	list := withUniqueNames(l())
	return slices.Values(list[min(start, len(list)):])
}

// withUniqueNames numbers the rows that repeat a name, such as two <close> variables of different frames.
func withUniqueNames(rows []Variable) []Variable {
	rows = slices.Clone(rows)
	count := map[string]int{}
	for i, row := range rows {
		count[row.Name]++
		if count[row.Name] > 1 {
			rows[i].Name = fmt.Sprintf("%s (%d)", row.Name, count[row.Name])
		}
	}
	return rows
}

func note(name, value string) Variable { return Variable{Name: name, Value: value, Virtual: true} }

func folder(name, value string, children listNode) Variable {
	return Variable{Name: name, Value: value, Virtual: true, Children: children}
}

func virtual(v Variable) Variable {
	v.Virtual = true
	return v
}

type valueNode struct {
	held
	expression string
	frame      engine.CallInfo // in which new values for its fields are evaluated
	globals    bool
	from       locator             // nil if the value was read from no variable or field
	keys       map[string]entryKey // of the entries that have been shown, by name
}

// describe returns a value's row.
func (s *Stop) describe(name, expression string, frame engine.CallInfo, v engine.Value) Variable {
	row := Variable{Name: name, Type: typeName(v), Expression: expression}
	expands := v.Type() >= engine.TypeTable
	switch v.Type() {
	case engine.TypeTable:
		size := s.sizeOf(v)
		row.Value, row.Indexed = previewTable(v, size), size.indexed()
		if row.Indexed > 0 {
			row.Named = size.all() - row.Indexed + countExtras(v)
		}
	case engine.TypeString:
		row.Value, expands = brief(v, stringWidth), v.Len() > stringWidth
		if expands {
			row.Indexed = int((v.Len() + stringPage - 1) / stringPage)
		}
	case engine.TypeFunction:
		if code, isLua := inspect.CodeOf(v); isLua {
			row.Value, row.Location = signature(code.Proto()), Location{Source: s.d.sourceOf(code.Proto().Chunk), Line: max(code.Proto().LineDefined, 1)}
		} else {
			row.Value, expands = "native function "+s.functionName(v), len(v.Upvalues()) > 0
		}
	case engine.TypeThread:
		if row.Value, expands = brief(v, 0), !inspect.IsTemporary(v); expands {
			row.Value = s.ThreadName(v.Thread())
		}
	default:
		row.Value = brief(v, stringWidth)
	}
	if expands {
		row.Children = &valueNode{held: s.hold(v), expression: expression, frame: frame}
	}
	return row
}

func (n *valueNode) children(s *Stop, kind ChildKind, start int) iter.Seq[Variable] {
	switch v := n.value(); v.Type() {
	case engine.TypeTable:
		return n.fields(s, kind, start)
	case engine.TypeString:
		return func(yield func(Variable) bool) {
			for i := start; kind != NamedChildren && int64(i) < (v.Len()+stringPage-1)/stringPage; i++ {
				from, text := stringPart(v, i)
				if !yield(Variable{Name: fmt.Sprintf("[%d..%d]", from+1, from+len(text)), Value: quote(text), Type: "string", Virtual: true}) {
					return
				}
			}
		}
	case engine.TypeFunction:
		return listNode(func() []Variable { return n.functionParts(s) }).children(s, kind, start)
	case engine.TypeThread:
		return listNode(func() []Variable { return n.threadParts(s) }).children(s, kind, start)
	}
	return listNode(func() []Variable { return n.extras(s) }).children(s, kind, start)
}

// stringPart returns a page of a string and its offset. No character is split between two.
func stringPart(v engine.Value, page int) (int, string) {
	boundary := func(offset int) int {
		from := max(offset-utf8.UTFMax, 0)
		return from + cut(string(v.AppendText(nil, from, offset+1)), offset-from)
	}
	from := boundary(page * stringPage)
	return from, string(v.AppendText(nil, from, boundary((page+1)*stringPage)))
}

func hasTostring(v engine.Value) bool {
	return v.Metatable().Field("__tostring").Type() > engine.TypeNil
}

func countExtras(v engine.Value) (n int) {
	if v.Metatable().Type() == engine.TypeTable {
		n++
	}
	if hasTostring(v) {
		n++
	}
	return n
}

// extras are what a table or a userdata has besides fields.
func (n *valueNode) extras(s *Stop) []Variable {
	var rows []Variable
	v := n.value()
	for i, value := range v.UserValues() {
		rows = append(rows, virtual(s.describe(fmt.Sprintf("(user value %d)", i+1), "", n.frame, value)))
	}
	if metatable := v.Metatable(); metatable.Type() == engine.TypeTable {
		expression := ""
		if call := "debug.getmetatable(" + n.expression + ")"; n.expression != "" && s.hasDebugLibrary(n.frame) {
			expression = call
		}
		rows = append(rows, virtual(s.describe("(metatable)", expression, n.frame, metatable)))
	}
	if hasTostring(v) {
		if text, err := s.tostring(v); err != nil {
			rows = append(rows, note("(tostring)", "<"+printable(shorten(err.Error(), stringWidth))+">"))
		} else {
			rows = append(rows, virtual(s.describe("(tostring)", "", n.frame, text)))
		}
	}
	return rows
}

// hasDebugLibrary reports whether debug.getmetatable is the standard function in a frame. In a sandbox it may be anything.
func (s *Stop) hasDebugLibrary(frame engine.CallInfo) bool {
	scope := inspect.Scope{State: s.state, Frame: luaFrame(frame)}
	if _, isVariable, err := scope.Lookup("debug"); isVariable || err != nil {
		return false
	}
	env, _ := scope.Environment() // one that is unknown has no fields
	function := env.Field("debug").Field("getmetatable")
	_, isLua := inspect.CodeOf(function)
	return !isLua && function.Function().Name == "debug.getmetatable"
}

func (n *valueNode) functionParts(s *Stop) []Variable {
	var rows []Variable
	if code, isLua := inspect.CodeOf(n.value()); isLua {
		p := code.Proto()
		at := Location{Source: s.d.sourceOf(p.Chunk), Line: max(p.LineDefined, 1)}
		source := note("(source)", fmt.Sprintf("%s:%d", printable(cmp.Or(at.Source.Path(), at.Source.Name)), at.Line))
		source.Location = at
		rows = append(rows, source)
	}
	for i, u := range n.value().Upvalues() {
		name := upvalueLabel(u.Name, i)
		rows = append(rows, located(s.describe(name, "", n.frame, u.Value), s.asChild(n, name)))
	}
	return rows
}

// upvalueLabel numbers the upvalues of natives and of stripped code, which have no names.
func upvalueLabel(name string, index int) string {
	if isIdentifier(name) {
		return name
	}
	return fmt.Sprintf("(upvalue %d)", index+1)
}

func (n *valueNode) threadParts(s *Stop) []Variable {
	t := n.value().Thread()
	rows := []Variable{note("(status)", t.Life().String())}
	if created := s.createdAt(t); created.Source != nil {
		rows = append(rows, note("(created)", created.String()))
		rows[1].Location = created
	}
	if failure, failed := t.Failure(); failed {
		rows = append(rows, virtual(s.describe("(error)", "", n.frame, failure)))
	}
	level := 0
	for frame := range t.CallStack() {
		if level++; level > maxListed {
			return append(rows, note("(more)", "open the coroutine's stack to see the rest"))
		}
		info := s.Describe(Frame{CallInfo: frame})
		row := Variable{Name: fmt.Sprintf("(frame %d)", level), Value: info.Name, Location: info.Location, Virtual: true}
		if info.Location.Source != nil {
			row.Value, row.Children = row.Value+" at "+info.Location.String(), &frameNode{frame: frame, foreign: true}
		}
		rows = append(rows, row)
	}
	return rows
}
