package estimator

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/backend/linalg"
	"github.com/kexpr/kexpr/internal/fault"
)

const (
	scoutedRows = 400  // that restarts see, so that they cost little
	drawsEach   = 12   // random places, of which a restart takes the best
	cheapRows   = 4000 // up to which the start is also climbed on all rows
	maxClimb    = 500  // iterations

	// A likelihood that is higher by less than this is no better.
	sameLoss = 1e-3
	// On a sample, nor is one that is higher by less than this, and a climb ends at gains of roughGain.
	sameOnSample, roughGain = 2, 0.02
	// On a grid, a period and some of its fractions make the same kernel, so a later guess must gain more than this.
	samePeriod = 0.5
)

// A peak is the best place that a climb has seen.
type peak struct {
	place []float64
	loss  float64
}

// learn maximises the likelihood of d, and returns p with all its values, and the noise.
func (t *trainer) learn(p *ast.Program, d Data) (*ast.Program, float64, error) {
	spaces, err := t.spaces(p, d)
	if err != nil {
		return nil, 0, err
	}
	t.kernel = kernel{Kernel: spaces[0].kernel}
	if err := t.checkTrend(NoTrend); err != nil {
		return nil, 0, err
	}
	all := &climber{likelihood: likelihood{trainer: t, data: d}, stage: "maximising the likelihood", leastGain: 5e-8 * float64(100+d.Len())}
	scout := &climber{likelihood: likelihood{trainer: t, data: t.sampleOf(d, scoutedRows, forSamples)}, leastGain: roughGain}
	if d.Len() <= scoutedRows {
		scout.leastGain = all.leastGain / 5
	}
	var first, best peak
	for _, scout.space = range spaces {
		start, top, failure := scout.explore()
		if all.space == nil || failure == nil && top.loss < best.loss-samePeriod {
			all.space, first, best, err = scout.space, start, top, failure
		}
	}
	if scout.space = all.space; err == nil {
		best = scout.tryMultiples(best)
	}
	if err == nil && d.Len() > scoutedRows {
		best, err = all.finish(first, best)
	}
	if err != nil {
		return nil, 0, err
	}
	best = all.checkBounds(best)
	p, err = all.bind(p, best.place)
	return p, best.place[len(best.place)-1], cmp.Or(err, t.ctx.Err())
}

// A climber maximises one likelihood.
type climber struct {
	likelihood
	*space
	stage     string  // of progress, if it reports any
	leastGain float64 // in two iterations, for a climb to go on
}

// lossAt also returns the kernel there. Only a noise that is fixed gets jitter; one that is free can rise.
func (c *climber) lossAt(place []float64) (kernel, float64, error) {
	k, noise, err := c.kernelAt(place)
	if err != nil {
		return k, math.Inf(1), err
	}
	loss, err := c.loss(k, noise, c.HasNoise)
	if err != nil {
		loss = math.Inf(1)
	}
	return k, loss, err
}

// explore climbs from the start, which gives the first peak, and from seeded places.
func (c *climber) explore() (first, best peak, err error) {
	const stage = "trying restarts"
	c.Progress(stage, 0)
	first, failure := c.climb(c.start)
	if failure != nil && !errors.Is(failure, linalg.ErrNotDefinite) {
		return first, first, failure
	}
	best, random := first, c.Random(forRestarts)
	for restart := range c.Restarts {
		c.Progress(stage, float64(restart+1)/float64(c.Restarts+1))
		from := peak{loss: math.Inf(1)}
		for range drawsEach {
			place := c.draw(random)
			if _, loss, _ := c.lossAt(place); loss < from.loss {
				from = peak{place, loss}
			}
		}
		if from.place == nil {
			continue
		}
		if other, err := c.climb(from.place); err == nil && other.loss < best.loss-sameLoss {
			best, failure = other, nil
		}
	}
	return first, best, cmp.Or(c.ctx.Err(), failure)
}

// tryMultiples climbs from multiples and fractions of the periods that were guessed.
// Over few cycles, a spectrum cannot tell a period from its harmonics.
func (c *climber) tryMultiples(from peak) peak {
	best := from
	for _, factor := range []float64{1. / 2, 1. / 3, 2, 3} {
		place := slices.Clone(c.start)
		for _, a := range c.axes {
			if value := from.place[a.at] * factor; place[a.at] == math.Exp(a.size) && a.logCycles(value) > 1.5 {
				place[a.at] = value
			}
		}
		if slices.Equal(place, c.start) {
			continue
		}
		if other, err := c.climb(place); err == nil && other.loss < best.loss-sameOnSample {
			best = other
		}
	}
	return best
}

