// Package memory refuses a size that is known beforehand and cannot be held.
// Go's runtime would end the process with a stack dump, or the system kill it.
package memory
