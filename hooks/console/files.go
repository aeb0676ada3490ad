package console

// This file has the commands that write files.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/hooks/console/command"
	"github.com/luadbg/luadbg/hooks/locate"
	"github.com/luadbg/luadbg/hooks/source"
	"github.com/luadbg/luadbg/hooks/values/literal"
)

// Trace is not among the common commands. Add it only in a session that closes Debugger.Tracing when the program ends.
var Trace = Command{Command: command.Trace, Run: switchTrace}

func switchTrace(_ context.Context, call Invocation) (string, error) {
	verb, path, _ := strings.Cut(strings.TrimSpace(call.Arguments), " ")
	path = strings.TrimSpace(path)
	switch verb {
	case "on":
		return "Tracing calls to " + cmp.Or(path, "standard error") + ".", call.Debugger.Tracing.Start(call.Stop, path)
	case "off":
		return "Tracing is off.", call.Debugger.Tracing.End()
	}
	return "", errors.New("usage: :trace on [FILE], or :trace off")
}

func saveValue(ctx context.Context, call Invocation) (string, error) {
	arguments := strings.TrimSpace(call.Arguments)
	path, expression, found := strings.Cut(arguments, " ")
	if rest, quoted := strings.CutPrefix(arguments, `"`); quoted {
		path, expression, found = strings.Cut(rest, `"`)
	}
	if !found {
		return "", errors.New(`usage: :save FILE EXPRESSION, with FILE in "quotes" if it has spaces`)
	}
	v, err := call.Stop.Values.First(ctx, call.Frame, locate.Location{}, expression)
	if err != nil {
		return "", err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return "", err
	}
	var lost literal.Lost
	if v.Type() == engine.TypeString {
		_, err = file.Write(v.AppendText(nil, 0, int(v.Len())))
	} else {
		lost, err = literal.Write(ctx, call.Stop.Scene, file, v)
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(path))
	}
	if lost.Count > 0 {
		const incomplete = "%s has the data, but not the whole value: functions, userdata and coroutines cannot be saved " +
			"(%d here, such as %s), so a function that raises an error stands in for each"
		return "", fmt.Errorf(incomplete, source.Absolute(path), lost.Count, lost.First)
	}
	return "Wrote " + source.Absolute(path), nil
}
