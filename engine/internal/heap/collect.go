package heap

// This file paces and runs collections. Each stops the program and handles the whole heap.
// It is started by allocation alone, so it needs no write barrier and falls at the same place in every run.

import "slices"

// minGrowth is the least allocation between two collections. It is small enough that a program
// with few live objects stays in the processor's cache.
const minGrowth = 256 << 10

// Collector holds the settings that a program can change. Only Stopped and Pause have an effect on
// when collections run; the others are remembered.
type Collector struct {
	Pause, StepMul, StepSize int32
	MinorMul, MajorMul       int32
	Generational             bool
	Stopped                  bool
	Finalizing               bool // a finalizer is running
	Closing                  bool // the State is closing: no more objects are marked for finalization
	Cycles                   uint64
}

var defaultCollector = Collector{Pause: 200, StepMul: 100, StepSize: 13, MinorMul: 20, MajorMul: 100}

// Percentage rounds a setting as the reference does, which keeps a quarter of it in a byte.
func Percentage(p int) int32 { return 4 * int32(uint8(p/4)) }

// SetIncremental changes the mode, and the parameters that are not 0.
func (c *Collector) SetIncremental(pause, stepMul, stepSize int) {
	c.Generational = false
	if pause != 0 {
		c.Pause = Percentage(pause)
	}
	if stepMul != 0 {
		c.StepMul = Percentage(stepMul)
	}
	if stepSize != 0 {
		c.StepSize = int32(uint8(stepSize))
	}
}

// SetGenerational changes the mode, and the parameters that are not 0.
func (c *Collector) SetGenerational(minorMul, majorMul int) {
	c.Generational = true
	if minorMul != 0 {
		c.MinorMul = int32(uint8(minorMul))
	}
	if majorMul != 0 {
		c.MajorMul = Percentage(majorMul)
	}
}

// StepDebt returns the bytes of allocation that a step of the given kilobytes stands for; 0 is one basic step.
func (c *Collector) StepDebt(kilobytes int) int64 {
	if kilobytes == 0 {
		return 1 << min(c.StepSize, 40)
	}
	return int64(max(kilobytes, 0)) << 10
}

// Due reports whether the program has allocated enough for a collection, and allows one.
func (r *Root) Due() bool {
	return r.Used > r.Threshold && !r.Collector.Stopped && !r.Collector.Finalizing
}

// Collect frees what is unreachable. The slots of the running thread from liveTop up are dead.
// Stacks may move. It does nothing under a journal.
func (h *Heap) Collect(liveTop Slot) {
	root := h.Root()
	if h.journal != nil {
		root.Threshold = MaxLimit
		return
	}
	h.ReleaseScratch()
	h.Unpin()
	h.collecting = true
	h.conservative = false
	h.liveTop = liveTop
	h.beginMarking()
	h.markRoots()
	h.propagate()

	// A finalizer finds its object gone from weak values, but still a weak key.
	h.clearWeakValues(h.weakValues)
	cleared := len(h.weakValues)
	h.queueFinalizers(h.Survives)
	h.markAll(h.Elements(&root.queued))
	h.propagate()
	h.clearWeakValues(h.weakValues[cleared:])
	h.clearWeakKeys()

	before := root.Used
	h.sweep()
	h.trim(before)
	h.collecting = false

	root.Collector.Cycles++
	growth := root.Used / 100 * int64(root.Collector.Pause-100)
	root.Threshold = root.Used + max(growth, root.Used/4, minGrowth)
}

// collectInEmergency frees what it safely can in the middle of an operation, and makes a full collection due.
func (h *Heap) collectInEmergency() {
	root := h.Root()
	if root.Running == 0 {
		return // the State is still being built
	}
	h.ReleaseScratch()
	h.collecting = true
	h.conservative = true
	h.beginMarking()
	h.markRoots()
	h.markAll(h.pins)
	h.markAll(h.Elements(&root.finalizable))
	h.propagate()
	h.sweep()
	h.collecting = false
	root.Collector.Cycles++
	root.Threshold = 0
}

// queueFinalizers moves objects from the finalizable list to the queued one, behind those already waiting.
func (h *Heap) queueFinalizers(spare func(Value) bool) {
	root := h.Root()
	waiting := int(root.queued.Len)
	queued := h.Slots(root.queued.Data, int(root.queued.Cap))[:waiting]
	kept := h.Elements(&root.finalizable)[:0]
	for _, v := range h.Elements(&root.finalizable) {
		if spare(v) {
			kept = append(kept, v)
		} else {
			queued = append(queued, v)
		}
	}
	slices.Reverse(queued[:waiting])
	slices.Reverse(queued[waiting:])
	slices.Reverse(queued)
	root.finalizable.Len = uint32(len(kept))
	root.queued.Len = uint32(len(queued))
}

// QueueAllFinalizers queues every finalizer, as closing a State does.
func (h *Heap) QueueAllFinalizers() {
	h.Root().Collector.Closing = true
	h.queueFinalizers(func(Value) bool { return false })
}

// HasQueuedFinalizers reports whether a finalizer is waiting to run.
func (h *Heap) HasQueuedFinalizers() bool { return h.Root().queued.Len > 0 && h.journal == nil }

// NextToFinalize requires HasQueuedFinalizers, and returns the next object to finalize.
func (h *Heap) NextToFinalize() Value {
	queued := &h.Root().queued
	v := h.Elements(queued)[queued.Len-1]
	queued.Len--
	if v.Tag == TagTable {
		h.Table(v).Finalizable = false
	} else {
		h.Userdata(v).Finalizable = false
	}
	return h.Pin(v)
}

// trim shrinks the stacks and lists that are mostly empty, and gives the system back memory that
// the next cycle will not need.
func (h *Heap) trim(usedBefore int64) {
	root := h.Root()
	for r := root.Threads; r != 0; r = h.Thread(r).Next {
		h.trimThread(h.Thread(r))
	}
	// A table that fills up again in every cycle would only be rebuilt each time.
	if size := int(root.stringMask + 1); size > minStrings && int64(size)*8 > usedBefore/2 && int(root.stringCount) < size/8 {
		size = max(NodesFor(4*int(root.stringCount)), minStrings)
		if block := h.tryAlloc(size * 8); block != 0 {
			clear(h.words(block, size))
			h.resizeStrings(size, block)
		}
	}
	need := int(root.finalizable.Len+root.queued.Len) + 8
	for _, list := range []*Vector{&root.finalizable, &root.queued} {
		if need*4 < int(list.Cap) {
			if block := h.tryAlloc(2 * need * ValueSize); block != 0 {
				h.moveVector(list, 2*need, block)
			}
		}
	}
	h.discardSurplus(max(usedBefore, 64<<20))
}
