package dap

// This file translates time travel.

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/internal/wire"
	"github.com/luadbg/luadbg/hooks/debugger"
	"github.com/luadbg/luadbg/hooks/history"
)

// The requests of time travel that luadbg adds, with their arguments and the body of their responses.
const (
	RequestStepBackIn  = "luadbg/stepBackIn"  // StepArguments → nothing
	RequestStepBackOut = "luadbg/stepBackOut" // StepArguments → nothing
	RequestGoTo        = "luadbg/goto"        // GoToArguments → nothing
	RequestTimeline    = "luadbg/timeline"    // nothing → Timeline
	RequestWhy         = "luadbg/why"         // Question → Answer
	RequestWrites      = "luadbg/writes"      // Question → Answer
)

// ReasonExit is that of the stop after a program's end, which the launch attribute "stopOnExit" asks for.
const ReasonExit = "exit"

// RecordArguments are the attributes of a launch or attach configuration that concern the history.
type RecordArguments struct {
	Record        *bool `json:"record,omitempty"`        // true unless given
	HistoryMemory int64 `json:"historyMemory,omitempty"` // in MiB
}

// maxHistoryMemory is the size of the largest arena, in MiB.
const maxHistoryMemory = 64 << 10

// budget returns the bytes for debugger.Options.
func (a RecordArguments) budget() (int64, error) {
	switch {
	case a.HistoryMemory < 0 || a.HistoryMemory > maxHistoryMemory:
		return 0, errors.New(`"historyMemory" is a number of MiB, from 1 to ` + strconv.Itoa(maxHistoryMemory))
	case a.Record != nil && !*a.Record:
		return 0, nil
	}
	return cmp.Or(a.HistoryMemory<<20, history.DefaultBudget), nil
}

// GoToArguments name a moment, by one of When and Output.
type GoToArguments struct {
	When   string  `json:"when,omitempty"`   // as the command :goto takes it
	Output *string `json:"output,omitempty"` // the last line of output that has this text,
	Skip   int     `json:"skip,omitempty"`   // after passing over so many that do
}

// A Timeline places a stop in the recorded history.
type Timeline struct {
	Position
	Past   bool    `json:"past"`
	Whole  bool    `json:"whole"` // it reaches back to where the recording began
	Reach  float64 `json:"reach"` // seconds of running time
	Marks  []Mark  `json:"marks"`
	Bytes  int64   `json:"bytes"`
	Budget int64   `json:"budget"`
}

// A Position is a point on a Timeline.
type Position struct {
	Share float64 `json:"share"` // from 0 at the start to 1 at the present
	Ago   float64 `json:"ago"`   // seconds of running time before the present
}

// A Mark is a moment that the user has named.
type Mark struct {
	Name string `json:"name"`
	Position
}

// A Question names a child of a reference or, without one, an expression in a frame.
// With no name, it is about the cause of the error that the program has stopped at.
type Question struct {
	Name               string `json:"name,omitempty"`
	VariablesReference int    `json:"variablesReference,omitempty"`
	FrameID            int    `json:"frameId,omitempty"`
	WrittenAt
}

// An Answer lists places in the past, newest first. Until the next Answer, their numbers from 1 are moments to go to.
type Answer struct {
	Subject    string        `json:"subject"`
	Value      string        `json:"value"`
	Entries    []AnswerEntry `json:"entries"`
	Conclusion string        `json:"conclusion,omitempty"`
	Text       string        `json:"text"` // all of it, as the console shows it
}

// An AnswerEntry is a line that a value passed through, or a write.
type AnswerEntry struct {
	Location *Location `json:"location,omitempty"` // absent for a write by the host
	Function string    `json:"function,omitempty"`
	Text     string    `json:"text,omitempty"` // the line's source
	Note     string    `json:"note,omitempty"`
	Value    string    `json:"value,omitempty"` // what a write stored
}

func (s *stopState) reverseContinue(context.Context, none) (any, error) {
	return nil, s.ReverseContinue()
}

func backStepper(direction debugger.Direction) func(*stopState, context.Context, StepArguments) (any, error) {
	return func(s *stopState, _ context.Context, arguments StepArguments) (any, error) {
		_, from, motion, err := s.motion(direction, arguments)
		if err != nil {
			return nil, err
		}
		return nil, s.StepBack(from, motion)
	}
}

