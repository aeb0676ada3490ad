package main

// This file passes messages between services. It knows nothing of Lua.

import (
	"fmt"
	"strings"
	"sync"
)

// An answer ends a request: with values, or with an error.
type answer struct {
	values []string
	err    error
}

func (a answer) String() string {
	if a.err != nil {
		return "error: " + a.err.Error()
	}
	return strings.Join(a.values, " ")
}

// A node is the set of running services.
type node struct {
	searchPath string
	observers  []observer

	mu       sync.Mutex
	services map[string]*service
	running  sync.WaitGroup
}

// spawn starts the service that words name. As in skynet, it starts by a first message to itself, so the
// script runs on the service's own goroutine and not on the spawner's.
func (n *node) spawn(words []string, reply func(answer)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.services[words[0]] != nil {
		go reply(answer{err: fmt.Errorf("%s is running already", words[0])})
		return
	}
	s := &service{node: n, words: words, mailbox: newMailbox()}
	n.services[words[0]] = s
	s.mailbox.put(func() { s.start(reply) })
	n.running.Go(s.run)
}

func (n *node) request(name string, words []string, reply func(answer)) {
	n.mu.Lock()
	s := n.services[name]
	n.mu.Unlock()
	if s == nil || !s.mailbox.put(func() { s.handle(words, reply) }) {
		reply(answer{err: fmt.Errorf("there is no service %s", name)})
	}
}

func (n *node) remove(s *service) {
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.services, s.words[0])
	s.mailbox.close()
}

func (n *node) shutDown() {
	n.mu.Lock()
	for _, s := range n.services {
		s.mailbox.close()
	}
	n.mu.Unlock()
	n.running.Wait()
}

// A mailbox has no limit, so that no sender ever waits for a service that is stopped in the debugger.
type mailbox struct {
	arrived  *sync.Cond
	messages []func()
	closed   bool
}

func newMailbox() *mailbox { return &mailbox{arrived: sync.NewCond(new(sync.Mutex))} }

func (m *mailbox) put(message func()) (accepted bool) {
	m.arrived.L.Lock()
	defer m.arrived.L.Unlock()
	if !m.closed {
		m.messages = append(m.messages, message)
		m.arrived.Signal()
	}
	return !m.closed
}

func (m *mailbox) close() {
	m.arrived.L.Lock()
	defer m.arrived.L.Unlock()
	m.closed = true
	m.arrived.Signal()
}

// take returns nil when the mailbox is closed and empty.
func (m *mailbox) take() (message func()) {
	m.arrived.L.Lock()
	defer m.arrived.L.Unlock()
	for len(m.messages) == 0 && !m.closed {
		m.arrived.Wait()
	}
	if len(m.messages) > 0 {
		message = m.messages[0]
		m.messages = m.messages[1:]
	}
	return message
}
