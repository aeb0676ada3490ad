// This file finds the path by which a script can start its interpreter again.
// Scripts take it from arg's lowest entry and give it lua's options, so it must
// mean a plain run whichever verb is running the script.

package standalone

import (
	"os"
	"path/filepath"
	"strings"
)

// RelaunchMarker names the environment variable that PlainInterpreter sets where it
// cannot make a link. It tells luadbg that arguments without a verb are lua's.
const RelaunchMarker = "LUADBG_AS_LUA"

// PlainInterpreter returns a path at which this executable behaves as lua.
//
// Why a link named "lua", and the marker only as a fallback? A link also works
// under "env -i", and leaves the script's environment as it was.
func PlainInterpreter() string {
	executable, err := os.Executable()
	if err != nil {
		executable = os.Args[0]
	} else if link, err := linkAsLua(executable); err == nil {
		return link
	}
	_ = os.Setenv(RelaunchMarker, "1") // fails only for a malformed name
	return executable
}

// IsLuaName reports whether a program started by this path stands in for lua.
func IsLuaName(path string) bool {
	name := strings.TrimSuffix(filepath.Base(path), ".exe")
	return name == "lua" || name == "lua5.4" || name == "lua54"
}
