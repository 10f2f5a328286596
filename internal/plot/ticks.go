package plot

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/plot"
)

func spacedTicks(lo, hi float64) []plot.Tick { return thinned(roundTicks(lo, hi)) }

// dateTicks is for days since 1970. It marks years, or within a few of those days or times.
func dateTicks(lo, hi float64) []plot.Tick {
	const secondsInDay, daysInYear = 86400, 365.2425
	if hi-lo < 7*daysInYear {
		ticks, layout := roundTicks(lo, hi), time.DateOnly
		if hi-lo < 7 {
			layout = time.DateTime
		}
		for i, tick := range ticks {
			ticks[i].Label = time.Unix(int64(math.Round(tick.Value*secondsInDay)), 0).UTC().Format(layout)
		}
		return thinned(ticks)
	}
	ticks := roundTicks(1970+lo/daysInYear, 1970+hi/daysInYear)
	for i, tick := range ticks {
		ticks[i].Value = (tick.Value - 1970) * daysInYear
	}
	return ticks
}

// thinned labels only as many ticks as fit side by side, which is few for Unix times.
func thinned(ticks []plot.Tick) []plot.Tick {
	const room = 48 // digits along the narrowest axis
	longest := 0
	for _, tick := range ticks {
		longest = max(longest, len(tick.Label))
	}
	every := 1 + len(ticks)*(longest+1)/room
	for i := range ticks {
		if i%every != 0 {
			ticks[i].Label = ""
		}
	}
	return ticks
}

// roundTicks marks the multiples of 1, 2 or 5 times a power of ten. gonum's own
// ticks give labels such as 0.00000 or three hundred digits at extreme scales.
func roundTicks(lo, hi float64) (ticks []plot.Tick) {
	rough := (hi - lo) / 7
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{2, 2.5, 2} {
		if step < rough {
			step *= factor
		}
	}
	for i := range 8 {
		if at := (math.Ceil(lo/step) + float64(i)) * step; at <= hi {
			ticks = append(ticks, plot.Tick{Value: at, Label: tickLabel(at)})
		}
	}
	return ticks
}

// tickLabel writes 3e11 for 300000000000, and a Unix time in full.
func tickLabel(at float64) string {
	plain := strconv.FormatFloat(at, 'g', 12, 64)
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(at, 'e', 11, 64), "e")
	power, _ := strconv.Atoi(exponent)
	if short := fmt.Sprint(strings.TrimSuffix(strings.TrimRight(mantissa, "0"), "."), "e", power); len(short)+2 < len(plain) || strings.Contains(plain, "e") {
		return short
	}
	return plain
}
