package session

// This file keeps the user's breakpoints of every kind in one numbered list, and tells the adapter of them.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/tui/saved"
	"github.com/luadbg/luadbg/tui/source"
	"github.com/luadbg/luadbg/tui/text"
)

// A Breakpoint is on a line, an instruction, a function, a kind of error, or data.
type Breakpoint struct {
	saved.Breakpoint
	number     int
	place      Place
	basis      *source.File // the text that place is counted in, if it could be read
	expression string       // of a data breakpoint
	data       string       // the adapter's name for it

	id       int // the adapter's
	verified bool
	message  string
}

// A group is the breakpoints that one request replaces.
type group struct {
	request string
	source  sourceKey
}

func (b *Breakpoint) group() group {
	switch {
	case b.Function != "":
		return group{request: "function"}
	case b.Catch != "":
		return group{request: "exception"}
	case b.data != "":
		return group{request: "data"}
	case b.place.Address != "":
		return group{request: "instruction"}
	}
	return group{source: b.place.key()}
}

func (b *Breakpoint) onLine() bool { return b.group().request == "" }

func (b *Breakpoint) sameTarget(other Breakpoint) bool {
	return b.group() == other.group() && b.Function == other.Function && b.Catch == other.Catch && b.data == other.data &&
		b.place.Line == other.place.Line && b.place.Column == other.place.Column && b.place.Address == other.place.Address
}

func mapped[T any](breakpoints []*Breakpoint, convert func(*Breakpoint) T) []T {
	all := make([]T, len(breakpoints))
	for i, b := range breakpoints {
		all[i] = convert(b)
	}
	return all
}

// send tells the adapter of the group that a breakpoint is or was in.
func (s *Session) send(like Breakpoint) (err error) {
	var members []*Breakpoint
	for i := range s.breakpoints {
		b := &s.breakpoints[i]
		if b.group() != like.group() {
			continue
		}
		if !s.followLine(b) {
			s.disableRemoved(b)
		}
		if !b.Disabled {
			members = append(members, b)
		}
	}
	var answers []godap.Breakpoint
	switch like.group().request {
	case "function":
		answers, err = s.client.SetFunctionBreakpoints(s.life, mapped(members, func(b *Breakpoint) godap.FunctionBreakpoint {
			return godap.FunctionBreakpoint{Name: b.Function, Condition: b.Condition, HitCondition: b.Hits}
		}))
	case "exception":
		answers, err = s.client.SetExceptionBreakpoints(s.life, mapped(members, func(b *Breakpoint) godap.ExceptionFilterOptions {
			b.verified = true // unless the adapter answers otherwise
			return godap.ExceptionFilterOptions{FilterId: b.Catch, Condition: b.Condition}
		}))
	case "data":
		answers, err = s.client.SetDataBreakpoints(s.life, mapped(members, func(b *Breakpoint) godap.DataBreakpoint {
			return godap.DataBreakpoint{DataId: b.data, Condition: b.Condition, HitCondition: b.Hits}
		}))
	case "instruction":
		answers, err = s.client.SetInstructionBreakpoints(s.life, mapped(members, func(b *Breakpoint) godap.InstructionBreakpoint {
			return godap.InstructionBreakpoint{InstructionReference: b.place.Address, Condition: b.Condition, HitCondition: b.Hits}
		}))
	default:
		answers, err = s.client.SetBreakpoints(s.life, like.place.Source, mapped(members, func(b *Breakpoint) godap.SourceBreakpoint {
			return godap.SourceBreakpoint{Line: b.place.Line, Column: b.place.Column, Condition: b.Condition, HitCondition: b.Hits, LogMessage: b.Log}
		}))
	}
	for i, answer := range answers[:min(len(answers), len(members))] {
		s.bind(members[i], answer)
	}
	return err
}

func (s *Session) bind(b *Breakpoint, answer godap.Breakpoint) {
	b.id, b.verified, b.message = answer.Id, answer.Verified, answer.Message
	if b.onLine() && s.followLine(b) && answer.Verified && answer.Line > 0 && answer.Line != b.place.Line {
		b.place.Line, b.place.Column = answer.Line, 0
	}
}

func (s *Session) breakpointChanged(answer godap.Breakpoint) {
	for i := range s.breakpoints {
		if b := &s.breakpoints[i]; b.id == answer.Id && b.id != 0 {
			s.bind(b, answer)
		}
	}
}

