// This file decides where require looks for modules.

package stdlib

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// searchPath returns the value of package.path or package.cpath: that of the
// environment variable, if set, with its first ";;" replaced by the default.
func (l *Libraries) searchPath(variable string, folders []string, patterns ...string) string {
	var templates []string
	for _, folder := range folders {
		for _, pattern := range patterns {
			templates = append(templates, filepath.FromSlash(folder+"/"+pattern))
		}
	}
	standard := strings.Join(templates, ";")

	path, ok := l.setting(variable + "_5_4")
	if !ok {
		path, ok = l.setting(variable)
	}
	if !ok {
		return standard
	}
	before, after, found := strings.Cut(path, ";;")
	if !found {
		return path
	}
	if before != "" {
		before += ";"
	}
	if after != "" {
		after = ";" + after
	}
	return before + standard + after
}

// setting reads an environment variable that configures Lua itself.
func (l *Libraries) setting(name string) (string, bool) {
	if l.options.IgnoreEnv {
		return "", false
	}
	l.refreshEnv()
	return os.LookupEnv(name)
}

// LuaPath returns the value that package.path starts with.
func (l *Libraries) LuaPath() string {
	folders := l.moduleFolders("share/lua/5.4", "lib/lua/5.4")
	return l.searchPath("LUA_PATH", folders, "?.lua", "?/init.lua")
}

func (l *Libraries) cPath() string {
	if runtime.GOOS == "windows" {
		return l.searchPath("LUA_CPATH", l.moduleFolders("lib/lua/5.4"), "?.dll")
	}
	return l.searchPath("LUA_CPATH", l.moduleFolders("lib/lua/5.4"), "?.so")
}

// moduleFolders lists the folders that hold one kind of module, whose place in an
// installation is subfolder, in the order of lua with LuaRocks's user tree in front.
func (l *Libraries) moduleFolders(subfolder string, alsoLocal ...string) []string {
	var folders []string
	home, userTree := "HOME", "/.luarocks/"
	if runtime.GOOS == "windows" {
		home, userTree = "APPDATA", "/luarocks/"
	}
	if home := os.Getenv(home); home != "" && !strings.ContainsAny(home, ";?") {
		folders = append(folders, home+userTree+subfolder)
	}
	if runtime.GOOS == "windows" {
		return append(folders, ".")
	}

	if runtime.GOOS == "darwin" {
		folders = append(folders, "/opt/homebrew/"+subfolder)
	}
	for _, subfolder := range append([]string{subfolder}, alsoLocal...) {
		folders = append(folders, "/usr/local/"+subfolder)
	}
	if runtime.GOOS == "linux" {
		if rest, ok := strings.CutPrefix(subfolder, "lib/"); ok {
			folders = append(folders, "/usr/lib/"+debianTriplet()+"/"+rest, "/usr/lib64/"+rest)
		}
		folders = append(folders, "/usr/"+subfolder, "/home/linuxbrew/.linuxbrew/"+subfolder)
	}
	return append(folders, ".")
}

func debianTriplet() string {
	switch runtime.GOARCH {
	case "amd64":
		return "x86_64-linux-gnu"
	case "arm64":
		return "aarch64-linux-gnu"
	case "ppc64le":
		return "powerpc64le-linux-gnu"
	}
	return runtime.GOARCH + "-linux-gnu"
}
