package standalone

// This file keeps Go's collector from running too often. Compiled functions are most of Go's heap, which is
// therefore small, and a program that keeps calling load would start a collection at every 2 MiB.

import (
	"math"
	"runtime"
	"runtime/debug"
	"sync"
)

// ballast counts as live, but is never touched and so takes no memory.
var ballast []byte //nolint:unused // being there is its use

// addBallast waits for Go's first collection, which most programs never have.
var addBallast = sync.OnceFunc(func() {
	runtime.AddCleanup(new(*byte), func(bytes int) {
		if debug.SetMemoryLimit(-1) == math.MaxInt64 {
			ballast = make([]byte, bytes)
		}
	}, 8<<20)
})
