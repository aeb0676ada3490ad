package session

// This file lists and selects coroutines.

import (
	"context"
	"fmt"
	"strings"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/tui/text"
)

// Above this many, coroutines are counted when the user stops stepping, and not at each step.
const manyCoroutines = 2000

func (s *Session) loadCoroutines(ctx context.Context) {
	all, err := s.client.Coroutines(ctx, protocol.CoroutinesArguments{Limit: 5})
	s.coroutines, s.view.Coroutines = all.Total, s.coroutineRows(all, false)
	if err != nil {
		s.view.Coroutines = []Row{{Line: text.Of(text.Error, err.Error())}}
	}
	s.view.ThreadName = ""
	if s.view.Thread == mainThread {
		return
	}
	s.view.ThreadName = fmt.Sprint("coroutine #", s.view.Thread)
	for _, group := range all.Groups {
		for _, thread := range group.Threads {
			if thread.Id == s.view.Thread {
				s.view.ThreadName = asCoroutine(threadLabel(thread, group))
			}
		}
	}
}

const mainThread = 1

func asCoroutine(label string) string { return "coroutine " + strings.TrimPrefix(label, "coroutine ") }

// threadLabel returns a thread's name without its status and place.
func threadLabel(thread godap.Thread, group protocol.CoroutineGroup) string {
	label, _, _ := strings.Cut(strings.TrimPrefix(thread.Name, "[past] "), " ("+group.Status)
	if number := fmt.Sprint("#", thread.Id); !strings.Contains(label, number) {
		label += " " + number
	}
	return label
}

func (s *Session) coroutineRows(all protocol.CoroutinesBody, withOrigin bool) []Row {
	roles := map[string]text.Role{"running": text.String, "normal": text.Accent, "suspended": text.Number, "dead": text.Dim}
	var rows []Row
	for _, group := range all.Groups {
		status, place := text.Of(roles[group.Status], " "+group.Status), PlaceOf(group.Location)
		if group.Error != "" {
			status = text.Of(text.Error, " dead of an error")
		}
		if withOrigin && group.Created != nil {
			if place.Line > 0 {
				status, place = status.Add(text.Dim, " at "+s.spell(place)), Place{}
			}
			status = status.Add(text.Dim, ", created at "+s.spell(PlaceOf(group.Created)))
		}
		for i, thread := range group.Threads {
			rows = append(rows, Row{
				Line: text.Of(text.Plain, threadLabel(thread, group)).Join(status), Place: place,
				Current: thread.Id == s.view.Thread, Open: command("coroutine ", thread.Id),
			})
			if i == 0 && group.Error != "" {
				rows = append(rows, Row{Line: text.Of(text.Error, WithoutPlace(group.Error, PlaceOf(group.Location).Line)), Depth: 1, Open: command("coroutine ", thread.Id)})
			}
		}
		if more := group.Count - len(group.Threads); more > 0 {
			rows = append(rows, Row{Line: text.Of(text.Dim, fmt.Sprintf("(%d more like it)", more))})
		}
	}
	return rows
}

func (s *Session) listCoroutines(ctx context.Context, filter string) error {
	all, err := s.client.Coroutines(ctx, protocol.CoroutinesArguments{Filter: filter})
	if err != nil {
		return err
	}
	return s.printRows(s.coroutineRows(all, true), "No coroutine matches.")
}

func (s *Session) chooseCoroutine(ctx context.Context, argument string) error {
	thread, err := number(strings.TrimPrefix(argument, "#"), s.view.Stop.ThreadId)
	if err == nil {
		err = s.selectThread(ctx, thread)
	}
	if err != nil {
		return err
	}
	if s.narrateFrame(); len(s.view.Frames) == 0 {
		s.say(text.Dim, "Coroutine %d has no frames.", thread)
	}
	return nil
}
