// This file has the formats of file:read, and the iterator of file:lines.

package stdlib

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/internal/system"
	"github.com/luadbg/luadbg/engine/internal/vm"
)

// Lua's limits.
const (
	maxNumeral     = 200
	maxLineFormats = 250
)

// errTooLarge ends a read that could never fit the State, before it exhausts the process.
var errTooLarge = &engine.Error{Status: engine.StatusMemoryError, Message: "not enough memory"}

func memoryLimit(t *engine.Thread) int64 { return (*vm.Handle)(t).Machine().Heap().Limit() }

// read pushes a value for each format among the arguments from first to last, up to the first that fails.
func (l *Libraries) read(t *engine.Thread, file File, first, last int) (int, error) {
	results, err := l.readFormats(t, file, first, last)
	switch {
	case err == nil:
		return results, nil
	case errors.Is(err, io.EOF):
		t.PushNil()
		return results + 1, nil
	}
	return failure(t, "", err)
}

// readFormats returns how many values it pushed, and io.EOF if the input had none for the next format.
func (l *Libraries) readFormats(t *engine.Thread, file File, first, last int) (int, error) {
	if first > last {
		if err := l.pushLine(t, file, false); err != nil {
			return 0, err
		}
		return 1, nil
	}
	for arg := first; arg <= last; arg++ {
		if err := l.readFormat(t, file, arg); err != nil {
			return arg - first, err
		}
	}
	return last - first + 1, nil
}

func (l *Libraries) readFormat(t *engine.Thread, file File, arg int) error {
	if t.Type(arg) == engine.TypeNumber {
		count := t.CheckInteger(arg)
		if count < 0 {
			return errTooLarge // a size in C has no sign
		}
		if _, err := file.Peek(); err != nil {
			return err
		}
		return l.pushBytes(t, file, count)
	}
	format, ok := t.AppendString(l.scratch, arg)
	if !ok {
		t.TypeError(arg, "string")
	}
	l.recycle(format)
	if format = bytes.TrimPrefix(format, []byte("*")); len(format) > 0 {
		switch format[0] {
		case 'l', 'L':
			return l.pushLine(t, file, format[0] == 'L')
		case 'a':
			return l.pushBytes(t, file, math.MaxInt64)
		case 'n':
			return pushNumber(t, file)
		}
	}
	t.ArgError(arg, "invalid format")
	return nil
}

func (l *Libraries) pushBytes(t *engine.Thread, file File, count int64) error {
	text, err := appendBytes(l.scratch, file, count, memoryLimit(t))
	if err == nil {
		t.PushBytes(text)
	}
	l.recycle(text)
	return err
}

// appendBytes appends count bytes to an empty buffer, or as many as the file has.
func appendBytes(text []byte, file File, count, limit int64) ([]byte, error) {
	for int64(len(text)) < count {
		unread, err := file.Peek()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		unread = unread[:min(int64(len(unread)), count-int64(len(text)))]
		file.Discard(len(unread))
		if len(text) > 0 && len(unread) > cap(text)-len(text) {
			text = slices.Grow(text, len(unread)+int(min(remainingSize(file), count, limit)))
		}
		if text = appendDoubling(text, unread); int64(len(text)) > limit {
			return nil, errTooLarge
		}
	}
	return text, nil
}

// remainingSize guesses how many bytes a file has left.
func remainingSize(file File) int64 {
	info, err := file.File().Stat()
	if err != nil || !info.Mode().IsRegular() {
		return 0
	}
	position, _ := file.Seek(0, io.SeekCurrent)
	return max(info.Size()-position, 0)
}

// appendDoubling copies a large file twice, where append's gentler growth copies it five times.
func appendDoubling(text, more []byte) []byte {
	if len(more) > cap(text)-len(text) {
		text = slices.Grow(text, len(text)+len(more))
	}
	return append(text, more...)
}

func (l *Libraries) pushLine(t *engine.Thread, file File, keepNewline bool) error {
	line, err := nextLine(l.scratch, file, memoryLimit(t))
	if err != nil {
		return err
	}
	if last := len(line) - 1; !keepNewline && line[last] == '\n' {
		line = line[:last]
	}
	t.PushBytes(line)
	return nil
}

