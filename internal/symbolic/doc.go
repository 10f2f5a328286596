// Package symbolic is the stage that reasons about trees: what each function
// means, lengths, intervals, the reference evaluator, algebra and calculus.
// It knows nothing of tapes.
package symbolic
