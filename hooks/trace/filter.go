package trace

// This file matches functions and files against a user's patterns.

import (
	"path/filepath"
	"regexp"
	"strings"
)

type pattern struct {
	text       string
	name, file *regexp.Regexp
	matched    bool
}

type patterns []pattern

var wildcards = strings.NewReplacer(`\*`, ".*", `\?`, ".")

func compilePatterns(texts []string) patterns {
	var ps patterns
	for _, text := range texts {
		glob := func(text string) string { return wildcards.Replace(regexp.QuoteMeta(printable(text, maxPath))) }
		path := strings.TrimSuffix(filepath.ToSlash(filepath.Clean(text)), "/")
		ps = append(ps, pattern{
			text: text,
			name: regexp.MustCompile(`(^|[.:])` + glob(text) + `$`),
			file: regexp.MustCompile(`(^|/)` + glob(path) + `($|/)`),
		})
	}
	return ps
}

// match reports whether a pattern fits the name or the file. Either may be empty.
func (ps patterns) match(name, file string) (found bool) {
	for i := range ps {
		if p := &ps[i]; name != "" && p.name.MatchString(name) || file != "" && p.file.MatchString(filepath.ToSlash(file)) {
			p.matched, found = true, true
		}
	}
	return found
}

func (ps patterns) unmatched() (texts []string) {
	for _, p := range ps {
		if !p.matched {
			texts = append(texts, p.text)
		}
	}
	return texts
}

type filter struct {
	include, exclude, under patterns
	noNatives               bool
	holds                   bool // whether a call is shown depends on what happens in it
}

func newFilter(o Options) filter {
	return filter{compilePatterns(o.Include), compilePatterns(o.Exclude), compilePatterns(o.Under), o.NoNatives, o.ErrorsOnly || o.MinDuration > 0}
}

func (fl *filter) classify(f *function) {
	name := f.name
	if f.proto != nil && f.proto.Name == "" && f.line > 0 {
		name = "" // it is made up, of the file's
	}
	f.excluded = fl.exclude.match(name, f.source)
	f.opens = fl.under.match(name, f.source)
	f.included = (len(fl.include) == 0 || fl.include.match(name, f.source)) && !f.excluded && (f.proto != nil || !fl.noNatives)
}
