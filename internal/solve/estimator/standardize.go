package estimator

import "gonum.org/v1/gonum/mat"

// Standardizer returns what a model that is fitted to x, standardized, does to points.
func Standardizer(x *mat.Dense) func(points *mat.Dense) *mat.Dense {
	scaling := standardScaling(x)
	return func(points *mat.Dense) *mat.Dense { return scaled(points, scaling) }
}
