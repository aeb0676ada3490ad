package session

// This file builds the trees of variables and watches. References expire at every step, so a
// node is known by its path of names, and only the nodes that are unfolded are asked for.

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	godap "github.com/google/go-dap"

	"github.com/luadbg/luadbg/dap/protocol"
	"github.com/luadbg/luadbg/tui/text"
)

const (
	// pageSize is the most entries under one row. A larger table is split into ranges, and those again.
	pageSize = 100
	// Fields beside the source are worth this much of a step's time, and this many requests.
	inlineBudget   = 250 * time.Millisecond
	inlineRequests = 16
	inlineReach    = 60 // lines above the current one
)

// A tree remembers what is unfolded, and what values were, from stop to stop.
type tree struct {
	unfolded map[string]bool
	// before and now map a frame to its paths, and those to values.
	before, now map[string]map[string]string
}

func newTree() tree {
	t := tree{unfolded: map[string]bool{"Locals": true, "Upvalues": true, "Registers": true, "CallInfo": true}}
	t.forget()
	return t
}

func (t *tree) forget() {
	t.before, t.now = map[string]map[string]string{}, map[string]map[string]string{}
}

func (t *tree) nextStop() {
	if len(t.before) > 100 {
		clear(t.before)
	}
	for frame, values := range t.now {
		t.before[frame] = values
	}
	clear(t.now)
}

// A grower adds the rows of one frame.
type grower struct {
	*Session
	ctx         context.Context
	before, now map[string]string
	rows        []Row
	named       map[string]Row // the locals and upvalues
}

func (s *Session) newGrower(ctx context.Context) *grower {
	frame := fmt.Sprint(s.view.Thread, s.view.allFrames-s.view.Frame, s.view.Selected().Name)
	if s.tree.now[frame] == nil {
		s.tree.now[frame] = map[string]string{}
	}
	return &grower{Session: s, ctx: ctx, before: s.tree.before[frame], now: s.tree.now[frame], named: map[string]Row{}}
}

// branch adds a row, and reports whether its children are to follow.
func (g *grower) branch(row Row, path string) bool {
	unfolded := g.tree.unfolded[path]
	if row.Fold = Folded; unfolded {
		row.Fold = Unfolded
	}
	row.Open = func(s *Session, ctx context.Context) error {
		if s.tree.unfolded[path] = !unfolded; s.view.State == Stopped {
			s.loadValues(ctx)
		}
		return nil
	}
	g.rows = append(g.rows, row)
	return unfolded
}

func (g *grower) variable(v godap.Variable, parent string, depth int) {
	path := parent + "\x00" + v.Name
	old, known := g.before[path]
	_, parentKnown := g.before[parent+"\x00"]
	g.now[path], g.now[parent+"\x00"] = v.Value, ""

	row := Row{Line: text.Of(text.Plain, v.Name).Add(text.Dim, " = ").Join(text.Lua(v.Value)), Depth: depth, Expression: v.EvaluateName, Value: v.Value}
	if known && old != v.Value || !known && parentKnown {
		row.Line = text.Of(text.Changed, v.Name).Add(text.Dim, " = ").Add(text.Changed, v.Value)
	}
	if _, hidden := g.named[v.Name]; !hidden && (parent == "Locals" || parent == "Upvalues") {
		g.named[v.Name] = row
	}
	if v.VariablesReference == 0 {
		g.rows = append(g.rows, row)
	} else if g.branch(row, path) {
		g.children(v.VariablesReference, v.IndexedVariables, path, depth+1)
	}
}

func (g *grower) children(reference, indexed int, path string, depth int) {
	g.now[path+"\x00"] = ""
	arguments := godap.VariablesArguments{VariablesReference: reference}
	if indexed > 0 {
		g.entries(reference, 0, indexed, path, depth)
		arguments.Filter = "named"
	}
	g.page(arguments, path, depth)
}

func (g *grower) entries(reference, start, count int, path string, depth int) {
	if count <= pageSize {
		g.page(godap.VariablesArguments{VariablesReference: reference, Filter: "indexed", Start: start, Count: count}, path, depth)
		return
	}
	size := pageSize
	for size*pageSize < count {
		size *= pageSize
	}
	for from := start; from < start+count; from += size {
		part, partPath := min(size, start+count-from), fmt.Sprint(path, "\x00", from, "+")
		if g.branch(Row{Line: text.Of(text.Dim, fmt.Sprintf("(%d to %d)", from+1, from+part)), Depth: depth}, partPath) {
			g.entries(reference, from, part, partPath, depth+1)
		}
	}
}

func (g *grower) page(arguments godap.VariablesArguments, path string, depth int) {
	variables, err := g.client.Variables(g.ctx, arguments)
	if err != nil {
		g.rows = append(g.rows, Row{Line: text.Of(text.Error, err.Error()), Depth: depth})
	}
	for _, v := range variables {
		g.variable(v, path, depth)
	}
}

