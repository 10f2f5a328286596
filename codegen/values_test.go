package codegen_test

import (
	"bytes"
	"encoding/gob"
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/codegen"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/release/slow"
	"github.com/kexpr/kexpr/internal/symbolic/reference"
	"github.com/kexpr/kexpr/internal/symbolic/termtest"
)

var (
	seed     = flag.Uint64("seed", 1, "the seed of the random kernels")
	random   = flag.Int("random", 2, "how many random kernels to build")
	emulator = flag.String("emulator", "", "what runs the generated code, as in -emulator=qemu-aarch64 -goarch=arm64")
	goarch   = flag.String("goarch", "", "the processor to build the generated code for")
)

// A trial is a kernel to generate, and the points to run it on.
type trial struct {
	source        string
	dim           int
	fixed, single bool // with --dim, with --float32
	grad, bind    bool // with --grad, with -p for every parameter
	fence         bool // also put guard pages around what the tiles see
	symmetric     bool
	many          bool    // enough scattered points for the cheaper form of a distance
	offset        float64 // added to every coordinate
	params        map[string][]float64

	program *ast.Program
	x, y    [][]float64
	v       []float64
	known   map[pair]answer // from the reference, which is slow, for every path to use
}

// A pair is two of a trial's points, by address.
type pair struct{ x, y *float64 }

type answer struct{ value, slack float64 }

var chosen = []trial{
	{source: "normalize(exp(dot(x,y)/a^2))", dim: 3, fixed: true, grad: true, fence: true, symmetric: true, offset: 1 << 20},
	{source: "param l vector; a*matern52(x,y,l) + b*rq(x[1:], y[1:], l[1:], b)", dim: 5, grad: true, fence: true, symmetric: true},
	{source: "param l vector; a*matern32(x,y,l) + cosine(x,y)", dim: 5, single: true, grad: true, fence: true, symmetric: true},
	{source: "domain nonnegative; chi2(x,y,a) + intersection(x,y) + laplacian(x,y)", dim: 17, grad: true, symmetric: true, offset: 1},
	{source: "param l vector; periodic(x,y,l,b)*prod(1 + x*y/4)", dim: 5, bind: true, symmetric: true},
	{source: "sqnorm(x*y - sum(x*y)/dim(x)) + dot(x*[a, b, 2], y) + x[0]*y[1] - x[1]*y[0]", dim: 3, grad: true},
	{source: "5/3 + div0(x[0], 0) + 1e60*exp(-140 - y[0]^2)", dim: 1},
	{source: "rbf(x,y)", dim: 25, many: true, fence: true, symmetric: true},
	{source: "param l vector; a*gaussian(x,y,4*l)", dim: 25, many: true, fence: true, symmetric: true},
	{source: "laplacian(x,y)", dim: 27, fixed: true, single: true, many: true, fence: true, symmetric: true},
	{source: "param A real matrix(3); gaussian(A @ x, A @ y, 4) + A[1, -1]*if(x[-1] < y[-1], b, wendland(x[:-1], y[:-1], 3))", dim: 5, grad: true, fence: true},
	{source: "param A real matrix(3); rq(A @ x, A @ y, 4)", dim: 6, single: true, bind: true, symmetric: true},
	{source: "a", dim: 2, single: true, grad: true, symmetric: true},
}

// The numbers of points fill no tile evenly.
const rows, cols, manyCols = 13, 37, 521

// prepare draws points, and reports whether the kernel is well-conditioned on all of them.
func (c *trial) prepare(r termtest.Source) bool {
	var err error
	if c.program, err = grammar.Parse(c.source); err != nil {
		return false
	}
	c.params, c.known = map[string][]float64{}, map[pair]answer{}
	for _, param := range c.program.Params() {
		if c.params[param.Name] = termtest.Params[param.Name]; param.Vector {
			c.params[param.Name] = slices.Repeat([]float64{0.5, 1, 1.5, 2, 3}, c.dim)[:max(c.dim, 5)]
		}
		if param.Rows > 0 {
			c.params[param.Name] = make([]float64, param.Rows*c.dim)
			for i := range c.params[param.Name] {
				c.params[param.Name][i] = float64(i*i%11)/8 - 0.5
			}
		}
	}
	draw := func(n, dim int, offset float64) (points [][]float64) {
		for range n {
			point := r.Point(dim)
			for c.many && point[0] == 0 {
				point = r.Point(dim)
			}
			for i, v := range point {
				point[i] = float64(float32(v)) + offset
			}
			points = append(points, point)
		}
		return points
	}
	c.x, c.y = draw(rows, c.dim, c.offset), draw(cols, c.dim, c.offset)
	if c.many {
		c.y = slices.Concat(c.x[:2], draw(manyCols-cols-2, c.dim, c.offset), c.y)
	}
	c.v = slices.Concat(draw(len(c.y), 1, 0)...)
	for _, x := range slices.Concat(c.x, c.own()) {
		for _, y := range c.own() {
			if want, slack := c.want(x, y); !(slack < 1e-2*(1+math.Abs(want)) && math.Abs(want) < 1e9) {
				return false
			}
		}
	}
	return true
}

