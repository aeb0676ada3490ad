package job

// Suspend does nothing, as Windows has no job control.
func Suspend() {}
