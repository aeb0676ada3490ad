package command

// inForeground is true, as a console sends Ctrl-C to all of its processes.
func inForeground() bool { return true }
