package routine

import "math"

// SmallFraction reports whether PowSmallFraction can take the exponent b.
func SmallFraction(b float64) bool { return math.Abs(b) < 3 && float32(b) != float32(math.Round(b)) }
