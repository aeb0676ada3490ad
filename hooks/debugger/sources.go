package debugger

// This file relates chunks to the sources that the user sees. It keeps no chunk alive that nobody has looked at,
// apart from the latest of each file and the first few strings.

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"weak"

	"github.com/luadbg/luadbg/engine/inspect"
	"github.com/luadbg/luadbg/hooks/source"
)

// listedStrings is how many string chunks are listed as they load. Others become sources when they are shown.
const listedStrings = 200

// A Source is a file, or the text of a chunk that has none.
type Source struct {
	ID   int
	Name string

	d       *Debugger
	file    string // canonical; empty for a string
	path    string
	skipped bool

	chunk    *inspect.Chunk  // the latest that was loaded, or else what was read from disk
	outline  *source.Outline // of chunk, made when first needed
	loaded   bool
	expected bool

	checked stamp // the file when it was last compared with chunk
	differs bool
	told    bool
}

type stamp struct {
	size     int64
	modified time.Time
}

// A Location is a place in a source. Lines and columns count from 1, columns in UTF-16 units as editors count them,
// and the end is excluded. What is not known is 0.
type Location struct {
	Source                           *Source
	Line, Column, EndLine, EndColumn int
}

func (l Location) String() string {
	switch {
	case l.Source == nil:
		return "?"
	case l.Line <= 0:
		return l.Source.Name
	}
	return l.Source.Name + ":" + strconv.Itoa(l.Line)
}

type stringKey struct{ name, text string }

type catalog struct {
	all     []*Source
	files   map[string]*Source // by fileKey
	paths   map[string]*Source // by absolute path, which spares the file system
	strings map[stringKey]*Source
	// A relative name means what it meant when the chunk was loaded. Nil is a chunk whose file does not exist.
	chunks  map[weak.Pointer[inspect.Chunk]]*Source
	pruneAt int

	folders []spelling
	mapped  sourceMaps
	skip    skipRules
}

func newCatalog() catalog {
	return catalog{
		files: map[string]*Source{}, paths: map[string]*Source{}, strings: map[stringKey]*Source{},
		chunks: map[weak.Pointer[inspect.Chunk]]*Source{},
	}
}

// addSource requires d.mu, as do the other unexported methods here that do not take it.
func (d *Debugger) addSource(s *Source) *Source {
	d.catalog.all = append(d.catalog.all, s)
	s.d, s.ID = d, len(d.catalog.all)
	return s
}

func (d *Debugger) fileAt(path string) *Source {
	c, resolved := &d.catalog, source.Canonical(path)
	s := c.files[fileKey(resolved)]
	if s == nil {
		s = d.addSource(&Source{Name: printable(filepath.Base(path)), file: resolved, path: spell(path, resolved, c.folders)})
		s.skipped = c.skip.match(resolved, s.path, path)
		c.files[fileKey(resolved)] = s
	}
	return s
}

