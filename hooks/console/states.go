package console

// This file has the commands about a host's States.

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/luadbg/luadbg/hooks/preview"
)

func showStates(ctx context.Context, call Invocation) (string, error) {
	list := call.Debugger.States(ctx, call.Stop, call.Arguments)
	if len(list) == 0 {
		return "There is no such State.", nil
	}
	rows := []string{"State\tcoroutines\tmemory\thistory\tactivity"}
	for _, info := range list[:min(len(list), preview.MaxListed)] {
		activity := string(info.Activity)
		if info.Location.Source != nil {
			activity += " at " + info.Location.String()
		}
		rows = append(rows, fmt.Sprintf("%s\t%d\t%d KiB\t%d KiB\t%s", info.Member, info.Coroutines, info.Memory>>10, info.History>>10, activity))
	}
	if len(list) > preview.MaxListed {
		rows = append(rows, fmt.Sprintf("and %d more; add a name to narrow them", len(list)-preview.MaxListed))
	}
	return columns(rows), nil
}

func chooseState(_ context.Context, call Invocation) (string, error) {
	name := strings.TrimSpace(call.Arguments)
	if name == "" {
		return "", errors.New("usage: :state NAME, with a name or a #number from :states")
	}
	members := call.Debugger.Members("#" + name)
	if len(members) == 0 {
		members = call.Debugger.Members(name)
	}
	switch {
	case len(members) == 0:
		return "", fmt.Errorf("no State matches %q; :states lists them", name)
	case len(members) > 1:
		return "", fmt.Errorf("%d States match %q, such as %s and %s; choose one by its number", len(members), name, members[0], members[1])
	}
	if !call.Debugger.SwitchTo(members[0], call.Stop) {
		return members[0].String() + " is stopped already.", nil
	}
	return "Stopping " + members[0].String() + ".", nil
}
