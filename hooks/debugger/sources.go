package debugger

// This file gives files and chunks the numbers and names that the user sees. Package source decides which is which.
// Unexported methods that do not take d.mu require it.

import (
	"errors"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/source"
)

// A program may load chunks without end, so these bound what is kept of them.
const (
	listedFiles   = 10_000 // that become sources as they load; others do when they are shown
	listedStrings = 200    // likewise
	keptUnlisted  = 2000   // sources that exist only because they were shown
)

// A Source is a text that the user can be shown. It is one of three things: a file as it is on the disk now,
// a version of a file that reads otherwise, or a chunk that has no file.
type Source struct {
	ID   int
	Name string

	d       *Debugger
	skipped bool
	loaded  bool

	// Of a file.
	file     *source.File
	path     string // as the user spells it
	expected bool
	disk     diskState
	versions []*source.Version // the latest, kept while it has breakpoints so that a replay finds them again
	warned   *source.Text      // the edit that the user has been told of

	// Of a version.
	version *source.Version
	of      *Source

	// Of a chunk that has no file.
	key  stringKey
	text *source.Text
}

type stringKey struct{ name, text string }

// diskState is what a file was when it was last read.
type diskState struct {
	text  *source.Text // nil if it could not be read
	err   error
	epoch uint64
	at    time.Time
}

type catalog struct {
	*source.Catalog
	byID     map[int]*Source
	lastID   int
	files    map[*source.File]*Source
	versions map[*source.Version]*Source
	strings  map[stringKey]*Source
	listed   []*Source
	unlisted []*Source // oldest first
	expected []*Source

	// A stack may have a great many frames in one file, so files are read again only in a new epoch.
	epoch atomic.Uint64

	folders []spelling
	mapped  sourceMaps
	skip    skipRules
}

func newCatalog() *catalog {
	c := &catalog{
		Catalog:  source.NewCatalog(),
		byID:     map[int]*Source{},
		files:    map[*source.File]*Source{},
		versions: map[*source.Version]*Source{},
		strings:  map[stringKey]*Source{},
	}
	c.SetEmbedded(func(path string) bool { return c.mapped.cover(path) })
	return c
}

func (d *Debugger) addSource(s *Source) *Source {
	d.catalog.lastID++
	s.d = d
	s.ID = d.catalog.lastID
	d.catalog.byID[s.ID] = s
	return s
}

func (d *Debugger) fileSource(file *source.File) *Source {
	c := d.catalog
	s := c.files[file]
	if s == nil {
		path := source.Absolute(file.Spellings()[0])
		s = d.addSource(&Source{Name: printable(filepath.Base(path)), file: file, path: spell(path, file.Path(), c.folders)})
		s.skipped = c.skip.matchFile(file, s.path)
		c.files[file] = s
	}
	return s
}

func (d *Debugger) addString(chunk *inspect.Chunk) *Source {
	name := inspect.ShortSource(chunk.Name)
	s := d.addSource(&Source{Name: printable(name), key: stringKey{chunk.Name, chunk.Text}, skipped: d.catalog.skip.matchName(name)})
	if chunk.Text != "" {
		s.text = source.NewText(chunk.Text, chunk.Name)
	}
	d.catalog.strings[s.key] = s
	return s
}

// keepForNow lets a source that was made to be shown displace the oldest such, unless that has come into other use.
func (d *Debugger) keepForNow(s *Source) {
	c := d.catalog
	c.unlisted = append(c.unlisted, s)
	if len(c.unlisted) <= keptUnlisted {
		return
	}
	oldest := c.unlisted[0]
	c.unlisted = slices.Delete(c.unlisted, 0, 1)
	if !oldest.loaded && len(d.lineBreakpoints(oldest)) == 0 {
		delete(c.byID, oldest.ID)
		delete(c.files, oldest.file)
		delete(c.versions, oldest.version)
		delete(c.strings, oldest.key)
	}
}

// File returns the source at a path, which from now on is how the source is spelled.
func (d *Debugger) File(path string) *Source {
	d.mu.Lock()
	defer d.mu.Unlock()
	theirs, mapped := d.catalog.mapped.toProgram(path)
	s := d.fileSource(d.catalog.FileAt(theirs))
	if mapped || filepath.IsAbs(path) && !d.catalog.mapped.cover(s.file.Path()) {
		s.path = path
	}
	return s
}

// Expect announces the script that is about to run, so that its breakpoints are verified before it loads.
// It fails if the script cannot be read or compiled. Such an error may be an *inspect.SyntaxError.
func (d *Debugger) Expect(path string) (*Source, error) {
	s := d.File(path)
	d.mu.Lock()
	defer d.mu.Unlock()
	s.expected = true
	d.catalog.expected = append(d.catalog.expected, s)
	text, err := s.content()
	if err == nil {
		_, err = text.Outline()
	}
	return s, err
}

// SourceByID returns nil if there is no such source.
func (d *Debugger) SourceByID(id int) *Source {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.catalog.byID[id]
}

// LoadedSources lists the files and the first string chunks that have been loaded.
func (d *Debugger) LoadedSources() []*Source {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.catalog.listed)
}

