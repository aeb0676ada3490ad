package debugger

// This file says when two paths are one file, and which files are skipped.

import (
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/luadbg/luadbg/hooks/source"
)

// fileKey is equal for all spellings of a canonical path.
func fileKey(path string) string {
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		return strings.ToLower(path)
	}
	return path
}

// A spelling is a folder's canonical path, and the one that the user knows.
type spelling struct{ canonical, known string }

// spell returns the path that the user most likely knows a file by.
func spell(path, resolved string, folders []spelling) string {
	for _, folder := range folders {
		if folder.contains(resolved) {
			return folder.join(strings.TrimLeft(resolved[len(folder.canonical):], string(filepath.Separator)))
		}
	}
	if path = filepath.Clean(path); source.Canonical(path) == resolved {
		return path
	}
	return resolved
}

type skipRule struct {
	pattern *regexp.Regexp
	except  bool
}

// skipRules are applied in order, and the last that matches wins.
type skipRules []skipRule

var globs = strings.NewReplacer(`\*\*/`, `(.*/)?`, `\*\*`, `.*`, `\*`, `[^/]*`, `\?`, `[^/]`)

// compileSkips lets a relative pattern start in any folder, and one that matches a folder match all that is in it.
func compileSkips(patterns []string) skipRules {
	var rules skipRules
	for _, pattern := range patterns {
		pattern, except := strings.CutPrefix(strings.ToValidUTF8(pattern, "?"), "!")
		start := "(^|/)"
		if filepath.IsAbs(pattern) {
			start = "^"
		}
		glob := regexp.QuoteMeta(fileKey(filepath.ToSlash(filepath.Clean(pattern))))
		if compiled, err := regexp.Compile(start + globs.Replace(glob) + "(/|$)"); err == nil {
			rules = append(rules, skipRule{compiled, except})
		}
	}
	return rules
}

func (rules skipRules) match(names ...string) (skipped bool) {
	for _, rule := range rules {
		for _, name := range names {
			if rule.pattern.MatchString(fileKey(filepath.ToSlash(name))) {
				skipped = !rule.except
			}
		}
	}
	return skipped
}
