package dap_test

// These tests check that what is said of a coroutine stays true as it runs, closes and dies.

import (
	"testing"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/daptest"
	"github.com/luadbg/luadbg/dap/protocol"
)

func TestConsoleThatRunsACoroutineInvalidatesTheStacks(t *testing.T) {
	t.Parallel()
	s := stopAt(t, `
local co = coroutine.create(function()
  local n = 0
  for i = 1, 2 do n = n + 1 coroutine.yield() end
  error("done") --@died
end)
print(co) --@stop`)
	s.Console("x = 1")
	s.Await("invalidated")
	want(t, latest[godap.InvalidatedEventBody](t, s).Areas, []godap.InvalidatedAreas{"variables"})
	for _, status := range []string{"suspended", "suspended", "dead"} {
		s.Console("coroutine.resume(co)")
		s.Await("invalidated")
		want(t, latest[godap.InvalidatedEventBody](t, s).Areas, []godap.InvalidatedAreas{"variables", "threads", "stacks"})
		want(t, daptest.Ask[protocol.HandlersBody](s, protocol.RequestHandlers, args{"threadId": 2}).Status, status)
	}
	want(t, daptest.Selected(s.Stack(2)).Line, s.Place("died").Line)
}

func TestErrorInAStringChunkHasItsRange(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, `load("local t = {}\nreturn 1 + t.a.b")()`)
	s.Await("stopped")
	at := latest[protocol.StoppedBody](t, s).Error.Location
	want(t, []int{at.Source.SourceReference, at.Line, at.Column, at.EndColumn}, []int{s.Frame().Source.SourceReference, 2, 12, 17})
}
