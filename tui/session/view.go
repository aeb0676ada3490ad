package session

// This file declares what a front end shows.

import (
	"fmt"
	"strings"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/tui/source"
	"github.com/luadbg/luadbg/tui/text"
)

// A State is what the program is doing.
type State uint8

// The states.
const (
	Running State = iota
	Stopped
	Ended
)

// A View is everything that is known at one moment. The worker replaces its slices and maps, and never changes them.
type View struct {
	Name     string
	State    State
	ExitCode int
	Moment

	// Shown is the source that the user was last taken to.
	Shown Shown
	// Marks are the line and instruction breakpoints, for gutters.
	Marks       []Mark
	Breakpoints []Row
	Watches     []Row

	// Timeline is that of the last stop, or nil if nothing is recorded.
	Timeline *protocol.Timeline
	// Answer is the last one, which lasts for the run. Answers counts them.
	Answer  *Answer
	Answers int

	AdapterCommands []protocol.Command

	failed bool // whether the present is a stop at an uncaught error
}

// A Moment is the part of a View that ends when the program goes on.
type Moment struct {
	Stop protocol.StoppedBody
	// Reason says in a line why the program stopped.
	Reason string
	// Thread is the selected coroutine, and Frame the selected one of its Frames.
	Thread     int
	ThreadName string
	Frames     []Frame
	Frame      int
	// Inline has the values to show beside lines of the selected frame.
	Inline map[int]text.Line

	Variables, Stack, Handlers, Coroutines, Bytecode, Registers []Row

	firstFrame int // the one that was selected for the user
	allFrames  int // how deep the stack is, as far as the adapter says
	scopes     []godap.Scope
}

// A Frame is a call that has not returned.
type Frame struct {
	ID    int
	Name  string
	Place Place  // zero for a native
	label string // what stands between it and the frame before, such as a resume
}

// Selected returns the selected frame, which is zero if there is none.
func (m *Moment) Selected() Frame {
	if m.Frame < len(m.Frames) {
		return m.Frames[m.Frame]
	}
	return Frame{}
}

// SelectedCoroutine names the coroutine that the selected frame runs in, which may be a resumer. It is "" for the main one.
func (m *Moment) SelectedCoroutine() string {
	name := m.ThreadName
	for _, frame := range m.Frames[:min(m.Frame+1, len(m.Frames))] {
		if resumer, resumed := strings.CutPrefix(frame.label, "resumed by "); resumer == "main" {
			name = ""
		} else if resumed {
			name = asCoroutine(resumer)
		}
	}
	return name
}

// AtStop reports whether the selected frame is where the program stopped.
func (m *Moment) AtStop() bool { return m.Thread == m.Stop.ThreadId && m.Frame == m.firstFrame }

// A Place is a line of a source, or an instruction.
type Place struct {
	Source       godap.Source
	Line, Column int
	Address      string
}

type sourceKey struct {
	path      string
	reference int
}

func (p Place) key() sourceKey {
	if p.Source.SourceReference == 0 {
		return sourceKey{path: p.Source.Path}
	}
	return sourceKey{reference: p.Source.SourceReference}
}

// SameSource reports whether two places lie in one file or chunk.
func (p Place) SameSource(other Place) bool { return p.key() == other.key() && p.key() != sourceKey{} }

// String is the short form, without folders.
func (p Place) String() string {
	if p.Line == 0 {
		return ""
	}
	name := p.Source.Name
	if path := p.Source.Path; path != "" {
		name = path[strings.LastIndexAny(path, `/\`)+1:]
	}
	return fmt.Sprintf("%s:%d%s", name, p.Line, versionNote(p.Source))
}

// PlaceOf returns the start of a location, which may be nil.
func PlaceOf(location *protocol.Location) Place {
	if location == nil {
		return Place{}
	}
	return Place{Source: location.Source, Line: location.Line}
}

// WithoutPlace returns the first line of an error's message, for showing beside the line that the message names.
func WithoutPlace(message string, line int) string {
	message, _, _ = strings.Cut(message, "\n")
	if _, rest, placed := strings.Cut(message, fmt.Sprintf(":%d: ", line)); placed {
		return rest
	}
	return message
}

// Shown is a source and a line in it. Visit grows whenever the user is taken there.
type Shown struct {
	Place
	Title   string
	File    *source.File // nil if it cannot be read
	Problem string       // why not
	Visit   int
}

// A Mark is a breakpoint as a gutter shows it.
type Mark struct {
	Place
	Active      bool
	Conditional bool
}

// A Row is a line of a pane, which the line prompt prints as it is.
type Row struct {
	Line    text.Line
	Depth   int
	Current bool
	Fold    Fold
	// Place is shown beside the row.
	Place Place
	// Code is a line of source to show below it.
	Code string
	// Expression names the row's value, and Value is how it reads.
	Expression, Value string
	// Open, Remove and Break are what Enter, Delete and the breakpoint key do. Any may be nil.
	Open, Remove, Break Job
}

// A Fold says whether a row has children, and whether they are shown.
type Fold uint8

// The folds.
const (
	Leaf Fold = iota
	Folded
	Unfolded
)

func (s *Session) printRows(rows []Row, otherwise string) error {
	if len(rows) == 0 {
		s.say(text.Dim, "%s", otherwise)
	}
	margin := ""
	for _, row := range rows {
		if row.Current {
			margin = "  "
		}
	}
	lines := make([]text.Line, len(rows))
	for i, row := range rows {
		lines[i] = text.Of(text.Accent, margin)
		if row.Current {
			lines[i] = text.Of(text.Accent, "> ")
		}
		lines[i] = lines[i].Add(text.Plain, strings.Repeat("  ", row.Depth)).Join(row.Line)
		if row.Place.Line > 0 && row.Place.Address == "" {
			lines[i] = lines[i].Add(text.Dim, " at "+s.spell(row.Place))
		}
	}
	s.front.Print(lines...)
	return nil
}
