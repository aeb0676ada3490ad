package libm

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestExactPowersHaveExactLogarithms(t *testing.T) {
	for n := -1074; n <= 1023; n++ {
		if got := Log2(math.Ldexp(1, n)); got != float64(n) {
			t.Errorf("Log2(2^%d) = %v", n, got)
		}
	}
	for n := -307; n <= 308; n++ {
		power, _ := strconv.ParseFloat("1e"+strconv.Itoa(n), 64)
		if got := Log10(power); got != float64(n) {
			t.Errorf("Log10(1e%d) = %v", n, got)
		}
	}
}

func TestStaysCloseToPackageMath(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, f := range []struct {
		name      string
		ours, gos func(float64) float64
		from, to  float64
	}{
		{"Sin", Sin, math.Sin, -50, 50}, {"Sin", Sin, math.Sin, 1e13, 1e300}, {"Cos", Cos, math.Cos, -50, 50},
		{"Tan", Tan, math.Tan, -1.5, 1.5}, {"Asin", Asin, math.Asin, -0.99, 0.99}, {"Acos", Acos, math.Acos, -0.99, 0.99},
		{"Atan2", func(y float64) float64 { return Atan2(y, -2) }, func(y float64) float64 { return math.Atan2(y, -2) }, -9, 9},
		{"Exp", Exp, math.Exp, -745, 709}, {"Log", Log, math.Log, 0, 9}, {"Log2", Log2, math.Log2, 0, 1e9},
		{"Log10", Log10, math.Log10, 0, 9}, {"Sinh", Sinh, math.Sinh, -30, 30}, {"Cosh", Cosh, math.Cosh, -700, 700},
		{"Tanh", Tanh, math.Tanh, -30, 30},
	} {
		for range 5000 {
			x := f.from + random.Float64()*(f.to-f.from)
			if got, want := f.ours(x), f.gos(x); !(math.Abs(got-want) <= 4e-15*max(math.Abs(want), 1)) {
				t.Fatalf("%s(%v) = %v, want about %v", f.name, x, got, want)
			}
		}
	}
}
