// Package files is the stage that reads and writes what users keep, with a
// package for each format. It knows nothing of flags or back ends.
package files
