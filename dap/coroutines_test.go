package dap_test

import (
	"slices"
	"strings"
	"testing"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/daptest"
	"github.com/luadbg/luadbg/dap/protocol"
)

func threadNames(s *daptest.Session) []string {
	return each(s.Threads(), func(thread godap.Thread) string { return thread.Name })
}

const everyStatus = `
local function waiter(job, ...)
  coroutine.yield() --@yield
end
local function crasher(input)
  error("broke", 0) --@crash
end
local function fresh() --@fresh
end
local waiting = coroutine.create(waiter) --@created
local crashed, unstarted = coroutine.create(crasher), coroutine.create(fresh)
local finished = coroutine.create(fresh) --@finished
coroutine.resume(waiting, "mail", "extra") coroutine.resume(crashed, 13) coroutine.resume(finished)
local function inner()
  return --@stop
end
local function outer()
  coroutine.wrap(inner)() --@outer
end
coroutine.wrap(outer)() --@main
print(coroutine.status(waiting))`

func TestCoroutinesAreThreads(t *testing.T) {
	t.Parallel()
	s := stopAt(t, everyStatus)
	wantRows(t, threadNames(s),
		"inner #7 (running) at "+s.Label("stop"),
		"outer #6 (normal) at "+s.Label("outer"),
		"main (normal) at "+s.Label("main"),
		"waiter #2 (suspended) at "+s.Label("yield"),
		"crasher #3 (dead) at "+s.Label("crash")+": broke",
		"fresh #4 (suspended) at "+s.Label("fresh"),
		"coroutine #5 (dead) from "+s.Label("finished"))

	var ids []int
	for _, thread := range s.Threads() {
		for _, frame := range s.Stack(thread.Id) {
			s.Scopes(frame) // an editor asks for those of labels and natives too
			if thread.Id != 1 && thread.Id != 6 {
				want(t, slices.Contains(ids, frame.Id), false)
				ids = append(ids, frame.Id)
			}
		}
	}
	want(t, valueIn(s, daptest.Selected(s.Stack(2)), "job:upper(), ..."), `"MAIL", "extra"`)
	want(t, valueIn(s, daptest.Selected(s.Stack(3)), "input"), "13")
	s.Do("evaluate", args{"expression": "job = tostring(7)", "context": "repl", "frameId": daptest.Selected(s.Stack(2)).Id})
	want(t, valueIn(s, daptest.Selected(s.Stack(2)), "job"), `"7"`)
	s.WantRefusal("next", args{"threadId": 3}, "dead")
	s.WantRefusal("stackTrace", args{"threadId": 99}, "no thread 99")
	s.Finish()
	want(t, s.Output(), "suspended\n")
}

func TestRunningStackContinuesThroughItsResumers(t *testing.T) {
	t.Parallel()
	s := stopAt(t, everyStatus)
	frames := slices.DeleteFunc(s.Stack(s.Stop.ThreadId), func(frame godap.StackFrame) bool { return frame.PresentationHint == "subtle" })
	wantRows(t, frameNames(frames), "inner", "resumed by outer #6", "outer", "resumed by main", "main chunk")
	want(t, frames[1].PresentationHint, "label")
}

func TestCoroutineKeepsItsNameWhileItCloses(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, `
local guard = setmetatable({}, {__close = function()
  print("closing") --@closing
end})
local function sleeper(...)
  local held <close> = guard
  coroutine.yield()
end
local function crasher()
  local held <close> = guard
  error("crashed")
end
local asleep = coroutine.create(sleeper)
coroutine.resume(asleep, 1, 2)
coroutine.close(asleep)
pcall(coroutine.wrap(crasher))`, "closing")
	s.WantStop("breakpoint", "closing")
	daptest.WantAll(t, threadNames(s)[0], "sleeper #2 (running)")
	s.Go("continue", "breakpoint", "closing")
	daptest.WantAll(t, threadNames(s)[0], "crasher #3 (running)")
}

func TestCoroutineValueExpandsToItsStack(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, everyStatus, "main")
	s.WantStop("breakpoint", "main")
	wantRows(t, s.Open("Locals", "waiting"),
		"(status) = suspended", "(created) = "+s.Label("created"), "(frame 1) = coroutine.yield", "(frame 2) = waiter at "+s.Label("yield"))
	want(t, s.Open("Locals", "waiting", "(frame 2)")[0], `job = "mail"`)
	want(t, s.Find(s.Frame(), "Locals", "crashed", "(error)").Value, `"broke"`)
}

func TestManyCoroutinesAreCappedAndGrouped(t *testing.T) {
	t.Parallel()
	s := stopAt(t, `
local function reader(n)
  coroutine.yield() --@read
end
local function timer()
  coroutine.yield() --@sleep
end
local all, first = {}, coroutine.wrap(function()
  local a = 1 --@stop
  local b = 2 --@next
end)
for i = 1, 100000 do
  all[i] = coroutine.create(i % 1000 == 0 and timer or reader) --@create
  coroutine.resume(all[i], i)
end
first()`)
	listed := threadNames(s)
	want(t, len(listed), 102)
	daptest.WantAll(t, strings.Join(listed[:2], "\n"), "#2 (running)", "main (normal)")
	want(t, valueIn(s, daptest.Selected(s.Stack(3)), "n"), "1")

	all := daptest.Ask[protocol.CoroutinesBody](s, protocol.RequestCoroutines, nil)
	want(t, each(all.Groups, func(group protocol.CoroutineGroup) int { return group.Count }), []int{1, 1, 99_900, 100})
	daptest.WantAll(t, s.Console(":coroutines timer"),
		"100 of 100002 threads", "100  timer (suspended) at "+s.Label("sleep")+", created at "+s.Label("create"))
	s.Step("next", "next")
}

func TestLookingKeepsNothingAlive(t *testing.T) {
	t.Parallel()
	s := stopAt(t, `
local weak = setmetatable({}, {__mode = "v"})
local co, list = coroutine.create(function() coroutine.yield() end), {}
coroutine.resume(co)
weak[1], weak[2] = co, list
co, list = nil --@stop
collectgarbage()
print(weak[1], weak[2]) --@collected`)
	s.Scopes(daptest.Selected(s.Stack(s.Threads()[1].Id)))
	s.Console(":coroutines")
	s.Open("Locals", "co")
	watch(s, args{"name": "list.x", "frameId": s.Frame().Id}, args{})
	s.Break("collected")
	s.Go("continue", "breakpoint", "collected")
	want(t, len(s.Threads()), 1)
	s.Finish()
	want(t, s.Output(), "nil\tnil\n")
}

func TestCoroutinesAreFoundByAFunctionThatTheyAreIn(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, `local net = {}
local function wait() coroutine.yield() end
function net.call() wait() end
function net.sleep() wait() end
for i = 1, 5 do
  coroutine.wrap(function()
    if i > 2 then net.call() end --@call
    net.sleep()
  end)()
end
print "waiting" --@end`, "end")
	s.WantStop("breakpoint", "end")
	daptest.WantAll(t, s.Console(":coroutines suspended net.call"), "3 of 6 threads", "in net.call at "+s.Label("call"))
}
