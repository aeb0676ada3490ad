package wire

// This file has what the adapter and the server agree on, which no editor sees.

import (
	"encoding/json"
	"errors"

	godap "github.com/google/go-dap"
)

// RequestOutput is an "output" event that the server sends as a request, so that it can wait until the adapter has passed it on.
const RequestOutput = "luadbg/output"

// MaxQueued is how many requests can wait behind one that is being answered.
const MaxQueued = 4096

// ErrCancelled has the message that the protocol prescribes for a cancelled request.
var ErrCancelled = errors.New("cancelled")

// DecodeArguments is Message.Decode for arguments that have been taken out of their request.
func DecodeArguments(command string, raw json.RawMessage, arguments any) error {
	request := Message{Command: command, Arguments: raw}
	return request.Decode(arguments)
}

// RefuseMalformed answers a message for which Read returned ErrMalformed.
func (c *Conn) RefuseMalformed(m *Message, err error) {
	if m.Command != "" {
		c.Respond(m, nil, err)
	} else {
		c.Emit("output", godap.OutputEventBody{Category: "console", Output: "luadbg: " + err.Error() + "\n"})
	}
}
