// This file converts between times, date tables and text.

package stdlib

import (
	"errors"
	"math"
	"strings"
	"time"

	"github.com/luadbg/luadbg/engine"
	"github.com/luadbg/luadbg/engine/internal/calendar"
	"github.com/luadbg/luadbg/engine/internal/system"
)

func osDate(t *engine.Thread) (int, error) {
	format, universal := strings.CutPrefix(t.OptString(1, "%c"), "!")
	zone := calendar.GMT
	if !universal {
		zone = calendar.Local()
	}
	var seconds int64
	if t.IsNoneOrNil(2) {
		seconds = system.Now()
	} else {
		seconds = t.CheckInteger(2)
	}
	date, ok := calendar.At(seconds, zone)
	if !ok {
		return 0, errors.New("date result cannot be represented in this installation")
	}
	if format == "*t" {
		t.CreateTable(0, 9)
		setDateFields(t, date)
		return 1, nil
	}
	const growth = 48 // "%c" becomes 24 bytes, in a buffer that is copied as it grows
	if !affords(t, growth*len(format)) {
		return 0, errTooLarge
	}
	text, err := calendar.Append(nil, format, date)
	if err != nil {
		t.ArgError(1, err.Error())
	}
	t.PushBytes(text)
	return 1, nil
}

// setDateFields fills the table on top of the stack.
func setDateFields(t *engine.Thread, date time.Time) {
	set := func(name string, value int) {
		t.PushInteger(int64(value))
		t.SetField(-2, name)
	}
	set("year", date.Year())
	set("month", int(date.Month()))
	set("day", date.Day())
	set("hour", date.Hour())
	set("min", date.Minute())
	set("sec", date.Second())
	set("yday", date.YearDay())
	set("wday", int(date.Weekday())+1)
	t.PushBoolean(date.IsDST())
	t.SetField(-2, "isdst")
}

func osTime(t *engine.Thread) (int, error) {
	if t.IsNoneOrNil(1) {
		t.PushInteger(system.Now())
		return 1, nil
	}
	t.CheckType(1, engine.TypeTable)
	year := dateField(t, "year", required, 1900)
	month := dateField(t, "month", required, 1)
	day := dateField(t, "day", required, 0)
	hour := dateField(t, "hour", 12, 0)
	minute := dateField(t, "min", 0, 0)
	second := dateField(t, "sec", 0, 0)
	daylight := calendar.Standard
	if t.GetField(1, "isdst") == engine.TypeNil {
		daylight = calendar.Unknown
	} else if t.ToBoolean(-1) {
		daylight = calendar.Summer
	}
	t.SetTop(1)

	// Seconds are elapsed time, so they count across a change of clocks.
	withinMinute := min(max(second, 0), 59)
	reading := time.Date(year, time.Month(month), day, hour, minute, withinMinute, 0, time.UTC)
	seconds := calendar.Resolve(reading, daylight, calendar.Local()) + int64(second-withinMinute)
	date, ok := calendar.At(seconds, calendar.Local())
	if ok {
		setDateFields(t, date)
	}
	if !ok || seconds == -1 { // which is how C reports a failure
		return 0, errors.New("time result cannot be represented in this installation")
	}
	t.PushInteger(seconds)
	return 1, nil
}

const required = -1

// dateField reads a field of the first argument. Less its origin, the value must fit C's int.
func dateField(t *engine.Thread, name string, otherwise int, origin int64) int {
	kind := t.GetField(1, name)
	value, ok := t.ToInteger(-1)
	switch {
	case ok && (value < math.MinInt32+origin || value > math.MaxInt32+origin):
		t.Throwf("field '%s' is out-of-bound", name)
	case ok:
		return int(value)
	case kind != engine.TypeNil:
		t.Throwf("field '%s' is not an integer", name)
	case otherwise == required:
		t.Throwf("field '%s' missing in date table", name)
	}
	return otherwise
}

func osDifftime(t *engine.Thread) (int, error) {
	t.PushNumber(float64(t.CheckInteger(1)) - float64(t.CheckInteger(2)))
	return 1, nil
}
