package launch

// This file is the adapter's memory of breakpoints, which it sets again in a program that it has restarted.

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/internal/wire"
	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/hooks/source"
)

// A setting is the latest request for one group of breakpoints, and what they became.
type setting struct {
	request *wire.Message
	result  []protocol.Breakpoint
	text    *source.Text // the file that the request's lines were counted in, if it could be read
}

// settingKey returns "" for a request that is not part of the configuration.
func settingKey(request *wire.Message) string {
	switch request.Command {
	case "setBreakpoints":
		of := lineRequest(request).Source
		return fmt.Sprint("source ", of.SourceReference, of.Path)
	case "setFunctionBreakpoints", "setExceptionBreakpoints", "setDataBreakpoints", "setInstructionBreakpoints":
		return request.Command
	}
	return ""
}

// lineRequest returns the arguments of "setBreakpoints", and empty ones for any other request.
func lineRequest(request *wire.Message) (arguments godap.SetBreakpointsArguments) {
	if request.Command == "setBreakpoints" {
		_ = request.Decode(&arguments) // the program refuses what is malformed
		arguments.Breakpoints = protocol.RequestedBreakpoints(arguments)
		arguments.Lines = nil
	}
	return arguments
}

// remember numbers the breakpoints that no program has numbered.
func (a *adapter) remember(key string, request *wire.Message, text *source.Text, result []protocol.Breakpoint) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for i := range result {
		if result[i].Id == 0 {
			result[i].Id = a.lastID + 1
		}
		a.lastID = max(a.lastID, result[i].Id)
	}
	a.settings[key] = setting{request, result, text}
}

// awaitingRestart answers for some breakpoints while no program runs.
func awaitingRestart(request *wire.Message, count int) []protocol.Breakpoint {
	lines := lineRequest(request).Breakpoints
	result := make([]protocol.Breakpoint, max(count, len(lines)))
	for i := range result {
		result[i].Message = "it will bind when the program is restarted"
		result[i].Reason = "pending"
		if i < len(lines) {
			result[i].Line = &lines[i].Line
		}
	}
	return result
}

// restoreSettings drops the breakpoints that name things in the earlier run.
func (a *adapter) restoreSettings() {
	a.restoreUnsaved()
	a.mu.Lock()
	settings := maps.Clone(a.settings)
	a.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		s := settings[key]
		if key == "setDataBreakpoints" || key == "setInstructionBreakpoints" || lineRequest(s.request).Source.SourceReference > 0 {
			a.mu.Lock()
			delete(a.settings, key)
			a.mu.Unlock()
			a.announce("removed", s.result)
		} else {
			a.restore(s)
		}
	}
}

func (a *adapter) restore(s setting) {
	arguments := map[string]json.RawMessage{}
	if s.request.Decode(&arguments) != nil || arguments == nil {
		return
	}
	var ids []int
	for _, b := range s.result {
		ids = append(ids, b.Id)
	}
	lines := lineRequest(s.request)
	if now := a.readSource(lines.Source); s.text != nil && now != nil && len(lines.Breakpoints) == len(ids) {
		lines.Breakpoints, ids = a.followEdits(lines.Breakpoints, ids, s.text, now)
		arguments["breakpoints"] = wire.Encode(lines.Breakpoints)
	}
	arguments["luadbgIds"] = wire.Encode(ids)
	result, _ := a.process.call(s.request.Command, wire.Encode(arguments))
	var body protocol.BreakpointsBody
	_ = json.Unmarshal(result, &body) // empty if the process has died
	a.announce("changed", body.Breakpoints)
}

// followEdits moves breakpoints to where their lines are now, for a client that has not sent them since an edit.
// It leaves out those whose lines are gone, and tells the client of them.
func (a *adapter) followEdits(requested []godap.SourceBreakpoint, ids []int, then, now *source.Text) ([]godap.SourceBreakpoint, []int) {
	edits := source.Compare(then, now)
	kept := []godap.SourceBreakpoint{}
	var keptIDs []int
	for i, b := range requested {
		was := b.Line
		line, found := edits.Follow(was)
		b.Line = line
		if !found && was >= 1 && was <= then.Len() {
			gone := godap.Breakpoint{Id: ids[i], Message: "its line has been removed from the file"}
			a.announce("changed", []protocol.Breakpoint{{Breakpoint: gone, Line: &b.Line, Reason: "failed"}})
			continue
		}
		b.Column = source.MoveColumn(b.Column, then, was, now, line)
		kept = append(kept, b)
		keptIDs = append(keptIDs, ids[i])
	}
	return kept, keptIDs
}

func (a *adapter) announce(change string, breakpoints []protocol.Breakpoint) {
	for _, b := range breakpoints {
		a.editor.Emit("breakpoint", protocol.BreakpointEvent{Reason: change, Breakpoint: b})
	}
}