// own returns the points for GramSym and Diag.
func (c *trial) own() [][]float64 { return c.y[len(c.y)-cols:] }

// want returns the reference's value, and how far from it a result may be.
func (c *trial) want(x, y []float64) (value, slack float64) {
	a, ok := c.known[pair{&x[0], &y[0]}]
	if !ok {
		a.value, a.slack = c.reference(x, y, c.params)
		c.known[pair{&x[0], &y[0]}] = a
	}
	return a.value, a.slack
}

func (c *trial) reference(x, y []float64, params map[string][]float64) (value, slack float64) {
	if c.offset > 1 { // as typed it overflows there, but it depends only on x - y
		x, y = slices.Clone(x), slices.Clone(y)
		for i := range x {
			x[i], y[i] = x[i]-c.offset, y[i]-c.offset
		}
	}
	ball, err := reference.Eval(c.program.Body(), reference.Values{X: x, Y: y, Params: params})
	switch {
	case err != nil || !ball.Defined():
		return 0, math.NaN()
	case c.single:
		// Much of float64 arithmetic on these points is exact, which hides how errors grow.
		rough, _ := reference.Eval(c.program.Body(), reference.Values{X: nudged(x), Y: nudged(y), Params: params})
		return ball.Mid, 1e-5*math.Abs(ball.Mid) + 0x1p30*max(ball.Rad, rough.Rad) + 1e-37
	}
	return ball.Mid, 1e-12*math.Abs(ball.Mid) + 4*ball.Rad + 1e-300
}

func nudged(point []float64) (moved []float64) {
	for _, v := range point {
		moved = append(moved, v*(1+1e-12))
	}
	return moved
}

// generate writes the kernel, and returns Go that registers it with the driver.
func (c *trial) generate(m module, name string) string {
	opts, float, p := []codegen.Option{}, "float64", c.program
	if c.single {
		opts, float = append(opts, codegen.Float32()), "float32"
	}
	if c.fixed {
		opts = append(opts, codegen.Dim(c.dim))
	}
	if c.grad {
		opts = append(opts, codegen.Grad())
	}
	fields, derivatives := "", 0
	if c.bind {
		var err error
		p, err = p.Bind(c.params)
		check(m.T, err)
	}
	for _, param := range p.Params() {
		value := fmt.Sprint(c.params[param.Name][0])
		if param.Vector {
			value = strings.Replace(fmt.Sprintf("%#v", c.params[param.Name]), "float64", float, 1)
		}
		if !c.bind {
			fields += strings.ToUpper(param.Name) + ": " + value + ","
			derivatives += len(c.params[param.Name])
		}
	}
	m.generate(p, name, strings.ToLower(name)+".go", opts...)
	form := plainForm
	if c.fence {
		form = fencedForm
	}
	return strings.NewReplacer("NAME", name, "FLOAT", float, "FIELDS", fields, "COUNT", fmt.Sprint(derivatives)).Replace(form)
}

const (
	plainForm  = `func init() { register[FLOAT]("NAME", NAME{FIELDS}, COUNT) }` + "\n"
	fencedForm = `
func init() { register[FLOAT]("NAME", fencedNAME{NAME{FIELDS}}, COUNT) }

type fencedNAME struct{ NAME }

func (k fencedNAME) tiles(dim int) *_NAME_Kernel[FLOAT] {
	t := k.NAME.tiles(dim)
	t.Tile = fenceTile[FLOAT](t.Tile, t.Right.Width)
	return t
}

func (k fencedNAME) Gram(dst, x, y []FLOAT, dim int) error { return _NAME_Gram(k, dst, x, y, dim) }

func (k fencedNAME) MulVec(dst, x, y, v []FLOAT, dim int) error { return _NAME_MulVec(k, dst, x, y, v, dim) }
`
)

// The driver's types.
type (
	input struct {
		Dim     int
		X, Y, V []float64
		Own     int
	}
	report struct {
		Values map[string][]float64
		Errors map[string]string
		Allocs float64
	}
)

