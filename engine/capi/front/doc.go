// Package front makes the drop-in library start late. Only that library may link it.
//
// Go's runtime cannot survive a fork, and it changes limits, signals and threads when it starts. So the loader is kept
// from starting it. At the process's first State, C code decides whether the process runs on luadbg's VM, and starts Go
// then, or else points the API at the host's own Lua.
//
// It needs cgo and Linux.
package front
