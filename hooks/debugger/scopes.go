package debugger

// This file lists what can be seen from a frame.

import (
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// The names of the scopes.
const (
	ErrorScope    = "Error"
	LocalsScope   = "Locals"
	UpvaluesScope = "Upvalues"
	GlobalsScope  = "Globals"
	HandlersScope = "Error handlers"
	CallInfoScope = "CallInfo"
)

// Scopes returns the roots of a frame's tree.
func (s *Stop) Scopes(frame engine.CallInfo) []Variable {
	if !frame.Valid() && !s.idle() {
		return nil
	}
	var scopes []Variable
	if len(s.Errors()) > 0 {
		scopes = append(scopes, folder(ErrorScope, "", s.errorRows))
	}
	globals := s.globalsOf(luaFrame(frame))
	if !frame.Valid() {
		return []Variable{globals}
	}
	return append(scopes,
		Variable{Name: LocalsScope, Children: &frameNode{frame: frame}},
		Variable{Name: UpvaluesScope, Children: &frameNode{frame: frame, upvalues: true}},
		globals,
		folder(HandlersScope, "", func() []Variable { return s.handlerRows(frame.Thread()) }),
		folder(CallInfoScope, "", func() []Variable { return s.callInfoRows(frame) }),
	)
}

func (s *Stop) globalsOf(frame engine.CallInfo) Variable {
	env, err := inspect.Scope{State: s.state, Frame: frame}.Environment()
	if err != nil {
		return folder(GlobalsScope, "", func() []Variable { return []Variable{note("(unknown)", err.Error())} })
	}
	globals := s.describe(GlobalsScope, "_ENV", frame, env)
	node, expands := globals.Children.(*valueNode)
	if !expands {
		return folder(GlobalsScope, "", func() []Variable { return nil })
	}
	node.globals = true
	return globals
}

// A frameNode is a frame's own variables, or those of the functions around it.
type frameNode struct {
	frame    engine.CallInfo
	upvalues bool
	foreign  bool // it is shown under a coroutine, in another frame, where its names mean something else
}

// A labelled variable has a name that no other in its scope has.
type labelled struct {
	inspect.Variable
	label   string
	visible bool
}

func (n *frameNode) variables() []labelled {
	all := inspect.Variables(n.frame)
	own := func(v inspect.Variable) bool {
		return (v.Kind == inspect.Upvalue || v.Kind == inspect.OuterConstant) == n.upvalues
	}
	var list []labelled
	for i, v := range all {
		if !own(v) {
			continue
		}
		row, later := labelled{v, v.Name, true}, 0
		if v.Kind == inspect.Upvalue && !isIdentifier(v.Name) {
			list = append(list, labelled{v, upvalueLabel(v.Name, v.Index), false})
			continue
		}
		for _, other := range all[i+1:] {
			if other.Name == v.Name {
				if row.visible = false; own(other) {
					later++
				}
			}
		}
		if later == 1 {
			row.label += " (shadowed)"
		} else if later > 1 {
			row.label += fmt.Sprintf(" (shadowed %d)", later)
		}
		list = append(list, row)
	}
	return list
}

func (n *frameNode) children(s *Stop, kind ChildKind, start int) iter.Seq[Variable] {
	return listNode(func() []Variable { return n.rows(s) }).children(s, kind, start)
}

func (n *frameNode) rows(s *Stop) []Variable {
	var rows []Variable
	if !n.upvalues && n.frame == s.frame {
		for i, w := range s.values {
			if w != nil {
				rows = append(rows, virtual(s.describe(returnName(i), "", n.frame, w.Value())))
			}
		}
	}
	if n.frame.Kind().IsNative() {
		if n.upvalues {
			return (&valueNode{held: held{view: n.frame.Function()}, frame: n.frame}).functionParts(s)
		}
		return append(rows, s.numbered(argumentName, 1, n.frame, n.frame.Registers())...)
	}
	code, _ := inspect.Executing(n.frame)
	for _, v := range n.variables() {
		if v.Name == "_ENV" && n.upvalues && v.Value.Equal(s.state.Globals()) {
			continue // it is the scope Globals
		}
		expression := ""
		if v.visible && !n.foreign && isIdentifier(v.Name) {
			expression = v.Name
		}
		row := s.describe(v.label, expression, n.frame, v.Value)
		row.Constant = inspect.IsReadOnly(code.Proto(), v.Variable)
		rows = append(rows, located(row, s.asChild(n, v.label)))
	}
	if varargs := n.frame.Varargs(); !n.upvalues && len(varargs) > 0 {
		rows = append(rows, Variable{Name: "...", Value: listPreview(varargs), Virtual: true, Children: varargsNode{n.frame, n.foreign}})
	}
	return rows
}

const argumentName = "(argument %d)"

func returnName(i int) string {
	if i == 0 {
		return "(return)"
	}
	return fmt.Sprintf("(return %d)", i+1)
}

type varargsNode struct {
	frame   engine.CallInfo
	foreign bool // as in a frameNode
}

func (n varargsNode) children(s *Stop, kind ChildKind, start int) iter.Seq[Variable] {
	return listNode(func() []Variable { return n.rows(s) }).children(s, kind, start)
}

func (n varargsNode) rows(s *Stop) []Variable {
	var rows []Variable
	for i, v := range n.frame.Varargs() {
		name, expression := fmt.Sprintf("[%d]", i+1), ""
		if !n.foreign {
			expression = "({...})" + name // the program may have its own select
		}
		rows = append(rows, virtual(s.describe(name, expression, n.frame, v)))
	}
	return rows
}

func (s *Stop) numbered(format string, first int, frame engine.CallInfo, values []engine.Value) []Variable {
	rows := make([]Variable, len(values))
	for i, v := range values {
		rows[i] = virtual(s.describe(fmt.Sprintf(format, first+i), "", frame, v))
	}
	return rows
}

func listPreview(values []engine.Value) string {
	var parts []string
	for width, i := 0, 0; i < len(values); i++ {
		if width > previewWidth {
			return fmt.Sprintf("%s, … (%d values)", strings.Join(parts, ", "), len(values))
		}
		parts = append(parts, brief(values[i], nestedWidth))
		width += len(parts[i]) + 2
	}
	return strings.Join(parts, ", ")
}

func (s *Stop) errorRows() []Variable {
	var rows []Variable
	for i, e := range s.Errors() {
		row := virtual(e.Value)
		if row.Name, row.Location = fmt.Sprintf("(%d: %s)", i+1, e.State), e.Location; i == 0 {
			row.Name = "(error)"
		}
		rows = append(rows, row)
		if i > 0 {
			continue
		}
		if e.Expression != "" {
			rows = append(rows, note("(failed in)", e.Expression))
		}
		if e.Culprit != "" {
			rows = append(rows, note("(because of)", e.Culprit))
		}
		if e.CaughtBy == "" {
			e.CaughtBy = "nothing"
		}
		rows = append(rows, note("(caught by)", e.CaughtBy))
	}
	return rows
}

func (s *Stop) handlerRows(thread *engine.Thread) []Variable {
	var rows []Variable
	for i, h := range s.Handlers(thread) {
		row := Variable{Name: strconv.Itoa(i + 1), Value: h.Label, Location: h.Location, Virtual: true}
		var parts []Variable
		if h.MessageHandler.Name != "" {
			parts = append(parts, virtual(h.MessageHandler))
		}
		var closed []string
		for _, v := range h.Closes {
			closed = append(closed, v.Name)
			v.Name += " <close>"
			parts = append(parts, virtual(v))
		}
		if closed != nil {
			row.Value += "; closes " + shorten(strings.Join(closed, ", "), previewWidth)
		}
		if parts != nil {
			row.Children = listNode(func() []Variable { return parts })
		}
		rows = append(rows, row)
	}
	return rows
}

func (s *Stop) callInfoRows(frame engine.CallInfo) []Variable {
	base, top := frame.Window()
	results := "all"
	if n := frame.ExpectedResults(); n != engine.AllResults {
		results = strconv.Itoa(n)
	}
	flags := []string{frame.Kind().String()}
	if frame.IsTailCall() {
		flags = append(flags, "tail call")
	}
	if frame.Function().Function().IsVararg && !frame.Kind().IsNative() {
		flags = append(flags, "vararg")
	}
	if inspect.InHook(frame) {
		flags = append(flags, "in a hook")
	}
	_, mask, count := frame.Thread().Hook()
	hook := mask.String()
	if mask&engine.OnCount != 0 {
		hook += fmt.Sprintf(" (every %d)", count)
	}

	rows := []Variable{virtual(s.describe("function", "", frame, frame.Function()))}
	if code, pc := inspect.Executing(frame); code.Proto() != nil {
		rows = append(rows, note("pc", strconv.Itoa(pc)), note("instruction", instructionText(code.Proto(), pc)))
	}
	return append(rows,
		note("stack window", fmt.Sprintf("[%d, %d)", base, top)),
		folder("registers", strconv.Itoa(top-base), func() []Variable { return s.Registers(frame) }),
		note("flags", strings.Join(flags, ", ")),
		note("expected results", results),
		note("hook mask", hook),
		note("serial", strconv.FormatUint(frame.Serial(), 10)),
	)
}

// Registers returns a frame's window, up to the most registers that a Lua function can have.
func (s *Stop) Registers(frame engine.CallInfo) []Variable {
	registers := frame.Registers()
	rows := s.numbered("R%d", 0, frame, registers[:min(len(registers), 256)])
	for _, local := range frame.Locals() {
		if local.Register < len(rows) {
			rows[local.Register].Name += " " + local.Name
		}
	}
	return rows
}