func (s *stopState) restartFrame(_ context.Context, arguments FrameArguments) (any, error) {
	frame, err := s.frame(arguments.FrameID)
	if err != nil {
		return nil, err
	}
	return nil, s.RestartFrame(frame)
}

func (s *stopState) goTo(_ context.Context, arguments GoToArguments) (any, error) {
	var err error
	if arguments.Output != nil {
		err = s.GoToOutput(*arguments.Output, arguments.Skip)
	} else {
		err = s.GoTo(arguments.When)
	}
	s.announceDeparture()
	return nil, err
}

// announceDeparture tells the client that a request which it does not know to be a motion has ended the stop.
func (s *stopState) announceDeparture() {
	if s.Over() {
		s.conn.Emit("continued", godap.ContinuedEventBody{ThreadId: int(s.Thread().ID()), AllThreadsContinued: true})
	}
}

func position(p debugger.Position) Position { return Position{p.Share, p.Ago.Seconds()} }

// timeline returns nil if nothing is recorded.
func (s *stopState) timeline() *Timeline {
	line, recorded := s.Timeline()
	if !recorded {
		return nil
	}
	out := &Timeline{position(line.Position), line.Past, line.Whole, line.Reach.Seconds(), []Mark{}, line.Bytes, line.Budget}
	for _, m := range line.Marks {
		out.Marks = append(out.Marks, Mark{m.Name, position(m.Position)})
	}
	return out
}

func (s *stopState) currentTimeline(context.Context, none) (any, error) {
	if line := s.timeline(); line != nil {
		return line, nil
	}
	return nil, errors.New("nothing is recorded")
}

func (s *stopState) question(q Question) (question debugger.Question, err error) {
	question.Text = q.Name
	if question.At, err = s.writtenAt(q.WrittenAt); err != nil {
		return question, err
	}
	if question.Frame, err = s.frame(q.FrameID); err == nil && q.VariablesReference != 0 {
		question.Parent, err = lookUp[debugger.Node](s, q.VariablesReference)
	}
	return question, err
}

func asking(ask func(*debugger.Stop, context.Context, debugger.Question) (debugger.Answer, error)) handler {
	return interruptible(atStop(func(s *stopState, ctx context.Context, arguments Question) (any, error) {
		question, err := s.question(arguments)
		if err != nil {
			return nil, err
		}
		found, err := ask(s.Stop, ctx, question)
		body := Answer{found.Subject, found.Value, []AnswerEntry{}, found.Conclusion, found.String()}
		for _, e := range found.Entries {
			body.Entries = append(body.Entries, AnswerEntry{s.location(e.Location), e.Function, e.Text, e.Note, e.Value})
		}
		return body, err
	}))
}

// interruptible lets "pause" cancel a request.
func interruptible(handle handler) handler {
	return func(ctx context.Context, s *Server, request *wire.Message) {
		s.mu.Lock()
		s.console = request.Seq
		s.mu.Unlock()
		handle(ctx, s, request)
	}
}

const (
	searchProgress = "search"
	// progressInterval is also how long a search may take before it is shown.
	progressInterval = 250 * time.Millisecond
)

// A search is the progress of one, which belongs to the stopped program's goroutine.
type search struct {
	due   time.Time // zero unless one is under way
	shown bool
}

func (s listener) Searching(share float64) {
	switch now := time.Now(); {
	case !s.client.Progress:
	case share >= 1:
		if s.search.shown {
			s.conn.Emit("progressEnd", godap.ProgressEndEventBody{ProgressId: searchProgress})
		}
		s.search = search{}
	case s.search.due.IsZero():
		s.search.due = now.Add(progressInterval)
	case now.Before(s.search.due):
	case s.search.shown:
		s.search.due = now.Add(progressInterval)
		s.conn.Emit("progressUpdate", godap.ProgressUpdateEventBody{ProgressId: searchProgress, Percentage: int(100 * share)})
	default:
		s.search = search{now.Add(progressInterval), true}
		s.conn.Emit("progressStart", godap.ProgressStartEventBody{
			ProgressId: searchProgress, Title: "Replaying the past", Cancellable: true, Percentage: int(100 * share),
		})
	}
}
