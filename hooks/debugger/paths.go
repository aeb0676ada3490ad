package debugger

// This file says when two paths are one file, and which files are skipped.

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

// absolute leaves ".." in place, since only the file system knows where it leads after a link.
func absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	if runtime.GOOS == "windows" {
		full, _ := filepath.Abs(path)
		return full
	}
	folder, _ := os.Getwd()
	return folder + string(filepath.Separator) + path
}

// canonical returns a path without links, as far as it exists.
func canonical(path string) string {
	path = absolute(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	path = filepath.Clean(path)
	if folder := filepath.Dir(path); folder != path {
		return filepath.Join(canonical(folder), filepath.Base(path))
	}
	return path
}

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
	if path = filepath.Clean(path); canonical(path) == resolved {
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