func drawTrials(t *testing.T) []trial {
	r, trials := termtest.New(*seed), slow.Rows(chosen)
	for i := range trials {
		if !trials[i].prepare(r) {
			t.Fatalf("the reference cannot judge %s", trials[i].source)
		}
	}
	for all := len(trials) + *random; len(trials) < all; {
		c := trial{source: r.Scalar(4), dim: termtest.MinDim + r.IntN(4), fixed: r.IntN(2) == 0, single: r.IntN(4) == 0, bind: r.IntN(3) == 0}
		if len(c.source) > 40 && c.prepare(r) {
			trials = append(trials, c)
		}
	}
	return trials
}

// TestValues builds chosen and random kernels in one package, and compares every
// method with the reference evaluator, on every vector path and between guard pages.
func TestValues(t *testing.T) {
	t.Parallel()
	m, trials := newModule(t), drawTrials(t)
	check(t, os.CopyFS(m.dir, os.DirFS("testdata/driver")))
	registry, inputs := "package main\n", map[string]input{}
	for i, c := range trials {
		name := fmt.Sprint("K", i)
		registry += c.generate(m, name)
		inputs[name] = input{c.dim, slices.Concat(c.x...), slices.Concat(c.y...), c.v, cols}
	}
	m.write("registry.go", registry)
	m.run(nil, "GOARCH="+*goarch, "go", "build", "-gcflags=-dwarf=false", "-ldflags=-w", "-o", "driver.exe", ".")

	var stdin bytes.Buffer
	check(t, gob.NewEncoder(&stdin).Encode(inputs))
	for _, path := range []string{"avx512", "avx2", "portable"} {
		command := slices.Concat([]string{"KEXPR_CPU=" + path}, strings.Fields(*emulator), []string{m.path("driver.exe")})
		var reports map[string]report
		check(t, gob.NewDecoder(bytes.NewReader(m.run(stdin.Bytes(), command...))).Decode(&reports))
		for i, c := range trials {
			if err := c.judge(reports[fmt.Sprint("K", i)]); err != nil {
				t.Errorf("%s (%s, dim %d, float32 %v): %v", c.source, path, c.dim, c.single, err)
			}
		}
	}
}

func (c *trial) judge(r report) error {
	if len(r.Errors) > 0 || r.Allocs > 0 {
		return fmt.Errorf("errors %v, and %v allocations in Eval and Grad", r.Errors, r.Allocs)
	}
	var first error
	compare := func(method string, at int, want, slack float64) {
		if got := r.Values[method][at]; first == nil && !(math.Abs(got-want) <= slack) {
			first = fmt.Errorf("%s gives %v at %d, want %v ± %.1g", method, got, at, want, slack)
		}
	}
	for i, x := range c.x {
		var product, productSlack float64
		for j, y := range c.y {
			want, slack := c.want(x, y)
			compare("Eval", i*len(c.y)+j, want, slack)
			compare("Gram", i*len(c.y)+j, want, slack)
			product, productSlack = product+want*c.v[j], productSlack+slack*math.Abs(c.v[j])
			if c.grad && j < 4 {
				slopes := c.slopes(x, y)
				at := (i*len(c.y) + j) * (1 + len(slopes))
				compare("Grad", at, want, slack)
				for p, slope := range slopes {
					compare("Grad", at+1+p, slope, 1e-5*math.Abs(slope)+1e-7)
				}
			}
		}
		compare("MulVec", i, product, productSlack)
	}
	for i, x := range c.own() {
		for j, y := range c.own() {
			want, slack := c.want(x, y)
			compare("GramSym", i*cols+j, want, slack)
			if c.symmetric {
				compare("GramSym", i*cols+j, r.Values["GramSym"][j*cols+i], 0)
			}
			if i == j {
				compare("Diag", i, want, slack)
			}
		}
	}
	return first
}

// slopes returns central differences by each element of each parameter, in order.
func (c *trial) slopes(x, y []float64) (slopes []float64) {
	const step = 1e-5
	for _, param := range c.program.Params() {
		for i := range c.params[param.Name] {
			at := func(by float64) float64 {
				moved := maps.Clone(c.params)
				moved[param.Name] = slices.Clone(moved[param.Name])
				moved[param.Name][i] += by
				value, _ := c.reference(x, y, moved)
				return value
			}
			slopes = append(slopes, (at(step)-at(-step))/(2*step))
		}
	}
	return slopes
}
