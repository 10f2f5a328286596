package featuremap

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/fault"
	"github.com/kexpr/kexpr/internal/rt/recurrence"
	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
)

// A sketchMap computes the features of a savedSketch. Saved maps depend on every detail here.
type sketchMap struct {
	*savedSketch
	point  *pointFunction
	groups []sketchGroup // through all parts
	blocks []sketchBlock
}

// A sketchGroup is some of the coordinates of a part.
type sketchGroup struct {
	part    int
	members []int32
}

// A sketchBlock is the tensor product of its factors, times the root of a coefficient.
type sketchBlock struct {
	part    int
	root    wide
	factors []int // groups
	columns int   // of the first factor
}

func (b sketchBlock) mostWidth() int {
	if len(b.factors) <= 1 {
		return max(1, b.columns)
	}
	return maxFeatures
}

func (s *savedSketch) compile(p *ast.Program, dim int) (transformer, error) {
	return newSketchMap(s, p, dim)
}

func newSketchMap(s *savedSketch, p *ast.Program, dim int) (m *sketchMap, err error) {
	m = &sketchMap{savedSketch: s}
	var formulas []*ast.Node
	for i, part := range s.Series.Parts {
		first := len(m.groups)
		for _, members := range part.Groups.Members() {
			m.groups = append(m.groups, sketchGroup{i, members})
		}
		for j, coefficient := range part.coefficients(nil) {
			block := sketchBlock{part: i, root: coefficient.Sqrt()}
			for _, power := range part.Blocks[j].Degrees {
				block.factors = append(block.factors, slices.Repeat([]int{first + int(power.Of)}, int(power.To))...)
				block.columns = len(m.groups[block.factors[0]].members)
			}
			m.blocks = append(m.blocks, block)
		}
		formulas = append(formulas, part.Formulas()...)
	}
	m.point, err = newPointFunction(s.centred(p), formulas, dim, s.Centre)
	return m, err
}

func (m *sketchMap) features() int { return m.Count }

func (m *sketchMap) transform(ctx context.Context, dst, x matrix, threads int) error {
	const leastRows = 8 // to pay for the tables of the FFT
	return recurrence.InChunks(ctx, x.Rows, max(leastRows, recurrence.ChunkRows(m.Count+x.Cols)), threads, func(lo, hi int) error {
		w := m.worker()
		for i := lo; i < hi && ctx.Err() == nil; i++ {
			if reason := w.look(x.Row(i)); reason != "" {
				return &fault.PointError{Row: i, Reason: reason}
			}
			w.fill(dst.Row(i))
		}
		return ctx.Err()
	})
}

// A sketcher has the memory that one goroutine needs, and the point that it last looked at.
type sketcher struct {
	*sketchMap
	point *pointFunction
	units [][]coordinate // each group, scaled to length 1 so that no power overflows
	sizes []wide         // of each block's tensor, with its sign
	ffts  map[int]*sketchFFT
}

// A coordinate is one that is not 0.
type coordinate struct {
	at    int
	value float64
}

type sketchFFT struct {
	*fourier.FFT
	buckets           []float64
	spectrum, product []complex128
}

func (m *sketchMap) worker() *sketcher {
	return &sketcher{m, m.point.clone(), make([][]coordinate, len(m.groups)), make([]wide, len(m.blocks)), map[int]*sketchFFT{}}
}

// look takes a point, and returns what is wrong with it, if anything is.
func (w *sketcher) look(x []float64) (reason string) {
	values, parts := w.point.at(x), make([]partValues, len(w.Series.Parts))
	lengths, vector := make([]float64, len(w.groups)), make([]float64, 0, len(values))
	for i := range parts {
		if parts[i], values = w.Series.Parts[i].read(values); parts[i].diverges {
			return recurrence.Diverges
		}
	}
	for g, group := range w.groups {
		vector, w.units[g] = vector[:0], w.units[g][:0]
		for _, member := range group.members {
			vector = append(vector, parts[group.part].coordinates[member])
		}
		lengths[g] = floats.Norm(vector, 2)
		for i, v := range vector {
			if v != 0 {
				w.units[g] = append(w.units[g], coordinate{i, v / lengths[g]})
			}
		}
	}
	peak := math.Inf(-1)
	for j, block := range w.blocks {
		w.sizes[j] = parts[block.part].factor.Mul(block.root)
		for _, g := range block.factors {
			w.sizes[j] = w.sizes[j].Mul(recurrence.Widen(lengths[g]))
		}
		peak = max(peak, w.sizes[j].Log2())
	}
	const limit = 900 // leaves room for a sketch that is longer than its tensor
	return recurrence.Fault(peak, limit, w.Series.Exact)
}

func (w *sketcher) fill(dst []float64) {
	clear(dst)
	for j, block := range w.blocks {
		features, size := dst[:w.Widths[j]], w.sizes[j].Float()
		dst = dst[len(features):]
		switch {
		case size == 0:
			continue
		case len(block.factors) == 0:
			features[0] = 1
		case len(block.factors) > 1:
			w.convolve(features, j)
		case len(features) >= block.columns:
			for _, c := range w.units[block.factors[0]] {
				features[c.at] = c.value
			}
		default:
			w.countSketch(features, j, 0)
		}
		floats.Scale(size, features)
	}
}

// countSketch adds each coordinate of a block's factor to a random bucket, with a random sign.
func (w *sketcher) countSketch(buckets []float64, block, factor int) {
	key := scramble(scramble(w.Seed) ^ uint64(block)<<32 ^ uint64(factor))
	for _, c := range w.units[w.blocks[block].factors[factor]] {
		hash := scramble(key + uint64(c.at)*golden)
		bucket, _ := bits.Mul64(hash, uint64(len(buckets)))
		buckets[bucket] += math.Float64frombits(math.Float64bits(c.value) ^ hash<<63)
	}
}

// convolve multiplies the Fourier transforms of the factors' count sketches, which gives
// that of a count sketch of their tensor product. It is not transformed back: each frequency
// alone estimates the inner product without bias, so any number of them serve as features.
func (w *sketcher) convolve(features []float64, block int) {
	size, pairs := 1<<bits.Len(uint(len(features))), len(features)/2
	fft := w.ffts[size]
	if fft == nil {
		fft = &sketchFFT{fourier.NewFFT(size), make([]float64, size), make([]complex128, size/2+1), make([]complex128, size/2+1)}
		w.ffts[size] = fft
	}
	product := fft.product[:pairs+1]
	for factor := range w.blocks[block].factors {
		clear(fft.buckets)
		w.countSketch(fft.buckets, block, factor)
		if spectrum := fft.Coefficients(fft.spectrum, fft.buckets)[:pairs+1]; factor == 0 {
			copy(product, spectrum)
		} else {
			cmplxs.Mul(product, spectrum)
		}
	}
	scale := math.Sqrt(2 / float64(len(features)))
	for k, v := range product[1:] {
		features[2*k], features[2*k+1] = scale*real(v), scale*imag(v)
	}
	if len(features)%2 == 1 {
		features[2*pairs] = scale / math.Sqrt2 * real(product[0])
	}
}

const golden = 0x9e3779b97f4a7c15

// scramble is the output function of SplitMix64. Hashes that are computed need no tables in a saved map.
func scramble(z uint64) uint64 {
	z += golden
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
