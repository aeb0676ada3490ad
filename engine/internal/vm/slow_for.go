package vm

// This file is the slow path of numeric for loops.

import (
	"math"

	"github.com/luadbg/luadbg/engine/internal/heap"
	"github.com/luadbg/luadbg/engine/internal/number"
)

// prepareLoop turns an integer loop's limit into a count of further iterations, which cannot overflow,
// and all three values of any other loop into floats.
func (s *site) prepareLoop() {
	a := s.i.A()
	loop := s.mem.Slots(s.slot(a), 4)
	skip := false
	if loop[0].Tag == heap.TagInt && loop[2].Tag == heap.TagInt {
		first, step := loop[0].Int(), loop[2].Int()
		if step == 0 {
			s.fail("'for' step is zero")
		}
		last, reachable := integerLimit(s.loopValue(a+1, "limit"), step)
		skip = !reachable || step > 0 && first > last || step < 0 && first < last
		switch {
		case skip:
		case step > 0:
			loop[1] = heap.Int(int64(uint64(last-first) / uint64(step)))
		default:
			loop[1] = heap.Int(int64(uint64(first-last) / uint64(-step)))
		}
	} else {
		limit := s.loopValue(a+1, "limit")
		step := s.loopValue(a+2, "step")
		first := s.loopValue(a, "initial value")
		loop[0] = heap.Float(toFloat(&first))
		loop[1] = heap.Float(toFloat(&limit))
		loop[2] = heap.Float(toFloat(&step))
		if loop[2].Float() == 0 {
			s.fail("'for' step is zero")
		}
		skip = loop[2].Float() > 0 && loop[1].Float() < loop[0].Float() || !(loop[2].Float() > 0) && loop[0].Float() < loop[1].Float()
	}
	if !skip && s.counterTable != nil {
		s.countEntry()
	}
	s.advance(1)
	if skip {
		s.advance(1 + s.i.Bx())
	} else {
		loop[3] = loop[0]
	}
}

func (s *site) loopValue(r int, what string) heap.Value {
	v, ok := s.ToNumber(*s.reg(r))
	if !ok {
		s.culprit = r
		s.fail("bad 'for' " + what + " (number expected, got " + s.TypeName(*s.reg(r)) + ")")
	}
	return v
}

// integerLimit returns the last integer that a loop may reach, or false if there is none.
func integerLimit(limit heap.Value, step int64) (int64, bool) {
	if limit.Tag == heap.TagInt {
		return limit.Int(), true
	}
	rounded := math.Floor(limit.Float())
	if step < 0 {
		rounded = math.Ceil(limit.Float())
	}
	if last, ok := number.FloatToInt(rounded); ok {
		return last, true
	}
	if rounded > 0 {
		return math.MaxInt64, step > 0
	}
	return math.MinInt64, step < 0
}
