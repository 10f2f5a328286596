package expand

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/features/featuremap"
)

// An Option chooses the map that [New] makes. Exactly one of [Degree],
// [Tolerance], [Exact], [Fourier], [Nystrom] and [Sketch] is needed.
type Option func(*settings)

type settings struct {
	featuremap.Request
	kinds  int // how many were chosen
	values map[string][]float64
}

func choose(kind featuremap.Kind, size int, tolerance float64) Option {
	return func(s *settings) { s.kinds, s.Kind, s.Size, s.Tolerance = s.kinds+1, kind, size, tolerance }
}

// Param gives a parameter its value: one number, or the entries of a vector.
func Param(name string, value ...float64) Option {
	value = slices.Clone(value)
	return func(s *settings) { s.values[name] = value }
}

// Degree keeps the terms of the power series up to that total degree.
func Degree(degree int) Option { return choose(featuremap.ByDegree, degree, 0) }

// Tolerance picks the least degree at which no kernel value is off by more than
// that, for points within the [Radius] or for the [Data].
func Tolerance(tolerance float64) Option { return choose(featuremap.ByTolerance, 0, tolerance) }

// Exact keeps all the terms of a power series that ends, as a polynomial kernel's does.
func Exact() Option { return choose(featuremap.ByExact, 0, 0) }

// Fourier makes count random Fourier features. The kernel must depend on x - y alone.
func Fourier(count int) Option { return choose(featuremap.ByFourier, count, 0) }

// Nystrom makes count features from landmarks drawn from the [Data], or one for
// each row if there are fewer. It takes any valid kernel.
func Nystrom(count int) Option { return choose(featuremap.ByNystrom, count, 0) }

// Sketch makes count random features for a kernel with a power series, by TensorSketch.
// It suits many columns, where the monomials are too many. The [Data] decide where
// the series is cut off, and how the features are shared among its degrees.
func Sketch(count int) Option { return choose(featuremap.BySketch, count, 0) }

// Radius says that the [Tolerance] must hold for all points within that distance of the origin.
func Radius(radius float64) Option { return func(s *settings) { s.Radius = &radius } }

// Data gives the points, one a row, that a [Tolerance] must hold for, that [Nystrom]
// draws from or that [Sketch] is made for. The other methods ignore them. The map
// keeps no reference to them.
func Data(x mat.Matrix) Option { return func(s *settings) { s.Data = x } }

// Seed chooses the random draws of [Fourier], [Nystrom] and [Sketch]. The default is 0.
func Seed(seed uint64) Option { return func(s *settings) { s.Seed = seed } }

// Renormalize scales each cut-off vector to the length √k(x,x). [Map.Terms] gives
// the features before that.
func Renormalize() Option { return func(s *settings) { s.Renormalize = true } }

// Symbolic makes a map for its [Map.Terms] alone. Parameters that are not bound stay
// in them even if they have defaults, and the map can be neither applied nor saved.
// A map is also symbolic when some parameter has no value at all.
func Symbolic() Option { return func(s *settings) { s.Symbolic = true } }

// Threads sets the most goroutines that one call uses. The default, 0, stands
// for runtime.GOMAXPROCS. Results do not depend on it.
func Threads(n int) Option { return func(s *settings) { s.Threads = n } }

func newSettings(options []Option) (*settings, error) {
	s := &settings{values: map[string][]float64{}}
	for _, option := range options {
		if option != nil {
			option(s)
		}
	}
	switch {
	case s.kinds != 1:
		return nil, errors.New("exactly one of the options Degree, Tolerance, Exact, Fourier, Nystrom and Sketch is needed")
	case s.Kind == featuremap.ByTolerance && (s.Radius == nil) == (s.Data == nil):
		return nil, errors.New("the option Tolerance needs either Radius or Data")
	case s.Kind != featuremap.ByTolerance && s.Radius != nil:
		return nil, errors.New("the option Radius is for Tolerance only")
	case s.Threads < 0:
		return nil, fmt.Errorf("the number of threads is %d, and must not be negative", s.Threads)
	case s.Kind == featuremap.ByNystrom && s.Data == nil:
		return nil, errors.New("the option Nystrom needs Data")
	case s.Kind == featuremap.BySketch && s.Data == nil:
		return nil, errors.New("the option Sketch needs Data")
	case s.Kind.Random() && (s.Renormalize || s.Symbolic):
		return nil, errors.New("the options Renormalize and Symbolic are for a power series only")
	}
	return s, nil
}
