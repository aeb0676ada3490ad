package debuggee

// This file ends a program on Windows, where the processes that it has started are left to end by themselves.

import (
	"os"
)

func killOwnGroup() { os.Exit(1) }

func terminateGroup() {}

func terminateSelf() { os.Exit(terminatedCode) }
