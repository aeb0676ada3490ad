package command_test

// These tests give the verbs' outputs to the programs that users read them with.

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/luadbg/luadbg/testscripts/testenv"
)

const decoding = `local json = require "dkjson"
local function decode() return (json.decode('{"name": "Ada", "langs": ["Lua", 5.4]}')) end
local stop = arg[1] and os.clock() + arg[1]
repeat doc = decode() until not stop or os.clock() >= stop
print(doc.name)
`

// inFolder returns a function that runs a program beside a script which decodes with dkjson, and returns all its output.
func inFolder(t *testing.T) func(program string, args ...string) string {
	library := testenv.NeedFile(t, "/usr/share/lua/5.4/dkjson.lua", "lua-dkjson")
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "decode.lua"), []byte(decoding), 0o600); err != nil {
		t.Fatal(err)
	}
	return func(program string, args ...string) string {
		t.Helper()
		command := exec.Command(program, args...)
		command.Dir, command.Env = folder, append(os.Environ(), "LUA_PATH_5_4="+filepath.Dir(library)+"/?.lua")
		out, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%s %q: %v\n%s", program, args, err, out)
		}
		return string(out)
	}
}

func expect(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			t.Errorf("no %s in:\n%s", pattern, text)
		}
	}
}

func TestTraceOfDkjson(t *testing.T) {
	run := inFolder(t)
	text := run(testenv.Binary(t), "trace", "--no-time", "decode.lua")
	expect(t, text, `^Ada$`, `^    json\.decode\(str="\{\\"name\\": \\"Ada\\".* \{  \[decode.lua:2\]$`, `scanstring → "Lua", \d+$`, `^  \} decode → \{.*name="Ada"`)
	if again := run(testenv.Binary(t), "trace", "--no-time", "decode.lua"); again != text {
		t.Error("two runs gave different traces")
	}
}

func TestJqReadsTrace(t *testing.T) {
	jq, run := testenv.NeedProgram(t, "jq"), inFolder(t)
	run(testenv.Binary(t), "trace", "--format", "jsonl", "-o", "trace.jsonl", "decode.lua")
	got := run(jq, "-r", `select(.event == "return" and .name == "scanstring") | .values[0]`, "trace.jsonl")
	got = strings.Join(strings.Fields(got), " ")
	if got != `"name" "Ada" "langs" "Lua"` {
		t.Errorf("jq found %s", got)
	}
}

func TestPprofReadsProfiles(t *testing.T) {
	goTool, run := testenv.NeedProgram(t, "go"), inFolder(t)
	expect(t, run(testenv.Binary(t), "profile", "decode.lua", "0.3"), `in \d+ samples$`, `%  \w+ <.*dkjson.lua:\d+>$`)
	expect(t, run(goTool, "tool", "pprof", "-top", "-lines", "-cum", "luadbg.pprof"), `^Type: wall`, ` main chunk@decode.lua decode.lua:4$`, ` scan\w+ .*dkjson.lua:\d+$`)
	run(testenv.Binary(t), "profile", "--alloc", "decode.lua", "0.1")
	expect(t, run(goTool, "tool", "pprof", "-top", "luadbg.pprof"), `^Type: alloc_space`, `B .* scantable$`)
}

// In CI these are lcov 1.16 and 2.3, which refuses much that the first lets pass.
func TestGenhtmlReadsCoverage(t *testing.T) {
	for _, name := range []string{"genhtml", "genhtml2"} {
		t.Run(name, func(t *testing.T) { readCoverage(t, testenv.NeedProgram(t, name)) })
	}
}

func readCoverage(t *testing.T, genhtml string) {
	run := inFolder(t)
	table := run(testenv.Binary(t), "cover", "decode.lua")
	expect(t, table, `5/5 100.0% +1/1 100.0% +\d/\d .*  decode.lua$`)
	total := regexp.MustCompile(`(\d+)/(\d+) +\S+ +(\d+)/(\d+) +\S+ +(\d+)/(\d+) +\S+  total`).FindStringSubmatch(table)
	summary := run(genhtml, "--branch-coverage", "-o", "html", "lcov.info")
	expect(t, summary, total[1]+" of "+total[2]+" lines", total[3]+" of "+total[4]+" functions", total[5]+" of "+total[6]+" branches")
	if strings.Contains(summary, "WARNING") {
		t.Error(summary)
	}
}
