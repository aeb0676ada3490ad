// Expand generates the fast loop from its template, the methods of vm.fastLoop. It runs in vm's folder:
//
//	go generate ./engine/internal/vm
//
// Go inlines almost nothing into a large function, so the loop can stay free of calls only if its accessors
// are expanded before Go sees it. The rules for the template are at the top of vm/fast.go.
package main

import (
	"fmt"
	"os"
	"path/filepath"
)

const outputName = "fast_generated.go"

func main() {
	code, err := generate(".")
	if err == nil {
		err = os.WriteFile(filepath.Join(".", outputName), code, 0o644)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "expand:", err)
		os.Exit(1)
	}
}