func (g *grower) scope(scope godap.Scope) {
	heading := len(g.rows)
	if g.branch(Row{Line: text.Of(text.Strong, scope.Name)}, scope.Name) {
		if g.children(scope.VariablesReference, scope.IndexedVariables, scope.Name, 1); len(g.rows) == heading+1 {
			g.rows = g.rows[:heading]
		}
	}
}

func (s *Session) loadValues(ctx context.Context) {
	g := s.newGrower(ctx)
	for _, scope := range s.view.scopes {
		if scope.Name != "Error handlers" && scope.Name != "CallInfo" { // those have panes of their own
			g.scope(scope)
		}
	}
	s.view.Variables, s.view.Watches = g.rows, s.watchRows(ctx)
	if !s.narrate {
		s.view.Inline = s.inlineValues(ctx, g.named)
	}
	if s.showBytecode {
		s.loadBytecode(ctx)
	}
}

func (s *Session) look(ctx context.Context, expression, purpose string) (godap.EvaluateResponseBody, error) {
	return s.client.Evaluate(ctx, godap.EvaluateArguments{Expression: expression, FrameId: s.view.Selected().ID, Context: purpose})
}

func (s *Session) watchRows(ctx context.Context) []Row {
	g := s.newGrower(ctx)
	for i, expression := range s.watches {
		first := len(g.rows)
		if s.view.State != Stopped {
			g.rows = append(g.rows, Row{Line: text.Of(text.Dim, expression)})
		} else if value, err := s.look(ctx, expression, "watch"); err != nil {
			g.rows = append(g.rows, Row{Line: text.Of(text.Plain, expression).Add(text.Dim, " ("+err.Error()+")")})
		} else {
			g.variable(godap.Variable{Name: expression, Value: value.Result, VariablesReference: value.VariablesReference, IndexedVariables: value.IndexedVariables}, "Watches", 0)
		}
		row := &g.rows[first]
		row.Line = text.Of(text.Dim, fmt.Sprint(i+1, ": ")).Join(row.Line)
		row.Expression, row.Remove = expression, command("undisplay ", expression)
	}
	return g.rows
}

// chainPattern matches a name and its fields, which can be looked at without calling anything.
var chainPattern = regexp.MustCompile(`^[A-Za-z_][\w.\[\]]*$`)

// inlineValues gives each variable or field its value on the last line that has used it so far.
func (s *Session) inlineValues(ctx context.Context, named map[string]Row) map[int]text.Line {
	place := s.view.Selected().Place
	file := s.files[place.key()]
	if file == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, inlineBudget)
	defer cancel()
	variables := s.variablesByLine(ctx, place.Line)
	values, done, requests := map[int]text.Line{}, map[string]bool{"_": true}, 0
	for line := range file.LinesUpTo(place.Line, inlineReach) {
		var simple, tables text.Line
		mentions := file.Mentions(line)
		if failure := s.view.Stop.Error; failure != nil && line == place.Line && s.view.AtStop() && chainPattern.MatchString(failure.Culprit) {
			mentions = slices.Insert(mentions, 0, failure.Culprit)
		}
		for _, mention := range mentions {
			if done[mention] {
				continue
			}
			done[mention] = true
			value, found := variables[line][mention]
			row, isVariable := named[mention]
			if !found && !isVariable && requests < inlineRequests && ctx.Err() == nil {
				requests++
				value, found = s.lookOnLine(ctx, mention, line)
			}
			if !found || strings.HasPrefix(value, "function") {
				continue
			}
			role := text.Inline
			if row.Value == value && len(row.Line) > 0 && row.Line[0].Role == text.Changed {
				role = text.Changed
			}
			shown := text.Of(text.Plain, "  ").Add(role, mention+" = ").Join(text.Of(role, value).Fit(48))
			if strings.Contains(value, "{") {
				tables = tables.Join(shown)
			} else {
				simple = simple.Join(shown)
			}
		}
		values[line] = simple.Join(tables)
	}
	return values
}

// variablesByLine returns what the names on the lines up to the current one stand for. Where a line has
// two variables of one name, as in "local x = x + 1", it takes the first.
func (s *Session) variablesByLine(ctx context.Context, current int) map[int]map[string]string {
	var body protocol.InlineValuesBody
	arguments := protocol.InlineValuesArguments{FrameID: s.view.Selected().ID, FirstLine: current - inlineReach}
	if s.client.Call(ctx, protocol.RequestInlineValues, arguments, &body) != nil {
		return nil
	}
	lines := map[int]map[string]string{}
	for _, v := range slices.Backward(body.Values) {
		if lines[v.Line] == nil {
			lines[v.Line] = map[string]string{}
		}
		lines[v.Line][v.Name] = v.Value
	}
	return lines
}

