// Package validity derives, from the structure of a formula, that it is a valid
// kernel: defined everywhere, symmetric and positive semi-definite.
//
// Two judgements call each other: that an expression is positive semi-definite,
// and that it is conditionally negative definite, as a squared distance is. Both
// include symmetry, and speak of each element when the expression is a vector.
// The domain is settled first, so every rule may take its input to be defined
// everywhere, and must hand on only expressions that are.
package validity
