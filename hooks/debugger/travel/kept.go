package travel

// This file keeps an Answer's entries for a view that goes on showing them while the console asks other questions.

// KeepAnswer makes the entries of the last Answer the ones that GoToKept counts.
func (p *Past) KeepAnswer() { p.kept = p.listed }

// GoToKept returns the way to an entry of the kept Answer, counted from 1.
func (p *Past) GoToKept(number int) (Route, error) {
	last := p.listed
	p.listed = p.kept
	route, err := p.toEntry(number)
	p.listed = last
	return route, err
}
