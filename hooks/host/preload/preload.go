// Package preload starts a C host on the drop-in library instead of its own shared Lua.
//
// The starter makes a private folder and names it in the host's environment. The library finds its job there, and
// removes itself from that environment before the host's main begins, so the host's children are left alone.
package preload

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/luadbg/luadbg/engine/capi"
)

// LibraryName is the file that is looked for beside the executable.
const LibraryName = "libluadbg.so"

// LibraryVariable names the library, if it is elsewhere.
const LibraryVariable = "LUADBG_LIBRARY"

// Advice says why a host may not have used the library.
const Advice = "A host must be linked to a shared Lua 5.4 (see ldd), and be named itself: " +
	"a Lua that is linked statically, or that a script starts, is out of reach."

// NeverUsed is the error of a command that ended without having created a State.
func NeverUsed(command string) error {
	return fmt.Errorf("%s never used %s. %s", filepath.Base(command), LibraryName, Advice)
}

// Library finds the drop-in.
func Library() (string, error) {
	if runtime.GOOS != "linux" {
		return "", errors.New("a host can be started on the drop-in library only on Linux")
	}
	path := os.Getenv(LibraryVariable)
	if path == "" {
		self, err := os.Executable()
		if err != nil {
			return "", err
		}
		path = filepath.Join(filepath.Dir(self), LibraryName)
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", fmt.Errorf("the drop-in library is not at %s; build it with\n\tgo build -buildmode=c-shared -o %s ./cmd/libluadbg\n"+
			"and put it beside luadbg, or name it in %s", path, LibraryName, LibraryVariable)
	}
	return filepath.Abs(path)
}

// Environment returns the variables that give a host the library and its folder. Preloaded is the LD_PRELOAD
// that the host would have had.
func Environment(folder, preloaded string) (map[string]string, error) {
	library, err := Library()
	if err != nil {
		return nil, err
	}
	const separators = " :$" // the loader has no way to quote them
	if strings.ContainsAny(library, separators) {
		link := filepath.Join(folder, LibraryName)
		if strings.ContainsAny(link, separators) || os.Symlink(library, link) != nil {
			return nil, fmt.Errorf("%s cannot be preloaded, as its path has a space, a colon or a dollar sign", library)
		}
		library = link
	}
	if preloaded != "" {
		library += ":" + preloaded
	}
	return map[string]string{"LD_PRELOAD": library, capi.JobVariable: folder}, nil
}
