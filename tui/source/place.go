package source

// This file names lines of sources.

import (
	"fmt"
	"path/filepath"
	"strings"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/protocol"
)

// A Place is a line of a source, or an instruction.
type Place struct {
	Source       godap.Source
	Line, Column int
	Address      string
}

// A Key identifies a source. The zero Key is that of no source.
type Key struct {
	path      string
	reference int
}

// Key returns that of the place's source.
func (p Place) Key() Key {
	if p.Source.SourceReference == 0 {
		return Key{path: p.Source.Path}
	}
	return Key{reference: p.Source.SourceReference}
}

// SameSource reports whether two places lie in one file or chunk.
func (p Place) SameSource(other Place) bool { return p.Key() == other.Key() && p.Key() != Key{} }

// String is the short form, without folders.
func (p Place) String() string {
	if p.Line == 0 {
		return ""
	}
	name := p.Source.Name
	if path := p.Source.Path; path != "" {
		name = path[strings.LastIndexAny(path, `/\`)+1:]
	}
	return fmt.Sprintf("%s:%d%s", name, p.Line, VersionNote(p.Source))
}

// PlaceOf returns the start of a location, which may be nil.
func PlaceOf(location *protocol.Location) Place {
	if location == nil {
		return Place{}
	}
	return Place{Source: location.Source, Line: location.Line}
}

// FromPath returns the source that is a file.
func FromPath(path string) godap.Source { return godap.Source{Name: filepath.Base(path), Path: path} }

// VersionNote returns the words that mark a text that is not what its file has now.
func VersionNote(of godap.Source) string {
	if len(of.Sources) > 0 {
		return " (as loaded)"
	}
	return ""
}

// FileOf returns the file that a source is a loaded version of, or else the source itself.
func FileOf(of godap.Source) godap.Source {
	if len(of.Sources) > 0 {
		return of.Sources[0]
	}
	return of
}