// put adds a breakpoint, or replaces the one that is on the same thing.
func (s *Session) put(b Breakpoint) error {
	s.anchor(&b)
	for i := range s.breakpoints {
		if s.breakpoints[i].group() == b.group() {
			s.followLine(&s.breakpoints[i]) // so that lines can be compared
		}
	}
	before := slices.Clone(s.breakpoints)
	index := slices.IndexFunc(s.breakpoints, b.sameTarget)
	if index < 0 {
		index, b.number = len(s.breakpoints), s.lastNumber+1
		s.breakpoints = append(s.breakpoints, b)
	} else {
		b.number = s.breakpoints[index].number
		s.breakpoints[index] = b
	}
	if err := s.send(b); err != nil {
		s.breakpoints = before
		return err
	}
	if b.Function != "" && s.view.State == Stopped {
		// Before it answers any request, the stopped program looks the name up and sends what it has found.
		_, _ = s.client.Errors(s.life)
		s.flushOutput(s.life)
		s.handleEvents()
	}
	b = s.breakpoints[index]
	if twin := slices.IndexFunc(s.breakpoints, b.sameTarget); twin != index { // it moved onto a line that has one
		s.breakpoints = before
		return s.put(b)
	}
	s.lastNumber = max(s.lastNumber, b.number)
	s.save()
	if s.narrate || b.message != "" || b.group().request != "" || !b.place.SameSource(s.view.Shown.Place) { // no gutter shows it
		row := s.breakpointRow(b, true)
		row.Line[0].Text = fmt.Sprintf("Breakpoint %d: ", b.number)
		s.front.Print(row.Line)
	}
	return nil
}

func (s *Session) addBreak(ctx context.Context, argument string) (err error) {
	target, b := clauses(argument)
	switch {
	case target == "":
		if b.place = s.view.Selected().Place; b.place.Line == 0 {
			err = errors.New("say where: LINE, FILE:LINE or a function's name")
		}
	case strings.HasPrefix(target, "*"):
		b.place, err = s.instruction(ctx, target[1:])
	case namesFunction(target):
		b.Function = target
	default:
		b.place, err = s.parsePlace(target)
	}
	if err != nil {
		return err
	}
	return s.put(b)
}

var logPattern = regexp.MustCompile(`^(\d+|.+?:\d+)\s+(.+)$`)

func (s *Session) addLog(_ context.Context, argument string) error {
	parts := logPattern.FindStringSubmatch(argument)
	if parts == nil {
		return errors.New("usage: log PLACE MESSAGE [hit COUNT] [if COND]")
	}
	place, err := s.parsePlace(parts[1])
	if err != nil {
		return err
	}
	b := logClauses(parts[2])
	if b.Log == "" {
		return errors.New("a log point needs a message")
	}
	b.place = place
	return s.put(b)
}

func (s *Session) toggleBreak(_ context.Context, place Place) error {
	there := func(b Breakpoint) bool {
		return b.place.Address == place.Address && (place.Address != "" || s.lineIn(b, place.Source) == place.Line)
	}
	if slices.ContainsFunc(s.breakpoints, there) {
		return s.remove(there)
	}
	return s.put(Breakpoint{place: place})
}

func (s *Session) addWatch(ctx context.Context, argument string) error {
	expression, b := clauses(argument)
	info, err := s.client.DataBreakpointInfo(ctx, godap.DataBreakpointInfoArguments{Name: expression, FrameId: s.view.Selected().ID})
	if err != nil {
		return err
	}
	b.expression = expression
	if b.data, _ = info.DataId.(string); b.data == "" {
		return errors.New(cmp.Or(info.Description, "that cannot be watched"))
	}
	return s.put(b)
}

var filters = []string{protocol.FilterUncaught, protocol.FilterCaught, protocol.FilterCoroutine}

func (s *Session) addCatch(_ context.Context, argument string) error {
	filter, b := clauses(argument)
	if filter == "off" {
		return s.remove(func(b Breakpoint) bool { return b.Catch != "" && b.number != 0 })
	}
	if b.Catch = cmp.Or(filter, protocol.FilterCaught); !slices.Contains(filters, b.Catch) || b.Hits != "" {
		return errors.New("usage: catch [uncaught|caught|coroutine|off] [if COND]")
	}
	return s.put(b)
}

// remove deletes breakpoints. Number 0, on uncaught errors, is only ever disabled.
func (s *Session) remove(chosen func(Breakpoint) bool) error {
	var gone []Breakpoint
	for i, b := range s.breakpoints {
		if chosen(b) {
			gone, s.breakpoints[i].Disabled = append(gone, b), true
		}
	}
	s.breakpoints = slices.DeleteFunc(s.breakpoints, func(b Breakpoint) bool { return chosen(b) && b.number != 0 })
	s.save()
	return s.sendAll(gone)
}

// sendAll tells the adapter of each group that some breakpoints are in, once.
func (s *Session) sendAll(changed []Breakpoint) (err error) {
	sent := map[group]bool{}
	for _, b := range changed {
		if !sent[b.group()] {
			sent[b.group()], err = true, errors.Join(err, s.send(b))
		}
	}
	return err
}

