// Package screen is the full-screen debugger. tview runs its events and edits its command line.
// The panes paint their visible rows themselves, so that program text is never read as markup.
package screen

// This file connects a session to a terminal. Except where it says otherwise, a ui belongs to tview's goroutine.

import (
	"errors"
	"regexp"
	"sync/atomic"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"github.com/luadbg/luadbg/tui/job"
	"github.com/luadbg/luadbg/tui/session"
	"github.com/luadbg/luadbg/tui/text"
)

// outputPace is the least time between two paints for output alone, so that a flood leaves time for keys.
const outputPace = 30 * time.Millisecond

type ui struct {
	*tview.Box
	session  *session.Session
	terminal tcell.Screen
	theme    *theme

	// Any goroutine may use these.
	console *console
	changed chan struct{}
	paced   atomic.Bool // whether a paint for output is on its way
	notice  atomic.Pointer[text.Line]

	view          *session.View
	source        *sourcePane
	answer        *answerPane
	timeline      timeline
	panes         []pane // in the order of their numbers
	bytecodePanes []pane // bytecode and registers
	help          pane
	focus         pane
	tab           pane   // the one of the minor panes that a small screen shows
	visible       []pane // as last painted
	zoomed        bool
	bytecode      bool
	search        *regexp.Regexp
	line          commandLine
}

// Run starts a session and shows it until it is over. It initialises the terminal only
// once the program has started, and restores it on every way out.
func Run(s *session.Session, terminal tcell.Screen) error {
	u := newUI(s, terminal)
	if err := s.Start(u, false); err != nil {
		return err
	}
	if err := terminal.Init(); err != nil {
		return errors.Join(err, errors.New("--plain needs nothing of the terminal"))
	}
	defer terminal.Fini()
	terminal.EnableMouse(tcell.MouseButtonEvents)
	u.theme = newTheme(terminal.Colors())

	app := tview.NewApplication().SetScreen(initialised{terminal}).EnablePaste(true).SetRoot(u, true).SetInputCapture(u.key)
	go func() { // the one caller of these two, which hang once the application has stopped
		for {
			select {
			case <-u.changed:
				app.QueueUpdateDraw(func() {})
			case <-s.Done():
				app.QueueUpdate(app.Stop)
				return
			}
		}
	}()
	return app.Run()
}

// suspend gives the terminal back to the shell for as long as the job is stopped.
func (u *ui) suspend() {
	if err := u.terminal.Suspend(); err != nil {
		u.tell(text.Error, err.Error())
		return
	}
	job.Suspend()
	if u.terminal.Resume() != nil { // the terminal has gone
		u.session.Quit()
		return
	}
	u.terminal.Sync()
}

// initialised keeps tview from initialising a terminal again, as it ignores the error.
type initialised struct{ tcell.Screen }

func (initialised) Init() error { return nil }

func newUI(s *session.Session, terminal tcell.Screen) *ui {
	u := &ui{Box: tview.NewBox(), session: s, terminal: terminal, changed: make(chan struct{}, 1), view: s.View()}
	u.line.init()
	u.addPanes()
	return u
}

// Output is part of session.Frontend.
func (u *ui) Output(role text.Role, piece string) {
	u.console.write(role, piece, true)
	u.changedSoon()
}

// Print is part of session.Frontend.
func (u *ui) Print(lines ...text.Line) {
	u.console.print(lines...)
	u.changedSoon()
}

// Fail is part of session.Frontend. A typed command is answered below its echo, and a key in the footer.
func (u *ui) Fail(err error) {
	if u.console.replying() {
		u.Print(text.Lines(text.Error, err.Error())...)
	} else {
		u.tell(text.Error, err.Error())
	}
}

// Changed is part of session.Frontend.
func (u *ui) Changed() {
	select {
	case u.changed <- struct{}{}:
	default:
	}
}

func (u *ui) changedSoon() {
	if !u.paced.Swap(true) {
		time.AfterFunc(outputPace, func() {
			u.paced.Store(false)
			u.Changed()
		})
	}
}

// tell shows a message in the footer until the next key. Any goroutine may call it.
func (u *ui) tell(role text.Role, message string) {
	u.notice.Store(new(text.Of(role, message)))
	u.Changed()
}

// catchUp takes in the session's latest View.
func (u *ui) catchUp() {
	u.view = u.session.View()
	u.source.update(u.view)
	if u.answer.update(u.view) {
		u.console.setReply(0)
		u.setFocus(u.answer)
	} else if !u.answer.open && u.focus == pane(u.answer) {
		u.focus = u.source
	}
	for _, p := range u.allPanes() {
		if list, ok := p.(*listPane); ok {
			list.update(u.view)
		}
	}
}
