package dap_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/luadbg/luadbg/dap/daptest"
	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/testscripts/testenv"
)

func TestProgramSeesWhatAPlainRunSees(t *testing.T) {
	t.Parallel()
	s := daptest.Load(t, `
local function keys(t)
  local list = {}
  for key in pairs(t) do list[#list + 1] = tostring(key) end
  table.sort(list)
  return table.concat(list, " ")
end
print(arg[0], #arg, arg[-2], ...) --@first
print(select(2, coroutine.running()), debug.gethook())
print(keys(_G), keys(package.loaded), keys(debug.getregistry()), package.path)
local object = {}
print(select(2, pcall(error, object)) == object)
local events = {}
debug.sethook(function(event, line) events[#events + 1] = line or event end, "crl")
local function f() return debug.traceback("here") end
print(f())
debug.sethook()
print(table.concat(events, " "))
print(xpcall(function() return object.a.b end, debug.traceback))`, args{"args": []string{"a b", "-x"}})
	plain := exec.Command(testenv.Binary(t), "run", "main.lua", "a b", "-x")
	plain.Dir = s.Dir
	plain.Env = s.Environ()
	expected, err := plain.Output()
	s.Check(err)

	s.Break("first")
	s.Catch(protocol.FilterCaught)
	s.Run()
	for s.AwaitStopOrExit() {
		s.Do("stepIn", args{"threadId": s.Stop.ThreadId})
	}
	want(t, s.Output(), string(expected))
}

// The programs of testscripts/cases are the language's hardest corners.
func TestSteppingChangesNoProgramsOutput(t *testing.T) {
	t.Parallel()
	folder, _ := filepath.Abs("../testscripts/cases")
	for _, name := range []string{
		"coroutine_close", "debug_traceback", "error_in_message_handler", "gc_finalizer_order_resurrection",
		"hook_line_events", "nested_xpcall_chain", "yield_across_pcall_metamethods",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := daptest.New(t)
			expected, err := os.ReadFile(filepath.Join(folder, name+".out"))
			s.Check(err)
			s.Launch(args{"program": name + ".lua", "cwd": folder, "stopOnEntry": true})
			s.Catch(protocol.FilterCaught, protocol.FilterCoroutine)
			s.Run()
			for steps := 0; s.AwaitStopOrExit(); steps++ {
				if steps%4 == 0 {
					s.Threads()
					s.Open("Locals")
					s.Open("Error handlers")
				}
				if steps == 200 {
					s.Catch()
					s.Continue()
				} else {
					s.Do("stepIn", args{"threadId": s.Stop.ThreadId})
				}
			}
			want(t, s.Output("stdout"), string(expected))
		})
	}
}

func TestPromptAppearsAndInputArrives(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, `
io.write("name? ")
print("hello " .. io.read())
print(io.read("n"), io.read("a"))`)
	s.AwaitOutput("name? ")
	s.Do("evaluate", args{"expression": ":input Ada L.", "context": "repl"})
	s.Do(protocol.RequestInput, args{"text": "42 rest", "close": true})
	want(t, s.AwaitExit(), 0)
	want(t, s.Output(), "name? hello Ada L.\n42\t rest\n")
}

func TestStreamsCannotDisturbTheProtocol(t *testing.T) {
	t.Parallel()
	needUnix(t)
	s := stopAt(t, `
io.write("Content-Length: 5\r\n\r\n")
os.execute("echo child; echo complaint >&2")
io.stdout:write("\xE6\x97") io.stdout:flush() io.stdout:write("\xA5 caf\xE9\n")
io.output("log.txt") io.write("to the file")
io.stderr:write("last")
io.close() --@stop`)
	want(t, s.Output("stdout"), "Content-Length: 5\r\n\r\nchild\n日 caf\uFFFD\n")
	want(t, s.Output("stderr"), "complaint\nlast")
	s.Finish()
}

func TestOutputPrecedesStopsAndTheExit(t *testing.T) {
	t.Parallel()
	s := stopAt(t, `
io.stdout:setvbuf("full")
for i = 1, 20000 do io.write(i, "\n") end
io.write(("x"):rep(5 << 20)) --@stop
os.exit(3)`)
	want(t, strings.Count(s.Output(), "\n"), 20000)
	s.Continue()
	want(t, s.AwaitExit(), 3)
	want(t, strings.Count(s.Output(), "x"), 5<<20)
}

func TestFloodOfOutputDelaysNoRequest(t *testing.T) {
	t.Parallel()
	s := daptest.Debug(t, `while true do print("flood") end --@flood`)
	s.AwaitOutput("flood")
	s.Threads()
	s.Do("pause", args{"threadId": 1})
	s.WantStop("pause", "flood")
}
