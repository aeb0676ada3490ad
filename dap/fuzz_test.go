package dap_test

// This file gives arbitrary requests to a Server in this process. Each must be answered, and none with a fault.

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/internal/wire"
	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/dap/server"
	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/engine/stdlib"
	"github.com/luadbg/luadbg/hooks/debugger"
)

const fuzzedProgram = `local list, text = { 1, 2.5, x = { "é\0" } }, ("ab"):rep(3000)
local function work(n, ...)
  local guard <close> = setmetatable({}, { __close = type })
  list.count = n + select("#", ...)
  coroutine.yield(load("return ...")(n))
  return list.y.z, text
end
for i = 1, math.huge do
  local co = coroutine.create(work)
  coroutine.resume(co, i, list)
  pcall(error, select(2, coroutine.resume(co)))
end`

// Each line of a seed is a command and its arguments.
var fuzzSeeds = []string{
	`scopes {"frameId":1}
variables {"variablesReference":1,"filter":"indexed","start":1,"count":2}
setVariable {"variablesReference":1,"name":"list","value":"{}"}
locations {"locationReference":1}`,
	`evaluate {"expression":"list.x","frameId":1,"context":"hover","format":{"hex":true}}
evaluate {"expression":"text","context":"clipboard"}
evaluate {"expression":"n = 1","context":"repl"}
evaluate {"expression":":coroutines work","context":"repl"}
completions {"text":"list.x","column":7,"line":1}
setExpression {"expression":"list[1]","value":"nil"}`,
	`setBreakpoints {"source":{"path":"s.lua"},"breakpoints":[{"line":6,"column":10,"condition":"n>1","hitCondition":"%2"},{"line":5,"logMessage":"{n}"}]}
breakpointLocations {"source":{"path":"s.lua"},"line":1,"endLine":9}
continue {"threadId":1}
source {"sourceReference":1}
loadedSources {}`,
	`dataBreakpointInfo {"name":"list.count","frameId":1}
setDataBreakpoints {"breakpoints":[{"dataId":"1","condition":"true"}]}
setFunctionBreakpoints {"breakpoints":[{"name":"work","hitCondition":">=2"}]}
continue {}`,
	`setExceptionBreakpoints {"filters":["caught"],"filterOptions":[{"filterId":"coroutine","condition":"err"}]}
luadbg/runTo {"source":{"path":"s.lua"},"line":11}
exceptionInfo {"threadId":2}
luadbg/errors {}
luadbg/handlers {"threadId":2}
luadbg/coroutines {"filter":"work","limit":1}`,
	`luadbg/bytecode {"frameId":1}
disassemble {"memoryReference":"0x100000000","instructionOffset":-2,"instructionCount":5,"offset":0}
setInstructionBreakpoints {"breakpoints":[{"instructionReference":"0x100000000","offset":1}]}
stepInTargets {"frameId":1}
stepIn {"threadId":2,"targetId":1,"granularity":"instruction"}
next {"threadId":2,"frameId":1}
stepOut {"threadId":1}
stackTrace {"threadId":2,"startFrame":1,"levels":2}`,
	`stepBack {"threadId":2}
reverseContinue {"threadId":1}
evaluate {"expression":":why n","context":"repl"}
cancel {"requestId":1}
threads [
initialize {}`,
}

func FuzzRequests(f *testing.F) {
	for _, seed := range fuzzSeeds {
		f.Add(seed)
	}
	script := filepath.Join(f.TempDir(), "s.lua")
	if err := os.WriteFile(script, []byte(fuzzedProgram), 0o600); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, requests string) {
		p := serveInProcess(t, script)
		p.ask("launch", "{}")
		p.ask("setBreakpoints", `{"source":{"path":"s.lua"},"breakpoints":[{"line":5}]}`)
		p.ask("configurationDone", "{}")
		if _, ok := p.await(isStop, fuzzPatience); !ok {
			t.Fatal("the program did not stop")
		}
		p.ask("stackTrace", `{"threadId":2}`)
		for line := range strings.Lines(requests) {
			command, arguments, _ := strings.Cut(line, " ")
			var decoded any
			_ = json.Unmarshal([]byte(arguments), &decoded) // the Server will refuse it
			if command == "disconnect" || strings.Contains(fmt.Sprint(decoded), "save") {
				t.Skip("it ends the session, or writes a file")
			}
			p.ask(command, arguments)
		}
	})
}

