package grammar

// Limits far above real use, so that runaway input is refused quickly.
// The sizes of trees and of exact numbers are limited in package term.
const (
	maxSourceBytes = 1 << 20
	maxTokens      = 200_000 // the parser takes about a second for these
	maxNesting     = 200     // of brackets, which bounds the parser's recursion
	maxCallDepth   = 200     // of lets within lets
	maxParams      = 1000    // they are looked up by a linear search
	maxRows        = 10_000  // of a matrix, each of which is written out
	maxExponent    = 10_000  // in a number such as 1e400, checked before it is built
)
