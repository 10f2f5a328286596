package fault

import "fmt"

// A PointError says what is wrong with a row of the input.
type PointError struct {
	Row    int // from 0
	Reason string
}

func (e *PointError) Error() string { return fmt.Sprintf("row %d: %s", e.Row, e.Reason) }
