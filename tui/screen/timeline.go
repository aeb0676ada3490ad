package screen

// This file is the bar that places a stop in the history.

import (
	"fmt"
	"math"
	"time"

	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/tui/text"
)

const (
	// The labels at the ends have one width, so that the track holds still.
	timelineLabel = 15
	// The history's clock is too coarse for fewer seconds than this.
	shortestTime = 0.001
)

// A timeline remembers where it was painted, for the mouse.
type timeline struct {
	rect
	track rect
	marks map[int]string // by the columns of the track that their signs and names cover
}

// seconds spells a running time briefly.
func seconds(s float64) string {
	switch {
	case s >= 100:
		return (time.Duration(s) * time.Second).String()
	case s >= 1:
		return fmt.Sprintf("%.3g s", s)
	}
	return fmt.Sprintf("%.0f ms", s*1000)
}

func (t *timeline) column(share float64) int {
	return int(math.Round(share * float64(t.track.width-1)))
}

func (t *timeline) paint(c canvas, line *protocol.Timeline) {
	*t = timeline{c.rect, rect{c.x + timelineLabel, c.y, max(c.width-2*timelineLabel, 0), c.height}, map[int]string{}}
	if c.height == 0 || t.track.width < 2 {
		return
	}
	start := "start "
	role := text.Accent
	end := " present"
	if !line.Whole {
		start = "… "
	}
	if line.Reach >= shortestTime {
		start += "-" + seconds(line.Reach) + " "
	}
	if line.Past {
		role = text.Past
		end = " past"
	}
	if line.Past && line.Ago >= shortestTime {
		end = " " + seconds(line.Ago) + " ago"
	}
	reach := text.Of(text.Dim, start)
	c.write(max(timelineLabel-reach.Width(), 0), 0, reach, 0, &c.plain)
	c.write(c.width-timelineLabel, 0, text.Of(role, end), 0, &c.plain)

	track := c.within(t.track)
	here := t.column(line.Share)
	if line.Past { // never on the present's column
		here = min(here, t.track.width-2)
	}
	track.fill(0, 0, "━", c.plain[role])
	track.fill(here, 0, "─", c.plain[text.Dim])
	for i, mark := range line.Marks {
		from := t.column(mark.Share)
		room := t.track.width
		if i+1 < len(line.Marks) {
			room = t.column(line.Marks[i+1].Share)
		}
		label := text.Of(text.Changed, "◆"+mark.Name)
		if from+label.Width() > room {
			label = text.Of(text.Changed, "◆")
		}
		for x, end := from, track.write(from, 0, label, 0, &c.plain); x < end; x++ {
			t.marks[x] = mark.Name
		}
	}
	track.write(here, 0, text.Of(role, "●"), 0, &c.plain)
}

// when names the moment at a column of the screen, as "goto" takes it.
func (t *timeline) when(x int) string {
	x -= t.track.x
	switch {
	case x >= t.track.width-1:
		return "present"
	case t.marks[x] != "":
		return t.marks[x]
	case x <= 0:
		return "start"
	}
	return fmt.Sprintf("%.3f%%", 100*float64(x)/float64(t.track.width-1))
}
