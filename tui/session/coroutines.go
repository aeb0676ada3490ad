package session

// This file lists and selects coroutines.

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/tui/source"
	"github.com/luadbg/luadbg/tui/text"
)

// Above this many, coroutines are counted when the user stops stepping, and not at each step.
const manyCoroutines = 2000

func (st *stack) loadCoroutines(ctx context.Context) {
	all, err := st.client.Coroutines(ctx, protocol.CoroutinesArguments{Limit: 5})
	st.coroutines = all.Total
	st.view.Coroutines = coroutineRows(all, st.view.Thread)
	if err != nil {
		st.view.Coroutines = []Row{{Line: text.Of(text.Error, err.Error())}}
	}
	selected := protocol.Thread{Thread: godap.Thread{Id: st.view.Thread}}
	for _, group := range all.Groups {
		for _, thread := range group.Threads {
			if thread.Id == st.view.Thread {
				selected = thread
			}
		}
	}
	st.view.ThreadName = coroutineName(selected)
}

// coroutineName returns words such as "coroutine worker #3", or "" for the main thread.
func coroutineName(thread protocol.Thread) string {
	switch {
	case thread.Id == protocol.MainThread:
		return ""
	case thread.Function == "":
		return threadLabel(thread)
	}
	return "coroutine " + threadLabel(thread)
}

// threadLabel returns a thread's name without its status and place, such as "worker #3".
func threadLabel(thread protocol.Thread) string {
	name := cmp.Or(thread.Function, "coroutine")
	if thread.Id == protocol.MainThread {
		name = "main"
	}
	return fmt.Sprintf("%s #%d", name, thread.Id)
}

var statusRoles = map[string]text.Role{"running": text.String, "normal": text.Accent, "suspended": text.Number, "dead": text.Dim}

func coroutineRows(all protocol.CoroutinesBody, selected int) []Row {
	var rows []Row
	for _, group := range all.Groups {
		place := source.PlaceOf(group.Location)
		status := text.Of(statusRoles[group.Status], " "+group.Status)
		if group.Error != "" {
			status = text.Of(text.Error, " dead of an error")
		}
		for i, thread := range group.Threads {
			open := commandJob("coroutine ", thread.Id)
			rows = append(rows, Row{Line: text.Of(text.Plain, threadLabel(thread)).Join(status), Place: place, Current: thread.Id == selected, Open: open})
			if i == 0 && group.Error != "" {
				rows = append(rows, Row{Line: text.Of(text.Error, WithoutPlace(group.Error, place.Line)), Depth: 1, Open: open})
			}
		}
		if more := group.Count - len(group.Threads); more > 0 {
			rows = append(rows, Row{Line: text.Of(text.Dim, fmt.Sprintf("(%d more like it)", more))})
		}
	}
	return rows
}

func chooseCoroutine(ctx context.Context, s *Session, argument string) error {
	thread, err := number(strings.TrimPrefix(argument, "#"), s.view.Stop.ThreadId)
	if err == nil {
		err = s.stack.selectThread(ctx, thread)
	}
	if err != nil {
		return err
	}
	s.narrateFrame()
	if len(s.view.Frames) == 0 {
		s.out.say(text.Dim, "Coroutine %d has no frames.", thread)
	}
	return nil
}
