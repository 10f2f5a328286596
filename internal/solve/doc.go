// Package solve is the stage that fits models to data, on the public packages.
// It knows nothing of flags.
package solve
