package source

// This file finds the lines of one text in another.
//
// A shortest diff alone is not enough: it readily pairs the "return x" and "end" of one function with those of another,
// and it loses a function that was moved. So lines that occur once in each text are paired first, then their equal
// neighbours, and the diff decides only in the gaps between those.

import (
	"github.com/agnivade/levenshtein"
	"github.com/aymanbagabas/go-udiff/lcs"
)

// A Diff pairs the lines of an old text with those of a new one. Indentation does not count.
type Diff struct {
	old, new []string // by line; the first and the last are empty, and stand for the two ends of the text
	toNew    []int    // by old line, the equal new line, or 0
	toOld    []int
	changed  map[int]int // by old line, the new line that it was changed into
	anchored bool        // a line occurs once in each text
	shifted  bool        // a line that occurs once in each text has different numbers in them
}

// Compare returns the Diff between two texts.
func Compare(oldText, newText *Text) *Diff {
	d := &Diff{old: statements(oldText), new: statements(newText), changed: map[int]int{}}
	d.toNew = make([]int, len(d.old))
	d.toOld = make([]int, len(d.new))
	d.pairUnique()
	d.pairNeighbours()
	d.eachGap(d.pairEqual)
	d.eachGap(d.pairChanged)
	return d
}

func statements(t *Text) []string {
	lines := make([]string, t.Len()+2)
	for n := range lines {
		lines[n] = t.Statement(n)
	}
	return lines
}

func (d *Diff) pair(oldLine, newLine int) {
	d.toNew[oldLine] = newLine
	d.toOld[newLine] = oldLine
}

// uniqueLines gives each statement its line, or 0 if it has several.
func uniqueLines(statements []string) map[string]int {
	lines := make(map[string]int, len(statements))
	for n, statement := range statements {
		if _, repeated := lines[statement]; repeated {
			n = 0
		}
		lines[statement] = n
	}
	return lines
}

func (d *Diff) pairUnique() {
	inNew := uniqueLines(d.new)
	for statement, oldLine := range uniqueLines(d.old) {
		if newLine := inNew[statement]; oldLine != 0 && newLine != 0 {
			d.pair(oldLine, newLine)
			d.anchored = true
			d.shifted = d.shifted || oldLine != newLine
		}
	}
	d.pair(len(d.old)-1, len(d.new)-1)
}

// pairNeighbours goes downwards first, since a function's name is above its body.
func (d *Diff) pairNeighbours() {
	pairIfEqual := func(oldLine, newLine int) {
		if newLine > 0 && d.toNew[oldLine] == 0 && d.toOld[newLine] == 0 && d.old[oldLine] == d.new[newLine] {
			d.pair(oldLine, newLine)
		}
	}
	last := len(d.old) - 2
	for n := 1; n <= last; n++ {
		if above := d.toNew[n-1]; above != 0 || n == 1 {
			pairIfEqual(n, above+1)
		}
	}
	for n := last; n >= 1; n-- {
		pairIfEqual(n, d.toNew[n+1]-1)
	}
}

// A gap is a run of old lines without a pair, and the run of such new lines in its place. The ends are excluded.
type gap struct{ oldStart, oldEnd, newStart, newEnd int }

func (d *Diff) eachGap(visit func(gap)) {
	for n := 1; n < len(d.old); n++ {
		if d.toNew[n] != 0 {
			continue
		}
		g := gap{oldStart: n, newStart: d.toNew[n-1] + 1}
		for d.toNew[n] == 0 {
			n++
		}
		g.oldEnd = n
		g.newEnd = g.newStart
		for d.toOld[g.newEnd] == 0 {
			g.newEnd++
		}
		if g.newStart == g.newEnd { // the line above has moved away, so go by the one below
			g.newEnd = d.toNew[n]
			g.newStart = g.newEnd
			for g.newStart > 1 && d.toOld[g.newStart-1] == 0 {
				g.newStart--
			}
		}
		visit(g)
	}
}

func (d *Diff) pairEqual(g gap) {
	oldLines, newLines := d.old[g.oldStart:g.oldEnd], d.new[g.newStart:g.newEnd]
	end := lcs.Diff{Start: len(oldLines)}
	oldAt, newAt := 0, 0
	for _, edit := range append(lcs.DiffLines(oldLines, newLines), end) {
		for i := range edit.Start - oldAt {
			d.pair(g.oldStart+oldAt+i, g.newStart+newAt+i)
		}
		oldAt = edit.End
		newAt = edit.ReplEnd
	}
}

// maxComparisons bounds the search for similar lines in one gap. A larger gap is a rewrite.
const maxComparisons = 2500

// pairChanged takes the most similar line, or else the one in the same place of a gap that has kept its size.
func (d *Diff) pairChanged(g gap) {
	oldSize, newSize := g.oldEnd-g.oldStart, g.newEnd-g.newStart
	for n := g.oldStart; n < g.oldEnd; n++ {
		best := minSimilarity
		if oldSize == newSize {
			d.changed[n] = g.newStart + n - g.oldStart
			best = max(best, similarity(d.old[n], d.new[d.changed[n]]))
		}
		if oldSize*newSize > maxComparisons {
			continue
		}
		for candidate := g.newStart; candidate < g.newEnd; candidate++ {
			if score := similarity(d.old[n], d.new[candidate]); score > best {
				best = score
				d.changed[n] = candidate
			}
		}
	}
}

const minSimilarity = 0.5

// similarity is from 0 to 1. It looks at the starts of long lines.
func similarity(a, b string) float64 {
	const most = 120
	a = a[:min(len(a), most)]
	b = b[:min(len(b), most)]
	return 1 - float64(levenshtein.ComputeDistance(a, b))/float64(max(len(a), len(b), 1))
}

// Similar reports whether one statement is likely to be an edit of the other.
func Similar(a, b string) bool { return similarity(a, b) > minSimilarity }

func lookUp(pairs []int, line int) int {
	if line < 1 || line >= len(pairs)-1 {
		return 0
	}
	return pairs[line]
}

// InNew returns the new line that reads as an old one does, or 0.
func (d *Diff) InNew(oldLine int) int { return lookUp(d.toNew, oldLine) }

// InOld returns the old line that reads as a new one does, or 0.
func (d *Diff) InOld(newLine int) int { return lookUp(d.toOld, newLine) }

// Anchored reports whether any line occurs once in each text. Without one, the pairs are little more than guesses.
func (d *Diff) Anchored() bool { return d.anchored }

// Follow returns what has become of an old line, even if it was changed.
// For one that was removed it returns the line in its place, and false.
func (d *Diff) Follow(oldLine int) (newLine int, found bool) {
	if oldLine < 1 || oldLine >= len(d.old)-1 {
		return oldLine, false
	}
	if n := max(d.toNew[oldLine], d.changed[oldLine]); n != 0 {
		return n, true
	}
	above := oldLine - 1
	for above > 0 && d.toNew[above] == 0 {
		above--
	}
	return max(min(d.toNew[above]+1, len(d.new)-2), 1), false
}

// MoveColumn returns a column of an old line in the line that it has become. It is 0 if the statement reads otherwise.
func MoveColumn(column int, oldText *Text, oldLine int, newText *Text, newLine int) int {
	if column <= 0 || oldText.Statement(oldLine) != newText.Statement(newLine) {
		return 0
	}
	return max(column+newText.Indent(newLine)-oldText.Indent(oldLine), 1)
}
