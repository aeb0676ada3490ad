package travel

// This file asks the history where a value came from, and what has been written to a variable.

import (
	"context"

	"github.com/luadbg/luadbg/hooks/debugger/watch"
	"github.com/luadbg/luadbg/hooks/history/provenance"
	"github.com/luadbg/luadbg/hooks/locate"
	"github.com/luadbg/luadbg/hooks/preview"
	"github.com/luadbg/luadbg/hooks/scene"
)

// maxWrites is as many as fit on a few screens.
const maxWrites = 50

// An Answer is a list of places in the past, newest first. GoTo takes their numbers, from 1, until the next Answer.
type Answer struct {
	Subject, Value string
	Entries        []Entry
	Conclusion     string
}

// An Entry is a line that a value passed through, or a write.
type Entry struct {
	Location locate.Location // without a Source for a write by the host
	Function string
	Text     string // of that line
	Note     string
	Value    string // what a write stored
}

// Why follows a value back to where it was made.
func (p *Past) Why(ctx context.Context, subject provenance.Subject) (Answer, error) {
	answer := p.newAnswer(subject)
	explanation, err := provenance.Why(ctx, p.Recording, subject, p.searching)
	p.listener.Searching(1)
	for _, hop := range explanation.Hops {
		p.list(&answer, hop.Site, hop.Note, "")
	}
	answer.Conclusion = explanation.Origin
	return answer, err
}

// Writes lists the last writes to a variable or a field. Datum, if not nil, is the same field as a data breakpoint sees it.
func (p *Past) Writes(ctx context.Context, subject provenance.Subject, datum *watch.Datum, at scene.Point) (Answer, error) {
	answer := p.newAnswer(subject)
	writes, complete, err := provenance.Writes(ctx, p.Recording, subject, maxWrites, p.searching)
	if datum != nil && err == nil {
		writes, err = p.addChanges(ctx, writes, datum, at)
	}
	if len(writes) > maxWrites {
		writes = writes[:maxWrites]
		complete = false
	}
	p.listener.Searching(1)
	for _, w := range writes {
		p.list(&answer, w.Site, w.Note, w.Value)
	}
	switch {
	case !complete:
		answer.Conclusion = "there may be earlier writes: go to the last of these and ask again"
	case !p.Recording.Extent().Whole:
		answer.Conclusion = "the history reaches no further back"
	case len(writes) == 0:
		answer.Conclusion = "nothing has been written to it since the recording began"
	}
	return answer, err
}

func (p *Past) newAnswer(subject provenance.Subject) Answer {
	p.listed = nil
	return Answer{Subject: subject.Name, Value: subject.Value}
}

func (p *Past) list(answer *Answer, site provenance.Site, note, value string) {
	entry := Entry{Function: preview.Printable(site.Function), Text: site.Text, Note: note, Value: value}
	if site.Proto != nil {
		entry.Location = p.config.Sources.Range(site.Proto, site.PC)
	}
	answer.Entries = append(answer.Entries, entry)
	p.listed = append(p.listed, site)
}