// list returns the source of a chunk that has been loaded, or nil if there are too many to give it one.
// Version is nil for a chunk that has no file. First says that the source was not loaded before.
func (d *Debugger) list(chunk *inspect.Chunk, version *source.Version) (s *Source, first bool) {
	c := d.catalog
	if version == nil {
		s = c.strings[stringKey{chunk.Name, chunk.Text}]
		if s == nil && len(c.strings) < listedStrings {
			s = d.addString(chunk)
		}
	} else if c.files[version.File()] != nil || len(c.files) < listedFiles {
		s = d.fileSource(version.File())
	}
	if s == nil || s.loaded {
		return s, false
	}
	s.loaded = true
	c.listed = append(c.listed, s)
	return s, true
}

// sourceOf returns the source that has a chunk's own text.
func (d *Debugger) sourceOf(chunk *inspect.Chunk) *Source {
	d.mu.Lock()
	defer d.mu.Unlock()
	c := d.catalog
	version := c.VersionOfEarlier(chunk)
	if version == nil {
		s := c.strings[stringKey{chunk.Name, chunk.Text}]
		if s == nil {
			s = d.addString(chunk)
			d.keepForNow(s)
		}
		return s
	}
	file := c.files[version.File()]
	if file == nil {
		file = d.fileSource(version.File())
		d.keepForNow(file)
	}
	if !version.Transformed() && !file.editedSince(version) {
		return file
	}
	s := c.versions[version]
	if s == nil {
		s = d.addSource(&Source{Name: file.Name, skipped: file.skipped, version: version, of: file})
		c.versions[version] = s
		d.keepForNow(s)
	}
	return s
}

func (d *Debugger) skips(chunk *inspect.Chunk) bool {
	c := d.catalog
	if len(c.skip) == 0 {
		return false
	}
	version := c.VersionOfEarlier(chunk)
	if version == nil {
		return c.skip.matchName(inspect.ShortSource(chunk.Name))
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if s := c.files[version.File()]; s != nil {
		return s.skipped
	}
	return c.skip.matchFile(version.File(), version.File().Path())
}

// Path returns, as the user spells it, the file in which this source's line numbers are true. It is "" if there is none.
func (s *Source) Path() string {
	s.d.mu.Lock()
	defer s.d.mu.Unlock()
	if v := s.version; v != nil && v.KeepsLines() && !s.of.editedSince(v) {
		return s.of.path
	}
	return s.path
}

// IsFile reports whether the source's text is what the user finds at its Path.
func (s *Source) IsFile() bool { return s.file != nil }

// VersionOf returns the file that this source is a version of, or nil.
func (s *Source) VersionOf() *Source { return s.of }

// Skipped reports whether the source is among Options.SkipFiles.
func (s *Source) Skipped() bool { return s.skipped }

// Text returns the source's text.
func (s *Source) Text() (string, error) {
	s.d.mu.Lock()
	defer s.d.mu.Unlock()
	s.d.catalog.epoch.Add(1)
	text, err := s.content()
	if err != nil {
		return "", err
	}
	return text.String(), nil
}

var errNoText = errors.New("this chunk was loaded from bytecode, so it has no text")

// content takes the latest version for a file that its host has built in.
func (s *Source) content() (*source.Text, error) {
	switch {
	case s.version != nil:
		return s.version.Lines(), nil
	case s.text != nil:
		return s.text, nil
	case s.file == nil:
		return nil, errNoText
	}
	disk := s.onDisk()
	if disk.text == nil && s.embedded() {
		if versions := s.file.Versions(); len(versions) > 0 {
			return versions[0].Origin(), nil
		}
	}
	return disk.text, disk.err
}

func (s *Source) embedded() bool { return s.file != nil && s.d.catalog.mapped.cover(s.file.Path()) }

// rereadAfter is for a program that runs on in one epoch, as past a log point.
const rereadAfter = 250 * time.Millisecond

func (s *Source) onDisk() diskState {
	if epoch := s.d.catalog.epoch.Load(); epoch != s.disk.epoch || time.Since(s.disk.at) > rereadAfter {
		text, err := s.file.Current()
		s.disk = diskState{text, err, epoch, time.Now()}
	}
	return s.disk
}

// editedSince reports whether a file has changed or gone since a version was loaded from it.
func (s *Source) editedSince(v *source.Version) bool {
	text, err := s.content()
	if err != nil {
		return true
	}
	return v.Edited(text)
}

// outlined returns nil for a source that cannot be read or compiled.
func (s *Source) outlined() *source.Outline {
	text, err := s.content()
	if err != nil {
		return nil
	}
	outline, _ := text.Outline()
	return outline
}

// maxPointsInLine keeps minified code from swamping an editor.
const maxPointsInLine = 500

// Places lists where breakpoints can go, from one line to another.
func (s *Source) Places(first, last int) []Location {
	s.d.mu.Lock()
	defer s.d.mu.Unlock()
	s.d.catalog.epoch.Add(1)
	o := s.outlined()
	if o == nil {
		return nil
	}
	var places []Location
	for line := o.CodeFrom(first); line != 0 && line <= last && len(places) < maxChildren; line = o.CodeFrom(line + 1) {
		points := o.PointsIn(line, line)
		if len(points) == 0 {
			places = append(places, Location{Source: s, Line: line})
		}
		for _, p := range points[:min(len(points), maxPointsInLine)] {
			_, column := position(o.Main.Chunk, p.Offset)
			places = append(places, Location{Source: s, Line: line, Column: column})
		}
	}
	return places
}
