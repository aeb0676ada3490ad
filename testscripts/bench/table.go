//go:build unix

package main

// This file measures rows and prints them as Markdown. A shared machine's speed drifts, so the two
// sides of a ratio always run one after the other, taking turns to go first.

import (
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
)

// A sample is what one run took, and what it printed.
type sample struct {
	cpu, wall float64 // milliseconds
	peak      float64 // resident megabytes
	output    string
}

// A metric is the part of a sample that a row compares.
type metric struct {
	unit string
	of   func(sample) float64
}

var (
	cpuTime    = metric{"ms", func(s sample) float64 { return s.cpu }}
	wallTime   = metric{"ms", func(s sample) float64 { return s.wall }}
	peakMemory = metric{"MB", func(s sample) float64 { return s.peak }}
)

type runner func() (sample, error)

// A row compares a subject with a baseline.
type row struct {
	name              string
	baseline, subject runner
	sameOutput        bool
	missing           string // why the row cannot be measured here, if so
}

// A column is one ratio. A goal of 0 is none.
type column struct {
	metric
	baseline, subject string // headings
	goal, meanGoal    float64
}

type table struct {
	title   string
	columns []column
	rows    []row
}

func (t table) filtered(filter *regexp.Regexp) table {
	t.rows = slices.DeleteFunc(slices.Clone(t.rows), func(r row) bool { return !filter.MatchString(t.title + "/" + r.name) })
	return t
}

func (t table) print(w io.Writer, pairs int) error {
	head, rule := "| "+t.title+" |", "|---|"
	for _, c := range t.columns {
		head += fmt.Sprintf(" %s | %s | Ratio%s |", c.baseline, c.subject, describeGoal(c.goal))
		rule += "--:|--:|--:|"
	}
	fmt.Fprintf(w, "\n%s\n%s\n", head, rule)

	logSums, measured := make([]float64, len(t.columns)), 0
	for _, r := range t.rows {
		if r.missing != "" {
			fmt.Fprintf(w, "| %s | needs %s |\n", r.name, r.missing)
			continue
		}
		baselines, subjects, err := r.measure(pairs)
		if err != nil {
			return fmt.Errorf("%s/%s: %w", t.title, r.name, err)
		}
		measured++
		fmt.Fprintf(w, "| %s |", r.name)
		for i, c := range t.columns {
			ratio := median(pairs, func(n int) float64 { return c.of(subjects[n]) / c.of(baselines[n]) })
			logSums[i] += math.Log(ratio)
			fmt.Fprintf(w, " %s | %s | %s |", c.typical(baselines), c.typical(subjects), describeRatio(ratio, c.goal))
		}
		fmt.Fprintln(w)
	}
	if c := t.columns[0]; c.meanGoal > 0 && measured > 1 {
		fmt.Fprintf(w, "| Geometric mean%s | | | %s |\n", describeGoal(c.meanGoal), describeRatio(math.Exp(logSums[0]/float64(measured)), c.meanGoal))
	}
	return nil
}

func (r row) measure(pairs int) (baselines, subjects []sample, err error) {
	baselines, subjects = make([]sample, pairs), make([]sample, pairs)
	for n := range pairs {
		for side := range 2 {
			if side == n%2 {
				baselines[n], err = r.baseline()
			} else {
				subjects[n], err = r.subject()
			}
			if err != nil {
				return nil, nil, err
			}
		}
		if r.sameOutput && baselines[n].output != subjects[n].output {
			return nil, nil, fmt.Errorf("printed %.200q instead of %.200q", subjects[n].output, baselines[n].output)
		}
	}
	return baselines, subjects, nil
}

func median(count int, value func(int) float64) float64 {
	values := make([]float64, count)
	for i := range values {
		values[i] = value(i)
	}
	slices.Sort(values)
	return (values[(count-1)/2] + values[count/2]) / 2
}

func (m metric) typical(samples []sample) string {
	value := median(len(samples), func(i int) float64 { return m.of(samples[i]) })
	if value < 10 {
		return fmt.Sprintf("%.1f %s", value, m.unit)
	}
	return fmt.Sprintf("%.0f %s", value, m.unit)
}

func describeGoal(goal float64) string {
	if goal == 0 {
		return ""
	}
	return fmt.Sprintf(" (goal %g)", goal)
}

func describeRatio(ratio, goal float64) string {
	if goal > 0 && ratio > goal {
		return fmt.Sprintf("**%.2f, a miss**", ratio)
	}
	return fmt.Sprintf("%.2f", ratio)
}
