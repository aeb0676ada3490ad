// This file has the flags of time travel.

package main

import (
	"github.com/spf13/pflag"

	"github.com/luadbg/luadbg/dap/protocol"
)

// takeRecording declares the flags, and returns a function that reads them once they are parsed.
func takeRecording(flags *pflag.FlagSet) func() protocol.RecordArguments {
	var memory byteSize
	off := flags.Bool("no-record", false, "keep no history, so that there is no stepping back")
	flags.Var(&memory, "history-memory", "let the history take up to `SIZE`, instead of 1G")
	return func() protocol.RecordArguments {
		const mebibyte = 1 << 20
		return protocol.RecordArguments{Record: new(!*off), HistoryMemory: (int64(memory) + mebibyte - 1) / mebibyte}
	}
}
