package calendar

import (
	"testing"
	"time"
)

// The expected times are those of glibc's mktime.
func TestResolveAroundChangesOfClocks(t *testing.T) {
	newYork, err := zoneFromRule("EST5EDT,M3.2.0,M11.1.0")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		reading  string
		daylight Daylight
		zone     *time.Location
		want     int64
	}{
		{"2021-03-14 02:30", Unknown, newYork, 1615707000},
		{"2021-03-14 02:30", Summer, newYork, 1615703400},
		{"2021-03-14 02:30", Standard, newYork, 1615707000},
		{"2021-11-07 01:30", Summer, newYork, 1636263000},
		{"2021-11-07 01:30", Standard, newYork, 1636266600},
		{"2021-07-01 12:30", Unknown, newYork, 1625157000},
		{"2021-07-01 12:30", Standard, newYork, 1625160600},
		{"2021-01-01 12:30", Summer, newYork, 1609518600},
		{"2021-01-01 12:30", Summer, time.UTC, 1609500600},
	} {
		reading, _ := time.Parse("2006-01-02 15:04", c.reading)
		if got := Resolve(reading, c.daylight, c.zone); got != c.want {
			t.Errorf("%s in %s, daylight %d: got %d, want %d", c.reading, c.zone, c.daylight, got, c.want)
		}
	}
}

func TestAppendYearsBeforeTheCommonEra(t *testing.T) {
	date, _ := At(-1<<40, GMT)
	got, err := Append(nil, "%c|%C|%g|%EY|%Z", date)
	if want := "Sat Nov 12 23:23:44 -32873|-329|27|-32873|GMT"; string(got) != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
