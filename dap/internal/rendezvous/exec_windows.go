package rendezvous

// replaceProcess has nothing to do: Windows has no hosts, so the command is this process's own.
func replaceProcess([]string) error { return nil }
