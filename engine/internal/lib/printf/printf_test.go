package printf

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func checkFixed(t *testing.T, f float64, decimals int) {
	t.Helper()
	if got, want := string(appendFixed(nil, f, decimals)), strconv.FormatFloat(f, 'f', decimals, 64); got != want {
		t.Fatalf("%%.%df of %x: got %s, want %s", decimals, f, got, want)
	}
}

func TestFixedAgreesWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50000 {
		checkFixed(t, math.Ldexp(random.Float64(), random.IntN(80)-14), random.IntN(21))
		checkFixed(t, float64(random.IntN(1<<12))/64, random.IntN(7)) // many are ties
	}
}

func FuzzConversions(f *testing.F) {
	for _, s := range []string{"d", "+05i", "#.3o", "#-12X", "a", "#20.2A", ".3f", "#g", "012.4e", "-7.2s", "5", ".100f"} {
		f.Add(s, int64(-42), 1234.5678)
	}
	f.Fuzz(func(t *testing.T, format string, n int64, x float64) {
		var spec Spec
		spec.Parse(format)
		if !spec.Valid() {
			if !strings.Contains(spec.Fault(format).Error(), "invalid") && spec.Verb != 'q' {
				t.Errorf("unexpected fault: %v", spec.Fault(format))
			}
			return
		}
		var field string
		switch spec.Verb {
		case 'd', 'i', 'u', 'o', 'x', 'X':
			field = string(spec.AppendInt(nil, n))
			checkInt(t, spec.Verb, strings.TrimSpace(field), n)
		case 'a', 'A', 'e', 'E', 'f', 'g', 'G':
			field = string(spec.AppendFloat(nil, x))
			checkFloat(t, &spec, strings.TrimSpace(field), x)
		default:
			field = string(spec.AppendText(nil, format))
		}
		if len(field) < int(spec.width) {
			t.Errorf("%q is narrower than %d", field, spec.width)
		}
	})
}

func checkInt(t *testing.T, verb byte, field string, n int64) {
	digits := strings.TrimPrefix(strings.TrimLeft(strings.ToLower(field), "+-"), "0x")
	base := map[byte]int{'d': 10, 'i': 10, 'u': 10, 'o': 8, 'x': 16, 'X': 16}[verb]
	got, err := strconv.ParseUint("0"+digits, base, 64)
	if strings.HasPrefix(field, "-") {
		got = -got
	}
	if err != nil || int64(got) != n {
		t.Errorf("%d became %q", n, field)
	}
}

// checkFloat reads a field back, and allows the error that its precision implies.
func checkFloat(t *testing.T, spec *Spec, field string, x float64) {
	if !(math.Abs(x) < 1e307) {
		return
	}
	precision, slack := 6.0, 0.0
	if spec.has(flagPrecision) {
		precision = float64(spec.precision)
	}
	switch {
	case spec.Verb == 'f':
		slack = math.Pow(10, -precision)
		checkFixed(t, math.Abs(x), int(precision))
	case spec.Verb|0x20 != 'a' || spec.has(flagPrecision):
		slack = max(math.Abs(x), 0x1p-1022) * math.Pow(10, 1-precision)
	}
	if got, err := strconv.ParseFloat(field, 64); err != nil || math.Abs(got-x) > slack {
		t.Errorf("%v became %q", x, field)
	}
}
