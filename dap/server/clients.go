package server

// This file announces a stop so that each editor acts on it.

import (
	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/protocol"
)

func (s *Server) announceStop(event protocol.StoppedBody) {
	switch s.client.ClientID {
	case protocol.ClientNeovim:
		// nvim-dap keeps its list of threads, names and all, until it hears of one that it does not know.
		for _, reason := range []string{"exited", "started"} {
			s.conn.Emit("thread", godap.ThreadEventBody{Reason: reason, ThreadId: event.ThreadId})
		}
	case protocol.ClientHelix:
		// Helix 25.07 makes a session the active one at the end of its first stop, too late to select the thread.
		if !s.hasStopped {
			s.conn.Emit("stopped", event)
		}
	}
	s.hasStopped = true
	s.conn.Emit("stopped", event)
}
