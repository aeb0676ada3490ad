package engine_test

import (
	"strings"
	"testing"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/testscripts/teststate"
)

func newThread(t testing.TB, opts engine.Options) *engine.Thread {
	t.Helper()
	return teststate.New(t, opts).Main()
}

// run runs source as the chunk "test", and returns its results joined by spaces.
func run(t testing.TB, l *engine.Thread, source string) string {
	t.Helper()
	top := l.Top()
	if err := l.Load(source, "=test", ""); err != nil {
		t.Fatal(err)
	}
	if err := l.PCall(0, engine.AllResults, 0); err != nil {
		t.Fatal(err)
	}
	return popAbove(l, top)
}

func popAbove(l *engine.Thread, top int) string {
	var values []string
	for i := top + 1; i <= l.Top(); i++ {
		values = append(values, l.Value(i).String())
	}
	l.SetTop(top)
	return strings.Join(values, " ")
}

func expect[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}
