package main

// This file is the table "node", through which scripts reach the host.

import (
	"errors"
	"sync"
	"time"

	"github.com/luadbg/luadbg/engine"
)

func (s *service) openNodeLibrary(t *engine.Thread) {
	t.NewTable()
	t.SetFunctions(
		engine.NamedFunction{Name: "node.spawn", Func: s.spawn},
		engine.NamedFunction{Name: "node.call", Func: s.call},
		engine.NamedFunction{Name: "node.sleep", Func: s.sleep},
	)
	t.SetGlobal("node")
}

// node.spawn(name, ...) starts a service, and waits until that has started.
func (s *service) spawn(t *engine.Thread) (int, error) {
	words := wordsFrom(t, 1)
	return s.await(t, func(reply func(answer)) { s.node.spawn(words, reply) })
}

// node.call(seconds, service, command, ...) returns the answer, or raises its error or a timeout.
func (s *service) call(t *engine.Thread) (int, error) {
	patience := seconds(t, 1)
	name := t.CheckString(2)
	words := wordsFrom(t, 3)
	return s.await(t, func(reply func(answer)) {
		timeout := time.AfterFunc(patience, func() { reply(answer{err: errors.New(name + " timed out")}) })
		s.node.request(name, words, func(a answer) {
			timeout.Stop()
			reply(a)
		})
	})
}

// node.sleep(seconds) lets the service's other requests run meanwhile.
func (s *service) sleep(t *engine.Thread) (int, error) {
	delay := seconds(t, 1)
	return s.await(t, func(reply func(answer)) { time.AfterFunc(delay, func() { reply(answer{}) }) })
}

// await yields to the host. The first answer that ask gets comes back as a message, which resumes the coroutine.
func (s *service) await(t *engine.Thread, ask func(reply func(answer))) (int, error) {
	if _, isTask := s.tasks[t]; !isTask || !t.IsYieldable() {
		return 0, errors.New("only a request's own coroutine can wait")
	}
	var first sync.Once
	var got answer
	ask(func(a answer) {
		first.Do(func() {
			got = a
			s.mailbox.put(func() { s.resume(t, 0) })
		})
	})
	return t.Yield(0, func(t *engine.Thread, _ error) (int, error) { return pushAll(t, got.values), got.err })
}

func seconds(t *engine.Thread, arg int) time.Duration {
	return time.Duration(t.CheckNumber(arg) * float64(time.Second))
}

// wordsFrom returns at least one argument.
func wordsFrom(t *engine.Thread, first int) (words []string) {
	for arg := first; arg <= max(t.Top(), first); arg++ {
		words = append(words, t.CheckString(arg))
	}
	return words
}
