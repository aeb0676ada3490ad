package text

import (
	"slices"
	"strings"
	"testing"
)

func shown(l Line) string {
	var all strings.Builder
	for cell := range l.Cells() {
		all.WriteString(cell.Text)
	}
	return all.String()
}

func TestNothingActsOnTheTerminal(t *testing.T) {
	for raw, want := range map[string]string{
		"t[i] = b[red]": "t[i] = b[red]", "\x1b[2J\a": `\x1B[2J\x07`, "caf\xe9": `caf\xE9`, "a\rb": `a\rb`,
		"\u009b1m": `\u{9B}1m`, "a\u202eb": `a\u{202E}b`, "日本e\u0301": "日本e\u0301", "\x00\x7f": `\x00\x7F`,
	} {
		cells := shown(Of(Plain, raw))
		safe := Safe(raw)
		if cells != want || safe != want {
			t.Errorf("%q is shown as %q and printed as %q; want %q", raw, cells, safe, want)
		}
	}
	if got := shown(Of(Plain, "\u0600\x1b[1m")); strings.Contains(got, "\x1b") {
		t.Errorf("an escape got through behind a prefix character: %q", got)
	}
}

func TestWidth(t *testing.T) {
	for raw, want := range map[string]int{"abc": 3, "日本": 4, "e\u0301": 1, "a\tb": 5, "日本\tb": 9, "👩‍🔬": 2, "\u200b": 8} {
		if got := Of(Plain, raw).Width(); got != want {
			t.Errorf("%q is %d wide, want %d", raw, got, want)
		}
	}
}

func TestFit(t *testing.T) {
	for width, want := range map[int]string{0: "", 1: "…", 3: "a…", 4: "a日…", 5: "a日本"} {
		if got := Of(Plain, "a日本").Fit(width).String(); got != want {
			t.Errorf("width %d gave %q, want %q", width, got, want)
		}
	}
}

func TestWrap(t *testing.T) {
	var got []string
	for _, row := range Of(Plain, "one two three 日本語日本語").Wrap(9) {
		got = append(got, row.String())
	}
	if want := []string{"one two ", "three ", "日本語日", "本語"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMarkCrossesSpans(t *testing.T) {
	got := Of(Plain, "abc").Add(Number, "123").Mark(2, 4, Match)
	if want := (Line{{Plain, "ab"}, {Match, "c"}, {Match, "1"}, {Number, "23"}}); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
