package dap_test

// This file checks the fields that spare a client from reading names and messages.

import (
	"errors"
	"fmt"
	"testing"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/daptest"
	"github.com/luadbg/luadbg/dap/protocol"
)

func TestThreadsAndResumersNameTheirFunctions(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, `
local function inner()
  print("here") --@stop
end
local function outer() coroutine.wrap(inner)() end
coroutine.wrap(function() coroutine.wrap(outer)() end)()`, "stop")
	s.WantStop("breakpoint", "stop")
	var resumers []string
	for _, frame := range daptest.Ask[protocol.StackTraceBody](s, "stackTrace", args{"threadId": s.Stop.ThreadId}).StackFrames {
		if frame.Resumer != nil {
			resumers = append(resumers, fmt.Sprint(frame.Resumer.Id, "=", frame.Resumer.Function))
		}
	}
	want(t, fmt.Sprint(resumers), "[3=outer 2= 1=]")
	want(t, daptest.Ask[protocol.CoroutinesBody](s, protocol.RequestCoroutines, nil).Groups[0].Threads[0].Function, "inner")
}

func TestScopesAndValuesSayWhatTheyAre(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, `
local function f()
  return 1 --@inside
end
local list, text = {}, "{"
f()
print(list, text)`, "inside")
	s.WantStop("breakpoint", "inside")
	s.Do("stepOut", args{"threadId": 1})
	s.AwaitStopOrExit()

	scopes, err := s.Client.Scopes(t.Context(), 0)
	s.Check(err)
	var kinds []protocol.ScopeKind
	for _, scope := range scopes {
		kinds = append(kinds, scope.Kind)
	}
	want(t, fmt.Sprint(kinds), "[locals upvalues globals handlers callInfo]")

	locals, err := s.Client.Variables(t.Context(), godap.VariablesArguments{VariablesReference: scopes[0].VariablesReference})
	s.Check(err)
	var returned []string
	for _, v := range locals {
		if v.Returned {
			returned = append(returned, v.Value)
		}
	}
	want(t, fmt.Sprint(returned), "[1]")

	types := map[string]string{}
	for _, v := range daptest.Ask[protocol.InlineValuesBody](s, protocol.RequestInlineValues, nil).Values {
		types[v.Name] = v.Type
	}
	want(t, fmt.Sprint(types), "map[list:table text:string]")

	for expression, abridged := range map[string]bool{"text": false, "text:rep(1e5)": true, "_G": true} {
		want(t, daptest.Ask[protocol.EvaluateBody](s, "evaluate", args{"expression": expression, "context": "watch"}).Abridged, abridged)
	}
}

func TestSummaryOfAStopInThePastIsThatOfThePresent(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, `
local x = 1 --@first
x = 2 --@second`, "first", "second")
	s.WantStop("breakpoint", "first")
	present := s.Stop.Description
	s.Go("continue", "breakpoint", "second")
	s.Go("reverseContinue", "breakpoint", "first")
	want(t, s.Stop.Summary, present)
	want(t, s.Stop.Description, "In the past: "+present)
}

func TestFailedRestartLocatesTheSyntaxError(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, `print(1) --@stop`, "stop")
	s.WantStop("breakpoint", "stop")
	s.Write("main.lua", "\n\nx = = 1")
	failure, ok := errors.AsType[*protocol.Error](s.Client.Call(t.Context(), "restart", nil, nil))
	if !ok || failure.Location == nil {
		t.Fatalf("got %+v, want an error with a location", failure)
	}
	want(t, failure.Location.Source.Name, "main.lua")
	want(t, failure.Location.Line, 3)
}

func TestInlineValuesTakeTheirBoundsAsTheClientCounts(t *testing.T) {
	t.Parallel()
	s := daptest.New(t)
	path := s.Write("main.lua", "local a = 1\nlocal b = 2\nlocal c = 3\nprint(c)")
	s.Initialize(args{"linesStartAt1": false})
	s.Launch()
	s.SetBreakpoints(path, args{"line": 3})
	s.Run()
	s.Await("stopped")
	values := daptest.Ask[protocol.InlineValuesBody](s, protocol.RequestInlineValues, args{"firstLine": 1, "lastLine": 1}).Values
	want(t, each(values, func(v protocol.InlineValue) string { return fmt.Sprint(v.Name, v.Line) }), []string{"b1"})
}
