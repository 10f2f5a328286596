// Package fault has what the errors of all stages share: the type for a bad
// point, the words for counts and lists, and a way to advise an [Option] without
// knowing how the reader would set it. The type for a result that is not finite
// is rt.NotFiniteError, since generated code copies it.
package fault
