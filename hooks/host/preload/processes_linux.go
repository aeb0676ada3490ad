package preload

// This file finds the processes that descend from this one.

import (
	"os"
	"strconv"
	"strings"
	"syscall"
)

// readProcess returns false for a process that is gone.
func readProcess(id int) (process, bool) {
	const parentField, groupField, startField = 1, 2, 19 // counted from after the name
	content, err := os.ReadFile("/proc/" + strconv.Itoa(id) + "/stat")
	stat := string(content)
	open, end := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
	fields := strings.Fields(stat[end+1:])
	if err != nil || open < 0 || len(fields) <= startField {
		return process{id: id}, false
	}
	p := process{id: id, name: stat[open+1 : end], started: fields[startField]}
	p.parent, _ = strconv.Atoi(fields[parentField])
	p.group, _ = strconv.Atoi(fields[groupField])
	return p, true
}

// descendants lists parents before their children.
func descendants() []process {
	children := map[int][]process{}
	entries, _ := os.ReadDir("/proc") // without it, there are none to be found
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if p, ok := readProcess(id); ok {
			children[p.parent] = append(children[p.parent], p)
		}
	}
	found := children[os.Getpid()]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].id]...)
		delete(children, found[i].id)
	}
	return found
}

// SignalDescendants sends a signal to each process that this one has started or adopted, and to theirs.
// With SIGKILL it also catches those that are forked meanwhile.
func SignalDescendants(s syscall.Signal) {
	told := map[int]bool{}
	for again := true; again; {
		again = false
		for _, p := range descendants() {
			if !told[p.id] {
				told[p.id] = true
				again = s == syscall.SIGKILL
				_ = syscall.Kill(p.id, s) // it may have ended
			}
		}
	}
}
