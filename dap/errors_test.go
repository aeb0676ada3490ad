package dap_test

import (
	"strings"
	"testing"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/daptest"
	"github.com/luadbg/luadbg/dap/protocol"
)

func catching(t *testing.T, script string, filters ...string) *daptest.Session {
	t.Helper()
	s := daptest.Load(t, script)
	s.Catch(filters...)
	s.Run()
	return s
}

// chain returns each error's state and message, newest first.
func chain(s *daptest.Session) []string {
	return each(daptest.Ask[protocol.ErrorsBody](s, protocol.RequestErrors, nil).Errors, func(e protocol.ErrorInfo) string { return e.State + " " + e.Message })
}

func TestUncaughtErrorStopsAtTheLinkThatFailed(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, `
local function city(a)
  local guard <close> = setmetatable({}, {__close = function() print("closed") end})
  return a.b.c.d --@raise
end
city({b = {}})`)
	failure := s.WantStop("exception", "raise").Error
	want(t, []string{failure.Expression, failure.Culprit, failure.CaughtBy}, []string{"a.b.c.d", "a.b.c", ""})
	want(t, []int{s.Frame().Column, s.Frame().EndColumn}, []int{10, 17})
	s.WantValue("a", "{b = {}}")
	want(t, s.Output(), "")
	info := daptest.Ask[godap.ExceptionInfoResponseBody](s, "exceptionInfo", args{"threadId": 1})
	want(t, info.BreakMode, "unhandled")
	want(t, info.Description, s.Label("raise")+": attempt to index a nil value (field 'c')")
	s.Continue()
	want(t, s.AwaitExit(), 1)
	daptest.WantAll(t, s.Output(), "closed", info.Description, "stack traceback")
}

func TestErrorIsInTheLoadedTextOnceItsFileIsEdited(t *testing.T) {
	t.Parallel()
	const script = `error("broke") --@raise`
	s := daptest.Debug(t, script)
	s.WantStop("exception", "raise")
	s.Write("main.lua", "-- a new line\n"+script)
	s.Break("raise")
	at := daptest.Ask[protocol.ErrorsBody](s, protocol.RequestErrors, nil).Errors[0].Location
	want(t, at.Line, 1)
	want(t, daptest.Ask[godap.SourceResponseBody](s, "source", args{"source": at.Source}).Content, script)
}

func TestErrorsNameTheirCulprit(t *testing.T) {
	t.Parallel()
	s := catching(t, `
local t, n = {list = {}}, 1
pcall(function() return n + t.missing * 2 end)
pcall(function() return "a" .. t.list .. "b" end)
pcall(function() return t.list:nothing(1) end)
pcall(function() t.list[n].x = 1 end)
pcall(function() return #t.size end)`, protocol.FilterCaught)
	for _, culprit := range []string{"t.missing", "t.list", "t.list:nothing", "t.list[n]", "t.size"} {
		s.Await("stopped")
		want(t, s.Stop.Error.Culprit, culprit)
		s.Continue()
	}
}

const threeFates = `
pcall(function()
  error({code = 404}) --@caught
end)
coroutine.resume(coroutine.create(function()
  error({code = 500}) --@coroutine
end))
pcall(coroutine.wrap(function()
  error({code = 410}) --@wrapped
end))
coroutine.wrap(function()
  local alive = true
  error({code = 418}) --@uncaught
end)()`

func TestFiltersChooseErrorsByTheirFate(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		filters []args
		codes   string
	}{
		"none":      {[]args{}, ""},
		"uncaught":  {[]args{{"filterId": "uncaught"}}, "418"},
		"caught":    {[]args{{"filterId": "caught"}}, "404 410"},
		"coroutine": {[]args{{"filterId": "coroutine"}}, "500"},
		"conditions": {[]args{
			{"filterId": "caught", "condition": "err.code > 404"}, {"filterId": "coroutine", "condition": "err.code < 0"}, {"filterId": "uncaught", "condition": "alive"},
		}, "410 418"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := daptest.Load(t, threeFates)
			s.Do("setExceptionBreakpoints", args{"filters": []string{}, "filterOptions": test.filters})
			want(t, strings.Join(valuesAtStops(s, "err.code"), " "), test.codes)
		})
	}
}

func TestErrorThroughWrapIsUncaughtWhereItWasRaised(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, threeFates)
	want(t, s.WantStop("exception", "uncaught").Text, "{code = 418}")
	wantRows(t, s.Open("Locals"), "alive = true")
	wantRows(t, s.Open("Error", "(error)"), "code = 418")
	s.Continue()
	want(t, s.AwaitExit(), 1)
}

func TestSkipFilesNarrowFiltersToTheUsersCode(t *testing.T) {
	t.Parallel()
	s := daptest.New(t)
	s.Write("vendor/runner.lua", `
pcall(require, "optional")
coroutine.resume(coroutine.create(error))
return {run = function(f) pcall(f) end, check = function(ok) assert(ok, "failed") end}`)
	s.Write("main.lua", `
local runner = require "vendor.runner"
runner.run(function()
  runner.check(false) --@check
end)
pcall(require, "optional")`)
	s.Launch(args{"skipFiles": []string{"vendor"}})
	s.Catch(protocol.FilterCaught, protocol.FilterCoroutine)
	s.Run()
	s.WantStop("exception", "check")
	s.Finish()
}