// nextLine returns a line with its newline, if it has one, valid until the file is read again.
// A line that is not all in the file's buffer is gathered in spare.
func nextLine(spare []byte, file File, limit int64) ([]byte, error) {
	for int64(len(spare)) <= limit {
		unread, err := file.Peek()
		if err != nil {
			if len(spare) > 0 && errors.Is(err, io.EOF) {
				return spare, nil
			}
			return nil, err
		}
		if end := bytes.IndexByte(unread, '\n') + 1; end > 0 {
			file.Discard(end)
			if len(spare) == 0 {
				return unread[:end], nil
			}
			return append(spare, unread[:end]...), nil
		}
		file.Discard(len(unread))
		spare = appendDoubling(spare, unread)
	}
	return nil, errTooLarge
}

// ReadLine returns the next line of a file without its newline, or io.EOF.
func ReadLine(file File) (string, error) {
	line, err := nextLine(nil, file, math.MaxInt32)
	return strings.TrimSuffix(string(line), "\n"), err
}

// pushNumber consumes the longest prefix of a numeral, whether or not that is a number.
func pushNumber(t *engine.Thread, file File) error {
	s := numeralScanner{file: file}
	for s.accept(" \t\n\v\f\r") {
		s.length = 0
	}
	s.accept("+-")
	digits, exponentMarks, count := decimalDigits, "eE", 0
	if s.accept("0") {
		if count = 1; s.accept("xX") {
			digits, exponentMarks, count = decimalDigits+"abcdefABCDEF", "pP", 0
		}
	}
	count += s.acceptAll(digits)
	if s.accept(".") {
		count += s.acceptAll(digits)
	}
	if count > 0 && s.accept(exponentMarks) {
		s.accept("+-")
		s.acceptAll(decimalDigits)
	}

	if s.err != nil && !errors.Is(s.err, io.EOF) {
		return s.err
	}
	if s.tooLong || !t.PushNumeral(string(s.text[:s.length])) {
		return io.EOF
	}
	return nil
}

const decimalDigits = "0123456789"

type numeralScanner struct {
	file    File
	unread  []byte
	err     error // sticks, so that a terminal needs only one Ctrl-D
	text    [maxNumeral]byte
	length  int
	tooLong bool
}

// accept consumes the next byte if it is in set.
func (s *numeralScanner) accept(set string) bool {
	if len(s.unread) == 0 && s.err == nil {
		s.unread, s.err = s.file.Peek()
	}
	if s.err != nil || strings.IndexByte(set, s.unread[0]) < 0 {
		return false
	}
	if s.tooLong = s.length == maxNumeral; s.tooLong {
		return false
	}
	s.text[s.length], s.unread = s.unread[0], s.unread[1:]
	s.length++
	s.file.Discard(1)
	return true
}

func (s *numeralScanner) acceptAll(set string) (count int) {
	for s.accept(set) {
		count++
	}
	return count
}

// pushLineIterator takes the handle from the first argument, and formats from the rest.
func (l *Libraries) pushLineIterator(t *engine.Thread, h *Handle, closeAtEnd bool) {
	formats := t.Top() - 1
	if formats > maxLineFormats {
		t.ArgError(maxLineFormats+2, "too many arguments")
	}
	t.PushCopy(1)
	t.Insert(2)
	t.PushClosure("lines iterator", func(t *engine.Thread) (int, error) {
		if h.closed() {
			return 0, errors.New("file is already closed")
		}
		if formats > 0 {
			t.SetTop(1) // so that a bad format is reported as the argument that it was
			for i := range formats {
				t.PushCopy(engine.UpvalueIndex(2 + i))
			}
		}
		results, err := l.readFormats(t, h.File, 2, 1+formats)
		switch {
		case err == nil:
			return results, nil
		case !errors.Is(err, io.EOF):
			reason, _ := system.Describe(err)
			return 0, errors.New(reason)
		case results > 0:
			t.PushNil()
			return results + 1, nil
		case closeAtEnd && !h.closed():
			t.SetTop(0)
			t.PushCopy(engine.UpvalueIndex(1))
			_, err = h.close(t)
			return 0, err
		}
		return 0, nil
	}, 1+formats)
}
