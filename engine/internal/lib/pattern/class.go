package pattern

// This file turns character classes into tables, by the rules of the C locale.

import (
	"errors"
	"strings"
)

type byteSet [256]bool

var (
	nothing    byteSet
	everything = setOf("\x00\xff")
	magic      = setOf("^^$$**++??..(([[%%--")
	named      = namedClasses()

	// Every set of one byte is a window on this array.
	lone = [511]bool{255: true}
)

func only(c byte) *byteSet { return (*byteSet)(lone[255-int(c):]) }

// setOf returns the bytes of ranges, which gives each by its first and last.
func setOf(ranges string) *byteSet {
	set := new(byteSet)
	for i := 0; i < len(ranges); i += 2 {
		set.addRange(ranges[i], ranges[i+1])
	}
	return set
}

func namedClasses() (classes [256]*byteSet) {
	for _, class := range []string{
		"aazAZ", "c\x00\x1f\x7f\x7f", "d09", "g!~", "laz", "p!/:@[`{~", "s\t\r  ", "uAZ", "wazAZ09", "x09afAF", "z\x00\x00",
	} {
		letter, ranges := class[0], class[1:]
		classes[letter] = setOf(ranges)
		classes[letter-'a'+'A'] = setOf(ranges).invert()
	}
	return classes
}

func (s *byteSet) addRange(first, last byte) {
	for c := int(first); c <= int(last); c++ {
		s[c] = true
	}
}

func (s *byteSet) addAll(other *byteSet) {
	for c, in := range other {
		s[c] = s[c] || in
	}
}

func (s *byteSet) invert() *byteSet {
	for c, in := range s {
		s[c] = !in
	}
	return s
}

// union returns a new set, or nil if other is.
func (s *byteSet) union(other *byteSet) *byteSet {
	if other == nil || s == everything {
		return nil
	}
	both := *s
	both.addAll(other)
	return &both
}

func (s *byteSet) disjoint(other *byteSet) bool {
	for c, in := range s {
		if in && other[c] {
			return false
		}
	}
	return true
}

// span returns the end of the run of s's bytes that starts at text[at].
func (s *byteSet) span(text string, at int) int {
	if s == everything {
		return len(text)
	}
	for uint(at) < uint(len(text)) && s[text[at]] {
		at++
	}
	return at
}

// escaped returns what %c stands for.
func escaped(c byte) *byteSet {
	if set := named[c]; set != nil {
		return set
	}
	return only(c)
}

// parseClass reads the single-byte class at the start of s.
func parseClass(s string) (set *byteSet, rest string, err error) {
	switch s[0] {
	case '.':
		return everything, s[1:], nil
	case '[':
		return parseBrackets(s[1:])
	case '%':
		if len(s) == 1 {
			return nil, "", errors.New("malformed pattern (ends with '%')")
		}
		return escaped(s[1]), s[2:], nil
	}
	return only(s[0]), s[1:], nil
}

func parseBrackets(s string) (set *byteSet, rest string, err error) {
	s, negated := strings.CutPrefix(s, "^")
	end := 0
	for ; end < len(s) && (end == 0 || s[end] != ']'); end++ {
		if s[end] == '%' {
			end++
		}
	}
	if end >= len(s) {
		return nil, "", errors.New("malformed pattern (missing ']')")
	}
	set = new(byteSet)
	for i := 0; i < end; i++ {
		switch {
		case s[i] == '%':
			if i++; named[s[i]] != nil {
				set.addAll(named[s[i]])
			} else {
				set[s[i]] = true
			}
		case i+2 < end && s[i+1] == '-':
			set.addRange(s[i], s[i+2])
			i += 2
		default:
			set[s[i]] = true
		}
	}
	if negated {
		set.invert()
	}
	return set, s[end+1:], nil
}
