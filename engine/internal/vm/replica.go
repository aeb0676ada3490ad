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

// Image copies the arena into a store, as heap.Store.Take does. To be run again, it must be taken
// between two turns of the driver: in an alarm.
func (m *Machine) Image(store *heap.Store, previous *heap.Image, makeRoom func() bool) (image *heap.Image) {
	m.withoutMarks(func() { image = store.Take(m.heap, previous, makeRoom) })
	return image
}

// NewReplica returns an empty replica, for Restore to fill.
func NewReplica(limit int64) (*Machine, error) {
	h, err := heap.Blank(limit)
	if err != nil {
		return nil, err
	}
	r := adopt(h)
	r.replica = &replica{}
	h.Exhausted = r.throwNoMemory
	return r, nil
}

// Clone returns a replica of the State as it is now.
func (m *Machine) Clone() (*Machine, error) {
	r, err := NewReplica(m.heap.Limit())
	if err != nil {
		return nil, err
	}
	fits := false
	if m.withoutMarks(func() { fits = r.heap.CopyFrom(m.heap) }); !fits {
		r.Release()
		return nil, heap.ErrRefused
	}
	r.cause = m.cause
	r.switchTo(r.root.Running)
	return r, nil
}

// IsReplica reports whether the State is a copy of another.
func (m *Machine) IsReplica() bool { return m.replica != nil }

// Restore puts a replica back to an image. It loses its watchers, its alarm and what was posted to it.
func (m *Machine) Restore(store *heap.Store, image *heap.Image) error {
	m.forgetAll()
	if !store.Restore(m.heap, image) {
		return heap.ErrRefused
	}
	m.mu.Lock()
	m.posted = nil
	m.mu.Unlock()
	m.watching, m.heap.Born = watching{}, nil
	m.entries, m.thrown, m.culprit, m.alarm = nil, OK, noCulprit, math.MaxUint64
	m.switchTo(m.root.Running)
	m.refresh()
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

// A Moment is a point in a run. It is the same in a replica, whoever watches.
type Moment struct {
	Tick uint64
	Ops  uint64 // applied so far
	Step uint32 // the place within a tick: the current instruction, if any, and then the kind of event
}

// eventOrder lists the kinds of event in the order in which they can come at one instruction.
var eventOrder = [...]Mask{
	OnWrite, 0, OnCatch, OnCall, stepping | OnBreakpoint | OnPause, OnLoad, OnYield, OnResume, OnReturn, OnError, OnUnwind,
}

// Moment returns the moment of an event of the given kind, or for 0 that at which this turn starts.
func (m *Machine) Moment(kind Mask) Moment {
	_, pc := m.Position(m.frame())
	now := Moment{m.root.Tick, m.root.Ops, uint32(pc+1) << 4}
	for rank, kinds := range eventOrder {
		if kind&kinds != 0 || kind == kinds {
			now.Step += uint32(rank)
		}
	}
	return now
}

// InCallback returns the kind of the event that a watcher is being told, or 0.
func (m *Machine) InCallback() Mask {
	if !m.inCallback {
		return 0
	}
	return m.notice.details.Kind
}

// AwaitTable starts OnWrite events for a table once it is created at an address and a tick, which
// is announced as a write with no key. Until then, creating any table takes the slow path.
func (w *Watcher) AwaitTable(table heap.TableRef, birth uint32) {
	m, earlier := w.m, w.m.heap.Born
	m.heap.Born = func(r heap.TableRef) {
		if earlier != nil {
			earlier(r)
		}
		if r == table && m.mem.TableAt(r).Birth == birth && !m.heap.Journaling() {
			w.tables[r] = struct{}{}
			m.flag(r)
			m.noteWrite(r, heap.Value{}, heap.Value{}, heap.Value{})
		}
	}
}
