package protocol

// This file declares the requests about the names at a place in a source.

import godap "github.com/google/go-dap"

// WrittenAt says where an expression stands in a source. Its names then mean what they mean there.
type WrittenAt struct {
	Source *godap.Source `json:"source,omitempty"` // the frame's, unless given
	Line   *int          `json:"line,omitempty"`
	Column *int          `json:"column,omitempty"` // where the line first has the expression's first name, unless given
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
	Type      string `json:"type"`
}

// EvaluateArguments have the fields that go-dap lacks.
type EvaluateArguments struct {
	godap.EvaluateArguments
	WrittenAt
}
