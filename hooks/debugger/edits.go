package debugger

// This file keeps breakpoints on their statements when a file is edited, or loaded again.

import (
	"slices"

	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/source"
)

const (
	keptAnchors  = 8  // earlier wordings of a breakpoint's line
	keptVersions = 16 // of a file that has breakpoints
)

// lineBreakpoints returns those that are set in a source, or in any version of it. It requires d.mu.
func (d *Debugger) lineBreakpoints(s *Source) []*Breakpoint {
	var list []*Breakpoint
	for g, members := range d.breakpoints {
		if g.source != nil && (g.source == s || g.source.of == s) {
			list = append(list, members...)
		}
	}
	slices.SortFunc(list, func(a, b *Breakpoint) int { return a.ID - b.ID })
	return list
}

// followEdits moves breakpoints to where their lines are in their files now, and returns those whose status has changed.
// It requires d.mu.
func (d *Debugger) followEdits(list []*Breakpoint) (changed []*Breakpoint) {
	diffs := map[[2]*source.Text]*source.Diff{}
	followed := false
	for _, b := range list {
		text, err := b.source.content()
		if err != nil || text == b.followed {
			continue
		}
		followed = true
		b.followed = text
		if from := b.anchor().text; from == nil {
			b.anchors[0].text = text
		} else {
			pair := [2]*source.Text{from, text}
			if diffs[pair] == nil {
				diffs[pair] = source.Compare(from, text)
			}
			b.follow(diffs[pair], text)
		}
		if b.update() {
			changed = append(changed, b)
		}
	}
	if followed {
		d.publish()
	}
	return changed
}

// follow leaves the anchor of a removed line as it is, so that the breakpoint comes back when the line does.
func (b *Breakpoint) follow(edits *source.Diff, text *source.Text) {
	a := b.anchor()
	if bound, err := a.bind(); err == nil {
		a.line = bound.line
	}
	line, found := edits.Follow(a.line)
	b.removedAt = 0
	switch {
	case a.line < 1 || a.line > a.text.Len():
		b.anchors = []anchor{{text, a.line, a.column}}
	case !found:
		b.removedAt = line
	case edits.InNew(a.line) != 0:
		b.anchors[len(b.anchors)-1] = a.movedTo(text, line)
	default:
		b.anchors = append(b.anchors, a.movedTo(text, line))
		if len(b.anchors) > keptAnchors {
			b.anchors = slices.Delete(b.anchors, 1, 2) // the first is the likeliest to be running still
		}
	}
}

// update reports whether the user should hear of a new status. It requires d.mu.
func (b *Breakpoint) update() bool {
	before := b.status
	b.status = b.resolve()
	return b.status != before && b.kind == onLine
}

// noticeEdits looks at the disk for every file that has breakpoints.
func (d *Debugger) noticeEdits() {
	d.mu.Lock()
	d.catalog.epoch.Add(1)
	var changed []*Breakpoint
	for g, list := range d.breakpoints {
		if g.source != nil {
			changed = append(changed, d.followEdits(list)...)
		}
	}
	d.mu.Unlock()
	d.announce(changed)
}

// noteChunk lists a chunk that has been loaded, and resolves the breakpoints of its file.
// Version is nil for a chunk that has no file.
func (d *Debugger) noteChunk(chunk *inspect.Chunk, version *source.Version) {
	d.mu.Lock()
	s, first := d.list(chunk, version)
	var changed []*Breakpoint
	if s != nil && version != nil {
		changed = d.noteVersion(s, version)
	}
	d.mu.Unlock()
	if first {
		d.listener.Loaded(s)
	}
	d.announce(changed)
}

// noteVersion requires d.mu.
func (d *Debugger) noteVersion(s *Source, version *source.Version) (changed []*Breakpoint) {
	if version.Origin() != s.disk.text {
		s.disk = diskState{}
	}
	list := d.lineBreakpoints(s)
	if len(list) == 0 {
		s.versions = nil
		return nil
	}
	changed = d.followEdits(list)
	if slices.Contains(s.versions, version) {
		return changed
	}
	// Another fragment of the same text matters only to the breakpoints that are in it.
	sameText := len(s.versions) > 0 && s.versions[0].Origin() == version.Origin()
	s.versions = slices.Insert(s.versions[:min(len(s.versions), keptVersions-1)], 0, version)
	for _, b := range list {
		if b.status.Verified || sameText && b.bindIn(version).line == 0 {
			continue
		}
		if b.update() && !slices.Contains(changed, b) {
			changed = append(changed, b)
		}
	}
	return changed
}

// warnIfChanged tells of each edit once, unless the program has loaded the new text.
func (d *Debugger) warnIfChanged(s *Source) {
	if s.of == nil {
		return
	}
	d.mu.Lock()
	file := s.of
	text := file.onDisk().text
	tell := text != nil && text != file.warned &&
		!slices.ContainsFunc(file.file.Versions(), func(v *source.Version) bool { return !v.Edited(text) })
	if tell {
		file.warned = text
	}
	d.mu.Unlock()
	if tell {
		d.listener.Warned(s.Name + " has changed on disk since it was loaded, so the text that is running is shown; restart to run the new text")
	}
}
