package main

// This file expands calls. A function that only returns an expression becomes that expression, and one
// that returns nothing becomes a block. Any other becomes a function literal that is called at once,
// which Go inlines even into a large function.

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strings"
)

// An argument is a parameter, or the receiver, with the text of its value.
type argument struct {
	parameter *types.Var
	value     string
}

// callee returns the function that a call expands to, or nil if it stays a call. The call may be nil.
func (e *expander) callee(call *ast.CallExpr) *types.Func {
	if call == nil {
		return nil
	}
	name, _ := call.Fun.(*ast.Ident)
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
		name = selector.Sel
	}
	f, _ := e.info.Uses[name].(*types.Func)
	if e.functions[f] == nil || f.Signature().TypeParams() != nil || f.Signature().Variadic() || e.needsPrivateVariable(f) {
		return nil
	}
	return f
}

// needsPrivateVariable reports whether f uses a variable of another package that vm cannot name.
func (e *expander) needsPrivateVariable(f *types.Func) bool {
	for node := range ast.Preorder(e.functions[f].Body) {
		name, _ := node.(*ast.Ident)
		v, ok := e.info.Uses[name].(*types.Var)
		if ok && isGlobal(v) && e.isPrivate(v) {
			return true
		}
	}
	return false
}

// arguments leaves out the receiver of a method of fastLoop, whose fields are the loop's variables.
func (e *expander) arguments(call *ast.CallExpr, in scope) []argument {
	f := e.callee(call)
	var list []argument
	if f.Signature().Recv() != nil && !e.isLoopMethod(f) {
		list = append(list, argument{f.Signature().Recv(), e.receiver(call.Fun.(*ast.SelectorExpr), f, in)})
	}
	for i, value := range call.Args {
		parameter := f.Signature().Params().At(i)
		text := e.operand(value, in)
		if known := e.info.Types[value]; known.Value != nil || known.IsNil() {
			text = e.convert(parameter.Type(), e.text(value, in))
		}
		if e.isNegative(value) { // as a constant, it could not be converted to an unsigned type
			text = "func() " + e.typeName(parameter.Type()) + " { return " + text + " }()"
		}
		list = append(list, argument{parameter, text})
	}
	return list
}

// receiver spells out the embedded fields and the & or * that a method call implies.
func (e *expander) receiver(selector *ast.SelectorExpr, method *types.Func, in scope) string {
	text := e.operand(selector.X, in)
	typ := e.info.TypeOf(selector.X)
	path := e.info.Selections[selector].Index()
	for _, i := range path[:len(path)-1] {
		field := structOf(typ).Field(i)
		text += "." + field.Name()
		typ = field.Type()
	}
	switch has, wants := isPointer(typ), isPointer(method.Signature().Recv().Type()); {
	case has && !wants:
		return "(*" + text + ")"
	case wants && !has:
		return "(&" + text + ")"
	}
	return text
}

// expression expands a call for its value.
func (e *expander) expression(call *ast.CallExpr, in scope) string {
	f := e.callee(call)
	if e.isHandler(f) {
		return e.fail(call, "a handler is called only as \"return l.handler(...)\", by another handler")
	}
	arguments := e.arguments(call, in)
	if result := e.onlyResult(f); result != nil {
		inner := scope{values: map[types.Object]string{}}
		for _, a := range arguments {
			inner.values[a.parameter] = a.value
		}
		if e.info.Types[result].Value != nil {
			return e.convert(f.Signature().Results().At(0).Type(), e.text(result, inner))
		}
		return e.operand(result, inner)
	}

	var parameters, values []string
	inner := scope{values: map[types.Object]string{}}
	for _, a := range arguments {
		if !passThrough(a, inner) {
			parameters = append(parameters, e.declare(a.parameter.Name())+" "+e.typeName(a.parameter.Type()))
			values = append(values, a.value)
		}
	}
	results := e.typeName(f.Signature().Results())
	return "func(" + strings.Join(parameters, ", ") + ") " + results + " {\n" + e.body(f, inner) + "\n}(" + strings.Join(values, ", ") + ")"
}

func (e *expander) isNegative(x ast.Expr) bool {
	value := e.info.Types[x].Value
	return value != nil && value.Kind() == constant.Int && constant.Sign(value) < 0
}

// passThrough lets a function use the loop's m or mem directly, since no handler changes those.
func passThrough(a argument, inner scope) bool {
	if a.value != "m" && a.value != "mem" {
		return false
	}
	inner.values[a.parameter] = a.value
	return true
}

// statement expands a call that is a statement.
func (e *expander) statement(call *ast.CallExpr, in scope) string {
	f := e.callee(call)
	for node := range ast.Preorder(e.functions[f].Body) {
		if _, returns := node.(*ast.ReturnStmt); returns {
			return e.expression(call, in)
		}
	}
	return e.block(f, e.arguments(call, in), false)
}

// block returns f's body in braces, with its parameters as variables.
func (e *expander) block(f *types.Func, arguments []argument, handler bool) string {
	var names, values []string
	inner := scope{handler: handler, values: map[types.Object]string{}}
	for _, a := range arguments {
		if !passThrough(a, inner) {
			names = append(names, e.declare(a.parameter.Name()))
			values = append(values, a.value)
		}
	}
	text := "{ // " + f.Name() + "\n"
	if len(names) > 0 {
		text += strings.Join(names, ", ") + " := " + strings.Join(values, ", ") + "\n"
	}
	return text + e.body(f, inner) + "\n}"
}

func (e *expander) body(f *types.Func, in scope) string {
	if slices.Contains(e.active, f) {
		return e.fail(e.functions[f], f.Name()+" calls itself, which only a handler without parameters may")
	}
	e.active = append(e.active, f)
	var lines []string
	for _, statement := range e.statements(f) {
		lines = append(lines, e.text(statement, in))
	}
	e.active = e.active[:len(e.active)-1]
	return strings.Join(lines, "\n")
}

// statements returns f's body without the checks of the checking build, which runs the template itself.
func (e *expander) statements(f *types.Func) []ast.Stmt {
	return slices.DeleteFunc(slices.Clone(e.functions[f].Body.List), e.isCheck)
}

func (e *expander) isCheck(statement ast.Stmt) bool {
	test, ok := statement.(*ast.IfStmt)
	if !ok || test.Else != nil {
		return false
	}
	return strings.TrimPrefix(e.source(test.Cond.Pos(), test.Cond.End()), "heap.") == "Checking"
}

// onlyResult returns the expression that f returns, if it does nothing else.
func (e *expander) onlyResult(f *types.Func) ast.Expr {
	list := e.statements(f)
	if len(list) != 1 {
		return nil
	}
	statement, ok := list[0].(*ast.ReturnStmt)
	if !ok || len(statement.Results) != 1 {
		return nil
	}
	return statement.Results[0]
}
