// This file runs the parts of a program in lua's order: LUA_INIT, options, script, prompt.

package standalone

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/luadbg/luadbg/engine"
)

// prepare opens the libraries and sets what the program finds at its start.
func (r *run) prepare(t *engine.Thread) error {
	if err := r.libraries.Open(t); err != nil {
		return err
	}
	return protect(t, "prepare", func(t *engine.Thread) {
		r.setArg(t)
		prependPath(t, "path", r.Path)
		prependPath(t, "cpath", r.CPath)
		if r.Stdlib.IgnoreEnv {
			t.PushBoolean(true)
			t.SetField(engine.RegistryIndex, "LUA_NOENV") // for libraries that read the environment
		}
		collector := t.State().Collector()
		collector.Generational = true
		t.State().SetCollector(collector)
	})
}

// setArg puts the script at index 0, or without one the interpreter.
func (r *run) setArg(t *engine.Thread) {
	words, first := append([]string{r.Interpreter}, r.Options...), 0
	if r.Script != "" {
		words, first = slices.Concat(words, []string{r.Script}, r.Args), -len(words)
	}
	t.CreateTable(len(words)+first-1, 1-first)
	for i, word := range words {
		t.PushString(word)
		t.RawSetIndex(-2, int64(first+i))
	}
	t.SetGlobal("arg")
}

func prependPath(t *engine.Thread, field, templates string) {
	templates = strings.Trim(templates, ";")
	if templates != "" {
		t.GetGlobal("package")
		t.GetField(-1, field)
		t.PushString(templates + ";" + t.Format(-1))
		t.SetField(-3, field)
	}
}

func (r *run) runAll(t *engine.Thread) error {
	showVersion := r.ShowVersion || r.Interactive
	if showVersion {
		say(r.libraries.Stdout(), banner+"\n")
	}
	if err := r.runInit(t); err != nil {
		return err
	}
	for _, action := range r.Actions {
		if err := r.runAction(t, action); err != nil {
			return err
		}
	}
	if r.Script != "" {
		if err := r.runScript(t); err != nil {
			return err
		}
	}

	executes := slices.ContainsFunc(r.Actions, func(a Action) bool { return a.Kind == Execute })
	switch {
	case r.Interactive:
		r.interact(t)
	case r.Script != "" || executes || showVersion:
	case isTerminal(r.libraries.Stdin()):
		say(r.libraries.Stdout(), banner+"\n")
		r.interact(t)
	default:
		return r.runScript(t)
	}
	return nil
}

func (r *run) runInit(t *engine.Thread) error {
	if r.Stdlib.IgnoreEnv {
		return nil
	}
	for _, variable := range []string{"LUA_INIT_5_4", "LUA_INIT"} {
		code, ok := os.LookupEnv(variable)
		if file, isFile := strings.CutPrefix(code, "@"); isFile {
			return r.runLoaded(t, r.libraries.LoadFile(t, file, ""))
		}
		if ok {
			return r.runLoaded(t, t.Load(code, "="+variable, ""))
		}
	}
	return nil
}

func (r *run) runAction(t *engine.Thread, action Action) error {
	switch action.Kind {
	case Execute:
		return r.runLoaded(t, t.Load(action.Text, "=(command line)", ""))
	case Require:
		global, module, named := strings.Cut(action.Text, "=")
		if !named {
			module = action.Text
			global, _, _ = strings.Cut(module, "-") // without its version
		}
		t.GetGlobal("require")
		t.PushString(module)
		if err := r.call(t, 1, 1); err != nil {
			return err
		}
		t.SetGlobal(global)
	case WarningsOn:
		t.State().Warn("@on", false)
	}
	return nil
}

func (r *run) runScript(t *engine.Thread) error {
	var err error
	afterDashes := len(r.Options) > 0 && r.Options[len(r.Options)-1] == "--"
	if r.Script == "" || r.Script == "-" && !afterDashes {
		err = r.libraries.LoadStdin(t, "")
	} else {
		err = r.libraries.LoadFile(t, r.Script, "")
	}
	if err != nil {
		return err
	}
	script := t.Top()
	if r.BeforeScript != nil {
		r.BeforeScript(t)
	}
	if r.Script != "" {
		// The arguments come from the table, which options may have changed.
		if t.GetGlobal("arg") != engine.TypeTable {
			return errors.New("'arg' is not a table")
		}
		for i := range t.RawLen(-1) {
			t.RawGetIndex(script+1, i+1)
		}
		t.Remove(script + 1)
	}
	return r.call(t, t.Top()-script, 0)
}

// runLoaded calls the chunk that a load has pushed, unless that failed.
func (r *run) runLoaded(t *engine.Thread, loadErr error) error {
	if loadErr != nil {
		return loadErr
	}
	return r.call(t, 0, 0)
}

// call is a protected call that Ctrl-C interrupts, and whose errors have a traceback.
func (r *run) call(t *engine.Thread, args, results int) error {
	handler := t.Top() - args
	t.PushFunction("traceback", addTraceback)
	t.Insert(handler)
	r.interruptible.Store(true)
	err := t.PCall(args, results, handler)
	r.interruptible.Store(false)
	t.Remove(handler)
	if err != nil {
		t.Pop(1)
	}
	return err
}

func addTraceback(t *engine.Thread) (int, error) {
	message, ok := t.ToString(1)
	if !ok {
		if t.GetMetaField(1, "__tostring") != engine.TypeNil {
			t.PushCopy(1)
			t.Call(1, 1)
			if t.Type(-1) == engine.TypeString {
				return 1, nil
			}
		}
		message = "(error object is a " + t.Type(1).String() + " value)"
	}
	t.PushString(message + "\n" + t.Traceback(1))
	return 1, nil
}