// File returns the source at a path, which from now on is how the source is spelled.
func (d *Debugger) File(path string) *Source {
	d.mu.Lock()
	defer d.mu.Unlock()
	theirs, mapped := d.catalog.mapped.toProgram(path)
	s := d.fileAt(source.Absolute(theirs))
	if mapped || filepath.IsAbs(path) && !d.catalog.mapped.cover(s.file) {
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
	return s, s.read()
}

// SourceByID returns nil if there is no such source.
func (d *Debugger) SourceByID(id int) *Source {
	d.mu.Lock()
	defer d.mu.Unlock()
	if id < 1 || id > len(d.catalog.all) {
		return nil
	}
	return d.catalog.all[id-1]
}

// LoadedSources lists the files that have been loaded, and the string chunks that are known.
func (d *Debugger) LoadedSources() []*Source {
	d.mu.Lock()
	defer d.mu.Unlock()
	var sources []*Source
	for _, s := range d.catalog.all {
		if s.loaded {
			sources = append(sources, s)
		}
	}
	return sources
}

// knownSource returns nil for a string chunk that is not a source yet.
func (d *Debugger) knownSource(chunk *inspect.Chunk) *Source {
	if s := d.fileOf(chunk); s != nil {
		return s
	}
	return d.catalog.strings[stringKey{chunk.Name, chunk.Text}]
}

func (d *Debugger) fileOf(chunk *inspect.Chunk) *Source {
	name, isFile := strings.CutPrefix(chunk.Name, "@")
	if !isFile {
		return nil
	}
	c, key := &d.catalog, weak.Make(chunk)
	s, seen := c.chunks[key]
	if seen {
		return s
	}
	path := source.Absolute(name)
	if s = c.paths[path]; s == nil {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() || c.mapped.cover(path) {
			s = d.fileAt(path)
			c.paths[path] = s
		}
	}
	if len(c.chunks) > c.pruneAt {
		maps.DeleteFunc(c.chunks, func(p weak.Pointer[inspect.Chunk], _ *Source) bool { return p.Value() == nil })
		c.pruneAt = 2*len(c.chunks) + 1000
	}
	c.chunks[key] = s
	return s
}

func (d *Debugger) addString(chunk *inspect.Chunk) *Source {
	name := inspect.ShortSource(chunk.Name)
	s := d.addSource(&Source{Name: printable(name), chunk: chunk, skipped: d.catalog.skip.match(name)})
	d.catalog.strings[stringKey{chunk.Name, chunk.Text}] = s
	return s
}

func (d *Debugger) sourceOf(chunk *inspect.Chunk) *Source {
	d.mu.Lock()
	defer d.mu.Unlock()
	s := d.knownSource(chunk)
	if s == nil {
		s = d.addString(chunk)
		s.loaded = true
	}
	return s
}

func (d *Debugger) skips(chunk *inspect.Chunk) bool {
	if len(d.catalog.skip) == 0 {
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if s := d.fileOf(chunk); s != nil {
		return s.skipped
	}
	return d.catalog.skip.match(inspect.ShortSource(chunk.Name))
}

// Path returns a file's path as the user spells it, and "" for a string chunk.
func (s *Source) Path() string {
	s.d.mu.Lock()
	defer s.d.mu.Unlock()
	return s.path
}

// Skipped reports whether the source is among Options.SkipFiles.
func (s *Source) Skipped() bool { return s.skipped }

// Text returns the source as it was loaded.
func (s *Source) Text() (string, error) {
	s.d.mu.Lock()
	defer s.d.mu.Unlock()
	if !s.loaded || s.chunk.Text == "" && s.file != "" {
		return source.ReadScript(s.file)
	}
	if s.chunk.Text == "" {
		return "", errors.New("this chunk was loaded from bytecode, so it has no text")
	}
	return s.chunk.Text, nil
}

// read takes a file that is not loaded from the disk.
func (s *Source) read() error {
	if s.loaded {
		return nil
	}
	s.chunk, s.outline = nil, nil
	text, err := source.ReadScript(s.file)
	if err != nil {
		return err
	}
	main, err := inspect.Compile(text, "@"+s.path)
	if err == nil {
		s.chunk, s.outline = main.Chunk, source.NewOutline(main)
	}
	return err
}

// outlined returns nil for bytecode whose main function was not seen. It requires d.mu.
func (s *Source) outlined() *source.Outline {
	if s.outline == nil && s.chunk != nil {
		text := s.chunk.Text
		if text == "" {
			text, _ = source.ReadScript(s.file) // bytecode names the file that it was compiled from
		}
		if main, err := inspect.Compile(text, s.chunk.Name); err == nil && text != "" {
			s.outline = source.NewOutline(main)
		}
	}
	return s.outline
}

// Places lists where breakpoints can go, from one line to another.
func (s *Source) Places(first, last int) []Location {
	s.d.mu.Lock()
	defer s.d.mu.Unlock()
	if s.read() != nil || s.outlined() == nil {
		return nil
	}
	var places []Location
	o := s.outline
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

// maxPointsInLine keeps minified code from swamping an editor.
const maxPointsInLine = 500

// changedOnDisk reads the file only when its size or time is new.
func (s *Source) changedOnDisk() bool {
	if s.file == "" || !s.loaded || s.chunk.Text == "" {
		return false
	}
	var now stamp
	if info, err := os.Stat(s.file); err == nil {
		now = stamp{info.Size(), info.ModTime()}
	}
	if now != s.checked {
		text, _ := source.ReadScript(s.file)
		s.checked, s.differs, s.told = now, text != s.chunk.Text, false
	}
	return s.differs
}

const changedNote = "has changed on disk since it was loaded, so lines may not match; restart to run the new text"

// warnIfChanged tells of each change once.
func (d *Debugger) warnIfChanged(s *Source) {
	d.mu.Lock()
	tell := s.changedOnDisk() && !s.told
	s.told = s.told || tell
	d.mu.Unlock()
	if tell {
		d.listener.Warned(s.Name + " " + changedNote)
	}
}

// position returns the line and the UTF-16 column of an offset.
func position(chunk *inspect.Chunk, offset int32) (line, column int) {
	line, bytes := chunk.Position(offset)
	return line, 1 + units(chunk.Text[int(offset)-bytes+1:offset])
}

func units(text string) (n int) {
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

// lineOf returns an instruction's line, with the column of its expression if that starts there.
func (d *Debugger) lineOf(p *inspect.Proto, pc int) Location {
	at := Location{Source: d.sourceOf(p.Chunk), Line: max(p.Line(pc), 0)}
	if p.Spans != nil && pc >= 0 {
		if line, column := position(p.Chunk, p.Spans[pc].Start); line == at.Line {
			at.Column = column
		}
	}
	return at
}

// rangeOf returns the expression that an instruction computes, and its text on one line.
func (d *Debugger) rangeOf(p *inspect.Proto, pc int) (Location, string) {
	at := d.lineOf(p, pc)
	if p.Spans == nil || p.Spans[pc].End <= p.Spans[pc].Start {
		return at, ""
	}
	at.Line, at.Column = position(p.Chunk, p.Spans[pc].Start)
	at.EndLine, at.EndColumn = position(p.Chunk, p.Spans[pc].End)
	return at, spanText(p, pc)
}

func spanText(p *inspect.Proto, pc int) string {
	if p.Spans == nil || p.Spans[pc].End <= p.Spans[pc].Start {
		return ""
	}
	text := shorten(p.Chunk.Text[p.Spans[pc].Start:p.Spans[pc].End], previewWidth)
	if strings.ContainsAny(text, "\r\n") {
		text = strings.Join(strings.Fields(text), " ")
	}
	return printable(text)
}
