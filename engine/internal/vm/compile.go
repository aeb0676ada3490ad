package vm

import (
	"fmt"
	"strings"

	"github.com/luadbg/luadbg/engine/internal/bytecode"
	"github.com/luadbg/luadbg/engine/internal/compile"
)

// Compile turns source or a binary chunk into a function, if mode has "t" or "b" to allow it.
// The result keeps both strings, so they must not be views.
func Compile(chunk, name, mode string) (*bytecode.Proto, error) {
	kind := "text"
	if strings.HasPrefix(chunk, bytecode.Signature[:1]) {
		kind = "binary"
	}
	if !strings.Contains(mode, kind[:1]) {
		return nil, fmt.Errorf("attempt to load a %s chunk (mode is '%s')", kind, mode)
	}
	if kind == "binary" {
		return bytecode.Load(chunk, name)
	}
	return compile.Source(chunk, name, compile.Options{})
}
