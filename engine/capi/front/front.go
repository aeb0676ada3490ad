//go:build cgo && linux

// This file is the first Go code that a host runs.

package front

/*
#cgo CFLAGS: -O2 -std=gnu11 -D_GNU_SOURCE -I${SRCDIR}/..
#include <stdbool.h>
void luadbg_link_front(void);
*/
import "C"

import (
	"os"

	"github.com/luadbg/luadbg/engine/capi"
)

// Settings are what the process was asked to do. They were read when it began, as a server may clear its environment.
type Settings struct {
	Job    *os.File // the connection to the luadbg that started the command, or nil
	Listen string   // LUADBG_LISTEN
	Wait   string   // LUADBG_WAIT
}

var onStart func(Settings)

// OnStart sets the function that is called once, just before the first State. It must be called from an init function.
// The descriptors that f opens are out of the host's way. It should not wait for a user.
func OnStart(f func(Settings)) {
	C.luadbg_link_front()
	onStart = f
}

//export luadbgStarted
func luadbgStarted(job C.int, listen, wait *C.char) {
	capi.SetUpProcess()
	settings := Settings{Listen: C.GoString(listen), Wait: C.GoString(wait)}
	if job >= 0 {
		settings.Job = os.NewFile(uintptr(job), "job")
	}
	onStart(settings)
}
