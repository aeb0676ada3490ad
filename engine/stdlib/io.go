// This file is the io library: opening files, and the default input and output.

package stdlib

import (
	"io"
	"os"
	"strings"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/internal/system"
)

// The registry's keys for the default files, where C modules expect them.
const (
	keyPrefix = "_IO_"
	inputKey  = keyPrefix + "input"
	outputKey = keyPrefix + "output"
)

func (l *Libraries) openIO(t *engine.Thread) (int, error) {
	l.defineHandleType(t)
	t.NewTable()
	t.SetFunctions(
		named("io.close", l.ioClose),
		named("io.flush", l.ioFlush),
		named("io.input", func(t *engine.Thread) (int, error) { return l.chooseDefault(t, inputKey, "r") }),
		named("io.lines", l.ioLines),
		named("io.open", l.ioOpen),
		named("io.output", func(t *engine.Thread) (int, error) { return l.chooseDefault(t, outputKey, "w") }),
		named("io.popen", l.ioPopen),
		named("io.read", l.ioRead),
		named("io.tmpfile", l.ioTmpfile),
		named("io.type", l.ioType),
		named("io.write", l.ioWrite),
	)
	addStandardFile(t, l.StandardHandle(0), "stdin", inputKey)
	addStandardFile(t, l.StandardHandle(1), "stdout", outputKey)
	addStandardFile(t, l.StandardHandle(2), "stderr", "")
	l.flushWhenClosed(t)
	return 1, nil
}

func addStandardFile(t *engine.Thread, h *Handle, name, key string) {
	var refuse engine.Function
	refuse = func(t *engine.Thread) (int, error) {
		h.Close = refuse
		t.PushNil()
		t.PushString("cannot close standard file")
		return 2, nil
	}
	h.Close = refuse
	PushHandle(t, h)
	if key != "" {
		t.PushCopy(-1)
		t.SetField(engine.RegistryIndex, key)
	}
	t.SetField(-2, name)
}

// flushWhenClosed anchors an object whose finalizer, being older than the program's, runs after all of those.
func (l *Libraries) flushWhenClosed(t *engine.Thread) {
	t.PushUserdata(engine.Userdata{})
	t.NewTable()
	t.SetFunctions(named("io.__gc", func(*engine.Thread) (int, error) {
		l.Flush()
		return 0, nil
	}))
	t.SetMetatable(-2)
	t.SetField(engine.RegistryIndex, keyPrefix+"flush")
}

// openFlag translates a mode of fopen.
func openFlag(mode string) (flag int, ok bool) {
	kind, update := strings.CutSuffix(strings.TrimRight(mode, "b"), "+")
	switch kind {
	case "r":
		flag = os.O_RDONLY
	case "w":
		flag = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	case "a":
		flag = os.O_WRONLY | os.O_CREATE | os.O_APPEND
	default:
		return 0, false
	}
	if update {
		flag = flag&^os.O_WRONLY | os.O_RDWR
	}
	return flag, true
}

func (l *Libraries) pushOpened(t *engine.Thread, name string, flag int) error {
	file, err := system.OpenFile(name, flag)
	if system.OutOfFiles(err) {
		// The collector paces itself by memory, and knows nothing of the files that garbage holds open.
		t.State().Collect()
		file, err = system.OpenFile(name, flag)
	}
	if err != nil {
		return err
	}
	if flag&os.O_APPEND != 0 && flag&os.O_WRONLY != 0 {
		_, _ = file.Seek(0, io.SeekEnd) // only for what seek reports, so a pipe may refuse
	}
	_, err = l.pushFile(t, file, flag, outcome)
	return err
}

// mustOpen pushes a handle of the file that the first argument names, or raises an error.
func (l *Libraries) mustOpen(t *engine.Thread, mode string) {
	name := checkCString(t, 1)
	flag, _ := openFlag(mode)
	if err := l.pushOpened(t, name, flag); err != nil {
		reason, _ := system.Describe(err)
		t.Throwf("cannot open file '%s' (%s)", name, reason)
	}
}

func (l *Libraries) ioOpen(t *engine.Thread) (int, error) {
	name := checkCString(t, 1)
	flag, ok := openFlag(cString(t.OptString(2, "r")))
	if !ok {
		t.ArgError(2, "invalid mode")
	}
	if err := l.pushOpened(t, name, flag); err != nil {
		return failure(t, name+": ", err)
	}
	return 1, nil
}

func (l *Libraries) ioTmpfile(t *engine.Thread) (int, error) {
	file, err := system.AnonymousFile()
	if err != nil {
		return failure(t, "", err)
	}
	return l.pushFile(t, file, os.O_RDWR, outcome)
}

func (l *Libraries) ioType(t *engine.Thread) (int, error) {
	t.CheckAny(1)
	switch h := l.toHandle(t, 1); {
	case h == nil:
		t.PushNil()
	case h.closed():
		t.PushString("closed file")
	default:
		t.PushString("file")
	}
	return 1, nil
}

func (l *Libraries) chooseDefault(t *engine.Thread, key, mode string) (int, error) {
	switch t.Type(1) {
	case engine.TypeNone, engine.TypeNil:
	case engine.TypeString, engine.TypeNumber:
		l.mustOpen(t, mode)
		t.SetField(engine.RegistryIndex, key)
	default:
		l.checkOpen(t)
		t.PushCopy(1)
		t.SetField(engine.RegistryIndex, key)
	}
	t.GetField(engine.RegistryIndex, key)
	return 1, nil
}

// pushDefault pushes the handle of a default file, which must be open.
func (l *Libraries) pushDefault(t *engine.Thread, key string) File {
	t.GetField(engine.RegistryIndex, key)
	h, _ := t.ToUserdata(-1).(*Handle)
	if h == nil {
		h = l.toHandle(t, -1)
	}
	if h == nil || h.closed() {
		t.Throwf("default %s file is closed", strings.TrimPrefix(key, keyPrefix))
	}
	return h.File
}

func (l *Libraries) ioClose(t *engine.Thread) (int, error) {
	if t.Top() == 0 {
		t.GetField(engine.RegistryIndex, outputKey)
	}
	return l.fileClose(t)
}

func (l *Libraries) ioFlush(t *engine.Thread) (int, error) {
	return outcome(t, l.pushDefault(t, outputKey).Flush())
}

func (l *Libraries) ioRead(t *engine.Thread) (int, error) {
	formats := t.Top()
	return l.read(t, l.pushDefault(t, inputKey), 1, formats)
}

func (l *Libraries) ioWrite(t *engine.Thread) (int, error) {
	values := t.Top()
	if err := l.write(t, l.pushDefault(t, outputKey), 1, values); err != nil {
		return failure(t, "", err)
	}
	return 1, nil
}

func (l *Libraries) ioLines(t *engine.Thread) (int, error) {
	t.SetTop(max(t.Top(), 1))
	if t.IsNoneOrNil(1) {
		t.GetField(engine.RegistryIndex, inputKey)
		t.Replace(1)
		return l.fileLines(t)
	}
	l.mustOpen(t, "r")
	t.Replace(1)
	l.pushLineIterator(t, l.checkOpen(t), true)
	t.PushNil()
	t.PushNil()
	t.PushCopy(1) // for the loop to close
	return 4, nil
}
