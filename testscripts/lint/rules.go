//go:build ruleguard

// Package lint has the project's own rules for golangci-lint.
package lint

import "github.com/quasilyte/go-ruleguard/dsl"

// A header may declare what its condition tests. Anything else that it does is easy to miss.
func hiddenAction(m dsl.Matcher) {
	m.Match(
		`if $init; $_ { $*_ }`,
		`if $init; $_ { $*_ } else { $*_ }`,
		`if $init; $_ { $*_ } else if $*_ { $*_ }`,
		`if $init; $_ { $*_ } else if $*_ { $*_ } else { $*_ }`,
		`switch $init; { $*_ }`,
		`switch $init; $_ { $*_ }`,
	).
		Where(!m["init"].Contains(`$*_ := $*_`)).
		At(m["init"]).
		Report("give this its own line")
}
