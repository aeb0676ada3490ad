package mathlib

// This file has math.random and math.randomseed. A seed gives the same numbers as in the reference.

import (
	"math"
	"math/bits"

	"github.com/luadbg/luadbg/engine/internal/heap"
	"github.com/luadbg/luadbg/engine/internal/vm"
)

// A generator is the state of xoshiro256**, by David Blackman and Sebastiano Vigna.
type generator [4]uint64

func generatorOf(n *vm.Native) *generator { return (*generator)(&n.Heap().Root().Random) }

func (g *generator) next() uint64 {
	a := g[0]
	b := g[1]
	c := g[2] ^ g[0]
	d := g[3] ^ g[1]
	g[0], g[1], g[2], g[3] = a^d, b^c, c^b<<17, bits.RotateLeft64(d, 45)
	return bits.RotateLeft64(b*5, 7) * 9
}

func (g *generator) seed(a, b int64) {
	*g = generator{uint64(a), 0xff, uint64(b), 0} // never all zeros
	for range 16 {
		g.next() // spreads the seed over the state
	}
}

// upTo returns a number from 0 to limit without bias, drawing again if the first draw is too large.
func (g *generator) upTo(limit, draw uint64) uint64 {
	mask := uint64(math.MaxUint64) >> bits.LeadingZeros64(limit)
	for draw&mask > limit {
		draw = g.next()
	}
	return draw & mask
}

func random(n *vm.Native) vm.Result {
	g := generatorOf(n)
	draw := g.next()
	var low, high int64
	switch n.Args() {
	case 0:
		return n.ReturnOne(heap.Float(float64(int64(draw>>11)) * 0x1p-53))
	case 1:
		low = 1
		high = n.CheckInt(1)
		if high == 0 {
			return n.ReturnOne(heap.Int(int64(draw)))
		}
	case 2:
		low, high = n.CheckInt(1), n.CheckInt(2)
	default:
		return n.Errorf("wrong number of arguments")
	}
	if low > high {
		n.ArgError(1, "interval is empty")
	}
	return n.ReturnOne(heap.Int(low + int64(g.upTo(uint64(high-low), draw))))
}

const stepGotSeed vm.Step = 1

// randomSeed has the source of entropy as its upvalue.
var randomSeed = vm.Define("math.randomseed", func(n *vm.Native) vm.Result {
	switch {
	case n.Step() == stepGotSeed:
	case n.Args() == 0:
		return askForSeed(n, n.Upvalues()[0])
	default:
		n.Return(heap.Int(n.CheckInt(1)), heap.Int(n.OptInt(2, 0)))
	}
	useSeed(n)
	return 2
})

func askForSeed(n *vm.Native, entropy heap.Value) vm.Result {
	n.Push(entropy)
	return n.Call(0, 2, stepGotSeed)
}

// useSeed seeds the generator with the top two slots.
func useSeed(n *vm.Native) { generatorOf(n).seed(n.CheckInt(n.Args()-1), n.CheckInt(n.Args())) }
