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

// Locate puts the name of the point, such as its line in a file, in place of the row of a [PointError].
func Locate(err error, where func(row int) string) error {
	if bad, ok := errors.AsType[*PointError](err); ok {
		return fmt.Errorf("%s: %s", where(bad.Row), bad.Reason)
	}
	return err
}
