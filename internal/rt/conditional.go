package rt

// CondLess returns c where a < b, d where a >= b, and NaN where a or b is.
func CondLess[T Float](a, b, c, d T) T {
	if a < b {
		return c
	}
	if a >= b {
		return d
	}
	return a + b
}

// CondEqual returns c where a == b, d where they differ, and NaN where a or b is.
func CondEqual[T Float](a, b, c, d T) T {
	if a == b {
		return c
	}
	return CondLess(a, b, d, d)
}
