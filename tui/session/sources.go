package session

// This file names, reads and lists sources.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	godap "github.com/google/go-dap"

	versions "github.com/luadbg/luadbg/hooks/source"
	"github.com/luadbg/luadbg/tui/source"
	"github.com/luadbg/luadbg/tui/text"
)

const (
	maxSourceSize = 256 << 20
	maxOpenFiles  = 64
	listLength    = 11
)

func fileSource(path string) godap.Source { return godap.Source{Name: filepath.Base(path), Path: path} }

func (s *Session) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(s.folder, path)
}

// title names a source as the user would type it.
func (s *Session) title(of godap.Source) string {
	of = fileOf(of)
	if of.Path == "" {
		return of.Name
	}
	if relative, err := filepath.Rel(s.folder, of.Path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return of.Path
}

// versionNote marks a text that is not what its file has now.
func versionNote(of godap.Source) string {
	if len(of.Sources) > 0 {
		return " (as loaded)"
	}
	return ""
}

func (s *Session) spell(place Place) string {
	return fmt.Sprintf("%s:%d%s", s.title(place.Source), place.Line, versionNote(place.Source))
}

func readLocal(file *versions.File) (*versions.Text, error) {
	if info, err := os.Stat(file.Path()); err == nil && info.Size() > maxSourceSize {
		return nil, fmt.Errorf("%s is over 256 MiB", file.Path())
	}
	return file.Current()
}

// file returns the displayed text of a source.
func (s *Session) file(ctx context.Context, place Place) (*source.File, error) {
	if file := s.files[place.key()]; file != nil {
		return file, nil
	}
	file, err := s.current(ctx, place.Source)
	if err != nil {
		return nil, err
	}
	if len(s.files) >= maxOpenFiles {
		clear(s.files)
	}
	s.files[place.key()] = file
	return file, nil
}

func (s *Session) show(ctx context.Context, place Place) {
	file, err := s.file(ctx, place)
	place.Address, place.Column = "", 0
	s.view.Shown, s.listed = Shown{Place: place, Title: s.title(place.Source) + versionNote(place.Source), File: file, Visit: s.view.Shown.Visit + 1}, 0
	if err != nil {
		s.view.Shown.Problem = err.Error()
	}
}

var messagePlace = regexp.MustCompile(`^(.+?:\d+): `)

// showSyntaxError goes to the line that a message names, in the file as it now is on disk.
func (s *Session) showSyntaxError(ctx context.Context, message string) {
	parts := messagePlace.FindStringSubmatch(message)
	if parts == nil {
		return
	}
	if place, err := s.parsePlace(parts[1]); err == nil {
		s.redisplay(ctx, place.Source)
		s.show(ctx, place)
	}
}

// loaded lists the program's sources, if the adapter answers promptly.
func (s *Session) loaded() []godap.Source {
	ctx, cancel := context.WithTimeout(s.life, 2*time.Second)
	defer cancel()
	sources, _ := s.client.LoadedSources(ctx)
	return sources
}

// Files names the sources that the program has loaded, then the Lua files under the working folder.
// Any goroutine may call it.
func (s *Session) Files() []string {
	sources := s.loaded()
	for _, path := range s.nearby() {
		sources = append(sources, fileSource(path))
	}
	var names []string
	seen := map[string]bool{}
	for _, each := range sources {
		if name := s.title(each); !seen[name] {
			names, seen[name] = append(names, name), true
		}
	}
	return names
}

// modulePath returns package.path, as the program has it now if it is stopped.
func (s *Session) modulePath() string {
	if s.view.State == Stopped {
		if value, err := s.look(s.life, "package.path", "clipboard"); err == nil {
			if path, err := strconv.Unquote(value.Result); err == nil {
				return path
			}
		}
	}
	return s.options.ModulePath
}

// findSource takes a path, the end of one that fits a single file, or a module that require would find.
func (s *Session) findSource(name string) (godap.Source, error) {
	known := s.loaded()
	if shown := fileOf(s.view.Shown.Source); shown.Path != "" && !slices.ContainsFunc(known, func(each godap.Source) bool { return each.Path == shown.Path }) {
		known = append(known, shown)
	}
	if info, err := os.Stat(s.absolute(name)); err == nil && !info.IsDir() {
		// A file keeps one spelling, so that its breakpoints are sent together.
		for _, each := range known {
			if other, err := os.Stat(each.Path); err == nil && os.SameFile(info, other) {
				return each, nil
			}
		}
		return fileSource(s.absolute(name)), nil
	}
	ending := string(filepath.Separator) + filepath.Clean(name)
	misses := func(each godap.Source) bool {
		return s.title(each) != name && !strings.HasSuffix(each.Path, ending) && !strings.HasSuffix(each.Path, ending+".lua")
	}
	if known = slices.DeleteFunc(known, misses); len(known) == 0 {
		for _, path := range s.nearby() {
			known = append(known, fileSource(path))
		}
		known = slices.DeleteFunc(known, misses)
	}
	switch {
	case len(known) == 0:
		if path := source.Module(s.modulePath(), name); path != "" {
			return fileSource(s.absolute(path)), nil
		}
		return godap.Source{}, fmt.Errorf("there is no file %s", name)
	case len(known) > 1 && s.title(known[0]) != s.title(known[1]):
		return godap.Source{}, fmt.Errorf("%s could be %s or %s", name, s.title(known[0]), s.title(known[1]))
	}
	return known[len(known)-1], nil
}

// parsePlace finds the place that splitPlace reads. A bare line is one of the shown text, and FILE is the file as it is now.
func (s *Session) parsePlace(argument string) (Place, error) {
	file, place, err := splitPlace(argument)
	switch place.Source = s.view.Shown.Source; {
	case err != nil:
	case file != "":
		place.Source, err = s.findSource(file)
		if err == nil {
			s.redisplay(s.life, place.Source)
		}
	case place.key() == sourceKey{}:
		err = errors.New("no file is open; say FILE:LINE")
	}
	return place, err
}

// findFunction returns where a function is written, in the shown source or else in a loaded one.
func (s *Session) findFunction(ctx context.Context, name string) (place Place, found bool) {
	for _, place.Source = range slices.Insert(s.loaded(), 0, s.view.Shown.Source) {
		if file, err := s.file(ctx, place); err == nil {
			if place.Line = file.Definition(name); place.Line > 0 {
				return place, true
			}
		}
	}
	return Place{}, false
}

// locate takes a place, a file, a function, or some letters of a file's name, in that order.
func (s *Session) locate(ctx context.Context, argument string) (Place, error) {
	if placePattern.MatchString(argument) {
		return s.parsePlace(argument)
	}
	file, err := s.findSource(argument)
	if err == nil {
		s.redisplay(ctx, file)
		return Place{Source: file, Line: 1}, nil
	}
	if namesFunction(argument) {
		if place, found := s.findFunction(ctx, argument); found {
			return place, nil
		}
		err = fmt.Errorf("there is no file or function %s", argument)
	}
	if names := source.Fuzzy(s.Files(), argument); len(names) > 0 {
		file, err = s.findSource(names[0])
	}
	return Place{Source: file, Line: 1}, err
}

func (s *Session) open(ctx context.Context, argument string) error {
	place, err := s.locate(ctx, argument)
	if err != nil {
		return err
	}
	if s.show(ctx, place); s.narrate {
		s.say(text.Plain, "%s", s.view.Shown.Title)
		return s.list(ctx, "")
	}
	return nil
}

func (s *Session) list(ctx context.Context, argument string) error {
	if argument != "" {
		if err := s.open(ctx, argument); err != nil || s.narrate {
			return err
		}
	}
	shown := s.view.Shown
	if shown.File == nil {
		return errors.New(cmp.Or(shown.Problem, "no file is open"))
	}
	from := s.listed + 1
	if s.listed == 0 {
		from = max(shown.Line-listLength/2, 1)
	}
	if from > shown.File.Len() {
		return fmt.Errorf("%s ends at line %d", shown.Title, shown.File.Len())
	}
	s.listed = min(from+listLength-1, shown.File.Len())
	s.printSource(from, s.listed)
	return nil
}

// printSource prints lines of the shown source.
func (s *Session) printSource(from, to int) {
	shown, here, marks := s.view.Shown, s.view.Selected().Place, s.breakpointMarks()
	for line := from; line <= to && shown.File != nil; line++ {
		margin := []byte("  ")
		if slices.ContainsFunc(marks, func(m Mark) bool { return m.SameSource(shown.Place) && m.Line == line }) {
			margin[0] = '*'
		}
		if here.SameSource(shown.Place) && here.Line == line {
			if margin[1] = '>'; s.view.InThePast() {
				margin[1] = '<'
			}
		}
		s.front.Print(text.Of(text.Accent, string(margin)).Add(text.Dim, fmt.Sprintf("%4d  ", line)).Join(shown.File.Highlight(line, 1000)))
	}
}
