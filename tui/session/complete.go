package session

// This file completes command lines. It reads only the published View, so any goroutine may use it.

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	godap "github.com/google/go-dap"
)

// A completer returns the end of an argument that is being typed, and what could stand in its place.
type completer func(ctx context.Context, s *Session, argument string) (partial string, words []string)

// Complete returns the part of a line that stays, and the words that could follow it.
func (s *Session) Complete(line string) (kept string, words []string) {
	ctx, cancel := withTimeout(s.life, s.clock, 2*time.Second)
	defer cancel()
	complete := completer(completeCommands)
	argument := strings.TrimLeft(line, " :")
	if _, rest, named := strings.Cut(argument, " "); named && !strings.HasPrefix(argument, "rev ") {
		c, _, err := s.View().Parse(line)
		if err != nil || c.complete == nil {
			return line, nil
		}
		complete = c.complete
		argument = strings.TrimLeft(rest, " ")
		if strings.Contains(argument, " if ") {
			complete = completeLua
		}
	}
	partial, words := complete(ctx, s, argument)
	slices.Sort(words)
	return strings.TrimSuffix(line, partial), slices.Compact(words)
}

// CommonStart returns what all words begin with.
func CommonStart(words []string) string {
	if len(words) == 0 {
		return ""
	}
	common := []rune(words[0])
	for _, word := range words {
		for !strings.HasPrefix(word, string(common)) && len(common) > 0 {
			common = common[:len(common)-1]
		}
	}
	return string(common)
}

func startingWith(partial string, words []string) (string, []string) {
	return partial, slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(word, partial) })
}

func completeWords(words ...string) completer {
	return func(_ context.Context, _ *Session, argument string) (string, []string) {
		return startingWith(argument, slices.Clone(words))
	}
}

func completeCommands(_ context.Context, s *Session, argument string) (string, []string) {
	var names []string
	for _, c := range s.View().typed() {
		names = append(names, c.Name+" ")
	}
	return startingWith(argument, names)
}

func completeFiles(ctx context.Context, s *Session, argument string) (string, []string) {
	names := slices.DeleteFunc(s.Files(), func(name string) bool {
		return !strings.HasPrefix(name, argument) && !strings.HasPrefix(filepath.Base(name), argument)
	})
	if len(names) == 0 { // it may be a function
		return completeLua(ctx, s, argument)
	}
	return argument, names
}

func completeCalls(ctx context.Context, s *Session, argument string) (string, []string) {
	targets, _ := s.client.StepInTargets(ctx, s.View().Selected().ID) // a running program offers none
	var labels []string
	for _, target := range targets {
		labels = append(labels, target.Label)
	}
	return startingWith(argument, labels)
}

func completeLua(ctx context.Context, s *Session, argument string) (string, []string) {
	items, _ := s.client.Completions(ctx, godap.CompletionsArguments{ // a running program offers none
		FrameId: s.View().Selected().ID, Text: argument, Column: len(utf16.Encode([]rune(argument))) + 1,
	})
	var names []string
	for _, item := range items {
		names = append(names, item.Label)
	}
	before := strings.TrimRightFunc(argument, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	return startingWith(argument[len(before):], names)
}
