// Package backend is the stage that runs a tape, or writes it as Go and
// assembly. It knows nothing of trees or of the prover.
package backend
