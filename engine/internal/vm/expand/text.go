package main

// This file copies source text, and rewrites the parts that mean something else inside the loop.

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// A scope says how to read the body of the function that is being expanded.
type scope struct {
	values  map[types.Object]string // what stands for its parameters
	handler bool                    // its return statements leave the loop or jump
}

// text translates a node.
func (e *expander) text(node ast.Node, in scope) string {
	switch node := node.(type) {
	case *ast.Ident:
		return e.name(node, in)
	case *ast.SelectorExpr:
		return e.selector(node, in)
	case *ast.CompositeLit:
		return e.literal(node, in)
	case *ast.CallExpr:
		if e.callee(node) != nil {
			return e.expression(node, in)
		}
	case *ast.ExprStmt:
		if call, _ := node.X.(*ast.CallExpr); e.callee(call) != nil {
			return e.statement(call, in)
		}
	case *ast.ReturnStmt:
		if in.handler {
			return e.handlerReturn(node, in)
		}
	case *ast.IfStmt:
		if e.isCheck(node) {
			return ""
		}
	}
	return e.copy(node, in)
}

// copy returns a node's own text around the translations of its children.
func (e *expander) copy(node ast.Node, in scope) string {
	var out strings.Builder
	done := node.Pos()
	ast.Inspect(node, func(child ast.Node) bool {
		if child == nil || child == node {
			return true
		}
		out.WriteString(e.source(done, child.Pos()))
		out.WriteString(e.text(child, in))
		done = child.End()
		return false
	})
	return out.String() + e.source(done, node.End())
}

// operand is text in a form that binds tighter than any operator.
func (e *expander) operand(x ast.Expr, in scope) string {
	switch x.(type) {
	case *ast.BinaryExpr, *ast.UnaryExpr, *ast.StarExpr, *ast.CompositeLit:
		return "(" + e.text(x, in) + ")"
	}
	return e.text(x, in)
}

func (e *expander) name(name *ast.Ident, in scope) string {
	object := e.info.Uses[name]
	if value, ok := in.values[object]; ok {
		return value
	}
	switch {
	case object == nil:
		return e.declare(name.Name)
	case !isGlobal(object):
		return name.Name
	case object.Pkg() == e.vm:
		e.globals[name.Name] = true
		return name.Name
	case object.Exported():
		return object.Pkg().Name() + "." + name.Name
	}
	constant, ok := object.(*types.Const)
	if !ok {
		return e.fail(name, "vm cannot name "+name.Name)
	}
	return e.convert(constant.Type(), constant.Val().ExactString())
}

func (e *expander) declare(name string) string {
	e.locals[name] = true
	return name
}

func (e *expander) selector(selector *ast.SelectorExpr, in scope) string {
	selection := e.info.Selections[selector]
	name := selector.Sel.Name
	switch {
	case selection == nil: // a package's member
		return e.source(selector.Pos(), selector.End())
	case types.Identical(selection.Recv(), e.loop) && name == "stepping":
		return "false"
	case types.Identical(selection.Recv(), e.loop):
		e.globals[name] = true
		return name
	case !e.isPrivate(selection.Obj()):
		return e.operand(selector.X, in) + "." + name
	case e.typeName(selection.Recv()) == "heap.Mem" && name == "base":
		return e.operand(selector.X, in) + ".Base()"
	case selection.Kind() == types.FieldVal && isPointer(selection.Recv()) && len(selection.Index()) == 1:
		// A private field is reached by its offset, which is the same on every system that the arena runs on.
		fields := slices.Collect(structOf(selection.Recv()).Fields())
		offset := types.SizesFor("gc", "amd64").Offsetsof(fields)[selection.Index()[0]]
		return fmt.Sprintf("(*(*%s)(unsafe.Add(unsafe.Pointer(%s), %d)))", e.typeName(selection.Type()), e.text(selector.X, in), offset)
	}
	return e.fail(selector, "vm cannot name "+name)
}

// literal names the fields of a struct, as go vet demands outside the struct's own package.
func (e *expander) literal(literal *ast.CompositeLit, in scope) string {
	typ := e.info.TypeOf(literal)
	if structOf(typ) == nil {
		return e.copy(literal, in)
	}
	var fields []string
	for i, value := range literal.Elts {
		name := structOf(typ).Field(i).Name()
		if pair, ok := value.(*ast.KeyValueExpr); ok {
			name, value = pair.Key.(*ast.Ident).Name, pair.Value
		}
		fields = append(fields, name+": "+e.text(value, in))
	}
	return e.typeName(typ) + "{" + strings.Join(fields, ", ") + "}"
}

// convert gives a constant its type, if it has one.
func (e *expander) convert(typ types.Type, value string) string {
	basic, _ := typ.(*types.Basic)
	switch {
	case basic != nil && basic.Info()&types.IsUntyped != 0:
		return "(" + value + ")"
	case isPointer(typ):
		return "(" + e.typeName(typ) + ")(" + value + ")"
	}
	return e.typeName(typ) + "(" + value + ")"
}

func (e *expander) typeName(typ types.Type) string {
	return types.TypeString(typ, func(p *types.Package) string {
		if p == e.vm {
			return ""
		}
		return p.Name()
	})
}

func (e *expander) isPrivate(object types.Object) bool {
	return object.Pkg() != e.vm && !object.Exported()
}

func isGlobal(object types.Object) bool {
	return object.Pkg() != nil && object.Parent() == object.Pkg().Scope()
}

func isPointer(typ types.Type) bool {
	_, ok := typ.(*types.Pointer)
	return ok
}

// structOf returns the struct that a type is or points to, or nil.
func structOf(typ types.Type) *types.Struct {
	if pointer, ok := typ.(*types.Pointer); ok {
		typ = pointer.Elem()
	}
	fields, _ := typ.Underlying().(*types.Struct)
	return fields
}
