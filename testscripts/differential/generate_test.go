package differential_test

// This file writes random programs from testdata/grammar.txt.

import (
	_ "embed"
	"math/rand/v2"
	"strconv"
	"strings"
)

//go:embed testdata/grammar.txt
var grammarText string

// grammar has each alternative of a rule as many times as its weight.
var grammar = func() map[string][][]string {
	rules, name := map[string][][]string{}, ""
	for line := range strings.Lines(grammarText) {
		switch words := strings.Fields(line); {
		case len(words) == 0 || line[0] == '#':
		case line[0] == ' ':
			weight, _ := strconv.Atoi(words[0])
			for range weight {
				rules[name] = append(rules[name], words[1:])
			}
		case len(words) == 1:
			name = words[0]
		default:
			for _, word := range words[2:] {
				rules[words[0]] = append(rules[words[0]], []string{word})
			}
		}
	}
	return rules
}()

type generator struct {
	strings.Builder
	random   *rand.Rand
	maxDepth int
	varargs  []bool // for each open function
	labels   []int  // those in scope
}

// program returns the same valid program for the same seed.
func program(seed uint64) string {
	g := generator{random: rand.New(rand.NewPCG(seed, 0)), varargs: []bool{true}}
	g.maxDepth = 4 + g.random.IntN(4)
	g.expand("PROGRAM", 0)
	return g.String()
}

func (g *generator) expand(word string, depth int) {
	if choices, isRule := grammar[word]; isRule {
		choice := choices[g.random.IntN(len(choices))]
		if isWord := len(choice) == 1 && grammar[choice[0]] == nil; depth > g.maxDepth && !isWord {
			choice = choices[0]
		}
		for _, next := range choice {
			g.expand(next, depth+1)
		}
		return
	}
	switch word {
	case "@fixed", "@vararg":
		g.varargs = append(g.varargs, word == "@vararg")
	case "@end":
		g.varargs = g.varargs[:len(g.varargs)-1]
	case "@...":
		if g.varargs[len(g.varargs)-1] {
			g.write("...")
		} else {
			g.write("pass()")
		}
	case "@new":
		g.labels = append(g.labels, g.Len())
	case "@done":
		g.labels = g.labels[:len(g.labels)-1]
	case "@label":
		g.write("label" + strconv.Itoa(g.labels[len(g.labels)-1]))
	default:
		g.write(word)
	}
}

// write breaks lines at random, so that the line of each instruction shows in errors and hooks.
func (g *generator) write(word string) {
	g.WriteString(word)
	if g.random.IntN(10) == 0 {
		g.WriteByte('\n')
	} else {
		g.WriteByte(' ')
	}
}
