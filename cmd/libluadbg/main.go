// Libluadbg is luadbg's VM as a drop-in for a shared Lua 5.4:
//
//	go build -buildmode=c-shared -o libluadbg.so ./cmd/libluadbg
//	LD_PRELOAD=$PWD/libluadbg.so host args
//
// With LUADBG_LISTEN=ADDRESS, debuggers can attach to the host, and with LUADBG_WAIT=1 it waits for one.
//
// Its symbols have no version, which satisfies hosts that ask for Debian's LUA_5.4 as well as those that ask for none.
package main

import (
	"fmt"
	"os"
	"strconv"

	"github.com/luadbg/luadbg/dap/debuggee"
	"github.com/luadbg/luadbg/engine/capi"
	"github.com/luadbg/luadbg/hooks/trace/command"
)

const (
	listenVariable = "LUADBG_LISTEN"
	waitVariable   = "LUADBG_WAIT"
)

// init runs beside the host's main, but the first call of the library waits for it.
func init() {
	var err error
	folder := os.Getenv(capi.JobVariable)
	address := os.Getenv(listenVariable)
	switch {
	case os.Getuid() != os.Geteuid() || os.Getgid() != os.Getegid(): // the environment is another user's
	case folder != "" && command.IsTraceJob(folder):
		err = command.ServeTraceJob(folder)
	case folder != "":
		err = debuggee.ServeHost(folder)
	case address != "":
		wait, _ := strconv.ParseBool(os.Getenv(waitVariable))
		debuggee.ListenInHost(address, wait, func() { os.Unsetenv(listenVariable) }) // its children do not listen
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "luadbg:", err)
	}
}

// main is required, but a shared library never runs it.
func main() {}
