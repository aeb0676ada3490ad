package source

// This file matches files against a user's patterns.

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Wildcards says what "*" and "?" mean in a Pattern.
type Wildcards int

const (
	// AcrossFolders lets "*" and "?" match a slash too.
	AcrossFolders Wildcards = iota
	// WithinFolders is the editors' rule: only "**" matches a slash.
	WithinFolders
)

var translations = map[Wildcards]*strings.Replacer{
	AcrossFolders: strings.NewReplacer(`\*`, `.*`, `\?`, `.`),
	WithinFolders: strings.NewReplacer(`\*\*/`, `(.*/)?`, `\*\*`, `.*`, `\*`, `[^/]*`, `\?`, `[^/]`),
}

// A Pattern chooses files. A relative one may start in any folder, and one that matches a folder matches all that is
// in it. It is also taken as a path from the working folder, so "../src", "." and a link choose what they lead to.
type Pattern struct {
	written  *regexp.Regexp
	resolved *regexp.Regexp // for canonical paths; nil if the pattern starts with a wildcard
}

// NewPattern takes any text.
func NewPattern(text string, wildcards Wildcards) Pattern {
	compile := func(start, literal, glob string) *regexp.Regexp {
		body := quote(literal) + translations[wildcards].Replace(quote(glob))
		return regexp.MustCompile("(?s)" + start + strings.TrimSuffix(body, "/") + "(/|$)")
	}
	start := "(^|/)"
	if !filepath.IsLocal(text) { // it is absolute, or starts above the working folder
		start = "^"
	}
	p := Pattern{written: compile(start, "", filepath.Clean(text))}

	wildcard := strings.IndexAny(text, "*?")
	if wildcard < 0 {
		p.resolved = compile("^", Canonical(text), "")
	} else if slash := strings.LastIndex(filepath.ToSlash(text[:wildcard]), "/"); slash > 0 {
		p.resolved = compile("^", Canonical(text[:slash]), text[slash:])
	}
	return p
}

func quote(path string) string { return regexp.QuoteMeta(normalize(path)) }

func normalize(path string) string {
	return foldCase(filepath.ToSlash(strings.ToValidUTF8(path, "\uFFFD")))
}

// MatchFile reports whether the pattern chooses a file, by any of its spellings.
func (p Pattern) MatchFile(f *File) bool {
	if p.resolved != nil && p.resolved.MatchString(normalize(f.path)) {
		return true
	}
	// A folder that a spelling enters and leaves again, as in "spec/../src", does not hold the file.
	matches := func(path string) bool { return p.MatchName(filepath.Clean(path)) }
	return matches(f.ShortPath()) || slices.ContainsFunc(f.Spellings(), matches)
}

// MatchName matches text as it is written, such as the name of a chunk that has no file.
func (p Pattern) MatchName(name string) bool { return p.written.MatchString(normalize(name)) }