// choose reads breakpoint numbers, or "all" for all but number 0.
func (s *Session) choose(argument string) (func(Breakpoint) bool, error) {
	if argument == "all" {
		return func(b Breakpoint) bool { return b.number != 0 }, nil
	}
	words := strings.Fields(argument)
	for _, word := range words {
		if !slices.ContainsFunc(s.breakpoints, func(b Breakpoint) bool { return fmt.Sprint(b.number) == word }) {
			return nil, fmt.Errorf("there is no breakpoint %s", word)
		}
	}
	return func(b Breakpoint) bool { return slices.Contains(words, fmt.Sprint(b.number)) }, nil
}

func (s *Session) deleteBreaks(_ context.Context, argument string) error {
	chosen, err := s.choose(argument)
	if err != nil {
		return err
	}
	return s.remove(chosen)
}

func (s *Session) clearBreak(_ context.Context, argument string) error {
	place, err := s.parsePlace(argument)
	there := func(b Breakpoint) bool {
		return b.Function == argument || err == nil && s.lineIn(b, place.Source) == place.Line
	}
	if !slices.ContainsFunc(s.breakpoints, there) {
		return fmt.Errorf("there is no breakpoint at %s", argument)
	}
	return s.remove(there)
}

func (s *Session) change(numbers string, edit func(*Breakpoint)) error {
	chosen, err := s.choose(numbers)
	if err != nil {
		return err
	}
	var changed []Breakpoint
	for i, b := range s.breakpoints {
		if chosen(b) {
			edit(&s.breakpoints[i])
			changed = append(changed, b)
		}
	}
	s.save()
	err = s.sendAll(changed)
	for _, b := range s.breakpoints {
		if chosen(b) && !b.Disabled && !b.verified && b.message != "" {
			s.say(text.Dim, "Breakpoint %d: %s", b.number, b.message)
		}
	}
	return err
}

func enabling(on bool) handler {
	return func(s *Session, _ context.Context, numbers string) error {
		return s.change(numbers, func(b *Breakpoint) { b.Disabled = !on })
	}
}

func (s *Session) condition(_ context.Context, argument string) error {
	number, condition := cutWord(argument)
	return s.change(number, func(b *Breakpoint) { b.Condition = condition })
}

// breakpointMarks gives those on lines by the lines of the shown text.
func (s *Session) breakpointMarks() []Mark {
	var marks []Mark
	for _, b := range s.breakpoints {
		place := b.place
		if b.onLine() {
			place = Place{Source: s.view.Shown.Source, Line: s.lineIn(b, s.view.Shown.Source)}
		}
		if place.Line > 0 {
			marks = append(marks, Mark{Place: place, Active: b.verified && !b.Disabled, Conditional: b.Condition+b.Hits+b.Log != ""})
		}
	}
	return marks
}

func (s *Session) breakpointRow(b Breakpoint, withFolders bool) Row {
	what := b.place.String()
	if withFolders {
		what = s.spell(b.place)
	}
	switch {
	case b.Function != "":
		what = "function " + b.Function
	case b.Catch != "":
		what = b.Catch + " errors"
	case b.data != "":
		what = "writes to " + b.expression
	case b.place.Address != "":
		what = "an instruction of " + what
	case b.place.Column > 0:
		what += fmt.Sprint(":", b.place.Column)
	}
	line := text.Of(text.Dim, fmt.Sprint(b.number, ": ")).Add(text.Plain, what)
	for _, clause := range [][2]string{{" hit ", b.Hits}, {" if ", b.Condition}, {" log ", b.Log}} {
		if clause[1] != "" {
			line = line.Add(text.Keyword, clause[0]).Add(text.Plain, clause[1])
		}
	}
	toggle := command("disable ", b.number)
	if b.Disabled {
		line, toggle = text.Of(text.Dim, line.String()+" (disabled)"), command("enable ", b.number)
	} else if b.message != "" || !b.verified {
		line = line.Add(text.Dim, " ("+cmp.Or(b.message, "pending")+")")
	}
	row := Row{Line: line, Open: visitCurrent(b.place), Remove: command("delete ", b.number), Break: toggle}
	if row.Open == nil {
		row.Open = toggle
	}
	return row
}

func (s *Session) breakpointRows() []Row {
	rows := make([]Row, len(s.breakpoints))
	for i, b := range s.breakpoints {
		rows[i] = s.breakpointRow(b, s.narrate)
	}
	return rows
}

func (s *Session) listBreakpoints(context.Context, string) error {
	return s.printRows(s.breakpointRows(), "")
}
