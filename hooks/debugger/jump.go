package debugger

// This file jumps to a place in the history that the user names.

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/hooks/history"
)

const (
	gotoUsage   = "present | start | MARK | N | 50% | -1.5s | output TEXT"
	maxMarks    = 1000
	maxMarkName = 40
)

var (
	markName    = regexp.MustCompile(`^[\pL_][\pL\pN_.-]*$`) // a count here would add 2 ms to every start
	errTooEarly = errors.New("the history no longer reaches back that far")
)

// GoTo jumps to the present, the start, a mark, entry N of the last Answer, a share of the history,
// a time before the present, or the last line of output that has some text.
func (s *Stop) GoTo(where string) error {
	p, err := s.recording()
	if err != nil {
		return err
	}
	where = strings.TrimSpace(where)
	extent, present := p.Extent(), s.now().moment
	number, notNumber := strconv.Atoi(where)
	percent, notPercent := strconv.ParseFloat(strings.TrimSuffix(where, "%"), 64)
	ago, notDuration := time.ParseDuration(strings.TrimPrefix(where, "-"))
	text, isOutput := strings.CutPrefix(where, "output ")
	switch {
	case where == "present" || where == "now":
		return s.depart(func(v *trip) (*Stop, error) { return v.home(v.present), nil })
	case where == "start":
		return s.depart((*trip).beginning)
	case isOutput:
		return s.GoToOutput(strings.TrimSpace(text), 0)
	case p.marks[where] != nil:
		return s.jump(p.marks[where], history.Landmarks)
	case notNumber == nil && (number < 1 || number > len(p.listed)):
		return fmt.Errorf("the last answer of why or history has no entry %d", number)
	case notNumber == nil:
		return s.jumpToSite(p.listed[number-1])
	case notPercent == nil && strings.HasSuffix(where, "%") && percent >= 0 && percent <= 100:
		tick := extent.Earliest.Tick + uint64(percent/100*float64(present.Tick-extent.Earliest.Tick))
		if percent == 100 {
			return s.GoTo("present")
		}
		return s.jump(&Stop{Reason: Arrived, moment: later(history.Moment{Tick: tick}, extent.Earliest)}, engine.OnInstruction)
	case notDuration == nil && ago > extent.To-extent.From:
		return fmt.Errorf("the history reaches back only %s", runningTime(extent.To-extent.From))
	case notDuration == nil:
		return s.jump(&Stop{Reason: Arrived, moment: p.MomentAt(extent.To-ago, present)}, engine.OnInstruction)
	}
	return fmt.Errorf("there is no mark %q; go to %s", shorten(where, previewWidth), gotoUsage)
}

func later(a, b history.Moment) history.Moment {
	if a.Before(b) {
		return b
	}
	return a
}

// jump goes to the first event of some kinds from a stop's moment on.
func (s *Stop) jump(to *Stop, kinds engine.Mask) error {
	if p, err := s.recording(); err == nil && to.moment.Tick < p.Extent().Earliest.Tick {
		return errTooEarly
	}
	return s.depart(func(v *trip) (*Stop, error) { return v.land(to, kinds) })
}

// jumpToSite lands before the site's instruction has done anything, and shows the line that the answer has named.
func (s *Stop) jumpToSite(site history.Site) error {
	if site.Moment.Tick < s.target.past.Extent().Earliest.Tick {
		return errTooEarly
	}
	return s.depart(func(v *trip) (*Stop, error) {
		start, err := v.Start(v.ctx, site, v.searching)
		if err != nil {
			return nil, err
		}
		to := &Stop{Reason: Arrived, moment: start}
		if site.Proto != nil {
			to.named = &site
		}
		return v.land(to, history.Landmarks)
	})
}

// RestartFrame goes back to the first instruction of a frame.
func (s *Stop) RestartFrame(frame engine.CallInfo) error {
	if frame.PC() < 0 {
		return errors.New("only the frame of a Lua function can be restarted")
	}
	return s.jump(&Stop{Reason: Restarted, moment: history.Moment{Tick: frame.Serial()}}, engine.OnInstruction)
}

// Mark names the stop, for GoTo. Without a name it takes a letter and a number. It returns the name.
func (s *Stop) Mark(name string) (string, error) {
	p, err := s.recording()
	if err != nil {
		return "", err
	}
	for n := 1; name == ""; n++ {
		if p.marks[fmt.Sprint("m", n)] == nil {
			name = fmt.Sprint("m", n)
		}
	}
	switch {
	case !markName.MatchString(name) || utf8.RuneCountInString(name) > maxMarkName || name == "present" || name == "now" || name == "start" || name == "output":
		return "", errors.New("a mark's name is one word that starts with a letter, other than present, now, start and output")
	case len(p.marks) == maxMarks && p.marks[name] == nil:
		return "", fmt.Errorf("there can be at most %d marks", maxMarks)
	}
	if p.marks[name] = s.again(); s.Reason != AtError {
		p.marks[name].Reason, p.marks[name].Text, p.marks[name].Breakpoints = Arrived, "", nil
	}
	return name, nil
}

func goTo(_ context.Context, call Invocation) (string, error) {
	if strings.TrimSpace(call.Arguments) == "" {
		return "", errors.New("usage: :goto " + gotoUsage)
	}
	return "", call.Stop.GoTo(call.Arguments)
}

func mark(_ context.Context, call Invocation) (string, error) {
	name, err := call.Stop.Mark(strings.TrimSpace(call.Arguments))
	return "This moment is marked as " + name + ".", err
}

func runningTime(d time.Duration) string {
	if d < 10*time.Millisecond {
		return "a few milliseconds"
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func showTimeline(_ context.Context, call Invocation) (string, error) {
	if _, err := call.Stop.recording(); err != nil {
		return "", err
	}
	line, _ := call.Stop.Timeline()
	reach, at := "the whole recorded run", "This is the present."
	if !line.Whole {
		reach = "what came before was dropped to save memory"
	}
	if line.Past {
		at = fmt.Sprintf("This is the past, %s, at %.0f%%.", line.Position, 100*line.Share)
	}
	var rows []string
	for _, m := range line.Marks {
		rows = append(rows, fmt.Sprintf("%s\t%.0f%%\t%s", m.Name, 100*m.Share, m.Position))
	}
	const summary = "%s\nThe history reaches back %s: %s. It takes %d of %d MiB.\n%s"
	return fmt.Sprintf(summary, at, runningTime(line.Reach), reach, (line.Bytes+1<<20-1)>>20, line.Budget>>20, columns(rows)), nil
}
