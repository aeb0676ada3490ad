// Package trace watches Lua programs run: a [Tracer] writes their calls, lines and errors, a [Profiler]
// samples where their time or memory goes, and [Coverage] counts their lines, functions and branches.
//
// Each is made once, attached to any number of States, and closed. Attach and Detach are called where
// the State stands still: on its goroutine, in a watcher, or through State.Post. That may be in the middle
// of a run. The other methods are safe on any goroutine. None of the three changes what a program does.
package trace
