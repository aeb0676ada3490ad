package session

// This file keeps listings and breakpoints true when a file is edited.
//
// A file has two texts here. The current one is what the adapter counts lines in now. The displayed one is what the
// frames of this stop were counted in, so it stays until they are loaded again.

import (
	"context"

	godap "github.com/google/go-dap"

	versions "github.com/luadbg/luadbg/hooks/source"
	"github.com/luadbg/luadbg/tui/source"
	"github.com/luadbg/luadbg/tui/text"
)

// texts spares asking for, indexing and comparing what has not changed.
type texts struct {
	disk    *versions.Catalog
	current map[sourceKey]currentText
	edits   map[[2]*source.File]*source.Edits
}

type currentText struct {
	file   *source.File
	local  *versions.File // nil for a source that is no file
	onDisk *versions.Text // when file was asked for; nil if it could not be read
}

func newTexts() texts {
	return texts{versions.NewCatalog(), map[sourceKey]currentText{}, map[[2]*source.File]*source.Edits{}}
}

// forgetTexts is for a new run, which gives its references to other texts.
func (s *Session) forgetTexts() {
	clear(s.files)
	clear(s.texts.current)
}

// current returns a source as the adapter has it now, or else as it is on disk.
func (s *Session) current(ctx context.Context, of godap.Source) (*source.File, error) {
	key := Place{Source: of}.key()
	known := s.texts.current[key]
	var now currentText
	var unreadable error
	if key.path != "" {
		now.local = s.texts.disk.FileAt(key.path)
		now.onDisk, unreadable = readLocal(now.local)
	}
	if known.file != nil && unreadable == nil && now.onDisk == known.onDisk {
		return known.file, nil
	}

	content, err := s.client.Source(ctx, of)
	switch {
	case err == nil:
	case now.onDisk != nil:
		content = string([]rune(now.onDisk.String())) // bytes that are not UTF-8 become what the protocol makes them
	case unreadable != nil:
		return nil, unreadable
	default:
		return nil, err
	}
	now.file = known.file
	if now.file == nil || now.file.String() != content {
		now.file = source.New(content)
	}
	if len(s.texts.current) >= maxOpenFiles {
		clear(s.texts.current)
	}
	s.texts.current[key] = now
	return now.file, nil
}

func (s *Session) edits(oldFile, newFile *source.File) *source.Edits {
	pair := [2]*source.File{oldFile, newFile}
	if s.texts.edits[pair] == nil {
		if len(s.texts.edits) >= maxOpenFiles {
			clear(s.texts.edits)
		}
		s.texts.edits[pair] = source.Compare(oldFile, newFile)
	}
	return s.texts.edits[pair]
}

// fileOf returns the file that a source is a loaded version of, or else the source itself.
func fileOf(of godap.Source) godap.Source {
	if len(of.Sources) > 0 {
		return of.Sources[0]
	}
	return of
}

// redisplay makes a file's current text the displayed one. Frames that run its old text then show that by reference.
func (s *Session) redisplay(ctx context.Context, of godap.Source) {
	place := Place{Source: of}
	displayed := s.files[place.key()]
	if now, err := s.current(ctx, of); err != nil || displayed == nil || now.String() == displayed.String() {
		return
	}
	delete(s.files, place.key())
	if s.view.State == Stopped && s.loadFrames(ctx, s.view.Thread, s.depth) == nil {
		s.selectFrame(ctx, s.view.Frame)
	} else if s.view.Shown.SameSource(place) {
		s.show(ctx, s.view.Shown.Place)
	}
}

// visitCurrent is visit for a place in a file's current text.
func visitCurrent(place Place) Job {
	if place.Line == 0 {
		return nil
	}
	return func(s *Session, ctx context.Context) error {
		s.redisplay(ctx, place.Source)
		s.show(ctx, place)
		return nil
	}
}

// follow moves a place from one text of its source to the current one. It is not found if its line has been removed.
func (s *Session) follow(place Place, from *source.File) (_ Place, now *source.File, found bool) {
	now, err := s.current(s.life, place.Source)
	if err != nil {
		return place, from, true // the adapter says why nothing can stop there
	}
	if from == nil || from == now || place.Line > from.Len() {
		return place, now, true
	}
	edits := s.edits(from, now)
	line, found := edits.Follow(place.Line)
	place.Column = edits.Column(place.Column, place.Line, line)
	place.Line = line
	return place, now, found
}

// followLine moves a breakpoint to where its line is now, and reports whether that is still there.
func (s *Session) followLine(b *Breakpoint) bool {
	if !b.onLine() {
		return true
	}
	place, now, found := s.follow(b.place, b.basis)
	if found {
		b.place, b.basis = place, now
	}
	return found
}

// disableRemoved keeps a breakpoint whose line is gone from stopping at whatever has taken the line's number.
func (s *Session) disableRemoved(b *Breakpoint) {
	if !b.Disabled {
		s.say(text.Dim, "Breakpoint %d is disabled: its line has been removed from %s.", b.number, s.title(b.place.Source))
	}
	b.Disabled = true
	b.place, b.basis, _ = s.follow(b.place, b.basis)
}

// anchor takes a breakpoint at a displayed line, and puts it on that line of the file as it is now.
// One on a line that only a loaded version has stays in that version, for this run.
func (s *Session) anchor(b *Breakpoint) {
	if !b.onLine() || b.basis != nil {
		return
	}
	b.basis, _ = s.file(s.life, b.place) // the adapter says why it cannot be read
	if b.basis == nil || len(b.place.Source.Sources) == 0 {
		s.followLine(b)
		return
	}
	file := fileOf(b.place.Source)
	now, err := s.current(s.life, file)
	if err != nil {
		return
	}
	edits := s.edits(b.basis, now)
	line := edits.InNew(b.place.Line)
	if b.place.Source.Path != "" { // a loader has changed the text, but not the numbers
		line = b.place.Line
	}
	if line != 0 {
		b.place = Place{Source: file, Line: line, Column: edits.Column(b.place.Column, b.place.Line, line)}
		b.basis = now
	}
}

// lineIn returns a breakpoint's line in the displayed text of a source, or 0.
func (s *Session) lineIn(b Breakpoint, of godap.Source) int {
	place := Place{Source: of}
	if !b.place.SameSource(place) && !b.place.SameSource(Place{Source: fileOf(of)}) {
		return 0
	}
	displayed := s.files[place.key()]
	if s.view.Shown.SameSource(place) {
		displayed = s.view.Shown.File
	}
	keepsNumbers := of.Path != "" && of.SourceReference > 0
	if b.basis == nil || displayed == nil || b.basis == displayed || keepsNumbers || b.place.Line > b.basis.Len() {
		return b.place.Line
	}
	if line, found := s.edits(b.basis, displayed).Follow(b.place.Line); found {
		return line
	}
	return 0
}
