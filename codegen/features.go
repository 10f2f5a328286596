package codegen

import (
	"context"
	"errors"
)

// addFeatures adds the methods Features and NumFeatures.
func (g *generator) addFeatures(context.Context, *kernel) error {
	return errors.New("--degree is not available yet")
}
