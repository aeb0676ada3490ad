package breakpoint

// This file changes the list. Each change is sent to the adapter at once.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/luadbg/luadbg/dap/client"
	"github.com/luadbg/luadbg/tui/source"
)

// A List has a session's breakpoints. Number 0 is on uncaught errors, and is always there. One goroutine owns a List.
type List struct {
	client  *client.Client
	life    context.Context // the user cannot cancel a request, as then nobody would know what the adapter has
	sources *source.Store
	note    func(message string) // tells the user of a change that they did not ask for

	all        []Breakpoint
	lastNumber int
}

// NewList returns a List that has only number 0.
func NewList(life context.Context, c *client.Client, sources *source.Store, note func(message string)) *List {
	return &List{client: c, life: life, sources: sources, note: note, all: []Breakpoint{{Breakpoint: defaultCatch, Verified: true}}}
}

// All returns the breakpoints by number. The slice is valid until the next change.
func (l *List) All() []Breakpoint { return l.all }

// Numbered returns the breakpoint with a number, which must exist.
func (l *List) Numbered(number int) Breakpoint {
	return l.all[slices.IndexFunc(l.all, func(b Breakpoint) bool { return b.Number == number })]
}

// Put adds a breakpoint, or replaces the one that is on the same thing. It returns the number.
func (l *List) Put(b Breakpoint) (number int, err error) {
	l.anchor(&b)
	for i := range l.all {
		if l.all[i].group() == b.group() {
			l.followLine(&l.all[i]) // so that lines can be compared
		}
	}
	before := slices.Clone(l.all)
	index := slices.IndexFunc(l.all, b.sameTarget)
	if index < 0 {
		index = len(l.all)
		b.Number = l.lastNumber + 1
		l.all = append(l.all, b)
	} else {
		b.Number = l.all[index].Number
		l.all[index] = b
	}
	if err := l.send(b); err != nil {
		l.all = before
		return 0, err
	}
	b = l.all[index]
	if twin := slices.IndexFunc(l.all, b.sameTarget); twin != index { // it moved onto a line that has one
		l.all = before
		return l.Put(b)
	}
	l.lastNumber = max(l.lastNumber, b.Number)
	return b.Number, nil
}

// Remove deletes the chosen breakpoints. Number 0 is only disabled.
func (l *List) Remove(chosen func(Breakpoint) bool) error {
	var removed []Breakpoint
	for i, b := range l.all {
		if chosen(b) {
			removed = append(removed, b)
			l.all[i].Disabled = true
		}
	}
	l.all = slices.DeleteFunc(l.all, func(b Breakpoint) bool { return chosen(b) && b.Number != 0 })
	return l.sendGroups(removed)
}

// Change edits the chosen breakpoints.
func (l *List) Change(chosen func(Breakpoint) bool, edit func(*Breakpoint)) error {
	var changed []Breakpoint
	for i, b := range l.all {
		if chosen(b) {
			edit(&l.all[i])
			changed = append(changed, b)
		}
	}
	return l.sendGroups(changed)
}

// NewRun drops the breakpoints that were valid only for the run before a restart, and returns them.
func (l *List) NewRun() (dropped []Breakpoint) {
	var kept []Breakpoint
	for _, b := range l.all {
		if b.outlastsRun() {
			kept = append(kept, b)
		} else {
			dropped = append(dropped, b)
		}
	}
	l.all = kept
	return dropped
}

// Choose reads breakpoint numbers, or "all" for all but number 0.
func (l *List) Choose(argument string) (func(Breakpoint) bool, error) {
	if argument == "all" {
		return func(b Breakpoint) bool { return b.Number != 0 }, nil
	}
	words := strings.Fields(argument)
	for _, word := range words {
		if !slices.ContainsFunc(l.all, func(b Breakpoint) bool { return fmt.Sprint(b.Number) == word }) {
			return nil, fmt.Errorf("there is no breakpoint %s", word)
		}
	}
	return func(b Breakpoint) bool { return slices.Contains(words, fmt.Sprint(b.Number)) }, nil
}
