package fault

import (
	"errors"
	"fmt"
)

// A PointError says what is wrong with a row of the input.
type PointError struct {
	Row    int // from 0
	Reason string
}

func (e *PointError) Error() string { return fmt.Sprintf("row %d: %s", e.Row, e.Reason) }

// located is an error with the names of points in place of their rows.
type located struct {
	error
	message string
}

func (e *located) Error() string { return e.message }
func (e *located) Unwrap() error { return e.error }

// Located gives err a message that names its points, and keeps its type.
func Located(err error, format string, args ...any) error {
	return &located{err, fmt.Sprintf(format, args...)}
}

// Locate puts the name of the point, such as its line in a file, in place of the
// row of a [PointError], unless it has been named before.
func Locate(err error, where func(row int) string) error {
	_, named := errors.AsType[*located](err)
	if bad, ok := errors.AsType[*PointError](err); ok && !named {
		return Located(err, "%s: %s", where(bad.Row), bad.Reason)
	}
	return err
}
