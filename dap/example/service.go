package main

// This file runs one service: a State, and a coroutine for each request that it is working on.

import (
	"fmt"
	"os"
	"strings"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/stdlib"
)

const (
	loaderPath  = "loader.lua"
	memoryLimit = 4 << 20
	// handlersIndex is where the table that the script returns stays, on the main thread's stack.
	handlersIndex = 1
)

// Everything but the mailbox belongs to the service's goroutine.
type service struct {
	node    *node
	words   []string // its name and arguments
	mailbox *mailbox
	state   *engine.State
	tasks   map[*engine.Thread]task
}

// A task is a request that a coroutine is working on.
type task struct {
	anchor int // keeps the coroutine from being collected
	reply  func(answer)
}

func (s *service) run() {
	for message := s.mailbox.take(); message != nil; message = s.mailbox.take() {
		message()
	}
	if s.state != nil {
		s.state.Close()
	}
}

// start runs the script, and then its handler "start" if it has one. A service that fails in either is removed.
func (s *service) start(reply func(answer)) {
	started := func(a answer) {
		if a.err != nil {
			s.node.remove(s)
		}
		reply(a)
	}
	if err := s.load(); err != nil || !s.has("start") {
		started(answer{err: err})
	} else {
		s.handle([]string{"start"}, started)
	}
}

func (s *service) load() error {
	loader, err := os.ReadFile(loaderPath)
	if err != nil {
		return err
	}
	withinLimit := engine.AllocatorFunc(func(_, newSize int64) bool { return newSize <= memoryLimit })
	s.state, err = engine.New(engine.Options{Allocator: withinLimit})
	if err != nil {
		return err
	}
	for _, observe := range s.node.observers {
		observe(s.state, strings.Join(s.words, " "))
	}
	t := s.state.Main()
	if err := stdlib.Open(t, stdlib.Options{Unbuffered: true}); err != nil {
		return err
	}
	s.tasks = map[*engine.Thread]task{}
	s.openNodeLibrary(t)

	t.PushFunction("traceback", func(t *engine.Thread) (int, error) {
		t.PushString(t.Format(1) + "\n" + t.Traceback(1))
		return 1, nil
	})
	if err := t.Load(string(loader), "@"+loaderPath, "t"); err != nil {
		return err
	}
	t.PushString(s.node.searchPath)
	if err := t.PCall(1+pushAll(t, s.words), 1, 1); err != nil {
		return err
	}
	t.Replace(handlersIndex)
	return nil
}

func (s *service) has(command string) bool {
	return s.state != nil && s.state.Main().Value(handlersIndex).Field(command).Type() == engine.TypeFunction
}

// handle gives a request to a new coroutine.
func (s *service) handle(words []string, reply func(answer)) {
	if !s.has(words[0]) {
		reply(answer{err: fmt.Errorf("%s has no command %s", s.words[0], words[0])})
		return
	}
	var co *engine.Thread
	err := s.protect(func(t *engine.Thread) {
		co = t.NewThread()
		co.PushValue(t.Value(handlersIndex).Field(words[0]))
		pushAll(co, words[1:])
		s.tasks[co] = task{t.Ref(engine.RegistryIndex), reply}
	})
	if err != nil {
		reply(answer{err: err})
		return
	}
	s.resume(co, len(words)-1)
}

// protect returns the error that f raises outside any call. Near its memory limit, a State can refuse even a push.
func (s *service) protect(f func(*engine.Thread)) (err error) {
	t := s.state.Main()
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case *engine.Error:
			err = failure
		default:
			panic(failure)
		}
		t.SetTop(handlersIndex)
	}()
	f(t)
	return nil
}

// resume runs a coroutine until it waits in a call, or has an answer.
func (s *service) resume(co *engine.Thread, args int) {
	results, err := co.Resume(args)
	if err == nil && co.Status() == engine.StatusYield {
		return
	}
	a := answer{err: err}
	if err != nil {
		_ = co.Reset() // closes its variables and frees its stack; the error is the same
	}
	for i := -results; i < 0; i++ {
		a.values = append(a.values, co.Value(i).String())
	}
	done := s.tasks[co]
	delete(s.tasks, co)
	s.state.Main().Unref(engine.RegistryIndex, done.anchor)
	done.reply(a)
}

func pushAll(t *engine.Thread, words []string) int {
	for _, word := range words {
		t.PushString(word)
	}
	return len(words)
}
