package rt

import "math"

// Platt returns the probability that Platt's sigmoid gives a decision value.
// Like LIBSVM it keeps clear of 0 and 1, which coupling cannot take.
func Platt(decision, slope, offset float64) float64 {
	const least = 1e-7
	return min(max(1/(1+Exp(slope*decision+offset)), least), 1-least)
}

// Couple sets p to the probabilities of the classes that best agree with those
// of their pairs: r[a*len(p)+b] is that of a, given that it is a or b.
//
// This is the second method of Wu, Lin and Weng (2004), which minimises pᵀQp by
// one entry at a time. It stops where LIBSVM does, and so has its values.
func Couple(p, r []float64) {
	n := len(p)
	if n == 2 {
		p[0], p[1] = r[1], r[2]
		return
	}
	// row returns entry a of Qp, and of Q's diagonal.
	row := func(a int) (product, diagonal float64) {
		for b := range n {
			if ab, ba := r[a*n+b], r[b*n+a]; b != a {
				product, diagonal = product+ba*(ba*p[a]-ab*p[b]), diagonal+ba*ba
			}
		}
		return product, diagonal
	}
	for a := range p {
		p[a] = 1 / float64(n)
	}
	for range max(100, n) {
		value, least, most := 0.0, math.Inf(1), math.Inf(-1)
		for a := range p {
			product, _ := row(a)
			value, least, most = value+p[a]*product, min(least, product), max(most, product)
		}
		if max(most-value, value-least) < 0.005/float64(n) {
			return
		}
		for a := range p {
			product, diagonal := row(a)
			step := (value - product) / diagonal
			value = (value + step*(step*diagonal+2*product)) / ((1 + step) * (1 + step))
			p[a] += step
			for b := range p {
				p[b] /= 1 + step
			}
		}
	}
}

// Inlier returns the probability that a one-class model of LIBSVM gives a decision
// value. The marks rise, and part the training points' values into equal shares.
func Inlier(decision float64, marks []float64) float64 {
	if decision < marks[0] {
		return 0.001
	}
	for i, mark := range marks {
		if decision < mark {
			return float64(i) / float64(len(marks))
		}
	}
	return 0.999
}