func TestHandlerChainCrossesCoroutines(t *testing.T) {
	t.Parallel()
	s := stopAt(t, `
local function guard() return setmetatable({}, {__close = function() end}) end
local function report(e) return e end
local function inner()
  local file <close> = guard() --@file
  local lock <close> = guard()
  return --@stop
end
local function producer()
  pcall(inner) --@pcall
end
local function worker()
  local socket <close> = guard()
  coroutine.wrap(producer)() --@wrap
end
xpcall(function() --@xpcall
  coroutine.resume(coroutine.create(worker)) --@resume
end, report)`)
	wantRows(t, s.Open("Error handlers"),
		"1 = pcall, at "+s.Label("pcall")+"; closes lock, file",
		"2 = wrap of producer #3, at "+s.Label("wrap")+" (passes the error on)",
		"3 = resume of worker #2, at "+s.Label("resume")+" (leaves socket unclosed)",
		"4 = xpcall with handler report, at "+s.Label("xpcall"),
		"5 = host call (the error is uncaught here)")
	handlers := daptest.Ask[protocol.HandlersBody](s, protocol.RequestHandlers, nil).Handlers
	want(t, each(handlers, func(h protocol.Handler) bool { return h.Catches }), []bool{true, false, true, true, false})
	want(t, handlers[0].Closes[1].Location.Line, s.Place("file").Line)
	want(t, valueIn(s, godap.StackFrame{Id: handlers[1].FrameID}, "socket"), "{}")
}

func TestStepsFollowAnErrorToItsCatcher(t *testing.T) {
	t.Parallel()
	s := catching(t, `
local function closer(name)
  return setmetatable({}, {__close = function()
    return name --@close
  end})
end
local function report(e)
  return "reported: " .. e --@handler
end
local function work()
  local a <close> = closer("a")
  local b <close> = closer("b")
  error("boom", 0) --@raise
end
local ok, message = xpcall(work, report) --@xpcall
print(message) --@after`, protocol.FilterCaught)
	want(t, s.WantStop("exception", "raise").Error.CaughtBy, "xpcall with handler report, at "+s.Label("xpcall"))
	s.Step("stepIn", "handler")
	wantRows(t, chain(s), "active boom")
	s.Step("next", "close")
	s.WantValue("name", `"b"`)
	s.Step("next", "close")
	s.WantValue("name", `"a"`)
	s.Step("next", "xpcall")
	wantRows(t, s.Open("Locals")[:2], "(return) = false", `(return 2) = "reported: boom"`)
	wantRows(t, chain(s))
	s.Step("next", "after")
}

func TestErrorsInFlightFormAChain(t *testing.T) {
	t.Parallel()
	s := catching(t, `
local function work()
  local guard <close> = setmetatable({}, {__close = function()
    pcall(function()
      error("probe", 0) --@probe
    end)
    error("second", 0) --@second
  end})
  error("first", 0) --@first
end
local _, cause = pcall(work)
pcall(function()
  error("unrelated", 0) --@unrelated
end)
local _, wrapped = pcall(function()
  error({cause = cause}) --@wrap
end)
error(wrapped) --@rethrow`, protocol.FilterCaught, protocol.FilterUncaught)
	s.WantStop("exception", "first")
	s.Go("continue", "exception", "probe")
	wantRows(t, chain(s), "active probe", "active first")
	s.Go("continue", "exception", "second")
	wantRows(t, chain(s), "active second", "superseded first")
	s.Go("continue", "exception", "unrelated")
	wantRows(t, chain(s), "active unrelated")
	s.Go("continue", "exception", "wrap")
	s.Go("continue", "exception", "rethrow")
	wantRows(t, chain(s), `active {cause = "second"}`, `caught {cause = "second"}`, "caught second", "superseded first")
	daptest.WantAll(t, s.Console(":errors"), "4. [superseded] first", "raised at "+s.Label("first"))

	details := daptest.Ask[godap.ExceptionInfoResponseBody](s, "exceptionInfo", args{"threadId": 1}).Details
	for range 3 {
		details = &details.InnerException[0]
	}
	want(t, details.Message, "first")
	daptest.WantAll(t, details.StackTrace, s.Label("first")+": in work")
}

func TestErrorInAMessageHandlerSupersedes(t *testing.T) {
	t.Parallel()
	s := catching(t, `
xpcall(function()
  error("first", 0) --@first
end, function(e)
  if e == "first" then
    error("second", 0) --@second
  end
end)`, protocol.FilterCaught)
	s.WantStop("exception", "first")
	s.Go("continue", "exception", "second")
	wantRows(t, chain(s), "active second", "superseded first")
	s.Finish()
}

func TestErrorOfANativeShowsItsArguments(t *testing.T) {
	t.Parallel()
	s := catching(t, `
pcall(function() error("no") end)
pcall(function() assert(false) end)
pcall(function() string.rep("x", {}) end)`, protocol.FilterCaught)
	for _, top := range []string{"function <main.lua:2>", "function <main.lua:3>"} {
		s.Await("stopped")
		want(t, s.Stack(1)[0].Name, top)
		s.Continue()
	}
	s.Await("stopped")
	want(t, s.Find(s.Stack(1)[0], "Locals", "(argument 2)").Value, "{}")
}

func TestEndlessMetamethodsCanBeInspected(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, `
local object = setmetatable({}, {__index = function(self, key)
  return self[key] --@recur
end})
print(object.x)`)
	daptest.WantAll(t, s.WantStop("exception", "recur").Text, "C stack overflow")
	s.WantValue("key:upper()", `"X"`)
}

func TestStackOverflowCanBeInspected(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, `
local function forever(n)
  return 1 + forever(n + 1) --@recur
end
forever(1)`)
	daptest.WantAll(t, s.WantStop("exception", "recur").Text, "stack overflow")
	s.WantValue("n > 1000, tostring(1)", `true, "1"`)
	want(t, s.Console("math.type(n)"), `"integer"`)
	want(t, len(s.Open("Error handlers")), 1)
	s.Continue()
	want(t, s.AwaitExit(), 1)
}
