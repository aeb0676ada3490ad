package trace

// This file adds up calls and time for each function.

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
)

type summary struct{ totals map[identity]*total }

type total struct {
	identity
	calls      int64
	time, self time.Duration
}

func (s *summary) totalOf(f *function) *total {
	if s.totals == nil {
		s.totals = map[identity]*total{}
	}
	if s.totals[f.identity] == nil {
		s.totals[f.identity] = &total{identity: f.identity}
	}
	return s.totals[f.identity]
}

// open counts the call of the top frame. The time of a hidden one is its caller's own.
func (th *thread) open(f *frame) {
	f.owner = nil
	switch {
	case f.wanted:
		if th.active == nil {
			th.active = map[*total]int{}
		}
		f.owner = f.fn.total
		f.owner.calls++
		th.active[f.owner]++
	case len(th.frames) > 1:
		f.owner = th.frames[len(th.frames)-2].owner
	case th.resumer != nil && th.resumer.top() != nil:
		f.owner = th.resumer.top().owner
	}
}

// account adds the time of a call that has ended, unless it is inside another of the same function.
func (th *thread) account(f *frame, now time.Duration) {
	if total := f.fn.total; total != nil && f.wanted {
		th.active[total]--
		if th.active[total] == 0 {
			total.time += th.clock(now) - f.entered
		}
	}
}

// WriteSummary writes a table of the calls, total time and self time of each function that the filters
// let through. It needs Options.Summary, and is complete after Close.
func (t *Tracer) WriteSummary(w io.Writer) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.summary == nil {
		return errors.New("the tracer has gathered no summary")
	}
	timed := !t.options.NoTime
	totals := slices.SortedFunc(maps.Values(t.summary.totals), func(a, b *total) int {
		if timed && a.self != b.self {
			return cmp.Compare(b.self, a.self)
		}
		return cmp.Or(cmp.Compare(b.calls, a.calls), a.compare(b.identity))
	})
	var table strings.Builder
	row := func(calls any, total, self []byte, name string) {
		fmt.Fprintf(&table, "%10v", calls)
		if timed {
			fmt.Fprintf(&table, " %9s %9s", total, self)
		}
		fmt.Fprintf(&table, "  %s\n", name)
	}
	row("calls", []byte("total"), []byte("self"), "function")
	for _, f := range totals {
		if f.calls > 0 {
			row(f.calls, appendDuration(nil, f.time), appendDuration(nil, f.self), f.describe())
		}
	}
	_, err := io.WriteString(w, table.String())
	return err
}
