// Libluadbg is luadbg's VM as a drop-in for a shared Lua 5.4:
//
//	go build -buildmode=c-shared -o libluadbg.so ./cmd/libluadbg
//	LD_PRELOAD=$PWD/libluadbg.so host args
//
// Its symbols have no version, which satisfies hosts that ask for Debian's LUA_5.4 as well as those that ask for none.
package main

import _ "github.com/luadbg/luadbg/engine/capi"

// main is required, but a shared library never runs it.
func main() {}
