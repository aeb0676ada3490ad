package dap

// This file is the adapter's side of attaching, which is a launch without the process.

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/endpoint"
	"github.com/luadbg/luadbg/dap/internal/wire"
	"github.com/luadbg/luadbg/hooks/debugger"
)

// AttachArguments are the attributes of an attach configuration.
type AttachArguments struct {
	Address     Address    `json:"address,omitempty"` // if empty, that of this user's only listening program
	Token       string     `json:"token,omitempty"`
	SourceMaps  SourceMaps `json:"sourceMaps,omitempty"`
	SkipFiles   []string   `json:"skipFiles,omitempty"`
	StopOnEntry bool       `json:"stopOnEntry,omitempty"` // for a program that is under way, pause it
	RecordArguments
}

// An Address is one that package endpoint takes. It is also read from a port's number.
type Address string

// UnmarshalJSON reads either form.
func (a *Address) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(a)) == nil {
		return nil
	}
	if json.Unmarshal(data, new(uint16)) != nil {
		return errors.New(`"address" must be a port, "HOST:PORT" or the path of a socket`)
	}
	*a = Address(data)
	return nil
}

// SourceMaps are written as {remote: local}. They are also read from lua-debug's [[remote, local]].
type SourceMaps []debugger.SourceMap

// MarshalJSON writes the first form.
func (m SourceMaps) MarshalJSON() ([]byte, error) {
	folders := map[string]string{}
	for _, pair := range m {
		folders[pair.Remote] = pair.Local
	}
	return json.Marshal(folders)
}

// UnmarshalJSON reads either form.
func (m *SourceMaps) UnmarshalJSON(data []byte) error {
	var folders map[string]string
	var pairs [][]string
	if json.Unmarshal(data, &folders) == nil {
		for _, remote := range slices.Sorted(maps.Keys(folders)) {
			pairs = append(pairs, []string{remote, folders[remote]})
		}
	} else if json.Unmarshal(data, &pairs) != nil || slices.ContainsFunc(pairs, func(pair []string) bool { return len(pair) != 2 }) {
		return errors.New(`"sourceMaps" must be like {"/the/program's/folder": "/your/folder"}`)
	}
	for _, pair := range pairs {
		*m = append(*m, debugger.SourceMap{Remote: pair[0], Local: pair[1]})
	}
	return nil
}

func decodeAttach(raw json.RawMessage, into *AttachArguments) error {
	return (&wire.Message{Command: "attach", Arguments: raw}).Decode(into)
}

// attach returns with a connection that waits for its configuration.
func (a *adapter) attach(ctx context.Context, raw json.RawMessage) error {
	var arguments AttachArguments
	if err := decodeAttach(raw, &arguments); err != nil {
		return err
	}
	socket, err := endpoint.Dial(ctx, string(arguments.Address), arguments.Token)
	if err != nil {
		return err
	}
	p := newProcess(a.editor, nil)
	p.socket = socket
	p.attached = true
	go p.serve()
	if err := p.begin(ctx, a.initialize, "attach", raw); err != nil {
		p.kill()
		return err
	}
	a.adopt(p, wire.Encode(arguments))
	return nil
}

// reportLostConnection has no exit code to give: the program was killed, or has stopped listening.
func (p *process) reportLostConnection() {
	if !p.quiet.Load() && p.launched.Load() {
		p.editor.Emit("output", godap.OutputEventBody{Category: "important", Output: "The program has ended, or closed the connection.\n"})
		p.editor.Emit("terminated", nil)
	}
}

// killAttached ends a program that the adapter did not start.
func (p *process) killAttached() {
	p.killed.Store(true)
	p.notify("disconnect", wire.Encode(godap.DisconnectArguments{TerminateDebuggee: true}))
	select {
	case <-p.done:
	case <-time.After(terminateTimeout):
	}
}
