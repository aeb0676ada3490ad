// Package mathlib is Lua's math library, with the functions that stock builds keep from Lua 5.3.
package mathlib

import (
	"math"

	"github.com/luadbg/luadbg/engine/internal/heap"
	"github.com/luadbg/luadbg/engine/internal/lib/libm"
	"github.com/luadbg/luadbg/engine/internal/number"
	"github.com/luadbg/luadbg/engine/internal/vm"
)

// Open returns the library. Its argument is the source of entropy: an external function that returns two integers.
var Open = vm.Define("luaopen_math", func(n *vm.Native) vm.Result {
	entropy := n.CheckType(1, heap.TypeFunction)
	if n.Step() == 0 {
		return askForSeed(n, entropy)
	}
	useSeed(n)
	library := n.NewLibrary(functions...)
	n.SetField(library, "atan2", atan.Value())
	n.SetField(library, "randomseed", n.NewClosure(randomSeed, entropy))
	n.SetField(library, "pi", heap.Float(math.Pi))
	n.SetField(library, "huge", heap.Float(math.Inf(1)))
	n.SetField(library, "mininteger", heap.Int(math.MinInt64))
	n.SetField(library, "maxinteger", heap.Int(math.MaxInt64))
	return n.ReturnOne(library)
})

var functions = []vm.Builtin{
	vm.Define("math.abs", abs).Harmless().With(vm.ShortcutAbs),
	vm.Define("math.ceil", ceil).Harmless(),
	vm.Define("math.floor", floor).Harmless().With(vm.ShortcutFloor),
	vm.Define("math.fmod", fmod).Harmless(),
	vm.Define("math.frexp", frexp),
	vm.Define("math.ldexp", ldexp),
	vm.Define("math.log", log).Harmless(),
	vm.Define("math.max", func(n *vm.Native) vm.Result { return extreme(n, true) }).Harmless(),
	vm.Define("math.min", func(n *vm.Native) vm.Result { return extreme(n, false) }).Harmless(),
	vm.Define("math.modf", modf).Harmless(),
	vm.Define("math.pow", pow),
	vm.Define("math.random", random),
	vm.Define("math.tointeger", toInteger).Harmless(),
	vm.Define("math.type", numberType).Harmless(),
	vm.Define("math.ult", unsignedLess),
	atan,
	unary("math.acos", libm.Acos),
	unary("math.asin", libm.Asin),
	unary("math.cos", libm.Cos),
	unary("math.cosh", libm.Cosh),
	unary("math.deg", func(x float64) float64 { return x * (180 / float64(math.Pi)) }),
	unary("math.exp", libm.Exp),
	unary("math.log10", libm.Log10),
	unary("math.rad", func(x float64) float64 { return x * (float64(math.Pi) / 180) }),
	unary("math.sin", libm.Sin),
	unary("math.sinh", libm.Sinh),
	unary("math.sqrt", libm.Sqrt).With(vm.ShortcutSqrt),
	unary("math.tan", libm.Tan),
	unary("math.tanh", libm.Tanh),
}

func unary(name string, f func(float64) float64) vm.Builtin {
	return vm.Define(name, func(n *vm.Native) vm.Result { return n.ReturnOne(heap.Float(f(n.CheckFloat(1)))) }).Harmless()
}

var atan = vm.Define("math.atan", func(n *vm.Native) vm.Result {
	y := n.CheckFloat(1)
	x := 1.0
	if !n.Arg(2).IsNil() {
		x = n.CheckFloat(2)
	}
	return n.ReturnOne(heap.Float(libm.Atan2(y, x)))
})

func abs(n *vm.Native) vm.Result {
	if v := n.Arg(1); v.Tag == heap.TagInt {
		return n.ReturnOne(heap.Int(max(v.Int(), -v.Int())))
	}
	return n.ReturnOne(heap.Float(math.Abs(n.CheckFloat(1))))
}

// whole returns a float without a fraction as an integer, if it fits one.
func whole(f float64) heap.Value { return heap.NormalKey(heap.Float(f)) }

func floor(n *vm.Native) vm.Result {
	if v := n.Arg(1); v.Tag == heap.TagInt {
		return n.ReturnOne(v)
	}
	return n.ReturnOne(whole(math.Floor(n.CheckFloat(1))))
}

