package dap_test

import (
	"bufio"
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/daptest"
	"github.com/luadbg/luadbg/testscripts/testenv"
)

func TestResponsePrecedesItsStopAndReferencesExpire(t *testing.T) {
	t.Parallel()
	s := stopAt(t, "local t = {1} --@stop\nprint(t) --@second\nio.read()")
	frame := s.Frame()
	locals := s.Find(frame, "Locals").VariablesReference
	before := len(s.Transcript())
	s.Step("next", "second")
	wantRows(t, s.Transcript()[before:][:2], "response next", "event stopped")
	want(t, s.Stop.AllThreadsStopped, true)
	s.WantRefusal("variables", args{"variablesReference": locals}, "expired")
	s.WantRefusal("scopes", args{"frameId": frame.Id}, "expired")
	s.WantRefusal("exceptionInfo", args{"threadId": 1}, "no error")

	want(t, daptest.Ask[godap.ContinueResponseBody](s, "continue", args{"threadId": 1}).AllThreadsContinued, true)
	want(t, len(s.Threads()), 1)
	for _, command := range []string{"stackTrace", "next", "evaluate"} {
		s.WantRefusal(command, args{"threadId": 1}, "running")
	}
}

func TestNeovimIsMadeToListThreadsAtEachStop(t *testing.T) {
	t.Parallel()
	s := daptest.New(t)
	s.Write("main.lua", "print() --@stop")
	s.Initialize(args{"clientID": "neovim"})
	s.Launch(args{"stopOnEntry": true})
	s.Run()
	for _, reason := range []string{"exited", "started"} {
		daptest.WantAll(t, string(s.Await("thread").Body.(json.RawMessage)), reason)
	}
	s.WantStop("entry", "stop")
}

func TestEveryRequestSurvivesMissingAndOddArguments(t *testing.T) {
	t.Parallel()
	s := stopAt(t, "local t = {1}\nprint(t) --@stop")
	odd := []any{nil, args{}, "text", args{"breakpoints": []any{nil}, "source": args{"path": s.Dir}}}
	for _, n := range []int{-1, 1 << 40} {
		odd = append(odd, args{
			"threadId": 1, "variablesReference": s.Find(s.Frame(), "Locals", "t").VariablesReference, "source": args{"path": s.Place("stop").Path},
			"start": n, "count": n, "startFrame": n, "levels": n, "line": n, "column": n, "endLine": n, "limit": n,
			"memoryReference": "0x0", "instructionCount": n, "breakpoints": []args{{"line": n, "column": n}, {"line": 2, "column": n}},
		})
	}
	for command := range strings.FieldsSeq(`setBreakpoints setFunctionBreakpoints setInstructionBreakpoints setDataBreakpoints
		setExceptionBreakpoints breakpointLocations dataBreakpointInfo stepInTargets stackTrace scopes variables locations setVariable
		setExpression completions evaluate source disassemble cancel luadbg/handlers luadbg/coroutines luadbg/bytecode unheardOf`) {
		for _, arguments := range odd {
			if err := s.Try(command, arguments, nil); err != nil && strings.Contains(err.Error(), "internal error") {
				t.Errorf("%s %v: %v", command, arguments, err)
			}
		}
	}
	s.Finish()
}

func TestMalformedMessagesLeaveTheStreamUsable(t *testing.T) {
	t.Parallel()
	var input strings.Builder
	for _, message := range []string{
		`{not json`,
		`{"seq":1,"type":"request","command":"initialize","arguments":{"linesStartAt1":"yes"}}`,
		`{"seq":2,"type":"request","command":"unheardOf"}`,
		`{"seq":3,"type":"request","command":"launch","arguments":{"program":"{missing}.lua"}}`,
		`{"seq":4,"type":"request","command":"threads"}`,
	} {
		_ = godap.WriteBaseMessage(&input, []byte(message))
	}
	adapter := exec.Command(testenv.Binary(t), "dap")
	adapter.Env = daptest.New(t).Environ()
	adapter.Stdin = strings.NewReader(input.String())
	output, err := adapter.Output()
	if err != nil {
		t.Fatal(err)
	}
	var replies []godap.ErrorResponse
	in := bufio.NewReader(strings.NewReader(string(output)))
	for {
		content, err := godap.ReadBaseMessage(in)
		if err != nil {
			break
		}
		var reply godap.ErrorResponse
		if _, err := daptest.Validate(content); err != nil || json.Unmarshal(content, &reply) != nil {
			t.Fatalf("%s: %v", content, err)
		}
		replies = append(replies, reply)
	}
	want(t, each(replies, func(r godap.ErrorResponse) int { return r.Seq }), []int{1, 2, 3, 4, 5})
	want(t, slices.IndexFunc(replies, func(r godap.ErrorResponse) bool { return r.Success }), 4)
	want(t, replies[3].Body.Error.ShowUser, true)
}

func TestUnreadableStreamEndsTheAdapterWithAReason(t *testing.T) {
	t.Parallel()
	for _, input := range []string{"print('hello')\r\n\r\n", "Content-Length: 99999999\r\n\r\n"} {
		adapter := exec.Command(testenv.Binary(t), "dap")
		adapter.Env = daptest.New(t).Environ()
		adapter.Stdin = strings.NewReader(input)
		output, err := adapter.CombinedOutput()
		want(t, err != nil, true)
		daptest.WantAll(t, string(output), "cannot read the debug protocol")
	}
}
