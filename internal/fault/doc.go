// Package fault has the errors that several stages share, and the means for a
// message to name a remedy without knowing how its reader would ask for it.
package fault