func ceil(n *vm.Native) vm.Result {
	if v := n.Arg(1); v.Tag == heap.TagInt {
		return n.ReturnOne(v)
	}
	return n.ReturnOne(whole(math.Ceil(n.CheckFloat(1))))
}

func modf(n *vm.Native) vm.Result {
	if v := n.Arg(1); v.Tag == heap.TagInt {
		return n.Return(v, heap.Float(0))
	}
	x := n.CheckFloat(1)
	integral := math.Trunc(x)
	fraction := 0.0
	if x != integral {
		fraction = x - integral
	}
	return n.Return(whole(integral), heap.Float(fraction))
}

func fmod(n *vm.Native) vm.Result {
	a, b := n.Arg(1), n.Arg(2)
	if a.Tag != heap.TagInt || b.Tag != heap.TagInt {
		divisor := n.CheckFloat(2) // the reference blames this one if both are bad
		return n.ReturnOne(heap.Float(number.Fmod(n.CheckFloat(1), divisor)))
	}
	if b.Int() == 0 {
		n.ArgError(2, "zero")
	}
	return n.ReturnOne(heap.Int(a.Int() % b.Int()))
}

func pow(n *vm.Native) vm.Result {
	return n.ReturnOne(heap.Float(number.Pow(n.CheckFloat(1), n.CheckFloat(2))))
}

func frexp(n *vm.Native) vm.Result {
	mantissa, exponent := math.Frexp(n.CheckFloat(1))
	return n.Return(heap.Float(mantissa), heap.Int(int64(exponent)))
}

func ldexp(n *vm.Native) vm.Result {
	x := n.CheckFloat(1)
	exponent := int32(n.CheckInt(2)) // it wraps in the reference too
	return n.ReturnOne(heap.Float(math.Ldexp(x, int(exponent))))
}

func log(n *vm.Native) vm.Result {
	x := n.CheckFloat(1)
	if n.Arg(2).IsNil() {
		return n.ReturnOne(heap.Float(libm.Log(x)))
	}
	switch base := n.CheckFloat(2); base {
	case 2:
		return n.ReturnOne(heap.Float(libm.Log2(x)))
	case 10:
		return n.ReturnOne(heap.Float(libm.Log10(x)))
	default:
		return n.ReturnOne(heap.Float(libm.Log(x) / libm.Log(base)))
	}
}

func toInteger(n *vm.Native) vm.Result {
	if i, ok := n.Machine().ToInteger(n.CheckAny(1)); ok {
		return n.ReturnOne(heap.Int(i))
	}
	return n.ReturnOne(heap.Value{})
}

func numberType(n *vm.Native) vm.Result {
	switch n.CheckAny(1).Tag {
	case heap.TagInt:
		return n.ReturnString("integer")
	case heap.TagFloat:
		return n.ReturnString("float")
	}
	return n.ReturnOne(heap.Value{})
}

func unsignedLess(n *vm.Native) vm.Result {
	return n.ReturnOne(heap.Bool(uint64(n.CheckInt(1)) < uint64(n.CheckInt(2))))
}

// extreme returns the greatest or the least argument, by the < operator.
// While an __lt runs, the arguments are followed by the best so far and the index of its rival.
func extreme(n *vm.Native, greatest bool) vm.Result {
	const compared = 1
	best := n.CheckAny(1)
	rival := 1
	if n.Step() == compared {
		beaten := n.Pop().Truthy()
		rival = max(int(n.Pop().Int()), 1)
		best = n.Pop()
		if beaten {
			best = n.Arg(rival)
		}
	}
	for args := n.Slots(); rival < len(args); {
		x := args[rival]
		y := best
		rival++
		if greatest {
			x, y = y, x
		}
		beaten, ok := n.Machine().RawLess(x, y, false)
		if !ok {
			n.Return(best, heap.Int(int64(rival)))
			n.Less(x, y, compared) // calls or throws, as the operands have no order of their own
			return vm.Pending
		}
		if beaten {
			best = args[rival-1]
		}
	}
	return n.ReturnOne(best)
}
