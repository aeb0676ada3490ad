package server

// This file translates questions about the names at a place in a source.

import (
	"context"
	"errors"
	"math"

	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/hooks/locate"
)

// writtenAt returns the zero Location if no place is given.
func (s *Server) writtenAt(place protocol.WrittenAt) (at locate.Location, err error) {
	if place.Line == nil {
		return at, nil
	}
	at.Line = *place.Line
	if place.Column != nil {
		at.Column = *place.Column
	}
	if at.Line < 1 || at.Column < 0 {
		return at, errors.New("there is no such line or column")
	}
	if place.Source != nil {
		at.Source, err = s.sourceIn(*place.Source)
	}
	return at, err
}

func (s *stopState) inlineValues(_ context.Context, arguments protocol.InlineValuesArguments) (any, error) {
	frame, err := s.frame(arguments.FrameID)
	if err != nil {
		return nil, err
	}
	last := math.MaxInt32
	if arguments.LastLine != nil {
		last = *arguments.LastLine
	}
	body := protocol.InlineValuesBody{Values: []protocol.InlineValue{}}
	for _, v := range s.Values.InlineValues(frame, arguments.FirstLine, last) {
		at := v.Location
		body.Values = append(body.Values, protocol.InlineValue{
			Line:      at.Line,
			Column:    at.Column,
			EndColumn: at.EndColumn,
			Name:      v.Name,
			Value:     v.Value,
			Type:      v.Type,
		})
	}
	return body, nil
}
