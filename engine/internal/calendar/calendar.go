// Package calendar gives C's view of dates: mktime, strftime in the "C" locale, and the TZ variable.
package calendar

import (
	"encoding/binary"
	"math"
	"os"
	"strings"
	"sync"
	"time"
)

// The years that C's struct tm can hold.
const (
	MinYear = math.MinInt32 + 1900
	MaxYear = math.MaxInt32 + 1900
)

// GMT is the zone of C's gmtime.
var GMT = time.FixedZone("GMT", 0)

// Local returns the process's time zone. Beyond Go's time.Local, it knows
// POSIX rules in TZ, such as "JST-9" and "EST5EDT,M3.2.0,M11.1.0".
var Local = sync.OnceValue(func() *time.Location {
	rule := os.Getenv("TZ")
	if strings.ContainsAny(rule, "0123456789") && time.Local.String() == "UTC" {
		if zone, err := zoneFromRule(rule); err == nil {
			return zone
		}
	}
	return time.Local
})

// zoneFromRule wraps a POSIX rule in a zone file (RFC 8536) without transitions, which is how Go accepts one.
func zoneFromRule(rule string) (*time.Location, error) {
	block := append([]byte("TZif2"), make([]byte, 15+4*4)...)
	block = binary.BigEndian.AppendUint32(block, 1) // one local time type,
	block = binary.BigEndian.AppendUint32(block, 4) // and four bytes of names
	block = append(block, "\x00\x00\x00\x00\x00\x00UTC\x00"...)
	return time.LoadLocationFromTZData(rule, []byte(string(block)+string(block)+"\n"+rule+"\n"))
}

// At returns the date of a Unix time, and whether C can represent it.
func At(seconds int64, zone *time.Location) (time.Time, bool) {
	const limit = 1 << 57 // beyond every valid year, and well within time.Time
	date := time.Unix(seconds, 0).In(zone)
	year := int64(date.Year())
	return date, -limit < seconds && seconds < limit && MinYear <= year && year <= MaxYear
}

// Daylight says whether a clock reading is in daylight saving time.
type Daylight uint8

// The values of struct tm's tm_isdst.
const (
	Unknown Daylight = iota
	Standard
	Summer
)

// Resolve returns the Unix time at which clocks in zone show the fields of
// reading, a date in UTC. Like C, it takes a reading that a change of clocks
// skipped by the earlier offset, and believes daylight even out of season.
func Resolve(reading time.Time, daylight Daylight, zone *time.Location) int64 {
	const day = 24 * 60 * 60
	wall := reading.Unix()
	offsetAt := func(seconds int64) (offset int64, agrees bool) {
		date := time.Unix(seconds, 0).In(zone)
		_, east := date.Zone()
		return int64(east), daylight == Unknown || date.IsDST() == (daylight == Summer)
	}

	before, _ := offsetAt(wall - day)
	after, _ := offsetAt(wall + day)
	for _, offset := range []int64{before, after} {
		if actual, agrees := offsetAt(wall - offset); actual == offset && agrees {
			return wall - offset
		}
	}
	// Borrow the offset of the nearest season of the kind asked for.
	for distance := int64(day); distance < 400*day; distance += 7 * day {
		for _, seconds := range []int64{wall - distance, wall + distance} {
			if offset, agrees := offsetAt(seconds); agrees {
				return wall - offset
			}
		}
	}
	if daylight == Summer {
		return wall - before - 3600
	}
	return wall - before + 3600
}
