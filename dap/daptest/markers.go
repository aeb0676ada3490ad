package daptest

// This file writes fixtures, and finds places by their markers.

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	godap "github.com/google/go-dap"
)

// A Place is a line of a file.
type Place struct {
	Path string
	Line int
}

var marker = regexp.MustCompile(`--@([\w-]+)`)

// Write puts a file in Dir, learns its markers and returns its path.
func (s *Session) Write(name, text string) string {
	s.t.Helper()
	path := filepath.Join(s.Dir, name)
	s.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	s.Check(os.WriteFile(path, []byte(text), 0o644))
	return s.Read(path)
}

// Read learns the markers of a file, and returns its absolute path.
func (s *Session) Read(path string) string {
	s.t.Helper()
	text, err := os.ReadFile(path)
	s.Check(err)
	path, err = filepath.Abs(path)
	s.Check(err)
	for i, line := range strings.Split(string(text), "\n") {
		if found := marker.FindStringSubmatch(line); found != nil {
			s.markers[found[1]] = Place{path, i + 1}
		}
	}
	return path
}

// Mark names the first line with some text, in a file that has no markers.
func (s *Session) Mark(name, path, text string) {
	s.t.Helper()
	content, err := os.ReadFile(path)
	s.Check(err)
	before, _, found := strings.Cut(string(content), text)
	if !found {
		s.t.Fatalf("%s has no %q", path, text)
	}
	s.markers[name] = Place{path, strings.Count(before, "\n") + 1}
}

// Place returns where a marker is.
func (s *Session) Place(marker string) Place {
	s.t.Helper()
	at, found := s.markers[marker]
	if !found {
		s.t.Fatalf("there is no marker %q", marker)
	}
	return at
}

// Label returns a marker's place as messages give it, such as "main.lua:3".
func (s *Session) Label(marker string) string {
	s.t.Helper()
	at := s.Place(marker)
	return fmt.Sprintf("%s:%d", filepath.Base(at.Path), at.Line)
}

// Marker returns the marker on a line, or else something like "main.lua:3".
func (s *Session) Marker(source *godap.Source, line int) string {
	if source == nil {
		return ""
	}
	for name, at := range s.markers {
		if at == (Place{source.Path, line}) {
			return name
		}
	}
	return fmt.Sprintf("%s:%d", source.Name, line)
}

// Break replaces the breakpoints of the files that some markers are in.
func (s *Session) Break(markers ...string) (set []godap.Breakpoint) {
	s.t.Helper()
	byFile := map[string][]Args{}
	for _, name := range markers {
		at := s.Place(name)
		byFile[at.Path] = append(byFile[at.Path], Args{"line": at.Line})
	}
	for _, name := range markers {
		if path := s.Place(name).Path; byFile[path] != nil {
			set = append(set, s.SetBreakpoints(path, byFile[path]...)...)
			delete(byFile, path)
		}
	}
	return set
}

// BreakWith replaces a file's breakpoints by one that has more fields, such as a condition.
func (s *Session) BreakWith(marker string, fields Args) godap.Breakpoint {
	s.t.Helper()
	at := s.Place(marker)
	return s.SetBreakpoints(at.Path, merge(Args{"line": at.Line}, []Args{fields}))[0]
}

// SetBreakpoints replaces those of a file.
func (s *Session) SetBreakpoints(path string, breakpoints ...Args) []godap.Breakpoint {
	s.t.Helper()
	arguments := Args{"source": Args{"path": path}, "breakpoints": append([]Args{}, breakpoints...)}
	return Ask[godap.SetBreakpointsResponseBody](s, "setBreakpoints", arguments).Breakpoints
}

// Catch chooses the exception filters.
func (s *Session) Catch(filters ...string) {
	s.t.Helper()
	s.Do("setExceptionBreakpoints", Args{"filters": append([]string{}, filters...)})
}
