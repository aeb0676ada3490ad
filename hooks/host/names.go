package host

// This file names States, and matches their names.

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/inspect"
)

// NameKey is the field of the registry in which a host may put a State's name, before it runs the first script.
const NameKey = "luadbg.name"

const (
	maxName = 80 // characters
	// maxPreludes is how many chunks without a file may come before the script. neomutt runs about 60.
	maxPreludes = 256
)

// Name returns the State's name, which is one printable line. It is empty until a nameless State has run a script.
func (m *Member) Name() string { return *m.name.Load() }

// String returns a label such as "#3 worker.lua 17".
func (m *Member) String() string {
	return strings.TrimSpace("#" + strconv.Itoa(m.Number) + " " + m.Name())
}

func tidy(name string) string {
	name = strings.Join(strings.FieldsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) }), " ")
	if letters := []rune(name); len(letters) > maxName {
		return string(letters[:maxName-1]) + "…"
	}
	return strings.ToValidUTF8(name, "?")
}

// nameAfterScript waits for the first file to run, and meanwhile makes do with the first other chunk.
// Watching calls is slow, so that lasts only from a load to the next call of Lua code.
func nameAfterScript(m *Member, rename func(string)) {
	var watcher *engine.Watcher
	var given string
	preludes := 0
	watcher = m.State.Watch(engine.OnLoad, func(e *engine.Event) {
		code, _ := inspect.Executing(e.CallInfo())
		switch {
		case m.Name() != given: // by the host, meanwhile
			watcher.Remove()
		case e.Mask() == engine.OnLoad:
			watcher.SetMask(engine.OnLoad|engine.OnCall, 0)
		case code.Proto() != nil:
			name, final := nameOfCall(e, code.Proto().Chunk.Name)
			if final || preludes == 0 {
				rename(name)
				given = m.Name()
			}
			watcher.SetMask(engine.OnLoad, 0)
			preludes++
			if final || preludes == maxPreludes {
				watcher.Remove()
			}
		}
	})
}

func nameOfCall(e *engine.Event, chunkName string) (name string, final bool) {
	if own := e.Thread().State().Registry().Field(NameKey); own.Type() == engine.TypeString {
		return textOf(own), true
	}
	path, isFile := strings.CutPrefix(chunkName, "@")
	isFile = isFile || namesFile(chunkName)
	name = inspect.ShortSource(chunkName)
	if isFile {
		name = filepath.Base(path)
	}
	for i := range min(e.NumValues(), maxName) {
		if argument := e.Value(i); argument.Type() == engine.TypeString || argument.Type() == engine.TypeNumber {
			name += " " + textOf(argument)
		}
	}
	return name, isFile
}

// namesFile is for hosts that leave out the "@", as lighttpd does.
func namesFile(chunkName string) bool {
	info, err := os.Stat(chunkName)
	return err == nil && info.Mode().IsRegular()
}

func textOf(v engine.Value) string {
	if v.Type() == engine.TypeString {
		return string(v.AppendText(nil, 0, 4*maxName))
	}
	return v.String()
}

// A Pattern chooses States by whole words of their labels, as in "#3", "worker*" or "agent 17".
// The suffix ".lua" may be left out. In a word, * stands for any text and ? for one character.
type Pattern struct{ words *regexp.Regexp }

var wildcards = strings.NewReplacer(`\*`, ".*", `\?`, ".", " ", `(\.lua)? `)

// NewPattern accepts any text.
func NewPattern(text string) Pattern {
	return Pattern{regexp.MustCompile(" " + wildcards.Replace(regexp.QuoteMeta(tidy(text)+" ")))}
}

// Matches reports whether the pattern chooses a State.
func (p Pattern) Matches(m *Member) bool { return p.words.MatchString(" " + m.String() + " ") }
