package dap_test

// These tests are about the lines on which breakpoints and steps stop. testscripts/lines checks that at large.

import (
	"testing"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/daptest"
)

const leavingEarly = `
for i = 1, 3 do --@loop
  if i == 2 then --@if
    break --@break
  end
  print(i) --@print
end
print("done") --@done`

func TestBreakpointOnBreakStopsOnlyWhenThatRuns(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, leavingEarly, "break")
	s.WantStop("breakpoint", "break")
	s.WantValue("i", "2")
	s.Step("next", "done")
	s.Go("reverseContinue", "breakpoint", "break")
	s.WantValue("i", "2")
	s.Finish()
}

func TestStepsSeeBreakInBothDirections(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, leavingEarly, "loop")
	s.WantStop("breakpoint", "loop")
	s.Step("next", "if", "print", "loop", "if", "break", "done")
	s.SetBreakpoints(s.Place("loop").Path) // the way back must now be searched for
	s.Step("stepBack", "break", "if", "loop", "print", "if", "loop")
}

func TestBreakpointWithoutCodeStaysInItsBlock(t *testing.T) {
	t.Parallel()
	s := daptest.Load(t, `
local function f(x)
  if x then
    --@before
    print "yes" --@yes
    --@after
  else
    print "no"
  end
  if x then
    --@empty
  end
  do return x end
  print "never" --@dead
end --@end
f(true)
f(false)`)
	for marker, reason := range map[string]string{
		"empty": "there is none in its block", "dead": "nothing leads to it", "end": "never gets to its end",
	} {
		b := s.Break(marker)[0]
		want(t, b.Verified, false)
		daptest.WantAll(t, b.Message, reason)
	}
	for marker, target := range map[string]string{"before": "the next code", "after": "the last code of its block"} {
		b := s.Break(marker)[0]
		want(t, b.Line, s.Place("yes").Line)
		daptest.WantAll(t, b.Message, target)
	}
	s.Run()
	s.WantStop("breakpoint", "yes")
	s.Finish()
}

func TestBreakpointOnAFurtherLineStopsThere(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, `
local n = --@start
  tonumber("1") --@first
  or error("no number") --@never
print(n) --@print`, "first", "never")
	s.WantStop("breakpoint", "first")
	s.Step("next", "print")
	s.Finish()
}

func TestStepOverYieldOfACoroutineThatIsClosedEndsAfterTheClose(t *testing.T) {
	t.Parallel()
	for name, closing := range map[string]string{
		"directly":             "coroutine.close(co)",
		"through pcall":        "pcall(coroutine.close, co)",
		"in another coroutine": "coroutine.wrap(function() coroutine.close(co) local _ = 1 end)()",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := daptest.Debug(t, `
local co = coroutine.create(function()
  coroutine.yield() --@yield
  print("never")
end)
coroutine.resume(co)
`+closing+` --@close
print("after") --@after`, "yield")
			s.WantStop("breakpoint", "yield")
			s.Step("next", "close")
			s.WantValue("coroutine.status(co)", `"dead"`)
			s.Finish()
		})
	}
}

func TestStepsTakeAFunctionAtItsFirstLineAndOnce(t *testing.T) {
	t.Parallel()
	s := daptest.Load(t, `
local function first() --@first
  return 1
end
function second() --@second
end
local handlers = { --@table
  on = function()
  end,
}
table.sort({}, function(a, b) --@sort
  return a < b
end)
handlers.off = function() --@field
end
print(first) --@last`, args{"stopOnEntry": true})
	s.Run()
	s.WantStop("entry", "first")
	s.Step("next", "second", "table", "sort", "field", "last")
	s.Break("first")
	s.Step("stepBack", "field", "sort", "table", "second")
}

func TestFunctionBreakpointsOnFieldsOfConstructors(t *testing.T) {
	t.Parallel()
	s := daptest.Load(t, `
local H = {
  on = function()
    return --@on
  end,
  ["off"] = function()
    return --@off
  end,
  keys = { up = function()
    return --@up
  end },
}
local Other = { on = function() end }
Other.on() H.on() H.off() H.keys.up()`)
	set := daptest.Ask[godap.SetBreakpointsResponseBody](s, "setFunctionBreakpoints", args{"breakpoints": []args{
		{"name": "H.on"}, {"name": "H.off"}, {"name": "H.keys.up"},
	}}).Breakpoints
	s.Run()
	for i, marker := range []string{"on", "off", "up"} {
		want(t, set[i].Verified, true)
		s.WantStop("function breakpoint", marker)
		s.Continue()
	}
	want(t, s.AwaitExit(), 0)
}
