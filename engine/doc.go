// Package engine is a Lua 5.4 virtual machine that is made to be watched.
//
// A [State] is an independent Lua world. Go code works with it through the stack of one of its
// [Thread]s, as with Lua's C API: an index from 1 counts from the bottom of the running function's
// slots, and one from -1 counts from the top. Stacks grow by themselves. The standard libraries are in
// package stdlib.
//
// # Errors
//
// A method that raises a Lua error does not return. Inside a [Function] it leaves that function by a
// panic, which the VM recovers; deferred calls run, but their changes to the stack are ignored. Outside any
// call the error goes to the State's panic function. A bad index or a missing operand is such an error,
// so no use of this package can corrupt memory. [Thread.PCall] and [Thread.Resume] return errors instead.
//
// # Goroutines
//
// States share nothing, and can run in parallel. Each must be used by one goroutine at a time, except
// for [State.Interrupt] and [State.Post].
//
// # Watching
//
// [State.Watch] reports calls, lines, errors and coroutine switches without the program noticing, and
// [CallInfo] and [Value] show its stacks and data without running any of its code.
package engine
