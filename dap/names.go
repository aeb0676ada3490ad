package dap

// This file translates questions about the names at a place in a source.

import (
	"errors"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/hooks/debugger"
)

// WrittenAt says where an expression stands in a source. Its names then mean what they mean there.
type WrittenAt struct {
	Source *godap.Source `json:"source,omitempty"` // the frame's, unless given
	Line   *int          `json:"line,omitempty"`
	Column *int          `json:"column,omitempty"` // where the line first has the expression's first name, unless given
}

// writtenAt returns the zero Location if no place is given.
func (s *Server) writtenAt(place WrittenAt) (at debugger.Location, err error) {
	if place.Line == nil {
		return at, nil
	}
	at.Line = s.lineIn(*place.Line)
	if place.Column != nil {
		at.Column = *place.Column + shift(s.client.ColumnsStartAt1)
	}
	if at.Line < 1 || at.Column < 0 {
		return at, errors.New("there is no such line or column")
	}
	if place.Source != nil {
		at.Source, err = s.sourceIn(*place.Source)
	}
	return at, err
}
