package clock

// This file is a clock that moves only when it is told to.

import (
	"cmp"
	"slices"
	"sync"
	"time"
)

// A Driven clock stands still between calls of Work and Wait. The zero value is ready for use.
type Driven struct {
	mu        sync.Mutex
	now       time.Duration
	processor time.Duration
	timers    []*timer // the next one first
}

type timer struct {
	due time.Duration
	f   func()
}

// Now implements Clock.
func (c *Driven) Now() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now
}

// ProcessorTime implements Clock.
func (c *Driven) ProcessorTime() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.processor
}

// AfterFunc implements Clock. F runs on the goroutine that moves the clock.
func (c *Driven) AfterFunc(d time.Duration, f func()) func() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := &timer{c.now + d, f}
	c.timers = append(c.timers, t)
	slices.SortStableFunc(c.timers, func(a, b *timer) int { return cmp.Compare(a.due, b.due) })
	return func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		i := slices.Index(c.timers, t)
		if i >= 0 {
			c.timers = slices.Delete(c.timers, i, i+1)
		}
		return i >= 0
	}
}

// Work lets time pass in which the processor is busy.
func (c *Driven) Work(d time.Duration) {
	c.mu.Lock()
	c.processor += d
	c.mu.Unlock()
	c.Wait(d)
}

// Wait lets time pass in which the processor is idle.
func (c *Driven) Wait(d time.Duration) {
	c.mu.Lock()
	c.now += d
	var due []*timer
	for len(c.timers) > 0 && c.timers[0].due <= c.now {
		due = append(due, c.timers[0])
		c.timers = c.timers[1:]
	}
	c.mu.Unlock()
	for _, t := range due {
		t.f()
	}
}
