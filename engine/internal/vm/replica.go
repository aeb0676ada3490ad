package vm

// This file copies a State, and runs a copy from the log of the original's gate.
// A copy never calls external code, and has no Go frames for the host's calls.

import (
	"math"

	"github.com/luadbg/luadbg/engine/internal/heap"
)

type replica struct {
	next func() (Op, bool)
}

// aborted is the panic that ends a replay or an evaluation at once.
type aborted struct{ err error }

// Image copies the arena, sharing pages with previous, which may be nil. To be run again it must be
// taken between two turns of the driver: in an alarm, or at rest.
func (m *Machine) Image(previous *heap.Image) (image *heap.Image) {
	m.withoutMarks(func() { image = m.heap.TakeImage(previous) })
	return image
}

// NewReplica returns an empty copy of the State, for Restore to fill.
func (m *Machine) NewReplica() (*Machine, error) {
	h, err := heap.Blank(m.heap.Limit())
	if err != nil {
		return nil, err
	}
	r := adopt(h)
	r.replica, r.cause = &replica{}, m.cause
	h.Exhausted = r.throwNoMemory
	return r, nil
}

// Clone returns a replica of the State as it is now.
func (m *Machine) Clone() (*Machine, error) {
	r, err := m.NewReplica()
	if err != nil {
		return nil, err
	}
	fits := false
	if m.withoutMarks(func() { fits = r.heap.CopyFrom(m.heap) }); !fits {
		r.Release()
		return nil, heap.ErrRefused
	}
	r.switchTo(r.root.Running)
	return r, nil
}

// IsReplica reports whether the State is a copy of another.
func (m *Machine) IsReplica() bool { return m.replica != nil }

// Restore puts a replica back to an image. Its watchers stay, but lose their breakpoints and tables.
func (m *Machine) Restore(image *heap.Image) error {
	m.forgetAll()
	if !m.heap.Restore(image) {
		return heap.ErrRefused
	}
	m.watching = watching{watchers: m.watchers}
	m.entries, m.thrown, m.culprit, m.alarm = nil, OK, noCulprit, math.MaxUint64
	m.switchTo(m.root.Running)
	m.refresh()
	m.announced = 0 // an image is taken before its tick's call is announced
	return nil
}

// Replay runs a replica until it needs an Op that next does not have, or until Abort.
// After Abort, the replica can only be looked at or restored.
func (m *Machine) Replay(next func() (Op, bool)) (err error) {
	defer func() {
		if p := recover(); p != nil {
			abort, ok := p.(*aborted)
			if !ok {
				panic(p)
			}
			err = abort.err
		}
	}()
	m.replica.next, m.entries = next, []entry{{}}
	m.drive()
	return nil
}

// Abort makes Replay return err. It must be called by a watcher or an alarm of the replica, and does not return.
func Abort(err error) { panic(&aborted{err}) }

// awaitHost is a replica's turn for a frame in which the original's host was running.
func (m *Machine) awaitHost() Result {
	m.callbacks++
	op, ok := m.replica.next()
	m.callbacks--
	if ok {
		m.apply(&op)
	} else {
		m.entries = nil
	}
	return Pending
}
