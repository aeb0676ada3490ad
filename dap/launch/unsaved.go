package launch

// This file is the adapter's memory of the texts that the editor has not saved, since breakpoints are counted in them.

import (
	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/internal/wire"
	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/hooks/source"
)

// fileOf returns the canonical path of a source, or "" if it is no file.
func fileOf(of godap.Source) string {
	if of.Path == "" || of.SourceReference > 0 {
		return ""
	}
	return source.Canonical(protocol.PathOfURI(of.Path))
}

func (a *adapter) rememberUnsaved(request *wire.Message) {
	var arguments protocol.UnsavedArguments
	if request.Decode(&arguments) != nil {
		return // the program refuses it
	}
	path := fileOf(arguments.Source)
	if path == "" || arguments.Text == nil {
		delete(a.unsaved, path)
		return
	}
	a.unsaved[path] = arguments
}

// sendEnclosedUnsaved makes a request of the "unsaved" in a "setBreakpoints". It does not wait, as the program may be busy.
func (a *adapter) sendEnclosedUnsaved(request *wire.Message) {
	var arguments struct {
		Source  godap.Source
		Unsaved *protocol.UnsavedArguments
	}
	if request.Decode(&arguments) != nil || arguments.Unsaved == nil {
		return
	}
	arguments.Unsaved.Source = arguments.Source
	enclosed := &wire.Message{Type: wire.Request, Command: protocol.RequestUnsaved, Arguments: wire.Encode(arguments.Unsaved)}
	a.rememberUnsaved(enclosed)
	a.process.send(enclosed, func(*wire.Message) {})
}

func (a *adapter) restoreUnsaved() {
	for _, arguments := range a.unsaved {
		_, _ = a.process.call(protocol.RequestUnsaved, wire.Encode(arguments)) // if the process has died, its end is reported
	}
}

// readSource returns a file's text as the editor has it, or nil for what is no readable file.
func (a *adapter) readSource(of godap.Source) *source.Text {
	path := fileOf(of)
	if path == "" {
		return nil
	}
	if text := a.unsaved[path].Text; text != nil {
		return source.NewText(*text, "@"+of.Path)
	}
	content, err := source.ReadScript(path)
	if err != nil {
		return nil
	}
	return source.NewText(content, "@"+of.Path)
}
