package estimator

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// plattFolds is LIBSVM's.
const plattFolds = 5

// calibrate fits Platt's sigmoid for the first points of d against the rest. It
// takes each point's decision from a classifier that did not see it.
func (t *trainer) calibrate(d Data, first int) (slope, offset float64, err error) {
	sides := append(slices.Repeat([]string{"first"}, first), slices.Repeat([]string{"rest"}, d.Len()-first)...)
	train, test := t.Split(d.Len(), sides, min(plattFolds, d.Len()))
	decisions := make([]float64, d.Len())
	for fold, rows := range train {
		held := make([]float64, len(test[fold]))
		switch seen, _ := slices.BinarySearch(rows, first); seen {
		case 0:
			floats.AddConst(-1, held)
		case len(rows):
			floats.AddConst(1, held)
		default:
			part := d.Subset(rows)
			solution, err := t.separate(part, seen)
			if err == nil {
				err = t.kernel.mul(t.ctx, column(held), d.Subset(test[fold]), part, column(solution.Weights))
			}
			if err != nil {
				return 0, 0, err
			}
			floats.AddConst(solution.Intercept, held)
		}
		for at, i := range test[fold] {
			decisions[i] = held[at]
		}
	}
	slope, offset = sigmoid(decisions, first)
	return slope, offset, nil
}

// sigmoid maximises the likelihood of 1/(1 + exp(slope·decision + offset)) for the
// first points, by Newton's method with backtracking (Lin, Lin and Weng, 2007).
// Platt's targets stay short of 0 and 1, so that classes with a gap have an optimum.
func sigmoid(decisions []float64, first int) (slope, offset float64) {
	ours, others := float64(first), float64(len(decisions)-first)
	target := func(i int) float64 {
		if i < first {
			return (ours + 1) / (ours + 2)
		}
		return 1 / (others + 2)
	}
	loss := func(slope, offset float64) (sum float64) {
		for i, decision := range decisions {
			z := slope*decision + offset
			sum += (target(i)-1)*z + max(z, 0) + math.Log1p(math.Exp(-math.Abs(z)))
		}
		return sum
	}
	offset = math.Log((others + 1) / (ours + 1))
	for range 100 {
		bySlope, byOffset, hss, hso, hoo := 0.0, 0.0, 1e-12, 0.0, 1e-12 // the gradient and the Hessian
		for i, decision := range decisions {
			p := 1 / (1 + math.Exp(slope*decision+offset))
			miss, curve := target(i)-p, p*(1-p)
			bySlope, byOffset = bySlope+miss*decision, byOffset+miss
			hss, hso, hoo = hss+curve*decision*decision, hso+curve*decision, hoo+curve
		}
		det := hss*hoo - hso*hso
		toSlope, toOffset := (hso*byOffset-hoo*bySlope)/det, (hso*bySlope-hss*byOffset)/det
		gain, now, step := -(bySlope*toSlope + byOffset*toOffset), loss(slope, offset), 1.0
		for step > 1e-10 && !(loss(slope+step*toSlope, offset+step*toOffset) < now-1e-4*step*gain) {
			step /= 2
		}
		if step <= 1e-10 || gain < 1e-14 {
			break
		}
		slope, offset = slope+step*toSlope, offset+step*toOffset
	}
	return slope, offset
}
