package rt

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// The cells of a table that are no numbers are read here, so that a generated
// predictor reads them as the command did when it fitted the model.

// A date is a month, a day, a week's day or a year's day. Without its dashes it
// would be a number, unless a time follows.
var isoTime = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d{4})(?:[-/](\d\d?)[-/](\d\d?)|-(\d\d)|-?W(\d\d)(?:-?([1-7]))?|-(\d{3})|(\d\d)(\d\d))` +
		`(?:[Tt ](\d\d?)(?::?(\d\d)(?::?(\d\d(?:[.,]\d+)?))?)?(?: ?(?:[Zz]|UTC|GMT|([-+])(\d\d)(?::?(\d\d))?(?: UTC)?))?)?$`)
})

// Days reads a date or a time of ISO 8601 as days since 1970, in UTC unless it has a zone.
func Days(text string) (days float64, ok bool) {
	const year, month, day, onlyMonth, week, weekday, yearDay, bareMonth, bareDay, hour, minute, second, sign, zoneHour, zoneMinute = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	parts := isoTime().FindStringSubmatch(text)
	if parts == nil || parts[bareMonth] != "" && !strings.Contains(text, "T") || parts[onlyMonth] != "" && parts[hour] != "" {
		return 0, false
	}
	var n [zoneMinute + 1]int
	for i, part := range parts {
		if part != "" && i != 0 && i != second && i != sign {
			n[i], _ = strconv.Atoi(part)
		}
	}
	var date time.Time
	switch {
	case parts[week] != "":
		fourth := time.Date(n[year], 1, 4, 0, 0, 0, 0, time.UTC) // always in the first week
		date = fourth.AddDate(0, 0, 7*(n[week]-1)+max(n[weekday], 1)-1-(int(fourth.Weekday())+6)%7)
		_, inWeek := date.ISOWeek()
		ok = inWeek == n[week]
	case parts[yearDay] != "":
		date = time.Date(n[year], 1, n[yearDay], 0, 0, 0, 0, time.UTC)
		ok = date.Year() == n[year]
	default:
		m, d := time.Month(n[month]+n[onlyMonth]+n[bareMonth]), n[day]+n[bareDay]+min(len(parts[onlyMonth]), 1)
		date = time.Date(n[year], m, d, 0, 0, 0, 0, time.UTC)
		ok = date.Month() == m && date.Day() == d
	}
	seconds, _ := strconv.ParseFloat("0"+strings.Replace(parts[second], ",", ".", 1), 64)
	minutes, zone := 60*n[hour]+n[minute], 60*n[zoneHour]+n[zoneMinute]
	if !ok || n[minute] > 59 || seconds >= 61 || n[hour] > 23 && float64(minutes)+seconds > 24*60 || n[zoneHour] > 23 || n[zoneMinute] > 59 {
		return 0, false
	}
	if parts[sign] == "-" {
		zone = -zone
	}
	return (float64(date.Unix()+60*int64(minutes-zone)) + seconds) / (24 * 60 * 60), true
}

// Truth reads True as 1 and False as 0, in any letter case.
func Truth(text string) (value float64, ok bool) {
	if strings.EqualFold(text, "true") {
		return 1, true
	}
	return 0, strings.EqualFold(text, "false")
}

// Category returns the category of a cell. It is 2 for 2.0, as pandas writes
// whole numbers once one of their column is missing.
func Category(text string) string {
	whole, zeros, _ := strings.Cut(text, ".")
	if _, err := strconv.Atoi(whole); err == nil && zeros != "" && strings.Trim(zeros, "0") == "" {
		return whole
	}
	return text
}
