package dap

// This file translates questions about the names at a place in a source.

import (
	"context"
	"errors"
	"math"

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

// RequestInlineValues takes InlineValuesArguments, and answers with an InlineValuesBody.
const RequestInlineValues = "luadbg/inlineValues"

// InlineValuesArguments choose some lines of a frame's function. A bound that is left out sets no limit.
type InlineValuesArguments struct {
	FrameID   int  `json:"frameId,omitempty"`
	FirstLine int  `json:"firstLine"`
	LastLine  *int `json:"lastLine,omitempty"`
}

// InlineValuesBody lists values to show beside the source, in its order.
type InlineValuesBody struct {
	Values []InlineValue `json:"values"`
}

// An InlineValue is the value of a variable that a line names.
type InlineValue struct {
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndColumn int    `json:"endColumn"`
	Name      string `json:"name"`
	Value     string `json:"value"`
}

func (s *stopState) inlineValues(_ context.Context, arguments InlineValuesArguments) (any, error) {
	frame, err := s.frame(arguments.FrameID)
	if err != nil {
		return nil, err
	}
	last := math.MaxInt32
	if arguments.LastLine != nil {
		last = s.lineIn(*arguments.LastLine)
	}
	body := InlineValuesBody{Values: []InlineValue{}}
	for _, v := range s.InlineValues(frame, s.lineIn(arguments.FirstLine), last) {
		at := v.Location
		body.Values = append(body.Values, InlineValue{s.lineOut(at.Line), s.columnOut(at.Column), s.columnOut(at.EndColumn), v.Name, v.Value})
	}
	return body, nil
}
