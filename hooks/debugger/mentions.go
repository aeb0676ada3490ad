package debugger

// This file relates the names in a source to a frame's variables, for hovers and for values beside the lines.

import (
	"errors"
	"fmt"
	"slices"
	"sort"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// scopeAt returns the scope in which an expression is read: the frame's, or that of a place if at has a line.
func (s *Stop) scopeAt(frame engine.CallInfo, at Location, expression string) (inspect.Scope, error) {
	scope := inspect.Scope{State: s.state, Frame: luaFrame(frame)}
	if at.Line == 0 {
		return scope, nil
	}
	chunk, err := s.chunkOf(scope.Frame, at.Source)
	if err != nil {
		return scope, err
	}
	start, end := lineStart(chunk, at.Line), lineStart(chunk, at.Line+1)
	if start == end {
		return scope, fmt.Errorf("the source, as it was loaded, has no line %d", at.Line)
	}
	scope.At = inspect.Position{Chunk: chunk, Offset: start + int32(bytesIn(chunk.Text[start:end], at.Column-1))}

	words := wordsOf(expression)
	first := slices.IndexFunc(words, func(w word) bool { return w.Kind == inspect.NameToken })
	if first < 0 {
		return scope, nil
	}
	name := words[first].text()
	for _, w := range wordsOf(chunk.Text[start:end]) {
		here := inspect.Position{Chunk: chunk, Offset: start + int32(w.Start)}
		switch {
		case w.text() != name:
		case at.Column == 0 && here.IsVariable():
			scope.At = here
			return scope, nil
		case len(words) == 1 && here.Offset <= scope.At.Offset && scope.At.Offset < start+int32(w.End) && !here.IsVariable():
			return scope, fmt.Errorf("'%s' is not a variable here", name)
		}
	}
	return scope, nil
}

// chunkOf returns the text of a source: the frame's own, if it is in that source or none is given.
func (s *Stop) chunkOf(frame engine.CallInfo, source *Source) (*inspect.Chunk, error) {
	code, _ := inspect.Executing(frame)
	if p := code.Proto(); p != nil && (source == nil || source == s.d.sourceOf(p.Chunk)) {
		if p.Chunk.Text == "" {
			return nil, errors.New("this chunk was loaded from bytecode, so the names in its source cannot be looked up")
		}
		return p.Chunk, nil
	}
	if source == nil {
		return nil, errors.New("this frame has no source")
	}
	text, err := source.Text()
	if err != nil {
		return nil, err
	}
	main, err := inspect.Compile(text, "=source")
	if err != nil {
		return nil, fmt.Errorf("%s is not Lua that can be loaded", source.Name)
	}
	return main.Chunk, nil
}

// lineStart returns the length of the text for a line beyond its end.
func lineStart(chunk *inspect.Chunk, line int) int32 {
	return int32(sort.Search(len(chunk.Text), func(offset int) bool {
		at, _ := chunk.Position(int32(offset))
		return at >= line
	}))
}

// bytesIn returns how many bytes the first UTF-16 units of a text take.
func bytesIn(text string, count int) int {
	for offset, r := range text {
		if count <= 0 {
			return offset
		}
		count -= units(string(r))
	}
	return len(text)
}

// An InlineValue is the value of a variable that a line names.
type InlineValue struct {
	Location    Location // of the name
	Name, Value string
}

// maxInlineValues keeps minified code from swamping an editor.
const maxInlineValues = 2000

// InlineValues lists the locals and upvalues that a frame's function names between two lines, up to the current one.
// A variable is listed once for each line, at its last mention. Functions are left out, as their names say enough.
func (s *Stop) InlineValues(frame engine.CallInfo, firstLine, lastLine int) []InlineValue {
	code, _ := inspect.Executing(frame)
	p := code.Proto()
	if p == nil {
		return nil
	}
	lastLine = min(lastLine, s.d.lineOf(p, s.shownPC(frame)).Line)
	source := s.d.sourceOf(p.Chunk)
	previews := map[inspect.Variable]string{}
	listedOn := map[inspect.Variable]int{}
	var values []InlineValue
	for _, m := range slices.Backward(inspect.Mentions(frame, lineStart(p.Chunk, firstLine), lineStart(p.Chunk, lastLine+1))) {
		v := m.Variable
		line, _ := p.Chunk.Position(m.Start)
		if v.Value.Type() == engine.TypeFunction || listedOn[v] == line {
			continue
		}
		listedOn[v] = line
		if previews[v] == "" {
			previews[v] = s.describe("", "", frame, v.Value).Value
		}
		_, column := position(p.Chunk, m.Start)
		at := Location{Source: source, Line: line, Column: column, EndLine: line, EndColumn: column + len(v.Name)}
		values = append(values, InlineValue{at, v.Name, previews[v]})
		if len(values) == maxInlineValues {
			break
		}
	}
	slices.Reverse(values)
	return values
}
