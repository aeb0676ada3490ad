package dap_test

import (
	"bufio"
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/daptest"
	"github.com/luadbg/luadbg/testscripts/testenv"
)

func TestRequestNumberedZeroIsAnswered(t *testing.T) {
	t.Parallel()
	for _, request := range []string{
		`{"seq":0,"type":"request","command":"initialize","arguments":{"adapterID":"luadbg"}}`,
		`{"seq":0,"type":"request","command":"initialize","message":5}`,
		`{"seq":0,"type":"request"}`,
	} {
		var input strings.Builder
		_ = godap.WriteBaseMessage(&input, []byte(request))
		adapter := exec.Command(testenv.Binary(t), "dap")
		adapter.Stdin = strings.NewReader(input.String())
		output, _ := adapter.Output()
		content, _ := godap.ReadBaseMessage(bufio.NewReader(strings.NewReader(string(output))))
		if _, err := daptest.Validate(content); err != nil {
			t.Errorf("%s gave %s: %v", request, content, err)
		}
		daptest.WantAll(t, string(content), `"request_seq":0`)
	}
}

func TestNumbersStandForTextsInAConfiguration(t *testing.T) {
	t.Parallel()
	s := daptest.New(t)
	s.Write("1", `print(io.read(), os.getenv("PORT"), ...)`)
	s.Write("2", "input")
	s.Launch(args{
		"program": 1, "stdin": 2, "args": []any{3, "x", json.Number("18446744073709551615")}, "env": args{"PORT": 8080},
		"skipFiles": []any{2024}, "historyMemory": 64,
	})
	s.Run()
	want(t, s.AwaitExit(), 0)
	want(t, s.Output(), "input\t8080\t3\tx\t18446744073709551615\n")
}

func TestLineAndColumnZeroAreRealPlaces(t *testing.T) {
	t.Parallel()
	s := daptest.New(t)
	source := args{"path": s.Write("main.lua", "first = 1 second = 2\nprint(first)")}
	s.Initialize(args{"linesStartAt1": false, "columnsStartAt1": false})
	s.Launch()
	ask := func(command string, arguments args) string {
		return string(daptest.Ask[json.RawMessage](s, command, arguments))
	}
	daptest.WantAll(t, ask("breakpointLocations", args{"source": source, "line": 0, "endLine": 0}), `{"column":0,"line":0}`, `{"column":10,"line":0}`)
	places := []args{{"line": 0, "column": 0}, {"line": 0, "column": 10, "logMessage": "logged"}}
	daptest.WantAll(t, ask("setBreakpoints", args{"source": source, "breakpoints": places}), `"line":0`, `"column":0`, `"column":10`)
	s.Run()
	for range 2 {
		s.Await("stopped")
		daptest.WantAll(t, ask("stackTrace", args{"threadId": 1}), `"line":0`, `"column":0`)
		s.WantValue("first", "nil")
		daptest.WantAll(t, ask("completions", args{"text": "x\npri", "line": 1, "column": 3}), `"print"`)
		s.Do("restart", nil)
	}
	s.Await("stopped")
	s.Finish()
	want(t, s.Output("console"), "logged\n")
}
