package source

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func textOf(lines []string) *Text { return NewText(strings.Join(lines, "\n")+"\n", "=test") }

func TestDiffFollowsLines(t *testing.T) {
	for _, c := range []struct {
		name, old, new string
		want           []int // 0 for a line that was removed
	}{
		{"inserted", "a|b", "x|a|y|b", []int{2, 4}},
		{"removed", "a|b|c", "a|c", []int{1, 0, 2}},
		{"indented", "a|b", "do|  a|\tb|end", []int{2, 3}},
		{"a twin above", "f|ret|end", "g|ret|end|f|ret|end", []int{4, 5, 6}},
		{"moved", "f|ret|end|g|ret|end", "g|ret|end|f|ret|end", []int{4, 5, 6, 1, 2, 3}},
		{"replaced in place", "a|b|c", "a|x|c", []int{1, 2, 3}},
		{"changed beside a new line", "a|total = n + 1|c", "a|print(n)|total = n + 2|c", []int{1, 3, 4}},
		{"repeated between changes", "a|x|x|b", "p|q|x|x|r|s", []int{0, 3, 4, 0}},
	} {
		d := Compare(textOf(strings.Split(c.old, "|")), textOf(strings.Split(c.new, "|")))
		got := make([]int, len(c.want))
		for i := range got {
			if line, found := d.Follow(i + 1); found {
				got[i] = line
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

// Functions have few kinds of lines here, so a shortest diff would often pair those of different functions.
func TestLinesStayInTheirFunctions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		functions := make([][]string, 12)
		for i := range functions {
			functions[i] = []string{fmt.Sprintf("function f%d()", i)}
			for range random.IntN(4) {
				functions[i] = append(functions[i], fmt.Sprintf("step(%d)", random.IntN(2)))
			}
			functions[i] = append(functions[i], "end")
		}
		oldLines := slices.Concat(functions[:8]...)
		random.Shuffle(len(functions), func(i, j int) { functions[i], functions[j] = functions[j], functions[i] })
		newLines := slices.Concat(functions...)
		d := Compare(textOf(oldLines), textOf(newLines))
		shift := 0
		for i, line := range oldLines {
			if strings.HasPrefix(line, "function") {
				shift = slices.Index(newLines, line) - i
			}
			if d.InNew(i+1) != i+1+shift || d.InOld(i+1+shift) != i+1 {
				t.Fatalf("line %d of %q is line %d of %q", i+1, oldLines, d.InNew(i+1), newLines)
			}
		}
	}
}

func TestPairsAreEqualAndMutualInAnyTexts(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	text := func() *Text {
		var content strings.Builder
		for range random.IntN(12) {
			content.WriteString([]string{"\n", "a\n", "b\r\n", "c\r", "d\n", "e", "f\n"}[random.IntN(7)])
		}
		return NewText(content.String(), "=test")
	}
	for range 5000 {
		a, b := text(), text()
		d := Compare(a, b)
		for line := -1; line <= a.Len()+2; line++ {
			there := d.InNew(line)
			followed, found := d.Follow(line)
			if there != 0 && (d.InOld(there) != line || a.Statement(line) != b.Statement(there)) || found && (followed < 1 || followed > b.Len()) {
				t.Fatalf("line %d of %q is paired with line %d, and followed to line %d, of %q", line, a, there, followed, b)
			}
		}
	}
}
