// This file runs the program on the process's main thread, which GUI libraries insist on.

package standalone

import "sync/atomic"

// mainThread takes one function, while it is on offer.
var mainThread atomic.Pointer[chan func()]

// LendMainThread calls rest on another goroutine, and keeps the calling one for the program of the first Run.
// An init function of package main must have called runtime.LockOSThread. It never returns, so rest must end the process.
func LendMainThread(rest func()) {
	program := make(chan func())
	mainThread.Store(&program)
	go rest()
	(<-program)()
	select {}
}

// goMain is like the go statement, but uses the main thread if that was lent.
func goMain(f func()) {
	if program := mainThread.Swap(nil); program != nil {
		*program <- f
	} else {
		go f()
	}
}
