// Package lower turns a program into a tape.
//
// Derivatives and infinite series are worked out first. Package stabilize then
// rewrites the tree where that protects accuracy, and the result becomes
// instructions, with scale factors held back for as long as that helps.
package lower