// A peer is the client of a Server in this process.
type peer struct {
	t        *testing.T
	script   string // what "s.lua" stands for
	conn     net.Conn
	messages chan wire.Message
	seq      int
}

const fuzzPatience = time.Minute

// serveInProcess serves fuzzedProgram, without the libraries that reach outside.
func serveInProcess(t *testing.T, script string) *peer {
	state, err := engine.New(engine.Options{MaxMemory: 8 << 20})
	if err != nil {
		t.Fatal(err)
	}
	state.SetCollector(engine.CollectorSettings{Stopped: true}) // or the checking build would do little else
	l := state.Main()
	if err := stdlib.New(stdlib.Options{}).Open(l, "_G", "coroutine", "table", "string", "math"); err != nil {
		t.Fatal(err)
	}
	if err := l.DoString("dofile, loadfile, print = nil"); err != nil {
		t.Fatal(err)
	}
	inspect.Share(state)

	var d *debugger.Debugger
	near, far := net.Pipe()
	ended := make(chan struct{})
	served := server.New(far, server.Lifecycle{
		Begin: func(given *debugger.Debugger, _ string, _ json.RawMessage) error { d = given; return nil },
		Configured: func() {
			go func() {
				defer close(ended)
				target := d.Bind(state)
				if l.Load(fuzzedProgram, "@"+script, "t") == nil {
					_ = l.PCall(0, 0, 0) // it ends by an error
				}
				target.Unbind()
			}()
		},
	})
	go served.Serve()

	p := &peer{t: t, script: script, conn: near, messages: make(chan wire.Message, 1024)}
	go func() {
		in := bufio.NewReader(near)
		for {
			content, err := godap.ReadBaseMessage(in)
			if err != nil {
				return
			}
			var m wire.Message
			if err := json.Unmarshal(content, &m); err != nil || bytes.Contains(content, []byte("internal error")) {
				t.Errorf("%v: %s", err, content)
			}
			if m.Type == wire.Response || m.Event == "stopped" {
				p.messages <- m
			}
		}
	}()
	t.Cleanup(func() {
		near.Close()
		for deadline := time.Now().Add(fuzzPatience); time.Now().Before(deadline); {
			state.Interrupt("the test is over")
			select {
			case <-ended:
				state.Close()
				return
			case <-time.After(time.Millisecond):
			}
		}
		t.Error("the program cannot be ended")
	})
	return p
}

func (p *peer) send(command, arguments string) {
	p.seq++
	arguments = strings.ReplaceAll(arguments, `"s.lua"`, string(wire.Encode(p.script)))
	content := fmt.Sprintf(`{"seq":%d,"type":"request","command":%s,"arguments":%s}`, p.seq, wire.Encode(command), arguments)
	if err := godap.WriteBaseMessage(p.conn, []byte(content)); err != nil {
		p.t.Fatal(err)
	}
}

// ask waits for an answer if one is due, and then for the program if that has set it going.
func (p *peer) ask(command, arguments string) {
	p.send(command, arguments)
	if !json.Valid([]byte(arguments)) {
		return
	}
	seq := p.seq
	isAnswer := func(m wire.Message) bool { return m.RequestSeq == seq }
	answer, ok := p.await(isAnswer, 200*time.Millisecond)
	if !ok { // the console may run for ever
		p.send("cancel", fmt.Sprintf(`{"requestId":%d}`, seq))
		answer, ok = p.await(isAnswer, fuzzPatience)
		if !ok {
			p.t.Fatalf("no answer to %s %s", command, arguments)
		}
	}
	moves := []string{"continue", "next", "stepIn", "stepOut", "stepBack", "reverseContinue", protocol.RequestRunTo}
	if answer.Err() == nil && slices.Contains(moves, command) {
		if _, ok := p.await(isStop, 5*time.Millisecond); !ok {
			p.send("pause", "{}")
			p.await(isStop, 200*time.Millisecond) // or else the program has ended
		}
	}
}

func isStop(m wire.Message) bool { return m.Event == "stopped" }

func (p *peer) await(wanted func(wire.Message) bool, patience time.Duration) (wire.Message, bool) {
	late := time.After(patience)
	for {
		select {
		case m := <-p.messages:
			if wanted(m) {
				return m, true
			}
		case <-late:
			return wire.Message{}, false
		}
	}
}