// lookOnLine returns the value of a global or a field that a line names, if there is one worth showing.
func (s *Session) lookOnLine(ctx context.Context, mention string, line int) (value string, found bool) {
	arguments := protocol.EvaluateArguments{
		EvaluateArguments: godap.EvaluateArguments{Expression: mention, FrameId: s.view.Selected().ID, Context: "hover"},
		WrittenAt:         protocol.WrittenAt{Line: &line},
	}
	var body godap.EvaluateResponseBody
	err := s.client.Call(ctx, "evaluate", arguments, &body)
	return body.Result, err == nil && (body.Result != "nil" || strings.Contains(mention, "."))
}

func (s *Session) display(ctx context.Context, expression string) error {
	if expression != "" && !slices.Contains(s.watches, expression) {
		s.watches = append(s.watches, expression)
		s.save()
	}
	if s.view.Watches = s.watchRows(ctx); expression != "" && !s.narrate {
		return nil
	}
	return s.printRows(s.view.Watches, "There are no watches.")
}

func (s *Session) undisplay(ctx context.Context, argument string) error {
	index := slices.Index(s.watches, argument)
	if n, err := strconv.Atoi(argument); err == nil && index < 0 {
		index = n - 1
	}
	switch {
	case argument == "all" && index < 0:
		s.watches = nil
	case index < 0 || index >= len(s.watches):
		return fmt.Errorf("there is no watch %s", argument)
	default:
		s.watches = slices.Delete(s.watches, index, index+1)
	}
	s.view.Watches = s.watchRows(ctx)
	s.save()
	return nil
}

// listScopes returns the command that prints some scopes.
func listScopes(names ...string) handler {
	return func(s *Session, ctx context.Context, _ string) error {
		var rows []Row
		for _, scope := range s.view.scopes {
			if slices.Contains(names, scope.Name) {
				rows = append(rows, s.fields(ctx, scope.VariablesReference, 0, 0)...)
			}
		}
		return s.printRows(rows, "There are none.")
	}
}

// fields lists the children of a value, as far as one page.
func (s *Session) fields(ctx context.Context, reference, indexed, depth int) []Row {
	g := &grower{Session: s, ctx: ctx, now: map[string]string{}}
	g.children(reference, min(indexed, pageSize), "", depth)
	if indexed > pageSize {
		g.rows = append(g.rows, Row{Line: text.Of(text.Dim, fmt.Sprintf("(%d more)", indexed-pageSize)), Depth: depth})
	}
	return g.rows
}

func (s *Session) print(ctx context.Context, expression string) error {
	value, err := s.look(ctx, expression, "watch")
	if err != nil {
		return err
	}
	rows := []Row{{Line: text.Lua(value.Result)}}
	if abridged := strings.Contains(value.Result, "…"); abridged && value.Type == "string" {
		if whole, err := s.look(ctx, expression, "clipboard"); err == nil && len(whole.Result) <= 64<<10 {
			rows[0].Line = text.Of(text.String, whole.Result)
		}
	} else if abridged && value.VariablesReference != 0 {
		rows = append(rows, s.fields(ctx, value.VariablesReference, value.IndexedVariables, 1)...)
	}
	return s.printRows(rows, "")
}

// Copy returns a job that hands the whole text of a value to keep.
func Copy(expression string, keep func(string)) Job {
	return whenStopped(func(s *Session, ctx context.Context) error {
		value, err := s.look(ctx, expression, "clipboard")
		if err == nil {
			keep(value.Result)
		}
		return err
	})
}

// evaluate runs a line of the adapter's console, which may change the program.
func (s *Session) evaluate(ctx context.Context, line string) error {
	value, err := s.look(ctx, line, "repl")
	s.flushOutput(ctx)
	if strings.HasPrefix(line, ":") || strings.Contains(value.Result, "\n") {
		s.front.Print(text.Lines(text.Plain, value.Result)...)
	} else if value.Result != "" {
		s.front.Print(text.Lua(value.Result))
	}
	s.handleEvents() // a command may have ended the stop
	s.reload(s.life) // also a statement that failed may have changed something
	return err
}

func (s *Session) set(ctx context.Context, assignment string) error {
	target, value, ok := splitAssignment(strings.TrimPrefix(assignment, "var "))
	if !ok {
		return errors.New("usage: set NAME = EXPR")
	}
	result, err := s.client.SetExpression(ctx, godap.SetExpressionArguments{Expression: target, Value: value, FrameId: s.view.Selected().ID})
	if err != nil {
		return err
	}
	s.flushOutput(ctx)
	s.front.Print(text.Lua(target + " = " + result.Value))
	s.reload(ctx)
	return nil
}
