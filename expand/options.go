package expand

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// An Option chooses the map that [New] makes. Exactly one of [Degree],
// [Tolerance], [Exact], [Fourier], [Nystrom] and [Sketch] is needed.
type Option func(*settings)

type method int

const (
	byDegree method = iota
	byTolerance
	byExact
	byFourier
	byNystrom
	bySketch
)

type settings struct {
	methods     []method
	values      map[string][]float64
	size        int // the degree or the count
	tolerance   float64
	radius      *float64
	data        mat.Matrix
	seed        uint64
	threads     int
	renormalize bool
	symbolic    bool
}

// Param gives a parameter its value: one number, or the entries of a vector.
func Param(name string, value ...float64) Option {
	value = slices.Clone(value)
	return func(s *settings) { s.values[name] = value }
}

// Degree keeps the terms of the power series up to that total degree.
func Degree(degree int) Option {
	return func(s *settings) { s.methods, s.size = append(s.methods, byDegree), degree }
}

// Tolerance picks the least degree at which no kernel value is off by more than
// that, for points within the [Radius] or for the [Data].
func Tolerance(tolerance float64) Option {
	return func(s *settings) { s.methods, s.tolerance = append(s.methods, byTolerance), tolerance }
}

// Exact keeps all the terms of a power series that ends, as a polynomial kernel's does.
func Exact() Option { return func(s *settings) { s.methods = append(s.methods, byExact) } }

// Fourier makes count random Fourier features. The kernel must depend on x - y alone.
func Fourier(count int) Option {
	return func(s *settings) { s.methods, s.size = append(s.methods, byFourier), count }
}

// Nystrom makes count features from landmarks drawn from the [Data], or one for
// each row if there are fewer. It takes any valid kernel.
func Nystrom(count int) Option {
	return func(s *settings) { s.methods, s.size = append(s.methods, byNystrom), count }
}

// Sketch makes count random features for a kernel with a power series, by TensorSketch.
// It suits many columns, where the monomials are too many. The [Data] decide where
// the series is cut off, and how the features are shared among its degrees.
func Sketch(count int) Option {
	return func(s *settings) { s.methods, s.size = append(s.methods, bySketch), count }
}

// Radius says that the [Tolerance] must hold for all points within that distance of the origin.
func Radius(radius float64) Option { return func(s *settings) { s.radius = &radius } }

// Data gives the points, one a row, that a [Tolerance] must hold for, that [Nystrom]
// draws from or that [Sketch] is made for. The other methods ignore them. The map
// keeps no reference to them.
func Data(x mat.Matrix) Option { return func(s *settings) { s.data = x } }

// Seed chooses the random draws of [Fourier], [Nystrom] and [Sketch]. The default is 0.
func Seed(seed uint64) Option { return func(s *settings) { s.seed = seed } }

// Renormalize scales each cut-off vector to the length √k(x,x). [Map.Terms] gives
// the features before that.
func Renormalize() Option { return func(s *settings) { s.renormalize = true } }

// Symbolic makes a map for its [Map.Terms] alone. Parameters that are not bound stay
// in them even if they have defaults, and the map can be neither applied nor saved.
// A map is also symbolic when some parameter has no value at all.
func Symbolic() Option { return func(s *settings) { s.symbolic = true } }

// Threads sets the most goroutines that one call uses. The default, 0, stands
// for runtime.GOMAXPROCS. Results do not depend on it.
func Threads(n int) Option { return func(s *settings) { s.threads = n } }

func newSettings(options []Option) (*settings, error) {
	s := &settings{values: map[string][]float64{}}
	for _, option := range options {
		if option != nil {
			option(s)
		}
	}
	switch {
	case len(s.methods) != 1:
		return nil, errors.New("exactly one of the options Degree, Tolerance, Exact, Fourier, Nystrom and Sketch is needed")
	case s.methods[0] == byTolerance && (s.radius == nil) == (s.data == nil):
		return nil, errors.New("the option Tolerance needs either Radius or Data")
	case s.methods[0] != byTolerance && s.radius != nil:
		return nil, errors.New("the option Radius is for Tolerance only")
	case s.threads < 0:
		return nil, fmt.Errorf("the number of threads is %d, and must not be negative", s.threads)
	case s.methods[0] == byNystrom && s.data == nil:
		return nil, errors.New("the option Nystrom needs Data")
	case s.methods[0] == bySketch && s.data == nil:
		return nil, errors.New("the option Sketch needs Data")
	case s.methods[0] >= byFourier && (s.renormalize || s.symbolic):
		return nil, errors.New("the options Renormalize and Symbolic are for a power series only")
	}
	return s, nil
}