// finish takes the peaks of a sample to all rows. A sample misses fine detail, so
// where that is cheap the start gets a climb of its own.
func (c *climber) finish(first, best peak) (peak, error) {
	starts := [][]float64{best.place}
	if c.likelihood.data.Len() <= cheapRows {
		if starts = [][]float64{c.start}; best.loss < first.loss-sameOnSample {
			starts = append(starts, best.place)
		}
	}
	top, failure := peak{loss: math.Inf(1)}, error(nil)
	for i := 0; i < len(starts); i++ {
		other, err := c.climb(starts[i])
		if failure = cmp.Or(failure, err); other.loss < top.loss-sameLoss {
			top = other
		}
		// A start that went astray on all rows, or a peak that is singular there, makes way for the other.
		if len(starts) == 1 {
			rival := best.place
			if slices.Equal(starts[0], rival) {
				rival = c.start
			}
			if _, loss, _ := c.lossAt(rival); loss < top.loss {
				starts = append(starts, rival)
			}
		}
	}
	if top.place == nil {
		return top, failure
	}
	return top, c.ctx.Err()
}

// climb runs L-BFGS. It fails only if the start does, since a step too far is just shortened.
func (c *climber) climb(start []float64) (peak, error) {
	best := peak{loss: math.Inf(1)}
	var (
		at       []float64 // where the likelihood has its factor
		k        kernel
		loss     float64
		failure  error
		idle     int // evaluations since the last gain
		measured int
	)
	place, slopes, gradient := slices.Clone(start), make([]float64, len(c.axes)), make([]float64, len(start))
	measure := func(z []float64) float64 {
		if slices.Equal(z, at) {
			return loss
		}
		for i, a := range c.axes {
			place[a.at], slopes[i] = a.value(z[i])
		}
		var err error
		if k, loss, err = c.lossAt(place); best.place == nil {
			failure = err
		}
		if at, idle, measured = slices.Clone(z), idle+1, measured+1; loss < best.loss-1e-9 {
			idle = 0
		}
		if loss < best.loss {
			best = peak{slices.Clone(place), loss}
		}
		if c.stage != "" {
			c.Progress(c.stage, float64(measured)/float64(measured+20))
		}
		return loss
	}
	differentiate := func(dst, z []float64) {
		if clear(dst); math.IsInf(measure(z), 0) {
			return
		}
		at = nil
		if err := c.gradient(gradient, k); err != nil {
			if idle = math.MaxInt32; measured == 1 && c.ctx.Err() == nil {
				failure = fault.Errorf("%w; a parameter that has no derivative cannot be learned, so bind it with %v", err, fault.Param)
			}
			return
		}
		for i, a := range c.axes {
			dst[i] = gradient[a.at] * slopes[i]
		}
	}
	status := func() (optimize.Status, error) {
		// Where rounding hides the slope, a line search would go on for dozens of steps.
		if idle > 15 || failure != nil || c.ctx.Err() != nil {
			return optimize.MethodConverge, nil
		}
		return optimize.NotTerminated, nil
	}
	z := make([]float64, len(c.axes))
	for i, a := range c.axes {
		z[i] = a.coordinate(start[a.at])
	}
	settings := &optimize.Settings{
		GradientThreshold: 1e-5, MajorIterations: maxClimb,
		Converger: &optimize.FunctionConverge{Absolute: c.leastGain, Iterations: 2},
	}
	// Its error is that of a line search that stalled, which leaves the best place as good as it was.
	_, _ = optimize.Minimize(optimize.Problem{Func: measure, Grad: differentiate, Status: status}, z, settings, &optimize.LBFGS{Store: 40})
	if err := cmp.Or(c.ctx.Err(), failure); err != nil {
		return peak{loss: math.Inf(1)}, err
	}
	return best, nil
}

// checkBounds warns of each entry that has gone far and would be as likely at its
// bound. A climb stops short of that, where the slope has died out.
func (c *climber) checkBounds(best peak) peak {
	far := math.Log(30)
	var ran []string
	for _, a := range c.axes {
		if a.logCycles(best.place[a.at]) < 1 {
			c.warnf("%s makes a cycle that is longer than the data, so it is no more than a trend; if you know the period, bind it with %v", a.name, fault.Param)
			continue
		}
		at, bound, side := math.Log(best.place[a.at]), a.hi, "upper"
		if a.signed || math.Abs(at-a.size) < far {
			continue
		}
		if at < a.size {
			bound, side = a.lo, "lower"
		}
		place := slices.Clone(best.place)
		place[a.at] = math.Exp(bound)
		_, loss, _ := c.lossAt(place)
		if loss < best.loss+sameLoss || math.IsInf(loss, 0) && math.Abs(at-bound) < far {
			if text := fmt.Sprintf("%s ran off to its %s bound", a.name, side); a.at < len(place)-1 {
				ran = append(ran, text)
			} else {
				c.warnf("%s, %.1g; if it is known, give %v", text, place[a.at], fault.Noise)
			}
		}
		if loss < best.loss {
			best = peak{place, loss}
		}
	}
	if ran != nil {
		c.warnf("%s; the data sets no limit there, so a column or a term may be of no use", fault.List(ran, func(text string) string { return text }))
	}
	return best
}
