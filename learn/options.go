package learn

import (
	"math"
	"slices"
	"sync"

	"github.com/kexpr/kexpr/expand"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/files/model"
	"github.com/kexpr/kexpr/internal/solve/estimator"
)

// An Option sets something in a fit. One that the [Kind] does not take is an error.
type Option func(*settings)

type settings struct {
	estimator.Settings
	params map[string][]float64
	folds  int
	grid   []gridAxis
	given  []fault.Option
}

const defaultFolds = 5

func newSettings(options []Option) settings {
	s := settings{params: map[string][]float64{}, Settings: estimator.Settings{
		C: 1, Epsilon: 0.1, Nu: 0.5, Gap: 1e-3, CacheBytes: 512 << 20,
		Lambda: 1, Trend: estimator.NoTrend, Restarts: 5, Components: 2, Progress: silent,
	}}
	for _, option := range options {
		if option != nil {
			option(&s)
		}
	}
	if s.grid != nil && !s.has(fault.Folds) {
		s.folds = defaultFolds
	}
	return s
}

func silent(string, float64) {}

func (s *settings) has(option fault.Option) bool { return slices.Contains(s.given, option) }

// named returns an option that leaves its name, to be checked.
func named(name fault.Option, set func(*settings)) Option {
	return func(s *settings) {
		s.given = append(s.given, name)
		set(s)
	}
}

// The names of the options that no other package advises.
var (
	seedOption     = fault.Option{Name: "Seed"}
	progressOption = fault.Option{Name: "Progress"}
	onOption       = fault.Option{Name: "On"}
	mapOption      = fault.Option{Name: "Map"}
)

// Param gives a parameter of the kernel its value: one number, or the entries of a vector.
func Param(name string, value ...float64) Option {
	value = slices.Clone(value)
	return named(fault.Param, func(s *settings) { s.params[name] = value })
}

// Standardize brings each column to mean 0 and deviation 1 first. The model does the same to new points.
func Standardize() Option {
	return named(fault.Standardize, func(s *settings) { s.Standardize = true })
}

// Seed chooses the folds, the centres, the restarts and a random map. The default is 0.
func Seed(seed uint64) Option { return named(seedOption, func(s *settings) { s.Seed = seed }) }

// Threads sets the most goroutines that a fit and its model use. The default, 0, stands for runtime.GOMAXPROCS.
func Threads(n int) Option { return named(fault.Threads, func(s *settings) { s.Threads = n }) }

// Progress has a fit call report now and then, with what it is doing and an estimate
// from 0 to 1 of how much of that is done. The calls come one at a time, from any goroutine.
func Progress(report func(stage string, done float64)) Option {
	var turn sync.Mutex
	inTurn := func(stage string, done float64) {
		turn.Lock()
		defer turn.Unlock()
		if !(done > 0) {
			done = 0
		}
		report(stage, min(done, 1))
	}
	if report == nil {
		inTurn = silent
	}
	return named(progressOption, func(s *settings) { s.Progress = inTurn })
}

// Folds adds the score of n-fold cross-validation to the report.
func Folds(n int) Option { return named(fault.Folds, func(s *settings) { s.folds = n }) }

// Tune tries each value by cross-validation, in 5 folds by default, and fits the model with
// the best. Several make a grid. The name is that of a parameter that is not bound, or
// else "c", "epsilon", "nu", "lambda" or "noise". Of equal scores the first wins.
func Tune(name string, values ...float64) Option {
	axis := gridAxis{name, slices.Clone(values)}
	return named(fault.Tune, func(s *settings) { s.grid = append(s.grid, axis) })
}

// C is the cost of a unit of error beyond the margin or the tube. The default is 1.
func C(c float64) Option { return named(fault.C, func(s *settings) { s.C = c }) }

// Epsilon is the half-width of the tube within which an error costs nothing. The default is 0.1.
func Epsilon(epsilon float64) Option {
	return named(fault.Epsilon, func(s *settings) { s.Epsilon = epsilon })
}

// Nu is about the share of the rows that become outliers. The default is 0.5.
func Nu(nu float64) Option { return named(fault.Nu, func(s *settings) { s.Nu = nu }) }

// Gap is the optimality gap at which the solver stops, as LIBSVM's -e is. The default is 0.001.
func Gap(gap float64) Option { return named(fault.Gap, func(s *settings) { s.Gap = gap }) }

// Cache is the most memory, in megabytes, for rows of the Gram matrix. The default is 512.
func Cache(megabytes int) Option {
	return named(fault.Cache, func(s *settings) { s.CacheBytes = min(max(megabytes, math.MinInt>>20), math.MaxInt>>20) << 20 })
}

// ClassWeight multiplies the weight of each row of a class. Give it once for each such class.
func ClassWeight(label string, weight float64) Option {
	return named(fault.ClassWeight, func(s *settings) {
		if s.ClassWeights == nil {
			s.ClassWeights = map[string]float64{}
		}
		s.ClassWeights[model.Class(label)] = weight
	})
}

// Balanced weighs each class in inverse proportion to its number of rows, as scikit-learn does.
func Balanced() Option { return named(fault.ClassWeight, func(s *settings) { s.Balanced = true }) }

// Probability prepares a classifier for [Model.Probabilities], by Platt's scaling. That takes five more fits.
func Probability() Option {
	return named(fault.Probability, func(s *settings) { s.Probability = true })
}

// Lambda is the penalty: the weights α solve (K + λI)α = y. The default is 1.
func Lambda(lambda float64) Option {
	return named(fault.Lambda, func(s *settings) { s.Lambda = lambda })
}

// Intercept adds a constant that is not penalised, as a [Trend] of any degree does.
func Intercept() Option {
	return named(fault.Intercept, func(s *settings) {
		if !s.has(fault.Trend) {
			s.Trend = 0
		}
	})
}

// Trend adds a polynomial that is not penalised, as SciPy's RBFInterpolator does.
// A kernel that is only conditionally positive definite, such as a thin-plate spline, needs one.
func Trend(degree int) Option { return named(fault.Trend, func(s *settings) { s.Trend = degree }) }

// Centers builds the model on so many seeded rows, and still fits it to all. Memory then
// grows with the data and the square of count. With every row a centre it is the exact model.
func Centers(count int) Option { return named(fault.Centers, func(s *settings) { s.Centers = count }) }

// Noise fixes the variance of an observation's error, which is otherwise learned.
func Noise(variance float64) Option {
	return named(fault.Noise, func(s *settings) { s.Noise, s.HasNoise = variance, true })
}

// Restarts is how many seeded starts a process tries beside its own. The default is 5.
func Restarts(n int) Option { return named(fault.Restarts, func(s *settings) { s.Restarts = n }) }

// Components is how many principal components to keep. The default is 2.
func Components(n int) Option { return named(fault.Components, func(s *settings) { s.Components = n }) }

// Map chooses the feature map, with the options of [expand.New]. The fit supplies [expand.Data].
func Map(options ...expand.Option) Option {
	options = slices.Clone(options)
	return named(mapOption, func(s *settings) { s.Map = options })
}
